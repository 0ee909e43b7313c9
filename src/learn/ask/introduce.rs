//! The first valid model with some part of the metamodel, such as an object of a class.
//!
//! While each such model has been invalid, nearly all drawn sets of rules forbid the part, so they cannot tell a hopeful
//! model from a hopeless one. Here a model is hopeful if the beliefs that it keeps account well for the invalid examples.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::beliefs::{Belief, Beliefs};
use super::choose::STEPS;
use super::worlds::UNLISTED_REASON;
use crate::generate::{Constraint, Finder, Goal, Part};
use crate::model::Model;

/// How many broken beliefs it tries to mend, and how many others it minds while it mends one.
const REPAIRS: usize = 60;
const MINDED: usize = 10;
/// A repair that divides the hope by *e* is taken about one time in seven.
const TEMPERATURE: f64 = 0.5;

/// A part that no valid example has.
#[derive(Debug)]
pub(super) struct Stranger {
    pub part: Part,
    /// The rule that no model has it.
    pub absence: Constraint,
    /// What is left of the worth of trying one.
    pub patience: f64,
}

impl Stranger {
    /// A small model with the part, and the logarithm of how much less likely it is to be valid than one that
    /// breaks no belief.
    pub fn introduce(&self, finder: &Finder, beliefs: &Beliefs, rng: &mut ChaCha8Rng) -> Option<(Model, f64)> {
        let present = |goal| Goal { breaks: vec![&self.absence], ..goal };
        let mut goals = [0.8, 2.0].into_iter().map(|firm| present(beliefs.keeping(|belief| belief.chance > firm)));
        let mut model = goals.find_map(|goal| finder.find(&goal, &[], STEPS, rng))?;
        let accounts = Accounts::new(beliefs);
        let mut now = accounts.given(&model);
        let mut best = (model.clone(), now.fit);
        for _ in 0..REPAIRS {
            let Ok(mended) = now.broken.choose_weighted(rng, |belief| belief.prior + belief.chance) else { break };
            let minded = now.kept.sample_weighted(rng, MINDED, |kept| kept.1.powi(2)).ok()?;
            let mut goal = present(beliefs.keeping(|_| false));
            goal.keeps.extend(minded.map(|kept| kept.0).chain([*mended]).map(|belief| &*belief.constraint));
            let mut changed = model.clone();
            if !finder.reach(&goal, &mut changed, STEPS / 4, rng) {
                continue;
            }
            let next = accounts.given(&changed);
            if next.fit > best.1 {
                best = (changed.clone(), next.fit);
            }
            if next.fit > now.fit + TEMPERATURE * rng.random::<f64>().ln() {
                (model, now) = (changed, next);
            }
        }
        Some((best.0, best.1 - accounts.without(&vec![false; beliefs.iter().len()]).fit))
    }
}

/// The beliefs, and for each invalid example the places of those that reject it.
struct Accounts<'a> {
    beliefs: &'a [Belief],
    suspects: Vec<Vec<usize>>,
}

/// What would follow if some beliefs were false.
struct Account<'a> {
    /// The logarithm of the chance that they are, and that the invalid examples are invalid all the same.
    fit: f64,
    broken: Vec<&'a Belief>,
    /// The others, each with the chance that it would then have.
    kept: Vec<(&'a Belief, f64)>,
}

impl<'a> Accounts<'a> {
    fn new(beliefs: &'a Beliefs) -> Accounts<'a> {
        let examples = beliefs.iter().map(|belief| belief.rejects.len()).max().unwrap_or(0);
        let mut suspects = vec![Vec::new(); examples];
        for (at, belief) in beliefs.iter().enumerate() {
            belief.rejects.ones().for_each(|example| suspects[example].push(at));
        }
        suspects.retain(|suspects| !suspects.is_empty());
        // Examples with few suspects first, as what they show then settles the others.
        suspects.sort_by_key(Vec::len);
        Accounts { beliefs: beliefs.iter().as_slice(), suspects }
    }

    /// The account if `model` is valid.
    fn given(&self, model: &Model) -> Account<'a> {
        self.without(&self.beliefs.iter().map(|belief| belief.constraint.is_broken_by(model)).collect::<Vec<_>>())
    }

    /// Takes in one example after another, each time as if the beliefs were still independent.
    fn without(&self, is_false: &[bool]) -> Account<'a> {
        let marked = || self.beliefs.iter().zip(is_false);
        let mut chances: Vec<_> =
            marked().map(|(belief, &is_false)| if is_false { 0.0 } else { belief.prior }).collect();
        let broken: Vec<_> = marked().filter(|(_, is_false)| **is_false).map(|(belief, _)| belief).collect();
        let mut fit = broken.iter().map(|belief| (1.0 - belief.prior).ln()).sum();
        for suspects in &self.suspects {
            let invalid = 1.0 - (1.0 - UNLISTED_REASON) * suspects.iter().map(|&at| 1.0 - chances[at]).product::<f64>();
            suspects.iter().for_each(|&at| chances[at] /= invalid);
            fit += invalid.ln();
        }
        Account { fit, broken, kept: self.beliefs.iter().zip(chances).filter(|kept| kept.1 > 0.0).collect() }
    }
}
