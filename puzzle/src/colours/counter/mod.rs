//! The tuned counter. It never lists a whole placement of either colour.
//!
//! 1. [`fixed`] lists the placements of a colour's fixed rows.
//! 2. [`level`] adds all but the last two or three free rows, breadth first, and keeps the
//!    placements in bins by their columns.
//! 3. [`planes`] counts the ways to end each bin's placements, bit-sliced, for eight slices at once.
//!
//! That gives a table for each colour, and a slice's count is the dot product of the two.

mod batches;
mod colour;
mod ending;
mod fixed;
mod level;
mod planes;
mod row;
mod subsets;
#[cfg(test)]
mod tests;
mod vectors;

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;

use self::batches::batches;
use self::colour::{Colour, LARGEST_PART, MOST_BLOCKS, Opening, Task};
use self::ending::Ending;
use self::planes::Table;
use self::row::{Row, centre_first};
use self::subsets::Subsets;
use self::vectors::{Block, LANES, Portable, Vectors};
use super::lines::{Lines, odd_queens};
use super::symmetry::{ties, worth};
use super::{MAX_N, Slices};

const DARK: u32 = 0;
const LIGHT: u32 = 1;

/// One thread's memory for the colour product. Reuse it, for boards of any size.
#[derive(Debug)]
pub struct Counter {
    colour: Colour,
    dark: Vec<Table>,
    light: Vec<Table>,
    /// The odd rows of the slices whose light colour is still to be counted, and their dark table.
    waiting: (Vec<u16>, Table),
}

impl Default for Counter {
    fn default() -> Self {
        Self::new()
    }
}

impl Counter {
    /// A counter, which takes its memory as it needs it.
    pub fn new() -> Self {
        Self::with_room(MOST_BLOCKS)
    }

