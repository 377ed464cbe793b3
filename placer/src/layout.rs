//! Which block is where, and the exchanges that keep that legal.

use crate::chip::{Chip, Point, SLOTS_PER_TILE};
use crate::design::{Block, Design};

/// The three kinds of site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Lut,
    FlipFlop,
    Ram,
}

/// Trades the contents of two sites of a layer. Doing it twice undoes it.
#[derive(Clone, Copy, Debug)]
pub struct Exchange {
    pub layer: Layer,
    pub sites: [usize; 2],
}

pub struct Layout<'a> {
    pub chip: &'a Chip,
    pub design: &'a Design,
    /// Each block's slot, or its index among the chip's block RAMs.
    pub places: Vec<usize>,
    /// The block in each site of each layer. A pair is in two layers.
    sites: [Vec<Option<u32>>; 3],
    /// Whether the chip can afford to leave each tile's last LUT to carry chains. Annealing packs
    /// tiles full if it may, and full tiles are slow to route.
    roomy: bool,
}

fn layers(block: Block) -> impl Iterator<Item = Layer> {
    let uses = [
        (block.has_lut, Layer::Lut),
        (block.flip_flop.is_some(), Layer::FlipFlop),
        (block.is_ram(), Layer::Ram),
    ];
    uses.into_iter()
        .filter_map(|(used, layer)| used.then_some(layer))
}

impl<'a> Layout<'a> {
    pub fn empty(chip: &'a Chip, design: &'a Design) -> Self {
        let sites = [chip.slots(), chip.slots(), chip.rams.len()].map(|sites| vec![None; sites]);
        let luts = design.blocks.iter().filter(|block| block.has_lut).count();
        Self {
            roomy: 10 * luts <= 8 * chip.logic_tiles().len() * SLOTS_PER_TILE,
            chip,
            design,
            places: vec![0; design.blocks.len()],
            sites,
        }
    }

    pub fn at(&self, layer: Layer, site: usize) -> Option<usize> {
        self.sites[layer as usize][site].map(|block| block as usize)
    }

    fn block_at(&self, layer: Layer, site: usize) -> Option<Block> {
        self.at(layer, site).map(|block| self.design.blocks[block])
    }

    pub fn point(&self, layer: Layer, site: usize) -> Point {
        if layer == Layer::Ram {
            self.chip.rams[site].0
        } else {
            Chip::tile_of(site)
        }
    }

    pub fn points(&self) -> Vec<Point> {
        let layer = |block: &Block| {
            if block.is_ram() {
                Layer::Ram
            } else {
                Layer::Lut
            }
        };
        self.design
            .blocks
            .iter()
            .zip(&self.places)
            .map(|(block, &site)| self.point(layer(block), site))
            .collect()
    }

    fn enable_at(&self, slot: usize) -> Option<u32> {
        self.block_at(Layer::FlipFlop, slot)?.flip_flop
    }

    fn chain_at(&self, slot: usize) -> Option<u32> {
        self.block_at(Layer::Lut, slot)?.chain
    }

    /// Whether a flip-flop with this enable may sit beside the other of the slot's slice.
    fn suits(&self, enable: Option<u32>, slot: usize) -> bool {
        enable.is_none()
            || self
                .enable_at(slot ^ 1)
                .is_none_or(|other| Some(other) == enable)
    }

    fn is_spared(&self, slot: usize) -> bool {
        self.roomy && slot % SLOTS_PER_TILE == SLOTS_PER_TILE - 1
    }

    pub fn has_room(&self, block: usize, slot: usize) -> bool {
        let block = self.design.blocks[block];
        self.chip.has_logic(Chip::tile_of(slot))
            && layers(block).all(|layer| self.at(layer, slot).is_none())
            && self.suits(block.flip_flop, slot)
            && !(block.has_lut && block.chain.is_none() && self.is_spared(slot))
    }

    pub fn put(&mut self, block: usize, site: usize) {
        self.places[block] = site;
        for layer in layers(self.design.blocks[block]) {
            self.sites[layer as usize][site] = Some(block as u32);
        }
    }

    pub fn exchange(&mut self, Exchange { layer, sites }: Exchange) {
        self.sites[layer as usize].swap(sites[0], sites[1]);
        for site in sites {
            if let Some(block) = self.at(layer, site) {
                self.places[block] = site;
            }
        }
    }

    /// Appends the exchanges that take a LUT, flip-flop or pair to another tile's slot, if legal.
    pub fn plan_block(&self, block: usize, slot: usize, plan: &mut Vec<Exchange>) {
        let (sites, block) = ([self.places[block], slot], self.design.blocks[block]);
        let own_layer = if block.has_lut {
            Layer::Lut
        } else {
            Layer::FlipFlop
        };
        let both = block.is_pair() || self.block_at(own_layer, slot).is_some_and(Block::is_pair);
        let (luts, flip_flops) = (both || block.has_lut, both || !block.has_lut);
        if luts
            && sites
                .iter()
                .any(|&slot| self.chain_at(slot).is_some() || self.is_spared(slot))
        {
            return;
        }
        if flip_flops
            && !(self.suits(self.enable_at(sites[0]), sites[1])
                && self.suits(self.enable_at(sites[1]), sites[0]))
        {
            return;
        }
        plan.extend(luts.then_some(Exchange {
            layer: Layer::Lut,
            sites,
        }));
        plan.extend(flip_flops.then_some(Exchange {
            layer: Layer::FlipFlop,
            sites,
        }));
    }

    /// The same for a carry chain or a LUT RAM. It starts at a tile's first slot, as nextpnr's own
    /// do, and has an even length, so whole slices move and their enables stay matched. LUT RAMs
    /// in its way take the tiles that it leaves.
    pub fn plan_chain(&self, chain: u32, tile: Point, plan: &mut Vec<Exchange>) {
        let blocks = &self.design.chains[chain as usize];
        let (from, to) = (self.places[blocks[0]], Chip::first_slot(tile));
        let last_tile = Point {
            x: tile.x + ((blocks.len() - 1) / SLOTS_PER_TILE) as i16,
            ..tile
        };
        if !self.chip.has_logic(last_tile) {
            return;
        }
        let mut length = blocks.len();
        for slot in (to..to + blocks.len()).step_by(SLOTS_PER_TILE) {
            match self.chain_at(slot).filter(|&other| other != chain) {
                Some(other) if self.design.is_lut_ram(other) => {
                    length = length.next_multiple_of(SLOTS_PER_TILE);
                }
                Some(_) => return,
                None => {}
            }
        }
        for step in 0..length {
            // The leading end goes first, in case the chain overlaps its old place.
            let offset = if to > from { length - 1 - step } else { step };
            let sites = [from + offset, to + offset];
            plan.extend([Layer::Lut, Layer::FlipFlop].map(|layer| Exchange { layer, sites }));
        }
    }
}
