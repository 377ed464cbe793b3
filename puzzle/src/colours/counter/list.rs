//! Partial placements in no order, and the passes that give each one more queen.

use bytemuck::{Zeroable, cast_slice};

use super::vectors::{Vectors, words_mut};

/// Passes take so many blocks at a time, so that what is left of them stays in the first cache.
const CHUNK: usize = 48;

/// The placements that have options left.
pub(super) type Rest<V, const WORDS: usize = 3> = [[<V as Vectors>::Vector; 2 * CHUNK + 1]; WORDS];

/// Placements of so many words each, with an array for each word. A *block* is a vector of them.
///
/// The last word has the free columns in its low half. After the last placement it is zero to the
/// end of the block, which leaves no options.
#[derive(Debug)]
pub(super) struct List<V: Vectors, const WORDS: usize> {
    words: [Vec<V::Vector>; WORDS],
    length: usize,
}

/// Some blocks of a list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part<'a, V: Vectors, const WORDS: usize> {
    pub words: [&'a [V::Vector]; WORDS],
    pub length: usize,
}

/// How a placement gets a queen in its next row.
pub(super) trait Step<V: Vectors, const PARENT: usize, const CHILD: usize> {
    /// The placement with the row's options in the high half of its last word.
    #[inline(always)]
    fn prepare(&self, parent: [V::Vector; PARENT]) -> [V::Vector; PARENT] {
        parent
    }

    /// The child for one option, and a word that is zero if that has no future, or if there is no
    /// option. The parent's last word is just its columns.
    fn child(
        &self,
        parent: [V::Vector; PARENT],
        option: V::Vector,
    ) -> ([V::Vector; CHILD], V::Vector);
}

impl<V: Vectors, const WORDS: usize> Default for List<V, WORDS> {
    fn default() -> Self {
        Self {
            words: std::array::from_fn(|_| Vec::new()),
            length: 0,
        }
    }
}

impl<V: Vectors, const WORDS: usize> List<V, WORDS> {
    /// Becomes one placement.
    pub fn start(&mut self, words: [u32; WORDS]) {
        for (blocks, word) in self.room(0, 1).into_iter().zip(words) {
            words_mut(blocks)[0] = word;
        }
        self.finish(1);
    }

    /// Gives every placement the same free columns.
    pub fn free(&mut self, columns: u16) {
        words_mut(&mut self.words[WORDS - 1])[..self.length].fill(columns.into());
    }

    /// The placements, in parts of so many, rounded up to whole blocks.
    pub fn parts(&self, size: usize) -> impl Iterator<Item = Part<'_, V, WORDS>> {
        let size = size.next_multiple_of(V::LANES);
        (0..self.length).step_by(size).map(move |first| {
            let length = (self.length - first).min(size);
            let part =
                |word: usize| &self.words[word][first / V::LANES..][..length.div_ceil(V::LANES)];
            Part {
                words: std::array::from_fn(part),
                length,
            }
        })
    }

    /// Becomes the children of some placements.
    ///
    /// A pass gives each placement its lowest option, and keeps those that have more for the next
    /// pass. So no jump depends on a placement.
    pub fn extend<const PARENT: usize>(
        &mut self,
        vectors: V,
        parents: Part<V, PARENT>,
        step: impl Step<V, PARENT, WORDS>,
        rest: &mut Rest<V>,
    ) {
        vectors.run(
            #[inline(always)]
            move || {
                let rest: &mut [_; PARENT] = rest.first_chunk_mut().expect("three words at most");
                let (blocks, mut length, mut left) = (parents.words[0].len(), 0, 0);
                for first in (0..blocks).step_by(CHUNK) {
                    let chunk = CHUNK.min(blocks - first);
                    let mut words = parents.words;
                    for words in &mut words {
                        *words = &words[first..][..chunk];
                    }
                    let mut children = self.room(length, CHUNK);
                    for block in 0..chunk {
                        let parent = step.prepare(load(vectors, &words, block));
                        branch(
                            vectors,
                            &step,
                            parent,
                            (&mut children, &mut length),
                            (rest, &mut left),
                        );
                    }
                    // Short passes end unpredictably, so a few placements wait for more.
                    let most = if first + chunk < blocks {
                        CHUNK * V::LANES
                    } else {
                        0
                    };
                    while left > most {
                        words_mut(&mut rest[PARENT - 1])[left..][..V::LANES].fill(0);
                        let mut children = self.room(length, 2 * CHUNK);
                        for block in 0..std::mem::take(&mut left).div_ceil(V::LANES).min(2 * CHUNK)
                        {
                            let parent = load(vectors, rest, block);
                            branch(
                                vectors,
                                &step,
                                parent,
                                (&mut children, &mut length),
                                (rest, &mut left),
                            );
                        }
                    }
                }
                self.finish(length);
            },
        );
    }

    /// Becomes some placements in another form, without those for which `convert` gives a zero.
    pub fn convert<const PARENT: usize>(
        &mut self,
        vectors: V,
        parents: Part<V, PARENT>,
        convert: impl Fn([V::Vector; PARENT]) -> ([V::Vector; WORDS], V::Vector),
    ) {
        vectors.run(
            #[inline(always)]
            move || {
                let (blocks, mut length) = (parents.words[0].len(), 0);
                let mut kept = self.room(0, blocks);
                for block in 0..blocks {
                    let (words, alive) = convert(load(vectors, &parents.words, block));
                    length += vectors.pack(words, alive, &mut kept, length);
                }
                self.finish(length);
            },
        );
    }

    #[inline(always)]
    fn finish(&mut self, length: usize) {
        self.length = length;
        words_mut(self.room(length, 1)[WORDS - 1])[length..][..V::LANES].fill(0);
    }

    /// The blocks for so many placements, and then so many blocks more.
    #[inline(always)]
    fn room(&mut self, length: usize, more: usize) -> [&mut [V::Vector]; WORDS] {
        let blocks = length.div_ceil(V::LANES) + more;
        if self.words[0].len() < blocks {
            self.grow(blocks);
        }
        let mut room: [&mut [V::Vector]; WORDS] = std::array::from_fn(|_| Default::default());
        for (room, words) in room.iter_mut().zip(&mut self.words) {
            *room = &mut words[..blocks];
        }
        room
    }

    #[cold]
    fn grow(&mut self, blocks: usize) {
        for words in &mut self.words {
            words.resize(blocks, Zeroable::zeroed());
        }
    }
}

