//! The star order and the star counter, through their public interface.

use std::cell::Cell;
use std::num::NonZeroU32;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use queens_puzzle::colours::{
    Counter, Implementation, MAX_N, Path, STAR_UNITS, Slices, StarCounter, StarOrder, Units,
    batches, memory_needed,
};

use crate::vectors::{slices, total};

static NEVER: AtomicBool = AtomicBool::new(false);

fn order(n: u8) -> StarOrder {
    StarOrder::new(&Units::new(n).unwrap())
}

fn star(order: &StarOrder, number: u64) -> Vec<Slices> {
    let positions = order.star(number * STAR_UNITS);
    positions
        .map(|position| order.get(position).unwrap().slices())
        .collect()
}

/// AVX2 leaves a tenth more of N = 27 to the lists: the units with 17 dark queens.
fn has_avx2_stars() -> bool {
    !cfg!(has_bit_planes) || std::env::var_os("QUEENS_NO_AVX512").is_some()
}

/// Every other star takes the second path.
fn check_total(n: u8) {
    let (order, mut counter, mut sum) = (order(n), StarCounter::new(), 0);
    for number in 0..order.units().count().div_ceil(STAR_UNITS) {
        let path = [Path::First, Path::Second][number as usize % 2];
        let results = counter.count(&star(&order, number), path, &NEVER).unwrap();
        for (position, result) in (number * STAR_UNITS..).zip(results) {
            sum += u128::from(order.get(position).unwrap().weight()) * u128::from(result.count);
        }
    }
    assert_eq!(
        sum,
        u128::from(total(n)) * u128::from(order.units().divisor()),
        "N = {n}"
    );
}

#[test]
fn a_run_in_star_order_gives_the_published_totals() {
    (1..=18).for_each(check_total);
}

#[test]
#[ignore = "takes five minutes with --release"]
fn slow_a_run_in_star_order_gives_the_published_totals_up_to_22() {
    (19..=22).for_each(check_total);
}

/// Returns the number of pieces that stars counted.
fn check_known(known: &[(Slices, u64)], path: Path) -> usize {
    let batch: Vec<Slices> = known.iter().map(|&(work, _)| work).collect();
    let results = StarCounter::new().count(&batch, path, &NEVER).unwrap();
    for (result, (work, expected)) in results.iter().zip(known) {
        assert_eq!(result.count, *expected, "{work:?}");
    }
    results
        .iter()
        .filter(|result| result.by == Implementation::Stars)
        .count()
}

#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn both_paths_give_a_known_star() {
    let mut known = slices("stars-27.csv");
    known.retain(|(work, _)| work.even_columns() == 6610);
    assert_eq!(
        [Path::First, Path::Second].map(|path| check_known(&known, path)),
        [16; 2]
    );
}

#[test]
#[ignore = "takes two minutes with --release, and needs AVX2"]
fn slow_stars_give_all_the_known_stars() {
    for (file, path) in [
        ("stars-27.csv", Path::Second),
        ("stars-30.csv", Path::First),
    ] {
        let known = slices(file);
        let least = known.len() * if has_avx2_stars() { 8 } else { 9 } / 10;
        assert!(check_known(&known, path) > least, "{file}");
    }
}

#[test]
fn a_batch_may_mix_any_work() {
    let mut known = slices("slices-small.csv");
    let mut lists = Counter::new();
    let units = [21, 22]
        .into_iter()
        .flat_map(|n| (1..3).flat_map(move |number| star(&order(n), number)));
    let work = units.flat_map(|unit| [unit, unit.within(100..=700), unit.within(0..=0)]);
    known.extend(work.map(|work| (work, lists.count(&work, &NEVER).unwrap())));
    known.extend_from_within(..);
    for path in [Path::First, Path::Second] {
        assert_eq!(check_known(&known, path) > 0, StarCounter::has_stars());
        assert_eq!(check_known(&[], path), 0);
    }

    let work: Vec<Slices> = known.iter().map(|&(work, _)| work).collect();
    let mut places = batches(&work).concat();
    places.sort_unstable();
    assert_eq!(places, Vec::from_iter(0..work.len()));
}

#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn the_units_of_a_star_share_their_searches() {
    let least = if has_avx2_stars() { 150 } else { 170 };
    for n in [27, 30] {
        let order = order(n);
        let is_whole = |&number: &u64| batches(&star(&order, number)).len() == 1;
        let whole = (0..200).filter(is_whole).count();
        // The others are lopsided, or hold the remainders of several masks of columns.
        assert!(whole >= least, "N = {n}: {whole}");
    }
}

#[test]
fn a_batch_can_be_cancelled() {
    let (batch, cancel) = (star(&order(28), 1), AtomicBool::new(true));
    assert_eq!(StarCounter::new().count(&batch, Path::First, &cancel), None);
}

/// The clock here counts its own readings: one for each search that runs, and one at its end.
#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn the_samples_of_a_batch_add_up_to_its_searches() {
    let order = order(22);
    let mut stars = (0..).map(|number| star(&order, number));
    let batch = stars.find(|star| batches(star).len() == 1).unwrap();
    let mut counter = StarCounter::new();
    let mut time = |one_in, random| {
        let readings = Cell::new(0);
        let clock = || Duration::from_secs(readings.replace(readings.get() + 1));
        let sample = (NonZeroU32::new(one_in).unwrap(), random);
        counter
            .time(&batch, Path::First, sample, clock, &NEVER)
            .unwrap()
            .as_secs()
    };
    let searches = (time(1, 0) - 2) / 2;
    assert!(searches >= STAR_UNITS);
    let sum: u64 = (0..7).map(|random| time(7, random)).sum();
    assert_eq!(sum, 7 * 2 + (2 + 6) * searches);
}

#[test]
fn a_thread_needs_under_128_megabytes_for_30_queens() {
    assert!(memory_needed(30) < 128_000_000, "{}", memory_needed(30));
}

#[test]
fn the_order_has_each_unit_once_and_is_fixed() {
    let mut digest = 0u64;
    for n in 1..=MAX_N {
        let order = order(n);
        let (units, count) = (order.units(), order.units().count());
        let step = if n <= 22 { 1 } else { count / 50_000 };
        for position in (0..count).step_by(step as usize).chain([count - 1]) {
            let index = order.index(position).unwrap();
            assert_eq!(units.get(index), order.get(position));
            assert_eq!(order.position(index), Some(position));
            assert_eq!(
                order.index(order.position(position).unwrap()),
                Some(position)
            );
            assert!(order.star(position).contains(&position));
            digest = digest.wrapping_mul(1_000_003).wrapping_add(index);
        }
        assert_eq!([order.index(count), order.position(count)], [None; 2]);
        assert_eq!(order.star(count - 1).end, count);
    }
    // Ledgers depend on this.
    assert_eq!(digest, 4_440_626_093_440_391_578);
}

/// The size of its masks is what a unit's work depends on most.
#[test]
fn any_run_of_positions_is_a_fair_sample() {
    let order = order(27);
    let size = |unit: queens_puzzle::colours::Unit| unit.slices().even_rows().count_ones();
    for first in [0, 1_000_000, 5_000_000] {
        let run = first..first + 64_000;
        for class in 5..=9 {
            let by_position = run
                .clone()
                .filter(|&at| size(order.get(at).unwrap()) == class);
            let by_index = run
                .clone()
                .filter(|&at| size(order.units().get(at).unwrap()) == class);
            assert!(by_position.count().abs_diff(by_index.count()) < 640);
        }
    }
}
