//! The few vector operations that the counter needs, for each kind of processor.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

pub(super) use portable::Portable;

/// The words in a [`Block`].
pub(super) const LANES: usize = 8;

/// A vector in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(32))]
pub(super) struct Block(pub [u32; LANES]);

impl Block {
    #[inline(always)]
    pub fn words(blocks: &[Self]) -> &[u32] {
        // SAFETY: a block is an array of words with no padding.
        unsafe { std::slice::from_raw_parts(blocks.as_ptr().cast(), blocks.len() * LANES) }
    }

    #[inline(always)]
    pub fn words_mut(blocks: &mut [Self]) -> &mut [u32] {
        // SAFETY: a block is an array of words with no padding.
        unsafe { std::slice::from_raw_parts_mut(blocks.as_mut_ptr().cast(), blocks.len() * LANES) }
    }
}

/// For each mask of lanes, the permutation that brings those lanes to the front.
static FRONT: [Block; 256] = {
    let mut table = [Block([0; LANES]); 256];
    let mut cell = 0;
    while cell < 256 * LANES {
        let (mask, lane) = (cell / LANES, cell % LANES);
        if mask >> lane & 1 == 1 {
            table[mask].0[(mask % (1 << lane)).count_ones() as usize] = lane as u32;
        }
        cell += 1;
    }
    table
};

/// Operations on eight words at once. For speed, callers must be inlined into [`Vectors::run`].
pub(super) trait Vectors: Copy {
    type Vector: Copy;

    /// Runs some work, compiled for this processor.
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output;

    fn load(self, block: &Block) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Block;
    fn splat(self, word: u32) -> Self::Vector;
    fn and(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn without(self, vector: Self::Vector, bits: Self::Vector) -> Self::Vector;
    fn xor(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn add(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn shift_left<const BITS: i32>(self, vector: Self::Vector) -> Self::Vector;
    fn shift_right<const BITS: i32>(self, vector: Self::Vector) -> Self::Vector;
    fn shift_left_by(self, vector: Self::Vector, bits: u32) -> Self::Vector;
    fn shift_right_by(self, vector: Self::Vector, bits: u32) -> Self::Vector;

    /// Words that are zero just where one of these is.
    fn both(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;

    /// Writes the lanes in which `wanted` is not zero, from word `start` on, and returns their
    /// number. A whole block's worth of words may be overwritten. `wanted` must be below 2^31.
    fn pack<const COUNT: usize>(
        self,
        vectors: [Self::Vector; COUNT],
        wanted: Self::Vector,
        to: &mut [impl AsMut<[Block]>; COUNT],
        start: usize,
    ) -> usize;
}
