//! The star counter beside the list counter and the join.
//!
//! `cargo bench -p queens-puzzle --bench colours -- COMMAND`, where the command is one of:
//!
//! - `days N STARS [UNITS]`: core-days from so many stars of units, and the ratio to the list counter
//!   from one unit each of so many of them
//! - `paths N STARS`: the second path's time against the first's
//! - `threads N STARS`: two threads against one, by the wall clock
//! - `join N`: a whole board by colours and by the join
//!
//! Only a share of each star's searches is run. Times are the thread's own, where Linux keeps them.

use std::collections::BTreeMap;
use std::error::Error;
use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use queens_puzzle::colours::{Counter, Path, STAR_UNITS, Slices, StarCounter, StarOrder, Units};
use queens_puzzle::estimate::Interval;
use queens_puzzle::join;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

static NEVER: AtomicBool = AtomicBool::new(false);

const DAY: f64 = 86_400.0;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // Yielding brings the kernel's account up to date.
    std::thread::yield_now();
    let account = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let running = account
        .split(' ')
        .next()
        .and_then(|field| field.parse().ok());
    running.map_or_else(|| START.elapsed(), Duration::from_nanos)
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = clock();
    work();
    (clock() - start).as_secs_f64()
}

fn star(order: &StarOrder, number: u64) -> Vec<Slices> {
    let units = order
        .star(number * STAR_UNITS)
        .filter_map(|position| order.get(position));
    units.map(|unit| unit.slices()).collect()
}

/// Times stars by some tens of milliseconds' worth of their searches.
struct Sampler {
    counter: StarCounter,
    one_in: NonZeroU32,
}

impl Sampler {
    /// It counts a little first, since a thread's first searches wait for their memory.
    fn new(order: &StarOrder) -> Self {
        let one_in = 2.7f64.powi(i32::from(order.units().n()) - 22).min(5000.0) as u32;
        let mut sampler = Self {
            counter: StarCounter::new(),
            one_in: NonZeroU32::new(one_in).unwrap_or(NonZeroU32::MIN),
        };
        (1..=8).for_each(|number| _ = sampler.time(&star(order, number), Path::First, 0));
        sampler
    }

    /// The seconds for a mean unit of a star.
    fn time(&mut self, star: &[Slices], path: Path, random: u32) -> f64 {
        let time = self
            .counter
            .time(star, path, (self.one_in, random), clock, &NEVER);
        time.unwrap_or_default().as_secs_f64() / star.len().max(1) as f64
    }
}

/// The stars of each class, which is the size of the masks. Class 0 has those of all the rare ones.
fn classes(order: &StarOrder, stars: u64) -> BTreeMap<u32, Vec<u64>> {
    let mut classes = BTreeMap::<u32, Vec<u64>>::new();
    for (number, unit) in
        (0..stars).zip((0..stars).filter_map(|number| order.get(number * STAR_UNITS)))
    {
        classes
            .entry(unit.slices().even_rows().count_ones())
            .or_default()
            .push(number);
    }
    let rare = classes.extract_if(.., |&class, members| {
        class == 0 || (members.len() as u64) < stars / 50
    });
    let rare: Vec<u64> = rare.flat_map(|(_, members)| members).collect();
    classes.extend((!rare.is_empty()).then_some((0, rare)));
    classes
}

/// A sum of independent estimates, with the squares of their margins.
#[derive(Clone, Copy, Default)]
struct Sum(f64, f64);

impl Sum {
    fn add(&mut self, weight: f64, values: &[f64]) -> f64 {
        let interval = Interval::of_mean(values);
        self.0 += weight * interval.mean;
        self.1 += (weight * (interval.high - interval.mean)).powi(2);
        interval.mean
    }
}

