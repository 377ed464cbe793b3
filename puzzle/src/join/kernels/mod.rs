//! The join's inner loops, once in plain Rust and once for AVX2.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod gathering;
mod portable;

use super::signature::{Filter, Reflection};
use super::tables::Tables;

/// The number of signatures in a vector.
pub(super) const LANES: usize = 4;

/// Fills out the last vector of a quadrant's list. No signature has this bit.
pub(super) const PADDING: u64 = 1 << 63;

/// Four 64-bit words. A vector is only ever made from another, so holding one proves that the
/// processor has its instructions.
pub(super) trait Vector: Copy {
    fn load(self, words: &[u64; LANES]) -> Self;
    fn words(self) -> [u64; LANES];
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn shift_left<const BITS: i32>(self) -> Self;
    fn shift_right<const BITS: i32>(self) -> Self;
    /// The number of set bits in each word.
    fn count_ones(self) -> Self;
}

/// Asks for the first two cache lines of a list.
#[inline(always)]
pub(super) fn prefetch(list: &[u64]) {
    #[cfg(target_arch = "x86_64")]
    for start in [0, 8] {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every such processor has the instruction, which reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(list.as_ptr().wrapping_add(start).cast()) };
    }
    let _ = list;
}

/// The instructions to use.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kernels {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(crate::processor::Avx2),
}

/// Calls the function of this name in the chosen module.
macro_rules! dispatch {
    ($kernels:expr, $function:ident($($argument:expr),*)) => {
        match $kernels {
            Kernels::Portable => portable::$function($($argument),*),
            // SAFETY: the token proves that the processor has the features that these enable.
            #[cfg(target_arch = "x86_64")]
            Kernels::Avx2(_) => unsafe { avx2::$function($($argument),*) },
        }
    };
}

impl Kernels {
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(token) = crate::processor::Avx2::detect() {
            return Self::Avx2(token);
        }
        Self::Portable
    }

    /// Every path that this processor can run.
    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::Portable];
        #[cfg(target_arch = "x86_64")]
        if let Some(mut token) = crate::processor::Avx2::detect() {
            for gathers in [false, true] {
                token.gathers_quickly = gathers;
                all.push(Self::Avx2(token));
            }
        }
        all
    }

    /// Writes the union of each disjoint pair and `fixed`, and returns how many there are.
    ///
    /// `long` must be padded to whole vectors, and `out` have room for every pair.
    pub fn combine(self, short: &[u64], long: &[u64], fixed: u64, out: &mut [u64]) -> usize {
        dispatch!(self, combine(short, long, fixed, out))
    }

    /// Copies the signatures of a quadrant's padded list that pass `filter`, reflected and without
    /// their lent bits, and returns how many there are.
    ///
    /// No bit may be in both of the filter's masks. It adds a vector of padding, for which `out`
    /// must have room too.
    pub fn select(
        self,
        list: &[u64],
        filter: Filter,
        reflection: Reflection,
        out: &mut [u64],
    ) -> usize {
        dispatch!(self, select(list, filter, reflection, out))
    }

    /// Copies the signatures that lack `bit`, and returns how many there are.
    ///
    /// `out` must be at least as long as `list`.
    pub fn keep_disjoint(self, list: &[u64], bit: u64, out: &mut [u64]) -> usize {
        dispatch!(self, keep_disjoint(list, bit, out))
    }

    /// Moves the signatures that have `bit` to the end of `out` in reverse order, closes the gaps,
    /// and returns how many moved.
    ///
    /// `out` must be at least as long as `list`.
    pub fn move_overlapping(self, list: &mut [u64], bit: u64, out: &mut [u64]) -> usize {
        dispatch!(self, move_overlapping(list, bit, out))
    }

    /// How often each of the lowest 32 bits is set in every `step`th signature, of which there must
    /// be fewer than 256.
    pub fn count_bits(self, list: &[u64], step: usize) -> [u8; 32] {
        dispatch!(self, count_bits(list, step))
    }

    /// See [`Block::pairs`](super::block::Block::pairs).
    pub fn pair_block(
        self,
        block: &[u64],
        stream: &[u64],
        shared: u64,
        tables: &mut Tables,
    ) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if matches!(self, Self::Avx2(token) if token.gathers_quickly) {
            // SAFETY: as in `dispatch`.
            return unsafe { avx2::pair_block_gathering(block, stream, shared, tables) };
        }
        dispatch!(self, pair_block(block, stream, shared, tables))
    }
}
