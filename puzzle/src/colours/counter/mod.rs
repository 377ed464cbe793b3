//! The tuned counter: the plain counter's two steps, breadth first and eight placements at a time.

mod list;
mod row;
mod search;
mod steps;
#[cfg(test)]
mod tests;
mod vectors;

use std::sync::atomic::AtomicBool;

use self::list::List;
use self::row::Row;
use self::search::{Path, Scratch, Search, Visitor};
use self::vectors::{Portable, Vectors};
use super::lines::{Lines, odd_queens};
use super::symmetry::{ties, worth};
use super::{MAX_N, Slices};

const DARK: u32 = 0;
const LIGHT: u32 = 1;

/// The blocks of a list that go on to the next row together.
const PART: usize = 512;

/// The slices that are listed together.
const GROUP: usize = 64;

/// One thread's memory for the colour product. Reuse it, for boards of any size.
#[derive(Debug)]
pub struct Counter {
    lists: [List<3>; MAX_N as usize + 1],
    scratch: Box<Scratch>,
    /// For each slice of a group, a number for each mask of odd columns.
    tables: Vec<u32>,
    part: usize,
    group: usize,
}

impl Default for Counter {
    fn default() -> Self {
        Self::new()
    }
}

impl Counter {
    /// A counter, which takes its memory as it needs it.
    pub fn new() -> Self {
        Self {
            lists: std::array::from_fn(|_| List::default()),
            scratch: Box::default(),
            tables: Vec::new(),
            part: PART,
            group: GROUP,
        }
    }

    /// The count of some slices, or `None` soon after `cancel` is set.
    pub fn count(&mut self, slices: &Slices, cancel: &AtomicBool) -> Option<u64> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::processor::Avx2::detect() {
            return self.count_with(avx2, slices, cancel);
        }
        self.count_with(Portable, slices, cancel)
    }

    fn count_with(
        &mut self,
        vectors: impl Vectors,
        slices: &Slices,
        cancel: &AtomicBool,
    ) -> Option<u64> {
        let (n, odd) = (slices.n(), Lines::odd(slices.n()));
        let Some(queens) = odd_queens(n, slices.even_rows()) else {
            return Some(0);
        };
        let [first, second] = if slices.is_exchanged() {
            [LIGHT, DARK]
        } else {
            [DARK, LIGHT]
        };
        // Each table is by the columns that the first colour leaves free.
        let place = |dark: u16| {
            usize::from(if first == DARK {
                odd.others(dark)
            } else {
                dark
            })
        };
        let entries: Vec<(usize, Option<u8>)> = odd
            .subsets(queens)
            .map(|dark| (place(dark), ties(slices, dark)))
            .collect();
        let mut masks: Vec<u16> = slices.masks().collect();
        masks.sort_by_cached_key(|&mask| Row::all(n, mask, 1, DARK));

        let mut tables = std::mem::take(&mut self.tables);
        let size = 1 << odd.0;
        tables.clear();
        tables.resize(size * self.group.min(masks.len()) + (1 << 16), 0);
        let mut count = 0;
        for group in masks.chunks(self.group) {
            let mut fill = Fill {
                tables: &mut tables,
                size,
            };
            self.list(
                vectors,
                slices,
                first,
                group.iter().copied().enumerate(),
                &mut fill,
                cancel,
            )?;
            let mut filled = Vec::new();
            for (slice, (&mask, table)) in group.iter().zip(tables.chunks_mut(size)).enumerate() {
                if slices.is_scaled() {
                    let worths = [None, Some(0), Some(1)].map(|ties| worth(slices, mask, ties));
                    for &(place, ties) in &entries {
                        table[place] *=
                            u32::from(worths[ties.map_or(0, |ties| usize::from(ties) + 1)]);
                    }
                }
                if entries.iter().any(|&(place, _)| table[place] != 0) {
                    table.reverse();
                    filled.push((slice, mask));
                }
            }
            let mut read = Read {
                tables: &tables,
                size,
                sum: 0,
            };
            self.list(
                vectors,
                slices,
                second,
                filled.into_iter(),
                &mut read,
                cancel,
            )?;
            count += read.sum;
            tables[..size * group.len()].fill(0);
        }
        self.tables = tables;
        Some(u64::try_from(count).expect("the largest unit's count is far below 2^64"))
    }

    /// Visits one colour's placements in some slices, each given by its place and its odd rows.
    fn list(
        &mut self,
        vectors: impl Vectors,
        slices: &Slices,
        colour: u32,
        masks: impl Iterator<Item = (usize, u16)>,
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
        let path = |(slice, mask)| {
            let odd_rows = Row::all(n, own(odd, mask), 1, colour);
            let rows = match colour {
                DARK => [&even_rows[..], &odd_rows].concat(),
                _ => [&odd_rows[..], &even_rows].concat(),
            };
            Path { rows, slice }
        };
        let mut paths: Vec<Path> = masks.map(path).collect();
        paths.sort_unstable();
        let mut search = Search {
            vectors,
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

type Table = [u32; 1 << 16];

/// The first step: counts the placements that leave each set of columns free.
struct Fill<'a> {
    tables: &'a mut [u32],
    size: usize,
}

impl Visitor for Fill<'_> {
    #[inline(always)]
    fn visit(&mut self, slice: usize, columns: &[u32]) {
        let table: &mut Table = self.tables[slice * self.size..]
            .first_chunk_mut()
            .expect("there is room");
        let mut add = |free: u32| {
            let entry = &mut table[usize::from(free as u16)];
            *entry = entry.wrapping_add(1);
        };
        let (blocks, rest) = columns.as_chunks::<8>();
        for block in blocks {
            block.iter().copied().for_each(&mut add);
        }
        rest.iter().copied().for_each(add);
    }
}

/// The second step: adds up the entries for the columns that the placements take.
struct Read<'a> {
    tables: &'a [u32],
    size: usize,
    sum: u128,
}

impl Visitor for Read<'_> {
    #[inline(always)]
    fn visit(&mut self, slice: usize, columns: &[u32]) {
        let table: &Table = self.tables[slice * self.size..]
            .first_chunk()
            .expect("there is room");
        let entry = |&free: &u32| u64::from(table[usize::from(free as u16)]);
        let (blocks, rest) = columns.as_chunks::<8>();
        let mut sums = [rest.iter().map(entry).sum::<u64>(), 0];
        for block in blocks {
            for (place, free) in block.iter().enumerate() {
                sums[place % 2] = sums[place % 2].wrapping_add(entry(free));
            }
        }
        self.sum += u128::from(sums[0] + sums[1]);
    }
}

/// About the most bytes that a [`Counter`] takes for boards of side `n`.
pub fn memory_needed(n: u8) -> usize {
    let (rows, columns) = (
        usize::from(n.min(MAX_N)),
        Lines::odd(n.min(MAX_N)).0 as usize,
    );
    let lists = rows * columns * PART * 3 * size_of::<vectors::Block>();
    lists + (GROUP << columns) * size_of::<u32>() + size_of::<Table>()
}

/// Whether this processor counts a board of side `n` sooner by colours than by the join.
pub fn is_faster_than_join(n: u8) -> bool {
    n >= 21
}
