//! Checks every range and adds up the total.

use anyhow::{Result, bail};

use super::Book;
use super::blocks::{LOST_RESULTS, after};
use super::leases::turn;
use crate::ledger::block::Block;
use crate::ledger::{Contradiction, Damage, DamagedRange, published};

impl Book {
    pub(super) fn checked_total(&mut self) -> Result<Option<u128>> {
        if self.writable {
            self.finish_revoking()?;
        }
        let plan = self.run.plan.clone();
        let barred = self.reading(Self::barred)?;
        let wanted = plan.shard().is_none() && self.reading(Self::measure_progress)?.complete;
        let (mut total, mut complete, mut tainted) = (0, 0, Vec::new());
        let damaged = self.check_all(|block| {
            if block.results().any(|(_, entry)| barred.taints(&entry)) {
                tainted.push(block.range);
            } else if wanted && block.is_complete() {
                complete += 1;
                let units = plan.units(plan.range(block.range));
                for ((_, entry), unit) in block.results().zip(units) {
                    total += u128::from(entry.count) * u128::from(unit.weight());
                }
            }
        })?;
        if !damaged.is_empty() {
            bail!(Damage(damaged));
        }
        // A result can slip in while another host is quarantining its device.
        if self.writable && !tainted.is_empty() {
            self.writing(|book| book.revoke(&tainted, &barred))?;
        }
        if complete < plan.range_count() {
            return Ok(None);
        }
        let total = (plan.total(total)).map_err(|error| Contradiction(error.to_string()))?;
        published::compare(plan.n(), total)?;
        Ok(Some(total))
    }

    /// Shows each sound block to `visit`, and returns the damaged ranges. Its transactions are
    /// short, so that a run can go on beside it.
    pub(super) fn check_all(&mut self, mut visit: impl FnMut(&Block)) -> Result<Vec<DamagedRange>> {
        let mut accounted = self.queued()?;
        let (mut damaged, mut from) = (Vec::new(), 0);
        loop {
            let rows = self.reading(|book| book.page(from))?;
            if rows.is_empty() {
                break;
            }
            for row in rows {
                let range = row.integer(0)?;
                match self.decode(&row).map_err(anyhow::Error::downcast) {
                    Ok(block) => {
                        visit(&block);
                        accounted.extend(block.is_complete().then_some(range));
                    }
                    Err(Ok(Damage(ranges))) => {
                        damaged.extend(ranges);
                        accounted.insert(range);
                    }
                    Err(Err(error)) => return Err(error),
                }
                from = after(range, from)?;
            }
        }
        let plan = self.run.plan.clone();
        for range in plan.ranges().filter(|range| !accounted.contains(range)) {
            if self.reading(|book| book.has_lost_results(range))? {
                damaged.push(self.damaged(range, LOST_RESULTS));
            }
        }
        damaged.sort_by_key(|damage| damage.range);
        Ok(damaged)
    }

    /// Looks again, at one moment, at a range that may have been requeued during the check.
    fn has_lost_results(&mut self, range: u64) -> Result<bool> {
        let sql = "SELECT turn FROM queens_queue WHERE turn = $1";
        if self.database.integer(sql, &[turn(range).into()])?.is_some() {
            return Ok(false);
        }
        let sql = "SELECT number, block FROM queens_ranges WHERE number = $1";
        let row = self.database.query(sql, &[range.into()])?.pop();
        let block = row.map(|row| self.decode(&row)).transpose()?;
        Ok(!block.is_some_and(|block| block.is_complete()))
    }
}
