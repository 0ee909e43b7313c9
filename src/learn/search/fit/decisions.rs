//! The decisions that lead to the best set of candidates on a task's test models, each with its alternatives.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::sets::Task;
use crate::ecore::ClassId;
use crate::learn::Verdicts;
use crate::learn::search::choice::Choice;
use crate::learn::search::confidence::stand_ins;
use crate::learn::search::score::Score;
use crate::learn::search::score::weights::{Trait, Traits};
use crate::learn::search::vocabulary::Vocabulary;
use crate::learn::search::wording::word;
use crate::ocl::Expr;
use crate::project::Label;

/// How right it is to choose a false rule, to miss a true one, and to add one that says nothing new. The truth is 1.
const FALSE: f32 = 0.001;
const MISSED: f32 = 0.01;
const NEEDLESS: f32 = 0.9;
/// The most for a rule that is weaker than the true one, and for one that also says a part of another.
const WEAKER: f32 = 0.15;
const INEXACT: f32 = 0.6;
/// The bits by which a rule is less right for each bit that it costs more than the best wording.
const CONTORTED: f32 = 0.3;
/// The share of a true rule's test models that must be rejected for it to count as found.
const FOUND: f32 = 0.95;
/// The dearest rule that should be found without a witness.
const DEAREST_UNWITNESSED: f32 = 11.0;
/// A needless candidate that loses more than this teaches nothing.
const HOPELESS: f32 = -15.0;

pub struct Decision {
    pub weight: f32,
    /// The traits by which each alternative differs from the best set, and how right it is.
    pub alternatives: Vec<(Traits, f32)>,
}

/// What a task's true rules say of its test models.
pub struct Answers<'a> {
    verdicts: Verdicts<'a>,
    valid: FixedBitSet,
    /// The test models that break each true rule.
    breakers: Vec<FixedBitSet>,
}

/// The candidates of one set of examples, judged on the test models.
struct Judged<'a> {
    answers: &'a Answers<'a>,
    score: &'a Score<'a>,
    rejected: Vec<FixedBitSet>,
}

impl<'a> Answers<'a> {
    pub fn new(task: &'a Task) -> Answers<'a> {
        let verdicts =
            Verdicts::new(&task.environment, &task.test.iter().map(|example| &example.model).collect::<Vec<_>>());
        let valid = (0..task.test.len()).filter(|&index| task.test[index].label == Label::Valid).collect();
        let mut answers = Answers { verdicts, valid, breakers: Vec::new() };
        answers.breakers = task.oracle.iter().map(|rule| answers.rejected(rule.context, &rule.body)).collect();
        answers.breakers.retain(|breakers| !breakers.is_clear());
        answers
    }

    fn rejected(&self, class: ClassId, body: &Expr) -> FixedBitSet {
        self.verdicts.culprits(class, body).into_iter().map(|broken| broken.0).collect()
    }

    pub fn decisions(&self, vocabulary: &Vocabulary, score: &Score, weight: f32) -> Vec<Decision> {
        let clauses = score.candidates.iter().map(|candidate| &candidate.clause);
        let rejected = clauses.map(|clause| self.rejected(clause.class, &word(vocabulary, clause))).collect();
        let judged = Judged { answers: self, score, rejected };
        let best = judged.best();
        let amounts = |choice: &Choice| {
            let mut amounts = [0.0; Trait::ALL.len()];
            score.traits(choice).into_iter().for_each(|(name, amount)| amounts[name as usize] += amount);
            amounts
        };
        let base = amounts(&best);
        let relative = |(choice, rightness): (Choice, f32)| {
            let differences = amounts(&choice).into_iter().zip(base).map(|(amount, base)| amount - base);
            (Trait::ALL.iter().copied().zip(differences).filter(|(_, amount)| amount.abs() > 1e-3).collect(), rightness)
        };
        let decision = |options: Vec<_>| Decision { weight, alternatives: options.into_iter().map(relative).collect() };
        let replacements = best.rules.iter().map(|&rule| judged.replacements(&best, rule));
        replacements.chain(judged.additions(&best)).map(decision).collect()
    }
}

impl<'a> Judged<'a> {
    fn is_true(&self, rule: usize) -> bool {
        self.rejected[rule].is_disjoint(&self.answers.valid)
    }

    /// Whether it rejects just what some whole true rules do.
    fn is_exact(&self, rule: usize) -> bool {
        let whole = self.answers.breakers.iter().filter(|breakers| breakers.is_subset(&self.rejected[rule]));
        self.rejected[rule].is_subset(&whole.fold(FixedBitSet::new(), |all, breakers| &all | breakers))
    }

    fn rejected_by(&self, choice: &Choice) -> FixedBitSet {
        choice.rules.iter().fold(FixedBitSet::new(), |all, &rule| &all | &self.rejected[rule])
    }

