//! A netlist as blocks to place and wires between them.

use std::collections::{BTreeMap, HashMap};

use crate::PlaceError;
use crate::netlist::{Cell, Kind};
use crate::timing::{BEFORE_ROUTING, Graph};

/// What moves as one: a block RAM, a LUT, a flip-flop, or a LUT with the flip-flop that it feeds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    pub has_lut: bool,
    /// Numbers the flip-flop's enable. The two in a slice must share theirs.
    pub flip_flop: Option<u32>,
    /// The carry chain or LUT RAM that it is part of.
    pub chain: Option<u32>,
    /// 0 for the link, and one more than its number for an engine.
    pub district: u16,
}

impl Block {
    pub fn is_ram(self) -> bool {
        !self.has_lut && self.flip_flop.is_none()
    }

    pub fn is_pair(self) -> bool {
        self.has_lut && self.flip_flop.is_some()
    }
}

/// A net's driver and one of its loads.
#[derive(Clone, Copy, Debug)]
pub struct Wire {
    pub from: usize,
    pub to: usize,
    /// The net's loads.
    pub fanout: usize,
}

pub struct Design {
    pub blocks: Vec<Block>,
    /// For each cell, unless nextpnr places it.
    pub block_of: Vec<Option<usize>>,
    /// Blocks that fill neighbouring slots, from a tile's first: each carry chain from its low
    /// end, and then each LUT RAM.
    pub chains: Vec<Vec<usize>>,
    carry_chains: usize,
    pub wires: Vec<Wire>,
    /// The blocks on each net, its driver first.
    pub nets: Vec<Vec<usize>>,
    pub graph: Graph,
}

fn district(name: &str) -> u16 {
    let number = name.split_once("stations$").and_then(|(_, rest)| {
        rest.split(|letter: char| !letter.is_ascii_digit())
            .next()?
            .parse::<u8>()
            .ok()
    });
    number.map_or(0, |number| u16::from(number) + 1)
}

impl Design {
    pub fn is_lut_ram(&self, chain: u32) -> bool {
        chain as usize >= self.carry_chains
    }

    pub fn new(cells: &[Cell]) -> Result<Self, PlaceError> {
        let (mut blocks, mut block_of) = blocks(cells);
        let mut chains = chains(cells, &block_of);
        let carry_chains = chains.len();
        chains.extend(lut_rams(cells, &mut block_of)?);
        for (number, chain) in chains.iter().enumerate() {
            // The cells that nextpnr adds at the ends have names of its own.
            let district = chain
                .iter()
                .map(|&block| blocks[block].district)
                .max()
                .unwrap_or(0);
            for &block in chain {
                (blocks[block].chain, blocks[block].district) = (Some(number as u32), district);
            }
        }
        // The four bits of a LUT RAM share their inputs, and the first stands for them all.
        let leader = |cell: usize| {
            let block = block_of[cell]?;
            match cells[cell].kind {
                Kind::Storage => Some(chains[blocks[block].chain? as usize][0]),
                _ => Some(block),
            }
        };

        let mut drivers = HashMap::new();
        let mut fanouts: HashMap<u32, usize> = HashMap::new();
        for (number, cell) in cells.iter().enumerate() {
            // Constants, clocks and pins pull on nothing.
            // Nor does a write port, whose outputs stay in its tile.
            if !matches!(cell.kind, Kind::Other | Kind::WritePort)
                && (cell.kind != Kind::Lut || !cell.inputs.is_empty())
            {
                drivers.extend(cell.outputs.iter().map(|&(_, net)| (net, number)));
            }
            for (_, net) in &cell.inputs {
                *fanouts.entry(*net).or_default() +=
                    usize::from(leader(number) == block_of[number]);
            }
        }

        let mut wires = Vec::new();
        let mut nets = BTreeMap::new();
        let mut shared = HashMap::new();
        let graph = Graph::new(cells, &BEFORE_ROUTING, |cell, port, net| {
            let (from, to) = (block_of[*drivers.get(&net)?]?, leader(cell)?);
            let mut add = || {
                nets.entry(net).or_insert_with(|| vec![from]).push(to);
                wires.push(Wire {
                    from,
                    to,
                    fanout: fanouts[&net],
                });
                wires.len() - 1
            };
            match (cells[cell].kind, port) {
                // These two are fixed wires inside a slice or a row of them.
                (_, "FCI" | "DI") => None,
                (Kind::Storage, _) => Some(*shared.entry((net, to)).or_insert_with(add)),
                _ => Some(add()),
            }
        })?;
        Ok(Self {
            blocks,
            block_of,
            chains,
            carry_chains,
            wires,
            nets: nets.into_values().collect(),
            graph,
        })
    }
}

