//! Lists one colour's placements for several slices, which share the rows that they begin with.

use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::{Zeroable, cast_slice};

use super::list::{List, Part, Rest};
use super::row::Row;
use super::steps::{self, Crossing, Early, FourthLast, SecondLast, ThirdLast};
use super::tables::key;
use super::vectors::Vectors;

/// One slice's rows of a colour: the fixed ones and then the free ones.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path {
    pub rows: Vec<Row>,
    /// What the visitor is told.
    pub slice: usize,
}

/// Takes the [`key`]s of the odd columns that some placements of a slice leave free.
pub(super) trait Visitor {
    fn visit(&mut self, slice: usize, keys: &[u32]);
}

/// The lists for the last three rows.
#[derive(Debug)]
pub(super) struct Scratch<V: Vectors> {
    three: List<V, 2>,
    two: List<V, 2>,
    one: List<V, 1>,
    rest: Rest<V>,
}

impl<V: Vectors> Default for Scratch<V> {
    fn default() -> Self {
        Self {
            three: List::default(),
            two: List::default(),
            one: List::default(),
            rest: [[Zeroable::zeroed(); _]; _],
        }
    }
}

/// Breadth first within a part of a list, and depth first over the parts.
pub(super) struct Search<'a, V: Vectors, T> {
    pub vectors: V,
    /// The number of fixed rows.
    pub fixed: usize,
    /// The columns of the fixed rows, and those of the free rows.
    pub columns: [u16; 2],
    /// The most placements in a part.
    pub part: usize,
    pub scratch: &'a mut Scratch<V>,
    pub visitor: &'a mut T,
    pub cancel: &'a AtomicBool,
}

impl<V: Vectors, T: Visitor> Search<'_, V, T> {
    /// Visits all the placements of some paths, which are sorted. It needs a list more than a path
    /// has rows.
    pub fn run(&mut self, paths: &[Path], lists: &mut [List<V, 3>]) -> Option<()> {
        lists[0].start([u32::MAX, u32::MAX, self.columns[0].into()]);
        self.descend(paths, 0, lists)
    }

    /// Goes on from the first list, which has the placements of the rows before `depth`.
    fn descend(&mut self, paths: &[Path], depth: usize, lists: &mut [List<V, 3>]) -> Option<()> {
        let (list, below) = lists.split_first_mut()?;
        if depth == self.fixed {
            list.free(self.columns[1]);
        }
        for part in list.parts(self.part) {
            if self.cancel.load(Ordering::Relaxed) {
                return None;
            }
            for alike in
                paths.chunk_by(|first, second| first.rows.get(depth) == second.rows.get(depth))
            {
                match alike {
                    [path] if depth >= self.fixed && path.rows.len() - depth <= 4 => {
                        self.finish(part, &path.rows[depth..], path.slice);
                    }
                    _ => {
                        self.extend(part, alike, depth, &mut below[0]);
                        self.descend(alike, depth + 1, below)?;
                    }
                }
            }
        }
        Some(())
    }

    /// Places the row that some paths have at `depth`, and looks ahead at rows that all have.
    fn extend(
        &mut self,
        part: Part<V, 3>,
        paths: &[Path],
        depth: usize,
        children: &mut List<V, 3>,
    ) {
        let (vectors, rest, rows) = (self.vectors, &mut self.scratch.rest, &paths[0].rows);
        let end = if depth < self.fixed {
            self.fixed
        } else {
            rows.len()
        };
        let shared = |row: &&Row| {
            paths[1..]
                .iter()
                .all(|path| path.rows[depth..end].contains(row))
        };
        let crossing = |row: &Row| Crossing::new(vectors, *row);
        let mut later = rows[depth + 1..end].iter().filter(shared).map(crossing);
        let row = crossing(&rows[depth]);
        match [later.next(), later.next(), later.next()] {
            [None, ..] => children.extend(vectors, part, Early(row, []), rest),
            [Some(first), None, _] => children.extend(vectors, part, Early(row, [first]), rest),
            [Some(first), Some(second), third] => {
                let later = [first, second, third.unwrap_or(second)];
                children.extend(vectors, part, Early(row, later), rest);
            }
        }
    }

    /// Places a slice's last rows, of which there are at most four.
    fn finish(&mut self, part: Part<V, 3>, rows: &[Row], slice: usize) {
        let vectors = self.vectors;
        let Scratch {
            three,
            two,
            one,
            rest,
        } = self.scratch;
        let crossing = |row| Crossing::new(vectors, row);
        let mut visit = |columns: &[u32]| self.visitor.visit(slice, columns);
        let mut from_two = |two: &List<V, 2>, rest: &mut Rest<V>, first: Row, second| {
            for part in two.parts(self.part) {
                one.extend(
                    vectors,
                    part,
                    SecondLast(vectors, first.apart(second)),
                    rest,
                );
                one.drain(vectors, rest, &mut visit);
            }
        };
        match *rows {
            [] => {
                let columns = cast_slice::<_, u32>(part.words[2])[..part.length].iter();
                return columns.for_each(|&free| visit(&[key(free as u16) as u32]));
            }
            [row] => {
                one.convert(
                    vectors,
                    part,
                    #[inline(always)]
                    move |words| steps::to_one(crossing(row), words),
                );
                return one.drain(vectors, rest, visit);
            }
            [first, second] => {
                let rows = [first, second].map(crossing);
                two.convert(
                    vectors,
                    part,
                    #[inline(always)]
                    move |words| steps::to_two(rows, words),
                );
                return from_two(two, rest, first, second);
            }
            [first, second, third] => {
                let rows = [first, second, third].map(crossing);
                three.convert(
                    vectors,
                    part,
                    #[inline(always)]
                    move |words| steps::to_three(rows, words),
                );
            }
            [row, first, second, third, ..] => {
                let step = FourthLast(crossing(row), [first, second, third].map(crossing));
                three.extend(vectors, part, step, rest);
            }
        }
        let [.., first, second, third] = *rows else {
            return;
        };
        for part in three.parts(self.part) {
            let step = ThirdLast(vectors, [first.apart(second), first.apart(third)]);
            two.extend(vectors, part, step, rest);
            from_two(two, rest, second, third);
        }
    }
}
