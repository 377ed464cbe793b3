//! The published totals, which check a finished run and never supply its answer.

/// OEIS A000170, from N = 1.
const TOTALS: [u128; 27] = [
    1,
    0,
    0,
    2,
    10,
    4,
    40,
    92,
    352,
    724,
    2680,
    14200,
    73712,
    365596,
    2279184,
    14772512,
    95815104,
    666090624,
    4968057848,
    39029188884,
    314666222712,
    2691008701644,
    24233937684440,
    227514171973736,
    2207893435808352,
    22317699616364044,
    234907967154122528,
];

/// The number of solutions that has been published for a board, if any.
pub fn published_total(n: u8) -> Option<u128> {
    TOTALS.get(usize::from(n).checked_sub(1)?).copied()
}

/// The total that its finders have announced for a board past those, which nobody has refereed.
/// Both are from <https://github.com/peterallenwebb/pnqueens>; ColorSplit agrees on the first.
pub fn self_published_total(n: u8) -> Option<u128> {
    match n {
        28 => Some(2_564_269_152_506_723_832),
        29 => Some(28_898_919_943_828_158_328),
        _ => None,
    }
}

/// Why the results of a finished run give no total.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Contradiction(pub(super) String);

/// Fails if a total contradicts the published one.
pub(super) fn compare(n: u8, total: u128) -> Result<(), Contradiction> {
    let published = published_total(n).or(self_published_total(n));
    let Some(published) = published.filter(|&published| published != total) else {
        return Ok(());
    };
    let gap = total.abs_diff(published);
    let side = if total > published { "more" } else { "less" };
    Err(Contradiction(match published_total(n) {
        // This sum is known to be wrong, so it is not shown.
        Some(_) => format!(
            "the results for N = {n} add up to {gap} {side} than the published total, so at least \
             one is wrong. `queens verify` recomputes them"
        ),
        None => format!(
            "the results for N = {n} add up to {total}, which is {gap} {side} than the \
             self-published total of {published}. Either may be wrong. The ledger is kept whole, \
             and `queens verify` recomputes its results"
        ),
    }))
}
