//! The arenas, and questions about the class hierarchy.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use fixedbitset::FixedBitSet;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::element::*;
use super::layout::{Layout, Slots};

/// All loaded packages. Index it with an id to get the element.
///
/// Build it with the `add_` methods, and call [`seal`](Metamodel::seal) before use.
#[derive(Clone, Debug, Default)]
pub struct Metamodel {
    packages: Vec<Package>,
    classes: Vec<Class>,
    data_types: Vec<DataType>,
    literals: Vec<Literal>,
    features: Vec<Feature>,
    operations: Vec<Operation>,
    layouts: Vec<Layout>,
    slots: Vec<Slots>,
    /// The class that every class conforms to without saying so.
    top: Option<ClassId>,
}

macro_rules! arena {
    ($field:ident, $id:ident, $element:ident) => {
        impl Index<$id> for Metamodel {
            type Output = $element;

            #[inline]
            fn index(&self, id: $id) -> &$element {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Metamodel {
            fn index_mut(&mut self, id: $id) -> &mut $element {
                &mut self.$field[id.index()]
            }
        }

        impl Metamodel {
            #[doc = concat!("The id of every [`", stringify!($element), "`].")]
            pub fn $field(&self) -> impl ExactSizeIterator<Item = $id> + Clone + use<> {
                (0..self.$field.len()).map($id::new)
            }
        }
    };
}

arena!(packages, PackageId, Package);
arena!(classes, ClassId, Class);
arena!(data_types, DataTypeId, DataType);
arena!(literals, LiteralId, Literal);
arena!(features, FeatureId, Feature);
arena!(operations, OperationId, Operation);

impl Metamodel {
    /// Makes room for so many more classes and features.
    pub(crate) fn reserve(&mut self, classes: usize, features: usize) {
        self.classes.reserve(classes);
        self.layouts.reserve(classes);
        self.features.reserve(features);
    }

    /// Adds a package, and lists it in its parent.
    pub fn add_package(&mut self, package: Package) -> PackageId {
        let id = PackageId::new(self.packages.len());
        if let Some(parent) = package.parent {
            self[parent].subpackages.push(id);
        }
        self.packages.push(package);
        id
    }

    /// Adds a class, and lists it in its package.
    pub fn add_class(&mut self, class: Class) -> ClassId {
        let id = ClassId::new(self.classes.len());
        self[class.package].classifiers.push(Classifier::Class(id));
        self.classes.push(class);
        id
    }

    /// Adds a data type, and lists it in its package.
    pub fn add_data_type(&mut self, data_type: DataType) -> DataTypeId {
        let id = DataTypeId::new(self.data_types.len());
        self[data_type.package].classifiers.push(Classifier::Data(id));
        self.data_types.push(data_type);
        id
    }

    /// Adds a literal, and lists it in its enumeration.
    pub fn add_literal(&mut self, literal: Literal) -> LiteralId {
        let id = LiteralId::new(self.literals.len());
        self[literal.owner].literals.push(id);
        self.literals.push(literal);
        id
    }

    /// Adds a feature, and lists it in its class, which must not be sealed yet.
    pub fn add_feature(&mut self, feature: Feature) -> FeatureId {
        let id = FeatureId::new(self.features.len());
        self[feature.owner].features.push(id);
        self.features.push(feature);
        id
    }

    /// Adds an operation, and lists it in its class.
    pub fn add_operation(&mut self, operation: Operation) -> OperationId {
        let id = OperationId::new(self.operations.len());
        self[operation.owner].operations.push(id);
        self.operations.push(operation);
        id
    }

    /// Names `EObject`, to which every class conforms. Call it before the first `seal`.
    pub fn set_top(&mut self, class: ClassId) {
        self.top = Some(class);
    }

    /// `EObject`, to which every class conforms, though it is in no lineage that does not name it.
    pub fn top(&self) -> Option<ClassId> {
        self.top
    }

    /// Lays out the classes that were added since the last call. A cycle of supertypes is followed once.
    pub fn seal(&mut self) {
        let fresh = (self.layouts.len()..self.classes.len()).map(ClassId::new);
        self.slots.resize_with(self.features.len(), Slots::default);
        for class in fresh.clone() {
            let layout = self.lay_out(class);
            for (slot, feature) in slots(&layout).filter(|(_, feature)| self.features[feature.index()].owner == class) {
                self.slots[feature.index()] = Slots::in_owner(slot);
            }
            self.layouts.push(layout);
        }
        for class in fresh {
            for (slot, feature) in slots(&self.layouts[class.index()]) {
                self.slots[feature.index()].inherit(class, slot);
            }
            for ancestor in self.layouts[class.index()].ancestors.ones().collect::<SmallVec<[_; 16]>>() {
                self.layouts[ancestor].descendants.push(class);
            }
        }
    }

    fn lay_out(&self, class: ClassId) -> Layout {
        let mut layout = Layout { ancestors: FixedBitSet::with_capacity(self.classes.len()), ..Layout::default() };
        layout.ancestors.insert(class.index());
        let mut path = SmallVec::<[_; 16]>::from_iter([(class, self[class].supertypes.iter())]);
        while let Some((current, supertypes)) = path.last_mut() {
            match supertypes.find(|supertype| !layout.ancestors.put(supertype.index())) {
                Some(&supertype) => path.push((supertype, self[supertype].supertypes.iter())),
                None => {
                    layout.lineage.push(*current);
                    path.pop();
                }
            }
        }
        layout.ancestors.extend(self.top.map(ClassId::index));
        let declared = layout.lineage.iter().map(|&class| &self[class].features);
        layout.features = Vec::with_capacity(declared.clone().map(Vec::len).sum());
        declared.for_each(|features| layout.features.extend_from_slice(features));
        (layout.references, layout.attributes) = (layout.features.clone(), layout.features.clone());
        layout.references.retain(|&id| self[id].is_reference());
        layout.attributes.retain(|&id| !self[id].is_reference());
        layout.id_attribute = layout.attributes.iter().copied().find(|&id| self[id].is_id && !self[id].is_many());
        layout
    }

    /// What `class` inherits.
    #[inline]
    pub fn layout(&self, class: ClassId) -> &Layout {
        &self.layouts[class.index()]
    }

    /// The position of `feature` among the references, or among the attributes, of `class`.
    #[inline]
    pub fn slot(&self, class: ClassId, feature: FeatureId) -> usize {
        self.slots[feature.index()].of(class)
    }

    /// Whether an object of `class` is a kind of `ancestor`.
    #[inline]
    pub fn conforms(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.layout(class).ancestors.contains(ancestor.index())
    }

    /// Whether objects of `class` have `feature`.
    pub fn has_feature(&self, class: ClassId, feature: FeatureId) -> bool {
        self.conforms(class, self[feature].owner)
    }

    /// The classes that can be instantiated where a `class` is wanted.
    pub fn concrete_descendants(&self, class: ClassId) -> impl Iterator<Item = ClassId> + Clone {
        self.layout(class).descendants.iter().copied().filter(|&class| !self[class].is_abstract)
    }

    /// The feature of `class`, own or inherited, with this name.
    pub fn feature_named(&self, class: ClassId, name: &str) -> Option<FeatureId> {
        let layout = self.layout(class);
        let hash = |name: &str| FxBuildHasher.hash_one(name);
        let by_name = layout.by_name.get_or_init(|| {
            let mut table = HashTable::<FeatureId>::with_capacity(layout.features.len());
            for &feature in &layout.features {
                let name = &self[feature].name;
                table.entry(hash(name), |&id| self[id].name == *name, |&id| hash(&self[id].name)).or_insert(feature);
            }
            table
        });
        by_name.find(hash(name), |&id| self[id].name == name).copied()
    }

    /// The class or data type directly in `package` with this name.
    pub fn classifier_named(&self, package: PackageId, name: &str) -> Option<Classifier> {
        self[package].classifiers.iter().copied().find(|&classifier| self.name_of(classifier) == name)
    }

    /// The name of a class or data type.
    pub fn name_of(&self, classifier: Classifier) -> &str {
        match classifier {
            Classifier::Class(class) => &self[class].name,
            Classifier::Data(data_type) => &self[data_type].name,
        }
    }

    /// The annotations of a class or data type.
    pub fn annotations_of(&self, classifier: Classifier) -> &[Annotation] {
        match classifier {
            Classifier::Class(class) => &self[class].annotations,
            Classifier::Data(data_type) => &self[data_type].annotations,
        }
    }

    /// The packages from the outermost down to `package`.
    pub fn package_path(&self, package: PackageId) -> Vec<PackageId> {
        let mut path: Vec<_> = std::iter::successors(Some(package), |&package| self[package].parent).collect();
        path.reverse();
        path
    }

    /// Whether `feature` leads from an object to its container.
    pub fn is_container(&self, feature: FeatureId) -> bool {
        self[feature].opposite.is_some_and(|opposite| self[opposite].containment)
    }

    /// Whether files give the value of `feature`: they hold it, or its opposite.
    pub fn is_stored(&self, feature: FeatureId) -> bool {
        let is_saved = |feature: FeatureId| !self[feature].derived && !self[feature].transient;
        is_saved(feature) || self[feature].opposite.is_some_and(is_saved)
    }

    /// The primitive behind an attribute; `None` for a reference.
    pub fn primitive(&self, feature: FeatureId) -> Option<Primitive> {
        self[feature].ty.data_type().map(|data_type| self[data_type].primitive)
    }
}

fn slots(layout: &Layout) -> impl Iterator<Item = (usize, FeatureId)> {
    layout.references.iter().copied().enumerate().chain(layout.attributes.iter().copied().enumerate())
}
