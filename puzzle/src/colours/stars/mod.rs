//! The star counter, which searches once for many slices and lists no whole placement.
//!
//! A colour's *fixed* rows take given even columns, and its *free* rows take any odd ones. Dark's
//! free rows are odd, and vary within a unit. Light's are even, and vary between units. So [`groups`]
//! looks for units with the same columns, [`cover`] divides each colour's sets of free rows into
//! stars that share all but two rows, and [`planes`] counts those two by popcount.

mod cover;
mod groups;
mod order;
#[cfg(target_arch = "x86_64")]
mod planes;
#[cfg(all(test, target_arch = "x86_64"))]
mod tests;

use std::num::NonZeroU32;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use self::groups::Choice;
pub use self::order::{STAR_UNITS, StarOrder};
use self::planes::Planes;
use super::{Counter, Slices};

/// Other processors have no such counter.
#[cfg(not(target_arch = "x86_64"))]
mod planes {
    use super::*;

    #[derive(Debug)]
    pub enum Planes {}

    impl Planes {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn choice(&self) -> Choice {
            match *self {}
        }

        pub fn memory_needed(&self, _: u8) -> usize {
            match *self {}
        }

        pub fn count(
            &mut self,
            _: &groups::Group,
            _: Path,
            _: Runner,
            _: &AtomicBool,
        ) -> Option<Vec<u64>> {
            match *self {}
        }
    }
}

/// Is given each search of a count, to run it or, for a sample, to leave it out.
type Runner<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> Option<()>) -> Option<()>;

/// One of two ways through the search, which give the same count in the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    /// For a first count.
    First,
    /// For a count that confirms it: on the reflected board, with the rows in another order.
    Second,
}

/// What counted a piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Implementation {
    /// Stars and bit planes.
    Stars,
    /// The [`Counter`], which lists each placement.
    Lists,
}

/// The result for one piece of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counted {
    /// What [`Counter::count`] gives for it.
    pub count: u64,
    /// What counted it.
    pub by: Implementation,
}

/// One thread's memory for counting batches of work. Reuse it, for boards of any size.
///
/// It counts by stars what shares enough, if the processor has AVX2. The rest goes to a [`Counter`].
///
/// ```
/// use std::sync::atomic::AtomicBool;
/// use queens_puzzle::colours::{Path, StarCounter, StarOrder, Units};
///
/// let order = StarOrder::new(&Units::new(22)?);
/// let units = order.star(1000).filter_map(|position| order.get(position));
/// let batch: Vec<_> = units.map(|unit| unit.slices()).collect();
/// let (mut counter, cancel) = (StarCounter::new(), AtomicBool::new(false));
/// let first = counter.count(&batch, Path::First, &cancel);
/// assert_eq!(first, counter.count(&batch, Path::Second, &cancel));
/// # Ok::<(), queens_puzzle::colours::ColoursError>(())
/// ```
#[derive(Debug)]
pub struct StarCounter {
    stars: Option<(Choice, Planes)>,
    lists: Counter,
}

impl Default for StarCounter {
    fn default() -> Self {
        Self::new()
    }
}

impl StarCounter {
    /// A counter, which takes its memory as it needs it.
    pub fn new() -> Self {
        Self {
            stars: Planes::new().map(|stars| (stars.choice(), stars)),
            lists: Counter::new(),
        }
    }

    /// Whether this processor, and the environment, let anything be counted by stars.
    pub fn has_stars() -> bool {
        Planes::new().is_some()
    }

    /// The result for each piece of a batch, in order, or `None` soon after `cancel` is set.
    pub fn count(
        &mut self,
        batch: &[Slices],
        path: Path,
        cancel: &AtomicBool,
    ) -> Option<Vec<Counted>> {
        let shared = self.by_stars(batch, path, &mut |search| search(), cancel)?;
        let finish = |(count, work)| {
            Some(match count {
                Some(count) => Counted {
                    count,
                    by: Implementation::Stars,
                },
                None => Counted {
                    count: self.by_lists(work, path, cancel)?,
                    by: Implementation::Lists,
                },
            })
        };
        shared.into_iter().zip(batch).map(finish).collect()
    }

    /// An unbiased estimate of the time that [`count`](Self::count) takes, by some clock.
    ///
    /// It runs one in so many of the stars' searches, from a random one on. A star of N = 27 has some
    /// thousands. Of the pieces that are left to the lists it counts the same share, and at least one.
    pub fn time(
        &mut self,
        batch: &[Slices],
        path: Path,
        (one_in, random): (NonZeroU32, u32),
        clock: impl Fn() -> Duration,
        cancel: &AtomicBool,
    ) -> Option<Duration> {
        let (start, mut sampled, mut turn) = (clock(), Duration::ZERO, random % one_in);
        let mut sample = |search: &mut dyn FnMut() -> Option<()>| {
            turn = (turn + 1) % one_in;
            if turn == 0 {
                let start = clock();
                search()?;
                sampled += clock() - start;
            }
            Some(())
        };
        let shared = self.by_stars(batch, path, &mut sample, cancel)?;
        let (middle, pieces) = (clock(), batch.iter().zip(shared));
        let rest = pieces.filter(|(_, count)| count.is_none());
        let step = (rest.clone().count() as u32).clamp(1, one_in.get());
        for (work, _) in rest.skip((random % step) as usize).step_by(step as usize) {
            self.by_lists(work, path, cancel)?;
        }
        Some(middle - start + sampled * (one_in.get() - 1) + (clock() - middle) * step)
    }

    /// The counts of the pieces whose groups are chosen, and fit the lanes.
    fn by_stars(
        &mut self,
        batch: &[Slices],
        path: Path,
        runner: Runner,
        cancel: &AtomicBool,
    ) -> Option<Vec<Option<u64>>> {
        let mut results = vec![None; batch.len()];
        if let Some((choice, stars)) = &mut self.stars {
            for group in groups::find(batch, *choice) {
                let counts = stars.count(&group, path, runner, cancel)?;
                for ((_, places), count) in group.members.iter().zip(counts) {
                    places
                        .iter()
                        .for_each(|&place| results[place] = Some(count));
                }
            }
        }
        Some(results)
    }

    fn by_lists(&mut self, work: &Slices, path: Path, cancel: &AtomicBool) -> Option<u64> {
        let image = match path {
            Path::First => *work,
            // The first image only exchanges the colours, which is slower than a reflection.
            Path::Second => work.images().into_iter().take(2).next_back()?,
        };
        self.lists.count(&image, cancel)
    }
}

/// Divides a list of work into batches for a [`StarCounter`], as places in the list. Each is the
/// least that loses no sharing on this processor, so work that shares nothing comes alone.
pub fn batches(work: &[Slices]) -> Vec<Vec<usize>> {
    let groups = Planes::new().map_or_else(Vec::new, |stars| groups::find(work, stars.choice()));
    let (mut batches, mut is_alone) = (Vec::new(), vec![true; work.len()]);
    for group in groups {
        group.places().for_each(|place| is_alone[place] = false);
        batches.push(group.places().collect());
    }
    let alone = (0..work.len()).filter(|&place| is_alone[place]);
    batches.extend(alone.map(|place| vec![place]));
    batches
}

/// About the most bytes that a [`StarCounter`] takes for boards of side `n`, on this processor.
pub fn memory_needed(n: u8) -> usize {
    let stars = Planes::new().map_or(0, |stars| stars.memory_needed(n.min(super::MAX_N)));
    super::counter::memory_needed(n) + stars
}
