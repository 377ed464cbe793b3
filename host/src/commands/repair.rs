//! `queens repair`: requeues the damaged ranges of a ledger.

use std::io::Write;

use clap::Args;
use serde_json::json;

use crate::ledger::{self, Access, Location, Summary, name_some};

#[derive(Debug, Args)]
pub struct Arguments {
    /// A file or a postgres:// URL
    ledger: Location,
}

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let repaired = ledger::repair(&arguments.ledger)?;
    let mut mended = ledger::open(&arguments.ledger, Access::Read)?;
    let summary = Summary::even_if_contradicted(&mut *mended)?;
    let (requeued, progress) = (&repaired.requeued, &summary.progress);
    let mut out = std::io::stdout().lock();
    if json {
        let fields = json!({
            "requeued_ranges": requeued.iter().map(|damaged| damaged.range).collect::<Vec<_>>(),
            "original": repaired.original.as_ref().map(|path| path.to_string_lossy()),
            "units_done": progress.units_done,
            "units_total": progress.units_total,
            "foreign_ranges": repaired.foreign_ranges,
        });
        writeln!(out, "{fields}")?;
        return summary.ensure_uncontradicted();
    }
    if repaired.foreign_ranges > 0 {
        writeln!(
            out,
            "dropped {} ranges of another run",
            repaired.foreign_ranges
        )?;
    }
    if let Some(original) = &repaired.original {
        writeln!(
            out,
            "rebuilt the file; the damaged one is kept as {}",
            original.display()
        )?;
    }
    if requeued.is_empty() {
        writeln!(out, "no range is damaged")?;
    } else {
        writeln!(
            out,
            "requeued: {}",
            name_some(requeued, requeued.len() as u64)
        )?;
        writeln!(out, "repeat the run's command to count them again")?;
    }
    summary.ensure_uncontradicted()?;
    Ok(writeln!(out, "the run is {progress}")?)
}
