//! From the evidence to a proposal: the rules that are sure enough to write, the candidates, and advice.

use super::Evidence;
use super::confidence::{Verdict, weigh};
use super::knob::knobs;
use super::merge::merge;
use super::score::{Choice, Score};
use super::select;
use super::vocabulary::Vocabulary;
use super::wording::word;
use crate::learn::{Advice, Draft, Proposal};

knobs! {
    /// The least confidence of a candidate that is listed.
    WORTH_LISTING = 0.02;
}

const MOST_CANDIDATES: usize = 20;
/// With fewer different valid examples, most regularities are accidents.
const ENOUGH_VALID_EXAMPLES: usize = 5;
const FEW_INSTANCES: usize = 4;

pub fn propose(vocabulary: &Vocabulary, evidence: &Evidence) -> Proposal {
    let score = Score::new(evidence);
    let mut choice = select::best(&score);
    let (mut sure, mut doubtful): (Vec<Verdict>, Vec<Verdict>) = weigh(&choice).into_iter().partition(Verdict::is_sure);
    doubtful.extend(runners_up(&mut choice));
    doubtful.retain(|verdict| verdict.confidence >= WORTH_LISTING.get());
    doubtful.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    doubtful.truncate(MOST_CANDIDATES);
    sure.sort_by_key(|verdict| (evidence.candidates[verdict.rule].clause.class, verdict.rule));
    sure.dedup_by_key(|verdict| verdict.rule);
    Proposal {
        advice: advice(evidence, &doubtful),
        rules: drafts(vocabulary, evidence, &sure),
        candidates: drafts(vocabulary, evidence, &doubtful),
        tolerance: Some(evidence.tolerance),
    }
}

/// The rules that came closest to being chosen, each for what the better ones leave.
fn runners_up(choice: &mut Choice) -> Vec<Verdict> {
    let mut found = Vec::new();
    while found.len() < MOST_CANDIDATES {
        let open = (0..choice.score.candidates.len())
            .filter(|rule| !choice.rules.contains(rule) && choice.adds_something(*rule));
        let Some((gain, rule)) = open.map(|rule| (choice.gain(rule), rule)).max_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        let confidence = super::confidence::from_gain(gain);
        if confidence < WORTH_LISTING.get() {
            break;
        }
        found.push(Verdict { rule, confidence, rivals: Vec::new() });
        choice.add(rule);
    }
    found
}

/// The verdicts as rules, with those joined that a person would write as one.
fn drafts(vocabulary: &Vocabulary, evidence: &Evidence, verdicts: &[Verdict]) -> Vec<Draft> {
    let clause = |rule: usize| &evidence.candidates[rule].clause;
    let draft = |rule: usize, confidence: f32| Draft {
        confidence: Some(confidence.into()),
        ..Draft::new(clause(rule).class, word(vocabulary, clause(rule)))
    };
    let mut open: Vec<&Verdict> = verdicts.iter().rev().collect();
    let mut drafts = Vec::new();
    while let Some(verdict) = open.pop() {
        let mut whole = draft(verdict.rule, verdict.confidence);
        let mut rivals = verdict.rivals.clone();
        let partner = open
            .iter()
            .enumerate()
            .find_map(|(index, other)| Some((index, merge(vocabulary, clause(verdict.rule), clause(other.rule))?)));
        if let Some((index, body)) = partner {
            let other = open.remove(index);
            (whole.body, whole.confidence) = (body, Some((verdict.confidence * other.confidence).into()));
            rivals.extend(&other.rivals);
        }
        whole.rivals = rivals.into_iter().map(|(rival, confidence)| draft(rival, confidence)).collect();
        drafts.push(whole);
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
        if candidate.instances <= FEW_INSTANCES && !candidate.rejects.is_empty() && !advice.contains(&few) {
            advice.push(few);
        }
    }
    advice.extend((!evidence.cut_short.is_empty()).then(|| Advice::CutShort { classes: evidence.cut_short.clone() }));
    advice
}
