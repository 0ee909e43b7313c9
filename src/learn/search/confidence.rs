//! How sure a chosen rule is: its share of the likelihood among all that could stand in its place.

use super::candidates::Candidate;
use super::knob::knobs;
use super::score::Choice;
use super::select::fill;

knobs! {
    /// Scores are divided by this before they are taken as odds, since the score is itself only a model.
    TEMPERATURE = 1.0;
    /// The least confidence of a rule that is written.
    THRESHOLD = 0.6;
    /// The odds, in bits, that something outside the shortlist is the real reason, beyond those of no reason at all.
    UNKNOWN = 0.0;
}

/// A rival has at least this share of the likelihood.
const RIVAL_SHARE: f32 = 0.08;
const MOST_RIVALS: usize = 3;

/// A rule with its confidence and rivals, all by their index among the candidates.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub rule: usize,
    pub confidence: f32,
    pub rivals: Vec<(usize, f32)>,
}

impl Verdict {
    pub fn is_sure(&self) -> bool {
        self.confidence >= THRESHOLD.get()
    }
}

/// Weighs each chosen rule against its rivals. Where it is doubtful and a weaker rival is not, that one takes its place.
pub fn weigh(choice: &Choice) -> Vec<Verdict> {
    choice.rules.iter().map(|&rule| weigh_one(choice, rule)).collect()
}

/// The confidence of a rule that has no rival and would gain this much.
pub fn from_gain(gain: f32) -> f32 {
    1.0 / (1.0 + ((UNKNOWN.get() - gain) / TEMPERATURE.get()).exp2())
}

fn weigh_one(choice: &Choice, rule: usize) -> Verdict {
    let candidates = choice.score.candidates;
    let mut without = choice.clone();
    without.remove(rule);
    let stand_ins: Vec<usize> =
        (0..candidates.len()).filter(|&other| other == rule || can_replace(&without, rule, other)).collect();
    let odds = |total: f32| ((total - choice.total) / TEMPERATURE.get()).min(30.0).exp2();
    let mut options: Vec<(usize, f32)> =
        stand_ins.iter().map(|&other| (other, odds(completed(&without, other, &stand_ins, rule)))).collect();
    let sum = odds(without.total + UNKNOWN.get()) + options.iter().map(|option| option.1).sum::<f32>();
    options.iter_mut().for_each(|option| option.1 /= sum);
    options.sort_by(|a, b| b.1.total_cmp(&a.1));
    options.retain(|option| option.1 > 1e-4 || option.0 == rule);

    let support = |weaker: usize| -> f32 {
        options
            .iter()
            .filter(|option| implies(&without, &candidates[option.0], &candidates[weaker]))
            .map(|option| option.1)
            .sum()
    };
    let verdict = |chosen: usize| {
        let rivals = options.iter().filter(|option| option.0 != chosen && option.1 >= RIVAL_SHARE);
        Verdict {
            rule: chosen,
            confidence: support(chosen),
            rivals: rivals.take(MOST_RIVALS).map(|option| (option.0, support(option.0))).collect(),
        }
    };
    let fallbacks = options.iter().filter(|option| option.1 > 0.02).map(|option| option.0);
    std::iter::once(rule).chain(fallbacks).map(verdict).find(Verdict::is_sure).unwrap_or_else(|| verdict(rule))
}

/// The score with `other` in the place of `rule`, and with whatever else is then worth adding.
fn completed(without: &Choice, other: usize, stand_ins: &[usize], rule: usize) -> f32 {
    let gain = without.gain(other);
    let explains_less = without.score.candidates[other].rejects.len() < without.score.candidates[rule].rejects.len();
    if !explains_less || gain <= 0.0 {
        return without.total + gain;
    }
    let mut trial = without.clone();
    trial.add(other);
    fill(&mut trial, stand_ins, Some(rule));
    trial.total
}

/// Whether `other` accounts for something that only `rule` did: an invalid example or, failing those, many probes.
fn can_replace(without: &Choice, rule: usize, other: usize) -> bool {
    let (chosen, candidate) = (&without.score.candidates[rule], &without.score.candidates[other]);
    if without.rules.contains(&other) {
        return false;
    }
    let mut own_examples =
        chosen.rejects.iter().map(|reject| reject.0).filter(|&example| !without.rejects(example)).peekable();
    if own_examples.peek().is_some() {
        return own_examples.any(|example| candidate.rejects.iter().any(|reject| reject.0 == example));
    }
    let own_probes = chosen.probes.iter().filter(|&&probe| !without.covers_probe(probe));
    3 * own_probes.clone().filter(|probe| candidate.probes.binary_search(probe).is_ok()).count() > own_probes.count()
}

/// Whether, as far as examples, scrambled models and probes show, all that `weaker` rejects is rejected by `stronger`
/// or by the other rules.
fn implies(others: &Choice, stronger: &Candidate, weaker: &Candidate) -> bool {
    let scrambles =
        others.rules.iter().fold(stronger.scrambles, |all, &rule| all | others.score.candidates[rule].scrambles);
    weaker.scrambles & !scrambles == 0
        && weaker
            .rejects
            .iter()
            .all(|&(example, _)| others.rejects(example) || stronger.rejects.iter().any(|reject| reject.0 == example))
        && weaker
            .probes
            .iter()
            .all(|&probe| others.covers_probe(probe) || stronger.probes.binary_search(&probe).is_ok())
}
