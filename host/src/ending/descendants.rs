//! Ends whole trees of processes, as Linux lists them in `/proc`.
//!
//! Process groups would be simpler, but a child in a group of its own misses the terminal's Ctrl-Z,
//! and those that other crates start are in none.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};

/// How long programs get to remove their own temporary files, and then to die.
const GRACE: Duration = Duration::from_secs(1);
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// The parent of a process that has not ended.
fn parent_of(process: i32) -> Option<i32> {
    let status = fs::read(format!("/proc/{process}/stat")).ok()?;
    // The program's name comes first, in brackets, and may hold anything.
    let status = String::from_utf8_lossy(&status);
    let mut fields = status.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|state| !["Z", "X"].contains(state))?;
    fields.next()?.parse().ok()
}

fn children_of(parents: &[i32]) -> Vec<i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|&process| parent_of(process).is_some_and(|parent| parents.contains(&parent)))
        .collect()
}

pub(super) fn own_children() -> Vec<i32> {
    // Most commands have none, and need not read all of `/proc`.
    let only_look = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    match process::waitid(WaitId::All, only_look) {
        Ok(_) => children_of(&[std::process::id() as i32]),
        Err(_) => Vec::new(),
    }
}

fn send(processes: &[i32], signal: Signal) {
    for process in processes.iter().copied().filter_map(Pid::from_raw) {
        // It may have ended just now.
        let _ = process::kill_process(process, signal);
    }
}

/// Stops each generation before it lists the next, so that none escapes.
fn freeze(mut generation: Vec<i32>) -> Vec<i32> {
    let mut all = Vec::new();
    while !generation.is_empty() {
        send(&generation, Signal::STOP);
        all.extend(&generation);
        generation = children_of(&all);
        generation.retain(|process| !all.contains(process));
    }
    all
}

/// Asks these processes and their descendants to end, and kills those that do not.
pub(super) fn end(mut processes: Vec<i32>) {
    for signal in [Signal::TERM, Signal::KILL] {
        processes = freeze(processes);
        send(&processes, signal);
        send(&processes, Signal::CONT);
        let start = Instant::now();
        while !processes.is_empty() && start.elapsed() < GRACE {
            std::thread::sleep(LOOK_EVERY);
            processes.retain(|&process| parent_of(process).is_some());
        }
    }
}

pub(super) fn tie_to_this_thread(command: &mut Command) {
    let tie = || {
        Ok(process::set_parent_process_death_signal(Some(
            Signal::KILL,
        ))?)
    };
    // SAFETY: between fork and exec it makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(tie) };
}
