//! Even N's rule of symmetry, which gives a weight to each solution and not to its unit.
//!
//! A solution has four masks of dark lines: even rows, even columns, odd rows and odd columns. With
//! the odd ones mirrored, transposition and the half turn only permute the four. A flip exchanges
//! the colours, so it complements them too. Hence it is enough to count the solutions in which at
//! most half the even rows are dark, and no mask has a larger [`key`] than `even_columns`. Each
//! stands for eight, divided by the number of masks with that key.

use super::Slices;
use super::lines::Lines;

/// Three equal keys would give thirds, so scaled counts are this many times too large.
pub(super) const SCALE: u8 = 3;

/// A mask's rank among the four. When it has half the lines, its complement ranks the same.
pub(super) fn key(lines: Lines, mask: u16) -> u16 {
    if 2 * mask.count_ones() == lines.0 {
        mask.min(lines.others(mask))
    } else {
        mask
    }
}

/// One if a mask of odd lines ties with `even_columns`, or `None` if its solutions are left out.
pub(super) fn ties(slices: &Slices, odd_mask: u16) -> Option<u8> {
    if !slices.is_scaled() {
        return Some(0);
    }
    let lines = Lines::odd(slices.n());
    let key = key(lines, lines.mirror(odd_mask));
    (key <= slices.even_columns()).then_some((key == slices.even_columns()).into())
}

/// What each solution with these dark odd rows adds to the count, given its odd columns' [`ties`].
pub(super) fn worth(slices: &Slices, odd_rows: u16, column_ties: Option<u8>) -> u8 {
    if !slices.is_scaled() {
        return 1;
    }
    let even_ties = key(Lines::even(slices.n()), slices.even_rows()) == slices.even_columns();
    match (ties(slices, odd_rows), column_ties) {
        (Some(rows), Some(columns)) => 8 * SCALE / (1 + u8::from(even_ties) + rows + columns),
        _ => 0,
    }
}
