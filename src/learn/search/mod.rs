//! The default learner. It enumerates the clauses of a grammar that the valid examples meet, sees what each forbids by
//! editing the examples, and picks the set with the best score. `docs/learning.md` gives the reasons.
#![allow(missing_docs)]

mod bases;
mod candidates;
mod clauses;
mod column;
mod confidence;
mod grammar;
pub mod knob;
mod merge;
mod probes;
mod propose;
mod score;
mod select;
mod term;
#[cfg(test)]
mod tests;
mod vocabulary;
mod wording;

use std::time::Instant;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(super) use vocabulary::is_stored;

use super::conclude::Survey;
use super::{Options, Problem, Proposal};
use crate::ecore::ClassId;
use crate::generate::{Editor, Pool};
use crate::model::Model;
use crate::project::Label;
use candidates::Candidate;
use probes::{Probe, Watcher};
use vocabulary::Vocabulary;

/// Each has a bit in a candidate's mask.
const SCRAMBLED_MODELS: usize = 48;

/// The examples that the search works on: the valid ones, then the invalid ones that still need a reason.
struct Sample<'a> {
    models: Vec<&'a Model>,
    valid: usize,
    families: Vec<Family>,
    tolerance: usize,
}

/// An example's near-copies, itself included.
#[derive(Clone, Copy, Debug)]
struct Family {
    id: usize,
    size: usize,
    has_valid: bool,
}

/// All that the score needs to know.
pub struct Evidence {
    candidates: Vec<Candidate>,
    /// Those that an existing rule rejects name an index beyond the candidates.
    probes: Vec<Probe>,
    /// The example of each base, and how many examples the base stands for.
    bases: Vec<(usize, f32)>,
    valid: usize,
    families: Vec<Family>,
    tolerance: usize,
    cut_short: Vec<ClassId>,
}

pub(super) fn search(problem: &Problem, survey: &Survey, options: &Options) -> Proposal {
    let sample = Sample::new(problem, survey, options.tolerate);
    let (valid, invalid) = sample.models.split_at(sample.valid);
    let vocabulary = Vocabulary::new(problem.environment.metamodel(), valid, invalid);
    let evidence = gather(problem, &sample, &vocabulary, options);
    options.stage("choosing rules");
    propose::propose(&vocabulary, &evidence)
}

/// For fitting: the evidence, and a function that chooses from it.
pub fn prepare<'a>(problem: &Problem<'a>, options: &Options) -> impl Fn() -> Proposal + Sync + Send + use<'a> {
    let survey = Survey::new(problem);
    let sample = Sample::new(problem, &survey, options.tolerate);
    let (valid, invalid) = sample.models.split_at(sample.valid);
    let vocabulary = Vocabulary::new(problem.environment.metamodel(), valid, invalid);
    let evidence = gather(problem, &sample, &vocabulary, options);
    move || propose::propose(&vocabulary, &evidence)
}

pub fn knobs() -> Vec<&'static knob::Knob> {
    [
        grammar::cost::KNOBS,
        grammar::text::KNOBS,
        bases::KNOBS,
        candidates::KNOBS,
        clauses::KNOBS,
        confidence::KNOBS,
        probes::KNOBS,
        score::KNOBS,
        propose::KNOBS,
    ]
    .concat()
}

fn gather(problem: &Problem, sample: &Sample, vocabulary: &Vocabulary, options: &Options) -> Evidence {
    let environment = problem.environment;
    let editor = Editor::new(environment.metamodel().clone(), Pool::new(sample.models.iter().copied())).lenient();
    let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
    let mut bases = bases::choose(sample, &editor, &mut rng);
    let spread = bases.iter().cycle().take(SCRAMBLED_MODELS.max(bases.len())).enumerate();
    let to_scramble = spread.filter(|(index, _)| {
        bases.len() <= SCRAMBLED_MODELS || index * SCRAMBLED_MODELS % bases.len() < SCRAMBLED_MODELS
    });
    let scrambled: Vec<Model> = to_scramble.map(|(_, base)| bases::scramble(base, &editor, &mut rng)).collect();

    options.stage("enumerating rules");
    let has_time = || options.deadline.is_none_or(|deadline| Instant::now() < deadline);
    let (mut candidates, cut_short) = candidates::shortlist(sample, vocabulary, &scrambled, &has_time);

    options.stage("probing the examples");
    let watcher = |candidate: &Candidate| {
        Watcher::new(environment, candidate.clause.class, &wording::word(vocabulary, &candidate.clause))
    };
    let mut watchers: Vec<Watcher> = candidates.par_iter().map(watcher).collect();
    watchers.extend(problem.background.iter().map(|rule| Watcher::new(environment, rule.context, &rule.body)));
    let probes = probes::run(&mut bases, &editor, &watchers, options.seed);
    for (probe, index) in probes.iter().zip(0..) {
        for &rule in &probe.rejected_by {
            if let Some(candidate) = candidates.get_mut(rule as usize) {
                candidate.probes.push(index);
            }
        }
    }
    let bases = bases.iter().map(|base| (base.example, base.weight)).collect();
    Evidence {
        candidates,
        probes,
        bases,
        valid: sample.valid,
        families: sample.families.clone(),
        tolerance: sample.tolerance,
        cut_short,
    }
}

impl<'a> Sample<'a> {
    fn new(problem: &Problem<'a>, survey: &Survey, tolerance: usize) -> Sample<'a> {
        let is_open = |&(example, _): &(usize, _)| {
            survey.already_explained.binary_search_by_key(&example, |known| known.example).is_err()
        };
        let valid = problem.labelled(Label::Valid).count();
        let (examples, models): (Vec<usize>, _) =
            problem.labelled(Label::Valid).chain(problem.labelled(Label::Invalid).filter(is_open)).unzip();
        let ids = examples.iter().map(|&example| survey.likeness.family[example]);
        let mut families = FxHashMap::<usize, Family>::default();
        for (position, id) in ids.clone().enumerate() {
            families.entry(id).or_insert(Family { id, size: 0, has_valid: position < valid }).size += 1;
        }
        Sample { models, valid, families: ids.map(|id| families[&id]).collect(), tolerance }
    }
}
