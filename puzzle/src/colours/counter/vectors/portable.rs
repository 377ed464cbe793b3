//! Plain loops over arrays, which the compiler turns into NEON or SSE2.

use std::array::from_fn;

use super::{Block, LANES, Vectors};

#[derive(Clone, Copy, Debug)]
pub(in crate::colours::counter) struct Portable;

type Words = [u32; LANES];

impl Vectors for Portable {
    type Vector = Words;

    #[inline(never)]
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output {
        work()
    }

    #[inline(always)]
    fn load(self, block: &Block) -> Words {
        block.0
    }

    #[inline(always)]
    fn store(self, vector: Words) -> Block {
        Block(vector)
    }

    #[inline(always)]
    fn splat(self, word: u32) -> Words {
        [word; LANES]
    }

    #[inline(always)]
    fn and(self, left: Words, right: Words) -> Words {
        from_fn(|lane| left[lane] & right[lane])
    }

    #[inline(always)]
    fn without(self, vector: Words, bits: Words) -> Words {
        from_fn(|lane| vector[lane] & !bits[lane])
    }

    #[inline(always)]
    fn xor(self, left: Words, right: Words) -> Words {
        from_fn(|lane| left[lane] ^ right[lane])
    }

    #[inline(always)]
    fn add(self, left: Words, right: Words) -> Words {
        from_fn(|lane| left[lane].wrapping_add(right[lane]))
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self, vector: Words) -> Words {
        from_fn(|lane| vector[lane] << BITS)
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self, vector: Words) -> Words {
        from_fn(|lane| vector[lane] >> BITS)
    }

    #[inline(always)]
    fn shift_left_by(self, vector: Words, bits: u32) -> Words {
        from_fn(|lane| vector[lane] << (bits % 32))
    }

    #[inline(always)]
    fn shift_right_by(self, vector: Words, bits: u32) -> Words {
        from_fn(|lane| vector[lane] >> (bits % 32))
    }

    #[inline(always)]
    fn both(self, left: Words, right: Words) -> Words {
        from_fn(|lane| if right[lane] == 0 { 0 } else { left[lane] })
    }

    #[inline(always)]
    fn pack<const COUNT: usize>(
        self,
        vectors: [Words; COUNT],
        wanted: Words,
        to: &mut [impl AsMut<[Block]>; COUNT],
        start: usize,
    ) -> usize {
        let (mut places, mut count) = ([0; LANES], 0);
        for lane in 0..LANES {
            places[lane] = count;
            count += usize::from(wanted[lane] != 0);
        }
        // Every lane is written, and the next overwrites it, so no jump depends on the data.
        for (to, vector) in to.iter_mut().zip(&vectors) {
            let to = &mut Block::words_mut(to.as_mut())[start..][..LANES];
            for lane in 0..LANES {
                to[places[lane] % LANES] = vector[lane];
            }
        }
        count
    }
}
