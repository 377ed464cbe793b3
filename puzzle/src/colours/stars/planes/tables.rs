//! Tables of placements by their odd columns: a star's has a lane for each slice, and a slice's has
//! sixteen entries to a vector.

use bytemuck::{Pod, cast_slice};

use super::kernel::Kernel;
use crate::colours::Slices;
use crate::colours::lines::Lines;
use crate::colours::stars::Path;
use crate::colours::stars::cover::LANES;
use crate::colours::symmetry::ties;

/// A table's entries, one for each set of dark odd columns, and what the rule of symmetry makes of them.
#[derive(Debug, Default)]
pub(super) struct Entries {
    pub count: usize,
    /// The sets that it does not leave out.
    pub sets: Vec<u16>,
    /// For each vector of a slice's table, their lanes.
    pub wanted: Vec<u16>,
    /// The entries that tie with the even columns, and so are worth less.
    tied: Vec<usize>,
}

impl Entries {
    /// For sets of so many columns, as a path numbers them.
    pub fn new(work: &Slices, path: Path, size: u32) -> Self {
        let (odd, mut entries) = (Lines::odd(work.n()), Self::default());
        for (entry, set) in odd.subsets(size).enumerate() {
            let ties = match path {
                Path::First => ties(work, set),
                Path::Second => ties(work, odd.mirror(set)),
            };
            entries.count += 1;
            entries.sets.extend(ties.map(|_| set));
            entries.wanted.resize(entry / LANES + 1, 0);
            entries.wanted[entry / LANES] |= u16::from(ties.is_some()) << (entry % LANES);
            entries.tied.extend((ties == Some(1)).then_some(entry));
        }
        entries
    }

    /// The vectors in a slice's table.
    pub fn vectors(&self) -> usize {
        self.wanted.len()
    }

    /// The solutions of a slice with these two tables, by their columns' ties.
    pub fn solutions<K: Kernel>(
        &self,
        kernel: K,
        first: &[K::Lanes],
        second: &[K::Lanes],
    ) -> [u64; 2] {
        let entry = |table, entry: usize| -> u64 { cast_slice::<_, K::Entry>(table)[entry].into() };
        let products = self
            .tied
            .iter()
            .map(|&tied| entry(first, tied) * entry(second, tied));
        let tied = products.sum();
        [kernel.dot(first, second) - tied, tied]
    }
}

/// Makes room, and may lose the contents: to copy them would double the peak of memory.
pub(super) fn grow<Lanes: Pod>(vectors: &mut Vec<Lanes>, length: usize) {
    if vectors.capacity() < length {
        *vectors = Vec::new();
        vectors.reserve_exact(length);
    }
    vectors.resize(length.max(vectors.len()), Lanes::zeroed());
}
