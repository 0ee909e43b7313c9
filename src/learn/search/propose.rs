//! From the evidence to a proposal: the rules that are sure enough to write, the candidates, and advice.

use super::choice::Choice;
use super::confidence::{Verdict, ceiling, from_gain, trust_in_score, weigh};
use super::evidence::Evidence;
use super::habit;
use super::merge::merge;

use super::significance::significance;
use super::term::{Clause, Test};
use super::vocabulary::Vocabulary;
use super::wording::word;
use crate::learn::{Advice, Draft, Proposal};

/// The least confidence of a candidate that is listed.
const WORTH_LISTING: f32 = 0.02;
/// What the reasons for the invalid examples must be worth, in bits, for the labels to be believed.
const BETTER_THAN_CHANCE: f32 = 8.0;

/// Or the significance that one of them must have.
const SIGNIFICANT: f32 = 2.0;
const ENOUGH_TO_JUDGE_LABELS: usize = 6;
const MOST_CANDIDATES: usize = 20;
/// With fewer different valid examples, most regularities are accidents.
const ENOUGH_VALID_EXAMPLES: usize = 5;
const FEW_INSTANCES: usize = 4;

pub fn propose(vocabulary: &Vocabulary, mut choice: Choice) -> Proposal {
    let evidence = choice.score.evidence;

    let habits = habit::count(&choice);
    let (mut sure, mut doubtful): (Vec<Verdict>, Vec<Verdict>) =
        weigh(&choice, habits).into_iter().partition(|verdict| verdict.is_sure);
    let is_random = labels_look_random(evidence, &choice);
    if is_random {
        doubtful.append(&mut sure);
        doubtful.iter_mut().for_each(|verdict| verdict.confidence /= 4.0);
    }
    doubtful.extend(runners_up(&mut choice, habits));
    doubtful.retain(|verdict| verdict.confidence >= WORTH_LISTING);
    doubtful.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    doubtful.truncate(MOST_CANDIDATES);
    // Witnessed rules first, then the plainest.
    sure.sort_by_key(|verdict| (evidence.candidates[verdict.rule].record.rejects.is_empty(), verdict.rule));
    sure.dedup_by_key(|verdict| verdict.rule);
    Proposal {
        advice: is_random.then_some(Advice::LabelsLookRandom).into_iter().chain(advice(evidence, &doubtful)).collect(),
        rules: drafts(vocabulary, evidence, &sure),
        // Candidates stay apart, as one half of a range may be far likelier than the other.
        candidates: doubtful.chunks(1).flat_map(|one| drafts(vocabulary, evidence, one)).collect(),
        tolerance: Some(evidence.tolerance),
    }
}

/// Whether every invalid example, but for those that may be misfiled, has a sure reason that does not rest on it alone.
pub fn leaves_nothing_open(choice: &Choice) -> bool {
    let evidence = choice.score.evidence;
    let is_firm = |&&rule: &&usize| evidence.candidates[rule].record.rejects.len() > 2 || choice.fair_loss(rule) > 0.0;
    let is_open = |&example: &usize| {
        !choice.rules.iter().filter(is_firm).any(|&rule| evidence.candidates[rule].record.explains(example as u32))
    };
    (evidence.valid..evidence.families.len()).filter(is_open).count() <= evidence.tolerance / 2
}

/// Whether the rules that explain invalid examples would not pay without the presumption that those have a reason.
/// A near-copy was made on purpose, so there the presumption stands.
fn labels_look_random(evidence: &Evidence, choice: &Choice) -> bool {
    let invalid = &evidence.families[evidence.valid..];
    let witnessed = choice.rules.iter().filter(|&&rule| evidence.candidates[rule].record.is_witnessed());
    let one_is_significant =
        witnessed.clone().any(|&rule| significance(evidence, &evidence.candidates[rule]) >= SIGNIFICANT);
    let worth: f32 = witnessed.map(|&rule| choice.fair_loss(rule).max(0.0)).sum();
    invalid.len() >= ENOUGH_TO_JUDGE_LABELS
        && evidence.share_of_copies() < 0.5
        && !one_is_significant
        && worth < BETTER_THAN_CHANCE * (invalid.len() as f32).sqrt()
}

