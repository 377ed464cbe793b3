//! Shares a thread's memory out among the join's buffers.

use super::{JoinError, check_side};

/// The usual limit for one thread, in bytes. Boards below N = 26 use less.
pub const DEFAULT_MEMORY: usize = 1 << 30;

/// Words of working space that pairing gets for each signature that a list holds.
const SCRATCH_PER_SIGNATURE: usize = 4;

/// Words for each signature that a list holds: both lists and the working space.
const WORDS_PER_SIGNATURE: usize = 2 + SCRATCH_PER_SIGNATURE;

/// Words for lookup tables and lists of row sets, whatever the board.
const FIXED_WORDS: usize = 1 << 16;

/// The most bytes that one thread uses under `limit`, or an error if that is too little.
///
/// A limit below what the board could use costs time: long lists are then made in parts.
pub fn memory_needed(n: u8, limit: usize) -> Result<usize, JoinError> {
    Budget::new(n, limit).map(|budget| budget.words(n) * size_of::<u64>())
}

/// The sizes of a counter's buffers, in 64-bit words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    /// For each half's signatures.
    pub list: usize,
    /// For placements of quadrants that may be needed again.
    pub cache: usize,
    /// Whether to divide lists that do not fit. Each part is made from all of the quadrants, which
    /// very small parts do not repay.
    pub divides: bool,
}

impl Budget {
    pub fn new(n: u8, limit: usize) -> Result<Self, JoinError> {
        check_side(n)?;
        let least = Self {
            list: longest_quadrant(n),
            cache: longest_quadrant(n),
            divides: false,
        };
        let Some(spare) = (limit / size_of::<u64>()).checked_sub(least.words(n)) else {
            return Err(JoinError::Memory {
                n,
                least: least.words(n) * size_of::<u64>(),
            });
        };
        // More than these would go unused: they follow the growth of the lists with the board.
        let half = usize::from(n / 2);
        let useful_cache = 1 << (3 * half).saturating_sub(6).min(24);
        let useful_list = 1 << (5 * half / 2).saturating_sub(6);
        let cache = (spare / 3).min(useful_cache);
        let list = ((spare - cache) / WORDS_PER_SIGNATURE).min(useful_list);
        Ok(Self {
            list: least.list + list,
            cache: least.cache + cache,
            divides: list >= 2 * least.list,
        })
    }

    pub fn scratch(&self) -> usize {
        SCRATCH_PER_SIGNATURE * self.list
    }

    fn words(&self, n: u8) -> usize {
        // Each half copies two quadrants, and the cache builds one, in vectors that double.
        let quadrants = 10 * longest_quadrant(n);
        WORDS_PER_SIGNATURE * self.list + self.cache + quadrants + FIXED_WORDS
    }
}

/// Room for the placements of a quadrant on given rows and columns. For N = 28, the full
/// quadrant has 365,596.
fn longest_quadrant(n: u8) -> usize {
    1 << (2 * (n / 2).max(10) - 9)
}
