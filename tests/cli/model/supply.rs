//! A power supply that gives way under load.

use std::time::Duration;

use queens_protocol::UnitResult;

/// The board's capacitors carry it through shorter units.
const SHORTEST_LOAD_MILLISECONDS: u64 = 20;

/// How a modelled board browns out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// It restarts.
    Restart,
    /// The units in progress fail their own checks.
    FailedChecks,
    /// The units in progress are counted as zero.
    Zeros,
}

#[derive(Clone, Copy)]
pub(super) struct Supply {
    pub most_busy: u8,
    pub symptom: Symptom,
}

impl Supply {
    /// Spoils the results in progress if too many engines work, and tells whether to restart.
    pub fn restarts(self, engines: &mut [Option<(Duration, UnitResult)>], clock_khz: u32) -> bool {
        let shortest = SHORTEST_LOAD_MILLISECONDS * u64::from(clock_khz);
        let results = engines.iter().flatten().map(|(_, result)| result);
        if results.filter(|result| result.cycles >= shortest).count() <= self.most_busy.into() {
            return false;
        }
        for (_, result) in engines.iter_mut().flatten() {
            result.count = (self.symptom == Symptom::Zeros).then_some(0);
        }
        self.symptom == Symptom::Restart
    }
}
