//! The operations in AVX2.
//!
//! An [`Avx2`] proves that the processor has the instructions, which is all that most of the
//! unsafe blocks here rely on.

use std::arch::x86_64::*;

use super::{FRONT, Vectors, places};
use crate::processor::Avx2;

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
    fn splat(self, word: u32) -> __m256i {
        unsafe { _mm256_set1_epi32(word as i32) }
    }

    #[inline(always)]
    fn and(self, left: __m256i, right: __m256i) -> __m256i {
        unsafe { _mm256_and_si256(left, right) }
    }

    #[inline(always)]
    fn without(self, vector: __m256i, bits: __m256i) -> __m256i {
        unsafe { _mm256_andnot_si256(bits, vector) }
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
    fn shift_left_by(self, vector: __m256i, bits: u32) -> __m256i {
        // The compiler guards each shift unless it sees that the amount is small.
        unsafe { _mm256_sllv_epi32(vector, self.splat(bits % 32)) }
    }

    #[inline(always)]
    fn shift_right_by(self, vector: __m256i, bits: u32) -> __m256i {
        unsafe { _mm256_srlv_epi32(vector, self.splat(bits % 32)) }
    }

    #[inline(always)]
    fn both(self, left: __m256i, right: __m256i) -> __m256i {
        unsafe { _mm256_sign_epi32(left, right) }
    }

    #[inline(always)]
    fn pack<const COUNT: usize>(
        self,
        vectors: [__m256i; COUNT],
        wanted: __m256i,
        to: &mut [impl AsMut<[__m256i]>; COUNT],
        start: usize,
    ) -> usize {
        let places = places(to, start);
        // SAFETY: each place has room for a vector.
        unsafe {
            let signs = _mm256_cmpgt_epi32(wanted, _mm256_setzero_si256());
            let wanted = _mm256_movemask_ps(_mm256_castsi256_ps(signs)) as usize;
            let front = bytemuck::cast(FRONT.0[wanted]);
            for word in 0..COUNT {
                let words = _mm256_permutevar8x32_epi32(vectors[word], front);
                _mm256_storeu_si256(places[word], words);
            }
            wanted.count_ones() as usize
        }
    }
}
