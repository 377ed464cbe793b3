//! The operations in AVX-512.
//!
//! An [`Avx512`] proves that the processor has the instructions, which is all that most of the
//! unsafe blocks here rely on.

use std::arch::x86_64::*;

use super::{Vectors, places};
use crate::processor::Avx512;

impl Vectors for Avx512 {
    type Vector = __m512i;

    #[inline(always)]
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output {
        #[inline(never)]
        #[target_feature(enable = "avx512f,bmi1,bmi2,popcnt")]
        fn run<Output>(work: impl FnOnce() -> Output) -> Output {
            work()
        }
        unsafe { run(work) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m512i {
        unsafe { _mm512_set1_epi32(word as i32) }
    }

    #[inline(always)]
    fn and(self, left: __m512i, right: __m512i) -> __m512i {
        unsafe { _mm512_and_si512(left, right) }
    }

    #[inline(always)]
    fn without(self, vector: __m512i, bits: __m512i) -> __m512i {
        unsafe { _mm512_andnot_si512(bits, vector) }
    }

    #[inline(always)]
    fn xor(self, left: __m512i, right: __m512i) -> __m512i {
        unsafe { _mm512_xor_si512(left, right) }
    }

    #[inline(always)]
    fn add(self, left: __m512i, right: __m512i) -> __m512i {
        unsafe { _mm512_add_epi32(left, right) }
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self, vector: __m512i) -> __m512i {
        unsafe { _mm512_sllv_epi32(vector, _mm512_set1_epi32(BITS)) }
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self, vector: __m512i) -> __m512i {
        unsafe { _mm512_srlv_epi32(vector, _mm512_set1_epi32(BITS)) }
    }

    #[inline(always)]
    fn shift_left_by(self, vector: __m512i, bits: u32) -> __m512i {
        unsafe { _mm512_sllv_epi32(vector, self.splat(bits % 32)) }
    }

    #[inline(always)]
    fn shift_right_by(self, vector: __m512i, bits: u32) -> __m512i {
        unsafe { _mm512_srlv_epi32(vector, self.splat(bits % 32)) }
    }

    #[inline(always)]
    fn both(self, left: __m512i, right: __m512i) -> __m512i {
        unsafe { _mm512_min_epu32(left, right) }
    }

    #[inline(always)]
    fn pack<const COUNT: usize>(
        self,
        vectors: [__m512i; COUNT],
        wanted: __m512i,
        to: &mut [impl AsMut<[__m512i]>; COUNT],
        start: usize,
    ) -> usize {
        let places = places(to, start);
        // SAFETY: each place has room for a vector.
        unsafe {
            let wanted = _mm512_test_epi32_mask(wanted, wanted);
            for word in 0..COUNT {
                // Zen 4 compresses to memory in microcode, and its zeroing form waits for the
                // register that it overwrites. So each vector is compressed onto itself.
                let words = _mm512_mask_compress_epi32(vectors[word], wanted, vectors[word]);
                _mm512_storeu_si512(places[word], words);
            }
            wanted.count_ones() as usize
        }
    }
}
