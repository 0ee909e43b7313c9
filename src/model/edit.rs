//! Changing a model in place, keeping opposites and containers right, and undoing the changes.

use super::graph::{Home, NO_CONTAINER, Shape};
use super::links::ID_LIMIT;
use super::values::Slot;
use super::{Datum, FileId, Model, ObjectId};
use crate::diagnostic::Position;
use crate::ecore::{ClassId, FeatureId};

/// A state to go back to. End checkpoints in the reverse of the order in which they were taken.
#[derive(Debug)]
#[must_use = "end a checkpoint with `rollback` or `commit`"]
pub struct Checkpoint(usize);

/// One step, with what it takes to undo it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Inserted { object: ObjectId, reference: FeatureId, position: usize },
    Removed { object: ObjectId, reference: FeatureId, position: usize, target: ObjectId },
    Assigned { object: ObjectId, attribute: FeatureId, old: Slot, made_explicit: bool },
    Created { object: ObjectId },
    Deleted { object: ObjectId },
    Retyped { object: ObjectId, old: Shape },
}

impl Model {
    /// Adds an object to the model's own file, with default values and no container.
    pub fn create(&mut self, class: ClassId) -> ObjectId {
        self.create_at(class, FileId::OWN, Position::default())
    }

    /// Adds an object that starts at `position` in `file`.
    pub fn create_at(&mut self, class: ClassId, file: FileId, position: Position) -> ObjectId {
        assert!(self.shapes.len() < ID_LIMIT, "a model holds fewer than 2^31 objects");
        let (object, shape) = (ObjectId::new(self.shapes.len()), self.allocate(class));
        self.shapes.push(shape);
        self.homes.push(Home { container: NO_CONTAINER, position });
        if file != FileId::OWN {
            self.object_files.resize(object.index(), FileId::OWN);
            self.object_files.push(file);
        }
        self.extents[class.index()].push(object);
        self.record(Change::Created { object });
        object
    }

    /// Sets a single-valued attribute.
    #[inline]
    pub fn set(&mut self, object: ObjectId, attribute: FeatureId, value: Datum) {
        let packed = self.values.pack(value);
        self.assign(object, attribute, packed);
    }

    /// Sets a many-valued attribute.
    pub fn set_list(&mut self, object: ObjectId, attribute: FeatureId, values: Vec<Datum>) {
        let packed = self.values.pack_list(values);
        self.assign(object, attribute, packed);
    }

    /// Appends to a many-valued attribute.
    pub fn push_value(&mut self, object: ObjectId, attribute: FeatureId, value: Datum) {
        let slot = self.value_slot(object, attribute);
        match self.values.list_mut(slot).filter(|_| self.open_checkpoints == 0) {
            Some(list) => list.push(value),
            None => self.set_list(object, attribute, [self.values.list(slot), &[value]].concat()),
        }
    }

    /// Appends `target` to one side of a reference and leaves the opposite side alone: for a reader, which sees both.
    pub fn push_one_side(&mut self, object: ObjectId, reference: FeatureId, target: ObjectId) {
        self.insert_one_side(object, reference, self.targets(object, reference).len(), target);
    }

    /// As [`push_one_side`](Model::push_one_side), at a position of the list.
    #[inline]
    pub fn insert_one_side(&mut self, object: ObjectId, reference: FeatureId, position: usize, target: ObjectId) {
        self.insert_link(object, reference, position, target);
        self.record(Change::Inserted { object, reference, position });
    }

    /// Links `object` to `target` as EMF does: a single-valued end drops what it had, and a contained object leaves
    /// its old container. The caller must not make an object contain itself.
    pub fn link(&mut self, object: ObjectId, reference: FeatureId, target: ObjectId) {
        let opposite = self.metamodel[reference].opposite;
        self.make_room(object, reference, target);
        if let Some(opposite) = opposite {
            self.make_room(target, opposite, object);
        }
        self.push_one_side(object, reference, target);
        if let Some(opposite) = opposite.filter(|&opposite| (target, opposite) != (object, reference)) {
            self.push_one_side(target, opposite, object);
        }
    }

    /// Removes a link, on both sides. An object that loses its container becomes a root.
    pub fn unlink(&mut self, object: ObjectId, reference: FeatureId, target: ObjectId) {
        self.pull_one_side(object, reference, target);
        if let Some(opposite) = self.metamodel[reference].opposite {
            self.pull_one_side(target, opposite, object);
        }
    }

    /// Deletes `object`, all that it contains, and every link to or from them.
    pub fn delete(&mut self, object: ObjectId) {
        let doomed = self.subtree(object);
        let mut sorted = doomed.clone();
        sorted.sort_unstable();
        for (source, reference, target) in self.one_way_links_to(&sorted) {
            self.unlink(source, reference, target);
        }
        self.remove(doomed);
    }

