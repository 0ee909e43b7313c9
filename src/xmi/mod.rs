//! Bytes to graph and back.
//!
//! One streaming reader serves `.ecore` and `.xmi` files alike. A metamodel is read as a model of Ecore, and then
//! lifted into the arenas of a [`Metamodel`]. Start with a [`Loader`], or with [`load`] for a single model.

mod assembly;
mod by_file;
mod catalog;
mod classify;
mod dump;
mod files;
mod find;
mod fragment;
mod generics;
mod ids;
mod lift;
mod link;
mod loader;
mod losses;
mod namespaces;
mod outline;
mod pending;
mod read;
mod reflect;
mod registry;
mod size;
mod source;
#[cfg(test)]
mod tests;
mod write;
mod xml;

use std::path::Path;
use std::sync::Arc;

pub use catalog::Catalog;
pub use classify::Kind;
pub use dump::{Dump, DumpedObject};
pub use find::find;
pub use fragment::Fragments;
pub use ids::{DuplicateId, duplicate_ids};
pub use loader::{Loaded, Loader};
pub use outline::{Attribute, Element, Outline};
pub use source::Source;
pub use write::{escape, write, write_for};

use crate::diagnostic::Result;
use crate::ecore::Metamodel;
use crate::model::Model;

/// Loads one model of the given metamodels, without its warnings.
pub fn load(metamodels: &[impl AsRef<Path>], model: impl AsRef<Path>) -> Result<Model> {
    let mut loader = Loader::new();
    loader.load_metamodels(metamodels).into_iter().try_for_each(|loaded| loaded.map(drop))?;
    Ok(loader.load_model(model)?.model)
}

/// Loads one metamodel, without its warnings.
pub fn load_metamodel(path: impl AsRef<Path>) -> Result<Arc<Metamodel>> {
    let mut loader = Loader::new();
    loader.load_metamodel(path)?;
    Ok(loader.metamodel().clone())
}

/// As [`load`], from the texts of `metamodel.ecore` and `model.xmi`.
pub fn from_text(metamodel: &str, model: &str) -> Result<Model> {
    let mut loader = loader_of(metamodel)?;
    loader.supply("model.xmi", model);
    Ok(loader.load_model("model.xmi")?.model)
}

/// As [`load_metamodel`], from the text of `metamodel.ecore`.
pub fn metamodel_from_text(metamodel: &str) -> Result<Arc<Metamodel>> {
    Ok(loader_of(metamodel)?.metamodel().clone())
}

fn loader_of(metamodel: &str) -> Result<Loader> {
    let mut loader = Loader::new();
    loader.supply("metamodel.ecore", metamodel);
    loader.load_metamodel("metamodel.ecore")?;
    Ok(loader)
}
