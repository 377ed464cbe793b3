//! Finds a file's columns by name, and reads a row from them.

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;
use queens_puzzle::colours::{self, RowSet, Slices};
use queens_puzzle::coronal::{NUMBER_NAMES, Unit};

use super::numbers::{count, hexadecimal, mask, small};
use super::{Kind, Row, Stated};
use crate::farm::rings;

/// The columns by which a header tells its kind.
const MARKS: [(&str, Kind); 4] = [
    ("wa", Kind::Coronal),
    ("even_rows", Kind::Colours),
    ("even_columns", Kind::Colours),
    ("rowset_hex", Kind::RowSets),
];

const COUNT_NAMES: [&str; 3] = ["completions", "count", SCALED];
const SCALED: &str = "scaled_count";

/// Where a header puts each number.
pub(super) struct Columns {
    pub kind: Kind,
    pub has_weights: bool,
    n: usize,
    /// In the order of the kind's names.
    numbers: Vec<Option<usize>>,
    counts: Vec<(usize, &'static str)>,
    /// The least and the most fields that a row can have.
    pub widths: (usize, usize),
}

/// In any letter case, and with a space or a hyphen for an underscore.
fn is_named(field: &str, name: &str) -> bool {
    let plain = |letter: u8| match letter {
        b' ' | b'-' => b'_',
        _ => letter.to_ascii_lowercase(),
    };
    field.trim().bytes().map(plain).eq(name.bytes())
}

fn kinds(record: &StringRecord) -> impl Iterator<Item = Kind> {
    let has = |name| record.iter().any(|field| is_named(field, name));
    let marks = MARKS
        .into_iter()
        .filter(move |&(mark, _)| has("n") && has(mark));
    marks.map(|(_, kind)| kind)
}

pub(super) fn is_header(record: &StringRecord) -> bool {
    record.iter().any(|field| is_named(field, "n")) && kinds(record).next().is_some()
}

fn names(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Coronal => &NUMBER_NAMES,
        Kind::Colours => &["even_rows", "even_columns", "odd_rows"],
        Kind::RowSets => &["rowset_hex"],
    }
}

impl Columns {
    pub fn of(header: &StringRecord) -> Result<Self> {
        let kind = kinds(header).next().context("this is no header")?;
        ensure!(
            kinds(header).all(|other| other == kind),
            "these are the columns of two kinds of unit; keep only one of wa, even_rows and rowset_hex"
        );
        let find = |name: &str| {
            let mut places = (0..header.len()).filter(|&at| is_named(&header[at], name));
            let place = places.next();
            ensure!(
                places.next().is_none(),
                "there are two columns named {name}"
            );
            Ok(place)
        };
        let numbers = names(kind)
            .iter()
            .map(|name| find(name))
            .collect::<Result<Vec<_>>>()?;
        let is_needed = |at: usize| match kind {
            Kind::Coronal => {
                at.is_multiple_of(2) || numbers.iter().skip(1).step_by(2).any(Option::is_some)
            }
            Kind::Colours | Kind::RowSets => at < 2,
        };
        let n = find("n")?.context("there is no column n")?;
        let mut last = n;
        for (at, place) in numbers.iter().enumerate().filter(|&(at, _)| is_needed(at)) {
            let Some(place) = place else {
                bail!("there is no column {}", names(kind)[at]);
            };
            last = last.max(*place);
        }
        // Only a row that ends with it may leave out an empty `odd_rows`.
        let inner = numbers
            .iter()
            .flatten()
            .filter(|&&place| place + 1 < header.len());
        let count_at = |(at, field)| {
            Some((
                at,
                COUNT_NAMES.into_iter().find(|name| is_named(field, name))?,
            ))
        };
        Ok(Self {
            kind,
            counts: header.iter().enumerate().filter_map(count_at).collect(),
            has_weights: header.iter().any(|field| is_named(field, "weight")),
            n,
            widths: (
                inner.fold(last, |last, &place| last.max(place)) + 1,
                header.len(),
            ),
            numbers,
        })
    }

    /// Spaces cannot show an empty field, so a short row would put another number in `odd_rows`.
    pub fn lined_up_with_spaces(mut self) -> Self {
        let has_inner_odd_rows = |place: &usize| place + 1 < self.widths.1;
        if self.kind == Kind::Colours && self.numbers[2].as_ref().is_some_and(has_inner_odd_rows) {
            self.widths.0 = self.widths.1;
        }
        self
    }

    /// A blank row, a comment or a Markdown fence, but not a unit with `#N/A` or `#1` in a cell.
    pub fn is_filler(&self, row: &StringRecord) -> bool {
        let first = row.get(0).unwrap_or_default();
        let Some(remark) = first.strip_prefix('#') else {
            return row.iter().all(str::is_empty) || row.len() == 1 && first.starts_with("```");
        };
        let is_error_cell = remark.starts_with(|next: char| next.is_uppercase() || next == '#');
        row.len() < self.widths.0 || self.n == 0 && !is_error_cell
    }

    pub fn count_column(&self) -> Result<(usize, &'static str)> {
        match self.counts[..] {
            [only] => Ok(only),
            [] => bail!("there is no column completions, count or scaled_count to check"),
            [(_, one), (_, other), ..] => bail!("both {one} and {other} give a count; keep one"),
        }
    }

    pub fn stated(&self, record: &StringRecord, row: Row, line: u64) -> Result<Stated> {
        let (at, name) = self.count_column()?;
        let scaled = match row {
            _ if name != SCALED => None,
            Row::Unit(unit) if unit.n().is_multiple_of(2) => {
                let (rows, columns) = (unit.even_rows().into(), unit.even_columns().into());
                Some(colours::Unit::new(unit.n(), rows, columns)?)
            }
            _ => bail!("only a whole colour unit of an even N has a {SCALED}"),
        };
        Ok(Stated {
            line,
            count: count(name, record.get(at).unwrap_or_default())?,
            scaled,
        })
    }

    pub fn row(&self, row: &StringRecord) -> Result<Row> {
        let (least, most) = self.widths;
        let fits = row.len() >= least && row.iter().skip(most).all(str::is_empty);
        ensure!(
            fits,
            "it has {} fields, and the header has {most}",
            row.len()
        );
        let n = small("n", &row[self.n])?;
        let field = |at: usize| {
            self.numbers[at]
                .and_then(|place| row.get(place))
                .unwrap_or("")
        };
        let mask = |at: usize| mask(names(self.kind)[at], field(at));
        Ok(match self.kind {
            Kind::Coronal => Row::Coronal(coronal(n, std::array::from_fn(field))?),
            Kind::Colours if field(2).is_empty() => Row::Unit(Slices::unit(n, mask(0)?, mask(1)?)?),
            Kind::Colours => Row::Slice(Slices::slice(n, mask(0)?, mask(1)?, mask(2)?)?),
            Kind::RowSets => Row::RowSet(RowSet::new(n, hexadecimal("rowset_hex", field(0))?)?),
        })
    }
}

fn coronal(n: u8, fields: [&str; 8]) -> Result<Unit> {
    let is_whole_board = fields == [""; 8] && rings::choose(n, None) == 0;
    let has_two_rings = fields
        .iter()
        .skip(1)
        .step_by(2)
        .any(|field| !field.is_empty());
    let numbers = (NUMBER_NAMES.iter().zip(fields))
        .step_by(if has_two_rings { 1 } else { 2 })
        .filter(|_| !is_whole_board)
        .map(|(name, field)| small(name, field));
    Ok(Unit::new(n, &numbers.collect::<Result<Vec<_>>>()?)?)
}
