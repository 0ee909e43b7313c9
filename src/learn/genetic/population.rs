//! Rule sets with their fitness, and the making of new ones.

use std::cmp::Ordering;

use fixedbitset::FixedBitSet;

use super::breed::Breeder;
use super::judge::Judge;
use super::parameters::{Paper, Settings};
use super::pool::{Gene, Genome};

/// A rule set that has met the examples.
#[derive(Clone, Debug)]
pub(super) struct Individual {
    pub(super) genome: Genome,
    /// The examples that it classifies rightly.
    pub(super) solves: FixedBitSet,
    /// Their share: Faunes's f1, and Batot's semantic fitness.
    pub(super) accuracy: f64,
    /// What its paper maximises.
    pub(super) fitness: f64,
    /// Its pattern instances.
    pub(super) leaves: usize,
}

impl Individual {
    /// Scores a genome whose rules have been judged. `valid` has a bit for each example.
    pub(super) fn new(genome: Genome, valid: &FixedBitSet, settings: &Settings) -> Individual {
        fn rejects(gene: &Gene) -> &FixedBitSet {
            gene.rejects.get().expect("judged")
        }
        let mut solves = FixedBitSet::with_capacity(valid.len());
        genome.iter().for_each(|gene| solves.union_with(rejects(gene)));
        solves.symmetric_difference_with(valid);
        let accuracy = solves.count_ones(..) as f64 / valid.len() as f64;
        let fitness = match settings.paper {
            Paper::Batot => accuracy,
            Paper::Faunes => {
                let is_good = |gene: &&Gene| {
                    valid.difference_count(rejects(gene)) >= settings.alpha
                        && rejects(gene).difference_count(valid) >= settings.beta
                };
                let f2 = genome.iter().filter(is_good).count() as f64 / genome.len() as f64;
                // In this form, the fitness is exactly 1 when both parts are.
                f2 + settings.f1_weight * (accuracy - f2)
            }
        };
        let leaves = genome.iter().map(|gene| gene.tree.leaves().count()).sum();
        Individual { genome, solves, accuracy, fitness, leaves }
    }

    /// Best first: the fitter, and of two as fit, the smaller.
    pub(super) fn rank(&self, other: &Individual) -> Ordering {
        other.fitness.total_cmp(&self.fitness).then(self.leaves.cmp(&other.leaves))
    }
}

/// All that an engine works with.
pub(super) struct Nursery<'a> {
    pub(super) breeder: Breeder<'a>,
    pub(super) judge: Judge<'a>,
    /// The valid examples.
    pub(super) valid: FixedBitSet,
}

impl Nursery<'_> {
    pub(super) fn score(&mut self, genomes: Vec<Genome>) -> Vec<Individual> {
        self.judge.judge(&genomes, &self.breeder.catalogue);
        genomes.into_iter().map(|genome| Individual::new(genome, &self.valid, self.breeder.settings)).collect()
    }

    pub(super) fn random_population(&mut self) -> Vec<Individual> {
        let genomes = (0..self.breeder.settings.population).map(|_| self.breeder.random_genome()).collect();
        self.score(genomes)
    }
}
