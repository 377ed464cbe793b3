//! Streams a ledger out as a database.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::entry::{MOST_COMPLETIONS, PackedUnit, Solved};
use super::{METHOD, solver_of, time};
use crate::failure::bad_input;
use crate::ledger::{self, Ledger, Record, Source};
use crate::plan::Plan;

/// Q27's own tools show only eleven bits of a solver's number.
const HIGHEST_SOLVER: u16 = 2047;

/// Writes an entry for each unit of the ledger's run or shard, or only for those that are done.
/// Returns the number of results written.
pub fn write(ledger: &mut dyn Ledger, done_only: bool, out: &mut dyn Write) -> Result<u64> {
    let plan = ledger.plan().clone();
    if plan.method() != METHOD {
        return Err(bad_input(format!(
            "Q27's format holds only runs counted with --rings 2, and this is {plan}"
        )));
    }
    let mut writer = Writer::new(&plan, out);
    let mut written = 0;
    for record in ledger::results(ledger) {
        let record = record?;
        if !done_only {
            writer.unsolved_before(record.unit)?;
        }
        writer.solved(&record)?;
        written += 1;
    }
    if !done_only {
        writer.unsolved_before(plan.unit_count())?;
    }
    Ok(written)
}

struct Writer<'a> {
    plan: &'a Plan,
    out: &'a mut dyn Write,
    /// The units from `next` on.
    units: queens_puzzle::coronal::Iter,
    next: u64,
    solvers: HashMap<Arc<Source>, u16>,
}

impl<'a> Writer<'a> {
    fn new(plan: &'a Plan, out: &'a mut dyn Write) -> Self {
        Self {
            plan,
            out,
            units: Self::units_from(plan, 0),
            next: 0,
            solvers: HashMap::new(),
        }
    }

    fn units_from(plan: &Plan, index: u64) -> queens_puzzle::coronal::Iter {
        let units = plan.coronal_units().expect("the plan has rings");
        units.iter_from(index)
    }

    fn unsolved_before(&mut self, end: u64) -> Result<()> {
        let plan = self.plan;
        let mut own = (self.next..end).filter(|&index| plan.has_unit(index));
        own.try_for_each(|index| self.entry(index, None))
    }

    fn solved(&mut self, record: &Record) -> Result<()> {
        let (index, completions) = (record.unit, record.count);
        ensure!(
            completions <= MOST_COMPLETIONS,
            "unit {index} has {completions} completions, and Q27's format holds only 44 bits"
        );
        let solved = Solved {
            completions,
            solver: self.solver(&record.source),
            time: time::encode(record.time),
        };
        self.entry(index, Some(solved))
    }

    /// Q27 counts its solvers up from the bottom, so ours count down. None is 0, which with a
    /// count of zero would read as unsolved.
    fn solver(&mut self, source: &Arc<Source>) -> u16 {
        if let Some(&number) = self.solvers.get(source) {
            return number;
        }
        let spare = HIGHEST_SOLVER - (self.solvers.len() % usize::from(HIGHEST_SOLVER)) as u16;
        let number = solver_of(source).unwrap_or(spare);
        self.solvers.insert(Arc::clone(source), number);
        number
    }

    fn entry(&mut self, index: u64, solved: Option<Solved>) -> Result<()> {
        if index != self.next {
            self.units = Self::units_from(self.plan, index);
        }
        self.next = index + 1;
        let unit = self.units.next().expect("the index is in the plan");
        Ok(self
            .out
            .write_all(&PackedUnit::new(&unit, solved).to_bytes())?)
    }
}
