//! `wellform check`.

use clap::ValueEnum;

use super::Status;
use super::args::Inputs;
use super::terminal::{self, Progress};
use crate::diagnostic::Result;
use crate::project::{Event, Project, Tally};
use crate::report::check::{Json, Junit, Options, Report, Sarif, Text};

/// Check models against their metamodel and its OCL invariants
///
/// Finds the metamodels, rule files and models, then checks multiplicities, ids, embedded invariants and .ocl files.
/// Each violation is shown with the values that decided it.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform check                                            Check the project in this folder
  wellform check a.xmi --metamodel m.ecore --rules m.ocl    Check one model against given files
  wellform check --format sarif > wellform.sarif            Write the results for a code host
  wellform check tests --expect-labels                      Test the rules on valid and invalid examples

Exit status: 0 all models are valid, 1 there is a violation, 2 an input could not be used.")]
pub struct Args {
    /// The form of the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Take the models as tests of the rules: valid ones must pass, and invalid ones must fail
    #[arg(long)]
    expect_labels: bool,
    /// Also give the numbers of objects and evaluations, and their times
    #[arg(long)]
    stats: bool,
    /// In text, leave out the violations and give only the counts
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
}

pub fn run(args: Args) -> Result<Status> {
    let options = Options { expects_labels: args.expect_labels, has_stats: args.stats };
    let report: &mut dyn Report = match args.format {
        Format::Text => &mut Text::new(options, terminal::palette(), args.quiet),
        Format::Json => &mut Json::new(options),
        Format::Sarif => &mut Sarif::new(options),
        Format::Junit => &mut Junit::new(options),
    };
    terminal::print(|out| report.start(out))?;
    let tally = check(&args.inputs, report)?;
    terminal::print(|out| report.finish(out, &tally))?;
    let failures = if args.expect_labels { tally.surprises } else { tally.failed };
    Ok(match (tally.errors().count(), failures) {
        (0, 0) => Status::Done,
        (0, _) => Status::Found,
        _ => Status::Unusable,
    })
}

fn check(inputs: &Inputs, report: &mut dyn Report) -> Result<Tally> {
    let progress = Progress::new("Finding the models");
    let mut project = match Project::open(&inputs.request()) {
        Ok(project) => project,
        Err(error) => {
            terminal::complain([&error]);
            return Ok(Tally { diagnostics: vec![error], ..Tally::default() });
        }
    };
    progress.stage("Checking", project.files().len());
    project.check(|event| {
        match event {
            Event::Diagnostic(diagnostic) => terminal::complain([diagnostic]),
            Event::Unreadable(file, error) => {
                progress.step();
                report.unreadable(file, error);
            }
            Event::Checked(verdict) => {
                progress.step();
                // The check goes on with no reader, because its exit status still counts.
                if !terminal::output_closed() {
                    terminal::print(|out| report.checked(out, verdict))?;
                }
            }
        }
        Ok(())
    })
}
