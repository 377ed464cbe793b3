//! Running sums that make progress and throughput cheap to read. No total depends on them.
//!
//! Units differ in work by orders of magnitude, and neighbours are alike. So the run is cut into
//! strata of neighbours, and the work left in each is estimated from the units done in it.
//!
//! A stratum has a further row for each known kind of audit, with only `confirmed` filled in. The
//! first release passes over those rows, since nothing is done in them.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Book;
use super::blocks::after;
use crate::ledger::block::Block;
use crate::ledger::database::Value;
use crate::ledger::{Audits, Independence, Progress, Record, Throughput};
use crate::plan::Plan;

const STRATA: u64 = 64;

/// An interval of throughput is up to this fraction of the run's age, so the history of a source
/// grows with the logarithm of the run's length.
const INTERVALS_PER_AGE: u64 = 32;

#[derive(Clone, Copy, Default)]
struct StratumSums {
    done: i64,
    confirmed: i64,
    work: f64,
}

#[derive(Default)]
struct Delivery {
    latest: u64,
    units: u64,
    completions: f64,
}

/// What a transaction adds to the sums. They are written last, and in order, because all workers
/// share these rows.
#[derive(Default)]
pub(super) struct Changes {
    tallies: BTreeMap<u64, StratumSums>,
    /// By the interval's start and the source.
    deliveries: BTreeMap<(u64, u64), Delivery>,
    /// The time of an import's first result, which stands in for the start of its run.
    pub(super) imported_from: Option<u64>,
}

fn stratum(plan: &Plan, range: u64) -> u64 {
    range * STRATA / plan.range_count()
}

fn audit_row(stratum: u64, independence: Independence) -> u64 {
    stratum + STRATA * independence as u64
}

/// The number of a plan's units in each stratum.
pub(super) fn strata(plan: &Plan) -> Vec<u64> {
    let mut strata = vec![0; STRATA as usize];
    for range in plan.ranges() {
        let units = plan.range(range);
        strata[stratum(plan, range) as usize] += units.end - units.start;
    }
    strata
}

impl Book {
    pub(super) fn tally(&mut self, before: &Block, after: &Block) {
        let stratum = stratum(&self.run.plan, after.range);
        let tally = self.changes.tallies.entry(stratum).or_default();
        let mut audits = BTreeMap::new();
        for (block, sign) in [(before, -1), (after, 1)] {
            for entry in block
                .entries
                .iter()
                .flatten()
                .filter(|entry| entry.stands())
            {
                tally.done += sign;
                tally.confirmed += sign * i64::from(entry.independence.is_some());
                tally.work += sign as f64 * (entry.count as f64 + 1.0);
                if let Some(kind) = entry
                    .independence
                    .filter(|&kind| kind > Independence::Unknown)
                {
                    *audits.entry(audit_row(stratum, kind)).or_insert(0) += sign;
                }
            }
        }
        for (row, change) in audits.into_iter().filter(|&(_, change)| change != 0) {
            self.changes.tallies.entry(row).or_default().confirmed += change;
        }
    }

    /// Works the tallies out afresh from the blocks.
    pub(super) fn recount(&mut self) -> Result<()> {
        let plan = self.run.plan.clone();
        let ranges: Vec<_> = plan.ranges().collect();
        let sql = "DELETE FROM queens_tallies WHERE stratum % $1 = $2";
        let is_unused = |&stratum: &u64| self.strata[stratum as usize] == 0;
        let unused: Vec<_> = (0..STRATA).filter(is_unused).collect();
        self.writing(|book| {
            let mut clear =
                |stratum: u64| book.database.query(sql, &[STRATA.into(), stratum.into()]);
            unused
                .iter()
                .try_for_each(|&stratum| clear(stratum).map(drop))
        })?;
        for ranges in ranges.chunk_by(|&one, &other| stratum(&plan, one) == stratum(&plan, other)) {
            self.writing(|book| book.recount_stratum(ranges[0], ranges[ranges.len() - 1]))?;
        }
        Ok(())
    }

    fn recount_stratum(&mut self, mut from: u64, last: u64) -> Result<()> {
        // This locks the row, so other workers add what they change after what is read here.
        self.database.query(
            "INSERT INTO queens_tallies VALUES ($1, 0, 0, 0) ON CONFLICT (stratum)
             DO UPDATE SET done = 0, confirmed = 0, work = 0",
            &[stratum(&self.run.plan, last).into()],
        )?;
        self.database.query(
            "DELETE FROM queens_tallies WHERE stratum >= $1 AND stratum % $1 = $2",
            &[STRATA.into(), stratum(&self.run.plan, last).into()],
        )?;
        while from <= last {
            let rows = self.page(from)?;
            if rows.is_empty() {
                break;
            }
            for row in rows {
                from = after(row.integer(0)?, from)?;
                if from - 1 <= last {
                    let block = self.decode(&row)?;
                    self.tally(&self.empty_block(block.range), &block);
                }
            }
        }
        Ok(())
    }

