//! The digits of a unit, as the host writes them and an engine reads them.

use super::Slices;

/// One for each line of a parity, and one to spare.
pub const UNIT_DIGITS: u8 = 16;

/// Where [`Words::settings`] has the number of odd lines, in four bits.
pub const ODD_LINES: usize = 0;
/// The number of the last even line, in four bits.
pub const LAST_EVEN_LINE: usize = 4;
/// N is odd.
pub const ODD_BOARD: usize = 8;
/// The light colour fills the table.
pub const LIGHT_FIRST: usize = 9;
/// Solutions have weights.
pub const SCALED: usize = 10;
/// A mask's key is the lesser of it and its complement.
pub const HALVED: usize = 11;
/// The key of the even rows equals the limit.
pub const ROWS_TIE: usize = 12;
/// The bits of settings in use.
pub const SETTINGS_BITS: usize = 13;

/// The weights of a solution whose odd columns' key is below the limit, and at it, when no other
/// key is at the limit; when the odd rows' is; when the even rows' is; and when both are.
pub const WEIGHTS: [[u8; 2]; 4] = [[6, 3], [3, 2], [6, 4], [4, 3]];

/// Six words that travel side by side: digit `k` holds bit `k` of each, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Words {
    /// As in [`Slices`].
    pub even_rows: u16,
    /// As in [`Slices`].
    pub even_columns: u16,
    /// The first odd rows to try.
    pub first: u16,
    /// The last.
    pub last: u16,
    /// The largest key that counts, mirrored so that it lines up with the odd lines.
    pub limit: u16,
    /// The fields above.
    pub settings: u16,
}

impl Words {
    /// The digits, from the first to be sent.
    pub fn digits(self) -> [u8; UNIT_DIGITS as usize] {
        let words = [
            self.even_rows,
            self.even_columns,
            self.first,
            self.last,
            self.limit,
            self.settings,
        ];
        std::array::from_fn(|line| {
            let bits = words.iter().rev().map(|word| (word >> line & 1) as u8);
            bits.fold(0, |digit, bit| digit << 1 | bit)
        })
    }

    /// Whether one of the flags among the settings is set.
    pub fn has(self, flag: usize) -> bool {
        self.settings >> flag & 1 == 1
    }

    pub(super) fn from_digits(digits: [u8; UNIT_DIGITS as usize]) -> Self {
        let word = |place: u8| {
            let bits = digits.iter().rev().map(|digit| digit >> place & 1);
            bits.fold(0, |word, bit| word << 1 | u16::from(bit))
        };
        Self {
            even_rows: word(0),
            even_columns: word(1),
            first: word(2),
            last: word(3),
            limit: word(4),
            settings: word(5),
        }
    }
}

impl From<Slices> for Words {
    fn from(slices: Slices) -> Self {
        let odd_lines = slices.odd_lines();
        let range = slices.first_odd_rows..=slices.last_odd_rows.min(slices.odd_mask());
        // An engine tries at least one mask, so an empty range becomes one that no slice has.
        let (first, last) = match range.is_empty() {
            true => (u16::MAX, u16::MAX),
            false => range.into_inner(),
        };
        let mirrored = slices.even_columns.reverse_bits();
        let flags = [
            (ODD_BOARD, slices.n % 2 == 1),
            (LIGHT_FIRST, slices.light_is_scarcer() != slices.exchanged),
            (SCALED, slices.is_scaled()),
            (HALVED, slices.is_halved()),
            (ROWS_TIE, slices.rows_tie()),
        ];
        let last_even_line = slices.n.clamp(1, super::MAX_N).div_ceil(2) - 1;
        let sizes = odd_lines << ODD_LINES | last_even_line << LAST_EVEN_LINE;
        Self {
            even_rows: slices.even_rows,
            even_columns: slices.even_columns,
            first,
            last,
            limit: match slices.is_scaled() {
                true => mirrored.unbounded_shr(u16::BITS - u32::from(odd_lines)),
                false => slices.odd_mask(),
            },
            settings: flags.iter().fold(sizes.into(), |word, &(place, flag)| {
                word | u16::from(flag) << place
            }),
        }
    }
}

impl From<Words> for Slices {
    fn from(words: Words) -> Self {
        let mut slices = Self {
            n: 2 * (words.settings >> ODD_LINES & 15) as u8 + u8::from(words.has(ODD_BOARD)),
            even_rows: words.even_rows,
            even_columns: words.even_columns,
            first_odd_rows: words.first,
            last_odd_rows: words.last,
            scaled: words.has(SCALED),
            exchanged: false,
        };
        slices.exchanged = words.has(LIGHT_FIRST) != slices.light_is_scarcer();
        slices
    }
}
