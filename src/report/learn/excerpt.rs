//! A small part of a large model. Deleting an object costs time in the size of the model, so this copies what stays.

use rustc_hash::FxHashMap;

use crate::model::{Model, ObjectId};

/// An object is tried for removal with at least a part in this many of the others.
const FINEST: usize = 32;

/// A copy of `model` that has `anchor`, as its first object, and few others, and of which `wanted` holds. It may break
/// multiplicities. Where `wanted` needs many objects, it has more than `enough`.
pub fn excerpt(model: &Model, anchor: ObjectId, enough: usize, wanted: impl Fn(&Model) -> bool) -> Model {
    let mut others: Vec<_> = model.objects().filter(|&object| object != anchor).collect();
    let mut parts = 2;
    while others.len() > enough && parts <= FINEST {
        let size = others.len().div_ceil(parts);
        let without = |start: usize| [&others[..start], &others[(start + size).min(others.len())..]].concat();
        match (0..others.len()).step_by(size).map(without).find(|rest| wanted(&copy(model, anchor, rest))) {
            Some(rest) => (others, parts) = (rest, (parts - 1).max(2)),
            None => parts *= 2,
        }
    }
    copy(model, anchor, &others)
}

fn copy(model: &Model, anchor: ObjectId, others: &[ObjectId]) -> Model {
    let (metamodel, mut copy) = (model.metamodel(), Model::new(model.metamodel().clone(), model.path()));
    let originals = || [&anchor].into_iter().chain(others).copied();
    let twins: FxHashMap<_, _> = originals().map(|object| (object, copy.create(model.class_of(object)))).collect();
    for (object, twin) in originals().map(|object| (object, twins[&object])) {
        let layout = metamodel.layout(model.class_of(object));
        for &attribute in layout
            .attributes
            .iter()
            .filter(|&&attribute| !metamodel[attribute].unsettable || model.count(object, attribute) > 0)
        {
            let mut moved = |value| copy.intern(&model.resolve(value));
            if metamodel[attribute].is_many() {
                let values = model.values(object, attribute).iter().copied().map(moved).collect();
                copy.set_list(twin, attribute, values);
            } else {
                let value = moved(model.value(object, attribute));
                copy.set(twin, attribute, value);
            }
        }
        for &reference in &layout.references {
            let targets = model.targets(object, reference).iter().filter_map(|target| twins.get(target));
            targets.for_each(|&target| copy.push_one_side(twin, reference, target));
        }
    }
    copy
}
