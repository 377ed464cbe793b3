//! Gives nodes one more queen.
//!
//! AVX2 cannot compress a vector, and few nodes pass. So it lists their places, and then fetches them.

use std::arch::x86_64::*;
use std::mem::MaybeUninit;

use bytemuck::cast;

use crate::colours::stars::planes::levels::{BATCH, Parents, diagonals};

pub(super) const NODES: usize = 8;

pub(super) type Block = [__m256i; 2];

/// The places in a block of its first node, its second and so on. Four lie in the vectors' low halves.
const ORDER: [usize; NODES] = [0, 1, 4, 5, 2, 3, 6, 7];

/// For each mask of a block's nodes, what each of them adds to the block's entry.
static CHOSEN: [__m256i; 256] = {
    let (mut table, mut cell) = ([[0; NODES]; 256], 0);
    while cell < 256 * NODES {
        let (mask, node) = (cell / NODES, cell % NODES);
        if mask >> node & 1 == 1 {
            table[mask][(mask % (1 << node)).count_ones() as usize] = 16 * ORDER[node] as u32;
        }
        cell += 1;
    }
    bytemuck::must_cast(table)
};

/// For each column, the bits of the two diagonals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row([u64; 16]);

impl Row {
    pub fn new(number: u32, columns: &[u32]) -> Self {
        // The bits lie so that the transposition leaves the diagonals in order.
        let bit = |diagonal: u32| {
            1 << (diagonal % 8 * 8 + diagonal / 16 % 2 * 4 + diagonal / 8 % 2 * 2 + diagonal / 32)
        };
        let mut row = Self::default();
        for (bits, &column) in row.0.iter_mut().zip(columns) {
            *bits = diagonals(number, column).map(bit).iter().sum();
        }
        row
    }
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn columns_within(set: u16, [first, last]: [u16; 2]) -> u16 {
    let bits: __m256i = cast(std::array::from_fn::<u16, 16, _>(|column| 1 << column));
    let splat = |word: u16| _mm256_set1_epi16(word as i16);
    let beyond = _mm256_sub_epi16(_mm256_xor_si256(bits, splat(set)), splat(first));
    let within = _mm256_cmpeq_epi16(_mm256_min_epu16(beyond, splat(last - first)), beyond);
    let [low, high]: [__m128i; 2] = cast(within);
    set & _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u16
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn filter(
    parents: Parents<Block>,
    row: &Row,
    mut visit: impl FnMut(usize, Block),
) -> usize {
    let mut chosen = [MaybeUninit::<[u32; NODES]>::uninit(); BATCH + 1];
    let (zero, mut children) = (_mm256_setzero_si256(), 0);
    let mut store = |children: usize, entries| {
        // SAFETY: a batch has no more children than nodes, and there is room for a block more.
        unsafe {
            _mm256_storeu_si256(
                chosen.as_mut_ptr().cast::<u32>().add(children).cast(),
                entries,
            )
        };
    };
    for &entry in parents.entries {
        // SAFETY: it is one of the entries.
        let [first, second] = *unsafe { parents.block(entry) };
        let bits = _mm256_set1_epi64x(row.0[entry as usize % 16] as i64);
        let test =
            |nodes| _mm256_castsi256_ps(_mm256_cmpeq_epi64(_mm256_andnot_si256(nodes, bits), zero));
        let open =
            _mm256_movemask_ps(_mm256_shuffle_ps::<0x88>(test(first), test(second))) as usize;
        store(
            children,
            _mm256_add_epi32(_mm256_set1_epi32(entry as i32), CHOSEN[open]),
        );
        children += open.count_ones() as usize;
    }
    store(children, zero);
    let mut left = _mm256_set1_epi64x(children as i64);
    for (place, entries) in chosen[..children.div_ceil(NODES)].iter().enumerate() {
        let mut nodes = [0; NODES];
        // SAFETY: each names a child's parent, or the level's first node.
        unsafe {
            for (&entry, place) in entries.assume_init_ref().iter().zip(ORDER) {
                nodes[place] = *parents.node(entry) ^ row.0[entry as usize % 16];
            }
        }
        let (nodes, order): (Block, Block) = (cast(nodes), cast(ORDER));
        let alive =
            |half: usize| _mm256_and_si256(nodes[half], _mm256_cmpgt_epi64(left, order[half]));
        visit(place, [alive(0), alive(1)]);
        left = _mm256_sub_epi64(left, _mm256_set1_epi64x(NODES as i64));
    }
    children
}
