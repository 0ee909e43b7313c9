//! How single rules relate to those that are expected.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::ecore::ClassId;
use crate::generate::{Constraint, Finder, Goal, random_stream};
use crate::model::Model;
use crate::ocl::{Environment, Expr};
use crate::rules::Rule;
use crate::validate;

/// The default budget of the search for one witness.
const STEPS: usize = 2000;

/// How one rule relates to another, each taken alone with the metamodel's multiplicities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// They reject the same models.
    Same,
    /// It rejects all that the other does, and more.
    Stronger,
    /// It rejects some of what the other does, and nothing else.
    Weaker,
    /// Each rejects a model that the other accepts, or just one of them rejects nothing.
    Unrelated,
}

impl Relation {
    /// How the other rule relates to this one.
    pub fn reversed(self) -> Relation {
        match self {
            Relation::Stronger => Relation::Weaker,
            Relation::Weaker => Relation::Stronger,
            symmetric => symmetric,
        }
    }
}

/// A rule, with the models that are known to break it.
pub(super) struct Profile {
    pub constraint: Constraint,
    /// The examples that it does not accept.
    rejects: FixedBitSet,
    /// A small model that breaks it, if one was found.
    breaker: Option<Model>,
}

/// The relations of the rules that were met, by class and body.
type Known = FxHashMap<(ClassId, Expr), Arc<[Relation]>>;

/// Compares rules with a fixed set of expected ones. It tries the examples first and the finder only where they show no
/// difference, and it remembers each rule that it has met. Its answers do not depend on the order of the questions.
pub struct Comparer<'a> {
    pub(super) environment: &'a Environment,
    pub(super) expected: &'a [Rule],
    pub(super) profiles: Vec<Profile>,
    pub(super) finder: Finder,
    pub(super) seed: u64,
    pub(super) steps: usize,
    pub(super) examples: Vec<&'a Model>,
    known: Mutex<Known>,
}

impl<'a> Comparer<'a> {
    /// A comparer with the default budget. `examples` need no labels, and there may be none.
    pub fn new(environment: &'a Environment, expected: &'a [Rule], examples: &[&'a Model], seed: u64) -> Comparer<'a> {
        Comparer::with_budget(environment, expected, examples, seed, STEPS)
    }

    /// A comparer that takes up to `steps` steps to seek each witness.
    pub fn with_budget(
        environment: &'a Environment,
        expected: &'a [Rule],
        examples: &[&'a Model],
        seed: u64,
        steps: usize,
    ) -> Comparer<'a> {
        let finder = Finder::new(environment.metamodel().clone(), examples);
        let examples = examples.iter().copied().filter(|model| validate::structure(model).is_empty()).collect();
        let (profiles, known) = Default::default();
        let mut comparer = Comparer { environment, expected, profiles, finder, seed, steps, examples, known };
        comparer.profiles = expected.par_iter().map(|rule| comparer.profile(environment, rule)).collect();
        comparer
    }

    /// How `rule` relates to each of the expected rules.
    pub fn relations(&self, rule: &Rule) -> Arc<[Relation]> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (rule.context, rule.body.clone());
        if let Some(relations) = known().get(&key) {
            return relations.clone();
        }
        let relations = self.relate(self.environment, rule, &self.profile(self.environment, rule));
        known().entry(key).or_insert(relations.into()).clone()
    }

    pub(super) fn profile(&self, environment: &Environment, rule: &Rule) -> Profile {
        let constraint = Constraint::of(environment, rule);
        let mut rejects = FixedBitSet::with_capacity(self.examples.len());
        rejects.extend((0..self.examples.len()).filter(|&example| !constraint.is_kept_by(self.examples[example])));
        let mut profile = Profile { constraint, rejects, breaker: None };
        profile.breaker = self.witness(&[], &profile).map(|model| self.minimised(&[], &profile, model));
        profile
    }

    pub(super) fn relate(&self, environment: &Environment, rule: &Rule, profile: &Profile) -> Vec<Relation> {
        // Operations and derived features may have other bodies on the other side.
        let spelling = environment.reads(&rule.body).bodies;
        let relation = |(other, theirs): (&Rule, &Profile)| {
            if rule.context == other.context && spelling == self.environment.reads(&other.body).bodies {
                return Relation::Same;
            }
            if profile.breaker.is_none() || theirs.breaker.is_none() {
                return Relation::Unrelated;
            }
            match (self.witness(&[profile], theirs).is_none(), self.witness(&[theirs], profile).is_none()) {
                (true, true) => Relation::Same,
                (true, false) => Relation::Stronger,
                (false, true) => Relation::Weaker,
                (false, false) => Relation::Unrelated,
            }
        };
        self.expected.iter().zip(&self.profiles).map(relation).collect()
    }

    /// A model that meets all of `keeps` and breaks `breaks`.
    pub(super) fn witness<'p>(&'p self, keeps: &[&Profile], breaks: &'p Profile) -> Option<Cow<'p, Model>> {
        let goal = goal(keeps, breaks);
        let rejected = || breaks.rejects.ones().map(|example| (example, self.examples[example]));
        let shown = rejected().filter(|&(example, _)| keeps.iter().all(|kept| !kept.rejects.contains(example)));
        let mut at_hand = breaks.breaker.iter().chain(shown.map(|(_, model)| model));
        if let Some(model) = at_hand.find(|model| goal.is_met_by(model)) {
            return Some(Cow::Borrowed(model));
        }
        let near = rejected().map(|(_, model)| model).take(2).chain(self.examples.first().copied());
        let starts: Vec<_> = near.chain(&breaks.breaker).chain(&breaks.breaker).collect();
        self.finder.find(&goal, &starts, self.steps, &mut random_stream(self.seed, 0)).map(Cow::Owned)
    }

    pub(super) fn minimised(&self, keeps: &[&Profile], breaks: &Profile, witness: Cow<Model>) -> Model {
        let mut model = witness.into_owned();
        self.finder.minimise(&goal(keeps, breaks), &mut model, &mut random_stream(self.seed, 1));
        model
    }
}

impl Profile {
    pub(super) fn was_broken(&self) -> bool {
        self.breaker.is_some()
    }
}

fn goal<'p>(keeps: &[&'p Profile], breaks: &'p Profile) -> Goal<'p> {
    Goal { keeps: keeps.iter().map(|kept| &kept.constraint).collect(), breaks: vec![&breaks.constraint] }
}
