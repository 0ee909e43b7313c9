//! A task's folder, and one run on it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{ExampleSet, Plan, Record, Tally};
use crate::compare::Comparer;
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::learn::{self, Engine, Options, Problem};
use crate::model::Model;
use crate::ocl::Environment;
use crate::phrase::{counted, list};
use crate::project::{Example, File, Label, Project, Request};
use crate::rules::Rule;
use crate::validate::Checker;

/// A metamodel, examples to learn from and to score on, and the rules that should be found.
pub struct Task {
    /// The name of its folder or, if another task's has that name too, its path.
    pub name: String,
    /// What is odd about its files.
    pub warnings: Vec<Diagnostic>,
    environment: Environment,
    train: Vec<Example>,
    test: Vec<Example>,
    oracle: Vec<Rule>,
    /// A hash of the files' content.
    digest: u64,
}

impl Task {
    /// Reads the tasks. An experiment on part of its data would mislead, so any unusable file is an error.
    pub fn load_all(folders: &[PathBuf], plan: &Plan) -> Result<Vec<Task>> {
        let folders: indexmap::IndexSet<&PathBuf> = folders.iter().collect();
        let short = |folder: &Path| Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned());
        let names: Vec<_> = folders.iter().map(|folder| short(folder)).collect();
        let load = |(folder, name): (&PathBuf, &Option<String>)| {
            let name = name.clone().filter(|_| names.iter().filter(|&other| other == name).count() == 1);
            Task::load(folder, name.unwrap_or_else(|| folder.display().to_string()), plan)
        };
        folders.into_iter().zip(&names).map(load).collect()
    }

    fn load(folder: &Path, name: String, plan: &Plan) -> Result<Task> {
        let mut project = Project::open(&request(folder, plan)?)?;
        let [train, test] = [&plan.train, &plan.test].map(|set| choose(project.files(), folder, set));
        let mut files = train?;
        let train_size = files.len();
        files.extend(test?);
        let (loaded, mut warnings, mut train) = (project.load(&files), Vec::new(), Vec::new());
        for (file, loaded) in files.into_iter().zip(loaded) {
            let loaded = loaded?;
            warnings.extend(loaded.warnings);
            train.push(Example { path: file.path, label: file.label, model: loaded.model });
        }
        warnings.extend(project.diagnostics().iter().chain(&project.rules().diagnostics).cloned());
        if let Some(error) = warnings.iter().find(|diagnostic| diagnostic.is_error()) {
            return Err(error.clone());
        }
        let digest = digest(&project, &train, train_size);
        let (test, oracle) = (train.split_off(train_size), project.rules().rules.clone());
        Ok(Task { name, warnings, environment: project.environment().clone(), train, test, oracle, digest })
    }

    /// Says what was found.
    pub fn summary(&self) -> String {
        let count = |examples: &[Example], label| examples.iter().filter(|example| example.label == label).count();
        let set = |examples| format!("{} + {}", count(examples, Label::Valid), count(examples, Label::Invalid));
        let parts = [
            Some(format!("{} examples to learn from", set(&self.train))),
            (!self.test.is_empty()).then(|| format!("{} to score on", set(&self.test))),
            (!self.oracle.is_empty()).then(|| format!("{} to find", counted(self.oracle.len(), "rule"))),
        ];
        format!("{}: {}", self.name, list(&parts.into_iter().flatten().collect::<Vec<_>>(), "and"))
    }
}

fn request(folder: &Path, plan: &Plan) -> Result<Request> {
    let whole = Project::open(&Request::under(folder))?;
    let metamodels: Vec<PathBuf> = whole.metamodel_files().into_iter().map(Path::to_owned).collect();
    if metamodels.is_empty() {
        let is_cause = |place: &Place| *place.path == *folder || place.path.extension().is_some_and(|it| it == "ecore");
        let unreadable = whole.diagnostics().iter().find(|it| it.is_error() && it.place.as_ref().is_some_and(is_cause));
        let error = Diagnostic::error("this task has no .ecore file").at(Place::file(folder));
        let error = error.with_help("a task is a folder with a metamodel, train/valid and train/invalid");
        return Err(unreadable.cloned().unwrap_or(error));
    }
    let sets = [&plan.train, &plan.test].map(|set| folder.join(&set.folder));
    Ok(Request {
        paths: sets.into_iter().filter(|set| set.is_dir()).collect(),
        metamodels,
        rules: Some(folder.join("oracle.ocl")).into_iter().filter(|oracle| oracle.exists()).collect(),
        needs_no_path: true,
        ..Request::default()
    })
}

