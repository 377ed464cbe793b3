//! What a device is asked to count.

use queens_protocol::Masks;
use queens_puzzle::{Position, Symmetry, join};

use crate::plan::Unit;

/// One job's worth of counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// The completions of a position.
    Position(Position),
    /// A share of the join, which only the CPU counts.
    Join(join::Unit, join::Image),
}

impl Work {
    /// The same count by another search. Consecutive choices give different images.
    pub fn image(&self, choice: u64) -> Self {
        fn other<Image: Copy>(all: &[Image], choice: u64) -> Image {
            all[1 + (choice % (all.len() as u64 - 1)) as usize]
        }
        match *self {
            Self::Position(position) => position.image(other(&Symmetry::ALL, choice)).into(),
            Self::Join(unit, _) => Self::Join(unit, other(&join::Image::ALL, choice)),
        }
    }
}

/// A position as an engine of this side takes it, if it fits.
pub fn masks(position: &Position, engine_side: u8) -> Option<Masks> {
    let masks = Masks {
        rows: position.rows(),
        columns: position.columns(),
        sums: position.sums(),
        differences: position.differences(),
    };
    masks.centred(position.side(), engine_side)
}

impl From<Position> for Work {
    fn from(position: Position) -> Self {
        Self::Position(position)
    }
}

impl From<Unit> for Work {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::Coronal(unit) => unit.position().into(),
            Unit::Join(unit) => Self::Join(unit, join::Image::Original),
        }
    }
}
