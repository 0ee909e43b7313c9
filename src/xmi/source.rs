//! A loaded metamodel as it is written.

use rustc_hash::FxHashSet;

use crate::ecore::ClassId;
use crate::model::{FileId, Model, ObjectId};

/// The file of a loaded metamodel, as objects of Ecore.
#[derive(Clone, Copy, Debug)]
pub struct Source<'l> {
    /// Holds this file among others.
    pub model: &'l Model,
    /// The file.
    pub file: FileId,
    /// The objects with a reference to something that was not found.
    pub dangling: &'l FxHashSet<ObjectId>,
}

impl<'l> Source<'l> {
    /// The objects of the file that are a kind of `class`.
    pub fn instances(self, class: ClassId) -> impl Iterator<Item = ObjectId> + use<'l> {
        self.model.instances(class).filter(move |&object| self.model.file_of(object) == self.file)
    }
}
