//! An engine's counters.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use crate::link::bus::{Bus, RECORD_BITS};

/// Holds a unit's tag, count and duration in a shift register that goes round once a round,
/// through a one-bit adder. That takes a handful of LUTs, and reading it out takes none.
///
/// A solution reaches the record by the end of the next round. There is no reset: `open`
/// replaces the record.
#[derive(LogicBlock, SmartDefault)]
pub struct Record {
    pub clock: Signal<In, Clock>,
    pub bus: Signal<In, Bus>,
    /// Take this round's bits from the bus.
    pub open: Signal<In, bool>,
    /// Count this round.
    pub busy: Signal<In, bool>,
    pub solution: Signal<In, bool>,
    /// The bit whose turn it is.
    pub serial: Signal<Out, bool>,
    #[default(crate::constant(RECORD_BITS - 1))]
    top_bit: Constant<Bits<7>>,
    ring: DFF<Bits<RECORD_BITS>>,
    /// Solutions since the count last came by: one a cycle at most, so under 128.
    recent: DFF<Bits<7>>,
    addend: DFF<Bits<7>>,
    carry: DFF<bool>,
    sum: Signal<Local, bool>,
}

impl Logic for Record {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ring, recent, addend, carry);
        self.serial.next = self.ring.q.val().get_bit(0);
        self.recent.d.next = self.recent.q.val() + self.solution.val();
        self.addend.d.next = self.addend.q.val() >> 1;
        if self.bus.val().count_next {
            self.recent.d.next = bits::<7>(0) + self.solution.val();
            self.addend.d.next = self.recent.q.val();
        }

        self.sum.next = self.serial.val() ^ self.addend.q.val().get_bit(0) ^ self.carry.q.val();
        self.carry.d.next = (self.serial.val() && self.addend.q.val().get_bit(0))
            || (self.carry.q.val() && (self.serial.val() || self.addend.q.val().get_bit(0)));
        if self.bus.val().overflow {
            // A carry out of the count sticks here, and a new one adds this round to the rounds.
            self.sum.next = self.serial.val() || self.carry.q.val();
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

    /// Runs a round, offering `bits` on the bus, and returns the bits that came by.
    fn round(record: &mut Record, bits: Option<u128>, solutions: usize) -> u128 {
        let mut seen = 0;
        for cycle in 0..RECORD_BITS {
            record.open.next = bits.is_some();
            record.solution.next = cycle < solutions;
            record.bus.next = Bus {
                count_next: cycle + 1 == COUNT_START,
                overflow: cycle == OVERFLOW_BIT,
                round_end: cycle + 1 == RECORD_BITS,
                serial: bits.unwrap_or(0) >> cycle & 1 == 1,
                ..Bus::default()
            };
            for level in [false, true] {
                seen |= u128::from(!level && record.serial.val()) << cycle;
                record.clock.next = level.into();
                assert!(simulate(record, 100));
            }
        }
        seen
    }

    /// The tag, count, overflow flag and rounds after some rounds of solutions.
    fn after(count: u128, rounds: u128, solutions: &[usize]) -> (u128, u128, bool, u128) {
        let mut record = Record::default();
        round(
            &mut record,
            Some(0x2AAA | count << COUNT_START | rounds << (OVERFLOW_BIT + 1)),
            0,
        );
        record.busy.next = true;
        for &solutions in solutions.iter().chain(&[0]) {
            round(&mut record, None, solutions);
        }
        let bits = round(&mut record, None, 0);
        let count = (bits % (1 << OVERFLOW_BIT)) >> COUNT_START;
        (
            bits % (1 << COUNT_START),
            count,
            bits >> OVERFLOW_BIT & 1 == 1,
            bits >> (OVERFLOW_BIT + 1),
        )
    }

    #[test]
    fn counts_a_solution_in_every_cycle() {
        assert_eq!(after(0, 0, &[98, 98, 98, 5]), (0x2AAA, 299, false, 5));
    }

    #[test]
    fn carries_through_all_48_bits() {
        assert_eq!(
            after((1 << 47) - 1, 0, &[3]),
            (0x2AAA, (1 << 47) + 2, false, 2)
        );
        assert_eq!(
            after((1 << 48) - 4, 0, &[3]),
            (0x2AAA, (1 << 48) - 1, false, 2)
        );
    }

    #[test]
    fn overflow_is_flagged_and_sticks() {
        assert_eq!(after((1 << 48) - 3, 0, &[3, 7, 0]), (0x2AAA, 7, true, 4));
    }

    #[test]
    fn rounds_wrap_without_harm_to_the_tag() {
        assert_eq!(after(9, (1 << 35) - 1, &[0]), (0x2AAA, 9, false, 1));
    }
}
