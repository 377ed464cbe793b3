//! A queue of rows' options, and the carry chain that splits them off one by one.

use rust_hdl::prelude::*;

use super::geometry::{LINES, Shape};
use super::words::Words;

/// Whether a row has several options. The carry chain could tell, but two levels of LUTs are
/// quicker. No clock.
#[derive(LogicBlock, Default)]
struct Crowd {
    options: Signal<In, Bits<LINES>>,
    /// Several groups of four have an option, or one group has several.
    across_groups: Signal<Out, bool>,
    within_group: Signal<Out, bool>,
    /// Whether some options, and several, are in the group that begins at each bit.
    some: Signal<Local, Bits<LINES>>,
    several: Signal<Local, Bits<LINES>>,
}

impl Logic for Crowd {
    #[hdl_gen]
    fn update(&mut self) {
        self.several.next = self.options.val() & (self.options.val() >> 1);
        self.some.next = self.options.val() | (self.options.val() >> 1);
        self.several.next = self.several.val()
            | (self.several.val() >> 2)
            | (self.some.val() & (self.some.val() >> 2));
        self.some.next = (self.some.val() | (self.some.val() >> 2)) & 0x1111;
        self.within_group.next = (self.several.val() & 0x1111).any();
        self.across_groups.next = (self.some.val()
            & ((self.some.val() >> 4) | (self.some.val() >> 8) | (self.some.val() >> 12)))
            .any();
    }
}

/// The last level of the picker's loop, kept apart so that synthesis adds none. No clock.
#[derive(LogicBlock, Default)]
struct Verdict {
    across_groups: Signal<In, bool>,
    within_group: Signal<In, bool>,
    holding: Signal<In, bool>,
    can_take: Signal<In, bool>,
    /// The node in hand has more to give.
    stays: Signal<Out, bool>,
    takes: Signal<Out, bool>,
}

impl Logic for Verdict {
    #[hdl_gen]
    fn update(&mut self) {
        self.stays.next =
            self.holding.val() && (self.across_groups.val() || self.within_group.val());
        self.takes.next = self.can_take.val() && !self.stays.val();
    }
}

/// Picks one option in each cycle, with no gap between one node and the next. The rest of a
/// node is the caller's to store, at `tail`, and to read back by `slot`.
///
/// A node is first picked from three cycles after its `push`. The caller lets at most 13 nodes
/// wait, and each has an option. `stall` stops the picking in the same cycle. There is no reset:
/// left alone, it is empty within 210 cycles.
#[derive(LogicBlock, Default)]
pub struct Picker {
    pub clock: Signal<In, Clock>,
    /// Stores `incoming` at `tail`, where it counts only with `push`.
    pub write: Signal<In, bool>,
    pub push: Signal<In, bool>,
    pub incoming: Signal<In, Bits<LINES>>,
    pub stall: Signal<In, bool>,
    /// Where the next node goes, and where the oldest that waits is.
    pub tail: Signal<Out, Bits<4>>,
    pub head: Signal<Out, Bits<4>>,
    /// A node is in hand.
    pub busy: Signal<Out, bool>,
    /// The node in `slot` gives up the option `lowest` in this cycle.
    pub picks: Signal<Out, bool>,
    pub slot: Signal<Out, Bits<4>>,
    pub lowest: Signal<Out, Bits<LINES>>,
    /// The option of two cycles ago, as a mask and as a number.
    pub square: Signal<Out, Bits<LINES>>,
    pub column: Signal<Out, Bits<4>>,
    small_words: Words<Bits<LINES>, 4>,
    write_pointer: DFF<Bits<4>>,
    /// A cycle late, so that no word is read just after it was written.
    visible_pointer: DFF<Bits<4>>,
    read_pointer: DFF<Bits<4>>,
    held_pointer: DFF<Bits<4>>,
    holding: DFF<bool>,
    options: DFF<Bits<LINES>>,
    less_one: Signal<Local, Bits<LINES>>,
    lut_crowd: Crowd,
    lut_verdict: Verdict,
    lowest_1: DFF<Bits<LINES>>,
    lowest_2: DFF<Bits<LINES>>,
    column_2: DFF<Bits<4>>,
    number: Signal<Local, Bits<4>>,
}

impl Picker {
    pub fn new(shape: Shape) -> Self {
        Self {
            small_words: Words::new(&[(LINES, shape.even_lines())]),
            ..Self::default()
        }
    }
}

impl Logic for Picker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            write_pointer,
            read_pointer,
            held_pointer,
            holding,
            options
        );
        clock!(
            self,
            clock,
            small_words,
            visible_pointer,
            lowest_1,
            lowest_2,
            column_2
        );
        self.small_words.write.next = self.write.val();
        self.small_words.write_address.next = self.write_pointer.q.val();
        self.small_words.write_data.next = self.incoming.val();
        self.small_words.read_address.next = self.read_pointer.q.val();
        if self.push.val() {
            self.write_pointer.d.next = self.write_pointer.q.val() + 1;
        }
        self.visible_pointer.d.next = self.write_pointer.q.val();

        self.lut_crowd.options.next = self.options.q.val();
        self.lut_verdict.across_groups.next = self.lut_crowd.across_groups.val();
        self.lut_verdict.within_group.next = self.lut_crowd.within_group.val();
        self.lut_verdict.holding.next = self.holding.q.val();
        self.lut_verdict.can_take.next =
            !self.stall.val() && (self.read_pointer.q.val() != self.visible_pointer.q.val());
        // The borrow runs up the carry chain as far as the lowest option.
        self.less_one.next = self.options.q.val() - 1;
        if !self.stall.val() {
            self.holding.d.next = self.lut_verdict.stays.val() || self.lut_verdict.can_take.val();
            self.options.d.next = self.small_words.read_data.val();
            if self.lut_verdict.stays.val() {
                self.options.d.next = self.options.q.val() & self.less_one.val();
            }
        }
        if self.lut_verdict.takes.val() {
            self.held_pointer.d.next = self.read_pointer.q.val();
            self.read_pointer.d.next = self.read_pointer.q.val() + 1;
        }

        self.tail.next = self.write_pointer.q.val();
        self.head.next = self.read_pointer.q.val();
        self.busy.next = self.holding.q.val();
        self.picks.next = self.holding.q.val() && !self.stall.val();
        self.slot.next = self.held_pointer.q.val();
        self.lowest.next = self.options.q.val() & !self.less_one.val();
        self.lowest_1.d.next = self.lowest.val();
        self.lowest_2.d.next = self.lowest_1.q.val();
        self.number.next = bits::<4>(0) + (self.lowest_1.q.val() & 0x2AAA).any();
        self.number.next = self
            .number
            .val()
            .replace_bit(1, (self.lowest_1.q.val() & 0x4CCC).any());
        self.number.next = self
            .number
            .val()
            .replace_bit(2, (self.lowest_1.q.val() & 0x70F0).any());
        self.number.next = self
            .number
            .val()
            .replace_bit(3, (self.lowest_1.q.val() & 0x7F00).any());
        self.column_2.d.next = self.number.val();
        self.square.next = self.lowest_2.q.val();
        self.column.next = self.column_2.q.val();
    }
}
