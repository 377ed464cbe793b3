//! The rows of a listing, in the order in which they get their queens.

use rust_hdl::prelude::*;

use super::geometry::CHAIN_ROWS;
use super::words::Words;

/// A row of a listing. Its squares of the listing's colour are numbered by half their column.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Row {
    /// Half the row plus the column of its square 0, which numbers that square's diagonal.
    pub sum: Bits<4>,
    /// Its queen stands on an odd column.
    pub is_free: bool,
    /// It only fills the chain of a short listing: it has one square, which attacks nothing.
    pub is_filler: bool,
}

/// Three rows in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Window {
    pub next_row: Row,
    pub second_row: Row,
    pub third_row: Row,
}

/// Takes the rows from the last to the first, and gives any three in a row.
///
/// A node's *level* is the number of rows that it lacks, less three. Levels -1 and -2 give the
/// last two rows and the last. `begin_list` starts a list, and `add` takes a row in that cycle, which
/// can be read three cycles later. Reads take no cycle.
#[derive(LogicBlock, Default)]
pub struct Rows {
    pub clock: Signal<In, Clock>,
    pub begin_list: Signal<In, bool>,
    pub add: Signal<In, bool>,
    /// A filler needs no `add`, and is taken while there are fewer than three rows.
    pub row: Signal<In, Row>,
    pub root_level: Signal<Out, Bits<5>>,
    /// Which of the chain's rows are free, from the last.
    pub free_rows: Signal<Out, Bits<CHAIN_ROWS>>,
    pub level: Signal<In, Bits<5>>,
    pub window: Signal<Out, Window>,
    small_words: Words<Window, 5>,
    newest: DFF<Row>,
    older: DFF<Row>,
    oldest: DFF<Row>,
    top_level: DFF<Bits<5>>,
    is_short: DFF<bool>,
    adding: Signal<Local, bool>,
    writing: DFF<bool>,
    chain_is_free: DFF<Bits<CHAIN_ROWS>>,
}

impl Logic for Rows {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            newest,
            older,
            oldest,
            top_level,
            is_short,
            chain_is_free
        );
        clock!(self, clock, small_words, writing);
        self.adding.next = self.add.val() || (self.row.val().is_filler && self.is_short.q.val());
        self.writing.d.next = self.adding.val();
        if self.adding.val() {
            self.newest.d.next = self.row.val();
            self.older.d.next = self.newest.q.val();
            self.oldest.d.next = self.older.q.val();
            self.top_level.d.next = self.top_level.q.val() + 1;
            if self.is_short.q.val() {
                self.is_short.d.next =
                    !self.top_level.q.val().get_bit(1) || !self.top_level.q.val().get_bit(0);
                self.chain_is_free.d.next =
                    (self.chain_is_free.q.val() >> 1).replace_bit(2, self.row.val().is_free);
            }
        }
        if self.begin_list.val() {
            self.top_level.d.next = 29.into();
            self.is_short.d.next = true;
        }
        self.root_level.next = self.top_level.q.val();
        self.free_rows.next = self.chain_is_free.q.val();

        self.small_words.write.next = self.writing.q.val();
        self.small_words.write_address.next = self.top_level.q.val();
        self.small_words.write_data.next.next_row = self.newest.q.val();
        self.small_words.write_data.next.second_row = self.older.q.val();
        self.small_words.write_data.next.third_row = self.oldest.q.val();
        self.small_words.read_address.next = self.level.val();
        self.window.next = self.small_words.read_data.val();
    }
}
