//! Every rule that might be true, with the chance that it is.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::habits::habits;
use crate::ecore::ClassId;
use crate::generate::{Constraint, Finder, Goal, random_stream};
use crate::learn::{Outcome, Problem};
use crate::model::Model;
use crate::ocl::{Environment, Expr};
use crate::project::Label;
use crate::rules::Rule;

/// The learner takes its examples for random draws, which answers are not. So however sure it is, a rule is no likelier
/// than this until an answer bears it out.
const UNTESTED: f64 = 0.7;
/// The share of the latest round in a tenure.
const PACE: f64 = 0.2;
const RIVAL: f64 = 0.2;
const FORMER: f64 = 0.08;
/// The chance that an invalid example is so for a reason that is on no list.
const UNLISTED_REASON: f64 = 0.25;
/// Candidates beyond these are left for later questions.
const MOST_CANDIDATES: usize = 40;
/// How many small random models tell rules that mean the same from those that do not.
const PANEL: u64 = 128;

/// What tells rules apart.
pub(super) type Key = (ClassId, Expr);

pub(super) fn key(rule: &Rule) -> Key {
    (rule.context, rule.body.clone())
}

/// Where a belief comes from. Of beliefs that mean the same, the first in this order stands for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// An existing rule.
    Known,
    /// A learned rule, by its index in the outcome.
    Rule(usize),
    /// A candidate, by its index in the outcome.
    Candidate(usize),
    /// A rival of a rule or a candidate.
    Rival,
    /// Something that the learner put forward before, and that no valid example has refuted.
    Former,
    /// Something that no valid example does.
    Habit,
}

#[derive(Clone, Debug)]
pub(super) struct Belief {
    pub key: Key,
    pub constraint: Arc<Constraint>,
    pub source: Source,
    pub chance: f64,
    /// How much of the recent past it has been a learned rule for, from 0 to 1. Flukes come and go.
    pub tenure: f64,
    /// The invalid examples that break it, by their index among all examples.
    pub rejects: FixedBitSet,
    /// A bit for each model of the panel that breaks it.
    signature: u128,
}

/// All that was ever believed, ready to run.
pub(super) struct Memory<'a> {
    environment: &'a Environment,
    panel: Vec<Model>,
    /// Each as a habit or a former belief.
    beliefs: IndexMap<Key, Belief>,
}

