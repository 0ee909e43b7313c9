//! `wellform compare`.

use std::path::PathBuf;

use clap::ValueHint;

use super::Status;
use super::args::{self, Budget, Metamodels, Seed, SkipBrokenRules};
use super::outputs::Format;
use super::terminal::{self, Progress};
use crate::compare::{Comparer, Side};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Background, Request};
use crate::report::compare::Report;
use crate::rules::Form;
use crate::{atomic, xmi};

/// Say how two rule sets differ in meaning, with a model for each difference
///
/// Each rule is the same as one of the other set, stronger or weaker than one, or missing there. Exits with 1 if a model
/// is found that one set accepts and the other rejects.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform compare learned.ocl expected.ocl
  wellform compare old/shop.ecore model/shop.ecore --witnesses differences")]
pub struct Args {
    /// The first rules: an .ocl or an .ecore file
    #[arg(value_name = "A", value_hint = ValueHint::FilePath)]
    first: PathBuf,
    /// The second rules, which the scores take as the expected ones
    #[arg(value_name = "B", value_hint = ValueHint::FilePath)]
    second: PathBuf,
    #[command(flatten)]
    metamodels: Metamodels,
    /// Try the models here first, and take names and values from them (repeatable)
    #[arg(long, value_name = "PATH", help_heading = "Inputs")]
    examples: Vec<PathBuf>,
    /// Save each witness in this folder, which must be new or empty
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    witnesses: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    skip_broken_rules: SkipBrokenRules,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    seed: Seed,
}

pub fn run(args: Args) -> Result<Status> {
    args.witnesses.iter().try_for_each(|folder| super::generate::require_unused(folder))?;
    let (mut project, found) = args::examples(&args.request()?, Background::NotWanted)?;
    let (first, second) = (Side::read(&mut project, &args.first)?, Side::read(&mut project, &args.second)?);
    args.skip_broken_rules.check(&first.set).and(args.skip_broken_rules.check(&second.set))?;

    let progress = Progress::new("Comparing");
    let examples: Vec<_> = found.examples.iter().map(|example| &example.model).collect();
    let comparer =
        Comparer::with_budget(&second.environment, &second.set.rules, &examples, args.seed.seed, args.budget.steps());
    let comparison = comparer.compare(&first.environment, &first.set.rules);
    drop(progress);

    let report = Report { sides: [&first, &second], comparison: &comparison, folder: args.witnesses.as_deref() };
    report.witnesses().try_for_each(|(path, model)| atomic::write(&path, xmi::write_for(model, &path).as_bytes()))?;
    terminal::print(|out| match args.format {
        Format::Text => report.write_text(out, terminal::palette()),
        Format::Json => writeln!(out, "{:#}", report.json()),
    })?;
    Ok(if comparison.is_same() { Status::Done } else { Status::Found })
}

impl Args {
    /// The metamodel is the one that is named, else the first `.ecore` of the two, else what the documents import.
    fn request(&self) -> Result<Request> {
        let (paths, metamodels) = (self.examples.clone(), self.metamodels.files.clone());
        let mut request = Request { paths, metamodels, needs_no_path: true, ..Request::default() };
        for path in [&self.first, &self.second] {
            path.metadata().map_err(|cause| Diagnostic::io("read", path, &cause))?;
            match Form::of(path)? {
                Form::Document => request.rules.push(path.clone()),
                Form::Embedded if request.metamodels.is_empty() => request.metamodels.push(path.clone()),
                Form::Embedded => {}
            }
        }
        Ok(request)
    }
}
