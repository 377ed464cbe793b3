//! The yardstick: the time for Q(27), and the solver equivalents (SE) that it amounts to.
//!
//! Coronal speed rests on `tests/vectors/benchmark-27.csv`, and that of the colour product on
//! `benchmark-slices-27.csv` beside it.

use queens_sim::colours::BENCHMARK_SLICE_CYCLES;

use crate::board::DesignChoice;
use crate::ledger::published_total;
use crate::method::MethodName;

/// The clock cycles that one coronal engine takes for the whole benchmark, by the model that tests
/// hold equal to the RTL. `cargo run --release -p queens-sim --example engine_cycles` prints it.
pub const BENCHMARK_ENGINE_CYCLES: u64 = 1_973_331_282;

/// The clock cycles that one solver slice of Q27 takes for it.
pub const BENCHMARK_Q27_CYCLES: u64 = 84_020_337_046;

/// Its completions.
pub const BENCHMARK_SOLUTIONS: u64 = 86_516_496;

/// Completions a second of one solver equivalent: a Q27 slice at 100 MHz.
pub const SOLUTIONS_PER_SECOND_PER_SE: f64 =
    BENCHMARK_SOLUTIONS as f64 * 100e6 / BENCHMARK_Q27_CYCLES as f64;

/// The colour product's slices for N = 27, of which symmetry leaves an eighth.
pub const SLICES_OF_27: f64 = 7.05e9;

/// The seconds in a day.
pub const DAY: f64 = 86_400.0;

/// The speed of an array of coronal engines, in solver equivalents.
pub fn solver_equivalents(engines: u8, clock_mhz: f64) -> f64 {
    let per_cycle = BENCHMARK_Q27_CYCLES as f64 / BENCHMARK_ENGINE_CYCLES as f64;
    per_cycle * f64::from(engines) * clock_mhz / 100.0
}

/// The speed of an array of either kind of engine, in solver equivalents.
pub fn of_engines(method: MethodName, engines: u8, clock_mhz: f64) -> f64 {
    match method {
        MethodName::Colours => {
            of_slices(f64::from(engines) * clock_mhz * 1e6 / BENCHMARK_SLICE_CYCLES)
        }
        _ => solver_equivalents(engines, clock_mhz),
    }
}

/// The speed of a design at its stated clock, unless it is too small for N = 27.
pub fn of_design(design: &DesignChoice) -> Option<f64> {
    (design.max_n >= 27).then(|| of_engines(design.method, design.engines, design.clock_mhz))
}

/// The speed of whatever counts so many mean slices of N = 27 in a second.
pub fn of_slices(each_second: f64) -> f64 {
    of_days(SLICES_OF_27 / each_second / DAY)
}

/// The speed of whatever counts Q(27) in so many days.
pub fn of_days(days: f64) -> f64 {
    days_for_27(1.0) / days
}

/// The days that Q(27) takes at a speed.
pub fn days_for_27(solver_equivalents: f64) -> f64 {
    // Symmetry leaves an eighth of the solutions to find.
    solutions(27) / 8.0 / (solver_equivalents * SOLUTIONS_PER_SECOND_PER_SE) / DAY
}

/// Roughly the work for Q(n) as a multiple of that for Q(27), where a rule for it is known.
pub fn work_beside_27(method: MethodName, n: u8) -> Option<f64> {
    /// Fits the placements of N = 23 and 27 to 29 within a fifth.
    const PLACEMENTS_GROWTH: f64 = 6.5;
    match method {
        _ if n == 27 => Some(1.0),
        MethodName::Coronal => Some(solutions(n) / solutions(27)),
        MethodName::Colours => {
            // The symmetry of an even board saves about sixfold, not eightfold.
            let lost_symmetry = if n.is_multiple_of(2) { 8.0 / 6.0 } else { 1.0 };
            Some(PLACEMENTS_GROWTH.powi(i32::from(n) - 27) * lost_symmetry)
        }
        MethodName::Join => None,
    }
}

/// Past the published totals, the ratio of neighbours goes on growing as it last did.
fn solutions(n: u8) -> f64 {
    if let Some(total) = published_total(n) {
        return total as f64;
    }
    let [last, second, third] = [1, 2, 3].map(|back| solutions(n - back));
    last * (2.0 * last / second - second / third)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_for_27_is_near_what_q27_took() {
        // Its whole farm had 14,764 SE by the end, and ran for slightly more than a year.
        let days = days_for_27(14_764.0);
        assert!((180.0..380.0).contains(&days), "{days}");
        let next = work_beside_27(MethodName::Coronal, 28).unwrap();
        assert!((10.8..11.1).contains(&next));
    }

    #[test]
    fn the_days_of_a_colours_array_are_its_cycles_for_every_slice() {
        let choose = |lines: u32, taken: u32| {
            (0..1u32 << lines)
                .filter(|mask| mask.count_ones() == taken)
                .count() as f64
        };
        let with = |queens| choose(14, queens).powi(2) * choose(13, queens - 1);
        let slices = (1..=14).map(with).sum::<f64>() / 8.0;
        let expected = BENCHMARK_SLICE_CYCLES * slices / (40.0 * 150e6) / DAY;
        let days = days_for_27(of_engines(MethodName::Colours, 40, 150.0));
        assert!((days / expected - 1.0).abs() < 0.002, "{days}, {expected}");
    }
}
