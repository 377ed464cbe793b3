//! The colour product beside the join, on each path, and on one thread beside two.
//!
//! `cargo bench -p queens-puzzle --bench colours` takes about a quarter of an hour. With
//! `-- total N` it counts one board on one thread instead, and with `-- days N FIRST END` it times a
//! range of units.

use std::error::Error;
use std::ops::Range;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use queens_puzzle::{colours, join};

static NEVER: AtomicBool = AtomicBool::new(false);

const DAY: f64 = 86_400.0;

/// The methods take so many turns at N = 27, so that a slow spell of the machine falls on all.
const TURNS: u64 = 12;

const PORTABLE: &str = "QUEENS_PORTABLE";
#[cfg(target_arch = "x86_64")]
const NO_AVX512: &str = "QUEENS_NO_AVX512";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The weighted count of consecutive units, which are a fair sample, and the seconds for all.
fn by_colours(n: u8, sample: Range<u64>, threads: usize) -> Outcome<(u128, f64)> {
    let units = colours::Units::new(n)?;
    let (end, next) = (sample.end.min(units.count()), AtomicU64::new(sample.start));
    let work = || {
        let mut counter = colours::Counter::new();
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < end)
            // The very first is the most lopsided of all, so it comes last.
            .filter_map(|index| units.get((index + 1) % units.count()))
            .filter_map(|unit| Some((unit.weight(), counter.count(&unit.slices(), &NEVER)?)))
            .map(|(weight, count)| u128::from(weight) * u128::from(count))
            .sum::<u128>()
    };
    let start = Instant::now();
    let sum: u128 = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        let sums = workers.into_iter().map(|worker| worker.join());
        sums.map(|sum| sum.expect("no worker panics")).sum()
    });
    let seconds =
        start.elapsed().as_secs_f64() * units.count() as f64 / (end - sample.start) as f64;
    Ok((sum / u128::from(units.divisor()), seconds))
}

/// The seconds for all the join's units, from evenly spaced runs of them. Neighbours share lists.
/// Each turn has other units.
fn by_join(n: u8, runs: u64, length: u64, turn: u64) -> Outcome<f64> {
    let units = join::Units::new(n)?;
    let mut counter = join::Counter::new(n, join::DEFAULT_MEMORY)?;
    let places = (0..runs).map(|run| run * TURNS + turn);
    let firsts =
        places.map(|place| (2 * place + 1) * (units.count() - length) / (2 * runs * TURNS));
    let start = Instant::now();
    for unit in firsts
        .flat_map(|first| first..first + length)
        .filter_map(|index| units.get(index))
    {
        std::hint::black_box(counter.count(&unit, join::Image::Original, &NEVER));
    }
    Ok(start.elapsed().as_secs_f64() * units.count() as f64 / (runs * length) as f64)
}

fn crossover() -> Outcome {
    for (n, runs, length, units) in [
        (17, 12, 8, 2000),
        (18, 12, 2, 2000),
        (19, 16, 4, 2000),
        (20, 12, 1, 1000),
        (21, 16, 4, 600),
        (22, 16, 3, 300),
    ] {
        let join = by_join(n, runs, length, TURNS / 2)?;
        let colours = by_colours(n, 0..units, 1)?.1;
        println!(
            "  N = {n}: join {join:.2} s, colours {colours:.2} s, {:.2} x",
            join / colours
        );
    }
    Ok(())
}

/// Runs this program again, for its own memory and its own choice of path.
fn child(arguments: &[&str], path: Option<&str>) -> Outcome<String> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command
        .args(arguments)
        .envs(path.map(|variable| (variable, "1")))
        .output()?;
    if !output.status.success() {
        return Err(format!("{output:?}").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The core-days for N = 27 by some units, on the usual path or the one that a variable chooses.
fn days(sample: Range<u64>, path: Option<&str>) -> Outcome<f64> {
    let [first, end] = [sample.start, sample.end].map(|index| index.to_string());
    let output = child(&["days", "27", &first, &end], path)?;
    Ok(output.split(' ').next().unwrap_or_default().parse()?)
}

fn full_size() -> Outcome {
    let paths = [
        None,
        Some(PORTABLE),
        #[cfg(target_arch = "x86_64")]
        Some(NO_AVX512),
    ];
    let (mut join, mut colours, mut few) = (0.0, 0.0, paths.map(|_| 0.0));
    for turn in 0..TURNS {
        let first = 50 * turn;
        let pair = [
            by_join(27, 25, 1, turn)? / DAY,
            days(first..first + 50, None)?,
        ];
        join += pair[0] / TURNS as f64;
        colours += pair[1] / TURNS as f64;
        // Units differ far more than runs do, so the paths are compared on the same few.
        for (sum, path) in few.iter_mut().zip(paths) {
            *sum += days(first..first + 4, path)?;
        }
        println!("Turn {turn}: join and colours {pair:.1?}, paths so far {few:.1?}");
    }
    println!("N = 27: join {join:.0} core-days");
    for (sum, path) in few.into_iter().zip(paths) {
        let (days, path) = (colours * sum / few[0], path.unwrap_or("the usual path"));
        println!("  colours with {path}: {days:.1}, {:.1} x", join / days);
    }
    Ok(())
}

fn compare() -> Outcome {
    full_size()?;
    let [one, two] = [by_colours(25, 0..300, 1)?.1, by_colours(25, 0..300, 2)?.1];
    println!("N = 25: two threads are {:.2} x one", one / two);
    print!("N = 29: {}", child(&["days", "29", "0", "2"], None)?);
    println!("The usual paths:");
    crossover()?;
    print!(
        "The portable paths:\n{}",
        child(&["crossover"], Some(PORTABLE))?
    );
    Ok(())
}

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => compare()?,
        ["crossover"] => crossover()?,
        ["total", n] => {
            let (total, seconds) = by_colours(n.parse()?, 0..u64::MAX, 1)?;
            println!("N = {n}: {total} in {seconds:.2} s");
        }
        ["days", n, first, end] => {
            let days = by_colours(n.parse()?, first.parse()?..end.parse()?, 1)?.1 / DAY;
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
            let peak = peak.unwrap_or("unknown").trim();
            println!("{days:.3} core-days, peak memory {peak}");
        }
        _ => return Err("give nothing, `crossover`, `total N` or `days N FIRST END`".into()),
    }
    Ok(())
}
