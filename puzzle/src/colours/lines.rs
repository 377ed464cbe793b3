//! A board's even and odd lines, and masks of them.

use super::{ColoursError, MAX_N};
use crate::bits::{low_bits, reversed};

/// The lines of one parity, as their number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lines(pub u32);

impl Lines {
    pub fn even(n: u8) -> Self {
        Self(n.div_ceil(2).into())
    }

    pub fn odd(n: u8) -> Self {
        Self((n / 2).into())
    }

    pub fn all(self) -> u16 {
        low_bits(self.0) as u16
    }

    pub fn others(self, mask: u16) -> u16 {
        self.all() ^ mask
    }

    pub fn mirror(self, mask: u16) -> u16 {
        reversed(mask.into(), self.0) as u16
    }

    /// The masks of so many lines, in rising order.
    pub fn subsets(self, size: u32) -> impl Iterator<Item = u16> + Clone {
        // Gosper's step to the next number with as many bits.
        let next = |&mask: &u64| {
            let carried = mask + (mask & mask.wrapping_neg());
            (mask != 0).then(|| carried | (mask ^ carried) >> (mask.trailing_zeros() + 2))
        };
        std::iter::successors(Some(low_bits(size)), next)
            .take_while(move |&mask| mask <= self.all().into())
            .map(|mask| mask as u16)
    }

    pub fn check(self, n: u8, name: &'static str, mask: u64) -> Result<(), ColoursError> {
        match mask.checked_ilog2() {
            Some(bit) if bit >= self.0 => Err(ColoursError::OffBoard {
                name,
                bit,
                n,
                width: self.0,
            }),
            _ => Ok(()),
        }
    }
}

pub(super) fn check_side(n: u8) -> Result<(), ColoursError> {
    if (1..=MAX_N).contains(&n) {
        Ok(())
    } else {
        Err(ColoursError::Side(n))
    }
}

/// The number of dark queens on odd rows. Odd N has no solution without one on an even row.
pub(super) fn odd_queens(n: u8, even_rows: u16) -> Option<u32> {
    even_rows.count_ones().checked_sub((n % 2).into())
}

pub(super) fn check_odd_rows(n: u8, even_rows: u16, odd_rows: u16) -> Result<(), ColoursError> {
    let (even, odd) = (even_rows.count_ones(), odd_rows.count_ones());
    if odd_queens(n, even_rows) == Some(odd) {
        Ok(())
    } else {
        Err(ColoursError::OddRows { n, even, odd })
    }
}