    /// For each true rule, the one or two true candidates that come closest to it.
    fn best(&self) -> Choice<'a> {
        let mut best = Choice::empty(self.score, self.score.repeats_charge(1.0));
        for breakers in self.answers.breakers.iter().chain(&self.answers.breakers) {
            let known = self.rejected_by(&best);
            let share =
                |rejected: &FixedBitSet| rejected.intersection_count(breakers) as f32 / breakers.count_ones(..) as f32;
            let merit = |rule: usize| {
                let (candidate, after) = (&self.score.candidates[rule], share(&(&known | &self.rejected[rule])));
                let (gained, is_found) = (after - share(&known), after >= FOUND);
                let witnesses = candidate.record.examples().filter(|&example| !best.rejects(example)).count();
                let can_be_seen = witnesses > 0 || is_found && candidate.cost <= DEAREST_UNWITNESSED;
                let repeats = candidate.record.rejects.len() - witnesses;
                let merit = 20.0 * gained
                    + 6.0 * f32::from(is_found)
                    + 3.0 * f32::from(self.is_exact(rule))
                    + 4.0 * witnesses.min(3) as f32
                    - 3.0 * repeats as f32
                    - candidate.cost
                    - 2.0 * f32::from(candidate.is_narrow);
                (self.is_true(rule) && gained >= 0.2 && can_be_seen && best.gain(rule).is_finite())
                    .then_some((merit, rule))
            };
            if let Some((_, rule)) = (0..self.rejected.len()).filter_map(merit).max_by(|a, b| a.0.total_cmp(&b.0)) {
                best.add(rule);
            }
        }
        for rule in best.rules.clone() {
            let without = best.without(rule);
            let explains_more = self.score.candidates[rule].record.examples().any(|example| !without.rejects(example));
            if !explains_more && self.rejected[rule].is_subset(&self.rejected_by(&without)) {
                best = without;
            }
        }
        best
    }

    /// How right it is to have `choice` in place of `best`, in which `rule` is needed.
    fn rightness(&self, choice: &Choice, best: &Choice, rule: usize) -> f32 {
        let (candidates, all) = (self.score.candidates, self.rejected_by(best));
        let lost = |choice: &Choice| all.difference_count(&self.rejected_by(choice)) as f32;
        let mut new = choice.rules.iter().copied().filter(|other| !best.rules.contains(other));
        let cost = |choice: &Choice| choice.rules.iter().map(|&rule| candidates[rule].cost).sum::<f32>();
        let plainness = (-CONTORTED * (cost(choice) - cost(best)).max(0.0)).exp2();
        match lost(choice) / lost(&best.without(rule)).max(1.0) {
            _ if new.clone().any(|other| !self.is_true(other)) => FALSE,
            share if share > 1.0 - FOUND => MISSED + WEAKER * (1.0 - share).max(0.0) * plainness,
            _ if new.all(|other| self.is_exact(other)) => MISSED.max(plainness),
            _ => MISSED.max(INEXACT * plainness),
        }
    }

    /// The best set with nothing, or any other candidate, in the place of `rule`.
    fn replacements(&self, best: &Choice<'a>, rule: usize) -> Vec<(Choice<'a>, f32)> {
        let without = best.without(rule);
        let mut options = vec![without.clone()];
        for other in stand_ins(&without, rule).into_iter().filter(|&other| without.gain(other).is_finite()) {
            let mut choice = without.with(other);
            options.push(choice.clone());
            // It may stand for more rules than one, and for only a part of one.
            for &covered in without.rules.iter().filter(|&&covered| self.covers(other, covered)) {
                choice.remove(covered);
            }
            options.extend((choice.rules.len() < best.rules.len()).then(|| choice.clone()));
            options.extend(self.completed(choice, best));
        }
        let mut met = FxHashSet::default();
        options.retain(|choice| met.insert(BTreeSet::from_iter(choice.rules.clone())));
        let judge = |choice: Choice<'a>| {
            let rightness = self.rightness(&choice, best, rule);
            (choice, rightness)
        };
        options.into_iter().map(judge).collect()
    }

    /// The set with the likeliest reasons for the examples that only `best` explains, if there are any.
    fn completed(&self, mut choice: Choice<'a>, best: &Choice) -> Option<Choice<'a>> {
        let (candidates, before) = (self.score.candidates, choice.rules.len());
        loop {
            let is_open = |example: u32| best.rejects(example) && !choice.rejects(example);
            let helps = |&rule: &usize| !best.rules.contains(&rule) && candidates[rule].record.examples().any(is_open);
            let gains = (0..candidates.len()).filter(helps).map(|rule| (choice.gain(rule), rule));
            match gains.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((gain, rule)) if gain > HOPELESS => choice.add(rule),
                _ => return (choice.rules.len() > before).then_some(choice),
            }
        }
    }

    fn covers(&self, rule: usize, other: usize) -> bool {
        let (rule, other) = (&self.score.candidates[rule], &self.score.candidates[other]);
        let shared = other.probes.iter().filter(|probe| rule.probes.binary_search(probe).is_ok()).count();
        other.record.is_witnessed() && other.record.examples().all(|example| rule.record.explains(example))
            || 5 * shared > 4 * other.probes.len()
    }

    /// The best set, with or without a rule that it does not need: for each example that it leaves open, and for no example.
    fn additions(&self, best: &Choice<'a>) -> Vec<Vec<(Choice<'a>, f32)>> {
        let (candidates, all) = (self.score.candidates, self.rejected_by(best));
        let is_needless = |&rule: &usize| {
            !best.rules.contains(&rule)
                && best.gain(rule) > HOPELESS
                && (!self.is_true(rule) || self.rejected[rule].is_subset(&all))
        };
        let first_open = |rule: usize| candidates[rule].record.examples().find(|&example| !best.rejects(example));
        let mut needless: Vec<usize> = (0..candidates.len()).filter(is_needless).collect();
        needless.sort_by_key(|&rule| first_open(rule));
        let option = |&rule: &usize| (best.with(rule), if self.is_true(rule) { NEEDLESS } else { FALSE });
        let groups = needless.chunk_by(|&a, &b| first_open(a).is_some() && first_open(a) == first_open(b));
        groups.map(|rules| rules.iter().map(option).chain([(best.clone(), 1.0)]).collect()).collect()
    }
}
