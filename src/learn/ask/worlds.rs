//! Sets of rules that could be the true one, drawn by how well they account for the invalid examples.
//!
//! A set is as likely as the priors of its rules say, times a small chance for each invalid example that none of them
//! rejects. Each set is drawn by Gibbs sampling, while that chance falls from 1 to its true value.

use fixedbitset::FixedBitSet;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::generate::random_stream;

/// Some of the drawn sets, a bit for each.
pub(super) type Worlds = u128;

/// The chance that an invalid example is so for a reason that is on no list.
pub(super) const UNLISTED_REASON: f64 = 0.003;
/// The steps in which that chance falls, and the sets that are drawn after each fall.
const COOLING: usize = 16;
const DRAWS: usize = 2;

/// A rule that some invalid example breaks.
pub(super) struct Suspect<'a> {
    pub prior: f64,
    pub rejects: &'a FixedBitSet,
}

/// The share of all drawn sets that these are.
pub(super) fn share(worlds: Worlds) -> f64 {
    f64::from(worlds.count_ones()) / f64::from(Worlds::BITS)
}

/// For each suspect, the sets that have it.
pub(super) fn draw(suspects: &[Suspect], examples: usize, seed: u64) -> Vec<Worlds> {
    let odds: Vec<_> = suspects.iter().map(|suspect| suspect.prior / (1.0 - suspect.prior)).collect();
    let run = |stream| {
        let rng = random_stream(seed, stream as u64);
        let mut open = FixedBitSet::with_capacity(examples);
        open.insert_range(..);
        let (members, reasons) = (FixedBitSet::with_capacity(suspects.len()), vec![0; examples]);
        Chain { suspects, odds: &odds, members, reasons, open, gains: Vec::new(), rng }.run()
    };
    let sets: Vec<_> = (0..Worlds::BITS as usize / DRAWS).into_par_iter().flat_map_iter(run).collect();
    let mut worlds = vec![0; suspects.len()];
    for (world, members) in sets.iter().enumerate() {
        members.ones().for_each(|member| worlds[member] |= 1 << world);
    }
    worlds
}

struct Chain<'a> {
    suspects: &'a [Suspect<'a>],
    odds: &'a [f64],
    members: FixedBitSet,
    /// By example: how many members reject it.
    reasons: Vec<u32>,
    /// The examples that none does.
    open: FixedBitSet,
    /// What it is worth to explain so many examples.
    gains: Vec<f64>,
    rng: ChaCha8Rng,
}

impl Chain<'_> {
    fn run(mut self) -> Vec<FixedBitSet> {
        let mut sets = Vec::new();
        for step in 1..=COOLING + DRAWS {
            let gain = UNLISTED_REASON.powf(-(step as f64 / COOLING as f64).min(1.0).powi(2));
            self.gains = (0..=self.reasons.len()).map(|count| gain.powi(count as i32).min(1e200)).collect();
            self.sweep();
            sets.extend((step > COOLING).then(|| self.members.clone()));
        }
        sets
    }

    /// Lets each suspect come or go, and then each member give way to another.
    fn sweep(&mut self) {
        let (count, start) = (self.suspects.len(), self.rng.random_range(0..=self.suspects.len()));
        for suspect in (start..count).chain(0..start) {
            self.set(suspect, false);
            let odds = self.odds_of(suspect);
            let is_member = self.rng.random::<f64>() * (1.0 + odds) < odds;
            self.set(suspect, is_member);
        }
        for member in self.members.ones().collect::<Vec<_>>() {
            self.set(member, false);
            let others: Vec<_> = self.members.zeroes().map(|other| (other, self.odds_of(other))).collect();
            let heir = others.choose_weighted(&mut self.rng, |other| other.1).map_or(member, |other| other.0);
            self.set(heir, true);
        }
    }

    /// How much likelier the set is with a suspect that it lacks.
    fn odds_of(&self, suspect: usize) -> f64 {
        self.odds[suspect] * self.gains[self.suspects[suspect].rejects.intersection_count(&self.open)]
    }

    fn set(&mut self, suspect: usize, is_member: bool) {
        if self.members[suspect] != is_member {
            self.members.set(suspect, is_member);
            for example in self.suspects[suspect].rejects.ones() {
                self.reasons[example] = if is_member { self.reasons[example] + 1 } else { self.reasons[example] - 1 };
                self.open.set(example, self.reasons[example] == 0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_are_drawn_as_often_as_enumerating_them_says() {
        let cases =
            [(0.1, vec![0]), (0.05, vec![0]), (0.2, vec![1]), (0.01, vec![0, 1]), (0.02, vec![2]), (0.002, vec![3])];
        let rejects: Vec<FixedBitSet> = cases.iter().map(|case| case.1.iter().copied().collect()).collect();
        let suspects: Vec<_> =
            cases.iter().zip(&rejects).map(|(case, rejects)| Suspect { prior: case.0, rejects }).collect();
        let weight = |set: usize| {
            let has = |at: usize| set >> at & 1 == 1;
            let is_open = |example: &usize| !(0..6).any(|at| has(at) && cases[at].1.contains(example));
            let prior: f64 = (0..6).map(|at| if has(at) { cases[at].0 } else { 1.0 - cases[at].0 }).product();
            prior * UNLISTED_REASON.powi((0..4).filter(is_open).count() as i32)
        };
        let draws: Vec<_> = (0..8).map(|seed| draw(&suspects, 4, seed)).collect();
        for at in 0..6 {
            let exact =
                (0..64).filter(|set| set >> at & 1 == 1).map(weight).sum::<f64>() / (0..64).map(weight).sum::<f64>();
            let drawn = draws.iter().map(|worlds| share(worlds[at])).sum::<f64>() / 8.0;
            assert!((exact - drawn).abs() < 0.1, "suspect {at}: {drawn} for {exact}");
        }
    }
}
