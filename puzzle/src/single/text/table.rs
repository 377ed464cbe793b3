//! A spreadsheet's table of queens, under a heading such as `row,column`.

use std::borrow::Cow;

use super::ReadError;
use super::lines::quote;
use super::patterns::{line_at, pattern};

pattern!(
    WIDE_HEADING = r#"^ [\h"]* (?: (?: rows? | r | y ) [\h",;]+ (?: col (?: umn )? s? | c | x )
                               | (?: col (?: umn )? s? | c | x ) [\h",;]+ (?: rows? | r | y ) )
                      [\x20"]* [,;] (?<more> .* ) $"#
);
pattern!(EMPTY_CELLS = r#"[,;] [\h",;]* $"#);

/// The table without its empty columns. Any other might say that a square is no queen.
pub fn trimmed(text: &str) -> Result<Cow<'_, str>, ReadError> {
    let Some(heading) = WIDE_HEADING.captures(text) else {
        return Ok(text.into());
    };
    let more = heading["more"].trim_matches([' ', '\t', '"', ',', ';']);
    if !more.is_empty() {
        let problem = format!(
            "a table of queens has only a row and a column: remove {}",
            quote(more)
        );
        return Err(ReadError::at(
            line_at(text, heading.get_match().start()),
            problem,
        ));
    }
    Ok(EMPTY_CELLS.replace_all(text, ""))
}
