//! The traits of a rule that come from the witnessed ones beside it. People write rules in series.

use super::weights::Trait::*;
use super::weights::{Traits, doublings, whether};
use crate::learn::search::candidate::Candidate;
use crate::learn::search::choice::Choice;
use crate::learn::search::merge::merge;
use crate::learn::search::term::Clause;
use crate::learn::search::vocabulary::Vocabulary;

/// About the most that a fitted task has.
const MOST_UNEVEN: f32 = 1.8;

/// The rules that explain the invalid examples at first sight.
pub struct Company<'a> {
    vocabulary: &'a Vocabulary<'a>,
    rules: Vec<&'a Candidate>,
    choice: &'a Choice<'a>,
    /// How unevenly the examples fall on those rules: the standard deviation of the logarithms of their numbers.
    unevenness: f32,
}

impl<'a> Company<'a> {
    pub fn new(vocabulary: &'a Vocabulary, choice: &'a Choice<'a>) -> Company<'a> {
        let chosen = choice.rules.iter().map(|&rule| &choice.score.candidates[rule]);
        let rules: Vec<&Candidate> = chosen.filter(|rule| rule.record.is_witnessed()).collect();
        let logarithms = rules.iter().map(|rule| (rule.record.rejects.len() as f32).log2());
        let count = rules.len().max(1) as f32;
        let mean = logarithms.clone().sum::<f32>() / count;
        let variance = logarithms.map(|logarithm| (logarithm - mean).powi(2)).sum::<f32>() / count;
        Company { vocabulary, rules, choice, unevenness: variance.sqrt().min(MOST_UNEVEN) }
    }

    pub fn traits(&self, candidate: &Candidate) -> Traits {
        if candidate.record.is_witnessed() {
            let all = candidate.record.rejects.len();
            let own = candidate.record.examples().filter(|&example| !self.choice.rejects(example)).count();
            return vec![(RepeatBesideOwn, if own >= 2 { (all - own).min(2 * own) as f32 } else { 0.0 })];
        }
        let (clause, list) = (&candidate.clause, candidate.clause.bounded_list());
        let others = self.rules.iter().map(|rule| &rule.clause);
        let is_apart = |a, b| !self.vocabulary.metamodel.conforms(a, b) && !self.vocabulary.metamodel.conforms(b, a);
        let is_kindred =
            |other: &&Clause| list.is_some() && other.bounded_list() == list && is_apart(other.class, clause.class);
        let is_half = list.is_none() && others.clone().any(|other| merge(self.vocabulary, clause, other).is_some());
        vec![
            (UnwitnessedAtRandom, self.unevenness),
            (OtherHalf, whether(is_half)),
            (Kindred, doublings(others.filter(is_kindred).count() as f32)),
        ]
    }
}