impl<V: Vectors> List<V, 1> {
    /// Visits the [`key`](super::tables::key) of the columns left free by each way to fill the last
    /// row, whose options are the high halves of the words. The list is used up.
    pub fn drain(&mut self, vectors: V, rest: &mut Rest<V>, mut visit: impl FnMut(&[u32])) {
        vectors.run(
            #[inline(always)]
            move || {
                let keys = &mut rest[0];
                while self.length > 0 {
                    let (all, mut left) = (self.length, 0);
                    let list = &mut self.words[0][..all.div_ceil(V::LANES)];
                    for first in (0..list.len()).step_by(2 * CHUNK) {
                        let chunk = first..list.len().min(first + 2 * CHUNK);
                        for (block, keys) in chunk.zip(&mut *keys) {
                            let word = list[block];
                            let (option, others, parent) = split(vectors, word);
                            let free =
                                vectors.and(vectors.xor(word, option), vectors.splat(0xffff));
                            *keys = vectors.shift_right::<1>(free);
                            left += vectors.pack([parent], others, &mut [&mut *list], left);
                        }
                        visit(
                            &cast_slice(keys)[..(all - first * V::LANES).min(2 * CHUNK * V::LANES)],
                        );
                    }
                    self.finish(left);
                }
            },
        );
    }
}

/// A last word's lowest option, its other options, and the word with only those.
#[inline(always)]
fn split<V: Vectors>(vectors: V, word: V::Vector) -> (V::Vector, V::Vector, V::Vector) {
    let options = vectors.shift_right::<16>(word);
    let others = vectors.and(options, vectors.add(options, vectors.splat(u32::MAX)));
    let option = vectors.xor(options, others);
    (
        option,
        others,
        vectors.xor(word, vectors.shift_left::<16>(option)),
    )
}

/// Appends each placement's child by its lowest option to `children`, and the placement to `rest`
/// if it has more options.
#[inline(always)]
fn branch<V: Vectors, const PARENT: usize, const CHILD: usize>(
    vectors: V,
    step: &impl Step<V, PARENT, CHILD>,
    mut parent: [V::Vector; PARENT],
    (children, length): (&mut [&mut [V::Vector]; CHILD], &mut usize),
    (rest, left): (&mut Rest<V, PARENT>, &mut usize),
) {
    let (option, others, word) = split(vectors, parent[PARENT - 1]);
    parent[PARENT - 1] = vectors.and(word, vectors.splat(0xffff));
    let (child, alive) = step.child(parent, option);
    *length += vectors.pack(child, alive, children, *length);
    parent[PARENT - 1] = word;
    *left += vectors.pack(parent, others, rest, *left);
}

#[inline(always)]
fn load<V: Vectors, const WORDS: usize>(
    vectors: V,
    words: &[impl AsRef<[V::Vector]>; WORDS],
    block: usize,
) -> [V::Vector; WORDS] {
    let mut loaded = [vectors.splat(0); WORDS];
    for word in 0..WORDS {
        loaded[word] = words[word].as_ref()[block];
    }
    loaded
}
