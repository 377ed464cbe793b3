//! Rows, as the diagonals of one colour that cross them.

use crate::bits::ones;

/// The squares of one colour in one row. That in column k of a mask lies on the diagonals
/// `sum + k` and `difference + k`, which are below 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Row {
    /// Rows are taken centre first, since central queens attack the most.
    off_centre: u32,
    pub sum: u32,
    pub difference: u32,
}

impl Row {
    /// The rows of a mask of even or odd lines, in the order to take them, for the squares on
    /// which row plus column has the parity `colour`.
    pub fn all(n: u8, mask: u16, parity: u32, colour: u32) -> Vec<Self> {
        let side = (parity + colour) % 2;
        let row = |number: u32| Self {
            off_centre: (2 * number + 1).abs_diff(n.into()),
            sum: (number + side) / 2,
            difference: (32 - colour + side - number) / 2,
        };
        let mut rows: Vec<Self> = ones(mask).map(|line| row(2 * line + parity)).collect();
        rows.sort_unstable();
        rows
    }

    /// The number of lines of their parity from this row to another.
    pub fn apart(self, other: Self) -> u32 {
        self.sum.abs_diff(other.sum)
    }
}
