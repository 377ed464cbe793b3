//! `verify` on CSV files: ours, and the row sets of pnqueens.

use queens::device::Clock;

use super::{Desk, assert_found};
use crate::farm::ports::Socket;
use crate::model::ModelBoard;
use crate::support::run;

/// In the layout that pnqueens documents: a newer file, and an older one appended to it.
const ROW_SETS: &str = "\
# pnqueens n=12 stride=1 phase=0 commit=1a2b,3c4d,5e6f,7a8b
n,rowset_hex,weight,count,even_leaves,odd_leaves
12,00000699,2,40,1,1
12,00000216,2,4,1,1

# pnqueens n=15
n,rowset_hex,weight,count
15,00003727,2,402
18,00026e17,4,27954
";

#[test]
fn row_sets_are_rechecked_on_the_cpu_and_on_a_board() {
    let desk = Desk::new();
    let board = ModelBoard::colours(18, 4, &Clock::system());
    let _socket = Socket::serve(desk.path("board").display().to_string(), board);
    desk.write("true.csv", ROW_SETS);
    desk.write("false.csv", &ROW_SETS.replace("402", "403"));
    for device in ["cpu", "./board"] {
        let verified = desk
            .run(&format!("verify true.csv --device {device} --json"))
            .json();
        assert_eq!(verified["sample"], serde_json::json!([3, 4, 8, 9]));
        assert!(
            verified["recounted_by"][0]["device"]
                .as_str()
                .unwrap()
                .ends_with(&device[2..])
        );
        let found = desk.run(&format!("verify false.csv --device {device}"));
        assert_found(found, "line 8 (00003727): stored 403, recounted 402\n");
    }
}

#[test]
fn whatever_solve_and_export_write_is_rechecked() {
    let desk = Desk::new();
    desk.run("count 10 --method colours --ledger even.db")
        .answer();
    let slices = include_str!("../../vectors/slices-small.csv")
        .lines()
        .take(40);
    for text in [
        run(&["solve", "-"], desk.run("units 9").answer()).answer(),
        run(
            &["solve", "-"],
            desk.run("units 10 --method colours").answer(),
        )
        .answer(),
        desk.run("export even.db").answer(),
        slices.collect::<Vec<_>>().join("\r\n").replace(',', ";"),
    ] {
        let verified = run(&["verify", "-", "--json"], text.clone()).json();
        assert_eq!(verified["units_checked"], text.lines().count() - 1);
    }
}

#[test]
fn a_count_that_cannot_be_read_to_the_last_digit_is_refused() {
    for (text, reason) in [
        (
            "n,rowset_hex\n12,699",
            "line 1: there is no column completions",
        ),
        ("n,rowset_hex,count,completions\n12,699,40,40", "keep one"),
        ("n,rowset_hex,count\n12,699,", "line 2: count is missing"),
        (
            "n,rowset_hex,count\n\n12,699,4.0E+01",
            "line 3: count is \"4.0E+01\"",
        ),
        ("n,rowset_hex,count\n12,699,40.000", "thousands"),
        (
            "n,rowset_hex,scaled_count\n12,699,40",
            "only a whole colour unit",
        ),
    ] {
        run(&["verify", "-"], text).assert_fails(2, reason);
    }
    run(&["verify", "-"], "n;rowset_hex;count\n12;699;40,00").answer();
    run(&["verify", "-", "--record"], ROW_SETS).assert_fails(2, "needs a ledger");
}
