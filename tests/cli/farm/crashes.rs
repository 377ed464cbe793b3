//! Power cuts, full disks and bad checkpoints (gpuowl#124, mfaktc#84): exact, or refused.

use std::process::Command;
use std::time::Instant;

use queens::ledger::Location;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::rig::{Rig, plan};
use super::{Background, Folder, MILLISECOND, Outcome, queens, units_done, wait_until};

/// Only a kill that meets a live process counts. A run that finishes is followed by a new one.
#[test]
fn a_hundred_kills_at_random_moments_end_on_the_exact_total() {
    let folder = Folder::new();
    let start = Instant::now();
    queens(&format!(
        "count 6 --rings 2 --ledger {}",
        folder.path("timing.db")
    ))
    .answer();
    let longest = 2 * start.elapsed() + 50 * MILLISECOND;
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let (mut kills, mut kills_after_progress) = (0, 0);
    for round in 0.. {
        let ledger = folder.path(&format!("{round}.db"));
        let line = format!("count 12 --rings 2 --threads 2 --ledger {ledger}");
        let mut done = 0;
        while kills < 100 {
            let mut run = Background::start(&line);
            // Every other kill waits for new results, however slow the machine.
            if kills % 2 == 0 {
                wait_until("it stores more", || {
                    run.0.try_wait().unwrap().is_some() || units_done(&ledger) > done
                });
            }
            std::thread::sleep(longest.mul_f64(random.random()));
            run.0.kill().unwrap();
            let outcome = run.finish();
            if outcome.status.is_some() {
                assert_eq!(outcome.answer(), "14200\n");
                break;
            }
            let before = std::mem::replace(&mut done, units_done(&ledger));
            assert!(done >= before, "{before} units fell to {done}");
            kills += 1;
            kills_after_progress += u32::from(done > before);
        }
        assert_eq!(queens(&line).answer(), "14200\n");
        if kills == 100 {
            break;
        }
    }
    assert!(kills_after_progress >= 50);
    println!("{kills_after_progress} of the kills came after new results");
}

/// A limit on the size of files stands in for the disk.
#[test]
fn a_full_disk_stops_the_run_and_loses_nothing_stored() {
    let folder = Folder::new();
    let line = format!("count 11 --rings 2 --ledger {}", folder.path("run.db"));
    let (mut done, mut refusals) = (0, 0);
    // A page at a time, since only a few limits hold a part of the results and not all.
    for blocks in (8..).step_by(8) {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_queens")]);
        let outcome = Outcome::from(shell.output().unwrap());
        if outcome.status == Some(0) {
            assert_eq!(outcome.answer(), "2680\n");
            break;
        }
        outcome.assert_fails(1, "error: ");
        refusals += 1;
        let before = std::mem::replace(&mut done, units_done(&folder.path("run.db")));
        assert!(done >= before);
    }
    assert!(
        refusals > 1 && done > 0,
        "{refusals} refusals, with {done} units stored"
    );
}

#[test]
fn a_flipped_stored_bit_gives_no_total_until_it_is_repaired() {
    let folder = Folder::new();
    let ledger = folder.path("run.db");
    let line = format!("count 9 --rings 2 --ledger {ledger}");
    queens(&line).answer();
    let database = rusqlite::Connection::open(&ledger).unwrap();
    let select = "SELECT block FROM queens_ranges WHERE number = 7";
    let mut results: Vec<u8> = database.query_row(select, [], |row| row.get(0)).unwrap();
    *results.last_mut().unwrap() ^= 1;
    let update = "UPDATE queens_ranges SET block = ?1 WHERE number = 7";
    database.execute(update, [results]).unwrap();
    drop(database);
    queens(&line).assert_fails(1, "repair");
    queens(&format!("verify {ledger}")).assert_fails(1, "repair");
    queens(&format!("repair {ledger}")).answer();
    assert_eq!(queens(&line).answer(), "352\n");
}

#[test]
fn a_ledger_that_is_deleted_in_mid_run_is_named_as_the_cause() {
    let folder = Folder::new();
    let ledger = folder.path("run.db");
    // Far more work than any test waits for.
    let run = Background::start(&format!("count 22 --rings 2 --threads 1 --ledger {ledger}"));
    wait_until("it has results", || units_done(&ledger) > 0);
    std::fs::remove_file(&ledger).unwrap();
    run.finish().assert_fails(1, "was deleted");
}

#[test]
fn a_ledger_of_another_run_is_refused_and_untouched() {
    let folder = Folder::new();
    let ledger = folder.path("run.db");
    queens(&format!("count 9 --rings 2 --ledger {ledger}")).answer();
    let bytes = std::fs::read(&ledger).unwrap();
    for other in ["10", "3", "9 --rings 1", "9 --method join", "9 --shard 0/2"] {
        queens(&format!("count {other} --ledger {ledger}")).assert_fails(2, "N = 9 with 2 rings");
        assert_eq!(std::fs::read(&ledger).unwrap(), bytes);
    }
}

/// In NQueensFAF, resuming zeroed the counters.
#[test]
fn a_run_resumes_at_every_unit() {
    let folder = Folder::new();
    let location: Location = folder.path("run.db").parse().unwrap();
    let start = || {
        let mut rig = Rig::at(&location, &plan(6), Some(0.0));
        rig.plug_sound("board", 1, 50 * MILLISECOND);
        rig
    };
    for done in 1..plan(6).unit_count() {
        let mut rig = start();
        rig.run_until(|rig| rig.member("board").activity.units == 1);
        rig.work.close().unwrap();
        assert_eq!(rig.units_done(), done);
    }
    start().finish(4);
}
