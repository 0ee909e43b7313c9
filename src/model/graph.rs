//! A model, and reading it.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::Change;
use super::links::Links;
use super::origin::Origin;
use super::values::{Slot, Values};
use super::{Datum, StrId, Strings};
use crate::diagnostic::{Place, Position};
use crate::ecore::{ClassId, FeatureId, Metamodel, Scalar};
use crate::id::id;

id!(/** An object of one model. */ ObjectId);
id!(/** One of the files that a model was read from. */ FileId);

impl FileId {
    /// The model's own file. The others are those that it reaches.
    pub const OWN: FileId = FileId(0);
}

/// What is read on every step of a navigation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) class: ClassId,
    pub(super) links: u32,
    pub(super) values: u32,
}

/// What a root has for a container. An `Option` would add four bytes to every object.
pub(super) const NO_CONTAINER: (ObjectId, FeatureId) = (ObjectId(u32::MAX), FeatureId(0));

#[derive(Clone, Copy, Debug)]
pub(super) struct Home {
    pub(super) container: (ObjectId, FeatureId),
    pub(super) position: Position,
}

/// The objects of one file and of the files that it reaches: the scope of `allInstances()`.
///
/// Objects are numbered in the order of their creation, which for a file is the order of its start tags. A deleted
/// object keeps its number.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) metamodel: Arc<Metamodel>,
    pub(super) files: Vec<Arc<Path>>,
    pub(super) origin: Origin,
    pub(super) shapes: Vec<Shape>,
    pub(super) homes: Vec<Home>,
    /// The file of each object, as far as the last that is not in the model's own.
    pub(super) object_files: Vec<FileId>,
    pub(super) deleted: FxHashSet<ObjectId>,
    /// The direct instances of each class, ascending.
    pub(super) extents: Vec<Vec<ObjectId>>,
    pub(super) links: Links,
    pub(super) values: Values,
    pub(super) strings: Strings,
    /// The attribute slots of a new object, for the classes in use.
    pub(super) defaults: FxHashMap<ClassId, Vec<Slot>>,
    /// The slots of unsettable attributes that were set.
    pub(super) explicit: FxHashSet<u32>,
    /// What was done since the outermost open checkpoint.
    pub(super) journal: Vec<Change>,
    pub(super) open_checkpoints: u32,
}

impl Model {
    /// An empty model whose own file is `path`.
    pub fn new(metamodel: Arc<Metamodel>, path: impl AsRef<Path>) -> Model {
        Model {
            metamodel,
            files: vec![path.as_ref().into()],
            origin: Origin::default(),
            shapes: Vec::new(),
            homes: Vec::new(),
            object_files: Vec::new(),
            deleted: FxHashSet::default(),
            extents: Vec::new(),
            links: Links::default(),
            values: Values::default(),
            strings: Strings::default(),
            defaults: FxHashMap::default(),
            explicit: FxHashSet::default(),
            journal: Vec::new(),
            open_checkpoints: 0,
        }
    }

    /// The metamodel.
    #[inline]
    pub fn metamodel(&self) -> &Arc<Metamodel> {
        &self.metamodel
    }

    /// Moves to `grown`, which must be this model's metamodel with more packages.
    pub fn rebind(&mut self, grown: Arc<Metamodel>) {
        self.metamodel = grown;
    }

