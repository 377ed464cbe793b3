//! Reads and prints the boards of the single-board commands.

mod counting;
mod input;
mod output;
mod svg;

pub use counting::count_on_devices;
pub use input::Notation;
pub use output::{Format, print_found, write_placement};
