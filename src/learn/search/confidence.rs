//! How sure a chosen rule is: its share of the likelihood among all that could stand in its place.

use super::candidate::{Candidate, Rejection};
use super::choice::Choice;
use super::select::fill;

/// Scores are divided by this before they are taken as odds, since the score is itself only a model.
const TEMPERATURE: f32 = 1.0;
/// The least confidence of a rule that is written.
const THRESHOLD: f32 = 0.58;
/// The odds, in bits, that something outside the shortlist is the real reason, beyond those of no reason at all.
const UNKNOWN: f32 = 0.82;

/// The greatest confidence in a rule with few witnesses, on a class that no valid example has.
const NEVER_SEEN_TO_HOLD: f32 = 0.4;
/// A rival has at least this share of the likelihood.
const RIVAL_SHARE: f32 = 0.08;
const MOST_RIVALS: usize = 3;
/// How many of the best stand-ins are tried together with others.
const COMPLETED: usize = 8;

/// A rule with its confidence and rivals, all by their index among the candidates.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub rule: usize,
    pub confidence: f32,
    pub rivals: Vec<(usize, f32)>,
}

impl Verdict {
    pub fn is_sure(&self) -> bool {
        self.confidence >= THRESHOLD
    }
}

/// Weighs each chosen rule against its rivals. Where it is doubtful and a weaker rival is not, that one takes its place.
pub fn weigh(choice: &Choice) -> Vec<Verdict> {
    let mut verdicts: Vec<Verdict> = choice.rules.iter().map(|&rule| weigh_one(choice, rule)).collect();
    // A weaker rival may say nothing that another sure rule does not.
    let nothing = Choice::empty(choice.score, choice.repeat);
    for index in (0..verdicts.len()).rev() {
        let says_it = |(other, sure): (usize, &Verdict)| {
            other != index && sure.is_sure() && implies(&nothing, &[sure.rule], verdicts[index].rule)
        };
        if !choice.rules.contains(&verdicts[index].rule) && verdicts.iter().enumerate().any(says_it) {
            verdicts.remove(index);
        }
    }
    verdicts
}

/// The chance that the score is right where it is certain. It was measured, and is lower with few different examples.
pub fn trust_in_score(evidence: &super::evidence::Evidence) -> f32 {
    0.995 - 0.3 / (super::support::variety(evidence) + 2.0)
}

/// The confidence of a rule that has no rival and would gain this much.
pub fn from_gain(gain: f32) -> f32 {
    1.0 / (1.0 + ((UNKNOWN - gain) / TEMPERATURE).exp2())
}

/// The most confidence that a rule can have beside `others`, for want of a witness.
pub fn ceiling(choice: &Choice, others: &Choice, rule: usize) -> f32 {
    let candidates = choice.score.candidates;
    let record = &candidates[rule].record;
    if record.rejects.len() > 2 {
        return 1.0;
    }
    if record.examples().any(|example| !others.rejects(example)) {
        return if candidates[rule].instances == 0 { NEVER_SEEN_TO_HOLD } else { 1.0 };
    }
    let habits = choice
        .rules
        .iter()
        .filter(|&&other| candidates[other].needs_witness && candidates[other].record.rejects.is_empty());
    super::habit::ceiling(&candidates[rule], habits.count(), super::support::variety(choice.score.evidence))
}

/// The rules that could take a rule's place, often just one, and their share of the likelihood.
struct Alternative {
    rules: Vec<usize>,
    share: f32,
}

fn weigh_one(choice: &Choice, rule: usize) -> Verdict {
    let mut without = choice.clone();
    without.remove(rule);
    let alternatives = alternatives(&without, rule, choice.total);
    let support = |weaker: usize| -> f32 {
        let leeways = choice.score.candidates[weaker].clause.tests.iter().flat_map(|test| &test.leeway);
        let share: f32 =
            alternatives.iter().filter(|other| implies(&without, &other.rules, weaker)).map(|other| other.share).sum();
        share * leeways.map(|leeway| leeway.chance).product::<f32>() * ceiling(choice, &without, weaker)
    };
    let likely = |least: f32| alternatives.iter().filter(move |other| other.share >= least).map(|other| other.rules[0]);
    let verdict = |chosen: usize| {
        let differs = |&other: &usize| !implies(&without, &[other], chosen) || !implies(&without, &[chosen], other);
        let rivals = likely(RIVAL_SHARE).filter(differs).take(MOST_RIVALS);
        Verdict {
            rule: chosen,
            confidence: support(chosen),
            rivals: rivals.map(|other| (other, support(other))).collect(),
        }
    };
    std::iter::once(rule).chain(likely(0.02)).map(verdict).find(Verdict::is_sure).unwrap_or_else(|| verdict(rule))
}

