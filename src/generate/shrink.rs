//! Making a model smaller while it stays of interest.

use super::{Editor, Pool, Site};
use crate::ecore::FeatureId;
use crate::model::{Checkpoint, FileId, Model, ObjectId};

/// Removes objects and links from the model's own file for as long as `wanted` holds of what is left. No further
/// multiplicity is broken, a root stays, and the objects that are left keep their ids.
pub fn shrink(model: &mut Model, mut wanted: impl FnMut(&Model) -> bool) {
    let editor = Editor::new(model.metamodel().clone(), Pool::default());
    // Large bites first, so that a large model costs few trials.
    let mut bite = model.object_count().div_ceil(2);
    while bite > 0 {
        let shrunk = remove_objects(model, bite, &mut wanted);
        if bite > 1 || !(remove_links(&editor, model, &mut wanted) || shrunk) {
            bite = (bite / 2).min(model.object_count());
        }
    }
}

fn remove_objects(model: &mut Model, bite: usize, wanted: &mut impl FnMut(&Model) -> bool) -> bool {
    let objects: Vec<_> = model.own_objects().collect();
    let mut shrunk = false;
    for doomed in objects.rchunks(bite) {
        shrunk |= model.attempt(|model, _| {
            let before = model.object_count();
            for &object in doomed {
                model.attempt(|model, _| model.exists(object) && delete_with_dependents(model, object));
            }
            model.object_count() < before && wanted(model)
        });
    }
    shrunk
}

fn remove_links(editor: &Editor, model: &mut Model, wanted: &mut impl FnMut(&Model) -> bool) -> bool {
    let mut shrunk = false;
    for site in editor.sites(model) {
        if let Site::Link { object, reference, target } = site
            && !model.metamodel()[reference].containment
        {
            shrunk |= model.attempt(|model, checkpoint| {
                model.unlink(object, reference, target);
                deprived(model, checkpoint).is_empty() && wanted(model)
            });
        }
    }
    shrunk
}

/// Deletes `object`, and in turn each object that then lacks a link which it requires. It fails, with the model half
/// changed, if that would take the last root or an object of another file.
pub(super) fn delete_with_dependents(model: &mut Model, object: ObjectId) -> bool {
    let mut doomed = vec![object];
    while let Some(object) = doomed.pop() {
        if !model.exists(object) {
            continue;
        }
        if !model.is_own(object) || model.container(object).is_none() && model.roots(FileId::OWN).nth(1).is_none() {
            return false;
        }
        let checkpoint = model.checkpoint();
        model.delete(object);
        doomed.extend(deprived(model, &checkpoint).into_iter().map(|(object, _)| object));
        model.commit(checkpoint);
    }
    true
}

/// The references that changed since `checkpoint` and now have too few targets.
pub(super) fn deprived(model: &Model, checkpoint: &Checkpoint) -> Vec<(ObjectId, FeatureId)> {
    let metamodel = model.metamodel();
    let lacks = |&(object, feature): &(ObjectId, FeatureId)| {
        let lower = metamodel[feature].multiplicity.lower as usize;
        lower > 0
            && model.exists(object)
            && metamodel.has_feature(model.class_of(object), feature)
            && model.count(object, feature) < lower
    };
    model.changes_since(checkpoint).filter_map(|(object, feature)| Some((object, feature?))).filter(lacks).collect()
}
