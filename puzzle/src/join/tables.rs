//! A block's lookup tables. Each covers a *field* of a few bits, and holds the union of every subset
//! of their slices.

use super::block::{Block, Lookup};
use super::kernels::Vector;
use crate::bits::low_bits;

/// The bits of a field that is read in place. With more, the tables would outgrow the first-level
/// cache.
const FIELD: usize = 7;

/// The fewest bits that a table covers.
pub(super) const NARROWEST: usize = 4;

/// The rows of all tables together.
pub(super) const ROWS: usize = 1536;

const FEWEST_TABLES: usize = 4;
const MOST_TABLES: usize = 8;

/// One vector in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Row(pub [u64; 4]);

/// Memory for the tables of the current block.
#[derive(Debug)]
pub(super) struct Tables(pub [Row; ROWS]);

impl Tables {
    pub fn new() -> Box<Self> {
        Box::new(Self([Row::default(); ROWS]))
    }
}

/// [`Block::pairs`], with fields that are runs of a signature's bits as they lie. The shared bits
/// must be among the lowest 56.
#[inline(always)]
pub(super) fn pair_in_place<V: Vector>(
    block: &Block<V>,
    stream: &[u64],
    tables: &mut Tables,
) -> u64 {
    let tables = tables.0.as_chunks_mut().0;
    // Each field starts at the lowest bit that is still to be covered.
    let (mut uncovered, mut starts, mut count) = (block.shared, [0; MOST_TABLES], 0);
    while uncovered != 0 || count < FEWEST_TABLES {
        let start = uncovered.trailing_zeros() as usize % 64;
        fill(
            block.zero,
            &mut tables[count],
            &block.slices[start..][..FIELD],
        );
        uncovered &= !(low_bits(FIELD as u32) << start);
        starts[count] = start;
        count += 1;
    }
    let zero = block.zero;
    match count {
        FEWEST_TABLES => block.pairs(InPlace::<V, FEWEST_TABLES>(zero, starts, tables), stream),
        5 => block.pairs(InPlace::<V, 5>(zero, starts, tables), stream),
        6 => block.pairs(InPlace::<V, 6>(zero, starts, tables), stream),
        7 => block.pairs(InPlace::<V, 7>(zero, starts, tables), stream),
        _ => block.pairs(InPlace::<V, MOST_TABLES>(zero, starts, tables), stream),
    }
}

/// Any vector, the lowest bit of each field, and the tables.
struct InPlace<'a, V, const TABLES: usize>(V, [usize; MOST_TABLES], &'a [[Row; 1 << FIELD]]);

impl<V: Vector, const TABLES: usize> Lookup<V> for InPlace<'_, V, TABLES> {
    #[inline(always)]
    fn clashes(&self, signature: u64) -> V {
        let Self(zero, starts, tables) = self;
        // Scaled first, a field becomes its row's offset in bytes with one shift and one mask.
        let scaled = signature << size_of::<Row>().ilog2();
        let mut union = zero.load(&[0; 4]);
        for (table, start) in tables.iter().zip(&starts[..TABLES]) {
            let row = (scaled >> start) as usize / size_of::<Row>() % table.len();
            union = union.or(zero.load(&table[row].0));
        }
        union
    }
}

/// Fills the start of a table with the union of each subset of at least [`NARROWEST`] slices.
#[inline(always)]
pub(super) fn fill<V: Vector, const LENGTH: usize>(
    zero: V,
    table: &mut [Row; LENGTH],
    slices: &[V],
) {
    let (first, further) = slices.split_at(NARROWEST - 1);
    let mut low = [zero; 1 << (NARROWEST - 1)];
    for subset in 1..low.len() {
        low[subset] = low[subset & (subset - 1)].or(first[subset.trailing_zeros() as usize]);
    }
    let groups = &mut table.as_chunks_mut::<{ 1 << (NARROWEST - 1) }>().0[..1 << further.len()];
    for (row, low) in groups[0].iter_mut().zip(low) {
        row.0 = low.words();
    }
    for subset in 1..groups.len() {
        let high = zero
            .load(&groups[subset & (subset - 1)][0].0)
            .or(further[subset.trailing_zeros() as usize]);
        for (row, low) in groups[subset].iter_mut().zip(low) {
            row.0 = low.or(high).words();
        }
    }
}
