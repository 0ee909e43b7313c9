//! The weights under which the decisions are likeliest to go right, where each alternative is taken with the odds that
//! its score gives.

use std::f32::consts::LN_2;

use rayon::prelude::*;

use super::decisions::Decision;
use crate::learn::search::score::weights::{FITTED, Trait, Weights};

const TRAITS: usize = Trait::ALL.len();
const STEPS: usize = 250;
const FIRST_STEP: f32 = 0.2;
/// How hard each weight is pulled toward 0, for the rules that tasks share are fewer than the decisions.
const SHRINKAGE: f32 = 0.6;

/// Gradient descent by Adam (Kingma and Ba 2015), from the present weights.
pub fn solve(decisions: &[Decision]) -> Weights {
    let (mut weights, mut mean, mut square) = (FITTED, [0.0; TRAITS], [0.0; TRAITS]);
    for step in 1..=STEPS {
        let parts: Vec<_> = decisions.par_chunks(1024).map(|part| gradient(part, &weights)).collect();
        for index in 0..TRAITS {
            let slope = parts.iter().map(|part| part[index]).sum::<f32>() + SHRINKAGE * weights.0[index];
            mean[index] = 0.9 * mean[index] + 0.1 * slope;
            square[index] = 0.99 * square[index] + 0.01 * slope * slope;
            let spread = (square[index] / (1.0 - 0.99_f32.powi(step as i32))).sqrt() + 1e-6;
            weights.0[index] -= FIRST_STEP * (1.0 - step as f32 / STEPS as f32) * mean[index] / spread;
        }
    }
    weights
}

/// Of the negative logarithm of the expected rightness.
fn gradient(decisions: &[Decision], weights: &Weights) -> [f32; TRAITS] {
    let (mut gradient, mut odds) = ([0.0; TRAITS], Vec::new());
    for Decision { weight, alternatives } in decisions {
        odds.clear();
        odds.extend(alternatives.iter().map(|(traits, _)| weights.total(traits)));
        let most = odds.iter().copied().fold(f32::MIN, f32::max);
        odds.iter_mut().for_each(|score| *score = (*score - most).exp2());
        let all: f32 = odds.iter().sum();
        let right: f32 = odds.iter().zip(alternatives).map(|(odds, (_, rightness))| odds * rightness).sum();
        for (odds, (traits, rightness)) in odds.iter().zip(alternatives) {
            let pull = weight * LN_2 * odds * (1.0 / all - rightness / right);
            traits.iter().for_each(|&(name, amount)| gradient[name as usize] += pull * amount);
        }
    }
    gradient
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weight_is_the_logarithm_of_the_odds() {
        let decision = |weight: f32, is_right: f32| Decision {
            weight,
            alternatives: vec![(vec![(Trait::Acyclic, 1.0)], is_right), (Vec::new(), 1.0 - is_right)],
        };
        let weights = solve(&[decision(8000.0, 1.0), decision(1000.0, 0.0)]);
        assert!((weights[Trait::Acyclic] - 3.0).abs() < 0.05, "{}", weights[Trait::Acyclic]);
    }
}
