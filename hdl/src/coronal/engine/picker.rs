//! The carry chains that split the first option off a set.

use rust_hdl::prelude::*;

/// Finds the lowest set bit. Subtracting one sends a borrow up a carry chain as far as that bit.
/// Each half of the word has a chain of its own, since one for all would limit the clock.
///
/// Latency 1, with logic after the register. No handshake or reset.
#[derive(LogicBlock)]
pub struct Picker<const M: usize> {
    pub clock: Signal<In, Clock>,
    pub options: Signal<In, Bits<M>>,
    /// The label of the lowest set bit.
    pub label: Signal<Out, Bits<5>>,
    /// The other set bits.
    pub rest: Signal<Out, Bits<M>>,
    /// Whether `rest` has a bit in its lower half, and in its upper.
    pub more_below: Signal<Out, bool>,
    pub more_above: Signal<Out, bool>,
    pub empty: Signal<Out, bool>,
    /// For each bit of a label, the positions whose label has it.
    label_masks: [Constant<Bits<M>>; 5],
    lower: Constant<Bits<M>>,
    upper: Constant<Bits<M>>,
    /// The first bit of the upper half, and the last.
    middle: Constant<Bits<M>>,
    top: Constant<Bits<M>>,
    lower_less_one: Signal<Local, Bits<M>>,
    upper_less_one: Signal<Local, Bits<M>>,
    held: DFF<Bits<M>>,
    borrowed: DFF<Bits<M>>,
    lower_empty: DFF<bool>,
    /// The lowest set bit of each half.
    firsts: Signal<Local, Bits<M>>,
    labelled: Signal<Local, Bits<M>>,
    label_bit: Signal<Local, bool>,
}

impl<const M: usize> Picker<M> {
    /// A picker that reports bit `i` as `labels[i]`.
    pub fn new(labels: &[usize]) -> Self {
        let label_mask = |bit: usize| {
            let mask: usize = (0..M)
                .map(|place| (labels[place] >> bit & 1) << place)
                .sum();
            crate::constant(mask)
        };
        let middle = 1 << ((M - 1) / 2);
        Self {
            clock: Signal::default(),
            options: Signal::default(),
            label: Signal::default(),
            rest: Signal::default(),
            more_below: Signal::default(),
            more_above: Signal::default(),
            empty: Signal::default(),
            label_masks: std::array::from_fn(label_mask),
            lower: crate::constant(middle - 1),
            upper: crate::constant((1 << M) - middle),
            middle: crate::constant(middle),
            top: crate::constant(1 << (M - 1)),
            lower_less_one: Signal::default(),
            upper_less_one: Signal::default(),
            held: DFF::default(),
            borrowed: DFF::default(),
            lower_empty: DFF::default(),
            firsts: Signal::default(),
            labelled: Signal::default(),
            label_bit: Signal::default(),
        }
    }
}

impl<const M: usize> Logic for Picker<M> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, held, borrowed, lower_empty);
        self.held.d.next = self.options.val();
        self.lower_less_one.next = (self.options.val() & self.lower.val()) - 1;
        self.upper_less_one.next = (self.options.val() & self.upper.val()) - self.middle.val();
        self.borrowed.d.next = (self.lower_less_one.val() & self.lower.val())
            | (self.upper_less_one.val() & self.upper.val());
        // Only with no bit set does a borrow pass right through.
        self.lower_empty.d.next = (self.lower_less_one.val() & self.middle.val()).any();
        self.empty.next = self.lower_empty.q.val()
            && (self.borrowed.q.val() & !self.held.q.val() & self.top.val()).any();

        self.rest.next = self.held.q.val() & (self.borrowed.q.val() | self.upper.val());
        if self.lower_empty.q.val() {
            self.rest.next = self.rest.val() & (self.borrowed.q.val() | self.lower.val());
        }
        self.more_below.next = (self.rest.val() & self.lower.val()).any();
        self.more_above.next = (self.rest.val() & self.upper.val()).any();

        self.firsts.next = self.held.q.val() & !self.borrowed.q.val();
        self.label.next = 0.into();
        for place in 0..5 {
            self.labelled.next = self.firsts.val() & self.label_masks[place].val();
            self.label_bit.next = (self.labelled.val() & self.lower.val()).any()
                || (self.lower_empty.q.val() && (self.labelled.val() & self.upper.val()).any());
            self.label.next = self.label.val().replace_bit(place, self.label_bit.val());
        }
    }
}
