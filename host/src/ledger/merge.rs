//! Joins the ledgers of shards, or any ledgers of one run.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context, Result};

use super::copy::carry_over;
use super::open::{Access, create_with, open_book, within};
use super::{Audit, Independence, Ledger, Location, Record, Recorded, results, stored_plan};
use crate::failure::bad_input;
use crate::plan::Shard;

/// What a merge did, and what it leaves to do.
pub struct Merged {
    /// The ledger that now holds all the results.
    pub ledger: Box<dyn Ledger>,
    /// What became of them.
    pub recorded: Recorded,
    /// The stretches of units that are not all done.
    pub gaps: Vec<Range<u64>>,
    /// The shards with gaps, if the ledgers were shards of one division.
    pub unfinished_shards: Vec<Shard>,
}

/// Adds the results of other ledgers to one, which is created if need be and afterwards covers the
/// whole run. On a conflict or damage it stays as it was.
pub fn merge(target: &Location, others: &[Location]) -> Result<Merged> {
    let stored = stored_plan(target)?;
    let mut run = stored.as_ref().map(|plan| (plan.with_shard(None), target));
    let mut divisions = BTreeSet::new();
    for other in others {
        let plan = open_book(other, Access::Read)?.plan().clone();
        divisions.extend(plan.shard().map(Shard::count));
        let (whole, first) = run.get_or_insert((plan.with_shard(None), other));
        if *whole != plan.with_shard(None) {
            let reason = format!("{other} holds {plan}, but {first} is of {whole}");
            return Err(bad_input(reason));
        }
        if other == target || matches!(other, Location::File(path) if target.is_file(path)) {
            return Err(bad_input(format!("{other} cannot be merged into itself")));
        }
    }
    let (whole, _) = run.context("there is nothing to merge")?;
    let (mut book, recorded) = create_with(target, stored.as_ref().unwrap_or(&whole), |book| {
        if book.plan().shard().is_some() {
            book.widen()?;
        }
        // All quarantines come first, or a barred result could shut out a sound one that follows.
        for other in others {
            for quarantine in open_book(other, Access::Read)?.quarantined()? {
                book.add_quarantine(&quarantine)?;
            }
        }
        let (mut all, mut conflicts) = (Recorded::default(), Vec::new());
        // One at a time, since a cluster can have more shards than a process has open files.
        for other in others {
            let mut ledger = open_book(other, Access::Read)?;
            match within(other, || book.add_stream(&mut results(&mut ledger))) {
                Ok(recorded) => {
                    all.added += recorded.added;
                    all.repeated += recorded.repeated;
                    all.refused += recorded.refused;
                }
                Err(error) if error.is::<super::error::Conflicts>() => {
                    conflicts.push(format!("{error:#}"));
                }
                Err(error) => return Err(error),
            }
        }
        anyhow::ensure!(conflicts.is_empty(), conflicts.join("\n"));
        Ok(all)
    })?;
    for other in others {
        carry_over(&mut open_book(other, Access::Read)?, &mut book)?;
    }
    let mut unfinished_shards = Vec::new();
    if let (1, Some(&count)) = (divisions.len(), divisions.first()) {
        let shard_of = |range: u64| (range % u64::from(count)) as u32;
        let indices: BTreeSet<_> = book.queued()?.into_iter().map(shard_of).collect();
        unfinished_shards.extend(
            indices
                .into_iter()
                .flat_map(|index| Shard::new(index, count)),
        );
    }
    Ok(Merged {
        gaps: book.gaps()?,
        ledger: Box::new(book),
        recorded,
        unfinished_shards,
    })
}

/// Marks every result of a finished run as confirmed by another method, if that method's finished
/// run has the same total.
pub fn confirm_by_total(ledger: &mut dyn Ledger, other: &Location) -> Result<()> {
    let mut witness = open_book(other, Access::Read)?;
    let (plan, theirs) = (ledger.plan().clone(), witness.plan().clone());
    if plan.n() != theirs.n() || plan.method().name() == theirs.method().name() {
        return Err(bad_input(format!(
            "{other} holds {theirs}; only the same N by another method confirms {plan}"
        )));
    }
    let unfinished = |plan| bad_input(format!("{plan} has no total yet, so nothing is confirmed"));
    let total = ledger.total()?.ok_or_else(|| unfinished(&plan))?;
    let their_total = within(other, || {
        witness.total()?.ok_or_else(|| unfinished(&theirs))
    })?;
    anyhow::ensure!(
        total == their_total,
        "{plan} gives {total}, but {theirs} gives {their_total}; `queens verify` recounts each"
    );
    let audit = Some(Audit {
        independence: Independence::Method,
        by: None,
    });
    let mut from = 0;
    loop {
        let page = ledger.read(from)?;
        let Some(last) = page.last() else {
            return Ok(());
        };
        from = last.unit + 1;
        let confirm = |record| Record {
            audit: audit.clone(),
            ..record
        };
        ledger.record(&page.into_iter().map(confirm).collect::<Vec<_>>())?;
    }
}
