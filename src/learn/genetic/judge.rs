//! Which examples a rule rejects. The evaluator gives each leaf's truth on every object, once; the operators above
//! the leaves are then applied to 64 objects at a time.

use std::sync::Arc;

use fixedbitset::{Block, FixedBitSet};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::catalogue::{Catalogue, LeafId};
use super::pool::{Gene, Genome};
use super::tree::{self, Node, Tree, subtree};
use crate::ecore::{ClassId, FeatureId};
use crate::learn::{Row, Truths, Verdicts};
use crate::model::Model;
use crate::ocl::{BinaryOp, Expr, Iteration};

const BITS: usize = Block::BITS as usize;
/// A thread is worth waking for rules that cover this many objects in all.
const OBJECTS_FOR_A_THREAD: usize = 1 << 18;
/// Evaluating a leaf takes about this many times as long as composing a rule.
const LEAF_COST: usize = 64;

/// Where a condition is true and where it is false, for a block of rows. Elsewhere it is null or invalid.
#[derive(Clone, Copy, Default)]
struct Planes {
    holds: Block,
    fails: Block,
}

impl Planes {
    fn not(self) -> Planes {
        Planes { holds: self.fails, fails: self.holds }
    }

    fn join(self, op: BinaryOp, other: Planes) -> Planes {
        match op {
            BinaryOp::And => Planes { holds: self.holds & other.holds, fails: self.fails | other.fails },
            BinaryOp::Or => self.not().join(BinaryOp::And, other.not()).not(),
            _ => self.not().join(BinaryOp::Or, other),
        }
    }
}

/// A reference's links, as the row of the source and the row of the target. There are none to give if a link leaves
/// an example's own file, as objects elsewhere have no row.
type Links = Option<Vec<(u32, u32)>>;

pub(super) struct Judge<'a> {
    verdicts: &'a Verdicts<'a>,
    models: &'a [&'a Model],
    leaves: Vec<Option<Arc<Truths>>>,
    links: FxHashMap<(ClassId, FeatureId), Links>,
    /// By class: its rows, and for each example the row after its last.
    rows: FxHashMap<ClassId, (&'a [Row], Vec<usize>)>,
    /// The fewest rules to give to a thread.
    batch: usize,
}