/// The rules that came closest to being chosen, each for what the better ones leave.
fn runners_up(choice: &mut Choice, habits: usize) -> Vec<Verdict> {
    let mut found = Vec::new();
    while found.len() < MOST_CANDIDATES {
        let open = (0..choice.score.candidates.len())
            .filter(|rule| !choice.rules.contains(rule) && choice.adds_something(*rule));
        let Some((gain, rule)) = open.map(|rule| (choice.gain(rule), rule)).max_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        let confidence = from_gain(gain);
        if confidence < WORTH_LISTING {
            break;
        }
        let confidence = confidence * ceiling(choice, rule, habits);
        found.push(Verdict { rule, confidence, is_sure: false, rivals: Vec::new() });
        choice.add(rule);
    }
    found
}

/// The verdicts as rules, with those joined that a person would write as one.
fn drafts(vocabulary: &Vocabulary, evidence: &Evidence, verdicts: &[Verdict]) -> Vec<Draft> {
    let trust = trust_in_score(evidence);
    let clause = |rule: usize| &evidence.candidates[rule].clause;
    let draft = |rule: usize, confidence: f32| Draft {
        confidence: Some((confidence * trust).into()),
        ..Draft::new(clause(rule).class, word(vocabulary, clause(rule)))
    };
    let mut open: Vec<&Verdict> = verdicts.iter().rev().collect();
    let mut drafts = Vec::new();
    while let Some(verdict) = open.pop() {
        let mut whole = draft(verdict.rule, verdict.confidence);
        let mut rivals = verdict.rivals.clone();
        whole.rivals = with_other_bounds(vocabulary, clause(verdict.rule));
        let partner = open
            .iter()
            .enumerate()
            .find_map(|(index, other)| Some((index, merge(vocabulary, clause(verdict.rule), clause(other.rule))?)));
        if let Some((index, body)) = partner {
            let other = open.remove(index);
            (whole.body, whole.confidence) = (body, Some((verdict.confidence * other.confidence * trust).into()));
            rivals.extend(&other.rivals);
            whole.rivals.extend(with_other_bounds(vocabulary, clause(other.rule)));
        }
        whole.rivals.extend(rivals.into_iter().map(|(rival, confidence)| draft(rival, confidence)));
        drafts.push(whole);
    }
    drafts
}

/// The clause with each of its bounds at either end of where it could lie.
fn with_other_bounds(vocabulary: &Vocabulary, clause: &Clause) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (index, test) in clause.tests.iter().enumerate() {
        for end in test.leeway.iter().flat_map(|leeway| &leeway.ends) {
            let mut other = clause.clone();
            other.tests[index] = Test { atom: end.clone(), negated: false, leeway: None }.into();
            drafts.push(Draft::new(clause.class, word(vocabulary, &other)));
        }
    }
    drafts
}

fn advice(evidence: &Evidence, doubtful: &[Verdict]) -> Vec<Advice> {
    let mut advice = Vec::new();
    let families: std::collections::BTreeSet<usize> =
        evidence.families[..evidence.valid].iter().map(|family| family.id).collect();
    advice.extend(
        (families.len() < ENOUGH_VALID_EXAMPLES).then_some(Advice::FewValidExamples { different: families.len() }),
    );
    advice.extend((evidence.families.len() == evidence.valid).then_some(Advice::NoInvalidExamples));
    for candidate in doubtful.iter().map(|verdict| &evidence.candidates[verdict.rule]) {
        let few = Advice::FewInstances { class: candidate.clause.class, instances: candidate.instances };
        if candidate.instances <= FEW_INSTANCES && candidate.record.is_witnessed() && !advice.contains(&few) {
            advice.push(few);
        }
    }

    advice
}
