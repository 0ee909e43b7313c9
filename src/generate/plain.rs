//! What EMF accepts when it has the metamodel alone, with no generated code.

use fixedbitset::FixedBitSet;

use super::blueprint::{Obstacle, has_default, required};
use super::facets::safe_values;
use super::{Constraint, Pool};
use crate::ecore::{ClassId, DataType, FeatureId, Metamodel, Primitive, xml_detail};
use crate::ocl::Environment;
use crate::rules::Rule;

/// The longest list in which EMF looks for an object by going through it.
const SEARCHED: usize = 4;

/// What an editor has to avoid, beyond the multiplicities.
#[derive(Clone, Debug, Default)]
pub(super) struct Limits {
    /// The features that stay unset.
    unset: FixedBitSet,
    /// The lists that stay within [`SEARCHED`].
    short: FixedBitSet,
}

impl Limits {
    /// The limits of plain EMF. They yield to what the examples in `pool` and the `rules` need.
    pub fn new(environment: &Environment, pool: &Pool, rules: &[Rule]) -> Limits {
        let (metamodel, mut limits) = (environment.metamodel(), Limits::default());
        let read = rules.iter().flat_map(|rule| Constraint::of(environment, rule).reads.features);
        let read: FixedBitSet = read.map(|feature| feature.index()).collect();
        for feature in metamodel.features() {
            let (declared, is_read) = (&metamodel[feature], read.contains(feature.index()));
            let has_no_values = declared.is_untyped && (declared.is_reference() || !is_read)
                || safe_values(metamodel, feature).is_some_and(|values| values.is_empty());
            if has_no_values && pool.values(feature).iter().all(|value| value.is_null()) {
                limits.unset.grow_and_insert(feature.index());
            }
            if !is_read && declared.multiplicity.lower as usize <= SEARCHED && loses_parts(metamodel, feature) {
                limits.short.grow_and_insert(feature.index());
            }
        }
        limits
    }

    pub fn keeps_unset(&self, feature: FeatureId) -> bool {
        self.unset.contains(feature.index())
    }

    pub fn admits(&self, feature: FeatureId, count: usize) -> bool {
        count <= SEARCHED || !self.short.contains(feature.index())
    }
}

/// Whether EMF would miss some parts in a long list of `containment`, and report their container as unpaired. It
/// compares the number of the opposite in the part's class with that in the class that declares it, and under
/// multiple inheritance only generated code converts between the two.
fn loses_parts(metamodel: &Metamodel, containment: FeatureId) -> bool {
    let declared = &metamodel[containment];
    let (true, Some(opposite), Some(ty)) = (declared.containment, declared.opposite, declared.ty.class()) else {
        return false;
    };
    let number = |class| metamodel.layout(class).features.iter().position(|&feature| feature == opposite);
    metamodel.concrete_descendants(ty).any(|class| number(class) != number(metamodel[opposite].owner))
}

/// Why EMF would reject each object of `class`.
pub(super) fn obstacle(environment: &Environment, class: ClassId) -> Option<Obstacle> {
    let metamodel = environment.metamodel();
    let layout = metamodel.layout(class);
    if layout.lineage.iter().any(|&ancestor| metamodel[ancestor].lacks_supertype) {
        return Some(Obstacle::NoSupertype);
    }
    let is_circular = |&one: &ClassId| metamodel[one].supertypes.iter().any(|&above| metamodel.conforms(above, one));
    if layout.lineage.iter().any(is_circular) {
        return Some(Obstacle::CircularSupertypes);
    }
    let stays_empty = |&&map: &&FeatureId| {
        metamodel[map].needs_entry && required(metamodel, class).all(|member| metamodel[member].map != Some(map))
    };
    if let Some(&map) = layout.features.iter().find(stays_empty) {
        return Some(Obstacle::NoEntry(map));
    }
    layout.features.iter().filter(|&&feature| metamodel[feature].multiplicity.lower > 0).find_map(|&feature| {
        let declared = &metamodel[feature];
        if !metamodel.is_stored(feature) {
            let is_unfilled = !has_default(declared) && environment.derivation(feature).is_none();
            return is_unfilled.then_some(Obstacle::NotStored(feature));
        }
        let is_lost = !declared.is_many() && lacks_java_class(&metamodel[declared.ty.data_type()?]);
        is_lost.then_some(Obstacle::NoJavaClass(feature))
    })
}

/// Whether EMF reads each value as null. It finds no class by a name without a package, such as `String`.
pub(super) fn lacks_java_class(data_type: &DataType) -> bool {
    let name = &data_type.java_type;
    let is_derived = |key| xml_detail(&data_type.annotations, key).is_some();
    (name.is_empty() || name.starts_with(char::is_uppercase) && !name.contains('.'))
        && data_type.primitive != Primitive::Enum
        && data_type.place.is_some()
        && !["baseType", "itemType", "memberTypes"].into_iter().any(is_derived)
}
