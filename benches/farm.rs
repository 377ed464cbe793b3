//! How many units a second the host takes from 100 modelled boards into a file ledger, and in how
//! much memory. The boards speak the real frames, each on its thread, and share this machine's cores.
//!
//! `cargo bench --bench farm -- [N]` counts N = 15 unless told otherwise. N = 18 has twelve times
//! the units.

mod memory;
#[path = "../tests/cli/model/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod model;

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use memory::peak_memory;
use model::{Cable, ModelBoard};
use queens::device::Clock;
use queens::farm::{Demand, DeviceArguments, Farm, LedgerWork};
use queens::ledger::{self, Location};
use queens::plan::{Method, Plan};
use queens::usb::Listing;

const BOARDS: usize = 100;
const ENGINES: u8 = 7;
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// Runs a job, and returns the peak memory after each tenth of its time.
fn watch_memory(job: impl FnOnce() -> Result<()>) -> Result<Vec<u64>> {
    let (running, ended) = channel::<()>();
    let watcher = std::thread::spawn(move || {
        let mut peaks = Vec::new();
        while ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
            peaks.extend(peak_memory());
        }
        peaks.extend(peak_memory());
        peaks
    });
    job()?;
    drop(running);
    let peaks = watcher.join().expect("the watcher does not panic");
    let after = |tenth: usize| peaks.get(peaks.len().saturating_sub(1) * tenth / 10);
    Ok((1..=10).filter_map(after).copied().collect())
}

fn count(farm: &mut Farm, n: u8) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("run.db");
    let plan = Plan::new(n, Method::Coronal { rings: 2 }, None)?;
    let start = Instant::now();
    let mut work = LedgerWork::new(ledger::open_run(&Location::File(path.clone()), &plan)?)?;
    let peaks = watch_memory(|| farm.run(&mut work).and_then(|_| work.close()))?;
    let (seconds, units) = (start.elapsed().as_secs_f64(), plan.unit_count() as f64);
    let total = work.total().context("the run is incomplete")?;
    drop(work);
    println!(
        "N = {n}: total {total}, {units} units in {seconds:.1} s, {:.0} a second, \
         {:.1} bytes a unit on disk\npeak memory in MB after each tenth: {peaks:?}",
        units / seconds,
        std::fs::metadata(path)?.len() as f64 / units,
    );
    Ok(())
}

fn main() -> Result<()> {
    let mut roster = DeviceArguments::default().roster()?;
    // The CPU only audits, at the default share.
    roster.entries.clear();
    let mut farm = Farm::on_bus(&roster, &Demand::default(), Arc::new(Listing::default))?;
    let clock = Clock::system();
    for number in 0..BOARDS {
        let board = ModelBoard::new(23, ENGINES, &clock);
        farm.add_board(Cable::new(&format!("board-{number}"), board, &clock), None)?;
    }
    println!("{} boards are ready", farm.wait_until_ready()?.len());
    let n = std::env::args().find_map(|word| word.parse().ok());
    count(&mut farm, n.unwrap_or(15))
}
