//! Pairs a block of 256 signatures with a stream of others, a whole block at a time.
//!
//! The block is transposed, so that one vector says which of its signatures have a given bit. The
//! union of those vectors over a streamed signature's bits is all that it clashes with, and
//! [tables](super::tables) give that union in a few steps.

use super::kernels::Vector;
use super::split::TIED;

/// The number of signatures in a block: the bits of a vector.
pub(super) const BLOCK: usize = 256;

/// Tells which signatures of a block share a bit with another.
pub(super) trait Lookup<V> {
    fn clashes(&self, signature: u64) -> V;
}

/// A transposed block, which need not be full.
pub(super) struct Block<V> {
    pub zero: V,
    /// For each bit, the signatures that have it.
    pub slices: [V; 64],
    /// The bits on which it can clash.
    pub shared: u64,
    length: u64,
}

impl<V: Vector> Block<V> {
    /// Apart from [`TIED`], it may have only the bits of `shared` in common with the stream.
    #[inline(always)]
    pub fn new(zero: V, signatures: &[u64], shared: u64) -> Self {
        let mut block = Self {
            zero,
            slices: [zero; 64],
            // Dividing the lists has settled many bits. Without those, fewer tables will do.
            shared: shared & signatures.iter().fold(0, |union, word| union | word),
            length: signatures.len() as u64,
        };
        transpose(signatures, &mut block.slices);
        block
    }

    /// The disjoint pairs with a stream. A pair counts twice unless one of the two is [`TIED`], and
    /// those of the stream that are must be together at one end.
    #[inline(always)]
    pub fn pairs(&self, lookup: impl Lookup<V>, stream: &[u64]) -> u64 {
        let is_tied = |word: &&u64| *word & TIED != 0;
        let (untied, tied) = match stream.iter().take_while(is_tied).count() {
            0 => stream.split_at(stream.len() - stream.iter().rev().take_while(is_tied).count()),
            first => (&stream[first..], &stream[..first]),
        };
        let tied_lanes = self.slices[TIED.ilog2() as usize];
        let tied_count = tied_lanes.count_ones().words().iter().sum::<u64>();
        let mut pairs = 0;
        for (part, doubled) in [(untied, 1), (tied, 0)] {
            if part.is_empty() {
                continue;
            }
            let tally = Clashes {
                tied_lanes: (tied_count > 0).then_some(tied_lanes),
                sums: [self.zero; 2],
            };
            let [clashes, in_tied_lanes] = tally.count_clashes(&lookup, part);
            let length = part.len() as u64;
            pairs += self.length * length - clashes;
            pairs += doubled * ((self.length - tied_count) * length - (clashes - in_tied_lanes));
        }
        pairs
    }
}

/// Transposes four 64 x 64 bit matrices side by side. Missing signatures stay zero, and so clash
/// with nothing.
#[inline(always)]
fn transpose<V: Vector>(block: &[u64], slices: &mut [V; 64]) {
    let zero = slices[0];
    let (whole, rest) = block.as_chunks::<4>();
    for (slice, words) in slices.iter_mut().zip(whole) {
        *slice = zero.load(words);
    }
    if !rest.is_empty() {
        slices[whole.len()] = zero.load(&std::array::from_fn(|lane| {
            rest.get(lane).copied().unwrap_or(0)
        }));
    }
    // Three rounds of exchanges at a time, on eight vectors that stay in registers.
    for first in 0..8 {
        let mut group: [V; 8] = std::array::from_fn(|place| slices[first + 8 * place]);
        exchange::<V, 32, 4>(&mut group);
        exchange::<V, 16, 2>(&mut group);
        exchange::<V, 8, 1>(&mut group);
        for (place, vector) in group.into_iter().enumerate() {
            slices[first + 8 * place] = vector;
        }
    }
    for group in slices.as_chunks_mut::<8>().0 {
        exchange::<V, 4, 4>(group);
        exchange::<V, 2, 2>(group);
        exchange::<V, 1, 1>(group);
    }
}

/// Exchanges runs of `BITS` bits between the vectors that are `APART` places apart.
#[inline(always)]
fn exchange<V: Vector, const BITS: i32, const APART: usize>(group: &mut [V; 8]) {
    let low_runs = group[0].load(&[u64::MAX / ((1 << BITS) + 1); 4]);
    for place in 0..8 {
        if place & APART == 0 {
            let (low, high) = (group[place], group[place + APART]);
            let change = low.shift_right::<BITS>().xor(high).and(low_runs);
            group[place] = low.xor(change.shift_left::<BITS>());
            group[place + APART] = high.xor(change);
        }
    }
}

/// The number of clashes in all lanes, and in the tied ones.
struct Clashes<V> {
    tied_lanes: Option<V>,
    sums: [V; 2],
}

impl<V: Vector> Clashes<V> {
    /// Carry-save adders reduce sixteen vectors to one before its bits are counted.
    #[inline(always)]
    fn count_clashes(mut self, lookup: &impl Lookup<V>, stream: &[u64]) -> [u64; 2] {
        let [mut ones, mut twos, mut fours, mut eights] = [self.sums[0]; 4];
        let pairs = stream.as_chunks::<8>().0.as_chunks::<2>().0;
        for pair in pairs {
            let first = add_eight(lookup, &pair[0], [&mut ones, &mut twos, &mut fours]);
            let second = add_eight(lookup, &pair[1], [&mut ones, &mut twos, &mut fours]);
            self.count(add(&mut eights, first, second));
        }
        for digit in [eights, fours, twos, ones] {
            self.sums = [
                self.sums[0].add(self.sums[0]),
                self.sums[1].add(self.sums[1]),
            ];
            self.count(digit);
        }
        for &signature in &stream[16 * pairs.len()..] {
            self.count(lookup.clashes(signature));
        }
        let [all, tied] = self.sums;
        [all.words().iter().sum(), tied.words().iter().sum()]
    }

    #[inline(always)]
    fn count(&mut self, lanes: V) {
        self.sums[0] = self.sums[0].add(lanes.count_ones());
        if let Some(tied_lanes) = self.tied_lanes {
            self.sums[1] = self.sums[1].add(lanes.and(tied_lanes).count_ones());
        }
    }
}

/// Adds the clashes of eight signatures to three binary digits, and returns the carries.
#[inline(always)]
fn add_eight<V: Vector>(
    lookup: &impl Lookup<V>,
    group: &[u64; 8],
    [ones, twos, fours]: [&mut V; 3],
) -> V {
    let mut carries = [*ones; 2];
    for (carry, &[a, b, c, d]) in carries.iter_mut().zip(group.as_chunks().0) {
        let first = add(ones, lookup.clashes(a), lookup.clashes(b));
        let second = add(ones, lookup.clashes(c), lookup.clashes(d));
        *carry = add(twos, first, second);
    }
    add(fours, carries[0], carries[1])
}

/// Adds two vectors of single bits to a third, and returns the carries.
#[inline(always)]
fn add<V: Vector>(sum: &mut V, first: V, second: V) -> V {
    let either = first.xor(second);
    let carries = first.and(second).or(either.and(*sum));
    *sum = sum.xor(either);
    carries
}
