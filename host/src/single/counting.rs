//! Counts the completions of a partial board on any devices.

use anyhow::Result;
use queens_puzzle::single::{self, Board, Square};
use queens_puzzle::{MAX_SIDE, Position};

use crate::failure::bad_input;
use crate::farm::{Demand, Farm, Roster};

/// Enough to keep every engine of a large board busy.
const ENOUGH_PIECES: usize = 4096;
/// A piece with fewer queens to place takes less time than its frames on a link.
const FEWEST_QUEENS_LEFT: u32 = 12;

/// The number of completions of a board whose queens are at peace.
pub fn count_on_devices(board: &Board, roster: &Roster) -> Result<u128> {
    let whole = board.position();
    let whole = whole.or_else(|| without_diagonals(board).filter(|_| roster.has_cpu()));
    let is_quick = |whole: &Position| roster.is_cpu_only() && !is_worth_splitting(whole);
    if let Some(whole) = whole.filter(|whole| !is_quick(whole)) {
        let pieces = split(cropped(whole));
        if pieces.is_empty() {
            return Ok(0);
        }
        let mut farm = Farm::open(roster, &Demand::of(pieces.iter().copied()))?;
        let counts = farm.count_all(pieces.len(), |index| pieces[index].into())?;
        return Ok(counts.into_iter().map(u128::from).sum());
    }
    if !roster.has_cpu() {
        return Err(bad_input(format!(
            "gateware counts only boards of side up to {MAX_SIDE} with no blocked square; \
             use --device cpu"
        )));
    }
    Ok(single::count_completions(board).map_err(bad_input)?.into())
}

/// The board as the fast counters take it, if its blocked squares make up whole diagonals.
fn without_diagonals(board: &Board) -> Option<Position> {
    let side = u8::try_from(board.side())
        .ok()
        .filter(|&side| side <= MAX_SIDE)?;
    let squares = || (0..side).flat_map(|row| (0..side).map(move |column| (row, column)));
    let is_open = |&(row, column): &(u8, u8)| {
        let (row, column) = (row.into(), column.into());
        !board.is_blocked(Square { row, column })
    };
    let (mut sums, mut differences) = (0, 0);
    for (row, column) in squares().filter(is_open) {
        sums |= 1 << (row + column);
        differences |= 1 << (column + side - 1 - row);
    }
    let empty = Position::from_masks(side, !0, !0, sums, differences).ok()?;
    let is_exact = squares().all(|square| is_open(&square) == empty.is_open(square.0, square.1));
    let mut queens = board.queens().iter();
    queens.try_fold(is_exact.then_some(empty)?, |position, queen| {
        position.place(queen.row as u8, queen.column as u8)
    })
}

/// The smallest square that holds every empty row and column, which may fit a smaller engine.
fn cropped(whole: Position) -> Position {
    let (rows, columns) = (whole.rows(), whole.columns());
    if rows == 0 {
        return whole;
    }
    let span = |lines: u32| lines.ilog2() + 1 - lines.trailing_zeros();
    let side = span(rows).max(span(columns));
    let margin = u32::from(whole.side()) - side;
    let [top, left] = [rows, columns].map(|lines| lines.trailing_zeros().min(margin));
    let sums = whole.sums() >> (top + left);
    let differences = whole.differences() >> (margin - top + left);
    Position::from_masks(side as u8, rows >> top, columns >> left, sums, differences)
        .expect("no empty line was cut off")
}

fn is_worth_splitting(position: &Position) -> bool {
    position.queens_left() > FEWEST_QUEENS_LEFT
}

/// Positions whose completions together are those of `whole`.
fn split(whole: Position) -> Vec<Position> {
    let mut pieces = vec![whole];
    while pieces.len() < ENOUGH_PIECES && pieces.first().is_some_and(is_worth_splitting) {
        pieces = pieces.into_iter().flat_map(with_one_more_queen).collect();
    }
    pieces
}

fn with_one_more_queen(position: Position) -> impl Iterator<Item = Position> {
    let row = position.rows().trailing_zeros() as u8;
    (0..position.side()).filter_map(move |column| position.place(row, column))
}

#[cfg(test)]
mod tests {
    use queens_puzzle::reference::count;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn cropping_keeps_the_count() {
        let (mut random, mut smaller) = (ChaCha8Rng::seed_from_u64(1), 0);
        let solutions: Vec<_> = single::list(9).unwrap().collect();
        for solution in solutions.iter().cycle().take(2000) {
            let queens = (0..).zip(solution).filter(|_| random.random_bool(0.4));
            let whole = queens.fold(Position::empty(9).unwrap(), |board, (row, &column)| {
                board.place(row, column as u8).unwrap()
            });
            assert_eq!(count(&cropped(whole)), count(&whole), "{whole:?}");
            smaller += u32::from(cropped(whole).side() < 9);
        }
        assert!(smaller > 200, "{smaller}");
    }
}
