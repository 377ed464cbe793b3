//! Transposes and multiplies tables of 16-bit entries.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::colours::stars::cover::LANES;
use crate::colours::stars::planes::tables::Entries;

#[target_feature(enable = "avx2")]
pub(super) fn unpack(
    entries: &Entries,
    is_light: bool,
    table: &mut [__m256i],
    lanes: &mut [__m256i],
) -> bool {
    let bits = cast(std::array::from_fn::<u16, LANES, _>(|lane| 1 << lane));
    let zero = _mm256_setzero_si256();
    let (length, last, mut most) = (entries.wanted.len(), table.len() - 1, zero);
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
                most = _mm256_max_epu16(most, *vector);
            }
        }
        for eight in square.as_chunks_mut::<8>().0 {
            for _ in 0..3 {
                let old = *eight;
                for row in 0..4 {
                    eight[2 * row] = _mm256_unpacklo_epi16(old[row], old[row + 4]);
                    eight[2 * row + 1] = _mm256_unpackhi_epi16(old[row], old[row + 4]);
                }
            }
        }
        let wanted = _mm256_cmpeq_epi16(
            _mm256_and_si256(_mm256_set1_epi16(wanted as i16), bits),
            bits,
        );
        for lane in 0..LANES {
            let (low, high) = (square[lane % 8], square[lane % 8 + 8]);
            let vector = match lane < 8 {
                true => _mm256_permute2x128_si256::<0x20>(low, high),
                false => _mm256_permute2x128_si256::<0x31>(low, high),
            };
            if let Some(to) = lanes.get_mut(lane * length + place) {
                *to = _mm256_and_si256(vector, wanted);
            }
        }
    }
    !cast::<_, [u16; LANES]>(most).contains(&u16::MAX)
}

#[target_feature(enable = "avx2")]
pub(super) fn dot(first: &[__m256i], second: &[__m256i]) -> u64 {
    // A table has under 2^10 vectors, so 32 bits hold the sums of the products' halves.
    let mut sums = [_mm256_setzero_si256(); 2];
    for (&first, &second) in first.iter().zip(second) {
        let halves = [
            _mm256_mullo_epi16(first, second),
            _mm256_mulhi_epu16(first, second),
        ];
        for (sum, half) in sums.iter_mut().zip(halves) {
            let even = _mm256_and_si256(half, _mm256_set1_epi32(0xffff));
            *sum = _mm256_add_epi32(*sum, _mm256_add_epi32(even, _mm256_srli_epi32::<16>(half)));
        }
    }
    let [low, high] = sums.map(|sum| cast::<_, [u32; 8]>(sum).map(u64::from).iter().sum::<u64>());
    low + (high << 16)
}
