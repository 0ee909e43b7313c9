//! Text to syntax tree. Names are not resolved here.

mod document;
mod expression;
mod lexer;
mod parser;
mod source;
mod tree;

pub use document::{Block, Clause, ClauseKind, Context, Document, Import, Subject};
pub use expression::parse_expression;
pub use source::Source;
pub use tree::{Arguments, Declaration, Reference, Term, TermKind, TypeTerm, Word};
