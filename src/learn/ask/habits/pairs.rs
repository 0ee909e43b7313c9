//! Habits that tie two features together.

use super::{List, bound, is_there};
use crate::ecore::{ClassId, FeatureId};
use crate::ocl::{BinaryOp, Expr, ExprKind, Iteration, Op, Type};

/// How many rules of one shape a class is expected to have at most, however many features it has.
const MOST_EXPECTED: f64 = 0.3;
/// No more than this many things of a class are paired.
const MOST_PAIRED: usize = 40;
/// How much less often a rule reads a neighbour's feature than one of its own.
const FAR: f64 = 0.3;

/// Something that a rule can read: `self`, a feature, a feature of a target, or a list of that target's container.
struct Operand {
    value: Expr,
    /// What must be set for it to have a value.
    guard: Option<Expr>,
    steps: Vec<FeatureId>,
    weight: f64,
}

/// A plain thing to say of an object.
pub(super) struct Fact {
    pub claim: Expr,
    /// How readily a rule says it.
    pub weight: f64,
    /// Whether it is about a flag or a choice, as conditions mostly are.
    pub is_state: bool,
}

impl List<'_> {
    pub(super) fn pairs(&mut self, class: ClassId) {
        let declares = |body: &Expr| self.reads_own_feature(class, body);
        let shapes = [
            self.relations(class),
            self.relations_of_elements(class),
            self.implications(class),
            self.choices(class),
            self.shares(class),
        ];
        let shapes = shapes.map(|shape| shape.into_iter().filter(|(_, body)| declares(body)).collect::<Vec<_>>());
        for shape in shapes {
            let scale = (MOST_EXPECTED / shape.iter().map(|(prior, _)| prior).sum::<f64>()).min(1.0);
            shape.into_iter().for_each(|(prior, body)| self.add(class, prior * scale, body));
        }
    }

    /// Whether `body` reads a feature that `class` declares. If not, it is a habit of a superclass.
    fn reads_own_feature(&self, class: ClassId, body: &Expr) -> bool {
        let is_declared = |part: &Expr| matches!(part.kind(), ExprKind::Property(_, feature) if self.metamodel[*feature].owner == class);
        body.descendants().any(is_declared)
    }

    fn operands(&self, class: ClassId) -> Vec<Operand> {
        let this = Operand { value: Expr::this(class), guard: None, steps: Vec::new(), weight: 1.0 };
        let own = self.beyond(&this, 1.0);
        let far: Vec<_> = own.iter().flat_map(|near| self.beyond(near, FAR)).collect();
        let is_owner = |operand: &&Operand| operand.steps.last().is_some_and(|&step| self.metamodel.is_container(step));
        let mut siblings: Vec<_> = far.iter().filter(is_owner).flat_map(|owner| self.beyond(owner, FAR)).collect();
        siblings.retain(|operand| operand.value.ty().is_collection());
        let size =
            |list: &Operand| Operand { value: list.value.size(), guard: None, steps: list.steps.clone(), weight: FAR };
        let sizes: Vec<_> = own.iter().filter(|list| list.value.ty().is_collection()).map(size).collect();
        let is_text = |operand: &Operand| *operand.value.ty() == Type::String;
        [this]
            .into_iter()
            .chain(own)
            .chain(sizes)
            .chain(far)
            .chain(siblings)
            .filter(|operand| !is_text(operand))
            .take(MOST_PAIRED)
            .collect()
    }

    /// The features of an object, or the sums over a list.
    fn beyond(&self, near: &Operand, weight: f64) -> Vec<Operand> {
        let features = near.value.ty().element().class().map_or(Vec::new(), |class| self.features(class));
        let step = |feature: FeatureId| {
            let (declared, mut value) = (&self.metamodel[feature], near.value.navigate(self.metamodel, feature));
            let guard = (self.may_lack(feature) && !declared.is_many()).then(|| is_there(&value));
            if near.value.ty().is_collection() {
                (value.ty().element().is_number() && guard.is_none()).then_some(())?;
                value = value.call(self.metamodel, Op::Sum, []);
            }
            let steps = [&near.steps[..], &[feature]].concat();
            let is_way_back = declared.opposite.is_some() && declared.opposite.as_ref() == near.steps.last();
            (!is_way_back).then(|| Operand { value, guard: both(&near.guard, &guard), steps, weight })
        };
        features.into_iter().filter_map(step).collect()
    }

    fn relations(&self, class: ClassId) -> Vec<(f64, Expr)> {
        let operands = self.operands(class);
        let is_loop = |a: &Operand, b: &Operand| a.steps.is_empty() && b.steps.len() == 1;
        pairs_of(&operands).filter(|(a, b)| !is_loop(a, b)).flat_map(|(a, b)| self.relate(a, b)).collect()
    }

    /// That each element of a list has a feature that is related to something of the list's owner.
    fn relations_of_elements(&self, class: ClassId) -> Vec<(f64, Expr)> {
        let (operands, mut found) = (self.operands(class), Vec::new());
        for list in operands.iter().filter(|list| list.steps.len() == 1 && list.value.ty().is_collection()) {
            let element = Expr::variable(0, list.value.ty().element().clone());
            let element = Operand { value: element, guard: None, steps: list.steps.clone(), weight: 1.0 };
            let is_single = |operand: &&Operand| !operand.value.ty().is_collection();
            for a in self.beyond(&element, FAR).iter().filter(is_single) {
                let others = operands.iter().filter(is_single).filter(|b| b.steps.first() != list.steps.first());
                let relations = others.flat_map(|b| self.relate(a, b));
                found.extend(
                    relations.map(|(prior, body)| (prior / 2.0, list.value.iterate_over(Iteration::ForAll, 1, body))),
                );
            }
        }
        found
    }

    /// The plain relations between two operands, by their types.
    fn relate(&self, a: &Operand, b: &Operand) -> Vec<(f64, Expr)> {
        let (x, y) = (&a.value, &b.value);
        let (of_x, of_y) = (x.ty().element(), y.ty().element());
        let are_alike = of_x.conforms_to(of_y, self.metamodel) || of_y.conforms_to(of_x, self.metamodel);
        let order = |prior, op| (prior, x.binary(op, y));
        let relations = match (x.ty().is_collection(), y.ty().is_collection()) {
            _ if !are_alike => Vec::new(),
            (true, true) => vec![(0.02, x.includes_all(y)), (0.02, y.includes_all(x)), (0.01, x.excludes_all(y))],
            (true, false) => vec![(0.03, x.includes(y)), (0.02, x.excludes(y))],
            (false, true) => vec![(0.03, y.includes(x)), (0.02, y.excludes(x))],
            _ if of_x.is_number() => {
                use BinaryOp::*;
                vec![order(0.03, LessOrEqual), order(0.015, Less), order(0.03, GreaterOrEqual), order(0.015, Greater)]
            }
            _ if of_x.is_object() && a.weight * b.weight == 1.0 => vec![(0.15, x.differs(y))],
            _ if of_x.is_object() => vec![(0.1, x.equals(y)), (0.04, x.differs(y))],
            _ if matches!(of_x, Type::Enum(_)) => vec![(0.1, x.equals(y)), (0.02, x.differs(y))],
            _ => Vec::new(),
        };
        let weight = a.weight * b.weight * if a.steps.last() == b.steps.last() { 4.0 } else { 1.0 };
        let guard = both(&a.guard, &b.guard);
        let guarded = |body: Expr| guard.as_ref().map_or(body.clone(), |guard| guard.implies(&body));
        relations.into_iter().map(|(prior, body)| (prior * weight, guarded(body))).collect()
    }

    /// That one of two optional features is set, or not both.
    fn choices(&self, class: ClassId) -> Vec<(f64, Expr)> {
        let is_optional = |&feature: &FeatureId| {
            self.may_lack(feature) && !self.metamodel[feature].is_many() && !self.metamodel.is_container(feature)
        };
        let optional = self.features(class).into_iter().filter(is_optional).take(MOST_PAIRED);
        let set: Vec<_> = optional.map(|feature| is_there(&self.own(class, feature))).collect();
        pairs_of(&set)
            .flat_map(|(a, b)| [(0.02, a.xor(b)), (0.01, a.or(b)), (0.005, a.implies(b)), (0.005, b.implies(a))])
            .collect()
    }

    /// That the numbers of a list are percentages.
    fn shares(&self, class: ClassId) -> Vec<(f64, Expr)> {
        let sums = self
            .operands(class)
            .into_iter()
            .filter(|operand| matches!(operand.value.kind(), ExprKind::Call(Op::Sum, ..)));
        sums.flat_map(|sum| [BinaryOp::Equal, BinaryOp::LessOrEqual].map(|op| (0.005, bound(&sum.value, op, 100))))
            .collect()
    }

    /// Plain things to say of an object, its states first.
    pub(super) fn facts(&self, class: ClassId) -> Vec<Fact> {
        let state = |claim, weight| Fact { claim, weight, is_state: true };
        let mut facts: Vec<_> = self.states(class).into_iter().map(|claim| state(claim, 1.0)).collect();
        for feature in self.features(class).into_iter().filter(|&feature| !self.metamodel.is_container(feature)) {
            let (declared, value) = (&self.metamodel[feature], self.own(class, feature));
            let states = declared.ty.class().map_or(Vec::new(), |ty| self.states(ty));
            if self.may_lack(feature) {
                facts.push(Fact { claim: is_there(&value), weight: 1.0, is_state: false });
            } else if value.ty().is_number() {
                facts.push(Fact { claim: bound(&value, BinaryOp::Greater, 0), weight: 0.5, is_state: false });
            }
            if declared.is_many() {
                let some = |state: &Expr| value.iterate(Iteration::Exists, |element| state.replace_self(&element));
                facts.extend(states.iter().map(|theirs| state(some(theirs), FAR / 2.0)));
            } else if !self.may_lack(feature) {
                facts.extend(states.iter().map(|theirs| state(theirs.replace_self(&value), FAR)));
            }
        }
        facts.sort_by_key(|fact| !fact.is_state);
        facts.truncate(MOST_PAIRED);
        facts
    }

    /// That objects in some state must be in another, or must have a feature or lack it.
    fn implications(&self, class: ClassId) -> Vec<(f64, Expr)> {
        let (facts, mut found) = (self.facts(class), Vec::new());
        for (at, state) in facts.iter().enumerate().filter(|(_, fact)| fact.is_state) {
            for other in &facts[at + 1..] {
                let (prior, condition, claim) = (0.025 * state.weight * other.weight, &state.claim, &other.claim);
                found.extend([(prior, condition.implies(claim)), (prior, condition.implies(&claim.negated()))]);
                found.push((prior / 3.0, claim.implies(condition)));
            }
        }
        found
    }
}

fn pairs_of<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(at, b)| items[..at].iter().map(move |a| (a, b)))
}

fn both(a: &Option<Expr>, b: &Option<Expr>) -> Option<Expr> {
    [a, b].into_iter().flatten().cloned().reduce(|a, b| a.and(&b))
}
