//! Picks a plan for each part of an expression.

use indexmap::IndexSet;

use super::join::Join;
use super::plan::{Access, CacheKey, Compiled, Function, Loop, Narrowing, Plan, Slots};
use super::rewrite::{hoist, is_closed, is_costly, simplify};
use super::safety::{Knowledge, Safety};
use crate::ecore::FeatureId;
use crate::ocl::environment::Callee;
use crate::ocl::{BinaryOp, CollectionKind, Environment, Expr, ExprKind, Iteration, Op, Type, TypeOp, Value, Variable};

/// How many levels of a body count as one call toward the limit of recursion.
const LEVELS_PER_CALL: usize = 32;

impl Environment {
    /// Makes an expression ready to run. It may be a sub-expression, with free variables.
    pub fn compile(&self, expr: &Expr) -> Compiled {
        Compiler::run(self, expr, true)
    }

    /// Compiles with no fast path: every collection is made in full, and nothing is kept or indexed.
    #[cfg(test)]
    pub(in crate::ocl) fn compile_plainly(&self, expr: &Expr) -> Compiled {
        Compiler::run(self, expr, false)
    }
}

struct Compiler<'e> {
    environment: &'e Environment,
    known: Knowledge<'e>,
    callees: IndexSet<Callee>,
    optimises: bool,
    /// Whether the part at hand runs only once for a model, so that it need not be kept.
    runs_once: bool,
}

