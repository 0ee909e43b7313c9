//! Proves that an expression cannot be `invalid`, which lets a stream stop early without hiding a failure.

use crate::ecore::{FeatureId, Primitive};
use crate::ocl::{BinaryOp, Environment, Expr, ExprKind, Iteration, Op, Type, TypeOp, Value, Variable};

/// What is known of a value or, for a collection, of each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Safety {
    /// It may be `invalid`, or not of its static type.
    Unknown,
    /// It is of its static type, or `null`.
    Nullable,
    /// It is of its static type.
    Defined,
}

/// What is known of the variables in scope, the outermost first.
pub(super) struct Knowledge<'e> {
    pub environment: &'e Environment,
    pub variables: Vec<Safety>,
}

impl Environment {
    /// Whether it is plain to see that `expr`, which has no free variables, cannot be `invalid`.
    pub fn is_never_invalid(&self, expr: &Expr) -> bool {
        Knowledge { environment: self, variables: Vec::new() }.is_valid(expr)
    }
}

impl Knowledge<'_> {
    pub fn of(&mut self, expr: &Expr) -> Safety {
        let is_defined = match expr.kind() {
            ExprKind::Literal(Value::Null) => return Safety::Nullable,
            ExprKind::Literal(value) => !value.is_invalid(),
            ExprKind::This | ExprKind::AllInstances(Type::Class(_)) => true,
            ExprKind::Variable(index) => return self.variables[self.variables.len() - 1 - *index as usize],
            ExprKind::Property(source, feature) if self.of(source) == Safety::Defined => return self.stored(*feature),
            ExprKind::Not(operand) => self.is_condition(operand),
            ExprKind::Binary(op, left, right) => self.is_defined_binary(*op, left, right),
            ExprKind::Call(Op::OclIsUndefined | Op::OclIsInvalid, ..) => true,
            ExprKind::Call(Op::ToString, source, _) => self.is_valid(source),
            ExprKind::Call(Op::Size | Op::IsEmpty | Op::NotEmpty | Op::Includes | Op::Excludes, ..)
            | ExprKind::TypeCall(
                TypeOp::IsKindOf | TypeOp::IsTypeOf | TypeOp::SelectByKind | TypeOp::SelectByType,
                ..,
            ) => expr.operands().all(|(operand, _)| self.is_valid(operand)),
            ExprKind::Call(Op::Excluding | Op::AsSet, source, arguments) => {
                arguments.iter().all(|argument| self.is_valid(argument)) && self.of(source) == Safety::Defined
            }
            ExprKind::Iterate { iteration, source, variables, body } => {
                let element = self.of_variable(&variables[0], source.ty().element(), source);
                self.variables.push(element);
                let is_defined = element == Safety::Defined
                    && match iteration {
                        Iteration::Collect => self.of(body) == Safety::Defined,
                        _ => iteration.takes_condition() && *iteration != Iteration::Any && self.is_condition(body),
                    };
                self.variables.pop();
                is_defined
            }
            _ => false,
        };
        if is_defined { Safety::Defined } else { Safety::Unknown }
    }

    /// A variable that takes its values, of static type `ty`, from `source`.
    pub fn of_variable(&mut self, variable: &Variable, ty: &Type, source: &Expr) -> Safety {
        let is_sound = ty.conforms_to(&variable.ty, self.environment.metamodel()) && *ty != Type::Void;
        if is_sound { self.of(source) } else { Safety::Unknown }
    }

    pub fn is_valid(&mut self, expr: &Expr) -> bool {
        self.of(expr) > Safety::Unknown
    }

    /// Whether it is always `true` or `false`.
    pub fn is_condition(&mut self, expr: &Expr) -> bool {
        *expr.ty() == Type::Boolean && self.of(expr) == Safety::Defined
    }

    fn is_defined_binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> bool {
        match op {
            BinaryOp::Equal | BinaryOp::NotEqual => self.is_valid(left) && self.is_valid(right),
            _ if op.is_logical() => self.is_condition(left) && self.is_condition(right),
            _ => {
                let fits = |ty: &Type| {
                    if op.is_comparison() { ty.is_number() } else { op == BinaryOp::Add && *ty == Type::String }
                };
                [left, right].iter().all(|side| fits(side.ty()) && self.of(side) == Safety::Defined)
            }
        }
    }

    fn stored(&self, id: FeatureId) -> Safety {
        let metamodel = self.environment.metamodel();
        let feature = &metamodel[id];
        match metamodel.primitive(id) {
            _ if !self.environment.is_stored(id) => Safety::Unknown,
            // These may hold a NaN or too many digits, which OCL reads as invalid.
            Some(Primitive::Float | Primitive::Double | Primitive::BigDecimal | Primitive::BigInteger) => {
                Safety::Unknown
            }
            None if feature.is_many() => Safety::Defined,
            Some(Primitive::Boolean | Primitive::Int | Primitive::Long)
                if !feature.is_many() && !feature.default.is_null() =>
            {
                Safety::Defined
            }
            _ => Safety::Nullable,
        }
    }
}
