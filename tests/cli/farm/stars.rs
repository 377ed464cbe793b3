//! Runs in star order give the certificate that the canonical order gives.

use std::sync::Arc;

use queens::device::Cpu;
use queens::ledger::{self, Record, Source};
use queens::plan::{Method, Order, Plan};
use rustix::process::Signal;
use sha2::{Digest, Sha256};

use super::{Background, Folder, column, published, queens, units_done, wait_until};
use crate::support::{Outcome, run};

/// The SHA-256 of `units.csv` for two boards, from release 19ff34a.
const DIGEST_18: &str = "8a5f7bcbad5b8c2a144fa68cf7752a0de38025b235d096bec35a2dc6e582e254";
const DIGEST_21: &str = "df3e56e3e9c68702da732ac1581201a5b0dc553a7b78e69e2e26b4f92f557bc3";
const STARS: &str = include_str!("../../vectors/stars-27.csv");

fn kill_after_progress(line: &str, ledger: &str) {
    let (before, count) = (units_done(ledger), Background::start(line));
    wait_until("it stores more", || units_done(ledger) > before);
    count.signal(Signal::KILL);
    count.finish();
}

fn assert_certificate_is_the_releases(folder: &Folder, ledger: &str, digest: &str) {
    let out = folder.path("certificate");
    queens(&format!("export {ledger} --format certificate --out {out}")).answer();
    let units = std::fs::read(format!("{out}/units.csv")).unwrap();
    assert_eq!(format!("{:x}", Sha256::digest(units)), digest);
}

#[test]
fn a_run_that_is_killed_resumes_exactly() {
    let folder = Folder::new();
    let ledger = folder.path("run.db");
    let line = format!("count 18 --threads 2 --audit 1 --json --ledger {ledger}");
    kill_after_progress(&line, &ledger);
    let count = queens(&line).json();
    assert_eq!(
        (&count["total"], &count["units_audited"]),
        (&"666090624".into(), &12283.into())
    );
    assert_certificate_is_the_releases(&folder, &ledger, DIGEST_18);
}

/// The processor decides whether stars count this shard. Lists recount it in any case.
#[test]
fn whole_stars_and_parts_of_them_are_counted_twice_and_rightly() {
    let folder = Folder::new();
    let ledger = folder.path("run.db");
    let line = format!("count 21 --shard 3/100 --threads 2 --audit 1 --json --ledger {ledger}");
    let plan = Plan::new(21, Method::Colours, "3/100".parse().ok())
        .unwrap()
        .with_order(Order::Stars);
    // What a kill in mid-star leaves: the first units of each.
    let begun = plan
        .ranges()
        .flat_map(|range| plan.range(range).take(range as usize % 23));
    let mut cpu = Cpu::new(Arc::default(), None);
    let mut count = |unit| cpu.count(&plan.unit(unit).unwrap().into()).unwrap();
    let records: Vec<_> = begun
        .map(|unit| Record::new(unit, count(unit), &Source::cpu()))
        .collect();
    ledger::open_run(&ledger.parse().unwrap(), &plan)
        .unwrap()
        .record(&records)
        .unwrap();
    let count = queens(&line).json();
    assert_eq!(count["units_audited"], count["units_total"]);
    let mut verify = assert_cmd::Command::new(env!("CARGO_BIN_EXE_queens"));
    verify
        .args(["verify", &ledger, "--again", "--json"])
        .env("QUEENS_PORTABLE", "1");
    let verified = Outcome::from(verify.output().unwrap()).json();
    assert_eq!(
        (&verified["units_checked"], &verified["units_wrong"]),
        (&count["units_total"], &0.into())
    );
}

/// A simulator counts a few units in a second, so its kill leaves the CPU a part of a star.
fn share_a_run(n: usize, digest: &str) {
    let folder = Folder::new();
    let ledger = folder.path("run.db");
    let line =
        format!("count {n} --ledger {ledger} --device sim --sim-engines 2 --simulator verilator");
    kill_after_progress(&line, &ledger);
    let both = format!("{line} --device cpu");
    kill_after_progress(&both, &ledger);
    assert_eq!(queens(&both).answer(), published(n)[0]);
    let devices = column(&queens(&format!("export {ledger}")).answer(), "device");
    assert!(
        ["sim", "cpu"]
            .iter()
            .all(|name| devices.contains(&name.to_string()))
    );
    assert_certificate_is_the_releases(&folder, &ledger, digest);
}

#[test]
#[ignore = "needs Verilator"]
fn a_simulated_board_and_the_cpu_share_a_run() {
    share_a_run(18, DIGEST_18);
}

#[test]
#[ignore = "needs Verilator, and takes some minutes"]
fn slow_a_simulated_board_and_the_cpus_stars_share_a_run() {
    share_a_run(21, DIGEST_21);
}

#[test]
#[ignore = "counts whole units of N = 27"]
fn slow_solve_and_verify_give_the_known_stars() {
    let solved = run(&["solve", "-"], STARS).answer();
    assert_eq!(column(&solved, "completions"), column(STARS, "completions"));
    assert_eq!(
        run(&["verify", "-", "--json"], STARS).json()["units_wrong"],
        0
    );
}
