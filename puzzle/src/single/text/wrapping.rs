//! Takes off what other programs put around a plain board. Every line keeps its number.

use std::borrow::Cow;

use regex::{Captures, Regex};

use super::lines::without_comment;
use super::patterns::{line_at, line_feeds, numbers_in, pattern};
use super::{ReadError, titles};

pattern!(
    /// The comments of MiniZinc, Prolog and Essence, and Essence's index after a matrix.
    NOTE = r"^ \h* [%$] .* | \h [%$] \h .* | ; \h* int \( [\d.\h]* \)"
);
pattern!(SIDE_ALONE = r"^ \h* \d+ \h* [x×] \h* \d+ \h* $");
pattern!(COMMENTED = r"^ .* (?: // | \# ) .*");
pattern!(
    LABEL = r#"
    (?: \b letting \h+ )? ["']? \b [a-z] [a-z\d_\x20]* (?: \[ [\d.]* \] )? \= \s*
    (?: (?: np\. )? array (?: 1d )? \h* | c | vec! )? [\[({]
  | ^ \h* [qx] \h* [=:] | ^ \h* \[1\] \h"#
);
pattern!(CALL = r"\b (?: np\. )? array (?: 1d )? \h* \( | \b \d+ \.\. \d+ \h* , \s* \[");
pattern!(
    SIZE_BESIDE_LIST =
        r#"["']? \b (?: n | size ) \= \d+ \h* [,;] \h* ["'a-z] | , \h* ["'] (?: n | size ) \= \d+"#
);
pattern!(END = r"[\])}] \h* [;.] \h* $");
pattern!(SOLVER = r"[\])}] \h* [;.] \h* $ | \b array1d \b | \b letting \b | ^ \h* \[1\] \h");
pattern!(
    /// MiniZinc ends each solution with it.
    RULE = r"^ -{10} \h* $"
);
pattern!(BROKEN_LIST = r"\[ [-\d_,\h\r]* \n [-\d_,\s]* \]");
pattern!(BREAK_WITHOUT_COMMA = r"[\d_] \h* \r? \n \s* [-\d_]");
pattern!(BOXED = r"^ .* [\u{2500}-\u{257f}░▒⬜⭘] .*");
pattern!(
    NUMBERED_ROW = r"^ \h* (?<number> \d+ ) (?<squares> [\h|] [^\d\r\n]{3,} ) (?: \d+ \h* )? $"
);
pattern!(NUMBERED_COLUMNS = r"^ [\h|]* \d+ (?: [\h|]+ \d+ ){2,} [\h|]* $");

fn replace<'a>(
    text: Cow<'a, str>,
    pattern: &Regex,
    mut with: impl FnMut(&str) -> String,
) -> Cow<'a, str> {
    match pattern.replace_all(&text, |found: &Captures| with(&found[0])) {
        Cow::Owned(changed) => changed.into(),
        Cow::Borrowed(_) => text,
    }
}

/// The text without a byte order mark, and with a line feed at the end of each line.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    match text.contains('\r') && !text.contains('\n') {
        true => text.replace('\r', "\n").into(),
        false => text.into(),
    }
}

/// The text without comments, and without a line that only gives the size.
pub fn without_notes(text: &str) -> Cow<'_, str> {
    let unless_side = |line: &str| match titles::is_side(text, line) {
        true => String::new(),
        false => line.to_owned(),
    };
    let text = replace(text.into(), &SIDE_ALONE, unless_side);
    let text = replace(text, &NOTE, |_| String::new());
    match text.contains('#') || text.contains("//") {
        true => replace(text, &COMMENTED, |line| without_comment(line).to_owned()),
        false => text,
    }
}

pub fn is_from_solver(text: &str) -> bool {
    SOLVER.is_match(text)
}

/// The list or the grid alone, among its titles.
pub fn unwrapped(text: &str) -> Result<Cow<'_, str>, ReadError> {
    // Only the opening, since each line's number takes a pass over the text.
    let labels = LABEL.find_iter(text).take(100);
    titles::vet_labels(labels.map(|label| (line_at(text, label.start()), label.as_str())))?;

    let mut text = Cow::from(text);
    if LABEL.is_match(&text) {
        text = replace(text, &SIZE_BESIDE_LIST, |found| {
            let next = found.chars().last().filter(char::is_ascii_alphabetic);
            next.into_iter().collect()
        });
    }
    text = replace(text, &LABEL, |label| {
        match label.ends_with(['[', '(', '{']) {
            true => format!("{}[", line_feeds(label)),
            false => String::new(),
        }
    });
    text = replace(text, &CALL, |call| format!("{}[", line_feeds(call)));
    text = replace(text, &END, |_| "]".to_owned());
    // Other dashes would make it a row of empty squares.
    if RULE.is_match(&text) && text.matches("--").count() == 5 {
        text = replace(text, &RULE, |_| String::new());
    }
    text = replace(text, &BROKEN_LIST, joined);
    Ok(without_coordinates(replace(text, &BOXED, unboxed)))
}

/// A list that runs over several lines, on one. A grid, or several lists, stay as they are.
fn joined(list: &str) -> String {
    let is_once = |column| numbers_in(list).filter(|&n| n == column).count() <= 1;
    let is_one_list = numbers_in(list).any(|column| column > 1)
        && (!BREAK_WITHOUT_COMMA.is_match(list) || is_once(0) && is_once(1) && !list.contains(','));
    let has_row_of_several = list.lines().any(|line| numbers_in(line).nth(1).is_some());
    match is_one_list && has_row_of_several {
        true => list.replace(['\r', '\n'], " ") + &line_feeds(list),
        false => list.to_owned(),
    }
}

/// A line of a drawn box, with bars for its walls and dots for its empty cells.
fn unboxed(line: &str) -> String {
    let is_wall = |c| "│┃║┆┇┊┋╎╏".contains(c);
    let is_drawn = |c| ('\u{2500}'..='\u{257f}').contains(&c);
    if line.contains(|c| is_drawn(c) && !is_wall(c)) {
        // A rule may carry a title.
        return line.replace(is_drawn, " ");
    }
    let line = line.replace(['░', '▒', '⬜', '⭘'], ".");
    let mut cells: Vec<_> = line.split(is_wall).collect();
    let inner = 1..cells.len().max(2) - 1;
    for cell in &mut cells[inner] {
        if cell.trim().is_empty() {
            *cell = ".";
        }
    }
    cells.join("|")
}

/// A grid without the numbers in its margins.
fn without_coordinates(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_run = |numbers: &[u32]| {
        let steps = |step: i64| {
            let mut pairs = numbers.windows(2);
            pairs.all(|pair| i64::from(pair[1]) - i64::from(pair[0]) == step)
        };
        numbers.len() >= 3 && numbers.iter().min() <= Some(&1) && (steps(1) || steps(-1))
    };
    let rows = NUMBERED_ROW.find_iter(&text);
    let rows: Vec<_> = rows
        .filter_map(|row| numbers_in(row.as_str()).next())
        .collect();
    if !is_run(&rows) {
        return text;
    }
    let text = NUMBERED_ROW.replace_all(&text, "$squares").into_owned();
    replace(text.into(), &NUMBERED_COLUMNS, |line| {
        let columns: Vec<_> = numbers_in(line).take(rows.len() + 1).collect();
        match columns.len() == rows.len() && is_run(&columns) {
            true => String::new(),
            false => line.to_owned(),
        }
    })
}
