//! Frames from the host.

use queens_protocol::layout::{CRC_BYTES, KIND_RESET, KIND_UNIT, RESET_BYTES, unit_bytes};
use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::checksum::Checksum;

/// Checks frames, and passes their digits on as they come. They count only when `unit` or
/// `restart` follows; each of those, and `error`, is high for one cycle.
///
/// Takes a byte at most once in ten cycles, and `data` must hold for four. A start byte begins
/// afresh, so there is no reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Intake {
    pub clock: Signal<In, Clock>,
    pub data: Signal<In, Bits<8>>,
    pub valid: Signal<In, bool>,
    /// `data` is digit number `offset` of a unit.
    pub store: Signal<Out, bool>,
    pub offset: Signal<Out, Bits<5>>,
    pub unit: Signal<Out, bool>,
    pub restart: Signal<Out, bool>,
    /// The three digits of the last reset.
    pub settings: Signal<Out, Bits<21>>,
    /// A frame was cut short or failed its CRC.
    pub error: Signal<Out, bool>,
    #[default(crate::constant(KIND_RESET.into()))]
    kind_reset: Constant<Bits<8>>,
    #[default(crate::constant(KIND_UNIT.into()))]
    kind_unit: Constant<Bits<8>>,
    #[default(crate::constant(RESET_BYTES - 2))]
    last_reset_digit: Constant<Bits<5>>,
    #[default(crate::constant(0))]
    last_unit_digit: Constant<Bits<5>>,
    #[default(crate::constant(CRC_BYTES - 1))]
    last_check_digit: Constant<Bits<5>>,
    checksum: Checksum,
    // A byte is classified in one cycle and acted on in the next.
    starts: DFF<bool>,
    continues: DFF<bool>,
    starts_unit: DFF<bool>,
    starts_reset: DFF<bool>,
    agrees: DFF<bool>,
    at_end: DFF<bool>,
    in_frame: DFF<bool>,
    is_unit: DFF<bool>,
    checking: DFF<bool>,
    position: DFF<Bits<5>>,
    digits: DFF<Bits<21>>,
    complete: DFF<bool>,
    damaged: DFF<bool>,
}

impl Intake {
    pub fn new(digits: u8) -> Self {
        Self {
            last_unit_digit: crate::constant(unit_bytes(digits) - 2),
            ..Self::default()
        }
    }
}

impl Logic for Intake {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_frame, is_unit, checking, position, digits);
        clock!(
            self,
            clock,
            checksum,
            starts,
            continues,
            starts_unit,
            starts_reset,
            agrees
        );
        clock!(self, clock, at_end, complete, damaged);
        self.checksum.step.next = self.valid.val();
        self.checksum.data.next = self.data.val();
        self.checksum.checking.next = self.checking.q.val();
        self.starts.d.next = self.valid.val() && self.data.val().get_bit(7);
        self.continues.d.next =
            self.valid.val() && !self.data.val().get_bit(7) && self.in_frame.q.val();
        self.starts_unit.d.next = self.data.val() == self.kind_unit.val();
        self.starts_reset.d.next = self.data.val() == self.kind_reset.val();
        self.agrees.d.next = self.data.val().get_bits::<7>(0) == self.checksum.digit.val();
        if self.checking.q.val() {
            self.at_end.d.next = self.position.q.val() == self.last_check_digit.val();
        } else if self.is_unit.q.val() {
            self.at_end.d.next = self.position.q.val() == self.last_unit_digit.val();
        } else {
            self.at_end.d.next = self.position.q.val() == self.last_reset_digit.val();
        }

        self.complete.d.next = false;
        self.damaged.d.next = false;
        if self.starts.q.val() {
            self.damaged.d.next = self.in_frame.q.val();
            self.in_frame.d.next = self.starts_unit.q.val() || self.starts_reset.q.val();
            self.is_unit.d.next = self.starts_unit.q.val();
            self.checking.d.next = false;
            self.position.d.next = 0.into();
        }
        if self.continues.q.val() {
            self.position.d.next = self.position.q.val() + 1;
            if self.at_end.q.val() {
                self.position.d.next = 0.into();
                self.checking.d.next = true;
            }
            if self.checking.q.val() {
                self.in_frame.d.next = self.agrees.q.val() && !self.at_end.q.val();
                self.complete.d.next = self.agrees.q.val() && self.at_end.q.val();
                self.damaged.d.next = !self.agrees.q.val();
            } else {
                self.digits.d.next =
                    (self.digits.q.val() >> 7) | (bit_cast::<21, 8>(self.data.val()) << 14);
            }
        }

        self.store.next = self.continues.q.val() && self.is_unit.q.val() && !self.checking.q.val();
        self.offset.next = self.position.q.val();
        self.unit.next = self.complete.q.val() && self.is_unit.q.val();
        self.restart.next = self.complete.q.val() && !self.is_unit.q.val();
        self.settings.next = self.digits.q.val();
        self.error.next = self.damaged.q.val();
    }
}
