//! Stages 5 to 7: the open squares of the chosen line.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

use super::masks::Masks;
use crate::delay::Delay;

/// Slides both families of diagonals towards a line, or leaves them. Combinational.
#[derive(LogicBlock)]
struct Slide<const D: usize> {
    slide: Signal<In, bool>,
    sums: Signal<In, Bits<D>>,
    differences: Signal<In, Bits<D>>,
    slid_sums: Signal<Out, Bits<D>>,
    slid_differences: Signal<Out, Bits<D>>,
    distance: Constant<Bits<5>>,
    /// The bits that a slide empties are never used, and cost no logic if they stay as they are.
    top: Constant<Bits<D>>,
    bottom: Constant<Bits<D>>,
}

impl<const D: usize> Slide<D> {
    fn new(distance: usize) -> Self {
        let all = Bits::<D>::mask();
        let shift = distance.min(D) as u64;
        Self {
            slide: Signal::default(),
            sums: Signal::default(),
            differences: Signal::default(),
            slid_sums: Signal::default(),
            slid_differences: Signal::default(),
            distance: crate::constant(distance.min(D)),
            top: Constant::new(!(all >> shift)),
            bottom: Constant::new(!(all << shift)),
        }
    }
}

impl<const D: usize> Logic for Slide<D> {
    #[hdl_gen]
    fn update(&mut self) {
        self.slid_sums.next = self.sums.val();
        self.slid_differences.next = self.differences.val();
        if self.slide.val() {
            self.slid_sums.next =
                (self.sums.val() >> self.distance.val()) | (self.sums.val() & self.top.val());
            self.slid_differences.next = (self.differences.val() << self.distance.val())
                | (self.differences.val() & self.bottom.val());
        }
    }
}

/// The last slide, by one, with the AND that its spare LUT input has room for. Combinational.
#[derive(LogicBlock, Default)]
struct LastSlide<const M: usize> {
    slide: Signal<In, bool>,
    unmoved: Signal<In, Bits<M>>,
    moved: Signal<In, Bits<M>>,
    allowed: Signal<In, Bits<M>>,
    open: Signal<Out, Bits<M>>,
}

impl<const M: usize> Logic for LastSlide<M> {
    #[hdl_gen]
    fn update(&mut self) {
        self.open.next = self.allowed.val() & self.unmoved.val();
        if self.slide.val() {
            self.open.next = self.allowed.val() & self.moved.val();
        }
    }
}

/// Row `r` is open at `columns & sums >> r & (differences << r) >> (M - 1)`. A column is the same
/// on the transposed board, which swaps rows for columns and reverses the differences.
///
/// A port's number is the stage whose register feeds it. No handshake or reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Options<const M: usize, const D: usize> {
    pub clock: Signal<In, Clock>,
    pub masks_4: Signal<In, Masks<M, D>>,
    pub is_column_4: Signal<In, bool>,
    pub line_5: Signal<In, Bits<5>>,
    pub options_7: Signal<Out, Bits<M>>,
    #[default(crate::constant(M - 1))]
    last_line: Constant<Bits<6>>,
    #[default(crate::constant(D - 1))]
    last_diagonal: Constant<Bits<6>>,
    differences: Signal<Local, Bits<D>>,
    oriented: Signal<Local, Bits<D>>,
    #[default(Delay::new(2))]
    crossing: Delay<Bits<M>>,
    sums_5: DFF<Bits<D>>,
    differences_5: DFF<Bits<D>>,
    #[default(Slide::new(16))]
    lut_sixteen: Slide<D>,
    #[default(Slide::new(8))]
    lut_eight: Slide<D>,
    #[default(Slide::new(4))]
    lut_four: Slide<D>,
    sums_6: DFF<Bits<D>>,
    differences_6: DFF<Bits<D>>,
    line_6: DFF<Bits<2>>,
    #[default(Slide::new(2))]
    lut_two: Slide<D>,
    lut_sums: LastSlide<M>,
    lut_differences: LastSlide<M>,
    options: DFF<Bits<M>>,
}

impl<const M: usize, const D: usize> Logic for Options<M, D> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            crossing,
            sums_5,
            differences_5,
            sums_6,
            differences_6,
            line_6,
            options
        );
        self.differences.next = self.masks_4.val().differences;
        self.oriented.next = self.differences.val();
        self.crossing.d.next = self.masks_4.val().columns;
        if self.is_column_4.val() {
            self.crossing.d.next = self.masks_4.val().rows;
            for diagonal in 0..D {
                self.oriented.next = self.oriented.val().replace_bit(
                    diagonal,
                    self.differences
                        .val()
                        .get_bit(self.last_diagonal.val().index() - diagonal),
                );
            }
        }
        self.sums_5.d.next = self.masks_4.val().sums;
        self.differences_5.d.next = self.oriented.val();

        // The longest slide comes first, so that each later one is narrower.
        self.lut_sixteen.slide.next = self.line_5.val().get_bit(4);
        self.lut_sixteen.sums.next = self.sums_5.q.val();
        self.lut_sixteen.differences.next = self.differences_5.q.val();
        self.lut_eight.slide.next = self.line_5.val().get_bit(3);
        self.lut_eight.sums.next = self.lut_sixteen.slid_sums.val();
        self.lut_eight.differences.next = self.lut_sixteen.slid_differences.val();
        self.lut_four.slide.next = self.line_5.val().get_bit(2);
        self.lut_four.sums.next = self.lut_eight.slid_sums.val();
        self.lut_four.differences.next = self.lut_eight.slid_differences.val();
        self.sums_6.d.next = self.lut_four.slid_sums.val();
        self.differences_6.d.next = self.lut_four.slid_differences.val();
        self.line_6.d.next = self.line_5.val().get_bits::<2>(0);

        self.lut_two.slide.next = self.line_6.q.val().get_bit(1);
        self.lut_two.sums.next = self.sums_6.q.val();
        self.lut_two.differences.next = self.differences_6.q.val();
        self.lut_sums.slide.next = self.line_6.q.val().get_bit(0);
        self.lut_sums.unmoved.next = self.lut_two.slid_sums.val().get_bits::<M>(0);
        self.lut_sums.moved.next = self.lut_two.slid_sums.val().get_bits::<M>(1);
        self.lut_sums.allowed.next = self.crossing.q.val();
        self.lut_differences.slide.next = self.line_6.q.val().get_bit(0);
        self.lut_differences.unmoved.next = self
            .lut_two
            .slid_differences
            .val()
            .get_bits::<M>(self.last_line.val().index());
        self.lut_differences.moved.next = self
            .lut_two
            .slid_differences
            .val()
            .get_bits::<M>(self.last_line.val().index() - 1);
        self.lut_differences.allowed.next = self.lut_sums.open.val();
        self.options.d.next = self.lut_differences.open.val();
        self.options_7.next = self.options.q.val();
    }
}
