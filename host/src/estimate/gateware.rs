//! The time that gateware would take: cycles from the engine's model, at each device's speed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use queens_protocol::colours::Command;
use queens_protocol::layout::{CRC_BYTES, RESULT_BYTES, unit_bytes};
use queens_puzzle::estimate::Interval;
use queens_puzzle::{Position, colours, coronal};
use queens_sim::colours::{Arrangement, STATION_CYCLES};
use rand::seq::IteratorRandom;

use super::{Cost, MOST_SAMPLES, Sampler};
use crate::board::{Board, Pll, side_for};
use crate::device::{Kind, Profile, Work, is_simulated, masks, slices};
use crate::failure::bad_input;
use crate::farm::{Counted, Farm};
use crate::method::{Capacity, MethodName};
use crate::output::remark;
use crate::performance::comparison::Known;
use crate::performance::supply::Supply;
use crate::plan::{Method, Plan};
use crate::toolchain::manifest::Manifest;

/// With the start bit and the stop bit.
const BITS_PER_BYTE: usize = 10;

/// A unit of a board of this side outlasts its frame, yet takes a slow simulator only seconds.
const TIMING_SIDE: u8 = 9;

/// The engines of one board or simulator, or of several boards of one model.
#[derive(Clone, Debug)]
pub struct Array {
    /// The board's or the device's.
    pub name: String,
    /// The number of boards.
    pub copies: u32,
    /// The work that it takes.
    pub capacity: Capacity,
    /// The number in use on each.
    pub engines: usize,
    /// The cycles that each runs in a second of real time.
    pub hertz: f64,
    /// How that is known.
    pub known: Known,
    /// What each may draw.
    pub supply: Option<Supply>,
    baud: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
#[error("the simulators are timed")]
struct Timed;

impl Array {
    /// The design that the board's description aims at, which a user's copy may have changed. If
    /// that needs rebuilding for N, it is the design after that, with a remark.
    pub fn of_board(board: &Board, method: MethodName, copies: u32, n: u8) -> Result<Self> {
        let manifest = Manifest::shipped()?;
        let mut design = board.design(method)?;
        if let Some(wider) = design.widened_to(n) {
            let (name, engines) = (&board.name, wider.engines);
            remark(format!(
                "{name} is taken as rebuilt with --method colours --max-n {n} --engines {engines}"
            ));
            design = wider;
        }
        let record = manifest.shipped_as(board, &design);
        let known = record.map_or(Known::Estimated, |_| Known::Routed);
        let size = match method {
            MethodName::Coronal => side_for(design.max_n)?,
            _ => design.max_n,
        };
        Ok(Self {
            name: board.name.clone(),
            copies,
            capacity: Capacity { method, size },
            engines: design.engines.into(),
            hertz: f64::from(Pll::at_most(board, design.clock_mhz)?.khz()) * 1e3,
            known,
            supply: record.and_then(|record| Supply::of(board, record.cells, design.clock_mhz)),
            baud: Some(design.baud),
        })
    }

    /// The devices that are ready. Simulators have no fixed clock, so they run for a `time`.
    pub fn of_farm(mut farm: Farm, time: Duration) -> Result<Vec<Self>> {
        let profiles = farm.wait_until_ready()?;
        let mut arrays: Vec<Self> = profiles.into_iter().filter_map(Self::of_profile).collect();
        time_simulators(&mut farm, &mut arrays, time)?;
        Ok(arrays)
    }

    /// Refuses a run that is too large for the engines.
    pub fn check(&self, n: u8, method: Method) -> Result<()> {
        let (name, size) = (&self.name, self.capacity.size);
        let limit = match method {
            _ if self.capacity.covers(method.capacity(n)) => return Ok(()),
            Method::Coronal { rings } => {
                format!(
                    "with {rings} of 2 rings, it counts up to N = {}",
                    size + 2 * rings
                )
            }
            _ => format!(
                "its {} design counts up to N = {size}",
                self.capacity.method
            ),
        };
        Err(bad_input(format!(
            "N = {n} is too large for {name}: {limit}"
        )))
    }

