//! From gateware to a running board: Yosys, nextpnr, the shipped bitstreams and openFPGALoader.

pub mod bitstream;
pub mod flash;
pub mod flow;
pub mod limits;
pub mod manifest;
mod process;
mod recipe;
mod report;
pub mod search;
pub mod ship;
pub mod sources;
pub mod tools;
pub mod vivado;

pub use flash::reload;
