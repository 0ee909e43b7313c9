//! Builds a few questions of each kind, and weighs what each is expected to teach against the effort of answering it.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Audience;
use super::beliefs::{Belief, Beliefs, Key, chance_of_valid, entropy};
use super::introduce::Stranger;
use super::worlds::Worlds;
use crate::ecore::ClassId;
use crate::generate::{Finder, Goal, Part, random_stream, shrink};
use crate::model::Model;

/// The steps for each change that is sought.
pub(super) const STEPS: usize = 250;
const TESTS: usize = 8;
const CHALLENGES: usize = 2;
const INTRODUCTIONS: usize = 3;
const EXPLORATIONS: usize = 3;
/// How many changes may bring a question's chance of "valid" nearer to even, and where it is near enough.
const CHANGES: usize = 10;
const EVEN: std::ops::Range<f64> = 0.45..0.6;
/// A belief that is less likely than this does not keep a question from being shortened.
const NEGLIGIBLE: f64 = 0.02;
/// A belief is only put to a person as a rule if it is this likely.
pub(super) const LIKELY_RULE: f64 = 0.25;
/// The most nodes in the expression of a rule that counts as plain.
const PLAIN_RULE: usize = 8;
/// Larger examples are cut down to this before a question is made of them.
const LARGEST_BASE: usize = 60;

/// What a question is for.
#[derive(Clone, Copy, Debug)]
enum Plan<'a> {
    /// A valid example with the few edits that break one belief: a doubtful rule, a rival, or a bound.
    Test(&'a Belief),
    /// A valid example with edits that break a likely belief in a way unlike that of the invalid examples.
    Challenge(&'a Belief),
    /// A model that keeps one likely set of rules, and does much that no valid example has done.
    Explore,
    /// A model with a class, a feature or a literal that no valid example has yet.
    Introduce(&'a Stranger),
    /// About half of an invalid example that no belief explains.
    Isolate(&'a Model),
}

/// What a question was for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Test,
    Challenge(Key),
    Explore,
    Introduce(Part),
    Isolate,
}

#[derive(Clone, Debug)]
pub(super) struct Proposal<'a> {
    pub purpose: Purpose,
    pub model: Model,
    /// The belief that it tests.
    pub subject: Option<&'a Belief>,
    /// The chance of "valid", by the beliefs alone.
    pub expected: f64,
    /// Expected bits for each unit of effort.
    pub worth: f64,
}

pub(super) struct Chooser<'a> {
    pub finder: &'a Finder,
    pub beliefs: &'a Beliefs,
    pub valid: Vec<&'a Model>,
    pub unexplained: Vec<&'a Model>,
    pub strangers: &'a [Stranger],
    pub audience: Audience,
    /// The chance that a new model which breaks no belief is invalid all the same.
    pub surprise: f64,
    /// What is left of the worth of isolating, after the tries so far.
    pub patience: f64,
}

