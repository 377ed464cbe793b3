//! Rows, as the diagonals of one colour that cross them.

use crate::bits::ones;

/// The diagonals of one colour that are free: the sums, then the differences.
pub(super) type State = [u32; 2];

/// The squares of one colour in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Row(State);

impl Row {
    /// Row `number`, for the squares on which row plus column has this parity.
    pub fn new(number: u32, parity: u32) -> Self {
        let side = (number + parity) % 2;
        Self([(number + side) / 2, (32 - parity + side - number) / 2])
    }

    /// The bits of a [`State`] that a queen takes in a column, numbered as in a mask.
    #[inline(always)]
    pub fn bits(self, column: u32) -> [u32; 2] {
        [self.0[0] + column, self.0[1] + column]
    }

    /// The columns that no queen attacks along a diagonal.
    pub fn options(self, state: State) -> u16 {
        (state[0] >> self.0[0] & state[1] >> self.0[1]) as u16
    }

    pub fn place(self, state: State, column: u32) -> State {
        let bits = self.bits(column);
        [state[0] ^ 1 << bits[0], state[1] ^ 1 << bits[1]]
    }
}

/// The numbers of a mask's rows, centre first: central queens attack the most.
pub(super) fn centre_first(n: u8, mask: u16, parity: u32) -> Vec<u32> {
    let mut rows: Vec<u32> = ones(mask).map(|line| 2 * line + parity).collect();
    rows.sort_by_key(|row| (2 * row + 1).abs_diff(n.into()));
    rows
}
