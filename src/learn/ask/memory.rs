//! Every rule that was ever thought of, with its prior and the examples that break it.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::beliefs::{Belief, Beliefs, Key, key};
use super::bounds::with_other_bounds;
use super::habits::{conditions, habits};
use crate::generate::{Constraint, Finder};
use crate::learn::Outcome;
use crate::ocl::{Environment, Expr};
use crate::project::{Example, Label};

/// The prior of a learned rule is this, times the factor for each node of its expression.
const LEARNED: f64 = 0.1;
const NODE: f64 = 0.55;
/// How much likelier it is once the learner has been sure of it. The learner takes its examples for random draws, which
/// answers are not, so this is all that its confidence counts for where it rests on answers alone.
const BACKED: f64 = 8.0;
/// The share of its confidence that counts where it rests on given examples: before any answer, and later.
const TRUSTED: f64 = 0.8;
const STILL_TRUSTED: f64 = 0.4;
/// The share of a rule's confidence that each of its rivals gets.
const RIVAL: f64 = 0.15;
/// A suspect that is this likely has its bounds moved.
const WORTH_MOVING: f64 = 0.08;
/// One that is this likely is also put under conditions, and tried on other classes.
const WORTH_WEAKENING: f64 = 0.4;
/// The share of a rule's prior that it has under one plain condition.
const CONDITIONAL: f64 = 0.15;
/// The prior of a rule that a sibling class is likely to have.
const SHARED: f64 = 0.1;

struct Entry {
    constraint: Arc<Constraint>,
    prior: f64,
    /// Whether the learner has put it forward.
    is_learned: bool,
    /// Whether its bounds have been moved, or it came of that.
    is_moved: bool,
    /// The same for conditions.
    is_weakened: bool,
    /// Which examples break it, among the first so many. No more are tried once it is refuted.
    breakers: FixedBitSet,
}

pub(super) struct Memory<'a> {
    environment: &'a Environment,
    entries: IndexMap<Key, Entry>,
    /// How many of the examples are no answers.
    given: usize,
    /// How many examples may have the wrong label.
    tolerance: usize,
}

