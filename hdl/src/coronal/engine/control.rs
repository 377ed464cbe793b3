//! The stack pointers of the searches, and how they share one unit.
//!
//! Every search writes its position at its own depth on every pass, so a push only adds one to
//! the depth, and a retreat takes one off. The entries below `SHARED_DEPTH` exist once, and a
//! lock gives them to one search at a time. A search that has emptied its own stack takes the
//! lock and retreats into them; it lets go when it has pushed its way back up.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::geometry::{SEARCHES, SHARED_DEPTH};
use super::survey::Verdict;
use crate::delay::Delay;
use crate::memory::ADDRESS_BITS;

type Address = Bits<ADDRESS_BITS>;

/// Addresses of the stack: the search's number above its depth. The shared entries are search
/// 0's. Combinational.
#[derive(LogicBlock, Default)]
struct StackAddress {
    search: Signal<In, Bits<4>>,
    depth: Signal<In, Bits<5>>,
    shared: Signal<In, bool>,
    address: Signal<Out, Address>,
}

impl Logic for StackAddress {
    #[hdl_gen]
    fn update(&mut self) {
        self.address.next = bit_cast::<ADDRESS_BITS, 5>(self.depth.val());
        if !self.shared.val() {
            self.address.next =
                self.address.val() | (bit_cast::<ADDRESS_BITS, 4>(self.search.val()) << 5);
        }
    }
}

/// Where a search's stack pointer stands, worked out a stage before it matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Level {
    /// The unit has nothing left to hand out.
    bottom: bool,
    /// The search's own stack is empty.
    boundary: bool,
    shared: bool,
}

/// Decides for each search whether it goes on, retreats or waits.
///
/// A port's number is the stage whose register feeds it. See [`super::Engine`] for `reset`,
/// `load`, `solution` and `working`.
#[derive(LogicBlock, SmartDefault)]
pub struct Control {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub load: Signal<In, bool>,
    pub verdict_3: Signal<In, Verdict>,
    pub more_9: Signal<In, bool>,
    pub empty_9: Signal<In, bool>,
    pub address_2: Signal<Out, Address>,
    pub stores_2: Signal<Out, bool>,
    pub address_5: Signal<Out, Address>,
    pub retreats_7: Signal<Out, bool>,
    pub address_8: Signal<Out, Address>,
    pub active_8: Signal<Out, bool>,
    pub address_10: Signal<Out, Address>,
    pub changes_11: Signal<Out, bool>,
    pub solution: Signal<Out, bool>,
    pub working: Signal<Out, bool>,
    #[default(crate::constant(SEARCHES - 1))]
    last_search: Constant<Bits<4>>,
    #[default(Constant::new(SHARED_DEPTH.into()))]
    shared_depth: Constant<Bits<5>>,
    search_4: DFF<Bits<4>>,
    #[default(Delay::new(5))]
    search_9: Delay<Bits<4>>,
    #[default(Delay::new(2))]
    search_11: Delay<Bits<4>>,
    first_search_10: DFF<bool>,
    locked: DFF<bool>,
    /// A unit is loading or loaded, and search 0 has yet to start on it.
    starting: DFF<bool>,
    #[default(Delay::new(SEARCHES + 1 - 11))]
    alive_1: Delay<bool>,
    #[default(Delay::new(2))]
    alive_3: Delay<bool>,
    stores: DFF<bool>,
    #[default(Delay::new(SEARCHES + 2 - 11))]
    entry_2: Delay<Address>,
    depth_2: Signal<Local, Bits<5>>,
    #[default(Delay::new(2))]
    depth_4: Delay<Bits<5>>,
    level_3: DFF<Level>,
    unblocked: Signal<Local, bool>,
    advances: Signal<Local, bool>,
    retreats: Signal<Local, bool>,
    retreats_4: DFF<bool>,
    active_4: DFF<bool>,
    shared_4: DFF<bool>,
    found: DFF<bool>,
    busy: DFF<bool>,
    retreated: StackAddress,
    entry_5: DFF<Address>,
    #[default(Delay::new(3))]
    entry_8: Delay<Address>,
    #[default(Delay::new(2))]
    entry_10: Delay<Address>,
    #[default(Delay::new(3))]
    retreated_7: Delay<bool>,
    #[default(Delay::new(4))]
    acted_8: Delay<bool>,
    active_9: DFF<bool>,
    may_unlock_9: DFF<bool>,
    pushes_10: DFF<bool>,
    places_10: DFF<bool>,
    depth_11: DFF<Bits<5>>,
    alive_11: DFF<bool>,
    changed_11: DFF<bool>,
    advanced: StackAddress,
}

