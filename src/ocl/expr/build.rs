//! Builders that infer the type of what they build. They trust their operands to fit; the checker is for text.

use std::sync::Arc;

use super::{BinaryOp, Expr, ExprKind, Iteration, Op, TypeOp, Variable};
use crate::ecore::{ClassId, FeatureId, LiteralId, Metamodel};
use crate::ocl::{CollectionKind, Name, Type, Value};

/// Declares shorthands for [`Expr::binary`].
macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident $op:ident)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, other: &Expr) -> Expr {
            self.binary(BinaryOp::$op, other)
        }
    )*};
}

/// Declares shorthands for the calls whose type does not depend on the metamodel.
macro_rules! calls {
    ($($(#[$doc:meta])* $name:ident($($argument:ident)?) $op:ident)*) => {$(
        $(#[$doc])*
        pub fn $name(&self $(, $argument: &Expr)?) -> Expr {
            self.call(&Metamodel::default(), Op::$op, [$($argument.clone())?])
        }
    )*};
}

impl Expr {
    /// `self`, in the context of a class or another type.
    pub fn this(context: impl Into<Type>) -> Expr {
        Expr::new(ExprKind::This, context.into())
    }

    /// The variable with `index` others declared after it.
    pub fn variable(index: u32, ty: impl Into<Type>) -> Expr {
        Expr::new(ExprKind::Variable(index), ty.into())
    }

    /// `null`.
    pub fn null() -> Expr {
        Expr::new(ExprKind::Literal(Value::Null), Type::Void)
    }

    /// `invalid`.
    pub fn invalid() -> Expr {
        Expr::new(ExprKind::Literal(Value::Invalid), Type::Invalid)
    }

    /// `true` or `false`.
    pub fn boolean(value: bool) -> Expr {
        Expr::new(ExprKind::Literal(Value::Boolean(value)), Type::Boolean)
    }

    /// An integer.
    pub fn integer(value: i64) -> Expr {
        Expr::new(ExprKind::Literal(Value::Integer(value)), Type::Integer)
    }

    /// A real, which must be finite.
    pub fn real(value: f64) -> Expr {
        Expr::new(ExprKind::Literal(Value::Real(value)), Type::Real)
    }

    /// A string.
    pub fn string(text: &str) -> Expr {
        Expr::new(ExprKind::Literal(Value::string(text)), Type::String)
    }

    /// A literal of an enumeration.
    pub fn enum_literal(metamodel: &Metamodel, literal: LiteralId) -> Expr {
        Expr::new(ExprKind::Literal(Value::Enum(literal)), Type::Enum(metamodel[literal].owner))
    }

    /// A type as a value.
    pub fn type_literal(ty: Type) -> Expr {
        Expr::new(ExprKind::Literal(Value::Type(ty.clone())), Type::Meta(Arc::new(ty)))
    }

    /// The literal for a value, unless OCL has none: for an object, a date, a collection or a tuple.
    pub fn literal(metamodel: &Metamodel, value: &Value<'_>) -> Option<Expr> {
        value.literal_type(metamodel).map(|ty| Expr::new(ExprKind::Literal(value.to_static()), ty))
    }

    /// `Kind{items}`.
    pub fn collection(metamodel: &Metamodel, kind: CollectionKind, items: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::collection_with_ranges(metamodel, kind, items.into_iter().map(|item| (item, None)).collect())
    }

    pub(in crate::ocl) fn collection_with_ranges(
        metamodel: &Metamodel,
        kind: CollectionKind,
        items: Vec<(Expr, Option<Expr>)>,
    ) -> Expr {
        let element = items.iter().fold(Type::Void, |element, (item, _)| element.common(item.ty(), metamodel));
        Expr::new(ExprKind::Collection(kind, items), Type::collection(kind, element))
    }

    /// `Tuple{name = part, ...}`.
    pub fn tuple(parts: Vec<(Name, Expr)>) -> Expr {
        let ty = Type::tuple(parts.iter().map(|(name, part)| (name.clone(), part.ty().clone())).collect());
        Expr::new(ExprKind::Tuple(parts), ty)
    }

    /// `Class.allInstances()`.
    pub fn all_instances(ty: impl Into<Type>) -> Expr {
        let ty = ty.into();
        Expr::new(ExprKind::AllInstances(ty.clone()), Type::collection(CollectionKind::Set, ty))
    }

    /// `self.feature`, which collects if this is a collection.
    pub fn navigate(&self, metamodel: &Metamodel, feature: FeatureId) -> Expr {
        let ty = Type::of_feature(metamodel, feature);
        let ty = if self.ty().is_collection() { Iteration::Collect.result(self.ty(), &ty) } else { ty };
        Expr::new(ExprKind::Property(self.clone(), feature), ty)
    }

    /// `self op other`.
    pub fn binary(&self, op: BinaryOp, other: &Expr) -> Expr {
        Expr::new(ExprKind::Binary(op, self.clone(), other.clone()), op.result(self.ty(), other.ty()))
    }

    binary! {
        /** `self and other`. */ and And
        /** `self or other`. */ or Or
        /** `self xor other`. */ xor Xor
        /** `self implies other`. */ implies Implies
        /** `self = other`. */ equals Equal
        /** `self <> other`. */ differs NotEqual
    }

    /// `not self`, as it stands.
    pub fn not(&self) -> Expr {
        Expr::new(ExprKind::Not(self.clone()), Type::Boolean)
    }

    /// The plainest expression that means `not self`: `a <> b` for `a = b`, `isEmpty` for `notEmpty`, and so on.
    pub fn negated(&self) -> Expr {
        let opposite = match self.kind() {
            ExprKind::Not(operand) => return operand.clone(),
            ExprKind::Literal(Value::Boolean(value)) => return Expr::boolean(!value),
            ExprKind::Binary(op, a, b) => op.negation().map(|op| ExprKind::Binary(op, a.clone(), b.clone())),
            ExprKind::Call(op, source, rest) => {
                op.negation().map(|op| ExprKind::Call(op, source.clone(), rest.clone()))
            }
            _ => None,
        };
        opposite.map_or_else(|| self.not(), |kind| Expr::new(kind, Type::Boolean))
    }

    /// A call of the standard library.
    pub fn call(&self, metamodel: &Metamodel, op: Op, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        let arguments: Vec<Expr> = arguments.into_iter().collect();
        let ty = op.result(metamodel, self.ty(), arguments.last().map_or(&Type::Void, Expr::ty));
        Expr::new(ExprKind::Call(op, self.clone(), arguments), ty)
    }

    calls! {
        /** `self->size()`. */ size() Size
        /** `self->isEmpty()`. */ is_empty() IsEmpty
        /** `self->notEmpty()`. */ not_empty() NotEmpty
        /** `self->asSet()`. */ as_set() AsSet
        /** `self->includes(item)`. */ includes(item) Includes
        /** `self->excludes(item)`. */ excludes(item) Excludes
        /** `self->includesAll(items)`. */ includes_all(items) IncludesAll
        /** `self->excludesAll(items)`. */ excludes_all(items) ExcludesAll
        /** `self->excluding(item)`. */ excluding(item) Excluding
        /** `self.oclIsUndefined()`. */ is_undefined() OclIsUndefined
    }

    /// `self.oclIsKindOf(ty)`, `self->selectByKind(ty)` and the like.
    pub fn type_call(&self, op: TypeOp, ty: impl Into<Type>) -> Expr {
        let ty = ty.into();
        let result = match op {
            TypeOp::IsKindOf | TypeOp::IsTypeOf => Type::Boolean,
            TypeOp::AsType => ty.clone(),
            TypeOp::SelectByKind | TypeOp::SelectByType => Type::collection(self.ty().kind(), ty.clone()),
        };
        Expr::new(ExprKind::TypeCall(op, self.clone(), ty), result)
    }

    /// `self.oclIsKindOf(class)`.
    pub fn is_kind_of(&self, class: ClassId) -> Expr {
        self.type_call(TypeOp::IsKindOf, class)
    }

    /// `self.oclAsType(class)`.
    pub fn as_type(&self, class: ClassId) -> Expr {
        self.type_call(TypeOp::AsType, class)
    }

    /// `self->iteration(x | body(x))`. The closure may use any expression that is good outside it, and calls may nest.
    pub fn iterate(&self, iteration: Iteration, body: impl FnOnce(Expr) -> Expr) -> Expr {
        self.iterate_over(iteration, 1, Expr::bind(self.ty().element(), |[x]| body(x)))
    }

    /// `self->iteration(a, b | body(a, b))`.
    pub fn iterate_pairs(&self, iteration: Iteration, body: impl FnOnce(Expr, Expr) -> Expr) -> Expr {
        self.iterate_over(iteration, 2, Expr::bind(self.ty().element(), |[a, b]| body(a, b)))
    }

    /// An iterator with `count` variables around a body that uses them by index.
    pub fn iterate_over(&self, iteration: Iteration, count: usize, body: Expr) -> Expr {
        self.iterate_declaring(iteration, vec![Variable { name: None, ty: self.ty().element().clone() }; count], body)
    }

    /// An iterator with the given variables around a body that uses them by index.
    pub fn iterate_declaring(&self, iteration: Iteration, variables: Vec<Variable>, body: Expr) -> Expr {
        let ty = match (iteration, variables.first()) {
            // The variable may have a supertype of the elements, which the body then reaches.
            (Iteration::Closure, Some(variable)) => {
                iteration.result(&Type::collection(self.ty().kind(), variable.ty.clone()), body.ty())
            }
            _ => iteration.result(self.ty(), body.ty()),
        };
        Expr::new(ExprKind::Iterate { iteration, source: self.clone(), variables, body }, ty)
    }

    /// `let x = self in body(x)`.
    pub fn let_in(&self, body: impl FnOnce(Expr) -> Expr) -> Expr {
        self.declared_in(Variable { name: None, ty: self.ty().clone() }, Expr::bind(self.ty(), |[x]| body(x)))
    }

    /// `let variable = self in body`, around a body that uses it by index.
    pub fn declared_in(&self, variable: Variable, body: Expr) -> Expr {
        let ty = body.ty().clone();
        Expr::new(ExprKind::Let { variable, value: self.clone(), body }, ty)
    }

    /// `if self then a else b endif`.
    pub fn if_else(&self, metamodel: &Metamodel, then: &Expr, otherwise: &Expr) -> Expr {
        let ty = then.ty().common(otherwise.ty(), metamodel);
        Expr::new(ExprKind::If(self.clone(), then.clone(), otherwise.clone()), ty)
    }
}
