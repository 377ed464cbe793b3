//! Timing, in nanoseconds at speed grade 6. It only steers the placer and the router.

use std::collections::HashMap;

use crate::PlaceError;
use crate::netlist::{Cell, Kind};

/// A wire's delay, by the tiles that it crosses: a fit to nextpnr's routes on a full chip.
pub fn wire_delay(distance: usize) -> f32 {
    let near = [0.55, 0.76, 0.90, 1.05, 1.13, 1.20];
    near.get(distance)
        .copied()
        .unwrap_or(0.93 + 0.055 * distance as f32)
}

/// From a cell's output to another's, or to a register's input.
struct Arc {
    from: usize,
    to: usize,
    cell_delay: f32,
    wire: Option<usize>,
}

pub struct Graph {
    /// When each node's signal leaves a register.
    launches: Vec<f32>,
    /// An arc comes after all those that lead to it.
    arcs: Vec<Arc>,
}

/// Every path ends in this node.
const END: usize = 0;

/// The cells' delays.
pub struct Delays {
    lut: f32,
    /// Twice the truth, but it is what nextpnr charges once it has reloaded a packed netlist.
    along_carry: f32,
    onto_carry: f32,
    off_carry: f32,
    from_flip_flop: f32,
    from_ram: f32,
    into_flip_flop: f32,
    into_ram: f32,
}

/// With an allowance for the wires that the placer does not see.
pub const BEFORE_ROUTING: Delays = Delays {
    lut: 0.24,
    along_carry: 0.07,
    onto_carry: 0.45,
    off_carry: 0.45,
    from_flip_flop: 0.52,
    from_ram: 1.0,
    into_flip_flop: 0.13,
    into_ram: 0.4,
};

/// From Project Trellis's `cells.json`; for a block RAM, those of its slowest data or address pin.
pub const ROUTED: Delays = Delays {
    lut: 0.236,
    along_carry: 0.071,
    onto_carry: 0.447,
    off_carry: 0.443,
    from_flip_flop: 0.525,
    from_ram: 0.973,
    into_flip_flop: 0.0,
    into_ram: 0.251,
};

/// From the clock edge that writes a LUT RAM to its output. nextpnr does not time this.
const WRITE_TO_OUTPUT: f32 = 0.929;
const WRITE_ENABLE_SETUP: f32 = 0.392;
/// The fixed wires from a LUT RAM's write port to its bits.
const THROUGH_WRITE_PORT: f32 = 0.09;

impl Delays {
    fn through(&self, input: &str, output: &str) -> f32 {
        match (input, output) {
            ("FCI", "FCO") => self.along_carry,
            ("FCI", _) => self.off_carry,
            (_, "FCO") => self.onto_carry,
            _ => self.lut,
        }
    }
}

impl Graph {
    /// `wire` numbers the wire, if there is one, that brings a net to a cell's port.
    pub fn new(
        cells: &[Cell],
        delays: &Delays,
        mut wire: impl FnMut(usize, &str, u32) -> Option<usize>,
    ) -> Result<Self, PlaceError> {
        let mut launches = vec![0.0];
        let mut node_of = HashMap::new();
        for cell in cells.iter().filter(|cell| cell.kind != Kind::Other) {
            for &(_, net) in &cell.outputs {
                node_of.insert(net, launches.len());
                launches.push(match cell.kind {
                    Kind::FlipFlop => delays.from_flip_flop,
                    Kind::Ram => delays.from_ram,
                    Kind::Storage => WRITE_TO_OUTPUT,
                    _ => 0.0,
                });
            }
        }
        let mut leaving: Vec<Vec<Arc>> = launches.iter().map(|_| Vec::new()).collect();
        for (number, cell) in cells.iter().enumerate() {
            for (input, net) in &cell.inputs {
                let Some(&from) = node_of.get(net) else {
                    continue;
                };
                let wire = wire(number, input, *net);
                let arc = |to, cell_delay| Arc {
                    from,
                    to,
                    cell_delay,
                    wire,
                };
                match cell.kind {
                    Kind::Storage if input == "WRE" => {
                        leaving[from].push(arc(END, WRITE_ENABLE_SETUP));
                    }
                    Kind::Storage if input.starts_with('W') => {}
                    Kind::WritePort => leaving[from].push(arc(END, THROUGH_WRITE_PORT)),
                    Kind::Lut | Kind::Carry | Kind::Storage => {
                        let outputs = cell.outputs.iter();
                        leaving[from].extend(
                            outputs.map(|(output, net)| {
                                arc(node_of[net], delays.through(input, output))
                            }),
                        );
                    }
                    Kind::FlipFlop => leaving[from].push(arc(END, delays.into_flip_flop)),
                    Kind::Ram => leaving[from].push(arc(END, delays.into_ram)),
                    Kind::Reserved | Kind::Other => {}
                }
            }
        }
        Ok(Self {
            launches,
            arcs: in_order(leaving)?,
        })
    }

    /// The longest path through each wire, given each wire's delay.
    pub fn paths(&self, delays: &[f32]) -> Vec<f32> {
        let delay = |arc: &Arc| arc.cell_delay + arc.wire.map_or(0.0, |wire| delays[wire]);
        let mut before = self.launches.clone();
        for arc in &self.arcs {
            before[arc.to] = before[arc.to].max(before[arc.from] + delay(arc));
        }
        let mut after = vec![0.0_f32; before.len()];
        let mut paths = vec![0.0_f32; delays.len()];
        for arc in self.arcs.iter().rev() {
            let rest = delay(arc) + after[arc.to];
            after[arc.from] = after[arc.from].max(rest);
            if let Some(wire) = arc.wire {
                paths[wire] = paths[wire].max(before[arc.from] + rest);
            }
        }
        paths
    }
}

fn in_order(mut leaving: Vec<Vec<Arc>>) -> Result<Vec<Arc>, PlaceError> {
    let mut waiting = vec![0; leaving.len()];
    for arc in leaving.iter().flatten() {
        waiting[arc.to] += 1;
    }
    let mut ready: Vec<_> = (0..leaving.len())
        .filter(|&node| waiting[node] == 0)
        .collect();
    let mut arcs = Vec::new();
    while let Some(node) = ready.pop() {
        for arc in leaving[node].drain(..) {
            waiting[arc.to] -= 1;
            if waiting[arc.to] == 0 {
                ready.push(arc.to);
            }
            arcs.push(arc);
        }
    }
    match leaving.iter().all(Vec::is_empty) {
        true => Ok(arcs),
        false => Err(PlaceError::Netlist("it has a combinational loop".into())),
    }
}
