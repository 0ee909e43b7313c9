//! The score of a set of rules: the logarithm, in bits, of how likely it is given the examples.
//!
//! It is a weighted sum of traits: those of each rule, and those of the probes and examples that the set rejects, each
//! counted once.

mod company;
mod form;
mod observed;
mod support;
pub mod weights;

pub use support::variety;

use super::candidate::Candidate;

use super::evidence::{Evidence, Sample};
use super::select;
use super::significance::overlapping;
use super::vocabulary::Vocabulary;
use company::Company;

use weights::{Trait, Traits, Weights, doublings, whether};

/// The least that it is worth to explain an invalid example.
const LEAST_EXPLAINED: f32 = 0.3;
/// The share of the charge for repeats that is left where the examples are known to have several faults, and what a rule
/// that shows it then gains.
const REPEATS_EXPECTED: f32 = 0.1;
const STANDS_ALONE: f32 = 20.0;

/// No fitted task has more different examples. Far beyond that, a repeat would come to be worth something.
const MOST_VARIETY: f32 = 100.0;

/// The worth of everything that a rule can cover, and the price of each candidate.
pub struct Score<'a> {
    pub evidence: &'a Evidence,
    pub candidates: &'a [Candidate],
    pub prices: Vec<f32>,
    pub probe_worths: Vec<f32>,
    /// By example: what it is worth to reject it, and to do so once more.
    pub example_worths: Vec<f32>,
    pub repeat_worths: Vec<f32>,
    weights: &'a Weights,
    /// Whether many examples are known to break several rules.
    expects_repeats: bool,
    #[cfg(test)]
    probe_traits: Vec<support::ProbeTraits>,

    company_traits: Vec<Traits>,
}

/// The traits of a candidate that do not depend on the other rules.
pub fn own_traits(vocabulary: &Vocabulary, sample: &Sample, evidence: &Evidence, candidate: &Candidate) -> Traits {
    [form::traits(vocabulary, candidate), observed::traits(vocabulary, sample, evidence, candidate)].concat()
}

impl<'a> Score<'a> {
    pub fn new(vocabulary: &Vocabulary, evidence: &'a Evidence, weights: &'a Weights) -> Score<'a> {
        let (candidates, probe_traits) = (&evidence.candidates, support::traits(evidence));
        let mut score = Score {
            evidence,
            candidates,
            prices: candidates.iter().map(|candidate| -weights.total(&candidate.traits)).collect(),
            probe_worths: probe_traits.iter().map(|traits| weights.total(traits).max(0.0)).collect(),
            example_worths: Vec::new(),
            repeat_worths: Vec::new(),
            weights,
            expects_repeats: false,
            #[cfg(test)]
            probe_traits,
            company_traits: Vec::new(),
        };
        score.weigh_examples();
        for rule in overlapping(&score) {
            score.prices[rule] -= STANDS_ALONE;
            score.expects_repeats = true;
        }
        score.weigh_examples();
        let first_sight = select::greedy(&score);
        let company = Company::new(vocabulary, &first_sight);
        score.company_traits = candidates.iter().map(|candidate| company.traits(candidate)).collect();
        score.prices.iter_mut().zip(&score.company_traits).for_each(|(price, traits)| *price -= weights.total(traits));
        score
    }

    /// Whether a person would write the rule as one with a witnessed rule.
    pub fn is_other_half(&self, rule: usize) -> bool {
        self.company_traits[rule].contains(&(Trait::OtherHalf, 1.0))
    }

    fn weigh_examples(&mut self) {
        let examples = 0..self.evidence.families.len() as u32;
        let worth = |example: u32| {
            let worth = self.weights.total(&self.example_traits(example));
            if self.evidence.is_valid(example) { worth } else { worth.max(LEAST_EXPLAINED) }
        };
        let repeat = |example: u32| self.weights.total(&self.repeat_traits(example));
        (self.example_worths, self.repeat_worths) = examples.map(|example| (worth(example), repeat(example))).unzip();
    }

    fn example_traits(&self, example: u32) -> Traits {
        let evidence = self.evidence;
        if evidence.is_valid(example) {
            // It costs less where the user expects many.
            return vec![(Trait::Misfiled, (2.0 / evidence.tolerance.max(2) as f32).powf(0.8))];
        }
        let flukes = evidence.flukes * whether(!evidence.is_copy(example));
        vec![(Trait::Explained, 1.0), (Trait::ExplainedAmongFlukes, flukes), (Trait::ExplainedAmongMany, self.many())]
    }

    fn repeat_traits(&self, example: u32) -> Traits {
        if self.evidence.is_valid(example) {
            return self.example_traits(example).into_iter().map(|(name, amount)| (name, amount / 2.0)).collect();
        }
        let share = self.share_of_repeats();
        vec![
            (Trait::Repeat, share),
            (Trait::RepeatInCopy, share * whether(self.evidence.is_copy(example))),
            (Trait::RepeatAmongMany, share * self.many()),
        ]
    }

    fn many(&self) -> f32 {
        doublings(self.evidence.variety.min(MOST_VARIETY))
    }

    fn share_of_repeats(&self) -> f32 {
        if self.expects_repeats { REPEATS_EXPECTED } else { 1.0 }
    }

    /// The cost of saying which examples the repeated rejections fall on. Most examples break one rule, so the first
    /// repeat is dear; but where many break several, one more is not.
    pub fn repeats_charge(&self, repeats: f32) -> f32 {
        -self.weights[Trait::RepeatPattern] * self.repeat_pattern(repeats)
    }

    fn repeat_pattern(&self, repeats: f32) -> f32 {
        let examples = self.evidence.invalid().len().max(1) as f32;
        let ways = repeats * (1.0 + examples / repeats.max(1e-6)).log2() + examples * (1.0 + repeats / examples).log2();
        (10.0 / examples).clamp(0.15, 1.0) * ways * self.share_of_repeats()
    }

    /// The traits of a whole set, which the fit weighs anew.
    #[cfg(test)]
    pub fn traits(&self, choice: &super::choice::Choice) -> Traits {
        let mut traits = vec![(Trait::RepeatPattern, self.repeat_pattern(choice.repeats()))];
        for &rule in &choice.rules {
            traits.extend(self.candidates[rule].traits.iter().chain(&self.company_traits[rule]));
        }
        let probes = self.probe_traits.iter().zip(0..).filter(|&(_, probe)| choice.covers_probe(probe));
        let sum = probes.map(|probe| *probe.0).reduce(|a, b| std::array::from_fn(|i| (a[i].0, a[i].1 + b[i].1)));
        traits.extend(sum.into_iter().flatten());
        for example in (0..self.example_worths.len() as u32).filter(|&example| choice.rejects(example)) {
            traits.extend(self.example_traits(example));
            (1..choice.rejections(example)).for_each(|_| traits.extend(self.repeat_traits(example)));
        }
        traits
    }
}
