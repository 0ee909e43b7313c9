//! How far a condition is from a truth value, as an OCL expression that the evaluator can run.
//!
//! A gap only guides the search. Whether a rule holds is always decided by the rule itself.

use crate::ecore::Metamodel;
use crate::ocl::{BinaryOp, Expr, ExprKind, Iteration, Op, Value, Variable};

/// The gap when there is no element to be the one that is wanted.
const NOTHING_THERE: i64 = 4;
/// The gap of a constant, which no edit closes.
const HOPELESS: i64 = 1000;
/// Conditions that are nested deeper are taken whole, because the gap of an `if` repeats its condition.
const DEPTH: usize = 10;

/// A number that is 0 where `condition` has the value `wanted`, and grows with the change that is still needed.
pub(super) fn gap(metamodel: &Metamodel, condition: &Expr, wanted: bool) -> Expr {
    Gaps { metamodel, depth: DEPTH }.of(condition, wanted)
}

#[derive(Clone, Copy)]
struct Gaps<'a> {
    metamodel: &'a Metamodel,
    depth: usize,
}

impl Gaps<'_> {
    fn of(self, condition: &Expr, wanted: bool) -> Expr {
        let graded = self.depth.checked_sub(1).and_then(|depth| Gaps { depth, ..self }.graded(condition, wanted));
        graded.unwrap_or_else(|| self.unless(condition, wanted, &Expr::integer(1)))
    }

    fn graded(self, condition: &Expr, wanted: bool) -> Option<Expr> {
        Some(match condition.kind() {
            ExprKind::Literal(value) => Expr::integer(if *value == Value::Boolean(wanted) { 0 } else { HOPELESS }),
            ExprKind::Not(operand) => self.of(operand, !wanted),
            ExprKind::Binary(BinaryOp::And, a, b) => self.join(wanted, self.of(a, wanted), self.of(b, wanted)),
            ExprKind::Binary(BinaryOp::Or, a, b) => self.join(!wanted, self.of(a, wanted), self.of(b, wanted)),
            ExprKind::Binary(BinaryOp::Implies, a, b) => self.join(!wanted, self.of(a, !wanted), self.of(b, wanted)),
            ExprKind::Binary(op, a, b) if op.is_comparison() && a.ty().is_number() && b.ty().is_number() => {
                let op = if wanted { *op } else { op.negation()? };
                let apart = a.binary(BinaryOp::Subtract, b).call(self.metamodel, Op::Abs, []);
                let beyond = Expr::integer((!op.accepts(std::cmp::Ordering::Equal)).into());
                self.unless(condition, wanted, &apart.binary(BinaryOp::Add, &beyond))
            }
            ExprKind::If(test, then, otherwise) => {
                let branch = |taken, branch| self.join(true, self.of(test, taken), self.of(branch, wanted));
                self.join(false, branch(true, then), branch(false, otherwise))
            }
            ExprKind::Let { variable, value, body } => value.declared_in(variable.clone(), self.of(body, wanted)),
            ExprKind::Iterate {
                iteration: iteration @ (Iteration::ForAll | Iteration::Exists),
                source,
                variables,
                body,
            } => self.over(source, variables, (*iteration == Iteration::ForAll) == wanted, self.of(body, wanted)),
            ExprKind::Iterate { iteration: Iteration::IsUnique, source, variables, body } => {
                let keys = source.iterate_declaring(Iteration::CollectNested, variables.clone(), body.clone());
                let repeats = source.size().binary(BinaryOp::Subtract, &keys.as_set().size());
                let has_two = source.size().binary(BinaryOp::GreaterOrEqual, &Expr::integer(2));
                let to_repeat = self.join(true, self.of(&has_two, true), Expr::integer(1));
                self.unless(condition, wanted, if wanted { &repeats } else { &to_repeat })
            }
            _ => self.of(&restated(condition)?, wanted),
        })
    }

    /// The gap of two things that are `both` needed, or of which either will do.
    fn join(self, both: bool, a: Expr, b: Expr) -> Expr {
        if both { a.binary(BinaryOp::Add, &b) } else { a.call(self.metamodel, Op::Smaller, [b]) }
    }

    /// The gap of `all` elements together, or of the nearest.
    fn over(self, source: &Expr, variables: &[Variable], all: bool, body: Expr) -> Expr {
        variables.iter().enumerate().rev().fold(body, |body, (outer, variable)| {
            let gaps = source.shifted(outer as u32).iterate_declaring(Iteration::Collect, vec![variable.clone()], body);
            self.defined(gaps.call(self.metamodel, if all { Op::Sum } else { Op::Min }, []), NOTHING_THERE)
        })
    }

    /// 0 if `condition` is as wanted, else `gap`.
    fn unless(self, condition: &Expr, wanted: bool, gap: &Expr) -> Expr {
        let zero = Expr::integer(0);
        let (then, otherwise) = if wanted { (&zero, gap) } else { (gap, &zero) };
        self.defined(condition.if_else(self.metamodel, then, otherwise), 2)
    }

    fn defined(self, gap: Expr, otherwise: i64) -> Expr {
        gap.let_in(|gap| gap.is_undefined().if_else(self.metamodel, &Expr::integer(otherwise), &gap))
    }
}

/// The same condition in terms that have a graded gap.
fn restated(condition: &Expr) -> Option<Expr> {
    Some(match condition.kind() {
        ExprKind::Call(Op::IsEmpty, source, _) => match source.kind() {
            ExprKind::Iterate { iteration: Iteration::Select, source, variables, body } => {
                source.iterate_declaring(Iteration::Exists, variables.clone(), body.clone()).not()
            }
            _ => source.size().equals(&Expr::integer(0)),
        },
        ExprKind::Call(Op::NotEmpty, source, _) => source.is_empty().not(),
        ExprKind::Call(Op::IncludesAll, source, items) => {
            items.first()?.iterate(Iteration::ForAll, |item| source.includes(&item))
        }
        ExprKind::Call(Op::ExcludesAll, source, items) => {
            items.first()?.iterate(Iteration::ForAll, |item| source.excludes(&item))
        }
        ExprKind::Iterate { iteration: Iteration::One, source, variables, body } => {
            let chosen = source.iterate_declaring(Iteration::Select, variables.clone(), body.clone());
            chosen.size().equals(&Expr::integer(1))
        }
        ExprKind::Part(tuple, name) => match tuple.kind() {
            ExprKind::Tuple(parts) => parts.iter().find(|(part, _)| part == name)?.1.clone(),
            _ => return None,
        },
        _ => return None,
    })
}
