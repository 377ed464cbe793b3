//! Quarantines and findings.
//!
//! Revoking a device's results can mean reading much of a large ledger, so it takes many short
//! transactions. The quarantine is stored first and marked `revoked` last: whoever finds it unmarked
//! after a crash finishes the job, and until then no total is given.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::Result;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::Book;
use super::blocks::after;
use crate::ledger::audit::Suspicion;
use crate::ledger::block::{Stored, suspect_bit};
use crate::ledger::database::Row;
use crate::ledger::{Finding, FindingKind, Quarantine, RENEW_EVERY, Source, unix_time};

/// The quarantines, and what they make of each source.
pub(super) struct Barred {
    quarantines: Vec<Quarantine>,
    /// Empty while nothing is in quarantine.
    sources: HashMap<u64, Option<Suspicion>>,
}

impl Barred {
    /// Whether a result rests on nothing but the word of devices in quarantine.
    pub(super) fn taints(&self, entry: &Stored) -> bool {
        if self.quarantines.is_empty() {
            return false;
        }
        let suspicion = |source| *self.sources.get(&source)?;
        let auditor = entry.auditor.and_then(suspicion);
        Suspicion::voids(suspicion(entry.source), auditor, entry.independence)
    }

    /// The bits to look for in the ranges' suspects, or none if every range must be read. The
    /// first release set no bit for a confirmed result, which a design's quarantine can void.
    fn bits(&self) -> Option<u64> {
        let mut suspects = self.sources.iter();
        suspects.try_fold(0, |bits, (&source, suspicion)| match suspicion {
            None => Some(bits),
            Some(Suspicion::Device) => Some(bits | suspect_bit(source)),
            Some(Suspicion::Design) => None,
        })
    }
}

impl Book {
    pub(super) fn barred(&mut self) -> Result<Barred> {
        let mut barred = Barred {
            quarantines: self.list_quarantined()?,
            sources: HashMap::new(),
        };
        if !barred.quarantines.is_empty() {
            let sources = self
                .database
                .integers("SELECT id FROM queens_sources", &[])?;
            self.judge_sources(sources, &mut barred)?;
        }
        Ok(barred)
    }

    /// Makes sure that `barred` knows these sources, which may be newer than it is.
    pub(super) fn judge_sources(
        &mut self,
        numbers: impl IntoIterator<Item = u64>,
        barred: &mut Barred,
    ) -> Result<()> {
        for number in numbers {
            if !barred.quarantines.is_empty() && !barred.sources.contains_key(&number) {
                let suspicion = Suspicion::of(&*self.source(number)?, &barred.quarantines);
                barred.sources.insert(number, suspicion);
            }
        }
        Ok(())
    }

    pub(super) fn bar(&mut self, source: &Source, reason: &str) -> Result<()> {
        let quarantine = Quarantine::new(source, reason);
        if self.add_quarantine(&quarantine)? {
            self.add_finding(&Finding::new(FindingKind::Quarantine, source, reason))?;
        }
        Ok(())
    }

    /// Stores a quarantine inside the caller's transaction, and returns whether it is new.
    pub fn add_quarantine(&mut self, quarantine: &Quarantine) -> Result<bool> {
        let Quarantine {
            host,
            device,
            reason,
            time,
        } = quarantine;
        let [host, device, reason] = [host, device, reason].map(|text| text.as_str().into());
        let added = self.database.query(
            "INSERT INTO queens_quarantine VALUES ($1, $2, $3, $4, 0) ON CONFLICT DO NOTHING
             RETURNING time",
            &[host, device, reason, (*time).into()],
        )?;
        Ok(!added.is_empty())
    }

    /// Applies a quarantine from another ledger.
    pub fn adopt_quarantine(&mut self, quarantine: &Quarantine) -> Result<()> {
        self.writing(|book| book.add_quarantine(quarantine))?;
        self.finish_revoking().map(drop)
    }

    /// Keeps those findings from another ledger that this one lacks.
    pub fn adopt_findings(&mut self, findings: &[Finding]) -> Result<()> {
        self.writing(|book| {
            let known = book.list_findings()?;
            let mut new = findings.iter().filter(|finding| !known.contains(finding));
            new.try_for_each(|finding| book.add_finding(finding))
        })
    }

