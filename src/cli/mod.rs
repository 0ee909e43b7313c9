//! The command line. Each command has a file: arguments in, library call, result out.

pub mod args;
mod ask;
mod batch;
mod check;
mod compare;
mod completions;
mod convert;
mod dump;
mod engine;
mod eval;
mod experiment;
mod generate;
mod learn;
mod manual;
pub mod outputs;
pub mod terminal;

use std::num::NonZero;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::{Diagnostic, Result};
use crate::ocl::STACK_BYTES;

/// Learns OCL invariants for Ecore metamodels from example models, and checks models against them
#[derive(Debug, Parser)]
#[command(name = "wellform", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZero<u16>>,
}

const EXAMPLES: &str = "\
Examples:
  wellform learn my-project --out rules.ocl    Learn rules from the models in a project
  wellform check my-project                    Check the models against the project's rules

Exit status: 0 done, 1 a violation or a difference was found, 2 an input could not be used.";

#[derive(Debug, Subcommand)]
enum Command {
    Learn(learn::Args),
    Batch(batch::Args),
    Dump(dump::Args),
    Check(check::Args),
    Convert(convert::Args),
    Eval(eval::Args),
    Ask(ask::Args),
    Generate(generate::Args),
    Compare(compare::Args),
    Experiment(experiment::Args),
    Completions(completions::Args),
    Manual(manual::Args),
}

impl Command {
    fn run(self) -> Result<Status> {
        match self {
            Command::Batch(args) => batch::run(args),
            Command::Dump(args) => dump::run(args),
            Command::Check(args) => check::run(args),
            Command::Learn(args) => learn::run(args),
            Command::Convert(args) => convert::run(args),
            Command::Eval(args) => eval::run(args),
            Command::Ask(args) => ask::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Experiment(args) => experiment::run(args),
            Command::Completions(args) => completions::run(args),
            Command::Manual(args) => manual::run(args),
        }
    }
}

/// How a command ended. The greater of two outranks the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The job is done, and nothing is wrong.
    Done = 0,
    /// A violation or a difference was found.
    Found = 1,
    /// An input could not be used.
    Unusable = 2,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let status = run(Cli::parse()).unwrap_or_else(|error| {
        terminal::complain([&error]);
        Status::Unusable
    });
    ExitCode::from(status as u8)
}

fn run(cli: Cli) -> Result<Status> {
    let threads = cli.threads.map_or(0, |threads| threads.get().into());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|cause| Diagnostic::error(format!("cannot start threads: {cause}")))?;
    pool.install(|| cli.command.run())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn arguments_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
