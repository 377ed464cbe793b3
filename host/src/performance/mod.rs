//! How fast each design and device is, and how that is known.

pub mod benchmark;
pub mod comparison;
pub mod speed;
pub mod supply;
pub mod tally;
