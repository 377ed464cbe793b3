//! Chooses the bit on which to divide a list, from samples.

use std::sync::LazyLock;

use super::kernels::Kernels;

/// The number of signatures in a sample. A quarter as many make pairing 6 % slower.
const SAMPLE: usize = 128;

/// The time to pair two lists grows about as this power of either length.
const EXPONENT: f32 = 0.75;

/// A bit that a smaller share of a list has is not worth a pass over both lists.
const RAREST: f32 = 0.15;

/// That power of each share of a sample.
static COST: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|count| (count as f32 / SAMPLE as f32).powf(EXPONENT)));

/// How often each of the lowest 32 bits is set in [`SAMPLE`] signatures of a list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Popularity([u8; 32]);

impl Popularity {
    pub fn of(list: &[u64], kernels: Kernels) -> Self {
        Self(match list.len() / SAMPLE {
            0 => kernels
                .count_bits(list, 1)
                .map(|count| (usize::from(count) * SAMPLE / list.len().max(1)) as u8),
            step => kernels.count_bits(&list[..step * SAMPLE], step),
        })
    }

    /// The one of the `candidates` that leaves the least work, if this list is divided on it and
    /// those that have it meet only those of the `other` that lack it.
    ///
    /// It must rule out some pairs, and this list must have it in a share of at least `least`.
    pub fn best_bit(&self, other: &Self, candidates: u64, least: f32) -> Option<u64> {
        let (costs, least) = (&*COST, (SAMPLE as f32 * least.max(RAREST)) as u8);
        let cost = |count: u8| costs[usize::from(count)];
        let scores = crate::bits::ones(candidates as u32).map(|place| {
            let (here, there) = (self.0[place as usize], other.0[place as usize]);
            let work = cost(here) * cost(SAMPLE as u8 - there) + cost(SAMPLE as u8 - here);
            // Positive numbers are in the order of their bits.
            let score = work.to_bits() & !31 | place;
            if here >= least && there > 0 {
                score
            } else {
                u32::MAX
            }
        });
        let best = scores.min().filter(|&best| best < u32::MAX)?;
        Some(1 << (best & 31))
    }
}
