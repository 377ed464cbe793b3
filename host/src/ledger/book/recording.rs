//! Adds results so that each unit counts exactly once.

use anyhow::{Result, bail};

use super::Book;
use super::blocks::after;
use super::trust::Barred;
use crate::failure::bad_input;
use crate::ledger::block::{Block, Stored};
use crate::ledger::error::{Conflicts, NAMED, name_some};
use crate::ledger::{Conflict, Finding, FindingKind, Independence, Record, Recorded};

impl Book {
    pub(super) fn add_batch(&mut self, records: &[Record]) -> Result<Recorded> {
        // In order, so that each range is written once and all workers lock in the same order.
        let mut records: Vec<_> = records.iter().collect();
        records.sort_by_key(|record| record.unit);
        let (mut barred, size) = (self.barred()?, self.run.plan.range_size());
        let mut recorded = Recorded::default();
        for records in records.chunk_by(|one, other| one.unit / size == other.unit / size) {
            let range = self.range_of(records[records.len() - 1])?;
            self.change_block(range, |book, block| {
                for record in records {
                    if let Some(conflict) = book.add(block, record, &mut barred, &mut recorded)? {
                        book.dispute(block, &conflict)?;
                        recorded.conflicts.push(conflict);
                    }
                }
                Ok(())
            })?;
        }
        Ok(recorded)
    }

    /// Adds results inside the caller's transaction, and fails if any is in conflict.
    pub fn add_stream(
        &mut self,
        records: &mut dyn Iterator<Item = Result<Record>>,
    ) -> Result<Recorded> {
        let mut barred = self.barred()?;
        let (mut recorded, mut conflicts, mut named) = (Recorded::default(), 0, Vec::new());
        let mut next = records.next().transpose()?;
        let first_time = next.as_ref().map(|record| record.time);
        self.changes.imported_from = self.changes.imported_from.or(first_time);
        while let Some(first) = &next {
            let range = self.range_of(first)?;
            let units = self.run.plan.range(range);
            self.change_block(range, |book, block| {
                while let Some(record) = next.take_if(|record| units.contains(&record.unit)) {
                    if let Some(conflict) = book.add(block, &record, &mut barred, &mut recorded)? {
                        conflicts += 1;
                        named.extend((named.len() < NAMED).then_some(conflict));
                    }
                    next = records.next().transpose()?;
                }
                Ok(())
            })?;
            self.limit_changes()?;
        }
        if conflicts > 0 {
            bail!(Conflicts(name_some(&named, conflicts)));
        }
        Ok(recorded)
    }

    fn range_of(&self, record: &Record) -> Result<u64> {
        let (plan, unit) = (&self.run.plan, record.unit);
        if !plan.has_unit(unit) {
            return Err(bad_input(format!("unit {unit} is not part of {plan}")));
        }
        Ok(plan.range_of(unit))
    }

    /// The stored form of a result, unless it rests only on devices in quarantine.
    fn admit(&mut self, record: &Record, barred: &mut Barred) -> Result<Option<Stored>> {
        let entry = self.entry_for(record)?;
        self.judge_sources(entry.auditor.into_iter().chain([entry.source]), barred)?;
        Ok(Some(entry).filter(|entry| !barred.taints(entry)))
    }

    fn add(
        &mut self,
        block: &mut Block,
        record: &Record,
        barred: &mut Barred,
        recorded: &mut Recorded,
    ) -> Result<Option<Conflict>> {
        let Some(entry) = self.admit(record, barred)? else {
            recorded.refused += 1;
            return Ok(None);
        };
        let place = block.entry(record.unit);
        // A result that awaits revoking must not hold up a sound one, nor borrow its strength.
        if place
            .take_if(|stored| barred.taints(stored))
            .is_some_and(|void| void.is_disputed)
        {
            self.end_dispute(record.unit)?;
        }
        match place {
            None => {
                *place = Some(entry);
                self.count_delivery(entry.source, record);
                recorded.added += 1;
            }
            Some(stored) if !stored.stands() => recorded.repeated += 1,
            Some(stored) if stored.count == record.count => {
                *stored = self.strengthened(*stored, entry, barred)?;
                recorded.repeated += 1;
            }
            Some(stored) => {
                return Ok(Some(Conflict {
                    stored: self.record_for(record.unit, *stored)?,
                    offered: record.clone(),
                }));
            }
        }
        Ok(None)
    }

