//! `wellform dump`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::args::Metamodels;
use super::{Status, terminal};
use crate::diagnostic::Result;
use crate::project::metamodels_around;
use crate::xmi::{Dump, Loader};

/// Print the objects of models as JSON, as they were understood
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform dump model.xmi --metamodel library.ecore
  wellform dump library.ecore    A metamodel is a model of Ecore")]
pub struct Args {
    /// The model files
    #[arg(value_name = "MODEL", required = true, value_hint = ValueHint::FilePath)]
    models: Vec<PathBuf>,
    #[command(flatten)]
    metamodels: Metamodels,
}

pub fn run(args: Args) -> Result<Status> {
    let mut loader = Loader::new();
    let files: Vec<_> = args.metamodels.files.iter().filter(|file| *file != Path::new("ecore")).collect();
    loader.load_metamodels(&files).into_iter().collect::<Result<Vec<_>>>()?;
    if args.metamodels.files.is_empty() {
        loader.offer(&metamodels_around(&args.models)?);
    }
    let others: Vec<_> = args.models[1..].iter().map(PathBuf::as_path).collect();
    let dump = loader.dump(&args.models[0], &others)?;
    terminal::complain(loader.take_warnings().iter().chain(&dump.warnings));
    terminal::print(|out| write_json(out, &dump))?;
    Ok(Status::Done)
}

/// One object a line.
fn write_json(out: &mut dyn Write, dump: &Dump) -> io::Result<()> {
    out.write_all(b"{\"objects\":[")?;
    for (index, object) in dump.objects().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &object)?;
    }
    out.write_all(b"\n]}\n")
}
