//! Counts the solutions that a half turn leaves unchanged.
//!
//! Their queens come in opposite pairs, which stand on one colour and fill a pair of rows and a
//! pair of columns. So the colour product applies to pairs, on a board of half the size. It shares
//! no code with [`colours`](crate::colours), whose totals it checks.

use rayon::prelude::*;

use crate::bits::{low_bits, ones};

const MAX_N: u8 = 32;
const EVEN_LINES: u64 = 0x5555_5555_5555_5555;

/// The number of solutions that a half turn leaves unchanged, for `n` from 1 to 32.
///
/// From `n` = 2 on, every other solution has eight images, so the total is congruent to this
/// modulo 8. It uses all cores.
///
/// ```
/// assert_eq!(queens_puzzle::half_turn_solutions(8), Some(92 % 8));
/// ```
pub fn half_turn_solutions(n: u8) -> Option<u64> {
    if !(2..=MAX_N).contains(&n) {
        return (n == 1).then_some(1);
    }
    let (side, pairs) = (u32::from(n), u32::from(n / 2));
    // A mirror exchanges the colours of an even board, so its innermost rows may as well be light.
    let mirrored = 1 - side % 2;
    let with_dark_rows = |dark_rows| product(side, dark_rows);
    let choices = (0..1_u64 << (pairs - mirrored)).into_par_iter();
    Some(choices.map(with_dark_rows).sum::<u64>() << mirrored)
}

/// The solutions whose dark pairs stand in exactly these rows of the top half.
fn product(side: u32, dark_rows: u64) -> u64 {
    let all = low_bits(side / 2);
    let light_rows = all & !dark_rows;
    // Opposite lines of an odd board have one parity, so the even columns must come out even.
    let on_even_columns = (dark_rows & EVEN_LINES | light_rows & !EVEN_LINES).count_ones();
    if side % 2 == 1 && on_even_columns != (all & EVEN_LINES).count_ones() {
        return 0;
    }
    let (mut table, mut sum) = (vec![0_u32; 1 << (side / 2)], 0);
    let dark = list(side, dark_rows, 0, |columns| table[columns as usize] += 1);
    let light = list(side, light_rows, 1, |columns| {
        sum += u64::from(table[(all ^ columns) as usize]);
    });
    dark * light * sum
}

/// Visits the columns of the left half that each placement of one colour fills. Returns the number
/// of placements that each stands for.
fn list(side: u32, rows: u64, colour: u32, mut visit: impl FnMut(u64)) -> u64 {
    let last = side - 1;
    let row = |row: u32| {
        // A queen on a long diagonal or the middle column would attack its own image.
        let barred = 1 << row | 1 << (last - row) | u64::from(side % 2) << (side / 2);
        let squares = low_bits(side) & EVEN_LINES << ((row + colour) % 2);
        (row, squares & !barred)
    };
    // From the middle outwards, since the rows there lose their options soonest.
    let mut rows: Vec<_> = ones(rows).map(row).collect();
    rows.reverse();
    let mut left_half = |columns| visit(columns & low_bits(side / 2));
    let Some((_, first)) = rows.first_mut() else {
        left_half(0);
        return 1;
    };
    // On an odd board, each colour's placement can be mirrored on its own.
    if side % 2 == 1 {
        *first &= low_bits(side / 2);
    }
    place(last, &rows, [0; 3], &mut left_half);
    1 + u64::from(side % 2)
}

fn place(last: u32, rows: &[(u32, u64)], taken: [u64; 3], visit: &mut impl FnMut(u64)) {
    let [columns, sums, differences] = taken;
    let (row, squares) = rows[0];
    for column in ones(squares & !(columns | sums >> row | differences >> (last - row))) {
        let both = |line: u32, lines: u32| 1_u64 << line | 1 << (lines - line);
        let columns = columns | both(column, last);
        if rows.len() == 1 {
            visit(columns);
        } else {
            let sums = sums | both(row + column, 2 * last);
            let differences = differences | both(column + last - row, 2 * last);
            place(last, &rows[1..], [columns, sums, differences], visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::half_turn_solutions;

    /// Places the top half's queens one by one, each with its image.
    fn plainly(n: i32, queens: &mut Vec<(i32, i32)>) -> u64 {
        let row = queens.len() as i32 / 2;
        if row == n / 2 {
            return 1;
        }
        let attacks =
            |(a, b): (i32, i32), (c, d): (i32, i32)| b == d || (a - c).abs() == (b - d).abs();
        let mut count = 0;
        for column in 0..n {
            let (queen, image) = ((row, column), (n - 1 - row, n - 1 - column));
            if !attacks(queen, image) && !queens.iter().any(|&other| attacks(queen, other)) {
                queens.extend([queen, image]);
                count += plainly(n, queens);
                queens.truncate(queens.len() - 2);
            }
        }
        count
    }

    #[test]
    fn it_equals_a_plain_search() {
        for n in 1..=19 {
            let plain = plainly(n.into(), &mut Vec::new());
            assert_eq!(half_turn_solutions(n), Some(plain), "N = {n}");
        }
        assert_eq!([0, 33].map(half_turn_solutions), [None; 2]);
    }

    fn agrees_with_the_totals(sides: std::ops::RangeInclusive<u8>) {
        let files = [
            include_str!("../../tests/vectors/totals.csv"),
            include_str!("../../tests/vectors/totals-recent.csv"),
        ];
        for n in sides {
            let mut lines = files.iter().flat_map(|file| file.lines());
            let line = lines
                .find(|line| line.starts_with(&format!("{n},")))
                .unwrap();
            let total: u128 = line.split(',').nth(1).unwrap().parse().unwrap();
            let symmetric = half_turn_solutions(n).unwrap();
            assert_eq!(u128::from(symmetric % 8), total % 8, "N = {n}");
        }
    }

    #[test]
    fn it_is_congruent_to_the_totals() {
        agrees_with_the_totals(2..=24);
    }

    #[test]
    #[ignore = "takes a minute"]
    fn slow_it_is_congruent_to_the_largest_totals() {
        agrees_with_the_totals(25..=29);
    }
}
