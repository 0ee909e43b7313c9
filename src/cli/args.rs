//! Arguments that several commands share. Add them with `#[command(flatten)]`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::terminal::{self, Progress};
use crate::diagnostic::Result;
use crate::project::{Background, Examples, Project, Request};

/// Where to find models, metamodels and rules.
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct Inputs {
    /// Files and folders in which to look for models [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The metamodels.
    #[command(flatten)]
    pub metamodels: Metamodels,
    /// Use this Complete OCL file, and seek no others (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Inputs")]
    pub rules: Vec<PathBuf>,
    /// Take the models here as valid, whatever their names say (repeatable)
    #[arg(long, value_name = "PATH", help_heading = "Inputs")]
    pub valid: Vec<PathBuf>,
    /// Take the models here as invalid, whatever their names say (repeatable)
    #[arg(long, value_name = "PATH", help_heading = "Inputs")]
    pub invalid: Vec<PathBuf>,
}

impl Inputs {
    /// What to open.
    pub fn request(&self) -> Request {
        let Inputs { paths, metamodels, rules, valid, invalid } = self.clone();
        Request { paths, metamodels: metamodels.files, rules, valid, invalid, needs_no_path: false }
    }

    /// As [`examples`].
    pub fn examples(&self, background: Background) -> Result<(Project, Examples)> {
        examples(&self.request(), background)
    }
}

/// Opens a project, reads its examples, and tells the user which files it uses and what is wrong with them.
pub fn examples(request: &Request, background: Background) -> Result<(Project, Examples)> {
    let _progress = Progress::new("Reading the examples");
    let mut project = Project::open(request)?;
    let examples = project.examples(background, |diagnostic| terminal::complain([diagnostic]))?;
    Ok((project, examples))
}

/// `--no-background`, for a command that learns.
#[derive(Clone, Copy, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct NoBackground {
    /// Ignore all existing rules
    #[arg(long, help_heading = "Inputs")]
    no_background: bool,
}

impl NoBackground {
    /// Which rules count as known.
    pub fn background(self) -> Background {
        if self.no_background { Background::Ignored } else { Background::Existing }
    }
}

/// `--metamodel`, for a command that takes no other inputs.
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct Metamodels {
    /// Use this .ecore file, and seek no others; `ecore` is the built-in Ecore (repeatable)
    #[arg(id = "metamodel", long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Inputs")]
    pub files: Vec<PathBuf>,
}

/// `--seed`, for a command that draws random numbers.
#[derive(Clone, Copy, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct Seed {
    /// The seed of the random numbers; the same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}
