//! The open squares of one row, from the diagonals and columns in use.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::geometry::{DIAGONALS, LINES, Shape, low_bits};
use super::rows::Row;

/// Two shifters. Takes a row in each cycle, and a node's diagonals and columns a cycle later.
/// The suffix of each output is its latency from the row. No handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Lookahead {
    pub clock: Signal<In, Clock>,
    pub row: Signal<In, Row>,
    /// With the row: `columns` will be odd ones, since a free row has its queen already.
    pub parent_is_free: Signal<In, bool>,
    /// The diagonals that are taken, and the columns that are not.
    pub sums: Signal<In, Bits<DIAGONALS>>,
    pub differences: Signal<In, Bits<DIAGONALS>>,
    pub columns: Signal<In, Bits<LINES>>,
    pub odd_columns: Signal<In, Bits<LINES>>,
    pub row_1: Signal<Out, Row>,
    /// The number of the other diagonal through the row's square 0.
    pub difference_1: Signal<Out, Bits<4>>,
    /// The columns that are left for the row.
    pub columns_2: Signal<Out, Bits<LINES>>,
    pub options_3: Signal<Out, Bits<LINES>>,
    #[default(crate::constant(0))]
    last_line: Constant<Bits<4>>,
    #[default(crate::constant(0))]
    lines: Constant<Bits<LINES>>,
    held_row: DFF<Row>,
    sum: Signal<Local, Bits<4>>,
    difference: DFF<Bits<4>>,
    opens_group: DFF<bool>,
    coarse_sums: DFF<Bits<DIAGONALS>>,
    coarse_differences: DFF<Bits<DIAGONALS>>,
    fine_sum: DFF<Bits<2>>,
    fine_difference: DFF<Bits<2>>,
    is_filler: DFF<bool>,
    left: DFF<Bits<LINES>>,
    shifted_sums: Signal<Local, Bits<DIAGONALS>>,
    shifted_differences: Signal<Local, Bits<DIAGONALS>>,
    attacked: Signal<Local, Bits<LINES>>,
    open: DFF<Bits<LINES>>,
}

impl Lookahead {
    pub fn new(shape: Shape) -> Self {
        Self {
            last_line: crate::constant(shape.even_lines() - 1),
            lines: low_bits(shape.even_lines()),
            ..Self::default()
        }
    }
}

impl Logic for Lookahead {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            held_row,
            difference,
            opens_group,
            coarse_sums,
            coarse_differences
        );
        clock!(
            self,
            clock,
            fine_sum,
            fine_difference,
            is_filler,
            left,
            open
        );
        self.held_row.d.next = self.row.val();
        self.difference.d.next = self.last_line.val() - self.row.val().sum + self.row.val().is_free;
        self.opens_group.d.next = self.row.val().is_free && !self.parent_is_free.val();
        self.row_1.next = self.held_row.q.val();
        self.difference_1.next = self.difference.q.val();

        // The long shifts come first, so that fewer bits are left for the short ones.
        self.sum.next = self.held_row.q.val().sum;
        self.shifted_sums.next = self.sums.val();
        if self.sum.val().get_bit(3) {
            self.shifted_sums.next = self.shifted_sums.val() >> 8;
        }
        if self.sum.val().get_bit(2) {
            self.shifted_sums.next = self.shifted_sums.val() >> 4;
        }
        self.shifted_differences.next = self.differences.val();
        if self.difference.q.val().get_bit(3) {
            self.shifted_differences.next = self.shifted_differences.val() >> 8;
        }
        if self.difference.q.val().get_bit(2) {
            self.shifted_differences.next = self.shifted_differences.val() >> 4;
        }
        self.coarse_sums.d.next = self.shifted_sums.val();
        self.coarse_differences.d.next = self.shifted_differences.val();
        self.fine_sum.d.next = self.sum.val().get_bits::<2>(0);
        self.fine_difference.d.next = self.difference.q.val().get_bits::<2>(0);
        self.is_filler.d.next = self.held_row.q.val().is_filler;
        self.left.d.next = self.columns.val();
        if self.opens_group.q.val() {
            self.left.d.next = self.odd_columns.val();
        }
        self.columns_2.next = self.left.q.val();

        self.shifted_sums.next = self.coarse_sums.q.val() >> self.fine_sum.q.val();
        self.shifted_differences.next =
            self.coarse_differences.q.val() >> self.fine_difference.q.val();
        self.attacked.next = self.shifted_sums.val().get_bits::<15>(0)
            | self.shifted_differences.val().get_bits::<15>(0);
        self.open.d.next = self.left.q.val() & !self.attacked.val() & self.lines.val();
        if self.is_filler.q.val() {
            self.open.d.next = 1.into();
        }
        self.options_3.next = self.open.q.val();
    }
}
