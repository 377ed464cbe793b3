//! The kernels for any processor. They write first and count afterwards, to avoid branches.

use super::{LANES, PADDING, Vector};
use crate::join::block::Block;
use crate::join::signature::{Filter, LENT, Reflection};
use crate::join::tables::{Tables, pair_in_place};

pub fn combine(short: &[u64], long: &[u64], fixed: u64, out: &mut [u64]) -> usize {
    let mut written = 0;
    for first in short {
        for second in long {
            out[written] = first | second | fixed;
            written += usize::from((first | PADDING) & second == 0);
        }
    }
    written
}

pub fn select(list: &[u64], filter: Filter, reflection: Reflection, out: &mut [u64]) -> usize {
    let (probe, mut kept) = (filter.has | filter.lacks | PADDING, 0);
    for &signature in list {
        out[kept] = signature & !LENT;
        kept += usize::from(out[kept] & probe == filter.has);
    }
    for signature in &mut out[..kept] {
        *signature = reflection.apply(*signature);
    }
    out[kept..][..LANES].fill(PADDING);
    kept
}

pub fn keep_disjoint(list: &[u64], bit: u64, out: &mut [u64]) -> usize {
    let mut kept = 0;
    for &signature in list {
        out[kept] = signature;
        kept += usize::from(signature & bit == 0);
    }
    kept
}

pub fn move_overlapping(list: &mut [u64], bit: u64, out: &mut [u64]) -> usize {
    move_overlapping_from(0, 0, list, bit, out)
}

/// Carries on from `start`, with so many signatures moved already.
#[inline]
pub fn move_overlapping_from(
    start: usize,
    mut moved: usize,
    list: &mut [u64],
    bit: u64,
    out: &mut [u64],
) -> usize {
    for place in start..list.len() {
        let signature = list[place];
        list[place - moved] = signature;
        out[out.len() - 1 - moved] = signature;
        moved += usize::from(signature & bit != 0);
    }
    moved
}

pub fn count_bits(list: &[u64], step: usize) -> [u8; 32] {
    // Each byte of a sum counts one bit.
    let mut sums = [0u32; 8];
    for &signature in list.iter().step_by(step) {
        for (bit, sum) in sums.iter_mut().enumerate() {
            *sum += signature as u32 >> bit & 0x0101_0101;
        }
    }
    std::array::from_fn(|bit| sums[bit % 8].to_le_bytes()[bit / 8])
}

pub fn pair_block(block: &[u64], stream: &[u64], shared: u64, tables: &mut Tables) -> u64 {
    pair_in_place(
        &Block::new(Words([0; LANES]), block, shared),
        stream,
        tables,
    )
}

#[derive(Clone, Copy)]
struct Words([u64; LANES]);

impl Words {
    #[inline(always)]
    fn each(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|lane| {
            operation(self.0[lane], other.0[lane])
        }))
    }
}

impl Vector for Words {
    #[inline(always)]
    fn load(self, words: &[u64; LANES]) -> Self {
        Self(*words)
    }

    #[inline(always)]
    fn words(self) -> [u64; LANES] {
        self.0
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.each(other, |first, second| first & second)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.each(other, |first, second| first | second)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self.each(other, |first, second| first ^ second)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.each(other, u64::wrapping_add)
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self) -> Self {
        Self(self.0.map(|word| word << BITS))
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        Self(self.0.map(|word| word >> BITS))
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        Self(self.0.map(|word| word.count_ones().into()))
    }
}
