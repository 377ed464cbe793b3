//! A board as a user gives it: any queens, and any blocked squares.

use std::fmt;

use fixedbitset::FixedBitSet;

use crate::Position;

/// A square, counted from 0 at the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// The row, from the top.
    pub row: u32,
    /// The column, from the left.
    pub column: u32,
}

impl Square {
    /// The numbers of the square's two diagonals, each below twice the side.
    pub(super) fn diagonals(self, side: u32) -> [usize; 2] {
        let (row, column) = (self.row as usize, self.column as usize);
        [row + column, column + side as usize - 1 - row]
    }
}

impl fmt::Display for Square {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "row {}, column {}", self.row, self.column)
    }
}

/// A square board with queens and blocked squares.
///
/// The queens need not be legal: [`Board::check`] says what is wrong with them. A blocked
/// square takes no queen, but does not stop an attack that passes over it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    side: u32,
    queens: Vec<Square>,
    /// A set of columns for each row, no longer than needed: most boards block nothing.
    blocked: Vec<FixedBitSet>,
}

impl Board {
    /// An empty board.
    pub fn new(side: u32) -> Self {
        Self::with_queens(side, Vec::new())
    }

    pub(super) fn with_queens(side: u32, queens: Vec<Square>) -> Self {
        Self {
            side,
            queens,
            blocked: Vec::new(),
        }
    }

    /// The number of rows, and of columns.
    pub fn side(&self) -> u32 {
        self.side
    }

    /// The queens, in the order in which they were placed.
    pub fn queens(&self) -> &[Square] {
        &self.queens
    }

    pub(super) fn queens_mut(&mut self) -> &mut Vec<Square> {
        &mut self.queens
    }

    /// Adds a queen, legal or not.
    pub fn place(&mut self, square: Square) {
        self.queens.push(square);
    }

    /// Keeps queens off a square. A square outside the board is ignored.
    pub fn block(&mut self, square: Square) {
        if square.row.max(square.column) >= self.side {
            return;
        }
        let row = square.row as usize;
        if self.blocked.len() <= row {
            self.blocked.resize(row + 1, FixedBitSet::new());
        }
        self.blocked[row].grow_and_insert(square.column as usize);
    }

    /// Whether a square is blocked.
    pub fn is_blocked(&self, square: Square) -> bool {
        self.blocked
            .get(square.row as usize)
            .is_some_and(|columns| columns.contains(square.column as usize))
    }

    /// Whether any square is blocked.
    pub fn has_blocked_squares(&self) -> bool {
        !self.blocked.is_empty()
    }

    /// The board as the fast counters take it. `None` if it has blocked squares or illegal
    /// queens, or is larger than [`MAX_SIDE`](crate::MAX_SIDE).
    pub fn position(&self) -> Option<Position> {
        let empty = Position::empty(self.side.try_into().ok()?).ok();
        let empty = empty.filter(|_| !self.has_blocked_squares())?;
        self.queens.iter().try_fold(empty, |position, queen| {
            position.place(queen.row.try_into().ok()?, queen.column.try_into().ok()?)
        })
    }
}