    /// As [`delete`](Model::delete), where it is known that only its container refers to any of the objects.
    pub(crate) fn discard(&mut self, object: ObjectId) {
        let mut doomed = self.subtree(object);
        // From the last, so that each leaves its extent and its list at the end.
        doomed.sort_unstable_by_key(|&object| std::cmp::Reverse(object));
        for &object in &doomed {
            if let Some((container, containment)) = self.container(object) {
                self.unlink(container, containment, object);
            }
        }
        self.remove(doomed);
    }

    fn remove(&mut self, doomed: Vec<ObjectId>) {
        let metamodel = self.metamodel.clone();
        for object in doomed {
            for &reference in &metamodel.layout(self.class_of(object)).references {
                self.clear(object, reference);
            }
            self.leave_extent(object);
            self.deleted.insert(object);
            self.record(Change::Deleted { object });
        }
    }

    /// Makes `object` an instance of `class`. It keeps the features that both classes have. Links that no longer fit
    /// are removed, and contents that have no place are deleted.
    pub fn retype(&mut self, object: ObjectId, class: ClassId) {
        let (metamodel, old) = (self.metamodel.clone(), self.shapes[object.index()]);
        let fits =
            |reference: FeatureId| metamodel[reference].ty.class().is_some_and(|ty| metamodel.conforms(class, ty));
        for (source, reference, _) in self.one_way_links_to(&[object]).into_iter().filter(|link| !fits(link.1)) {
            self.unlink(source, reference, object);
        }
        let layout = metamodel.layout(old.class);
        for &lost in layout.references.iter().filter(|&&reference| !metamodel.has_feature(class, reference)) {
            while let (true, Some(&part)) = (metamodel[lost].containment, self.targets(object, lost).last()) {
                self.delete(part);
            }
            self.clear(object, lost);
        }
        let shape = self.allocate(class);
        for &kept in layout.features.iter().filter(|&&feature| metamodel.has_feature(class, feature)) {
            let (from, to) = (metamodel.slot(old.class, kept), metamodel.slot(class, kept));
            if metamodel[kept].is_reference() {
                self.links.copy(old.links as usize + from, shape.links as usize + to);
            } else {
                self.values.slots[shape.values as usize + to] = self.values.slots[old.values as usize + from];
                if self.explicit.contains(&(old.values + from as u32)) {
                    self.explicit.insert(shape.values + to as u32);
                }
            }
        }
        self.reshape(object, shape);
        self.record(Change::Retyped { object, old });
    }

