//! The kernels for AVX2.
//!
//! Where a store goes depends on the vectors before it, and a load may have to wait for the
//! addresses of all earlier stores. So the loops test a batch of vectors before they write any.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{LANES, PADDING, Vector, gathering, portable};
use crate::join::block::Block;
use crate::join::signature::{Filter, LENT, Reflection};
use crate::join::tables::{Row, Tables, pair_in_place};
use crate::processor::ones_per_byte;

/// The vectors in a batch.
const BATCH: usize = 4;

/// For each mask of lanes, the permutation that brings those lanes to the front, and the others to
/// the back in reverse order.
static PACK: [Row; 1 << LANES] = {
    let mut table = [Row([0; LANES]); 1 << LANES];
    let mut cell = 0;
    while cell < LANES << LANES {
        let (mask, lane) = (cell / LANES, cell % LANES);
        let before = (mask & ((1 << lane) - 1)).count_ones() as usize;
        let place = match mask >> lane & 1 {
            1 => before,
            _ => LANES - 1 - (lane - before),
        };
        table[mask].0[place] = ((2 * lane + 1) << 32 | (2 * lane)) as u64;
        cell += 1;
    }
    table
};

#[inline]
#[target_feature(enable = "avx2")]
fn load(words: &[u64; LANES]) -> __m256i {
    // SAFETY: the array is as long as a vector.
    unsafe { _mm256_loadu_si256(words.as_ptr().cast()) }
}

/// The mask of the lanes in which two vectors have no bit in common.
#[inline]
#[target_feature(enable = "avx2")]
fn disjoint(first: __m256i, second: __m256i) -> usize {
    let clear = _mm256_cmpeq_epi64(_mm256_and_si256(first, second), _mm256_setzero_si256());
    _mm256_movemask_pd(_mm256_castsi256_pd(clear)) as usize
}

/// Exchanges the bits of `lower` with those so many places above them.
#[inline]
#[target_feature(enable = "avx2")]
fn exchange<const APART: i32>(vector: __m256i, lower: u64) -> __m256i {
    if lower == 0 {
        return vector;
    }
    let differences = _mm256_xor_si256(vector, _mm256_srli_epi64::<APART>(vector));
    let change = _mm256_and_si256(differences, _mm256_set1_epi64x(lower as i64));
    _mm256_xor_si256(
        _mm256_xor_si256(vector, change),
        _mm256_slli_epi64::<APART>(change),
    )
}

/// The chosen lanes at the front of a vector, and their number.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn pack(vector: __m256i, lanes: usize) -> (__m256i, usize) {
    let packed = _mm256_permutevar8x32_epi32(vector, load(&PACK[lanes % PACK.len()].0));
    (packed, lanes.count_ones() as usize)
}

/// Writes packed lanes at `place`, and returns how many they are.
///
/// # Safety
///
/// `out` must have room for a whole vector there.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn write(out: &mut [u64], place: usize, (packed, lanes): (__m256i, usize)) -> usize {
    debug_assert!(place + LANES <= out.len());
    // SAFETY: the caller promises the room.
    unsafe { _mm256_storeu_si256(out.as_mut_ptr().add(place).cast(), packed) };
    lanes
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn combine(short: &[u64], long: &[u64], fixed: u64, out: &mut [u64]) -> usize {
    assert!(long.len().is_multiple_of(LANES) && out.len() >= short.len() * long.len());
    let (fours, rest) = short.as_chunks::<BATCH>();
    let (twos, rest) = rest.as_chunks::<2>();
    // SAFETY: `out` has room for every pair, and each signature of `short` comes once.
    unsafe {
        let written = combine_batches(fours, long, fixed, out, 0);
        let written = combine_batches(twos, long, fixed, out, written);
        combine_batches(rest.as_chunks::<1>().0, long, fixed, out, written)
    }
}

