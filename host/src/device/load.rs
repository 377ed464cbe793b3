//! The load test: how many engines can a board keep busy, and still count correctly?
//!
//! A full array may draw more than a board's regulator or its USB port gives. Known answers do not
//! show that, since they leave most engines idle.

use std::sync::Arc;
use std::time::Duration;

use queens_protocol::Identity;
use queens_puzzle::colours::Slices;
use queens_puzzle::{Position, count_completions, single};

use super::work::{CYCLES_PER_COMPLETION, rough_slice_cycles};
use super::{
    Capacity, Clock, Connector, Cpu, Device, Event, Fault, Gateware, LinkSettings, Order, Work,
    is_simulated,
};
use crate::method::MethodName;

/// How long the engines of a real board are kept busy in each step.
const STEP: Duration = Duration::from_secs(3);
/// A job outlasts the frames of all engines: one takes 3 ms at 115,200 baud.
const SECONDS_FOR_EACH_ENGINE: f64 = 0.006;
const SHORTEST_JOB_SECONDS: f64 = 0.1;
const SIMULATED_CYCLES_FOR_EACH_ENGINE: f64 = 6_000.0;
/// Jobs take a second or so, and a real board that answers none for this long has hung.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// After a failure, a board may need time to return and to have its design loaded.
const MOST_LOSSES: u32 = 6;

/// One step of a load test.
#[derive(Clone, Debug)]
pub struct LoadStep {
    /// The engines that were kept busy.
    pub engines: u8,
    /// What went wrong, if anything did.
    pub fault: Option<Fault>,
}

/// The outcome of a load test.
#[derive(Clone, Debug)]
pub struct Sustained {
    /// The board's greeting.
    pub identity: Identity,
    /// The most engines that passed.
    pub engines: u8,
    /// The engines that it has, or the cap on them.
    pub offered: u8,
    /// What went wrong with one more.
    pub fault: Option<Fault>,
}

struct Bench {
    device: Gateware,
    clock: Clock,
    jobs: u64,
    /// Whether the last step failed, so that the board may be away for a while.
    is_shaken: bool,
}

/// Raises the busy engines by quarters, and after a failure halves the gap until it is closed.
///
/// Each step begins with the known answers, which must all pass. The board is left tested at the
/// number that it sustains. A connector that reloads lets it recover from losing its design.
pub fn load_test(
    connector: Box<dyn Connector>,
    settings: LinkSettings,
    clock: Clock,
    mut on_step: impl FnMut(&LoadStep),
) -> Result<Sustained, Fault> {
    let mut bench = Bench {
        device: Gateware::new(connector, settings, clock.clone()),
        clock,
        jobs: 0,
        is_shaken: false,
    };
    let identity = bench.prove(1).flatten()?;
    let offered = identity
        .engines
        .min(settings.active_engines.unwrap_or(u8::MAX));
    let work = busy_work(&identity, offered)?;
    let count = Cpu::new(Arc::default(), None).count(&work);
    let time = if is_simulated(&identity) {
        Duration::ZERO
    } else {
        STEP
    };
    let (mut passed, mut failed, mut engines) = (0, None::<(u8, Fault)>, 1);
    loop {
        let proven = if passed == 0 {
            Ok(identity)
        } else {
            bench.prove(engines)?
        };
        let fault = proven
            .and_then(|_| bench.strain(engines, &work, count, time))
            .err();
        bench.is_shaken = fault.is_some();
        on_step(&LoadStep {
            engines,
            fault: fault.clone(),
        });
        match fault {
            None => passed = engines,
            Some(fault) if passed == 0 => return Err(fault),
            Some(fault) => failed = Some((engines, fault)),
        }
        engines = match &failed {
            Some((too_many, _)) => passed.midpoint(*too_many),
            None => offered.min(passed + offered.div_ceil(4)),
        };
        if engines == passed {
            if bench.is_shaken {
                bench.prove(engines).flatten()?;
            }
            return Ok(Sustained {
                identity,
                engines,
                offered,
                fault: failed.map(|(_, fault)| fault),
            });
        }
    }
}

impl Bench {
    fn poll(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.device.poll(&mut events);
        events
    }

    /// Links afresh with so many engines, and waits for their known answers. The inner error
    /// is a loss during those, and the outer one a board that is wrong or gone.
    fn prove(&mut self, engines: u8) -> Result<Result<Identity, Fault>, Fault> {
        for order in [Order::Suspend, Order::Limit(engines), Order::Resume] {
            self.device.order(order);
        }
        let (mut losses, mut is_testing) = (0, false);
        loop {
            for event in self.poll() {
                match event {
                    Event::Ready(profile) => return Ok(profile.identity.ok_or(Fault::Nonsense)),
                    Event::Testing { .. } => is_testing = true,
                    Event::Lost(fault) if is_testing && fault.may_be_overload() => {
                        return Ok(Err(fault));
                    }
                    Event::Lost(fault)
                        if fault.is_final() || !self.is_shaken || losses == MOST_LOSSES =>
                    {
                        return Err(fault);
                    }
                    Event::Lost(_) => losses += 1,
                    _ => {}
                }
            }
        }
    }

