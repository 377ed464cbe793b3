//! How fast each design and device is, and how that is known.

pub mod benchmark;
pub mod comparison;
pub mod score;
pub mod speed;
pub mod supply;
