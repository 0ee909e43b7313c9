//! What a folder holds: metamodels, rules and labelled examples.

use std::path::PathBuf;

use crate::model::Model;

/// What to open. The default is the current folder, with everything sought.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files and folders in which models are sought.
    pub paths: Vec<PathBuf>,
    /// The metamodel files to use, in place of a search. `ecore` names the built-in Ecore.
    pub metamodels: Vec<PathBuf>,
    /// The Complete OCL files to use, in place of a search.
    pub rules: Vec<PathBuf>,
    /// Further paths, whose models are valid whatever their names say.
    pub valid: Vec<PathBuf>,
    /// Further paths, whose models are invalid whatever their names say.
    pub invalid: Vec<PathBuf>,
}

/// Whether an example should meet the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    /// It meets every rule.
    Valid,
    /// It breaks at least one.
    Invalid,
}

/// A labelled model.
#[derive(Clone, Debug)]
pub struct Example {
    /// Its file, as given or found.
    pub path: PathBuf,
    /// Its label.
    pub label: Label,
    /// Its objects, and those of the files that it reaches.
    pub model: Model,
}
