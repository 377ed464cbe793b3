//! The engine. `docs/colours.md` has the diagram.

use rust_hdl::prelude::*;

use super::chain::Chain;
use super::control::Control;
use super::geometry::Shape;
use super::order::Order;
use super::rows::Rows;
use super::search::Search;
use super::table::Table;
use super::weigher::Weigher;
use crate::link::bus::LoadStep;

/// What an engine has found in one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Finding {
    /// The unit's count is void: a table failed its check, or the stack overflowed.
    pub failed: bool,
    /// `amount` is a part of the unit's count.
    pub counts: bool,
    pub amount: Bits<19>,
}

/// Counts a run of slices by the colour product.
///
/// Raise `load`, and give the unit's 31 steps in order, over 400 cycles or more. The count starts
/// when `load` falls, cannot be stalled, and is over when `working` falls. `reset` may be a single
/// cycle, and ends it within three. No register changes once the engine has been idle for 400.
#[derive(LogicBlock, Default)]
pub struct Engine {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub load: Signal<In, bool>,
    pub step: Signal<In, LoadStep>,
    pub finding: Signal<Out, Finding>,
    /// High from two cycles after `load` rises.
    pub working: Signal<Out, bool>,
    control: Control,
    order: Order,
    rows: Rows,
    search: Search,
    chain: Chain,
    weigher: Weigher,
    /// `table` is a word of Verilog's.
    sum_table: Table,
    root_level: DFF<Bits<5>>,
}

impl Engine {
    pub fn new(shape: Shape) -> Self {
        Self {
            order: Order::new(shape),
            search: Search::new(shape),
            chain: Chain::new(shape),
            sum_table: Table::new(shape),
            ..Self::default()
        }
    }
}

impl Logic for Engine {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, control, order, rows, search, chain, weigher, sum_table, root_level
        );
        self.control.reset.next = self.reset.val();
        self.control.load.next = self.load.val();
        self.control.busy.next =
            self.search.busy.val() || self.chain.busy.val() || self.sum_table.busy.val();
        self.control.is_slice.next = self.order.is_slice.val();
        self.control.is_last.next = self.order.is_last.val();
        self.control.light_first.next = self.order.light_first.val();
        self.control.unsound.next = self.sum_table.unsound.val();
        self.control.overflow.next = self.search.overflow.val();

        self.order.load.next = self.load.val();
        self.order.step.next = self.step.val();
        self.order.pass.next = self.control.pass.val();
        self.order.is_light.next = self.control.listing.val().is_light;
        self.rows.begin_list.next = self.order.begin_list.val();
        self.rows.add.next = self.order.add.val();
        self.rows.row.next = self.order.row.val();
        self.rows.level.next = self.search.level.val();

        // A lesson is a listing that begins at one of the chain's rows.
        self.root_level.d.next = self.rows.root_level.val();
        if self.control.listing.val().teaches_third {
            self.root_level.d.next = 0.into();
        }
        if self.control.listing.val().teaches_second {
            self.root_level.d.next = 31.into();
        }
        self.search.clear.next = self.control.clear.val();
        self.search.listing.next = self.control.listing.val();
        self.search.even_columns.next = self.order.even_columns.val();
        self.search.odd_columns.next = self.order.odd_columns.val();
        self.search.last_row_is_free.next = self.rows.free_rows.val().get_bit(0);
        self.search.root_level.next = self.root_level.q.val();
        self.search.window.next = self.rows.window.val();
        self.search.chain_head.next = self.chain.head.val();

        self.chain.clear.next = self.control.clear.val();
        self.chain.push.next = self.search.emits.val();
        self.chain.incoming.next = self.search.partial.val();
        self.chain.free_rows.next = self.rows.free_rows.val();
        self.chain.teach_third.next = self.search.teach_third.val();
        self.chain.teach_second.next = self.search.teach_second.val();
        self.chain.lesson_column.next = self.search.lesson_column.val();
        self.chain.both_leaves.next = self.control.duty.val().reading;

        self.weigher.rule.next = self.order.rule.val();
        self.weigher.odd_columns.next = self.order.odd_columns.val();
        self.weigher.filling.next = self.control.duty.val().filling;
        self.weigher.placement.next = self.chain.first_placement.val();
        self.sum_table.clear.next = self.control.clear.val();
        self.sum_table.duty.next = self.control.duty.val();
        self.sum_table.odd_columns.next = self.order.odd_columns.val();
        self.sum_table.first.next = self.chain.first_placement.val();
        self.sum_table.second.next = self.chain.second_placement.val();
        self.sum_table.weight.next = self.weigher.weight.val();

        self.finding.next.amount = self.sum_table.found.val();
        self.finding.next.counts = self.control.duty.val().reading;
        self.finding.next.failed = self.control.failed.val();
        self.working.next = self.control.working.val();
    }
}
