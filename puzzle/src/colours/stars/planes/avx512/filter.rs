//! Gives nodes one more queen. A block keeps each of their eight bytes in a *plane* of its own, so
//! that one test serves them all.

use std::arch::x86_64::*;
use std::mem::MaybeUninit;

use bytemuck::cast;

use crate::colours::stars::planes::levels::{BATCH, Parents, diagonals};

pub(super) const NODES: usize = 64;

/// The planes of 64 nodes.
pub(super) type Block = [__m512i; 8];

#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    squares: [[Diagonal; 2]; 16],
    /// For each plane and column, the bits that a queen takes.
    taken: [[u8; 16]; 8],
}

#[derive(Clone, Copy, Debug, Default)]
struct Diagonal {
    /// Where its plane is in a block, in bytes.
    offset: u32,
    /// Its bit, in each of four bytes.
    bits: u32,
}

impl Row {
    pub fn new(number: u32, columns: &[u32]) -> Self {
        let mut row = Self::default();
        for (place, &column) in columns.iter().enumerate() {
            row.squares[place] = diagonals(number, column).map(|diagonal| {
                row.taken[diagonal as usize / 8][place] = 1 << (diagonal % 8);
                Diagonal {
                    offset: diagonal / 8 * NODES as u32,
                    bits: 0x0101_0101 << (diagonal % 8),
                }
            });
        }
        row
    }
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn columns_within(set: u16, [first, last]: [u16; 2]) -> u16 {
    let bits: __m512i = cast(std::array::from_fn::<u32, 16, _>(|column| 1 << column));
    let beyond = _mm512_sub_epi32(
        _mm512_xor_si512(bits, _mm512_set1_epi32(set.into())),
        _mm512_set1_epi32(first.into()),
    );
    _mm512_mask_cmple_epu32_mask(set, beyond, _mm512_set1_epi32((last - first).into()))
}

/// The children gather in registers, since a store that is not aligned costs as much as four permutes.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi1,bmi2,popcnt")]
pub(super) fn filter(
    parents: Parents<Block>,
    row: &Row,
    mut visit: impl FnMut(usize, Block),
) -> usize {
    static PLACES: [u8; 2 * NODES] = {
        let (mut places, mut place) = ([0; _], 0);
        while place < 2 * NODES {
            places[place] = (place % NODES) as u8;
            place += 1;
        }
        places
    };
    let places = |turn: usize| -> __m512i {
        bytemuck::pod_read_unaligned(&PLACES[NODES - turn % NODES..][..NODES])
    };
    // SAFETY: it is only given the entries.
    let parent = |entry| unsafe { parents.block(entry) };
    let mut finish = |place, mut block: Block, columns| {
        for (plane, &taken) in block.iter_mut().zip(&row.taken) {
            let taken = _mm512_broadcast_i32x4(cast(taken));
            *plane = _mm512_andnot_si512(_mm512_shuffle_epi8(taken, columns), *plane);
        }
        visit(place, block);
    };
    let test = |entry: u32| {
        let mut open = u64::MAX;
        for diagonal in row.squares[entry as usize % 16] {
            // SAFETY: an offset names a plane.
            let plane = unsafe {
                parent(entry)
                    .as_ptr()
                    .byte_add(diagonal.offset as usize)
                    .read()
            };
            open = _mm512_mask_test_epi8_mask(open, plane, _mm512_set1_epi32(diagonal.bits as i32));
        }
        open
    };
    // Testing them all first keeps many loads in flight, and settles the jumps below early.
    let mut opens = [MaybeUninit::<u64>::uninit(); BATCH];
    for (open, &entry) in opens.iter_mut().zip(parents.entries) {
        open.write(test(entry));
    }
    let zero = _mm512_setzero_si512();
    let (mut block, mut columns, mut children) = ([zero; 8], zero, 0);
    for (&entry, open) in parents.entries.iter().zip(&opens) {
        // SAFETY: each entry has been tested.
        let open = unsafe { open.assume_init() };
        let (parent, column) = (parent(entry), _mm512_set1_epi8(entry as i8));
        // As the sets rise, so do their parents, and those that are far back have left the cache.
        for plane in 0..8 {
            _mm_prefetch::<_MM_HINT_T0>(parent.as_ptr().wrapping_add(6 * 8 + plane).cast());
        }
        let chosen = _mm512_mask_compress_epi8(places(0), open, places(0));
        // They go after the children so far, and those that do not fit come round to the front.
        let (chosen, later) = (
            _mm512_permutexvar_epi8(places(children), chosen),
            u64::MAX << (children % NODES),
        );
        for plane in 0..8 {
            block[plane] = _mm512_mask_permutexvar_epi8(block[plane], later, chosen, parent[plane]);
        }
        columns = _mm512_mask_mov_epi8(columns, later, column);
        let place = children / NODES;
        children += open.count_ones() as usize;
        if children / NODES > place {
            finish(place, block, columns);
            // Masked, or the compiler would keep the permutes above apart from their merging.
            let chosen = _mm512_maskz_mov_epi8(!later, chosen);
            for plane in 0..8 {
                block[plane] = _mm512_permutexvar_epi8(chosen, parent[plane]);
            }
            columns = column;
        }
    }
    if children % NODES > 0 {
        for plane in &mut block[..4] {
            *plane = _mm512_maskz_mov_epi8(!(u64::MAX << (children % NODES)), *plane);
        }
        finish(children / NODES, block, columns);
    }
    children
}
