//! Creation, crossover, mutation and selection.

use std::collections::BTreeSet;

use rand::distr::Distribution;

use super::super::breed::cross;
use super::super::faunes::roulette;
use super::super::mutate::Mutation;
use super::*;
use crate::ocl::{Iteration, Type};

/// Every set that a mutation makes of `rules`, with `self.` left out and ` ; ` between the rules.
fn outcomes(mutation: Mutation, rules: &[&str]) -> Vec<String> {
    let world = World::new();
    let mut breeder = world.breeder(Paper::Faunes);
    let parent = world.genome(&mut breeder, rules);
    let mut outcomes = BTreeSet::new();
    for _ in 0..300 {
        let mut child = parent.clone();
        let is_changed = breeder.apply(mutation, &mut child).is_some();
        assert!(is_changed || child == parent);
        let bodies: Vec<_> = child.iter().map(|gene| world.body(&gene.tree, &breeder.catalogue)).collect();
        outcomes.extend(is_changed.then(|| bodies.join(" ; ").replace("self.", "")));
    }
    outcomes.into_iter().collect()
}

#[test]
fn a_rule_is_added_removed_or_joined_to_another() {
    let rules = ["self.open", "self.weight > 0"];
    let added = outcomes(Mutation::AddRule, &rules);
    assert!(added.len() > 100 && added.iter().all(|set| set.starts_with("open ; weight > 0")));
    assert_eq!(outcomes(Mutation::RemoveRule, &rules), ["open", "weight > 0"]);
    assert_eq!(outcomes(Mutation::RemoveRule, &rules[..1]), [""; 0]);
    assert_eq!(outcomes(Mutation::JoinByImplies, &rules), ["open implies weight > 0", "weight > 0 implies open"]);
}

#[test]
fn a_comparison_becomes_another_that_fits() {
    let expected = ["<", "<=", "<>", ">", ">="].map(|op| format!("links->size() {op} 1"));
    assert_eq!(outcomes(Mutation::ChangeComparison, &["self.links->size() = 1"]), expected);
    assert_eq!(outcomes(Mutation::ChangeComparison, &["self.next <> self"]), ["next = self"]);
    assert_eq!(outcomes(Mutation::ChangeComparison, &["self.open"]), [""; 0]);
}

#[test]
fn a_logical_operator_becomes_another() {
    let changed = outcomes(Mutation::ChangeOperator, &["and; self.open; self.weight > 0"]);
    assert_eq!(changed, ["not (weight > 0)", "not open", "open implies weight > 0", "open or weight > 0"]);
    assert!(outcomes(Mutation::ChangeOperator, &["not; self.open"]).iter().all(|rule| rule.contains("open ")));
}

#[test]
fn a_constant_moves_by_one() {
    assert_eq!(outcomes(Mutation::StepConstant, &["self.weight > 2"]), ["weight > 1", "weight > 3"]);
}

#[test]
fn a_feature_becomes_another_of_its_type() {
    assert_eq!(outcomes(Mutation::ChangeFeature, &["self.weight > 2"]), ["limit > 2"]);
    assert_eq!(outcomes(Mutation::ChangeFeature, &["self.links->includes(self)"]), ["seen->includes(self)"]);
    let keys = outcomes(Mutation::ChangeFeature, &["self.hubs->forAll(x, y | x.weight = y.weight implies x = y)"]);
    assert!(keys.len() == 1 && keys[0].contains(".limit = "), "{keys:?}");
}

#[test]
fn an_operand_is_drawn_anew() {
    let changed = outcomes(Mutation::ReplaceLogicalOperand, &["or; self.open; self.oclIsKindOf(Hub)"]);
    assert!(changed.len() > 100);
    assert!(changed.iter().all(|rule| rule.starts_with("open or ") || rule.ends_with(" or oclIsKindOf(Hub)")));
    let changed = outcomes(Mutation::ReplaceComparedOperand, &["self.weight > 2"]);
    assert!(changed.iter().all(|rule| rule.starts_with("weight > ") != rule.ends_with(" > 2")));
    assert!(["weight > 0", "weight > limit", "links->size() > 2"].iter().all(|&rule| changed.contains(&rule.into())));
}

#[test]
fn any_node_is_negated() {
    let negated = outcomes(Mutation::Negate, &["or; not; self.open; self.oclIsKindOf(Hub)"]);
    let expected =
        ["not (not open or oclIsKindOf(Hub))", "not open or not oclIsKindOf(Hub)", "open or oclIsKindOf(Hub)"];
    assert_eq!(negated, expected);
}

