//! One colour's tables for all the sets of free rows in some stars.
//!
//! The search goes a row at a time through the fixed rows and the prefixes, which share the rows that
//! they begin with. A level that is full is searched to the end before it takes more, so memory is
//! bounded whatever the lists hold.

use std::sync::atomic::{AtomicBool, Ordering};

use super::free::{Free, Pairs, Windows};
use super::kernel::Kernel;
use super::levels::Level;
use super::sets::{Ranks, subsets};
use crate::bits::ones;
use crate::colours::MAX_N;
use crate::colours::stars::Path;
use crate::colours::stars::cover::Star;

/// Where the queens of one colour may stand, whatever their rows.
#[derive(Debug)]
pub(super) struct Colour<K: Kernel> {
    n: u8,
    path: Path,
    /// Of the free rows.
    parity: u32,
    /// By line.
    free_rows: Vec<K::Row>,
    fixed: Columns,
    free: Columns,
}

#[derive(Debug)]
struct Columns {
    /// By their bit in a set.
    numbers: Vec<u32>,
    /// By size, the sets that lead to a wanted one.
    sets: Vec<Vec<u16>>,
}

impl<K: Kernel> Colour<K> {
    /// The colour whose free rows have a parity. Only the `wanted` entries of its tables will be right.
    ///
    /// The second path reflects the board, and so numbers the odd columns from the other side.
    pub fn new(
        n: u8,
        path: Path,
        parity: u32,
        even_columns: u16,
        wanted: impl Iterator<Item = u16>,
    ) -> Self {
        let reflect = |column| match path {
            Path::First => column,
            Path::Second => u32::from(n) - 1 - column,
        };
        let mut even: Vec<u32> = ones(even_columns).map(|line| reflect(2 * line)).collect();
        let mut odd: Vec<u32> = (1..n.into()).step_by(2).map(reflect).collect();
        even.sort_unstable();
        odd.sort_unstable();
        let all = ((1u32 << even.len()) - 1) as u16;
        Self {
            n,
            path,
            parity,
            free_rows: (parity..n.into())
                .step_by(2)
                .map(|row| K::row(row, &odd))
                .collect(),
            fixed: Columns {
                sets: subsets(even.len(), [all].into_iter()),
                numbers: even,
            },
            free: Columns {
                sets: subsets(odd.len(), wanted),
                numbers: odd,
            },
        }
    }

    /// Central rows go first, since their queens attack the most.
    fn fixed_rows(&self, lines: u16) -> Vec<K::Row> {
        let mut rows: Vec<u32> = ones(lines).map(|line| 2 * line + 1 - self.parity).collect();
        rows.sort_by_key(|row| (2 * row + 1).abs_diff(self.n.into()));
        if self.path == Path::Second {
            rows.swap(0, 1);
        }
        rows.into_iter()
            .map(|row| K::row(row, &self.fixed.numbers))
            .collect()
    }
}

/// A star, and its table.
struct Branch<'a, K: Kernel> {
    prefix: &'a [u32],
    pairs: K::Pairs,
    table: &'a mut [K::Lanes],
    nodes: u64,
}

/// The memory of a search.
#[derive(Debug)]
pub(super) struct Search<K: Kernel> {
    kernel: K,
    levels: Vec<Level<K>>,
    /// The blocks that fill a level.
    room: usize,
    words: Box<K::Words>,
}

struct Descent<'a, K: Kernel> {
    kernel: K,
    room: usize,
    words: &'a mut K::Words,
    ranks: Ranks,
    windows: Windows,
    colour: &'a Colour<K>,
    fixed_rows: Vec<K::Row>,
    entries: Vec<u32>,
    cancel: &'a AtomicBool,
}

impl<K: Kernel> Search<K> {
    pub fn new(kernel: K, room: usize) -> Self {
        Self {
            kernel,
            levels: (0..MAX_N).map(|_| Level::new()).collect(),
            room: room.min(Level::<K>::MOST),
            words: Default::default(),
        }
    }

