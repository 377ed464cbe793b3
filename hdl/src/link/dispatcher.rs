//! The head of the bus.

use queens_protocol::layout::{ANY_ENGINE, DIGIT_BITS, UNIT_HEADER_BYTES};
use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::bus::{Bus, COUNT_START, OVERFLOW_BIT, RECORD_BITS, STEP_CYCLES};
use crate::delay::Delay;

// The logic below counts a round as 14 digits, and holds a load step for two of them.
const _: () = assert!(RECORD_BITS == 14 * DIGIT_BITS && STEP_CYCLES == 2 * DIGIT_BITS);
const _: () = assert!(COUNT_START == 2 * DIGIT_BITS && OVERFLOW_BIT == 9 * DIGIT_BITS - 1);
// A queued unit lacks its first byte: sequence, engine, two digits of tag, then masks.
const _: () = assert!(UNIT_HEADER_BYTES == 5);

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Visit {
    /// Move on to the next station.
    Travel,
    /// Offer to collect its record.
    Ask,
    /// Let the question go round the bus.
    Listen,
    /// Give it the tag.
    Open,
    /// Give it the digits.
    Load,
}

/// Visits the stations in turn. It collects a finished record if there is room for one, and
/// gives a free engine the unit at the head of the queue.
///
/// A visit takes three rounds, or four on a long bus, and loading D digits `2D / 7 + 1` more.
/// `reset` must last until it has been round the bus, and at least a round.
#[derive(LogicBlock, SmartDefault)]
pub struct Dispatcher {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub active_engines: Signal<In, Bits<7>>,
    pub unit_waiting: Signal<In, bool>,
    /// Which digit of that unit to read. It arrives as `digit` two cycles later.
    pub offset: Signal<Out, Bits<5>>,
    pub digit: Signal<In, Bits<7>>,
    /// High for one cycle when the unit has been read.
    pub unit_taken: Signal<Out, bool>,
    /// The collector can take a record.
    pub has_room: Signal<In, bool>,
    pub outgoing: Signal<Out, Bus>,
    pub returned: Signal<In, Bus>,
    #[default(crate::constant(0))]
    last_engine: Constant<Bits<7>>,
    #[default(crate::constant(0))]
    last_step: Constant<Bits<6>>,
    #[default(crate::constant(ANY_ENGINE.into()))]
    any_engine: Constant<Bits<7>>,
    phase_bit: DFF<Bits<3>>,
    phase_digit: DFF<Bits<4>>,
    digit_end: DFF<bool>,
    round_end: DFF<bool>,
    visit: DFF<Visit>,
    engine: DFF<Bits<7>>,
    collecting: DFF<bool>,
    answered: DFF<bool>,
    idle: DFF<bool>,
    allowed: DFF<bool>,
    suits: DFF<bool>,
    step: DFF<Bits<6>>,
    at_last_step: DFF<bool>,
    taken: DFF<bool>,
    /// These wait for the queue's digit.
    #[default(Delay::new(2))]
    early: Delay<Bus>,
    #[default(Delay::new(2))]
    tag_bit: Delay<Bits<3>>,
    #[default(Delay::new(2))]
    in_tag: Delay<bool>,
    tag_digit: Signal<Local, Bits<8>>,
    step_index: Signal<Local, Bits<6>>,
    bus: DFF<Bus>,
}

impl Dispatcher {
    pub fn new(digits: usize, engines: usize) -> Self {
        Self {
            last_engine: crate::constant(engines - 1),
            last_step: crate::constant(2 * digits - 2),
            ..Self::default()
        }
    }
}

