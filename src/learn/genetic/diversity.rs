//! Batot and Sahraoui's three measures of how much a rule set differs from the rest of its population.

use fixedbitset::FixedBitSet;

use super::catalogue::Catalogue;
use super::pool::Gene;
use super::population::Individual;
use super::rouge::Rouge;
use super::tree::{Node, Tree};
use crate::ocl::Environment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    /// SSD: the rarity of the examples that a set solves.
    Semantic,
    /// SGD: the rarity of the classes and features that it names.
    Genotypic,
    /// RGD: how little its text has in common with the others, by ROUGE-L.
    Rouge,
}

pub(super) struct Diversity<'a> {
    measure: Measure,
    environment: &'a Environment,
    rouge: Rouge,
}

impl<'a> Diversity<'a> {
    pub(super) fn new(measure: Measure, environment: &'a Environment) -> Diversity<'a> {
        Diversity { measure, environment, rouge: Rouge::default() }
    }

    /// The diversity of each individual: more is more distinct.
    pub(super) fn of(&mut self, population: &[Individual], catalogue: &Catalogue) -> Vec<f64> {
        match self.measure {
            Measure::Semantic => rarity(population.iter().map(|one| &one.solves)),
            Measure::Genotypic => {
                let named = |one: &Individual| {
                    let mut named = FixedBitSet::new();
                    let of =
                        |gene: &Gene| named.union_with(gene.elements.get_or_init(|| elements(&gene.tree, catalogue)));
                    one.genome.iter().for_each(of);
                    named
                };
                rarity(population.iter().map(named).collect::<Vec<_>>().iter())
            }
            Measure::Rouge => {
                for gene in population.iter().flat_map(|one| &one.genome) {
                    gene.words.get_or_init(|| self.rouge.words(&gene.tree.text(self.environment, catalogue)));
                }
                let texts = population.iter().map(|one| one.genome.iter().filter_map(|gene| gene.words.get()));
                self.rouge.distinctiveness(texts.map(|rules| rules.map(Vec::as_slice)))
            }
        }
    }
}

/// TF-IDF: for each of some sets of one length, the sum over its members of log10(sets / sets with that member).
pub(super) fn rarity<'a>(sets: impl ExactSizeIterator<Item = &'a FixedBitSet> + Clone) -> Vec<f64> {
    let mut weights = vec![0.0; sets.clone().next().map_or(0, FixedBitSet::len)];
    sets.clone().for_each(|set| set.ones().for_each(|member| weights[member] += 1.0));
    weights.iter_mut().filter(|count| **count > 0.0).for_each(|count| *count = (sets.len() as f64 / *count).log10());
    sets.map(|set| set.ones().fold(0.0, |sum, member| sum + weights[member])).collect()
}

/// The classes, and after them the features, that a rule names.
pub(super) fn elements(tree: &Tree, catalogue: &Catalogue) -> FixedBitSet {
    let classes = catalogue.metamodel.classes().len();
    let mut named = FixedBitSet::with_capacity(classes + catalogue.metamodel.features().len());
    named.insert(tree.context.index());
    for &node in &tree.nodes {
        match node {
            Node::Quantify(_, reference) => named.insert(classes + reference.index()),
            Node::Leaf(leaf) => {
                let mut atom = catalogue[leaf].1;
                named.extend(atom.class().map(|class| class.index()));
                named.extend(atom.features_mut().map(|feature| classes + feature.index()));
            }
            Node::Not | Node::Join(_) => {}
        }
    }
    named
}
