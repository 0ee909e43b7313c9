//! Hashes that are equal for objects that look alike, in whichever model they are.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHasher};

use crate::model::{Model, ObjectId};

/// How many hashes stand for a model.
const SKETCH: usize = 96;

pub struct Signature {
    /// By object: its class and values.
    pub own: Vec<u64>,
    /// By object: that, and the same of its neighbours up to two links away.
    pub wide: Vec<u64>,
    /// The least hashes of the model's objects, alone and with their next neighbours.
    pub sketch: Vec<u64>,
    /// How many objects, values and links the model's own file has.
    pub facts: usize,
}

impl Signature {
    pub fn new(model: &Model) -> Signature {
        let metamodel = model.metamodel();
        let by_object = |hash: &dyn Fn(ObjectId) -> u64| {
            (0..model.id_limit()).map(|index| hash(ObjectId::new(index))).collect::<Vec<_>>()
        };
        let own = by_object(&|object| {
            let mut hasher = FxHasher::default();
            model.class_of(object).hash(&mut hasher);
            for &attribute in &metamodel.layout(model.class_of(object)).attributes {
                let single = model.value(object, attribute);
                for &value in model.values(object, attribute).iter().chain([&single]) {
                    model.resolve(value).identity().hash(&mut hasher);
                }
            }
            hasher.finish()
        });
        let widened = |hashes: &[u64]| {
            by_object(&|object| {
                let references = metamodel
                    .layout(model.class_of(object))
                    .references
                    .iter()
                    .filter(|&&reference| !metamodel.is_container(reference));
                let links = references.flat_map(|&reference| {
                    model.targets(object, reference).iter().map(move |target| (reference, hashes[target.index()]))
                });
                links.fold(hashes[object.index()], |sum, link| sum.wrapping_add(mix(FxBuildHasher.hash_one(link))))
            })
        };
        let near = widened(&own);
        let mut all: Vec<u64> =
            model.own_objects().flat_map(|object| [own[object.index()], mix(near[object.index()])]).collect();
        all.sort_unstable();
        let numbered = all
            .chunk_by(|a, b| a == b)
            .flat_map(|equal| equal.iter().zip(0..).map(|(hash, count)| mix(hash.wrapping_add(count))));
        let mut sketch: Vec<u64> = numbered.collect();
        sketch.sort_unstable();
        sketch.truncate(SKETCH);
        sketch.shrink_to_fit();
        Signature {
            wide: widened(&near),
            own,
            sketch,
            facts: model.own_objects().map(|object| facts(model, object)).sum(),
        }
    }
}

fn facts(model: &Model, object: ObjectId) -> usize {
    let metamodel = model.metamodel();
    let stated = |&feature: &crate::ecore::FeatureId| match &metamodel[feature] {
        declared if declared.is_reference() => {
            usize::from(super::align::is_cross_reference(metamodel, feature)) * model.count(object, feature)
        }
        declared if declared.is_many() => model.count(object, feature),
        declared => usize::from(model.resolve(model.value(object, feature)) != declared.default.map(|text| &**text)),
    };
    1 + metamodel.layout(model.class_of(object)).features.iter().map(stated).sum::<usize>()
}

/// Spreads the bits, so that sums and least values of hashes behave as those of random numbers.
fn mix(hash: u64) -> u64 {
    let hash = (hash ^ hash >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ hash >> 29
}
