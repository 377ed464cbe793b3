//! The join, through its public interface.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use queens_puzzle::join::{Counter, DEFAULT_MEMORY, Image, JoinError, MAX_N, Units, memory_needed};

use crate::vectors::total;

fn count(n: u8, index: u64, image: Image, memory: usize) -> u64 {
    let unit = Units::new(n).unwrap().get(index).unwrap();
    Counter::new(n, memory)
        .unwrap()
        .count(&unit, image, &AtomicBool::new(false))
        .unwrap()
}

fn least_memory(n: u8) -> usize {
    match memory_needed(n, 0) {
        Err(JoinError::Memory { least, .. }) => least,
        other => panic!("{other:?}"),
    }
}

/// Each unit is counted as another of its images.
fn check_total(n: u8) {
    let (units, cancel) = (Units::new(n).unwrap(), AtomicBool::new(false));
    let mut counter = Counter::new(n, DEFAULT_MEMORY).unwrap();
    let shares = (0..units.count()).zip(Image::ALL.into_iter().cycle());
    let sum = shares
        .map(|(index, image)| counter.count(&units.get(index)?, image, &cancel))
        .sum::<Option<u64>>();
    assert_eq!(sum, Some(total(n)), "N = {n}");
}

#[test]
fn it_gives_the_published_totals() {
    (1..=17).for_each(check_total);
}

#[test]
#[ignore = "takes some minutes with --release"]
fn slow_it_gives_the_published_totals_up_to_21() {
    (18..=21).for_each(check_total);
}

#[test]
fn images_and_memory_limits_do_not_change_a_count() {
    for (n, index) in [(21, 9000), (22, 5000), (23, 200_000)] {
        let expected = count(n, index, Image::Original, DEFAULT_MEMORY);
        assert!(expected > 0);
        for (image, memory) in
            Image::ALL
                .into_iter()
                .zip([least_memory(n), 3 << 20, 5 << 20, 8 << 20])
        {
            assert_eq!(
                count(n, index, image, memory),
                expected,
                "N = {n}, {image:?}"
            );
        }
    }
}

/// Ledgers store these, so the rules that break the symmetry must never change.
#[test]
fn the_shares_of_the_units_are_fixed() {
    let shares = [(12, 200), (13, 400), (13, 2000), (18, 100), (19, 3000)];
    assert_eq!(
        shares.map(|(n, index)| count(n, index, Image::Original, DEFAULT_MEMORY)),
        [88, 40, 72, 7_120_868, 963_096]
    );
}

#[test]
fn memory_stays_within_the_limit_or_is_refused() {
    for n in 1..=MAX_N {
        let least = least_memory(n);
        assert!(Counter::new(n, least - 1).is_err());
        for limit in [least, 2 * least, DEFAULT_MEMORY, usize::MAX] {
            assert!(memory_needed(n, limit).unwrap() <= limit);
        }
    }
    let message = memory_needed(28, 1 << 20).unwrap_err().to_string();
    assert!(message.contains("MiB a thread for N = 28"), "{message}");
}

#[test]
fn a_board_out_of_range_is_refused() {
    for n in [0, MAX_N + 1] {
        assert_eq!(Units::new(n).unwrap_err(), JoinError::Side(n));
        assert_eq!(memory_needed(n, DEFAULT_MEMORY), Err(JoinError::Side(n)));
    }
}

#[test]
fn a_long_unit_can_be_cancelled() {
    let unit = Units::new(28).unwrap().get(9_000_000).unwrap();
    let mut counter = Counter::new(28, least_memory(28)).unwrap();
    let cancel = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let count = scope.spawn(|| counter.count(&unit, Image::Original, &cancel));
        std::thread::sleep(Duration::from_millis(100));
        cancel.store(true, Ordering::Relaxed);
        assert_eq!(count.join().unwrap(), None);
    });
}
