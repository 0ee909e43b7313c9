//! Prefix and infix operators.

use super::Checker;
use crate::diagnostic::Result;
use crate::ocl::{BinaryOp, Expr, Op, Type, Value, library};

impl Checker<'_> {
    pub(super) fn not(&self, operand: &Expr, at: usize) -> Result<Expr> {
        if self.conforms(operand.ty(), &Type::Boolean) {
            return Ok(operand.not());
        }
        let error =
            self.source.error(at, format!("`not` needs a Boolean, but this is of type {}", self.name_of(operand.ty())));
        Err(error.with_help("`not` binds more tightly than a comparison: write `not (a = b)`"))
    }

    pub(super) fn negate(&self, operand: &Expr, at: usize) -> Result<Expr> {
        if !Op::Negate.applies_to(operand.ty()) {
            return Err(self
                .source
                .error(at, format!("`-` needs a number, but this is of type {}", self.name_of(operand.ty()))));
        }
        let constant =
            operand.as_literal().and_then(|value| library::arithmetic(BinaryOp::Subtract, &Value::Integer(0), value));
        let constant = constant.and_then(|value| Expr::literal(self.metamodel, &value));
        Ok(constant.unwrap_or_else(|| operand.call(self.metamodel, Op::Negate, [])))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, at: usize) -> Result<Expr> {
        let (a, b) = (left.ty(), right.ty());
        let both = |wanted: &Type| self.conforms(a, wanted) && self.conforms(b, wanted);
        let is_comparable = |ty: &Type| ty.is_comparable() || matches!(ty, Type::Void | Type::Invalid);
        let is_defined = match op {
            BinaryOp::Equal | BinaryOp::NotEqual => true,
            _ if op.is_logical() => both(&Type::Boolean),
            BinaryOp::Add if both(&Type::String) => true,
            _ if *a == Type::Void => false,
            _ if op.is_comparison() => is_comparable(a) && is_comparable(b),
            BinaryOp::Subtract if a.is_collection() => {
                [a, b].iter().all(|ty| ty.is_collection() && ty.kind().is_unique())
            }
            _ => both(&Type::Real),
        };
        let operands = || format!("{} and {}", self.name_of(a), self.name_of(b));
        if !is_defined {
            let error = self.source.error(at, format!("`{}` does not apply to {}", op.name(), operands()));
            return Err(match op {
                BinaryOp::Add if [a, b].contains(&&Type::String) => {
                    error.with_help("convert the other with `.toString()`")
                }
                BinaryOp::Subtract if a.is_collection() => {
                    error.with_help("write `->excluding(item)` or `->excludingAll(items)`")
                }
                _ if a.is_collection() => {
                    error.with_help("to test each element, write `->forAll(...)` or `->exists(...)`")
                }
                _ if op.is_comparison() && *a == Type::Boolean => {
                    error.with_help("for a range, write `a < x and x < b`")
                }
                _ => error,
            });
        }
        if op.is_comparison() && self.are_apart(a, b) {
            self.warn(at, format!("values of types {} are never equal, and have no order", operands()));
        }
        Ok(self.large_integer(op, left, right).unwrap_or_else(|| left.binary(op, right)))
    }

    /// Whether no value but `null` has both types.
    fn are_apart(&self, a: &Type, b: &Type) -> bool {
        let is_numeric = |ty: &Type| ty.is_number() || *ty == Type::UnlimitedNatural;
        match (a, b) {
            (Type::Data(_), _) | (_, Type::Data(_)) => false,
            _ if is_numeric(a) && is_numeric(b) => false,
            _ => ![a, b].contains(&&Type::Any) && a.common(b, self.metamodel) == Type::Any,
        }
    }

    /// Eclipse's classic engine has no large literals, so they are written as sums and products. This reads one back.
    fn large_integer(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Option<Expr> {
        let is_whole = matches!(op, BinaryOp::Add | BinaryOp::Multiply)
            && [left, right].iter().all(|side| *side.ty() == Type::Integer);
        let (a, b) = (left.as_literal().filter(|_| is_whole)?, right.as_literal()?.as_integer()?);
        let value = library::arithmetic(op, a, &Value::Integer(b))?;
        value.compare(&Value::Integer(i32::MAX.into()))?.is_gt().then(|| Expr::literal(self.metamodel, &value))?
    }
}