/// The likeliest first. What their shares leave of 1 is the chance that nothing known takes the rule's place.
fn alternatives(without: &Choice, rule: usize, best: f32) -> Vec<Alternative> {
    let candidates = without.score.candidates;
    let stand_ins: Vec<usize> =
        (0..candidates.len()).filter(|&other| other == rule || can_replace(without, rule, other)).collect();
    let odds = |total: f32| ((total - best) / TEMPERATURE).clamp(-100.0, 30.0).exp2();
    let mut gains: Vec<(usize, f32)> = stand_ins.iter().map(|&other| (other, without.believed_gain(other))).collect();
    gains.sort_by(|a, b| b.1.total_cmp(&a.1));
    let useful: Vec<usize> = gains.iter().take_while(|one| one.1 > 0.0).map(|one| one.0).collect();
    let alternative = |(rank, &(other, gain)): (usize, &(usize, f32))| {
        if candidates[other].record.rejects.len() >= candidates[rule].record.rejects.len()
            || rank >= useful.len().min(COMPLETED)
        {
            return Some(Alternative { rules: vec![other], share: odds(without.total + gain) });
        }
        // It explains less, so others may be needed beside it.
        let mut trial = without.clone();
        trial.add(other);
        fill(&mut trial, &useful, Some(rule));
        let rules: Vec<usize> = trial.rules.iter().copied().filter(|one| !without.rules.contains(one)).collect();
        (useful.iter().find(|one| rules.contains(one)) == Some(&other))
            .then(|| Alternative { rules, share: odds(trial.total) })
    };
    let mut found: Vec<Alternative> = gains.iter().enumerate().filter_map(alternative).collect();
    let sum = odds(without.total + UNKNOWN) + found.iter().map(|one| one.share).sum::<f32>();
    found.iter_mut().for_each(|one| one.share /= sum);
    found.retain(|one| one.share > 1e-4);
    found.sort_by(|a, b| b.share.total_cmp(&a.share));
    found
}

/// Whether `other` accounts for something that only `rule` did: an invalid example or, failing those, many probes.
fn can_replace(without: &Choice, rule: usize, other: usize) -> bool {
    let (chosen, candidate) = (&without.score.candidates[rule], &without.score.candidates[other]);
    if without.rules.contains(&other) {
        return false;
    }
    let mut own_examples = chosen.record.examples().filter(|&example| !without.rejects(example)).peekable();
    if own_examples.peek().is_some() {
        return own_examples.any(|example| candidate.record.explains(example));
    }
    let own_probes = chosen.probes.iter().filter(|&&probe| !without.covers_probe(probe));
    3 * own_probes.clone().filter(|probe| candidate.probes.binary_search(probe).is_ok()).count() > own_probes.count()
}

/// Whether, as far as examples and probes show, all that `weaker` rejects is rejected by `stronger` or the other rules.
fn implies(others: &Choice, stronger: &[usize], weaker: usize) -> bool {
    let candidates = others.score.candidates;
    let any = |rejects: &dyn Fn(&Candidate) -> bool| stronger.iter().any(|&rule| rejects(&candidates[rule]));
    let scrambles = others.rules.iter().chain(stronger).fold(0, |all, &rule| all | candidates[rule].record.scrambles);
    let weaker = &candidates[weaker];
    weaker.record.scrambles & !scrambles == 0
        && weaker
            .record
            .rejects
            .iter()
            .all(|&Rejection { example, .. }| others.rejects(example) || any(&|rule| rule.record.explains(example)))
        && weaker.probes.iter().all(|probe| {
            others.covers_probe(*probe)
                || !others.score.evidence.is_from_valid(*probe)
                || any(&|rule| rule.probes.binary_search(probe).is_ok())
        })
}
