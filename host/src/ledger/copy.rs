//! Backups and repairs, which both copy what is sound into a new file.
//!
//! A copy reads a few ranges at a time and so never holds up a run. It is not of one moment, and
//! need not be: each result in it is one that stood, and every other unit is queued.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

use super::book::Book;
use super::error::Corrupt;
use super::lock::{Lock, beside};
use super::open::{Access, check_name, open_book, within};
use super::schema::Run;
use super::sqlite::Sqlite;
use super::{DamagedRange, Ledger, Location, Progress, Record, results};
use crate::failure::bad_input;
use crate::plan::Plan;

/// What a repair did.
#[derive(Debug)]
pub struct Repaired {
    /// The ranges whose results were dropped.
    pub requeued: Vec<DamagedRange>,
    /// The number of ranges of another run that were dropped.
    pub foreign_ranges: u64,
    /// Where the old file is kept, if the ledger had to be rebuilt.
    pub original: Option<PathBuf>,
}

/// Copies a ledger, which may be in use, into a file. A damaged ledger is refused.
pub fn back_up(location: &Location, path: &Path, replace: bool) -> Result<Progress> {
    let mut ledger = open_book(location, Access::Read)?;
    let _lock = within(&Location::File(path.into()), || {
        check_name(path)?;
        if location.is_file(path) {
            return Err(bad_input("a ledger cannot be its own backup"));
        }
        if path.exists() && !replace {
            return Err(bad_input("the file exists; --force replaces it"));
        }
        Lock::take(path)
    })?;
    let plan = ledger.plan().clone();
    let (mut copy, file) = fill(path, &plan, &mut results(&mut ledger))?;
    carry_over(&mut ledger, &mut copy)?;
    let progress = copy.progress()?;
    install(copy, file, path)?;
    Ok(progress)
}

/// Requeues a ledger's damaged ranges, and keeps all other results.
pub fn repair(location: &Location) -> Result<Repaired> {
    match (repair_in_place(location), location) {
        (Err(error), Location::File(path)) if error.is::<Corrupt>() => {
            within(location, || rebuild(&fs::canonicalize(path)?))
        }
        (outcome, _) => outcome,
    }
}

fn repair_in_place(location: &Location) -> Result<Repaired> {
    let mut ledger = open_book(location, Access::Exclusive)?;
    let (requeued, foreign_ranges) = ledger.requeue_damaged()?;
    // Damage in these calls for a rebuild.
    ledger.quarantined()?;
    ledger.findings()?;
    ledger.throughput()?;
    Ok(Repaired {
        requeued,
        foreign_ranges,
        original: None,
    })
}

/// Replaces a file that SQLite itself finds damaged by one with every range that can be read.
fn rebuild(path: &Path) -> Result<Repaired> {
    let _lock = Lock::take(path)?;
    let mut database = Box::new(Sqlite::open_damaged(path)?);
    let Ok(Some(run)) = Run::read(&mut *database) else {
        bail!("it is too damaged to tell which run it holds; restore a backup");
    };
    let mut ledger = Book::new(database, run, false);
    let plan = ledger.plan().clone();
    let queued = ledger.queued().unwrap_or_default();
    let mut requeued = Vec::new();
    let mut records = plan.ranges().flat_map(|range| {
        let units = plan.range(range);
        let records = ledger.salvage(range);
        let found = records.as_ref().map(|records| records.len() as u64).ok();
        if found.is_none_or(|found| found < units.end - units.start && !queued.contains(&range)) {
            let fault = "cannot be read";
            requeued.push(DamagedRange {
                range,
                units,
                fault,
            });
        }
        records.unwrap_or_default().into_iter().map(Ok)
    });
    let (mut copy, file) = fill(path, &plan, &mut records)?;
    if carry_over(&mut ledger, &mut copy).is_err() {
        super::warn("some quarantines or findings could not be read, and are forgotten");
    }
    copy.note_repair(requeued.len() as u64)?;
    drop(ledger);
    let original = beside(path, ".damaged");
    let _ = fs::remove_file(&original);
    // The ledger's name never stands empty, lest a run start afresh after a crash here.
    fs::hard_link(path, &original).or_else(|_| fs::copy(path, &original).map(drop))?;
    install(copy, file, path)?;
    Ok(Repaired {
        requeued,
        foreign_ranges: 0,
        original: Some(original),
    })
}

/// Makes a ledger of these results in a temporary file beside `path`.
fn fill(
    path: &Path,
    plan: &Plan,
    records: &mut dyn Iterator<Item = Result<Record>>,
) -> Result<(Book, TempPath)> {
    let file = crate::output::temporary_beside(path)?.into_temp_path();
    let database = Box::new(Sqlite::open(&file)?);
    let (copy, _) = Book::create_or_resume(database, plan, |book| book.add_stream(records))?;
    Ok((copy, file))
}

fn install(copy: Book, file: TempPath, path: &Path) -> Result<()> {
    drop(copy);
    // SQLite would play the old file's journal into the new one.
    let journal = beside(path, "-journal");
    if journal.exists() && fs::remove_file(&journal).is_err() {
        bail!("cannot remove {}", journal.display());
    }
    file.persist(path)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Gives one ledger the findings and quarantines of another that it lacks.
pub(super) fn carry_over(from: &mut Book, to: &mut Book) -> Result<()> {
    for quarantine in from.quarantined()? {
        to.adopt_quarantine(&quarantine)?;
    }
    to.adopt_findings(&from.findings()?)
}