    /// Adds a file that the model reaches. Its objects must be the next to be created.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> FileId {
        self.files.push(path.as_ref().into());
        self.origin.first_objects.push(self.shapes.len());
        FileId::new(self.files.len() - 1)
    }

    /// The paths of the model's files, by [`FileId`].
    pub fn files(&self) -> &[Arc<Path>] {
        &self.files
    }

    /// The path of the model's own file.
    pub fn path(&self) -> &Path {
        &self.files[FileId::OWN.index()]
    }

    /// One more than the greatest object number: the length of a table by object.
    pub fn id_limit(&self) -> usize {
        self.shapes.len()
    }

    /// The number of objects, in all files.
    pub fn object_count(&self) -> usize {
        self.shapes.len() - self.deleted.len()
    }

    /// Every object, ascending.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + Clone {
        (0..self.shapes.len()).map(ObjectId::new).filter(|&object| self.exists(object))
    }

    /// The objects of the model's own file, ascending.
    pub fn own_objects(&self) -> impl Iterator<Item = ObjectId> + Clone {
        self.objects().filter(|&object| self.is_own(object))
    }

    /// The objects of `file`, ascending.
    pub fn objects_of(&self, file: FileId) -> impl Iterator<Item = ObjectId> + Clone {
        let bound = |index: usize| self.origin.first_objects.get(index).map_or(self.shapes.len(), |&first| first);
        let span = file.index().checked_sub(1).map_or(0..self.shapes.len(), |index| bound(index)..bound(index + 1));
        span.map(ObjectId::new).filter(move |&object| self.exists(object) && self.file_of(object) == file)
    }

    /// The objects of `file` that nothing in that file contains.
    pub fn roots(&self, file: FileId) -> impl Iterator<Item = ObjectId> + Clone {
        self.objects_of(file).filter(|&object| self.container_in_file(object).is_none())
    }

    /// As [`container`](Model::container), unless the container is in another file.
    pub fn container_in_file(&self, object: ObjectId) -> Option<(ObjectId, FeatureId)> {
        self.container(object).filter(|&(container, _)| self.file_of(container) == self.file_of(object))
    }

    /// Whether `object` is in the model and has not been deleted.
    #[inline]
    pub fn exists(&self, object: ObjectId) -> bool {
        object.index() < self.shapes.len() && (self.deleted.is_empty() || !self.deleted.contains(&object))
    }

    /// The objects whose class is exactly `class`, ascending.
    #[inline]
    pub fn extent(&self, class: ClassId) -> &[ObjectId] {
        self.extents.get(class.index()).map_or(&[], Vec::as_slice)
    }

    /// The objects of `class` and its subclasses, class by class.
    pub fn instances(&self, class: ClassId) -> impl Iterator<Item = ObjectId> + Clone {
        self.metamodel.layout(class).descendants.iter().flat_map(|&class| self.extent(class)).copied()
    }

    /// The class of `object`.
    #[inline]
    pub fn class_of(&self, object: ObjectId) -> ClassId {
        self.shapes[object.index()].class
    }

    /// Whether `object` is an instance of `class` or of a subclass.
    #[inline]
    pub fn is_kind_of(&self, object: ObjectId, class: ClassId) -> bool {
        self.metamodel.conforms(self.class_of(object), class)
    }

    /// The file that holds `object`.
    #[inline]
    pub fn file_of(&self, object: ObjectId) -> FileId {
        self.object_files.get(object.index()).copied().unwrap_or(FileId::OWN)
    }

    /// Whether `object` is in the model's own file.
    #[inline]
    pub fn is_own(&self, object: ObjectId) -> bool {
        self.files.len() == 1 || self.file_of(object) == FileId::OWN
    }

    /// Where `object` starts in its file.
    pub fn place(&self, object: ObjectId) -> Place {
        Place { path: self.files[self.file_of(object).index()].clone(), position: self.position(object) }
    }

    /// The line and column at which `object` starts.
    pub fn position(&self, object: ObjectId) -> Position {
        self.homes[object.index()].position
    }

    /// The object that contains `object`, and the reference by which it does.
    #[inline]
    pub fn container(&self, object: ObjectId) -> Option<(ObjectId, FeatureId)> {
        Some(self.homes[object.index()].container).filter(|container| container.0 != NO_CONTAINER.0)
    }

    /// `object`, its container, and so on up to a root.
    pub fn ancestry(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(object), |&object| Some(self.container(object)?.0))
    }

    /// The objects that `object` contains directly.
    pub fn contents(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        let references = &self.metamodel.layout(self.class_of(object)).references;
        let containments = references.iter().filter(|&&reference| self.metamodel[reference].containment);
        containments.flat_map(move |&containment| self.targets(object, containment)).copied()
    }

    /// `object` and all that it contains, each container before its contents.
    pub fn subtree(&self, object: ObjectId) -> Vec<ObjectId> {
        let (mut found, mut next) = (vec![object], 0);
        while let Some(&container) = found.get(next) {
            found.extend(self.contents(container));
            next += 1;
        }
        found
    }

    /// The targets of a reference, single or many-valued, that the class of `object` has.
    #[inline]
    pub fn targets(&self, object: ObjectId, reference: FeatureId) -> &[ObjectId] {
        self.links.get(self.link_slot(object, reference))
    }

    /// The value of a single-valued attribute that the class of `object` has.
    #[inline]
    pub fn value(&self, object: ObjectId, attribute: FeatureId) -> Datum {
        self.values.get(self.value_slot(object, attribute))
    }

    /// The values of a many-valued attribute that the class of `object` has.
    #[inline]
    pub fn values(&self, object: ObjectId, attribute: FeatureId) -> &[Datum] {
        self.values.list(self.value_slot(object, attribute))
    }

    /// As [`targets`](Model::targets), given the reference's [`slot`](Metamodel::slot) in the class of `object`.
    #[inline(always)]
    pub(crate) fn targets_at(&self, object: ObjectId, slot: usize) -> &[ObjectId] {
        self.links.get(self.shapes[object.index()].links as usize + slot)
    }

    /// As [`value`](Model::value), given the attribute's slot.
    #[inline(always)]
    pub(crate) fn value_at(&self, object: ObjectId, slot: usize) -> Datum {
        self.values.get(self.shapes[object.index()].values as usize + slot)
    }

    /// As [`values`](Model::values), given the attribute's slot.
    pub(crate) fn values_at(&self, object: ObjectId, slot: usize) -> &[Datum] {
        self.values.list(self.shapes[object.index()].values as usize + slot)
    }

    /// How many values a feature has, as EMF counts them against its bounds: an unsettable attribute has one exactly
    /// when it was set.
    pub fn count(&self, object: ObjectId, feature: FeatureId) -> usize {
        let declared = &self.metamodel[feature];
        if declared.is_reference() {
            self.targets(object, feature).len()
        } else if declared.is_many() {
            self.values(object, feature).len()
        } else if declared.unsettable {
            self.explicit.contains(&(self.value_slot(object, feature) as u32)).into()
        } else {
            (!self.value(object, feature).is_null()).into()
        }
    }

    /// Whether a single-valued attribute is set, as EMF sees it: to other than its default, or at all if it is
    /// unsettable.
    pub fn is_set(&self, object: ObjectId, attribute: FeatureId) -> bool {
        let declared = &self.metamodel[attribute];
        self.resolve(self.value(object, attribute)) != declared.default.map(|text| &**text)
            || declared.unsettable && self.count(object, attribute) == 1
    }

    /// The model's strings.
    #[inline]
    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    /// The text behind an id.
    #[inline]
    pub fn text(&self, id: StrId) -> &str {
        self.strings.get(id)
    }

    /// A value of this model, in a form that can be compared with those of another.
    #[inline]
    pub fn resolve(&self, value: Datum) -> Scalar<&str> {
        value.map(|&text| self.text(text))
    }

    /// The id of `text`, which is added to the model's strings if it is new.
    pub fn intern_text(&mut self, text: &str) -> StrId {
        self.strings.intern(text)
    }

    /// A value from elsewhere, as a value of this model.
    pub fn intern(&mut self, value: &Scalar<impl AsRef<str>>) -> Datum {
        value.map(|text| self.strings.intern(text.as_ref()))
    }

    #[inline]
    pub(super) fn link_slot(&self, object: ObjectId, reference: FeatureId) -> usize {
        let shape = &self.shapes[object.index()];
        debug_assert!(self.metamodel.has_feature(shape.class, reference) && self.metamodel[reference].is_reference());
        shape.links as usize + self.metamodel.slot(shape.class, reference)
    }

    #[inline]
    pub(super) fn value_slot(&self, object: ObjectId, attribute: FeatureId) -> usize {
        let shape = &self.shapes[object.index()];
        debug_assert!(self.metamodel.has_feature(shape.class, attribute) && !self.metamodel[attribute].is_reference());
        shape.values as usize + self.metamodel.slot(shape.class, attribute)
    }
}
