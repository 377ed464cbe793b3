//! The product of the two colours, for a group of units against a few stars of odd rows at a time.
//!
//! One [search](super::search) gives a colour's tables for many sets of free rows, which are the other colour's
//! fixed rows. So I light sets and J dark ones take J + I searches, and give I x J slices. The first
//! colour's tables are kept, and each of the second's meets its partner as soon as it is made.

use std::sync::atomic::AtomicBool;

use super::kernel::Kernel;
use super::levels::Level;
use super::search::{Colour, Search};
use super::tables::{Entries, grow};
use crate::colours::lines::Lines;
use crate::colours::stars::cover::{LANES, Rules, Star, sets};
use crate::colours::stars::groups::Group;
use crate::colours::stars::{Path, Runner, STAR_UNITS};
use crate::colours::symmetry::worth;

/// The most bytes of the first colour's tables, unless a single star needs more.
const KEPT: usize = 54 << 20;

/// The counter for one kind of processor.
#[derive(Debug)]
pub(super) struct Product<K: Kernel> {
    kernel: K,
    search: Option<Search<K>>,
    level: usize,
    /// For each star, a vector for each set of odd columns. They are zero between searches.
    tables: Vec<K::Lanes>,
    /// For each slice, the first colour's table.
    kept: Vec<K::Lanes>,
    /// For each lane of a star, the second colour's table.
    partners: Vec<K::Lanes>,
    /// The last cover of odd rows, and what it was made from.
    dark: Option<(Rules, Vec<u16>, Vec<Star>)>,
}

/// One colour's part in some slices.
struct Side<'a, K: Kernel> {
    colour: &'a Colour<K>,
    lines: Lines,
    stars: &'a [Star],
    is_light: bool,
}

impl<K: Kernel> Product<K> {
    /// Its levels hold so many blocks, if not the usual number.
    pub fn new(kernel: K, level: Option<usize>) -> Self {
        Self {
            kernel,
            search: None,
            level: level.unwrap_or(K::LEVEL),
            tables: Vec::new(),
            kept: Vec::new(),
            partners: Vec::new(),
            dark: None,
        }
    }

    pub fn memory_needed(&self, n: u8) -> usize {
        let odd = Lines::odd(n);
        let table = odd.subsets(odd.0 / 2).count().next_multiple_of(LANES) * size_of::<K::Entry>();
        let units = STAR_UNITS as usize;
        // A group that pays has a star for three units at most, and a colour two thirds of the queens.
        let tables = (units * dark_stars(n, table) + units / 3 + 1) * LANES * table;
        tables + (usize::from(n) * 2 / 3).saturating_sub(5) * Level::<K>::bytes(self.level)
    }

    /// The count of each member of a group, or `None` soon after `cancel` is set. There are no counts
    /// if an entry was too large for its lane.
    pub fn count(
        &mut self,
        group: &Group,
        path: Path,
        runner: Runner,
        cancel: &AtomicBool,
    ) -> Option<Vec<u64>> {
        let work = group.members[0].0;
        let (n, masks) = (work.n(), work.masks().collect::<Vec<u16>>());
        let (even, odd) = (Lines::even(n), Lines::odd(n));
        // A count that was cancelled leaves entries behind.
        self.tables.clear();
        let mut counts = vec![0u128; group.members.len()];
        let size = masks.first().map_or(0, |mask| mask.count_ones());
        let entries = Entries::new(&work, path, size);
        let (columns, dark_sets) = (work.even_columns(), entries.sets.iter().copied());
        let light_sets = dark_sets.clone().map(|set| odd.others(set));
        let dark = Colour::new(n, path, 1, columns, dark_sets);
        let light = Colour::new(n, path, 0, even.others(columns), light_sets);

        let rules = Rules {
            n,
            parity: 1,
            mirrors: false,
            contrary: path == Path::Second,
        };
        let last = self
            .dark
            .take()
            .filter(|last| (last.0, &last.1) == (rules, &masks));
        let cover = last.map_or_else(|| rules.cover(&masks), |last| last.2);
        for stars in cover.chunks(dark_stars(n, entries.vectors() * size_of::<K::Lanes>())) {
            let odd_rows: Vec<u16> = sets(stars).collect();
            let side = |colour, lines, stars, is_light| Side {
                colour,
                lines,
                stars,
                is_light,
            };
            let mut sides = [
                side(&light, even, &group.stars, true),
                side(&dark, odd, stars, false),
            ];
            if path == Path::Second {
                sides.reverse();
            }
            let add = |[member, slice]: [usize; 2], solutions: [u64; 2]| {
                for (ties, solutions) in (0..).zip(solutions) {
                    let worth = worth(&group.members[member].0, odd_rows[slice], Some(ties));
                    counts[member] += u128::from(solutions) * u128::from(worth);
                }
            };
            if !self.multiply(sides, &entries, add, runner, cancel)? {
                return Some(Vec::new());
            }
        }
        self.dark = Some((rules, masks, cover));
        let narrow =
            |count| u64::try_from(count).expect("the largest unit's count is far below 2^64");
        Some(counts.into_iter().map(narrow).collect())
    }

