//! How engines and a clock turn into speed on the benchmark, `tests/vectors/benchmark-27.csv`.

/// The clock cycles that one engine takes for the whole benchmark, by the model that tests hold
/// equal to the RTL. `cargo run --release -p queens-sim --example engine_cycles` prints it.
pub const BENCHMARK_ENGINE_CYCLES: u64 = 1_973_331_282;

/// The clock cycles that one solver slice of Q27 takes for it.
pub const BENCHMARK_Q27_CYCLES: u64 = 84_020_337_046;

/// Its completions.
pub const BENCHMARK_SOLUTIONS: u64 = 86_516_496;

/// Completions a second of one solver equivalent: a Q27 slice at 100 MHz.
pub const SOLUTIONS_PER_SECOND_PER_SE: f64 =
    BENCHMARK_SOLUTIONS as f64 * 100e6 / BENCHMARK_Q27_CYCLES as f64;

/// The speed of an array of engines, in solver equivalents.
pub fn solver_equivalents(engines: u8, clock_mhz: f64) -> f64 {
    let per_cycle = BENCHMARK_Q27_CYCLES as f64 / BENCHMARK_ENGINE_CYCLES as f64;
    per_cycle * f64::from(engines) * clock_mhz / 100.0
}

/// The completions that an array of engines finds in a second at N = 27.
pub fn solutions_per_second(engines: u8, clock_mhz: f64) -> f64 {
    solver_equivalents(engines, clock_mhz) * SOLUTIONS_PER_SECOND_PER_SE
}
