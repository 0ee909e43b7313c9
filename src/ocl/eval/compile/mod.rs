//! Picks a plan for each part of an expression.

mod loops;

use indexmap::IndexSet;

use super::plan::{Access, CacheKey, Compiled, Function, Loop, Plan, Slots};
use super::rewrite::{hoist, is_closed, is_costly, simplify};
use super::safety::{Knowledge, Safety};
use crate::ecore::FeatureId;
use crate::ocl::environment::Callee;
use crate::ocl::{BinaryOp, Environment, Expr, ExprKind, Op, Type, TypeOp, Value};
use loops::sole_owner;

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
            (false, true) => Plan::Attributes(access, ty.kind(), CacheKey::fresh()),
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
}

fn constant_collection(expr: &Expr) -> Option<Value<'static>> {
    let ExprKind::Collection(kind, items) = expr.kind() else { return None };
    let values = items
        .iter()
        .map(|(item, last)| item.as_literal().filter(|value| last.is_none() && !value.is_invalid()).cloned());
    Some(Value::collection(*kind, values.collect::<Option<Vec<_>>>()?))
}
