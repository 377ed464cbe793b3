//! What a placement adds to its entry in the table.

use rust_hdl::prelude::*;

use super::chain::Placement;
use super::geometry::LINES;

/// The rule of symmetry for even N, as it stands for one slice. With no rule, the limit is the
/// largest key and both weights are one.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Rule {
    /// The largest key that counts.
    pub limit: Bits<LINES>,
    /// A key is the lesser of the mirrored set and its complement.
    pub is_halved: bool,
    pub below_limit: Bits<3>,
    pub at_limit: Bits<3>,
}

/// Compares a set's key with the limit. Latency 3. No handshake or reset.
#[derive(LogicBlock, Default)]
pub struct Weigher {
    pub clock: Signal<In, Clock>,
    pub rule: Signal<In, Rule>,
    pub odd_columns: Signal<In, Bits<LINES>>,
    /// Without this, every weight is zero.
    pub filling: Signal<In, bool>,
    pub placement: Signal<In, Placement>,
    pub weight: Signal<Out, Bits<3>>,
    set: Signal<Local, Bits<LINES>>,
    mirrored: Signal<Local, Bits<LINES>>,
    key_1: DFF<Bits<LINES>>,
    valid_1: DFF<bool>,
    valid_2: DFF<bool>,
    below_2: DFF<bool>,
    equal_2: DFF<bool>,
    weight_3: DFF<Bits<3>>,
}

impl Logic for Weigher {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, key_1, valid_1, valid_2, below_2, equal_2, weight_3
        );
        self.set.next = self.placement.val().set;
        if self.rule.val().is_halved && self.set.val().get_bit(0) {
            self.set.next = self.set.val() ^ self.odd_columns.val();
        }
        self.mirrored.next = 0.into();
        for column in 0..LINES {
            self.mirrored.next =
                (self.mirrored.val() << 1).replace_bit(0, self.set.val().get_bit(column));
        }
        self.key_1.d.next = self.mirrored.val();
        self.valid_1.d.next = self.placement.val().valid && self.filling.val();

        self.valid_2.d.next = self.valid_1.q.val();
        self.below_2.d.next = self.key_1.q.val() < self.rule.val().limit;
        self.equal_2.d.next = self.key_1.q.val() == self.rule.val().limit;

        self.weight_3.d.next = 0.into();
        if self.valid_2.q.val() && self.below_2.q.val() {
            self.weight_3.d.next = self.rule.val().below_limit;
        }
        if self.valid_2.q.val() && self.equal_2.q.val() {
            self.weight_3.d.next = self.rule.val().at_limit;
        }
        self.weight.next = self.weight_3.q.val();
    }
}
