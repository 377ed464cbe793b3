//! The few vector operations that the counter needs, for each kind of processor.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

pub(super) use portable::Portable;

/// The words in a [`Block`], and so the slices that are tallied side by side.
pub(super) const LANES: usize = 8;

/// A vector in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(32))]
pub(super) struct Block(pub [u32; LANES]);

/// Operations on eight words at once. Callers must be inlined into [`Vectors::run`].
pub(super) trait Vectors: Copy {
    type Vector: Copy;

    /// Runs some work, compiled for this processor.
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output;

    fn load(self, block: &Block) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Block;
    fn splat(self, word: u32) -> Self::Vector;
    fn and(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn xor(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn add(self, left: Self::Vector, right: Self::Vector) -> Self::Vector;
    fn shift_left<const BITS: i32>(self, vector: Self::Vector) -> Self::Vector;
    fn shift_right<const BITS: i32>(self, vector: Self::Vector) -> Self::Vector;

    /// The number of set bits in each byte, whose high nibble must be clear.
    fn ones(self, nibbles: Self::Vector) -> Self::Vector;

    /// The sum of the four bytes of each word.
    fn sum_bytes(self, bytes: Self::Vector) -> Self::Vector;

    /// Takes one half of a block for each lane. Vector `b` has byte `b` of that half's four words.
    fn transpose(self, blocks: [&Block; LANES], half: usize) -> [Self::Vector; 4];

    /// Appends the pairs of words that have both `bits` set, with those bits cleared, from word
    /// `length` of `kept` on. Returns the new length. The block after it may be spoilt.
    ///
    /// `kept` must have room for all the pairs.
    fn append(
        self,
        pairs: [&[Block]; 2],
        bits: [u32; 2],
        kept: [&mut [Block]; 2],
        length: usize,
    ) -> usize;

    /// Clears a block's worth of words, from word `start` on.
    fn clear(self, blocks: &mut [Block], start: usize);

    /// Copies the words that have all of `bits` set, and returns their number.
    fn select(self, words: &[Block], bits: u32, kept: &mut [u32]) -> usize;
}
