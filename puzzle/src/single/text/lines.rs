//! Finds the lines that hold the board, and the cells in them.

use super::{ReadError, grid, numbers, titles};

/// A line of the text, or one bracketed row in it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    text: &'a str,
    /// What stands between cells, if not just spaces. Such cells may be empty.
    delimiter: Option<char>,
}

impl<'a> Line<'a> {
    pub fn new(number: usize, text: &'a str) -> Self {
        let mut text = text.trim_matches(|c| c != '\t' && is_padding(c));
        if let Some(inner) = text.strip_prefix('|') {
            text = inner.strip_suffix('|').unwrap_or(inner);
        }
        let delimiter = [',', ';', '|'].into_iter().find(|&c| text.contains(c));
        let has_only_tabs = || text.contains('\t') && !text.contains(' ');
        Self {
            number,
            text,
            delimiter: delimiter.or_else(|| has_only_tabs().then_some('\t')),
        }
    }

    /// The cells, with `""` where a delimiter has nothing before it.
    pub fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        let fields = self.text.split(self.delimiter.unwrap_or('\n'));
        fields.flat_map(|field| {
            let mut words = field.split(is_padding).filter(|word| !word.is_empty());
            std::iter::once(words.next().unwrap_or("")).chain(words)
        })
    }

    /// The cells that hold something.
    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub fn only_word(self) -> Option<&'a str> {
        let mut words = self.words();
        words.next().filter(|_| words.next().is_none())
    }

    pub fn is_filled(&self) -> bool {
        self.words().next().is_some()
    }

    pub fn error(self, problem: impl Into<String>) -> ReadError {
        ReadError::at(self.number, problem)
    }
}

fn is_padding(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            character,
            '[' | ']' | '(' | ')' | '{' | '}' | '"' | '\'' | '`'
        )
        || matches!(
            character,
            '‘' | '’' | '“' | '”' | '\u{feff}' | '\u{200b}' | '\u{1a}'
        )
}

/// A cell as an error message shows it.
pub fn quote(cell: &str) -> String {
    let start: String = cell.chars().take(20).collect();
    format!("{start:?}")
}

/// The lines of the board, without comments, borders, blank lines and any text around it.
pub fn board_lines(text: &str) -> Result<impl Iterator<Item = Line<'_>> + Clone, ReadError> {
    let parts = (1..).zip(
        text.split(ending(text))
            .map(without_comment)
            .map(split_label),
    );
    let numbered = parts.clone().map(|(number, (_, text))| (number, text));
    let numbered = numbered.filter(|(_, text)| !is_border(text));

    let (mut first, mut last, mut first_prose) = (None, 0, None);
    for (number, text) in numbered.clone() {
        if is_prose(text) {
            first_prose.get_or_insert(Line::new(number, text));
        } else if text.contains(|c| !is_padding(c) && !",;|".contains(c)) {
            first.get_or_insert(number);
            last = number;
        }
    }
    if let (None, Some(line)) = (first, first_prose) {
        let word = line.words().find(|word| has_word(word)).unwrap_or("");
        return Err(line.error(format!("{} is neither a number nor a square", quote(word))));
    }

    // Text in the middle of a board stays, to be reported.
    let inside = first.unwrap_or(0)..=last;
    if first_prose.is_some() {
        let outside = numbered
            .clone()
            .filter(|(number, _)| !inside.contains(number));
        for (number, text) in outside.filter(|(_, text)| is_prose(text)) {
            titles::vet(number, text)?;
        }
    }
    if text.contains([':', '=']) {
        titles::vet_labels(parts.filter_map(|(number, (label, _))| Some((number, label?))))?;
    }
    let kept = numbered.filter(move |(number, text)| inside.contains(number) || !is_prose(text));
    let rows = kept.flat_map(|(number, text)| {
        let rows = text.split_inclusive([']', ')', '}', '/']);
        rows.map(move |row| Line::new(number, row.trim_end_matches('/')))
    });
    Ok(rows.filter(|line| line.delimiter.is_some() || line.is_filled()))
}

/// What ends the lines of a text.
pub fn ending(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// A `#` among squares is a blocked one.
pub fn without_comment(line: &str) -> &str {
    let line = line.split("//").next().unwrap_or(line);
    match line.split_once('#') {
        Some((before, after)) if is_comment(before, after) => before,
        _ => line,
    }
}

/// Takes a label such as `queens =` off a list.
fn split_label(line: &str) -> (Option<&str>, &str) {
    let labelled = line.split_once(':').or_else(|| line.split_once('='));
    match labelled {
        Some((label, rest)) if has_word(label) && is_list(rest) => (Some(label), rest),
        _ => (None, line),
    }
}

/// Whether a line holds nothing, or only brackets, separators or a rule.
pub fn is_bare(line: &str) -> bool {
    is_border(line) || line.chars().all(|c| is_padding(c) || ",;|".contains(c))
}

/// After a row, the mark needs a space behind it: `#DIV/0!` is a damaged cell.
fn is_comment(before_mark: &str, after_mark: &str) -> bool {
    let opens_line = before_mark.trim_matches(is_padding).is_empty();
    (opens_line || after_mark.starts_with(' ')) && has_word(after_mark.trim_start_matches('#'))
}

fn is_list(text: &str) -> bool {
    let mut words = Line::new(0, text).words();
    words.clone().nth(1).is_some() && words.all(numbers::is_entry)
}

/// A rule such as `+---+---+`, or the one under the head of a Markdown table.
fn is_border(line: &str) -> bool {
    line.chars()
        .all(|c| "+-=|:".contains(c) || c.is_whitespace())
        && (line.contains(['+', '=']) || line.contains('|') && line.contains("--"))
}

/// Whether a line is text, and not a row with a word in it, which must not be passed over.
pub fn is_prose(line: &str) -> bool {
    let is_row = || {
        let words = Line::new(0, line).words();
        let is_cell = |word: &&str| numbers::is_entry(word) || word.chars().all(grid::is_symbol);
        let cells = words.clone().filter(is_cell).count();
        cells >= 4 && 2 * cells > words.count()
    };
    has_word(line) && !is_row()
}

/// One stray letter among squares is a slip, and no word.
fn has_word(line: &str) -> bool {
    let is_foreign = |c: char| c.is_alphabetic() && !grid::is_symbol(c);
    let start = line.trim_start_matches(is_padding);
    let mut runs = start.split(|c: char| !c.is_alphabetic());
    let is_word = |run: &str| run.contains(is_foreign) && !numbers::is_blank(run);
    runs.next().is_some_and(is_word) || runs.any(|run| run.len() >= 3 && is_word(run))
}
