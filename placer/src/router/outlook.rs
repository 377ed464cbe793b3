//! How far each wire is from a pin when nothing is in the way. It aims the search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::database::{Database, Pip, Wire};
use super::fabric::{Fabric, LOCAL};
use crate::chip::Point;

/// The table reaches this many tiles each way from a logic tile that is as far from any edge.
const REACH: i16 = 12;
const SIDE: usize = 2 * REACH as usize + 1;
const MIDDLE: Point = Point { x: 20, y: 19 };
/// Further out, the wires that are six tiles long set the pace.
const PICOSECONDS_PER_TILE: f32 = 52.0;
const WIRES_PER_TILE: f32 = 1.0 / 6.0;

/// For one set of pins: the least delay, and the fewest wires, by offset and class.
pub struct Outlook {
    table: Vec<[u16; 2]>,
    classes: usize,
}

impl Outlook {
    /// `pins` are named as in a logic tile.
    pub fn new(database: &Database, fabric: &Fabric, pins: &[&str]) -> Self {
        let mut outlook = Self {
            table: vec![[u16::MAX; 2]; SIDE * SIDE * fabric.classes],
            classes: fabric.classes,
        };
        let measures: [fn(&Pip) -> u16; 2] = [|pip| pip.delay + pip.delay_per_load, |_| 1];
        for (column, measure) in measures.into_iter().enumerate() {
            let wires = database.wires(MIDDLE.y as usize * database.width + MIDDLE.x as usize);
            let mut queue: BinaryHeap<Reverse<(u16, Wire)>> = wires
                .filter(|&wire| pins.contains(&database.name(wire)))
                .map(|wire| Reverse((0, wire)))
                .collect();
            while let Some(Reverse((length, wire))) = queue.pop() {
                for pip in database.uphill(wire) {
                    let (point, class) = (fabric.point(pip.from), fabric.class(pip.from));
                    let (x, y) = (point.x - MIDDLE.x, point.y - MIDDLE.y);
                    if class == LOCAL || x.abs().max(y.abs()) > REACH {
                        continue;
                    }
                    let (entry, length) = (outlook.entry(x, y, class), length + measure(&pip));
                    if length < outlook.table[entry][column] {
                        outlook.table[entry][column] = length;
                        queue.push(Reverse((length, pip.from)));
                    }
                }
            }
        }
        // A wire that leads out of the table's reach is still of some use.
        for entry in &mut outlook.table {
            *entry = [entry[0].min(2500), entry[1].min(8)];
        }
        outlook
    }

    fn entry(&self, x: i16, y: i16, class: u8) -> usize {
        ((y + REACH) as usize * SIDE + (x + REACH) as usize) * self.classes + usize::from(class)
    }

    /// The picoseconds and the wires from a general wire to the pins at `target`.
    pub fn from(&self, class: u8, point: Point, target: Point) -> (f32, f32) {
        let (x, y) = (point.x - target.x, point.y - target.y);
        // Whole long wires are taken off, since what is left over decides the ending.
        let fold = |offset: i16| {
            let beyond = (offset.abs() - REACH + 5).max(0) / 6 * 6;
            (offset - offset.signum() * beyond, beyond)
        };
        let ((x, beyond_x), (y, beyond_y)) = (fold(x), fold(y));
        let beyond = f32::from(beyond_x + beyond_y);
        let [delay, wires] = self.table[self.entry(x, y, class)].map(f32::from);
        (
            delay + PICOSECONDS_PER_TILE * beyond,
            wires + WIRES_PER_TILE * beyond,
        )
    }
}