    /// Starts recording changes, so that they can be undone.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.open_checkpoints += 1;
        Checkpoint(self.journal.len())
    }

    /// Keeps the changes since `checkpoint`. An enclosing checkpoint can still undo them.
    pub fn commit(&mut self, _checkpoint: Checkpoint) {
        self.open_checkpoints -= 1;
        if self.open_checkpoints == 0 {
            self.journal.clear();
        }
    }

    /// Undoes the changes since `checkpoint`.
    pub fn rollback(&mut self, checkpoint: Checkpoint) {
        for index in (checkpoint.0..self.journal.len()).rev() {
            self.undo(self.journal[index]);
        }
        self.journal.truncate(checkpoint.0);
        self.open_checkpoints -= 1;
    }

    /// Runs `change`, and undoes it if it answers `false`. It gets the checkpoint from before it began.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Model, &Checkpoint) -> bool) -> bool {
        let checkpoint = self.checkpoint();
        let kept = change(self, &checkpoint);
        if kept {
            self.commit(checkpoint)
        } else {
            self.rollback(checkpoint)
        }
        kept
    }

    /// What changed since `checkpoint`, with repeats: a feature of an object, or (`None`) its class or its existence.
    pub fn changes_since(
        &self,
        checkpoint: &Checkpoint,
    ) -> impl Iterator<Item = (ObjectId, Option<FeatureId>)> + Clone {
        self.journal[checkpoint.0..].iter().map(|change| match *change {
            Change::Inserted { object, reference: feature, .. }
            | Change::Removed { object, reference: feature, .. }
            | Change::Assigned { object, attribute: feature, .. } => (object, Some(feature)),
            Change::Created { object } | Change::Deleted { object } | Change::Retyped { object, .. } => (object, None),
        })
    }

    fn undo(&mut self, change: Change) {
        match change {
            Change::Inserted { object, reference, position } => self.remove_link(object, reference, position),
            Change::Removed { object, reference, position, target } => {
                self.insert_link(object, reference, position, target)
            }
            Change::Assigned { object, attribute, old, made_explicit } => {
                let slot = self.value_slot(object, attribute);
                self.values.restore(slot, old);
                if made_explicit {
                    self.explicit.remove(&(slot as u32));
                }
            }
            Change::Created { object } => {
                self.leave_extent(object);
                self.release(self.shapes[object.index()]);
                self.shapes.pop();
                self.homes.pop();
                self.object_files.truncate(object.index());
            }
            Change::Deleted { object } => {
                self.deleted.remove(&object);
                self.enter_extent(object);
            }
            Change::Retyped { object, old } => {
                self.release(self.shapes[object.index()]);
                self.reshape(object, old);
            }
        }
    }

    fn record(&mut self, change: Change) {
        if self.open_checkpoints > 0 {
            self.journal.push(change);
        }
    }

    #[inline]
    fn assign(&mut self, object: ObjectId, attribute: FeatureId, packed: Slot) {
        let slot = self.value_slot(object, attribute);
        let old = std::mem::replace(&mut self.values.slots[slot], packed);
        let made_explicit = self.metamodel[attribute].unsettable && self.explicit.insert(slot as u32);
        self.record(Change::Assigned { object, attribute, old, made_explicit });
    }

    fn make_room(&mut self, object: ObjectId, reference: FeatureId, target: ObjectId) {
        if !self.metamodel[reference].is_many() {
            self.clear(object, reference);
        }
        if let Some((container, containment)) = self.container(target).filter(|_| self.metamodel[reference].containment)
        {
            self.unlink(container, containment, target);
        }
    }

    fn clear(&mut self, object: ObjectId, reference: FeatureId) {
        while let Some(&target) = self.targets(object, reference).last() {
            self.unlink(object, reference, target);
        }
    }

    fn pull_one_side(&mut self, object: ObjectId, reference: FeatureId, target: ObjectId) {
        if let Some(position) = self.targets(object, reference).iter().rposition(|&found| found == target) {
            self.remove_link(object, reference, position);
            self.record(Change::Removed { object, reference, position, target });
        }
    }

    #[inline]
    fn insert_link(&mut self, object: ObjectId, reference: FeatureId, position: usize, target: ObjectId) {
        self.links.insert(self.link_slot(object, reference), position, target);
        if self.metamodel[reference].containment {
            self.homes[target.index()].container = (object, reference);
        }
    }

    fn remove_link(&mut self, object: ObjectId, reference: FeatureId, position: usize) {
        let target = self.links.remove(self.link_slot(object, reference), position);
        if self.metamodel[reference].containment {
            self.homes[target.index()].container = NO_CONTAINER;
        }
    }

    /// The links into `targets` (ascending) that have no opposite to find them by.
    fn one_way_links_to(&self, targets: &[ObjectId]) -> Vec<(ObjectId, FeatureId, ObjectId)> {
        let mut found = Vec::new();
        for extent in self.extents.iter().filter(|extent| !extent.is_empty()) {
            for &reference in &self.metamodel.layout(self.class_of(extent[0])).references {
                let declared = &self.metamodel[reference];
                let may_hold = |ty: ClassId| targets.iter().any(|&target| self.is_kind_of(target, ty));
                if declared.opposite.is_none() && declared.ty.class().is_some_and(may_hold) {
                    for &source in extent {
                        let hits = self.targets(source, reference).iter().filter(|t| targets.binary_search(t).is_ok());
                        found.extend(hits.map(|&target| (source, reference, target)));
                    }
                }
            }
        }
        found
    }

    fn allocate(&mut self, class: ClassId) -> Shape {
        let Model { metamodel, strings, values, defaults, links, extents, .. } = self;
        let layout = metamodel.layout(class);
        let defaults = defaults.entry(class).or_insert_with(|| {
            extents.resize_with(extents.len().max(class.index() + 1), Vec::new);
            let default =
                |&attribute: &FeatureId| values.pack(metamodel[attribute].default.map(|text| strings.intern(text)));
            layout.attributes.iter().map(default).collect()
        });
        let shape =
            Shape { class, links: links.grow(layout.references.len()) as u32, values: values.slots.len() as u32 };
        values.slots.extend_from_slice(defaults);
        shape
    }

    /// Frees the slots that were allocated last.
    fn release(&mut self, shape: Shape) {
        for slot in shape.values..self.values.slots.len() as u32 {
            self.explicit.remove(&slot);
        }
        self.links.truncate(shape.links as usize);
        self.values.slots.truncate(shape.values as usize);
    }

    fn reshape(&mut self, object: ObjectId, shape: Shape) {
        self.leave_extent(object);
        self.shapes[object.index()] = shape;
        self.enter_extent(object);
    }

    fn enter_extent(&mut self, object: ObjectId) {
        let extent = &mut self.extents[self.shapes[object.index()].class.index()];
        extent.insert(extent.partition_point(|&other| other < object), object);
    }

    fn leave_extent(&mut self, object: ObjectId) {
        let extent = &mut self.extents[self.shapes[object.index()].class.index()];
        extent.remove(extent.partition_point(|&other| other < object));
    }
}
