//! `wellform generate`.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use rayon::prelude::*;

use super::Status;
use super::args::{self, Budget, Inputs, Seed, SkipBrokenRules};
use super::terminal::{self, Progress};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::generate::{Finder, Order, Samples, samples};
use crate::model::Model;
use crate::project::{Background, Request, UNLABELLED};
use crate::report::generate::{Report, VIOLATIONS, file_name};
use crate::{atomic, xmi};

/// Write valid and invalid examples of a metamodel and its rules
///
/// The valid models vary and cover the metamodel. Each invalid one is a near miss that breaks one rule, where that is
/// possible. With no rules, the models are written unlabelled, to be sorted. Models under PATH lend their names and
/// values.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform generate my-project --out generated
  wellform generate --metamodel shop.ecore --rules shop.ocl --count 60 --out generated")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The folder to write valid/, invalid/ and violations.tsv into
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// How many valid models, and how many invalid ones
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The mean number of objects in a model
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..=5000))]
    size: u32,
    #[command(flatten)]
    skip_broken_rules: SkipBrokenRules,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    seed: Seed,
}

pub fn run(args: Args) -> Result<Status> {
    ["valid", "invalid", UNLABELLED, VIOLATIONS].iter().try_for_each(|name| require_unused(&args.out.join(name)))?;
    let request = Request { needs_no_path: !args.inputs.metamodels.files.is_empty(), ..args.inputs.request() };
    let (project, found) = args::examples(&request, Background::NotWanted)?;
    let (environment, rules) = (project.environment(), project.rules());
    args.skip_broken_rules.check(rules)?;

    let examples: Vec<_> = found.examples.iter().map(|example| &example.model).collect();
    let finder = Finder::for_plain_emf(environment, &examples, &rules.rules);
    let count = args.count as usize;
    let progress = Progress::new("Generating");
    progress.stage("Generating", if rules.rules.is_empty() { count } else { 2 * count });
    let (size, steps, seed) = (args.size as usize, args.budget.steps(), args.seed.seed);
    let samples = samples(
        environment,
        &finder,
        &rules.rules,
        Order { count, size, steps, seed, examples: &examples, on_model: &|| progress.step() },
    );
    drop(progress);

    let report = Report { finder: &finder, rules: &rules.rules, samples: &samples, count, folder: &args.out };
    if samples.valid.is_empty() {
        return Err(report.failure());
    }
    save(&report, &samples)?;
    terminal::print(|out| report.write_text(out, terminal::palette()))?;
    Ok(Status::Done)
}

/// Fails unless `path` is free or an empty folder: old models would pass for new ones, and a user's own must stay.
pub(super) fn require_unused(path: &Path) -> Result<()> {
    if path.read_dir().map_or(path.exists(), |mut entries| entries.next().is_some()) {
        let error = Diagnostic::error("this is in use, and nothing is written over it").at(Place::file(path));
        return Err(error.with_help("name another folder, or remove the old models"));
    }
    Ok(())
}

fn save(report: &Report, samples: &Samples) -> Result<()> {
    let save_all = |folder: &str, models: Vec<&Model>| {
        models.par_iter().enumerate().try_for_each(|(index, model)| {
            let path = report.folder.join(folder).join(file_name(index, report.count));
            atomic::write(&path, xmi::write_for(model, &path).as_bytes())
        })
    };
    if report.rules.is_empty() {
        return save_all(UNLABELLED, samples.valid.iter().collect());
    }
    save_all("valid", samples.valid.iter().collect())?;
    save_all("invalid", samples.invalid.iter().map(|miss| &miss.model).collect())?;
    atomic::write(&report.folder.join(VIOLATIONS), report.violations().as_bytes())
}
