//! Finds the loops that need visit only the elements with a certain key.
//!
//! In `forAll(x | x <> self implies x.id <> self.id)`, the body is `true` wherever `x.id` and `self.id` differ, whatever
//! the rest of it gives. So the loop may skip those elements, and an index on `id` finds the others. The same holds for
//! `exists`, `select`, `one` and their kin, and so each wording of uniqueness takes linear time.

use super::rewrite::outside;
use super::safety::Knowledge;
use crate::ocl::{BinaryOp, Expr, ExprKind, Op};

/// A condition is compiled a second time for the index, so deep ones, with loops in their loops, are passed over.
const MAX_DEPTH: u32 = 16;

/// Which elements matter to a loop. Keys and filters read only the element; the rest stand outside the loop.
#[derive(Clone, Default)]
pub(super) struct Join {
    pub keys: Vec<(Expr, Expr)>,
    pub is_spread: bool,
    pub filters: Vec<(Expr, bool)>,
    pub guards: Vec<(Expr, bool)>,
}

impl Join {
    /// The elements that are equal to `item`.
    pub fn on_element(element: Expr, item: Expr) -> Join {
        Join { keys: vec![(element, item)], ..Join::default() }
    }

    /// The elements for which `body` may differ from `neutral`.
    pub fn of(body: &Expr, neutral: bool, known: &mut Knowledge<'_>) -> Option<Join> {
        let (mut join, mut deciders, mut spread) = (Join::default(), Vec::new(), None);
        find_deciders(body, neutral, known, &mut deciders);
        for (condition, value) in deciders.into_iter().filter(|(condition, _)| condition.depth() <= MAX_DEPTH) {
            if let Some(guard) = outside(condition, 1) {
                join.guards.push((guard, value));
            } else if reads_element_alone(condition) {
                join.filters.push((condition.clone(), value));
            } else if let Some((a, b)) = sides_of_equality(condition, value) {
                join.keys.extend(key(a, b).or_else(|| key(b, a)));
            } else if let ExprKind::Call(op @ (Op::Includes | Op::Excludes), items, item) = condition.kind()
                && value == (*op == Op::Excludes)
            {
                spread = spread.or_else(|| key(items, &item[0]));
            }
        }
        if join.keys.is_empty() {
            join.keys.push(spread?);
            join.is_spread = true;
        }
        Some(join)
    }

    /// What an element itself must be equal to.
    pub fn element(&self) -> Option<&Expr> {
        let (_, item) = self.keys.iter().find(|(key, _)| *key.kind() == ExprKind::Variable(0))?;
        Some(item).filter(|_| !self.is_spread)
    }

    /// The same for the source of `collect(x | body)`, whose elements are what the body makes of its own.
    pub fn before_collect(&self, body: &Expr) -> Option<Join> {
        let through = |expr: &Expr| expr.substitute(&|_, _| body.clone());
        (reads_element_alone(body) && self.filters.is_empty() && self.guards.is_empty()).then(|| Join {
            keys: self.keys.iter().map(|(key, value)| (through(key), value.clone())).collect(),
            ..self.clone()
        })
    }
}

/// Lists conditions, each with a value at which it alone makes `expr` come out as `outcome`.
fn find_deciders<'a>(expr: &'a Expr, outcome: bool, known: &mut Knowledge<'_>, found: &mut Vec<(&'a Expr, bool)>) {
    match (expr.kind(), outcome) {
        (ExprKind::Not(operand), _) => find_deciders(operand, !outcome, known, found),
        (ExprKind::If(condition, a, b), _)
            if [a, b].contains(&&Expr::boolean(outcome)) && known.is_condition(condition) =>
        {
            let is_first = *a == Expr::boolean(outcome);
            find_deciders(condition, is_first, known, found);
            find_deciders(if is_first { b } else { a }, outcome, known, found);
        }
        (ExprKind::Binary(op @ BinaryOp::And, left, right), false)
        | (ExprKind::Binary(op @ (BinaryOp::Or | BinaryOp::Implies), left, right), true) => {
            find_deciders(left, *op == BinaryOp::Or, known, found);
            find_deciders(right, outcome, known, found);
        }
        _ => found.push((expr, outcome)),
    }
}

/// The sides of a comparison that has `value` when they differ.
fn sides_of_equality(condition: &Expr, value: bool) -> Option<(&Expr, &Expr)> {
    match (condition.kind(), value) {
        (ExprKind::Binary(BinaryOp::Equal, a, b), false) | (ExprKind::Binary(BinaryOp::NotEqual, a, b), true) => {
            Some((a, b))
        }
        _ => None,
    }
}

fn key(of_element: &Expr, wanted: &Expr) -> Option<(Expr, Expr)> {
    Some((of_element.clone(), outside(wanted, 1)?)).filter(|_| reads_element_alone(of_element))
}

pub(super) fn reads_element_alone(expr: &Expr) -> bool {
    expr.free_variables() == 1 && !expr.uses_self()
}
