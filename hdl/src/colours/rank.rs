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

/// For each bit of a function's value, the arguments that set it.
fn truth_tables<const ARGUMENTS: usize>(
    bits: usize,
    function: impl Fn(usize) -> usize,
) -> Vec<Constant<Bits<ARGUMENTS>>> {
    let table = |bit: usize| {
        (0..ARGUMENTS).fold(Bits::default(), |table: Bits<ARGUMENTS>, argument| {
            table.replace_bit(argument, function(argument) >> bit & 1 == 1)
        })
    };
    (0..bits).map(|bit| Constant::new(table(bit))).collect()
}

/// All sets of a slice have the same size. So the rank of their lowest nine columns, among the
/// at most 126 sets of that many, tells them apart, and the table is a quarter as large.
///
/// Latency 3. No handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Rank {
    pub clock: Signal<In, Clock>,
    pub set: Signal<In, Bits<LINES>>,
    pub address: Signal<Out, Bits<ADDRESS_BITS>>,
    /// The rank of columns 0 to 4, and above it their number.
    #[default(truth_tables(7, |low| partial_rank(low, 0, 0) | (low.count_ones() as usize) << 4))]
    low_tables: Vec<Constant<Bits<32>>>,
    /// What columns 5 to 8 add, with that number above them. It is never 6 or 7.
    #[default(truth_tables(7, |high| partial_rank(high & 15, 5, [0, 1, 2, 3, 4, 5, 4, 5][high >> 4])))]
    high_tables: Vec<Constant<Bits<128>>>,
    argument: Signal<Local, Bits<7>>,
    value: Signal<Local, Bits<7>>,
    low_columns: Signal<Local, Bits<5>>,
    low_1: DFF<Bits<7>>,
    columns_1: DFF<Bits<4>>,
    low_2: DFF<Bits<4>>,
    high_2: DFF<Bits<7>>,
    rank_3: DFF<Bits<7>>,
    #[default(Delay::new(3))]
    rest_3: Delay<Bits<6>>,
}

impl Logic for Rank {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, low_1, columns_1, low_2, high_2, rank_3, rest_3);
        self.low_columns.next = self.set.val().get_bits::<5>(0);
        self.value.next = 0.into();
        for place in 0..7 {
            self.value.next = self.value.val().replace_bit(
                place,
                self.low_tables[place]
                    .val()
                    .get_bit(self.low_columns.val().index()),
            );
        }
        self.low_1.d.next = self.value.val();
        self.columns_1.d.next = self.set.val().get_bits::<4>(5);
        self.rest_3.d.next = self.set.val().get_bits::<6>(9);

        self.argument.next = (self.low_1.q.val() & 0x70) | bit_cast::<7, 4>(self.columns_1.q.val());
        for place in 0..7 {
            self.value.next = self.value.val().replace_bit(
                place,
                self.high_tables[place]
                    .val()
                    .get_bit(self.argument.val().index()),
            );
        }
        self.high_2.d.next = self.value.val();
        self.low_2.d.next = self.low_1.q.val().get_bits::<4>(0);

        self.rank_3.d.next = self.high_2.q.val() + bit_cast::<7, 4>(self.low_2.q.val());
        self.address.next =
            bit_cast::<13, 7>(self.rank_3.q.val()) | (bit_cast::<13, 6>(self.rest_3.q.val()) << 7);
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
            for clock in [false, true].repeat(3) {
                rank.clock.next = clock.into();
                assert!(simulate(&mut rank, 100));
            }
            let address = rank.address.val().index();
            assert!(address != VACANT && seen.insert((set.count_ones(), address)));
        }
    }
}
