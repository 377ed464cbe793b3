//! Every path of the tuned counter, against the plain one.

use proptest::prelude::*;

use super::*;
use crate::colours::{Units, plain};
use crate::testing::seeded;

static NEVER: AtomicBool = AtomicBool::new(false);

/// Small parts and groups make even small boards go through several.
fn check(work: Slices, (part, group): (usize, usize)) {
    let expected = plain::count(&work, &NEVER);
    let mut counter = Counter {
        part,
        group,
        ..Counter::new()
    };
    for work in [work, work.images()[0]] {
        assert_eq!(counter.count(&work, &NEVER), expected, "{work:?}");
        assert_eq!(
            counter.count_with(Portable, &work, &NEVER),
            expected,
            "{work:?}"
        );
    }
}

/// So many consecutive slices of a unit, from a random one on.
fn run_of_slices(n: u8, index: u64, place: usize, length: usize) -> Slices {
    let units = Units::new(n).unwrap();
    let unit = units.get(index % units.count()).unwrap().slices();
    let masks: Vec<u16> = unit.masks().collect();
    let Some(first) = place.checked_rem(masks.len()) else {
        return unit;
    };
    unit.within(masks[first]..=masks[(first + length).min(masks.len()) - 1])
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn small_units_agree(n in 1..=19u8, index: u64, room in (prop_oneof![1..4usize, Just(PART)], 1..=GROUP)) {
        let units = Units::new(n).unwrap();
        check(units.get(index % units.count()).unwrap().slices(), room);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn large_slices_agree(n in 20..=28u8, index: u64, place: usize, length in 1..=10usize) {
        check(run_of_slices(n, index, place, length), (PART, GROUP));
    }
}

#[test]
fn the_largest_boards_agree() {
    for n in 29..=MAX_N {
        check(run_of_slices(n, 1000, 777, 1), (PART, GROUP));
    }
}

/// One colour has all the fixed rows or nearly, too many to list at once, and the other has none.
#[test]
fn lopsided_units_agree() {
    for (rows, columns) in [(1, 32), (0x7ff, 0x7ff), (0x7fe, 0x3ff)] {
        check(Slices::unit(21, rows, columns).unwrap(), (PART, GROUP));
    }
    check(
        Slices::slice(25, 0x1c7f, 0x1fc7, 0xf8f).unwrap(),
        (PART, GROUP),
    );
}
