//! The gateware against independent answers, in both simulators.
//!
//! Tests that need Verilator are ignored by default; `tests/run.sh` runs them.

mod colours_engine;
mod colours_link;
mod engine;
mod link;
mod positions;
mod slices;
mod waveforms;
