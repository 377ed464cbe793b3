//! Counts solutions by joining half boards, many at a time.
//!
//! A *split* says which columns the top half of the board uses, and for odd N where the middle
//! row's queen stands. Each half's placements are listed as *signatures*, the diagonals on which
//! they reach the other half. The solutions are the pairs of disjoint signatures.
//!
//! The method shares no search code and no partition with the [`coronal`](crate::coronal) one,
//! so each confirms the other.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//! use queens_puzzle::join::{Counter, DEFAULT_MEMORY, Image, Units};
//!
//! let units = Units::new(10)?;
//! let mut counter = Counter::new(10, DEFAULT_MEMORY)?;
//! let cancel = AtomicBool::new(false);
//! let total: Option<u64> = (0..units.count())
//!     .map(|index| counter.count(&units.get(index)?, Image::Original, &cancel))
//!     .sum();
//! assert_eq!(total, Some(724));
//! # Ok::<(), queens_puzzle::join::JoinError>(())
//! ```

mod block;
mod counter;
mod half;
mod kernels;
mod memory;
mod pairing;
mod popularity;
mod quadrants;
mod signature;
mod split;
mod tables;
mod units;

pub use counter::Counter;
pub use memory::{DEFAULT_MEMORY, memory_needed};
pub use split::Image;
pub use units::{Unit, Units};

/// The largest board that the join counts.
pub const MAX_N: u8 = 28;

/// Why a join cannot start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JoinError {
    /// The board is empty or too large.
    #[error("the join needs N from 1 to {MAX_N}, not {0}")]
    Side(u8),
    /// The memory limit is too low.
    #[error("the join needs at least {} MiB a thread for N = {n}", least.div_ceil(1 << 20))]
    Memory {
        /// The side of the board.
        n: u8,
        /// The lowest limit that would do, in bytes.
        least: usize,
    },
}

fn check_side(n: u8) -> Result<(), JoinError> {
    if (1..=MAX_N).contains(&n) {
        Ok(())
    } else {
        Err(JoinError::Side(n))
    }
}