impl<'a> Judge<'a> {
    pub(super) fn new(verdicts: &'a Verdicts<'a>, models: &'a [&'a Model], catalogue: &Catalogue) -> Judge<'a> {
        let rows = catalogue.classes().map(|class| {
            let rows = verdicts.rows(class);
            let ends = (0..models.len()).map(|model| rows.partition_point(|row| row.model as usize <= model));
            (class, (rows, ends.collect()))
        });
        let batch = OBJECTS_FOR_A_THREAD.div_ceil(models.iter().map(|model| model.object_count()).sum());
        Judge { verdicts, models, leaves: Vec::new(), links: FxHashMap::default(), rows: rows.collect(), batch }
    }

    /// Works out, in parallel, which examples each new rule rejects.
    pub(super) fn judge(&mut self, genomes: &[Genome], catalogue: &Catalogue) {
        let new: Vec<&Gene> = genomes.iter().flatten().filter(|gene| gene.rejects.get().is_none()).collect();
        self.prepare(&new, catalogue);
        new.par_iter().with_min_len(self.batch).for_each_init(Vec::new, |stack, gene| {
            // Another set may have the same rule, and have got there first.
            let _ = gene.rejects.set(self.rejects(&gene.tree, catalogue, stack));
        });
    }

    /// Evaluates the leaves and lists the links that these rules are the first to need.
    fn prepare(&mut self, genes: &[&Gene], catalogue: &Catalogue) {
        self.leaves.resize(catalogue.len(), None);
        let leaves = genes.iter().flat_map(|gene| gene.tree.leaves());
        let mut missing: Vec<LeafId> = leaves.filter(|leaf| self.leaves[leaf.index()].is_none()).collect();
        missing.sort_unstable();
        missing.dedup();
        let truth = |&leaf: &LeafId| {
            let (context, atom) = catalogue[leaf];
            self.verdicts.truth(context, &atom.expression(catalogue.metamodel, &Expr::this(context)))
        };
        let truths: Vec<_> = missing.par_iter().with_min_len(self.batch.div_ceil(LEAF_COST)).map(truth).collect();
        missing.iter().zip(truths).for_each(|(leaf, truths)| self.leaves[leaf.index()] = Some(truths));
        for tree in genes.iter().map(|gene| &gene.tree) {
            for (index, &node) in tree.nodes.iter().enumerate() {
                let Node::Quantify(_, reference) = node else { continue };
                let key = (tree.place(index, catalogue).0, reference);
                if !self.links.contains_key(&key) {
                    self.links.insert(key, self.list_links(key.0, reference, catalogue.target(reference)));
                }
            }
        }
    }

    fn list_links(&self, context: ClassId, reference: FeatureId, target: ClassId) -> Links {
        let targets: FxHashMap<_, u32> =
            self.rows[&target].0.iter().map(|row| (row.model, row.object)).zip(0..).collect();
        let sources = self.rows[&context].0.iter().zip(0..);
        let links = sources.flat_map(|(row, source)| {
            let objects = self.models[row.model as usize].targets(row.object, reference).iter();
            objects.map(move |&object| (source, (row.model, object)))
        });
        links.map(|(source, object)| Some((source, *targets.get(&object)?))).collect()
    }

    fn rejects(&self, tree: &Tree, catalogue: &Catalogue, stack: &mut Vec<Planes>) -> FixedBitSet {
        stack.clear();
        self.push(&tree.nodes, tree.context, catalogue, stack);
        let (rows, ends) = &self.rows[&tree.context];
        let (mut rejects, mut row) = (FixedBitSet::with_capacity(self.models.len()), 0);
        while row < rows.len() {
            let broken = !stack[row / BITS].holds >> (row % BITS);
            if broken == 0 {
                row = (row / BITS + 1) * BITS;
                continue;
            }
            let Some(culprit) = rows.get(row + broken.trailing_zeros() as usize) else { break };
            rejects.insert(culprit.model as usize);
            row = ends[culprit.model as usize];
        }
        rejects
    }

    /// Pushes the truth of the tree at the start of `nodes`, a block at a time.
    fn push(&self, nodes: &[Node], context: ClassId, catalogue: &Catalogue, stack: &mut Vec<Planes>) {
        let start = stack.len();
        match nodes[0] {
            Node::Leaf(leaf) => push_truths(self.leaves[leaf.index()].as_ref().expect("prepared"), stack),
            Node::Not => {
                self.push(&nodes[1..], context, catalogue, stack);
                negate(&mut stack[start..]);
            }
            Node::Join(op) => {
                self.push(&nodes[1..], context, catalogue, stack);
                let middle = stack.len();
                self.push(&nodes[subtree(nodes, 1).end..], context, catalogue, stack);
                let (left, right) = stack[start..].split_at_mut(middle - start);
                left.iter_mut().zip(right).for_each(|(left, right)| *left = left.join(op, *right));
                stack.truncate(middle);
            }
            Node::Quantify(iteration, reference) => {
                let Some(links) = &self.links[&(context, reference)] else {
                    let condition = tree::expression(nodes, &Expr::this(context), catalogue);
                    return push_truths(&self.verdicts.evaluate(context, &condition), stack);
                };
                let blocks = self.rows[&context].0.len().div_ceil(BITS);
                stack.resize(start + blocks, Planes { holds: Block::MAX, fails: 0 });
                self.push(&nodes[1..], catalogue.target(reference), catalogue, stack);
                let (result, body) = stack[start..].split_at_mut(blocks);
                quantify(iteration, links, body, result);
                stack.truncate(start + blocks);
            }
        }
    }
}

fn push_truths(truths: &Truths, stack: &mut Vec<Planes>) {
    let blocks = truths.holds.as_slice().iter().zip(truths.fails.as_slice());
    stack.extend(blocks.map(|(&holds, &fails)| Planes { holds, fails }));
}

fn negate(blocks: &mut [Planes]) {
    blocks.iter_mut().for_each(|block| *block = block.not());
}

/// Narrows `result`, which is true everywhere, by the body's truth on each target. `exists` is `not forAll not`.
fn quantify(iteration: Iteration, links: &[(u32, u32)], body: &mut [Planes], result: &mut [Planes]) {
    if iteration == Iteration::Exists {
        negate(body);
        quantify(Iteration::ForAll, links, body, result);
        return negate(result);
    }
    for &(source, target) in links {
        let (source, target) = (source as usize, target as usize);
        let moved = |bits: Block| (bits >> (target % BITS) & 1) << (source % BITS);
        let (from, to) = (body[target / BITS], &mut result[source / BITS]);
        to.holds &= !moved(!from.holds);
        to.fails |= moved(from.fails);
    }
}
