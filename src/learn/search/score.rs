//! The score of a set of rules: the logarithm, in bits, of how likely it is given the examples.
//!
//! A set gains for the probes that it rejects, since the examples would hardly all avoid those by chance, and for the
//! invalid examples that it explains. Each rule pays its cost.

use rustc_hash::FxHashMap;

use super::Evidence;
use super::candidates::Candidate;
use super::knob::knobs;

knobs! {
    /// What a whole site is worth, of which a rule rejects every edit.
    SITE = 3.0;
    /// The most sites that one rule is credited with in one model. Within a model, objects follow the same habits.
    SITES_IN_A_MODEL = 1.5;
    /// What edits to values beyond the examples are worth, on a logarithmic scale.
    NUDGE = 1.0;
    /// A family of near-copies counts as its size to the power of one minus this.
    FAMILY_DISCOUNT = 0.8;
    /// An invalid example, as evidence for the rules that it keeps.
    INVALID_BASE = 0.5;
    /// Beyond this many different examples, more of them count less.
    AMPLE = 15.0;
    AMPLE_DISCOUNT = 0.5;

    EXPLAINED = 8.0;
    /// More for an example that is a near-copy of another, since few rules could tell them apart by chance.
    EXPLAINED_COPY = 6.0;
    /// An invalid example that a second rule rejects too.
    REPEAT = 5.0;
    /// For each doubling of the objects that break one rule in one example.
    CULPRITS = 3.0;
    CULPRITS_CAP = 3.0;
    MISFILED = 9.0;

    RULE = -1.0;
    /// Costs above `STEEP_FROM` count again, times this: dear rules are many, and nearly all of them flukes.
    STEEP = 0.6;
    STEEP_FROM = 14.0;
    /// A rule that no invalid example breaks.
    UNWITNESSED = 6.0;
    /// The same, where there are no invalid examples at all.
    UNWITNESSED_ALONE = 6.0;
    BITE = 0.3;
}

/// The worth of everything that a rule can cover, and the price of each candidate.
pub struct Score<'a> {
    pub candidates: &'a [Candidate],
    pub prices: Vec<f32>,
    probe_worths: Vec<f32>,
    /// By example; 0 for a valid one.
    example_worths: Vec<f32>,
    pub repeat: f32,
    tolerance: usize,
}

impl<'a> Score<'a> {
    pub fn new(evidence: &'a Evidence) -> Score<'a> {
        let probe_worths = probe_worths(evidence);
        let example_worth = |(example, family): (usize, &super::Family)| {
            let worth = EXPLAINED.get() + if family.size > 1 { EXPLAINED_COPY.get() } else { 0.0 };
            match () {
                () if example < evidence.valid => 0.0,
                () if evidence.tolerance > 0 => worth.min(MISFILED.get()),
                () => worth,
            }
        };
        let has_invalid = evidence.families.len() > evidence.valid;
        let price = |candidate: &Candidate| {
            let culprits = candidate
                .rejects
                .iter()
                .map(|&(_, count)| (CULPRITS.get() * (count as f32).log2()).min(CULPRITS_CAP.get()));
            let bite: f32 = candidate.probes.iter().map(|&probe| evidence.probes[probe as usize].weight).sum();
            let witness = match (candidate.rejects.is_empty(), has_invalid) {
                (true, true) => UNWITNESSED.get(),
                (true, false) => UNWITNESSED_ALONE.get(),
                (false, _) => -BITE.get() * (1.0 + 10.0 * bite / evidence.bases.len() as f32).log2(),
            };
            RULE.get()
                + candidate.cost
                + STEEP.get() * (candidate.cost - STEEP_FROM.get()).max(0.0)
                + culprits.sum::<f32>()
                + witness
        };
        Score {
            candidates: &evidence.candidates,
            prices: evidence.candidates.iter().map(price).collect(),
            probe_worths,
            example_worths: evidence.families.iter().enumerate().map(example_worth).collect(),
            repeat: REPEAT.get(),
            tolerance: evidence.tolerance,
        }
    }
}

/// A probe's worth is settled by the cheapest candidate that rejects it, so that no rule gains by rewording another.
fn probe_worths(evidence: &Evidence) -> Vec<f32> {
    let trust = |&(example, weight): &(usize, f32)| {
        let side = if example < evidence.valid { 1.0 } else { INVALID_BASE.get() };
        side * weight * (evidence.families[example].size as f32).powf(-FAMILY_DISCOUNT.get())
    };
    let trusts: Vec<f32> = evidence.bases.iter().map(trust).collect();
    let scale = (AMPLE.get() / trusts.iter().sum::<f32>()).min(1.0).powf(AMPLE_DISCOUNT.get());
    let group = |probe: &super::probes::Probe| (probe.rejected_by[0], (!probe.is_nudge).then_some(probe.base));
    let mut totals = FxHashMap::<_, f32>::default();
    for probe in &evidence.probes {
        *totals.entry(group(probe)).or_default() +=
            probe.weight * if probe.is_nudge { trusts[probe.base as usize] } else { 1.0 };
    }
    let worth = |probe: &super::probes::Probe| {
        let (total, share) = (totals[&group(probe)], probe.weight * trusts[probe.base as usize]);
        match probe.is_nudge {
            _ if probe.rejected_by.last().is_some_and(|&rule| rule as usize >= evidence.candidates.len())
                || share == 0.0 =>
            {
                0.0
            }
            true => NUDGE.get() * share * (1.0 + total).log2() / total,
            false => {
                SITE.get() * scale * share * SITES_IN_A_MODEL.get() * (total / SITES_IN_A_MODEL.get()).ln_1p() / total
            }
        }
    };
    evidence.probes.iter().map(worth).collect()
}

/// A set of candidates, with how often it covers each probe and example.
#[derive(Clone)]
pub struct Choice<'a> {
    pub score: &'a Score<'a>,
    pub rules: Vec<usize>,
    pub total: f32,
    probe_covers: Vec<u16>,
    example_covers: Vec<u16>,
    misfiled: usize,
}