    fn with_room(most_blocks: usize) -> Self {
        Self {
            colour: Colour::new(most_blocks),
            dark: Vec::new(),
            light: Vec::new(),
            waiting: Default::default(),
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
        let n = slices.n();
        let width = Lines::odd(n).0 as usize;
        let Some(queens) = odd_queens(n, slices.even_rows()) else {
            return Some(0);
        };
        // Many slices share a dark listing, so it pays to carry that one further.
        let (dark_rows, light_rows) = if slices.is_exchanged() {
            (1, 2)
        } else {
            (2, 3)
        };
        let light = Light::new(slices, light_rows);
        let fixed = rows(n, slices.even_rows(), 0, DARK);
        let mut endings = HashMap::new();
        let mut count = 0;
        self.waiting.0.clear();
        let entries = Subsets::get().of(queens as usize, width).len();
        self.waiting.1.resize(entries, Block::default());
        for batch in batches(slices, dark_rows) {
            for &mask in &batch.endings {
                let new = || Ending::new(&rows(n, mask, 1, DARK), width);
                endings.entry(mask).or_insert_with(new);
            }
            let task = Task {
                even_columns: slices.even_columns(),
                width,
                endings: &batch
                    .endings
                    .iter()
                    .map(|mask| &endings[mask])
                    .collect::<Vec<_>>(),
                cancel,
            };
            let opening = |&mask: &u16| Opening {
                fixed: fixed.clone(),
                free: rows(n, mask, 1, DARK),
            };
            let openings: Vec<Opening> = batch.openings.iter().map(opening).collect();
            self.colour
                .count(vectors, task, &openings, &mut self.dark)?;
            for &(ending, lane) in &batch.slices {
                self.keep(batch.endings[ending] | batch.openings[lane], ending, lane);
                if self.waiting.0.len() == LANES {
                    count += self.multiply(vectors, slices, &light, cancel)?;
                }
            }
        }
        count += self.multiply(vectors, slices, &light, cancel)?;
        Some(u64::try_from(count).expect("the largest unit's count is far below 2^64"))
    }

    /// Lets a slice wait for its light colour, unless it has no dark placement.
    fn keep(&mut self, odd_rows: u16, ending: usize, lane: usize) {
        let (masks, table) = &mut self.waiting;
        let mut any = 0;
        for (kept, entry) in table.iter_mut().zip(&self.dark[ending]) {
            kept.0[masks.len() % LANES] = entry.0[lane % LANES];
            any |= entry.0[lane % LANES];
        }
        masks.extend((any != 0).then_some(odd_rows));
    }

    /// Counts the light colour of the waiting slices, and returns the sum of their counts.
    fn multiply(
        &mut self,
        vectors: impl Vectors,
        slices: &Slices,
        light: &Light,
        cancel: &AtomicBool,
    ) -> Option<u128> {
        let (n, (masks, dark)) = (slices.n(), &mut self.waiting);
        if masks.is_empty() {
            return Some(0);
        }
        let opening = |&mask: &u16| Opening {
            fixed: rows(n, Lines::odd(n).others(mask), 1, LIGHT),
            free: light.free.clone(),
        };
        let openings: Vec<Opening> = masks.iter().map(opening).collect();
        let task = Task {
            even_columns: Lines::even(n).others(slices.even_columns()),
            width: Lines::odd(n).0 as usize,
            endings: &[&light.ending],
            cancel,
        };
        self.colour
            .count(vectors, task, &openings, &mut self.light)?;

        // Complements come in the opposite order.
        let entries = dark.iter().zip(self.light[0].iter().rev());
        let mut sums = [[0u64; LANES]; 2];
        for ((dark, light), ties) in entries.zip(&light.ties) {
            let Some(ties) = *ties else { continue };
            for (lane, sum) in sums[usize::from(ties)].iter_mut().enumerate() {
                *sum += u64::from(dark.0[lane]) * u64::from(light.0[lane]);
            }
        }
        let mut count = 0;
        for (lane, mask) in masks.drain(..).enumerate() {
            for (ties, sums) in (0..).zip(&sums) {
                count += u128::from(sums[lane]) * u128::from(worth(slices, mask, Some(ties)));
            }
        }
        Some(count)
    }
}

/// What the light colours of a unit's slices have in common.
struct Light {
    free: Vec<Row>,
    ending: Ending,
    /// How each set of dark odd columns fares under the rule of symmetry.
    ties: Vec<Option<u8>>,
}

impl Light {
    fn new(slices: &Slices, ending_rows: usize) -> Self {
        let n = slices.n();
        let width = Lines::odd(n).0 as usize;
        let mut free = rows(n, Lines::even(n).others(slices.even_rows()), 0, LIGHT);
        let sets = Subsets::get().of(width - free.len(), width);
        let ending = free.split_off(free.len().saturating_sub(ending_rows));
        Self {
            free,
            ending: Ending::new(&ending, width),
            ties: sets.iter().map(|&set| ties(slices, set)).collect(),
        }
    }
}

/// The rows of a mask of lines with this parity, centre first.
fn rows(n: u8, mask: u16, parity: u32, colour: u32) -> Vec<Row> {
    let numbers = centre_first(n, mask, parity).into_iter();
    numbers.map(|number| Row::new(number, colour)).collect()
}

/// About the most bytes that a [`Counter`] takes for boards of side `n`.
pub fn memory_needed(n: u8) -> usize {
    let width = Lines::odd(n.min(MAX_N)).0 as usize;
    let tables = |rows| {
        let endings = Subsets::get().of(2, width + 2 - rows).len();
        (endings + 2) * Subsets::get().of(rows, width).len()
    };
    let levels = (LANES + 2) * 2 * 2 * MOST_BLOCKS;
    let blocks = levels
        + (0..=width)
            .filter(|&rows| rows >= 2)
            .map(tables)
            .max()
            .unwrap_or(0);
    blocks * size_of::<Block>() + LANES * 2 * LARGEST_PART * size_of::<row::State>()
}

/// Whether this processor counts a board of side `n` sooner by colours than by the join.
pub fn is_faster_than_join(n: u8) -> bool {
    n >= 23
}
