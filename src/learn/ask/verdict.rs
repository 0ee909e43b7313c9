//! The rules at the end: the likeliest beliefs that explain the invalid examples, if they are sure enough.

use fixedbitset::FixedBitSet;

use super::beliefs::{Belief, Beliefs};
use super::choose::STEPS;
use super::introduce::Stranger;
use super::worlds::share;
use crate::generate::{Finder, random_stream};
use crate::learn::{Draft, Proposal};
use crate::project::{Example, Label};

/// The least confidence of a rule that is written as the reason for an invalid example.
const SURE_ENOUGH: f64 = 0.7;
/// The least chance of a belief that is considered, as a rule or as a candidate.
const WORTH_LISTING: f64 = 0.04;
const MOST_CANDIDATES: usize = 20;
const MOST_RIVALS: usize = 3;
/// The chance that a likely belief falls to its first challenge.
const UNCHALLENGED: f64 = 0.2;
/// How many other sets of rules are searched for a model that breaks a belief.
const TRIALS: u64 = 6;

pub(super) struct Verdict<'a> {
    pub finder: &'a Finder,
    pub beliefs: &'a Beliefs,
    pub strangers: &'a [Stranger],
    pub examples: &'a [Example],
    /// The examples from this one on are answers.
    pub given: usize,
    pub seed: u64,
}

impl<'a> Verdict<'a> {
    /// The beliefs to write, each with its confidence.
    pub fn standing(&self) -> Vec<(&'a Belief, f64)> {
        let (mut rules, mut explained) = (Vec::new(), FixedBitSet::new());
        let telling = self.telling();
        for belief in self.listed() {
            let is_needed = belief.rejects.difference(&explained).any(|example| telling.contains(example));
            let confidence = if is_needed { self.confidence(belief) } else { belief.chance };
            // With no example against it, a belief is only likely if the learner was sure of it.
            if is_needed && confidence >= SURE_ENOUGH || !belief.is_suspect() && confidence > 0.5 {
                explained.union_with(&belief.rejects);
                rules.push((belief, confidence));
            }
        }
        for at in (0..rules.len()).rev() {
            let is_shared = |example| rules.iter().filter(|(rule, _)| rule.rejects[example]).count() > 1;
            if rules[at].0.is_suspect() && rules[at].0.rejects.ones().all(is_shared) {
                rules.remove(at);
            }
        }
        rules
    }

    /// The standing beliefs as rules, and the likeliest others as candidates.
    pub fn proposal(&self, tolerance: usize) -> Proposal {
        let standing = self.standing();
        let draft = |(belief, confidence): (&Belief, f64)| {
            let is_rival =
                |other: &&Belief| other.key != belief.key && other.is_suspect() && other.rejects == belief.rejects;
            let rivals = self.listed().filter(is_rival).filter(|_| confidence < 0.9).take(MOST_RIVALS);
            Draft {
                confidence: Some(confidence.min(0.99)),
                rivals: rivals.map(|rival| Draft::new(rival.key.0, rival.key.1.clone())).collect(),
                ..Draft::new(belief.key.0, belief.key.1.clone())
            }
        };
        let is_candidate = |belief: &&Belief| {
            let is_open = |example| standing.iter().all(|(rule, _)| !rule.rejects[example]);
            let is_written = standing.iter().any(|(rule, _)| rule.key == belief.key);
            !is_written && (belief.rejects.ones().any(is_open) || !belief.is_suspect() && belief.chance > 0.15)
        };
        let candidates = self.listed().filter(is_candidate).take(MOST_CANDIDATES);
        Proposal {
            candidates: candidates.map(|belief| draft((belief, belief.chance))).collect(),
            rules: standing.iter().copied().map(draft).collect(),
            tolerance: Some(tolerance),
            advice: Vec::new(),
        }
    }

    fn listed(&self) -> impl Iterator<Item = &'a Belief> + use<'a> {
        self.beliefs.iter().take_while(|belief| belief.chance >= WORTH_LISTING)
    }

    /// The examples that can bear out a rule. An answer cannot if it has a stranger: what that needs has not been found
    /// yet, and the simplest account, that it is forbidden, is hardly ever meant.
    fn telling(&self) -> FixedBitSet {
        let is_familiar =
            |at: usize| self.strangers.iter().all(|stranger| stranger.absence.is_kept_by(&self.examples[at].model));
        let tells = |&at: &usize| at < self.given || is_familiar(at);
        (0..self.examples.len()).filter(tells).collect()
    }

    /// The chance that no valid model breaks a belief: that it is a rule, or follows from the rules.
    fn confidence(&self, belief: &Belief) -> f64 {
        let witnesses = belief.rejects.ones().map(|example| &self.examples[example].model);
        let valid = self.examples.iter().filter(|example| example.label == Label::Valid).map(|example| &example.model);
        let starts: Vec<_> = witnesses.chain(valid.rev().take(4)).collect();
        let follows = |&trial: &u64| {
            let rng = &mut random_stream(self.seed, trial);
            let Some(mut goal) = self.beliefs.supposing(!belief.worlds, |_| false, rng) else { return true };
            goal.breaks.push(&belief.constraint);
            self.finder.find(&goal, &starts, 2 * STEPS, rng).is_none()
        };
        let chance = share(belief.worlds);
        let among_beliefs = chance + (1.0 - chance) * (0..TRIALS).filter(follows).count() as f64 / TRIALS as f64;
        among_beliefs * (1.0 - UNCHALLENGED * 0.35_f64.powi(belief.challenges as i32))
    }
}
