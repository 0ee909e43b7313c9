//! Sets of examples: valid models that vary and cover the metamodel, and near misses of each rule.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Constraint, Coverage, Finder, Goal, random_stream};
use crate::model::Model;
use crate::ocl::Environment;
use crate::rules::Rule;
use crate::{validate, xmi};

/// How often the models that are still lacking are tried again.
const ROUNDS: usize = 6;

/// What to generate.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    /// How many valid models, and how many invalid ones.
    pub count: usize,
    /// The mean number of objects in a model.
    pub size: usize,
    /// The steps that the search for one model may take.
    pub steps: usize,
    /// Models to start from where a bare root leads nowhere.
    pub examples: &'a [&'a Model],
    /// The seed of the random numbers.
    pub seed: u64,
    /// Called for each model that was sought.
    pub on_model: &'a (dyn Fn() + Sync),
}

/// Generated models, all different. There are fewer than were ordered if no more were found.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// Models that keep every rule.
    pub valid: Vec<Model>,
    /// Models that do not.
    pub invalid: Vec<NearMiss>,
    /// The rules, by index, that were tried and that no model was found to break.
    pub unbroken: Vec<usize>,
    /// What the valid models show.
    pub coverage: Coverage,
    /// If no valid model was found: rules, by index, for which together none was.
    pub conflict: Vec<usize>,
}

/// A valid model after the few edits that break a rule.
#[derive(Clone, Debug)]
pub struct NearMiss {
    /// The model.
    pub model: Model,
    /// The rules that it breaks, by index: one, if a way was found to keep the others.
    pub broken: Vec<usize>,
}

/// Generates examples of `rules`. The invalid ones take the rules in turn.
pub fn samples(environment: &Environment, finder: &Finder, rules: &[Rule], order: Order) -> Samples {
    let constraints: Vec<_> = rules.iter().map(|rule| Constraint::of(environment, rule)).collect();
    let validity = Goal { keeps: constraints.iter().collect(), breaks: Vec::new() };
    let is_valid = |model: &&Model| validate::structure(model).is_empty() && validity.is_met_by(model);
    let examples = order.examples.iter().copied().filter(is_valid).collect();
    let mut run = Run { finder, order, validity, examples, fallback: None, streams: 0, seen: FxHashSet::default() };
    let find = |starts| finder.find(&run.validity, starts, 4 * order.steps, &mut random_stream(order.seed, 0));
    run.fallback = find(&[]).or_else(|| run.examples.first().and_then(|_| find(&run.examples)));
    if run.fallback.is_none() {
        return Samples { conflict: run.conflict(), coverage: Coverage::of(finder, []), ..Samples::default() };
    }
    let mut valid = Vec::new();
    for _ in 0..ROUNDS {
        let lacking = vec![(); order.count - valid.len()];
        valid.extend(run.each(&lacking, |run, (), rng| run.valid(rng)).into_iter().flatten());
    }
    let coverage = run.cover(environment, &mut valid);
    let (invalid, unbroken) = run.near_misses();
    Samples { valid, invalid, unbroken, coverage, conflict: Vec::new() }
}

/// A rule to break, and whether the others are to be kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Turn {
    rule: usize,
    alone: bool,
}

struct Run<'a> {
    finder: &'a Finder,
    order: Order<'a>,
    validity: Goal<'a>,
    /// The examples that are valid.
    examples: Vec<&'a Model>,
    /// A valid model, to start from when a new start fails.
    fallback: Option<Model>,
    /// How many streams of random numbers are used up.
    streams: u64,
    /// The hashes of the models so far.
    seen: FxHashSet<u64>,
}

impl<'a> Run<'a> {
    fn next_stream(&mut self) -> ChaCha8Rng {
        self.streams += 1;
        random_stream(self.order.seed, self.streams)
    }