    /// A stored result with the strongest audit that an equal one gives it.
    fn strengthened(&mut self, stored: Stored, equal: Stored, barred: &Barred) -> Result<Stored> {
        let mut audits = Vec::new();
        for witness in [equal.source].into_iter().chain(equal.auditor) {
            audits.push((self.independence(stored.source, witness)?, Some(witness)));
        }
        if equal.source == stored.source || equal.auditor.is_none() {
            audits.push((equal.independence, equal.auditor));
        }
        let mut best = stored;
        for (independence, auditor) in audits {
            let audited = Stored {
                independence,
                auditor,
                ..stored
            };
            if independence > best.independence && !barred.taints(&audited) {
                best = audited;
            }
        }
        Ok(best)
    }

    fn dispute(&mut self, block: &mut Block, conflict: &Conflict) -> Result<()> {
        let Conflict { stored, offered } = conflict;
        let finding = Finding::new(FindingKind::Conflict, &offered.source, conflict);
        self.add_finding(&finding)?;
        let is_proven =
            |record: &Record| record.independence() >= Some(Independence::Implementation);
        if is_proven(stored) && !is_proven(offered) {
            return Ok(());
        }
        if let Some(entry) = block.entry(stored.unit) {
            entry.is_disputed = true;
        }
        let source = self.source_number(&offered.source)?;
        self.end_dispute(offered.unit)?;
        let row = [offered.unit, offered.count, source, offered.time].map(Into::into);
        let sql = "INSERT INTO queens_disputes VALUES ($1, $2, $3, $4)";
        self.database.query(sql, &row).map(drop)
    }

    pub(super) fn end_dispute(&mut self, unit: u64) -> Result<()> {
        let sql = "DELETE FROM queens_disputes WHERE unit = $1";
        self.database.query(sql, &[unit.into()]).map(drop)
    }

    pub(super) fn overwrite(&mut self, record: &Record) -> Result<()> {
        let (range, mut barred) = (self.range_of(record)?, self.barred()?);
        let Some(entry) = self.admit(record, &mut barred)? else {
            return Ok(());
        };
        let old = self.change_block(range, |_, block| {
            Ok(block.entry(record.unit).replace(entry))
        })?;
        self.end_dispute(record.unit)?;
        match old {
            None => self.count_delivery(entry.source, record),
            Some(old) if old.count != record.count => {
                let Record {
                    unit,
                    count,
                    source,
                    ..
                } = record;
                let detail = format!("unit {unit} had {}, now {count} from {source}", old.count);
                let loser = self.record_for(*unit, old)?;
                self.add_finding(&Finding::new(
                    FindingKind::Replacement,
                    &loser.source,
                    detail,
                ))?;
                self.bar_shared_fault(&loser, *count)?;
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Two boards do not agree on a wrong count by chance.
    fn bar_shared_fault(&mut self, wrong: &Record, right: u64) -> Result<()> {
        let twin = wrong.audit.as_ref().and_then(|audit| audit.by.as_ref());
        let Some(twin) = twin.filter(|twin| twin.is_gateware() && wrong.source.is_gateware())
        else {
            return Ok(());
        };
        let Record {
            unit,
            count,
            source,
            ..
        } = wrong;
        let reason =
            format!("{source} and {twin} both gave {count} for unit {unit}, which has {right}");
        self.bar(&source.whole_design(), &reason)?;
        self.bar(&twin.whole_design(), &reason)
    }

    pub(super) fn standing_results(&mut self, from: u64) -> Result<Vec<Record>> {
        let barred = self.barred()?;
        let mut next_range = self.run.plan.range_of(from.min(self.run.plan.unit_count()));
        let mut records = Vec::new();
        while records.is_empty() {
            let rows = self.page(next_range)?;
            if rows.is_empty() {
                break;
            }
            for row in rows {
                let block = self.decode(&row)?;
                next_range = after(block.range, next_range)?;
                for (unit, entry) in block.results() {
                    if unit >= from && entry.stands() && !barred.taints(&entry) {
                        records.push(self.record_for(unit, entry)?);
                    }
                }
            }
        }
        Ok(records)
    }
}
