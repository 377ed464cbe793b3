//! An engine's counters.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::engine::Finding;
use crate::delay::Delay;
use crate::link::bus::{Bus, RECORD_BITS};

/// Wide enough for the amounts of one round.
const TOTAL_BITS: usize = 26;

/// Holds a unit's tag, count and duration in a shift register that goes round once a round,
/// through a one-bit adder. Each round adds the growth of a running total, which is
/// cheaper than clearing one.
///
/// A finding reaches the record by the end of the next round. There is no reset: `open`
/// replaces the record.
#[derive(LogicBlock, SmartDefault)]
pub struct Record {
    pub clock: Signal<In, Clock>,
    pub bus: Signal<In, Bus>,
    /// Take this round's bits from the bus.
    pub open: Signal<In, bool>,
    /// Count this round.
    pub busy: Signal<In, bool>,
    pub finding: Signal<In, Finding>,
    /// The bit whose turn it is.
    pub serial: Signal<Out, bool>,
    #[default(crate::constant(RECORD_BITS - 1))]
    top_bit: Constant<Bits<7>>,
    ring: DFF<Bits<RECORD_BITS>>,
    total: DFF<Bits<TOTAL_BITS>>,
    /// The total when the count came by, and the time before, a bit at a time.
    latest: DFF<Bits<TOTAL_BITS>>,
    previous: DFF<Bits<TOTAL_BITS>>,
    subtracting: DFF<bool>,
    #[default(Delay::new(TOTAL_BITS))]
    subtracted: Delay<bool>,
    borrow: DFF<bool>,
    differs: Signal<Local, bool>,
    growth: Signal<Local, bool>,
    carry: DFF<bool>,
    sum: Signal<Local, bool>,
}

impl Logic for Record {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, total, previous);
        clock!(
            self,
            clock,
            ring,
            latest,
            subtracting,
            subtracted,
            borrow,
            carry
        );
        self.serial.next = self.ring.q.val().get_bit(0);
        if self.finding.val().counts {
            self.total.d.next = self.total.q.val() + bit_cast::<26, 19>(self.finding.val().amount);
        }
        self.latest.d.next = self.latest.q.val() >> 1;
        if self.bus.val().count_next {
            self.latest.d.next = self.total.q.val();
        }
        self.subtracted.d.next = self.bus.val().count_next;
        self.subtracting.d.next =
            self.bus.val().count_next || (self.subtracting.q.val() && !self.subtracted.q.val());
        self.differs.next = self.latest.q.val().get_bit(0) ^ self.previous.q.val().get_bit(0);
        self.growth.next = self.subtracting.q.val() && (self.differs.val() ^ self.borrow.q.val());
        self.borrow.d.next = false;
        if self.subtracting.q.val() {
            self.previous.d.next =
                (self.previous.q.val() >> 1).replace_bit(25, self.latest.q.val().get_bit(0));
            self.borrow.d.next = self.borrow.q.val();
            if self.differs.val() {
                self.borrow.d.next = self.previous.q.val().get_bit(0);
            }
        }

        self.sum.next = self.serial.val() ^ self.growth.val() ^ self.carry.q.val();
        self.carry.d.next = (self.serial.val() && self.growth.val())
            || (self.carry.q.val() && (self.serial.val() || self.growth.val()));
        if self.bus.val().overflow {
            // A failure or a carry out of the count sticks here, and a new carry adds this round.
            self.sum.next = self.serial.val() || self.carry.q.val() || self.finding.val().failed;
            self.carry.d.next = self.busy.val();
        }
        if self.bus.val().round_end {
            self.carry.d.next = false;
        }
        if self.open.val() {
            self.sum.next = self.bus.val().serial;
        }
        self.ring.d.next =
            (self.ring.q.val() >> 1).replace_bit(self.top_bit.val().index(), self.sum.val());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::bus::{COUNT_START, OVERFLOW_BIT};

    const LARGEST: u64 = (1 << 19) - 1;

    /// The count and the overflow flag after a round of the largest amounts.
    fn after_a_full_round(count: u128) -> (u128, bool) {
        let mut record = Record::default();
        let mut seen = 0;
        for round in 0..4 {
            seen = 0;
            for cycle in 0..RECORD_BITS {
                record.open.next = round == 0;
                record.finding.next.counts = round == 1;
                record.finding.next.amount = LARGEST.into();
                record.bus.next = Bus {
                    count_next: cycle + 1 == COUNT_START,
                    overflow: cycle == OVERFLOW_BIT,
                    round_end: cycle + 1 == RECORD_BITS,
                    serial: count << COUNT_START >> cycle & 1 == 1,
                    ..Bus::default()
                };
                seen |= u128::from(record.serial.val()) << cycle;
                for level in [false, true] {
                    record.clock.next = level.into();
                    assert!(simulate(&mut record, 100));
                }
            }
        }
        (
            (seen % (1 << OVERFLOW_BIT)) >> COUNT_START,
            seen >> OVERFLOW_BIT & 1 == 1,
        )
    }

    #[test]
    fn counts_up_to_48_bits_and_flags_one_more() {
        let (round, most) = (u128::from(LARGEST) * RECORD_BITS as u128, (1 << 48) - 1);
        assert_eq!(after_a_full_round(0), (round, false));
        assert_eq!(after_a_full_round(most - round), (most, false));
        assert_eq!(after_a_full_round(most - round + 1), (0, true));
    }
}
