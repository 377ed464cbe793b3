//! The four masks that describe a position to an engine.

/// A square board of some side, as the lines that are still free: a set bit is a free line.
///
/// The square in row `r` and column `c` is open when bit `r` of `rows`, bit `c` of `columns`,
/// bit `r + c` of `sums` and bit `c - r + side - 1` of `differences` are all set. A completion
/// puts one queen on each free row and each free column, so there must be as many of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Masks {
    /// Rows that need a queen.
    pub rows: u32,
    /// Columns that need a queen.
    pub columns: u32,
    /// Free diagonals on which row + column is constant.
    pub sums: u64,
    /// Free diagonals on which column - row is constant.
    pub differences: u64,
}

impl Masks {
    /// One of the `side` digits of a unit. Interleaving lets an engine load all four at once.
    #[doc(hidden)]
    pub fn digit(&self, index: u8) -> u8 {
        let bits = [
            u64::from(self.rows) >> index,
            u64::from(self.columns) >> index,
            self.sums >> (2 * index),
            self.differences >> (2 * index),
            self.sums >> (2 * index + 1),
            self.differences >> (2 * index + 1),
        ];
        bits.iter()
            .rev()
            .fold(0, |digit, bit| digit << 1 | (bit & 1) as u8)
    }

    pub(crate) fn from_digits(digits: impl Iterator<Item = u8>) -> Self {
        let mut masks = Self::default();
        for (index, digit) in digits.enumerate() {
            let bit = |place: u8| digit >> place & 1;
            masks.rows |= u32::from(bit(0)) << index;
            masks.columns |= u32::from(bit(1)) << index;
            masks.sums |= u64::from(bit(2) | bit(4) << 1) << (2 * index);
            masks.differences |= u64::from(bit(3) | bit(5) << 1) << (2 * index);
        }
        masks
    }

    /// The same position in the middle of a larger board, where the engine searches best.
    ///
    /// Returns `None` if it does not fit.
    pub fn centred(self, side: u8, larger_side: u8) -> Option<Self> {
        let spare = larger_side.checked_sub(side)?;
        let margin = spare / 2;
        (larger_side <= crate::layout::MAX_SIDE).then(|| Self {
            rows: self.rows << margin,
            columns: self.columns << margin,
            sums: self.sums << (2 * margin),
            differences: self.differences << spare,
        })
    }
}
