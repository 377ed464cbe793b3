//! `list`, `find`, `complete`, `check` and `compare`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Outcome, run};

fn piped(input: impl Into<Vec<u8>>, command: &str) -> Outcome {
    run(&command.split(' ').collect::<Vec<_>>(), input)
}

fn queens(command: &str) -> Outcome {
    piped("", command)
}

#[test]
fn list_prints_each_format() {
    assert_eq!(queens("list 4").answer(), "1 3 0 2\n2 0 3 1\n");
    assert_eq!(
        queens("list 4 --format board").answer(),
        ".Q..\n...Q\nQ...\n..Q.\n\n..Q.\nQ...\n...Q\n.Q..\n"
    );
    for command in ["list 4 --json", "list 4 --format json"] {
        assert_eq!(queens(command).json(), json!([[1, 3, 0, 2], [2, 0, 3, 1]]));
    }
    assert_eq!(queens("list 8 --limit 1").answer(), "0 4 7 5 2 6 1 3\n");
    assert_eq!(queens("list 8 --unique").answer().lines().count(), 12);
    assert_eq!(queens("list 8 --limit 0 --json").json(), json!([]));
}

#[test]
fn having_no_solution_is_an_answer() {
    for command in [
        "list 2",
        "list 3 --unique",
        "find 2",
        "find 3 --method repair",
    ] {
        let outcome = queens(command);
        assert!(outcome.stderr.contains("no solution"), "{outcome:?}");
        assert_eq!(outcome.answer(), "");
    }
    assert_eq!(queens("list 3 --json").json(), json!([]));
    assert_eq!(queens("find 3 --json").json(), Value::Null);
}

