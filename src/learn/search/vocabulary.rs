//! The classes and features that rules may mention: those whose value is known, and that the examples use.

use rustc_hash::FxHashMap;

use super::grammar::Names;
use crate::ecore::{ClassId, FeatureId, Metamodel, Primitive, Scalar};
use crate::model::{FileId, Model};

/// How the examples use a feature.
#[derive(Clone, Default)]
struct Usage<'a> {
    first_value: Option<Scalar<&'a str>>,
    varies: bool,
    is_unset_when_valid: bool,
    is_unset: bool,
}

pub struct Vocabulary<'a> {
    pub metamodel: &'a Metamodel,
    /// Those of the features that vary.
    pub names: Names,
    /// The instances of each class and its subclasses.
    population: Vec<usize>,
    usage: FxHashMap<FeatureId, Usage<'a>>,
    /// How many roots of files each class has.
    roots: FxHashMap<ClassId, usize>,
    spans_files: bool,
}

impl<'a> Vocabulary<'a> {
    pub fn new(metamodel: &'a Metamodel, valid: &[&'a Model], invalid: &[&'a Model]) -> Vocabulary<'a> {
        let mut vocabulary = Vocabulary {
            metamodel,
            names: Names::default(),
            population: vec![0; metamodel.classes().len()],
            usage: FxHashMap::default(),
            roots: FxHashMap::default(),
            spans_files: false,
        };
        valid.iter().for_each(|model| vocabulary.read(model, true));
        invalid.iter().for_each(|model| vocabulary.read(model, false));
        vocabulary.names = Names::new(metamodel, metamodel.features().filter(|&feature| vocabulary.varies(feature)));
        vocabulary
    }

    fn read(&mut self, model: &'a Model, is_valid: bool) {
        let metamodel = self.metamodel;
        self.spans_files |= model.files().len() > 1;
        model.roots(FileId::OWN).for_each(|root| *self.roots.entry(model.class_of(root)).or_default() += 1);
        for class in metamodel.classes().filter(|&class| !model.extent(class).is_empty()) {
            let (layout, objects) = (metamodel.layout(class), model.extent(class));
            layout.lineage.iter().for_each(|ancestor| self.population[ancestor.index()] += objects.len());
            for &feature in layout.features.iter().filter(|&&feature| is_learnable(metamodel, feature)) {
                let (declared, usage) = (&metamodel[feature], self.usage.entry(feature).or_default());
                for &object in objects {
                    let is_unset = if declared.is_reference() || declared.is_many() {
                        usage.varies |= model.count(object, feature) > 0;
                        model.count(object, feature) == 0
                    } else {
                        let value = model.resolve(model.value(object, feature));
                        usage.varies = usage.varies || *usage.first_value.get_or_insert(value) != value;
                        value.is_null()
                    };
                    usage.is_unset |= is_unset;
                    usage.is_unset_when_valid |= is_unset && is_valid;
                }
            }
        }
    }

    /// The classes worth being the context of a rule. One whose instances all belong to one subclass is left to that.
    pub fn contexts(&self) -> Vec<ClassId> {
        let stands_alone = |&class: &ClassId| {
            let mut below = self.metamodel.layout(class).descendants.iter().filter(|&&other| other != class);
            self.is_used(class)
                && self.can_name(class)
                && below.all(|&other| self.population(other) < self.population(class))
        };
        self.metamodel.classes().filter(stands_alone).collect()
    }

    /// Whether a rule may name the class. Eclipse applies no rule of a user's metamodel to Ecore's own classes.
    fn can_name(&self, class: ClassId) -> bool {
        let package = self.metamodel[class].package;
        self.metamodel[package].place.is_some()
            || self.roots.keys().any(|&root| self.metamodel[root].package == package)
    }

    pub fn population(&self, class: ClassId) -> usize {
        self.population[class.index()]
    }

    /// Whether the class is that of a model's root, and of little else.
    pub fn is_root(&self, class: ClassId) -> bool {
        2 * self.roots.get(&class).unwrap_or(&0) > self.population(class)
    }

    pub fn is_used(&self, class: ClassId) -> bool {
        self.population(class) > 0
    }

    /// The subclasses that some instances of `class` belong to, and others do not.
    pub fn subclasses(&self, class: ClassId) -> Vec<ClassId> {
        let splits = |&other: &ClassId| {
            other != class
                && self.is_used(other)
                && self.can_name(other)
                && (self.population(other) < self.population(class) || !self.is_used(class))
        };
        self.metamodel.layout(class).descendants.iter().copied().filter(splits).collect()
    }

    /// The features of `class` that the examples vary. One that nobody varied says nothing.
    pub fn features(&self, class: ClassId) -> impl Iterator<Item = FeatureId> + Clone {
        self.metamodel.layout(class).features.iter().copied().filter(|&feature| self.varies(feature))
    }

    pub fn varies(&self, feature: FeatureId) -> bool {
        self.usage.get(&feature).is_some_and(|usage| usage.varies)
    }

    /// Whether a single-valued feature may be `null`, by the metamodel or because an example has it so.
    pub fn is_nullable(&self, feature: FeatureId) -> bool {
        let declared = &self.metamodel[feature];
        let is_optional = declared.multiplicity.lower == 0 && declared.default.is_null();
        !declared.is_many() && (is_optional || self.usage.get(&feature).is_some_and(|usage| usage.is_unset))
    }

    /// Whether a valid example leaves the feature empty.
    pub fn is_ever_unset(&self, feature: FeatureId) -> bool {
        self.usage.get(&feature).is_some_and(|usage| usage.is_unset_when_valid)
    }

    /// The classes whose `allInstances()` a rule on `context` may use. Eclipse's engines disagree on it where models
    /// span files, and one of them loses objects that inherit the class along two paths.
    pub fn extents(&self, context: ClassId) -> Vec<ClassId> {
        let metamodel = self.metamodel;
        if self.spans_files || !self.roots.contains_key(&context) {
            return Vec::new();
        }
        let has_one_path = |class: ClassId, below: ClassId| {
            metamodel[below].supertypes.iter().filter(|&&supertype| metamodel.conforms(supertype, class)).count() <= 1
        };
        let is_safe =
            |&class: &ClassId| metamodel.layout(class).descendants.iter().all(|&below| has_one_path(class, below));
        self.contexts().into_iter().filter(is_safe).collect()
    }
}

/// Whether the files give the feature's value, in a type that means the same in both of Eclipse's engines.
pub fn is_learnable(metamodel: &Metamodel, feature: FeatureId) -> bool {
    let is_portable =
        !matches!(metamodel.primitive(feature), Some(Primitive::Char | Primitive::ByteArray | Primitive::Opaque));
    is_portable && metamodel.is_stored(feature)
}

/// Whether a reference always leads to just one object.
pub fn is_sure_step(metamodel: &Metamodel, reference: FeatureId) -> bool {
    let declared = &metamodel[reference];
    declared.is_reference()
        && !declared.is_many()
        && (declared.multiplicity.lower > 0 || metamodel.is_container(reference))
}
