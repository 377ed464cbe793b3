//! Transposes and multiplies tables of 32-bit entries.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::colours::stars::cover::LANES;
use crate::colours::stars::planes::tables::Entries;

/// With entries of at most so many bits, a slice's count fits in 64.
const ENTRY_BITS: u32 = 25;

#[target_feature(enable = "avx512f")]
pub(super) fn unpack(
    entries: &Entries,
    is_light: bool,
    table: &mut [__m512i],
    lanes: &mut [__m512i],
) -> bool {
    let weave = |half: u32| {
        cast(std::array::from_fn::<u32, LANES, _>(|lane| {
            half + lane as u32 / 2 + lane as u32 % 2 * 16
        }))
    };
    let (weaves, zero): ([__m512i; 2], _) = ([weave(0), weave(8)], _mm512_setzero_si512());
    let (length, last, mut bits) = (entries.wanted.len(), table.len() - 1, zero);
    for (place, &wanted) in entries.wanted.iter().enumerate() {
        let mut square = [zero; LANES];
        for (entry, vector) in (place * LANES..).zip(&mut square) {
            // Complements rank in the opposite order.
            let entry = if is_light {
                last.wrapping_sub(entry)
            } else {
                entry
            };
            if let Some(entry) = table.get_mut(entry) {
                *vector = std::mem::replace(entry, zero);
                bits = _mm512_or_si512(bits, *vector);
            }
        }
        for _ in 0..LANES.ilog2() {
            let old = square;
            for row in 0..LANES {
                square[row] =
                    _mm512_permutex2var_epi32(old[row / 2], weaves[row % 2], old[row / 2 + 8]);
            }
        }
        for (lane, &vector) in square.iter().enumerate() {
            if let Some(to) = lanes.get_mut(lane * length + place) {
                *to = _mm512_maskz_mov_epi32(wanted, vector);
            }
        }
    }
    _mm512_reduce_or_epi32(bits) >> ENTRY_BITS == 0
}

#[target_feature(enable = "avx512f")]
pub(super) fn dot(first: &[__m512i], second: &[__m512i]) -> u64 {
    let mut sum = _mm512_setzero_si512();
    for (&first, &second) in first.iter().zip(second) {
        let high = _mm512_mul_epu32(
            _mm512_srli_epi64::<32>(first),
            _mm512_srli_epi64::<32>(second),
        );
        sum = _mm512_add_epi64(sum, _mm512_add_epi64(_mm512_mul_epu32(first, second), high));
    }
    _mm512_reduce_add_epi64(sum) as u64
}
