//! The pattern instances of a metamodel, numbered, and random draws from them.

use std::collections::BTreeSet;
use std::ops::{Index, Range};

use indexmap::{IndexMap, IndexSet};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::pattern::{Atom, SMALL_NUMBERS, Vocabulary};
use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::{ClassId, FeatureId, Metamodel, Scalar};
use crate::id::id;
use crate::ocl::Environment;
use crate::project::{Example, Label};

id!(/** An atom in a class. */ LeafId);

/// The instances of the patterns, followed by the atoms that mutations have made of them.
pub(super) struct Catalogue<'a> {
    pub(super) metamodel: &'a Metamodel,
    leaves: IndexSet<(ClassId, Atom), FxBuildHasher>,
    contexts: IndexMap<ClassId, Context, FxBuildHasher>,
    /// How many of the leaves are instances.
    instances: usize,
}

/// What a rule can say about a class.
pub(super) struct Context {
    /// The instances of each pattern that has any, end to end.
    patterns: Vec<Range<usize>>,
    /// The features that can be read.
    pub(super) features: Vec<FeatureId>,
    /// The references that lead to a context, for a quantifier to range over.
    pub(super) references: Vec<FeatureId>,
}

impl<'a> Catalogue<'a> {
    /// The catalogue for the classes that have objects in the examples. A numeric attribute is compared with 0, 1 and
    /// 2, and with the least and greatest of its values in the valid examples.
    pub(super) fn of_examples(environment: &'a Environment, examples: &[&Example]) -> Result<Catalogue<'a>> {
        let metamodel = environment.metamodel();
        let models = || examples.iter().map(|example| &example.model);
        let direct: BTreeSet<ClassId> =
            models().flat_map(|m| m.own_objects().map(|object| m.class_of(object))).collect();
        let classes: BTreeSet<_> = direct.iter().flat_map(|&class| &metamodel.layout(class).lineage).copied().collect();
        if classes.is_empty() {
            return Err(Diagnostic::error("the examples have no objects"));
        }
        let extremes = valid_extremes(examples);
        let constants = |attribute| {
            let seen = extremes.get(&attribute).into_iter().flatten().copied();
            SMALL_NUMBERS.into_iter().chain(seen).collect()
        };
        let vocabulary =
            Vocabulary { metamodel, is_readable: &|id| environment.is_knowable(id), constants: &constants };
        Ok(Catalogue::new(metamodel, &vocabulary, &classes))
    }

    fn new(metamodel: &'a Metamodel, vocabulary: &Vocabulary, classes: &BTreeSet<ClassId>) -> Catalogue<'a> {
        let mut leaves = IndexSet::default();
        let mut context = |class| {
            let mut instances = vocabulary.instances(class);
            instances.sort_by_key(|&(pattern, _)| pattern);
            let patterns = instances.chunk_by(|a, b| a.0 == b.0).map(|pattern| {
                let start = leaves.len();
                leaves.extend(pattern.iter().map(|&(_, atom)| (class, atom)));
                start..leaves.len()
            });
            let features: Vec<FeatureId> = vocabulary.features(class).collect();
            let leads_on = |&feature: &FeatureId| metamodel[feature].ty.class().is_some_and(|ty| classes.contains(&ty));
            let references = features.iter().copied().filter(leads_on).collect();
            Context { patterns: patterns.collect(), features, references }
        };
        let contexts = classes.iter().map(|&class| (class, context(class))).collect();
        Catalogue { metamodel, instances: leaves.len(), leaves, contexts }
    }

    /// The number of leaves so far.
    pub(super) fn len(&self) -> usize {
        self.leaves.len()
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = ClassId> {
        self.contexts.keys().copied()
    }

    pub(super) fn context(&self, class: ClassId) -> &Context {
        &self.contexts[&class]
    }

    /// The leaf for `atom`, which is added if it is new.
    pub(super) fn leaf(&mut self, context: ClassId, atom: Atom) -> LeafId {
        LeafId::new(self.leaves.insert_full((context, atom)).0)
    }

    pub(super) fn contains(&self, context: ClassId, atom: Atom) -> bool {
        self.leaves.contains(&(context, atom))
    }

    /// The class that a quantifier's reference leads to.
    pub(super) fn target(&self, reference: FeatureId) -> ClassId {
        self.metamodel[reference].ty.class().expect("a quantifier ranges over a reference")
    }

    /// Any class, each as likely.
    pub(super) fn any_class(&self, random: &mut ChaCha8Rng) -> ClassId {
        *self.contexts.as_slice().get_index(random.random_range(0..self.contexts.len())).expect("in range").0
    }

    /// The class of any instance, each instance as likely.
    pub(super) fn class_of_any_instance(&self, random: &mut ChaCha8Rng) -> ClassId {
        self.leaves[random.random_range(0..self.instances)].0
    }

    /// Any instance in `context`, each as likely.
    pub(super) fn any_instance(&self, context: ClassId, random: &mut ChaCha8Rng) -> LeafId {
        let patterns = &self.context(context).patterns;
        LeafId::new(random.random_range(patterns[0].start..patterns[patterns.len() - 1].end))
    }

    /// An instance of any pattern in `context`, each pattern as likely.
    pub(super) fn instance_of_any_pattern(&self, context: ClassId, random: &mut ChaCha8Rng) -> LeafId {
        let pattern = self.context(context).patterns.choose(random).expect("A19 fits every class");
        LeafId::new(random.random_range(pattern.clone()))
    }

    /// The same pattern in the same class with other parameters, if there are others.
    pub(super) fn other_parameters(&self, leaf: LeafId, random: &mut ChaCha8Rng) -> Option<LeafId> {
        let patterns = &self.context(self[leaf].0).patterns;
        let pattern = patterns.iter().find(|pattern| pattern.contains(&leaf.index()) && pattern.len() > 1)?;
        let other = random.random_range(pattern.start..pattern.end - 1);
        Some(LeafId::new(other + usize::from(other >= leaf.index())))
    }
}

/// For each numeric attribute, the tightest whole bounds on its values in the valid examples.
fn valid_extremes(examples: &[&Example]) -> FxHashMap<FeatureId, [i64; 2]> {
    let mut extremes = FxHashMap::default();
    for model in examples.iter().filter(|example| example.label == Label::Valid).map(|example| &example.model) {
        for object in model.own_objects() {
            for &attribute in &model.metamodel().layout(model.class_of(object)).attributes {
                let [low, high] = match model.value(object, attribute) {
                    Scalar::Int(value) => [value; 2],
                    Scalar::Real(value) if value.is_finite() => [value.floor() as i64, value.ceil() as i64],
                    _ => continue,
                };
                let [least, greatest] = extremes.entry(attribute).or_insert([low, high]);
                (*least, *greatest) = (low.min(*least), high.max(*greatest));
            }
        }
    }
    extremes
}

impl Index<LeafId> for Catalogue<'_> {
    type Output = (ClassId, Atom);

    fn index(&self, leaf: LeafId) -> &(ClassId, Atom) {
        &self.leaves[leaf.index()]
    }
}