fn days(order: &StarOrder, samples: usize, compared: usize) {
    let (units, mut random) = (order.units(), ChaCha8Rng::seed_from_u64(1));
    let stars = units.count().div_ceil(STAR_UNITS);
    let (mut sampler, mut lists) = (Sampler::new(order), Counter::new());
    let [mut all, mut by_stars, mut by_lists, mut surplus] = [Sum::default(); 4];
    let mut pairs = Vec::new();
    for (class, mut members) in classes(order, stars) {
        let share = members.len() as f64 / stars as f64;
        let part = |number: usize| ((number as f64 * share) as usize).max(number.min(4));
        let (mut times, mut beside) = (Vec::new(), Vec::new());
        for &mut number in members.partial_shuffle(&mut random, part(samples)).0 {
            let star = star(order, number);
            times.push(sampler.time(&star, Path::First, random.random()));
            let unit = star
                .choose(&mut random)
                .filter(|_| beside.len() < part(compared));
            beside.extend(unit.map(|unit| seconds(|| _ = lists.count(unit, &NEVER))));
        }
        let weight = share * units.count() as f64 / DAY;
        print!(
            "  a = {class}: {:.1} % of units, {:.4} s",
            100.0 * share,
            all.add(weight, &times)
        );
        if compared > 0 {
            let ratio =
                by_lists.add(weight, &beside) / by_stars.add(weight, &times[..beside.len()]);
            print!(", {ratio:.2} x the lists");
            pairs.push((weight, times, beside));
        }
        println!();
    }
    println!(
        "N = {}: {:.2} +- {:.2} core-days",
        units.n(),
        all.0,
        all.1.sqrt()
    );
    if compared > 0 {
        let ratio = by_lists.0 / by_stars.0;
        for (weight, times, beside) in pairs {
            let gaps = beside
                .iter()
                .zip(times)
                .map(|(lists, stars)| lists - ratio * stars);
            surplus.add(weight, &gaps.collect::<Vec<_>>());
        }
        let (margin, days) = (surplus.1.sqrt() / by_stars.0, by_lists.0);
        println!(
            "  {ratio:.2} +- {margin:.2} x the lists, which take {days:.1} +- {:.1}",
            by_lists.1.sqrt()
        );
    }
}

fn paths(order: &StarOrder, stars: u64) {
    let mut sampler = Sampler::new(order);
    let (first, more): (Vec<f64>, Vec<f64>) = (1..=stars)
        .map(|number| {
            let [first, second] = [Path::First, Path::Second]
                .map(|path| sampler.time(&star(order, number), path, 7919 * number as u32));
            (first, second - first)
        })
        .unzip();
    let (first, more) = (Interval::of_mean(&first).mean, Interval::of_mean(&more));
    println!(
        "The second path takes {:.2} +- {:.2} x the first's time",
        1.0 + more.mean / first,
        (more.high - more.mean) / first
    );
}

/// Each thread does the same work. One thread and two take turns, since a machine's pace drifts.
fn threads(order: &StarOrder, stars: u64) {
    let mut samplers = [Sampler::new(order), Sampler::new(order)];
    let ratio = |turn: &[u64]| {
        let work = |sampler: &mut Sampler| {
            for &number in turn {
                sampler.time(&star(order, number), Path::First, 7919 * number as u32);
            }
        };
        let [one, two] = [1, 2].map(|threads| {
            let start = Instant::now();
            std::thread::scope(|scope| {
                for sampler in &mut samplers[..threads] {
                    scope.spawn(|| work(sampler));
                }
            });
            start.elapsed().as_secs_f64()
        });
        2.0 * one / two
    };
    let ratios: Vec<f64> = Vec::from_iter(1..=stars).chunks(5).map(ratio).collect();
    let Interval { mean, high, .. } = Interval::of_mean(&ratios);
    println!("Two threads are {mean:.2} +- {:.2} x one", high - mean);
}

fn beside_the_join(order: &StarOrder) -> Outcome {
    let (n, mut counter) = (order.units().n(), StarCounter::new());
    let stars = (0..order.units().count().div_ceil(STAR_UNITS)).map(|number| star(order, number));
    let colours = seconds(|| stars.for_each(|star| _ = counter.count(&star, Path::First, &NEVER)));
    let (units, mut counter) = (
        join::Units::new(n)?,
        join::Counter::new(n, join::DEFAULT_MEMORY)?,
    );
    let units = (0..units.count()).filter_map(|index| units.get(index));
    let join =
        seconds(|| units.for_each(|unit| _ = counter.count(&unit, join::Image::Original, &NEVER)));
    println!(
        "N = {n}: colours {colours:.2} s, join {join:.2} s, {:.2} x",
        join / colours
    );
    Ok(())
}

fn run(words: &[&str]) -> Outcome {
    let order = |n: &str| Outcome::Ok(StarOrder::new(&Units::new(n.parse()?)?));
    match *words {
        [] => return run(&["days", "27", "1000", "100"]),
        ["days", n, stars] => days(&order(n)?, stars.parse()?, 0),
        ["days", n, stars, units] => days(&order(n)?, stars.parse()?, units.parse()?),
        ["paths", n, stars] => paths(&order(n)?, stars.parse()?),
        ["threads", n, stars] => threads(&order(n)?, stars.parse()?),
        ["join", n] => beside_the_join(&order(n)?)?,
        _ => {
            return Err(
                "give `days N STARS [UNITS]`, `paths N STARS`, `threads N STARS` or `join N`"
                    .into(),
            );
        }
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!("  peak memory: {}", peak.unwrap_or("unknown").trim());
    Ok(())
}

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let words = arguments.iter().map(String::as_str);
    run(&words.filter(|&word| word != "--bench").collect::<Vec<_>>())
}
