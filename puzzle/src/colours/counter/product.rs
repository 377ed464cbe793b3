//! The two steps for each group of slices: one colour fills the tables, and the other reads them.

use std::sync::atomic::AtomicBool;

use super::list::List;
use super::row::Row;
use super::search::{Path, Scratch, Search, Visitor};
use super::tables::{Reader, Tables, key};
use super::vectors::Vectors;
use crate::bits::ones;
use crate::colours::lines::{Lines, odd_queens};
use crate::colours::symmetry::{ties, worth};
use crate::colours::{MAX_N, Slices};

const DARK: u32 = 0;
const LIGHT: u32 = 1;

/// The placements of a list that go on to the next row together.
pub(super) const PART: usize = 8192;

/// The slices that are listed together.
pub(super) const GROUP: usize = 64;

/// The counter for one kind of vectors.
#[derive(Debug)]
pub(super) struct Product<V: Vectors> {
    vectors: V,
    lists: Vec<List<V, 3>>,
    scratch: Box<Scratch<V>>,
    tables: Tables,
    part: usize,
    group: usize,
}

impl<V: Vectors> Product<V> {
    pub fn new(vectors: V, part: usize, group: usize) -> Self {
        Self {
            vectors,
            lists: (0..=MAX_N).map(|_| List::default()).collect(),
            scratch: Box::default(),
            tables: Tables::default(),
            part,
            group,
        }
    }

    pub fn count(&mut self, slices: &Slices, cancel: &AtomicBool) -> Option<u64> {
        let (slices, [first, second]) = arrange(*slices);
        let mut masks: Vec<u16> = slices.masks().collect();
        masks.sort_by_cached_key(|&mask| Row::all(slices.n(), mask, 1, DARK));
        let entries = entries(&slices, first);
        let (mut tables, mut count) = (std::mem::take(&mut self.tables), 0);
        for group in masks.chunks(self.group) {
            tables.clear(group.len(), Lines::odd(slices.n()));
            let mut group: Vec<(usize, u16)> = group.iter().copied().enumerate().collect();
            self.list(&slices, first, &group, &mut tables, cancel)?;
            group.retain(|&(slice, mask)| turn_over(tables.of(slice), &slices, mask, &entries));
            let mut reader = Reader {
                tables: &mut tables,
                sum: 0,
            };
            self.list(&slices, second, &group, &mut reader, cancel)?;
            count += reader.sum;
        }
        self.tables = tables;
        Some(u64::try_from(count).expect("the largest unit's count is far below 2^64"))
    }

    /// Visits one colour's placements in some slices, each given by its place and its odd rows.
    fn list(
        &mut self,
        slices: &Slices,
        colour: u32,
        masks: &[(usize, u16)],
        visitor: &mut impl Visitor,
        cancel: &AtomicBool,
    ) -> Option<()> {
        let n = slices.n();
        let (even, odd) = (Lines::even(n), Lines::odd(n));
        let own = |lines: Lines, dark| {
            if colour == DARK {
                dark
            } else {
                lines.others(dark)
            }
        };
        let even_rows = Row::all(n, own(even, slices.even_rows()), 0, colour);
        let even_columns = own(even, slices.even_columns());
        let path = |&(slice, mask): &(usize, u16)| {
            let odd_rows = Row::all(n, own(odd, mask), 1, colour);
            let rows = match colour {
                DARK => [&even_rows[..], &odd_rows].concat(),
                _ => [&odd_rows[..], &even_rows].concat(),
            };
            Path { rows, slice }
        };
        let mut paths: Vec<Path> = masks.iter().map(path).collect();
        paths.sort_unstable();
        let mut search = Search {
            vectors: self.vectors,
            fixed: even_columns.count_ones() as usize,
            columns: [even_columns, odd.all()],
            part: self.part,
            scratch: &mut self.scratch,
            visitor,
            cancel,
        };
        search.run(&paths, &mut self.lists)
    }
}

/// The cheapest image of some work, and its colours in order.
///
/// The colour with more queens goes first: it has fewer placements, and often none. The light
/// search dies out sooner if its fixed columns are more central than its free rows.
fn arrange(slices: Slices) -> (Slices, [u32; 2]) {
    let n = slices.n();
    let spread = |mask| {
        ones(mask)
            .map(|line| (4 * line + 1).abs_diff(n.into()).pow(2))
            .sum::<u32>()
    };
    let is_better = spread(slices.even_rows()) > spread(slices.even_columns());
    let transposed = slices.transpose().filter(|_| is_better && n % 2 == 1);
    let mut colours = [DARK, LIGHT];
    // An audit by the transposed image must not be the very same count, so that exchanges too.
    let is_dark_fewer = 4 * slices.even_rows().count_ones() < u32::from(n) + 2;
    if is_dark_fewer ^ slices.is_exchanged() ^ transposed.is_some() {
        colours.reverse();
    }
    (transposed.unwrap_or(slices), colours)
}

/// The key of each entry of a table that a colour fills, and its [`ties`].
fn entries(slices: &Slices, colour: u32) -> Vec<(usize, Option<u8>)> {
    let odd = Lines::odd(slices.n());
    let entry = |dark: u16| {
        let free = if colour == DARK {
            odd.others(dark)
        } else {
            dark
        };
        (key(free), ties(slices, dark))
    };
    let queens = odd_queens(slices.n(), slices.even_rows()).into_iter();
    queens
        .flat_map(|queens| odd.subsets(queens))
        .map(entry)
        .collect()
}

/// Makes a slice's table ready for the second colour, and says whether it holds anything.
fn turn_over(
    table: &mut [u32],
    slices: &Slices,
    odd_rows: u16,
    entries: &[(usize, Option<u8>)],
) -> bool {
    if slices.is_scaled() {
        let worths = [0, 1].map(|ties| u32::from(worth(slices, odd_rows, Some(ties))));
        for &(key, ties) in entries {
            table[key] *= ties.map_or(0, |ties| worths[usize::from(ties)]);
        }
    }
    // The second colour leaves free the columns that the first takes.
    table.reverse();
    table.iter().any(|&entry| entry != 0)
}