    /// Adds the placements with some fixed rows to a table for each star. An entry is at the
    /// rank of its odd columns, and has a lane for each set of the star.
    pub fn run<'a>(
        &mut self,
        colour: &Colour<K>,
        fixed_rows: u16,
        stars: &'a [Star],
        tables: impl Iterator<Item = &'a mut [K::Lanes]>,
        cancel: &AtomicBool,
    ) -> Option<()> {
        let branches = stars.iter().zip(tables).map(|(star, table)| Branch {
            prefix: &star.prefix,
            pairs: K::pairs(Pairs::new(star)),
            table,
            nodes: 0,
        });
        let mut branches: Vec<Branch<K>> = branches.collect();
        let mut descent = Descent {
            kernel: self.kernel,
            room: self.room,
            words: &mut self.words,
            ranks: Ranks::get(),
            windows: Windows::new(colour.parity, &colour.free.numbers),
            colour,
            fixed_rows: colour.fixed_rows(fixed_rows),
            entries: Vec::new(),
            cancel,
        };
        descent.descend(0, &mut self.levels, &mut branches)?;
        // A node adds at most two to an entry.
        let fits = |branch: &Branch<K>| 2 * branch.nodes <= u32::MAX.into();
        assert!(branches.iter().all(fits), "an entry may have overflowed");
        Some(())
    }
}

impl<K: Kernel> Descent<'_, K> {
    /// Goes on from the first level, whose nodes have so many queens, for stars that share those rows.
    fn descend(
        &mut self,
        queens: usize,
        levels: &mut [Level<K>],
        branches: &mut [Branch<K>],
    ) -> Option<()> {
        if self.cancel.load(Ordering::Relaxed) {
            return None;
        }
        let colour = self.colour;
        if levels[0].blocks() == 0 {
            return Some(());
        }
        let Some(depth) = queens.checked_sub(self.fixed_rows.len()) else {
            let (row, sets) = (self.fixed_rows[queens], &colour.fixed.sets[queens + 1]);
            return self.place(queens, &row, sets, levels, branches);
        };
        if depth == 0 {
            levels[0].free_columns();
        }
        let sets = &colour.free.sets[depth + 1];
        if depth + 1 < branches[0].prefix.len() {
            for alike in branches.chunk_by_mut(|one, next| one.prefix[depth] == next.prefix[depth])
            {
                let row = &colour.free_rows[alike[0].prefix[depth] as usize];
                self.place(queens, row, sets, levels, alike)?;
            }
            return Some(());
        }
        macro_rules! finish {
            ($($free:literal)*) => {
                match colour.free.numbers.len() - depth - 1 {
                    $($free => self.finish::<$free>(sets, &levels[0], branches),)*
                    _ => unreachable!("both colours have three free rows or more"),
                }
            };
        }
        finish!(5 6 7 8 9 10 11 12 13 14 15);
        Some(())
    }

    /// Makes the second level from the first, with a queen in a row, and goes on whenever it is full.
    fn place(
        &mut self,
        queens: usize,
        row: &K::Row,
        sets: &[u16],
        levels: &mut [Level<K>],
        branches: &mut [Branch<K>],
    ) -> Option<()> {
        let (level, below) = levels.split_first_mut()?;
        let (lists, mut entries) = (self.ranks.of(*sets.last()?) + 1, Vec::new());
        let kernel = self.kernel;
        below[0].clear(lists, self.room);
        kernel.run(
            #[inline(always)]
            move || {
                for &set in sets {
                    for parents in level.parents(kernel, set, self.ranks, &mut entries) {
                        below[0].extend(kernel, set, self.ranks, parents, row);
                        if below[0].blocks() >= self.room {
                            self.descend(queens + 1, below, branches)?;
                            below[0].clear(lists, self.room);
                        }
                    }
                }
                self.descend(queens + 1, below, branches)
            },
        )
    }

    /// Places the last row of each star's prefix, and its pairs.
    fn finish<const FREE: usize>(
        &mut self,
        sets: &[u16],
        level: &Level<K>,
        branches: &mut [Branch<K>],
    ) {
        let (kernel, ranks, windows, rows) = (
            self.kernel,
            self.ranks,
            self.windows,
            &self.colour.free_rows[..],
        );
        let (words, entries) = (&mut *self.words, &mut self.entries);
        kernel.run(
            #[inline(always)]
            move || {
                for &set in sets {
                    for parents in level.parents(kernel, set, ranks, entries) {
                        let free = Free::<_, FREE>::new(set, &windows, ranks);
                        for branch in &mut *branches {
                            let line = branch.prefix[branch.prefix.len() - 1];
                            free.prefetch(branch.table);
                            branch.nodes +=
                                kernel.fill(words, parents, &rows[line as usize]) as u64;
                            kernel.count(words, &free, &branch.pairs, branch.table);
                        }
                    }
                }
            },
        );
    }
}