fn blocks(cells: &[Cell]) -> (Vec<Block>, Vec<Option<usize>>) {
    let mut blocks = Vec::new();
    let mut block_of = vec![None; cells.len()];
    let mut lut_of_net = HashMap::new();
    for (number, cell) in cells.iter().enumerate() {
        if !matches!(cell.kind, Kind::FlipFlop | Kind::WritePort | Kind::Other) {
            block_of[number] = Some(blocks.len());
            lut_of_net.extend(cell.outputs.iter().map(|&(_, net)| (net, blocks.len())));
            blocks.push(Block {
                has_lut: cell.kind != Kind::Ram,
                district: district(&cell.name),
                ..Block::default()
            });
        }
    }
    let mut enables = BTreeMap::new();
    for (number, cell) in cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| cell.kind == Kind::FlipFlop)
    {
        // The packer leaves a flip-flop on `DI` only if it is to share its driver's slot.
        let block = cell
            .input("DI")
            .and_then(|net| lut_of_net.get(&net).copied())
            .unwrap_or_else(|| {
                blocks.push(Block {
                    district: district(&cell.name),
                    ..Block::default()
                });
                blocks.len() - 1
            });
        let unused = enables.len() as u32;
        blocks[block].flip_flop = Some(
            *enables
                .entry((cell.input("CE"), &cell.enable_mode))
                .or_insert(unused),
        );
        block_of[number] = Some(block);
    }
    (blocks, block_of)
}

/// A LUT RAM has its bits in slices A and B, and its write port on the LUTs of slice C. Only
/// their names tie those LUTs to it.
fn lut_rams(cells: &[Cell], block_of: &mut [Option<usize>]) -> Result<Vec<Vec<usize>>, PlaceError> {
    const PARTS: [&str; 6] = [
        "$DPRAM_COMB0",
        "$DPRAM_COMB1",
        "$DPRAM_COMB2",
        "$DPRAM_COMB3",
        "$RAMW_BLOCK0",
        "$RAMW_BLOCK1",
    ];
    let mut rams = Vec::new();
    for (number, port) in cells.iter().enumerate() {
        if port.kind != Kind::WritePort {
            continue;
        }
        let part = |suffix: &str| {
            let name = port.name.strip_suffix("$RAMW_SLICE")?.to_owned() + suffix;
            block_of[cells.binary_search_by(|cell| cell.name.cmp(&name)).ok()?]
        };
        let blocks: Vec<_> = PARTS.into_iter().map_while(part).collect();
        if blocks.len() < PARTS.len() {
            let complaint = format!("{} lacks a part of its LUT RAM", port.name);
            return Err(PlaceError::Netlist(complaint));
        }
        block_of[number] = Some(blocks[4]);
        rams.push(blocks);
    }
    Ok(rams)
}

fn chains(cells: &[Cell], block_of: &[Option<usize>]) -> Vec<Vec<usize>> {
    let carries = || (0..cells.len()).filter(|&cell| cells[cell].kind == Kind::Carry);
    let loads: HashMap<u32, usize> = carries()
        .filter_map(|cell| Some((cells[cell].input("FCI")?, cell)))
        .collect();
    let next = |&cell: &usize| {
        cells[cell]
            .outputs
            .iter()
            .find_map(|(_, net)| loads.get(net).copied())
    };
    let chain = |first| {
        std::iter::successors(Some(first), next)
            .filter_map(|cell| block_of[cell])
            .collect()
    };
    carries()
        .filter(|&cell| cells[cell].input("FCI").is_none())
        .map(chain)
        .collect()
}