    /// Gives each engine a job and the next, until the time is up, and checks every count.
    fn strain(
        &mut self,
        engines: u8,
        work: &Work,
        count: Option<u64>,
        time: Duration,
    ) -> Result<(), Fault> {
        let (start, mut out) = (self.clock.now(), 0);
        let (mut wanted, mut last_answer) = (2 * usize::from(engines), start);
        while out + wanted > 0 {
            for _ in 0..std::mem::take(&mut wanted) {
                (self.jobs, out) = (self.jobs + 1, out + 1);
                let (job, work) = (self.jobs, work.image(self.jobs));
                self.device.order(Order::Count { job, work });
            }
            for event in self.poll() {
                match event {
                    Event::Lost(fault) => return Err(fault),
                    Event::Answer(answer) if answer.count != count => {
                        return Err(Fault::WrongAnswer {
                            engine: answer.engine,
                            expected: count.unwrap_or(0),
                            answered: answer.count,
                        });
                    }
                    Event::Answer(_) => {
                        (out, last_answer) = (out - 1, self.clock.now());
                        wanted += usize::from(last_answer < start + time);
                    }
                    _ => {}
                }
            }
            if !time.is_zero() && self.clock.now() >= last_answer + LONGEST_WAIT {
                return Err(Fault::Stuck);
            }
        }
        Ok(())
    }
}

/// A job like a real run's, which is long enough for the link to keep so many engines busy.
fn busy_work(identity: &Identity, engines: u8) -> Result<Work, Fault> {
    let seconds = SHORTEST_JOB_SECONDS.max(SECONDS_FOR_EACH_ENGINE * f64::from(engines));
    let cycles = match is_simulated(identity) {
        true => SIMULATED_CYCLES_FOR_EACH_ENGINE * f64::from(engines),
        false => seconds * f64::from(identity.clock_khz) * 1e3,
    };
    let Capacity { method, size } = Capacity::of_greeting(identity)?;
    let work = match method {
        MethodName::Colours => busy_slices(size, cycles).map(Work::from),
        _ => busy_position(size, cycles).map(Work::from),
    };
    work.ok_or(Fault::Nonsense)
}

/// A run of slices, of the largest N of which it can hold several.
fn busy_slices(max_n: u8, cycles: f64) -> Option<Slices> {
    let n = (1..=max_n).rfind(|&n| n <= 12 || 4.0 * rough_slice_cycles(n) <= cycles)?;
    let alternate_lines = 0x5555 & ((1 << n.div_ceil(2)) - 1);
    let unit = Slices::unit(n, alternate_lines, alternate_lines).ok()?;
    let length = (cycles / rough_slice_cycles(n)).ceil() as usize;
    let masks: Vec<_> = unit
        .split()
        .map(|slice| *slice.odd_rows().start())
        .collect();
    // The slices at either end are lopsided, and quick.
    let middle = &masks[masks.len().saturating_sub(length) / 2..];
    Some(unit.within(*middle.first()?..=*middle.iter().take(length).next_back()?))
}

/// A solution with more and more of its queens taken away, from the middle outwards.
fn busy_position(side: u8, cycles: f64) -> Option<Position> {
    let solution = single::search(side.into(), 0).ok()?.unwrap_or_default();
    let mut queens: Vec<_> = (0..)
        .zip(solution.into_iter().map(|column| column as u8))
        .collect();
    queens.sort_by_key(|&(row, _): &(u8, u8)| (2 * row + 1).abs_diff(side));
    let empty = Position::empty(side).ok()?;
    let without = |taken: usize| {
        let mut left = queens[taken..].iter();
        left.try_fold(empty, |position, &(row, column)| {
            position.place(row, column)
        })
    };
    let is_long =
        |position: &Position| CYCLES_PER_COMPLETION * count_completions(position) as f64 >= cycles;
    (0..queens.len())
        .filter_map(without)
        .find(is_long)
        .or(Some(empty))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::{masks, slices};

    #[test]
    fn the_jobs_last_about_as_long_as_planned_on_the_real_engines() {
        for planned in [50_000, 1_000_000] {
            let position = masks(&busy_position(23, planned as f64).unwrap(), 23).unwrap();
            let run = slices(&busy_slices(29, planned as f64).unwrap());
            let cycles = [
                queens_sim::model::search(23, position).cycles,
                queens_sim::colours::cycles(&run),
            ];
            let is_near = |cycles| (planned / 2..planned * 20).contains(cycles);
            assert!(cycles.iter().all(is_near), "{cycles:?} for {planned}");
        }
    }
}
