//! The last two queens of a whole list. A word has a bit for each of 32 nodes.

use std::arch::x86_64::*;

use bytemuck::{Zeroable, cast};

use super::filter::{Block, Row, filter};
use crate::colours::stars::planes::free::Free;
use crate::colours::stars::planes::kernel::each;
use crate::colours::stars::planes::levels::{BATCH, Parents};

/// The nodes that go together.
const WORD: usize = 32;

/// A *tile* is the pairs of columns whose right one is in a range, as many as have registers for
/// their sums. This is where the one starts that ends at a place.
const fn tile_start(end: usize) -> usize {
    match end {
        ..=6 => 0,
        7..=9 => end - 3,
        10..=12 => end - 2,
        _ => end - 1,
    }
}

const fn is_tile(free: usize, end: usize) -> bool {
    free > 0 && (free == end || is_tile(tile_start(free), end))
}

#[derive(Clone, Copy, Debug)]
pub struct Pairs {
    pub lines: [__m512i; 2],
    pub peaceful: [u16; 16],
}

#[derive(Debug)]
pub struct Words {
    diagonals: [[[__m512i; 4]; 2]; BATCH],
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

impl Words {
    #[inline(never)]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni,bmi1,bmi2,popcnt")]
    pub(super) fn fill(&mut self, parents: Parents<Block>, row: &Row) -> usize {
        // As the matrix of an affine map, each eight nodes' bytes give a byte for each diagonal.
        let each_bit = _mm512_set1_epi64(0x8040_2010_0804_0201_u64 as i64);
        let gather = |word: usize| {
            cast(std::array::from_fn::<u8, 64, _>(|byte| {
                (byte / 32 * 64 + word * 32 + byte % 4 * 8 + byte / 4 % 8) as u8
            }))
        };
        let gathers: [__m512i; 2] = [gather(0), gather(1)];
        let nodes = filter(parents, row, |place, block: Block| {
            for quarter in 0..4 {
                let low = _mm512_gf2p8affine_epi64_epi8::<0>(each_bit, block[2 * quarter]);
                let high = _mm512_gf2p8affine_epi64_epi8::<0>(each_bit, block[2 * quarter + 1]);
                for (word, &gather) in self.diagonals[place % BATCH].iter_mut().zip(&gathers) {
                    word[quarter] = _mm512_permutex2var_epi8(low, gather, high);
                }
            }
        });
        self.length = nodes.div_ceil(WORD);
        nodes
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512vpopcntdq")]
    pub(super) fn count<const FREE: usize>(
        &self,
        free: &Free<__m512i, FREE>,
        pairs: &Pairs,
        table: &mut [__m512i],
    ) {
        assert!(free.fits(table));
        if self.length > 0 {
            each!(
                END,
                if const { is_tile(FREE, END) } {
                    self.tile::<FREE, END>(free, pairs, table)
                }
            );
        }
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512vpopcntdq")]
    fn tile<const FREE: usize, const END: usize>(
        &self,
        free: &Free<__m512i, FREE>,
        pairs: &Pairs,
        table: &mut [__m512i],
    ) {
        let zero = _mm512_setzero_si512();
        let mut sums = [[zero; END]; END];
        for word in &self.diagonals.as_flattened()[..self.length] {
            let word = word.as_ptr().cast::<u32>();
            // For each column, the nodes that leave it open in each lane's first row and second row.
            let mut open = [[zero; 2]; END];
            each!(
                STEP,
                if const { STEP < END } {
                    let left = END - 1 - STEP % END;
                    let [sum, difference] = free.starts[left];
                    // SAFETY: a window starts at most sixteen diagonals into its half.
                    let window =
                        |start: u8| unsafe { _mm512_loadu_si512(word.add(start.into()).cast()) };
                    let rows = _mm512_and_si512(window(sum), window(difference));
                    open[left][0] = _mm512_permutexvar_epi32(pairs.lines[0], rows);
                    open[left][1] = _mm512_permutexvar_epi32(pairs.lines[1], rows);
                    for right in tile_start(END).max(left + 1)..END {
                        let one_way = _mm512_and_si512(open[left][0], open[right][1]);
                        let other_way = _mm512_and_si512(open[left][1], open[right][0]);
                        let [one_way, other_way] =
                            [_mm512_popcnt_epi32(one_way), _mm512_popcnt_epi32(other_way)];
                        let both = _mm512_add_epi32(one_way, other_way);
                        sums[right][left] = _mm512_add_epi32(sums[right][left], both);
                    }
                }
            );
        }
        each!(
            RIGHT,
            if (tile_start(END)..END).contains(&RIGHT) {
                let right = RIGHT % END;
                for (left, &sum) in sums[right][..right].iter().enumerate() {
                    // SAFETY: the columns rise and are below sixteen, and the table fits.
                    unsafe {
                        let lanes = pairs.peaceful.as_ptr().add(free.columns[right]);
                        let lanes = *lanes.sub(free.columns[left]);
                        let entry = free.entry(table, [left, right]);
                        *entry = _mm512_mask_add_epi32(*entry, lanes, *entry, sum);
                    }
                }
            }
        );
    }
}