impl Logic for Dispatcher {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            phase_digit,
            visit,
            engine,
            collecting,
            answered,
            idle,
            step
        );
        clock!(
            self,
            clock,
            phase_bit,
            digit_end,
            round_end,
            allowed,
            suits,
            at_last_step,
            taken
        );
        clock!(self, clock, early, tag_bit, in_tag, bus);

        self.phase_bit.d.next = self.phase_bit.q.val() + 1;
        self.digit_end.d.next = self.phase_bit.q.val() == 5;
        self.round_end.d.next = (self.phase_bit.q.val() == 5) && (self.phase_digit.q.val() == 13);
        if self.digit_end.q.val() {
            self.phase_bit.d.next = 0.into();
            self.phase_digit.d.next = self.phase_digit.q.val() + 1;
        }
        if self.round_end.q.val() {
            self.phase_digit.d.next = 0.into();
        }

        // A unit's digits are in the queue long before it counts as waiting.
        self.allowed.d.next =
            self.unit_waiting.val() && (self.engine.q.val() < self.active_engines.val());
        self.suits.d.next = (self.digit.val() == self.any_engine.val())
            || (self.digit.val() == self.engine.q.val());
        self.at_last_step.d.next = self.step.q.val() == self.last_step.val();
        if self.returned.val().round_end && self.returned.val().ask {
            self.answered.d.next = true;
            self.idle.d.next = self.returned.val().idle;
        }

        self.taken.d.next = false;
        self.offset.next = 1.into();
        match self.visit.q.val() {
            Visit::Travel => {
                if self.round_end.q.val() {
                    self.visit.d.next = Visit::Ask;
                    self.collecting.d.next = self.has_room.val();
                    self.answered.d.next = false;
                    self.engine.d.next = self.engine.q.val() + 1;
                    if self.engine.q.val() == self.last_engine.val() {
                        self.engine.d.next = 0.into();
                    }
                }
            }
            Visit::Ask => {
                if self.round_end.q.val() {
                    self.visit.d.next = Visit::Listen;
                    self.collecting.d.next = false;
                }
            }
            Visit::Listen => {
                if self.round_end.q.val() && self.answered.q.val() {
                    self.visit.d.next = Visit::Travel;
                    if self.idle.q.val() && self.allowed.q.val() && self.suits.q.val() {
                        self.visit.d.next = Visit::Open;
                    }
                }
            }
            Visit::Open => {
                self.offset.next = bits::<5>(2) + self.phase_digit.q.val().get_bit(0);
                if self.round_end.q.val() {
                    self.visit.d.next = Visit::Load;
                }
            }
            Visit::Load => {
                self.offset.next = self.step.q.val().get_bits::<5>(1) + 4;
                if self.digit_end.q.val() && self.phase_digit.q.val().get_bit(0) {
                    self.step.d.next = self.step.q.val() + 1;
                    if self.at_last_step.q.val() {
                        self.visit.d.next = Visit::Travel;
                        self.step.d.next = 0.into();
                        self.taken.d.next = true;
                    }
                }
            }
            _ => self.visit.d.next = Visit::Travel,
        }
        if self.reset.val() {
            self.visit.d.next = Visit::Travel;
            self.step.d.next = 0.into();
            self.collecting.d.next = false;
            self.engine.d.next = self.last_engine.val();
        }
        self.unit_taken.next = self.taken.q.val();

        self.early.d.next.reset = self.reset.val();
        self.early.d.next.count_next = self.digit_end.q.val() && (self.phase_digit.q.val() == 1);
        self.early.d.next.overflow = self.digit_end.q.val() && (self.phase_digit.q.val() == 8);
        self.early.d.next.round_end = self.round_end.q.val();
        self.early.d.next.engine = self.engine.q.val();
        self.early.d.next.ask = self.visit.q.val() == Visit::Ask;
        self.early.d.next.collect = self.collecting.q.val();
        self.early.d.next.open = self.visit.q.val() == Visit::Open;
        self.early.d.next.load =
            (self.visit.q.val() == Visit::Open) || (self.visit.q.val() == Visit::Load);
        self.early.d.next.step_index = self.step.q.val();
        self.early.d.next.step_bits = 0.into();
        self.early.d.next.serial = false;
        self.early.d.next.idle = false;
        self.early.d.next.record = false;
        self.tag_bit.d.next = self.phase_bit.q.val();
        self.in_tag.d.next = self.phase_digit.q.val() < 2;

        self.tag_digit.next = bit_cast::<8, 7>(self.digit.val());
        self.bus.d.next = self.early.q.val();
        self.bus.d.next.serial =
            self.in_tag.q.val() && self.tag_digit.val().get_bit(self.tag_bit.q.val().index());
        self.step_index.next = self.early.q.val().step_index;
        self.bus.d.next.step_bits = self.digit.val().get_bits::<4>(0);
        if self.step_index.val().get_bit(0) {
            self.bus.d.next.step_bits =
                (self.digit.val().get_bits::<4>(0) & 3) | (self.digit.val().get_bits::<4>(2) & 12);
        }
        self.outgoing.next = self.bus.q.val();
    }
}
