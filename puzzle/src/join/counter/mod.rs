//! Counts units: lists both halves of each split and pairs them.

#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, Ordering};

use super::half::Half;
use super::kernels::Kernels;
use super::memory::Budget;
use super::pairing::Pairing;
use super::popularity::Popularity;
use super::quadrants::Quadrants;
use super::signature::{Filter, shared_bits};
use super::split::Split;
use super::{Image, JoinError, Unit};

const TOP: usize = 0;
const BOTTOM: usize = 1;

/// One thread's memory for the join. Reuse it: it keeps lists that later units need again.
#[derive(Debug)]
pub struct Counter {
    n: u8,
    kernels: Kernels,
    divides: bool,
    quadrants: Quadrants,
    halves: [Half; 2],
    pairing: Pairing,
    listed: u64,
}

impl Counter {
    /// A counter for boards of side `n` that uses at most `memory_limit` bytes.
    pub fn new(n: u8, memory_limit: usize) -> Result<Self, JoinError> {
        Ok(Self::with(
            n,
            Budget::new(n, memory_limit)?,
            Kernels::fastest(),
        ))
    }

    fn with(n: u8, budget: Budget, kernels: Kernels) -> Self {
        Self {
            n,
            kernels,
            divides: budget.divides,
            quadrants: Quadrants::new(n, budget.cache, kernels),
            halves: [TOP, BOTTOM].map(|side| Half::new(n, side == BOTTOM, budget.list)),
            pairing: Pairing::new(budget.scratch(), kernels),
            listed: 0,
        }
    }

    /// The unit's share of the total, or `None` soon after `cancel` is set.
    ///
    /// # Panics
    ///
    /// If the unit belongs to a board of another size.
    pub fn count(&mut self, unit: &Unit, image: Image, cancel: &AtomicBool) -> Option<u64> {
        assert_eq!(unit.n(), self.n, "the unit is for another board");
        unit.splits()
            .map(|split| self.count_split(&split.image(self.n, image), cancel))
            .sum()
    }

    /// The number of half-board placements that this counter has listed so far.
    pub fn placements_listed(&self) -> u64 {
        self.listed
    }

    fn count_split(&mut self, split: &Split, cancel: &AtomicBool) -> Option<u64> {
        let solutions = self.count_part(split, [Filter::default(); 2], cancel)?;
        Some(u64::from(split.weight) * solutions)
    }

    /// Pairs the placements of the top and the bottom that pass a filter each.
    ///
    /// A list that does not fit is divided on a bit, as pairing would divide it anyway. Cutting it
    /// anywhere else would make each piece meet all of the other list.
    fn count_part(
        &mut self,
        split: &Split,
        filters: [Filter; 2],
        cancel: &AtomicBool,
    ) -> Option<u64> {
        if cancel.load(Ordering::Relaxed) {
            return None;
        }
        for side in [TOP, BOTTOM] {
            self.halves[side].start(split, filters[side]);
            if !self.advance(side) {
                return Some(0);
            }
        }
        let Some((side, bit)) = self.division(filters) else {
            return self.count_pieces(split, filters, cancel);
        };
        let (mut with, mut without) = (filters, filters);
        with[side].has |= bit;
        with[1 - side].lacks |= bit;
        without[side].lacks |= bit;
        Some(self.count_part(split, with, cancel)? + self.count_part(split, without, cancel)?)
    }

    /// The longer half and a bit to divide it on, if it does not fit and there is a good one.
    fn division(&mut self, filters: [Filter; 2]) -> Option<(usize, u64)> {
        let overflows = self.halves.each_ref().map(Half::overflow);
        let side = usize::from(overflows[BOTTOM] > overflows[TOP]);
        overflows[side].filter(|_| self.divides)?;
        let [here, there] =
            [side, 1 - side].map(|side| Popularity::of(self.halves[side].piece(), self.kernels));
        let candidates = self.halves[side].requirable() & !filters[side].has;
        Some((side, here.best_bit(&there, candidates, 0.0)?))
    }

    /// Pairs each piece of the top with each of the bottom, from the first two, which are listed.
    fn count_pieces(
        &mut self,
        split: &Split,
        filters: [Filter; 2],
        cancel: &AtomicBool,
    ) -> Option<u64> {
        let shared = shared_bits(self.n) & !(filters[TOP].lacks | filters[BOTTOM].lacks);
        let mut solutions = 0;
        loop {
            let [top, bottom] = &mut self.halves;
            solutions += self
                .pairing
                .count(top.piece(), bottom.piece(), shared, cancel)?;
            if self.advance(BOTTOM) {
                continue;
            }
            if !self.advance(TOP) {
                return Some(solutions);
            }
            self.halves[BOTTOM].start(split, filters[BOTTOM]);
            self.advance(BOTTOM);
        }
    }

    fn advance(&mut self, side: usize) -> bool {
        let half = &mut self.halves[side];
        let has_more = half.advance(&mut self.quadrants, self.kernels);
        self.listed += half.piece().len() as u64;
        has_more
    }
}
