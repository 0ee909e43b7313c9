//! Rewrites an expression into an equal one that has fewer forms, and repeats less work.

use crate::ecore::FeatureId;
use crate::ocl::{BinaryOp, Environment, Expr, ExprKind, Iteration, Op, Type, TypeOp, Variable};

/// Leaves no implicit `collect`, no iterator with several variables, and no opposite but that of a containment.
pub(super) fn simplify(environment: &Environment, expr: &Expr) -> Expr {
    let expr = expr.map_operands(|operand, _| simplify(environment, operand));
    match expr.kind() {
        ExprKind::Property(source, feature) => collect(environment, source, *feature),
        ExprKind::Opposite(target, feature) if !environment.metamodel()[*feature].containment => {
            referrers(environment, target, *feature, expr.ty())
        }
        ExprKind::Iterate { iteration, source, variables, body } if variables.len() > 1 => {
            // Each of the nested loops reads the source, so a costly one is computed once.
            if is_costly(environment, source) {
                let count = variables.len() as u32;
                let body = body.substitute(&|index, ty| Expr::variable(index + u32::from(index >= count), ty.clone()));
                let nested = nest(*iteration, &Expr::variable(0, source.ty().clone()), variables, body);
                source.declared_in(Variable { name: None, ty: source.ty().clone() }, nested)
            } else {
                nest(*iteration, source, variables, body.clone())
            }
        }
        // In its place, a collection that is read once can be streamed or indexed.
        ExprKind::Let { variable, value, body }
            if variable.ty.is_collection() && value.ty().is_collection() && uses(body, 0) == 1 =>
        {
            body.instantiate(std::slice::from_ref(value))
        }
        _ => expr,
    }
}

/// How often a variable is read. A read under another variable, which may be that of a loop, counts as several.
fn uses(expr: &Expr, index: u32) -> usize {
    let within = |(operand, bound): (&Expr, u32)| match bound {
        0 => uses(operand, index),
        _ => 2 * usize::from(operand.uses_variable(index + bound)),
    };
    usize::from(*expr.kind() == ExprKind::Variable(index)) + expr.operands().map(within).sum::<usize>()
}

fn collect(environment: &Environment, source: &Expr, feature: FeatureId) -> Expr {
    if !source.ty().is_collection() {
        return source.navigate(environment.metamodel(), feature);
    }
    let element = Expr::variable(0, source.ty().element().clone());
    source.iterate_over(Iteration::Collect, 1, collect(environment, &element, feature))
}

fn nest(iteration: Iteration, source: &Expr, variables: &[Variable], body: Expr) -> Expr {
    let loops = variables.iter().enumerate().rev();
    loops.fold(body, |body, (depth, variable)| {
        source.shifted(depth as u32).iterate_declaring(iteration, vec![variable.clone()], body)
    })
}

/// The objects whose `feature` leads to `target`. The search for them is one that gets an index.
fn referrers(environment: &Environment, target: &Expr, feature: FeatureId, ty: &Type) -> Expr {
    let metamodel = environment.metamodel();
    target.let_in(|target| {
        let candidates = Expr::all_instances(metamodel[feature].owner);
        let found = candidates.iterate(Iteration::Select, |one| one.navigate(metamodel, feature).includes(&target));
        let found = match ty {
            Type::Collection(kind, _) => found.call(metamodel, Op::conversion_to(*kind), []),
            _ => found.let_in(|found| {
                found.is_empty().if_else(
                    metamodel,
                    &Expr::null(),
                    &found.iterate(Iteration::Any, |_| Expr::boolean(true)),
                )
            }),
        };
        target.is_undefined().if_else(metamodel, &Expr::invalid(), &found)
    })
}

/// Whether the time that an expression takes may grow with the model.
pub(super) fn is_costly(environment: &Environment, expr: &Expr) -> bool {
    expr.descendants().any(|part| match part.kind() {
        ExprKind::Property(_, feature) => environment.derivation(*feature).is_some(),
        ExprKind::Call(Op::Size | Op::IsEmpty | Op::NotEmpty | Op::First | Op::Last | Op::At, ..) => false,
        ExprKind::Call(op, ..) => op.is_on_collection() || part.ty().is_collection(),
        ExprKind::TypeCall(op, ..) => matches!(op, TypeOp::SelectByKind | TypeOp::SelectByType),
        ExprKind::Binary(BinaryOp::Subtract, ..) => part.ty().is_collection(),
        ExprKind::Binary(_, left, _) => left.ty().is_collection(),
        ExprKind::Defined(..) | ExprKind::Iterate { .. } | ExprKind::Fold { .. } | ExprKind::Collection(..) => true,
        _ => false,
    })
}

/// Whether it has the same value everywhere in a model.
pub(super) fn is_closed(expr: &Expr) -> bool {
    !expr.uses_self() && expr.free_variables() == 0
}

/// Moves what is costly, and the same in each round of a loop, into a `let` around it, which is computed on demand.
pub(super) fn hoist(environment: &Environment, expr: &Expr) -> Expr {
    let mut hoisted = Vec::new();
    if matches!(expr.kind(), ExprKind::Iterate { .. } | ExprKind::Fold { .. }) {
        for (body, bound) in expr.operands().filter(|(_, bound)| *bound > 0) {
            find_invariants(environment, body, bound, &mut hoisted);
        }
    }
    let count = hoisted.len() as u32;
    let rewritten = expr.shifted(count).map_operands(|operand, bound| {
        let operand = if bound > 0 && count > 0 { replace(operand, bound, &hoisted) } else { operand.clone() };
        hoist(environment, &operand)
    });
    hoisted.iter().enumerate().rev().fold(rewritten, |body, (before, value)| {
        let variable = Variable { name: None, ty: value.ty().clone() };
        hoist(environment, value).shifted(before as u32).declared_in(variable, body)
    })
}

/// The expression as it reads outside the last `bound` variables, if it uses none of them.
pub(super) fn outside(expr: &Expr, bound: u32) -> Option<Expr> {
    let is_independent = (0..bound.min(expr.free_variables())).all(|index| !expr.uses_variable(index));
    is_independent.then(|| expr.substitute(&|index, ty| Expr::variable(index - bound, ty.clone())))
}

fn find_invariants(environment: &Environment, expr: &Expr, bound: u32, found: &mut Vec<Expr>) {
    /// Each becomes a level of nesting.
    const MOST: usize = 16;
    if is_closed(expr) || found.len() == MOST || !is_costly(environment, expr) {
        return;
    }
    match outside(expr, bound) {
        Some(invariant) if found.contains(&invariant) => {}
        Some(invariant) => found.push(invariant),
        None => expr.operands().for_each(|(operand, more)| find_invariants(environment, operand, bound + more, found)),
    }
}

/// Puts their variables for the hoisted expressions, in a body that has already made room for them.
fn replace(expr: &Expr, bound: u32, hoisted: &[Expr]) -> Expr {
    let count = hoisted.len() as u32;
    let is_same = |value: &Expr| value.depth() == expr.depth() && value.shifted(bound + count) == *expr;
    match hoisted.iter().position(is_same) {
        Some(position) => Expr::variable(bound + count - 1 - position as u32, expr.ty().clone()),
        None => expr.map_operands(|operand, more| replace(operand, bound + more, hoisted)),
    }
}
