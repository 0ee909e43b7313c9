//! The default learner. It enumerates the clauses of a grammar that the valid examples meet, sees what each forbids by
//! editing the examples, and picks the set with the best score. `docs/learning.md` gives the reasons.

mod bases;
mod candidate;
mod choice;
mod class_search;
mod clauses;
mod column;
mod confidence;
mod evidence;
mod grammar;
mod habit;

mod merge;
mod probes;
mod propose;
mod quota;
mod score;
mod select;
mod shortlist;
mod significance;
mod support;
mod term;
#[cfg(test)]
mod tests;
mod vocabulary;
mod wording;

pub(super) use vocabulary::is_learnable;

use super::conclude::Survey;
use super::{Options, Problem, Proposal};
use evidence::{Evidence, Sample};
use grammar::cost::{DEEP_TEST_LIMIT, TEST_LIMIT};
use vocabulary::Vocabulary;

/// Examples with fewer objects in all are searched deeply at once, and those with more than many never.
const FEW_OBJECTS: usize = 400;
const MANY_OBJECTS: usize = 200_000;

pub(super) fn search(problem: &Problem, survey: &Survey, options: &Options) -> Proposal {
    let sample = Sample::new(problem, survey, options.tolerate);
    let (valid, invalid) = sample.models.split_at(sample.valid);
    let vocabulary = Vocabulary::new(problem.environment.metamodel(), valid, invalid);
    let evidence = gather_enough(problem, &sample, &vocabulary, options);
    options.stage("choosing rules");
    propose::propose(&vocabulary, &evidence)
}

/// Dear tests are many, so they are tried only when the cheap ones leave an example without a good reason.
fn gather_enough(problem: &Problem, sample: &Sample, vocabulary: &Vocabulary, options: &Options) -> Evidence {
    let gather = |test_limit: f32| Evidence::gather(problem, sample, vocabulary, test_limit, options);
    let shallow = (sample.objects() > FEW_OBJECTS).then(|| gather(TEST_LIMIT));
    match shallow {
        Some(evidence) if propose::leaves_nothing_open(&evidence) => evidence,
        Some(evidence) if sample.objects() > MANY_OBJECTS => Evidence { cut_short: vocabulary.contexts(), ..evidence },
        _ => gather(DEEP_TEST_LIMIT),
    }
}
