//! Lists the placements of a half board, itself a join of two quadrants.

use super::kernels::{Kernels, LANES};
use super::quadrants::Quadrants;
use super::signature::{EXCLUSIVE, Filter, Reflection, middle_signature, signature};
use super::split::{Columns, Split, TIED, all_lines, class};

/// The fractional part of the golden ratio, whose multiples are spread evenly.
const GOLDEN_RATIO: u32 = 0x9e37_79b9;

/// One way to share out a half's rows between its quadrants.
#[derive(Clone, Copy, Debug)]
struct Share {
    left_rows: u32,
    right_rows: u32,
    /// Added to each signature: the middle column's queen if this half has it, or [`TIED`].
    fixed: u64,
}

/// Lists one half of a split, in pieces if it does not fit at once.
#[derive(Debug)]
pub(super) struct Half {
    n: u8,
    is_bottom: bool,
    /// All sets of lines, by size. They are scattered, so that a first piece is a fair sample.
    sets: Vec<Vec<u32>>,
    columns: Columns,
    /// What the signatures must lack, which includes the diagonals of the middle row's queen.
    blocked: u64,
    /// What those of the left and the right quadrant must have, before they are reflected.
    required: [u64; 2],
    /// Tied shares come last.
    shares: Vec<Share>,
    next_share: usize,
    /// The current share's quadrants, that with fewer rows first, and their lengths without
    /// padding. The first is used up from its end.
    quadrants: [Vec<u64>; 2],
    lengths: [usize; 2],
    signatures: Vec<u64>,
    filled: usize,
}

impl Half {
    pub fn new(n: u8, is_bottom: bool, capacity: usize) -> Self {
        let mut sets = vec![Vec::new(); usize::from(n / 2) + 1];
        for lines in 0..=all_lines(n) {
            sets[lines.count_ones() as usize].push(lines);
        }
        for sets in &mut sets {
            sets.sort_by_key(|lines| lines.wrapping_mul(GOLDEN_RATIO));
        }
        Self {
            n,
            is_bottom,
            sets,
            columns: Columns::default(),
            blocked: 0,
            required: [0; 2],
            shares: Vec::new(),
            next_share: 0,
            quadrants: Default::default(),
            lengths: [0; 2],
            signatures: vec![0; capacity],
            filled: 0,
        }
    }

    /// The bits that a filter may require: each can come from one of the quadrants only.
    pub fn requirable(&self) -> u64 {
        let of = |is_right| Reflection::new(self.is_bottom, is_right).apply(EXCLUSIVE);
        of(false) | of(true)
    }

    /// Prepares to list the placements of this half of a split that pass a filter.
    pub fn start(&mut self, split: &Split, filter: Filter) {
        let (n, all) = (self.n, all_lines(self.n));
        self.columns = if self.is_bottom {
            split.bottom
        } else {
            split.top
        };
        let middle = split.middle_queen.map(|column| middle_signature(n, column));
        self.blocked = filter.lacks | middle.unwrap_or(0);
        self.required = [false, true].map(|is_right| {
            Reflection::new(self.is_bottom, is_right).apply(filter.has) & EXCLUSIVE
        });
        self.shares.clear();
        self.next_share = 0;
        self.lengths = [0; 2];
        if filter.has & self.blocked != 0 {
            return;
        }

        let sets = self.sets[self.columns.left.count_ones() as usize]
            .iter()
            .copied();
        let share = |left_rows, rows, fixed| Share {
            left_rows,
            right_rows: rows ^ left_rows,
            fixed,
        };
        if let Some(key) = split.key(n) {
            let below = sets.clone().filter(|&rows| class(rows, n) < key);
            self.shares.extend(below.map(|rows| share(rows, all, 0)));
            let tied = sets.filter(|&rows| class(rows, n) == key);
            self.shares.extend(tied.map(|rows| share(rows, all, TIED)));
        } else if let Some(column) = split.middle_queen.filter(|_| self.columns.middle) {
            let centre = u32::from(n / 2);
            for row in centre.abs_diff(column.into())..centre {
                let fixed = Reflection::new(self.is_bottom, false).apply(signature(n, row, centre));
                if fixed & filter.lacks != 0 {
                    continue;
                }
                let others = sets.clone().filter(|rows| rows >> row & 1 == 0);
                self.shares
                    .extend(others.map(|rows| share(rows, all ^ 1 << row, fixed)));
            }
        } else {
            self.shares.extend(sets.map(|rows| share(rows, all, 0)));
        }
    }

    /// Lists the next piece, and says whether there was one.
    pub fn advance(&mut self, quadrants: &mut Quadrants, kernels: Kernels) -> bool {
        self.filled = 0;
        loop {
            if self.lengths[0] == 0 {
                let Some(&share) = self.shares.get(self.next_share) else {
                    break;
                };
                self.next_share += 1;
                if let Some(later) = self.shares.get(self.next_share + 2) {
                    quadrants.prefetch(self.columns.left, later.left_rows);
                    quadrants.prefetch(self.columns.right, later.right_rows);
                }
                self.load(share, quadrants, kernels);
                continue;
            }
            let share = self.shares[self.next_share - 1];
            let short = &self.quadrants[0][..self.lengths[0]];
            let long = &self.quadrants[1][..self.lengths[1].next_multiple_of(LANES)];
            if self.signatures.len() < long.len() {
                self.signatures.resize(long.len(), 0);
            }
            let space = &mut self.signatures[self.filled..];
            let mut rest = 0;
            if short.len() * long.len() > space.len() {
                rest = short.len() - space.len() / long.len();
            }
            if rest == short.len() {
                break;
            }
            self.filled += kernels.combine(&short[rest..], long, share.fixed, space);
            self.lengths[0] = rest;
        }
        self.filled > 0
    }

    /// About how many pieces there are, judged by the first; `None` if that is the only one.
    pub fn overflow(&self) -> Option<f32> {
        (self.lengths[0] > 0).then(|| self.shares.len() as f32 / self.next_share as f32)
    }

    /// The signatures of the current piece, the tied ones last.
    pub fn piece(&mut self) -> &mut [u64] {
        &mut self.signatures[..self.filled]
    }

    fn load(&mut self, share: Share, quadrants: &mut Quadrants, kernels: Kernels) {
        let mut sides = [
            (false, self.columns.left, share.left_rows),
            (true, self.columns.right, share.right_rows),
        ];
        if share.left_rows.count_ones() > share.right_rows.count_ones() {
            sides.swap(0, 1);
        }
        for (slot, (is_right, columns, rows)) in sides.into_iter().enumerate() {
            let placements = quadrants.placements(columns, rows);
            let list = &mut self.quadrants[slot];
            if list.len() < placements.len() + LANES {
                list.resize(placements.len() + LANES, 0);
            }
            let reflection = Reflection::new(self.is_bottom, is_right);
            let filter = Filter {
                has: self.required[usize::from(is_right)],
                lacks: reflection.apply(self.blocked | share.fixed),
            };
            self.lengths[slot] = kernels.select(placements, filter, reflection, list);
            if self.lengths[slot] == 0 {
                self.lengths = [0; 2];
                return;
            }
        }
    }
}
