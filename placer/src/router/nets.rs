//! What is to be routed: nets from pin to pins, and the trees of wires that they have so far.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::database::{Database, Wire};
use super::fabric::Fabric;
use super::outlook::Outlook;
use super::pins::{pins, terminal};
use crate::PlaceError;
use crate::netlist::{Cell, Kind};
use crate::timing::{Graph, ROUTED};

/// One load of a net.
pub struct Sink {
    pub wire: Wire,
    /// The pins that lead to it. A LUT's inputs may trade pins.
    pub pins: Vec<Wire>,
    pub outlook: usize,
}

/// A wire in a net's tree. It comes after its parent, and the first is the source.
#[derive(Clone, Copy, Default)]
pub struct Branch {
    pub wire: Wire,
    pub parent: u32,
    pub children: u16,
    /// Of the pip from its parent.
    pub delay: u16,
    pub delay_per_load: u8,
}

#[derive(Clone)]
pub struct Net {
    pub number: u32,
    source: Wire,
    /// The fixed pips between the tree and any pad or PLL.
    leads: Vec<[Wire; 2]>,
    pub sinks: Range<usize>,
    pub tree: Vec<Branch>,
    /// The branch at each sink that is routed.
    pub leaves: Vec<Option<u32>>,
}

impl Net {
    /// Sets the picoseconds from the source to each branch, as nextpnr counts them.
    pub fn time(&self, arrivals: &mut Vec<f32>) {
        arrivals.clear();
        arrivals.push(0.0);
        for branch in &self.tree[1..] {
            let parent = branch.parent as usize;
            let loading = f32::from(branch.delay_per_load) * f32::from(self.tree[parent].children);
            arrivals.push(arrivals[parent] + f32::from(branch.delay) + loading);
        }
    }

    /// Drops the branches that lead to no leaf, and tells `release` of each.
    pub fn prune(&mut self, mut release: impl FnMut(Wire)) {
        let mut places = vec![None; self.tree.len()];
        places[0] = Some(0);
        for &leaf in self.leaves.iter().flatten() {
            let mut branch = leaf as usize;
            while places[branch].replace(0).is_none() {
                branch = self.tree[branch].parent as usize;
            }
        }
        let old = self.tree.split_off(1);
        self.tree[0].children = 0;
        for (number, mut branch) in (1..).zip(old) {
            match (places[number], places[branch.parent as usize]) {
                (Some(_), Some(parent)) => {
                    (branch.parent, branch.children) = (parent, 0);
                    places[number] = Some(self.grow(branch));
                }
                _ => release(branch.wire),
            }
        }
        for leaf in &mut self.leaves {
            *leaf = leaf.and_then(|leaf| places[leaf as usize]);
        }
    }

    pub fn grow(&mut self, branch: Branch) -> u32 {
        self.tree[branch.parent as usize].children += 1;
        self.tree.push(branch);
        self.tree.len() as u32 - 1
    }

    /// nextpnr's `ROUTING` attribute: the source, then each pip. All are locked, since one that
    /// its router took for another net would start an avalanche on a full chip.
    pub fn routing(&self, database: &Database) -> String {
        let mut text = database.full_name(self.source) + ";;5";
        let pip = |branch: &Branch| [self.tree[branch.parent as usize].wire, branch.wire];
        for [from, to] in self.tree[1..]
            .iter()
            .map(pip)
            .chain(self.leads.iter().copied())
        {
            text += &format!(";;{};5", database.pip_name(from, to));
        }
        text
    }
}

/// Everything but the clocks, which nextpnr routes.
pub struct Problem {
    pub sinks: Vec<Sink>,
    pub outlooks: Vec<Outlook>,
    /// Its wires are the sinks.
    pub graph: Graph,
}

impl Problem {
    pub fn new(
        database: &Database,
        fabric: &Fabric,
        cells: &[Cell],
    ) -> Result<(Self, Vec<Net>), PlaceError> {
        let mut sources = BTreeMap::new();
        let mut constants = Vec::new();
        let mut loads: HashMap<u32, Vec<_>> = HashMap::new();
        for (number, cell) in cells.iter().enumerate() {
            for (port, net) in &cell.outputs {
                sources.extend(terminal(database, cell, port, true)?.map(|run| (*net, run)));
                constants
                    .extend((cell.kind == Kind::Lut && cell.inputs.is_empty()).then_some(*net));
            }
            for (port, net) in &cell.inputs {
                loads.entry(*net).or_default().push((number, port.as_str()));
            }
        }

        let (mut nets, mut sinks, mut outlooks) = (Vec::new(), Vec::<Sink>::new(), Vec::new());
        let (mut sink_of, mut outlook_of) = (HashMap::new(), HashMap::new());
        for (number, source) in sources {
            let first = sinks.len();
            let mut leads: Vec<_> = source.windows(2).map(|pair| [pair[0], pair[1]]).collect();
            // The cells of a slice share some of their pins.
            let mut seen = HashMap::new();
            for (cell, port) in loads.remove(&number).unwrap_or_default() {
                let Some(run) = terminal(database, &cells[cell], port, false)? else {
                    continue;
                };
                let wire = run[run.len() - 1];
                let sink = *seen.entry(wire).or_insert(sinks.len());
                sink_of.insert((cell, port.to_owned()), sink);
                if sink < sinks.len() {
                    continue;
                }
                leads.extend(run.windows(2).map(|pair| [pair[1], pair[0]]));
                let pins = pins(database, cells[cell].kind, wire);
                // Other tiles' pins are a logic tile's, with a J before their names.
                let name = |&pin: &Wire| database.name(pin).trim_start_matches('J');
                let names: Vec<_> = pins.iter().map(name).collect();
                let outlook = *outlook_of.entry(names).or_insert_with_key(|names| {
                    outlooks.push(Outlook::new(database, fabric, names));
                    outlooks.len() - 1
                });
                sinks.push(Sink {
                    wire,
                    pins,
                    outlook,
                });
            }
            if sinks.len() > first {
                nets.push(Net {
                    number,
                    source: source[0],
                    leads,
                    sinks: first..sinks.len(),
                    tree: vec![Branch {
                        wire: source[source.len() - 1],
                        ..Branch::default()
                    }],
                    leaves: vec![None; sinks.len() - first],
                });
            }
        }
        let sink = |cell, port: &str, net| {
            let sink = sink_of.get(&(cell, port.to_owned())).copied();
            sink.filter(|_| !constants.contains(&net))
        };
        let graph = Graph::new(cells, &ROUTED, sink)?;
        Ok((
            Self {
                sinks,
                outlooks,
                graph,
            },
            nets,
        ))
    }
}
