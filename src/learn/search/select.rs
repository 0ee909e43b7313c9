//! The search for the set of rules with the best score: greedy, then mended by exchanges.

use rayon::prelude::*;

use super::choice::Choice;
use super::score::Score;

const MOST_ROUNDS: usize = 4;
/// Gains below this are rounding errors.
const NOTICEABLE: f32 = 1e-3;
/// A candidate that would lose more than this is not tried as the start of an exchange.
const HOPELESS: f32 = -40.0;

/// The charge for repeated rejections is concave, so the search is made for few of them, some, and many.
pub fn best<'a>(score: &'a Score) -> Choice<'a> {
    let examples = score.evidence.invalid().len() as f32;

    let tries = if examples > 1.0 { &[0.5, 0.5 + examples / 4.0, 1.5 * examples][..] } else { &[0.5] };
    let choices: Vec<Choice> = tries.par_iter().map(|&repeats| best_at(score, rate(score, repeats))).collect();
    choices
        .into_iter()
        .reduce(|best, next| if next.exact_total() > best.exact_total() + NOTICEABLE { next } else { best })
        .expect("there is a try")
}

/// A quick guess at the best set.
pub fn greedy<'a>(score: &'a Score) -> Choice<'a> {
    let mut choice = Choice::empty(score, rate(score, 0.5));
    fill(&mut choice, &(0..score.candidates.len()).collect::<Vec<_>>(), None);
    choice
}

/// The charge for one more repeated rejection, where there are so many.
fn rate(score: &Score, repeats: f32) -> f32 {
    score.repeats_charge(repeats + 0.5) - score.repeats_charge(repeats - 0.5)
}

fn best_at<'a>(score: &'a Score, repeat: f32) -> Choice<'a> {
    let mut choice = Choice::empty(score, repeat);
    // A rule gains most in the empty set, so one that loses there is never chosen.
    let useful: Vec<usize> = (0..score.candidates.len()).filter(|&rule| choice.gain(rule) > 0.0).collect();
    fill(&mut choice, &useful, None);
    for _ in 0..MOST_ROUNDS {
        let before = choice.total;
        for rule in choice.rules.clone() {
            try_move(&mut choice, |trial| {
                if trial.rules.contains(&rule) {
                    trial.remove(rule);
                    fill(trial, &freed_by(score, rule, &useful), Some(rule));
                }
            });
        }
        // A rule that explains many examples at a stroke may hide several better ones, and so may its variants.
        for rule in choice.rules.clone() {
            let explained = |rule: usize| score.candidates[rule].record.rejects.len();
            for most in [2, explained(rule) / 2].into_iter().filter(|&most| 0 < most && most < explained(rule)) {
                let mut narrower = freed_by(score, rule, &useful);
                narrower.retain(|&other| explained(other) <= most);
                try_move(&mut choice, |trial| {
                    if trial.rules.contains(&rule) {
                        trial.remove(rule);
                        fill(trial, &narrower, None);
                    }
                });
            }
        }
        for &rule in &useful {
            if !choice.rules.contains(&rule) && choice.gain(rule) > HOPELESS {
                try_move(&mut choice, |trial| {
                    trial.add(rule);
                    prune(trial, Some(rule));
                });
            }
        }
        fill(&mut choice, &useful, None);
        if choice.total < before + NOTICEABLE {
            break;
        }
    }
    choice
}

/// Those of `offered` that gain more without `rule`: they share an example, a probe or the tolerance with it.
fn freed_by(score: &Score, rule: usize, offered: &[usize]) -> Vec<usize> {
    let (removed, candidates) = (&score.candidates[rule], score.candidates);
    let shared = score.evidence.rejections_among(removed.probes.iter().copied());
    let is_freed = |&other: &usize| {
        shared[other] > 0
            || !removed.record.exceptions.is_empty() && !candidates[other].record.exceptions.is_empty()
            || removed.record.examples().any(|example| candidates[other].record.explains(example))
    };
    offered.iter().copied().filter(is_freed).collect()
}

fn try_move<'a>(choice: &mut Choice<'a>, change: impl FnOnce(&mut Choice<'a>)) {
    let mut trial = choice.clone();
    change(&mut trial);
    if trial.total > choice.total + NOTICEABLE {
        *choice = trial;
    }
}

/// Adds rules of `offered` while that gains, cheap ones first: a dear rule that covers much tends to be several true
/// ones and an accident.
pub fn fill(choice: &mut Choice, offered: &[usize], banned: Option<usize>) {
    let mut open: Vec<usize> =
        offered.iter().copied().filter(|rule| Some(*rule) != banned && !choice.rules.contains(rule)).collect();
    loop {
        let mut best: Option<(f32, usize)> = None;
        open.retain(|&rule| {
            let gain = choice.gain(rule);
            let merit = gain / (choice.score.candidates[rule].cost.max(1.0) + 2.0).powi(2);
            if gain > 0.0 && best.is_none_or(|best| merit > best.0) {
                best = Some((merit, rule));
            }
            gain > 0.0
        });
        let Some((_, rule)) = best else { break };
        open.retain(|&other| other != rule);
        choice.add(rule);
    }
    prune(choice, None);
}

/// Drops the rules that no longer pay, the worst first.
pub fn prune(choice: &mut Choice, kept: Option<usize>) {
    loop {
        let losses = choice.rules.iter().filter(|&&rule| Some(rule) != kept).map(|&rule| (choice.loss(rule), rule));
        match losses.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((loss, rule)) if loss < 0.0 => choice.remove(rule),
            _ => break,
        }
    }
}
