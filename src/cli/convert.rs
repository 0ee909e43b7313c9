//! `wellform convert`.

use std::path::PathBuf;

use clap::ValueHint;
use indexmap::IndexSet;

use super::args::Metamodels;
use super::{Status, outputs, terminal};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::PackageId;
use crate::locate::identity;
use crate::phrase;
use crate::project::{Project, Request};
use crate::report::files;
use crate::rules::{Copies, Delivery, Entry, Form, Provenance, Rule, packages_in};

/// Copy rules from an .ocl file into an .ecore, or out of one
///
/// FILE is left as it is. In the target, rules that you wrote or edited are kept, and earlier copies are brought up to
/// date. A target .ecore that is not there yet starts as a copy of the metamodel.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The .ocl or .ecore file that has the rules
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The .ecore or .ocl file to put them into (repeatable)
    #[arg(short, long, required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Vec<PathBuf>,
    #[command(flatten)]
    metamodels: Metamodels,
}

const EXAMPLES: &str = "\
Examples:
  wellform convert rules.ocl --out shop.ecore    Embed the rules in the metamodel
  wellform convert shop.ecore --out rules.ocl    Write the embedded rules as Complete OCL";

pub fn run(args: Args) -> Result<Status> {
    args.out.iter().try_for_each(|out| match identity(out) == identity(&args.file) {
        true => Err(Diagnostic::error("the rules are in this file already").at(Place::file(out))),
        false => Form::of(out).map(drop),
    })?;
    let (copies, packages) = read(&args)?;
    let errors = copies.rules.iter().filter_map(|rule| rule.as_ref().err());
    let complaints: IndexSet<_> = copies.diagnostics.iter().chain(errors).collect();
    terminal::complain(complaints.iter().copied());
    if complaints.iter().any(|complaint| complaint.is_error()) {
        return Err(Diagnostic::error("nothing was written, since not every rule can be copied"));
    }
    let (environment, rules) = (&copies.environment, copies.rules.iter().flatten());
    let entry = |rule: &Rule| Entry {
        class: rule.context,
        name: rule.name.clone().unwrap_or_else(|| phrase::name(environment, rule.context, &rule.body)),
        text: rule.text.clone().unwrap_or_default(),
        sentence: phrase::sentence(environment, rule.context, &rule.body),
        provenance: if rule.is_ours { Provenance::Learned } else { Provenance::Copied },
    };
    let entries: Vec<_> = rules.clone().map(entry).collect();
    let contexts = entries.iter().map(|entry| environment.metamodel()[entry.class].package);
    let no_metamodel = || Diagnostic::error("this file has neither a metamodel nor rules").at(Place::file(&args.file));
    let home = packages.into_iter().chain(contexts).next().ok_or_else(no_metamodel)?;
    let replaces_learned = rules.into_iter().any(|rule| rule.is_ours);
    let outputs = Delivery { environment, home, entries: &entries, replaces_learned }.prepare(&args.out)?;
    if entries.is_empty() {
        terminal::complain([&Diagnostic::warning("this file has no rules").at(Place::file(&args.file))]);
    }
    outputs::save(&outputs)?;
    terminal::print(|out| outputs.iter().try_for_each(|output| writeln!(out, "{}", files::summary(output))))?;
    Ok(Status::Done)
}

/// The rules of the file, and the packages that it declares or imports.
fn read(Args { file, metamodels, .. }: &Args) -> Result<(Copies, Vec<PackageId>)> {
    let mut request = Request { metamodels: metamodels.files.clone(), ..Request::under(file) };
    let form = Form::of(file)?;
    match form {
        Form::Document => request.rules.push(file.clone()),
        Form::Embedded => request.metamodels.push(file.clone()),
    }
    let mut project = Project::open(&request)?;
    let has_metamodel = project.require_metamodel();
    terminal::complain(project.diagnostics());
    let metamodel = project.metamodel().clone();
    if form == Form::Embedded {
        let packages = packages_in(&metamodel, file);
        return Ok((Copies::of_packages(metamodel, &packages), packages));
    }
    let copies = Copies::of_documents(metamodel, project.documents());
    // A document's own errors say more than that there is no metamodel.
    has_metamodel
        .or_else(|error| if copies.diagnostics.iter().any(Diagnostic::is_error) { Ok(()) } else { Err(error) })?;
    Ok((copies, project.documents().packages_of(file)))
}
