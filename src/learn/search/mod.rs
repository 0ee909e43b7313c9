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
#[cfg(test)]
mod fit;
mod flukes;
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

mod term;
#[cfg(test)]
mod tests;
mod vocabulary;
mod wording;

pub(super) use vocabulary::is_learnable;

use super::conclude::Survey;
use super::{Advice, Options, Problem, Proposal};
use crate::ecore::ClassId;
use choice::Choice;
use evidence::{Evidence, Sample};
use grammar::cost::{DEEP_TEST_LIMIT, TEST_LIMIT};
use score::Score;
use score::weights::FITTED;
use vocabulary::Vocabulary;

/// Examples with fewer objects in all are searched deeply at once, and those with more than many never.
const FEW_OBJECTS: usize = 400;
const MANY_OBJECTS: usize = 200_000;

pub(super) fn search(problem: &Problem, survey: &Survey, options: &Options) -> Proposal {
    choose(problem, survey, options, |vocabulary, choice, cut_short| {
        let mut proposal = propose::propose(vocabulary, choice);
        proposal.advice.extend((!cut_short.is_empty()).then_some(Advice::CutShort { classes: cut_short }));
        proposal
    })
}

/// Hands the best set of rules to `finish`, with the classes whose search met a limit. Dear tests are many, so they are
/// tried only when the cheap ones leave an example without a good reason.
fn choose<T>(
    problem: &Problem,
    survey: &Survey,
    options: &Options,
    finish: impl FnOnce(&Vocabulary, Choice, Vec<ClassId>) -> T,
) -> T {
    let sample = Sample::new(problem, survey, options.tolerate);
    let (valid, invalid) = sample.models.split_at(sample.valid);
    let vocabulary = Vocabulary::new(problem.environment.metamodel(), valid, invalid);
    let mut test_limit = if sample.objects() > FEW_OBJECTS { TEST_LIMIT } else { DEEP_TEST_LIMIT };
    loop {
        let evidence = Evidence::gather(problem, &sample, &vocabulary, test_limit, options);
        options.stage("choosing rules");
        let score = Score::new(&vocabulary, &evidence, &FITTED);
        let choice = select::best(&score);
        if test_limit == DEEP_TEST_LIMIT || propose::leaves_nothing_open(&choice) {
            return finish(&vocabulary, choice, evidence.cut_short.clone());
        }
        if sample.objects() > MANY_OBJECTS {
            return finish(&vocabulary, choice, vocabulary.contexts());
        }
        test_limit = DEEP_TEST_LIMIT;
    }
}
