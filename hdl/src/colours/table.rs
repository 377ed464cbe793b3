//! The table in which the two colours meet.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::chain::Placement;
use super::control::Duty;
use super::geometry::{ADDRESS_BITS, ENTRY_BITS, LINES, Shape, low_bits};
use super::rank::{Rank, VACANT};
use super::words::{Entries, TwoPortWords};
use crate::delay::Delay;

const _: () = assert!(ADDRESS_BITS == 13 && ENTRY_BITS == 18);

/// While `filling`, adds a weight to one entry in each cycle. While `reading`, gives the sum of
/// two entries in each cycle. A `sweep` empties it, one entry a cycle.
///
/// The suffix of a register counts cycles from the placement. Its weight comes in cycle 3, it is
/// written in cycle 8, and `found` comes in cycle 8 too. Nothing stalls, and the duty changes
/// only while nothing is under way. `clear` stops a sweep and forgets what has been put in, so
/// the first sweep after it must not be `checked`.
#[derive(LogicBlock, SmartDefault)]
pub struct Table {
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, bool>,
    pub duty: Signal<In, Duty>,
    pub odd_columns: Signal<In, Bits<LINES>>,
    pub first: Signal<In, Placement>,
    pub second: Signal<In, Placement>,
    pub weight: Signal<In, Bits<3>>,
    pub found: Signal<Out, Bits<19>>,
    /// A sweep has entries left to begin.
    pub busy: Signal<Out, bool>,
    /// The checked sweeps have not taken out just what was put in: an entry has overflowed, or
    /// a bit has failed. It is right eight cycles after `busy` falls.
    pub unsound: Signal<Out, bool>,
    /// Cycles with no placement use this address, and need no other care.
    #[default(crate::constant(VACANT))]
    vacant: Constant<Bits<ADDRESS_BITS>>,
    #[default(crate::constant(0))]
    address_mask: Constant<Bits<ADDRESS_BITS>>,
    #[default(crate::constant(0))]
    entry_mask: Constant<Bits<ENTRY_BITS>>,
    /// Wide enough for a whole table, or a bit that is stuck in every entry could cancel out.
    #[default(crate::constant(0))]
    balance_mask: Constant<Bits<31>>,
    #[default(crate::constant(0))]
    stuck_entry: Constant<Bits<ENTRY_BITS>>,
    first_rank: Rank,
    second_rank: Rank,
    #[default(Delay::new(3))]
    first_valid_3: Delay<bool>,
    #[default(Delay::new(3))]
    second_valid_3: Delay<bool>,
    /// Counts down, and sets its top bit when it has passed zero.
    sweep_3: DFF<Bits<14>>,
    address_4: DFF<Bits<ADDRESS_BITS>>,
    address_5: DFF<Bits<ADDRESS_BITS>>,
    address_6: DFF<Bits<ADDRESS_BITS>>,
    address_7: DFF<Bits<ADDRESS_BITS>>,
    address_8: DFF<Bits<ADDRESS_BITS>>,
    second_address: DFF<Bits<ADDRESS_BITS>>,
    words: TwoPortWords,
    output_register: DFF<Entries>,
    #[default(Delay::new(3))]
    sweeping_6: Delay<bool>,
    #[default(Delay::new(3))]
    weight_6: Delay<Bits<3>>,
    /// Which of the four placements ahead have the same address.
    matches_5: DFF<Bits<4>>,
    repeats_6: DFF<Bits<2>>,
    collides_6: DFF<bool>,
    wide_weight: Signal<Local, Bits<5>>,
    once_more: Signal<Local, Bits<5>>,
    twice_more: Signal<Local, Bits<5>>,
    increment_7: DFF<Bits<5>>,
    entry_7: DFF<Bits<ENTRY_BITS>>,
    writing_7: DFF<bool>,
    entry_8: DFF<Bits<ENTRY_BITS>>,
    writing_8: DFF<bool>,
    #[default(Delay::new(2))]
    entry_10: Delay<Bits<ENTRY_BITS>>,
    pair_7: DFF<Bits<19>>,
    found_8: DFF<Bits<19>>,
    debit: Signal<Local, Bits<4>>,
    change_7: DFF<Bits<31>>,
    balance: DFF<Bits<31>>,
    unbalanced: DFF<bool>,
}