impl Logic for Control {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, locked, starting, level_3);
        clock!(
            self,
            clock,
            search_4,
            search_9,
            search_11,
            first_search_10,
            alive_1,
            alive_3
        );
        clock!(
            self, clock, stores, entry_2, depth_4, retreats_4, active_4, shared_4, found, busy
        );
        clock!(
            self,
            clock,
            entry_5,
            entry_8,
            entry_10,
            retreated_7,
            acted_8,
            active_9
        );
        clock!(
            self,
            clock,
            may_unlock_9,
            pushes_10,
            places_10,
            depth_11,
            alive_11,
            changed_11
        );
        self.search_4.d.next = self.search_4.q.val() + 1;
        if self.search_4.q.val() == self.last_search.val() {
            self.search_4.d.next = 0.into();
        }
        self.search_9.d.next = self.search_4.q.val();
        self.search_11.d.next = self.search_9.q.val();
        self.first_search_10.d.next = !self.search_9.q.val().any();

        // Stages 2 and 3: store the position, and look at the stack pointer.
        self.alive_3.d.next = self.alive_1.q.val();
        self.stores.d.next = self.alive_1.q.val() || self.starting.q.val();
        self.depth_2.next = self.entry_2.q.val().get_bits::<5>(0);
        self.depth_4.d.next = self.depth_2.val();
        self.level_3.d.next.bottom = !self.depth_2.val().any();
        self.level_3.d.next.boundary = self.depth_2.val() == self.shared_depth.val();
        self.level_3.d.next.shared = self.depth_2.val() < self.shared_depth.val();

        // Stages 4 and 5: go on, retreat or wait.
        self.unblocked.next = self.alive_3.q.val()
            && !self.verdict_3.val().empty_row
            && !self.verdict_3.val().empty_column;
        self.advances.next = self.unblocked.val() && !self.verdict_3.val().last;
        self.retreats.next = !(self.advances.val()
            || self.level_3.q.val().bottom
            || (self.level_3.q.val().boundary && self.locked.q.val()));
        self.retreats_4.d.next = self.retreats.val();
        self.active_4.d.next = self.advances.val() || self.retreats.val();
        self.shared_4.d.next =
            self.level_3.q.val().shared || (self.level_3.q.val().boundary && self.retreats.val());
        self.found.d.next = self.unblocked.val() && self.verdict_3.val().last;
        self.busy.d.next = self.alive_3.q.val() || self.retreats.val() || self.starting.q.val();
        self.retreated.search.next = self.search_4.q.val();
        self.retreated.depth.next = self.depth_4.q.val();
        if self.retreats_4.q.val() {
            self.retreated.depth.next = self.depth_4.q.val() - 1;
        }
        self.retreated.shared.next = self.shared_4.q.val();
        self.entry_5.d.next = self.retreated.address.val();
        self.entry_8.d.next = self.entry_5.q.val();
        self.entry_10.d.next = self.entry_8.q.val();
        self.retreated_7.d.next = self.retreats_4.q.val();
        self.acted_8.d.next = self.active_4.q.val();

        // Stages 9 to 11: push if options remain.
        self.active_9.d.next = self.acted_8.q.val();
        self.may_unlock_9.d.next = self.acted_8.q.val()
            && (self.entry_8.q.val().get_bits::<5>(0) == (self.shared_depth.val() - 1));
        self.pushes_10.d.next = self.active_9.q.val() && self.more_9.val();
        self.places_10.d.next = self.active_9.q.val() && !self.empty_9.val();
        self.depth_11.d.next = self.entry_10.q.val().get_bits::<5>(0) + self.pushes_10.q.val();
        self.alive_11.d.next = self.places_10.q.val();
        self.changed_11.d.next = self.places_10.q.val() || self.load.val();
        if self.may_unlock_9.q.val() && self.more_9.val() {
            self.locked.d.next = false;
        }
        if self.level_3.q.val().boundary && self.retreats.val() {
            self.locked.d.next = true;
        }

        // Search 0 gets the unit and the lock, and the others wait for the lock.
        if self.load.val() {
            self.starting.d.next = true;
            self.locked.d.next = true;
            self.depth_11.d.next = self.shared_depth.val();
            if self.first_search_10.q.val() {
                self.depth_11.d.next = 0.into();
            }
        } else if self.starting.q.val() && self.first_search_10.q.val() {
            self.starting.d.next = false;
            self.alive_11.d.next = true;
        }
        if self.reset.val() {
            self.starting.d.next = false;
            self.depth_11.d.next = 0.into();
            self.alive_11.d.next = false;
        }

        self.advanced.search.next = self.search_11.q.val();
        self.advanced.depth.next = self.depth_11.q.val();
        self.advanced.shared.next = self.depth_11.q.val() < self.shared_depth.val();
        self.entry_2.d.next = self.advanced.address.val();
        self.alive_1.d.next = self.alive_11.q.val();

        self.address_2.next = self.entry_2.q.val();
        self.stores_2.next = self.stores.q.val();
        self.address_5.next = self.entry_5.q.val();
        self.retreats_7.next = self.retreated_7.q.val();
        self.address_8.next = self.entry_8.q.val();
        self.active_8.next = self.acted_8.q.val();
        self.address_10.next = self.entry_10.q.val();
        self.changes_11.next = self.changed_11.q.val();
        self.solution.next = self.found.q.val();
        self.working.next = self.busy.q.val();
    }
}
