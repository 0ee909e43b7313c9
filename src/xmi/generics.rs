//! Erasure: `eType`, `eSuperTypes` and `eExceptions` from their generic forms, as EMF keeps them in step.

use crate::ecore::{FeatureId, vocabulary};
use crate::model::{FileId, Model, ObjectId};

/// Type parameters may be bounded by each other, even in a circle.
const MAX_BOUNDS: usize = 64;

/// Each generic feature, with the plain one that follows from it.
fn pairs() -> [(FeatureId, FeatureId); 3] {
    let ecore = vocabulary();
    [
        (ecore.generic_type, ecore.ty),
        (ecore.generic_supertypes, ecore.supertypes),
        (ecore.generic_exceptions, ecore.exceptions),
    ]
}

/// Whether `feature` only repeats its twin. EMF states the generic one if a type has arguments or is a parameter, and
/// otherwise the plain one.
pub(super) fn is_redundant(model: &Model, object: ObjectId, feature: FeatureId) -> bool {
    let Some((generic, plain)) = pairs().into_iter().find(|pair| pair.0 == feature || pair.1 == feature) else {
        return false;
    };
    let needs = [vocabulary().type_arguments, vocabulary().type_parameter];
    let is_generic = |&ty: &ObjectId| needs.iter().any(|&part| !model.targets(ty, part).is_empty());
    model.targets(object, generic).iter().any(is_generic) == (feature == plain)
}

/// Fills in the plain features in `files`. A type that erases to `EObject` or `EJavaObject` is left out.
pub(super) fn erase(model: &mut Model, files: &[FileId]) {
    let meta = model.metamodel().clone();
    let generics =
        model.extent(vocabulary().e_generic_type).iter().filter(|&&generic| files.contains(&model.file_of(generic)));
    let uses = generics.filter_map(|&generic| {
        let (holder, feature) = model.container(generic)?;
        let plain = pairs().into_iter().find(|pair| pair.0 == feature)?.1;
        let erased = erasure(model, generic)
            .filter(|&erased| meta[plain].ty.class().is_some_and(|ty| model.is_kind_of(erased, ty)))?;
        (!model.targets(holder, plain).contains(&erased)).then_some((holder, plain, erased))
    });
    for (holder, plain, erased) in uses.collect::<Vec<_>>() {
        model.link(holder, plain, erased);
    }
}

fn erasure(model: &Model, generic: ObjectId) -> Option<ObjectId> {
    let ecore = vocabulary();
    let first = |object, feature| model.targets(object, feature).first().copied();
    let bounds =
        std::iter::successors(Some(generic), |&generic| first(first(generic, ecore.type_parameter)?, ecore.bounds));
    bounds.take(MAX_BOUNDS).find_map(|generic| first(generic, ecore.classifier))
}