fn choose(files: &[File], task: &Path, set: &ExampleSet) -> Result<Vec<File>> {
    let (folder, mut chosen) = (task.join(&set.folder), Vec::new());
    if !set.is_required && !folder.exists() {
        return Ok(chosen);
    }
    for label in [Label::Valid, Label::Invalid] {
        let mut found: Vec<_> =
            files.iter().filter(|file| file.label == label && file.path.starts_with(&folder)).collect();
        if found.is_empty() {
            let help = "put them in valid/ and invalid/ there, or have `wellform generate` write them from an oracle";
            return Err(Diagnostic::error(format!("found no {label} example")).at(Place::file(folder)).with_help(help));
        }
        found.sort_by_key(|file| &file.path);
        chosen.extend(found.into_iter().take(set.limit.unwrap_or(usize::MAX)).cloned());
    }
    Ok(chosen)
}

fn digest(project: &Project, examples: &[Example], train_size: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    (train_size, examples.iter().map(|example| example.label).collect::<Vec<_>>()).hash(&mut hasher);
    let models = examples.iter().flat_map(|example| example.model.files()).map(|path| &**path);
    for path in project.metamodel_files().into_iter().chain(project.rule_files()).chain(models) {
        std::fs::read(path).ok().hash(&mut hasher);
    }
    hasher.finish()
}

/// A task under a plan, with what its runs share.
pub(super) struct Trial<'a> {
    pub(super) task: &'a Task,
    pub(super) setup: String,
    plan: &'a Plan,
    comparer: Option<Comparer<'a>>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(task: &'a Task, plan: &'a Plan) -> Trial<'a> {
        let mut hasher = DefaultHasher::new();
        (task.digest, format!("{:?}", plan.parameters), env!("CARGO_PKG_VERSION")).hash(&mut hasher);
        let models: Vec<&Model> = task.train.iter().chain(&task.test).map(|example| &example.model).collect();
        let comparer = (!task.oracle.is_empty()).then(|| Comparer::new(&task.environment, &task.oracle, &models, 1));
        Trial { task, setup: format!("{:016x}", hasher.finish()), plan, comparer }
    }

    pub(super) fn run(&self, engine: Engine, seed: u64) -> Result<Record> {
        let Task { name, environment, train, test, .. } = self.task;
        let problem = Problem { environment, examples: train, background: &[], taken_names: &[] };
        let options = Options { engine, seed, parameters: Some(&self.plan.parameters), ..Options::default() };
        let start = Instant::now();
        let outcome = learn::learn(&problem, &options)?;
        let microseconds = start.elapsed().as_micros() as u64;

        let rules: Vec<Rule> = outcome.rules.into_iter().map(|finding| finding.rule).collect();
        let checker = Checker::new(environment, &rules);
        let is_right = |example: &&Example| {
            let findings = checker.invariants(&example.model);
            findings.errors.is_empty() && findings.faults.is_empty() == (example.label == Label::Valid)
        };
        let tally =
            |examples: &[Example]| Tally { right: examples.iter().filter(is_right).count(), of: examples.len() };
        Ok(Record {
            task: name.clone(),
            engine,
            seed,
            setup: self.setup.clone(),
            train: tally(train),
            test: (!test.is_empty()).then(|| tally(test)),
            scores: self.comparer.as_ref().map(|comparer| comparer.scores(&rules)),
            rules: rules.iter().map(|rule| learn::one_line(environment, rule.context, &rule.body)).collect(),
            nodes: rules.iter().map(|rule| rule.body.node_count()).sum(),
            leaves: outcome.evolution.as_ref().map(|evolution| evolution.best.leaves),
            microseconds,
            history: outcome.evolution.map(|evolution| evolution.history).unwrap_or_default(),
        })
    }
}
