//! Makes a board of named lists of squares and diagonals.
//!
//! In CSPLib's files, `init` holds queens and counts from 0, and `blocks` counts from 1. `diags`
//! holds `[d, 1]` for the diagonal with row + column = d, and `[d, 0]` for that with
//! row - column + n - 1 = d. `sumdiags` holds row + column, and `diffdiags` column - row.

use std::collections::BTreeSet;

use super::grid::LARGEST_SIDE as LARGEST_BLOCKED_SIDE;
use super::items::{Item, Items, List};
use super::patterns::pattern;
use super::{Assumption, Expect, ReadError, Reader, Reading, Setting, push, titles};
use crate::single::{Board, Square};

const LARGEST_SIDE: u32 = 100_000_000;
const CHESS_SIDE: u32 = 8;

pattern!(
    QUEENS = r"^ (?: q | init | white | black | (?: placed \x20 )? queens? | placed | given | fixed )? $"
);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Queens,
    Blocked,
    Diagonals,
}

/// `given_side` is the caller's own, which a title may contradict but the data may not.
pub fn read(items: &Items, told: &Reader, given_side: Option<u32>) -> Result<Reading, ReadError> {
    items.vet_titles()?;
    let lists = with_roles(items)?;
    let (side, mut assumption) = side(items, told, given_side)?;
    let blocks = !items.numbers.is_empty() || lists.iter().any(|(role, _)| *role != Role::Queens);
    let largest = match blocks {
        true => LARGEST_BLOCKED_SIDE as u32,
        false => LARGEST_SIDE,
    };
    if !(1..=largest).contains(&side) {
        let line = items.side.map_or(1, |(_, line)| line);
        return Err(ReadError::at(
            line,
            format!("N must be from 1 to {largest} here"),
        ));
    }

    let squares = lists.iter().filter(|(role, _)| *role != Role::Diagonals);
    let in_doubt = squares
        .clone()
        .filter(|(_, list)| stated_base(list, told).is_none());
    let shown_base = shown_base(in_doubt.flat_map(|(_, list)| &list.items), side)?;
    if shown_base == 1 {
        assumption = Some(Assumption::CountsFromOne);
    }
    let mut board = Board::new(side);
    for (role, list) in squares {
        let base = stated_base(list, told).unwrap_or(shown_base);
        for item in &list.items {
            let square = square(item, base, side)?;
            match role {
                Role::Queens => push(board.queens_mut(), square, item.line)?,
                _ => board.block(square),
            }
        }
    }
    for (is_sum, diagonal) in diagonals(items, told, side)? {
        for row in 0..side {
            let column = match is_sum {
                true => diagonal.wrapping_sub(row),
                false => (row + side - 1).wrapping_sub(diagonal),
            };
            board.block(Square { row, column });
        }
    }
    Ok(Reading { board, assumption })
}

/// A list of any name holds queens if it is the only one.
fn with_roles(items: &Items) -> Result<Vec<(Role, &List)>, ReadError> {
    let filled = items.lists.iter().filter(|list| !list.items.is_empty());
    let is_alone = filled.clone().count() == 1;
    let role = |list: &List| match list.name.as_str() {
        "diags" => Ok(Role::Diagonals),
        name if name.contains("diag") => Err(titles::not_a_title(list.line, name)),
        name if titles::forbids(name) => Ok(Role::Blocked),
        name if is_alone || QUEENS.is_match(name) => Ok(Role::Queens),
        name => Err(ReadError::at(
            list.line,
            format!(
                "a file holds one board, and `{name}` is neither its `queens` nor its `blocked` squares"
            ),
        )),
    };
    filled.map(|list| Ok((role(list)?, list))).collect()
}

fn side(
    items: &Items,
    told: &Reader,
    given: Option<u32>,
) -> Result<(u32, Option<Assumption>), ReadError> {
    if let (Some((stated, line)), Some(given)) = (items.side, given)
        && stated != given
    {
        return Err(ReadError::at(
            line,
            format!("N is {stated} here, not {given}"),
        ));
    }
    match items.side.map(|(side, _)| side).or(told.side) {
        Some(side) => Ok((side, None)),
        None if items.all().any(|item| item.is_chess) => {
            Ok((CHESS_SIDE, Some(Assumption::ChessBoard)))
        }
        None if told.expect == Expect::Full && items.lists.len() == 1 && is_whole(items) => {
            Ok((items.all().count() as u32, None))
        }
        None => {
            let line = items.all().next().map_or(1, |item| item.line);
            let problem = "pairs of row and column do not show the size of their board";
            Err(ReadError::at(line, problem).settled_by(Setting::Side))
        }
    }
}

