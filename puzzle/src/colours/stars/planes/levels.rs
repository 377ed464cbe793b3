//! Lists of partial placements.
//!
//! A *node* is the 64 diagonals of its colour, with a bit set for each that is free: 32 sums and then
//! 32 differences. A list's last block is filled with dead nodes, which have no free sum.

use super::kernel::Kernel;
use super::sets::Ranks;
use crate::bits::ones;

/// The most blocks of parents that are filtered in one go, and so the most blocks of their children.
pub(super) const BATCH: usize = 256;

/// The two diagonals of a square, in the order of a node's bits.
pub(super) fn diagonals(row: u32, column: u32) -> [u32; 2] {
    [(row + column) / 2 % 32, 32 + (row + 31 - column) / 2 % 32]
}

/// The nodes that have so many queens, in a list for each set of columns.
#[derive(Debug)]
pub(super) struct Level<K: Kernel> {
    blocks: Vec<K::Block>,
    /// By a set's rank, its first block and the number of its blocks.
    spans: Vec<[u16; 2]>,
    /// The first and the last set that have a list.
    sets: [u16; 2],
}

impl<K: Kernel> Level<K> {
    /// The most blocks that a level may be asked to hold.
    pub const MOST: usize = u16::MAX as usize - BATCH;

    pub fn bytes(blocks: usize) -> usize {
        (blocks + BATCH) * size_of::<K::Block>()
    }

    /// Has only the empty board.
    pub fn new() -> Self {
        Self {
            blocks: vec![K::root()],
            spans: vec![[0, 1]],
            sets: [0; 2],
        }
    }

    /// Makes an empty list for so many sets, and room for so many blocks and one batch more.
    pub fn clear(&mut self, sets: usize, blocks: usize) {
        self.blocks.clear();
        self.blocks.reserve_exact(blocks + BATCH);
        self.spans.clear();
        self.spans.resize(sets, [0; 2]);
    }

    /// Lets the one list that follows the fixed rows be that of no odd columns.
    pub fn free_columns(&mut self) {
        self.sets = [0; 2];
    }

    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// Adds some parents' children to the list of a set, which is empty or the last that was added to.
    #[inline(always)]
    pub fn extend(
        &mut self,
        kernel: K,
        set: u16,
        ranks: Ranks,
        parents: Parents<K::Block>,
        row: &K::Row,
    ) {
        let rank = ranks.of(set);
        self.sets = [
            if self.blocks.is_empty() {
                set
            } else {
                self.sets[0]
            },
            set,
        ];
        let first = self.blocks.len() - usize::from(self.spans[rank][1]);
        let room = &mut self.blocks.spare_capacity_mut()[..BATCH];
        let nodes = kernel.filter(parents, row, |place, block| {
            _ = room[place % BATCH].write(block)
        });
        let end = self.blocks.len() + nodes.div_ceil(K::NODES);
        // SAFETY: the filter has written as many blocks as the nodes need.
        unsafe { self.blocks.set_len(end) };
        self.spans[rank] = [first as u16, (end - first) as u16];
    }

    /// The blocks whose nodes lack one column of a set, in batches.
    #[inline(always)]
    pub fn parents<'a>(
        &'a self,
        kernel: K,
        set: u16,
        ranks: Ranks,
        room: &'a mut Vec<u32>,
    ) -> impl ExactSizeIterator<Item = Parents<'a, K::Block>> + use<'a, K> {
        let step = K::NODES as u32 * 16;
        if room.len() < self.blocks.len() + 16 {
            room.resize(self.blocks.len() + 16, 0);
        }
        let mut length = 0;
        // A level that was cut short has only a range of the sets.
        for column in ones(kernel.columns_within(set, self.sets)) {
            let [first, blocks] = self.spans[ranks.of(set ^ 1 << column)].map(u32::from);
            // Few lists need a second turn, so no jump depends on a length.
            let mut done = 0;
            loop {
                let entries = kernel.sixteen_from((first + done) * step + column, step);
                room[length + done as usize..][..16].copy_from_slice(&entries);
                done += 16;
                if done >= blocks {
                    break;
                }
            }
            length += blocks as usize;
        }
        let blocks = &self.blocks;
        room[..length]
            .chunks(BATCH)
            .map(move |entries| Parents { blocks, entries })
    }
}

/// Some blocks of a level, each with a column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parents<'a, Block> {
    blocks: &'a [Block],
    /// Sixteen times the place of a block's first node, plus its column. There are [`BATCH`] at most.
    pub entries: &'a [u32],
}

impl<'a, Block> Parents<'a, Block> {
    /// # Safety
    ///
    /// The entry must be one of these parents'.
    #[inline(always)]
    pub unsafe fn block(&self, entry: u32) -> &'a Block {
        unsafe { &*self.node(entry).cast() }
    }

    /// Where the node is that an entry names, were a block an array of nodes.
    #[inline(always)]
    pub fn node(&self, entry: u32) -> *const u64 {
        self.blocks
            .as_ptr()
            .cast::<u64>()
            .wrapping_add(entry as usize / 16)
    }
}
