//! Partial placements, in one bin for each set of columns that they use.
//!
//! The bin says which columns are taken, so a placement is only its free diagonals, and every
//! placement in a bin has the same squares left to try.

use super::row::{Row, State};
use super::subsets::Subsets;
use super::vectors::{Block, LANES, Vectors};

/// The placements of some rows. Each bin fills whole blocks, padded with states that have no free
/// sum.
#[derive(Debug, Default)]
pub(super) struct Level {
    rows: usize,
    /// The first block of each bin, and then the end.
    starts: Vec<u32>,
    words: [Vec<Block>; 2],
}

impl Level {
    /// Becomes one bin of states, with no column taken.
    pub fn start(&mut self, states: &[State]) {
        let blocks = states.len().div_ceil(LANES);
        self.reserve(blocks);
        for (side, words) in self.words.iter_mut().enumerate() {
            for (block, states) in words.iter_mut().zip(states.chunks(LANES)) {
                block.0 = std::array::from_fn(|lane| states.get(lane).map_or(0, |s| s[side]));
            }
        }
        self.rows = 0;
        self.starts.clear();
        self.starts.extend([0, blocks as u32]);
    }

    pub fn blocks(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    #[inline(always)]
    pub fn bin(&self, rank: usize) -> [&[Block]; 2] {
        let blocks = self.starts[rank] as usize..self.starts[rank + 1] as usize;
        [&self.words[0][blocks.clone()], &self.words[1][blocks]]
    }

    /// Adds the states of the first bin to a list.
    pub fn list(&self, states: &mut Vec<State>) {
        let [sums, differences] = self.bin(0).map(|bin| bin.iter().flat_map(|block| block.0));
        let all = sums.zip(differences).map(State::from);
        states.extend(all.filter(|state| state[0] != 0));
    }

    /// Becomes the placements of `parent` with a queen in one more row, in one of `columns`.
    /// Gives up, and says so, once they pass `most_blocks`.
    #[must_use]
    pub fn descend(
        &mut self,
        vectors: impl Vectors,
        parent: &Self,
        row: Row,
        columns: &[u32],
        most_blocks: usize,
    ) -> bool {
        let subsets = Subsets::get();
        self.rows = parent.rows + 1;
        self.starts.clear();
        self.starts.push(0);
        // A bin has at most as many states as the level above.
        let room = parent.blocks() + 1;
        vectors.run(
            #[inline(always)]
            || {
                let mut blocks = 0;
                for &set in subsets.of(self.rows, columns.len()) {
                    if blocks > most_blocks {
                        return false;
                    }
                    self.reserve(blocks + room);
                    let [sums, differences] = &mut self.words;
                    let mut length = blocks * LANES;
                    let mut rest = set;
                    while rest != 0 {
                        let place = rest.trailing_zeros();
                        rest &= rest - 1;
                        let bin = parent.bin(subsets.rank(set ^ 1 << place));
                        let bits = row.bits(columns[place as usize]);
                        length = vectors.append(bin, bits, [sums, differences], length);
                    }
                    vectors.clear(sums, length);
                    blocks = length.div_ceil(LANES);
                    self.starts.push(blocks as u32);
                }
                true
            },
        )
    }

    #[inline(always)]
    fn reserve(&mut self, blocks: usize) {
        if self.words[0].len() < blocks {
            self.grow(blocks);
        }
    }

    #[cold]
    fn grow(&mut self, blocks: usize) {
        let blocks = blocks.next_multiple_of(1024);
        for words in &mut self.words {
            words.reserve_exact(blocks - words.len());
            words.resize(blocks, Block::default());
        }
    }
}
