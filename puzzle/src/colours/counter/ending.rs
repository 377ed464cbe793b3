//! A colour's last rows, up to three, as a list of the ways to fill each set of columns.

use super::row::{Row, State};
use super::subsets::Subsets;
use super::vectors::{Block, LANES};
use crate::bits::ones;

/// The most rows in an ending.
pub(super) const MOST_ROWS: usize = 3;

/// The most sets of so many columns.
pub(super) const MOST_SETS: usize = 560;

/// The place of the plane for a queen in the last row.
pub(super) fn last_plane(column: u32) -> u8 {
    17 * column as u8
}

/// The place of the plane for the queens of the other rows: of two in different columns, or of one.
pub(super) fn first_plane(column: u32, second: Option<u32>) -> u8 {
    (16 * column + second.unwrap_or(column ^ 1)) as u8
}

/// The ways to put the rows on one set of columns with no attack among them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ways {
    pub count: u8,
    /// A placement can end in a way if it is in both these planes.
    pub planes: [[u8; 2]; 6],
}

#[derive(Debug)]
pub(super) struct Ending {
    pub rows: Vec<Row>,
    /// A word for each set: its place in `ways`, above the columns that it does not use and a bit
    /// that tells it from padding. They are sorted by their number of ways, so that the loop over
    /// those is easy to predict.
    pub sets: Vec<Block>,
    pub ways: Vec<Ways>,
}

/// Set in every word of [`Ending::sets`] but the padding.
pub(super) const PRESENT: u32 = 1 << 16;

impl Ending {
    pub fn new(rows: &[Row], width: usize) -> Self {
        let ways_of = |&set: &u16| {
            let mut ways = Ways::default();
            ways.search(rows, set, [u32::MAX; 2], &mut [0; MOST_ROWS], 0);
            (set, ways)
        };
        let sets = Subsets::get().of(rows.len(), width).iter().map(ways_of);
        let mut sets: Vec<(u16, Ways)> = sets.filter(|(_, ways)| ways.count > 0).collect();
        sets.sort_by_key(|(_, ways)| ways.count);
        let mut blocks = vec![Block::default(); sets.len().div_ceil(LANES)];
        for (place, (set, _)) in sets.iter().enumerate() {
            blocks[place / LANES].0[place % LANES] =
                (place as u32) << 17 | PRESENT | u32::from(!set);
        }
        Self {
            rows: rows.to_vec(),
            sets: blocks,
            ways: sets.into_iter().map(|(_, ways)| ways).collect(),
        }
    }
}

impl Ways {
    fn search(&mut self, rows: &[Row], free: u16, state: State, chosen: &mut [u32], depth: usize) {
        if let Some(row) = rows.get(depth) {
            for column in ones(row.options(state) & free) {
                chosen[depth] = column;
                self.search(
                    rows,
                    free ^ 1 << column,
                    row.place(state, column),
                    chosen,
                    depth + 1,
                );
            }
            return;
        }
        let last = last_plane(chosen[depth.saturating_sub(1)]);
        let first = match depth {
            0 | 1 => last,
            _ => first_plane(chosen[0], (depth == 3).then_some(chosen[1])),
        };
        self.planes[usize::from(self.count)] = [first, last];
        self.count += 1;
    }
}
