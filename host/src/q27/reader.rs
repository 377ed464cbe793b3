//! Streams the results of a database, checking every entry.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use anyhow::{Context, Result};
use queens_puzzle::coronal::{Iter, Unit, Units};
use queens_puzzle::{MAX_SIDE, count_completions};

use super::entry::{BYTES, PackedUnit, Solved};
use super::{source_of, time};
use crate::failure::bad_input;
use crate::ledger::{Record, Source};

/// The solved entries of a whole database or of any part of one, in constant memory.
pub struct Reader<R> {
    input: BufReader<R>,
    name: String,
    units: Units,
    /// Entries nearly always come in order, and stepping is far quicker than looking each up.
    following: Iter,
    following_index: u64,
    entries: u64,
    sources: HashMap<u16, Arc<Source>>,
    /// The time of the latest entry, in its bits and in seconds.
    latest_time: (u32, u64),
}

/// Refuses a file of this size before any of it is read, if it ends inside an entry.
pub fn require_whole_entries(name: &str, size: u64) -> Result<()> {
    match size % BYTES as u64 {
        0 if size == 0 => Err(bad_input(format!("{name} is empty"))),
        0 => Ok(()),
        rest => Err(fault(
            name,
            size / BYTES as u64,
            format!("is truncated: it has {rest} of {BYTES} bytes"),
        )),
    }
}

fn fault(name: &str, entry: u64, problem: impl Display) -> anyhow::Error {
    let offset = entry * BYTES as u64;
    bad_input(format!(
        "{name}: entry {entry} (at byte {offset}) {problem}"
    ))
}

impl<R: Read> Reader<R> {
    /// Reads entries of `units` from `input`, which messages call `name`.
    pub fn new(input: R, name: &str, units: &Units) -> Self {
        Self {
            input: BufReader::with_capacity(1 << 16, input),
            name: name.into(),
            units: units.clone(),
            following: units.iter_from(0),
            following_index: 0,
            entries: 0,
            sources: HashMap::new(),
            latest_time: (0, time::decode(0)),
        }
    }

    /// The number of entries read so far, solved or not.
    pub fn entries(&self) -> u64 {
        self.entries
    }

    fn next_entry(&mut self) -> Result<Option<PackedUnit>> {
        if let Some(&bytes) = self.input.buffer().first_chunk() {
            self.input.consume(BYTES);
            return Ok(Some(PackedUnit::from_bytes(bytes)));
        }
        let mut bytes = Vec::new();
        let read = (&mut self.input).take(BYTES as u64).read_to_end(&mut bytes);
        let size = read.with_context(|| format!("cannot read {}", self.name))? as u64;
        require_whole_entries(&self.name, self.entries * BYTES as u64 + size)?;
        Ok(bytes.try_into().ok().map(PackedUnit::from_bytes))
    }

    fn next_result(&mut self) -> Result<Option<Record>> {
        while let Some(entry) = self.next_entry()? {
            let index = self.verify(entry);
            let index = index.map_err(|problem| fault(&self.name, self.entries, problem))?;
            self.entries += 1;
            if let Some(solved) = entry.solved() {
                return Ok(Some(self.record(index, solved)));
            }
        }
        Ok(None)
    }

    /// The index of the entry's unit, or what is wrong with the entry.
    fn verify(&mut self, entry: PackedUnit) -> Result<u64, String> {
        if !entry.has_right_checksum() {
            return Err("is damaged: its unit fails the CRC".into());
        }
        if !entry.has_right_residues() {
            return Err("is damaged: its count does not match its residues".into());
        }
        let (index, unit) = self.locate(entry).ok_or_else(|| self.foreign(entry))?;
        // One flipped bit in the solver's number makes a fresh entry look solved, with a count of
        // zero and matching residues. Only the missing time gives it away.
        let is_suspect = |solved: Solved| solved.time == 0 && solved.completions == 0;
        if entry.solved().is_some_and(is_suspect) && count_completions(&unit.position()) != 0 {
            return Err("is damaged: it names a solver, but has no time and no count".into());
        }
        Ok(index)
    }

    fn locate(&mut self, entry: PackedUnit) -> Option<(u64, Unit)> {
        let numbers = entry.numbers().map(Some);
        let unit = match self.following.next() {
            Some(unit) if unit.named_numbers() == numbers => unit,
            _ => {
                let unit = Unit::new(self.units.n(), &entry.numbers()).ok()?;
                self.following_index = self.units.index_of(&unit)?;
                self.following = self.units.iter_from(self.following_index + 1);
                unit
            }
        };
        self.following_index += 1;
        (unit.weight() == entry.weight()).then_some((self.following_index - 1, unit))
    }

    fn foreign(&self, entry: PackedUnit) -> String {
        let (n, numbers) = (self.units.n(), entry.numbers());
        let fits = |&n: &u8| {
            let unit = Unit::new(n, &numbers);
            unit.is_ok_and(|unit| unit.is_canonical() && unit.weight() == entry.weight())
        };
        let cause = match (1..=MAX_SIDE).filter(fits).collect::<Vec<_>>()[..] {
            [] => "it fits no N, so this is not a Q27 database, or a damaged one".into(),
            [other] => format!("it is from N = {other}"),
            _ => "it is from another N".into(),
        };
        format!("holds {numbers:?}, which is no unit of N = {n}: {cause}")
    }

    fn record(&mut self, unit: u64, solved: Solved) -> Record {
        if self.latest_time.0 != solved.time {
            self.latest_time = (solved.time, time::decode(solved.time));
        }
        let source = self.sources.entry(solved.solver);
        Record {
            unit,
            count: solved.completions,
            source: Arc::clone(source.or_insert_with(|| source_of(solved.solver).into())),
            time: self.latest_time.1,
            audit: None,
        }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        self.next_result().transpose()
    }
}