    /// Seeks a model for each job, in parallel, and keeps those that are new.
    fn each<J: Sync>(
        &mut self,
        jobs: &[J],
        seek: impl Fn(&Run<'a>, &J, &mut ChaCha8Rng) -> Option<Model> + Sync,
    ) -> Vec<Option<Model>> {
        let streams: Vec<_> = jobs.iter().map(|_| self.next_stream()).collect();
        let hashed = |model: Model| (FxBuildHasher.hash_one(xmi::write(&model)), model);
        let found: Vec<_> =
            jobs.par_iter().zip(streams).map(|(job, mut rng)| seek(self, job, &mut rng).map(hashed)).collect();
        let keep_new = |found: Option<_>| found.filter(|&(hash, _)| self.seen.insert(hash)).map(|(_, model)| model);
        found.into_iter().map(keep_new).collect()
    }

    fn valid(&self, rng: &mut ChaCha8Rng) -> Option<Model> {
        let Order { size, steps, on_model, .. } = self.order;
        let mut model = self.finder.find(&self.validity, &[], steps / 4, rng).or_else(|| self.fallback.clone())?;
        let size = rng.random_range(size.div_ceil(3)..=size * 5 / 3);
        self.finder.vary(&self.validity, &mut model, size, rng);
        on_model();
        Some(model)
    }

    /// Works what no model shows yet into the models, each part into one.
    fn cover(&mut self, environment: &Environment, models: &mut [Model]) -> Coverage {
        let mut coverage = Coverage::of(self.finder, &*models);
        for round in 0..3 {
            let mut jobs = vec![Vec::new(); models.len().min(coverage.missing.len())];
            // A few small models cannot show all of a large metamodel.
            let share = coverage
                .missing
                .iter()
                .step_by(coverage.missing.len().div_ceil(jobs.len() * self.order.size + 1).max(1));
            for (job, part) in (0..jobs.len()).cycle().zip(share) {
                jobs[job].push(part.absence(environment));
            }
            let hosts: Vec<_> = (0..models.len()).cycle().skip(round * jobs.len()).zip(jobs).collect();
            let richer = self.each(&hosts, |run, (host, absences), rng| run.enriched(&models[*host], absences, rng));
            for ((host, _), model) in hosts.iter().zip(richer) {
                model.into_iter().for_each(|model| models[*host] = model);
            }
            coverage = Coverage::of(self.finder, &*models);
        }
        coverage
    }

    fn enriched(&self, model: &Model, absences: &[Constraint], rng: &mut ChaCha8Rng) -> Option<Model> {
        let (mut model, mut goal) = (model.clone(), self.validity.clone());
        let steps = if goal.keeps.is_empty() { 40 } else { self.order.steps / 40 };
        for absence in absences {
            if model.object_count() > 4 * self.order.size {
                break;
            }
            goal.breaks.push(absence);
            if !self.finder.reach(&goal, &mut model, steps, rng) {
                goal.breaks.pop();
            }
        }
        (!goal.breaks.is_empty()).then_some(model)
    }

    /// The invalid models, and the rules that were given up.
    fn near_misses(&mut self) -> (Vec<NearMiss>, Vec<usize>) {
        // Each rule takes its turn. One that is not broken alone is tried without the others, and then given up.
        let mut turns: VecDeque<_> = (0..self.validity.keeps.len()).map(|rule| Turn { rule, alone: true }).collect();
        let (mut found, mut proven) = (Vec::new(), FxHashSet::default());
        let mut patience = 2 * turns.len() + ROUNDS * self.order.count;
        while found.len() < self.order.count && !turns.is_empty() && patience > 0 {
            let lacking = self.order.count - found.len();
            let wanted =
                if turns.iter().all(|turn| proven.contains(turn)) { lacking } else { lacking.min(turns.len()) };
            let jobs: Vec<_> = turns.iter().copied().cycle().take(wanted).collect();
            turns.rotate_left(wanted % turns.len());
            patience = patience.saturating_sub(wanted);
            for (turn, model) in jobs.iter().zip(self.each(&jobs, Run::near_miss)) {
                if let Some(model) = model {
                    proven.insert(*turn);
                    found.push(model);
                } else if !proven.contains(turn) {
                    turns.retain(|other| other != turn);
                    turn.alone.then(|| turns.push_front(Turn { alone: false, ..*turn }));
                }
            }
        }
        let rules = &self.validity.keeps;
        let broken = |model: &Model| (0..rules.len()).filter(|&rule| rules[rule].is_broken_by(model)).collect();
        let given_up = (0..rules.len()).filter(|&rule| turns.iter().all(|turn| turn.rule != rule)).collect();
        (found.into_iter().map(|model| NearMiss { broken: broken(&model), model }).collect(), given_up)
    }

    fn near_miss(&self, &Turn { rule, alone }: &Turn, rng: &mut ChaCha8Rng) -> Option<Model> {
        let mut goal = self.validity.clone();
        goal.breaks.push(goal.keeps.remove(rule));
        goal.keeps.retain(|_| alone);
        let fresh = self.valid(rng)?;
        let has_subject = |model: &&Model| model.instances(goal.breaks[0].context()).any(|object| model.is_own(object));
        let examples: Vec<_> = self.examples.iter().copied().filter(has_subject).collect();
        let mut starts = [vec![&fresh], examples].into_iter().filter(|starts| !starts.is_empty());
        starts.find_map(|starts| self.finder.find(&goal, &starts, self.order.steps, rng))
    }

    /// Leaves out one rule after another, for as long as still no model is found.
    fn conflict(&mut self) -> Vec<usize> {
        let mut rules: Vec<_> = (0..self.validity.keeps.len()).collect();
        for spared in rules.clone() {
            let others: Vec<_> = rules.iter().copied().filter(|&rule| rule != spared).collect();
            let goal =
                Goal { keeps: others.iter().map(|&rule| self.validity.keeps[rule]).collect(), breaks: Vec::new() };
            if self.finder.find(&goal, &[], self.order.steps / 4, &mut self.next_stream()).is_none() {
                rules = others;
            }
        }
        rules
    }
}
