//! A generation of Batot and Sahraoui (2022): NSGA-II on accuracy and size, with a measure of diversity.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::breed::Breeder;
use super::diversity::Diversity;
use super::pareto::{self, Point};
use super::pool::{Genome, same_rules};
use super::population::{Individual, Nursery};

/// How often a child that the population has already is mutated again.
const RETRIES: usize = 10;

/// What a measure of diversity is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Objective,
    Crowding,
}

pub(super) struct Nsga<'a> {
    diversity: Option<(Diversity<'a>, Role)>,
    /// The objectives of the population's first front, which is at its start.
    front: Vec<Point>,
}

impl<'a> Nsga<'a> {
    pub(super) fn new(diversity: Option<(Diversity<'a>, Role)>) -> Nsga<'a> {
        Nsga { diversity, front: Vec::new() }
    }

    pub(super) fn front(&self) -> &[Point] {
        &self.front
    }

    /// The best of the parents, who must be in the order of [`select`](Nsga::select), and of as many children.
    pub(super) fn next_generation(&mut self, nursery: &mut Nursery, mut parents: Vec<Individual>) -> Vec<Individual> {
        let children = offspring(&mut nursery.breeder, &parents);
        parents.append(&mut nursery.score(children));
        self.select(&mut nursery.breeder, parents)
    }

    /// A population's worth of the candidates, best first: by front, and within a front by crowding distance.
    pub(super) fn select(&mut self, breeder: &mut Breeder, mut candidates: Vec<Individual>) -> Vec<Individual> {
        // Ties are common, and must not always go to the parents.
        candidates.shuffle(&mut breeder.random);
        let settings = breeder.settings;
        let point = |one: &Individual| [one.accuracy, size_objective(one.leaves, &settings.expected_leaves), 0.0];
        let mut points: Vec<Point> = candidates.iter().map(point).collect();
        let (mut distances, mut is_crowding_given) = (vec![0.0; points.len()], false);
        if let Some((diversity, role)) = &mut self.diversity {
            let values = diversity.of(&candidates, &breeder.catalogue);
            match role {
                Role::Objective => points.iter_mut().zip(values).for_each(|(point, value)| point[2] = value),
                Role::Crowding => (distances, is_crowding_given) = (values, true),
            }
        }
        let mut chosen = Vec::with_capacity(settings.population);
        for mut front in pareto::fronts(&points) {
            if !is_crowding_given {
                pareto::add_crowding(&points, &mut front, &mut distances);
            }
            front.sort_unstable_by(|&a, &b| distances[b].total_cmp(&distances[a]).then(a.cmp(&b)));
            front.truncate(settings.population - chosen.len());
            if chosen.is_empty() {
                self.front = front.iter().map(|&index| points[index]).collect();
            }
            chosen.extend(front);
            if chosen.len() == settings.population {
                break;
            }
        }
        let mut candidates: Vec<_> = candidates.into_iter().map(Some).collect();
        chosen.into_iter().filter_map(|index| candidates[index].take()).collect()
    }
}

/// Children of the winners of binary tournaments, who differ from the parents and from each other.
fn offspring(breeder: &mut Breeder, parents: &[Individual]) -> Vec<Genome> {
    let mut children: Vec<Genome> = Vec::with_capacity(parents.len() + 1);
    while children.len() < parents.len() {
        let mut any = || breeder.random.random_range(0..parents.len());
        let [a, b] = [(); 2].map(|()| &parents[any().min(any())].genome);
        for mut child in breeder.children(a, b, Breeder::mutate_as_batot) {
            for _ in 0..RETRIES {
                if !parents.iter().map(|parent| &parent.genome).chain(&children).any(|old| same_rules(old, &child)) {
                    break;
                }
                breeder.mutate_as_batot(&mut child);
            }
            children.push(child);
        }
    }
    children.truncate(parents.len());
    children
}

/// 1 for a set with at most the least number of leaves that is expected, falling to 0 at the greatest.
pub(super) fn size_objective(leaves: usize, expected: &RangeInclusive<usize>) -> f64 {
    let excess = leaves.saturating_sub(*expected.start()) as f64;
    (1.0 - excess / (expected.end() - expected.start()).max(1) as f64).max(0.0)
}
