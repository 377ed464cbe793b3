//! Blocks of any size behind one interface, for simulators.

use rust_hdl::prelude::*;

use crate::link::bus::LoadStep;

/// A block with its inputs packed into one word and its outputs into another, each port in the
/// order of the lists and from the lowest bit.
pub trait Circuit: Send {
    /// The names and widths of the inputs, but for `clock`.
    fn inputs(&self) -> &'static [(&'static str, usize)];
    /// The names of the outputs. All but the last are of one bit.
    fn outputs(&self) -> &'static [&'static str];
    /// Sets the clock and the inputs, lets the logic settle, and returns the outputs.
    fn settle(&mut self, clock: bool, inputs: u32) -> u32;
    /// The block, for waveforms.
    fn block(&self) -> &dyn Block;
    /// The Verilog, whose outermost module is `top`.
    fn verilog(&self) -> String;
}

/// Far more than the longest path through the hierarchy needs.
const MAX_PASSES: usize = 200;

pub fn connected(mut circuit: impl Circuit + Block + 'static) -> Box<dyn Circuit> {
    circuit.connect_all();
    Box::new(circuit)
}

pub fn settle(block: &mut impl Block) {
    assert!(
        simulate(block, MAX_PASSES),
        "the gateware has a combinational loop"
    );
}

/// The inputs of a bare engine of either design.
pub const ENGINE_INPUTS: &[(&str, usize)] = &[("reset", 1), ("load", 1), ("step", 10)];

/// Unpacks [`ENGINE_INPUTS`].
pub fn engine_inputs(inputs: u32) -> (bool, bool, LoadStep) {
    let bit = |place: u32| inputs >> place & 1 != 0;
    let step = LoadStep {
        index: u64::from(inputs >> 2 & 63).into(),
        row: bit(8),
        column: bit(9),
        sum: bit(10),
        difference: bit(11),
    };
    (bit(0), bit(1), step)
}

/// Implements [`Circuit`] for a top level with these const generics.
macro_rules! top_circuit {
    ($top:ident, <$($size:ident),*>) => {
        impl<$(const $size: usize),*> $crate::circuit::Circuit for $top<$($size),*> {
            fn inputs(&self) -> &'static [(&'static str, usize)] {
                &[("receive", 1), ("reset", 1)]
            }

            fn outputs(&self) -> &'static [&'static str] {
                &["transmit", "led"]
            }

            fn settle(&mut self, clock: bool, inputs: u32) -> u32 {
                self.clock.next = clock.into();
                self.receive.next = inputs & 1 != 0;
                self.reset.next = inputs & 2 != 0;
                $crate::circuit::settle(self);
                u32::from(self.transmit.val()) | u32::from(self.led.val()) << 1
            }

            fn block(&self) -> &dyn Block {
                self
            }

            fn verilog(&self) -> String {
                $crate::verilog::generate(self)
            }
        }
    };
}
pub(crate) use top_circuit;