impl<'a> Memory<'a> {
    pub fn new(environment: &'a Environment, finder: &Finder, seed: u64) -> Memory<'a> {
        let random = |index: u64| {
            let (goal, rng) = (Goal::default(), &mut random_stream(!seed, index));
            let mut model = finder.find(&goal, &[], 1, rng)?;
            finder.vary(&goal, &mut model, 3 + index as usize % 10, rng);
            Some(model)
        };
        let panel = (0..PANEL).into_par_iter().filter_map(random).collect();
        let mut memory = Memory { environment, panel, beliefs: IndexMap::new() };
        memory.add(habits(finder).into_iter().map(|habit| ((habit.context, habit.body), (habit.prior, Source::Habit))));
        memory
    }

    fn add(&mut self, beliefs: impl Iterator<Item = (Key, (f64, Source))>) {
        let new: Vec<_> = beliefs.filter(|(key, _)| !self.beliefs.contains_key(key)).collect();
        let prepare = |(key, (chance, source)): (Key, _)| {
            let constraint = Arc::new(Constraint::new(self.environment, key.0, &key.1));
            let signature =
                self.panel.iter().fold(0, |bits, model| bits << 1 | u128::from(constraint.is_broken_by(model)));
            (
                key.clone(),
                Belief { key, constraint, source, chance, tenure: 0.0, rejects: FixedBitSet::new(), signature },
            )
        };
        let prepared: Vec<_> = new.into_par_iter().map(prepare).collect();
        self.beliefs.extend(prepared);
    }

    /// The beliefs that the examples leave, each meaning once. The examples from `given` on are answers. The odds of
    /// each belief that is no learned rule are multiplied by `credit`.
    pub fn weigh(&mut self, problem: &Problem, outcome: &Outcome, given: usize, credit: f64) -> Vec<Belief> {
        let current = put_forward(problem, outcome);
        self.add(current.keys().map(|key| (key.clone(), (FORMER, Source::Former))));
        let pace = if problem.examples.len() > given { PACE } else { 1.0 };
        for (key, belief) in &mut self.beliefs {
            let is_rule = matches!(current.get(key), Some((_, Source::Rule(_))));
            belief.tenure += pace * (f64::from(u8::from(is_rule)) - belief.tenure);
        }
        let valid = problem.labelled(Label::Valid).filter(|(example, _)| !outcome.misfiled.contains(example));
        let valid: Vec<_> = valid.map(|(_, model)| model).collect();
        let examine = |belief: &Belief| {
            let unrefuted = || valid.iter().rev().all(|model| belief.constraint.is_kept_by(model));
            let earlier = || unrefuted().then_some((belief.chance, belief.source));
            let (chance, source) = current.get(&belief.key).copied().or_else(earlier)?;
            let mut rejects = FixedBitSet::with_capacity(problem.examples.len());
            let broken = problem.labelled(Label::Invalid).filter(|(_, model)| belief.constraint.is_broken_by(model));
            rejects.extend(broken.map(|(example, _)| example));
            let chance = if source > Source::Rule(usize::MAX) { from_odds(odds(chance) * credit) } else { chance };
            Some(Belief { chance, source, rejects, ..belief.clone() })
        };
        let remembered: Vec<_> = self.beliefs.values().collect();
        let mut beliefs = merge(remembered.into_par_iter().filter_map(examine).collect());
        for belief in beliefs.iter_mut().filter(|belief| belief.source != Source::Known) {
            let as_rule = matches!(belief.source, Source::Rule(_));
            let chance = belief.chance * if as_rule { 0.6 + 0.4 * belief.tenure } else { 1.0 };
            belief.chance = chance.max(0.8 * UNTESTED * belief.tenure);
        }
        explain(&mut beliefs, problem.examples.len(), given);
        beliefs
    }
}

/// The existing rules, and all that the learner puts forward now.
fn put_forward(problem: &Problem, outcome: &Outcome) -> IndexMap<Key, (f64, Source)> {
    let mut all: IndexMap<_, _> = problem.background.iter().map(|rule| (key(rule), (1.0, Source::Known))).collect();
    let rules = outcome.rules.iter().zip((0..).map(Source::Rule));
    let findings = rules.chain(outcome.candidates.iter().zip((0..MOST_CANDIDATES).map(Source::Candidate)));
    for (finding, source) in findings.clone() {
        let chance = (finding.confidence.unwrap_or(0.5) * UNTESTED).max(FORMER / 2.0);
        all.entry(key(&finding.rule)).or_insert((chance, source));
    }
    for rival in findings.flat_map(|(finding, _)| &finding.rivals) {
        all.entry(key(&rival.rule)).or_insert((RIVAL, Source::Rival));
    }
    all
}

/// Keeps one of the beliefs that the panel and the examples cannot tell apart, since they would share their credit.
fn merge(mut beliefs: Vec<Belief>) -> Vec<Belief> {
    beliefs.sort_by_key(|belief| belief.source);
    let (mut merged, mut places) = (Vec::<Belief>::new(), FxHashMap::default());
    for belief in beliefs {
        let is_telling = (2..PANEL as u32 - 2).contains(&belief.signature.count_ones());
        let place = *places.entry((belief.signature, belief.rejects.clone())).or_insert(merged.len());
        match merged.get_mut(place).filter(|_| is_telling && belief.source != Source::Known) {
            Some(first) => {
                first.chance = first.chance.max(belief.chance);
                first.tenure = (first.tenure + belief.tenure).min(1.0);
            }
            None => merged.push(belief),
        }
    }
    merged
}

/// Raises the chances of the beliefs that invalid examples break: each such example needs one of them to be true. This
/// is belief propagation in a noisy-or network. What the learner puts forward has had its credit for the given
/// examples already.
fn explain(beliefs: &mut [Belief], examples: usize, given: usize) {
    let mut suspects = vec![Vec::new(); examples];
    for (index, belief) in beliefs.iter().enumerate() {
        belief.rejects.ones().for_each(|example| suspects[example].push((index, 1.0)));
    }
    let mut all_odds: Vec<_> = beliefs.iter().map(|belief| odds(belief.chance)).collect();
    for _ in 0..4 {
        for (example, suspects) in suspects.iter_mut().enumerate() {
            suspects.iter().for_each(|&(suspect, factor)| all_odds[suspect] /= factor);
            let all_false: f64 = suspects.iter().map(|&(suspect, _)| 1.0 / (1.0 + all_odds[suspect])).product();
            for (suspect, factor) in suspects {
                let others_false = all_false * (1.0 + all_odds[*suspect]);
                // A belief that was picked for fitting the given examples learns little from fitting them.
                let weight = match beliefs[*suspect].source {
                    _ if example >= given => 1.0,
                    Source::Habit => 1.0,
                    Source::Former => 0.5,
                    _ => 0.25,
                };
                *factor = (1.0 - (1.0 - UNLISTED_REASON) * others_false).powf(-weight);
                all_odds[*suspect] = (all_odds[*suspect] * *factor).min(1e9);
            }
        }
    }
    beliefs.iter_mut().zip(all_odds).for_each(|(belief, odds)| belief.chance = from_odds(odds));
}

fn odds(chance: f64) -> f64 {
    chance / (1.0 - chance).max(1e-9)
}

fn from_odds(odds: f64) -> f64 {
    odds / (1.0 + odds)
}

/// The chance that `model` breaks no belief that is true.
pub(super) fn chance_of_valid(beliefs: &[Belief], model: &Model) -> f64 {
    beliefs.iter().filter(|belief| belief.constraint.is_broken_by(model)).map(|belief| 1.0 - belief.chance).product()
}

/// The bits that an answer with this chance is expected to give.
pub(super) fn entropy(chance: f64) -> f64 {
    [chance, 1.0 - chance].iter().filter(|&&chance| chance > 0.0).map(|chance| -chance * chance.log2()).sum()
}
