//! What an engine for the colour product is asked to count.

/// The slices of one unit whose dark odd rows, read as a number, lie in a range.
///
/// Bit `k` of a mask is line `2k`, or `2k + 1`. `n` is from 1 to [`super::MAX_N`], and the two
/// even masks have equally many bits, all on the board. Other values give a meaningless count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slices {
    /// The side of the board.
    pub n: u8,
    /// The even rows whose queens are dark.
    pub even_rows: u16,
    /// The even columns whose queens are dark.
    pub even_columns: u16,
    /// Where the range begins; 0 for a whole unit.
    pub first_odd_rows: u16,
    /// Where it ends, inclusive; `u16::MAX` for a whole unit.
    pub last_odd_rows: u16,
    /// For even N: weigh each solution by the rule of symmetry, instead of counting it once.
    pub scaled: bool,
    /// Fill the table with the other colour than usual: the same answer by a slower path.
    pub exchanged: bool,
}

impl Slices {
    /// What to multiply a board's count by. Engines leave out the factor that all the weights
    /// of a unit share, to keep their tables narrow.
    pub fn factor(&self) -> u64 {
        match (self.is_scaled(), self.rows_tie()) {
            (false, _) => 1,
            (true, false) => 4,
            (true, true) => 2,
        }
    }

    pub(super) fn is_scaled(&self) -> bool {
        self.scaled && self.n.is_multiple_of(2)
    }

    pub(super) fn odd_lines(&self) -> u8 {
        self.n.min(super::MAX_N) / 2
    }

    pub(super) fn odd_mask(&self) -> u16 {
        (1 << self.odd_lines()) - 1
    }

    /// Whether each colour has half the queens, so that a mask and its complement share a key.
    pub(super) fn is_halved(&self) -> bool {
        self.is_scaled() && 4 * self.even_rows.count_ones() == self.n.into()
    }

    pub(super) fn rows_tie(&self) -> bool {
        let complement = !self.even_rows & self.odd_mask();
        self.is_scaled()
            && (self.even_rows == self.even_columns
                || self.is_halved() && complement == self.even_columns)
    }

    /// Whether the light colour is likely to have the fewer placements. It should then go first,
    /// since an engine fills its table half as fast as it reads it. A colour has few when its
    /// lines crowd the centre, or when it has more than half the queens.
    pub(super) fn light_is_scarcer(&self) -> bool {
        let n = i32::from(self.n);
        let spread = |mask: u16| {
            let lines = (0..16).filter(move |line| mask >> line & 1 == 1);
            lines.map(|line| (4 * line + 1 - n).abs()).sum::<i32>()
        };
        let fixed = self.even_rows.count_ones() as i32;
        let surplus = 2 * (2 * fixed - n % 2) - n;
        spread(self.even_rows) + spread(self.even_columns) > fixed * (n + 1) + surplus * n / 2
    }
}
