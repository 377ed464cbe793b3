//! Forsyth-Edwards Notation: ranks from the top between slashes, with a number for each run of
//! empty squares. The board may have any size.

use super::grid::LARGEST_SIDE;
use super::lines::{is_bare, is_prose, quote, without_comment};
use super::patterns::{line_at, line_feeds, pattern};
use super::{ReadError, push, titles};
use crate::single::{Board, Square};

pattern!(
    RECORD = r#"
    (?: ^ | [\h"'=:\[] ) (?<ranks> [1-9pnbrqk] [\dpnbrqk]* (?: / [1-9pnbrqk] [\dpnbrqk]* ){3,} )
    (?<state> \h+ [wb] (?: \h+ [-kq]+ \h+ (?: - | [a-h]\d ) (?: \h+ \d+ \h+ \d+ )? )? )?
    (?: $ | [\s"';,\]] )"#
);
pattern!(PART = r"\d+ | [a-z]");

/// `None` if the text has no FEN.
pub fn read(text: &str) -> Result<Option<Board>, ReadError> {
    let mut records = RECORD.captures_iter(text).filter(|record| {
        let ranks = &record["ranks"];
        // Slashes also part the rows of a list or of a grid.
        let has = |kind: fn(char) -> bool| ranks.contains(kind);
        let side = ranks.split('/').count().to_string();
        record.name("state").is_some()
            || has(|c| c.is_ascii_digit()) && has(char::is_alphabetic)
            || ranks.split('/').all(|rank| rank == side)
    });
    let Some(record) = records.next() else {
        return Ok(None);
    };
    if let Some(second) = records.next() {
        let line = line_at(text, second.get_match().start());
        return Err(ReadError::at(line, "a second FEN; a file holds one board"));
    }
    let whole = record.get_match();
    let (before, after) = (&text[..whole.start()], &text[whole.end()..]);
    let rest = format!("{before} {}{after}", line_feeds(whole.as_str()));
    for (number, line) in (1..).zip(rest.lines().map(without_comment)) {
        if is_prose(line) {
            titles::vet(number, line)?;
        } else if !is_bare(line) {
            return Err(titles::not_a_title(number, line));
        }
    }
    board(&record["ranks"], line_at(text, whole.start())).map(Some)
}

fn board(ranks: &str, line: usize) -> Result<Board, ReadError> {
    let side = ranks.split('/').count();
    if side > LARGEST_SIDE {
        let problem = format!("a FEN may have {LARGEST_SIDE} ranks");
        return Err(ReadError::at(line, problem));
    }
    let mut queens = Vec::new();
    for (row, rank) in (0..).zip(ranks.split('/')) {
        let mut column = 0_u32;
        for part in PART.find_iter(rank).map(|part| part.as_str()) {
            if part.eq_ignore_ascii_case("q") {
                push(&mut queens, Square { row, column }, line)?;
            } else if part.starts_with(char::is_alphabetic) {
                let problem = format!("{} is a piece other than a queen", quote(part));
                return Err(ReadError::at(line, problem));
            }
            column = column.saturating_add(part.parse().unwrap_or(1));
        }
        if column as usize != side {
            let rank = quote(rank);
            let problem =
                format!("the rank {rank} has {column} squares, but there are {side} ranks");
            return Err(ReadError::at(line, problem));
        }
    }
    Ok(Board::with_queens(side as u32, queens))
}
