//! Removing from an expression what matters only to a machine.

use crate::ocl::{Expr, ExprKind, Iteration, Op, Type, TypeOp};

/// A larger expression makes no sentence that anyone could follow.
const MOST_NODES: usize = 150;
/// Nor does one with more variables inside each other.
const DEEPEST: u32 = 4;

/// `expr` without `let`, casts, idle conversions and message tuples, and with `collect` as navigation. It is for
/// reading only: the types of its parts may no longer fit. `None` if it is too large.
pub fn simplify(expr: &Expr) -> Option<Expr> {
    let mut budget = 4 * MOST_NODES;
    let simple = (expr.node_count() <= MOST_NODES).then(|| rewrite(expr, &mut budget))?;
    (budget > 0 && nesting(&simple) <= DEEPEST).then_some(simple)
}

fn nesting(expr: &Expr) -> u32 {
    expr.operands().map(|(operand, bound)| nesting(operand) + bound).max().unwrap_or(0)
}

fn rewrite(expr: &Expr, budget: &mut usize) -> Expr {
    *budget = budget.saturating_sub(1);
    if *budget == 0 {
        return expr.clone();
    }
    if let ExprKind::Let { value, body, .. } = expr.kind() {
        let value = rewrite(value, budget);
        return rewrite(&body.instantiate(&[value]), budget);
    }
    let expr = expr.map_operands(|operand, _| rewrite(operand, budget));
    plainer(&expr).unwrap_or(expr)
}

fn plainer(expr: &Expr) -> Option<Expr> {
    match expr.kind() {
        ExprKind::TypeCall(TypeOp::AsType, source, _) => Some(source.clone()),
        ExprKind::Call(Op::AsBag | Op::AsSequence | Op::OclAsSet, source, _) => Some(source.clone()),
        ExprKind::Call(Op::AsSet | Op::AsOrderedSet, source, _) if source.ty().kind().is_unique() => {
            Some(source.clone())
        }
        // The form of `closure` that includes its sources in both of Eclipse's engines.
        ExprKind::Call(Op::Union, closure, sources) => match closure.kind() {
            ExprKind::Iterate { iteration: Iteration::Closure, source, .. } => {
                (without_conversion(source) == without_conversion(&sources[0])).then(|| closure.clone())
            }
            _ => None,
        },
        ExprKind::Part(tuple, name) => match tuple.kind() {
            ExprKind::Tuple(parts) => parts.iter().find(|part| part.0 == *name).map(|part| part.1.clone()),
            _ => None,
        },
        ExprKind::Iterate { iteration: Iteration::Collect, source, body, .. } => collected(source, body, expr),
        _ => None,
    }
}

/// `source.a.b` for the body `x.a.b`.
fn collected(source: &Expr, body: &Expr, whole: &Expr) -> Option<Expr> {
    match body.kind() {
        ExprKind::Variable(0) => Some(source.clone()),
        ExprKind::Property(owner, feature) => {
            let ty = Type::collection(whole.ty().kind(), body.ty().innermost().clone());
            Some(Expr::new(ExprKind::Property(collected(source, owner, whole)?, *feature), ty))
        }
        _ => None,
    }
}

/// `expr` without a last step that only drops repeats.
pub fn without_conversion(expr: &Expr) -> &Expr {
    match expr.kind() {
        ExprKind::Call(Op::AsSet | Op::AsOrderedSet, source, _) => source,
        _ => expr,
    }
}
