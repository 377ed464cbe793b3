//! Counts the disjoint pairs between two lists of signatures.
//!
//! Signatures of one list that share a bit need only meet those of the other that lack it. So the
//! lists are divided on one popular bit after another. In the end one part, the *pool*, is cut
//! into blocks, and the other *streams* past each block. What does not fill a block goes back up,
//! to be grouped by other bits.

use std::sync::atomic::{AtomicBool, Ordering};

use super::block::BLOCK;
use super::kernels::Kernels;
use super::popularity::Popularity;
use super::tables::Tables;

/// With fewer signatures, a block wastes more lanes than its shorter stream makes up for.
const LEAST_BLOCK: usize = 200;

/// A shorter stream costs less than dividing the pool for it.
const LEAST_STREAM: usize = 1000;

/// Dividing the stream thins the pool, which leaves a smaller one with half-empty blocks.
const LEAST_POOL: usize = 8 * BLOCK;

/// Working memory for pairing.
#[derive(Debug)]
pub(super) struct Pairing {
    kernels: Kernels,
    tables: Box<Tables>,
    scratch: Vec<u64>,
}

impl Pairing {
    /// The more `scratch` words there are, the further the lists can be divided.
    pub fn new(scratch: usize, kernels: Kernels) -> Self {
        Self {
            kernels,
            tables: Tables::new(),
            scratch: vec![0; scratch],
        }
    }

    /// The pairs, one from each list, with no bit in common. The second list is destroyed.
    ///
    /// A pair counts twice unless one of the two is [tied](super::split::TIED). Those must come
    /// last in each list. Otherwise only the bits of `shared` may be set in both lists.
    pub fn count(
        &mut self,
        first: &[u64],
        second: &mut [u64],
        shared: u64,
        cancel: &AtomicBool,
    ) -> Option<u64> {
        if self.scratch.len() < first.len() {
            self.scratch.resize(first.len(), 0);
        }
        let (copy, scratch) = self.scratch.split_at_mut(first.len());
        copy.copy_from_slice(first);
        let (pool, stream) = if copy.len() <= second.len() {
            (copy, second)
        } else {
            (second, copy)
        };
        let mut search = Search {
            kernels: self.kernels,
            tables: &mut self.tables,
            cancel,
            pairs: 0,
        };
        search.finish(pool, stream, shared, scratch)?;
        Some(search.pairs)
    }
}

/// One count in progress. Each method takes the bits that its two lists may still have in
/// common, and gives `None` if cancelled. A stream is only ever thinned or reversed, so its tied
/// signatures stay at one end.
struct Search<'a> {
    kernels: Kernels,
    tables: &'a mut Tables,
    cancel: &'a AtomicBool,
    pairs: u64,
}

