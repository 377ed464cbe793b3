//! Finds the named lists in a text that gives squares one by one: chess squares, pairs of row and
//! column, and the parameter files of CSPLib's problems 079 and 080.

use regex::Captures;

use super::lines::{is_bare, is_prose, quote};
use super::patterns::{numbers_in, pattern};
use super::{ReadError, push, titles};

pattern!(
    ITEM = r#"
    (?<side> \b (?: (?: letting | board ) \h+ )? (?: n | size | side ) \= \d+ )
  | (?<count> \b (?: letting \h+ )? num (?: diags | diff | sum ) \= \d+ )
  | (?<flat> \b (?: letting \h+ )? (?: sum | diff ) diags \= \[ [-\d,\s]* \] )
  | (?<heading> ^ [\h"]* (?: rows? | r | y ) [\h",;]+ (?: col (?: umn )? s? | c | x ) [\h"]* $
              | ^ [\h"]* (?<swapped> col (?: umn )? s? | c | x ) [\h",;]+ (?: rows? | r | y ) [\h"]* $ )
  | \b (?: function | relation | set | array ) \( | \b and \b
  | (?<pair> (?<name> \b [a-z_]+ )? [\[(] \s* \d+ \s* [,;\s] \s* \d+ \s* [\])]
           | \d+ \h* --?> \h* \d+
           | [\[{,] \s* "? \d+ "? \h* : \h* \d+
           | \| \s* \d+ \h* , \h* \d+
           | \b [a-z]+ [_\[(]? \d+ [\])]? \h* = \h* \d+
           | ^ [\h"]* \d+ "? \h* [,;\h] [\h"]* \d+ [\h"]* $ )
  | (?<label> \b (?: [a-z]+ \x20+ )* [a-z] [a-z\d_]* (?: \x20 \d+ )? ) \=
  | (?: [♛♕] | \b q? ) (?<square> [a-z] [1-9] \d* ) \b"#
);
pattern!(PARAMETER = r"\b (?: init | blocks | diags ) \= \s* \[ \s* [\[(|]");
pattern!(EMPTY_PARAMETER = r"\b (?: init | blocks | diags ) \= \s* \[ \s* \]");
pattern!(ROW_OF_GRID = r"\[ \s* [01] (?: \s* , \s* [01] ){3}");
// What tells one pair from a list of two columns.
pattern!(NESTED = r#"[\[{] \s* \[ | \( \s* \d | -> | \d [\]"]? \h* [=:] \h* \d"#);
pattern!(
    /// What is left of an item that was mistyped.
    DAMAGED = r#"[\[(] \h* -? \d+ \h* , | , \h* \d+ \h* \] | \b [a-h] [1-9] \d? \b
               | ^ [\h"']* [a-z]{1,2} \d+ [a-z]? [\h"',]* $
               | ^ [\h"]* \d+ "? (?: [,;\t] \h* \S+ | \h+ \S{1,3} ) \h* $
               | ^ \h* \S+ [,;\t] [\h"]* \d{1,3} [\h"]* $"#
);

/// Stands where an item was.
const MARK: char = '\u{1}';

/// A square, or a diagonal and its kind.
#[derive(Clone, Copy)]
pub struct Item {
    pub line: usize,
    /// For a chess square, its rank from 1 and its file from 0.
    pub numbers: [u32; 2],
    pub is_chess: bool,
}

/// The items that follow one name, which is in lower case and may be empty.
pub struct List {
    pub name: String,
    pub line: usize,
    pub items: Vec<Item>,
}

/// A number with a name, and its line.
pub type Named = (String, i64, usize);

#[derive(Default)]
pub struct Items {
    pub lists: Vec<List>,
    /// The side and its line, where it is part of the data and no mere title.
    pub side: Option<(u32, usize)>,
    /// `numdiags` and its like, and each entry of `sumdiags` and `diffdiags`.
    pub numbers: Vec<Named>,
    /// Whether a heading names two columns, and whether the row is the second of them.
    heading: Option<bool>,
    is_nested: bool,
    titles: Vec<(usize, String)>,
}

/// `None` if the text has another form.
pub fn scan(text: &str) -> Result<Option<Items>, ReadError> {
    if !ITEM.is_match(text) {
        return Ok(None);
    }
    let mut items = Items::default();
    if !items.sort_lines(text)? {
        return Ok(None);
    }
    let (mut line, mut offset) = (1, 0);
    for found in ITEM.captures_iter(text) {
        let start = found.get_match().start();
        line += text[offset..start].matches('\n').count();
        offset = start;
        let titles = &items.titles;
        if titles.binary_search_by_key(&line, |title| title.0).is_err() {
            items.add(&found, line)?;
        }
    }
    let has_data = items.all().next().is_some() || !items.numbers.is_empty();
    let is_only_side = items.side.is_some() && items.lists.is_empty();
    let is_empty_board = EMPTY_PARAMETER.is_match(text)
        || is_only_side && items.titles.iter().all(|(_, title)| is_language(title));
    if !has_data && !is_empty_board {
        return Ok(None);
    }
    items.is_nested = NESTED.is_match(text);
    Ok(Some(items))
}

fn is_heading(line: &str) -> bool {
    ITEM.captures(line)
        .is_some_and(|found| found.name("heading").is_some())
}

/// Essence files open with such a line.
fn is_language(title: &str) -> bool {
    title.trim().to_lowercase().starts_with("language")
}

fn name_of(label: &str) -> String {
    let label = label.to_lowercase();
    let name = label.split(['=', ':', '"', '[']).next().unwrap_or("");
    let words = name.split_whitespace();
    let words = words.take_while(|&word| word != "be");
    words
        .filter(|&word| word != "letting")
        .collect::<Vec<_>>()
        .join(" ")
}

impl Items {
    /// Sets aside the titles. False if some line is part of a plain board.
    fn sort_lines(&mut self, text: &str) -> Result<bool, ReadError> {
        let mut rest = String::new();
        let mut offset = 0;
        for found in ITEM.find_iter(text) {
            rest.push_str(&text[offset..found.start()]);
            // Brackets stay, to be counted.
            for character in found.as_str().chars().filter(|c| "[](){}\n".contains(*c)) {
                rest.extend([MARK, character]);
            }
            rest.push(MARK);
            offset = found.end();
        }
        rest.push_str(&text[offset..]);

        let is_parameters = PARAMETER.is_match(text) && !ROW_OF_GRID.is_match(text);
        let (mut depth, mut last, mut is_first) = (0, 1, true);
        let mut has_heading = false;
        for (number, (line, rest)) in (1..).zip(text.lines().zip(rest.lines())) {
            let is_data = rest.contains(MARK) && rest.split([MARK, '.', '&']).all(is_bare);
            if is_data || is_bare(line) || line.trim() == "-".repeat(10) && !is_first {
                depth += rest.matches(['[', '(', '{']).count() as isize;
                depth -= rest.matches([']', ')', '}']).count() as isize;
                if is_data {
                    has_heading |= is_first && is_heading(line);
                    (last, is_first) = (number, false);
                }
            } else if let (true, None, Ok(side)) = (is_first, self.side, line.trim().parse()) {
                self.side = Some((side, number));
                self.titles.push((number, String::new()));
            } else if is_parameters && (depth > 0 || PARAMETER.is_match(line)) {
                let problem = format!("{} is not a list of pairs of numbers", quote(line.trim()));
                return Err(ReadError::at(number, problem));
            } else if has_heading && line.contains(char::is_numeric) {
                let problem = format!("{} is not a row and a column", quote(line.trim()));
                return Err(ReadError::at(number, problem));
            } else if is_prose(line) {
                push(&mut self.titles, (number, line.to_owned()), number)?;
            } else {
                return Ok(false);
            }
        }
        if depth > 0 && is_parameters {
            return Err(ReadError::at(
                last,
                "the list is not closed: is the file cut short?",
            ));
        }
        Ok(true)
    }

    fn add(&mut self, found: &Captures, line: usize) -> Result<(), ReadError> {
        let text = &found[0];
        let mut numbers = numbers_in(text);
        let mut next = || numbers.next().unwrap_or(0);
        let has = |kind| found.name(kind).is_some();
        if has("side") {
            let side = next();
            if self.side.is_some_and(|(earlier, _)| earlier != side) {
                return Err(ReadError::at(line, "a second size; a file holds one board"));
            }
            self.side = Some((side, line));
        } else if has("count") {
            push(
                &mut self.numbers,
                (name_of(text), next().into(), line),
                line,
            )?;
        } else if has("flat") {
            let entries = text.split(['[', ']']).nth(1).unwrap_or("").split(',');
            for entry in entries.map(str::trim).filter(|entry| !entry.is_empty()) {
                let no_number = |_| ReadError::at(line, format!("{} is no number", quote(entry)));
                let entry = (name_of(text), entry.parse().map_err(no_number)?, line);
                push(&mut self.numbers, entry, line)?;
            }
        } else if has("heading") {
            self.heading = Some(has("swapped"));
        } else if let Some(label) = found.name("label") {
            self.open(name_of(label.as_str()), line)?;
        } else if let Some(square) = found.name("square") {
            let letter = square.as_str().chars().next().and_then(|c| c.to_digit(36));
            let file = letter.map_or(u32::MAX, |letter| letter - 10);
            self.append(line, [next(), file], true)?;
        } else if has("pair") {
            let name = found.name("name").map(|name| name_of(name.as_str()));
            if let Some(name) =
                name.filter(|name| self.lists.last().is_none_or(|last| last.name != *name))
            {
                self.open(name, line)?;
            }
            let mut pair = [next(), next()];
            pair.rotate_left(usize::from(self.heading == Some(true)));
            self.append(line, pair, false)?;
        }
        Ok(())
    }

    fn open(&mut self, name: String, line: usize) -> Result<(), ReadError> {
        let items = Vec::new();
        push(&mut self.lists, List { name, line, items }, line)
    }

    fn append(&mut self, line: usize, numbers: [u32; 2], is_chess: bool) -> Result<(), ReadError> {
        if self.lists.is_empty() {
            self.open(String::new(), line)?;
        }
        let item = Item {
            line,
            numbers,
            is_chess,
        };
        let last = self.lists.len() - 1;
        push(&mut self.lists[last].items, item, line)
    }

    pub fn all(&self) -> impl Iterator<Item = &Item> + Clone {
        self.lists.iter().flat_map(|list| &list.items)
    }

    pub fn has_diags(&self) -> bool {
        self.lists.iter().any(|list| list.name == "diags")
    }

    /// `0 1` alone is a list of two columns, and two such lines are a grid, unless more is said.
    pub fn is_plain_board(&self, side: Option<u32>) -> bool {
        let is_named = |list: &List| list.name == "init" || titles::forbids(&list.name);
        if self.heading.is_some() || self.lists.iter().any(is_named) {
            return false;
        }
        let side = side.or(self.side.map(|(side, _)| side));
        let is_binary = |item: &Item| !item.is_chess && item.numbers.iter().all(|&n| n <= 1);
        match self.all().take(3).collect::<Vec<_>>()[..] {
            [only] => !only.is_chess && !self.is_nested,
            [first, second] => side.unwrap_or(2) == 2 && is_binary(first) && is_binary(second),
            _ => false,
        }
    }

    /// Refuses words among the items, and words around them that may be more of them.
    pub fn vet_titles(&self) -> Result<(), ReadError> {
        let first = self.all().next().map_or(0, |item| item.line);
        let last = self.all().last().map_or(0, |item| item.line);
        let is_unnamed = self.lists.first().is_some_and(|list| list.name.is_empty());
        for (line, title) in self.titles.iter().filter(|(_, title)| !title.is_empty()) {
            titles::vet(*line, title)?;
            if (first..last).contains(line)
                || DAMAGED.is_match(title)
                || is_unnamed && titles::forbids(title)
            {
                return Err(titles::not_a_title(*line, title));
            }
        }
        Ok(())
    }
}
