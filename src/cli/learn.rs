//! `wellform learn`.

use super::Status;
use super::args::{Inputs, NoBackground, Seed};
use super::engine::Engines;
use super::outputs::{Format, Outputs};
use super::terminal::Progress;
use crate::diagnostic::Result;
use crate::learn::{Options, Problem, learn};

/// Learn invariants from a project's valid and invalid examples
///
/// An example is invalid if its name has the word `invalid`, or a folder on the way to it has `invalid`, `negative` or
/// `violating`. Rules that the project has already are taken as known, and only what they lack is learned.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    no_background: NoBackground,
    #[command(flatten)]
    outputs: Outputs,
    /// Learn in spite of up to N examples with the wrong label, and name them
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerate: usize,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    engines: Engines,
}

const EXAMPLES: &str = "\
Examples:
  wellform learn my-project                             Show the rules, and write no file
  wellform learn my-project --out rules.ocl             Save them as Complete OCL
  wellform learn . --out model/shop.ecore               Put them into the metamodel
  wellform learn . --invalid tests --report rules.html  Label a folder, and write a page for a domain expert";

pub fn run(args: Args) -> Result<Status> {
    args.outputs.check()?;
    args.engines.check()?;
    let (project, found) = args.inputs.examples(args.no_background.background())?;
    found.require_some()?;
    let taken_names = project.rules().names_of_theirs();
    let (environment, examples, background) = (project.environment(), &found.examples, &found.background);
    let problem = Problem { environment, examples, background, taken_names: &taken_names };
    let progress = Progress::new("Learning");
    let on_stage = |stage: &str| progress.say(format!("Learning: {stage}"));
    let options = Options {
        engine: args.engines.engine,
        parameters: Some(&args.engines.parameters),
        seed: args.seed.seed,
        tolerate: args.tolerate,
        on_stage: Some(&on_stage),
        ..Options::default()
    };
    let outcome = learn(&problem, &options)?;
    drop(progress);
    args.outputs.deliver(&problem, &outcome, &found)?;
    args.engines.report(&outcome, args.outputs.format == Format::Text)?;
    Ok(Status::Done)
}
