//! Stages 8 and 9: the square for the next queen, and the options left for later.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::masks::Line;
use super::picker::Picker;
use crate::delay::Delay;
use crate::memory::{ADDRESS_BITS, Memory};

/// The widest line that a stack entry can hold. Synthesis drops the unused bits.
const WIDEST: usize = 24;

/// A stack entry's line, and the squares on it that are still to be tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Untried {
    index: Bits<5>,
    is_column: bool,
    options: Bits<WIDEST>,
}

/// Takes the first option of the chosen line, or on a retreat of the stacked one, and stores
/// the rest.
///
/// A port's number is the stage whose register feeds it. No handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct SquareChoice<const M: usize> {
    pub clock: Signal<In, Clock>,
    pub line_5: Signal<In, Line>,
    pub address_5: Signal<In, Bits<ADDRESS_BITS>>,
    pub options_7: Signal<In, Bits<M>>,
    pub retreats_7: Signal<In, bool>,
    pub address_8: Signal<In, Bits<ADDRESS_BITS>>,
    pub active_8: Signal<In, bool>,
    pub line_9: Signal<Out, Line>,
    /// The square's place along the line.
    pub square_9: Signal<Out, Bits<5>>,
    /// Options remain, so the entry must stay on the stack.
    pub more_9: Signal<Out, bool>,
    /// The line had no option at all. Only a central row can, since nothing counted it.
    pub empty_9: Signal<Out, bool>,
    stack: Memory<Untried>,
    #[default(Delay::new(2))]
    line_7: Delay<Line>,
    line_8: DFF<Line>,
    #[default(Picker::new(&(0..M).collect::<Vec<_>>()))]
    picker: Picker<M>,
    line: DFF<Line>,
    square: DFF<Bits<5>>,
    more_below: DFF<bool>,
    more_above: DFF<bool>,
    empty: DFF<bool>,
}

impl<const M: usize> Logic for SquareChoice<M> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, stack, line_7, line_8, picker, line, square, more_below, more_above, empty
        );
        self.stack.read_address.next = self.address_5.val();
        self.line_7.d.next = self.line_5.val();

        self.picker.options.next = self.options_7.val();
        self.line_8.d.next = self.line_7.q.val();
        if self.retreats_7.val() {
            self.picker.options.next = bit_cast::<M, WIDEST>(self.stack.read_data.val().options);
            self.line_8.d.next.index = self.stack.read_data.val().index;
            self.line_8.d.next.is_column = self.stack.read_data.val().is_column;
        }

        self.stack.write.next = self.active_8.val();
        self.stack.write_address.next = self.address_8.val();
        self.stack.write_data.next.index = self.line_8.q.val().index;
        self.stack.write_data.next.is_column = self.line_8.q.val().is_column;
        self.stack.write_data.next.options = bit_cast::<WIDEST, M>(self.picker.rest.val());
        self.line.d.next = self.line_8.q.val();
        self.square.d.next = self.picker.label.val();
        self.more_below.d.next = self.picker.more_below.val();
        self.more_above.d.next = self.picker.more_above.val();
        self.empty.d.next = self.picker.empty.val();

        self.line_9.next = self.line.q.val();
        self.square_9.next = self.square.q.val();
        self.more_9.next = self.more_below.q.val() || self.more_above.q.val();
        self.empty_9.next = self.empty.q.val();
    }
}
