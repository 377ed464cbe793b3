//! A board as a grid of symbols.

use super::lines::{Line, quote};
use super::{Expect, ReadError, push};
use crate::single::{Board, Square};

pub const LARGEST_SIDE: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Symbol {
    Queen,
    Empty,
    Blocked,
    /// Some draw queens with it, and others empty squares.
    Either,
    /// An empty cell between two delimiters.
    Gap,
}

fn symbol(character: char) -> Option<Symbol> {
    match character {
        'Q' | 'q' | '1' | '♛' | '♕' | '👑' | '@' => Some(Symbol::Queen),
        '.' | '_' | '-' | '0' | '·' | '□' | '–' | '—' => Some(Symbol::Empty),
        'X' | 'x' | '#' | '×' => Some(Symbol::Blocked),
        'O' | 'o' | '*' => Some(Symbol::Either),
        _ => None,
    }
}

pub fn is_symbol(character: char) -> bool {
    symbol(character).is_some()
}

/// Whether a word is a square that could not be an entry in a list of columns.
pub fn is_mark(word: &str) -> bool {
    let mut symbols = word.chars().map(symbol);
    symbols.clone().all(|symbol| symbol.is_some())
        && !word.contains('1')
        && symbols.any(|symbol| matches!(symbol, Some(Symbol::Queen | Symbol::Blocked)))
}

struct Row<'a> {
    line: Line<'a>,
    symbols: Vec<Symbol>,
}

impl<'a> Row<'a> {
    fn read(line: Line<'a>) -> Result<Self, ReadError> {
        let mut symbols = Vec::new();
        for cell in line.cells() {
            if cell.is_empty() {
                symbols.push(Symbol::Gap);
            }
            // Editors add a selector that picks the text or the emoji form of a chess queen.
            let characters = cell
                .chars()
                .filter(|c| !matches!(c, '\u{fe0e}' | '\u{fe0f}'));
            for character in characters.take(LARGEST_SIDE + 1) {
                symbols.push(symbol(character).ok_or_else(|| unknown(line, character))?);
            }
            if symbols.len() > LARGEST_SIDE {
                return Err(too_large(line));
            }
        }
        Ok(Self { line, symbols })
    }

    fn is_all_gaps(&self) -> bool {
        self.symbols.iter().all(|&symbol| symbol == Symbol::Gap)
    }

    fn trim_gaps(&mut self) {
        while self
            .symbols
            .pop_if(|symbol| *symbol == Symbol::Gap)
            .is_some()
        {}
        let leading = self
            .symbols
            .iter()
            .take_while(|&&symbol| symbol == Symbol::Gap);
        self.symbols.drain(..leading.count());
    }
}

fn unknown(line: Line, character: char) -> ReadError {
    let advice = if character == char::REPLACEMENT_CHARACTER {
        "save the file as UTF-8"
    } else if character.is_ascii_digit() {
        "columns go on one line, or one to a line, and a file holds one board"
    } else {
        "use Q for a queen, . for an empty square and X for a blocked one"
    };
    let character = quote(&character.to_string());
    line.error(format!("{character} is not a square of a grid: {advice}"))
}

fn too_large(line: Line) -> ReadError {
    line.error(format!(
        "a grid may have {LARGEST_SIDE} rows and columns; give a larger board as numbers"
    ))
}

pub fn read<'a>(lines: impl Iterator<Item = Line<'a>>, expect: Expect) -> Result<Board, ReadError> {
    let mut rows = Vec::new();
    for line in lines {
        // Twice the limit leaves room for lines that hold only delimiters.
        if rows.len() > 2 * LARGEST_SIDE {
            return Err(too_large(line));
        }
        rows.push(Row::read(line)?);
    }
    drop_margins(&mut rows);
    require_square(&rows)?;

    let queen = queen_symbol(&rows, expect)?;
    let (mut board, mut queens) = (Board::new(rows.len() as u32), Vec::new());
    for (row, symbols) in (0..).zip(&rows) {
        for (column, &symbol) in (0..).zip(&symbols.symbols) {
            if symbol == queen {
                push(&mut queens, Square { row, column }, symbols.line.number)?;
            } else if symbol == Symbol::Blocked {
                board.block(Square { row, column });
            }
        }
    }
    *board.queens_mut() = queens;
    Ok(board)
}

fn first_with<'a>(rows: &[Row<'a>], symbol: Symbol) -> Option<Line<'a>> {
    let row = rows.iter().find(|row| row.symbols.contains(&symbol));
    row.map(|row| row.line)
}

/// Gaps are squares only in a grid that has no symbol for an empty one.
fn drop_margins(rows: &mut Vec<Row>) {
    if first_with(rows, Symbol::Empty).is_some() {
        rows.retain(|row| !row.is_all_gaps());
        rows.iter_mut().for_each(Row::trim_gaps);
    } else if !rows[0].is_all_gaps() {
        let width = rows[0].symbols.len();
        while rows.len() > width && rows.pop_if(|row| row.is_all_gaps()).is_some() {}
    }
}

fn require_square(rows: &[Row]) -> Result<(), ReadError> {
    let (first, width) = (rows[0].line.number, rows[0].symbols.len());
    if let Some(row) = rows.iter().find(|row| row.symbols.len() != width) {
        let squares = row.symbols.len();
        let problem =
            format!("this row has {squares} squares, but that of line {first} has {width}");
        return Err(row.line.error(problem));
    }
    if let Some(row) = rows.get(width) {
        let problem =
            format!("one row too many for {width} columns; a file holds one square board");
        return Err(row.line.error(problem));
    }
    if rows.len() < width {
        let (last, height) = (rows[rows.len() - 1].line, rows.len());
        return Err(last.error(format!(
            "the grid ends after {height} rows, but has {width} columns"
        )));
    }
    Ok(())
}

/// Which symbol draws the queens. Any other that is not `Blocked` is an empty square.
fn queen_symbol(rows: &[Row], expect: Expect) -> Result<Symbol, ReadError> {
    let has = |symbol| first_with(rows, symbol).is_some();
    let has_empty = has(Symbol::Empty) || has(Symbol::Gap);
    let unclear = |line: Line, what: &str| {
        line.error(format!(
            "{what}: use Q for a queen, . for an empty square and X for a blocked one"
        ))
    };
    match (
        first_with(rows, Symbol::Either),
        first_with(rows, Symbol::Blocked),
    ) {
        (Some(line), _) if has(Symbol::Queen) == has_empty => {
            Err(unclear(line, "O or * may or may not be a queen here"))
        }
        (Some(_), _) if has_empty => Ok(Symbol::Either),
        (None, Some(_)) if expect == Expect::Full && !has(Symbol::Queen) => Ok(Symbol::Blocked),
        (None, Some(line)) if expect == Expect::Partial && has(Symbol::Queen) && !has_empty => Err(
            unclear(line, "X or # may be a blocked or an empty square here"),
        ),
        _ => Ok(Symbol::Queen),
    }
}
