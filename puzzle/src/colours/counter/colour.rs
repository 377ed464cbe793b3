//! Counts one colour's placements for each set of odd columns, for up to eight slices.

use std::sync::atomic::{AtomicBool, Ordering};

use super::ending::Ending;
use super::fixed::Fixed;
use super::level::Level;
use super::planes::{Planes, Table};
use super::row::Row;
use super::subsets::Subsets;
use super::vectors::{Block, LANES, Vectors};

/// A level may pass this by one bin.
pub(super) const MOST_BLOCKS: usize = 1 << 15;

/// The most placements of the fixed rows that are carried on together.
pub(super) const LARGEST_PART: usize = 1 << 16;

static COLUMNS: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The rows of one lane that come before the ending.
#[derive(Debug)]
pub(super) struct Opening {
    /// These go on the given even columns.
    pub fixed: Vec<Row>,
    /// These go on any odd columns.
    pub free: Vec<Row>,
}

/// What the lanes have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct Task<'a> {
    pub even_columns: u16,
    /// The number of odd columns.
    pub width: usize,
    /// All of one length, which is zero only if there are no free rows at all.
    pub endings: &'a [&'a Ending],
    pub cancel: &'a AtomicBool,
}

#[derive(Debug)]
pub(super) struct Colour {
    fixed: [Fixed; LANES],
    levels: [Level; LANES],
    scratch: [Level; 2],
    planes: Planes,
    most_blocks: usize,
    /// How many placements of the fixed rows are thought to fit.
    part: usize,
}

impl Colour {
    pub fn new(most_blocks: usize) -> Self {
        Self {
            fixed: Default::default(),
            levels: Default::default(),
            scratch: Default::default(),
            planes: Planes::default(),
            most_blocks,
            part: LARGEST_PART,
        }
    }

    /// Fills a table for each ending, with a lane for each opening.
    pub fn count(
        &mut self,
        vectors: impl Vectors,
        task: Task,
        openings: &[Opening],
        tables: &mut Vec<Table>,
    ) -> Option<()> {
        let (rows, ending_rows) = (openings[0].free.len(), task.endings[0].rows.len());
        let entries = Subsets::get().of(rows + ending_rows, task.width).len();
        tables.resize(task.endings.len(), Table::new());
        for table in tables.iter_mut() {
            table.clear();
            table.resize(entries, Block::default());
        }
        for (fixed, opening) in self.fixed.iter_mut().zip(openings) {
            fixed.start(&opening.fixed, task.even_columns);
        }
        loop {
            let mut parts = [0; LANES];
            for (lane, opening) in openings.iter().enumerate() {
                parts[lane] = self.list(vectors, task, lane, &opening.free);
            }
            if task.cancel.load(Ordering::Relaxed) {
                return None;
            }
            if parts == [0; LANES] {
                return Some(());
            }
            if ending_rows == 0 {
                for (count, part) in tables[0][0].0.iter_mut().zip(parts) {
                    *count += part as u32;
                }
                continue;
            }
            let levels = std::array::from_fn(|lane| {
                Some(&self.levels[lane]).filter(|level| parts[lane] > 0 && level.blocks() > 0)
            });
            self.planes
                .tally(vectors, levels, (rows, task.width), task.endings, tables);
        }
    }

    /// Carries a lane's next placements of the fixed rows through its free rows, and returns how
    /// many it took.
    fn list(&mut self, vectors: impl Vectors, task: Task, lane: usize, rows: &[Row]) -> usize {
        'part: loop {
            let states = self.fixed[lane].peek(vectors, self.part, &mut self.scratch, task.cancel);
            let part = states.len();
            if part == 0 {
                return 0;
            }
            let most_blocks = if part == 1 {
                usize::MAX
            } else {
                self.most_blocks
            };
            let [level, next] = &mut self.scratch;
            level.start(states);
            let mut largest = 0;
            for &row in rows {
                if level.blocks() == 0 {
                    break;
                }
                if !next.descend(vectors, level, row, &COLUMNS[..task.width], most_blocks) {
                    self.part = part / 2;
                    continue 'part;
                }
                std::mem::swap(level, next);
                largest = level.blocks().max(largest);
            }
            std::mem::swap(level, &mut self.levels[lane]);
            self.fixed[lane].advance(part);
            if part == self.part {
                // Aim at two thirds of the room, so that few parts have to be done again.
                let fitting = part * 2 * self.most_blocks / (3 * largest + 1);
                self.part = fitting.clamp(1, LARGEST_PART.min(4 * part));
            }
            return part;
        }
    }
}
