//! A rule as the papers encode it: a tree of logical operators over pattern instances.

use std::ops::Range;

use smallvec::SmallVec;

use super::catalogue::{Catalogue, LeafId};
use crate::ecore::{ClassId, FeatureId};
use crate::ocl::{BinaryOp, Environment, Expr, Iteration, escape_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Leaf(LeafId),
    Not,
    /// `and`, `or` or `implies`.
    Join(BinaryOp),
    /// `forAll` or `exists` over a reference. The operand speaks of its targets.
    Quantify(Iteration, FeatureId),
}

impl Node {
    pub(super) const CONNECTIVES: [Node; 3] =
        [Node::Join(BinaryOp::And), Node::Join(BinaryOp::Or), Node::Join(BinaryOp::Implies)];

    pub(super) fn arity(self) -> usize {
        match self {
            Node::Leaf(_) => 0,
            Node::Not | Node::Quantify(..) => 1,
            Node::Join(_) => 2,
        }
    }

    pub(super) fn leaf(self) -> Option<LeafId> {
        if let Node::Leaf(leaf) = self { Some(leaf) } else { None }
    }
}

/// The nodes of a tree, each before its operands.
pub(super) type Nodes = SmallVec<[Node; 7]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tree {
    pub(super) context: ClassId,
    pub(super) nodes: Nodes,
}

/// The nodes of the subtree whose root is at `index`.
pub(super) fn subtree(nodes: &[Node], index: usize) -> Range<usize> {
    let (mut end, mut missing) = (index, 1);
    while missing > 0 {
        missing = missing + nodes[end].arity() - 1;
        end += 1;
    }
    index..end
}

/// The tree at the start of `nodes`, as a condition on `this`.
pub(super) fn expression(nodes: &[Node], this: &Expr, catalogue: &Catalogue) -> Expr {
    let operand = |index, this: &Expr| expression(&nodes[index..], this, catalogue);
    match nodes[0] {
        Node::Leaf(leaf) => catalogue[leaf].1.expression(catalogue.metamodel, this),
        Node::Not => operand(1, this).not(),
        Node::Join(op) => operand(1, this).binary(op, &operand(subtree(nodes, 1).end, this)),
        Node::Quantify(iteration, reference) => {
            this.navigate(catalogue.metamodel, reference).iterate(iteration, |x| operand(1, &x))
        }
    }
}

/// A rule with no name, as `context Class inv: condition`.
pub(crate) fn one_line(environment: &Environment, context: ClassId, body: &Expr) -> String {
    format!("context {} inv: {}", escape_name(&environment.metamodel()[context].name), environment.print(context, body))
}

impl Tree {
    pub(super) fn expression(&self, catalogue: &Catalogue) -> Expr {
        expression(&self.nodes, &Expr::this(self.context), catalogue)
    }

    pub(super) fn text(&self, environment: &Environment, catalogue: &Catalogue) -> String {
        one_line(environment, self.context, &self.expression(catalogue))
    }

    pub(super) fn leaves(&self) -> impl Iterator<Item = LeafId> {
        self.nodes.iter().filter_map(|node| node.leaf())
    }

    /// The class that the node at `index` speaks of, and its level, counted from 1 at the root.
    pub(super) fn place(&self, index: usize, catalogue: &Catalogue) -> (ClassId, usize) {
        let ancestors = (0..index).filter(|&above| subtree(&self.nodes, above).end > index);
        ancestors.fold((self.context, 1), |(context, level), above| match self.nodes[above] {
            Node::Quantify(_, reference) => (catalogue.target(reference), level + 1),
            _ => (context, level + 1),
        })
    }

    /// The same tree with `nodes` in the place of those in `range`.
    pub(super) fn with(&self, range: Range<usize>, nodes: &[Node]) -> Tree {
        let parts = [&self.nodes[..range.start], nodes, &self.nodes[range.end..]];
        Tree { context: self.context, nodes: parts.into_iter().flatten().copied().collect() }
    }
}
