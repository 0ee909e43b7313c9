//! Rules and multiplicities against models, with the reason for each violation.
//!
//! Checking is fast and gives small [`Fault`]s. Only those are then explained, as [`Violation`]s.

mod checker;
mod name;
mod reasons;
mod structure;
mod violation;

pub use checker::{Checker, Findings};
pub(crate) use name::printable;
pub use name::{describe, object_name};
pub use structure::structure;
pub(crate) use structure::{broken_bounds, keys};
pub use violation::{Cause, Fact, Fault, Kind, Title, Violation};
