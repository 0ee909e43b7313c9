//! Plans for collections and loops.

use super::Compiler;
use crate::ocl::eval::join::{Join, reads_element_alone};
use crate::ocl::eval::plan::{Access, CacheKey, Loop, Narrowing, Plan, Probe};
use crate::ocl::eval::rewrite::is_closed;
use crate::ocl::eval::safety::Safety;
use crate::ocl::{BinaryOp, CollectionKind, Expr, ExprKind, Iteration, Op, Type, TypeOp, Value, Variable};

impl Compiler<'_> {
    /// The calls that can do without a whole collection.
    pub(super) fn streamed_call(&mut self, op: Op, source: &Expr, arguments: &[Expr]) -> Option<Plan> {
        let mut stream = || Box::new(self.stream(source, None));
        Some(match (op, arguments) {
            (Op::Size, _) => Plan::Size(stream()),
            (Op::IsEmpty, _) => Plan::SizeIs(stream(), BinaryOp::Equal, 0),
            (Op::NotEmpty, _) => Plan::SizeIs(stream(), BinaryOp::Greater, 0),
            (Op::AsSet, _) => Plan::Distinct(CollectionKind::Set, stream()),
            (Op::AsOrderedSet, _) => Plan::Distinct(CollectionKind::OrderedSet, stream()),
            (Op::First, _) => Plan::At(stream(), Some(Box::new(Plan::Constant(Value::Integer(1))))),
            (Op::Last, _) => Plan::At(stream(), None),
            (Op::At, [position]) => Plan::At(stream(), Some(self.boxed(position))),
            (Op::IndexOf, [item]) => Plan::IndexOf(Box::new([*stream(), self.plan(item)])),
            (Op::IncludesAll | Op::ExcludesAll, [others]) => {
                Plan::IncludesEach(Box::new([*stream(), self.plan(others)]), op == Op::IncludesAll)
            }
            // What is stored or kept can find one element by itself.
            (Op::Includes | Op::Excludes, [item])
                if source.ty().is_collection() && (is_path(source) || is_closed(source)) =>
            {
                Plan::Includes(self.all([source, item]), op == Op::Includes)
            }
            (Op::Includes | Op::Excludes, [item]) => {
                self.search(source, item, |sides| Plan::Includes(sides, op == Op::Includes))
            }
            (Op::Count, [item]) => self.search(source, item, Plan::Count),
            (Op::Excluding | Op::ExcludingAll, [other]) => self.except(source, other, op == Op::ExcludingAll, None),
            _ => return None,
        })
    }

    /// A plan on an item and the part of `source` that may be equal to it.
    fn search(&mut self, source: &Expr, item: &Expr, plan: impl FnOnce(Box<[Plan; 2]>) -> Plan) -> Plan {
        if is_path(item) || item.as_literal().is_some() {
            let join = Join::on_element(Expr::variable(0, source.ty().element().clone()), item.clone());
            return plan(Box::new([self.stream(source, Some(&join)), self.plan(item)]));
        }
        // The index needs the item too, so it is computed only once.
        let (value, item) = (self.plan(item), Expr::variable(0, item.ty().clone()));
        Plan::Let(Box::new([
            value,
            self.under(&[Safety::Unknown], |compiler| compiler.search(&source.shifted(1), &item, plan)),
        ]))
    }

    pub(super) fn except(&mut self, source: &Expr, other: &Expr, is_many: bool, join: Option<&Join>) -> Plan {
        Plan::Except(Box::new([self.stream(source, join), self.plan(other)]), is_many)
    }

    /// A loop. If there is a `wanted` join, its consumer needs no other elements.
    pub(super) fn iterate(
        &mut self,
        iteration: Iteration,
        source: &Expr,
        variable: &Variable,
        body: &Expr,
        wanted: Option<&Join>,
    ) -> Plan {
        let element = self.known.of_variable(variable, source.ty().element(), source);
        let element = if iteration == Iteration::Closure { Safety::Unknown } else { element };
        let (plan, is_total) = self.under(&[element], |compiler| {
            let is_total = match iteration {
                _ if !compiler.optimises => false,
                Iteration::Select | Iteration::Reject => compiler.known.is_condition(body),
                Iteration::Collect | Iteration::CollectNested => compiler.known.is_valid(body),
                _ => false,
            };
            (compiler.plan(body), is_total)
        });
        let join = match iteration {
            _ if !self.optimises => None,
            Iteration::Collect
                if matches!(
                    plan,
                    Plan::Attribute(_) | Plan::Link(_) | Plan::Call(Op::ToLowerCase | Op::ToUpperCase, _)
                ) =>
            {
                wanted.and_then(|join| join.before_collect(body))
            }
            _ if iteration.takes_condition() => {
                let neutral = matches!(iteration, Iteration::ForAll | Iteration::Reject);
                self.under(&[element], |compiler| Join::of(body, neutral, &mut compiler.known))
                    .or_else(|| wanted.filter(|_| is_total).cloned())
            }
            _ => None,
        };
        let kind_test = match body.kind() {
            ExprKind::TypeCall(TypeOp::IsKindOf, tested, ty)
                if self.optimises && *tested.kind() == ExprKind::Variable(0) =>
            {
                ty.class()
            }
            _ => None,
        };
        let each = Box::new(Loop { source: self.stream(source, join.as_ref()), body: plan, is_total, kind_test });
        let step = match &each.body {
            Plan::Link(step) | Plan::Links(step, _) if self.optimises && matches!(*step.source, Plan::Variable(0)) => {
                Some(step.slots.clone())
            }
            _ => None,
        };
        let sought = wanted.and_then(Join::element).filter(|_| can_be_probed(iteration, source, body));
        let probe = sought.map(|item| (self.plan(item), Loop::clone(&each)));
        let whole = match (iteration, step) {
            (Iteration::Closure, Some(slots)) => Plan::Reach(Access { source: Box::new(each.source), slots }),
            (Iteration::Collect, Some(slots)) if each.body.is_stream() => {
                Plan::Follow { access: Access { source: Box::new(each.source), slots }, is_total }
            }
            _ => general_loop(iteration, each),
        };
        match probe {
            Some((wanted, steps)) => Plan::Probe(Box::new(Probe { whole, steps, wanted, cache: CacheKey::fresh() })),
            None => whole,
        }
    }

    /// The elements that `->` sees in `source`, narrowed by `join` where that is possible.
    pub(super) fn stream(&mut self, source: &Expr, join: Option<&Join>) -> Plan {
        if !source.ty().is_collection() {
            return Plan::Single(self.boxed(source));
        }
        let Some(join) = join else {
            return match source.kind() {
                ExprKind::AllInstances(Type::Class(class)) if self.optimises => Plan::Extent(*class),
                _ => self.plan(source),
            };
        };
        match source.kind() {
            _ if is_path(source) || self.is_shared(source) => self.narrow(source, join),
            ExprKind::Call(op @ (Op::Excluding | Op::ExcludingAll), source, other) => {
                self.except(source, &other[0], *op == Op::ExcludingAll, Some(join))
            }
            ExprKind::Binary(BinaryOp::Subtract, source, other) => self.except(source, other, true, Some(join)),
            ExprKind::TypeCall(op @ (TypeOp::SelectByKind | TypeOp::SelectByType), source, ty) => {
                Plan::SelectInstances(
                    Box::new(self.stream(source, Some(join))),
                    ty.clone(),
                    *op == TypeOp::SelectByType,
                )
            }
            ExprKind::Iterate { iteration, source, variables, body } if *iteration != Iteration::Any => {
                self.iterate(*iteration, source, &variables[0], body, Some(join))
            }
            _ => self.plan(source),
        }
    }

    fn narrow(&mut self, source: &Expr, join: &Join) -> Plan {
        let of_element = |compiler: &mut Self, expr: &Expr, is_many: bool| {
            compiler.under(
                &[Safety::Unknown],
                |compiler| if is_many { compiler.stream(expr, None) } else { compiler.plan(expr) },
            )
        };
        Plan::Narrow(Box::new(Narrowing {
            source: self.stream(source, None),
            cache: CacheKey::fresh(),
            keys: join
                .keys
                .iter()
                .map(|(key, value)| (of_element(self, key, join.is_spread), self.plan(value)))
                .collect(),
            is_spread: join.is_spread,
            filters: join.filters.iter().map(|(filter, value)| (of_element(self, filter, false), *value)).collect(),
            guards: join.guards.iter().map(|(guard, value)| (self.plan(guard), *value)).collect(),
        }))
    }
}

