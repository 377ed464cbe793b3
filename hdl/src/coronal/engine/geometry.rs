//! The shape of an engine, shared by the gateware and its cycle model.

/// Pipeline stages, and so the number of searches that circulate in them.
pub const SEARCHES: usize = 13;

/// Stack entries below this depth are shared by all searches.
pub const SHARED_DEPTH: u64 = 3;

/// Cycles from one search's taking the shared stack to the next one's chance to.
pub const LOCK_CYCLES: u64 = 7;

/// A column's cells are ORed into this many groups, and the groups are counted.
pub const COLUMN_GROUPS: usize = 4;

/// The rows that the cell matrix covers, in rising order: the outermost ones.
///
/// The rows between them are filled first, centre outwards. That is the order that counting
/// their options would nearly always choose, so leaving them out costs no steps.
pub fn watched_rows(side: usize) -> Vec<usize> {
    let half = side.min(16).max(side.saturating_sub(8)) / 2;
    (0..half).chain(side - half..side).collect()
}

/// The watched rows as a mask.
pub fn watched_mask(side: usize) -> u64 {
    watched_rows(side).iter().map(|row| 1 << row).sum()
}

/// All lines in the order in which ties are broken: a central queen attacks most squares.
pub fn centre_first(side: usize) -> Vec<usize> {
    let mut lines: Vec<usize> = (0..side).collect();
    lines.sort_by_key(|line| (2 * line).abs_diff(side - 1));
    lines
}
