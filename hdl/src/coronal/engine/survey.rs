//! Stages 2 and 3: what kind of position this is, and what kind of line to branch on.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::geometry::watched_mask;

/// What one family of lines has among its counts. A fact with too many inputs for three levels
/// of LUTs comes in halves, one for the even lines and one for the odd.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Found {
    even_empty: bool,
    odd_empty: bool,
    one: bool,
    two: bool,
}

/// Looks over the counts of one family of lines. Combinational.
#[derive(LogicBlock, SmartDefault)]
struct Scan<const M: usize> {
    free: Signal<In, Bits<M>>,
    low: Signal<In, Bits<M>>,
    high: Signal<In, Bits<M>>,
    found: Signal<Out, Found>,
    #[default(crate::constant(0x5555_5555 & ((1 << M) - 1)))]
    even: Constant<Bits<M>>,
    empty: Signal<Local, Bits<M>>,
}

impl<const M: usize> Logic for Scan<M> {
    #[hdl_gen]
    fn update(&mut self) {
        self.empty.next = self.free.val() & !self.low.val() & !self.high.val();
        self.found.next.even_empty = (self.empty.val() & self.even.val()).any();
        self.found.next.odd_empty = (self.empty.val() & !self.even.val()).any();
        self.found.next.one = (self.low.val() & !self.high.val()).any();
        self.found.next.two = (self.high.val() & !self.low.val()).any();
    }
}

/// How many bits of a word are set, up to two.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Population {
    some: bool,
    several: bool,
}

/// Counts the set bits of a word. Combinational.
#[derive(LogicBlock, Default)]
struct Census<const M: usize> {
    word: Signal<In, Bits<M>>,
    population: Signal<Out, Population>,
    some: Signal<Local, bool>,
}

impl<const M: usize> Logic for Census<M> {
    #[hdl_gen]
    fn update(&mut self) {
        self.some.next = false;
        self.population.next.several = false;
        for place in 0..M {
            if self.word.val().get_bit(place) {
                self.population.next.several = self.some.val();
                self.some.next = true;
            }
        }
        self.population.next.some = self.some.val();
    }
}

/// The verdict on a position.
///
/// The line to branch on is a central row; else a row with one option, a column with one, a row
/// with two, a column with two; else any row.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Verdict {
    /// A free row has no option.
    pub empty_row: bool,
    /// A free column has no option.
    pub empty_column: bool,
    /// At most one row is free, so the position is a solution unless a line is empty.
    pub last: bool,
    pub central_row: bool,
    pub row_with_one: bool,
    /// A row has two options, and no column has one.
    pub row_with_two: bool,
    /// A column has one or two options, and no central row is free.
    pub narrow_column: bool,
}

/// Gathers the facts of a [`Verdict`].
///
/// A port's number is the stage whose register feeds it. No handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Survey<const M: usize> {
    pub clock: Signal<In, Clock>,
    pub rows_1: Signal<In, Bits<M>>,
    pub columns_1: Signal<In, Bits<M>>,
    pub column_low_1: Signal<In, Bits<M>>,
    pub column_high_1: Signal<In, Bits<M>>,
    pub rows_2: Signal<In, Bits<M>>,
    pub row_low_2: Signal<In, Bits<M>>,
    pub row_high_2: Signal<In, Bits<M>>,
    pub column_with_one_2: Signal<Out, bool>,
    pub verdict_3: Signal<Out, Verdict>,
    #[default(Constant::new(watched_mask(M).into()))]
    watched: Constant<Bits<M>>,
    #[default(crate::constant((1 << (M / 2)) - 1))]
    north: Constant<Bits<M>>,
    column_scan: Scan<M>,
    row_scan: Scan<M>,
    north_census: Census<M>,
    south_census: Census<M>,
    columns: DFF<Found>,
    central: DFF<bool>,
    north_rows: DFF<Population>,
    south_rows: DFF<Population>,
    verdict: DFF<Verdict>,
}

impl<const M: usize> Logic for Survey<M> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, columns, central, north_rows, south_rows, verdict
        );
        self.column_scan.free.next = self.columns_1.val();
        self.column_scan.low.next = self.column_low_1.val();
        self.column_scan.high.next = self.column_high_1.val();
        self.columns.d.next = self.column_scan.found.val();
        self.column_with_one_2.next = self.columns.q.val().one;
        self.central.d.next = (self.rows_1.val() & !self.watched.val()).any();
        self.north_census.word.next = self.rows_1.val() & self.watched.val() & self.north.val();
        self.south_census.word.next = self.rows_1.val() & self.watched.val() & !self.north.val();
        self.north_rows.d.next = self.north_census.population.val();
        self.south_rows.d.next = self.south_census.population.val();

        self.row_scan.free.next = self.rows_2.val() & self.watched.val();
        self.row_scan.low.next = self.row_low_2.val();
        self.row_scan.high.next = self.row_high_2.val();
        self.verdict.d.next = self.verdict.q.val();
        self.verdict.d.next.empty_row =
            self.row_scan.found.val().even_empty || self.row_scan.found.val().odd_empty;
        // A column may still find its queen in a central row, which the matrix does not see.
        self.verdict.d.next.empty_column = !self.central.q.val()
            && (self.columns.q.val().even_empty || self.columns.q.val().odd_empty);
        self.verdict.d.next.last = !(self.central.q.val()
            || self.north_rows.q.val().several
            || self.south_rows.q.val().several
            || (self.north_rows.q.val().some && self.south_rows.q.val().some));
        self.verdict.d.next.central_row = self.central.q.val();
        self.verdict.d.next.row_with_one = self.row_scan.found.val().one;
        self.verdict.d.next.row_with_two =
            self.row_scan.found.val().two && !self.columns.q.val().one;
        self.verdict.d.next.narrow_column =
            !self.central.q.val() && (self.columns.q.val().one || self.columns.q.val().two);
        self.verdict_3.next = self.verdict.q.val();
    }
}
