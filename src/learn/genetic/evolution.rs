//! The record of a run.

use serde::{Deserialize, Serialize};

use super::catalogue::Catalogue;
use super::pareto::Point;
use super::population::Individual;
use crate::learn::{Draft, Proposal};
use crate::ocl::Environment;

/// The mean fitness is sampled at generations that are about this factor apart.
const SAMPLE_SPACING: f64 = 1.25;

/// How a run of one of the papers' engines went.
#[derive(Clone, Debug, Serialize)]
pub struct Evolution {
    /// The generations that it took, the first and random one included.
    pub generations: usize,
    /// The fittest rule set that it met.
    pub best: Solution,
    /// The first Pareto front of an NSGA-II engine's last generation, the most accurate first. Of rule sets with the
    /// same objectives it has the smallest.
    pub front: Vec<Solution>,
    /// The fitness at the first and last generations, at each that improved on the best, and at some between.
    pub history: Vec<Sample>,
}

/// A rule set and its scores.
#[derive(Clone, Debug, Serialize)]
pub struct Solution {
    /// Its rules, each as `context Class inv: condition`.
    pub rules: Vec<String>,
    /// The share of the examples that it classifies rightly.
    pub accuracy: f64,
    /// What the engine maximises: the accuracy for Batot, and the weighted mean of f1 and f2 for Faunes.
    pub fitness: f64,
    /// Its pattern instances.
    pub leaves: usize,
    /// On a front: the size objective, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<f64>,
    /// On a front: the diversity, if that is an objective.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diversity: Option<f64>,
}

/// The fitness at one generation, to four places.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The generation, counted from 1.
    pub generation: usize,
    /// The best fitness so far.
    pub best: f64,
    /// The mean fitness of this generation.
    pub mean: f64,
}

pub(super) struct Log {
    pub(super) best: Individual,
    pub(super) generations: usize,
    /// Its last sample is of the latest generation, and is kept only if it is `due`.
    history: Vec<Sample>,
    due: bool,
    next_sample: usize,
}

impl Log {
    pub(super) fn new(population: &[Individual]) -> Log {
        let mut log =
            Log { best: population[0].clone(), generations: 0, history: Vec::new(), due: true, next_sample: 1 };
        log.note(population);
        log
    }

    pub(super) fn note(&mut self, population: &[Individual]) {
        let best = population.iter().min_by(|a, b| a.rank(b)).expect("a population is not empty");
        let is_fitter = best.fitness > self.best.fitness;
        if best.rank(&self.best).is_lt() {
            self.best = best.clone();
        }
        self.generations += 1;
        if !self.due {
            self.history.pop();
        }
        self.due = is_fitter || self.generations == self.next_sample;
        if self.generations == self.next_sample {
            self.next_sample = (self.next_sample as f64 * SAMPLE_SPACING).ceil() as usize;
        }
        let mean = population.iter().map(|one| one.fitness).sum::<f64>() / population.len() as f64;
        let [best, mean] = [self.best.fitness, mean].map(|fitness| (fitness * 1e4).round() / 1e4);
        self.history.push(Sample { generation: self.generations, best, mean });
    }

    pub(super) fn finish<'a>(
        self,
        front: impl Iterator<Item = (&'a Individual, &'a Point)>,
        environment: &Environment,
        catalogue: &Catalogue,
    ) -> (Proposal, Evolution) {
        let mut front: Vec<_> = front.collect();
        front.sort_by(|a, b| b.1.partial_cmp(a.1).expect("objectives are numbers").then(a.0.rank(b.0)));
        front.dedup_by_key(|(_, point)| **point);
        let has_diversity = front.iter().any(|(_, point)| point[2] > 0.0);
        let solution = |one: &Individual, point: Option<&Point>| Solution {
            rules: one.genome.iter().map(|gene| gene.tree.text(environment, catalogue)).collect(),
            accuracy: one.accuracy,
            fitness: one.fitness,
            leaves: one.leaves,
            size: point.map(|point| point[1]),
            diversity: point.map(|point| point[2]).filter(|_| has_diversity),
        };
        let front = front.iter().map(|(one, point)| solution(one, Some(point))).collect();
        let mut drafts: Vec<Draft> = self
            .best
            .genome
            .iter()
            .map(|gene| Draft::new(gene.tree.context, gene.tree.expression(catalogue)))
            .collect();
        drafts.sort_by_key(|draft| draft.context);
        let (generations, best) = (self.generations, solution(&self.best, None));
        (
            Proposal { rules: drafts, ..Proposal::default() },
            Evolution { generations, best, front, history: self.history },
        )
    }
}
