//! The operations in whatever vectors every processor of the target has, such as NEON or SSE2.
//!
//! Left to itself, the compiler sees that `pack` takes the words apart, and uses no vectors at all.

use bytemuck::cast;
use wide::{u8x16, u32x8};

use super::{FRONT, Vectors, words_mut};

/// For each mask of four lanes, the shuffle of bytes that brings those lanes to the front.
static FRONT_BYTES: [[u8; 16]; 16] = {
    let mut table = [[0; 16]; 16];
    let mut cell = 0;
    while cell < 16 * 16 {
        let (mask, byte) = (cell / 16, cell % 16);
        table[mask][byte] = (4 * FRONT.0[mask][byte / 4] as usize + byte % 4) as u8;
        cell += 1;
    }
    table
};

/// The set bits of each byte. Neither baseline counts them in a general register.
static ONES: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        table[byte] = byte.count_ones() as u8;
        byte += 1;
    }
    table
};

/// With `SHUFFLES` it packs by shuffling bytes, which is one instruction in NEON and none in SSE2.
#[derive(Clone, Copy, Debug)]
pub(in crate::colours::counter) struct Portable<const SHUFFLES: bool>;

impl<const SHUFFLES: bool> Vectors for Portable<SHUFFLES> {
    type Vector = u32x8;

    #[inline(never)]
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output {
        work()
    }

    #[inline(always)]
    fn splat(self, word: u32) -> u32x8 {
        u32x8::splat(word)
    }

    #[inline(always)]
    fn and(self, left: u32x8, right: u32x8) -> u32x8 {
        left & right
    }

    #[inline(always)]
    fn without(self, vector: u32x8, bits: u32x8) -> u32x8 {
        vector & !bits
    }

    #[inline(always)]
    fn xor(self, left: u32x8, right: u32x8) -> u32x8 {
        left ^ right
    }

    #[inline(always)]
    fn add(self, left: u32x8, right: u32x8) -> u32x8 {
        left + right
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self, vector: u32x8) -> u32x8 {
        vector << BITS
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self, vector: u32x8) -> u32x8 {
        vector >> BITS
    }

    #[inline(always)]
    fn shift_left_by(self, vector: u32x8, bits: u32) -> u32x8 {
        vector << bits
    }

    #[inline(always)]
    fn shift_right_by(self, vector: u32x8, bits: u32) -> u32x8 {
        vector >> bits
    }

    #[inline(always)]
    fn both(self, left: u32x8, right: u32x8) -> u32x8 {
        left & !right.simd_eq(u32x8::splat(0))
    }

    #[inline(always)]
    fn pack<const COUNT: usize>(
        self,
        vectors: [u32x8; COUNT],
        wanted: u32x8,
        to: &mut [impl AsMut<[u32x8]>; COUNT],
        start: usize,
    ) -> usize {
        let lanes = !wanted.simd_eq(u32x8::splat(0)).to_bitmask() as u8;
        let (low, high) = (usize::from(lanes % 16), usize::from(lanes / 16));
        for (to, vector) in to.iter_mut().zip(&vectors) {
            let to = &mut words_mut(to.as_mut())[start..][..Self::LANES];
            if SHUFFLES {
                let [first, second]: [u8x16; 2] = cast(*vector);
                to[..4].copy_from_slice(&to_front(first, low));
                to[usize::from(ONES[low]).min(4)..][..4].copy_from_slice(&to_front(second, high));
            } else {
                for (to, from) in to.iter_mut().zip(&FRONT.0[usize::from(lanes)]) {
                    *to = vector.as_array()[*from as usize % Self::LANES];
                }
            }
        }
        ONES[usize::from(lanes)].into()
    }
}

#[inline(always)]
fn to_front(half: u8x16, lanes: usize) -> [u32; 4] {
    cast(half.shuffle(FRONT_BYTES[lanes].into()))
}
