//! A set of rules and its score, kept up to date as rules come and go.

use super::candidate::Rejection;
use super::score::Score;

/// What it is worth to explain an example whose label may be random, and what a rule then costs more.
const FAIR_EXAMPLE: f32 = 1.5;
const FAIR_RULE: f32 = 2.9;

/// A set of candidates, with how often it covers each probe and example.
#[derive(Clone)]
pub struct Choice<'a> {
    pub score: &'a Score<'a>,
    pub rules: Vec<usize>,
    pub total: f32,
    probe_covers: Vec<u16>,
    example_covers: Vec<u16>,
    misfiled: usize,
    /// What each repeated rejection of an example is charged.
    pub repeat: f32,
}

impl<'a> Choice<'a> {
    pub fn empty(score: &'a Score, repeat: f32) -> Choice<'a> {
        let (probe_covers, example_covers) = (vec![0; score.probe_worths.len()], vec![0; score.example_worths.len()]);
        Choice { score, rules: Vec::new(), total: 0.0, probe_covers, example_covers, misfiled: 0, repeat }
    }

    /// What the score gains if `rule`, which is not in the set, is added.
    pub fn gain(&self, rule: usize) -> f32 {
        self.worth(rule, 0)
    }

    /// What the score loses if `rule`, which is in the set, is dropped.
    pub fn loss(&self, rule: usize) -> f32 {
        self.worth(rule, 1)
    }

    /// As [`loss`](Choice::loss), if an example were as likely to be labelled invalid for no reason.
    pub fn fair_loss(&self, rule: usize) -> f32 {
        let examples = self.score.candidates[rule].record.rejects.iter().map(|rejection| rejection.example as usize);
        let presumed = examples
            .filter(|&example| self.example_covers[example] == 1)
            .map(|example| self.score.example_worths[example] - FAIR_EXAMPLE);
        self.loss(rule) - presumed.sum::<f32>() - FAIR_RULE
    }

    /// The worth of what only `rule` covers, which counts `own` in the covers, less its price.
    fn worth(&self, rule: usize, own: u16) -> f32 {
        let (score, candidate) = (self.score, &self.score.candidates[rule]);
        let is_alone = |example: u32| self.example_covers[example as usize] == own;
        let misfiled = candidate.record.exceptions.iter().filter(|&&example| is_alone(example)).count();
        if own == 0 && self.misfiled + misfiled > score.evidence.tolerance {
            return f32::NEG_INFINITY;
        }

        let example = |example: u32| match is_alone(example) {
            true => score.example_worths[example as usize],
            false if score.evidence.is_valid(example) => score.repeat_worths[example as usize],
            false => score.repeat_worths[example as usize] - self.repeat,
        };
        let examples = candidate.record.examples().chain(candidate.record.exceptions.iter().copied());
        self.probe_worth(rule, own) + examples.map(example).sum::<f32>() - score.prices[rule]
    }

    /// What the probes are worth that `rule` would add.
    pub fn probe_gain(&self, rule: usize) -> f32 {
        self.probe_worth(rule, 0)
    }

    fn probe_worth(&self, rule: usize, own: u16) -> f32 {
        let probes =
            self.score.candidates[rule].probes.iter().filter(|&&probe| self.probe_covers[probe as usize] == own);
        probes.map(|&probe| self.score.probe_worths[probe as usize]).sum()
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

    pub fn with(&self, rule: usize) -> Choice<'a> {
        let mut choice = self.clone();
        choice.add(rule);
        choice
    }

    pub fn without(&self, rule: usize) -> Choice<'a> {
        let mut choice = self.clone();
        choice.remove(rule);
        choice
    }

    fn count(&mut self, rule: usize, change: i16) {
        let candidate = &self.score.candidates[rule];
        let adjust = |cover: &mut u16| *cover = cover.wrapping_add_signed(change);
        candidate.probes.iter().for_each(|&probe| adjust(&mut self.probe_covers[probe as usize]));
        candidate
            .record
            .rejects
            .iter()
            .for_each(|&Rejection { example, .. }| adjust(&mut self.example_covers[example as usize]));
        for &example in &candidate.record.exceptions {
            let cover = &mut self.example_covers[example as usize];
            self.misfiled -= usize::from(*cover > 0);
            adjust(cover);
            self.misfiled += usize::from(*cover > 0);
        }
    }

    /// The score with the true charge for repeated rejections, which `total` takes to be linear.
    pub fn exact_total(&self) -> f32 {
        self.total + self.repeat * self.repeats() - self.score.repeats_charge(self.repeats())
    }

    /// How often an invalid example is rejected beyond the first time.
    pub fn repeats(&self) -> f32 {
        self.example_covers[self.score.evidence.valid..].iter().map(|&covers| f32::from(covers.saturating_sub(1))).sum()
    }

    /// Whether `rule` rejects anything of worth that the set accepts.
    pub fn adds_something(&self, rule: usize) -> bool {
        let candidate = &self.score.candidates[rule];
        candidate.record.rejects.iter().any(|&Rejection { example, .. }| !self.rejects(example))
            || candidate
                .probes
                .iter()
                .any(|&probe| !self.covers_probe(probe) && self.score.probe_worths[probe as usize] > 0.0)
    }

    /// Whether a rule of the set rejects the example.
    pub fn rejects(&self, example: u32) -> bool {
        self.rejections(example) > 0
    }

    pub fn rejections(&self, example: u32) -> u16 {
        self.example_covers[example as usize]
    }

    pub fn covers_probe(&self, probe: u32) -> bool {
        self.probe_covers[probe as usize] > 0
    }
}
