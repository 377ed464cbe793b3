//! The work at N = 27 by which speed is defined: eight coronal units, and a thousand slices.

use queens_puzzle::Position;
use queens_puzzle::colours::Slices;
use queens_puzzle::coronal::Unit;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const UNITS: &str = include_str!("../../../tests/vectors/benchmark-27.csv");
const SLICES: &str = include_str!("../../../tests/vectors/benchmark-slices-27.csv");
const COLOUR_UNITS: &str = include_str!("../../../tests/vectors/colour-units-27.csv");

/// One unit of the coronal benchmark.
#[derive(Clone, Copy, Debug)]
pub struct BenchmarkUnit {
    /// Its inner board.
    pub position: Position,
    /// What a plain backtracking search counts. It checks an answer, and never stands for one.
    pub completions: u64,
    /// The clock cycles that a solver slice of Q27 takes.
    pub q27_cycles: u64,
}

/// One slice of the colours benchmark, or one whole unit.
#[derive(Clone, Copy, Debug)]
pub struct BenchmarkSlices {
    /// What to count.
    pub slices: Slices,
    /// What another program counts. It checks an answer, and never stands for one.
    pub completions: u64,
    /// Its placements as a multiple of a mean slice's, by which a few slices stand for them all.
    pub size: f64,
}

/// The numbers in each line of a file, other than its heading.
fn numbers(file: &str) -> impl Iterator<Item = Vec<u64>> {
    let parse = |line: &str| {
        let fields = line.split(',').filter(|field| !field.is_empty());
        fields.map(|field| field.parse().ok()).collect()
    };
    file.lines().filter_map(parse)
}

/// The coronal units.
pub fn units() -> Vec<BenchmarkUnit> {
    let parse = |fields: Vec<u64>| {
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
    numbers(UNITS).filter_map(parse).collect()
}

/// The slices.
pub fn slices() -> Vec<BenchmarkSlices> {
    colours(SLICES)
}

/// Eight whole units. The CPU shares work among a unit's slices, so single ones belie its speed.
pub fn colour_units() -> Vec<BenchmarkSlices> {
    colours(COLOUR_UNITS)
}

fn colours(file: &str) -> Vec<BenchmarkSlices> {
    let placements: Vec<_> = numbers(SLICES).filter_map(|mut line| line.pop()).collect();
    let mean = placements.iter().sum::<u64>() as f64 / placements.len() as f64;
    let parse = |fields: Vec<u64>| {
        let (masks, &[completions, placements]) = fields.split_last_chunk()?;
        let slices = match *masks {
            [n, rows, columns] => Slices::unit(n as u8, rows, columns),
            [n, rows, columns, odd_rows] => Slices::slice(n as u8, rows, columns, odd_rows),
            _ => return None,
        };
        Some(BenchmarkSlices {
            slices: slices.ok()?,
            completions,
            size: placements as f64 / mean,
        })
    };
    numbers(file).filter_map(parse).collect()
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
        assert_eq!((slices().len(), colour_units().len()), (1000, 8));
    }
}
