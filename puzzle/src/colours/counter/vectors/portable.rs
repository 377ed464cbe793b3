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
    fn ones(self, nibbles: Words) -> Words {
        from_fn(|lane| {
            let pairs = nibbles[lane].wrapping_sub(nibbles[lane] >> 1 & 0x0505_0505);
            (pairs & 0x0303_0303).wrapping_add(pairs >> 2 & 0x0303_0303)
        })
    }

    #[inline(always)]
    fn sum_bytes(self, bytes: Words) -> Words {
        from_fn(|lane| {
            let halves = (bytes[lane] & 0x00ff_00ff).wrapping_add(bytes[lane] >> 8 & 0x00ff_00ff);
            (halves & 0xffff).wrapping_add(halves >> 16)
        })
    }

    #[inline(always)]
    fn transpose(self, blocks: [&Block; LANES], half: usize) -> [Words; 4] {
        let mut words: [Words; 4] = from_fn(|word| from_fn(|lane| blocks[lane].0[4 * half + word]));
        for (low, high, shift, mask) in [
            (0, 2, 16, 0xffff),
            (1, 3, 16, 0xffff),
            (0, 1, 8, 0x00ff_00ff),
            (2, 3, 8, 0x00ff_00ff),
        ] {
            let moved: Words =
                from_fn(|lane| (words[low][lane] >> shift ^ words[high][lane]) & mask);
            words[low] = from_fn(|lane| words[low][lane] ^ moved[lane] << shift);
            words[high] = self.xor(words[high], moved);
        }
        words
    }

    #[inline(always)]
    fn append(
        self,
        pairs: [&[Block]; 2],
        bits: [u32; 2],
        kept: [&mut [Block]; 2],
        mut length: usize,
    ) -> usize {
        let [firsts, seconds] = kept.map(words);
        for (first, second) in pairs[0].iter().zip(pairs[1]) {
            let firsts = &mut firsts[length..][..LANES];
            let seconds = &mut seconds[length..][..LANES];
            let mut count = 0;
            // Every pair is written, and the next overwrites it, so no jump depends on the data.
            for (first, second) in first.0.into_iter().zip(second.0) {
                firsts[count % LANES] = first ^ 1 << bits[0];
                seconds[count % LANES] = second ^ 1 << bits[1];
                count += (first >> bits[0] & second >> bits[1] & 1) as usize;
            }
            length += count;
        }
        length
    }

    #[inline(always)]
    fn clear(self, blocks: &mut [Block], start: usize) {
        words(blocks)[start..][..LANES].fill(0);
    }

    #[inline(always)]
    fn select(self, words: &[Block], bits: u32, kept: &mut [u32]) -> usize {
        let mut length = 0;
        for word in words.iter().flat_map(|block| block.0) {
            kept[length] = word;
            length += usize::from(word & bits == bits);
        }
        length
    }
}

#[inline(always)]
fn words(blocks: &mut [Block]) -> &mut [u32] {
    // SAFETY: a block is an array of words with no padding.
    unsafe { std::slice::from_raw_parts_mut(blocks.as_mut_ptr().cast(), blocks.len() * LANES) }
}
