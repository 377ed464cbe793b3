//! Stages 1 and 2: which squares are open, and how many each line has.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::geometry::{COLUMN_GROUPS, watched_mask, watched_rows};
use super::masks::Masks;
use super::tally::{CountFour, OptionCounter};

/// The open squares of the watched rows, a word for each row. Combinational.
#[derive(LogicBlock, SmartDefault)]
struct Cells<const M: usize, const D: usize> {
    masks: Signal<In, Masks<M, D>>,
    #[default(crate::several(watched_rows(M).len()))]
    open: Vec<Signal<Out, Bits<M>>>,
    #[default(crate::constants(watched_rows(M)))]
    row_of: Vec<Constant<Bits<5>>>,
    #[default(crate::constant(M - 1))]
    last_line: Constant<Bits<5>>,
    rows: Signal<Local, Bits<M>>,
    sums: Signal<Local, Bits<D>>,
    differences: Signal<Local, Bits<D>>,
}

impl<const M: usize, const D: usize> Logic for Cells<M, D> {
    #[hdl_gen]
    fn update(&mut self) {
        self.rows.next = self.masks.val().rows;
        self.sums.next = self.masks.val().sums;
        self.differences.next = self.masks.val().differences;
        for row in 0..self.open.len() {
            self.open[row].next = 0.into();
            if self.rows.val().get_bit(self.row_of[row].val().index()) {
                self.open[row].next = self.masks.val().columns
                    & self
                        .sums
                        .val()
                        .get_bits::<M>(self.row_of[row].val().index())
                    & self.differences.val().get_bits::<M>(
                        self.last_line.val().index() - self.row_of[row].val().index(),
                    );
            }
        }
    }
}

/// Counts the options of every watched row and of every column, saturating at three.
///
/// A taken line counts zero. Rows are exact. A column counts the groups of rows in which it has
/// an option: zero is exact, and the rest only steers the search, at a quarter of the cost.
///
/// Takes a position every cycle. Latency 2 for rows and 1 for columns; no handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Matrix<const M: usize, const D: usize> {
    pub clock: Signal<In, Clock>,
    pub masks: Signal<In, Masks<M, D>>,
    pub row_low: Signal<Out, Bits<M>>,
    pub row_high: Signal<Out, Bits<M>>,
    pub column_low: Signal<Out, Bits<M>>,
    pub column_high: Signal<Out, Bits<M>>,
    lut_cells: Cells<M, D>,
    #[default(crate::constants(watched_rows(M)))]
    row_of: Vec<Constant<Bits<5>>>,
    #[default(Constant::new(watched_mask(M).into()))]
    watched: Constant<Bits<M>>,
    transposed: Signal<Local, Bits<M>>,
    row_tally: OptionCounter<M>,
    groups: [Signal<Local, Bits<M>>; COLUMN_GROUPS],
    lut_column_count: CountFour<M>,
    counted_low: DFF<Bits<M>>,
    counted_high: DFF<Bits<M>>,
}

impl<const M: usize, const D: usize> Logic for Matrix<M, D> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, row_tally, counted_low, counted_high);
        self.lut_cells.masks.next = self.masks.val();

        for column in 0..M {
            self.transposed.next = 0.into();
            for row in 0..self.row_of.len() {
                self.transposed.next = self.transposed.val().replace_bit(
                    self.row_of[row].val().index(),
                    self.lut_cells.open[row].val().get_bit(column),
                );
            }
            self.row_tally.words[column].next = self.transposed.val();
        }
        for padding in M..self.row_tally.words.len() {
            self.row_tally.words[padding].next = 0.into();
        }
        // The mask lets synthesis drop the tally's lanes for the central rows.
        self.row_low.next = self.row_tally.low.val() & self.watched.val();
        self.row_high.next = self.row_tally.high.val() & self.watched.val();

        for group in 0..COLUMN_GROUPS {
            self.groups[group].next = 0.into();
        }
        for row in 0..self.row_of.len() {
            self.groups[row % 4].next = self.groups[row % 4].val() | self.lut_cells.open[row].val();
        }
        self.lut_column_count.a.next = self.groups[0].val();
        self.lut_column_count.b.next = self.groups[1].val();
        self.lut_column_count.c.next = self.groups[2].val();
        self.lut_column_count.d.next = self.groups[3].val();
        self.counted_low.d.next = self.lut_column_count.low.val();
        self.counted_high.d.next = self.lut_column_count.high.val();
        self.column_low.next = self.counted_low.q.val();
        self.column_high.next = self.counted_high.q.val();
    }
}
