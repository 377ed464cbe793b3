//! The checker that ships for strangers, compiled as they would compile it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{Desk, restate, shift_a_solution};
use crate::support::Outcome;

static CHECKER: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("check_certificate");
    let mut rustc = Command::new("rustc");
    rustc.args([
        "-O",
        "--edition",
        "2024",
        "scripts/check_certificate.rs",
        "-o",
    ]);
    Outcome::from(rustc.arg(&program).output().unwrap()).answer();
    program
});

pub fn check(desk: &Desk, arguments: &[&str]) -> Outcome {
    let mut checker = Command::new(&*CHECKER);
    checker
        .args(arguments)
        .current_dir(desk.path(""))
        .output()
        .unwrap()
        .into()
}

#[track_caller]
fn assert_rejected(desk: &Desk, reason: &str) {
    let outcome = check(desk, &["false", "100000"]);
    assert!(
        outcome.status == Some(1) && outcome.stderr.contains(reason),
        "{outcome:?}"
    );
    assert!(!outcome.stdout.contains("accepted"));
}

#[test]
fn it_recounts_every_unit_of_every_small_board_and_accepts_them() {
    let desk = Desk::new();
    let totals = include_str!("../../vectors/totals.csv").lines().enumerate();
    for (n, line) in totals.skip(1).take(16) {
        desk.certify(&n.to_string(), &format!("{n} --method colours"));
        let said = check(&desk, &[&n.to_string(), "100000"]).answer();
        let total = line.split(',').nth(1).unwrap();
        assert!(
            said.contains(&format!("accepted: Q({n}) = {total},")),
            "{said}"
        );
    }
    let sample = |seed| {
        check(&desk, &["16", "5", seed])
            .answer()
            .replace(&format!("seed {seed}"), "")
    };
    assert!(sample("1") == sample("1") && sample("1") != sample("2"));
    assert_eq!(sample("1").matches("\nline ").count(), 5);
}

#[test]
fn it_rejects_a_missing_a_repeated_a_reweighted_and_a_forged_unit() {
    for n in [11, 12] {
        let desk = Desk::new();
        desk.certify("true", &format!("{n} --method colours"));
        // With no solutions, it leaves the total as it was.
        let empty = desk
            .read("true/units.csv")
            .lines()
            .position(|line| line.ends_with(",0"))
            .unwrap();
        desk.forge("true", "false", |lines| drop(lines.remove(empty)));
        assert_rejected(&desk, "is missing");
        desk.forge("true", "false", |lines| lines.push(lines[empty].clone()));
        assert_rejected(&desk, "repeats a unit");
        desk.forge("true", "false", |lines| {
            restate(&mut lines[empty], |weight, count| (2 * weight, count))
        });
        assert_rejected(&desk, "must have weight");
        desk.forge("true", "false", |lines| lines.push(format!("{n},1,3,1,0")));
        assert_rejected(&desk, "is no unit");
        desk.forge("true", "false", |lines| {
            restate(&mut lines[empty], |weight, _| (weight, 24))
        });
        assert_rejected(&desk, "the total is");

        let mut line = 0;
        desk.forge("true", "false", |lines| line = shift_a_solution(lines));
        assert_rejected(&desk, &format!("line {line} counts"));
        desk.write("false/SHA256SUMS", &desk.read("true/SHA256SUMS"));
        assert_rejected(&desk, "another SHA-256");
    }
}
