//! OCL: text to syntax tree to typed expression to value, and typed expression back to text.
//!
//! An [`Environment`] parses, prints and compiles an [`Expr`], and an [`Evaluator`] runs it on a model.

mod check;
mod environment;
mod escape;
mod eval;
mod expr;
mod library;
mod limits;
mod print;
mod reads;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
mod unfold;
mod value;

pub(crate) use check::{ECORE_SOURCE, Invariant, Linked, OCL_SOURCE, ocl_details};
pub use environment::{Definition, DefinitionId, Environment};
pub use escape::{escape_name, quote};
pub use eval::{Compiled, Evaluator};
pub use expr::{BinaryOp, Expr, ExprKind, Iteration, Op, TypeOp, Variable};
pub use limits::Limit;
pub use reads::Reads;
pub use syntax::Source;
pub(crate) use syntax::{ClauseKind, Document, Import, Subject, Word};
pub use types::{CollectionKind, Name, Type};
pub use value::{Collection, Text, Truth, Tuple, Value};

/// The stack that the deepest accepted expression needs, even in a debug build. Only the part in use takes memory.
pub const STACK_BYTES: usize = 64 << 20;
