//! Software that stands in for boards and cables, in tests and benchmarks.

mod board;
mod cable;
mod intake;
mod supply;

pub use board::ModelBoard;
pub use cable::{Cable, Noise, Resettable};
pub use supply::Symptom;
