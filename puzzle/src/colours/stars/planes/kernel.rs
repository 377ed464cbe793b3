//! The loops that are written for each kind of processor.

use std::fmt::Debug;

use bytemuck::Pod;

use super::free::{Free, Pairs};
use super::levels::Parents;
use super::tables::Entries;
use crate::colours::stars::groups::Choice;

/// Repeats some code for each number up to 15, so that what it indexes can stay in registers.
macro_rules! each {
    ($name:ident, $body:expr) => { each!($name, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
    ($name:ident, $body:expr, $($value:literal)*) => {{ $({ const $name: usize = $value; $body })* }};
}
pub(super) use each;

/// Proof that the processor has some instructions. For speed, callers must be inlined into
/// [`Kernel::run`].
pub(super) trait Kernel: Copy + Debug {
    /// Some [nodes](super::levels), in eight bytes each.
    type Block: Pod + Debug;
    /// A row's squares, by the bit that their column has in a set.
    type Row: Copy + Debug;
    /// A list that is two rows short, transposed so that a word has one diagonal of several nodes.
    type Words: Default + Debug;
    /// A star's [`Pairs`], in vectors.
    type Pairs;
    /// A number of placements.
    type Entry: Pod + Into<u64>;
    /// Sixteen entries.
    type Lanes: Pod + Debug;

    /// The nodes in a block.
    const NODES: usize;
    /// The blocks that fill a level. Fewer make short lists, and more leave the cache.
    const LEVEL: usize;
    /// The work on which it beats the lists.
    const CHOICE: Choice;

    /// Runs some work, compiled for this processor.
    fn run<Output>(self, work: impl FnOnce() -> Output) -> Output;

    /// A block with just the empty board.
    fn root() -> Self::Block;
    fn row(number: u32, columns: &[u32]) -> Self::Row;
    fn pairs(pairs: Pairs) -> Self::Pairs;

    /// The columns of a set without which it is in a range, which includes its ends.
    fn columns_within(self, set: u16, range: [u16; 2]) -> u16;

    /// Numbers that rise by a step. The compiler's own vectors for this are slow.
    fn sixteen_from(self, first: u32, step: u32) -> [u32; 16];

    /// Gives a queen to each node that leaves its block's square in a row open. Visits the children's
    /// blocks with their places, and returns the number of children.
    fn filter(
        self,
        parents: Parents<Self::Block>,
        row: &Self::Row,
        visit: impl FnMut(usize, Self::Block),
    ) -> usize;

    /// Makes some words the children of some parents in a row, and returns their number.
    fn fill(self, words: &mut Self::Words, parents: Parents<Self::Block>, row: &Self::Row)
    -> usize;

    /// Adds the placements of each lane's pair of rows to a table, at the rank of their columns.
    fn count<const FREE: usize>(
        self,
        words: &Self::Words,
        free: &Free<Self::Lanes, FREE>,
        pairs: &Self::Pairs,
        table: &mut [Self::Lanes],
    );

    /// Empties a star's table into one for each of its first lanes, in the order of the dark columns.
    /// Says whether its entries were small enough to be right, and for [`Kernel::dot`].
    #[must_use]
    fn unpack(
        self,
        entries: &Entries,
        is_light: bool,
        table: &mut [Self::Lanes],
        lanes: &mut [Self::Lanes],
    ) -> bool;

    /// The sum of the products of two tables' entries.
    fn dot(self, first: &[Self::Lanes], second: &[Self::Lanes]) -> u64;
}
