//! No child process or temporary file outlives the binary.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use queens::device::Clock;
use queens::device::terminal::Terminal;
use rustix::process::{Pid, Signal, kill_process};

use super::Desk;
use crate::farm::ports::Socket;
use crate::model::ModelBoard;
use crate::support::Outcome;
use crate::support::wait_until;

/// A program that hangs, with a child that ignores SIGTERM. Both leave their numbers in `hung`.
const HANGING: &str = r#"#!/bin/sh
case "$1" in -V | --version) echo stand-in; exit ;; esac
(trap '' TERM; exec sleep 600) &
echo "$$ $!" >"$DESK/draft"
mv "$DESK/draft" "$DESK/hung"
wait
"#;

fn start(desk: &Desk, program: &str, line: &str) -> Child {
    for folder in ["bin", "tmp"] {
        fs::create_dir(desk.path(folder)).unwrap();
    }
    // Copied by another process, since a file that this one has had open for writing can be busy.
    desk.write("script", HANGING);
    fs::set_permissions(desk.path("script"), PermissionsExt::from_mode(0o755)).unwrap();
    let copy = Command::new("cp")
        .arg(desk.path("script"))
        .arg(desk.path("bin").join(program))
        .status();
    assert!(copy.unwrap().success());
    let path = format!(
        "{}:{}",
        desk.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = desk.command(line);
    for name in ["DESK", "QUEENS_TOOLS_DIR", "QUEENS_CACHE_DIR"] {
        command.env(name, desk.path(""));
    }
    command.env("TMPDIR", desk.path("tmp")).env("PATH", path);
    let queens = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the program hangs", || desk.path("hung").exists());
    assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 1);
    queens
}

fn is_alive(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|status| !status.contains(") Z "))
}

#[track_caller]
fn assert_nothing_is_left(desk: &Desk) {
    assert!(!desk.read("hung").split_whitespace().any(is_alive));
    assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
}

fn flash(desk: &Desk) -> (Terminal, Child) {
    let blank = Terminal::open(&desk.path("port")).unwrap();
    (
        blank,
        start(
            desk,
            "openFPGALoader",
            "flash --board ulx3s-25f --port ./port",
        ),
    )
}

#[test]
fn a_signal_ends_a_hung_loader() {
    let desk = Desk::new();
    let (_blank, mut queens) = flash(&desk);
    kill_process(Pid::from_child(&queens), Signal::TERM).unwrap();
    assert!(!queens.wait().unwrap().success());
    assert_nothing_is_left(&desk);
}

#[test]
fn even_a_kill_ends_a_hung_loader() {
    let desk = Desk::new();
    let (_blank, mut queens) = flash(&desk);
    queens.kill().unwrap();
    queens.wait().unwrap();
    let hung = desk.read("hung");
    let (loader, its_child) = hung.trim().split_once(' ').unwrap();
    kill_process(
        Pid::from_raw(its_child.parse().unwrap()).unwrap(),
        Signal::KILL,
    )
    .unwrap();
    wait_until("the loader ends", || !is_alive(loader));
}

#[test]
#[ignore = "needs make and a C++ compiler"]
fn a_farm_that_finishes_ends_a_hung_compiler() {
    let desk = Desk::new();
    let line = "count 9 --rings 1 --device sim --simulator verilator --device ./late";
    let mut queens = start(&desk, "verilator", line);
    let _late = Socket::serve(
        desk.path("late").display().to_string(),
        ModelBoard::new(12, 2, &Clock::system()),
    );
    assert!(queens.wait().unwrap().success());
    assert_nothing_is_left(&desk);
}

#[test]
fn a_signal_removes_an_unfinished_output() {
    let desk = Desk::new();
    let mut waiting = desk.command("verify - --list list.csv");
    let mut queens = waiting.stdin(Stdio::piped()).spawn().unwrap();
    let (_input, files) = (queens.stdin.take(), || {
        fs::read_dir(desk.path("")).unwrap().count()
    });
    wait_until("the output is begun", || files() == 1);
    kill_process(Pid::from_child(&queens), Signal::TERM).unwrap();
    assert!(!queens.wait().unwrap().success());
    assert_eq!(files(), 0);
}

#[test]
fn a_child_of_the_shell_is_left_alone() {
    let mut shell = Command::new("bash");
    shell.args([
        "-c",
        "exec \"$0\" count 8 > >(cat)",
        env!("CARGO_BIN_EXE_queens"),
    ]);
    assert_eq!(Outcome::from(shell.output().unwrap()).answer(), "92\n");
}
