//! A set of odd columns as an address in the table.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::geometry::{ADDRESS_BITS, LINES, RANK_BITS, RANKED_COLUMNS};
use crate::delay::Delay;

const _: () = assert!(RANKED_COLUMNS == 9 && RANK_BITS == 7 && ADDRESS_BITS == 13);

/// No set has this address, so its entry stays zero.
pub const VACANT: usize = 127;

/// What the columns of `mask`, counted from column `first`, add to the rank of a set that has
/// `below` columns under those. Sets of one size are ranked in colexicographic order.
fn partial_rank(mask: usize, first: usize, below: usize) -> usize {
    let choose = |all: usize, some: usize| {
        (0..some).fold(1, |ways, taken| {
            ways * all.saturating_sub(taken) / (taken + 1)
        })
    };
    let columns = (0..RANKED_COLUMNS).filter(|column| mask >> column & 1 == 1);
    columns
        .zip(below + 1..)
        .map(|(column, count)| choose(first + column, count))
        .sum()
}

/// A function of five bits, as a truth table for each bit of its value. No clock.
#[derive(LogicBlock, Default)]
struct Lookup {
    argument: Signal<In, Bits<5>>,
    value: Signal<Out, Bits<10>>,
    truth_tables: Vec<Constant<Bits<32>>>,
}

impl Lookup {
    /// For columns from `first` on, as many as `width`, with the number of the set's lower ones
    /// above them: what they add to the rank, and above its seven bits the new number.
    fn of_columns(first: usize, width: usize) -> Self {
        let value = |argument: usize| {
            let (mask, below) = (argument % (1 << width), argument >> width);
            partial_rank(mask, first, below) | (below + mask.count_ones() as usize) << RANK_BITS
        };
        let truth_table = |bit: usize| {
            (0..32)
                .map(|argument| (value(argument) >> bit & 1) << argument)
                .sum()
        };
        Self {
            truth_tables: crate::constants((0..10).map(truth_table)),
            ..Self::default()
        }
    }
}

impl Logic for Lookup {
    #[hdl_gen]
    fn update(&mut self) {
        self.value.next = 0.into();
        for place in 0..10 {
            self.value.next = self.value.val().replace_bit(
                place,
                self.truth_tables[place]
                    .val()
                    .get_bit(self.argument.val().index()),
            );
        }
    }
}

/// All sets of a slice have the same size. So the rank of their lowest nine columns, among the
/// at most 126 sets of that many, tells them apart, and the table is a quarter as large.
///
/// Latency 4. No handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Rank {
    pub clock: Signal<In, Clock>,
    pub set: Signal<In, Bits<LINES>>,
    pub address: Signal<Out, Bits<ADDRESS_BITS>>,
    #[default(Lookup::of_columns(0, 5))]
    lut_low: Lookup,
    #[default(Lookup::of_columns(5, 2))]
    lut_middle: Lookup,
    #[default(Lookup::of_columns(7, 2))]
    lut_high: Lookup,
    low_1: DFF<Bits<10>>,
    set_1: DFF<Bits<LINES>>,
    low_2: DFF<Bits<4>>,
    middle_2: DFF<Bits<10>>,
    set_2: DFF<Bits<LINES>>,
    lower_3: DFF<Bits<6>>,
    high_3: DFF<Bits<7>>,
    rank_4: DFF<Bits<7>>,
    #[default(Delay::new(2))]
    rest_4: Delay<Bits<6>>,
}

impl Logic for Rank {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, low_1, set_1, low_2, middle_2, set_2, lower_3, high_3, rank_4, rest_4
        );
        self.lut_low.argument.next = self.set.val().get_bits::<5>(0);
        self.low_1.d.next = self.lut_low.value.val();
        self.set_1.d.next = self.set.val();

        self.lut_middle.argument.next =
            (self.low_1.q.val().get_bits::<5>(5) & 28) | (self.set_1.q.val().get_bits::<5>(5) & 3);
        self.low_2.d.next = self.low_1.q.val().get_bits::<4>(0);
        self.middle_2.d.next = self.lut_middle.value.val();
        self.set_2.d.next = self.set_1.q.val();

        self.lut_high.argument.next = (self.middle_2.q.val().get_bits::<5>(5) & 28)
            | (self.set_2.q.val().get_bits::<5>(7) & 3);
        self.lower_3.d.next = bit_cast::<6, 5>(self.middle_2.q.val().get_bits::<5>(0))
            + bit_cast::<6, 4>(self.low_2.q.val());
        self.high_3.d.next = self.lut_high.value.val().get_bits::<7>(0);

        self.rank_4.d.next = self.high_3.q.val() + bit_cast::<7, 6>(self.lower_3.q.val());
        self.rest_4.d.next = self.set_2.q.val().get_bits::<6>(9);
        self.address.next =
            bit_cast::<13, 7>(self.rank_4.q.val()) | (bit_cast::<13, 6>(self.rest_4.q.val()) << 7);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn sets_of_one_size_never_share_an_address() {
        let mut rank = Rank::default();
        let mut seen = HashSet::new();
        for set in 0..1_u64 << LINES {
            rank.set.next = set.into();
            for clock in [false, true].repeat(4) {
                rank.clock.next = clock.into();
                assert!(simulate(&mut rank, 100));
            }
            let address = rank.address.val().index();
            assert!(address != VACANT && seen.insert((set.count_ones(), address)));
        }
    }
}
