//! Builds a few questions of each kind, and weighs what each is expected to teach against the effort of answering it.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Audience;
use super::beliefs::{Belief, Source, chance_of_valid, entropy};
use crate::generate::{Finder, Goal, random_stream, shrink};
use crate::model::Model;

/// A belief that is at least this likely is kept by each question that is not about it.
pub(super) const FIRM: f64 = 0.5;
/// More doubtful beliefs are broken until the chance of "valid" is down to this.
const EVEN: f64 = 0.62;
/// The steps for each change that is sought.
const STEPS: usize = 250;
const TESTS: usize = 4;
const EXPLORATIONS: usize = 2;
/// Larger examples are cut down to this before a question is made of them.
const LARGEST_BASE: usize = 60;

/// What a question is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Plan {
    /// A valid example with the few edits that break one belief: a doubtful rule, a rival, or a bound.
    Test(usize),
    /// A new model that keeps the firm beliefs and breaks several of the others.
    Explore,
    /// About half of an invalid example that no rule explains.
    Isolate(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Proposal {
    pub plan: Plan,
    pub model: Model,
    /// Expected bits for each unit of effort.
    pub worth: f64,
}

pub(super) struct Chooser<'a> {
    pub finder: &'a Finder,
    pub beliefs: &'a [Belief],
    pub valid: Vec<&'a Model>,
    pub unexplained: Vec<&'a Model>,
    pub audience: Audience,
    /// The chance that a new model which breaks no belief is invalid all the same.
    pub surprise: f64,
    /// What is left of the worth of isolating, after the tries so far.
    pub patience: f64,
}

