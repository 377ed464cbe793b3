//! The design for the colour product. `docs/colours.md` explains the method and the engine.
//!
//! ```
//! let design = queens_hdl::colours::Design::for_simulation(12, 1);
//! let verilog = queens_hdl::Gateware::from(design).verilog()?;
//! assert!(verilog.contains("module top("));
//! # Ok::<(), queens_hdl::DesignError>(())
//! ```

mod chain;
mod control;
mod design;
mod engine;
#[doc(hidden)]
pub mod geometry;
mod lookahead;
mod order;
mod picker;
mod rank;
mod record;
mod rows;
mod search;
mod stack;
mod table;
mod top;
mod weigher;
mod words;

#[doc(hidden)]
pub use design::bare_engine;
pub use design::{Design, StuckBit};
pub use engine::{Engine, Finding};
