//! The loops in AVX2.
//!
//! A proof of the instructions is all that the unsafe blocks here rely on.

mod filter;
mod tables;
mod tail;

use std::arch::x86_64::*;

use bytemuck::cast;

use self::filter::{Block, Row};
use self::tail::Words;
use super::free::{Free, Pairs};
use super::kernel::Kernel;
use super::levels::Parents;
use super::tables::Entries;
use crate::colours::stars::groups::Choice;
use crate::processor::Avx2;

impl Kernel for Avx2 {
    type Block = Block;
    type Row = Row;
    type Words = Words;
    type Pairs = tail::Pairs;
    type Entry = u16;
    type Lanes = __m256i;

    const NODES: usize = filter::NODES;
    const LEVEL: usize = (2 << 20) / size_of::<Block>();
    /// As measured on Zen 1 and Zen 3.
    const CHOICE: Choice = Choice {
        fewest_lanes: 6,
        most_dark_excess: Some(5),
    };

    #[inline(always)]
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn run<Output>(work: impl FnOnce() -> Output) -> Output {
            work()
        }
        unsafe { run(work) }
    }

    fn root() -> Block {
        cast([u64::MAX, 0, 0, 0, 0, 0, 0, 0])
    }

    fn row(number: u32, columns: &[u32]) -> Row {
        Row::new(number, columns)
    }

    fn pairs(pairs: Pairs) -> tail::Pairs {
        tail::Pairs::new(&pairs)
    }

    #[inline(always)]
    fn columns_within(self, set: u16, range: [u16; 2]) -> u16 {
        unsafe { filter::columns_within(set, range) }
    }

    #[inline(always)]
    fn sixteen_from(self, first: u32, step: u32) -> [u32; 16] {
        let [low, high]: [__m256i; 2] = cast(std::array::from_fn::<u32, 16, _>(|place| {
            place as u32 * step
        }));
        unsafe {
            let first = _mm256_set1_epi32(first as i32);
            cast([_mm256_add_epi32(first, low), _mm256_add_epi32(first, high)])
        }
    }

    #[inline(always)]
    fn filter(self, parents: Parents<Block>, row: &Row, visit: impl FnMut(usize, Block)) -> usize {
        unsafe { filter::filter(parents, row, visit) }
    }

    #[inline(always)]
    fn fill(self, words: &mut Words, parents: Parents<Block>, row: &Row) -> usize {
        unsafe { words.fill(parents, row) }
    }

    #[inline(always)]
    fn count<const FREE: usize>(
        self,
        words: &Words,
        free: &Free<__m256i, FREE>,
        pairs: &tail::Pairs,
        table: &mut [__m256i],
    ) {
        unsafe { words.count(free, pairs, table) }
    }

    fn unpack(
        self,
        entries: &Entries,
        is_light: bool,
        table: &mut [__m256i],
        lanes: &mut [__m256i],
    ) -> bool {
        unsafe { tables::unpack(entries, is_light, table, lanes) }
    }

    fn dot(self, first: &[__m256i], second: &[__m256i]) -> u64 {
        unsafe { tables::dot(first, second) }
    }
}
