//! Named invariants, read from and written to Complete OCL and Ecore annotations.

mod rule;

pub use rule::{BrokenRule, Origin, Rule, RuleSet};