    pub(super) fn count_delivery(&mut self, source: u64, record: &Record) {
        // Imported results know only their minute.
        let (origin, grain) = self
            .changes
            .imported_from
            .map_or((self.run.created, 1), |time| (time, 60));
        let grains = record.time.abs_diff(origin) / grain / INTERVALS_PER_AGE;
        let width = grain << grains.max(1).ilog2();
        let key = (record.time / width * width, source);
        let delivery = self.changes.deliveries.entry(key).or_default();
        delivery.latest = delivery
            .latest
            .max((record.time / grain * grain).saturating_add(grain - 1));
        delivery.units += 1;
        delivery.completions += record.count as f64;
    }

    /// Keeps the memory of a long transaction bounded.
    pub(super) fn limit_changes(&mut self) -> Result<()> {
        if self.changes.deliveries.len() > 100_000 {
            self.store_deliveries()?;
        }
        Ok(())
    }

    pub(super) fn store_changes(&mut self) -> Result<()> {
        self.store_deliveries()?;
        for (stratum, tally) in std::mem::take(&mut self.changes).tallies {
            let (done, confirmed) = (Value::Integer(tally.done), Value::Integer(tally.confirmed));
            self.database.query(
                "INSERT INTO queens_tallies AS old VALUES ($1, $2, $3, $4) ON CONFLICT (stratum)
                 DO UPDATE SET done = old.done + $2, confirmed = old.confirmed + $3,
                 work = old.work + $4",
                &[stratum.into(), done, confirmed, Value::Real(tally.work)],
            )?;
        }
        Ok(())
    }

    fn store_deliveries(&mut self) -> Result<()> {
        for ((start, source), delivery) in std::mem::take(&mut self.changes.deliveries) {
            let Delivery {
                latest,
                units,
                completions,
            } = delivery;
            let completions = Value::Real(completions);
            self.database.query(
                "INSERT INTO queens_throughput AS old VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (start, source) DO UPDATE
                 SET latest = CASE WHEN old.latest > $3 THEN old.latest ELSE $3 END,
                 units = old.units + $4, completions = old.completions + $5",
                &[
                    start.into(),
                    source.into(),
                    latest.into(),
                    units.into(),
                    completions,
                ],
            )?;
        }
        Ok(())
    }

    pub(super) fn list_throughput(&mut self) -> Result<Vec<Throughput>> {
        let sql = "SELECT start, source, latest, units, completions FROM queens_throughput
                   ORDER BY start, source";
        let rows = self.database.query(sql, &[])?;
        let intervals = rows.iter().map(|row| {
            Ok(Throughput {
                source: self.source(row.integer(1)?)?,
                start: row.integer(0)?,
                seconds: row
                    .integer(2)?
                    .saturating_sub(row.integer(0)?)
                    .saturating_add(1),
                units: row.integer(3)?,
                completions: row.real(4)?,
            })
        });
        intervals.collect()
    }

    /// Divides the confirmed results by kind. Those that no row accounts for are of unknown kind.
    fn audits(&mut self, mut confirmed: u64) -> Result<Audits> {
        let sql = "SELECT stratum / $1, CAST(sum(confirmed) AS {integer}) FROM queens_tallies
                   WHERE stratum >= $1 AND confirmed > 0 GROUP BY 1 ORDER BY 1";
        let mut audits = Audits::default();
        for row in self.database.query(sql, &[STRATA.into()])? {
            if let Some(independence) = Independence::from_number(row.integer(0)?) {
                let units = row.integer(1)?.min(confirmed);
                audits.add_many(independence, units);
                confirmed -= units;
            }
        }
        audits.add_many(Independence::Unknown, confirmed);
        Ok(audits)
    }

    pub(super) fn measure_progress(&mut self) -> Result<Progress> {
        let mut count = |sql| self.database.integer(sql, &[]);
        let queued = count("SELECT turn FROM queens_queue ORDER BY turn LIMIT 1")?;
        let disputed = count("SELECT count(*) FROM queens_disputes")?;
        let workers = count(
            "SELECT count(DISTINCT holder) FROM queens_queue
             WHERE holder IS NOT NULL AND expires >= {now}",
        )?;
        let mut progress = Progress {
            complete: queued.is_none() && self.unrevoked()?.is_empty(),
            units_disputed: disputed.unwrap_or(0),
            units_total: self.strata.iter().sum(),
            workers: workers.unwrap_or(0),
            ..Progress::default()
        };
        let (mut left, mut means) = (self.strata.clone(), Vec::new());
        let sql = "SELECT stratum, done, confirmed, work FROM queens_tallies WHERE done > 0";
        for row in self.database.query(sql, &[])? {
            let stratum = (row.integer(0)? % STRATA) as usize;
            let (done, work) = (row.integer(1)?.min(left[stratum]), row.real(3)?);
            progress.units_done += done;
            progress.units_confirmed += row.integer(2)?.min(done);
            progress.work_done += work;
            left[stratum] -= done;
            means.push((stratum, work / done.max(1) as f64));
        }
        progress.audits = self.audits(progress.units_confirmed)?;
        // A stratum with no results yet is taken to be like the nearest one that has some.
        let work_left = |(stratum, &units): (usize, &u64)| {
            let nearest = means
                .iter()
                .min_by_key(|(other, _)| other.abs_diff(stratum));
            nearest.map(|(_, mean)| units as f64 * mean)
        };
        if 2 * means.len() as u64 >= self.run.plan.survey_ranges() {
            progress.work_left = left.iter().enumerate().map(work_left).sum();
        }
        Ok(progress)
    }
}
