//! Stages 10 to 13: placing the queen, or loading a unit through the same logic.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::masks::{Line, Masks};
use crate::link::bus::LoadStep;

/// Sets the bit where two one-hot selects cross. Combinational, and one LUT a bit.
#[derive(LogicBlock, Default)]
struct Overwrite<const WIDTH: usize> {
    mask: Signal<In, Bits<WIDTH>>,
    octet: Signal<In, Bits<8>>,
    place: Signal<In, Bits<8>>,
    value: Signal<In, bool>,
    changed: Signal<Out, Bits<WIDTH>>,
}

impl<const WIDTH: usize> Logic for Overwrite<WIDTH> {
    #[hdl_gen]
    fn update(&mut self) {
        self.changed.next = self.mask.val();
        for line in 0..WIDTH {
            if self.octet.val().get_bit(line >> 3) && self.place.val().get_bit(line & 7) {
                self.changed.next = self.changed.val().replace_bit(line, self.value.val());
            }
        }
    }
}

/// Changes one bit of a mask. `index` and `value` come two cycles before `mask`, and `enable`
/// one cycle before; `changed` follows `mask` at once.
#[derive(LogicBlock, Default)]
struct MaskUpdate<const WIDTH: usize> {
    clock: Signal<In, Clock>,
    index: Signal<In, Bits<6>>,
    value: Signal<In, bool>,
    enable: Signal<In, bool>,
    mask: Signal<In, Bits<WIDTH>>,
    changed: Signal<Out, Bits<WIDTH>>,
    held_index: DFF<Bits<6>>,
    held_value: DFF<bool>,
    octet: DFF<Bits<8>>,
    place: DFF<Bits<8>>,
    new_value: DFF<bool>,
    lut_overwrite: Overwrite<WIDTH>,
}

impl<const WIDTH: usize> Logic for MaskUpdate<WIDTH> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, held_index, held_value, octet, place, new_value);
        self.held_index.d.next = self.index.val();
        self.held_value.d.next = self.value.val();
        self.octet.d.next = bits::<8>(0).replace_bit(
            self.held_index.q.val().get_bits::<3>(3).index(),
            self.enable.val(),
        );
        self.place.d.next = bits::<8>(1) << self.held_index.q.val().get_bits::<3>(0);
        self.new_value.d.next = self.held_value.q.val();
        self.lut_overwrite.mask.next = self.mask.val();
        self.lut_overwrite.octet.next = self.octet.q.val();
        self.lut_overwrite.place.next = self.place.q.val();
        self.lut_overwrite.value.next = self.new_value.q.val();
        self.changed.next = self.lut_overwrite.changed.val();
    }
}

/// Clears a queen's row, column and diagonals. While `load` is high it writes `step` instead,
/// so that loading needs no multiplexer on the masks.
///
/// A port's number is the stage whose register feeds it; `load` and `step` count as stage 10.
/// No handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Placement<const M: usize, const D: usize> {
    pub clock: Signal<In, Clock>,
    pub load: Signal<In, bool>,
    pub step: Signal<In, LoadStep>,
    pub line_9: Signal<In, Line>,
    pub square_9: Signal<In, Bits<5>>,
    pub changes_11: Signal<In, bool>,
    pub masks_12: Signal<In, Masks<M, D>>,
    /// For stage 13's register, which is stage 0.
    pub changed: Signal<Out, Masks<M, D>>,
    #[default(crate::constant(M - 1))]
    last_line: Constant<Bits<5>>,
    row: DFF<Bits<5>>,
    column: DFF<Bits<5>>,
    mirrored_row: DFF<Bits<5>>,
    queen_row: Signal<Local, Bits<5>>,
    rows: MaskUpdate<M>,
    columns: MaskUpdate<M>,
    sums: MaskUpdate<D>,
    differences: MaskUpdate<D>,
}

impl<const M: usize, const D: usize> Logic for Placement<M, D> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            row,
            column,
            mirrored_row,
            rows,
            columns,
            sums,
            differences
        );
        self.queen_row.next = self.line_9.val().index;
        self.column.d.next = self.square_9.val();
        if self.line_9.val().is_column {
            self.queen_row.next = self.square_9.val();
            self.column.d.next = self.line_9.val().index;
        }
        self.row.d.next = self.queen_row.val();
        self.mirrored_row.d.next = self.last_line.val() - self.queen_row.val();

        self.rows.index.next = bit_cast::<6, 5>(self.row.q.val());
        self.columns.index.next = bit_cast::<6, 5>(self.column.q.val());
        self.sums.index.next =
            bit_cast::<6, 5>(self.column.q.val()) + bit_cast::<6, 5>(self.row.q.val());
        self.differences.index.next =
            bit_cast::<6, 5>(self.column.q.val()) + bit_cast::<6, 5>(self.mirrored_row.q.val());
        if self.load.val() {
            self.rows.index.next = self.step.val().index >> 1;
            self.columns.index.next = self.step.val().index >> 1;
            self.sums.index.next = self.step.val().index;
            self.differences.index.next = self.step.val().index;
        }
        self.rows.value.next = self.load.val() && self.step.val().row;
        self.columns.value.next = self.load.val() && self.step.val().column;
        self.sums.value.next = self.load.val() && self.step.val().sum;
        self.differences.value.next = self.load.val() && self.step.val().difference;

        self.rows.enable.next = self.changes_11.val();
        self.columns.enable.next = self.changes_11.val();
        self.sums.enable.next = self.changes_11.val();
        self.differences.enable.next = self.changes_11.val();

        self.rows.mask.next = self.masks_12.val().rows;
        self.columns.mask.next = self.masks_12.val().columns;
        self.sums.mask.next = self.masks_12.val().sums;
        self.differences.mask.next = self.masks_12.val().differences;
        self.changed.next.rows = self.rows.changed.val();
        self.changed.next.columns = self.columns.changed.val();
        self.changed.next.sums = self.sums.changed.val();
        self.changed.next.differences = self.differences.changed.val();
    }
}