/// A probe holds its loop twice, so one inside another would multiply.
fn can_be_probed(iteration: Iteration, source: &Expr, body: &Expr) -> bool {
    let is_closure = |part: &Expr| matches!(part.kind(), ExprKind::Iterate { iteration: Iteration::Closure, .. });
    iteration == Iteration::Closure
        && reads_element_alone(body)
        && !source.descendants().chain(body.descendants()).any(is_closure)
}

fn general_loop(iteration: Iteration, each: Box<Loop>) -> Plan {
    match iteration {
        Iteration::ForAll | Iteration::Exists => Plan::Quantify(each, iteration == Iteration::ForAll),
        Iteration::Select | Iteration::Reject => Plan::Select(each, iteration == Iteration::Select),
        Iteration::Collect | Iteration::CollectNested => Plan::Collect(each, iteration == Iteration::Collect),
        Iteration::One => Plan::One(each),
        Iteration::Any => Plan::Any(each),
        Iteration::IsUnique => Plan::IsUnique(each),
        Iteration::SortedBy => Plan::SortedBy(each),
        Iteration::Closure => Plan::Closure(each),
    }
}

/// Whether it only follows single steps, so that running it twice costs little and gives the very same collection.
fn is_path(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::This | ExprKind::Variable(_) | ExprKind::AllInstances(_) => true,
        ExprKind::Property(source, _)
        | ExprKind::Opposite(source, _)
        | ExprKind::TypeCall(TypeOp::AsType, source, _)
        | ExprKind::Call(Op::OclContainer, source, _) => is_path(source),
        ExprKind::Defined(_, source, arguments) => arguments.is_empty() && is_path(source),
        _ => false,
    }
}

/// The one object on which a loop such as `self.parent.children->isUnique(name)` depends, if many may lead to it.
pub(super) fn sole_owner<'e>(source: &'e Expr, body: &Expr) -> Option<&'e Expr> {
    let ExprKind::Property(owner, _) = source.kind() else { return None };
    (owner.depth() > 1 && is_path(owner) && body.free_variables() <= 1 && !body.uses_self()).then_some(owner)
}
