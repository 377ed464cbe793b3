//! `queens verify`: checks a ledger's checksums, and recounts its results from other images.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::device::{Cpu, Work};
use crate::farm::{
    Counted, Demand, DeviceArguments, Ending, Farm, StreamWork, parse_share, parse_size,
};
use crate::ledger::{self, Access, Ledger, Location, Record, Source};

/// The most wrong results that are named. All are counted.
const MOST_NAMED: usize = 100;
const BATCH: usize = 10_000;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The ledger: a file or a postgres:// URL
    #[arg(value_name = "L")]
    ledger: Location,
    /// The share of the stored results to recount, chosen at random
    #[arg(long, value_name = "FRACTION", value_parser = parse_share, default_value = "1")]
    audit: f64,
    /// Write the outcome to the ledger: confirm, correct, and quarantine the devices at fault
    #[arg(long)]
    record: bool,
    /// The most memory that each thread of the join uses, such as 256M [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    #[command(flatten)]
    devices: DeviceArguments,
}

/// Compares recounts with the stored results.
struct Examiner {
    /// Makes the third run after a mismatch.
    cpu: Cpu,
    /// The ledger, if the outcome is to be recorded.
    ledger: Option<Box<dyn Ledger>>,
    checked: u64,
    wrong: u64,
    named: Vec<(Record, u64)>,
    confirmed: Vec<Record>,
    at_fault: BTreeMap<Arc<Source>, String>,
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    let mut roster = arguments.devices.roster()?;
    let mut reader = ledger::open(&arguments.ledger, Access::Read)?;
    let plan = reader.plan().clone();
    let expected = arguments.audit * reader.progress()?.units_done as f64;
    let demand = Demand {
        audit: Some(0.0),
        memory: arguments.memory,
        ..Demand::of_plan(&plan)
    };
    roster.suit(&plan, &demand)?;
    let writer = arguments
        .record
        .then(|| ledger::open(&arguments.ledger, Access::Write));
    let mut examiner = Examiner {
        cpu: Cpu::new(Arc::default(), arguments.memory),
        ledger: writer.transpose()?,
        checked: 0,
        wrong: 0,
        named: Vec::new(),
        confirmed: Vec::new(),
        at_fault: BTreeMap::new(),
    };
    let (pending, mut unreadable) = (RefCell::new(HashMap::new()), None);
    let works = ledger::results(reader.as_mut())
        .map_while(|record| record.map_err(|error| unreadable = Some(error)).ok())
        .filter(|_| rand::random_bool(arguments.audit))
        .filter_map(|record| Some((Work::from(plan.unit(record.unit)?), record)))
        .zip(0..)
        .map(|((work, record), index)| {
            // Not the image that an audit of this unit used.
            let image = work.image(record.unit);
            pending.borrow_mut().insert(index, (work, record));
            image
        });
    let compare = |counted: Counted| {
        let stored = pending.borrow_mut().remove(&counted.index);
        let (work, record) = stored.context("a count came for no stored result")?;
        examiner.compare(&work, record, &counted)
    };
    let ending = Farm::open(&roster, &demand)?.run(&mut StreamWork::new(
        works,
        Some(expected as usize),
        compare,
    ))?;
    examiner.record()?;
    let Examiner { checked, wrong, .. } = examiner;
    ensure!(
        ending == Ending::Finished,
        "stopped after recounting {checked} results, of which {wrong} were wrong"
    );
    unreadable.map_or(Ok(()), Err)?;
    // A wrong result would also fail the comparison with the published total, less helpfully.
    let complete = examiner.wrong == 0 && reader.total()?.is_some();
    examiner.report(reader.as_mut(), complete, json)
}

impl Examiner {
    fn compare(&mut self, work: &Work, stored: Record, recount: &Counted) -> Result<()> {
        self.checked += 1;
        if recount.count == stored.count {
            if self.ledger.is_some() {
                self.confirmed.push(stored.confirmed_by(&recount.source));
            }
            return if self.confirmed.len() < BATCH {
                Ok(())
            } else {
                self.confirm()
            };
        }
        let (unit, count) = (stored.unit, recount.count);
        ensure!(
            self.cpu.count(&work.image(unit + 1)) == Some(count),
            "{} is faulty: the CPU contradicts its count of {count} for unit {unit}",
            recount.source.device,
        );
        self.wrong += 1;
        let reason = || {
            format!(
                "it gave {} for unit {unit}, and two runs gave {count}",
                stored.count
            )
        };
        self.at_fault
            .entry(stored.source.clone())
            .or_insert_with(reason);
        if let Some(ledger) = &mut self.ledger {
            ledger
                .replace(&Record::new(unit, count, &recount.source).confirmed_by(&Source::cpu()))?;
        }
        if self.named.len() < MOST_NAMED {
            self.named.push((stored, count));
        }
        Ok(())
    }

    fn confirm(&mut self) -> Result<()> {
        if let Some(ledger) = &mut self.ledger {
            ledger.record(&std::mem::take(&mut self.confirmed))?;
        }
        Ok(())
    }

    /// Quarantines come last, so that they requeue only what was not recounted.
    fn record(&mut self) -> Result<()> {
        self.confirm()?;
        if let Some(ledger) = &mut self.ledger {
            for (source, reason) in &self.at_fault {
                let requeued = ledger.quarantine(source, reason)?;
                tracing::warn!("{source} is quarantined, and {requeued} of its results requeued");
            }
        }
        Ok(())
    }

    fn report(&self, ledger: &mut dyn Ledger, complete: bool, json: bool) -> Result<()> {
        let (progress, checked, wrong) = (ledger.progress()?, self.checked, self.wrong);
        let (done, units) = (progress.units_done, progress.units_total);
        let mut out = std::io::stdout().lock();
        if json {
            let describe = |(stored, count): &(Record, u64)| {
                json!({
                    "unit": stored.unit,
                    "stored": stored.count.to_string(),
                    "recounted": count.to_string(),
                    "host": stored.source.host,
                    "device": stored.source.device,
                })
            };
            let value = json!({
                "n": ledger.plan().n(),
                "complete": complete,
                "units_done": done,
                "units_total": units,
                "units_checked": checked,
                "units_wrong": wrong,
                "wrong": self.named.iter().map(describe).collect::<Vec<_>>(),
            });
            writeln!(out, "{value}")?;
        } else {
            for (stored, recount) in &self.named {
                let (unit, count, source) = (stored.unit, stored.count, &stored.source);
                writeln!(
                    out,
                    "unit {unit}: stored {count} from {source}, recounted {recount}"
                )?;
            }
            writeln!(
                out,
                "{}: {done} of {units} units done, {checked} recounted, {wrong} wrong",
                ledger.plan()
            )?;
        }
        let advice = match self.ledger {
            Some(_) => "they are corrected; `queens count` redoes whatever was requeued",
            None => "--record corrects them and quarantines their devices",
        };
        ensure!(
            wrong == 0,
            "{wrong} of the stored results were wrong; {advice}"
        );
        Ok(())
    }
}
