//! Counts the endings of a bin's placements without listing them, for eight slices at once.
//!
//! The bins are transposed into *planes*: one for each diagonal, with a bit for each placement
//! that leaves it free. A square's plane is the AND of its two diagonals', and the placements that
//! can end on three given squares are the bits in the AND of theirs. Each slice has a 32-bit lane
//! of every vector, so it gets its own count with no sum across lanes. Only the low nibble of each
//! byte is used, which one shuffle can count.

use super::ending::{Ending, MOST_SETS, PRESENT, first_plane, last_plane};
use super::level::Level;
use super::row::Row;
use super::subsets::Subsets;
use super::vectors::{Block, LANES, Vectors};
use crate::bits::low_bits;

/// The most vectors in a plane. Six ways of four bits in each must not overflow a byte.
const LONGEST: usize = 8;

/// The number of placements for each set of columns, by rank, with a lane for each slice.
pub(super) type Table = Vec<Block>;

/// The same bin of each lane.
type Bins<'a> = [[&'a [Block]; 2]; LANES];

#[derive(Debug)]
pub(super) struct Planes {
    diagonals: Vec<Block>,
    squares: Vec<Block>,
    sets: Vec<u32>,
}

impl Default for Planes {
    fn default() -> Self {
        Self {
            diagonals: vec![Block::default(); 64 * LONGEST],
            squares: vec![Block::default(); 256 * LONGEST],
            sets: vec![0; MOST_SETS],
        }
    }
}

impl Planes {
    /// Adds the levels' placements, completed by each ending, to that ending's table.
    pub fn tally<V: Vectors>(
        &mut self,
        vectors: V,
        levels: [Option<&Level>; LANES],
        (rows, width): (usize, usize),
        endings: &[&Ending],
        tables: &mut [Table],
    ) {
        for (rank, &taken) in Subsets::get().of(rows, width).iter().enumerate() {
            let bins = levels.map(|level| level.map_or([&[][..]; 2], |level| level.bin(rank)));
            let length = bins
                .iter()
                .fold(0, |most, bin| bin[0].len().max(most))
                .div_ceil(2);
            let free = low_bits(width as u32) as u16 ^ taken;
            let mut done = 0;
            for parts_left in (1..=length.div_ceil(LONGEST)).rev() {
                let part = (length - done).div_ceil(parts_left);
                let tally = [
                    Self::tally_part::<V, 1>,
                    Self::tally_part::<V, 2>,
                    Self::tally_part::<V, 3>,
                    Self::tally_part::<V, 4>,
                    Self::tally_part::<V, 5>,
                    Self::tally_part::<V, 6>,
                    Self::tally_part::<V, 7>,
                    Self::tally_part::<V, LONGEST>,
                ][part - 1];
                tally(self, vectors, (&bins, done), [taken, free], endings, tables);
                done += part;
            }
        }
    }

    fn tally_part<V: Vectors, const LENGTH: usize>(
        &mut self,
        vectors: V,
        (bins, first): (&Bins, usize),
        [taken, free]: [u16; 2],
        endings: &[&Ending],
        tables: &mut [Table],
    ) {
        let diagonals = planes::<LENGTH, 64>(&mut self.diagonals);
        let squares = planes::<LENGTH, 256>(&mut self.squares);
        let sets = &mut self.sets[..];
        vectors.run(
            #[inline(always)]
            || transpose(vectors, bins, first, diagonals),
        );
        for (ending, table) in endings.iter().zip(tables) {
            vectors.run(
                #[inline(always)]
                || {
                    find_squares(vectors, diagonals, &ending.rows, free, squares);
                    let count = vectors.select(&ending.sets, PRESENT | u32::from(taken), sets);
                    count_ways(vectors, squares, ending, &sets[..count], taken, table);
                },
            );
        }
    }
}

fn planes<const LENGTH: usize, const COUNT: usize>(
    blocks: &mut [Block],
) -> &mut [[Block; LENGTH]; COUNT] {
    let planes = blocks.as_chunks_mut().0.first_chunk_mut();
    planes.expect("there is room for the longest")
}

