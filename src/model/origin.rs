//! What a file says of its objects besides the values of their features.

use rustc_hash::FxHashMap;

use super::{FileId, Model, ObjectId, StrId};
use crate::ecore::FeatureId;

#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    /// For each file but the model's own, the number of its first object.
    pub(super) first_objects: Vec<usize>,
    built_in: Vec<FileId>,
    /// By object, as far as the last that has one.
    pub(super) xmi_ids: Vec<Option<StrId>>,
    /// The places, among the roots of a file, of those that were passed over.
    skipped_roots: Vec<(FileId, usize)>,
    entries: FxHashMap<ObjectId, Vec<Entry>>,
}

/// An entry of a feature map, as the file had it. Edits do not keep entries up to date.
#[derive(Clone, Copy, Debug)]
struct Entry {
    map: FeatureId,
    name: StrId,
    value: EntryValue,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MapValue<'m> {
    Text(&'m str),
    Object(ObjectId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EntryValue {
    Text(StrId),
    /// The next target of this reference.
    Target(FeatureId),
}

impl Model {
    /// The `xmi:id` of `object`.
    pub fn xmi_id(&self, object: ObjectId) -> Option<&str> {
        self.origin.xmi_ids.get(object.index())?.map(|id| self.text(id))
    }

    pub(crate) fn set_xmi_id(&mut self, object: ObjectId, id: &str) {
        let ids = &mut self.origin.xmi_ids;
        ids.resize(ids.len().max(object.index() + 1), None);
        ids[object.index()] = Some(self.strings.intern(id));
    }

    /// The roots of `file` as a URI fragment counts them: with a gap for each that was passed over.
    pub(crate) fn numbered_roots(&self, file: FileId) -> Vec<Option<ObjectId>> {
        let mut roots: Vec<_> = self.roots(file).map(Some).collect();
        for &(_, place) in self.origin.skipped_roots.iter().filter(|skipped| skipped.0 == file) {
            roots.insert(place.min(roots.len()), None);
        }
        roots
    }

    pub(crate) fn skip_root(&mut self, file: FileId, place: usize) {
        self.origin.skipped_roots.push((file, place));
    }

    /// The names and values in a feature map of `object`, in the file's order.
    pub(crate) fn map_entries(&self, object: ObjectId, map: FeatureId) -> impl Iterator<Item = (&str, MapValue<'_>)> {
        let mut taken = FxHashMap::<FeatureId, usize>::default();
        let entries = self.origin.entries.get(&object).into_iter().flatten().filter(move |entry| entry.map == map);
        entries.filter_map(move |entry| {
            let value = match entry.value {
                EntryValue::Text(text) => MapValue::Text(self.text(text)),
                EntryValue::Target(reference) => {
                    let count = taken.entry(reference).and_modify(|count| *count += 1).or_default();
                    MapValue::Object(*self.targets(object, reference).get(*count)?)
                }
            };
            Some((self.text(entry.name), value))
        })
    }

    pub(crate) fn add_entry(&mut self, object: ObjectId, map: FeatureId, name: &str, value: EntryValue) {
        let name = self.strings.intern(name);
        self.origin.entries.entry(object).or_default().push(Entry { map, name, value });
    }

    /// Whether `object` is an element of a built-in package, such as `EString`. Those are in no extent.
    pub fn is_built_in(&self, object: ObjectId) -> bool {
        self.origin.built_in.contains(&self.file_of(object))
    }

    pub(crate) fn mark_last_file_built_in(&mut self) {
        self.origin.built_in.push(FileId::new(self.files.len() - 1));
        let first = self.origin.first_objects.last().map_or(0, |&first| first);
        for extent in &mut self.extents {
            extent.truncate(extent.partition_point(|object| object.index() < first));
        }
    }
}
