//! Questions about single boards: list, find, complete and check solutions, and compare
//! the classic ways of counting them.
//!
//! A *placement* is each row's column, counted from 0. A [`Board`] may also have empty rows
//! and blocked squares.
//!
//! ```
//! use queens_puzzle::single::{self, Board};
//!
//! assert_eq!(single::list(4)?.collect::<Vec<_>>(), [[1, 3, 0, 2], [2, 0, 3, 1]]);
//! assert_eq!(single::symmetry_classes(8, 92)?, 12);
//!
//! let placement = single::repair(1_000, 7)?.expect("only 2 and 3 have no solution");
//! assert_eq!(single::check(&placement), Ok(()));
//!
//! let board = Board::read_partial("2 . . .")?;
//! assert_eq!(single::complete(&board, 0)?, Some(vec![2, 0, 3, 1]));
//! assert_eq!(single::count_completions(&board)?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod check;
mod classes;
mod classic;
mod construct;
mod list;
mod options;
mod repair;
mod search;
mod text;

pub use board::{Board, Square};
pub use check::{Flaw, check};
pub use classes::symmetry_classes;
pub use classic::{Algorithm, Tally};
pub use construct::construct;
pub use list::{list, list_unique};
pub use repair::repair;
pub use search::{complete, count_completions, search};
pub use text::{Assumption, ReadError, Reader, Reading, Setting};

/// Why a question was not answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The board's side is zero, or past the function's limit.
    #[error("N must be from 1 to {largest}, not {side}")]
    Side {
        /// The side asked for.
        side: u32,
        /// The limit.
        largest: u32,
    },
    /// A partial board leaves too much to search.
    #[error("the board has {rows} empty rows, and the limit is {most}")]
    EmptyRows {
        /// Rows without a queen.
        rows: u32,
        /// The limit.
        most: u32,
    },
    /// The total does not fit the number of symmetric solutions.
    #[error("{total} cannot be the total for N = {side}: it does not split into symmetry classes")]
    ImpossibleTotal {
        /// The board's side.
        side: u32,
        /// The total given.
        total: u128,
    },
}

fn require_side(side: u32, largest: u32) -> Result<(), Error> {
    if (1..=largest).contains(&side) {
        Ok(())
    } else {
        Err(Error::Side { side, largest })
    }
}
