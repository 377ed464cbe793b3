//! One table across FPGA models, attached devices and Q27's published hardware.

mod chart;
mod output;

pub use output::Output;
use serde::Serialize;

use super::speed::{SOLUTIONS_PER_SECOND_PER_SE, solver_equivalents};
use crate::board::catalogue;
use crate::ledger::published_total;
use crate::toolchain::manifest::{Manifest, Stamp};

/// How a row's figures are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Known {
    /// Timed here, on real hardware.
    Measured,
    /// Timed here, at the speed of a simulator.
    Simulated,
    /// From a build that meets timing, and cycles counted in simulation.
    Routed,
    /// From area figures, with a clock that no build has met.
    Estimated,
    /// From Q27's README.
    Published,
}

/// One device.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// A board, a port or `cpu`.
    pub device: String,
    /// `queens` or `Q27`.
    pub design: &'static str,
    /// The chip.
    pub part: Option<String>,
    /// Engines, solver slices or threads.
    pub engines: u32,
    /// Their clock.
    pub clock_mhz: Option<f64>,
    /// Lookup tables in use.
    pub cells: Option<u32>,
    /// Completions a second.
    pub solutions_per_second: f64,
    /// Unknown for work other than the benchmark.
    pub solver_equivalents: Option<f64>,
    /// How the figures are known.
    pub known: Known,
}

/// Q27's README gives these for single chips: board, part, solver slices and megahertz.
const Q27_PUBLISHED: [(&str, &str, u32, f64); 5] = [
    ("VC707", "XC7VX485T-2", 325, 250.0),
    ("KC705", "XC7K325T-2", 250, 284.4),
    ("DE4", "EP4SGX230KF40C2", 125, 250.0),
    ("ML605", "XC6VLX240T-1", 127, 171.4),
    ("SDRC4, one chip", "XC4VLX160-10", 90, 128.0),
];

/// Board, part, solver slices, megahertz, cells, and how those are known.
type Rebuilt = (&'static str, &'static str, u32, f64, Option<u32>, Known);

/// Q27's VHDL through Yosys 0.69 and nextpnr 0.11. Only on the HX8K was the whole array routed;
/// the others have as many slices as fit by area, at the clock of a smaller build.
const Q27_REBUILT: [Rebuilt; 3] = [
    (
        "ulx3s-25f",
        "LFE5U-25F-6BG381C",
        16,
        109.0,
        Some(16 * 1499),
        Known::Estimated,
    ),
    (
        "hx8k-breakout",
        "iCE40HX8K-CT256",
        4,
        71.7,
        None,
        Known::Routed,
    ),
    (
        "icebreaker",
        "iCE40UP5K-SG48",
        3,
        31.5,
        None,
        Known::Estimated,
    ),
];

/// The supported boards that have been built, then Q27's devices.
pub fn models(manifest: &Manifest) -> Vec<Row> {
    let mut rows = Vec::new();
    for board in catalogue() {
        let ours = |stamp: &Stamp, cells, known| {
            let speed = solver_equivalents(stamp.engines, stamp.clock_mhz);
            let model = (
                &*board.name,
                &*board.part,
                stamp.engines.into(),
                stamp.clock_mhz,
            );
            Row::of_model("queens", model, speed, Some(cells), known)
        };
        let record = manifest.bitstreams.get(&board.name);
        rows.extend(record.map(|record| ours(&record.stamp, record.cells, Known::Routed)));
        let estimate = manifest.estimates.get(&board.name);
        rows.extend(estimate.map(|area| ours(&area.stamp, area.cells, Known::Estimated)));
    }
    let q27 = |model: (&str, &str, u32, f64), cells, known| {
        Row::of_model(
            "Q27",
            model,
            f64::from(model.2) * model.3 / 100.0,
            cells,
            known,
        )
    };
    rows.extend(Q27_PUBLISHED.map(|model| q27(model, None, Known::Published)));
    rows.extend(Q27_REBUILT.map(|(name, part, slices, mhz, cells, known)| {
        q27((name, part, slices, mhz), cells, known)
    }));
    rows
}

impl Row {
    fn of_model(
        design: &'static str,
        (device, part, engines, clock_mhz): (&str, &str, u32, f64),
        solver_equivalents: f64,
        cells: Option<u32>,
        known: Known,
    ) -> Self {
        Self {
            device: device.to_owned(),
            design,
            part: Some(part.to_owned()),
            engines,
            clock_mhz: Some(clock_mhz),
            cells,
            solutions_per_second: solver_equivalents * SOLUTIONS_PER_SECOND_PER_SE,
            solver_equivalents: Some(solver_equivalents),
            known,
        }
    }

    fn per_thousand_cells(&self) -> Option<f64> {
        Some(self.solver_equivalents? * 1000.0 / f64::from(self.cells?))
    }

    /// The time for a whole count, if a solution cost what it does at N = 27.
    fn seconds_for(&self, n: u8) -> Option<f64> {
        // Symmetry leaves an eighth of the solutions to find.
        let seconds = solutions(n) / 8.0 / self.solutions_per_second;
        self.solver_equivalents
            .and(seconds.is_finite().then_some(seconds))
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
    fn q27_comes_out_as_it_rates_itself() {
        let rows = models(&Manifest::shipped().unwrap());
        let published = rows.iter().filter(|row| row.known == Known::Published);
        let speeds: Vec<_> = published
            .map(|row| row.solver_equivalents.unwrap() as u32)
            .collect();
        assert_eq!(speeds, [812, 711, 312, 217, 460 / 4]);
    }

    #[test]
    fn the_time_for_27_is_near_what_q27_took() {
        // Its whole farm had 14,764 SE by the end, and ran for slightly more than a year.
        let farm = Row::of_model("Q27", ("", "", 1, 1.0), 14_764.0, None, Known::Published);
        let days = farm.seconds_for(27).unwrap() / 86_400.0;
        assert!((180.0..380.0).contains(&days), "{days}");
        assert!((10.8..11.1).contains(&(solutions(28) / solutions(27))));
    }
}
