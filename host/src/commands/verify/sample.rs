//! Chooses units by their index alone, so that every machine chooses alike and no list is kept.

use crate::plan::Shard;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    share: f64,
    pub seed: u64,
    pub shard: Option<Shard>,
}

/// Output number `index` of SplitMix64, from 0. The manual promises this choice.
fn draw(seed: u64, index: u64) -> u64 {
    let state = seed.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

impl Sample {
    pub fn new(share: f64, seed: Option<u64>, shard: Option<Shard>) -> Self {
        // Short enough to type, and to be a number in any JSON reader.
        let seed = seed.unwrap_or_else(|| rand::random::<u32>().into());
        Self { share, seed, shard }
    }

    pub fn has(&self, index: u64) -> bool {
        let is_mine = |shard: Shard| index % u64::from(shard.count()) == u64::from(shard.index());
        let fraction = (draw(self.seed, index) >> 11) as f64 / (1_u64 << 53) as f64;
        self.shard.is_none_or(is_mine) && fraction < self.share
    }

    pub fn is_everything(&self) -> bool {
        self.share >= 1.0 && self.shard.is_none()
    }

    /// About how many of so many units it has.
    pub fn size(&self, units: u64) -> usize {
        (self.share * units as f64 / f64::from(self.shard.map_or(1, Shard::count))) as usize
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_draws_are_those_of_splitmix64() {
        let draws = [0, 1, 2].map(|index| super::draw(0, index));
        assert_eq!(
            draws,
            [
                0xe220_a839_7b1d_cdaf,
                0x6e78_9e6a_a1b9_65f4,
                0x06c4_5d18_8009_454f
            ]
        );
    }
}
