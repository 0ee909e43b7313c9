//! What EMF's validator demands of every model: multiplicities, unique ids and unique keys.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::name::{describe_fully, quoted};
use super::{Cause, Fault, Title};
use crate::ecore::{ClassId, FeatureId, Metamodel, Multiplicity};
use crate::model::{Model, ObjectId};
use crate::ocl::{Compiled, Environment, Evaluator, Expr, Value};
use crate::phrase::list;
use crate::xmi;

/// The faults in what the model's own file stores, by object.
pub fn structure(model: &Model) -> Vec<Fault> {
    let mut faults: Vec<_> = stored(model).flat_map(|(class, feature)| out_of_bounds(model, class, feature)).collect();
    for (class, feature) in stored(model) {
        let keys = keys(model.metamodel(), feature);
        if !keys.is_empty() {
            faults.extend(own_objects(model, class).flat_map(|object| duplicate_keys(model, object, feature, &keys)));
        }
    }
    for xmi::DuplicateId { id, first, object } in xmi::duplicate_ids(model) {
        faults.push(Fault { object, cause: Cause::DuplicateId { id: id.into(), first } });
    }
    faults.sort_by_key(|fault| fault.object);
    faults
}

/// The stored features of which some object of the model's own file has too few values, or too many.
pub(crate) fn broken_bounds(model: &Model) -> BTreeSet<FeatureId> {
    let is_broken = |&(class, feature): &_| out_of_bounds(model, class, feature).next().is_some();
    stored(model).filter(is_broken).map(|(_, feature)| feature).collect()
}

/// Each class that the model uses, with each of its stored features.
fn stored(model: &Model) -> impl Iterator<Item = (ClassId, FeatureId)> {
    let metamodel = model.metamodel();
    let used = metamodel.classes().filter(|&class| !model.extent(class).is_empty());
    let features = used.flat_map(|class| metamodel.layout(class).features.iter().map(move |&feature| (class, feature)));
    features.filter(|&(_, feature)| metamodel.is_stored(feature))
}

fn own_objects(model: &Model, class: ClassId) -> impl Iterator<Item = ObjectId> {
    model.extent(class).iter().copied().filter(|&object| model.is_own(object))
}

fn out_of_bounds(model: &Model, class: ClassId, feature: FeatureId) -> impl Iterator<Item = Fault> {
    let objects = can_be_broken(model.metamodel()[feature].multiplicity).then(|| own_objects(model, class));
    let check = move |object| bounds(model.metamodel(), object, feature, model.count(object, feature));
    objects.into_iter().flatten().filter_map(check)
}

fn can_be_broken(bounds: Multiplicity) -> bool {
    bounds.lower > 0 || bounds.upper.is_some_and(|upper| upper > 1)
}

fn bounds(metamodel: &Metamodel, object: ObjectId, feature: FeatureId, count: usize) -> Option<Fault> {
    let bounds = metamodel[feature].multiplicity;
    // Of a single value EMF only asks that it is there, whatever the numbers say.
    let is_within = if bounds.is_many() { bounds.admits(count) } else { count > 0 };
    (!is_within).then_some(Fault { object, cause: Cause::Multiplicity { feature, count } })
}

/// The features that have bounds, and whose values OCL computes.
pub(super) struct Derived(Vec<(FeatureId, Compiled)>);

impl Derived {
    pub fn new(environment: &Environment) -> Derived {
        let metamodel = environment.metamodel();
        let features = metamodel.features().filter(|&feature| {
            can_be_broken(metamodel[feature].multiplicity)
                && !metamodel.is_stored(feature)
                && environment.derivation(feature).is_some()
                && metamodel[feature].place.is_some()
                && environment.is_knowable(feature)
        });
        let size = |feature: FeatureId| Expr::this(metamodel[feature].owner).navigate(metamodel, feature).size();
        Derived(features.map(|feature| (feature, environment.compile(&size(feature)))).collect())
    }

    /// An object on which a feature has no value to count gives no fault.
    pub fn faults(&self, model: &Model) -> Vec<Fault> {
        let (metamodel, evaluator) = (model.metamodel(), &Evaluator::new(model));
        let of_feature = |&(feature, ref size): &'_ (FeatureId, Compiled)| {
            let objects = model.instances(metamodel[feature].owner).filter(|&object| model.is_own(object));
            let count = |object| evaluator.evaluate(size, object).ok()?.as_integer();
            objects.filter_map(|object| bounds(metamodel, object, feature, count(object)? as usize)).collect::<Vec<_>>()
        };
        self.0.iter().flat_map(of_feature).collect()
    }
}

/// The features in which the targets of `reference` must differ.
pub(crate) fn keys(metamodel: &Metamodel, reference: FeatureId) -> Vec<FeatureId> {
    let declared = &metamodel[reference];
    match declared.ty.class() {
        _ if !declared.is_many() => Vec::new(),
        Some(entry) if metamodel[entry].is_map_entry => metamodel.feature_named(entry, "key").into_iter().collect(),
        _ => declared.keys.clone(),
    }
}

fn duplicate_keys(model: &Model, object: ObjectId, reference: FeatureId, keys: &[FeatureId]) -> Vec<Fault> {
    let (metamodel, mut seen) = (model.metamodel(), FxHashMap::default());
    let values = |target, key: FeatureId| -> Option<Vec<Value>> {
        let value = |datum| Value::from(model.resolve(datum));
        metamodel.has_feature(model.class_of(target), key).then(|| match &metamodel[key] {
            declared if declared.is_reference() => {
                model.targets(target, key).iter().copied().map(Value::Object).collect()
            }
            declared if declared.is_many() => model.values(target, key).iter().copied().map(value).collect(),
            _ => vec![value(model.value(target, key))],
        })
    };
    let repeat = |&target: &ObjectId| {
        let key: Option<Vec<_>> = keys.iter().map(|&key| values(target, key)).collect();
        let targets = [seen.insert(key?, target)?, target];
        Some(Fault { object, cause: Cause::DuplicateKey { reference, targets } })
    };
    model.targets(object, reference).iter().filter_map(repeat).collect()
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

pub(super) fn word_multiplicity(model: &Model, feature: FeatureId, count: usize) -> String {
    let declared = &model.metamodel()[feature];
    let (name, bounds) = (&declared.name, declared.multiplicity);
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
    let keys: Vec<_> = keys(metamodel, reference).iter().map(|&key| format!("`{}`", metamodel[key].name)).collect();
    let [first, second] = targets.map(|target| describe_fully(model, target));
    format!("has {first} and {second} in `{}`, with the same {}", metamodel[reference].name, list(&keys, "and"))
}