impl Chooser<'_> {
    /// Some questions, the best first.
    pub fn proposals(&self, seed: u64, stream: u64) -> Vec<Proposal> {
        let plans = self.plans(&mut random_stream(seed, stream << 8));
        let jobs = plans.into_par_iter().enumerate();
        let mut proposals: Vec<_> = jobs
            .filter_map(|(job, plan)| self.build(plan, &mut random_stream(seed, (stream << 8) + 1 + job as u64)))
            .collect();
        proposals.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        proposals
    }

    fn plans(&self, rng: &mut ChaCha8Rng) -> Vec<Plan> {
        let open: Vec<_> = (0..self.beliefs.len()).filter(|&at| self.beliefs[at].source != Source::Known).collect();
        let doubt = |&at: &usize| entropy(self.beliefs[at].chance).powi(3) + 1e-9;
        let tests = open.sample_weighted(rng, TESTS, doubt).into_iter().flatten().map(|&at| Plan::Test(at));
        let smallest = (0..self.unexplained.len()).min_by_key(|&at| self.unexplained[at].object_count());
        let any = (!self.unexplained.is_empty()).then(|| rng.random_range(0..self.unexplained.len()));
        let explorations = if self.valid.is_empty() { 3 * EXPLORATIONS } else { EXPLORATIONS };
        let isolations = smallest.into_iter().chain(any).filter(|_| !self.valid.is_empty()).map(Plan::Isolate);
        std::iter::repeat_n(Plan::Explore, explorations).chain(isolations).chain(tests).collect()
    }

    fn build(&self, plan: Plan, rng: &mut ChaCha8Rng) -> Option<Proposal> {
        let model = match plan {
            Plan::Test(belief) => self.test(belief, rng)?,
            Plan::Explore => self.explore(rng)?,
            Plan::Isolate(example) => self.isolate(self.unexplained[example], rng)?,
        };
        let valid = chance_of_valid(self.beliefs, &model);
        let bits = match plan {
            // The first valid example is worth more than its bit: learning cannot start without one.
            _ if self.valid.is_empty() => valid.max(1e-9),
            // A wrong rule in the user's file costs more than a missing one.
            Plan::Test(at) if matches!(self.beliefs[at].source, Source::Rule(_)) => 1.1 * entropy(valid),
            Plan::Test(_) => entropy(valid),
            Plan::Explore => entropy(valid * (1.0 - self.surprise)),
            Plan::Isolate(_) => self.patience,
        };
        Some(Proposal { plan, worth: bits / self.audience.effort(model.own_objects().count()), model })
    }

    /// Keeps the beliefs that are at least as `likely`, and the existing rules.
    fn keeping(&self, likely: f64, but: Option<usize>) -> Goal<'_> {
        let kept = self
            .beliefs
            .iter()
            .enumerate()
            .filter(|&(at, belief)| Some(at) != but && (belief.chance >= likely || belief.source == Source::Known));
        Goal { keeps: kept.map(|(_, belief)| &*belief.constraint).collect(), breaks: Vec::new() }
    }

    fn test(&self, belief: usize, rng: &mut ChaCha8Rng) -> Option<Model> {
        let constraint = &*self.beliefs[belief].constraint;
        let has_subject = |model: &&Model| model.instances(constraint.context()).next().is_some();
        let base = self.valid.sample(rng, 3).copied().max_by_key(has_subject).map(|base| self.cut_down(base));
        // Some beliefs cannot be broken without others, so the goal gives way by degrees.
        let (mut goal, mut model) = [0.15, FIRM, 2.0].into_iter().find_map(|likely| {
            let goal = Goal { breaks: vec![constraint], ..self.keeping(likely, Some(belief)) };
            let find = |rng: &mut _| self.finder.find(&goal, base.as_ref().as_slice(), STEPS, rng);
            // The narrowest miss is what pins a bound.
            let misses = [find(rng)?].into_iter().chain((0..2).filter_map(|_| find(rng)));
            let model = misses.min_by(|a, b| constraint.distance(a).total_cmp(&constraint.distance(b)))?;
            Some((goal, model))
        })?;
        if self.beliefs[belief].chance < FIRM {
            self.dare(&mut goal, &mut model, 1.0, rng);
        }
        self.trim(&mut model);
        Some(model)
    }

    fn explore(&self, rng: &mut ChaCha8Rng) -> Option<Model> {
        // With no valid example yet, each try believes what it draws, so that the tries differ.
        let likely = if self.valid.is_empty() { rng.random_range(0.1..FIRM) } else { FIRM };
        let (mut goal, mut model) = [likely, 0.9, 2.0].into_iter().find_map(|likely| {
            let goal = self.keeping(likely, None);
            let model = self.finder.find(&goal, &[], 2 * STEPS, rng)?;
            Some((goal, model))
        })?;
        if self.valid.is_empty() {
            return Some(model);
        }
        // A walk that minds no doubtful belief teaches most, unless it breaks so many that it is bound to be invalid.
        let (mut careful, minded) = (goal.clone(), FIRM * rng.random::<f64>().powi(2));
        let doubtful = self.beliefs.iter().filter(|belief| (minded..FIRM).contains(&belief.chance));
        careful
            .keeps
            .extend(doubtful.map(|belief| &*belief.constraint).filter(|kept| kept.is_kept_by(&model)).take(40));
        let size = self.audience.size();
        self.finder.vary(&careful, &mut model, rng.random_range(size / 2..=size), rng);
        self.dare(&mut goal, &mut model, 1.0 - self.surprise, rng);
        Some(model)
    }

    /// Breaks further doubtful beliefs, for as long as "valid" stays the likelier answer.
    fn dare<'a>(&'a self, goal: &mut Goal<'a>, model: &mut Model, otherwise_valid: f64, rng: &mut ChaCha8Rng) {
        let mut doubtful: Vec<_> = self.beliefs.iter().filter(|belief| belief.chance < FIRM).collect();
        doubtful.shuffle(rng);
        let mut valid = otherwise_valid * chance_of_valid(self.beliefs, model);
        for belief in doubtful.into_iter().take(20) {
            let constraint = &*belief.constraint;
            if valid < EVEN || valid * (1.0 - belief.chance) < 1.0 - EVEN || constraint.is_broken_by(model) {
                continue;
            }
            let mut bolder = goal.clone();
            bolder.keeps.retain(|&kept| !std::ptr::eq(kept, constraint));
            bolder.breaks.push(constraint);
            if self.finder.reach(&bolder, model, STEPS / 5, rng) {
                *goal = bolder;
                valid = otherwise_valid * chance_of_valid(self.beliefs, model);
            }
        }
    }

    fn isolate(&self, example: &Model, rng: &mut ChaCha8Rng) -> Option<Model> {
        let mut model = example.clone();
        let mut goal = self.keeping(FIRM, None);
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
            let (breaks, keeps) =
                self.beliefs.iter().map(|belief| &*belief.constraint).partition(|rule| rule.is_broken_by(model));
            let goal = Goal { keeps, breaks };
            shrink(model, |model| goal.is_met_by(model));
        }
    }

    fn cut_down(&self, example: &Model) -> Model {
        let mut model = example.clone();
        if model.object_count() > LARGEST_BASE {
            let goal = self.keeping(FIRM, None);
            shrink(&mut model, |model| model.own_objects().nth(LARGEST_BASE / 2).is_some() && goal.is_met_by(model));
        }
        model
    }
}
