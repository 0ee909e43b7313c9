//! `wellform eval`.

use std::path::{Path, PathBuf};

use clap::{ValueEnum, ValueHint};

use super::args::Metamodels;
use super::{Status, terminal};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::model::{FileId, Model, ObjectId};
use crate::ocl::{Evaluator, Expr, Source, Type};
use crate::project::{Project, Request};
use crate::validate::describe;
use crate::xmi::{self, Fragments};

/// Evaluate one OCL expression on a model
///
/// The expression may use the derived features and operations of the metamodel, and the definitions in .ocl files.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  wellform eval 'books->select(pages > 300).title' library.xmi
  wellform eval 'authors.name' library.xmi --self //@books.0
  wellform eval 'Book.allInstances()->size()' library.xmi --metamodel library.ecore --format json
  wellform eval 'eClassifiers.name' library.ecore --metamodel ecore

Exit status: 0 there is a value, which may be `invalid`; 2 the expression or an input could not be used.")]
pub struct Args {
    /// The expression
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,
    /// The model file
    #[arg(value_hint = ValueHint::FilePath)]
    model: PathBuf,
    /// The object that `self` means, by its id or its URI fragment [default: the root]
    #[arg(long = "self", value_name = "FRAGMENT")]
    object: Option<String>,
    /// The form of the value
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    metamodels: Metamodels,
    /// Use the definitions in this Complete OCL file, and seek no others (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Inputs")]
    rules: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: Args) -> Result<Status> {
    if !args.model.is_file() {
        let error = Diagnostic::error("this is no file").at(Place::file(&args.model));
        return Err(if Path::new(&args.expression).is_file() {
            error.with_help("the expression comes before the model")
        } else {
            error
        });
    }
    let request = Request { metamodels: args.metamodels.files, rules: args.rules, ..Request::under(&args.model) };
    let mut project = Project::open(&request)?;
    let files = project.files().to_vec();
    let loaded = project.load(&files).pop();
    terminal::complain(project.diagnostics());
    let no_model = || Diagnostic::error("this is no model file").at(Place::file(&args.model));
    let loaded = loaded.ok_or_else(|| no_model().with_help("to query a metamodel, add `--metamodel ecore`"))??;
    terminal::complain(&loaded.warnings);

    let (model, metamodel) = (&loaded.model, project.metamodel());
    let object = find_self(model, args.object.as_deref())?;
    let expr = check(&project, &Type::Class(model.class_of(object)), &args.expression)?;
    let value = Evaluator::new(model).evaluate(&project.environment().compile(&expr), object);
    let value = value.map_err(|limit| Diagnostic::error(format!("cannot evaluate this expression: {limit}")))?;

    let fragments = Fragments::new(model);
    let fragment = |object| match model.file_of(object) {
        FileId::OWN => fragments.of(object),
        file => format!("{}#{}", model.files()[file.index()].display(), fragments.of(object)),
    };
    terminal::print(|out| match args.format {
        Format::Text => writeln!(
            out,
            "{}",
            value.display(metamodel, &|object| format!("{} ({})", describe(model, object), fragment(object)))
        ),
        Format::Json => writeln!(out, "{}", value.to_json(metamodel, &fragment)),
    })?;
    Ok(Status::Done)
}

fn find_self(model: &Model, fragment: Option<&str>) -> Result<ObjectId> {
    let found = match fragment {
        Some(fragment) => xmi::find(model, fragment.trim_start_matches('#')).ok_or_else(|| {
            Diagnostic::error(format!("there is no object `{fragment}`"))
                .with_help("give an id, or a path such as `//@books.0`")
        }),
        None => model.roots(FileId::OWN).next().ok_or_else(|| Diagnostic::error("this model has no object")),
    };
    found.map_err(|error| error.at(Place::file(model.path())))
}

fn check(project: &Project, context: &Type, text: &str) -> Result<Expr> {
    let (environment, mut warnings) = (project.environment(), Vec::new());
    let checked = environment.check(context, &Source::file("<expression>", text), &mut warnings);
    let knowable = checked.and_then(|expr| match environment.reads(&expr).unknown {
        Some(why) => Err(Diagnostic::error(format!("this expression is not evaluable: {why}"))),
        None => Ok(expr),
    });
    // A fault among the definitions matters here only as the likely cause of a failure.
    let rules = project.rules();
    let is_of_definitions = |diagnostic: &&Diagnostic| {
        diagnostic.is_error() && !rules.broken.iter().any(|rule| rule.reason == **diagnostic)
    };
    if knowable.is_err() {
        terminal::complain(environment.warnings().iter().chain(rules.diagnostics.iter().filter(is_of_definitions)));
    }
    terminal::complain(&warnings);
    knowable
}