impl<'a> Chooser<'a> {
    /// Some questions, in no order.
    pub fn proposals(&self, seed: u64, stream: u64) -> Vec<Proposal<'a>> {
        let jobs = self.plans(&mut random_stream(seed, stream << 8)).into_par_iter().enumerate();
        jobs.filter_map(|(job, plan)| self.build(plan, &mut random_stream(seed, (stream << 8) + 1 + job as u64)))
            .collect()
    }

    fn plans(&self, rng: &mut ChaCha8Rng) -> Vec<Plan<'a>> {
        let stranger = self.strangers.choose_weighted(rng, |stranger| stranger.patience.powi(3)).ok();
        let introductions = stranger.into_iter().flat_map(|stranger| [Plan::Introduce(stranger); INTRODUCTIONS]);
        let mut plans: Vec<_> = introductions.chain([Plan::Explore; EXPLORATIONS]).collect();
        if self.valid.is_empty() {
            return plans;
        }
        let doubt = |belief: &Belief| entropy(belief.chance).powi(2) + 1e-9;
        let tests = self.beliefs.iter().as_slice().sample_weighted(rng, TESTS, doubt).into_iter().flatten();
        plans.extend(tests.map(Plan::Test));
        let likely: Vec<_> = self.beliefs.iter().filter(|belief| belief.is_suspect() && belief.chance > 0.5).collect();
        let challenged = likely.sample_weighted(rng, CHALLENGES, |belief| Self::worth_of_challenge(belief).powi(4));
        plans.extend(challenged.into_iter().flatten().map(|&belief| Plan::Challenge(belief)));
        let smallest = self.unexplained.iter().min_by_key(|model| model.object_count());
        plans.extend(smallest.into_iter().chain(self.unexplained.choose(rng)).map(|&model| Plan::Isolate(model)));
        plans
    }

    fn build(&self, plan: Plan<'a>, rng: &mut ChaCha8Rng) -> Option<Proposal<'a>> {
        let (purpose, mut model) = match plan {
            Plan::Test(belief) => (Purpose::Test, self.test(belief, rng)?),
            Plan::Challenge(belief) => (Purpose::Challenge(belief.key.clone()), self.challenge(belief, rng)?),
            Plan::Explore => (Purpose::Explore, self.explore(rng)?),
            Plan::Introduce(stranger) => return self.introduce(stranger, rng),
            Plan::Isolate(example) => (Purpose::Isolate, self.isolate(example, rng)?),
        };
        if matches!(plan, Plan::Test(_) | Plan::Challenge(_)) {
            self.trim(&mut model);
        }
        let (expected, objects) = (self.chance_of_valid(&model), model.own_objects().count());
        let bits = match plan {
            // The first valid example is worth more than its bit: learning cannot start without one.
            _ if self.valid.is_empty() => (2.0 * expected).max(1e-9),
            Plan::Test(_) => entropy(expected),
            Plan::Challenge(belief) => entropy(expected).max(Self::worth_of_challenge(belief)),
            Plan::Explore => entropy(expected * (1.0 - self.surprise)),
            Plan::Isolate(_) | Plan::Introduce(_) => self.patience * expected.sqrt(),
        };
        // A large valid model also refutes the flukes that nobody has thought of yet.
        let bits = bits * (1.0 + 0.2 * expected * (objects as f64 / 30.0).min(1.0));
        let subject = if let Plan::Test(belief) | Plan::Challenge(belief) = plan { Some(belief) } else { None };
        Some(Proposal { purpose, subject, expected, worth: bits / self.audience.effort(objects), model })
    }

    fn introduce(&self, stranger: &Stranger, rng: &mut ChaCha8Rng) -> Option<Proposal<'a>> {
        let (model, hope) = stranger.introduce(self.finder, self.beliefs, rng)?;
        // Hope counts for just enough to choose among the tries.
        let worth = stranger.patience * (hope / 200.0).exp() / self.audience.effort(model.object_count());
        let purpose = Purpose::Introduce(stranger.part);
        Some(Proposal { purpose, subject: None, expected: self.chance_of_valid(&model), worth, model })
    }

    /// The bits that a further challenge is expected to give. A long rule is more often a fluke.
    fn worth_of_challenge(belief: &Belief) -> f64 {
        (if belief.key.1.node_count() > PLAIN_RULE { 1.05 } else { 0.85 }) * 0.65_f64.powi(belief.challenges as i32)
    }

    fn chance_of_valid(&self, model: &Model) -> f64 {
        chance_of_valid(&self.beliefs.broken_by(model))
    }

    fn test(&self, belief: &'a Belief, rng: &mut ChaCha8Rng) -> Option<Model> {
        let constraint = &*belief.constraint;
        let base = self.base(constraint.context(), rng);
        let (goal, mut model) = (0..2).find_map(|_| {
            let mut goal = self.beliefs.supposing(!belief.worlds, |other| other.key == belief.key, rng)?;
            goal.breaks.push(constraint);
            let model = self.finder.find(&goal, base.as_ref().as_slice(), STEPS, rng)?;
            Some((goal, model))
        })?;
        // A person who rejects the rule is shown this model, which should then have no other fault.
        if self.audience == Audience::Program || belief.chance < LIKELY_RULE {
            self.balance(goal, &mut model, 1.0, rng);
        }
        Some(model)
    }

    /// Breaks a likely belief, and keeps as many as it can of the others that would explain the same examples.
    fn challenge(&self, belief: &'a Belief, rng: &mut ChaCha8Rng) -> Option<Model> {
        let is_ally =
            |other: &Belief| other.key == belief.key || other.is_suspect() && other.rejects.is_subset(&belief.rejects);
        let mut goal = self.beliefs.supposing(belief.worlds, is_ally, rng)?;
        goal.breaks.push(&belief.constraint);
        let base = self.base(belief.key.0, rng);
        let mut model = self.finder.find(&goal, base.as_ref().as_slice(), 2 * STEPS, rng)?;
        let others =
            self.beliefs.iter().filter(|other| other.key != belief.key && !other.rejects.is_disjoint(&belief.rejects));
        let others: Vec<_> = others.collect();
        let weight =
            |other: &&Belief| other.prior.sqrt() * other.rejects.intersection_count(&belief.rejects).pow(2) as f64;
        for other in others.sample_weighted(rng, 3 * CHANGES, weight).ok()? {
            goal.keeps.push(&other.constraint);
            if other.constraint.is_broken_by(&model) && !self.finder.reach(&goal, &mut model, STEPS / 4, rng) {
                goal.keeps.pop();
            }
        }
        Some(model)
    }

    fn explore(&self, rng: &mut ChaCha8Rng) -> Option<Model> {
        let (goal, mut model) = self.supposed(rng)?;
        let largest = self.valid.iter().map(|model| model.object_count()).max();
        let Some(size) = largest.map(|largest| (2 * largest + 2).min(self.audience.size())) else {
            self.balance(goal, &mut model, 0.0, rng);
            return Some(model);
        };
        self.finder.vary(&goal, &mut model, rng.random_range(size / 2..=size), rng);
        self.balance(goal, &mut model, 1.0 - self.surprise, rng);
        Some(model)
    }

    /// A model that keeps one of the drawn sets of rules or, if none is found, the existing rules.
    fn supposed(&self, rng: &mut ChaCha8Rng) -> Option<(Goal<'a>, Model)> {
        (0..3).find_map(|attempt| {
            let goal = self.beliefs.supposing(Worlds::MAX, |_| attempt == 2, rng)?;
            let base = self.valid.choose(rng).filter(|_| attempt > 0).map(|base| self.cut_down(base));
            let model = self.finder.find(&goal, base.as_ref().as_slice(), 2 * STEPS, rng)?;
            Some((goal, model))
        })
    }

    /// Mends what a model breaks, or breaks more, until it is about as likely to be valid as not. If it breaks no
    /// belief, it is valid with the chance `otherwise`; with 0, it is only mended.
    fn balance<'b>(&'b self, mut goal: Goal<'b>, model: &mut Model, otherwise: f64, rng: &mut ChaCha8Rng) {
        let mut broken = self.beliefs.broken_by(model);
        for _ in 0..CHANGES {
            let (valid, mut next) = (otherwise * chance_of_valid(&broken), goal.clone());
            let is_free = |belief: &&Belief| {
                !goal.keeps.iter().chain(&goal.breaks).any(|&set| std::ptr::eq(set, &*belief.constraint))
            };
            let (choices, demands): (Vec<_>, _) = match valid {
                _ if EVEN.contains(&valid) => return,
                ..0.5 => (broken.iter().copied().filter(is_free).collect(), &mut next.keeps),
                _ => {
                    let fits = |belief: &&Belief| {
                        valid * (1.0 - belief.chance) > 0.35
                            && !broken.iter().any(|other| std::ptr::eq(*other, *belief))
                    };
                    (self.beliefs.iter().filter(fits).filter(is_free).collect(), &mut next.breaks)
                }
            };
            let Ok(belief) = choices.choose_weighted(rng, |belief| belief.chance) else { return };
            demands.push(&belief.constraint);
            let mut changed = model.clone();
            if self.finder.reach(&next, &mut changed, STEPS / 5, rng) {
                let now = self.beliefs.broken_by(&changed);
                let distance = |broken| (otherwise.max(0.01) * chance_of_valid(broken) - 0.52).abs();
                if distance(&now) <= distance(&broken) {
                    (goal, *model, broken) = (next, changed, now);
                }
            }
        }
    }

    fn isolate(&self, example: &Model, rng: &mut ChaCha8Rng) -> Option<Model> {
        let mut model = example.clone();
        let mut goal = self.beliefs.keeping(|belief| belief.chance >= 0.1 && belief.is_suspect());
        goal.keeps.retain(|constraint| constraint.is_kept_by(&model));
        let count = model.own_objects().count();
        if count > LARGEST_BASE {
            shrink(&mut model, |model| 2 * model.own_objects().count() >= count && goal.is_met_by(model));
        } else {
            self.finder.wear_down(&goal, &mut model, rng);
        }
        Some(model)
    }

    /// Leaves a person no more to read than the question needs.
    fn trim(&self, model: &mut Model) {
        if self.audience == Audience::Person {
            let all = self.beliefs.keeping(|belief| belief.chance >= NEGLIGIBLE).keeps;
            let (breaks, keeps) = all.into_iter().partition(|rule| rule.is_broken_by(model));
            let goal = Goal { keeps, breaks };
            shrink(model, |model| goal.is_met_by(model));
        }
    }

    /// A valid example to start from, if it can be one with an object of `class`.
    fn base(&self, class: ClassId, rng: &mut ChaCha8Rng) -> Option<Model> {
        let has_subject = |model: &&Model| model.instances(class).next().is_some();
        self.valid.sample(rng, 4).copied().max_by_key(has_subject).map(|base| self.cut_down(base))
    }

    fn cut_down(&self, example: &Model) -> Model {
        let mut model = example.clone();
        if model.object_count() > LARGEST_BASE {
            let goal = self.beliefs.keeping(|belief| belief.chance >= 0.5);
            shrink(&mut model, |model| model.own_objects().nth(LARGEST_BASE / 2).is_some() && goal.is_met_by(model));
        }
        model
    }
}
