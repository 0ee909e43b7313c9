//! Verdicts, fitness, diversity and survival.

use fixedbitset::FixedBitSet;

use super::super::diversity::{Diversity, Measure, elements, rarity};
use super::super::faunes;
use super::super::judge::Judge;
use super::super::nsga::{Nsga, Role, size_objective};
use super::super::population::{Individual, Nursery};
use super::*;
use crate::learn::Verdicts;
use crate::ocl::Evaluator;

fn bits(length: usize, ones: &[usize]) -> FixedBitSet {
    let mut bits = FixedBitSet::with_capacity(length);
    bits.extend(ones.iter().copied());
    bits
}

fn with_nursery(world: &World, paper: Paper, test: impl FnOnce(&mut Nursery)) {
    let models: Vec<&Model> = world.examples.iter().map(|example| &example.model).collect();
    let (verdicts, breeder) = (Verdicts::new(&world.environment, &models), world.breeder(paper));
    let judge = Judge::new(&verdicts, &models, &breeder.catalogue);
    test(&mut Nursery { breeder, judge, valid: bits(8, &[0, 1, 2, 3]) });
}

/// A set of rules that reject the given examples, of which the first two of four are valid.
fn individual(breeder: &mut Breeder, rejects: &[&[usize]]) -> Individual {
    let genome: Genome = rejects.iter().map(|_| breeder.random_gene()).collect();
    genome.iter().zip(rejects).for_each(|(gene, rejects)| gene.rejects.set(bits(4, rejects)).unwrap());
    Individual::new(genome, &bits(4, &[0, 1]), breeder.settings)
}

#[test]
fn composed_verdicts_are_the_evaluators() {
    for reaches in [false, true] {
        let mut world = World::reaching_other_files(reaches);
        (world.batot.max_depth, world.batot.population) = (5, 100);
        with_nursery(&world, Paper::Batot, |nursery| {
            for gene in nursery.random_population().iter().flat_map(|one| &one.genome) {
                let (tree, catalogue) = (&gene.tree, &nursery.breeder.catalogue);
                let compiled = world.environment.compile(&tree.expression(catalogue));
                let breaks = |model: &Model| {
                    let mut objects = model.instances(tree.context).filter(|&object| model.is_own(object));
                    objects.any(|object| !Evaluator::new(model).holds(&compiled, object))
                };
                let expected: Vec<usize> = (0..8).filter(|&index| breaks(&world.examples[index].model)).collect();
                assert_eq!(gene.rejects.get(), Some(&bits(8, &expected)), "{}", world.body(tree, catalogue));
            }
        });
    }
}

#[test]
fn faunes_weighs_the_set_and_its_rules_alike() {
    let mut world = World::new();
    // Example 0 is rejected wrongly, and the second rule rejects nothing: f1 = 3/4, and f2 = 2/3.
    let rules: [&[usize]; 3] = [&[0, 2], &[], &[2, 3]];
    let scored = individual(&mut world.breeder(Paper::Faunes), &rules);
    assert_eq!((scored.accuracy, &scored.solves), (0.75, &bits(4, &[1, 2, 3])));
    assert!((scored.fitness - 17.0 / 24.0).abs() < 1e-12);
    assert_eq!(individual(&mut world.breeder(Paper::Faunes), &[&[0, 1, 2, 3]]).fitness, 0.25);
    assert_eq!(individual(&mut world.breeder(Paper::Batot), &rules).fitness, 0.75);
    world.faunes.beta = 2;
    assert!((individual(&mut world.breeder(Paper::Faunes), &rules).fitness - 13.0 / 24.0).abs() < 1e-12);
}

#[test]
fn the_ten_fittest_survive() {
    with_nursery(&World::new(), Paper::Faunes, |nursery| {
        let mut parents = nursery.random_population();
        let next = faunes::next_generation(nursery, parents.clone());
        parents.sort_by(Individual::rank);
        assert_eq!(next.len(), 100);
        assert!(parents[..10].iter().all(|elder| next.iter().any(|one| one.genome == elder.genome)));
    });
}

/// After Fig. 6 of Batot and Sahraoui: the one solution that solves the last example is the most diverse.
#[test]
fn a_rare_example_outweighs_four_common_ones() {
    let alpha = bits(5, &[0, 1, 2, 3]);
    let values = rarity([bits(5, &[4]), alpha.clone(), alpha.clone(), alpha.clone(), alpha].iter());
    assert_eq!(values[0], 5f64.log10());
    assert!((values[1] - 4.0 * 1.25f64.log10()).abs() < 1e-12 && values[0] > values[1]);
}

#[test]
fn the_genotype_is_the_classes_and_features_named() {
    let world = World::new();
    let (metamodel, mut breeder) = (world.environment.metamodel(), world.breeder(Paper::Batot));
    let rules = world.genome(&mut breeder, &["or; self.open; self.next.oclIsKindOf(Hub)"]);
    let feature =
        |name| metamodel.classes().len() + metamodel.feature_named(world.class("Node"), name).unwrap().index();
    let expected = [world.class("Node").index(), world.class("Hub").index(), feature("open"), feature("next")];
    assert!(elements(&rules[0].tree, &breeder.catalogue).ones().eq(expected));
}

#[test]
fn size_falls_over_the_expected_range() {
    assert_eq!([1, 10, 15, 20, 99].map(|leaves| size_objective(leaves, &(10..=20))), [1.0, 1.0, 0.5, 0.0, 0.0]);
}

#[test]
fn semantic_diversity_saves_the_rare_solution() {
    let mut world = World::new();
    world.batot.population = 3;
    let survives = |role: Option<Role>, rare: &[usize]| {
        let mut breeder = world.breeder(Paper::Batot);
        let mut candidates = vec![individual(&mut breeder, &[&[2]]); 9];
        candidates.push(individual(&mut breeder, &[rare]));
        let mut nsga = Nsga::new(role.map(|role| (Diversity::new(Measure::Semantic, &world.environment), role)));
        let has_rare = |chosen: Vec<Individual>| chosen.iter().any(|one| one.solves.contains(3));
        (0..20).all(|_| has_rare(nsga.select(&mut breeder, candidates.clone())))
    };
    // As accurate as the others, it needs the crowding distance. Less accurate, it needs an objective.
    assert_eq!(
        [None, Some(Role::Crowding), Some(Role::Objective)].map(|role| survives(role, &[3])),
        [false, true, true]
    );
    assert_eq!([Role::Crowding, Role::Objective].map(|role| survives(Some(role), &[0, 3])), [false, true]);
}
