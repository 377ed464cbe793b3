//! Finds the pieces of work in a batch that can share their searches.

use std::collections::{BTreeMap, HashMap};

use super::STAR_UNITS;
use super::cover::{FEWEST_ROWS, Rules, Star, pack, sets};
use crate::colours::Slices;
use crate::colours::lines::{Lines, odd_queens};

/// Work that differs only in its even rows, whose light ones make some stars.
#[derive(Debug)]
pub(super) struct Group {
    /// For each of the stars' sets, an image of the work that has it, and the places in the batch.
    pub members: Vec<(Slices, Vec<usize>)>,
    pub stars: Vec<Star>,
}

impl Group {
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.members.iter().flat_map(|(_, places)| places).copied()
    }
}

/// Which work is grouped: that which a kernel's stars count sooner than lists do.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    /// A star costs the same however few of its lanes are used.
    pub fewest_lanes: usize,
    /// The most queens that dark may have beyond light's. Without it, all shapes of work are taken.
    pub most_dark_excess: Option<i32>,
}

/// With fewer slices to a piece, getting ready takes longer than it saves.
const FEWEST_SLICES: usize = 32;

impl Choice {
    /// Lists look ahead and stars cannot, which tells when one colour has most of the queens. Small
    /// boards have too few placements to fill the vectors.
    fn suits(&self, work: &Slices) -> bool {
        let (n, even) = (i32::from(work.n()), work.even_rows().count_ones() as i32);
        let excess = 4 * even - n - 2 * (n % 2);
        let is_level = n >= 21 && excess.abs() <= (n - 18).min((n + 4) / 3);
        (self.most_dark_excess).is_none_or(|most| is_level && excess <= most)
    }

    fn is_long(&self, work: &Slices) -> bool {
        self.most_dark_excess.is_none() || work.masks().nth(FEWEST_SLICES - 1).is_some()
    }
}

/// Whether some work has the same count with its rows or columns mirrored, or exchanged.
fn is_movable(work: &Slices) -> bool {
    work.n() % 2 == 1 && work.transpose().is_some()
}

/// Whether both colours have the free rows for a star.
pub(super) fn has_stars(work: &Slices) -> bool {
    let dark = odd_queens(work.n(), work.even_rows()).unwrap_or(0);
    dark >= FEWEST_ROWS && dark + FEWEST_ROWS <= Lines::odd(work.n()).0
}

/// The groups of a batch. They leave out the work that is for the lists.
pub(super) fn find(batch: &[Slices], choice: Choice) -> Vec<Group> {
    let is_chosen = |work| has_stars(work) && choice.suits(work);
    let batch = (batch.iter().enumerate()).filter(|(_, work)| is_chosen(work));
    let keys = |work: &Slices| {
        let key = |mask: u16| mask.min(Lines::even(work.n()).mirror(mask));
        [work.even_rows(), work.even_columns()].map(|mask| (work.n(), key(mask)))
    };
    let mut uses = HashMap::<_, usize>::new();
    for (_, work) in batch.clone().filter(|(_, work)| is_movable(work)) {
        keys(work)
            .into_iter()
            .for_each(|key| *uses.entry(key).or_default() += 1);
    }

    let mut families = BTreeMap::<_, BTreeMap<u16, (Slices, Vec<usize>)>>::new();
    for (place, &(mut work)) in batch {
        if is_movable(&work) {
            let mut keys = keys(&work);
            keys.sort_by_key(|key| (uses[key], key.1));
            work = Slices::whole(work.n(), keys[0].1, keys[1].1, false);
        }
        let odd_rows = work.odd_rows().into_inner();
        let family = (work.n(), work.even_columns(), odd_rows, work.is_scaled());
        let light = Lines::even(work.n()).others(work.even_rows());
        let member = families.entry(family).or_default().entry(light);
        member.or_insert((work, Vec::new())).1.push(place);
    }
    families.retain(|_, family| {
        let mut first = family.values().take(1);
        family.len() >= choice.fewest_lanes && first.all(|(work, _)| choice.is_long(work))
    });
    let pays = |group: &Group| group.members.len() >= choice.fewest_lanes * group.stars.len();
    families
        .into_values()
        .flat_map(divide)
        .filter(pays)
        .collect()
}

/// Divides work that differs only in its even rows, and is listed by the light ones.
fn divide(mut family: BTreeMap<u16, (Slices, Vec<usize>)>) -> Vec<Group> {
    let light: Vec<u16> = family.keys().copied().collect();
    let work = family[&light[0]].0;
    let rules = Rules {
        n: work.n(),
        parity: 0,
        mirrors: is_movable(&work),
        contrary: false,
    };
    let mut member = |set| {
        let lines = Lines::even(work.n());
        let found = family
            .remove(&set)
            .or_else(|| family.remove(&lines.mirror(set)));
        found.expect("a cover has each set or its image once")
    };
    let group = |stars: Vec<Star>| Group {
        members: sets(&stars).map(&mut member).collect(),
        stars,
    };
    pack(rules.cover(&light), STAR_UNITS as usize)
        .into_iter()
        .map(group)
        .collect()
}
