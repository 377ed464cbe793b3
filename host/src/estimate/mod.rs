//! How long a run would take, from a sample of its work.

mod fleet;
mod gateware;
mod summary;

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use queens_puzzle::estimate::{Interval, Probe};
use queens_puzzle::{colours, coronal, count_completions, join};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub use fleet::Fleet;
pub use gateware::Array;
pub use summary::{Estimate, Timing};

/// With fewer samples, Student's interval is too wide to be of use.
const FEWEST_SAMPLES: u64 = 8;
const MOST_SAMPLES: u64 = 5000;

/// Units differ a thousandfold, so fewer samples can miss the heavy ones or be ruled by one, and
/// their interval then misleads too.
const SOUND_SAMPLES: f64 = 30.0;
/// The widest margin, as a share of the estimate, that is good enough to plan by.
const SOUND_MARGIN: f64 = 0.25;

/// Roughly the seconds for a colour unit of N = 27, and its growth with N. They only decide how
/// much of a unit to time.
const COLOUR_UNIT_SECONDS: f64 = 0.5;
const COLOUR_UNIT_GROWTH: f64 = 3.3;
/// Slices share work, and so many together take up to twice their share of a unit's time.
const SLICES_TIMED: usize = 64;

/// The CPU's counter divides a unit into positions of this size, so a probe costs what it would
/// in a run.
const PROBE_QUEENS: u32 = 16;

/// A join unit this short owes much of its time to lists that a run would have kept from the
/// units before, so it is timed a second time.
const SHORT_UNIT: Duration = Duration::from_millis(500);

/// A join unit of the largest board takes about a minute. Given less time than this, the next
/// smaller board is sampled.
const LEAST_TIME_FOR_LARGEST: Duration = Duration::from_secs(300);

/// Near N = 27, each total is this times N times the one before.
const GROWTH: f64 = 0.39;

/// The means for taking samples.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// They all work at once, so that they slow each other as they would in a run.
    pub threads: usize,
    /// How long to go on starting samples, once there are enough for an interval.
    pub time: Duration,
    /// Chooses the samples.
    pub seed: u64,
}

/// A cost of the whole run.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// In seconds of one thread, or cycles of one engine.
    pub interval: Interval,
    /// The number of samples behind it.
    pub samples: usize,
    /// The smaller N that they were taken from, if not the run's own.
    pub scaled_from: Option<u8>,
    /// If the samples are too few to rely on, roughly the seconds that enough would take.
    pub seconds_needed: Option<f64>,
}

impl Cost {
    /// From samples of a population, which took so many seconds.
    fn of(values: &[f64], population: u64, seconds: f64) -> Self {
        let (interval, samples) = (Interval::of_mean(values), values.len() as f64);
        let margin = (interval.high - interval.mean) / interval.mean;
        let needed = SOUND_SAMPLES.max(samples * (margin / SOUND_MARGIN).powi(2));
        let needed = needed.min(population.min(MOST_SAMPLES) as f64);
        Self {
            interval,
            samples: values.len(),
            scaled_from: None,
            seconds_needed: (samples < needed).then(|| seconds * needed / samples),
        }
    }

    /// Supposes that a solution costs from half to twice what it does on the next smaller board.
    fn scaled_to(self, n: u8) -> Self {
        let mut interval = self.interval.map(|cost| cost * GROWTH * f64::from(n));
        interval.low /= 2.0;
        interval.high *= 2.0;
        Self {
            interval,
            scaled_from: Some(n - 1),
            ..self
        }
    }
}

fn seconds_for<Answer>(work: impl FnOnce() -> Answer) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

impl Sampler {
    /// The seconds that the join would take, summed over its threads.
    pub fn join_seconds(&self, n: u8, memory: usize) -> Result<Cost> {
        if n == join::MAX_N && self.time < LEAST_TIME_FOR_LARGEST {
            return Ok(self.join_seconds(n - 1, memory)?.scaled_to(n));
        }
        let (units, cancel) = (&join::Units::new(n)?, &AtomicBool::new(false));
        let measurer = || {
            let mut counter = join::Counter::new(n, memory)?;
            Ok(move |number| {
                let unit = units.get(self.random(number).random_range(0..units.count()));
                let unit = unit.expect("the index is below the count");
                let mut time =
                    || seconds_for(|| counter.count(&unit, join::Image::Original, cancel));
                let first = time();
                let is_short = first < SHORT_UNIT.as_secs_f64();
                units.count() as f64 * if is_short { time() } else { first }
            })
        };
        self.sample(units.count(), measurer)
    }

