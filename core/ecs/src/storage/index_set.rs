use super::bits::{BLOCK_SLOTS, Bits, Slot, block_of, index_of};

/// A set of entity indices as a three-level bitset tree.
///
/// A bit of `root` is set exactly if that middle mask is not empty, and a bit of a middle mask
/// exactly if that word is not.
#[derive(Clone, Debug, Default)]
pub(crate) struct IndexSet {
    root: u128,
    middles: Vec<Middle>,
    words: Vec<u128>,
    /// Raised by each change of a word.
    revision: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Middle {
    occupied: u128,
    /// The words with no room left, which the search for a free index skips.
    full: u128,
}

impl IndexSet {
    pub(crate) const EMPTY: &'static Self =
        &Self { root: 0, middles: Vec::new(), words: Vec::new(), revision: 0 };

    #[inline(always)]
    pub(crate) fn root(&self) -> u128 {
        self.root
    }

    #[inline(always)]
    pub(crate) fn middle(&self, middle: usize) -> u128 {
        self.middles.get(middle).map_or(0, |middle| middle.occupied)
    }

    #[inline(always)]
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Call on a set that takes the place of `other`.
    pub(crate) fn succeed(&mut self, other: &Self) {
        self.revision = other.revision.wrapping_add(1);
    }

    #[inline(always)]
    pub(crate) fn word(&self, block: usize) -> u128 {
        self.words.get(block).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.root == 0
    }

    #[inline]
    pub(crate) fn contains(&self, index: u32) -> bool {
        self.word(block_of(index)) & Slot::of(index as usize).bit != 0
    }

    #[inline]
    pub(crate) fn first_block(&self) -> Option<usize> {
        let middle = Bits(self.root).next()?.number;
        Some(middle * BLOCK_SLOTS + Bits(self.middle(middle)).pop().number)
    }

    /// No block from this one on has an index.
    pub(crate) fn end_block(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn is_subset(&self, other: &Self) -> bool {
        self.blocks().all(|(block, word)| word & !other.word(block) == 0)
    }

    pub(crate) fn len(&self) -> usize {
        self.blocks().map(|(_, word)| word.count_ones() as usize).sum()
    }

    pub(crate) fn set_word(&mut self, block: usize, word: u128) {
        if block >= self.words.len() {
            self.grow(block);
        }
        let old = std::mem::replace(&mut self.words[block], word);
        self.revision = self.revision.wrapping_add(1);
        if (old == 0) != (word == 0) {
            let middle = &mut self.middles[block / BLOCK_SLOTS].occupied;
            let was_empty = *middle == 0;
            *middle ^= Slot::of(block).bit;
            if was_empty || *middle == 0 {
                self.root ^= Slot::of(block / BLOCK_SLOTS).bit;
            }
        }
        if (old == u128::MAX) != (word == u128::MAX) {
            self.middles[block / BLOCK_SLOTS].full ^= Slot::of(block).bit;
        }
    }

    #[cold]
    fn grow(&mut self, block: usize) {
        assert!(block < BLOCK_SLOTS * BLOCK_SLOTS, "an index is below the entity limit");
        self.words.resize(block + 1, 0);
        self.middles.resize(block / BLOCK_SLOTS + 1, Middle::default());
    }

    #[inline]
    pub(crate) fn add(&mut self, block: usize, mask: u128) {
        self.set_word(block, self.word(block) | mask);
    }

    pub(crate) fn add_all(&mut self, other: &Self) {
        other.blocks().for_each(|(block, word)| self.add(block, word));
    }

    /// Hands over each word that is not empty, in order, and leaves the set empty.
    #[inline]
    pub(crate) fn drain(&mut self, mut each: impl FnMut(usize, u128)) {
        self.revision = self.revision.wrapping_add(1);
        for middle in Bits(std::mem::take(&mut self.root)) {
            for inner in Bits(std::mem::take(&mut self.middles[middle.number]).occupied) {
                let block = middle.number * BLOCK_SLOTS + inner.number;
                each(block, std::mem::take(&mut self.words[block]));
            }
        }
    }

    /// The words that are not empty, in order.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (usize, u128)> {
        Bits(self.root).flat_map(move |middle| {
            Bits(self.middle(middle.number)).map(move |inner| {
                let block = middle.number * BLOCK_SLOTS + inner.number;
                (block, self.words[block])
            })
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        self.blocks().flat_map(|(block, word)| Bits(word).map(move |slot| index_of(block, slot)))
    }

    /// For generic code, which need not compile the iterator again.
    pub(crate) fn for_each(&self, each: &mut dyn FnMut(u32)) {
        self.iter().for_each(each);
    }

    /// The lowest index from `start` on that is not in the set. It may be past the entity limit.
    pub(crate) fn first_absent(&self, start: u32) -> u32 {
        let mut block = block_of(start);
        let mut free = !self.word(block) & u128::MAX << Slot::of(start as usize).number;
        while free == 0 {
            block += 1;
            let full = self.middles.get(block / BLOCK_SLOTS).map_or(0, |middle| middle.full);
            block += (full >> Slot::of(block).number).trailing_ones() as usize;
            free = !self.word(block);
        }
        index_of(block, Bits(free).pop())
    }
}
