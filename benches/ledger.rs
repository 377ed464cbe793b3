//! What a file ledger of N = 27 costs: `cargo bench --bench ledger -- [MILLIONS OF UNITS]`.
//!
//! The results are modelled: any count up to 200 million, from any of 100 boards, in any minute
//! of four hours. That is wider than a real range, and so packs worse.

mod memory;

use std::time::Instant;

use anyhow::Result;
use memory::peak_memory;
use queens::ledger::{self, Ledger, Location, Record, Source};
use queens::plan::{Method, Plan};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn timed<T>(name: &str, job: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    let outcome = job()?;
    let seconds = start.elapsed().as_secs_f64();
    let peak = peak_memory().map_or("unknown".into(), |peak| format!("{peak} MB"));
    println!("{name:<16} {seconds:>7.2} s, peak memory so far {peak}");
    Ok(outcome)
}

fn fill(ledger: &mut dyn Ledger, units: u64) -> Result<u64> {
    let boards: Vec<_> = (0..100)
        .map(|board| Source::local(&format!("usb-{board}"), "model"))
        .collect();
    let (mut random, now, mut done) = (ChaCha8Rng::seed_from_u64(1), ledger::unix_time(), 0);
    while done < units {
        let leases = ledger.lease(50_000)?;
        let record = |unit| Record {
            unit,
            count: random.random_range(0..200_000_000),
            source: boards[random.random_range(0..100)].clone(),
            time: now + 3_000_000 + random.random_range(0..4 * 3600),
            audit: random.random_bool(0.002).then(|| ledger::Audit {
                independence: ledger::Independence::Device,
                by: Some(boards[random.random_range(0..100)].clone()),
            }),
        };
        let records: Vec<_> = leases
            .into_iter()
            .flat_map(|lease| lease.missing)
            .map(record)
            .collect();
        done += ledger.record(&records)?.added;
    }
    Ok(done)
}

fn main() -> Result<()> {
    let millions = std::env::args().find_map(|argument| argument.parse::<u64>().ok());
    let units = millions.unwrap_or(20).clamp(1, 2000) * 1_000_000;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("run.db");
    let location = Location::File(path.clone());

    let plan = timed("number the units", || {
        Plan::new(27, Method::Coronal { rings: 2 }, None)
    })?;
    let start = || {
        let mut ledger = ledger::open_run(&location, &plan)?;
        ledger.lease(1)?;
        Ok(ledger)
    };
    let mut ledger = timed("create and lease", start)?;
    let empty = path.metadata()?.len();
    let done = timed("record", || fill(&mut *ledger, units))?;
    drop(ledger);
    let mut ledger = timed("resume and lease", start)?;
    timed("check", || ledger.total())?;
    let each = (path.metadata()?.len() - empty) as f64 / done as f64;
    println!("{empty} bytes empty, and {each:.2} more for each of {done} units");
    Ok(())
}
