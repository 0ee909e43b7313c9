//! The rules of a run. Equal trees are one gene, so all that is known of a rule is worked out once.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::rouge::Word;
use super::tree::Tree;

/// Genes that nobody carries are forgotten when there are this many, so that a long run takes no more memory.
const CAPACITY: usize = 1 << 13;

/// A rule, shared by the sets that have it.
#[derive(Clone, Debug)]
pub(super) struct Gene(Arc<Facts>);

#[derive(Debug)]
pub(super) struct Facts {
    pub(super) tree: Tree,
    /// The examples that break it.
    pub(super) rejects: OnceLock<FixedBitSet>,
    /// The classes and features that it names.
    pub(super) elements: OnceLock<FixedBitSet>,
    /// Its OCL.
    pub(super) words: OnceLock<Vec<Word>>,
}

/// A solution: rules that must all hold. It is never empty, and has no rule twice.
pub(super) type Genome = Vec<Gene>;

#[derive(Default)]
pub(super) struct Pool {
    genes: FxHashSet<Gene>,
    /// How many were still carried when the others were last forgotten.
    carried: usize,
}

impl Pool {
    pub(super) fn gene(&mut self, tree: Tree) -> Gene {
        if let Some(known) = self.genes.get(&tree) {
            return known.clone();
        }
        if self.genes.len() >= CAPACITY + 2 * self.carried {
            self.genes.retain(|gene| Arc::strong_count(&gene.0) > 1);
            self.carried = self.genes.len();
        }
        let facts = Facts { tree, rejects: OnceLock::new(), elements: OnceLock::new(), words: OnceLock::new() };
        let gene = Gene(Arc::new(facts));
        self.genes.insert(gene.clone());
        gene
    }
}

/// The genes in their order, without repeats.
pub(super) fn genome(genes: impl IntoIterator<Item = Gene>) -> Genome {
    let mut genome: Genome = genes.into_iter().collect();
    for index in (1..genome.len()).rev() {
        if genome[..index].contains(&genome[index]) {
            genome.remove(index);
        }
    }
    genome
}

/// Whether two genomes have the same rules, in any order.
pub(super) fn same_rules(a: &Genome, b: &Genome) -> bool {
    a.len() == b.len() && a.iter().all(|gene| b.contains(gene))
}

impl Deref for Gene {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.0
    }
}

impl PartialEq for Gene {
    fn eq(&self, other: &Gene) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Gene {}

impl Hash for Gene {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.tree.hash(state);
    }
}

impl Borrow<Tree> for Gene {
    fn borrow(&self) -> &Tree {
        &self.tree
    }
}
