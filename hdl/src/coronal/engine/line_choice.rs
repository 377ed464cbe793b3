//! Stages 3 to 5: the line to branch on.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::geometry::{centre_first, watched_mask};
use super::masks::Line;
use super::picker::Picker;
use super::survey::Verdict;

/// The lines that count one if `one` is high, else two if `two` is, else three. Combinational.
#[derive(LogicBlock, Default)]
struct Match<const M: usize> {
    low: Signal<In, Bits<M>>,
    high: Signal<In, Bits<M>>,
    one: Signal<In, bool>,
    two: Signal<In, bool>,
    lines: Signal<Out, Bits<M>>,
}

impl<const M: usize> Logic for Match<M> {
    #[hdl_gen]
    fn update(&mut self) {
        if self.one.val() {
            self.lines.next = self.low.val() & !self.high.val();
        } else if self.two.val() {
            self.lines.next = self.high.val() & !self.low.val();
        } else {
            self.lines.next = self.high.val() & self.low.val();
        }
    }
}

/// Picks, of the lines that the verdict asks for, the one nearest the centre.
///
/// A port's number is the stage whose register feeds it. No handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct LineChoice<const M: usize> {
    pub clock: Signal<In, Clock>,
    pub column_low_1: Signal<In, Bits<M>>,
    pub column_high_1: Signal<In, Bits<M>>,
    pub column_with_one_2: Signal<In, bool>,
    pub row_low_2: Signal<In, Bits<M>>,
    pub row_high_2: Signal<In, Bits<M>>,
    pub rows_3: Signal<In, Bits<M>>,
    pub verdict_3: Signal<In, Verdict>,
    pub is_column_4: Signal<Out, bool>,
    pub line_5: Signal<Out, Line>,
    #[default(Constant::new(watched_mask(M).into()))]
    watched: Constant<Bits<M>>,
    #[default(crate::constants(centre_first(M)))]
    order: Vec<Constant<Bits<5>>>,
    column_low: DFF<Bits<M>>,
    column_high: DFF<Bits<M>>,
    lut_columns: Match<M>,
    best_columns: DFF<Bits<M>>,
    row_low: DFF<Bits<M>>,
    row_high: DFF<Bits<M>>,
    lut_rows: Match<M>,
    candidates: Signal<Local, Bits<M>>,
    ordered: Signal<Local, Bits<M>>,
    #[default(Picker::new(&centre_first(M)))]
    picker: Picker<M>,
    is_column: DFF<bool>,
    line: DFF<Line>,
}

impl<const M: usize> Logic for LineChoice<M> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            column_low,
            column_high,
            best_columns,
            row_low,
            row_high
        );
        clock!(self, clock, picker, is_column, line);
        self.column_low.d.next = self.column_low_1.val();
        self.column_high.d.next = self.column_high_1.val();
        self.lut_columns.low.next = self.column_low.q.val();
        self.lut_columns.high.next = self.column_high.q.val();
        self.lut_columns.one.next = self.column_with_one_2.val();
        self.lut_columns.two.next = true;
        self.best_columns.d.next = self.lut_columns.lines.val();
        self.row_low.d.next = self.row_low_2.val();
        self.row_high.d.next = self.row_high_2.val();

        self.lut_rows.low.next = self.row_low.q.val();
        self.lut_rows.high.next = self.row_high.q.val();
        self.lut_rows.one.next = self.verdict_3.val().row_with_one;
        self.lut_rows.two.next = self.verdict_3.val().row_with_two;
        self.is_column.d.next = false;
        self.candidates.next = self.rows_3.val() & !self.watched.val();
        if self.verdict_3.val().narrow_column
            && !self.verdict_3.val().row_with_one
            && !self.verdict_3.val().row_with_two
        {
            self.is_column.d.next = true;
            self.candidates.next = self.best_columns.q.val();
        } else if !self.verdict_3.val().central_row {
            self.candidates.next =
                self.candidates.val() | (self.lut_rows.lines.val() & self.watched.val());
        }
        self.ordered.next = 0.into();
        for rank in 0..M {
            self.ordered.next = self.ordered.val().replace_bit(
                rank,
                self.candidates
                    .val()
                    .get_bit(self.order[rank].val().index()),
            );
        }
        self.picker.options.next = self.ordered.val();
        self.is_column_4.next = self.is_column.q.val();

        self.line.d.next.index = self.picker.label.val();
        self.line.d.next.is_column = self.is_column.q.val();
        self.line_5.next = self.line.q.val();
    }
}
