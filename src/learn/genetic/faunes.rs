//! A generation of Faunes et al. (2013): elitism, and children of parents drawn by roulette.

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

use super::breed::Breeder;
use super::population::{Individual, Nursery};

pub(super) fn next_generation(nursery: &mut Nursery, mut population: Vec<Individual>) -> Vec<Individual> {
    let breeder = &mut nursery.breeder;
    let (elite, wanted) = (breeder.settings.elite, population.len() - breeder.settings.elite);
    let wheel = roulette(population.iter().map(|individual| individual.fitness));
    let mut children = Vec::with_capacity(wanted + 1);
    while children.len() < wanted {
        let [a, b] = [(); 2].map(|()| &population[wheel.sample(&mut breeder.random)].genome);
        children.extend(breeder.children(a, b, Breeder::mutate_as_faunes));
    }
    children.truncate(wanted);
    population.sort_by(Individual::rank);
    population.truncate(elite);
    // The children come first, so that one as good as an elder takes its place, and the search can cross a plateau.
    let mut next = nursery.score(children);
    next.append(&mut population);
    next
}

/// Chances in proportion to fitness. If no set has any, all are as likely.
pub(super) fn roulette(fitness: impl Iterator<Item = f64>) -> WeightedIndex<f64> {
    WeightedIndex::new(fitness.map(|fitness| fitness.max(1e-12))).expect("the weights are positive")
}
