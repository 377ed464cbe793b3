//! What one device did in a benchmark, and the speed that this shows.

use serde_json::{Value, json};

use super::benchmark;
use super::comparison::{Known, OURS, Pace, Row};
use super::speed::{self, BENCHMARK_Q27_CYCLES, DAY, SOLUTIONS_PER_SECOND_PER_SE};
use super::supply::Supply;
use crate::board::Board;
use crate::device::{Profile, is_simulated};
use crate::figures::{duration, figure, units};
use crate::method::MethodName;
use crate::toolchain::manifest::Manifest;

/// What a device was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Parts of the method's benchmark, for some time.
    Sample,
    /// All of it.
    Whole,
    /// The user's own units.
    File,
}

/// The sums of one device's results.
#[derive(Clone, Debug)]
pub struct Score {
    /// The device.
    pub profile: Profile,
    /// How it counted.
    pub method: MethodName,
    /// What it was given.
    pub extent: Extent,
    /// The jobs that it finished.
    pub units: u64,
    /// Their counts.
    pub solutions: u128,
    /// Their work, in mean slices of the colours benchmark.
    pub mean_slices: f64,
    /// The cycles for which its engines held them.
    pub engine_cycles: u64,
    /// The time until the last.
    pub seconds: f64,
}

impl Score {
    /// Nothing yet.
    pub fn new(profile: Profile, method: MethodName, extent: Extent) -> Self {
        Self {
            profile,
            method,
            extent,
            units: 0,
            solutions: 0,
            mean_slices: 0.0,
            engine_cycles: 0,
            seconds: 0.0,
        }
    }

    fn pace(&self, clock_mhz: Option<f64>) -> Pace {
        let is_colours = self.method == MethodName::Colours;
        // Eight units cannot fill a large array, and single slices come faster than a UART carries
        // them. Real runs have neither trouble, so there a board's own cycle counts give its speed.
        let starves = match self.extent {
            Extent::Sample => is_colours,
            Extent::Whole => true,
            Extent::File => false,
        };
        let seconds = match clock_mhz.filter(|_| starves) {
            _ if self.units == 0 => f64::INFINITY,
            Some(mhz) => self.engine_cycles as f64 / (mhz * 1e6 * self.profile.engines as f64),
            None => self.seconds,
        };
        let rate = self.solutions as f64 / seconds;
        match self.extent {
            Extent::File => Pace::SolutionsPerSecond(rate),
            // Single slices say nothing of the CPU's speed on units.
            Extent::Whole if is_colours && self.profile.identity.is_none() => {
                Pace::SolutionsPerSecond(rate)
            }
            _ if is_colours => {
                Pace::SolverEquivalents(speed::of_slices(self.mean_slices / seconds))
            }
            _ => Pace::SolverEquivalents(rate / SOLUTIONS_PER_SECOND_PER_SE),
        }
    }

    /// Its row in the comparison.
    pub fn row(&self, manifest: &Manifest) -> Row {
        let identity = self.profile.identity;
        let board = identity.filter(|identity| !is_simulated(identity));
        let clock_mhz = board.map(|identity| f64::from(identity.clock_khz) / 1000.0);
        let hash = board.map(|identity| format!("{:08x}", identity.design_hash));
        let mut shipped = manifest.bitstreams.values();
        let record = shipped.find(|record| Some(&record.stamp.design_hash) == hash.as_ref());
        let model = board.and_then(|identity| Board::with_number(identity.board));
        Row {
            device: crate::output::on_one_line(&self.profile.name),
            design: OURS,
            method: Some(self.method),
            supply: (model.as_ref().zip(record)).and_then(|(model, record)| {
                Supply::of(model, record.cells, record.stamp.clock_mhz)
            }),
            part: model.map(|model| model.part),
            engines: self.profile.engines as u32,
            clock_mhz,
            cells: record.map(|record| record.cells),
            pace: self.pace(clock_mhz),
            known: match (identity, board) {
                (Some(_), None) => Known::Simulated,
                _ => Known::Measured,
            },
        }
    }

    /// Adds the sums to its row's JSON.
    pub fn json(&self, mut row: Value) -> Value {
        row["units"] = json!(self.units);
        row["solutions"] = json!(self.solutions.to_string());
        row["engine_cycles"] = json!(self.profile.identity.map(|_| self.engine_cycles));
        row["seconds"] = json!(self.seconds);
        row
    }

    /// The sums in a sentence.
    pub fn remark(&self) -> String {
        let sums = format!(
            "{}: {} solutions of {} in {}",
            self.profile.name,
            self.solutions,
            units(self.units),
            duration(self.seconds)
        );
        let cycles = self.engine_cycles as f64;
        if self.engine_cycles == 0 {
            return sums;
        }
        let sums = format!("{sums}, in {cycles} engine cycles");
        if self.mean_slices > 0.0 {
            let each = cycles / self.mean_slices;
            let time = duration(speed::days_for_27(speed::of_slices(100e6 / each)) * DAY);
            return format!(
                "{sums}, {each:.0} a mean slice: Q(27) in {time} on one engine at 100 MHz"
            );
        }
        if self.method == MethodName::Colours || self.solutions == 0 {
            return sums;
        }
        let mut remark = format!("{sums}, {:.2} a solution", cycles / self.solutions as f64);
        if self.extent == Extent::Whole && self.units == benchmark::units().len() as u64 {
            let speed = figure(BENCHMARK_Q27_CYCLES as f64 / cycles);
            remark += &format!(": {speed} SE for each engine at 100 MHz");
        }
        remark
    }
}
