//! Moving expressions into and out of the scope of variables.

use std::sync::atomic::{AtomicU32, Ordering};

use super::{Expr, ExprKind};
use crate::ocl::Type;

/// Indices from here on stand for variables whose body is still being built.
const FIRST_PLACEHOLDER: u32 = 1 << 30;

impl Expr {
    /// Whether it reads the variable that has this index just outside it.
    pub fn uses_variable(&self, index: u32) -> bool {
        index < self.free_variables()
            && (*self.kind() == ExprKind::Variable(index)
                || self.operands().any(|(operand, bound)| operand.uses_variable(index + bound)))
    }

    /// The same expression for use inside `count` more variables.
    pub fn shifted(&self, count: u32) -> Expr {
        if count == 0 {
            return self.clone();
        }
        self.substitute(&|index, ty| {
            Expr::variable(index + if index < FIRST_PLACEHOLDER { count } else { 0 }, ty.clone())
        })
    }

    /// Takes a body out of the scope of its last variables, and puts `values` for them, in the order of declaration.
    pub fn instantiate(&self, values: &[Expr]) -> Expr {
        let count = values.len() as u32;
        self.substitute(&|index, ty| match index {
            FIRST_PLACEHOLDER.. => Expr::variable(index, ty.clone()),
            _ if index >= count => Expr::variable(index - count, ty.clone()),
            _ => values[(count - 1 - index) as usize].clone(),
        })
    }

    /// Puts `value` for `self`. This turns a condition on a class into the body of an iterator over it.
    pub fn replace_self(&self, value: &Expr) -> Expr {
        match self.kind() {
            _ if !self.uses_self() => self.clone(),
            ExprKind::This => value.clone(),
            _ => self.map_operands(|operand, bound| operand.replace_self(&value.shifted(bound))),
        }
    }

    /// Replaces each free variable by what `replace` makes of its index and type, both as seen from outside.
    pub fn substitute(&self, replace: &dyn Fn(u32, &Type) -> Expr) -> Expr {
        self.substitute_under(0, replace)
    }

    fn substitute_under(&self, depth: u32, replace: &dyn Fn(u32, &Type) -> Expr) -> Expr {
        match *self.kind() {
            _ if self.free_variables() <= depth => self.clone(),
            ExprKind::Variable(index @ FIRST_PLACEHOLDER..) => replace(index, self.ty()).shifted(depth),
            ExprKind::Variable(index) => replace(index - depth, self.ty()).shifted(depth),
            _ => self.map_operands(|operand, bound| operand.substitute_under(depth + bound, replace)),
        }
    }

    /// A variable unlike any other, whose index is the same in every scope. It is for taking a body apart with
    /// [`instantiate`](Expr::instantiate), and cannot be evaluated or printed.
    pub fn fresh(ty: Type) -> Expr {
        Expr::variable(placeholders(1), ty)
    }

    /// Builds a body over new variables of one type. `build` may use any expression that is good outside them.
    pub(super) fn bind<const N: usize>(ty: &Type, build: impl FnOnce([Expr; N]) -> Expr) -> Expr {
        let first = placeholders(N as u32);
        let last = first + N as u32 - 1;
        let body = build(std::array::from_fn(|position| Expr::variable(first + position as u32, ty.clone())));
        body.substitute(&|index, ty| {
            let bound = match index {
                _ if (first..=last).contains(&index) => last - index,
                FIRST_PLACEHOLDER.. => index,
                _ => index + N as u32,
            };
            Expr::variable(bound, ty.clone())
        })
    }
}

/// The first of `count` indices that are not in use.
fn placeholders(count: u32) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    FIRST_PLACEHOLDER + NEXT.fetch_add(count, Ordering::Relaxed) % FIRST_PLACEHOLDER
}