impl<'a> Choice<'a> {
    pub fn empty(score: &'a Score) -> Choice<'a> {
        let (probe_covers, example_covers) = (vec![0; score.probe_worths.len()], vec![0; score.example_worths.len()]);
        Choice { score, rules: Vec::new(), total: 0.0, probe_covers, example_covers, misfiled: 0 }
    }

    /// What the score gains if `rule`, which is not in the set, is added.
    pub fn gain(&self, rule: usize) -> f32 {
        self.worth(rule, 0)
    }

    /// What the score loses if `rule`, which is in the set, is dropped.
    pub fn loss(&self, rule: usize) -> f32 {
        self.worth(rule, 1)
    }

    /// The worth of what only `rule` covers, which counts `own` in the covers, less its price.
    fn worth(&self, rule: usize, own: u16) -> f32 {
        let (score, candidate) = (self.score, &self.score.candidates[rule]);
        let is_alone = |example: u32| self.example_covers[example as usize] == own;
        let misfiled = candidate.exceptions.iter().filter(|&&example| is_alone(example)).count();
        if own == 0 && self.misfiled + misfiled > score.tolerance {
            return f32::NEG_INFINITY;
        }
        let probes = candidate.probes.iter().filter(|&&probe| self.probe_covers[probe as usize] == own);
        let rejects = candidate.rejects.iter().map(|&(example, _)| {
            if is_alone(example) { score.example_worths[example as usize] } else { -score.repeat }
        });
        let exceptions =
            misfiled as f32 * MISFILED.get() + (candidate.exceptions.len() - misfiled) as f32 * score.repeat;
        probes.map(|&probe| score.probe_worths[probe as usize]).sum::<f32>() + rejects.sum::<f32>()
            - exceptions
            - score.prices[rule]
    }

    pub fn add(&mut self, rule: usize) {
        self.total += self.gain(rule);
        self.rules.push(rule);
        self.count(rule, 1);
    }

    pub fn remove(&mut self, rule: usize) {
        self.total -= self.loss(rule);
        self.rules.retain(|&other| other != rule);
        self.count(rule, -1);
    }

    fn count(&mut self, rule: usize, change: i16) {
        let candidate = &self.score.candidates[rule];
        let adjust = |cover: &mut u16| *cover = cover.wrapping_add_signed(change);
        candidate.probes.iter().for_each(|&probe| adjust(&mut self.probe_covers[probe as usize]));
        candidate.rejects.iter().for_each(|&(example, _)| adjust(&mut self.example_covers[example as usize]));
        for &example in &candidate.exceptions {
            let cover = &mut self.example_covers[example as usize];
            self.misfiled -= usize::from(*cover > 0);
            adjust(cover);
            self.misfiled += usize::from(*cover > 0);
        }
    }

    /// Whether `rule` rejects anything of worth that the set accepts.
    pub fn adds_something(&self, rule: usize) -> bool {
        let candidate = &self.score.candidates[rule];
        candidate.rejects.iter().any(|&(example, _)| !self.rejects(example))
            || candidate
                .probes
                .iter()
                .any(|&probe| !self.covers_probe(probe) && self.score.probe_worths[probe as usize] > 0.0)
    }

    /// Whether a rule of the set rejects the example.
    pub fn rejects(&self, example: u32) -> bool {
        self.example_covers[example as usize] > 0
    }

    pub fn covers_probe(&self, probe: u32) -> bool {
        self.probe_covers[probe as usize] > 0
    }
}
