//! The last two queens of a whole list.
//!
//! AVX2 has no popcount, but looks up a nibble's in one step. So a word is a byte with a bit for each
//! of four nodes. A lane has two bytes, for the two ways to put its rows on two columns.

use std::arch::x86_64::*;
use std::mem::MaybeUninit;

use bytemuck::{Zeroable, cast};

use super::filter::{Block, Row, filter};
use crate::colours::stars::planes::free::{self, Free};
use crate::colours::stars::planes::kernel::each;
use crate::colours::stars::planes::levels::{BATCH, Parents};

/// The nodes that go together.
const WORD: usize = 4;

/// The words whose bits a byte can add up.
const RUN: usize = u8::MAX as usize / WORD;

/// The pairs of columns that have registers for their sums.
const TILE: usize = 12;

/// The places of two columns among so many, by their number in rising order.
const fn columns(free: usize, mut number: usize) -> Option<[usize; 2]> {
    let mut left = 0;
    while left + 1 < free {
        if left + 1 + number < free {
            return Some([left, left + 1 + number]);
        }
        number -= free - left - 1;
        left += 1;
    }
    None
}

#[derive(Clone, Copy, Debug)]
pub struct Pairs {
    lines: __m256i,
    /// Ones in the bytes of the peaceful lanes.
    peaceful: [__m256i; 16],
}

impl Pairs {
    pub fn new(pairs: &free::Pairs) -> Self {
        let bytes = |byte: &dyn Fn(usize) -> u8| cast(std::array::from_fn::<u8, 32, _>(byte));
        Self {
            lines: bytes(&|byte| pairs.lines[byte % 2][byte / 2] as u8),
            peaceful: (pairs.peaceful).map(|lanes| bytes(&|byte| (lanes >> (byte / 2) & 1) as u8)),
        }
    }
}

#[derive(Debug)]
pub struct Words {
    diagonals: [[[__m128i; 4]; 2]; BATCH],
    length: usize,
}

impl Default for Words {
    fn default() -> Self {
        Self {
            diagonals: [Zeroable::zeroed(); _],
            length: 0,
        }
    }
}

/// Exchanges some bits of each byte of the second with those so many places higher in the first.
#[inline]
#[target_feature(enable = "avx2")]
fn exchange<const PLACES: i32>([first, second]: Block, bits: i8) -> Block {
    let unlike = _mm256_xor_si256(_mm256_srli_epi64::<PLACES>(first), second);
    let unlike = _mm256_and_si256(unlike, _mm256_set1_epi8(bits));
    [
        _mm256_xor_si256(first, _mm256_slli_epi64::<PLACES>(unlike)),
        _mm256_xor_si256(second, unlike),
    ]
}

impl Words {
    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub(super) fn fill(&mut self, parents: Parents<Block>, row: &Row) -> usize {
        let nibble = _mm256_set1_epi8(0x0f);
        let nodes = filter(parents, row, |place, block| {
            // A nibble of four nodes is a square of bits to transpose.
            let [low, high] = exchange::<2>(block, 0x33);
            let nodes = [
                _mm256_unpacklo_epi64(low, high),
                _mm256_unpackhi_epi64(low, high),
            ];
            let [first, second] = &mut self.diagonals[place % BATCH];
            for (half, both) in exchange::<1>(nodes, 0x55).into_iter().enumerate() {
                for (quarter, words) in (2 * half..).zip([both, _mm256_srli_epi64::<4>(both)]) {
                    [first[quarter], second[quarter]] = cast(_mm256_and_si256(words, nibble));
                }
            }
        });
        self.length = nodes.div_ceil(WORD);
        nodes
    }

    /// An entry that gets too large stays at the largest number.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn count<const FREE: usize>(
        &self,
        free: &Free<__m256i, FREE>,
        pairs: &Pairs,
        table: &mut [__m256i],
    ) {
        for words in self.diagonals.as_flattened()[..self.length].chunks(RUN) {
            count(words, free, pairs, table);
        }
    }
}

/// Inlined, it would have all its addresses worked out beforehand and spilled.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn count<const FREE: usize>(
    words: &[[__m128i; 4]],
    free: &Free<__m256i, FREE>,
    pairs: &Pairs,
    table: &mut [__m256i],
) {
    assert!(free.fits(table));
    // For each word and column, the nodes that leave it open in each lane's first row and second row.
    let room = &mut [MaybeUninit::<[__m256i; FREE]>::uninit(); RUN][..words.len()];
    for (open, word) in room.iter_mut().zip(words) {
        // SAFETY: a window starts at most sixteen diagonals into its half.
        let window = |start: u8| unsafe {
            _mm256_broadcastsi128_si256(_mm_loadu_si128(
                word.as_ptr().byte_add(start.into()).cast(),
            ))
        };
        open.write(std::array::from_fn(|column| {
            let [sum, difference] = free.starts[column];
            _mm256_shuffle_epi8(
                _mm256_and_si256(window(sum), window(difference)),
                pairs.lines,
            )
        }));
    }
    // SAFETY: one has been written for each word.
    let open = unsafe { room.assume_init_ref() };
    each!(
        NUMBER,
        if const { columns(FREE, NUMBER * TILE).is_some() } {
            tile::<FREE, NUMBER>(open, free, pairs, table)
        }
    );
}

/// Adds the placements on the pairs of columns from one on. The table must fit.
#[inline]
#[target_feature(enable = "avx2")]
fn tile<const FREE: usize, const NUMBER: usize>(
    words: &[[__m256i; FREE]],
    free: &Free<__m256i, FREE>,
    pairs: &Pairs,
    table: &mut [__m256i],
) {
    let ones = cast(std::array::from_fn::<u8, 32, _>(|byte| {
        (byte % 16).count_ones() as u8
    }));
    let other_row = cast(std::array::from_fn::<u8, 32, _>(|byte| {
        ((byte % 16) ^ 1) as u8
    }));
    let mut sums = [_mm256_setzero_si256(); TILE];
    for open in words {
        each!(
            PAIR,
            if let Some([left, right]) = const { columns(FREE, NUMBER * TILE + PAIR) }
                && PAIR < TILE
            {
                // Volatile, or the compiler keeps these in registers and spills the sums.
                // SAFETY: it is a reference.
                let right = unsafe { std::ptr::read_volatile(&open[right]) };
                let both = _mm256_and_si256(_mm256_shuffle_epi8(open[left], other_row), right);
                sums[PAIR % TILE] =
                    _mm256_add_epi8(sums[PAIR % TILE], _mm256_shuffle_epi8(ones, both));
            }
        );
    }
    each!(
        PAIR,
        if let Some([left, right]) = const { columns(FREE, NUMBER * TILE + PAIR) }
            && PAIR < TILE
        {
            // SAFETY: the columns rise and are below sixteen, and the table fits.
            unsafe {
                let lanes = pairs.peaceful.as_ptr().add(free.columns[right]);
                let sum = _mm256_maddubs_epi16(sums[PAIR % TILE], *lanes.sub(free.columns[left]));
                let entry = free.entry(table, [left, right]);
                *entry = _mm256_adds_epu16(*entry, sum);
            }
        }
    );
}
