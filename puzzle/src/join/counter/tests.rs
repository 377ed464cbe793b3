//! The counter beside brute force.

use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::bits::low_bits;
use crate::join::signature::{Reflection, signature};
use crate::join::split::Columns;
use crate::join::{DEFAULT_MEMORY, MAX_N, Units};
use crate::testing::seeded;

/// Whether the split lets a queen stand on this square.
fn fits(n: u8, split: &Split, row: usize, column: usize) -> bool {
    let (side, half) = (usize::from(n), usize::from(n / 2));
    let uses = |columns: Columns| match column {
        _ if column < half => columns.left >> (half - 1 - column) & 1 == 1,
        _ if column >= side - half => columns.right >> (column + half - side) & 1 == 1,
        _ => columns.middle,
    };
    match row {
        _ if row < half => uses(split.top),
        _ if row >= side - half => uses(split.bottom),
        _ => split.middle_queen == Some(column as u8),
    }
}

/// The columns, sums and differences that some queens take.
type Lines = [u64; 3];

fn clash(first: Lines, second: Lines) -> bool {
    (0..3).any(|kind| first[kind] & second[kind] != 0)
}

/// Shows `visit` every way to put a queen on one square of each row that is not yet `placed`.
fn place(
    rows: &[Vec<(usize, Lines)>],
    taken: Lines,
    placed: &mut Vec<usize>,
    visit: &mut impl FnMut(&[usize], Lines),
) {
    let Some(squares) = rows.get(placed.len()) else {
        return visit(placed, taken);
    };
    for &(column, lines) in squares.iter().filter(|square| !clash(square.1, taken)) {
        placed.push(column);
        let taken = std::array::from_fn(|kind| taken[kind] | lines[kind]);
        place(rows, taken, placed, visit);
        placed.pop();
    }
}

fn squares(n: u8, row: usize, is_open: impl Fn(usize) -> bool) -> Vec<(usize, Lines)> {
    let lines = |column| [column, row + column, 31 + row - column].map(|line| 1u64 << line);
    let open = (0..n.into()).filter(|&column| is_open(column));
    open.map(|column| (column, lines(column))).collect()
}

/// Tries every placement that fits the split.
fn brute_force(n: u8, split: &Split) -> u64 {
    let row = |row| squares(n, row, |column| fits(n, split, row, column));
    let (rows, mut count) = ((0..n.into()).map(row).collect::<Vec<_>>(), 0);
    place(&rows, [0; 3], &mut Vec::new(), &mut |solution, _| {
        count += worth(solution);
    });
    u64::from(split.weight) * count
}

/// Tries every pair of halves that keep off some diagonals. It is blind to the split's weight.
fn brute_force_part(n: u8, split: &Split, lacks: [u64; 2]) -> u64 {
    let (side, half) = (usize::from(n), usize::from(n / 2));
    let [tops, bottoms] =
        [(TOP, 0..side - half), (BOTTOM, side - half..side)].map(|(which, rows)| {
            let is_open = |row: usize, column: usize| {
                let distance = half.checked_sub(1 + row.min(side - 1 - row));
                let bits =
                    distance.map_or(0, |distance| signature(n, distance as u32, column as u32));
                let bits = Reflection::new(which == BOTTOM, false).apply(bits);
                fits(n, split, row, column) && bits & lacks[which] == 0
            };
            let row = |row| squares(n, row, |column| is_open(row, column));
            let (rows, mut halves) = (rows.map(row).collect::<Vec<_>>(), Vec::new());
            place(&rows, [0; 3], &mut Vec::new(), &mut |queens, lines| {
                halves.push((queens.to_vec(), lines));
            });
            halves
        });
    let with_top = |(top, lines): &(Vec<usize>, Lines)| {
        let partners = bottoms.iter().filter(|bottom| !clash(*lines, bottom.1));
        partners
            .map(|(bottom, _)| worth(&[&top[..], bottom].concat()))
            .sum::<u64>()
    };
    tops.iter().map(with_top).sum()
}

