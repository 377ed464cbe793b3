//! Lists the placements of one quadrant.
//!
//! A list is made from those with one column fewer, which many lists have in common. So all are
//! kept, until the memory is full.

use std::ops::Range;

use super::kernels::{Kernels, LANES, PADDING};
use super::signature::quadrant_signature;
use crate::bits::ones;

/// The most lines that a quadrant has.
const SIDE: usize = super::MAX_N as usize / 2;

/// The lists of the top left quadrant.
#[derive(Debug)]
pub(super) struct Quadrants {
    kernels: Kernels,
    /// The signature of each square, by column and row.
    squares: [[u64; SIDE]; SIDE],
    /// Each set of lines' rank among those of its size, and the number of sets of each size.
    ranks: Vec<u16>,
    sets_of_size: [u16; SIDE + 1],
    /// For each set of columns, where its directory starts in `store`.
    directories: Vec<Option<usize>>,
    /// Lists, and directories of them by rank of rows. An entry holds a start and an end.
    store: Vec<u64>,
    used: usize,
    /// The latest list whose parts did not fit in the store.
    unstored: Vec<u64>,
}

impl Quadrants {
    /// The budget is in words, and below 2^32.
    pub fn new(n: u8, budget: usize, kernels: Kernels) -> Self {
        let half = u32::from(n / 2);
        let mut squares = [[0; SIDE]; SIDE];
        for (column, row) in (0..half).flat_map(|column| (0..half).map(move |row| (column, row))) {
            squares[column as usize][row as usize] = quadrant_signature(n, row, half - 1 - column);
        }
        let mut sets_of_size = [0; SIDE + 1];
        let ranks = (0..1u32 << half)
            .map(|lines| {
                let seen = &mut sets_of_size[lines.count_ones() as usize];
                *seen += 1;
                *seen - 1
            })
            .collect();
        Self {
            kernels,
            squares,
            ranks,
            sets_of_size,
            directories: vec![None; 1 << half],
            store: vec![0; budget],
            used: 0,
            unstored: Vec::new(),
        }
    }

    /// The signatures of all ways to put queens on these rows and as many columns, with their
    /// [lent](super::signature::LENT) bits, and padded to whole vectors.
    #[inline]
    pub fn placements(&mut self, columns: u32, rows: u32) -> &[u64] {
        match self.find_or_add(columns, rows) {
            Some(range) => &self.store[range],
            None => self.start_afresh(columns, rows),
        }
    }

    /// Starts to fetch a list into the processor's cache. A short one takes less time to use.
    #[inline]
    pub fn prefetch(&self, columns: u32, rows: u32) {
        if let Some(range) = self.find(columns, rows) {
            super::kernels::prefetch(&self.store[range]);
        }
    }

    #[inline(always)]
    fn find(&self, columns: u32, rows: u32) -> Option<Range<usize>> {
        let rank = usize::from(self.ranks[rows as usize]);
        let entry = self.store[self.directories[columns as usize]? + rank];
        (entry != 0).then_some((entry >> 32) as usize..entry as u32 as usize)
    }

    /// Where the list is in the store, unless that is full.
    #[inline(always)]
    fn find_or_add(&mut self, columns: u32, rows: u32) -> Option<Range<usize>> {
        self.find(columns, rows).or_else(|| self.add(columns, rows))
    }

    /// Puts the first column's queen on each row in turn, beside each placement of the rest.
    #[inline(never)]
    fn add(&mut self, columns: u32, rows: u32) -> Option<Range<usize>> {
        let mut parts = [const { 0..0 }; SIDE];
        for row in ones(rows) {
            parts[row as usize] = self.find_or_add(columns & (columns - 1), rows ^ 1 << row)?;
        }
        let directory = self.directory(columns)?;
        let (stored, free) = self.store.split_at_mut(self.used);
        let out = free.get_mut(..parts.iter().map(Range::len).sum::<usize>() + LANES)?;
        // With no rows there is one placement, of no queens.
        out[0] = 0;
        let mut length = usize::from(rows == 0);
        for row in ones(rows).map(|row| row as usize) {
            let queen = [self.squares[columns.trailing_zeros() as usize][row]];
            let part = &stored[parts[row].clone()];
            length += self.kernels.combine(&queen, part, 0, &mut out[length..]);
        }
        out[length..][..LANES - 1].fill(PADDING);
        let range = self.used..self.used + length.next_multiple_of(LANES);
        self.used = range.end;
        self.store[directory + usize::from(self.ranks[rows as usize])] =
            (range.start as u64) << 32 | range.end as u64;
        Some(range)
    }

    fn directory(&mut self, columns: u32) -> Option<usize> {
        let start = &mut self.directories[columns as usize];
        if start.is_none() {
            let entries = usize::from(self.sets_of_size[columns.count_ones() as usize]);
            self.store[self.used..].get_mut(..entries)?.fill(0);
            *start = Some(self.used);
            self.used += entries;
        }
        *start
    }

    /// Empties the store, and backtracks if even that leaves too little room.
    #[cold]
    fn start_afresh(&mut self, columns: u32, rows: u32) -> &[u64] {
        self.used = 0;
        self.directories.fill(None);
        if let Some(range) = self.find_or_add(columns, rows) {
            return &self.store[range];
        }
        self.unstored.clear();
        self.backtrack(columns, rows, 0);
        let padded = self.unstored.len().next_multiple_of(LANES);
        self.unstored.resize(padded, PADDING);
        &self.unstored
    }

    fn backtrack(&mut self, columns: u32, rows: u32, signature: u64) {
        if rows == 0 {
            self.unstored.push(signature);
        }
        for row in ones(rows) {
            let queen = self.squares[columns.trailing_zeros() as usize][row as usize];
            if queen & signature == 0 {
                self.backtrack(columns & (columns - 1), rows ^ 1 << row, signature | queen);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A full quadrant of N = 16 is the board of the eight queens.
    #[test]
    fn a_store_of_any_size_gives_the_same_lists() {
        for kernels in Kernels::all() {
            let mut without_store = Quadrants::new(16, 0, kernels);
            for budget in [3, 100, 1000, 5000, 100_000] {
                let mut quadrants = Quadrants::new(16, budget, kernels);
                let eight_queens = sorted(quadrants.placements(0xff, 0xff));
                assert_eq!(eight_queens.len(), 92);
                for rows in 0..=u8::MAX {
                    let (columns, rows) = (rows.reverse_bits().rotate_left(3).into(), rows.into());
                    assert_eq!(
                        sorted(quadrants.placements(columns, rows)),
                        sorted(without_store.placements(columns, rows))
                    );
                }
            }
        }
    }

    fn sorted(list: &[u64]) -> Vec<u64> {
        let mut list = list.to_vec();
        list.sort_unstable();
        list
    }
}
