//! The counter that runs use.

use std::sync::atomic::AtomicBool;

use super::lines::Lines;
use super::{MAX_N, Slices, plain};

/// One thread's memory for the colour product. Reuse it, for boards of any size.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Counter {}

impl Counter {
    /// A counter that has taken no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The count of some slices, or `None` soon after `cancel` is set.
    pub fn count(&mut self, slices: &Slices, cancel: &AtomicBool) -> Option<u64> {
        plain::count(slices, cancel)
    }
}

/// The most bytes that a [`Counter`] takes for boards of side `n`.
pub fn memory_needed(n: u8) -> usize {
    size_of::<u64>() << Lines::odd(n.min(MAX_N)).0
}

/// Whether this processor counts a board of side `n` sooner by colours than by the join.
pub fn is_faster_than_join(n: u8) -> bool {
    n > crate::join::MAX_N
}
