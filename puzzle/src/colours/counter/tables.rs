//! The tables of a group of slices, which one colour fills and the other reads.

use super::search::Visitor;
use crate::colours::lines::Lines;

/// The keys that one turn of a loop takes.
const UNROLLED: usize = 8;

/// A window in which any 16-bit key has an entry, so that none is checked.
type Window = [u32; 1 << 16];

/// The place of a set of columns. All sets in a table have one size, so a bit of the mask can go,
/// and the table of N = 29 then fits in the first cache.
pub(super) fn key(columns: u16) -> usize {
    usize::from(columns >> 1)
}

/// For each slice, the placements that leave each set of odd columns free.
#[derive(Debug, Default)]
pub(super) struct Tables {
    entries: Vec<u32>,
    size: usize,
}

impl Tables {
    pub fn bytes(slices: usize, odd: Lines) -> usize {
        slices * (key(odd.all()) + 1) * size_of::<u32>() + size_of::<Window>()
    }

    /// Makes an empty table for each of so many slices.
    pub fn clear(&mut self, slices: usize, odd: Lines) {
        self.size = key(odd.all()) + 1;
        let length = Self::bytes(slices, odd) / size_of::<u32>();
        self.entries.resize(length.max(self.entries.len()), 0);
        self.entries[..slices * self.size].fill(0);
    }

    pub fn of(&mut self, slice: usize) -> &mut [u32] {
        &mut self.entries[slice * self.size..][..self.size]
    }

    #[inline(always)]
    fn window(&mut self, slice: usize) -> &mut Window {
        let window = self.entries[slice * self.size..].first_chunk_mut();
        window.expect("a window's room follows the last table")
    }
}

/// The first step counts the placements.
impl Visitor for Tables {
    #[inline(always)]
    fn visit(&mut self, slice: usize, keys: &[u32]) {
        let table = self.window(slice);
        let mut add = |&key: &u32| {
            let entry = &mut table[usize::from(key as u16)];
            *entry = entry.wrapping_add(1);
        };
        let (blocks, rest) = keys.as_chunks::<UNROLLED>();
        for block in blocks {
            block.iter().for_each(&mut add);
        }
        rest.iter().for_each(add);
    }
}

/// The second step adds up the placements' entries.
pub(super) struct Reader<'a> {
    pub tables: &'a mut Tables,
    pub sum: u128,
}

impl Visitor for Reader<'_> {
    // Inlined into AVX-512 code, this loop becomes gathers, which take twice as long on Zen 4.
    #[inline(never)]
    fn visit(&mut self, slice: usize, keys: &[u32]) {
        let table = &*self.tables.window(slice);
        let entry = |&key: &u32| u64::from(table[usize::from(key as u16)]);
        let (blocks, rest) = keys.as_chunks::<UNROLLED>();
        let mut sums = [rest.iter().map(entry).sum::<u64>(), 0];
        for block in blocks {
            for (place, key) in block.iter().enumerate() {
                sums[place % 2] = sums[place % 2].wrapping_add(entry(key));
            }
        }
        self.sum += u128::from(sums[0] + sums[1]);
    }
}
