//! The storage of references: eight bytes a slot, and one pool for the lists that are longer than one.

use super::ObjectId;

/// With one target or none, `head` is that target. Otherwise it is where the list starts in the pool.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    head: ObjectId,
    len: u32,
}

/// A list in the pool has room for the next power of two above its length.
#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    slots: Vec<Slot>,
    pool: Vec<ObjectId>,
    /// The starts of unused blocks, by the logarithm of their size.
    free: Vec<Vec<u32>>,
}

impl Links {
    /// Adds `count` empty slots and gives the first.
    pub(super) fn grow(&mut self, count: usize) -> usize {
        let first = self.slots.len();
        self.slots.resize(first + count, Slot::default());
        first
    }

    /// Drops the slots from `first` on.
    pub(super) fn truncate(&mut self, first: usize) {
        for slot in self.slots.drain(first..).filter(|slot| slot.len > 1) {
            self.free[slot.len.next_power_of_two().ilog2() as usize].push(slot.head.0);
        }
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
        match slot.len as usize {
            len @ (0 | 1) => &std::slice::from_ref(&slot.head)[..len],
            len => &self.pool[slot.head.index()..][..len],
        }
    }

    fn get_mut(&mut self, slot: usize) -> &mut [ObjectId] {
        let slot = &mut self.slots[slot];
        match slot.len as usize {
            len @ (0 | 1) => &mut std::slice::from_mut(&mut slot.head)[..len],
            len => &mut self.pool[slot.head.index()..][..len],
        }
    }

    pub(super) fn insert(&mut self, slot: usize, position: usize, target: ObjectId) {
        let len = self.get(slot).len();
        self.resize(slot, len + 1);
        let list = self.get_mut(slot);
        list.copy_within(position..len, position + 1);
        list[position] = target;
    }

    pub(super) fn remove(&mut self, slot: usize, position: usize) -> ObjectId {
        let list = self.get_mut(slot);
        let (target, len) = (list[position], list.len());
        list.copy_within(position + 1.., position);
        self.resize(slot, len - 1);
        target
    }

    /// Changes a list's length by one, moving it to a block of another size when it has to.
    fn resize(&mut self, slot: usize, len: usize) {
        let old = self.slots[slot];
        let (old_room, room) = ((old.len as usize).next_power_of_two(), len.next_power_of_two());
        self.slots[slot].len = len as u32;
        if old_room == room {
            return;
        }
        self.slots[slot].head = if room == 1 { self.pool[old.head.index()] } else { self.allocate(room) };
        let start = self.slots[slot].head.index();
        if old_room == 1 {
            self.pool[start] = old.head;
            return;
        }
        if room > 1 {
            self.pool.copy_within(old.head.index()..old.head.index() + room.min(old_room), start);
        }
        self.free[old_room.ilog2() as usize].push(old.head.0);
    }

    fn allocate(&mut self, room: usize) -> ObjectId {
        let size = room.ilog2() as usize;
        self.free.resize(self.free.len().max(size + 1), Vec::new());
        self.free[size].pop().map(ObjectId).unwrap_or_else(|| {
            let start = self.pool.len();
            self.pool.resize(start + room, ObjectId::default());
            ObjectId::new(start)
        })
    }
}
