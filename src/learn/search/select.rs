//! The search for the set of rules with the best score: greedy, then mended by exchanges.

use super::score::{Choice, Score};

const MOST_ROUNDS: usize = 4;
/// Gains below this are rounding errors.
const NOTICEABLE: f32 = 1e-3;
/// A candidate that would lose more than this is not tried as the start of an exchange.
const HOPELESS: f32 = -40.0;

pub fn best<'a>(score: &'a Score) -> Choice<'a> {
    let mut choice = Choice::empty(score);
    // A rule gains most in the empty set, so one that loses there is never chosen.
    let useful: Vec<usize> = (0..score.candidates.len()).filter(|&rule| choice.gain(rule) > 0.0).collect();
    fill(&mut choice, &useful, None);
    for _ in 0..MOST_ROUNDS {
        let before = choice.total;
        for rule in choice.rules.clone() {
            try_move(&mut choice, |trial| {
                if trial.rules.contains(&rule) {
                    trial.remove(rule);
                    fill(trial, &useful, Some(rule));
                }
            });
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
            let merit = gain / (choice.score.candidates[rule].cost + 2.0).powi(2);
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
fn prune(choice: &mut Choice, kept: Option<usize>) {
    loop {
        let losses = choice.rules.iter().filter(|&&rule| Some(rule) != kept).map(|&rule| (choice.loss(rule), rule));
        match losses.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((loss, rule)) if loss < 0.0 => choice.remove(rule),
            _ => break,
        }
    }
}
