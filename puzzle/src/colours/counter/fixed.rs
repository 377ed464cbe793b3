//! Lists the placements of a colour's fixed rows, whose columns are given, a part at a time.

use std::sync::atomic::{AtomicBool, Ordering};

use super::level::Level;
use super::row::{Row, State};
use super::vectors::Vectors;
use crate::bits::ones;

/// So many rows are searched breadth first. Any before them are searched depth first, since a
/// lopsided unit has millions of placements.
const ROWS_AT_ONCE: usize = 9;

#[derive(Debug, Default)]
pub(super) struct Fixed {
    rows: Vec<Row>,
    /// What is left to search: the free diagonals, and the free columns.
    stack: Vec<(State, u16)>,
    listed: Vec<State>,
    used: usize,
}

impl Fixed {
    pub fn start(&mut self, rows: &[Row], columns: u16) {
        rows.clone_into(&mut self.rows);
        self.stack = vec![([u32::MAX; 2], columns)];
        self.listed.clear();
        self.used = 0;
    }

    /// The next placements, up to `wanted`. There are none at the end, or after `cancel` is set.
    pub fn peek(
        &mut self,
        vectors: impl Vectors,
        wanted: usize,
        scratch: &mut [Level; 2],
        cancel: &AtomicBool,
    ) -> &[State] {
        while self.listed.len() - self.used < wanted
            && let Some((state, columns)) = self.stack.pop()
        {
            if cancel.load(Ordering::Relaxed) {
                return &[];
            }
            self.listed.drain(..std::mem::take(&mut self.used));
            let rows = &self.rows[self.rows.len() - columns.count_ones() as usize..];
            if rows.len() > ROWS_AT_ONCE {
                let options = ones(rows[0].options(state) & columns);
                let place = |column| (rows[0].place(state, column), columns ^ 1 << column);
                self.stack.extend(options.map(place));
                continue;
            }
            let columns: Vec<u32> = ones(columns).collect();
            let [level, next] = scratch;
            level.start(&[state]);
            for &row in rows {
                let _always = next.descend(vectors, level, row, &columns, usize::MAX);
                std::mem::swap(level, next);
            }
            level.list(&mut self.listed);
        }
        &self.listed[self.used..self.listed.len().min(self.used + wanted)]
    }

    /// Moves past placements that [`peek`](Self::peek) gave.
    pub fn advance(&mut self, placements: usize) {
        self.used += placements;
    }
}
