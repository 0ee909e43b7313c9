//! `wellform check`.

use clap::ValueEnum;

use super::Status;
use super::args::Inputs;
use super::terminal::{self, Output, Progress};
use crate::diagnostic::Result;
use crate::project::{Event, Project, Tally};
use crate::report::check::{Json, Junit, Options, Report, Sarif, Text};

const LARGE_FILE_BYTES: u64 = 16 << 20;

/// Check models against their metamodel and its OCL invariants
///
/// Finds the metamodels, rule files and models, then checks multiplicities, ids, embedded invariants and .ocl files.
/// Each violation is shown with the values that decided it.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform check                                          Check the project in this folder
  wellform check a.xmi --metamodel m.ecore --rules m.ocl  Check one model against given files
  wellform check --format sarif > wellform.sarif          Write the results for a code host
  wellform check tests --expect-labels                    Test the rules on labelled examples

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
    let mut output = Output::default();
    let tally = check(&args.inputs, report, &mut output)?;
    output.add(|out| report.finish(out, &tally))?;
    output.flush()?;
    let failures = if args.expect_labels { tally.surprises } else { tally.failed };
    Ok(match (tally.errors().count(), failures) {
        (0, 0) => Status::Done,
        (0, _) => Status::Found,
        _ => Status::Unusable,
    })
}

fn check(inputs: &Inputs, report: &mut dyn Report, output: &mut Output) -> Result<Tally> {
    let progress = Progress::new("Finding the models");
    let mut project = match Project::open(&inputs.request()) {
        Ok(project) => project,
        Err(error) => {
            terminal::complain([&error]);
            return Ok(Tally { diagnostics: vec![error], ..Tally::default() });
        }
    };
    if project.files().iter().any(|file| file.bytes > LARGE_FILE_BYTES) {
        // The allocator would keep each outgrown arena for a second, which adds a quarter to the peak.
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    }
    progress.stage("Checking", project.files().len());
    // With a closed pipe the check goes on, because its exit status still counts.
    project.check(|event| match event {
        Event::Diagnostic(diagnostic) => output.flush().map(|()| terminal::complain([diagnostic])),
        Event::Unreadable(file, error) => {
            progress.step();
            report.unreadable(file, error);
            Ok(())
        }
        Event::Checked(verdict) => {
            progress.step();
            output.add(|out| report.checked(out, verdict))
        }
    })
}
