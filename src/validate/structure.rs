//! What EMF's validator demands of every model: multiplicities, unique ids and unique keys.

use rustc_hash::FxHashMap;

use super::name::{describe_fully, quoted};
use super::{Cause, Fault, Title};
use crate::ecore::{FeatureId, Metamodel};
use crate::model::{Model, ObjectId};
use crate::ocl::Value;
use crate::phrase::list;
use crate::xmi;

/// The faults in the structure of the model's own file, by object.
///
/// A derived or transient feature is not checked, unless it is the opposite of a stored reference.
pub fn structure(model: &Model) -> Vec<Fault> {
    let metamodel = model.metamodel();
    let mut faults = Vec::new();
    for class in metamodel.classes().filter(|&class| !model.extent(class).is_empty()) {
        let objects = model.extent(class).iter().copied().filter(|&object| model.is_own(object));
        for &feature in metamodel.layout(class).features.iter().filter(|&&feature| is_stored(metamodel, feature)) {
            let declared = &metamodel[feature];
            let bounds = declared.multiplicity;
            if bounds.lower > 0 || bounds.upper.is_some_and(|upper| upper > 1) {
                let outside = objects.clone().filter(|&object| !is_within_bounds(model, object, feature));
                faults.extend(outside.map(|object| Fault { object, cause: Cause::Multiplicity(feature) }));
            }
            if declared.is_many() && !declared.keys.is_empty() {
                faults.extend(objects.clone().flat_map(|object| duplicate_keys(model, object, feature)));
            }
        }
    }
    let duplicates = xmi::duplicate_ids(model).into_iter().filter(|duplicate| model.is_own(duplicate.object));
    faults.extend(duplicates.map(|xmi::DuplicateId { id, first, object }| Fault {
        object,
        cause: Cause::DuplicateId { id: id.into(), first },
    }));
    faults.sort_by_key(|fault| fault.object);
    faults
}

fn is_stored(metamodel: &Metamodel, feature: FeatureId) -> bool {
    let is_written = |feature: FeatureId| !metamodel[feature].derived && !metamodel[feature].transient;
    is_written(feature) || metamodel[feature].opposite.is_some_and(is_written)
}

fn is_within_bounds(model: &Model, object: ObjectId, feature: FeatureId) -> bool {
    let (bounds, count) = (model.metamodel()[feature].multiplicity, model.count(object, feature));
    // Of a single value EMF only asks that it is there, whatever the numbers say.
    if bounds.is_many() { bounds.admits(count) } else { count > 0 }
}

fn duplicate_keys(model: &Model, object: ObjectId, reference: FeatureId) -> impl Iterator<Item = Fault> {
    let (metamodel, mut seen) = (model.metamodel(), FxHashMap::default());
    model.targets(object, reference).iter().filter_map(move |&target| {
        let mut key = Vec::new();
        for &attribute in &metamodel[reference].keys {
            metamodel.has_feature(model.class_of(target), attribute).then_some(())?;
            let values =
                std::iter::once(model.value(target, attribute)).chain(model.values(target, attribute).to_vec());
            key.extend(values.map(|value| Value::from(model.resolve(value))));
        }
        let targets = [seen.insert(key, target)?, target];
        Some(Fault { object, cause: Cause::DuplicateKey { reference, targets } })
    })
}

/// The titles of the three checks.
pub(super) struct Titles([Title; 3]);

impl Titles {
    pub fn new() -> Titles {
        Titles([
            Title::of_structure("Multiplicity", "Each feature has as many values as its bounds allow."),
            Title::of_structure("UniqueID", "No two objects of a file have the same id."),
            Title::of_structure("UniqueKey", "The targets of a reference differ in its keys."),
        ])
    }

    pub fn of(&self, cause: &Cause) -> &Title {
        match cause {
            Cause::DuplicateId { .. } => &self.0[1],
            Cause::DuplicateKey { .. } => &self.0[2],
            _ => &self.0[0],
        }
    }
}

pub(super) fn word_multiplicity(model: &Model, object: ObjectId, feature: FeatureId) -> String {
    let declared = &model.metamodel()[feature];
    let (name, bounds, count) = (&declared.name, declared.multiplicity, model.count(object, feature));
    match bounds.upper {
        _ if !bounds.is_many() => format!("lacks the required `{name}`"),
        Some(upper) if count > upper as usize => format!("has {count} in `{name}`, which takes at most {upper}"),
        _ => format!("has {count} in `{name}`, which needs at least {}", bounds.lower),
    }
}

pub(super) fn word_id(model: &Model, id: &str, first: ObjectId) -> String {
    format!("repeats the id {} of {}", quoted(id), describe_fully(model, first))
}

pub(super) fn word_key(model: &Model, reference: FeatureId, targets: [ObjectId; 2]) -> String {
    let metamodel = model.metamodel();
    let keys: Vec<_> = metamodel[reference].keys.iter().map(|&key| format!("`{}`", metamodel[key].name)).collect();
    let [first, second] = targets.map(|target| describe_fully(model, target));
    format!("has {first} and {second} in `{}`, with the same {}", metamodel[reference].name, list(&keys, "and"))
}
