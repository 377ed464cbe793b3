//! The piece of work that counters and engines take: some or all of one unit's slices.

use std::ops::RangeInclusive;

use super::ColoursError;
use super::lines::{Lines, check_odd_rows, check_side, odd_queens};
use super::symmetry;

/// The slices of one unit whose `odd_rows` lie in a range.
///
/// Its count is its number of solutions, unless it [is scaled](Self::is_scaled).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slices {
    n: u8,
    even_rows: u16,
    even_columns: u16,
    first_odd_rows: u16,
    last_odd_rows: u16,
    scaled: bool,
    exchanged: bool,
}

impl Slices {
    /// All the slices of a unit.
    pub fn unit(n: u8, even_rows: u64, even_columns: u64) -> Result<Self, ColoursError> {
        check_side(n)?;
        Lines::even(n).check(n, "even_rows", even_rows)?;
        Lines::even(n).check(n, "even_columns", even_columns)?;
        let (rows, columns) = (even_rows.count_ones(), even_columns.count_ones());
        if rows != columns {
            return Err(ColoursError::Unequal { rows, columns });
        }
        Ok(Self::whole(n, even_rows as u16, even_columns as u16, false))
    }

    /// One slice.
    pub fn slice(
        n: u8,
        even_rows: u64,
        even_columns: u64,
        odd_rows: u64,
    ) -> Result<Self, ColoursError> {
        let unit = Self::unit(n, even_rows, even_columns)?;
        Lines::odd(n).check(n, "odd_rows", odd_rows)?;
        let odd_rows = odd_rows as u16;
        check_odd_rows(n, unit.even_rows, odd_rows)?;
        Ok(unit.within(odd_rows..=odd_rows))
    }

    pub(super) fn whole(n: u8, even_rows: u16, even_columns: u16, scaled: bool) -> Self {
        Self {
            n,
            even_rows,
            even_columns,
            first_odd_rows: 0,
            last_odd_rows: u16::MAX,
            scaled,
            exchanged: false,
        }
    }

    /// Those of these slices whose `odd_rows` lie in a range.
    #[must_use]
    pub fn within(self, odd_rows: RangeInclusive<u16>) -> Self {
        Self {
            first_odd_rows: self.first_odd_rows.max(*odd_rows.start()),
            last_odd_rows: self.last_odd_rows.min(*odd_rows.end()),
            ..self
        }
    }

    /// The side of the board.
    pub fn n(&self) -> u8 {
        self.n
    }

    /// The even rows with a dark queen.
    pub fn even_rows(&self) -> u16 {
        self.even_rows
    }

    /// The even columns with a dark queen.
    pub fn even_columns(&self) -> u16 {
        self.even_columns
    }

    /// The range of the slices' masks, which is every number for a whole unit.
    pub fn odd_rows(&self) -> RangeInclusive<u16> {
        self.first_odd_rows..=self.last_odd_rows
    }

    /// Whether the count follows even N's rule of symmetry, as that of a [`Unit`](super::Unit)
    /// does: it is then three times the number of solutions that these slices stand for.
    pub fn is_scaled(&self) -> bool {
        self.scaled
    }

    /// Whether the colours exchange their parts in the counting, which leaves the count the same.
    pub fn is_exchanged(&self) -> bool {
        self.exchanged
    }

    /// The single slices, in rising order, without those that the rule of symmetry leaves out.
    pub fn split(self) -> impl Iterator<Item = Self> + Clone {
        self.masks().map(move |mask| self.within(mask..=mask))
    }

    /// Other work with the same count, for audits. There is always some.
    ///
    /// Only on an odd board does a reflection take a unit to a unit, and a part of a unit has fewer
    /// such images than the whole. Any work can be counted with its colours exchanged.
    pub fn images(self) -> Vec<Self> {
        let mut images = vec![self];
        let reflections = [Self::mirror_columns, Self::mirror_rows, Self::transpose];
        for reflect in reflections.into_iter().filter(|_| self.n % 2 == 1) {
            for image in images.clone().into_iter().filter_map(reflect) {
                if !images.contains(&image) {
                    images.push(image);
                }
            }
        }
        images[0].exchanged ^= true;
        images
    }

    fn mirror_columns(mut self) -> Option<Self> {
        self.even_columns = Lines::even(self.n).mirror(self.even_columns);
        Some(self)
    }

    fn mirror_rows(mut self) -> Option<Self> {
        self.even_rows = Lines::even(self.n).mirror(self.even_rows);
        let odd = Lines::odd(self.n);
        if self.first_odd_rows == self.last_odd_rows && self.last_odd_rows <= odd.all() {
            self.first_odd_rows = odd.mirror(self.first_odd_rows);
            self.last_odd_rows = self.first_odd_rows;
            return Some(self);
        }
        self.is_whole().then_some(self)
    }

    pub(super) fn transpose(mut self) -> Option<Self> {
        (self.even_rows, self.even_columns) = (self.even_columns, self.even_rows);
        self.is_whole().then_some(self)
    }

    fn is_whole(&self) -> bool {
        self.odd_rows() == (0..=u16::MAX)
    }

    /// The `odd_rows` of each slice that can add to the count.
    pub(super) fn masks(self) -> impl Iterator<Item = u16> + Clone {
        odd_queens(self.n, self.even_rows)
            .into_iter()
            .flat_map(move |queens| Lines::odd(self.n).subsets(queens))
            .take_while(move |&mask| mask <= self.last_odd_rows)
            .filter(move |&mask| mask >= self.first_odd_rows)
            .filter(move |&mask| symmetry::ties(&self, mask).is_some())
    }
}
