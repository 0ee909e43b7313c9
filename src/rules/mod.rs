//! Named invariants, read from and written to Complete OCL and Ecore annotations.

mod copy;
mod documents;
mod embedded;
mod mark;
mod read;
mod rule;
mod write;

pub use copy::Copies;
pub use documents::{Documents, Header};
pub use mark::Provenance;
pub use read::read;
pub use rule::{BrokenRule, Origin, Rule, RuleSet, unused_name};
pub use write::{Changes, Delivery, Entry, Form, Output, packages_in};
