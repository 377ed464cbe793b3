//! The few vector operations that the counter needs, for each kind of processor.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

use std::fmt::Debug;

use bytemuck::Pod;
pub(super) use portable::Portable;

/// For each mask of eight lanes, the permutation that brings those lanes to the front.
static FRONT: Aligned<[[u32; 8]; 256]> = {
    let mut table = [[0; 8]; 256];
    let mut cell = 0;
    while cell < 256 * 8 {
        let (mask, lane) = (cell / 8, cell % 8);
        if mask >> lane & 1 == 1 {
            table[mask][(mask % (1 << lane)).count_ones() as usize] = lane as u32;
        }
        cell += 1;
    }
    Aligned(table)
};

/// Keeps each vector of a table within one line of the cache.
#[repr(align(64))]
struct Aligned<Table>(Table);

/// The words of some vectors.
#[inline(always)]
pub(super) fn words_mut(vectors: &mut [impl Pod]) -> &mut [u32] {
    bytemuck::cast_slice_mut(vectors)
}

/// Where word `start` of each array is. Each has room for a vector there, which is not aligned.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn places<Vector: Pod, const COUNT: usize>(
    arrays: &mut [impl AsMut<[Vector]>; COUNT],
    start: usize,
) -> [*mut Vector; COUNT] {
    // One check for all, since each costs as much as a step's operation.
    let lanes = size_of::<Vector>() / size_of::<u32>();
    let blocks = arrays
        .iter_mut()
        .fold(usize::MAX, |least, array| least.min(array.as_mut().len()));
    assert!(start < (blocks * lanes).saturating_sub(lanes - 1));
    let mut places = [std::ptr::null_mut(); COUNT];
    for place in 0..COUNT {
        places[place] = words_mut(arrays[place].as_mut())
            .as_mut_ptr()
            .wrapping_add(start)
            .cast();
    }
    places
}

/// Operations on a vector of words. For speed, callers must be inlined into [`Vectors::run`].
pub(super) trait Vectors: Copy + Debug {
    type Vector: Pod + Debug;

    /// The words in a vector.
    const LANES: usize = size_of::<Self::Vector>() / size_of::<u32>();

    /// Runs some work, compiled for this processor.
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output;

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
    /// number. A whole vector's worth of words may be overwritten. `wanted` must be below 2^31.
    fn pack<const COUNT: usize>(
        self,
        vectors: [Self::Vector; COUNT],
        wanted: Self::Vector,
        to: &mut [impl AsMut<[Self::Vector]>; COUNT],
        start: usize,
    ) -> usize;
}
