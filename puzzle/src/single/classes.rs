//! The number of symmetry classes, by Burnside's lemma.
//!
//! It is the mean, over the square's eight symmetries, of the solutions that each leaves
//! unchanged. No reflection fixes a board of two or more queens, so beside the total only the
//! solutions fixed by a half turn or a quarter turn need counting, and those are few.

use super::{Error, require_side};
use crate::bits::ones;
use crate::half_turn_solutions;

const LARGEST_SIDE: u32 = 32;

/// How many of a board's `total` solutions differ by more than a rotation or reflection.
///
/// Searches half the rows, so it takes a sliver of the time that counting the total does.
/// Most wrong totals are refused, because the classes do not come out whole.
pub fn symmetry_classes(side: u32, total: u128) -> Result<u128, Error> {
    require_side(side, LARGEST_SIDE)?;
    let by_half_turn = half_turn_solutions(side as u8).expect("the side was checked");
    let symmetric = match side {
        1 => 7,
        _ => u128::from(by_half_turn + 2 * fixed_by_quarter_turn(side)),
    };
    let fixed = total.checked_add(symmetric);
    let whole = fixed.filter(|fixed| fixed.is_multiple_of(8));
    whole
        .map(|fixed| fixed / 8)
        .ok_or(Error::ImpossibleTotal { side, total })
}

/// The lines that hold a queen.
#[derive(Clone, Copy)]
struct Taken {
    last: u32,
    rows: u64,
    columns: u64,
    sums: u64,
    differences: u64,
}

impl Taken {
    /// A board of odd side that a turn leaves unchanged has a queen in its centre.
    fn centre(side: u32) -> Self {
        let empty = Self {
            last: side - 1,
            rows: 0,
            columns: 0,
            sums: 0,
            differences: 0,
        };
        match side % 2 {
            0 => empty,
            _ => empty.with(side / 2, side / 2),
        }
    }

    fn with(self, row: u32, column: u32) -> Self {
        Self {
            last: self.last,
            rows: self.rows | 1 << row,
            columns: self.columns | 1 << column,
            sums: self.sums | 1 << (row + column),
            differences: self.differences | 1 << (column + self.last - row),
        }
    }

    fn with_opposite_pair(self, row: u32, column: u32) -> Self {
        self.with(row, column)
            .with(self.last - row, self.last - column)
    }

    /// The safe columns of a row, less the long diagonals, where a queen attacks its own image.
    fn options(self, row: u32) -> u64 {
        let attacked = self.columns | self.sums >> row | self.differences >> (self.last - row);
        ((2 << self.last) - 1) & !(attacked | 1 << row | 1 << (self.last - row))
    }
}

fn fixed_by_quarter_turn(side: u32) -> u64 {
    fn fill(taken: Taken) -> u64 {
        let row = taken.rows.trailing_ones();
        if row > taken.last {
            return 1;
        }
        // The taken lines are symmetric too, so where one queen is safe, its three images are.
        let four = |column| {
            let pair = taken.with_opposite_pair(row, column);
            pair.with_opposite_pair(column, taken.last - row)
        };
        ones(taken.options(row)).map(four).map(fill).sum()
    }
    fill(Taken::centre(side))
}
