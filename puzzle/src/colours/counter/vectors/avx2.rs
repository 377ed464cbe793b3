//! The operations in AVX2.
//!
//! An [`Avx2`] proves that the processor has the instructions, which is all that most of the
//! unsafe blocks here rely on.

use std::arch::x86_64::*;

use super::{Block, LANES, Portable, Vectors};
use crate::processor::Avx2;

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

impl Vectors for Avx2 {
    type Vector = __m256i;

    #[inline(always)]
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn run<Output>(work: impl FnOnce() -> Output) -> Output {
            work()
        }
        unsafe { run(work) }
    }

    #[inline(always)]
    fn load(self, block: &Block) -> __m256i {
        // SAFETY: both are 32 bytes of plain data.
        unsafe { std::mem::transmute(*block) }
    }

    #[inline(always)]
    fn store(self, vector: __m256i) -> Block {
        // SAFETY: both are 32 bytes of plain data.
        unsafe { std::mem::transmute(vector) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m256i {
        unsafe { _mm256_set1_epi32(word as i32) }
    }

    #[inline(always)]
    fn and(self, left: __m256i, right: __m256i) -> __m256i {
        unsafe { _mm256_and_si256(left, right) }
    }

    #[inline(always)]
    fn xor(self, left: __m256i, right: __m256i) -> __m256i {
        unsafe { _mm256_xor_si256(left, right) }
    }

    #[inline(always)]
    fn add(self, left: __m256i, right: __m256i) -> __m256i {
        unsafe { _mm256_add_epi32(left, right) }
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self, vector: __m256i) -> __m256i {
        unsafe { _mm256_slli_epi32::<BITS>(vector) }
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self, vector: __m256i) -> __m256i {
        unsafe { _mm256_srli_epi32::<BITS>(vector) }
    }

    #[inline(always)]
    fn ones(self, nibbles: __m256i) -> __m256i {
        unsafe {
            let counts = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(counts), nibbles)
        }
    }

    #[inline(always)]
    fn sum_bytes(self, bytes: __m256i) -> __m256i {
        unsafe {
            let halves = _mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1));
            _mm256_madd_epi16(halves, _mm256_set1_epi16(1))
        }
    }

    #[inline(always)]
    fn transpose(self, blocks: [&Block; LANES], half: usize) -> [__m256i; 4] {
        // SAFETY: each load is of a slice of four words.
        unsafe {
            let order = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
            let mut rows = [_mm256_broadcastsi128_si256(order); 4];
            for (lane, row) in rows.iter_mut().enumerate() {
                let low = blocks[lane].0[4 * half..][..4].as_ptr();
                let high = blocks[lane + 4].0[4 * half..][..4].as_ptr();
                *row = _mm256_shuffle_epi8(_mm256_loadu2_m128i(high.cast(), low.cast()), *row);
            }
            let low_first = _mm256_unpacklo_epi32(rows[0], rows[1]);
            let low_second = _mm256_unpacklo_epi32(rows[2], rows[3]);
            let high_first = _mm256_unpackhi_epi32(rows[0], rows[1]);
            let high_second = _mm256_unpackhi_epi32(rows[2], rows[3]);
            [
                _mm256_unpacklo_epi64(low_first, low_second),
                _mm256_unpackhi_epi64(low_first, low_second),
                _mm256_unpacklo_epi64(high_first, high_second),
                _mm256_unpackhi_epi64(high_first, high_second),
            ]
        }
    }

    #[inline(always)]
    fn append(
        self,
        pairs: [&[Block]; 2],
        bits: [u32; 2],
        kept: [&mut [Block]; 2],
        mut length: usize,
    ) -> usize {
        let [firsts, seconds] = kept;
        assert!(length.div_ceil(LANES) + pairs[0].len() <= firsts.len().min(seconds.len()));
        let (firsts, seconds) = (firsts.as_mut_ptr(), seconds.as_mut_ptr());
        // SAFETY: each step writes one block and moves on by at most one, for which there is room.
        unsafe {
            let shifts = [self.splat(31 - bits[0]), self.splat(31 - bits[1])];
            let masks = [self.splat(1 << bits[0]), self.splat(1 << bits[1])];
            for (first, second) in pairs[0].iter().zip(pairs[1]) {
                let (first, second) = (self.load(first), self.load(second));
                let signs = self.and(
                    _mm256_sllv_epi32(first, shifts[0]),
                    _mm256_sllv_epi32(second, shifts[1]),
                );
                let lanes = _mm256_movemask_ps(_mm256_castsi256_ps(signs)) as usize;
                let front = self.load(&FRONT[lanes]);
                _mm256_storeu_si256(
                    firsts.cast::<u32>().add(length).cast(),
                    _mm256_permutevar8x32_epi32(self.xor(first, masks[0]), front),
                );
                _mm256_storeu_si256(
                    seconds.cast::<u32>().add(length).cast(),
                    _mm256_permutevar8x32_epi32(self.xor(second, masks[1]), front),
                );
                length += lanes.count_ones() as usize;
            }
        }
        length
    }

    #[inline(always)]
    fn clear(self, blocks: &mut [Block], start: usize) {
        Portable.clear(blocks, start);
    }

    #[inline(always)]
    fn select(self, words: &[Block], bits: u32, kept: &mut [u32]) -> usize {
        assert!(words.len() * LANES <= kept.len());
        let mut length = 0;
        // SAFETY: each step writes one block and moves on by at most one, for which there is room.
        unsafe {
            let bits = self.splat(bits);
            for block in words {
                let words = self.load(block);
                let signs = _mm256_cmpeq_epi32(self.and(words, bits), bits);
                let lanes = _mm256_movemask_ps(_mm256_castsi256_ps(signs)) as usize;
                let front = _mm256_permutevar8x32_epi32(words, self.load(&FRONT[lanes]));
                _mm256_storeu_si256(kept.as_mut_ptr().add(length).cast(), front);
                length += lanes.count_ones() as usize;
            }
        }
        length
    }
}
