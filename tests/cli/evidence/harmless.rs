//! No output replaces a ledger, and no name steers the terminal.

use std::fs;

use queens::device::Clock;
use queens::ledger::Source;

use super::{Desk, colours};
use crate::farm::ports::Socket;
use crate::model::ModelBoard;

#[test]
fn no_output_replaces_a_ledger() {
    let desk = Desk::new();
    desk.run("count 8 --rings 2 --ledger run.db").answer();
    fs::create_dir(desk.path("folder")).unwrap();
    desk.run("count 9 --ledger other.db").answer();
    std::os::unix::fs::symlink(desk.path("other.db"), desk.path("link")).unwrap();
    fs::hard_link(desk.path("other.db"), desk.path("folder/provenance.json")).unwrap();
    let before = fs::read(desk.path("other.db")).unwrap();
    for line in [
        "export run.db --format q27 --out other.db",
        "export run.db --out link",
        "export run.db --out other.db-journal",
        "export run.db --format certificate --out other.db",
        "export run.db --format certificate --out folder",
        "report run.db --out other.db",
        "verify run.db --list other.db",
        "backup run.db --force --out other.db",
        "boards --out other.db",
        "verilog --board icebreaker --out other.db",
        "count 8 --metrics other.db",
        "count 4 --simulator builtin --vcd other.db",
        "virtual-board --link other.db",
    ] {
        desk.run(line).assert_fails(2, "");
        assert!(fs::read(desk.path("other.db")).unwrap() == before, "{line}");
    }
}

#[test]
fn no_command_prints_the_escape_characters_of_a_name() {
    const NAME: &str = "./\u{1b}[2J\u{9b}\u{7}name";
    let desk = Desk::new();
    let board = ModelBoard::colours(20, 2, &Clock::system());
    let _socket = Socket::serve(desk.path(NAME).display().to_string(), board);
    desk.ledger(
        "run.db",
        &colours(9),
        &Source::local(NAME, NAME),
        |unit, count| count + u64::from(unit == 3),
    );
    desk.write("units.csv", "n,even_rows,even_columns\n8,10,3\n");
    for line in [
        "export run.db",
        "verify run.db --record --list -",
        "status run.db",
        "report run.db --out -",
        "release run.db NAME",
        "bench --units units.csv --device NAME",
        "bench --units units.csv --format csv --device NAME",
        "bench --units units.csv --format svg --device NAME",
        "count 9 --method colours --device NAME",
        "count 9 --wait 0 --device NAME-gone",
        "devices --port NAME",
    ] {
        let outcome = desk.run(&line.replace("NAME", NAME));
        let said = outcome.stdout + &outcome.stderr;
        assert!(said.contains("[2J"), "{line}: {said}");
        assert!(
            !said.contains(['\u{1b}', '\u{9b}', '\u{7}']),
            "{line}: {said:?}"
        );
    }
}
