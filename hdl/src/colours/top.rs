//! Engines for the colour product behind the link, and alone.

use rust_hdl::prelude::*;

use super::engine::{Engine, Finding};
use super::record::Record;
use crate::circuit::{self, Circuit};
use crate::link::bus::Bus;
use crate::link::{self, Link, TopBitInverter};

link::station!(<>, finding);
link::array!(<>);
link::top!(<>);
circuit::top_circuit!(Pins, <>);

/// [`Top`], for the bytes of protocol version 2. They take three cycles more to arrive.
#[derive(LogicBlock)]
pub struct Pins {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub receive: Signal<In, bool>,
    pub transmit: Signal<Out, bool>,
    pub led: Signal<Out, bool>,
    inverter: TopBitInverter,
    core: Top,
}

impl Pins {
    pub fn new(core: Top, divider: usize) -> Self {
        Self {
            clock: Signal::default(),
            reset: Signal::default(),
            receive: Signal::default(),
            transmit: Signal::default(),
            led: Signal::default(),
            inverter: TopBitInverter::new(divider),
            core,
        }
    }
}

impl Logic for Pins {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, inverter, core);
        self.inverter.line.next = self.receive.val();
        self.core.reset.next = self.reset.val();
        self.core.receive.next = self.inverter.inverted.val();
        self.transmit.next = self.core.transmit.val();
        self.led.next = self.core.led.val();
    }
}

impl Circuit for Engine {
    fn inputs(&self) -> &'static [(&'static str, usize)] {
        circuit::ENGINE_INPUTS
    }

    fn outputs(&self) -> &'static [&'static str] {
        &["working", "finding"]
    }

    fn settle(&mut self, clock: bool, inputs: u32) -> u32 {
        self.clock.next = clock.into();
        (self.reset.next, self.load.next, self.step.next) = circuit::engine_inputs(inputs);
        circuit::settle(self);
        let Finding {
            failed,
            counts,
            amount,
        } = self.finding.val();
        u32::from(self.working.val())
            | u32::from(failed) << 1
            | u32::from(counts) << 2
            | amount.to_u32() << 3
    }

    fn block(&self) -> &dyn Block {
        self
    }

    fn verilog(&self) -> String {
        crate::verilog::generate(self)
    }
}