/// # Safety
///
/// `out` must have room for every pair beyond those `written` so far.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
unsafe fn combine_batches<const SIZE: usize>(
    batches: &[[u64; SIZE]],
    long: &[u64],
    fixed: u64,
    out: &mut [u64],
    mut written: usize,
) -> usize {
    let fixed = _mm256_set1_epi64x(fixed as i64);
    let padding = _mm256_set1_epi64x(PADDING as i64);
    for batch in batches {
        let mut probes = [padding; SIZE];
        for (probe, &first) in probes.iter_mut().zip(batch) {
            *probe = _mm256_set1_epi64x((first | PADDING) as i64);
        }
        for second in long.as_chunks().0 {
            let second = load(second);
            // The probe's padding bit cancels this one.
            let rest = _mm256_or_si256(_mm256_or_si256(second, fixed), padding);
            let mut packed = [(padding, 0); SIZE];
            for (packed, &probe) in packed.iter_mut().zip(&probes) {
                *packed = pack(_mm256_xor_si256(probe, rest), disjoint(probe, second));
            }
            for packed in packed {
                // SAFETY: no more have been written than tested.
                written += unsafe { write(out, written, packed) };
            }
        }
    }
    written
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn select(list: &[u64], filter: Filter, reflection: Reflection, out: &mut [u64]) -> usize {
    assert!(list.len().is_multiple_of(LANES) && out.len() >= list.len());
    let probe = _mm256_set1_epi64x((filter.has | filter.lacks | PADDING) as i64);
    let required = _mm256_set1_epi64x(filter.has as i64);
    let reflect = |words: &[u64; LANES]| {
        let vector = _mm256_andnot_si256(_mm256_set1_epi64x(LENT as i64), load(words));
        let reflected = exchange::<2>(
            exchange::<1>(vector, reflection.headings),
            reflection.places,
        );
        pack(
            reflected,
            disjoint(probe, _mm256_xor_si256(vector, required)),
        )
    };
    let (pairs, rest) = list.as_chunks().0.as_chunks();
    let mut kept = 0;
    // SAFETY: no more have been kept than read, and `out` is as long as the list.
    let mut keep = |packed| kept += unsafe { write(out, kept, packed) };
    for [first, second] in pairs {
        let (first, second) = (reflect(first), reflect(second));
        keep(first);
        keep(second);
    }
    if let [last] = rest {
        keep(reflect(last));
    }
    out[kept..][..LANES].fill(PADDING);
    kept
}

/// Each vector of a batch, with the mask of its lanes that lack a bit.
#[inline]
#[target_feature(enable = "avx2")]
fn test_bit(batch: &[u64; BATCH * LANES], bit: u64) -> [(__m256i, usize); BATCH] {
    let probe = _mm256_set1_epi64x(bit as i64);
    let mut tested = [(probe, 0); BATCH];
    for (tested, words) in tested.iter_mut().zip(batch.as_chunks().0) {
        *tested = (load(words), disjoint(probe, load(words)));
    }
    tested
}

/// Writes the signatures of whole batches that lack a bit from `lacking` upwards, and if `BOTH`,
/// the others from `having` downwards. Returns how many lack it.
///
/// # Safety
///
/// The list and each output must be so many batches long. `lacking` may be the list itself.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
unsafe fn sift<const BOTH: bool>(
    list: *const u64,
    batches: usize,
    bit: u64,
    [lacking, mut having]: [*mut u64; 2],
) -> usize {
    let Some(last) = batches.checked_sub(1) else {
        return 0;
    };
    let (list, mut kept) = (list.cast::<[u64; BATCH * LANES]>(), 0);
    // SAFETY: no more are written to either output than have been read.
    unsafe {
        let mut tested = test_bit(&*list, bit);
        for place in 1..batches + 1 {
            let mut packed = tested;
            for (vector, lanes) in &mut packed {
                (*vector, *lanes) = pack(*vector, *lanes);
            }
            tested = test_bit(&*list.add(place.min(last)), bit);
            for (vector, count) in packed {
                _mm256_storeu_si256(lacking.add(kept).cast(), vector);
                if BOTH {
                    having = having.sub(LANES);
                    _mm256_storeu_si256(having.add(kept).cast(), vector);
                }
                kept += count;
            }
        }
    }
    kept
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn keep_disjoint(list: &[u64], bit: u64, out: &mut [u64]) -> usize {
    assert!(out.len() >= list.len());
    let (batches, rest) = list.as_chunks::<{ BATCH * LANES }>();
    // SAFETY: `out` is as long as the list.
    let kept = unsafe { sift::<false>(list.as_ptr(), batches.len(), bit, [out.as_mut_ptr(); 2]) };
    kept + portable::keep_disjoint(rest, bit, &mut out[kept..])
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn move_overlapping(list: &mut [u64], bit: u64, out: &mut [u64]) -> usize {
    assert!(out.len() >= list.len());
    let (batches, start) = (list.len() / (BATCH * LANES), list.as_mut_ptr());
    // SAFETY: `out` is as long as the list.
    let kept = unsafe { sift::<true>(start, batches, bit, [start, out.as_mut_ptr_range().end]) };
    let read = batches * BATCH * LANES;
    portable::move_overlapping_from(read, read - kept, list, bit, out)
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn count_bits(list: &[u64], step: usize) -> [u8; 32] {
    const BYTES: u64 = 0x0101_0101_0101_0101;
    let spread = load(&[0, BYTES, 2 * BYTES, 3 * BYTES]);
    let bits = load(&[0x8040_2010_0804_0201; LANES]);
    let mut counts = _mm256_setzero_si256();
    for &signature in list.iter().step_by(step) {
        let bytes = _mm256_shuffle_epi8(_mm256_set1_epi32(signature as i32), spread);
        counts = _mm256_sub_epi8(
            counts,
            _mm256_cmpeq_epi8(_mm256_and_si256(bytes, bits), bits),
        );
    }
    // SAFETY: both are 32 plain bytes.
    unsafe { transmute(counts) }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn pair_block(block: &[u64], stream: &[u64], shared: u64, tables: &mut Tables) -> u64 {
    let block = Block::new(Register(_mm256_setzero_si256()), block, shared);
    pair_in_place(&block, stream, tables)
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn pair_block_gathering(
    block: &[u64],
    stream: &[u64],
    shared: u64,
    tables: &mut Tables,
) -> u64 {
    let transposed = Block::new(Register(_mm256_setzero_si256()), block, shared);
    // SAFETY: this function has the features.
    unsafe { gathering::pair(&transposed, stream, tables) }
        .unwrap_or_else(|| pair_block(block, stream, shared, tables))
}

#[derive(Clone, Copy)]
struct Register(__m256i);

// SAFETY, for every method: the first register is made just above, with the features enabled.
impl Vector for Register {
    #[inline(always)]
    fn load(self, words: &[u64; LANES]) -> Self {
        Self(unsafe { load(words) })
    }

    #[inline(always)]
    fn words(self) -> [u64; LANES] {
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self) -> Self {
        Self(unsafe { _mm256_slli_epi64::<BITS>(self.0) })
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        Self(unsafe { _mm256_srli_epi64::<BITS>(self.0) })
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        Self(unsafe { _mm256_sad_epu8(ones_per_byte(self.0), _mm256_setzero_si256()) })
    }
}