/// Whether there are as many pairs as the board that they span has rows.
fn is_whole(items: &Items) -> bool {
    let largest = items.all().flat_map(|item| item.numbers).max();
    largest.is_some_and(|largest| largest as usize <= items.all().count())
}

fn stated_base(list: &List, told: &Reader) -> Option<u32> {
    told.base.or(match list.name.as_str() {
        "init" => Some(0),
        "blocks" => Some(1),
        _ => None,
    })
}

fn shown_base<'a>(
    items: impl Iterator<Item = &'a Item> + Clone,
    side: u32,
) -> Result<u32, ReadError> {
    let pairs = items.filter(|item| !item.is_chess);
    let has = |number| pairs.clone().any(|item| item.numbers.contains(&number));
    match pairs.clone().next() {
        Some(_) if has(0) => Ok(0),
        Some(_) if has(side) => Ok(1),
        Some(first) => {
            let problem = "these rows and columns may count from 0 or from 1";
            Err(ReadError::at(first.line, problem).settled_by(Setting::Base))
        }
        None => Ok(0),
    }
}

fn square(item: &Item, base: u32, side: u32) -> Result<Square, ReadError> {
    let [first, second] = item.numbers;
    let (row, column) = match item.is_chess {
        true => (side.wrapping_sub(first), second),
        false => (first.wrapping_sub(base), second.wrapping_sub(base)),
    };
    if row.max(column) < side && (!item.is_chess || first <= side) {
        return Ok(Square { row, column });
    }
    let (problem, setting) = if item.is_chess {
        let file = char::from_digit(second.saturating_add(10), 36).unwrap_or('?');
        let problem = format!("{file}{first} is off a board of {side} x {side}");
        (problem, Setting::Side)
    } else {
        let last = side - 1 + base;
        let problem = format!(
            "({first}, {second}) is off the board, whose rows and columns count from {base} to {last}"
        );
        match first.max(second) <= side {
            true => (problem, Setting::Base),
            false => return Err(ReadError::at(item.line, problem)),
        }
    };
    Err(ReadError::at(item.line, problem).settled_by(setting))
}

/// Each excluded diagonal: whether it is one of constant sum, and its number as in `diags`.
fn diagonals(items: &Items, told: &Reader, side: u32) -> Result<BTreeSet<(bool, u32)>, ReadError> {
    let lists = items.lists.iter().filter(|list| list.name == "diags");
    let pairs = lists.clone().flat_map(|list| &list.items);
    let (listed, last) = (pairs.clone().count(), i64::from(side) - 1);
    if let Some(wanted) = told.diagonals.filter(|&wanted| wanted > listed) {
        let line = lists.map(|list| list.line).next().unwrap_or(1);
        return Err(ReadError::at(
            line,
            format!("`diags` has {listed} diagonals, not {wanted}"),
        ));
    }
    let mut excluded = BTreeSet::new();
    let mut exclude = |is_sum, number: i64, line| match (0..=2 * last).contains(&number) {
        true => Ok(excluded.insert((is_sum, number as u32))),
        false => Err(ReadError::at(
            line,
            format!("a diagonal here is off the board of {side} x {side}"),
        )),
    };
    for item in pairs.take(told.diagonals.unwrap_or(listed)) {
        let [number, kind] = item.numbers;
        if kind > 1 || item.is_chess {
            let problem = "a diagonal is [d, 1] for a sum, or [d, 0] for a difference";
            return Err(ReadError::at(item.line, problem));
        }
        exclude(kind == 1, number.into(), item.line)?;
    }
    let entries = |list: &str| items.numbers.iter().filter(|entry| entry.0 == list).count();
    for (name, number, line) in &items.numbers {
        let length = match name.as_str() {
            "sumdiags" | "diffdiags" => {
                let is_sum = name == "sumdiags";
                let number = if is_sum {
                    *number
                } else {
                    last.saturating_sub(*number)
                };
                exclude(is_sum, number, *line)?;
                continue;
            }
            "numdiags" if told.diagonals.is_some() => continue,
            "numdiags" => listed,
            "numsum" => entries("sumdiags"),
            _ => entries("diffdiags"),
        };
        if *number != length as i64 {
            let problem = format!("`{name}` is {number}, but its list has {length} diagonals");
            return Err(ReadError {
                setting: (name == "numdiags" && *number < listed as i64)
                    .then_some(Setting::Diagonals),
                ..ReadError::at(*line, problem)
            });
        }
    }
    Ok(excluded)
}
