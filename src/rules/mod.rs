//! Named invariants, read from and written to Complete OCL and Ecore annotations.

mod documents;
mod embedded;
mod read;
mod rule;

pub use documents::{Documents, Header};
pub use read::read;
pub use rule::{BrokenRule, Origin, Rule, RuleSet, unused_name};
