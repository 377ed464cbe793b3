//! The tail of the bus.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::bus::{Bus, RECORD_BITS};

/// Holds one record while the UART sends it, so that its engine can start again at once.
///
/// `full` rises when a record has come in, and falls on `sent` or `reset`. `advance` brings up
/// the next digit within eight cycles.
#[derive(LogicBlock, SmartDefault)]
pub struct Collector {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub returned: Signal<In, Bus>,
    pub full: Signal<Out, bool>,
    pub engine: Signal<Out, Bits<7>>,
    pub digit: Signal<Out, Bits<7>>,
    pub advance: Signal<In, bool>,
    pub sent: Signal<In, bool>,
    #[default(crate::constant(RECORD_BITS - 1))]
    top_bit: Constant<Bits<7>>,
    record: DFF<Bits<RECORD_BITS>>,
    shifting: DFF<bool>,
    serial: DFF<bool>,
    shifts_left: DFF<Bits<3>>,
    source: DFF<Bits<7>>,
    holding: DFF<bool>,
}

impl Logic for Collector {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, record, shifts_left, source, holding);
        clock!(self, clock, shifting, serial);
        self.shifting.d.next = self.returned.val().record || self.shifts_left.q.val().any();
        self.serial.d.next = self.returned.val().serial;
        if self.shifting.q.val() {
            self.record.d.next = (self.record.q.val() >> 1)
                .replace_bit(self.top_bit.val().index(), self.serial.q.val());
        }
        if self.advance.val() {
            self.shifts_left.d.next = 7.into();
        } else if self.shifts_left.q.val().any() {
            self.shifts_left.d.next = self.shifts_left.q.val() - 1;
        }
        if self.returned.val().record {
            self.source.d.next = self.returned.val().engine;
            self.holding.d.next = self.returned.val().round_end;
        }
        if self.sent.val() || self.reset.val() {
            self.holding.d.next = false;
        }
        self.full.next = self.holding.q.val();
        self.engine.next = self.source.q.val();
        self.digit.next = self.record.q.val().get_bits::<7>(0);
    }
}
