//! `wellform completions`.

use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use super::{Cli, Status, terminal};
use crate::diagnostic::Result;

/// Print the script that completes wellform's arguments in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform completions bash > ~/.local/share/bash-completion/completions/wellform
  wellform completions fish > ~/.config/fish/completions/wellform.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args) -> Result<Status> {
    let mut command = Cli::command().bin_name("wellform");
    command.build();
    terminal::print(|out| args.shell.try_generate(&command, out))?;
    Ok(Status::Done)
}