impl<'a> Memory<'a> {
    pub fn new(environment: &'a Environment, given: usize, tolerance: usize) -> Memory<'a> {
        Memory { environment, entries: IndexMap::new(), given, tolerance }
    }

    /// Takes in the habits that the models of `finder` can break.
    pub fn add_habits(&mut self, finder: &Finder) {
        for habit in habits(finder) {
            self.entry((habit.context, habit.body), habit.prior);
        }
    }

    /// The entry for a rule, with at least this prior.
    fn entry(&mut self, key: Key, prior: f64) -> &mut Entry {
        let entry = self.entries.entry(key).or_insert_with_key(|(context, body)| Entry {
            constraint: Arc::new(Constraint::new(self.environment, *context, body)),
            prior,
            is_learned: false,
            is_weakened: false,
            is_moved: false,
            breakers: FixedBitSet::new(),
        });
        entry.prior = entry.prior.max(prior);
        entry
    }

    /// Takes in the learner's rules and candidates, and their rivals. It saw `examples`, of which the first so many
    /// were `given`.
    pub fn hear(&mut self, outcome: &Outcome, examples: usize, given: usize) {
        for finding in outcome.rules.iter().chain(&outcome.candidates) {
            let trust = match finding.explains.iter().any(|witness| witness.example < given) {
                _ if examples == given => TRUSTED,
                true => STILL_TRUSTED,
                false => 0.0,
            };
            let sure = finding.confidence.unwrap_or(0.5);
            let rivals = finding.rivals.iter().map(|rival| (&rival.rule, RIVAL * sure));
            for (rule, confidence) in rivals.chain([(&finding.rule, sure)]) {
                let prior = prior_of(&rule.body) * (1.0 + BACKED * confidence);
                self.entry(key(rule), prior.max(trust * confidence)).is_learned = true;
            }
        }
    }

    /// Thinks of what could be true in place of the likely suspects, or besides them, and says whether anything was new.
    pub fn reconsider(&mut self, beliefs: &Beliefs, finder: &Finder) -> bool {
        let before = self.entries.len();
        for belief in beliefs.iter().filter(|belief| belief.is_suspect() && belief.chance >= WORTH_MOVING) {
            let ((context, body), entry) = (&belief.key, &mut self.entries[&belief.key]);
            let (prior, is_learned) = (entry.prior, entry.is_learned);
            let moves = !std::mem::replace(&mut entry.is_moved, true);
            let weakens = belief.chance >= WORTH_WEAKENING && !std::mem::replace(&mut entry.is_weakened, true);
            for (share, body) in if moves { with_other_bounds(body) } else { Vec::new() } {
                let entry = self.entry((*context, body), share * prior.min(0.01) / 2.0);
                (entry.is_moved, entry.is_weakened, entry.is_learned) = (true, true, entry.is_learned || is_learned);
            }
            if weakens {
                for (share, condition) in conditions(finder, *context) {
                    let entry = self.entry((*context, condition.implies(body)), share * prior.min(0.1) * CONDITIONAL);
                    (entry.is_weakened, entry.is_learned) = (true, entry.is_learned || is_learned);
                }
                self.share_with_siblings(&belief.key);
            }
        }
        self.entries.len() > before
    }

    /// Raises the priors of the same rule in the classes that have a supertype in common with its own.
    fn share_with_siblings(&mut self, (context, body): &Key) {
        let metamodel = self.environment.metamodel();
        let kin = metamodel[*context].supertypes.iter().flat_map(|&parent| &metamodel.layout(parent).descendants);
        for &sibling in kin.filter(|&&sibling| !metamodel.conforms(*context, sibling)) {
            if let Some(entry) = self.entries.get_mut(&(sibling, body.replace_self(&Expr::this(sibling)))) {
                entry.prior = entry.prior.max(SHARED);
            }
        }
    }

    /// Forgets what it knew of the examples from this one on.
    pub fn forget(&mut self, example: usize) {
        for entry in self.entries.values_mut().filter(|entry| entry.breakers.len() > example) {
            let earlier = entry.breakers.ones().take_while(|&breaker| breaker < example).collect::<Vec<_>>();
            entry.breakers = FixedBitSet::with_capacity(example);
            entry.breakers.extend(earlier);
        }
    }

    /// The rules that no valid example refutes, each with the invalid examples among the `open` ones that it rejects.
    pub fn unrefuted(&mut self, examples: &[Example], misfiled: &[usize], open: &FixedBitSet) -> Vec<Belief> {
        let (given, tolerance) = (self.given, self.tolerance);
        let is_valid = |example: &usize| examples[*example].label == Label::Valid;
        let examine = |(key, entry): (&Key, &mut Entry)| {
            let mut refutations = entry.breakers.ones().filter(is_valid).count();
            for (example, Example { model, .. }) in examples.iter().enumerate().skip(entry.breakers.len()) {
                (refutations <= tolerance).then_some(())?;
                entry.breakers.grow(example + 1);
                if entry.constraint.is_broken_by(model) {
                    entry.breakers.insert(example);
                    refutations += usize::from(is_valid(&example));
                }
            }
            entry.breakers.ones().filter(is_valid).all(|example| misfiled.contains(&example)).then_some(())?;
            let mut rejects = &entry.breakers & open;
            rejects.grow(open.len());
            // Given examples share much besides their faults, and only the learner can tell that from a reason.
            rejects.remove_range(..if entry.is_learned { 0 } else { given });
            let (constraint, prior) = (entry.constraint.clone(), entry.prior);
            Some(Belief { key: key.clone(), constraint, prior, chance: prior, rejects, worlds: 0, challenges: 0 })
        };
        self.entries.iter_mut().collect::<Vec<_>>().into_par_iter().filter_map(examine).collect()
    }
}

fn prior_of(body: &Expr) -> f64 {
    LEARNED * NODE.powi(body.node_count().max(4) as i32)
}
