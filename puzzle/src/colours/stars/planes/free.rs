//! Where the last two queens may stand: a star's pairs of rows, and the columns that a set leaves.

use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use std::marker::PhantomData;

use super::levels::diagonals;
use super::sets::Ranks;
use crate::colours::stars::cover::{LANES, Star};

/// A star's pairs of rows.
#[derive(Clone, Copy, Debug)]
pub struct Pairs {
    /// Each lane's two lines.
    pub lines: [[u32; LANES]; 2],
    /// For two columns so many lines apart, the lanes whose queens do not attack each other.
    pub peaceful: [u16; 16],
}

impl Pairs {
    pub fn new(star: &Star) -> Self {
        let (mut lines, mut peaceful) = ([[0; LANES]; 2], [0; 16]);
        let prefix: u16 = star.prefix.iter().map(|line| 1 << line).sum();
        for (lane, set) in star.sets.iter().enumerate() {
            let pair = set ^ prefix;
            (lines[0][lane], lines[1][lane]) = (pair.trailing_zeros(), pair.ilog2());
            for (apart, lanes) in (0..).zip(&mut peaceful) {
                *lanes |= u16::from(lines[0][lane] + apart != lines[1][lane]) << lane;
            }
        }
        Self { lines, peaceful }
    }
}

/// For each column, where its diagonals through the free rows begin among a node's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Windows {
    starts: [[u8; 2]; 16],
    all: u16,
}

impl Windows {
    pub fn new(parity: u32, columns: &[u32]) -> Self {
        let mut starts = [[0; 2]; 16];
        for (start, &column) in starts.iter_mut().zip(columns) {
            *start = diagonals(parity % 2, column).map(|diagonal| diagonal as u8);
        }
        Self {
            starts,
            all: ((1u32 << columns.len()) - 1) as u16,
        }
    }
}

/// The columns that a set leaves free, in rising order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Free<Lanes, const FREE: usize> {
    pub columns: [usize; FREE],
    pub starts: [[u8; 2]; FREE],
    /// The set with two more columns has its entry so many bytes into a table: a part for the left
    /// one, and a part for the right one.
    as_left: [isize; FREE],
    as_right: [usize; FREE],
    highest: usize,
    lanes: PhantomData<Lanes>,
}

impl<Lanes, const FREE: usize> Free<Lanes, FREE> {
    /// Asks for the entries of the highest columns, which earlier sets have not touched lately.
    #[inline(always)]
    pub fn prefetch(&self, table: &[Lanes]) {
        for right in FREE - 3..FREE {
            let entries = table.as_ptr().wrapping_byte_add(self.as_right[right]);
            for &left in &self.as_left[..right] {
                // SAFETY: every x86-64 has the instruction.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(entries.wrapping_byte_offset(left).cast()) };
            }
        }
    }

    /// Whether a table has all the entries.
    #[inline(always)]
    pub fn fits(&self, table: &[Lanes]) -> bool {
        self.highest < table.len()
    }

    /// The entry for the set with the columns at two places.
    ///
    /// # Safety
    ///
    /// The table must [fit](Self::fits), and the left place be below the right one.
    #[inline(always)]
    pub unsafe fn entry<'a>(
        &self,
        table: &'a mut [Lanes],
        [left, right]: [usize; 2],
    ) -> &'a mut Lanes {
        unsafe {
            &mut *table
                .as_mut_ptr()
                .byte_add(self.as_right[right])
                .byte_offset(self.as_left[left])
        }
    }

    #[inline(always)]
    pub fn new(set: u16, windows: &Windows, ranks: Ranks) -> Self {
        let entry = size_of::<Lanes>();
        let mut others = windows.all & !set;
        assert!(others.count_ones() as usize == FREE);
        let (first, last) = (1 << others.trailing_zeros(), 1 << others.ilog2());
        let both = ranks.of(set | first | last);
        let mut free = Self {
            columns: [0; FREE],
            starts: [[0; 2]; FREE],
            as_left: [0; FREE],
            as_right: [0; FREE],
            highest: ranks.of(set | last | 1 << (others ^ last).ilog2()),
            lanes: PhantomData,
        };
        for place in 0..FREE {
            let column = others.trailing_zeros() as usize % 16;
            others &= others - 1;
            (free.columns[place], free.starts[place]) = (column, windows.starts[column]);
            free.as_left[place] =
                (ranks.of(set | 1 << column | last) as isize - both as isize) * entry as isize;
            free.as_right[place] = ranks.of(set | first | 1 << column) * entry;
        }
        free
    }
}
