//! The colour product, through its public interface.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use queens_puzzle::colours::{ColoursError, Counter, MAX_N, RowSet, Slices, Unit, Units, plain};

use crate::vectors::{row_sets, slices, total};

static NEVER: AtomicBool = AtomicBool::new(false);

fn count(slices: &Slices) -> u64 {
    Counter::new().count(slices, &NEVER).unwrap()
}

fn count_plainly(slices: &Slices) -> u64 {
    plain::count(slices, &NEVER).unwrap()
}

/// Every other unit is counted as one of its images.
fn check_total(n: u8, mut count: impl FnMut(&Slices) -> u64) {
    let units = Units::new(n).unwrap();
    let share = |(index, unit): (usize, Unit)| {
        let images = unit.slices().images();
        let work = [unit.slices(), images[index / 2 % images.len()]][index % 2];
        u128::from(unit.weight()) * u128::from(count(&work))
    };
    let sum: u128 = units.iter_from(0).enumerate().map(share).sum();
    let expected = u128::from(total(n)) * u128::from(units.divisor());
    assert_eq!(sum, expected, "N = {n}");
}

#[test]
fn the_plain_counter_gives_the_published_totals() {
    (1..=16).for_each(|n| check_total(n, count_plainly));
}

#[test]
fn the_tuned_counter_gives_the_published_totals() {
    let mut counter = Counter::new();
    (1..=17).for_each(|n| check_total(n, |work| counter.count(work, &NEVER).unwrap()));
}

#[test]
#[ignore = "takes an hour with --release"]
fn slow_the_tuned_counter_gives_the_published_totals_up_to_23() {
    let mut counter = Counter::new();
    (18..=23).for_each(|n| check_total(n, |work| counter.count(work, &NEVER).unwrap()));
}

#[test]
fn the_tuned_counter_gives_the_known_slices_and_units() {
    let files = [
        "slices-small.csv",
        "slices-large.csv",
        "slices-extreme.csv",
        "benchmark-slices-27.csv",
    ];
    let mut counter = Counter::new();
    let units = slices("colour-units-27.csv").into_iter().step_by(4);
    for (work, completions) in files.into_iter().flat_map(slices).chain(units) {
        assert_eq!(counter.count(&work, &NEVER), Some(completions), "{work:?}");
    }
}

#[test]
#[ignore = "takes two minutes"]
fn slow_the_tuned_counter_gives_the_largest_units_and_row_sets() {
    for (work, completions) in slices("colour-units-27.csv") {
        assert_eq!(count(&work), completions, "{work:?}");
    }
    check_row_sets(25..=MAX_N);
}

/// Counts of units and row sets travel in 64 bits. A full slice of the largest board, times the
/// most slices and the largest worth, leaves a hundredfold to spare.
#[test]
fn a_count_is_far_below_its_limit() {
    let slice = count(&Slices::slice(MAX_N, 0xa5a5, 0x5a5a, 0x9669).unwrap());
    assert!(
        (1 << 30..u64::MAX / (12_870 * 24 * 100)).contains(&slice),
        "{slice}"
    );
}

#[test]
fn the_plain_counter_gives_the_known_slices() {
    for file in ["slices-small.csv", "slices-large.csv", "slices-extreme.csv"] {
        for (work, completions) in slices(file) {
            assert_eq!(count_plainly(&work), completions, "{work:?}");
        }
    }
}

fn check_row_sets(sides: RangeInclusive<u8>) {
    let mut counter = Counter::new();
    for (set, expected) in row_sets()
        .into_iter()
        .filter(|(set, _)| sides.contains(&set.n()))
    {
        let counts = set.slices().map(|slice| counter.count(&slice, &NEVER));
        assert_eq!(counts.sum::<Option<u64>>(), Some(expected), "{set:?}");
    }
}

#[test]
fn a_row_set_is_the_sum_of_its_slices() {
    check_row_sets(1..=24);
}

/// Backtracks over the whole board, with each row held to the columns that the slice leaves it.
fn backtrack(slice: &Slices, queens: &mut Vec<usize>) -> u64 {
    let (n, row) = (usize::from(slice.n()), queens.len());
    if row == n {
        return 1;
    }
    let dark_rows = [slice.even_rows(), *slice.odd_rows().start()][row % 2];
    let is_dark = dark_rows >> (row / 2) & 1 == 1;
    let mut solutions = 0;
    for column in (0..n).filter(|column| (row + column).is_multiple_of(2) == is_dark) {
        let fits = column % 2 == 1 || (slice.even_columns() >> (column / 2) & 1 == 1) == is_dark;
        let attacks = |(above, &other): (usize, &usize)| {
            other == column || other.abs_diff(column) == row - above
        };
        if fits && !queens.iter().enumerate().any(attacks) {
            queens.push(column);
            solutions += backtrack(slice, queens);
            queens.pop();
        }
    }
    solutions
}

