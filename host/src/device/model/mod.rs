//! Software that stands in for boards and cables, in tests and benchmarks. No command uses it.

mod board;
mod cable;
mod intake;
mod supply;

pub use board::{Behaviour, ModelBoard};
pub use cable::{Cable, Noise, Resettable};
pub use supply::Symptom;
