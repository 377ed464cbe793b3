//! The colour product as it is defined, one slice at a time: the yardstick for faster counters.
//!
//! One colour's placements are tallied in a table, by the odd columns that the dark queens take.
//! Each placement of the other colour then completes as many solutions as its entry says.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Slices;
use super::lines::Lines;
use super::symmetry::{ties, worth};
use crate::bits::ones;

/// The count of some slices, or `None` soon after `cancel` is set.
pub fn count(slices: &Slices, cancel: &AtomicBool) -> Option<u64> {
    let mut count = 0;
    for odd_rows in slices.masks() {
        count += count_slice(slices, odd_rows, cancel);
        if cancel.load(Ordering::Relaxed) {
            return None;
        }
    }
    Some(count)
}

fn count_slice(slices: &Slices, odd_rows: u16, cancel: &AtomicBool) -> u64 {
    let n = slices.n();
    let (even, odd) = (Lines::even(n), Lines::odd(n));
    let (even_rows, even_columns) = (slices.even_rows(), slices.even_columns());
    let dark = Colour {
        rows: rows(even_rows, 0).chain(rows(odd_rows, 1)).collect(),
        parity: 0,
        columns: [even_columns, odd.all()],
        cancel,
    };
    let light = Colour {
        rows: rows(odd.others(odd_rows), 1)
            .chain(rows(even.others(even_rows), 0))
            .collect(),
        parity: 1,
        columns: [even.others(even_columns), odd.all()],
        cancel,
    };
    let (first, second) = match slices.is_exchanged() {
        false => (dark, light),
        true => (light, dark),
    };

    let mut table = vec![0u64; 1 << odd.0];
    first.list(|dark_columns| table[usize::from(dark_columns)] += 1);
    let mut count = 0;
    second.list(|dark_columns| {
        let each = worth(slices, odd_rows, ties(slices, dark_columns));
        count += table[usize::from(dark_columns)] * u64::from(each);
    });
    count
}

fn rows(mask: u16, parity: u32) -> impl Iterator<Item = u32> {
    ones(mask).map(move |line| 2 * line + parity)
}

/// Where the queens of one colour may stand.
struct Colour<'a> {
    rows: Vec<u32>,
    /// Of row plus column.
    parity: u32,
    /// The even and the odd ones.
    columns: [u16; 2],
    /// One slice of a lopsided unit can take hours.
    cancel: &'a AtomicBool,
}

impl Colour<'_> {
    /// Visits each placement, with the odd columns that are dark in the solutions it is part of.
    fn list(&self, mut visit: impl FnMut(u16)) {
        let mut visit = |free_columns: u16| match self.parity {
            0 => visit(self.columns[1] ^ free_columns),
            _ => visit(free_columns),
        };
        self.place(&self.rows, self.columns, [0, 0], &mut visit);
    }

    /// The diagonals of one colour are numbered by half their sums and differences.
    fn place(&self, rows: &[u32], free: [u16; 2], taken: [u32; 2], visit: &mut impl FnMut(u16)) {
        let Some((&row, later)) = rows.split_first() else {
            return visit(free[1]);
        };
        if self.cancel.load(Ordering::Relaxed) {
            return;
        }
        let side = (row + self.parity) % 2;
        let (sum, difference) = ((row + side) / 2, (32 - self.parity + side - row) / 2);
        let attacked = (taken[0] >> sum | taken[1] >> difference) as u16;
        for line in ones(free[side as usize] & !attacked) {
            let mut free = free;
            free[side as usize] ^= 1 << line;
            let taken = [
                taken[0] | 1 << (sum + line),
                taken[1] | 1 << (difference + line),
            ];
            self.place(later, free, taken, visit);
        }
    }
}