fn any_unit(largest: u8) -> impl Strategy<Value = Slices> {
    (1..=largest).prop_flat_map(|n| {
        let lines = usize::from(n.div_ceil(2));
        (0..1u64 << lines).prop_flat_map(move |rows| {
            proptest::bits::u64::sampled(rows.count_ones() as usize, 0..lines)
                .prop_map(move |columns| Slices::unit(n, rows, columns).unwrap())
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(27),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn runs_of_slices_and_their_images_agree_with_backtracking(
        unit in any_unit(15), first in 0..64u16, length in prop_oneof![Just(0), 0..128u16]
    ) {
        for work in [unit, unit.within(first..=first + length)] {
            let expected: u64 = work.split().map(|slice| backtrack(&slice, &mut Vec::new())).sum();
            prop_assert!(!work.images().contains(&work));
            for image in work.images().into_iter().chain([work]) {
                prop_assert_eq!(count_plainly(&image), expected);
                prop_assert_eq!(count(&image), expected);
            }
        }
    }

    #[test]
    fn the_runs_of_a_numbered_unit_add_up(n in 8..=20u8, index: u64, cut in 0..512u16) {
        let units = Units::new(n).unwrap();
        let work = units.get(index % units.count()).unwrap().slices();
        let parts = count(&work.within(0..=cut)) + count(&work.within(cut + 1..=u16::MAX));
        prop_assert_eq!(parts, count_plainly(&work));
    }
}

#[test]
fn the_numbering_has_each_canonical_unit_once() {
    for n in 1..=18 {
        let units = Units::new(n).unwrap();
        let masks = || 0..1 << n.div_ceil(2);
        let canonical: HashSet<Unit> = masks()
            .flat_map(|rows| masks().filter_map(move |columns| Unit::new(n, rows, columns).ok()))
            .collect();
        assert_eq!(canonical.len() as u64, units.count());
        assert_eq!(canonical, units.iter_from(0).collect());
        assert_eq!(units.get(units.count()), None);
        assert_eq!(units.iter_from(u64::MAX).next(), None);
    }
}

#[test]
fn the_weights_of_an_odd_board_add_up_to_every_pair_of_masks() {
    let weights = Units::new(27).unwrap().iter_from(0);
    // 28 choose 14, but for the pair of empty masks.
    let pairs = 40_116_600 - 1;
    assert_eq!(
        weights.map(|unit| u64::from(unit.weight())).sum::<u64>(),
        pairs
    );
}

/// Ledgers depend on these.
#[test]
fn the_numbering_is_fixed() {
    let (mut counts, mut digest) = (Vec::new(), 0u64);
    for n in 1..=MAX_N {
        let units = Units::new(n).unwrap();
        counts.push(units.count());
        for unit in (0..100).filter_map(|step| units.get(units.count() * step / 100)) {
            let work = unit.slices();
            for number in [work.even_rows(), work.even_columns(), unit.weight().into()] {
                digest = digest.wrapping_mul(1_000_003).wrapping_add(number.into());
            }
        }
    }
    assert_eq!(counts[26..29], [5_082_513, 10_034_104, 19_646_835]);
    assert_eq!(counts[29..], [38_787_572, 75_628_514, 150_289_699]);
    assert_eq!(digest, 5_281_283_822_558_671_884);
}

#[test]
fn illegal_work_is_refused_with_its_cause() {
    let errors = [
        (Slices::unit(0, 0, 0).err(), "N from 1 to 32, not 0"),
        (Units::new(33).err(), "N from 1 to 32, not 33"),
        (RowSet::new(255, 1).err(), "not 255"),
        (Slices::unit(8, 16, 1).err(), "even_rows has bit 4 set"),
        (
            Slices::unit(32, 1, 1 << 63).err(),
            "even_columns has bit 63",
        ),
        (Slices::slice(9, 3, 3, 16).err(), "odd_rows has bit 4"),
        (Slices::unit(8, 3, 1).err(), "bits set, not 2 and 1"),
        (Slices::slice(8, 3, 3, 1).err(), "as many odd rows as"),
        (Slices::slice(9, 0, 0, 0).err(), "one odd row fewer"),
        (RowSet::new(32, 1 << 32).err(), "the row set has bit 32"),
        (RowSet::new(9, 0b1111).err(), "not 2 odd and 2 even"),
    ];
    for (error, cause) in errors {
        let message = error.unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(Unit::new(9, 2, 1), Err(ColoursError::NotCanonical(9)));
}

#[test]
fn a_count_can_be_cancelled() {
    let (work, cancel) = (Slices::unit(32, 255, 255).unwrap(), AtomicBool::new(true));
    assert_eq!(plain::count(&work, &cancel), None);
    assert_eq!(Counter::new().count(&work, &cancel), None);
}
