//! Every rule that might be true, with the chance that it is.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

use super::worlds::{self, Suspect, Worlds, share};
use crate::ecore::ClassId;
use crate::generate::{Constraint, Goal};
use crate::model::Model;
use crate::ocl::Expr;
use crate::rules::Rule;

/// The chance that a rule which one example bears out forbids too much, in a way that no belief describes.
const TOO_STRONG: f64 = 0.15;

/// What tells rules apart.
pub(super) type Key = (ClassId, Expr);

pub(super) fn key(rule: &Rule) -> Key {
    (rule.context, rule.body.clone())
}

#[derive(Clone, Debug)]
pub(super) struct Belief {
    pub key: Key,
    pub constraint: Arc<Constraint>,
    pub prior: f64,
    pub chance: f64,
    /// The invalid examples that break it, by their index among all examples.
    pub rejects: FixedBitSet,
    /// If it is a suspect, the drawn sets of rules that have it. Any other belief is true or false by itself.
    pub worlds: Worlds,
    /// How many models that were made to refute it were invalid.
    pub challenges: usize,
}

impl Belief {
    /// Whether it may be why an example is invalid.
    pub fn is_suspect(&self) -> bool {
        !self.rejects.is_clear()
    }
}

#[derive(Default)]
pub(super) struct Beliefs {
    /// The existing rules, which every question keeps.
    pub known: Vec<Constraint>,
    all: Vec<Belief>,
}

impl Beliefs {
    /// Weighs beliefs that come with their priors as their chances.
    pub fn weigh(known: Vec<Constraint>, mut all: Vec<Belief>, examples: usize, seed: u64) -> Beliefs {
        let suspects = all.iter().filter(|belief| belief.is_suspect());
        let suspects: Vec<_> =
            suspects.map(|belief| Suspect { prior: belief.prior, rejects: &belief.rejects }).collect();
        let drawn = worlds::draw(&suspects, examples, seed);
        for (belief, worlds) in all.iter_mut().filter(|belief| belief.is_suspect()).zip(drawn) {
            (belief.worlds, belief.chance) = (worlds, share(worlds).max(belief.prior / 2.0));
        }
        all.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        Beliefs { known, all }
    }

    /// The likeliest first.
    pub fn iter(&self) -> std::slice::Iter<'_, Belief> {
        self.all.iter()
    }

    /// The chance that some belief is why an example is invalid.
    pub fn chance_explained(&self, example: usize) -> f64 {
        share(self.iter().filter(|belief| belief.rejects.contains(example)).fold(0, |all, belief| all | belief.worlds))
    }

    pub fn broken_by(&self, model: &Model) -> Vec<&Belief> {
        self.iter().filter(|belief| belief.constraint.is_broken_by(model)).collect()
    }

    /// Keeps the existing rules, and the beliefs that are `wanted`.
    pub fn keeping(&self, wanted: impl Fn(&Belief) -> bool) -> Goal<'_> {
        let kept = self.iter().filter(|belief| wanted(belief)).map(|belief| &*belief.constraint);
        Goal { keeps: self.known.iter().chain(kept).collect(), breaks: Vec::new() }
    }

    /// Keeps the existing rules and the rules of one of these `worlds`, but for those that are `spared`.
    pub fn supposing(
        &self,
        worlds: Worlds,
        spared: impl Fn(&Belief) -> bool,
        rng: &mut ChaCha8Rng,
    ) -> Option<Goal<'_>> {
        let world = (0..Worlds::BITS).filter(|world| worlds >> world & 1 == 1).choose(rng)?;
        let holds =
            |belief: &Belief| if belief.is_suspect() { belief.worlds >> world & 1 == 1 } else { belief.chance > 0.5 };
        Some(self.keeping(|belief| holds(belief) && !spared(belief)))
    }
}

/// The chance that a model is valid, if it breaks just these beliefs.
pub(super) fn chance_of_valid(broken: &[&Belief]) -> f64 {
    let (mut against, mut witnesses, mut untested) = (0, FixedBitSet::new(), 1.0);
    for belief in broken {
        against |= belief.worlds;
        if !belief.is_suspect() {
            untested *= 1.0 - belief.chance;
        } else if belief.chance > 0.1 {
            witnesses.union_with(&belief.rejects);
        }
    }
    untested * (1.0 - share(against) * (1.0 - TOO_STRONG / (witnesses.count_ones(..).max(1) as f64).sqrt()))
}

/// The bits that an answer with this chance is expected to give.
pub(super) fn entropy(chance: f64) -> f64 {
    [chance, 1.0 - chance].iter().filter(|&&chance| chance > 0.0).map(|chance| -chance * chance.log2()).sum()
}
