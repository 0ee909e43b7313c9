//! Arguments that several commands share. Add them with `#[command(flatten)]`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::terminal::{self, Progress};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Background, Examples, Project, Request};
use crate::rules::RuleSet;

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

/// `--budget`, for a command that seeks models.
#[derive(Clone, Copy, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct Budget {
    /// How many edits the search for one model may try
    #[arg(long, value_name = "STEPS", default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
}

impl Budget {
    /// The number of steps.
    pub fn steps(self) -> usize {
        self.budget as usize
    }
}

/// `--skip-broken-rules`, for a command whose result would be wrong without one of the rules.
#[derive(Clone, Copy, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct SkipBrokenRules {
    /// Go on as if the rules that cannot run were not there
    #[arg(long, help_heading = "Inputs")]
    skip_broken_rules: bool,
}

impl SkipBrokenRules {
    /// Tells what is wrong with the rules, and fails if some cannot run and may not be skipped.
    pub fn check(self, rules: &RuleSet) -> Result<()> {
        terminal::complain(&rules.diagnostics);
        if !self.skip_broken_rules && rules.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Diagnostic::error("some rules cannot run").with_help("mend them, or pass --skip-broken-rules"));
        }
        Ok(())
    }
}
