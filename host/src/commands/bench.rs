//! `queens bench`: how fast each device really counts, beside the other models.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::ensure;
use queens_puzzle::Position;
use serde_json::{Value, json};

use crate::board::{Board, catalogue};
use crate::device::{Profile, Work, is_simulated};
use crate::farm::{Counted, Demand, DeviceArguments, Farm, Roster};
use crate::method::MethodName;
use crate::performance::benchmark;
use crate::performance::comparison::{self, Known, OURS, Output, Pace, Row};
use crate::performance::speed::{BENCHMARK_Q27_CYCLES, SOLUTIONS_PER_SECOND_PER_SE};
use crate::toolchain::manifest::Manifest;
use crate::unit_file;

/// Queens that make a piece take some 30 ms on an engine, far longer than its frame.
const HARDWARE_DEPTH: u8 = 2;
/// Queens that make it take some ten thousand cycles.
const SIMULATOR_DEPTH: u8 = 5;

/// The arguments of `queens bench`.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Solve the whole N = 27 benchmark, and check the counts
    #[arg(long)]
    full: bool,
    /// Solve the units of this CSV file
    #[arg(long, value_name = "FILE", conflicts_with = "full")]
    units: Option<PathBuf>,
    /// How long to keep each device full with pieces of the benchmark
    #[arg(long, default_value_t = 5, conflicts_with_all = ["full", "units"], value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    devices: DeviceArguments,
}

enum Job {
    Pieces(Duration),
    Full,
    File(Vec<Position>),
}

/// What one device did.
struct Tally {
    profile: Profile,
    units: u64,
    solutions: u128,
    engine_cycles: u64,
    seconds: f64,
}

#[derive(Debug, thiserror::Error)]
#[error("the time is up")]
struct TimeIsUp;

/// Measures the devices one after another, so that none slows the next.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let job = match &arguments.units {
        Some(path) => {
            let position = |work| match work {
                Work::Position(position) => Ok(position),
                _ => Err(anyhow::anyhow!("bench takes only coronal units")),
            };
            Job::File(
                unit_file::read(path)?
                    .works()
                    .map(position)
                    .collect::<Result<_, _>>()?,
            )
        }
        None if arguments.full => Job::Full,
        None => Job::Pieces(Duration::from_secs(arguments.seconds.into())),
    };
    let manifest = Manifest::shipped()?;
    let mut tallies = Vec::new();
    for roster in arguments.devices.roster()?.each() {
        tallies.extend(measure(&roster, &job)?);
    }
    let mut rows: Vec<_> = tallies
        .iter()
        .map(|tally| tally.row(&job, &manifest))
        .collect();
    let describe = |(tally, row): (&Tally, &Row)| tally.json(arguments.output.json(row));
    let summary = json.then(|| {
        let gateware = || tallies.iter().filter(|tally| tally.profile.identity.is_some());
        let counted: u128 = match gateware().count() {
            0 => tallies.iter().map(|tally| tally.solutions).sum(),
            _ => gateware().map(|tally| tally.solutions).sum(),
        };
        json!({
            "solutions": counted.to_string(),
            "engine_cycles": gateware().map(|tally| tally.engine_cycles).reduce(u64::saturating_add),
            "devices": tallies.iter().zip(&rows).map(describe).collect::<Value>(),
        })
    });
    rows.extend(comparison::models(&catalogue(), &manifest)?);
    arguments.output.write(&rows, summary)?;
    for tally in &tallies {
        let _ = writeln!(std::io::stderr(), "{}", tally.remark(&job));
    }
    Ok(())
}