impl Compiler<'_> {
    fn run(environment: &Environment, expr: &Expr, optimises: bool) -> Compiled {
        let known = Knowledge { environment, variables: Vec::new() };
        let mut compiler = Compiler { environment, known, callees: IndexSet::new(), optimises, runs_once: false };
        let free_variables = expr.free_variables() as usize;
        let plan = compiler.whole(expr, free_variables);
        let mut functions = Vec::new();
        while let Some(&callee) = compiler.callees.get_index(functions.len()) {
            functions.push(compiler.function(callee));
        }
        Compiled { plan, functions, free_variables }
    }

    fn whole(&mut self, expr: &Expr, variables: usize) -> Plan {
        self.known.variables = vec![Safety::Unknown; variables];
        let simple = simplify(self.environment, expr);
        self.plan(&if self.optimises { hoist(self.environment, &simple) } else { simple })
    }

    fn function(&mut self, callee: Callee) -> Function {
        let environment = self.environment;
        let mut function = Function { weight: 1, ..Function::default() };
        for definition in environment.implementations(callee) {
            let Some(body) = &definition.body else { continue };
            let arity = definition.parameters().len();
            if self.optimises && arity == 0 && is_costly(environment, &simplify(environment, body)) {
                function.cache = Some(CacheKey::fresh());
            }
            function.weight = function.weight.max((body.depth() as usize).div_ceil(LEVELS_PER_CALL));
            function.bodies.push((definition.context.clone(), self.whole(body, arity)));
        }
        function
    }

    fn boxed(&mut self, expr: &Expr) -> Box<Plan> {
        Box::new(self.plan(expr))
    }

    fn all<const N: usize>(&mut self, exprs: [&Expr; N]) -> Box<[Plan; N]> {
        Box::new(exprs.map(|expr| self.plan(expr)))
    }

    fn under<T>(&mut self, variables: &[Safety], compile: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, runs_once) = (self.known.variables.len(), std::mem::take(&mut self.runs_once));
        self.known.variables.extend(variables);
        let result = compile(self);
        self.known.variables.truncate(outer);
        self.runs_once = runs_once;
        result
    }

    fn is_shared(&self, expr: &Expr) -> bool {
        self.optimises && !self.runs_once && is_closed(expr) && is_costly(self.environment, expr)
    }

    fn plan(&mut self, expr: &Expr) -> Plan {
        if let Some(constant) = constant_collection(expr).filter(|_| self.optimises) {
            return Plan::Constant(constant);
        }
        if self.is_shared(expr) {
            self.runs_once = true;
            let plan = Plan::Shared(CacheKey::fresh(), self.boxed(expr));
            self.runs_once = false;
            return plan;
        }
        match expr.kind() {
            ExprKind::Literal(Value::Invalid) => Plan::Invalid,
            ExprKind::Literal(value) => Plan::Constant(value.clone()),
            ExprKind::This => Plan::Variable(self.known.variables.len() as u32),
            ExprKind::Variable(index) => Plan::Variable(*index),
            ExprKind::Property(source, feature) => self.property(source, *feature, expr.ty()),
            ExprKind::Opposite(source, feature) => Plan::Container(self.boxed(source), Some(*feature)),
            ExprKind::Part(source, name) => Plan::Part(self.boxed(source), name.clone()),
            ExprKind::Not(operand) => Plan::Not(self.boxed(operand)),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Call(op, source, arguments) => self.call(*op, source, arguments, expr.ty()),
            ExprKind::TypeCall(op, source, ty) => self.type_call(*op, source, ty),
            ExprKind::AllInstances(Type::Class(class)) if self.optimises => {
                Plan::Shared(CacheKey::fresh(), Box::new(Plan::Extent(*class)))
            }
            ExprKind::AllInstances(ty) => Plan::Call(Op::Instances, vec![Plan::Constant(Value::Type(ty.clone()))]),
            ExprKind::Defined(id, ..) => {
                let operands = expr.operands().map(|(operand, _)| self.plan(operand)).collect();
                Plan::Function(self.callees.insert_full(Callee::Definition(*id)).0, operands)
            }
            ExprKind::Iterate { iteration, source, variables, body } => {
                let plan = self.iterate(*iteration, source, &variables[0], body, None);
                match sole_owner(source, body).filter(|_| self.optimises && !expr.ty().is_collection()) {
                    Some(owner) => Plan::SharedBy(CacheKey::fresh(), Box::new([self.plan(owner), plan])),
                    None => plan,
                }
            }
            ExprKind::Fold { source, initial, body, .. } => {
                let body = self.under(&[Safety::Unknown; 2], |compiler| compiler.plan(body));
                Plan::Fold(
                    Box::new(Loop { source: self.stream(source, None), body, is_total: false, kind_test: None }),
                    self.boxed(initial),
                )
            }
            ExprKind::Let { variable, value, body } => {
                let safety = self.known.of_variable(variable, value.ty(), value);
                Plan::Let(Box::new([self.plan(value), self.under(&[safety], |compiler| compiler.plan(body))]))
            }
            ExprKind::If(condition, then, otherwise) => Plan::If(self.all([condition, then, otherwise])),
            ExprKind::Collection(kind, items) => {
                let items =
                    items.iter().map(|(first, last)| (self.plan(first), last.as_ref().map(|last| self.plan(last))));
                Plan::Collection(*kind, items.collect())
            }
            ExprKind::Tuple(parts) => {
                Plan::Tuple(parts.iter().map(|(name, part)| (name.clone(), self.plan(part))).collect())
            }
        }
    }

    fn property(&mut self, source: &Expr, feature: FeatureId, ty: &Type) -> Plan {
        let source = self.plan(source);
        if self.environment.derivation(feature).is_none() {
            return self.stored(source, feature, ty);
        }
        let function = self.callees.insert_full(Callee::Feature(feature)).0;
        if !self.environment.is_settable(feature) {
            return Plan::Function(function, vec![source]);
        }
        let object = || Plan::Variable(0);
        let choice = [
            Plan::IsSet(Box::new(object()), feature),
            self.stored(object(), feature, ty),
            Plan::Function(function, vec![object()]),
        ];
        Plan::Let(Box::new([source, Plan::If(Box::new(choice))]))
    }

    fn stored(&self, source: Plan, feature: FeatureId, ty: &Type) -> Plan {
        let declared = &self.environment.metamodel()[feature];
        let access = Access { source: Box::new(source), slots: Slots::new(self.environment.metamodel(), feature) };
        match (declared.is_reference(), declared.is_many()) {
            (true, true) => Plan::Links(access, ty.kind()),
            (true, false) => Plan::Link(access),
            (false, true) => Plan::Attributes(access, ty.kind()),
            (false, false) => Plan::Attribute(access),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Plan {
        if op.is_comparison() && self.optimises {
            for (size, op, bound) in [(left, op, right), (right, op.mirrored(), left)] {
                if let (ExprKind::Call(Op::Size, source, _), Some(&Value::Integer(bound @ 0..))) =
                    (size.kind(), bound.as_literal())
                {
                    return Plan::SizeIs(Box::new(self.stream(source, None)), op, bound as usize);
                }
            }
        }
        match op {
            _ if op.is_logical() => Plan::Logic(op, self.all([left, right])),
            _ if op.is_comparison() => {
                let sides = self.all([left, right]);
                let is_bitwise = |side: &Expr| {
                    !matches!(side.ty(), Type::Real | Type::Collection(..))
                        && side.as_literal().and_then(Value::as_str).is_none()
                };
                let is_simple =
                    self.optimises && sides.iter().all(Plan::is_simple) && is_bitwise(left) && is_bitwise(right);
                if is_simple { Plan::CompareSimple(op, sides) } else { Plan::Compare(op, sides) }
            }
            BinaryOp::Subtract if self.optimises && left.ty().is_collection() => self.except(left, right, true, None),
            _ => Plan::Arithmetic(op, self.all([left, right])),
        }
    }

    fn type_call(&mut self, op: TypeOp, source: &Expr, ty: &Type) -> Plan {
        let exactly = matches!(op, TypeOp::IsTypeOf | TypeOp::SelectByType);
        match op {
            TypeOp::AsType => Plan::Cast(self.boxed(source), ty.clone()),
            _ if op.is_on_collection() => {
                Plan::SelectInstances(Box::new(self.stream(source, None)), ty.clone(), exactly)
            }
            _ => Plan::IsInstance(self.boxed(source), ty.clone(), exactly),
        }
    }

    fn call(&mut self, op: Op, source: &Expr, arguments: &[Expr], ty: &Type) -> Plan {
        match op {
            Op::OclIsUndefined => return Plan::IsUndefined(self.boxed(source)),
            Op::OclIsInvalid => return Plan::IsInvalid(self.boxed(source)),
            Op::OclContainer => return Plan::Container(self.boxed(source), None),
            _ => {}
        }
        if let Some(plan) = self.optimises.then(|| self.streamed_call(op, source, arguments)).flatten() {
            return plan;
        }
        let source = if op.is_on_collection() { self.stream(source, None) } else { self.plan(source) };
        let mut operands: Vec<_> =
            std::iter::once(source).chain(arguments.iter().map(|argument| self.plan(argument))).collect();
        if op == Op::Sum {
            operands.push(Plan::Constant(if *ty == Type::Real { Value::Real(0.0) } else { Value::Integer(0) }));
        }
        Plan::Call(op, operands)
    }

    /// The calls that can do without a whole collection.
    fn streamed_call(&mut self, op: Op, source: &Expr, arguments: &[Expr]) -> Option<Plan> {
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

    fn except(&mut self, source: &Expr, other: &Expr, is_many: bool, join: Option<&Join>) -> Plan {
        Plan::Except(Box::new([self.stream(source, join), self.plan(other)]), is_many)
    }

    /// A loop. If there is a `wanted` join, its consumer needs no other elements.
    fn iterate(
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
        match (iteration, step) {
            (Iteration::Closure, Some(slots)) => Plan::Reach(Access { source: Box::new(each.source), slots }),
            (Iteration::Collect, Some(slots)) if each.body.is_stream() => {
                Plan::Follow { access: Access { source: Box::new(each.source), slots }, is_total }
            }
            _ => general_loop(iteration, each),
        }
    }

    /// The elements that `->` sees in `source`, narrowed by `join` where that is possible.
    fn stream(&mut self, source: &Expr, join: Option<&Join>) -> Plan {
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
fn sole_owner<'e>(source: &'e Expr, body: &Expr) -> Option<&'e Expr> {
    let ExprKind::Property(owner, _) = source.kind() else { return None };
    (owner.depth() > 1 && is_path(owner) && body.free_variables() <= 1 && !body.uses_self()).then_some(owner)
}

fn constant_collection(expr: &Expr) -> Option<Value<'static>> {
    let ExprKind::Collection(kind, items) = expr.kind() else { return None };
    let values = items
        .iter()
        .map(|(item, last)| item.as_literal().filter(|value| last.is_none() && !value.is_invalid()).cloned());
    Some(Value::collection(*kind, values.collect::<Option<Vec<_>>>()?))
}
