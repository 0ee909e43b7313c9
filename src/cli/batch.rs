//! `wellform batch`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueHint;

use super::Status;
use super::args::Seed;
use super::terminal::{self, Progress};
use crate::batch::{Batch, Options, Record, Results, Shard, Stage};
use crate::diagnostic::{Diagnostic, Result};
use crate::report::batch::{Format, Report};

/// Load, check and learn over a whole repository of metamodels
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform batch repository                                   What loads, what fails, what can be learned
  wellform batch repository --out results                     Also write the learned rules; run it again to resume
  wellform batch repository --format html > report.html
  wellform batch repository --shard 2/8 --out results         One of eight parts
  wellform batch --merge results --format csv > census.csv    The report of all parts

Exit status: 0 done, 2 some file could not be used or some work is left undone.")]
pub struct Args {
    /// Folders and files in which to look for metamodels, rules and models
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write learned rules here, and the results so far, from which a killed run resumes
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// Work on the Ith of N parts, from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Take each PATH as results (JSONL, or an --out folder), and print their report
    #[arg(long, conflicts_with_all = ["out", "shard", "budget", "stop_after", "tolerate", "seed"])]
    merge: bool,
    /// The time for each metamodel, with its models
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    budget: Duration,
    /// The last thing to do for each metamodel
    #[arg(long, value_enum, value_name = "STAGE", default_value_t = Stage::Learn)]
    stop_after: Stage,
    /// Let up to N examples of each metamodel have the wrong label
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerate: usize,
    #[command(flatten)]
    seed: Seed,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("write a positive number, such as 60 or 0.5")
}

pub fn run(args: Args) -> Result<Status> {
    let mut report = Report::new(args.format, terminal::palette());
    let tell = |record: &Record| {
        terminal::print(|out| report.add(out, record))?;
        // With an output folder, the work is worth finishing even if nobody reads the report.
        Ok(if terminal::output_closed() && args.out.is_none() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    };
    let complaints = if args.merge { merge(&args, tell) } else { work(&args, tell) }?;
    terminal::print(|out| report.finish(out))?;
    terminal::complain(&complaints);
    let is_whole = report.totals().with_errors == 0 && !complaints.iter().any(Diagnostic::is_error);
    Ok(if is_whole { Status::Done } else { Status::Unusable })
}

fn merge(args: &Args, mut tell: impl FnMut(&Record) -> Result<ControlFlow<()>>) -> Result<Vec<Diagnostic>> {
    let results = Results::merge(&args.paths)?;
    for record in results.records() {
        if tell(&record?)?.is_break() {
            break;
        }
    }
    Ok(results.gaps().into_iter().collect())
}

fn work(args: &Args, tell: impl FnMut(&Record) -> Result<ControlFlow<()>>) -> Result<Vec<Diagnostic>> {
    let Args { budget, tolerate, seed: Seed { seed }, .. } = *args;
    let shard = args.shard.unwrap_or_default();
    let progress = Progress::new("Looking at the files");
    let batch = Batch::open(
        &args.paths,
        Options { out: args.out.clone(), shard, budget, last_stage: args.stop_after, seed, tolerate },
    )?;
    if batch.resumed() > 0 {
        terminal::say(format_args!("Resuming: {} of {} metamodels are done", batch.resumed(), batch.size()));
    }
    progress.stage("Metamodels", batch.size());
    progress.set(batch.resumed());
    // Every shard sees the files that belong to no metamodel, and one is enough to name them.
    let strays = if shard.index == 1 { batch.survey().diagnostics.clone() } else { Vec::new() };
    batch.run(|| progress.step(), tell)?;
    Ok(strays)
}
