//! The forms of a partial placement, and the steps from each to the next.
//!
//! Moving words costs more than working on them, so a placement shrinks as its rows run out:
//!
//! | Rows left | Words |
//! |---|---|
//! | any | the free sums; the free differences; the free columns |
//! | three | the third row's options above the second's; the first's above the columns |
//! | two | the second row's options; the first's above the columns |
//! | one | its options above the columns |

use super::list::Step;
use super::row::Row;
use super::vectors::Vectors;

/// A row, for placements that are their diagonals.
#[derive(Clone, Copy)]
pub(super) struct Crossing<V: Vectors> {
    vectors: V,
    row: Row,
}

impl<V: Vectors> Crossing<V> {
    pub fn new(vectors: V, row: Row) -> Self {
        Self { vectors, row }
    }

    #[inline(always)]
    fn options(self, [sums, differences, columns]: [V::Vector; 3]) -> V::Vector {
        let sums = self.vectors.shift_right_by(sums, self.row.sum);
        let differences = self
            .vectors
            .shift_right_by(differences, self.row.difference);
        self.vectors
            .and(self.vectors.and(sums, differences), columns)
    }

    #[inline(always)]
    fn prepare(self, words: [V::Vector; 3]) -> [V::Vector; 3] {
        [
            words[0],
            words[1],
            above(self.vectors, self.options(words), words[2]),
        ]
    }

    #[inline(always)]
    fn place(
        self,
        [sums, differences, columns]: [V::Vector; 3],
        option: V::Vector,
    ) -> [V::Vector; 3] {
        let vectors = self.vectors;
        [
            vectors.xor(sums, vectors.shift_left_by(option, self.row.sum)),
            vectors.xor(
                differences,
                vectors.shift_left_by(option, self.row.difference),
            ),
            vectors.xor(columns, option),
        ]
    }
}

#[inline(always)]
fn above<V: Vectors>(vectors: V, high: V::Vector, low: V::Vector) -> V::Vector {
    vectors.xor(vectors.shift_left::<16>(high), low)
}

/// From diagonals to the form for three rows left, and a word that is zero if one has no option.
#[inline(always)]
pub(super) fn to_three<V: Vectors>(
    rows: [Crossing<V>; 3],
    words: [V::Vector; 3],
) -> ([V::Vector; 2], V::Vector) {
    let vectors = rows[0].vectors;
    let [first, second, third] = [
        rows[0].options(words),
        rows[1].options(words),
        rows[2].options(words),
    ];
    let alive = vectors.both(vectors.both(first, second), third);
    (
        [
            above(vectors, third, second),
            above(vectors, first, words[2]),
        ],
        alive,
    )
}

/// The like for two rows.
#[inline(always)]
pub(super) fn to_two<V: Vectors>(
    rows: [Crossing<V>; 2],
    words: [V::Vector; 3],
) -> ([V::Vector; 2], V::Vector) {
    let vectors = rows[0].vectors;
    let [first, second] = [rows[0].options(words), rows[1].options(words)];
    (
        [second, above(vectors, first, words[2])],
        vectors.both(first, second),
    )
}

/// The like for one.
#[inline(always)]
pub(super) fn to_one<V: Vectors>(
    row: Crossing<V>,
    words: [V::Vector; 3],
) -> ([V::Vector; 1], V::Vector) {
    let options = row.options(words);
    ([above(row.vectors, options, words[2])], options)
}

/// From diagonals to diagonals. A child is dropped if it leaves a later row no option.
pub(super) struct Early<V: Vectors, const LATER: usize>(pub Crossing<V>, pub [Crossing<V>; LATER]);

impl<V: Vectors, const LATER: usize> Step<V, 3, 3> for Early<V, LATER> {
    #[inline(always)]
    fn prepare(&self, parent: [V::Vector; 3]) -> [V::Vector; 3] {
        self.0.prepare(parent)
    }

    #[inline(always)]
    fn child(&self, parent: [V::Vector; 3], option: V::Vector) -> ([V::Vector; 3], V::Vector) {
        let (child, mut alive) = (self.0.place(parent, option), option);
        for row in self.1 {
            alive = row.vectors.both(alive, row.options(child));
        }
        (child, alive)
    }
}

/// From diagonals to the last three rows.
pub(super) struct FourthLast<V: Vectors>(pub Crossing<V>, pub [Crossing<V>; 3]);

impl<V: Vectors> Step<V, 3, 2> for FourthLast<V> {
    #[inline(always)]
    fn prepare(&self, parent: [V::Vector; 3]) -> [V::Vector; 3] {
        self.0.prepare(parent)
    }

    #[inline(always)]
    fn child(&self, parent: [V::Vector; 3], option: V::Vector) -> ([V::Vector; 2], V::Vector) {
        let (child, alive) = to_three(self.1, self.0.place(parent, option));
        (child, self.0.vectors.both(option, alive))
    }
}

/// From three rows to two, which are so many lines from the first.
pub(super) struct ThirdLast<V>(pub V, pub [u32; 2]);

impl<V: Vectors> Step<V, 2, 2> for ThirdLast<V> {
    #[inline(always)]
    fn child(
        &self,
        [later, columns]: [V::Vector; 2],
        option: V::Vector,
    ) -> ([V::Vector; 2], V::Vector) {
        let Self(vectors, apart) = *self;
        let second = spare(
            vectors,
            vectors.and(later, vectors.splat(0xffff)),
            option,
            apart[0],
        );
        let third = spare(vectors, vectors.shift_right::<16>(later), option, apart[1]);
        let alive = vectors.both(vectors.both(option, second), third);
        (
            [third, above(vectors, second, vectors.xor(columns, option))],
            alive,
        )
    }
}

/// From two rows to one, which is so many lines from the first.
pub(super) struct SecondLast<V>(pub V, pub u32);

impl<V: Vectors> Step<V, 2, 1> for SecondLast<V> {
    #[inline(always)]
    fn child(
        &self,
        [later, columns]: [V::Vector; 2],
        option: V::Vector,
    ) -> ([V::Vector; 1], V::Vector) {
        let Self(vectors, apart) = *self;
        let last = spare(vectors, later, option, apart);
        (
            [above(vectors, last, vectors.xor(columns, option))],
            vectors.both(option, last),
        )
    }
}

/// The options that a queen so many lines away does not attack.
#[inline(always)]
fn spare<V: Vectors>(vectors: V, options: V::Vector, queen: V::Vector, apart: u32) -> V::Vector {
    let diagonals = vectors.xor(
        vectors.shift_left_by(queen, apart),
        vectors.shift_right_by(queen, apart),
    );
    vectors.without(options, vectors.xor(queen, diagonals))
}
