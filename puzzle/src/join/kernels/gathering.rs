//! A block's tables where PEXT and PDEP are quick: they cover the bits that can still clash and no
//! others, and a signature's rows are found in half the instructions.

use std::arch::x86_64::*;

use super::Vector;
use crate::bits::{low_bits, ones};
use crate::join::block::{Block, Lookup};
use crate::join::tables::{NARROWEST, ROWS, Row, Tables, fill};

/// The most bits that a table covers.
const WIDEST: usize = 8;

const FEWEST_TABLES: usize = 3;
const MOST_TABLES: usize = ROWS >> WIDEST;

/// An address can scale its index by 8 at most, so a field starts with the other two zeros.
const SCALE: usize = 2;

/// [`Block::pairs`], unless the block has too many shared bits.
///
/// # Safety
///
/// The processor must have BMI1 and BMI2.
#[inline(always)]
pub(super) unsafe fn pair<V: Vector>(
    block: &Block<V>,
    stream: &[u64],
    tables: &mut Tables,
) -> Option<u64> {
    let bits = block.shared.count_ones() as usize;
    // Filling a row costs about as much as looking one up.
    let cost = |&count: &usize| {
        let rows = (count + bits % count) << (bits / count);
        2 * rows + count * stream.len()
    };
    let counts = bits.div_ceil(WIDEST).max(FEWEST_TABLES)..=MOST_TABLES;
    Some(match counts.min_by_key(cost)? {
        FEWEST_TABLES => block.pairs(Gathered::<V, FEWEST_TABLES>::new(block, tables), stream),
        4 => block.pairs(Gathered::<V, 4>::new(block, tables), stream),
        5 => block.pairs(Gathered::<V, 5>::new(block, tables), stream),
        _ => block.pairs(Gathered::<V, MOST_TABLES>::new(block, tables), stream),
    })
}

/// The shared bits of a signature are dealt out to evenly spaced fields of one word.
struct Gathered<'a, V, const TABLES: usize> {
    zero: V,
    shared: u64,
    /// The bits of that word that take them.
    fields: u64,
    /// For each field, what makes BEXTR take it out.
    controls: [u64; TABLES],
    tables: &'a Tables,
}

impl<'a, V: Vector, const TABLES: usize> Gathered<'a, V, TABLES> {
    const SPACING: usize = if TABLES <= 4 { 16 } else { SCALE + WIDEST };

    #[inline(always)]
    fn new(block: &Block<V>, tables: &'a mut Tables) -> Self {
        let (mut bits, mut left) = (ones(block.shared), block.shared.count_ones() as usize);
        let mut fields = 0;
        let each = tables.0.as_chunks_mut::<{ 1 << WIDEST }>().0.iter_mut();
        for (number, table) in each.take(TABLES).enumerate() {
            let width = left.div_ceil(TABLES - number);
            let mut slices = [block.zero; WIDEST];
            for (slice, bit) in slices[..width].iter_mut().zip(&mut bits) {
                *slice = block.slices[bit as usize];
            }
            fill(block.zero, table, &slices[..width.max(NARROWEST)]);
            fields |= low_bits(width as u32) << (number * Self::SPACING + SCALE);
            left -= width;
        }
        let control = |number| ((Self::SPACING << 8) | (number * Self::SPACING)) as u64;
        Self {
            zero: block.zero,
            shared: block.shared,
            fields,
            // Given constants, the compiler would spell each BEXTR as three instructions.
            controls: std::hint::black_box(std::array::from_fn(control)),
            tables,
        }
    }

    /// # Safety
    ///
    /// The field must be the number of a row of the table, shifted left by [`SCALE`].
    #[inline(always)]
    unsafe fn row(&self, table: usize, field: u64) -> V {
        let table = self.tables.0[table << WIDEST..].as_ptr();
        // SAFETY: the caller promises a whole row.
        let row = unsafe { &*table.byte_add(field as usize * (size_of::<Row>() >> SCALE)) };
        self.zero.load(&row.0)
    }
}

impl<V: Vector, const TABLES: usize> Lookup<V> for Gathered<'_, V, TABLES> {
    #[inline(always)]
    fn clashes(&self, signature: u64) -> V {
        // SAFETY: only `pair` makes one of these, and its caller promises the instructions. A field
        // has at most `WIDEST` bits above its zeros, so it names a row of its table.
        unsafe {
            let word = _pdep_u64(_pext_u64(signature, self.shared), self.fields);
            let mut union = self.row(0, word & low_bits(Self::SPACING as u32));
            for number in 1..TABLES - 1 {
                union = union.or(self.row(number, _bextr2_u64(word, self.controls[number])));
            }
            union.or(self.row(TABLES - 1, word >> ((TABLES - 1) * Self::SPACING)))
        }
    }
}
