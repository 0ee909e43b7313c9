//! Objects by their `xmi:id` or their ID attribute.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{FileId, Model, ObjectId};

/// The two ways in which an object can have an id, in the order in which EMF tries them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum IdKind {
    Xmi,
    Attribute,
}

impl IdKind {
    pub(super) const ALL: [IdKind; 2] = [IdKind::Xmi, IdKind::Attribute];

    /// An ID attribute that has its default value gives no id.
    #[inline]
    pub(super) fn of(self, model: &Model, object: ObjectId) -> Option<Cow<'_, str>> {
        if self == IdKind::Xmi {
            return model.xmi_id(object).map(Cow::Borrowed);
        }
        let meta = model.metamodel();
        let attribute = meta.layout(model.class_of(object)).id_attribute?;
        let value = model.resolve(model.value(object, attribute));
        (!value.is_null() && model.is_set(object, attribute))
            .then(|| Some(meta.print_value(meta[attribute].ty.data_type()?, value)))?
    }
}

/// The ids of one kind in one file. It keeps no copy of them.
#[derive(Clone, Debug)]
pub(super) struct Ids {
    kind: IdKind,
    first: HashTable<ObjectId>,
    /// For the first object with an id, the later ones with the same, ascending.
    repeats: FxHashMap<ObjectId, Vec<ObjectId>>,
}

impl Ids {
    pub(super) fn new(model: &Model, file: FileId, kind: IdKind) -> Ids {
        let identified = model.objects_of(file).filter_map(|object| Some((object, kind.of(model, object)?)));
        let mut ids =
            Ids { kind, first: HashTable::with_capacity(identified.clone().count()), repeats: FxHashMap::default() };
        for (object, id) in identified {
            let rehash = |&other: &ObjectId| hash(&kind.of(model, other).unwrap_or_default());
            match ids.first.entry(hash(&id), |&other| kind.of(model, other).as_ref() == Some(&id), rehash) {
                Entry::Occupied(first) => ids.repeats.entry(*first.get()).or_default().push(object),
                Entry::Vacant(free) => drop(free.insert(object)),
            }
        }
        ids
    }

    /// Of objects with one ID attribute, EMF finds the first. Of those with one `xmi:id`, it finds the latest that it
    /// has read when it meets the reference in `from`, or else the last.
    pub(super) fn find(&self, model: &Model, id: &str, from: Option<ObjectId>) -> Option<ObjectId> {
        let first = *self.first.find(hash(id), |&object| self.kind.of(model, object).as_deref() == Some(id))?;
        let Some(later) = self.repeats.get(&first).filter(|_| self.kind == IdKind::Xmi) else { return Some(first) };
        match from.filter(|&from| from >= first && model.file_of(from) == model.file_of(first)) {
            Some(from) => later[..later.partition_point(|&object| object <= from)].last().copied().or(Some(first)),
            None => later.last().copied(),
        }
    }
}

fn hash(id: &str) -> u64 {
    FxBuildHasher.hash_one(id)
}

/// An object whose id an earlier one has too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DuplicateId {
    /// The id.
    pub id: String,
    /// The first object that has it.
    pub first: ObjectId,
    /// The later object.
    pub object: ObjectId,
}

/// The objects of the model's own file that repeat an `xmi:id` or the value of an ID attribute, ascending.
pub fn duplicate_ids(model: &Model) -> Vec<DuplicateId> {
    let mut found = Vec::new();
    for kind in IdKind::ALL {
        for (first, later) in Ids::new(model, FileId::OWN, kind).repeats {
            let id = kind.of(model, first).unwrap_or_default();
            found.extend(later.into_iter().map(|object| DuplicateId { id: id.to_string(), first, object }));
        }
    }
    found.sort_by_key(|duplicate| duplicate.object);
    found.dedup_by_key(|duplicate| duplicate.object);
    found
}
