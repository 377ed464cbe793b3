//! The stars against the plain counter, also on work that they would leave to the lists.

use proptest::prelude::*;

use super::*;
use crate::colours::lines::Lines;
use crate::colours::{MAX_N, Unit, Units, plain};
use crate::published;
use crate::testing::seeded;

static NEVER: AtomicBool = AtomicBool::new(false);

const PATHS: [Path; 2] = [Path::First, Path::Second];

/// A counter with each kernel that the processor has, which takes all that stars can count.
fn counters(level: usize) -> Vec<StarCounter> {
    let all = Choice {
        fewest_lanes: 1,
        most_dark_excess: None,
    };
    let counter = |stars| StarCounter {
        stars: Some((all, stars)),
        lists: Counter::new(),
    };
    let counters: Vec<_> = Planes::all(Some(level)).map(counter).collect();
    assert!(!counters.is_empty(), "the processor has no kernel");
    counters
}

/// Only what stars cannot count is left to the lists.
fn by_stars(counter: &mut StarCounter, batch: &[Slices], path: Path) -> Vec<u64> {
    let counts = counter.by_stars(batch, path, &mut |search| search(), &NEVER);
    let finish = |(count, work): (Option<u64>, _)| {
        assert_eq!(count.is_some(), groups::has_stars(work));
        count
            .or_else(|| counter.by_lists(work, path, &NEVER))
            .unwrap()
    };
    counts.unwrap().into_iter().zip(batch).map(finish).collect()
}

/// Small levels make even small boards fill them many times.
fn check(batch: &[Slices], level: usize) {
    assert!(batch.iter().all(groups::has_stars));
    let expected = batch.iter().map(|work| plain::count(work, &NEVER).unwrap());
    let expected: Vec<u64> = expected.collect();
    for (kernel, mut counter) in counters(level).into_iter().enumerate() {
        for path in PATHS {
            let results = by_stars(&mut counter, batch, path);
            assert_eq!(results, expected, "kernel {kernel}, {path:?}: {batch:?}");
        }
    }
}

/// The units of a random star, as far as stars can count them.
fn star(n: u8, position: u64) -> Vec<Slices> {
    let order = StarOrder::new(&Units::new(n).unwrap());
    let count = order.units().count();
    let stars = (0..).map(|step| order.star((position % count + step * STAR_UNITS) % count));
    let units = |star: std::ops::Range<u64>| {
        let units = star.map(|position| order.get(position).unwrap().slices());
        units.filter(groups::has_stars).collect::<Vec<_>>()
    };
    stars.map(units).find(|units| !units.is_empty()).unwrap()
}

/// So many consecutive slices of each unit, from a random one on.
fn runs(units: &[Slices], place: usize, length: usize) -> Vec<Slices> {
    let masks: Vec<u16> = units[0].masks().collect();
    let first = place % masks.len();
    let range = masks[first]..=masks[(first + length).min(masks.len()) - 1];
    units
        .iter()
        .map(|unit| unit.within(range.clone()))
        .collect()
}

/// The stars take the paths in turn.
fn check_total(counter: &mut StarCounter, n: u8, paths: &[Path]) {
    let order = StarOrder::new(&Units::new(n).unwrap());
    let firsts = (0..order.units().count()).step_by(STAR_UNITS as usize);
    let mut sum = 0;
    for (first, &path) in firsts.zip(paths.iter().cycle()) {
        let units: Vec<Unit> = order
            .star(first)
            .filter_map(|position| order.get(position))
            .collect();
        let batch: Vec<Slices> = units.iter().map(Unit::slices).collect();
        for (unit, count) in units.iter().zip(by_stars(counter, &batch, path)) {
            sum += u128::from(unit.weight()) * u128::from(count);
        }
    }
    let expected = published::total(n).unwrap() * u128::from(order.units().divisor());
    assert_eq!(sum, expected, "N = {n}, {paths:?}");
}

#[test]
#[cfg_attr(
    not(has_bit_planes),
    ignore = "the processor lacks AVX-512's popcount or GFNI"
)]
fn the_avx512_kernel_is_tested_too() {
    assert_eq!(counters(1).len(), 2, "is QUEENS_NO_AVX512 set?");
}