#[test]
fn batot_changes_a_leafs_pattern_or_parameters_or_a_quantifier() {
    let world = World::new();
    let mut breeder = world.breeder(Paper::Batot);
    let rule = &world.genome(&mut breeder, &["not; self.links->includes(self)"])[0].tree;
    let trees: Vec<Tree> = (0..1000).map(|_| breeder.change_node(rule, 1)).collect();
    assert!(
        trees.iter().all(|tree| tree.nodes.len() == 2 && tree.nodes[0] == Node::Not && tree.context == rule.context)
    );
    let same_pattern = trees.iter().filter(|tree| world.body(tree, &breeder.catalogue).ends_with("s->includes(self)"));
    let seen = trees.iter().filter(|tree| world.body(tree, &breeder.catalogue).ends_with("seen->includes(self)"));
    assert!((200..350).contains(&same_pattern.count()) && (200..350).contains(&seen.count()));

    let links = world.environment.metamodel().feature_named(rule.context, "links").unwrap();
    let [all, some] = [Iteration::ForAll, Iteration::Exists].map(|it| rule.with(0..1, &[Node::Quantify(it, links)]));
    assert_eq!((breeder.change_node(&all, 0), breeder.change_node(&some, 0)), (some, all));
}

/// The example of Faunes et al., section 3.3.
#[test]
fn crossover_swaps_the_tails() {
    let world = World::new();
    let mut breeder = world.breeder(Paper::Faunes);
    let genes: Genome = (0..9).map(|_| breeder.random_gene()).collect();
    let pick = |indexes: &[usize]| indexes.iter().map(|&index| genes[index].clone()).collect::<Genome>();
    let (a, b) = (pick(&[0, 1, 2, 3]), pick(&[4, 5, 6, 7, 8]));
    assert_eq!(cross(&a, 2, &b, 3), [pick(&[0, 1, 7, 8]), pick(&[4, 5, 6, 2, 3])]);
    assert_eq!(cross(&a, 3, &a, 1), [a.clone(), pick(&[0, 3])]);
    assert_eq!(cross(&a, 0, &b, 5), [a, b]);
}

#[test]
fn the_roulette_is_in_proportion_to_fitness() {
    let (wheel, mut random) = (roulette([0.1, 0.0, 0.3].into_iter()), ChaCha8Rng::seed_from_u64(1));
    let mut counts = [0; 3];
    (0..4000).for_each(|_| counts[wheel.sample(&mut random)] += 1);
    assert!((900..1100).contains(&counts[0]) && counts[1] == 0, "{counts:?}");
    assert!(roulette([0.0; 2].into_iter()).sample(&mut random) < 2);
}

#[test]
fn random_sets_keep_to_each_papers_parameters() {
    let world = World::new();
    let mut faunes = world.breeder(Paper::Faunes);
    let complex = (0..2000).filter(|_| faunes.random_gene().tree.nodes.len() > 1).count();
    assert!((160..240).contains(&complex), "{complex}");

    let mut batot = world.breeder(Paper::Batot);
    let sets: Vec<Genome> = (0..200).map(|_| batot.random_genome()).collect();
    // A rule that is drawn twice counts once.
    assert!(sets.iter().all(|set| (4..=15).contains(&set.len())) && sets.iter().flatten().count() > 1900);
    let nodes = || sets.iter().flatten().flat_map(|gene| (0..gene.tree.nodes.len()).map(|index| (&gene.tree, index)));
    assert_eq!(nodes().map(|(tree, index)| tree.place(index, &batot.catalogue).1).max(), Some(3));
    assert!(nodes().any(|(tree, index)| matches!(tree.nodes[index], Node::Quantify(Iteration::Exists, _))));
}

#[test]
fn every_offspring_type_checks() {
    let world = World::new();
    for paper in [Paper::Faunes, Paper::Batot] {
        let mutate = if paper == Paper::Faunes { Breeder::mutate_as_faunes } else { Breeder::mutate_as_batot };
        let mut breeder = world.breeder(paper);
        let mut seen = rustc_hash::FxHashSet::default();
        for _ in 0..20 {
            let mut pair = [breeder.random_genome(), breeder.random_genome()];
            for _ in 0..30 {
                pair = breeder.children(&pair[0], &pair[1], mutate);
                for tree in pair.iter().flatten().map(|gene| &gene.tree).filter(|&tree| seen.insert(tree.clone())) {
                    let text = world.body(tree, &breeder.catalogue);
                    let checked =
                        world.environment.parse(tree.context, &text).unwrap_or_else(|it| panic!("{text}: {it}"));
                    assert_eq!(
                        (checked.ty(), &checked),
                        (&Type::Boolean, &tree.expression(&breeder.catalogue)),
                        "{text}"
                    );
                }
            }
        }
    }
}
