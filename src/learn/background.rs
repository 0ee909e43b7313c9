//! The invalid examples that need no new rule.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{AlreadyExplained, Problem, Verdicts};
use crate::ecore::FeatureId;
use crate::project::Label;
use crate::validate::broken_bounds;

/// The invalid examples that break an existing rule or a multiplicity. Real examples often break some of those, so one
/// explains nothing unless the valid examples keep it.
pub(super) fn already_explained(problem: &Problem, verdicts: &Verdicts) -> Vec<AlreadyExplained> {
    let is_valid = |example: usize| problem.examples[example].label == Label::Valid;
    let mut found = BTreeMap::<usize, (Vec<usize>, Vec<FeatureId>)>::new();
    let rejected: Vec<_> =
        problem.background.par_iter().map(|rule| verdicts.culprits(rule.context, &rule.body)).collect();
    for (rule, rejected) in
        rejected.iter().enumerate().filter(|(_, rejected)| !rejected.iter().any(|one| is_valid(one.0)))
    {
        rejected.iter().for_each(|(example, _)| found.entry(*example).or_default().0.push(rule));
    }
    let broken: Vec<_> = problem.examples.par_iter().map(|example| broken_bounds(&example.model)).collect();
    let ignored: BTreeSet<FeatureId> =
        problem.labelled(Label::Valid).flat_map(|(example, _)| &broken[example]).copied().collect();
    for (example, _) in problem.labelled(Label::Invalid) {
        broken[example].difference(&ignored).for_each(|&feature| found.entry(example).or_default().1.push(feature));
    }
    found
        .into_iter()
        .map(|(example, (rules, multiplicities))| AlreadyExplained { example, rules, multiplicities })
        .collect()
}