    /// Visits each slice, with its places among the light and the dark sets, and its solutions.
    /// Says whether all the entries fitted, without which those are wrong.
    fn multiply(
        &mut self,
        [first, second]: [Side<K>; 2],
        entries: &Entries,
        mut visit: impl FnMut([usize; 2], [u64; 2]),
        runner: Runner,
        cancel: &AtomicBool,
    ) -> Option<bool> {
        let (kernel, mut fits) = (self.kernel, true);
        let search = self
            .search
            .get_or_insert_with(|| Search::new(kernel, self.level));
        let (length, width) = (entries.vectors(), sets(first.stars).count());
        let stars = first.stars.len().max(second.stars.len());
        grow(&mut self.tables, stars * entries.count);
        grow(&mut self.kept, sets(second.stars).count() * width * length);
        grow(&mut self.partners, LANES * length);

        for (set, kept) in sets(second.stars).zip(self.kept.chunks_mut(width * length)) {
            runner(&mut || {
                let (rows, tables) = (
                    second.lines.others(set),
                    self.tables.chunks_mut(entries.count),
                );
                search.run(first.colour, rows, first.stars, tables, cancel)?;
                let mut kept = &mut *kept;
                for (star, table) in first
                    .stars
                    .iter()
                    .zip(self.tables.chunks_mut(entries.count))
                {
                    let lanes = kept.split_off_mut(..star.sets.len() * length)?;
                    fits &= kernel.unpack(entries, first.is_light, table, lanes);
                }
                Some(())
            })?;
        }
        for (own, set) in sets(first.stars).enumerate() {
            runner(&mut || {
                let (rows, tables) = (
                    first.lines.others(set),
                    self.tables.chunks_mut(entries.count),
                );
                search.run(second.colour, rows, second.stars, tables, cancel)?;
                let mut others = 0..;
                for (star, table) in second
                    .stars
                    .iter()
                    .zip(self.tables.chunks_mut(entries.count))
                {
                    let partners = &mut self.partners[..star.sets.len() * length];
                    fits &= kernel.unpack(entries, second.is_light, table, partners);
                    for (partner, other) in partners.chunks(length).zip(&mut others) {
                        let kept = &self.kept[(other * width + own) * length..][..length];
                        let places = match first.is_light {
                            true => [own, other],
                            false => [other, own],
                        };
                        visit(places, entries.solutions(kernel, kept, partner));
                    }
                }
                Some(())
            })?;
        }
        Some(fits)
    }
}

/// The dark stars that are searched together, if a table has so many bytes. On an even board dark has
/// the fewer queens, and gains less from company.
fn dark_stars(n: u8, table: usize) -> usize {
    let bytes = if n % 2 == 1 { KEPT } else { KEPT / 2 };
    (bytes / (STAR_UNITS as usize * LANES * table)).clamp(1, 12)
}
