//! How sure a chosen rule is: its share of the likelihood among all that could stand in its place.

use super::candidate::{Candidate, Rejection};
use super::choice::Choice;
use super::evidence::Evidence;
use super::habit;
use super::select::{fill, prune};

/// The least confidence of a rule that is written, and how much more it takes if the valid examples are few. A false
/// rule that holds in many examples is nearly true, while one that holds in three may reject most models.
const THRESHOLD: f32 = 0.5;
const CAUTION: f32 = 0.25;
const FEW_EXAMPLES: f32 = 5.0;
/// Examples with so many habits count as few for a rule that has no witness.
const MANY_HABITS: usize = 3;
/// The odds, in bits, that something outside the shortlist is the real reason, beyond those of no reason at all.
const UNKNOWN: f32 = 0.3;
/// What it is worth to write a rule that is weaker than the true one, and one that is false, where the true one is worth 1.
const PARTIAL: f32 = 0.3;
const MISTAKEN: f32 = -1.5;
/// What it is worth less for each bit of its cost.
const DEAR: f32 = 0.03;

/// The greatest confidence in a rule with few witnesses, on a class that no valid example has.
const NEVER_SEEN_TO_HOLD: f32 = 0.4;
/// A rival has at least this share of the likelihood.
const RIVAL_SHARE: f32 = 0.08;
const MOST_RIVALS: usize = 3;
/// How many of the best stand-ins are tried together with others.
const COMPLETED: usize = 8;
/// A stand-in that loses more than this is not tried in the place of several rules.
const WORTH_JOINING: f32 = -20.0;

/// A rule with its confidence and rivals, all by their index among the candidates.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub rule: usize,
    pub confidence: f32,
    /// Whether it is sure enough to be written.
    pub is_sure: bool,
    pub rivals: Vec<(usize, f32)>,
}

/// Weighs each chosen rule against its rivals. A weaker rival takes its place if that is worth more, for being safer.
pub fn weigh(choice: &Choice, habits: usize) -> Vec<Verdict> {
    let mut verdicts: Vec<Verdict> = choice.rules.iter().map(|&rule| weigh_one(choice, rule, habits)).collect();
    // A rule, or the weaker rival in its place, may say nothing that another sure rule does not.
    let nothing = Choice::empty(choice.score, choice.repeat);
    for index in (0..verdicts.len()).rev() {
        let says_it = |(other, sure): (usize, &Verdict)| {
            other != index && sure.is_sure && implies(&nothing, &[sure.rule], verdicts[index].rule)
        };
        if verdicts.iter().enumerate().any(says_it) {
            verdicts.remove(index);
        }
    }
    verdicts
}

/// The chance that the score is right where it is certain. It was measured, and is lower with few different examples.
pub fn trust_in_score(evidence: &Evidence) -> f32 {
    0.995 - 0.3 / (evidence.variety + 2.0)
}

/// The confidence of a rule that has no rival and would gain this much.
pub fn from_gain(gain: f32) -> f32 {
    1.0 / (1.0 + (UNKNOWN - gain).exp2())
}

/// The most confidence that a rule can have beside `others`, for want of a witness.
pub fn ceiling(others: &Choice, rule: usize, habits: usize) -> f32 {
    let candidates = others.score.candidates;
    let record = &candidates[rule].record;
    if record.rejects.len() > 2 {
        return 1.0;
    }
    if record.examples().any(|example| !others.rejects(example)) {
        return if candidates[rule].instances == 0 { NEVER_SEEN_TO_HOLD } else { 1.0 };
    }
    habit::ceiling(others.score.evidence, &candidates[rule], habits)
}

/// The rules that could take a rule's place, often just one, and their share of the likelihood.
struct Alternative {
    rules: Vec<usize>,
    share: f32,
}

fn threshold(choice: &Choice, rule: usize, habits: usize) -> f32 {
    let has_witness = choice.score.candidates[rule].record.is_witnessed() || choice.score.is_other_half(rule);
    let may_be_habit = habits >= MANY_HABITS && !has_witness;
    let few = (FEW_EXAMPLES / choice.score.evidence.variety).min(1.0).powi(2);
    THRESHOLD + CAUTION * if may_be_habit { 1.0 } else { few }
}

