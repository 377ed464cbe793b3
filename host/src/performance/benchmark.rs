//! The eight N = 27 units by which speed is defined, whole or in pieces.

use queens_puzzle::Position;
use queens_puzzle::coronal::Unit;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const FILE: &str = include_str!("../../../tests/vectors/benchmark-27.csv");

/// One unit of the benchmark.
#[derive(Clone, Copy, Debug)]
pub struct BenchmarkUnit {
    /// Its inner board.
    pub position: Position,
    /// What a plain backtracking search counts. It checks an answer, and never stands for one.
    pub completions: u64,
    /// The clock cycles that a solver slice of Q27 takes.
    pub q27_cycles: u64,
}

/// The units.
pub fn units() -> Vec<BenchmarkUnit> {
    let parse = |line: &str| {
        let fields: Vec<u64> = line
            .split(',')
            .map(|field| field.parse().ok())
            .collect::<Option<_>>()?;
        let [n, numbers @ .., completions, q27_cycles] = fields.as_slice() else {
            return None;
        };
        let numbers: Vec<_> = numbers.iter().map(|&number| number as u8).collect();
        Some(BenchmarkUnit {
            position: Unit::new(*n as u8, &numbers).ok()?.position(),
            completions: *completions,
            q27_cycles: *q27_cycles,
        })
    };
    FILE.lines().filter_map(parse).collect()
}

/// An endless, even sample of the positions `depth` queens down the units' search trees.
///
/// A piece costs about as much a solution as the whole, in about a seventh of the time for
/// each queen.
pub fn pieces(depth: u8) -> impl Iterator<Item = Position> {
    let units = units();
    let mut random = ChaCha8Rng::seed_from_u64(27);
    let attempt = move || {
        let mut position = units[random.random_range(..units.len())].position;
        for _ in 0..depth {
            let free = (0..position.side()).filter(|row| position.rows() >> row & 1 == 1);
            let row = free.min_by_key(|&row| position.options(row).count_ones())?;
            // Starting over at an attacked square keeps all pieces equally likely.
            position = position.place(row, random.random_range(..position.side()))?;
        }
        Some(position)
    };
    std::iter::repeat_with(attempt).flatten()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::performance::speed::{BENCHMARK_Q27_CYCLES, BENCHMARK_SOLUTIONS};

    #[test]
    fn the_sums_that_define_speed_are_those_of_the_file() {
        let sum = |field: fn(&BenchmarkUnit) -> u64| units().iter().map(field).sum::<u64>();
        assert_eq!(sum(|unit| unit.q27_cycles), BENCHMARK_Q27_CYCLES);
        assert_eq!(sum(|unit| unit.completions), BENCHMARK_SOLUTIONS);
    }
}
