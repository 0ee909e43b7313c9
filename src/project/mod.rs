//! What a folder holds: metamodels, rules and labelled examples.

mod check;
mod examples;
mod label;
mod sources;
mod tally;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexSet;

pub(crate) use check::BATCH_FILES;
pub use check::{Event, Verdict};
pub use examples::{Background, Example, Examples};
pub use label::{Label, UNLABELLED};
pub use tally::{Count, Stats, Tally};
pub use walk::{File, files_under, metamodels_around};
pub(crate) use walk::{has_extension, is_expected_to_load};

use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::Metamodel;
use crate::locate::normalize;
use crate::ocl::Environment;
use crate::phrase::{counted, first_few, list};
use crate::rules::{self, Documents, RuleSet};
use crate::xmi::{Loaded, Loader};
use sources::Sources;

/// A message names no more files than this.
const MOST_NAMED: usize = 8;

/// What to open. The default is the current folder, with everything sought.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files and folders in which models are sought.
    pub paths: Vec<PathBuf>,
    /// The metamodel files to use, in place of a search. `ecore` names the built-in Ecore.
    pub metamodels: Vec<PathBuf>,
    /// The Complete OCL files to use, in place of a search.
    pub rules: Vec<PathBuf>,
    /// Further paths, whose models are valid whatever their names say.
    pub valid: Vec<PathBuf>,
    /// Further paths, whose models are invalid whatever their names say.
    pub invalid: Vec<PathBuf>,
    /// Whether having no path at all means no models, and not the current folder.
    pub needs_no_path: bool,
}

impl Request {
    /// Everything that is found under `path`.
    pub fn under(path: impl Into<PathBuf>) -> Request {
        Request { paths: vec![path.into()], ..Request::default() }
    }

    /// Each path, with the label that the request gives it.
    fn roots(&self) -> Vec<(&Path, Option<Label>)> {
        let groups = [(&self.paths, None), (&self.valid, Some(Label::Valid)), (&self.invalid, Some(Label::Invalid))];
        let roots = groups.into_iter().flat_map(|(paths, label)| paths.iter().map(move |path| (path.as_path(), label)));
        let roots: Vec<_> = roots.collect();
        if roots.is_empty() && !self.needs_no_path { vec![(Path::new("."), None)] } else { roots }
    }
}

/// Metamodels, their rules, and the model files that go with them.
///
/// Models are read when they are wanted: by [`check`](Project::check), [`examples`](Project::examples) or
/// [`load`](Project::load). A metamodel that no model names at its root may join then, with its rules.
pub struct Project {
    sources: Sources,
    documents: Documents,
    environment: Environment,
    rules: RuleSet,
    deadline: Option<Instant>,
}

impl Project {
    /// Finds the files, and reads the metamodels and the rules.
    ///
    /// It fails if a `--metamodel`, `--valid`, `--invalid` or the only path cannot be used. All else is in
    /// [`diagnostics`](Project::diagnostics).
    pub fn open(request: &Request) -> Result<Project> {
        let (mut sources, unsorted) = Sources::find(request)?;
        let documents = sources.load_documents();
        sources.sort_models(unsorted);
        let (environment, rules) = rules::read(sources.loader.metamodel().clone(), &documents);
        Ok(Project { sources, documents, environment, rules, deadline: None })
    }

    /// A project for which nothing is sought: the metamodels of `loader`, with these rule files and models. After the
    /// `deadline`, a rule gives [`check`](Project::check) no verdict.
    pub fn of(loader: Loader, rules: Vec<PathBuf>, models: Vec<File>, deadline: Option<Instant>) -> Project {
        let mut sources = Sources { loader, rules, models, ..Sources::default() };
        let documents = sources.load_documents();
        let (environment, rules) = rules::read(sources.loader.metamodel().clone(), &documents);
        Project { sources, documents, environment, rules, deadline }
    }

    /// Gives up the loader, with all that it has loaded.
    pub fn into_loader(self) -> Loader {
        self.sources.loader
    }

    /// All loaded packages.
    pub fn metamodel(&self) -> &Arc<Metamodel> {
        self.environment.metamodel()
    }

