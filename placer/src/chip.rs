//! Where an ECP5 has its logic and its block RAM, as nextpnr's database numbers them.

use std::ops::RangeInclusive;

use crate::netlist::Kind;

/// A tile has four slices of two slots, and a slot holds a LUT and a flip-flop.
pub const SLOTS_PER_TILE: usize = 8;

/// A tile's column and row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i16,
    pub y: i16,
}

impl Point {
    pub fn distance(self, other: Self) -> usize {
        usize::from(self.x.abs_diff(other.x) + self.y.abs_diff(other.y))
    }
}

/// Slots are numbered along the rows, which is the way that carries run.
pub struct Chip {
    columns: RangeInclusive<i16>,
    rows: RangeInclusive<i16>,
    /// Rows of multipliers or block RAM.
    other_rows: Vec<i16>,
    /// Each block RAM and its number in its group of four, boustrophedon, so that neighbours in
    /// the list are near each other.
    pub rams: Vec<(Point, usize)>,
}

/// Wider than any chip.
const ROW_TILES: usize = 128;

impl Chip {
    pub fn named(device: &str) -> Option<Self> {
        let groups_85: Vec<_> = (4..=58).step_by(9).chain((69..=114).step_by(9)).collect();
        match device {
            "12k" | "25k" => Some(Self::new(
                70,
                48,
                &[13],
                &[25, 37],
                &[4, 13, 22, 33, 42, 51, 60],
            )),
            "85k" => Some(Self::new(
                124,
                93,
                &[10, 34, 58],
                &[22, 46, 70, 82],
                &groups_85,
            )),
            _ => None,
        }
    }

    fn new(
        last_column: i16,
        last_row: i16,
        multiplier_rows: &[i16],
        ram_rows: &[i16],
        ram_groups: &[i16],
    ) -> Self {
        let mut rams = Vec::new();
        for (turn, &y) in ram_rows.iter().enumerate() {
            let start = rams.len();
            for &first in ram_groups {
                rams.extend((0..4).map(|number| {
                    (
                        Point {
                            x: first + 2 * number,
                            y,
                        },
                        number as usize,
                    )
                }));
            }
            if turn % 2 == 1 {
                rams[start..].reverse();
            }
        }
        let other_rows = [multiplier_rows, ram_rows].concat();
        Self {
            columns: 2..=last_column,
            rows: 2..=last_row,
            other_rows,
            rams,
        }
    }

    /// One more than the highest slot's number, with a margin.
    pub fn slots(&self) -> usize {
        (*self.rows.end() as usize + 2) * ROW_TILES * SLOTS_PER_TILE
    }

    pub fn has_logic(&self, tile: Point) -> bool {
        self.columns.contains(&tile.x)
            && self.rows.contains(&tile.y)
            && !self.other_rows.contains(&tile.y)
    }

    pub fn logic_tiles(&self) -> Vec<Point> {
        let tiles = self
            .rows
            .clone()
            .flat_map(|y| self.columns.clone().map(move |x| Point { x, y }));
        tiles.filter(|&tile| self.has_logic(tile)).collect()
    }

    pub fn first_slot(tile: Point) -> usize {
        (tile.y as usize * ROW_TILES + tile.x as usize) * SLOTS_PER_TILE
    }

    pub fn tile_of(slot: usize) -> Point {
        let tile = slot / SLOTS_PER_TILE;
        Point {
            x: (tile % ROW_TILES) as i16,
            y: (tile / ROW_TILES) as i16,
        }
    }

    /// nextpnr's name for a place: a slot, or for a block RAM an index into `rams`.
    pub fn bel(&self, kind: Kind, place: usize) -> String {
        if kind == Kind::Ram {
            let (Point { x, y }, number) = self.rams[place];
            return format!("X{x}/Y{y}/EBR{number}");
        }
        let Point { x, y } = Self::tile_of(place);
        let slice = ["A", "B", "C", "D"][place % SLOTS_PER_TILE / 2];
        let part = match kind {
            Kind::WritePort => return format!("X{x}/Y{y}/SLICE{slice}.RAMW"),
            Kind::FlipFlop => "FF",
            _ => "K",
        };
        format!("X{x}/Y{y}/SLICE{slice}.{part}{}", place % 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chips_have_the_luts_and_rams_that_nextpnr_counts() {
        for (device, luts, rams) in [("25k", 24_288, 56), ("85k", 83_640, 208)] {
            let chip = Chip::named(device).unwrap();
            assert_eq!(chip.logic_tiles().len() * SLOTS_PER_TILE, luts);
            assert_eq!(chip.rams.len(), rams);
        }
    }
}
