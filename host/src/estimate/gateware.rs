//! The time that gateware would take: cycles from the engine's model, at each device's speed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use queens_protocol::layout::{CRC_BYTES, RESULT_BYTES, unit_bytes};
use queens_puzzle::estimate::Interval;
use queens_puzzle::{Position, coronal};

use super::{Cost, Sampler};
use crate::board::{Board, Pll, side_for};
use crate::device::{Profile, Work, is_simulated, masks};
use crate::failure::bad_input;
use crate::farm::{Counted, Demand, Farm, Roster};
use crate::method::MethodName;
use crate::performance::comparison::Known;
use crate::toolchain::manifest::Manifest;

/// With the start bit and the stop bit.
const BITS_PER_BYTE: usize = 10;

/// An empty board of this side outlasts its frame, yet takes a slow simulator only seconds.
const TIMING_SIDE: u8 = 9;

/// The engines of one board or simulator.
#[derive(Clone, Debug)]
pub struct Array {
    /// The board's or the device's.
    pub name: String,
    /// The side of the largest position that it takes.
    pub side: u8,
    /// The number in use.
    pub engines: usize,
    /// The cycles that each runs in a second of real time.
    pub hertz: f64,
    /// How that is known.
    pub known: Known,
    baud: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
#[error("the simulators are timed")]
struct Timed;

impl Array {
    /// The shipped design, or else the one that the board's description aims at.
    pub fn of_board(board: &Board) -> Result<Self> {
        let manifest = Manifest::shipped()?;
        let (design, known) = match manifest.shipped_for(board, MethodName::Coronal) {
            Some(record) => (record.stamp.choice(), Known::Routed),
            None => (board.design(MethodName::Coronal)?, Known::Estimated),
        };
        Ok(Self {
            name: board.name.clone(),
            side: side_for(design.max_n)?,
            engines: design.engines.into(),
            hertz: f64::from(Pll::at_most(board, design.clock_mhz)?.khz()) * 1e3,
            known,
            baud: Some(design.baud),
        })
    }

    /// Greets each device but the CPU. Simulators have no fixed clock, so they run for a `time`.
    pub fn of_devices(roster: &Roster, demand: &Demand, time: Duration) -> Result<Vec<Self>> {
        let mut roster = roster.clone();
        roster.entries.retain(|entry| !entry.is_cpu());
        if roster.entries.is_empty() {
            return Ok(Vec::new());
        }
        let mut farm = Farm::open(&roster, demand)?;
        let profiles = farm.wait_until_ready()?;
        let mut arrays: Vec<Self> = profiles.into_iter().filter_map(Self::of_profile).collect();
        time_simulators(&mut farm, &mut arrays, time)?;
        Ok(arrays)
    }

    /// The seconds for a run of so many units and engine cycles, or for its bytes on the link if
    /// those take longer.
    pub fn seconds(&self, units: u64, cycles: Interval) -> Interval {
        let bits = (unit_bytes(self.side).max(RESULT_BYTES) + CRC_BYTES) * BITS_PER_BYTE;
        let each = self.baud.map_or(0.0, |baud| bits as f64 / f64::from(baud));
        let engines = units.min(self.engines as u64) as f64;
        cycles.map(|cycles| (cycles / engines / self.hertz).max(each * units as f64))
    }

    fn of_profile(profile: Profile) -> Option<Self> {
        let identity = profile.identity?;
        let (known, model) = match is_simulated(&identity) {
            true => (Known::Simulated, None),
            false => (Known::Routed, Board::with_number(identity.board)),
        };
        Some(Self {
            name: profile.name,
            side: identity.side,
            engines: profile.engines,
            hertz: f64::from(identity.clock_khz) * 1e3,
            known,
            baud: model.and_then(|model| Some(model.design(MethodName::Coronal).ok()?.baud)),
        })
    }
}

fn time_simulators(farm: &mut Farm, arrays: &mut [Array], time: Duration) -> Result<()> {
    let side = arrays
        .iter()
        .map(|array| array.side)
        .fold(TIMING_SIDE, u8::min);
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
    let work = Work::Position(Position::empty(side)?);
    match farm.stream(std::iter::repeat(work), None, record) {
        Err(error) if !error.is::<Timed>() => Err(error),
        _ => Ok(()),
    }
}

impl Sampler {
    /// The cycles that the array's engines would take for these units, in all.
    pub fn engine_cycles(&self, units: &coronal::Units, array: &Array) -> Result<Cost> {
        let (n, rings) = (units.n(), units.rings());
        if n - 2 * rings > array.side {
            return Err(bad_input(format!(
                "N = {n} is too large for {}: with {rings} of 2 rings, it counts up to N = {}",
                array.name,
                array.side + 2 * rings
            )));
        }
        self.probe(units, |probe| {
            let position = probe.position;
            let masks = masks(&position, array.side).expect("the side fits");
            let search = queens_sim::model::search(array.side, masks);
            // The pipeline fills and drains once for a unit, not for each part of it.
            match position == probe.unit.position() {
                true => search.cycles as f64,
                false => search.steps as f64,
            }
        })
    }
}
