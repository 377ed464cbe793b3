//! Numbers the sets of columns of each size, in rising order of their masks.

use std::sync::LazyLock;

use crate::bits::low_bits;

pub(super) struct Subsets {
    ranks: Box<[u16; 1 << 16]>,
    by_size: [Vec<u16>; 17],
}

impl Subsets {
    pub fn get() -> &'static Self {
        static ALL: LazyLock<Subsets> = LazyLock::new(|| {
            let mut all = Subsets {
                ranks: Box::new([0; 1 << 16]),
                by_size: Default::default(),
            };
            for mask in 0..=u16::MAX {
                let alike = &mut all.by_size[mask.count_ones() as usize];
                all.ranks[usize::from(mask)] = alike.len() as u16;
                alike.push(mask);
            }
            all
        });
        &ALL
    }

    /// The number of smaller masks with as many bits.
    #[inline(always)]
    pub fn rank(&self, mask: u16) -> usize {
        self.ranks[usize::from(mask)].into()
    }

    /// The masks of `size` columns out of `width`.
    pub fn of(&self, size: usize, width: usize) -> &[u16] {
        let last = low_bits(size as u32) << (width - size);
        &self.by_size[size][..=self.rank(last as u16)]
    }
}
