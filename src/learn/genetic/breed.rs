//! The operators that both papers have: random rules and sets, crossover, and a change of logical operator.

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::catalogue::{Catalogue, LeafId};
use super::parameters::{Paper, Settings};
use super::pool::{Gene, Genome, Pool, genome};
use super::tree::{Node, Nodes, Tree, subtree};
use crate::ecore::ClassId;
use crate::ocl::Iteration;

/// Makes rules and sets. All the random choices of a run are its own, in one sequence.
pub(super) struct Breeder<'a> {
    pub(super) catalogue: Catalogue<'a>,
    pub(super) settings: &'a Settings,
    pub(super) random: ChaCha8Rng,
    pub(super) pool: Pool,
}

impl<'a> Breeder<'a> {
    pub(super) fn new(catalogue: Catalogue<'a>, settings: &'a Settings, seed: u64) -> Breeder<'a> {
        Breeder { catalogue, settings, random: ChaCha8Rng::seed_from_u64(seed), pool: Pool::default() }
    }

    pub(super) fn random_genome(&mut self) -> Genome {
        let rules = self.random.random_range(self.settings.initial_rules.clone());
        genome((0..rules).map(|_| self.random_gene()))
    }

    pub(super) fn random_gene(&mut self) -> Gene {
        let (context, depth) = match self.settings.paper {
            Paper::Faunes => (self.catalogue.class_of_any_instance(&mut self.random), self.settings.max_depth),
            Paper::Batot => {
                (self.catalogue.any_class(&mut self.random), self.random.random_range(1..=self.settings.max_depth))
            }
        };
        let nodes = self.random_nodes(context, depth);
        self.pool.gene(Tree { context, nodes })
    }

    pub(super) fn random_leaf(&mut self, context: ClassId) -> LeafId {
        match self.settings.paper {
            Paper::Faunes => self.catalogue.any_instance(context, &mut self.random),
            Paper::Batot => self.catalogue.instance_of_any_pattern(context, &mut self.random),
        }
    }

    /// A tree of at most `depth` levels.
    pub(super) fn random_nodes(&mut self, context: ClassId, depth: usize) -> Nodes {
        let mut nodes = Nodes::new();
        self.grow(&mut nodes, context, depth, self.settings.max_width);
        nodes
    }

    fn grow(&mut self, nodes: &mut Nodes, context: ClassId, depth: usize, width: usize) {
        let is_complex = depth > 1 && self.random.random_bool(self.settings.complex);
        let node =
            if is_complex { self.random_operator(context, width) } else { Node::Leaf(self.random_leaf(context)) };
        nodes.push(node);
        match node {
            Node::Leaf(_) => {}
            Node::Not => self.grow(nodes, context, depth - 1, width),
            Node::Quantify(_, reference) => self.grow(nodes, self.catalogue.target(reference), depth - 1, width),
            Node::Join(_) => {
                self.grow(nodes, context, depth - 1, width / 2);
                self.grow(nodes, context, depth - 1, width - width / 2);
            }
        }
    }

    fn random_operator(&mut self, context: ClassId, width: usize) -> Node {
        let references = &self.catalogue.context(context).references;
        let connectives = if width > 1 { &Node::CONNECTIVES[..] } else { &[] };
        let quantifiers = usize::from(self.settings.paper == Paper::Batot && !references.is_empty());
        match self.random.random_range(0..=connectives.len() + quantifiers) {
            choice if choice < connectives.len() => connectives[choice],
            choice if choice == connectives.len() => Node::Not,
            _ => {
                let iteration = if self.random.random() { Iteration::ForAll } else { Iteration::Exists };
                Node::Quantify(iteration, *references.choose(&mut self.random).expect("not empty"))
            }
        }
    }

    /// Two children: the parents crossed or copied, and then perhaps changed by `mutate`.
    pub(super) fn children(&mut self, a: &Genome, b: &Genome, mutate: fn(&mut Self, &mut Genome)) -> [Genome; 2] {
        let mut children = if self.random.random_bool(self.settings.crossover) {
            cross(a, self.random.random_range(0..=a.len()), b, self.random.random_range(0..=b.len()))
        } else {
            [a.clone(), b.clone()]
        };
        for child in &mut children {
            if self.random.random_bool(self.settings.mutation) {
                mutate(self, child);
            }
        }
        children
    }

    /// Puts `tree` in the place of the rule at `index`.
    pub(super) fn replace(&mut self, rules: &mut Genome, index: usize, tree: Tree) {
        rules[index] = self.pool.gene(tree);
        *rules = genome(std::mem::take(rules));
    }

    /// The tree with another of `and`, `or`, `implies` and `not` at `index`. A `not` gains a random second operand,
    /// and an operator that becomes `not` keeps one of its two.
    pub(super) fn change_operator(&mut self, tree: &Tree, index: usize) -> Tree {
        let (old, whole) = (tree.nodes[index], subtree(&tree.nodes, index));
        let others = Node::CONNECTIVES.into_iter().chain([Node::Not]).filter(|&node| node != old);
        let new = others.choose(&mut self.random).expect("there are four");
        let changed = tree.with(index..index + 1, &[new]);
        if old == Node::Not {
            let (context, level) = tree.place(index, &self.catalogue);
            let operand = self.random_nodes(context, self.settings.max_depth.saturating_sub(level));
            changed.with(whole.end..whole.end, &operand)
        } else if new == Node::Not {
            let first = subtree(&tree.nodes, index + 1);
            changed.with(if self.random.random() { first } else { first.end..whole.end }, &[])
        } else {
            changed
        }
    }
}

/// One-point crossover: each parent's head with the other's tail. Cuts that would leave a child empty change nothing.
pub(super) fn cross(a: &Genome, cut_a: usize, b: &Genome, cut_b: usize) -> [Genome; 2] {
    let splice = |head: &[Gene], tail: &[Gene]| genome(head.iter().chain(tail).cloned());
    let children = [splice(&a[..cut_a], &b[cut_b..]), splice(&b[..cut_b], &a[cut_a..])];
    if children.iter().any(Vec::is_empty) { [a.clone(), b.clone()] } else { children }
}
