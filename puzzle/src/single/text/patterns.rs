//! Regular expressions as the reader wants them: any letter case, any line ending, ASCII digits.

use regex::{Regex, RegexBuilder};

/// Declares a pattern, in which white space only lays it out. `\h` is a space or a tab, and `\=`
/// any sign between a name and its value.
macro_rules! pattern {
    ($(#[$note:meta])* $name:ident = $source:expr) => {
        $(#[$note])*
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| super::patterns::compile($source));
    };
}
pub(super) use pattern;

pub fn compile(source: &str) -> Regex {
    let source = source
        .replace(r"\=", r#"(?: ["']? \h* (?: [=:] | \b be \b ) \h* )"#)
        .replace(r"\h", r"[\x20\t\xA0]")
        .replace(r"\d", "[0-9]")
        // A Unicode boundary would put any text with a ♛ in it on the slow engine.
        .replace(r"\b", r"(?-u:\b)");
    let mut builder = RegexBuilder::new(&source);
    builder.ignore_whitespace(true).case_insensitive(true);
    let built = builder.multi_line(true).crlf(true).build();
    built.expect("a sound pattern")
}

/// The runs of digits in a text. One that is too long counts as the largest number.
pub fn numbers_in(text: &str) -> impl Iterator<Item = u32> {
    let runs = text.split(|c: char| !c.is_ascii_digit());
    runs.filter(|run| !run.is_empty())
        .map(|run| run.parse().unwrap_or(u32::MAX))
}

/// The line feeds of a text, to stand in its place and keep the lines' numbers.
pub fn line_feeds(text: &str) -> String {
    text.matches('\n').collect()
}

/// The number of the line that holds an offset.
pub fn line_at(text: &str, offset: usize) -> usize {
    let ending = super::lines::ending(text);
    1 + text[..offset].matches(ending).count()
}