fn measure(roster: &Roster, job: &Job) -> anyhow::Result<Vec<Tally>> {
    let units = benchmark::units();
    let whole: Vec<_> = match job {
        Job::File(positions) => positions.clone(),
        _ => units.iter().map(|unit| unit.position).collect(),
    };
    let demand = Demand {
        // An audit's time is not the device's. The known answers still run.
        audit: Some(0.0),
        ..Demand::of(whole.iter().copied())
    };
    let mut farm = Farm::open(roster, &demand)?;
    let profiles = farm.wait_until_ready()?;
    let simulated = |profile: &Profile| profile.identity.as_ref().is_some_and(is_simulated);
    let positions: Box<dyn Iterator<Item = Position>> = match job {
        Job::Pieces(_) if profiles.iter().any(simulated) => {
            Box::new(benchmark::pieces(SIMULATOR_DEPTH))
        }
        Job::Pieces(_) => Box::new(benchmark::pieces(HARDWARE_DEPTH)),
        _ => Box::new(whole.into_iter()),
    };
    let new_tally = |profile: Profile| (profile.name.clone(), Tally::new(profile));
    let mut tallies: BTreeMap<_, _> = profiles.into_iter().map(new_tally).collect();

    let start = Instant::now();
    let record = |counted: Counted| {
        let device = &counted.source.device;
        if let Job::Full = job {
            let (index, count) = (counted.index as usize, counted.count);
            let known = units[index].completions;
            ensure!(
                count == known,
                "{device} counted {count} for a unit with {known} completions"
            );
        }
        // A board that `auto` finds in mid-run has had less time than the others.
        if let Some(tally) = tallies.get_mut(device) {
            tally.units += 1;
            tally.solutions += u128::from(counted.count);
            tally.engine_cycles += counted.cycles;
            tally.seconds = start.elapsed().as_secs_f64();
        }
        // Stopping at a result, and not between two, gives even a slow device a figure.
        match job {
            Job::Pieces(time) if start.elapsed() >= *time => Err(TimeIsUp.into()),
            _ => Ok(()),
        }
    };
    match farm.stream(positions.map(Work::Position), None, record) {
        Err(error) if !error.is::<TimeIsUp>() => Err(error),
        _ => Ok(tallies.into_values().collect()),
    }
}

impl Tally {
    fn new(profile: Profile) -> Self {
        Self {
            profile,
            units: 0,
            solutions: 0,
            engine_cycles: 0,
            seconds: 0.0,
        }
    }

    fn row(&self, job: &Job, manifest: &Manifest) -> Row {
        let identity = self.profile.identity;
        let board = identity.filter(|identity| !is_simulated(identity));
        let clock_mhz = board.map(|identity| f64::from(identity.clock_khz) / 1000.0);
        let rate = match (job, clock_mhz) {
            _ if self.units == 0 => 0.0,
            // Eight units cannot fill a large array, so its own cycle counts give its speed.
            (Job::Full, Some(mhz)) => {
                let cycles_a_second = mhz * 1e6 * self.profile.engines as f64;
                self.solutions as f64 / self.engine_cycles as f64 * cycles_a_second
            }
            _ => self.solutions as f64 / self.seconds,
        };
        let hash = board.map(|identity| format!("{:08x}", identity.design_hash));
        let mut shipped = manifest.bitstreams.values();
        let record = shipped.find(|record| Some(&record.stamp.design_hash) == hash.as_ref());
        let model = board.and_then(|identity| Board::with_number(identity.board));
        let is_benchmark = !matches!(job, Job::File(_));
        Row {
            device: self.profile.name.clone(),
            design: OURS,
            method: Some(MethodName::Coronal),
            supply: None,
            part: model.map(|model| model.part),
            engines: self.profile.engines as u32,
            clock_mhz,
            cells: record.map(|record| record.cells),
            pace: match is_benchmark {
                true => Pace::SolverEquivalents(rate / SOLUTIONS_PER_SECOND_PER_SE),
                false => Pace::SolutionsPerSecond(rate),
            },
            known: match (identity, board) {
                (Some(_), None) => Known::Simulated,
                _ => Known::Measured,
            },
        }
    }

    fn json(&self, mut row: Value) -> Value {
        row["units"] = json!(self.units);
        row["solutions"] = json!(self.solutions.to_string());
        row["engine_cycles"] = json!(self.profile.identity.map(|_| self.engine_cycles));
        row["seconds"] = json!(self.seconds);
        row
    }

    fn remark(&self, job: &Job) -> String {
        let mut remark = format!(
            "{}: {} solutions of {} units in {:.1} s",
            self.profile.name, self.solutions, self.units, self.seconds
        );
        if self.engine_cycles > 0 && self.solutions > 0 {
            let cycles = self.engine_cycles as f64;
            let each = cycles / self.solutions as f64;
            remark += &format!(", in {cycles} engine cycles, {each:.2} a solution");
            if matches!(job, Job::Full) && self.units == benchmark::units().len() as u64 {
                let speed = BENCHMARK_Q27_CYCLES as f64 / cycles;
                remark += &format!(": {speed:.2} SE for each engine at 100 MHz");
            }
        }
        remark
    }
}
