//! Seeded edits of models, and the search for a model that meets or breaks given rules.

mod blueprint;
mod build;
mod constraint;
mod coverage;
mod edit;
mod facets;
mod finder;
mod gap;
mod moves;
mod pattern;
mod plain;
mod pool;
mod samples;
mod search;
mod shrink;
#[cfg(test)]
pub(crate) mod tests;
mod values;

pub use blueprint::Obstacle;
pub use constraint::Constraint;
pub(crate) use constraint::approximately;
pub use coverage::{Coverage, Part};
pub use edit::{Edit, Editor, Site, random_instance};
pub use finder::{Finder, Goal, random_stream};
pub use pool::Pool;
pub use samples::{NearMiss, Order, Samples, samples};
pub use shrink::shrink;