fn weigh_one(choice: &Choice, rule: usize, habits: usize) -> Verdict {
    let without = choice.without(rule);
    let alternatives = alternatives(&without, rule, choice.total);
    let support = |weaker: usize| -> f32 {
        let leeways = choice.score.candidates[weaker].clause.tests.iter().flat_map(|test| &test.leeway);
        let share: f32 =
            alternatives.iter().filter(|other| implies(&without, &other.rules, weaker)).map(|other| other.share).sum();
        share * leeways.map(|leeway| leeway.chance).product::<f32>() * ceiling(&without, weaker, habits)
    };
    let threshold = threshold(choice, rule, habits);
    let likely = |least: f32| alternatives.iter().filter(move |other| other.share >= least).map(|other| other.rules[0]);
    let verdict = |chosen: usize| {
        let differs = |&other: &usize| !implies(&without, &[other], chosen) || !implies(&without, &[chosen], other);
        let rivals = likely(RIVAL_SHARE).filter(differs).take(MOST_RIVALS);
        let confidence = support(chosen);
        Verdict {
            rule: chosen,
            confidence,
            is_sure: confidence >= threshold,
            rivals: rivals.map(|other| (other, support(other))).collect(),
        }
    };
    let worth = |chosen: usize, confidence: f32| {
        let is_same = |other: &&Alternative| {
            implies(&without, &other.rules, chosen)
                && other.rules.iter().all(|&stronger| implies(&without, &[chosen], stronger))
        };
        let exact = alternatives.iter().filter(is_same).map(|other| other.share).sum::<f32>().min(confidence);
        exact + PARTIAL * (confidence - exact) + MISTAKEN * (1.0 - confidence)
            - DEAR * choice.score.candidates[chosen].cost
    };
    let is_plainer = |&other: &usize| {
        choice.score.candidates[other].cost < choice.score.candidates[rule].cost && implies(&without, &[other], rule)
    };
    let options = std::iter::once(rule).chain(likely(0.02)).chain(likely(0.0).filter(is_plainer));
    let sure = options.map(|option| (option, support(option))).filter(|&(_, confidence)| confidence >= threshold);
    let worths = sure.map(|(option, confidence)| (worth(option, confidence), option));
    // Of those that are worth the same, the likeliest.
    let best = worths.reduce(|best, next| if next.0 > best.0 + 0.01 { next } else { best });
    verdict(best.map_or(rule, |best| best.1))
}

/// The likeliest first. What their shares leave of 1 is the chance that nothing known takes the rule's place.
fn alternatives(without: &Choice, rule: usize, best: f32) -> Vec<Alternative> {
    let candidates = without.score.candidates;

    let odds = |total: f32| (total - best).clamp(-100.0, 30.0).exp2();
    let mut gains: Vec<(usize, f32)> =
        stand_ins(without, rule).into_iter().map(|other| (other, without.gain(other))).collect();
    gains.sort_by(|a, b| b.1.total_cmp(&a.1));
    let useful: Vec<usize> = gains.iter().take_while(|one| one.1 > 0.0).map(|one| one.0).collect();
    let alternative = |(rank, &(other, gain)): (usize, &(usize, f32))| {
        if gain > WORTH_JOINING && candidates[other].record.examples().any(|example| without.rejects(example)) {
            // It may stand for other chosen rules too.
            let mut trial = without.with(other);
            prune(&mut trial, Some(other));
            if trial.rules.len() <= without.rules.len() {
                return Some(Alternative { rules: vec![other], share: odds(trial.total) });
            }
        }
        if candidates[other].record.rejects.len() >= candidates[rule].record.rejects.len()
            || rank >= useful.len().min(COMPLETED)
        {
            return Some(Alternative { rules: vec![other], share: odds(without.total + gain) });
        }
        // It explains less, so others may be needed beside it.
        let mut trial = without.with(other);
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

/// The rule, and those that account for something that only it did: an invalid example or, failing those, many probes.
pub fn stand_ins(without: &Choice, rule: usize) -> Vec<usize> {
    let candidates = without.score.candidates;
    let own_examples: Vec<u32> =
        candidates[rule].record.examples().filter(|&example| !without.rejects(example)).collect();
    let own_probes = candidates[rule].probes.iter().copied().filter(|&probe| !without.covers_probe(probe));
    let (all, shared) = (own_probes.clone().count() as u32, without.score.evidence.rejections_among(own_probes));
    let can_replace = |other: usize| match &own_examples[..] {
        [] => 3 * shared[other] > all,
        own => own.iter().any(|&example| candidates[other].record.explains(example)),
    };
    (0..candidates.len()).filter(|&other| other == rule || can_replace(other)).collect()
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
            // In an example that is broken already, rules that mean the same may blame different objects.
            let source = others.score.evidence.source_of(*probe);
            others.covers_probe(*probe)
                || !others.score.evidence.is_valid(source)
                || weaker.record.exceptions.contains(&source)
                || any(&|rule| rule.probes.binary_search(probe).is_ok())
        })
}
