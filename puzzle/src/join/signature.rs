//! Signatures: the diagonals of a placement, as far as they matter beyond its quadrant.
//!
//! A signature has two bits for each place where diagonals meet the middle of the board: one for
//! the diagonal that arrives heading right, and one for that heading left. Places are numbered
//! from the centre outwards, so the bits that are set most often are the lowest.
//!
//! Any diagonal that two quadrants share also meets the middle. So signatures alone tell whether
//! the quadrants of a half agree, as well as whether the halves do.

use crate::bits::low_bits;

/// The bits of a signature for the diagonals that head right.
const HEADING_RIGHT: u64 = 0x5555_5555_5555_5555;

/// The bits for the places left of the centre. Each has its mirror image two bits higher.
const LEFT_OF_CENTRE: u64 = 0x0ccc_cccc_cccc_cccc;

/// No diagonal of the top left quadrant reaches the right of the centre heading left. Those bits
/// are lent to its diagonals that leave by the board's edge, which matter only within it.
pub(super) const LENT: u64 = 0x2222_2222_2222_2220;

/// The bits that the top left quadrant can have, and the rest of the top half cannot.
pub(super) const EXCLUSIVE: u64 = (LEFT_OF_CENTRE | 1) & HEADING_RIGHT;

/// A condition on signatures.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Filter {
    pub has: u64,
    pub lacks: u64,
}

/// The signature of a queen in the top half, `distance` rows from the innermost.
pub(super) fn signature(n: u8, distance: u32, column: u32) -> u64 {
    let (distance, column) = (distance as i32, column as i32);
    let right = place(n, column + distance + i32::from(n % 2));
    let left = place(n, column - distance - 1);
    right & HEADING_RIGHT | left & !HEADING_RIGHT
}

/// Like [`signature`] for a queen in the top left quadrant, but with the [`LENT`] bits.
pub(super) fn quadrant_signature(n: u8, distance: u32, column: u32) -> u64 {
    let beyond_edge = (distance + 1).saturating_sub(column) as i32;
    signature(n, distance, column) | place(n, i32::from(n - 1) / 2 + beyond_edge) & LENT
}

/// The diagonals of a queen on the middle row, as either half sees them.
pub(super) fn middle_signature(n: u8, column: u8) -> u64 {
    place(n, column.into())
}

/// Takes signatures from the top left quadrant to another, by exchanging bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reflection {
    /// These change with the next bit up.
    pub headings: u64,
    /// These change with the next but one.
    pub places: u64,
}

impl Reflection {
    pub fn new(to_bottom: bool, to_right: bool) -> Self {
        Self {
            headings: if to_bottom == to_right {
                0
            } else {
                HEADING_RIGHT
            },
            places: if to_right { LEFT_OF_CENTRE } else { 0 },
        }
    }

    /// Applied twice, it changes nothing.
    #[inline]
    pub fn apply(self, signature: u64) -> u64 {
        let exchange = |word: u64, lower: u64, apart: u32| {
            let change = (word ^ word >> apart) & lower;
            word ^ change ^ change << apart
        };
        exchange(exchange(signature, self.headings, 1), self.places, 2)
    }
}

/// The bits that the two halves can have in common. A diagonal through either end of the middle
/// row lies in one half only.
pub(super) fn shared_bits(n: u8) -> u64 {
    low_bits(2 * u32::from(n - 1).saturating_sub((n % 2).into()))
}

/// Both bits of a square of the middle row or, for even N, of a gap between two columns.
fn place(n: u8, from_left: i32) -> u64 {
    let centre = i32::from(n - 1) / 2;
    let offset = from_left - centre;
    if offset.abs() > centre {
        return 0;
    }
    0b11 << (2 * (2 * offset.abs() - i32::from(offset < 0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_meet_exactly_when_queens_share_a_diagonal() {
        for n in 4..=crate::join::MAX_N {
            let (side, half) = (u32::from(n), u32::from(n / 2));
            let squares = || (0..half).flat_map(|row| (0..side).map(move |column| (row, column)));
            for (row, column) in squares() {
                let top = signature(n, row, column);
                let mirrored = signature(n, row, side - 1 - column);
                assert_eq!(Reflection::new(false, true).apply(top), mirrored);
                assert!(column < half || top & EXCLUSIVE == 0);
                for (other_row, other_column) in squares() {
                    let (other, apart) = (
                        signature(n, other_row, other_column),
                        column.abs_diff(other_column),
                    );
                    let clash = top & Reflection::new(true, false).apply(other);
                    assert_eq!(clash & !shared_bits(n), 0);
                    assert_eq!(clash != 0, apart == row + other_row + 1 + side % 2);
                    if column < other_column && column <= (side - 1) / 2 && other_column >= half {
                        assert_eq!(top & other != 0, apart == row.abs_diff(other_row));
                    }
                }
                for middle in (0..n).filter(|_| n % 2 == 1) {
                    assert_eq!(
                        top & middle_signature(n, middle) != 0,
                        column.abs_diff(middle.into()) == row + 1
                    );
                }
            }
        }
    }

    #[test]
    fn lent_bits_tell_every_diagonal_within_a_quadrant() {
        for n in 2..=crate::join::MAX_N {
            let half = u32::from(n / 2);
            let squares = || (0..half).flat_map(|row| (0..half).map(move |column| (row, column)));
            for (row, column) in squares() {
                let first = quadrant_signature(n, row, column);
                assert_eq!(first & !LENT, signature(n, row, column));
                for (other_row, other_column) in squares().filter(|other| other.0 != row) {
                    assert_eq!(
                        first & quadrant_signature(n, other_row, other_column) != 0,
                        column.abs_diff(other_column) == row.abs_diff(other_row)
                    );
                }
            }
        }
    }
}
