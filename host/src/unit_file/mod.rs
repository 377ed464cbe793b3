//! Files of units as CSV: coronal units, colour units and slices, or row sets.

mod columns;
mod numbers;
mod table;

use std::path::Path;

use anyhow::Result;
use queens_puzzle::colours::{self, RowSet, Slices};
use queens_puzzle::coronal;

use crate::device::Work;
use crate::failure::bad_input;
use crate::farm::Demand;
use crate::method::MethodName;
use crate::text;

/// Some 35 million units. A ledger suits anything larger.
const MOST_BYTES: u64 = 1 << 30;

/// What a file's columns say that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `n,wa,wb,na,nb,ea,eb,sa,sb`.
    Coronal,
    /// `n,even_rows,even_columns`, and perhaps `odd_rows`.
    Colours,
    /// `n,rowset_hex`.
    RowSets,
}

/// One line of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    /// The queens of the outer rings.
    Coronal(coronal::Unit),
    /// A whole colour unit.
    Unit(Slices),
    /// One slice.
    Slice(Slices),
    /// The dark rows, with any columns.
    RowSet(RowSet),
}

/// The rows of a file, which are all legal and all of one kind.
#[derive(Clone, Debug)]
pub struct UnitFile {
    /// Their kind.
    pub kind: Kind,
    /// The rows, in order.
    pub rows: Vec<Row>,
    /// Whether the file has a column `weight`. Its values are not read.
    pub has_weights: bool,
    /// Where the first of the largest rows stands.
    largest: Option<String>,
}

/// The count that a file states for a row.
#[derive(Clone, Copy, Debug)]
pub struct Stated {
    /// The row's line, from 1.
    pub line: u64,
    /// Its `completions`, `count` or `scaled_count`.
    pub count: u64,
    /// The unit of a run that the row is, if the count is scaled.
    pub scaled: Option<colours::Unit>,
}

/// The units in a file, or on standard input for `-`. Every error is bad input, and names its line.
pub fn read(path: &Path) -> Result<UnitFile> {
    read_with(path, None)
}

/// The same, with the count that each row must state.
pub fn read_with_counts(path: &Path) -> Result<(UnitFile, Vec<Stated>)> {
    let mut counts = Vec::new();
    Ok((read_with(path, Some(&mut counts))?, counts))
}

fn read_with(path: &Path, counts: Option<&mut Vec<Stated>>) -> Result<UnitFile> {
    let (name, text) = text::read(path, MOST_BYTES)?;
    let parsed = table::parse(&text::tidy(&text), counts);
    let mut file = parsed.map_err(|error| bad_input(format!("{name}: {error:#}")))?;
    file.largest = file.largest.map(|line| format!("{name}: {line}"));
    Ok(file)
}

impl Row {
    /// The jobs whose counts add up to its plain number of solutions.
    pub fn works(self) -> impl Iterator<Item = Work> {
        let (whole, set) = match self {
            Self::Coronal(unit) => (Some(unit.position().into()), None),
            Self::Unit(slices) | Self::Slice(slices) => (Some(slices.into()), None),
            Self::RowSet(set) => (None, Some(set)),
        };
        let slices = set.into_iter().flat_map(RowSet::slices);
        whole.into_iter().chain(slices.map(Work::from))
    }
}

impl UnitFile {
    /// The method that counts these rows.
    pub fn method(&self) -> MethodName {
        match self.kind {
            Kind::Coronal => MethodName::Coronal,
            Kind::Colours | Kind::RowSets => MethodName::Colours,
        }
    }

    /// The jobs of all rows, in order.
    pub fn works(&self) -> impl Iterator<Item = Work> {
        self.rows.iter().copied().flat_map(Row::works)
    }

    /// What the rows ask of devices, with the default audits.
    pub fn demand(&self) -> Demand {
        Demand {
            largest: self.largest.clone(),
            ..Demand::of(self.works())
        }
    }
}