    /// The seconds for a run of so many engine cycles, or for its bytes on the links if those take
    /// longer.
    pub fn seconds(&self, plan: &Plan, cycles: Interval) -> Interval {
        let (units, copies) = (plan.unit_count(), u64::from(self.copies));
        let bytes = match plan.unit(0).map(Work::from) {
            Some(Work::Colours(unit)) => {
                let (sequence, engine, tag, slices) = (0, None, 0, slices(&unit));
                Command::Unit {
                    sequence,
                    engine,
                    tag,
                    slices,
                }
                .encode()
                .len()
            }
            _ => unit_bytes(self.capacity.size) + CRC_BYTES,
        };
        let bits = bytes.max(RESULT_BYTES + CRC_BYTES) * BITS_PER_BYTE;
        let each = self.baud.map_or(0.0, |baud| bits as f64 / f64::from(baud));
        let engines = units.min(copies * self.engines as u64) as f64;
        let link = each * units.div_ceil(copies) as f64;
        cycles.map(|cycles| (cycles / engines / self.hertz).max(link))
    }

    fn of_profile(profile: Profile) -> Option<Self> {
        let (Some(identity), Kind::Gateware(capacity)) = (profile.identity, profile.kind) else {
            return None;
        };
        let (known, model) = match is_simulated(&identity) {
            true => (Known::Simulated, None),
            false => (Known::Routed, Board::with_number(identity.board)),
        };
        Some(Self {
            name: profile.name,
            copies: 1,
            capacity,
            engines: profile.engines,
            hertz: f64::from(identity.clock_khz) * 1e3,
            known,
            supply: None,
            baud: model.and_then(|model| Some(model.design(capacity.method).ok()?.baud)),
        })
    }
}

fn time_simulators(farm: &mut Farm, arrays: &mut [Array], time: Duration) -> Result<()> {
    let side = arrays
        .iter()
        .map(|array| array.capacity.size)
        .fold(TIMING_SIDE, u8::min);
    let work = match arrays.first().map(|array| array.capacity.method) {
        Some(MethodName::Colours) => Work::Colours(colours::Slices::unit(side, 0b11, 0b110)?),
        _ => Work::Position(Position::empty(side)?),
    };
    let mut simulators: BTreeMap<String, (&mut Array, u64)> = arrays
        .iter_mut()
        .filter(|array| array.known == Known::Simulated)
        .map(|array| (array.name.clone(), (array, 0)))
        .collect();
    if simulators.is_empty() {
        return Ok(());
    }
    let start = Instant::now();
    let record = |counted: Counted| {
        if let Some((array, cycles)) = simulators.get_mut(&counted.source.device) {
            *cycles += counted.cycles;
            array.hertz = *cycles as f64 / array.engines as f64 / start.elapsed().as_secs_f64();
        }
        match start.elapsed() >= time && simulators.values().all(|&(_, cycles)| cycles > 0) {
            true => Err(Timed.into()),
            false => Ok(()),
        }
    };
    match farm.stream(std::iter::repeat(work), None, record) {
        Err(error) if !error.is::<Timed>() => Err(error),
        _ => Ok(()),
    }
}

impl Sampler {
    /// The cycles that the array's engines would take for a run, in all.
    pub fn engine_cycles(&self, plan: &Plan, array: &Array) -> Result<Cost> {
        array.check(plan.n(), plan.method())?;
        match plan.coronal_units() {
            Some(units) => self.coronal_cycles(units, array.capacity.size),
            None => self.colours_cycles(&colours::Units::new(plan.n())?),
        }
    }

    /// A random slice of a random unit stands for all the unit's slices.
    fn colours_cycles(&self, units: &colours::Units) -> Result<Cost> {
        let cycles = |number| {
            let (unit, mut random) = self.colours_unit(units, number);
            let cycles = match unit.split().choose(&mut random) {
                Some(slice) => {
                    let (_, cycles) = Arrangement::BUILT.slice_in_its_unit(&slices(&slice));
                    cycles * unit.split().count() as f64
                }
                None => (queens_sim::colours::cycles(&slices(&unit)) + STATION_CYCLES) as f64,
            };
            units.count() as f64 * cycles
        };
        self.sample(MOST_SAMPLES, || Ok(&cycles))
    }

    fn coronal_cycles(&self, units: &coronal::Units, side: u8) -> Result<Cost> {
        self.probe(units, |probe| {
            let position = probe.position;
            let masks = masks(&position, side).expect("the side fits");
            let search = queens_sim::model::search(side, masks);
            // The pipeline fills and drains once for a unit, not for each part of it.
            match position == probe.unit.position() {
                true => search.cycles as f64,
                false => search.steps as f64,
            }
        })
    }
}
