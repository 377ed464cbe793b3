//! The steps of a unit.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use crate::delay::Delay;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Idle,
    Load,
    /// Try the next mask of odd rows...
    Examine,
    /// ...and see whether it is a slice that counts.
    Decide,
    /// Empty the table of whatever a reset left in it.
    Wipe,
    /// These six steps run for one colour, and then for the other.
    FreeRows,
    FixedRows,
    Columns,
    TeachThird,
    TeachSecond,
    List,
    /// Empty the table, and check its sum.
    Sweep,
}

/// What the unit's lines are being read for.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Pass {
    pub tick: Bits<4>,
    pub examines: bool,
    pub free_rows: bool,
    pub fixed_rows: bool,
    pub columns: bool,
}

/// What the search is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Listing {
    /// High for one cycle.
    pub start: bool,
    pub is_light: bool,
    pub teaches_third: bool,
    pub teaches_second: bool,
}

/// What the table is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Duty {
    pub filling: bool,
    pub reading: bool,
    /// High for one cycle.
    pub sweep: bool,
    pub checked: bool,
}

/// Each step lasts until `busy` has been low for 16 cycles, which is longer than any gap in the
/// pipeline, and is one pass over the unit's lines. Outputs lag the step by a cycle, and pulses
/// come in its fourth. `reset`, `overflow` or a failed check end the unit at once.
#[derive(LogicBlock, SmartDefault)]
pub struct Control {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub load: Signal<In, bool>,
    pub busy: Signal<In, bool>,
    pub is_slice: Signal<In, bool>,
    pub is_last: Signal<In, bool>,
    pub light_first: Signal<In, bool>,
    pub unsound: Signal<In, bool>,
    pub overflow: Signal<In, bool>,
    /// No unit is being counted.
    pub clear: Signal<Out, bool>,
    pub working: Signal<Out, bool>,
    /// The unit's count is void. Stays until the next load.
    pub failed: Signal<Out, bool>,
    pub pass: Signal<Out, Pass>,
    pub listing: Signal<Out, Listing>,
    pub duty: Signal<Out, Duty>,
    step: DFF<Step>,
    tick: DFF<Bits<4>>,
    was_busy: DFF<bool>,
    /// The step's last cycle.
    ending: DFF<bool>,
    #[default(Delay::new(3))]
    begun: Delay<bool>,
    is_second: DFF<bool>,
    is_wiped: DFF<bool>,
    has_failed: DFF<bool>,
    /// Inverted, so that it powers up clear.
    counting: DFF<bool>,
    has_unit: DFF<bool>,
    held_pass: DFF<Pass>,
    held_listing: DFF<Listing>,
    held_duty: DFF<Duty>,
}

impl Logic for Control {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, is_second, is_wiped, has_failed);
        clock!(
            self, clock, tick, was_busy, ending, begun, counting, has_unit
        );
        clock!(self, clock, held_pass, held_listing, held_duty);
        self.was_busy.d.next = self.busy.val();
        self.tick.d.next = self.tick.q.val() + 1;
        self.ending.d.next = self.tick.q.val() == 14;
        if self.was_busy.q.val()
            || (self.step.q.val() == Step::Idle)
            || (self.step.q.val() == Step::Load)
        {
            self.tick.d.next = 0.into();
            self.ending.d.next = false;
        }
        self.begun.d.next = self.ending.q.val();

        if self.ending.q.val() {
            match self.step.q.val() {
                Step::Examine => self.step.d.next = Step::Decide,
                Step::Decide => {
                    if self.is_slice.val() && self.is_wiped.q.val() {
                        self.step.d.next = Step::FreeRows;
                    } else if self.is_slice.val() {
                        self.step.d.next = Step::Wipe;
                    } else if self.is_last.val() {
                        self.step.d.next = Step::Idle;
                    } else {
                        self.step.d.next = Step::Examine;
                    }
                }
                Step::Wipe => {
                    self.step.d.next = Step::FreeRows;
                    self.is_wiped.d.next = true;
                }
                Step::FreeRows => self.step.d.next = Step::FixedRows,
                Step::FixedRows => self.step.d.next = Step::Columns,
                Step::Columns => self.step.d.next = Step::TeachThird,
                Step::TeachThird => self.step.d.next = Step::TeachSecond,
                Step::TeachSecond => self.step.d.next = Step::List,
                Step::List => {
                    self.is_second.d.next = !self.is_second.q.val();
                    self.step.d.next = Step::FreeRows;
                    if self.is_second.q.val() {
                        self.step.d.next = Step::Sweep;
                    }
                }
                Step::Sweep => {
                    self.has_failed.d.next = self.unsound.val();
                    self.step.d.next = Step::Examine;
                    if self.unsound.val() || self.is_last.val() {
                        self.step.d.next = Step::Idle;
                    }
                }
                _ => self.step.d.next = Step::Idle,
            }
        }
        if self.step.q.val() == Step::Load {
            self.step.d.next = Step::Examine;
            self.is_second.d.next = false;
            self.is_wiped.d.next = false;
            self.has_failed.d.next = false;
        }
        if self.overflow.val() {
            self.has_failed.d.next = true;
        }
        if self.load.val() {
            self.step.d.next = Step::Load;
        } else if self.reset.val() || self.overflow.val() {
            self.step.d.next = Step::Idle;
        }

        self.has_unit.d.next = self.step.q.val() != Step::Idle;
        self.counting.d.next =
            (self.step.q.val() != Step::Idle) && (self.step.q.val() != Step::Load);
        self.held_pass.d.next.tick = self.tick.q.val();
        self.held_pass.d.next.examines = self.step.q.val() == Step::Examine;
        self.held_pass.d.next.free_rows = self.step.q.val() == Step::FreeRows;
        self.held_pass.d.next.fixed_rows = self.step.q.val() == Step::FixedRows;
        self.held_pass.d.next.columns = self.step.q.val() == Step::Columns;
        self.held_listing.d.next.start = self.begun.q.val()
            && ((self.step.q.val() == Step::TeachThird)
                || (self.step.q.val() == Step::TeachSecond)
                || (self.step.q.val() == Step::List));
        self.held_listing.d.next.is_light = self.is_second.q.val() ^ self.light_first.val();
        self.held_listing.d.next.teaches_third = self.step.q.val() == Step::TeachThird;
        self.held_listing.d.next.teaches_second = self.step.q.val() == Step::TeachSecond;
        self.held_duty.d.next.filling =
            (self.step.q.val() == Step::List) && !self.is_second.q.val();
        self.held_duty.d.next.reading = (self.step.q.val() == Step::List) && self.is_second.q.val();
        self.held_duty.d.next.sweep = self.begun.q.val()
            && ((self.step.q.val() == Step::Wipe) || (self.step.q.val() == Step::Sweep));
        self.held_duty.d.next.checked = self.is_wiped.q.val();
        self.clear.next = !self.counting.q.val();
        self.working.next = self.has_unit.q.val();
        self.failed.next = self.has_failed.q.val();
        self.pass.next = self.held_pass.q.val();
        self.listing.next = self.held_listing.q.val();
        self.duty.next = self.held_duty.q.val();
    }
}
