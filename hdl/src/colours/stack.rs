//! The nodes that wait for the search.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::geometry::{DIAGONALS, LINES, Shape};
use super::rows::Row;
use super::words::Words;
use crate::delay::Delay;

/// The lines that some queens take.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Lines {
    pub sums: Bits<DIAGONALS>,
    pub differences: Bits<DIAGONALS>,
    /// Those that are left, of the next row's parity.
    pub columns: Bits<LINES>,
}

/// The row that gets the next queen.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Branch {
    pub level: Bits<5>,
    pub difference: Bits<4>,
    pub row: Row,
}

/// Some queens of a listing's first rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Node {
    pub lines: Lines,
    /// The open squares of the next row.
    pub options: Bits<LINES>,
    pub branch: Branch,
}

impl Lines {
    pub(super) fn fields(shape: Shape) -> [(usize, usize); 3] {
        let diagonals = (DIAGONALS, shape.max_n);
        [diagonals, diagonals, (LINES, shape.even_lines())]
    }
}

/// Two stacks of 255 nodes in one block RAM. They take turns: in each cycle one can be pushed and
/// the other popped, so that no word is read as it is written. The order of nodes is free.
///
/// `push` is always taken. It pops whenever it can and `hold` is low, and the node is `popped`
/// two cycles later. Two cycles of `clear` empty it.
#[derive(LogicBlock, SmartDefault)]
pub struct Stack {
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, bool>,
    pub push: Signal<In, bool>,
    pub incoming: Signal<In, Node>,
    pub hold: Signal<In, bool>,
    pub popped: Signal<Out, bool>,
    pub outgoing: Signal<Out, Node>,
    /// High at least every other cycle while it holds a node.
    pub busy: Signal<Out, bool>,
    /// A node has just been lost.
    pub overflow: Signal<Out, bool>,
    words: Words<Node, 9>,
    read_register: DFF<Node>,
    output_register: DFF<Node>,
    turn: DFF<bool>,
    /// The place above the top of one stack, and the top of the other. Place 0 holds no node.
    above: DFF<Bits<8>>,
    top: DFF<Bits<8>>,
    filled: DFF<bool>,
    pops: Signal<Local, bool>,
    stays: Signal<Local, bool>,
    #[default(Delay::new(2))]
    reading: Delay<bool>,
    lost: DFF<bool>,
}

impl Stack {
    pub fn new(shape: Shape) -> Self {
        let rest = [(LINES, shape.even_lines()), (Branch::BITS, Branch::BITS)];
        Self {
            words: Words::new(&[&Lines::fields(shape)[..], &rest].concat()),
            ..Self::default()
        }
    }
}

impl Logic for Stack {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            words,
            read_register,
            output_register,
            turn,
            above,
            top,
            filled
        );
        clock!(self, clock, reading, lost);
        self.words.write.next = self.push.val();
        self.words.write_address.next =
            bit_cast::<9, 8>(self.above.q.val()).replace_bit(8, self.turn.q.val());
        self.words.write_data.next = self.incoming.val();
        self.words.read_address.next =
            bit_cast::<9, 8>(self.top.q.val()).replace_bit(8, !self.turn.q.val());
        self.read_register.d.next = self.words.read_data.val();
        self.output_register.d.next = self.read_register.q.val();
        self.outgoing.next = self.output_register.q.val();

        self.turn.d.next = !self.turn.q.val() && !self.clear.val();
        self.top.d.next = self.above.q.val();
        if !self.push.val() {
            self.top.d.next = self.above.q.val() - 1;
        }
        self.filled.d.next = self.push.val() || (self.above.q.val() != 1);
        self.lost.d.next = self.push.val() && (self.above.q.val() == 0);
        if self.clear.val() {
            self.top.d.next = 0.into();
            self.filled.d.next = false;
        }
        self.pops.next = self.filled.q.val() && !self.hold.val();
        self.stays.next = !self.pops.val();
        self.above.d.next = self.top.q.val() + self.stays.val();
        self.reading.d.next = self.pops.val();
        self.popped.next = self.reading.q.val();
        self.busy.next = self.filled.q.val();
        self.overflow.next = self.lost.q.val();
    }
}