/// How often a solution counts, by the rules as written.
fn worth(solution: &[usize]) -> u64 {
    let (side, half) = (solution.len(), solution.len() / 2);
    let mut transposed = vec![0; side];
    for (row, &column) in solution.iter().enumerate() {
        transposed[column] = row;
    }
    if side % 2 == 1 && solution[half] != half {
        return 2 * u64::from(transposed[half].abs_diff(half) > solution[half].abs_diff(half));
    }
    let key = |board: &[usize]| {
        let arms = [
            (0..half).rev().collect(),
            (side - half..side).collect::<Vec<_>>(),
        ];
        arms.map(|arm| {
            // A set or its complement, whichever lacks the outermost line.
            let in_top = |column: &usize| board[..half].contains(column);
            let differs = |column| in_top(column) != in_top(&arm[half - 1]);
            arm.iter().rev().map(differs).collect::<Vec<_>>()
        })
        .into_iter()
        .max()
    };
    (1 + key(solution).cmp(&key(&transposed)) as i64) as u64
}

fn unit(n: u8, choice: u64) -> Unit {
    let units = Units::new(n).unwrap();
    units.get(choice % units.count()).unwrap()
}

fn count(n: u8, budget: Budget, kernels: Kernels, split: &Split) -> Option<u64> {
    Counter::with(n, budget, kernels).count_split(split, &AtomicBool::new(false))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_unit_matches_brute_force(n in 1..=14u8, choice: u64, image in 0..4usize) {
        let unit = unit(n, choice);
        let expected = unit.splits().map(|split| brute_force(n, &split)).sum();
        let mut counter = Counter::new(n, DEFAULT_MEMORY).unwrap();
        let count = counter.count(&unit, Image::ALL[image], &AtomicBool::new(false));
        prop_assert_eq!(count, Some(expected));
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    /// Here the lists are long enough to be divided, and to overflow a small budget.
    #[test]
    fn a_long_split_matches_brute_force_on_every_path(n in 16..=17u8, choice: u64) {
        let split = unit(n, choice).splits().last().unwrap();
        let expected = Some(brute_force(n, &split));
        let budgets = [
            Budget::new(n, DEFAULT_MEMORY).unwrap(),
            Budget { list: 100, cache: 200, divides: false },
            Budget { list: 10, cache: 50_000, divides: true },
            Budget { list: 300, cache: 2000, divides: true },
        ];
        let mut images = Image::ALL.into_iter().cycle().skip(choice as usize % 4);
        for kernels in Kernels::all() {
            for (budget, image) in budgets.into_iter().zip(images.by_ref()) {
                prop_assert_eq!(count(n, budget, kernels, &split.image(n, image)), expected);
            }
        }
    }
}

/// No total reaches these sizes. Closing some central diagonals to each half leaves a part of a
/// split that is small enough to check, and still has the full width.
#[test]
fn parts_of_the_largest_splits_match_brute_force() {
    let mut random = ChaCha8Rng::seed_from_u64(28);
    for n in 22..=MAX_N {
        let budget = Budget::new(n, DEFAULT_MEMORY).unwrap();
        let closed = low_bits(3 * u32::from(n) / 2 - 20);
        let mut solutions = 0;
        while solutions < 2000 {
            let split = unit(n, random.random()).splits().last().unwrap();
            let in_top = closed & random.random::<u64>();
            let lacks = [in_top, closed ^ in_top];
            if in_top.count_ones().abs_diff(lacks[BOTTOM].count_ones()) > 1 {
                continue;
            }
            let expected = brute_force_part(n, &split, lacks);
            for (kernels, list) in Kernels::all()
                .into_iter()
                .zip([budget.list, 5000, budget.list])
            {
                let filters = lacks.map(|lacks| Filter { has: 0, lacks });
                let mut counter = Counter::with(n, Budget { list, ..budget }, kernels);
                let count = counter.count_part(&split, filters, &AtomicBool::new(false));
                assert_eq!(count, Some(expected), "N = {n}, {split:?}");
            }
            solutions += expected;
        }
    }
}
