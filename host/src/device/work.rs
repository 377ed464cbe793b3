//! What a device is asked to count.

use queens_puzzle::colours::Slices;
use queens_puzzle::{Position, Symmetry, join};

use crate::method::{Capacity, MethodName};
use crate::plan::Unit;

pub(super) const CYCLES_PER_COMPLETION: f64 = 20.0;

/// One job's worth of counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// The completions of a position.
    Position(Position),
    /// A share of the join, which only the CPU counts.
    Join(join::Unit, join::Image),
    /// Some or all of the slices of a colour unit.
    Colours(Slices),
}

/// Within a factor of a few for empty boards, and for the units of large ones.
fn rough_completions(position: &Position) -> f64 {
    let options = (0..position.side()).map(|row| f64::from(position.options(row).count_ones()));
    options.map(|options| (options / 5.3).max(1.0)).product()
}

/// A slice clears its table, and then takes about a cycle for each placement. Those number
/// 260,000 at N = 27, and some 2.4 times more with each step of N.
pub(super) fn rough_slice_cycles(n: u8) -> f64 {
    650.0 + 260_000.0 * 2.4f64.powi(i32::from(n) - 27)
}

impl Work {
    /// The least that a device needs for it.
    pub fn capacity(&self) -> Capacity {
        let (method, size) = match self {
            Self::Position(position) => (MethodName::Coronal, position.side()),
            Self::Join(unit, _) => (MethodName::Join, unit.n()),
            Self::Colours(slices) => (MethodName::Colours, slices.n()),
        };
        Capacity { method, size }
    }

    /// Whether the CPU has a second, plain implementation for it.
    pub fn has_plain_counter(&self) -> bool {
        !matches!(self, Self::Join(..))
    }

    /// The same count by another search. Consecutive choices give different images, where there
    /// is more than one.
    pub fn image(&self, choice: u64) -> Self {
        fn pick<Image: Copy>(others: &[Image], choice: u64) -> Image {
            others[(choice % others.len() as u64) as usize]
        }
        match *self {
            Self::Position(position) => position.image(pick(&Symmetry::ALL[1..], choice)).into(),
            Self::Join(unit, _) => Self::Join(unit, pick(&join::Image::ALL[1..], choice)),
            Self::Colours(slices) => pick(&slices.images(), choice).into(),
        }
    }

    /// The cycles that an engine takes for it, within a factor of a few.
    pub fn rough_cycles(&self) -> f64 {
        match self {
            Self::Position(position) => CYCLES_PER_COMPLETION * rough_completions(position),
            Self::Join(..) => 0.0,
            Self::Colours(slices) => slices.split().count() as f64 * rough_slice_cycles(slices.n()),
        }
    }

    /// The solutions that were found for this count. A scaled count gives most of them 24.
    pub fn solutions(&self, count: u64) -> f64 {
        match self {
            Self::Colours(slices) if slices.is_scaled() => count as f64 / 24.0,
            _ => count as f64,
        }
    }
}

impl From<Position> for Work {
    fn from(position: Position) -> Self {
        Self::Position(position)
    }
}

impl From<Slices> for Work {
    fn from(slices: Slices) -> Self {
        Self::Colours(slices)
    }
}

impl From<Unit> for Work {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::Coronal(unit) => unit.position().into(),
            Unit::Join(unit) => Self::Join(unit, join::Image::Original),
            Unit::Colours(unit) => unit.slices().into(),
        }
    }
}
