//! The engine: a ring of pipeline stages that places one queen every cycle. `docs/engine.md`
//! has the diagram.

mod control;
pub mod geometry;
mod line_choice;
mod masks;
mod matrix;
mod options;
mod picker;
mod placement;
mod square_choice;
mod survey;
mod tally;

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use crate::link::bus::{LoadStep, STEP_CYCLES};
use crate::memory::Memory;
use control::Control;
use line_choice::LineChoice;
use masks::Masks;
use matrix::Matrix;
use options::Options;
use placement::Placement;
use square_choice::SquareChoice;
use survey::Survey;

const _: () = assert!(geometry::SEARCHES == 13 && geometry::SEARCHES <= STEP_CYCLES);

/// The coronal engine. It finds every completion of a position on a board of side `M`, from 8
/// to 24, where `D = 2M - 1`. `examples/embed.rs` puts one into another design.
///
/// A pass is 13 cycles. To load an idle engine, raise `load`, wait two passes, and hold each of
/// the `D` steps for at least a pass, as [`Engine::loading`] does. The search starts when `load`
/// falls, and cannot be stalled. It is over once `working` has stayed low for a pass. `reset`
/// must last a pass, and leaves the engine idle after one more.
#[derive(LogicBlock, SmartDefault)]
pub struct Engine<const M: usize, const D: usize> {
    /// The only clock.
    pub clock: Signal<In, Clock>,
    /// Abandons the unit.
    pub reset: Signal<In, bool>,
    /// High while a unit is loaded.
    pub load: Signal<In, bool>,
    /// The bits to load.
    pub step: Signal<In, LoadStep>,
    /// High for one cycle for each completion.
    pub solution: Signal<Out, bool>,
    /// Some search took a step. High whenever `solution` is.
    pub working: Signal<Out, bool>,
    /// Columns that look free whatever is placed. Zero, but in tests of fault detection.
    #[default(crate::constant(0))]
    stuck_columns: Constant<Bits<M>>,
    masks_0: DFF<Masks<M, D>>,
    masks_1: DFF<Masks<M, D>>,
    masks_2: DFF<Masks<M, D>>,
    masks_3: DFF<Masks<M, D>>,
    masks_4: DFF<Masks<M, D>>,
    /// Is both the stack and the delay line that carries the masks past stages 5 to 12.
    positions: Memory<Masks<M, D>>,
    matrix: Matrix<M, D>,
    survey: Survey<M>,
    line_choice: LineChoice<M>,
    options: Options<M, D>,
    square_choice: SquareChoice<M>,
    placement: Placement<M, D>,
    control: Control,
}

impl<const M: usize, const D: usize> Engine<M, D> {
    /// What to give `step` in each cycle for which `load` is high. The masks are those of a board
    /// of side `M`; [`queens_protocol::Masks::centred`] makes them from a smaller one's.
    pub fn loading(masks: queens_protocol::Masks) -> impl Iterator<Item = LoadStep> {
        let digits = (0..M as u8).map(|index| masks.digit(index)).collect();
        std::iter::repeat_n(LoadStep::default(), 2 * geometry::SEARCHES)
            .chain(LoadStep::of_digits(digits))
    }

    /// An engine with a fault: the bits set in `columns` are stuck at one in its column mask.
    pub(crate) fn with_stuck_columns(columns: usize) -> Self {
        Self {
            stuck_columns: crate::constant(columns),
            ..Self::default()
        }
    }
}

impl<const M: usize, const D: usize> Logic for Engine<M, D> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, masks_0, masks_1, masks_2, masks_3, masks_4, positions, control
        );
        clock!(
            self,
            clock,
            matrix,
            survey,
            line_choice,
            options,
            square_choice,
            placement
        );
        self.masks_0.d.next = self.placement.changed.val();
        self.masks_0.d.next.columns =
            self.placement.changed.val().columns | self.stuck_columns.val();
        self.masks_1.d.next = self.masks_0.q.val();
        self.masks_2.d.next = self.masks_1.q.val();
        self.masks_3.d.next = self.masks_2.q.val();
        self.masks_4.d.next = self.masks_3.q.val();

        self.positions.write.next = self.control.stores_2.val();
        self.positions.write_address.next = self.control.address_2.val();
        self.positions.write_data.next = self.masks_2.q.val();
        self.positions.read_address.next = self.control.address_10.val();

        self.matrix.masks.next = self.masks_0.q.val();

        self.survey.rows_1.next = self.masks_1.q.val().rows;
        self.survey.columns_1.next = self.masks_1.q.val().columns;
        self.survey.column_low_1.next = self.matrix.column_low.val();
        self.survey.column_high_1.next = self.matrix.column_high.val();
        self.survey.rows_2.next = self.masks_2.q.val().rows;
        self.survey.row_low_2.next = self.matrix.row_low.val();
        self.survey.row_high_2.next = self.matrix.row_high.val();

        self.line_choice.column_low_1.next = self.matrix.column_low.val();
        self.line_choice.column_high_1.next = self.matrix.column_high.val();
        self.line_choice.column_with_one_2.next = self.survey.column_with_one_2.val();
        self.line_choice.row_low_2.next = self.matrix.row_low.val();
        self.line_choice.row_high_2.next = self.matrix.row_high.val();
        self.line_choice.rows_3.next = self.masks_3.q.val().rows;
        self.line_choice.verdict_3.next = self.survey.verdict_3.val();

        self.options.masks_4.next = self.masks_4.q.val();
        self.options.is_column_4.next = self.line_choice.is_column_4.val();
        self.options.line_5.next = self.line_choice.line_5.val().index;

        self.square_choice.line_5.next = self.line_choice.line_5.val();
        self.square_choice.address_5.next = self.control.address_5.val();
        self.square_choice.options_7.next = self.options.options_7.val();
        self.square_choice.retreats_7.next = self.control.retreats_7.val();
        self.square_choice.address_8.next = self.control.address_8.val();
        self.square_choice.active_8.next = self.control.active_8.val();

        self.placement.load.next = self.load.val();
        self.placement.step.next = self.step.val();
        self.placement.line_9.next = self.square_choice.line_9.val();
        self.placement.square_9.next = self.square_choice.square_9.val();
        self.placement.changes_11.next = self.control.changes_11.val();
        self.placement.masks_12.next = self.positions.read_data.val();

        self.control.reset.next = self.reset.val();
        self.control.load.next = self.load.val();
        self.control.verdict_3.next = self.survey.verdict_3.val();
        self.control.more_9.next = self.square_choice.more_9.val();
        self.control.empty_9.next = self.square_choice.empty_9.val();
        self.solution.next = self.control.solution.val();
        self.working.next = self.control.working.val();
    }
}
