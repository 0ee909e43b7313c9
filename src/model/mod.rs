//! The object graph: objects in an arena, interned strings, an extent for each class, and edits that can be undone.
//!
//! The graph knows no OCL and no file format.

mod edit;
mod forecast;
mod graph;
mod links;
mod origin;
mod strings;
#[cfg(test)]
mod tests;
mod values;

pub use edit::Checkpoint;
pub(crate) use forecast::Forecast;
pub use graph::{FileId, Model, ObjectId};
pub(crate) use origin::{EntryValue, MapValue};
pub use strings::{StrId, Strings};
pub use values::Datum;
