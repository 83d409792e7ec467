//! A sorted set that can be indexed like a list.

use bevy::{ecs::entity::EntityIndex, prelude::*};

const WORD: usize = u64::BITS as usize;
const WORDS_IN_BLOCK: usize = 64;

/// Small numbers in order. A change costs one step, and a look-up one for each 4,096 numbers.
#[derive(Debug, Default)]
pub(super) struct RankedSet {
    words: Vec<u64>,
    /// How many members each block of words has.
    blocks: Vec<usize>,
    len: usize,
}

fn ones(word: &u64) -> usize {
    word.count_ones() as usize
}

/// The count that `rank` falls into when they are laid end to end, and how far into it.
fn seek(counts: impl Iterator<Item = usize>, mut rank: usize) -> Option<(usize, usize)> {
    for (index, count) in counts.enumerate() {
        match rank.checked_sub(count) {
            Some(rest) => rank = rest,
            None => return Some((index, rank)),
        }
    }
    None
}

impl RankedSet {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn contains(&self, number: usize) -> bool {
        (self.words.get(number / WORD)).is_some_and(|it| it >> (number % WORD) & 1 == 1)
    }

    pub fn set(&mut self, number: usize, is_member: bool) {
        if self.contains(number) == is_member {
            return;
        }
        let (word, block) = (number / WORD, number / WORD / WORDS_IN_BLOCK);
        if block >= self.blocks.len() {
            self.blocks.resize(block + 1, 0);
            self.words.resize((block + 1) * WORDS_IN_BLOCK, 0);
        }
        self.words[word] ^= 1 << (number % WORD);
        for count in [&mut self.blocks[block], &mut self.len] {
            *count = if is_member { *count + 1 } else { *count - 1 };
        }
    }

    /// How many members come before this one.
    pub fn rank(&self, number: usize) -> Option<usize> {
        let (word, block) = (number / WORD, number / WORD / WORDS_IN_BLOCK);
        self.contains(number).then(|| {
            let words = self.words[block * WORDS_IN_BLOCK..word].iter();
            let below = self.words[word] & ((1 << (number % WORD)) - 1);
            self.blocks[..block].iter().sum::<usize>()
                + words.map(ones).sum::<usize>()
                + ones(&below)
        })
    }

    /// The member that has this many before it.
    pub fn nth(&self, rank: usize) -> Option<usize> {
        let (block, rank) = seek(self.blocks.iter().copied(), rank)?;
        let first = block * WORDS_IN_BLOCK;
        let (word, rank) = seek(self.words[first..].iter().map(ones), rank)?;
        let rest = (0..rank).fold(self.words[first + word], |bits, _| bits & (bits - 1));
        Some((first + word) * WORD + rest.trailing_zeros() as usize)
    }

    /// For a set of the indices of entities.
    pub fn nth_entity(&self, world: &World, rank: usize) -> Option<Entity> {
        entity_at(world, self.nth(rank)?)
    }
}

pub(super) fn index_of(entity: Entity) -> usize {
    entity.index_u32() as usize
}

/// The entity that has this index at present.
pub(super) fn entity_at(world: &World, index: usize) -> Option<Entity> {
    let (entities, index) = (world.entities(), EntityIndex::from_raw_u32(index as u32)?);
    (entities.is_index_spawned(index)).then(|| entities.resolve_from_index(index))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_set() {
        let (mut set, mut plain) = (RankedSet::default(), BTreeSet::new());
        for step in 0..9_000_usize {
            let (number, is_member) = (step * step % 12_301, step % 3 > 0);
            set.set(number, is_member);
            match is_member {
                true => plain.insert(number),
                false => plain.remove(&number),
            };
        }
        assert_eq!((set.len(), set.nth(plain.len())), (plain.len(), None));
        for (rank, number) in plain.into_iter().enumerate() {
            assert_eq!(
                (set.nth(rank), set.rank(number)),
                (Some(number), Some(rank))
            );
        }
    }
}
