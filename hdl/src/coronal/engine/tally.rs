//! Counting that saturates at three, for many lines at once.
//!
//! Bit `i` of every word belongs to line `i`. Each leaf is two four-input functions a line, and
//! fields that hold leaves start with `lut_`, which tells synthesis to map them as they stand.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

/// Counts four words. Combinational.
#[derive(LogicBlock, Default)]
pub struct CountFour<const M: usize> {
    pub a: Signal<In, Bits<M>>,
    pub b: Signal<In, Bits<M>>,
    pub c: Signal<In, Bits<M>>,
    pub d: Signal<In, Bits<M>>,
    pub low: Signal<Out, Bits<M>>,
    pub high: Signal<Out, Bits<M>>,
}

impl<const M: usize> Logic for CountFour<M> {
    #[hdl_gen]
    fn update(&mut self) {
        self.low.next = (self.a.val() ^ self.b.val() ^ self.c.val() ^ self.d.val())
            | (self.a.val() & self.b.val() & self.c.val() & self.d.val());
        self.high.next = (self.a.val() & self.b.val())
            | (self.c.val() & self.d.val())
            | ((self.a.val() | self.b.val()) & (self.c.val() | self.d.val()));
    }
}

/// Adds two counts. Combinational.
#[derive(LogicBlock, Default)]
struct AddCounts<const M: usize> {
    a_low: Signal<In, Bits<M>>,
    a_high: Signal<In, Bits<M>>,
    b_low: Signal<In, Bits<M>>,
    b_high: Signal<In, Bits<M>>,
    low: Signal<Out, Bits<M>>,
    high: Signal<Out, Bits<M>>,
}

impl<const M: usize> Logic for AddCounts<M> {
    #[hdl_gen]
    fn update(&mut self) {
        self.low.next = (self.a_low.val() ^ self.b_low.val())
            | (self.a_high.val() & self.b_high.val())
            | (self.a_low.val() & (self.a_high.val() | self.b_high.val()));
        self.high.next =
            self.a_high.val() | self.b_high.val() | (self.a_low.val() & self.b_low.val());
    }
}

/// Counts `M` words, padded with zeros to a multiple of four. Latency 2; no handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct OptionCounter<const M: usize> {
    pub clock: Signal<In, Clock>,
    #[default(crate::several(M.next_multiple_of(4)))]
    pub words: Vec<Signal<In, Bits<M>>>,
    pub low: Signal<Out, Bits<M>>,
    pub high: Signal<Out, Bits<M>>,
    #[default(crate::several(M.div_ceil(4)))]
    lut_fours: Vec<CountFour<M>>,
    #[default(crate::several(M.div_ceil(4)))]
    four_low: Vec<DFF<Bits<M>>>,
    #[default(crate::several(M.div_ceil(4)))]
    four_high: Vec<DFF<Bits<M>>>,
    #[default(crate::several(M.div_ceil(4) - 1))]
    lut_adders: Vec<AddCounts<M>>,
    /// The adder tree: first the counts of four, then each adder's sum.
    #[default(crate::several(2 * M.div_ceil(4) - 1))]
    node_low: Vec<Signal<Local, Bits<M>>>,
    #[default(crate::several(2 * M.div_ceil(4) - 1))]
    node_high: Vec<Signal<Local, Bits<M>>>,
    total_low: DFF<Bits<M>>,
    total_high: DFF<Bits<M>>,
}

impl<const M: usize> Logic for OptionCounter<M> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, total_low, total_high);
        for four in 0..self.lut_fours.len() {
            self.lut_fours[four].a.next = self.words[4 * four].val();
            self.lut_fours[four].b.next = self.words[4 * four + 1].val();
            self.lut_fours[four].c.next = self.words[4 * four + 2].val();
            self.lut_fours[four].d.next = self.words[4 * four + 3].val();
            self.four_low[four].clock.next = self.clock.val();
            self.four_high[four].clock.next = self.clock.val();
            self.four_low[four].d.next = self.lut_fours[four].low.val();
            self.four_high[four].d.next = self.lut_fours[four].high.val();
            self.node_low[four].next = self.four_low[four].q.val();
            self.node_high[four].next = self.four_high[four].q.val();
        }
        // Only loop variables may appear in an index, so a loop of one pass names the offset.
        for sums in self.lut_fours.len()..(self.lut_fours.len() + 1) {
            for adder in 0..self.lut_adders.len() {
                self.lut_adders[adder].a_low.next = self.node_low[2 * adder].val();
                self.lut_adders[adder].a_high.next = self.node_high[2 * adder].val();
                self.lut_adders[adder].b_low.next = self.node_low[2 * adder + 1].val();
                self.lut_adders[adder].b_high.next = self.node_high[2 * adder + 1].val();
                self.node_low[sums + adder].next = self.lut_adders[adder].low.val();
                self.node_high[sums + adder].next = self.lut_adders[adder].high.val();
            }
            self.total_low.d.next = self.node_low[2 * sums - 2].val();
            self.total_high.d.next = self.node_high[2 * sums - 2].val();
        }
        self.low.next = self.total_low.q.val();
        self.high.next = self.total_high.q.val();
    }
}
