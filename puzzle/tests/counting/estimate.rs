//! Estimates, against totals that are known.

use queens_puzzle::coronal::Units;
use queens_puzzle::estimate;

use crate::vectors::total;

/// At 95 %, 180 to 198 of 200 intervals hold the total, all but once in 600 times.
fn check_coverage(n: u8, rings: u8, probes: u32) {
    let (units, total) = (Units::new(n, rings).unwrap(), total(n) as f64);
    let covered = (0..200)
        .map(|seed| estimate::total(&units, probes, seed))
        .filter(|interval| (interval.low..=interval.high).contains(&total))
        .count();
    println!("N = {n}: {covered} of 200");
    assert!((180..=198).contains(&covered));
}

#[test]
fn intervals_hold_the_total_about_as_often_as_stated() {
    for (n, rings) in [(14, 0), (16, 1), (19, 2)] {
        check_coverage(n, rings, 400);
    }
}

#[test]
#[ignore = "takes a minute of CPU time"]
fn slow_intervals_hold_the_largest_known_totals_too() {
    check_coverage(23, 1, 2000);
    check_coverage(27, 2, 2000);
}

#[test]
fn a_small_board_is_counted_outright() {
    let interval = estimate::total(&Units::new(10, 1).unwrap(), 1000, 0);
    assert_eq!([interval.low, interval.mean, interval.high], [724.0; 3]);
}

/// The totals are self-published, and only check the estimates.
#[test]
#[ignore = "takes some minutes"]
fn slow_the_intervals_hold_the_recent_totals_as_often_as_they_claim() {
    for (n, total) in crate::vectors::recent_totals() {
        let units = Units::new(n, 2).unwrap();
        let holds = |&seed: &u64| {
            let interval = estimate::total(&units, 2000, seed);
            (interval.low..interval.high).contains(&(total as f64))
        };
        let held = (0..100).filter(holds).count();
        println!("N = {n}: {held} of 100");
        assert!(held >= 88, "N = {n}: {held} of 100");
    }
}
