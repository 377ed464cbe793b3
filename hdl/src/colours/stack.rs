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
    pub child_level: Bits<5>,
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

/// Up to 509 nodes in block RAM. A node that is wanted at once passes through one of the two
/// words that are left, so that one can come and one go in a cycle, and no word is read as it is
/// written.
///
/// `push` is always taken. A node leaves in each cycle in which it can, unless `hold` was high in
/// the one before, and is `popped` three cycles later. `clear` empties it.
#[derive(LogicBlock, SmartDefault)]
pub struct Stack {
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, bool>,
    pub push: Signal<In, bool>,
    pub incoming: Signal<In, Node>,
    pub hold: Signal<In, bool>,
    pub popped: Signal<Out, bool>,
    pub outgoing: Signal<Out, Node>,

    pub busy: Signal<Out, bool>,
    /// It is too full to be right.
    pub overflow: Signal<Out, bool>,
    words: Words<Node, 9>,
    read_register: DFF<Node>,
    output_register: DFF<Node>,
    /// The first free word. It steps either way along the shift-register sequence of
    /// x^9 + x^5 + 1, which is quicker than a counter, begins at 0 and 1, ends at 256 and omits 511.
    free: DFF<Bits<9>>,
    filled: DFF<bool>,
    may_pop: DFF<bool>,
    /// A node that comes now stays. One that follows a pop cannot, as its word is being read.
    keeps: DFF<bool>,
    pops: Signal<Local, bool>,
    passes: Signal<Local, bool>,
    passed: DFF<bool>,
    /// The spare word that was written last.
    spare: DFF<bool>,
    feedback: Signal<Local, bool>,
    #[default(Delay::new(3))]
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
        dff_setup!(self, clock, free, filled);
        clock!(
            self,
            clock,
            words,
            read_register,
            output_register,
            may_pop,
            keeps,
            passed,
            spare
        );
        clock!(self, clock, reading, lost);
        self.passes.next = self.push.val() && !self.keeps.q.val();
        self.pops.next = !self.push.val() && self.may_pop.q.val() && self.filled.q.val();
        self.may_pop.d.next = !self.hold.val();
        self.keeps.d.next = self.hold.val() && !self.pops.val();
        self.passed.d.next = self.passes.val();
        self.feedback.next = false;
        self.spare.d.next = self.spare.q.val() ^ self.passes.val();

        if self.pops.val() || (self.push.val() && self.keeps.q.val()) {
            if self.push.val() {
                self.feedback.next = self.free.q.val().get_bit(8) == self.free.q.val().get_bit(4);
                self.free.d.next = (self.free.q.val() << 1).replace_bit(0, self.feedback.val());
            } else {
                self.feedback.next = self.free.q.val().get_bit(0) == self.free.q.val().get_bit(5);
                self.free.d.next = (self.free.q.val() >> 1).replace_bit(8, self.feedback.val());
            }
            self.filled.d.next = self.push.val() || (self.free.q.val() != 1);
        }
        if self.clear.val() {
            self.free.d.next = 0.into();
            self.filled.d.next = false;
        }
        self.lost.d.next = self.free.q.val() == 256;

        self.words.write.next = self.push.val();
        self.words.write_address.next = 511.into();
        if self.spare.q.val() {
            self.words.write_address.next = 256.into();
        }
        if self.keeps.q.val() {
            self.words.write_address.next = self.free.q.val();
        }
        self.words.write_data.next = self.incoming.val();
        self.words.read_address.next = self.free.q.val();
        if self.passed.q.val() {
            self.words.read_address.next = 256.into();
            if self.spare.q.val() {
                self.words.read_address.next = 511.into();
            }
        }
        self.read_register.d.next = self.words.read_data.val();
        self.output_register.d.next = self.read_register.q.val();
        self.outgoing.next = self.output_register.q.val();
        self.reading.d.next = self.pops.val() || self.passes.val();
        self.popped.next = self.reading.q.val();
        self.busy.next = self.filled.q.val();
        self.overflow.next = self.lost.q.val();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a cycle, and returns the node that is popped after it, as a number.
    fn cycle(stack: &mut Stack, push: Option<u64>, hold: bool) -> Option<u64> {
        (stack.push.next, stack.hold.next) = (push.is_some(), hold);
        stack.incoming.next.options = push.unwrap_or(0).into();
        for level in [false, true] {
            stack.clock.next = level.into();
            assert!(simulate(stack, 100));
        }
        let popped = stack.outgoing.val().options.to_u64();
        stack.popped.val().then_some(popped)
    }

    #[test]
    fn holds_509_nodes_while_others_pass_and_flags_one_more() {
        let mut stack = Stack::default();
        cycle(&mut stack, None, true);
        let mut popped = Vec::new();
        for node in 0..1100 {
            popped.extend(cycle(&mut stack, (node < 514).then_some(node), node < 508));
            assert!(!stack.overflow.val());
        }
        assert_eq!(popped, (509..514).chain((0..509).rev()).collect::<Vec<_>>());
        cycle(&mut stack, None, true);
        for node in 0..511 {
            assert!(!stack.overflow.val());
            cycle(&mut stack, Some(node), true);
        }
        assert!(stack.overflow.val());
    }
}