#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn both_paths_give_the_published_totals() {
    for mut counter in counters(4096) {
        for path in PATHS {
            (1..=18).for_each(|n| check_total(&mut counter, n, &[path]));
        }
    }
}

#[test]
#[ignore = "takes hours with --release, and needs AVX2"]
fn slow_stars_give_the_published_totals_up_to_24() {
    let mut fastest = counters(4096).remove(0);
    for n in 19..=24 {
        check_total(&mut fastest, n, &PATHS);
        println!("N = {n} agrees");
    }
}

#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn any_part_of_a_star_agrees_with_the_plain_counter() {
    let level = prop_oneof![1..40usize, Just(usize::MAX)];
    proptest!(seeded(60), |(n in 12..=19u8, position: u64, kept: u64, level in level)| {
        let mut units = star(n, position);
        let mut places = 0..;
        units.retain(|_| (kept | 1) >> places.next().unwrap() & 1 == 1);
        // A user's file may have a unit twice, or one of its images.
        units.extend([units[0], *units[0].images().last().unwrap()]);
        check(&units, level);
    });
    proptest!(seeded(12), |(n in 20..=25u8, position: u64, place: usize, length in 1..=18usize)| {
        let units = star(n, position);
        check(&runs(&units[..units.len().min(18)], place, length), 300);
    });
}

fn check_large_boards(cases: u32, units: usize, slices: usize) {
    for n in 27..=MAX_N {
        proptest!(seeded(cases), |(position: u64, place: usize)| {
            let star = star(n, position.rotate_left(n.into()));
            check(&runs(&star[..star.len().min(units)], place, slices), 4096);
        });
    }
}

#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn the_largest_boards_agree_with_the_plain_counter() {
    check_large_boards(1, 2, 1);
}

#[test]
#[ignore = "takes some minutes, and needs AVX2"]
fn slow_more_of_the_largest_boards_agree_with_the_plain_counter() {
    check_large_boards(3, 4, 4);
}

/// A colour has the most placements when its lines are the outermost, and the lists are longest when
/// it has few free rows and many fixed ones.
#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn the_fullest_lists_and_largest_entries_agree_with_the_plain_counter() {
    let outermost = |lines: Lines, size: u32| {
        let low = |size: u32| (1u16 << size) - 1;
        u64::from(low(size / 2) | lines.mirror(low(size - size / 2)))
    };
    for (n, size) in [(23, 4), (23, 9), (29, 8), (32, 8)] {
        let even = outermost(Lines::even(n), size);
        let odd = outermost(Lines::odd(n), size - u32::from(n % 2));
        check(&[Slices::slice(n, even, even, odd).unwrap()], usize::MAX);
    }
    // Outer rows and alternate columns leave both colours many placements.
    check(
        &[Slices::slice(32, 0xf00f, 0x5a5a, 0x0ff0).unwrap()],
        usize::MAX,
    );
}

/// A search for large entries found this slice, with one of 104,601. AVX2's lanes have 16 bits.
#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn an_entry_that_is_too_large_for_its_lane_is_left_to_the_lists() {
    let work = Slices::slice(32, 0xf00f, 0x8e71, 0xccc3).unwrap();
    let count = plain::count(&work, &NEVER).unwrap();
    let kernels = [Implementation::Lists, Implementation::Stars];
    for (mut counter, by) in counters(usize::MAX).into_iter().rev().zip(kernels) {
        for path in PATHS {
            let results = counter.count(&[work], path, &NEVER).unwrap();
            assert_eq!(results, [Counted { count, by }], "{path:?}");
        }
    }
}

#[test]
#[cfg_attr(not(has_avx2), ignore = "the processor lacks AVX2")]
fn a_cancelled_count_leaves_nothing_behind() {
    let (batch, mut counter) = (star(18, 1000), counters(8).remove(0));
    let expected = by_stars(&mut counter, &batch, Path::First);
    for searches in [0, 1, 30] {
        let (cancel, mut left) = (AtomicBool::new(false), searches + 1);
        let mut runner = |search: &mut dyn FnMut() -> Option<()>| {
            left -= 1;
            cancel.store(left == 0, std::sync::atomic::Ordering::Relaxed);
            search()
        };
        let results = counter.by_stars(&batch, Path::First, &mut runner, &cancel);
        assert_eq!(results, None);
        assert_eq!(by_stars(&mut counter, &batch, Path::First), expected);
    }
}