/// Makes the diagonals' planes from two blocks of each bin for each vector.
#[inline(always)]
fn transpose<V: Vectors, const LENGTH: usize>(
    vectors: V,
    bins: &Bins,
    first: usize,
    diagonals: &mut [[Block; LENGTH]; 64],
) {
    static EMPTY: Block = Block([0; LANES]);
    let nibble = vectors.splat(0x0f0f_0f0f);
    for place in 0..LENGTH {
        for (side, diagonals) in diagonals.as_chunks_mut::<32>().0.iter_mut().enumerate() {
            let mut quarters = [[nibble; 4]; 4];
            for (block, halves) in quarters.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                let mut blocks = [&EMPTY; LANES];
                for (found, bin) in blocks.iter_mut().zip(bins) {
                    let (bin, index) = (bin[side], 2 * (first + place) + block);
                    let present = bin.get(index);
                    *found = std::hint::select_unpredictable(present.is_some(), present, None)
                        .unwrap_or(&EMPTY);
                }
                *halves = [vectors.transpose(blocks, 0), vectors.transpose(blocks, 1)];
            }
            for (byte, diagonals) in diagonals.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                let [first, third] =
                    exchange::<V, 2>(vectors, quarters[0][byte], quarters[2][byte]);
                let [second, fourth] =
                    exchange::<V, 2>(vectors, quarters[1][byte], quarters[3][byte]);
                let [first, second] = exchange::<V, 1>(vectors, first, second);
                let [third, fourth] = exchange::<V, 1>(vectors, third, fourth);
                for (bit, both) in [first, second, third, fourth].into_iter().enumerate() {
                    let high = vectors.shift_right::<4>(both);
                    diagonals[bit][place] = vectors.store(vectors.and(both, nibble));
                    diagonals[bit + 4][place] = vectors.store(vectors.and(high, nibble));
                }
            }
        }
    }
}

/// One step of a transposition: `low`'s higher fields of so many bits for `high`'s lower ones.
#[inline(always)]
fn exchange<V: Vectors, const BITS: i32>(
    vectors: V,
    low: V::Vector,
    high: V::Vector,
) -> [V::Vector; 2] {
    let fields = vectors.splat(u32::MAX / ((1 << BITS) + 1));
    let moved = vectors.and(vectors.xor(vectors.shift_right::<BITS>(low), high), fields);
    [
        vectors.xor(low, vectors.shift_left::<BITS>(moved)),
        vectors.xor(high, moved),
    ]
}

/// Makes the planes that an ending's ways name, for the free columns.
#[inline(always)]
fn find_squares<V: Vectors, const LENGTH: usize>(
    vectors: V,
    diagonals: &[[Block; LENGTH]; 64],
    rows: &[Row],
    free: u16,
    squares: &mut [[Block; LENGTH]; 256],
) {
    let mut seconds = [[vectors.splat(0); LENGTH]; 16];
    for column in crate::bits::ones(free) {
        let last = square(vectors, diagonals, rows[rows.len() - 1], column);
        store(vectors, last, &mut squares[usize::from(last_plane(column))]);
        if let [first, _] = *rows {
            let first = square(vectors, diagonals, first, column);
            store(
                vectors,
                first,
                &mut squares[usize::from(first_plane(column, None))],
            );
        } else if let [_, second, _] = *rows {
            seconds[column as usize] = square(vectors, diagonals, second, column);
        }
    }
    let [first, _, _] = *rows else { return };
    for column in crate::bits::ones(free) {
        let first = square(vectors, diagonals, first, column);
        for second in crate::bits::ones(free ^ 1 << column) {
            let both = &mut squares[usize::from(first_plane(column, Some(second)))];
            for place in 0..LENGTH {
                both[place] =
                    vectors.store(vectors.and(first[place], seconds[second as usize][place]));
            }
        }
    }
}

#[inline(always)]
fn square<V: Vectors, const LENGTH: usize>(
    vectors: V,
    diagonals: &[[Block; LENGTH]; 64],
    row: Row,
    column: u32,
) -> [V::Vector; LENGTH] {
    let [sum, difference] = row.bits(column);
    let (sums, differences) = (
        &diagonals[sum as usize % 32],
        &diagonals[32 + difference as usize % 32],
    );
    let mut plane = [vectors.splat(0); LENGTH];
    for place in 0..LENGTH {
        plane[place] = vectors.and(
            vectors.load(&sums[place]),
            vectors.load(&differences[place]),
        );
    }
    plane
}

#[inline(always)]
fn store<V: Vectors, const LENGTH: usize>(
    vectors: V,
    plane: [V::Vector; LENGTH],
    blocks: &mut [Block; LENGTH],
) {
    for place in 0..LENGTH {
        blocks[place] = vectors.store(plane[place]);
    }
}

#[inline(always)]
fn count_ways<V: Vectors, const LENGTH: usize>(
    vectors: V,
    squares: &[[Block; LENGTH]; 256],
    ending: &Ending,
    sets: &[u32],
    taken: u16,
    table: &mut [Block],
) {
    let subsets = Subsets::get();
    for &set in sets {
        let ways = &ending.ways[(set >> 17) as usize];
        let mut counts = vectors.splat(0);
        for &[first, last] in &ways.planes[..usize::from(ways.count)] {
            let (first, last) = (&squares[usize::from(first)], &squares[usize::from(last)]);
            for place in 0..LENGTH {
                let both = vectors.and(vectors.load(&first[place]), vectors.load(&last[place]));
                counts = vectors.add(counts, vectors.ones(both));
            }
        }
        let entry = &mut table[subsets.rank(taken | !set as u16)];
        *entry = vectors.store(vectors.add(vectors.load(entry), vectors.sum_bytes(counts)));
    }
}
