//! The mutations of each paper. Every one keeps a rule well typed.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::breed::Breeder;
use super::pattern::{Atom, COMPARISONS, SMALL_NUMBERS, Term};
use super::pool::{Genome, genome};
use super::tree::{Node, Tree, subtree};
use crate::ecore::{ClassId, FeatureId};
use crate::ocl::{BinaryOp, Iteration};

/// Faunes's fitness puts no price on size. A rule is not let grow past this, which also bounds its nesting.
const MOST_NODES: usize = 64;

/// The ten mutations of Faunes et al.: three of a set, and seven of one of its rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mutation {
    AddRule,
    RemoveRule,
    JoinByImplies,
    ChangeComparison,
    ChangeOperator,
    StepConstant,
    ChangeFeature,
    ReplaceLogicalOperand,
    ReplaceComparedOperand,
    Negate,
}

impl Mutation {
    pub(super) const ALL: [Mutation; 10] = [
        Mutation::AddRule,
        Mutation::RemoveRule,
        Mutation::JoinByImplies,
        Mutation::ChangeComparison,
        Mutation::ChangeOperator,
        Mutation::StepConstant,
        Mutation::ChangeFeature,
        Mutation::ReplaceLogicalOperand,
        Mutation::ReplaceComparedOperand,
        Mutation::Negate,
    ];
}

