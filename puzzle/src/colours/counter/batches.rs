//! Groups a unit's slices so that their dark colours share most of their work.
//!
//! All the slices have the same dark fixed rows. Those that also agree in all but their outermost
//! free rows share a listing, and differ only in the ending that is counted on it.

use super::row::centre_first;
use super::vectors::LANES;
use crate::bits::ones;
use crate::colours::Slices;
use crate::colours::lines::Lines;

/// Slices whose odd rows are one of a few openings together with one of some endings.
#[derive(Debug, Default)]
pub(super) struct Batch {
    /// Masks of odd rows, one for each lane.
    pub openings: Vec<u16>,
    /// Masks of odd rows.
    pub endings: Vec<u16>,
    /// The places of each slice's ending and opening.
    pub slices: Vec<(usize, usize)>,
}

/// Each slice in one batch, with so many rows in its ending, or all if it has fewer.
pub(super) fn batches(slices: &Slices, ending_rows: usize) -> Vec<Batch> {
    let order = centre_first(slices.n(), Lines::odd(slices.n()).all(), 1);
    let divide = |mask: u16| {
        let places = (0..)
            .zip(&order)
            .filter(|(_, row)| mask >> (*row / 2) & 1 == 1);
        let kept = (mask.count_ones() as usize).saturating_sub(ending_rows);
        let key: u16 = places.take(kept).map(|(place, _)| 1 << place).sum();
        let opening: u16 = ones(key)
            .map(|place| 1 << (order[place as usize] / 2))
            .sum();
        (key, opening, mask ^ opening)
    };
    // Openings whose outermost row is the same have the same endings, and this brings them together.
    let mut divided: Vec<_> = slices.masks().map(divide).collect();
    divided.sort_unstable();

    let mut batches: Vec<Batch> = Vec::new();
    let groups: Vec<_> = divided
        .chunk_by(|first, second| first.0 == second.0)
        .collect();
    for groups in groups.chunks(LANES) {
        let mut batch = Batch::default();
        for (lane, group) in groups.iter().enumerate() {
            batch.openings.push(group[0].1);
            for &(_, _, ending) in *group {
                let place = batch.endings.iter().position(|&known| known == ending);
                batch
                    .slices
                    .push((place.unwrap_or(batch.endings.len()), lane));
                batch.endings.extend(place.is_none().then_some(ending));
            }
        }
        batch.slices.sort_unstable();
        batches.push(batch);
    }
    batches
}
