//! What a class inherits, and where its objects keep each feature.

use fixedbitset::FixedBitSet;

use super::arena::ByName;
use super::{ClassId, FeatureId};

/// The facts about a class that follow from the whole hierarchy.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// All supertypes in EMF's order (each after its own supertypes), then the class itself.
    pub lineage: Vec<ClassId>,
    /// The class itself and all its subclasses, by id.
    pub descendants: Vec<ClassId>,
    /// Inherited and own features, in EMF's order.
    pub features: Vec<FeatureId>,
    /// The references among them, by slot.
    pub references: Vec<FeatureId>,
    /// The attributes among them, by slot.
    pub attributes: Vec<FeatureId>,
    /// The first attribute that identifies its object.
    pub id_attribute: Option<FeatureId>,
    pub(super) ancestors: FixedBitSet,
    pub(super) by_name: ByName<FeatureId>,
}

/// A feature's slot in the classes that have it. It differs between them only under multiple inheritance.
#[derive(Clone, Debug, Default)]
pub(super) struct Slots {
    usual: u32,
    by_class: Vec<u32>,
}

impl Slots {
    #[inline]
    pub(super) fn of(&self, class: ClassId) -> usize {
        *self.by_class.get(class.index()).unwrap_or(&self.usual) as usize
    }

    pub(super) fn in_owner(slot: usize) -> Slots {
        Slots { usual: slot as u32, by_class: Vec::new() }
    }

    pub(super) fn inherit(&mut self, class: ClassId, slot: usize) {
        if self.of(class) != slot {
            self.by_class.resize(self.by_class.len().max(class.index() + 1), self.usual);
            self.by_class[class.index()] = slot as u32;
        }
    }
}
