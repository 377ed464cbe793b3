//! The operations in whatever vectors every processor of the target has, such as NEON or SSE2.
//!
//! Left to itself, the compiler sees that `pack` takes the words apart, and uses no vectors at all.

use wide::u32x8;

use super::{Block, FRONT, LANES, Vectors};

#[derive(Clone, Copy, Debug)]
pub(in crate::colours::counter) struct Portable;

impl Vectors for Portable {
    type Vector = u32x8;

    #[inline(never)]
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output {
        work()
    }

    #[inline(always)]
    fn load(self, block: &Block) -> u32x8 {
        u32x8::from_array(block.0)
    }

    #[inline(always)]
    fn store(self, vector: u32x8) -> Block {
        Block(vector.to_array())
    }

    #[inline(always)]
    fn splat(self, word: u32) -> u32x8 {
        u32x8::splat(word)
    }

    #[inline(always)]
    fn and(self, left: u32x8, right: u32x8) -> u32x8 {
        left & right
    }

    #[inline(always)]
    fn without(self, vector: u32x8, bits: u32x8) -> u32x8 {
        vector & !bits
    }

    #[inline(always)]
    fn xor(self, left: u32x8, right: u32x8) -> u32x8 {
        left ^ right
    }

    #[inline(always)]
    fn add(self, left: u32x8, right: u32x8) -> u32x8 {
        left + right
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self, vector: u32x8) -> u32x8 {
        vector << BITS
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self, vector: u32x8) -> u32x8 {
        vector >> BITS
    }

    #[inline(always)]
    fn shift_left_by(self, vector: u32x8, bits: u32) -> u32x8 {
        vector << bits
    }

    #[inline(always)]
    fn shift_right_by(self, vector: u32x8, bits: u32) -> u32x8 {
        vector >> bits
    }

    #[inline(always)]
    fn both(self, left: u32x8, right: u32x8) -> u32x8 {
        left & !right.simd_eq(u32x8::splat(0))
    }

    #[inline(always)]
    fn pack<const COUNT: usize>(
        self,
        vectors: [u32x8; COUNT],
        wanted: u32x8,
        to: &mut [impl AsMut<[Block]>; COUNT],
        start: usize,
    ) -> usize {
        let lanes = !wanted.simd_eq(u32x8::splat(0)).to_bitmask() as u8;
        let front = &FRONT[usize::from(lanes)].0;
        for (to, vector) in to.iter_mut().zip(&vectors) {
            let to = &mut Block::words_mut(to.as_mut())[start..][..LANES];
            for lane in 0..LANES {
                to[lane] = vector.as_array()[front[lane] as usize % LANES];
            }
        }
        lanes.count_ones() as usize
    }
}