    pub(super) fn unbar(&mut self, host: &str, device: &str) -> Result<bool> {
        let removed = self.database.query(
            "DELETE FROM queens_quarantine WHERE host = $1 AND device = $2 RETURNING time",
            &[host.into(), device.into()],
        )?;
        if !removed.is_empty() {
            self.add_finding(&Finding {
                time: unix_time(),
                kind: FindingKind::Release,
                host: host.into(),
                device: device.into(),
                detail: "released from quarantine".into(),
            })?;
        }
        Ok(!removed.is_empty())
    }

    /// The host and device of each quarantine whose results may not all be revoked yet.
    pub(super) fn unrevoked(&mut self) -> Result<Vec<Row>> {
        let sql = "SELECT host, device FROM queens_quarantine WHERE revoked = 0";
        self.database.query(sql, &[])
    }

    /// Revokes what quarantines have left to revoke, and returns the number of results.
    pub(super) fn finish_revoking(&mut self) -> Result<u64> {
        let devices = self.reading(Self::unrevoked)?;
        if devices.is_empty() {
            return Ok(0);
        }
        let barred = self.reading(Self::barred)?;
        let bits = barred.bits();
        let (bits, reads_all) = (bits.unwrap_or(0), u64::from(bits.is_none()));
        let (mut from, mut revoked, mut renewed) = (0, 0, Instant::now());
        loop {
            let ranges = self.reading(|book| {
                book.database.integers(
                    "SELECT number FROM queens_ranges
                     WHERE number >= $1 AND ((suspects & $2) <> 0 OR $3 = 1)
                     ORDER BY number LIMIT 256",
                    &[from.into(), bits.into(), reads_all.into()],
                )
            })?;
            let Some(&last) = ranges.last() else { break };
            from = after(last, from)?;
            revoked += self.writing(|book| book.revoke(&ranges, &barred))?;
            if renewed.elapsed() > RENEW_EVERY {
                self.writing(Self::extend_leases)?;
                renewed = Instant::now();
            }
        }
        let sql = "UPDATE queens_quarantine SET revoked = 1 WHERE host = $1 AND device = $2";
        for device in devices {
            self.writing(|book| book.database.query(sql, &device.0))?;
        }
        Ok(revoked)
    }

    pub(super) fn revoke(&mut self, ranges: &[u64], barred: &Barred) -> Result<u64> {
        let mut revoked = 0;
        for &range in ranges {
            self.change_block(range, |book, block| {
                for (unit, place) in (block.first_unit..).zip(&mut block.entries) {
                    match place.take_if(|entry| barred.taints(entry)) {
                        Some(entry) if entry.stands() => revoked += 1,
                        Some(_) => book.end_dispute(unit)?,
                        None => {}
                    }
                }
                Ok(())
            })?;
        }
        Ok(revoked)
    }

    pub(super) fn list_quarantined(&mut self) -> Result<Vec<Quarantine>> {
        let sql = "SELECT host, device, reason, time FROM queens_quarantine ORDER BY host, device";
        let quarantine = |row: &Row| {
            Ok(Quarantine {
                host: row.text(0)?,
                device: row.text(1)?,
                reason: row.text(2)?,
                time: row.integer(3)?,
            })
        };
        self.database
            .query(sql, &[])?
            .iter()
            .map(quarantine)
            .collect()
    }

    pub(super) fn add_finding(&mut self, finding: &Finding) -> Result<()> {
        let row = [
            finding.time.into(),
            finding.kind.to_string().as_str().into(),
            finding.host.as_str().into(),
            finding.device.as_str().into(),
            finding.detail.as_str().into(),
        ];
        let sql = "INSERT INTO queens_findings (time, kind, host, device, detail)
                   VALUES ($1, $2, $3, $4, $5)";
        self.database.query(sql, &row).map(drop)
    }

    pub(super) fn list_findings(&mut self) -> Result<Vec<Finding>> {
        let sql = "SELECT time, kind, host, device, detail FROM queens_findings
                   ORDER BY id DESC LIMIT 1000";
        let finding = |row: &Row| {
            Ok(Finding {
                time: row.integer(0)?,
                kind: FindingKind::deserialize(StrDeserializer::<Error>::new(&row.text(1)?))?,
                host: row.text(2)?,
                device: row.text(3)?,
                detail: row.text(4)?,
            })
        };
        self.database
            .query(sql, &[])?
            .iter()
            .rev()
            .map(finding)
            .collect()
    }
}