impl Table {
    pub fn new(shape: Shape) -> Self {
        Self {
            address_mask: low_bits(shape.address_bits()),
            entry_mask: low_bits(shape.entry_bits()),
            balance_mask: low_bits(shape.address_bits() + shape.entry_bits()),
            stuck_entry: crate::constant(shape.stuck_entry),
            words: TwoPortWords::new(shape.address_bits(), shape.entry_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Table {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sweep_3);
        clock!(
            self,
            clock,
            first_rank,
            second_rank,
            first_valid_3,
            second_valid_3,
            words
        );
        clock!(
            self,
            clock,
            address_4,
            address_5,
            address_6,
            address_7,
            address_8,
            second_address
        );
        clock!(
            self,
            clock,
            output_register,
            sweeping_6,
            weight_6,
            matches_5,
            repeats_6
        );
        clock!(
            self,
            clock,
            collides_6,
            increment_7,
            entry_7,
            writing_7,
            entry_8,
            writing_8
        );
        clock!(
            self, clock, entry_10, pair_7, found_8, change_7, balance, unbalanced
        );
        self.first_rank.set.next = self.first.val().set;
        self.second_rank.set.next = self.second.val().set;
        self.first_valid_3.d.next = self.first.val().valid;
        self.second_valid_3.d.next = self.second.val().valid;

        // A small board uses only the first part of the table.
        self.busy.next = !self.sweep_3.q.val().get_bit(13);
        if self.busy.val() {
            self.sweep_3.d.next = self.sweep_3.q.val() - 1;
        }
        if self.duty.val().sweep {
            self.sweep_3.d.next =
                bit_cast::<14, 13>(self.odd_columns.val().get_bits::<13>(2) | 127);
        }
        if self.clear.val() {
            self.sweep_3.d.next = self.sweep_3.q.val() | 0x2000;
        }
        self.sweeping_6.d.next = self.busy.val();
        self.weight_6.d.next = self.weight.val();
        self.address_4.d.next = self.vacant.val();
        if self.busy.val() {
            self.address_4.d.next =
                self.sweep_3.q.val().get_bits::<13>(0) & self.address_mask.val();
        } else if self.first_valid_3.q.val() {
            self.address_4.d.next = self.first_rank.address.val() & self.address_mask.val();
        }
        self.second_address.d.next = self.vacant.val();
        if self.writing_7.q.val() {
            self.second_address.d.next = self.address_7.q.val();
        } else if self.second_valid_3.q.val() {
            self.second_address.d.next = self.second_rank.address.val() & self.address_mask.val();
        }
        self.address_5.d.next = self.address_4.q.val();
        self.address_6.d.next = self.address_5.q.val();
        self.address_7.d.next = self.address_6.q.val();
        self.address_8.d.next = self.address_7.q.val();
        self.words.first_address.next = self.address_4.q.val();
        self.words.second_address.next = self.second_address.q.val();
        self.words.write.next = self.writing_8.q.val();
        self.words.write_data.next = self.entry_8.q.val() | self.stuck_entry.val();
        self.output_register.d.next = self.words.read_data.val();

        // A read misses the three writes ahead of it, so it adds their weights again. It meets
        // the fourth in the RAM, which spoils it, so it takes that one's entry instead.
        self.matches_5.d.next = bits::<4>(0)
            .replace_bit(0, self.address_4.q.val() == self.address_5.q.val())
            .replace_bit(1, self.address_4.q.val() == self.address_6.q.val())
            .replace_bit(2, self.address_4.q.val() == self.address_7.q.val())
            .replace_bit(3, self.address_4.q.val() == self.address_8.q.val());
        self.repeats_6.d.next = bits::<2>(0)
            + self.matches_5.q.val().get_bit(0)
            + self.matches_5.q.val().get_bit(1)
            + self.matches_5.q.val().get_bit(2);
        self.collides_6.d.next = self.matches_5.q.val().get_bit(3);
        self.wide_weight.next = bit_cast::<5, 3>(self.weight_6.q.val());
        self.once_more.next = self.wide_weight.val();
        if self.repeats_6.q.val().get_bit(0) {
            self.once_more.next = self.wide_weight.val() << 1;
        }
        self.twice_more.next = 0.into();
        if self.repeats_6.q.val().get_bit(1) {
            self.twice_more.next = self.wide_weight.val() << 1;
        }
        self.increment_7.d.next = self.once_more.val() + self.twice_more.val();
        self.entry_7.d.next = self.output_register.q.val().first;
        if self.sweeping_6.q.val() {
            self.entry_7.d.next = 0.into();
        } else if self.collides_6.q.val() {
            self.entry_7.d.next = self.entry_10.q.val();
        }
        self.writing_7.d.next = self.sweeping_6.q.val() || self.duty.val().filling;
        self.writing_8.d.next = self.writing_7.q.val();
        self.entry_8.d.next = (self.entry_7.q.val() + bit_cast::<18, 5>(self.increment_7.q.val()))
            & self.entry_mask.val();
        self.entry_10.d.next = self.entry_8.q.val();

        self.pair_7.d.next = bit_cast::<19, 18>(self.output_register.q.val().first)
            + bit_cast::<19, 18>(self.output_register.q.val().second);
        self.found_8.d.next = 0.into();
        if self.duty.val().reading {
            self.found_8.d.next = self.pair_7.q.val();
        }
        self.found.next = self.found_8.q.val();

        self.debit.next = bits::<4>(0) - bit_cast::<4, 3>(self.weight_6.q.val());
        self.change_7.d.next = bit_cast::<31, 4>(self.debit.val());
        if self.debit.val().get_bit(3) {
            self.change_7.d.next = bit_cast::<31, 4>(self.debit.val()) | 0x7FFF_FFF0;
        }
        if self.sweeping_6.q.val() && self.duty.val().checked {
            self.change_7.d.next = bit_cast::<31, 18>(self.output_register.q.val().first);
        }
        self.balance.d.next =
            (self.balance.q.val() + self.change_7.q.val()) & self.balance_mask.val();
        if self.clear.val() {
            self.balance.d.next = 0.into();
        }
        self.unbalanced.d.next = self.balance.q.val().any();
        self.unsound.next = self.unbalanced.q.val();
    }
}
