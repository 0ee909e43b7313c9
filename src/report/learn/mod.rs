//! What `learn` found: as text, as JSON, and as a page for a domain expert.

mod excerpt;
mod illustration;
mod json;
mod page;
mod text;
mod wording;

use std::path::{Path, PathBuf};

use crate::learn::{Outcome, Problem};
use crate::project::Examples;
use crate::rules::Output;

/// An outcome, with what it was learned from and where it goes.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    /// What was learned from.
    pub problem: &'a Problem<'a>,
    /// What was learned.
    pub outcome: &'a Outcome,
    /// The files that were found, of which only those that were left out are read here.
    pub found: &'a Examples,
    /// The rule files.
    pub outputs: &'a [Output],
}

impl Report<'_> {
    fn path(&self, example: usize) -> &PathBuf {
        &self.problem.examples[example].path
    }

    /// The path of an example from the folder that holds them all.
    fn short_path(&self, example: usize) -> String {
        let path = self.path(example);
        let holds_all = |folder: &&Path| self.problem.examples.iter().all(|other| other.path.starts_with(folder));
        let inside = path.ancestors().skip(1).find(holds_all).and_then(|folder| path.strip_prefix(folder).ok());
        inside.unwrap_or(path).display().to_string()
    }
}
