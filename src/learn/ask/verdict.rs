//! The rules at the end: the learner's, corrected by what the answers have borne out.

use fixedbitset::FixedBitSet;

use super::beliefs::{Belief, Source};
use crate::learn::{Draft, Finding, Outcome, Proposal};

/// A belief that an answer breaks is borne out once it is this likely.
const BORNE_OUT: f64 = 0.75;

/// A rule that no answer bears out is written only with this tenure.
const SETTLED: f64 = 0.55;

/// The settled rules and the beliefs that are borne out, but for those whose invalid examples others that are borne out
/// explain. The examples from `given` on are answers.
pub(super) fn standing(beliefs: &[Belief], given: usize) -> Vec<&Belief> {
    let is_borne_out = |belief: &Belief| belief.chance >= BORNE_OUT && belief.rejects.maximum() >= Some(given);
    let is_wanted = |belief: &&Belief| match belief.source {
        Source::Known => false,
        Source::Rule(_) => belief.tenure >= SETTLED || belief.chance >= BORNE_OUT,
        _ => is_borne_out(belief) || belief.tenure >= SETTLED && !belief.rejects.is_clear(),
    };
    let mut rules: Vec<_> = beliefs.iter().filter(is_wanted).collect();
    let mut weakest_first = rules.clone();
    weakest_first.sort_by_key(|rule| (is_borne_out(rule), rule.rejects.count_ones(..), std::cmp::Reverse(rule.source)));
    for rule in weakest_first.into_iter().filter(|rule| !rule.rejects.is_clear()) {
        let mut explained = FixedBitSet::new();
        let others = rules.iter().filter(|other| other.key != rule.key && is_borne_out(other));
        others.for_each(|other| explained.union_with(&other.rejects));
        if rule.rejects.is_subset(&explained) {
            rules.retain(|other| other.key != rule.key);
        }
    }
    rules
}

/// The `standing` beliefs as rules, and what else of the outcome is still believed as candidates.
pub(super) fn proposal(beliefs: &[Belief], outcome: &Outcome, given: usize, tolerance: usize) -> Proposal {
    let standing = standing(beliefs, given);
    let draft = |belief: &Belief| {
        let finding = finding(outcome, belief);
        let tested = Some(belief.chance.min(0.99)).filter(|_| belief.rejects.maximum() >= Some(given));
        let is_demoted = matches!(belief.source, Source::Rule(_)) && standing.iter().all(|rule| rule.key != belief.key);
        let learned = finding.and_then(|finding| finding.confidence).filter(|_| !is_demoted).or(Some(belief.chance));
        let rivals = finding.iter().flat_map(|finding| &finding.rivals);
        Draft {
            confidence: tested.into_iter().chain(learned).reduce(f64::max),
            rivals: rivals.map(|rival| Draft::new(rival.rule.context, rival.rule.body.clone())).collect(),
            ..Draft::new(belief.key.0, belief.key.1.clone())
        }
    };
    let is_candidate =
        |belief: &&Belief| finding(outcome, belief).is_some() && standing.iter().all(|rule| rule.key != belief.key);
    Proposal {
        candidates: beliefs.iter().filter(is_candidate).map(draft).collect(),
        rules: standing.iter().copied().map(draft).collect(),
        tolerance: Some(tolerance),
        advice: outcome.advice.clone(),
    }
}

/// The rule or the candidate of `outcome` that a belief stands for.
pub(super) fn finding<'a>(outcome: &'a Outcome, belief: &Belief) -> Option<&'a Finding> {
    match belief.source {
        Source::Rule(index) => outcome.rules.get(index),
        Source::Candidate(index) => outcome.candidates.get(index),
        _ => None,
    }
}
