//! The single-board API, against published totals and a checker that shares no code with it.

mod completing;
mod counting;
mod finding;
mod notations;
mod reading;

use proptest::test_runner::{Config, RngSeed};

/// Compares every pair of queens.
fn is_solution(placement: &[u32]) -> bool {
    let queens = || placement.iter().enumerate();
    queens().all(|(row, &column)| {
        (column as usize) < placement.len()
            && queens().take(row).all(|(above, &other)| {
                other != column && other.abs_diff(column) as usize != row - above
            })
    })
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1848),
        failure_persistence: None,
        ..Config::default()
    }
}
