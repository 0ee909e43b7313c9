//! An expression without the `def:`s of its document.

use super::environment::Callee;
use super::{Environment, Expr, ExprKind};

/// Definitions that unfold to more than this are recursive, or as good as.
const MOST_NODES: usize = 5_000;
const DEEPEST: u32 = 200;

impl Environment {
    /// `expr` with the body of each `def:` in place of its call, or the reason why that cannot be done.
    pub fn unfolded(&self, expr: &Expr) -> Result<Expr, &'static str> {
        let (mut expr, mut is_ambiguous) = (expr.clone(), false);
        for _ in 0..DEEPEST {
            let next = self.unfold_once(&expr, &mut is_ambiguous);
            if is_ambiguous {
                return Err("it uses a `def:` that is overridden, or has an error");
            } else if expr.descendants().all(|part| self.document_call(part).is_none()) {
                return Ok(expr);
            } else if next.depth() > DEEPEST || next.descendants().nth(MOST_NODES).is_some() {
                break;
            }
            expr = next;
        }
        Err("it uses a `def:` that is recursive, or too large to write out")
    }

    fn document_call<'e>(&self, expr: &'e Expr) -> Option<(Callee, &'e Expr, &'e [Expr])> {
        match expr.kind() {
            ExprKind::Defined(id, source, arguments) if self[*id].document.is_some() => {
                Some((Callee::Definition(*id), source, arguments))
            }
            _ => None,
        }
    }

    /// Unfolds the outermost calls.
    fn unfold_once(&self, expr: &Expr, is_ambiguous: &mut bool) -> Expr {
        let Some((callee, source, arguments)) = self.document_call(expr) else {
            return expr.map_operands(|operand, _| self.unfold_once(operand, is_ambiguous));
        };
        let implementations = self.implementations(callee);
        let body = implementations[0].body.as_ref().filter(|_| implementations.len() == 1);
        *is_ambiguous |= body.is_none();
        body.map_or_else(
            || expr.clone(),
            |body| body.replace_self(&source.shifted(arguments.len() as u32)).instantiate(arguments),
        )
    }
}