#[test]
fn a_closed_pipe_ends_a_long_answer_quietly() {
    for arguments in [["list", "18"], ["find", "1000000000"]] {
        let mut child = Command::new(env!("CARGO_BIN_EXE_queens"))
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut reader = BufReader::new(child.stdout.take().unwrap());
        assert_eq!(reader.skip_until(b' ').unwrap(), 2);
        drop(reader);
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}

#[test]
fn check_accepts_what_find_prints() {
    for method in ["construct", "repair", "search"] {
        for format in ["columns", "board", "json"] {
            for side in [1, 200] {
                let found = queens(&format!("find {side} --method {method} --format {format}"));
                let verdict = piped(found.answer(), "check -").answer();
                assert_eq!(verdict, format!("a solution for N = {side}\n"));
            }
        }
    }
}

#[test]
fn svg_has_a_queen_on_each_square_of_the_solution() {
    let picture = queens("find 4 --format svg").answer();
    assert!(picture.starts_with("<svg ") && picture.ends_with("</svg>\n"));
    let queens = picture.split(r#"class="queen" d="M"#).skip(1);
    assert!(
        queens
            .map(|path| &path[..3])
            .eq(["1 0", "3 1", "0 2", "2 3"])
    );
}

#[test]
fn check_names_what_is_wrong() {
    piped("1 3 2 0", "check -").assert_fails(1, "row 1, column 3 and at row 2, column 2");
    piped("2 4 1 3", "check - --base 0").assert_fails(1, "count from 0 to 3");
    piped("2 4 1 1", "check -").assert_fails(1, "give --base 1");
    piped("1 3 . 2", "check -").assert_fails(1, "row 2 has no queen");
    piped(".Q..\n..Q", "check -").assert_fails(2, "standard input, line 2");
    queens("check no-such-board").assert_fails(2, "cannot read no-such-board");

    let outcome = piped("0 2 0", "check - --json");
    let verdict: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(
        (outcome.status, &verdict["valid"]),
        (Some(1), &json!(false))
    );
    assert_eq!(
        verdict["queens"],
        json!([{"row": 0, "column": 0}, {"row": 2, "column": 0}])
    );
}

#[test]
fn a_board_saved_as_utf16_is_read() {
    let units = || "\u{feff}.♛..\r\n...♛\r\n♛...\r\n..♛.\r\n".encode_utf16();
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let text: Vec<_> = units().flat_map(bytes).collect();
        assert_eq!(piped(text, "check -").answer(), "a solution for N = 4\n");
    }
}

#[test]
fn complete_finishes_counts_or_says_why_not() {
    assert_eq!(piped("2 . . .", "complete -").answer(), "2 0 3 1\n");
    let blocked = "..x.\n....\n....\n....";
    assert_eq!(
        piped(blocked, "complete - --json").json(),
        json!([1, 3, 0, 2])
    );
    assert_eq!(piped(blocked, "complete - --count").answer(), "1\n");
    assert_eq!(
        piped(". . . . . . . .", "complete - --count --json").json(),
        json!({"n": 8, "completions": "92"})
    );
    for (board, reason) in [("0 . . .", "exhaustive"), ("0 1 . .", "attack each other")] {
        let outcome = piped(board, "complete -");
        assert!(outcome.stderr.contains(reason), "{outcome:?}");
        assert_eq!(outcome.answer(), "");
        assert_eq!(piped(board, "complete - --count").answer(), "0\n");
    }
}

#[test]
fn a_large_count_of_completions_is_shared_out() {
    assert_eq!(
        piped(". ".repeat(14), "complete - --count").answer(),
        "365596\n"
    );
    let first = queens("list 14 --limit 20000").answer();
    let listed = first
        .lines()
        .take_while(|line| line.starts_with("0 "))
        .count();
    let corner = format!("0{}", " .".repeat(13));
    assert_eq!(
        piped(corner, "complete - --count --threads 2").answer(),
        format!("{listed}\n")
    );
}

#[test]
fn gateware_counts_the_completions_of_a_board_that_fits() {
    let command = "complete - --count --device sim --simulator builtin";
    // A fifth of the ten solutions for N = 5 have a queen in each square.
    assert_eq!(piped(". 2 . . .", command).answer(), "2\n");
    piped("x...\n....\n....\n....", command).assert_fails(2, "no blocked square");
    piped(". ".repeat(33), command).assert_fails(2, "side up to 32");
    piped(". . . .", "complete - --device sim").assert_fails(2, "add --count");
}

#[test]
fn unique_counts_are_the_published_ones_by_both_methods() {
    let rows = include_str!("../vectors/totals.csv").lines().skip(1);
    for row in rows.take(13) {
        let cells: Vec<_> = row.split(',').collect();
        for method in ["join", "coronal"] {
            let command = format!("count {} --unique --method {method}", cells[0]);
            assert_eq!(queens(&command).answer().trim(), cells[2], "{command}");
        }
    }
}

#[test]
fn compare_counts_with_each_algorithm_or_says_that_it_skipped() {
    let answer = queens("compare 8 --json").json();
    let rows = answer["algorithms"].as_array().unwrap();
    assert_eq!(rows.len(), 8);
    for row in rows {
        assert_eq!(row["solutions"], "92", "{row}");
        assert!(
            row["nodes"].as_u64() > Some(0) && row["seconds"].is_f64(),
            "{row}"
        );
    }
    assert_eq!(
        queens("compare 27").answer().matches("skipped").count(),
        rows.len()
    );
    let table = queens("compare 8 --algorithm bitboards").answer();
    let cells = table.split_whitespace().skip(4);
    assert!(cells.take(3).eq(["bitboards", "92", "2056"]), "{table}");
}

#[test]
fn sizes_past_a_limit_are_refused() {
    for (command, limit) in [
        ("list 0", "from 1 to 32"),
        ("list 33", "from 1 to 32"),
        ("find 1000000001", "to 1000000000"),
        ("find 100000001 --method repair", "to 100000000"),
        ("find 20001 --method search", "to 20000"),
        ("find 257 --format svg", "up to 256"),
        ("find 10001 --format board", "up to 10000"),
        ("compare 29", "28"),
    ] {
        queens(command).assert_fails(2, limit);
    }
    piped(". ".repeat(33), "complete - --count").assert_fails(2, "limit is 32");

    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(3 << 30).unwrap();
    run(&["check", huge.path().to_str().unwrap()], "").assert_fails(2, "limit of 2");
}
