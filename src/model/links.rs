//! The storage of references: four bytes a slot, and one pool for the lists that are longer than one.

use super::{Forecast, ObjectId};

/// A slot holds its only target, or [`EMPTY`], or this flag with the place of a list in the pool.
const LIST: u32 = 1 << 31;
const EMPTY: ObjectId = ObjectId(u32::MAX);

/// The numbers of objects, and places in the pool, are below this.
pub(super) const ID_LIMIT: usize = LIST as usize - 1;

/// A block of the pool has the length of its list, and then room for the next power of two.
#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    slots: Vec<ObjectId>,
    pool: Vec<ObjectId>,
    /// The starts of unused blocks, by the logarithm of their room.
    free: Vec<Vec<u32>>,
}

/// Where the list of a slot starts, if it has several targets.
#[inline(always)]
fn block(slot: ObjectId) -> Option<usize> {
    (slot.0 >= LIST && slot != EMPTY).then_some((slot.0 ^ LIST) as usize)
}

impl Links {
    /// Adds `count` empty slots and gives the first.
    pub(super) fn grow(&mut self, count: usize) -> usize {
        let first = self.slots.len();
        self.slots.resize(first + count, EMPTY);
        first
    }

    /// Drops the slots from `first` on.
    pub(super) fn truncate(&mut self, first: usize) {
        for slot in first..self.slots.len() {
            if let Some(block) = block(self.slots[slot]) {
                self.release(block, self.pool[block].index().next_power_of_two());
            }
        }
        self.slots.truncate(first);
    }

    /// Fills the empty slot `to` with the targets of `from`.
    pub(super) fn copy(&mut self, from: usize, to: usize) {
        for position in 0..self.get(from).len() {
            self.insert(to, position, self.get(from)[position]);
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: usize) -> &[ObjectId] {
        let slot = &self.slots[slot];
        match block(*slot) {
            None => &std::slice::from_ref(slot)[..usize::from(*slot != EMPTY)],
            Some(block) => &self.pool[block + 1..][..self.pool[block].index()],
        }
    }

    #[inline]
    pub(super) fn insert(&mut self, slot: usize, position: usize, target: ObjectId) {
        if self.slots[slot] == EMPTY {
            self.slots[slot] = target;
            return;
        }
        let len = self.get(slot).len();
        let list = self.resize(slot, len + 1);
        if position < len {
            list.copy_within(position..len, position + 1);
        }
        list[position] = target;
    }

    pub(super) fn remove(&mut self, slot: usize, position: usize) -> ObjectId {
        let Some(block) = block(self.slots[slot]) else { return std::mem::replace(&mut self.slots[slot], EMPTY) };
        let (target, len) = (self.get(slot)[position], self.get(slot).len());
        self.pool[block + 1..][..len].copy_within(position + 1.., position);
        if len == 2 {
            self.slots[slot] = self.pool[block + 1];
            self.release(block, 2);
        } else {
            self.resize(slot, len - 1);
        }
        target
    }

    /// Makes a list one longer or shorter, but not shorter than two. It moves to another block when it has to.
    fn resize(&mut self, slot: usize, len: usize) -> &mut [ObjectId] {
        let (old_room, room) = (self.get(slot).len().next_power_of_two(), len.next_power_of_two());
        let block = match block(self.slots[slot]) {
            Some(old) if old_room == room => old,
            // Growing in place spares a long list the blocks of all its earlier sizes.
            Some(old) if old + 1 + old_room == self.pool.len() => {
                self.pool.resize(old + 1 + room, EMPTY);
                old
            }
            Some(old) => {
                let new = self.allocate(room);
                self.pool.copy_within(old + 1..old + 1 + room.min(old_room), new + 1);
                self.release(old, old_room);
                new
            }
            None => {
                let new = self.allocate(room);
                self.pool[new + 1] = self.slots[slot];
                new
            }
        };
        (self.slots[slot], self.pool[block]) = (ObjectId(LIST | block as u32), ObjectId::new(len));
        &mut self.pool[block + 1..][..len]
    }

    fn allocate(&mut self, room: usize) -> usize {
        if let Some(block) = self.free.get_mut(room.ilog2() as usize).and_then(Vec::pop) {
            return block as usize;
        }
        let block = self.pool.len();
        assert!(block < ID_LIMIT, "a model holds fewer than 2^31 links");
        self.pool.resize(block + 1 + room, EMPTY);
        block
    }

    fn release(&mut self, block: usize, room: usize) {
        let size = room.ilog2() as usize;
        self.free.resize(self.free.len().max(size + 1), Vec::new());
        self.free[size].push(block as u32);
    }
}

impl Forecast for Links {
    fn forecast(&mut self, factor: f64) {
        self.slots.forecast(factor);
        self.pool.forecast(factor);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn slots_behave_as_vectors(edits in prop::collection::vec((0..3_usize, 0..5_u8, any::<usize>()), 0..200)) {
            let (mut links, mut plain) = (Links::default(), vec![Vec::new(); 3]);
            links.grow(3);
            for (number, (slot, kind, position)) in edits.into_iter().enumerate() {
                let len = plain[slot].len();
                if kind < 2 && len > 0 {
                    assert_eq!(links.remove(slot, position % len), plain[slot].remove(position % len));
                } else {
                    links.insert(slot, position % (len + 1), ObjectId::new(number));
                    plain[slot].insert(position % (len + 1), ObjectId::new(number));
                }
                assert!((0..3).all(|slot| links.get(slot) == plain[slot]));
            }
        }
    }
}
