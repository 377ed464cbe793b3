//! Coronal engines behind the link, and alone.

use rust_hdl::prelude::*;

use super::engine::Engine;
use super::record::Record;
use crate::circuit::{self, Circuit};
use crate::link::bus::Bus;
use crate::link::{self, Link};

link::station!(<M, D>, solution);
link::array!(<M, D>);
link::top!(<M, D>);
circuit::top_circuit!(Top, <M, D>);

impl<const M: usize, const D: usize> Circuit for Engine<M, D> {
    fn inputs(&self) -> &'static [(&'static str, usize)] {
        circuit::ENGINE_INPUTS
    }

    fn outputs(&self) -> &'static [&'static str] {
        &["solution", "working"]
    }

    fn settle(&mut self, clock: bool, inputs: u32) -> u32 {
        self.clock.next = clock.into();
        (self.reset.next, self.load.next, self.step.next) = circuit::engine_inputs(inputs);
        circuit::settle(self);
        u32::from(self.solution.val()) | u32::from(self.working.val()) << 1
    }

    fn block(&self) -> &dyn Block {
        self
    }

    fn verilog(&self) -> String {
        crate::verilog::generate(self)
    }
}
