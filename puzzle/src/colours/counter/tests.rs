//! Every path of the tuned counter, against the plain one.

use proptest::prelude::*;

use super::vectors::Vectors;
use super::*;
use crate::colours::{Units, plain};
use crate::testing::seeded;

static NEVER: AtomicBool = AtomicBool::new(false);

/// Small parts and groups make even small boards go through several.
fn check(work: Slices, (part, group): (usize, usize)) {
    let expected = plain::count(&work, &NEVER);
    let paths = [
        #[cfg(target_arch = "x86_64")]
        Avx512::detect().map(|vectors| counts(vectors, work, part, group)),
        #[cfg(target_arch = "x86_64")]
        Avx2::detect().map(|vectors| counts(vectors, work, part, group)),
        Some(counts(Portable::<false>, work, part, group)),
        Some(counts(Portable::<true>, work, part, group)),
    ];
    for (path, counts) in paths.into_iter().flatten() {
        assert_eq!(counts, [expected; 2], "{path}: {work:?}");
    }
}

/// A path's name, and its counts of some work with the colours in each order.
fn counts(
    vectors: impl Vectors,
    work: Slices,
    part: usize,
    group: usize,
) -> (&'static str, [Option<u64>; 2]) {
    let mut product = Product::new(vectors, part, group);
    let counts = [work, work.images()[0]].map(|work| product.count(&work, &NEVER));
    (std::any::type_name_of_val(&vectors), counts)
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
    fn small_units_agree(n in 1..=19u8, index: u64, room in (prop_oneof![1..40usize, Just(PART)], 1..=GROUP)) {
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
