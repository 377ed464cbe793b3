//! `boards` and `bench`.

use std::fs;
use std::path::Path;

use crate::support::run;

#[test]
fn the_list_of_boards_keeps_its_contract() {
    let boards = run(&["boards", "--json"], "").json();
    let boards = boards.as_array().unwrap();
    let names: Vec<_> = boards
        .iter()
        .map(|board| board["name"].as_str().unwrap())
        .collect();
    assert_eq!(
        names.join(" "),
        "icebreaker hx8k-breakout ulx3s-12f ulx3s-25f ulx3s-85f tangnano9k tangnano20k \
         arty-a7-35 kc705 colorlight-5a-75b"
    );
    for board in &boards[..9] {
        assert!(board["part"].is_string() && board["max_n"].as_u64() >= Some(27));
        let file = board["bitstream"].as_str();
        assert!(file.is_none_or(|file| Path::new("bitstreams").join(file).is_file()));
        for field in ["engines", "clock_mhz", "solver_equivalents"] {
            assert_eq!(
                board.get(field).unwrap().is_number(),
                file.is_some(),
                "{board}"
            );
        }
    }
}

#[test]
fn every_format_holds_the_same_rows() {
    let format = |format| run(&["boards", "--n", "25", "--format", format], "");
    let rows = format("json").json().as_array().unwrap().len();
    let csv = format("csv").answer();
    let records: Vec<_> = csv::Reader::from_reader(csv.as_bytes())
        .into_records()
        .collect();
    assert_eq!(records.into_iter().map(Result::unwrap).count(), rows);
    assert!(csv.contains("VC707,Q27,XC7VX485T-2,325,250.0,"));
    assert_eq!(format("svg").answer().matches("<tspan").count(), rows);
    let table = format("table").answer();
    assert_eq!(
        table.lines().take_while(|line| !line.is_empty()).count(),
        rows + 1
    );
    // An eighth of Q(25), at 812.5 times 102,971 solutions a second.
    let virtex = table
        .lines()
        .find(|line| line.starts_with("VC707"))
        .unwrap();
    assert!(
        virtex.contains("published") && virtex.ends_with(" 38.2 days"),
        "{virtex}"
    );
}

#[test]
fn the_chart_in_the_docs_is_current() {
    let chart = run(&["boards", "--format", "svg"], "").answer();
    let is_current = fs::read_to_string("docs/comparison.svg").unwrap() == chart;
    assert!(is_current, "run `queens boards --out docs/comparison.svg`");
}

#[test]
fn bench_gives_the_solutions_and_cycles_of_a_unit_file() {
    let vectors = fs::read_to_string("tests/vectors/units-small.csv").unwrap();
    let header = vectors.lines().next().unwrap();
    let column = header
        .split(',')
        .position(|name| name == "completions")
        .unwrap();
    let units: Vec<_> = vectors
        .lines()
        .filter(|line| line.starts_with("16,"))
        .take(8)
        .collect();
    let completions = |line: &&str| line.split(',').nth(column).unwrap().parse::<u64>().unwrap();
    let expected: u64 = units.iter().map(completions).sum();
    assert!(expected > 0);

    let devices = ["--device", "sim", "--sim-engines", "2", "--device", "cpu"];
    let arguments = [&["bench", "--json", "--units", "-"], &devices[..]].concat();
    let result = run(&arguments, format!("{header}\n{}\n", units.join("\n"))).json();
    assert_eq!(result["solutions"], expected.to_string());
    assert!(result["engine_cycles"].as_u64().unwrap() > expected);
    let [simulator, cpu] = [0, 1].map(|index| &result["devices"][index]);
    assert_eq!(
        (&simulator["known"], &cpu["known"]),
        (&"simulated".into(), &"measured".into())
    );
    assert_eq!(cpu["solutions"], expected.to_string());
    assert!(cpu["engine_cycles"].is_null() && cpu["solver_equivalents"].is_null());
}

#[test]
fn bench_puts_this_machine_beside_the_models() {
    let table = run(&["bench", "--seconds", "1", "--threads", "1"], "").answer();
    let first = table.lines().nth(1).unwrap();
    assert!(
        first.starts_with("cpu") && first.contains("measured"),
        "{table}"
    );
    assert!(
        first.ends_with("years") && table.contains("VC707"),
        "{table}"
    );
}
