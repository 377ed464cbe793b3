//! Row sets, the work units of pnqueens.

use super::lines::{Lines, check_odd_rows, check_side};
use super::{ColoursError, Slices};

/// All the solutions whose dark queens fill exactly some rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowSet {
    n: u8,
    rows: u32,
}

impl RowSet {
    /// The set with row r if `rows` has bit r.
    pub fn new(n: u8, rows: u64) -> Result<Self, ColoursError> {
        check_side(n)?;
        Lines(n.into()).check(n, "the row set", rows)?;
        let set = Self {
            n,
            rows: rows as u32,
        };
        check_odd_rows(n, set.of_parity(0), set.of_parity(1)).map(|()| set)
    }

    /// The side of the board.
    pub fn n(&self) -> u8 {
        self.n
    }

    /// The rows with a dark queen.
    pub fn rows(&self) -> u32 {
        self.rows
    }

    /// One slice for each choice of even columns. Their counts add up to the set's solutions.
    pub fn slices(self) -> impl Iterator<Item = Slices> + Clone {
        let (even_rows, odd_rows) = (self.of_parity(0), self.of_parity(1));
        Lines::even(self.n)
            .subsets(even_rows.count_ones())
            .map(move |columns| Slices::whole(self.n, even_rows, columns, false))
            .map(move |unit| unit.within(odd_rows..=odd_rows))
    }

    fn of_parity(self, parity: u32) -> u16 {
        (0..16)
            .map(|line| (self.rows >> (2 * line + parity) & 1) << line)
            .sum::<u32>() as u16
    }
}
