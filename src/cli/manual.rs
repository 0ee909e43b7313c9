//! `wellform manual`.

use std::path::PathBuf;

use clap::{CommandFactory, ValueHint};

use super::{Cli, Status, terminal};
use crate::diagnostic::{Diagnostic, Result};

/// Write the manual pages, one for each command
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform manual --out ~/.local/share/man/man1 && man wellform-learn")]
pub struct Args {
    /// The folder for the pages
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<Status> {
    std::fs::create_dir_all(&args.out)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &args.out))
        .map_err(|cause| Diagnostic::io("write", &args.out, &cause))?;
    terminal::say(format_args!("Wrote the manual pages to {}", args.out.display()));
    Ok(Status::Done)
}