impl Breeder<'_> {
    /// One of the ten, drawn again until it fits the place that was drawn for it.
    pub(super) fn mutate_as_faunes(&mut self, rules: &mut Genome) {
        loop {
            let mutation = *Mutation::ALL.choose(&mut self.random).expect("there are ten");
            if self.apply(mutation, rules).is_some() {
                return;
            }
        }
    }

    /// Applies `mutation` at a random place, or gives `None` and changes nothing if it does not fit there.
    pub(super) fn apply(&mut self, mutation: Mutation, rules: &mut Genome) -> Option<()> {
        let index = self.random.random_range(0..rules.len());
        let gene = rules[index].clone();
        let tree = &gene.tree;
        let changed = match mutation {
            Mutation::AddRule => {
                *rules = genome(rules.drain(..).chain([self.random_gene()]));
                return Some(());
            }
            Mutation::RemoveRule => return (rules.len() > 1).then(|| drop(rules.remove(index))),
            Mutation::JoinByImplies => return self.join_by_implies(rules, index),
            Mutation::ChangeComparison => self.change_atom(tree, Breeder::change_comparison)?,
            Mutation::StepConstant => self.change_atom(tree, Breeder::step_constant)?,
            Mutation::ChangeFeature => self.change_atom(tree, Breeder::change_feature)?,
            Mutation::ReplaceComparedOperand => self.change_atom(tree, Breeder::replace_compared_operand)?,
            Mutation::ChangeOperator => {
                let operator = self.any_node(tree, |node| node.arity() > 0)?;
                self.change_operator(tree, operator)
            }
            Mutation::ReplaceLogicalOperand => {
                let operand = (1..tree.nodes.len()).choose(&mut self.random)?;
                tree.with(subtree(&tree.nodes, operand), &self.random_nodes(tree.context, self.settings.max_depth))
            }
            Mutation::Negate => negate(tree, self.any_node(tree, |_| true)?),
        };
        (changed != *tree && changed.nodes.len() <= MOST_NODES).then(|| self.replace(rules, index, changed))
    }

    /// Batot's two: at a random node, a leaf gets a new pattern or new parameters, and an operator is changed.
    pub(super) fn mutate_as_batot(&mut self, rules: &mut Genome) {
        let index = self.random.random_range(0..rules.len());
        let tree = &rules[index].tree;
        let node = self.random.random_range(0..tree.nodes.len());
        let changed = self.change_node(tree, node);
        self.replace(rules, index, changed);
    }

    pub(super) fn change_node(&mut self, tree: &Tree, index: usize) -> Tree {
        let node = match tree.nodes[index] {
            Node::Not | Node::Join(_) => return self.change_operator(tree, index),
            Node::Quantify(Iteration::ForAll, reference) => Node::Quantify(Iteration::Exists, reference),
            Node::Quantify(_, reference) => Node::Quantify(Iteration::ForAll, reference),
            Node::Leaf(leaf) => match self.catalogue.other_parameters(leaf, &mut self.random) {
                Some(other) if self.random.random() => Node::Leaf(other),
                // A leaf that is a whole rule is free to change its context too.
                _ if index == 0 => {
                    let context = self.catalogue.any_class(&mut self.random);
                    return Tree { context, nodes: self.random_nodes(context, 1) };
                }
                _ => Node::Leaf(self.random_leaf(self.catalogue[leaf].0)),
            },
        };
        tree.with(index..index + 1, &[node])
    }

    fn join_by_implies(&mut self, rules: &mut Genome, index: usize) -> Option<()> {
        let premise = &rules[index].tree;
        let fits = |tree: &Tree| tree.context == premise.context && tree.nodes.len() + premise.nodes.len() < MOST_NODES;
        let other = (0..rules.len()).filter(|&other| other != index && fits(&rules[other].tree));
        let other = other.choose(&mut self.random)?;
        let joined = rules[other].tree.with(0..0, &premise.nodes).with(0..0, &[Node::Join(BinaryOp::Implies)]);
        rules.remove(other);
        self.replace(rules, index - usize::from(other < index), joined);
        Some(())
    }

    fn any_node(&mut self, tree: &Tree, wanted: fn(Node) -> bool) -> Option<usize> {
        (0..tree.nodes.len()).filter(|&index| wanted(tree.nodes[index])).choose(&mut self.random)
    }

    fn change_atom(&mut self, tree: &Tree, change: fn(&mut Self, ClassId, Atom) -> Option<Atom>) -> Option<Tree> {
        let index = self.any_node(tree, |node| node.arity() == 0)?;
        let (context, atom) = self.catalogue[tree.nodes[index].leaf()?];
        let changed = change(self, context, atom)?;
        Some(tree.with(index..index + 1, &[Node::Leaf(self.catalogue.leaf(context, changed))]))
    }

    fn change_comparison(&mut self, _: ClassId, atom: Atom) -> Option<Atom> {
        let Atom::Compare(a, old, b) = atom else { return None };
        let fitting = if a.is_number(self.catalogue.metamodel) { &COMPARISONS[..] } else { &COMPARISONS[..2] };
        Some(Atom::Compare(a, *fitting.iter().filter(|&&op| op != old).choose(&mut self.random)?, b))
    }

    fn step_constant(&mut self, _: ClassId, atom: Atom) -> Option<Atom> {
        let Atom::Compare(a, op, Term::Number(number)) = atom else { return None };
        Some(Atom::Compare(a, op, Term::Number(number.checked_add(if self.random.random() { 1 } else { -1 })?)))
    }

    fn change_feature(&mut self, context: ClassId, mut atom: Atom) -> Option<Atom> {
        let (catalogue, metamodel) = (&self.catalogue, self.catalogue.metamodel);
        let (slot, &mut old) = atom.features_mut().enumerate().choose(&mut self.random)?;
        // The second feature of these two patterns belongs to the targets of the first.
        let owner = match atom {
            Atom::LeadsBack(first, _) | Atom::UniqueKey(first, _) if slot == 1 => catalogue.target(first),
            _ => context,
        };
        let sort = |feature: FeatureId| (metamodel[feature].ty, metamodel[feature].is_many());
        let twins = metamodel.layout(owner).features.iter().filter(|&&new| new != old && sort(new) == sort(old));
        let fitting = twins.filter_map(|&new| {
            let mut changed = atom;
            *changed.features_mut().nth(slot)? = new;
            let fits = match changed {
                Atom::Compare(a, _, b) => a != b && catalogue.context(context).features.contains(&new),
                _ => catalogue.contains(context, changed),
            };
            fits.then_some(changed)
        });
        fitting.choose(&mut self.random)
    }

    /// Numbers are interchangeable, but a constant stays on the right.
    fn replace_compared_operand(&mut self, context: ClassId, atom: Atom) -> Option<Atom> {
        let metamodel = self.catalogue.metamodel;
        let Atom::Compare(a, op, b) = atom else { return None };
        let features = self.catalogue.context(context).features.iter().map(|&feature| Term::Feature(feature));
        let terms = features.filter(|term| term.is_number(metamodel)).chain([Term::Instances(context)]);
        let is_new = |&term: &Term| term != a && term != b;
        match b {
            Term::Literal(literal) => {
                let literals = metamodel[metamodel[literal].owner].literals.iter().map(|&other| Term::Literal(other));
                Some(Atom::Compare(a, op, literals.filter(is_new).choose(&mut self.random)?))
            }
            Term::This => None,
            _ if self.random.random() => Some(Atom::Compare(terms.filter(is_new).choose(&mut self.random)?, op, b)),
            _ => {
                let terms = terms.chain(SMALL_NUMBERS.map(Term::Number));
                Some(Atom::Compare(a, op, terms.filter(is_new).choose(&mut self.random)?))
            }
        }
    }
}

/// Puts `not` before a node, or takes away the one that it would cancel.
fn negate(tree: &Tree, index: usize) -> Tree {
    match (index.saturating_sub(1)..=index).find(|&near| tree.nodes[near] == Node::Not) {
        Some(not) => tree.with(not..not + 1, &[]),
        None => tree.with(index..index, &[Node::Not]),
    }
}
