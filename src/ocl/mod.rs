//! OCL: text to syntax tree to typed expression to value, and typed expression back to text.

mod environment;
mod escape;
mod expr;
mod types;
mod value;

pub use environment::DefinitionId;
pub use escape::{escape_name, quote};
pub use expr::{BinaryOp, Expr, ExprKind, Iteration, Op, TypeOp, Variable};
pub use types::{CollectionKind, Name, Type};
pub use value::{Collection, Text, Truth, Tuple, Value};