impl Search<'_> {
    /// Pairs two lists, and destroys both.
    fn finish(
        &mut self,
        pool: &mut [u64],
        mut stream: &mut [u64],
        mut shared: u64,
        scratch: &mut [u64],
    ) -> Option<()> {
        let mut in_pool = None;
        while is_lopsided(pool, stream) && has_room(pool, stream, scratch) {
            let in_pool = in_pool.get_or_insert_with(|| self.popularity(pool));
            let Some(bit) = self.popularity(stream).best_bit(in_pool, shared, 0.0) else {
                break;
            };
            let moved = self.kernels.move_overlapping(stream, bit, scratch);
            let (scratch, group) = scratch.split_at_mut(scratch.len() - moved);
            let kept = self.kernels.keep_disjoint(pool, bit, scratch);
            let (partners, scratch) = scratch.split_at_mut(kept);
            shared &= !bit;
            self.finish(partners, group, shared, scratch)?;
            let length = stream.len() - moved;
            stream = &mut stream[..length];
        }
        let rest = self.divide(pool, stream, shared, scratch)?;
        self.blocks(&pool[..rest], stream, shared)
    }

    /// Pairs most of the pool. Leaves the rest at its start, and returns how many that is. The
    /// stream is destroyed only if nothing is left.
    fn divide(
        &mut self,
        pool: &mut [u64],
        stream: &mut [u64],
        shared: u64,
        scratch: &mut [u64],
    ) -> Option<usize> {
        let mut length = pool.len();
        if stream.len() >= LEAST_STREAM && length > BLOCK {
            let in_stream = self.popularity(stream);
            while length > BLOCK && has_room(&pool[..length], stream, scratch) {
                if length < pool.len() && is_lopsided(&pool[..length], stream) {
                    self.finish(&mut pool[..length], stream, shared, scratch)?;
                    return Some(0);
                }
                let least = LEAST_BLOCK as f32 / length as f32;
                let in_pool = self.popularity(&pool[..length]);
                let Some(bit) = in_pool.best_bit(&in_stream, shared, least) else {
                    break;
                };
                let moved = self
                    .kernels
                    .move_overlapping(&mut pool[..length], bit, scratch);
                length -= moved;
                let (scratch, group) = scratch.split_at_mut(scratch.len() - moved);
                let mut rest = moved;
                if moved >= LEAST_BLOCK {
                    let kept = self.kernels.keep_disjoint(stream, bit, scratch);
                    let (partners, scratch) = scratch.split_at_mut(kept);
                    rest = if is_lopsided(group, partners) {
                        self.finish(group, partners, shared & !bit, scratch)
                            .map(|()| 0)?
                    } else {
                        self.divide(group, partners, shared & !bit, scratch)?
                    };
                }
                pool[length..][..rest].copy_from_slice(&group[..rest]);
                length += rest;
                if rest == moved {
                    break;
                }
            }
        }
        let rest = Some(length % BLOCK)
            .filter(|&rest| rest < LEAST_BLOCK)
            .unwrap_or(0);
        self.blocks(&pool[rest..length], stream, shared)?;
        Some(rest)
    }

    fn blocks(&mut self, pool: &[u64], stream: &[u64], shared: u64) -> Option<()> {
        for block in pool.chunks(BLOCK) {
            if self.cancel.load(Ordering::Relaxed) {
                return None;
            }
            self.pairs += self.kernels.pair_block(block, stream, shared, self.tables);
        }
        Some(())
    }

    fn popularity(&self, list: &[u64]) -> Popularity {
        Popularity::of(list, self.kernels)
    }
}

/// Whether to divide the stream. A pool cannot be divided below a block, so it is saved for last.
fn is_lopsided(pool: &[u64], stream: &[u64]) -> bool {
    pool.len() >= LEAST_POOL && 2 * stream.len() > 3 * pool.len()
}

fn has_room(pool: &[u64], stream: &[u64], scratch: &[u64]) -> bool {
    pool.len() + stream.len() <= scratch.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::bits::low_bits;
    use crate::join::split::TIED;
    use crate::testing::seeded;

    fn test_each_pair(first: &[u64], second: &[u64]) -> u64 {
        let pairs = first
            .iter()
            .flat_map(|one| second.iter().map(move |other| (one, other)));
        pairs
            .filter(|&(one, other)| one & other & !TIED == 0)
            .map(|(one, other)| if (one | other) & TIED == 0 { 2 } else { 1 })
            .sum()
    }

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn every_path_matches_testing_each_pair(
            width in 0..=54u32,
            lengths in (0..2500usize, 0..9000usize),
            sparseness in 1..=3,
            spare in prop_oneof![0..12_000usize, Just(50_000)],
            seed: u64,
        ) {
            let (mut random, shared) = (ChaCha8Rng::seed_from_u64(seed), low_bits(width));
            // Each list also has a bit of its own, which must not matter.
            let lists = [(lengths.0, 1 << width), (lengths.1, 2 << width)];
            let [first, second] = lists.map(|(length, own)| {
                let untied = random.random_range(length / 2..=length);
                let mut signature = |place| {
                    let tied = if place < untied { 0 } else { TIED };
                    (0..sparseness).fold(shared | own, |bits, _| bits & random.random::<u64>()) | tied
                };
                (0..length).map(&mut signature).collect::<Vec<u64>>()
            });
            let expected = Some(test_each_pair(&first, &second));
            for kernels in Kernels::all() {
                let mut pairing = Pairing::new(spare, kernels);
                let count = pairing.count(&first, &mut second.clone(), shared, &AtomicBool::new(false));
                prop_assert_eq!(count, expected);
            }
        }
    }
}
