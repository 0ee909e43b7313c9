//! Seeded edits of models, and the search for a model that meets or breaks given rules.

mod edit;
mod pool;
mod shrink;

pub use edit::{Edit, Editor, Site, random_instance};
pub use pool::Pool;
pub use shrink::shrink;