    /// The metamodel with its derived features and operations.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The embedded rules and those of the documents.
    pub fn rules(&self) -> &RuleSet {
        &self.rules
    }

    /// The Complete OCL documents that apply.
    pub fn documents(&self) -> &Documents {
        &self.documents
    }

    /// The files that are taken for models.
    pub fn files(&self) -> &[File] {
        &self.sources.models
    }

    /// The files of the loaded metamodels.
    pub fn metamodel_files(&self) -> Vec<&Path> {
        sources::files_of(self.metamodel())
    }

    /// The Complete OCL files that apply.
    pub fn rule_files(&self) -> Vec<&Path> {
        self.documents.paths().collect()
    }

    /// Whether the request names the built-in Ecore, so that metamodels are taken as models.
    pub fn is_of_ecore(&self) -> bool {
        self.sources.is_of_ecore
    }

    /// What is wrong with the files and the metamodels so far. What is wrong with the rules is in their set.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.sources.diagnostics
    }

    /// Reads models, in parallel. If they bring in more metamodels, models from an earlier call need a
    /// [`rebind`](crate::model::Model::rebind) before they meet the new rules.
    pub fn load(&mut self, files: &[File]) -> Vec<Result<Loaded>> {
        let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        let mut models = self.sources.loader.load_models(&paths);
        self.catch_up();
        for (file, loaded) in files.iter().zip(&mut models) {
            match loaded {
                Ok(loaded) => loaded.model.rebind(self.metamodel().clone()),
                Err(error) => name_victim(error, &file.path),
            }
        }
        models
    }

    /// Parses some of the project's documents, apart from the others.
    pub fn read_documents(&mut self, paths: &[&Path]) -> Documents {
        Documents::load(&mut self.sources.loader, paths)
    }

    /// Reads the rules again if more packages have arrived.
    fn catch_up(&mut self) {
        if self.sources.loader.metamodel().packages().len() > self.metamodel().packages().len() {
            self.documents = self.sources.load_documents();
            (self.environment, self.rules) = rules::read(self.sources.loader.metamodel().clone(), &self.documents);
        }
    }

    /// Makes sure that there is a metamodel. Where no model has asked for one, those of the enclosing project serve.
    pub fn require_metamodel(&mut self) -> Result<()> {
        if !self.has_metamodel() {
            self.sources.load_spare_metamodels();
            self.catch_up();
        }
        if self.has_metamodel() {
            return Ok(());
        }
        let help = "name the .ecore file with --metamodel FILE, or give a folder that holds both it and the models";
        Err(Diagnostic::error("found no usable metamodel").with_help(help))
    }

    fn has_metamodel(&self) -> bool {
        self.is_of_ecore() || !self.metamodel_files().is_empty()
    }

    /// Says which files are in use, and how many invariants they have.
    pub fn summary(&self) -> Diagnostic {
        let built_in = self.is_of_ecore().then_some(Path::new("the built-in Ecore"));
        let files = [built_in.into_iter().collect(), self.metamodel_files(), self.rule_files()];
        let named: Vec<_> = files.into_iter().flat_map(name_some).collect();
        let invariants = counted(self.rules.rules.len() + self.rules.broken.len(), "invariant");
        Diagnostic::note(format!("using {}, with {invariants}", list(&named, "and")))
    }
}

/// Makes an error in a file that the model at `path` needs name that model too.
fn name_victim(error: &mut Diagnostic, path: &Path) {
    if error.place.as_ref().is_none_or(|place| normalize(&place.path) != normalize(path)) {
        error.message += &format!(" (so {} cannot be read)", path.display());
    }
}

/// The error for a project in which no model was found.
fn no_models() -> Diagnostic {
    let help = "give the models, or a folder that holds them; hidden folders, bin/, target/ and what .gitignore names \
        are left out, and a metamodel is a model only with --metamodel ecore";
    Diagnostic::error("found no model").with_help(help)
}

/// The first few of `paths`, and the number of the others.
fn name_some<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Vec<String> {
    let paths: IndexSet<_> = paths.into_iter().collect();
    first_few(paths.iter().map(|path| path.display().to_string()), MOST_NAMED)
}
