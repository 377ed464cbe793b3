//! A board as each row's column.

use super::lines::{Line, quote};
use super::{Expect, Plain, ReadError, push};
use crate::single::{Board, Square};

const BLANKS: [&str; 12] = [
    ".", "_", "-", "?", "*", "-1", "·", "–", "—", "−1", "null", "none",
];

/// Whether a word stands for a row without a queen.
pub fn is_blank(word: &str) -> bool {
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(word))
}

/// Whether a word can stand for a row.
pub fn is_entry(word: &str) -> bool {
    column(word).is_some() || is_blank(word)
}

fn column(word: &str) -> Option<u32> {
    // NumPy saves 3 as 3.000e+00.
    let from_float = || {
        let number: f64 = word.parse().ok()?;
        (f64::from(number as u32) == number && !word.starts_with('.')).then_some(number as u32)
    };
    word.parse().ok().or_else(from_float)
}

pub fn read_line(line: Line, expect: Expect) -> Result<Plain, ReadError> {
    let (mut cells, mut gaps, mut trailing_gaps) = (0, 0, 0);
    for cell in line.cells() {
        cells += 1;
        gaps += usize::from(cell.is_empty());
        trailing_gaps = if cell.is_empty() {
            trailing_gaps + 1
        } else {
            0
        };
    }
    if cells == 1 && line.words().any(|word| word.len() > 1 && !is_blank(word)) {
        return Err(line.error("put a space or a comma between the rows' columns"));
    }
    // Empty cells at the end are empty rows only where nothing else marks those.
    if gaps > 0 && (expect == Expect::Full || line.words().any(is_blank)) {
        cells -= trailing_gaps;
    } else if (gaps, trailing_gaps) == (1, 1) {
        return Err(line.error(
            "the separator at the end may or may not add an empty row: remove it, or put . after it",
        ));
    }
    read(line.cells().take(cells).map(|cell| (line, cell)))
}

pub fn read_column<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    expect: Expect,
) -> Result<Plain, ReadError> {
    let mut previous = None;
    for line in lines.clone() {
        if line.only_word().is_none() {
            return Err(line.error("several entries, but the lines above have one each"));
        }
        let has_gap = previous.is_some_and(|previous| line.number > previous + 1);
        if has_gap && expect == Expect::Partial {
            return Err(line
                .error("the gap above may or may not be an empty row: remove it, or put . in it"));
        }
        previous = Some(line.number);
    }
    let cells = lines.flat_map(|line| line.words().map(move |word| (line, word)));
    read(cells)
}

fn read<'a>(cells: impl Iterator<Item = (Line<'a>, &'a str)>) -> Result<Plain, ReadError> {
    let (mut side, mut queens) = (0_u32, Vec::new());
    let mut rightmost: Option<(u32, usize)> = None;
    for (line, cell) in cells {
        if let Some(column) = column(cell) {
            push(&mut queens, Square { row: side, column }, line.number)?;
            if rightmost.is_none_or(|(so_far, _)| column > so_far) {
                rightmost = Some((column, line.number));
            }
        } else if !cell.is_empty() && !is_blank(cell) {
            let cell = quote(cell);
            return Err(line.error(format!("{cell} is neither a column nor . for an empty row")));
        }
        let next = side.checked_add(1);
        side = next.ok_or_else(|| line.error("too many rows"))?;
    }
    Ok(Plain {
        board: Board::with_queens(side, queens),
        rightmost,
    })
}
