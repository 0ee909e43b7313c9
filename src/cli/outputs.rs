//! Where learned rules go: into files, into a report, and to the terminal.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use super::terminal;
use crate::atomic;
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::learn::{Outcome, Problem};
use crate::project::Examples;
use crate::report::html;
use crate::report::learn::Report;
use crate::rules::{Form, Output};

/// `--out`, `--report` and `--format`, for a command that learns.
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct Outputs {
    /// Write the rules to this .ocl or .ecore file, keeping those that you wrote or edited there (repeatable)
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Outputs")]
    pub out: Vec<PathBuf>,
    /// Write a page that shows the rules to someone who reads no OCL
    #[arg(long, value_name = "FILE.html", value_hint = ValueHint::FilePath, help_heading = "Outputs")]
    pub report: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text, help_heading = "Outputs")]
    pub format: Format,
}

/// How a result is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[allow(missing_docs)]
pub enum Format {
    Text,
    Json,
}

impl Outputs {
    /// Fails if the names of the files already show that they cannot be written. Call it before long work.
    pub fn check(&self) -> Result<()> {
        self.out.iter().try_for_each(|path| Form::of(path).map(drop))?;
        self.report.iter().try_for_each(|path| check_page(path))
    }

    /// Writes the files, all or none as far as can be known beforehand, and prints the outcome.
    pub fn deliver(&self, problem: &Problem, outcome: &Outcome, found: &Examples) -> Result<()> {
        let outputs = outcome.prepare(problem, &self.out)?;
        let report = Report { problem, outcome, found, outputs: &outputs };
        let page = self.report.as_ref().map(|path| (path, report.page()));
        save(&outputs)?;
        page.iter().try_for_each(|(path, page)| atomic::write(path, page.as_bytes()))?;
        terminal::print(|out| match self.format {
            Format::Json => writeln!(out, "{:#}", report.json()),
            Format::Text => {
                report.write_text(out, terminal::palette())?;
                page.iter().try_for_each(|(path, _)| writeln!(out, "Wrote {}.", path.display()))
            }
        })
    }
}

/// Writes rule files, and tells the user what there is to know about them.
pub fn save(outputs: &[Output]) -> Result<()> {
    outputs.iter().try_for_each(|output| output.save().map(|()| terminal::complain(&output.notices)))
}

/// Fails unless a page can be written to `path` with no loss: any file there must be an earlier page of ours.
pub fn check_page(path: &Path) -> Result<()> {
    let refusal = |message: &str| Diagnostic::error(message).at(Place::file(path));
    if !path
        .extension()
        .is_some_and(|extension| ["html", "htm"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
    {
        return Err(refusal("a report's name must end in .html"));
    }
    atomic::check(path)?;
    match std::fs::read(path) {
        Ok(old) if !old.is_empty() && !html::is_ours(&old) => {
            Err(refusal("this file is no report of wellform's, so it is left alone").with_help("name another file"))
        }
        _ => Ok(()),
    }
}
