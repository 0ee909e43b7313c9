//! The score of a set of rules: the logarithm, in bits, of how likely it is given the examples.
//!
//! A set gains for the probes that it rejects and for the invalid examples that it explains, each counted once. Each
//! rule pays a price: its cost, and what does not fit about the examples that it rejects.

use std::collections::BTreeSet;

use super::candidate::{Candidate, Rejection};
use super::evidence::{Evidence, Family};
use super::significance::overlapping;
use super::support::probe_worths;

/// What it is worth to explain an invalid example.
const EXPLAINED: f32 = 12.5;
/// More for a near-copy of another example, since few rules could tell the two apart by chance.
const EXPLAINED_COPY: f32 = 3.76;
/// Less for any other, for each doubling of the flukes that the valid examples show.
const FLUKES: f32 = 2.83;
/// The weight of the cost of saying which examples break several rules.
const REPEATS: f32 = 4.05;
/// What it costs to call an example misfiled, where one or two may be.
const MISFILED: f32 = 4.74;

/// A rule's price is this, plus its cost times `COST`.
const RULE: f32 = -3.64;
const COST: f32 = 1.16;
/// Cost above `STEEP_FROM` counts again, times this: dear rules are many, and nearly all of them flukes.
const STEEP: f32 = 0.55;
const STEEP_FROM: f32 = 10.46;
/// A rule on a subclass that would hold on its superclass too.
const NARROW: f32 = 5.79;
/// A rule that no invalid example breaks, and the same where there are no invalid examples.
const UNWITNESSED: f32 = 3.5;
const UNWITNESSED_ALONE: f32 = 0.29;
/// More for such a rule, times its cost, and where the invalid examples were made on purpose.
const UNWITNESSED_COST: f32 = 0.55;
const UNWITNESSED_COPY: f32 = 1.98;
/// For each doubling of the edits that a witnessed rule rejects: people write rules that forbid something.
const BITE: f32 = 1.26;
/// An example in which several objects break the rule.
const CULPRITS: f32 = 1.81;
/// Each further near-copy in which one rule fails on the same class: people make about one for each rule and class.
const SHARED_COPY: f32 = 3.87;
/// For a size bound that explains a near-copy, for each doubling of its class's share of the list's owners. A changed
/// link has two ends, and the commoner one is likelier to have been hit by chance.
const COMMON: f32 = 3.18;
const COMMON_FROM: f32 = 2.43;
/// Each example that a rule rejects although it has another reason, beyond two for each that has none.
const INCIDENTAL: f32 = 4.6;
/// The weight of repeats where the examples are known to have several faults, and what a rule that shows it then gains.
const REPEATS_EXPECTED: f32 = 0.5;
const STANDS_ALONE: f32 = 30.0;

/// The worth of everything that a rule can cover, and the price of each candidate.
pub struct Score<'a> {
    pub evidence: &'a Evidence,
    pub candidates: &'a [Candidate],
    pub prices: Vec<f32>,
    pub probe_worths: Vec<f32>,
    /// By example; 0 for a valid one.
    pub example_worths: Vec<f32>,
    /// What it costs to call an example misfiled: less where the user expects many.
    pub misfiled: f32,
    /// Whether many examples are known to break several rules.
    pub expects_repeats: bool,
}

impl<'a> Score<'a> {
    pub fn new(evidence: &'a Evidence) -> Score<'a> {
        let misfiled = MISFILED * (2.0 / evidence.tolerance.max(2) as f32).powf(0.8);
        let flukes = (1.0 + 100.0 * evidence.flukes / evidence.valid.max(1) as f32).log2();
        let example_worth = |family: &Family| {
            let worth = EXPLAINED + if family.size > 1 { EXPLAINED_COPY } else { -FLUKES * flukes };
            worth.clamp(1.0, if evidence.tolerance > 0 { misfiled.max(1.0) } else { f32::MAX })
        };
        let unwitnessed = match evidence.invalid() {
            [] => UNWITNESSED_ALONE,
            _ => UNWITNESSED + UNWITNESSED_COPY * evidence.share_of_copies(),
        };
        let mut score = Score {
            expects_repeats: false,
            evidence,
            candidates: &evidence.candidates,
            prices: evidence.candidates.iter().map(|candidate| price(evidence, candidate, unwitnessed)).collect(),
            probe_worths: probe_worths(evidence),
            example_worths: std::iter::repeat_n(0.0, evidence.valid)
                .chain(evidence.invalid().iter().map(example_worth))
                .collect(),
            misfiled,
        };
        for rule in overlapping(&score) {
            score.prices[rule] -= STANDS_ALONE;
            score.expects_repeats = true;
        }
        score
    }

    /// The cost of saying which examples the repeated rejections fall on. Most examples break one rule, so the first
    /// repeat is dear; but where many break several, one more is not.
    pub fn repeats_charge(&self, repeats: f32) -> f32 {
        let examples = self.evidence.invalid().len().max(1) as f32;
        let ways = repeats * (1.0 + examples / repeats.max(1e-6)).log2() + examples * (1.0 + repeats / examples).log2();
        (10.0 / examples).clamp(0.15, 1.0) * ways * if self.expects_repeats { REPEATS_EXPECTED } else { REPEATS }
    }
}

fn price(evidence: &Evidence, candidate: &Candidate, unwitnessed: f32) -> f32 {
    let narrow = if candidate.is_narrow { NARROW } else { 0.0 };
    let prior = RULE + COST * candidate.cost + STEEP * (candidate.cost - STEEP_FROM).max(0.0) + narrow;
    if candidate.record.rejects.is_empty() {
        return prior + unwitnessed + UNWITNESSED_COST * candidate.cost;
    }
    let count = |test: &dyn Fn(&Rejection) -> bool| {
        candidate.record.rejects.iter().filter(|rejection| test(rejection)).count() as f32
    };
    let is_copy = |rejection: &Rejection| evidence.families[rejection.example as usize].size > 1;
    let copies = count(&is_copy);
    let classes_shown: BTreeSet<_> =
        candidate.record.rejects.iter().filter(|one| is_copy(one)).map(|one| one.class).collect();
    // That matters where copies are the rule, and not among tiny models that are alike by chance.
    let common =
        candidate.share.map_or(0.0, |share| COMMON * (share.log2() + COMMON_FROM)) * evidence.share_of_copies();
    let bite = candidate.probes.iter().map(|&probe| evidence.probes[probe as usize].weight).sum::<f32>()
        / evidence.bases.len().max(1) as f32;
    prior
        + CULPRITS * count(&|rejection| rejection.culprits > 1 && !candidate.clause.fails_in_groups())
        + SHARED_COPY * (copies - classes_shown.len() as f32)
        + copies.min(2.0) * common
        - BITE * (0.4 + bite).log2()
}

/// What stands against a rule with so many witnesses, which rejects so many examples that have another reason. Those
/// are no witnesses, but models that happen to break it.
pub fn doubt(witnesses: usize, repeats: usize) -> f32 {
    let unwitnessed = if witnesses == 0 && repeats > 0 { UNWITNESSED } else { 0.0 };
    unwitnessed + INCIDENTAL * repeats.saturating_sub(2 * witnesses) as f32
}