    /// The seconds that the colour product would take, summed over its threads.
    pub fn colours_seconds(&self, n: u8) -> Result<Cost> {
        let (units, cancel) = (&colours::Units::new(n)?, &AtomicBool::new(false));
        let each = COLOUR_UNIT_SECONDS * COLOUR_UNIT_GROWTH.powi(i32::from(n) - 27);
        let are_whole = n <= 27
            || each * FEWEST_SAMPLES as f64 <= self.time.as_secs_f64() * self.threads as f64;
        let measurer = || {
            let mut counter = colours::Counter::new();
            Ok(move |number| {
                let (mut work, mut random) = self.colours_unit(units, number);
                let mut stands_for = units.count() as f64;
                if !are_whole {
                    let masks = work.split().map(|slice| *slice.odd_rows().start());
                    let masks: Vec<u16> = masks.collect();
                    let runs: Vec<_> = masks.chunks(SLICES_TIMED).collect();
                    if let Some(run) = runs.choose(&mut random) {
                        work = work.within(run[0]..=run[run.len() - 1]);
                        stands_for *= runs.len() as f64;
                    }
                }
                stands_for * seconds_for(|| counter.count(&work, cancel))
            })
        };
        let mut cost = self.sample(units.count(), measurer)?;
        if !are_whole {
            cost.interval.low /= 2.0;
        }
        Ok(cost)
    }

    /// The choices of one sample, which are independent of every other's.
    fn random(&self, number: u64) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(number);
        random
    }

    fn colours_unit(&self, units: &colours::Units, number: u64) -> (colours::Slices, ChaCha8Rng) {
        let mut random = self.random(number);
        let unit = units.get(random.random_range(0..units.count()));
        (unit.expect("the index is below the count").slices(), random)
    }

    /// The seconds that the CPU would take for coronal units, summed over its threads.
    pub fn coronal_seconds(&self, units: &coronal::Units) -> Result<Cost> {
        self.probe(units, |probe| {
            seconds_for(|| count_completions(&probe.position))
        })
    }

    /// The sum over a coronal run of what `measure` gives for each part of it.
    fn probe(
        &self,
        units: &coronal::Units,
        measure: impl Fn(&Probe) -> f64 + Sync,
    ) -> Result<Cost> {
        let are_whole = u32::from(units.n()) <= PROBE_QUEENS;
        let value = |number| {
            let probe = Probe::draw(units, PROBE_QUEENS, self.seed, number);
            probe.map_or(0.0, |probe| probe.stands_for * measure(&probe))
        };
        self.sample(
            if are_whole {
                units.count()
            } else {
                MOST_SAMPLES
            },
            || Ok(&value),
        )
    }

    /// Gives each thread a measurer, and those the numbers from 0 on. No sample is cut short, as
    /// that would favour the quick ones.
    fn sample<Measurer: FnMut(u64) -> f64>(
        &self,
        population: u64,
        measurer: impl Fn() -> Result<Measurer> + Sync,
    ) -> Result<Cost> {
        let (start, next) = (Instant::now(), AtomicU64::new(0));
        let most = population.clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        let is_wanted =
            |&number: &u64| number < FEWEST_SAMPLES || number < most && start.elapsed() < self.time;
        let work = || -> Result<Vec<f64>> {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            Ok(numbers.take_while(is_wanted).map(measurer()?).collect())
        };
        let mut values = Vec::new();
        std::thread::scope(|scope| {
            let threads =
                (0..self.threads).map(|_| std::thread::Builder::new().spawn_scoped(scope, work));
            for thread in threads.collect::<Result<Vec<_>, _>>()? {
                values.extend(thread.join().expect("no sample panics")?);
            }
            anyhow::Ok(())
        })?;
        Ok(Cost::of(&values, population, start.elapsed().as_secs_f64()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::published_total;

    #[test]
    fn samples_are_too_few_if_they_are_under_thirty_or_ruled_by_one() {
        let needed = |values: &[f64], population| Cost::of(values, population, 8.0).seconds_needed;
        assert_eq!(needed(&[1.0; 8], 1000), Some(30.0));
        assert_eq!(needed(&[1.0; 8], 8), None);
        let mut values = [1.0; 40];
        assert_eq!(needed(&values, 1000), None);
        values[0] = 50.0;
        assert!(needed(&values, 1000).unwrap() > 100.0);
    }

    #[test]
    fn scaling_follows_the_totals_and_widens_the_interval() {
        let total = |n| published_total(n).unwrap() as f64;
        let cost = Cost::of(&[total(25); 2], 2, 1.0);
        let Interval { mean, low, high } = cost.scaled_to(26).interval;
        assert!((mean / total(26) - 1.0).abs() < 0.01);
        assert_eq!([low, high], [mean / 2.0, mean * 2.0]);
    }
}
