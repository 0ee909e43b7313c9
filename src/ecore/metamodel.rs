//! The arenas, and questions about the class hierarchy.

use std::ops::{Index, IndexMut};

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::arena::{Arena, ByName};
use super::element::*;
use super::layout::{Layout, Slots};

/// All loaded packages. Index it with an id to get the element.
///
/// Build it with the `add_` methods, and call [`seal`](Metamodel::seal) before use.
#[derive(Clone, Debug, Default)]
pub struct Metamodel {
    packages: Arena<Package>,
    classes: Arena<Class>,
    data_types: Arena<DataType>,
    literals: Arena<Literal>,
    features: Arena<Feature>,
    operations: Arena<Operation>,
    /// By package.
    classifier_names: Arena<ByName<Classifier>>,
    /// By data type.
    literal_texts: Arena<ByName<LiteralId>>,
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

    /// Lets all clones share the elements so far, which are then never freed.
    pub(super) fn share(&mut self) {
        self.packages.share();
        self.classes.share();
        self.data_types.share();
        self.literals.share();
        self.features.share();
        self.operations.share();
        self.classifier_names.share();
        self.literal_texts.share();
    }

    /// Adds a package, and lists it in its parent.
    pub fn add_package(&mut self, package: Package) -> PackageId {
        let id = PackageId::new(self.packages.len());
        if let Some(parent) = package.parent {
            self[parent].subpackages.push(id);
        }
        self.packages.push(package);
        self.classifier_names.push(ByName::default());
        id
    }

    /// Adds a class, and lists it in its package.
    pub fn add_class(&mut self, class: Class) -> ClassId {
        let id = ClassId::new(self.classes.len());
        self.enlist(class.package, Classifier::Class(id));
        self.classes.push(class);
        id
    }

    /// Adds a data type, and lists it in its package.
    pub fn add_data_type(&mut self, data_type: DataType) -> DataTypeId {
        let id = DataTypeId::new(self.data_types.len());
        self.enlist(data_type.package, Classifier::Data(id));
        self.data_types.push(data_type);
        self.literal_texts.push(ByName::default());
        id
    }

    fn enlist(&mut self, package: PackageId, classifier: Classifier) {
        self[package].classifiers.push(classifier);
        self.classifier_names[package.index()] = ByName::default();
    }

    /// Adds a literal, and lists it in its enumeration.
    pub fn add_literal(&mut self, literal: Literal) -> LiteralId {
        let id = LiteralId::new(self.literals.len());
        self[literal.owner].literals.push(id);
        self.literal_texts[literal.owner.index()] = ByName::default();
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
            // Its own features come last.
            for list in [&layout.references, &layout.attributes] {
                let own = list.iter().enumerate().rev().take_while(|(_, id)| self.features[id.index()].owner == class);
                own.for_each(|(slot, feature)| self.slots[feature.index()] = Slots::in_owner(slot));
            }
            self.layouts.push(layout);
        }
        for class in fresh {
            let layout = &self.layouts[class.index()];
            for list in [&layout.references, &layout.attributes] {
                list.iter().enumerate().for_each(|(slot, feature)| self.slots[feature.index()].inherit(class, slot));
            }
            let unnamed_top = self.top.filter(|top| !layout.lineage.contains(top));
            let lineage = std::mem::take(&mut self.layouts[class.index()].lineage);
            for ancestor in lineage.iter().chain(&unnamed_top) {
                self.layouts[ancestor.index()].descendants.push(class);
            }
            self.layouts[class.index()].lineage = lineage;
        }
    }

    fn lay_out(&self, class: ClassId) -> Layout {
        let (mut ancestors, mut lineage) = (FixedBitSet::with_capacity(self.classes.len()), Vec::with_capacity(8));
        ancestors.insert(class.index());
        let mut path = SmallVec::<[_; 16]>::new();
        path.push((class, self[class].supertypes.iter()));
        while let Some((current, supertypes)) = path.last_mut() {
            match supertypes.find(|supertype| !ancestors.put(supertype.index())) {
                Some(&supertype) => path.push((supertype, self[supertype].supertypes.iter())),
                None => {
                    lineage.push(*current);
                    path.pop();
                }
            }
        }
        ancestors.extend(self.top.map(ClassId::index));
        let declared = lineage.iter().map(|&class| &self[class].features);
        let count = declared.clone().map(Vec::len).sum();
        let [mut features, mut references, mut attributes] = [(); 3].map(|()| Vec::<FeatureId>::with_capacity(count));
        declared.for_each(|own| features.extend_from_slice(own));
        for &feature in &features {
            if self[feature].is_reference() { &mut references } else { &mut attributes }.push(feature);
        }
        let id_attribute = attributes.iter().copied().find(|&id| self[id].is_id && !self[id].is_many());
        Layout { lineage, features, references, attributes, id_attribute, ancestors, ..Layout::default() }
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
        layout.by_name.find(&layout.features, |id| &self[id].name, name)
    }

    /// The class or data type directly in `package` with this name.
    pub fn classifier_named(&self, package: PackageId, name: &str) -> Option<Classifier> {
        self.classifier_names[package.index()].find(&self[package].classifiers, |id| self.name_of(id), name)
    }

    /// The literal of `enumeration` that a file spells as `text`.
    pub(super) fn literal_spelt(&self, enumeration: DataTypeId, text: &str) -> Option<LiteralId> {
        self.literal_texts[enumeration.index()].find(&self[enumeration].literals, |id| &self[id].text, text)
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
