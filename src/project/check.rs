//! Checking every model of a project.

use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{File, Label, Project, Tally};
use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::ClassId;
use crate::model::Model;
use crate::rules::RuleSet;
use crate::validate::{Checker, Findings, Title, Violation};
use crate::xmi::Loaded;

/// Models are read and checked so many at a time, so that memory does not grow with their number, and a model is still
/// in the processor's cache when it is checked.
pub(crate) const BATCH_FILES: usize = 64;
const BATCH_BYTES: u64 = 128 << 20;

/// What [`Project::check`] has to tell.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// Something about the project or a file. An error means that an input could not be used.
    Diagnostic(&'a Diagnostic),
    /// A model was checked.
    Checked(&'a Verdict<'a>),
    /// A model could not be read. The error has been told already.
    Unreadable(&'a File, &'a Diagnostic),
}

/// The result for one model.
pub struct Verdict<'a> {
    /// Its file.
    pub file: &'a File,
    /// Its objects.
    pub model: &'a Model,
    /// What was found.
    pub findings: &'a Findings,
    /// Whether every rule could run on it.
    pub is_complete: bool,
    pub(super) checker: &'a Checker,
}

impl<'a> Verdict<'a> {
    /// The violations with their reasons, in the order of the file. Each is worked out when it is asked for.
    pub fn violations(&self) -> impl Iterator<Item = Violation<'a>> + use<'a> {
        self.checker.explain(self.model, &self.findings.faults)
    }

    /// The rules that it breaks, each once.
    pub fn broken_rules(&self) -> impl Iterator<Item = &'a Title> + use<'a> {
        self.findings
            .faults
            .iter()
            .map(|fault| self.checker.title(fault))
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
    }

    /// Whether a violation was found.
    pub fn fails(&self) -> bool {
        !self.findings.faults.is_empty()
    }

    /// Whether the result goes against the file's label.
    pub fn is_surprise(&self) -> bool {
        self.fails() != (self.file.label == Label::Invalid)
    }
}

impl Project {
    /// Checks each model against the structure of its metamodel and against the rules. `tell` hears of each result, in
    /// the order of the files; an error from it ends the run.
    pub fn check(&mut self, tell: impl FnMut(Event) -> Result<()>) -> Result<Tally> {
        let mut run = Run { tell, told: FxHashSet::default(), tally: Tally::default() };
        let files = self.files().to_vec();
        let mut checker: Option<Checker> = None;
        for batch in batches(&files) {
            let start = Instant::now();
            let loaded = self.load(batch);
            run.tally.stats.load_seconds += start.elapsed().as_secs_f64();
            checker.take_if(|checker| checker.metamodel().packages().len() < self.metamodel().packages().len());
            run.introduce(self)?;
            let checker = checker.get_or_insert_with(|| run.checker(self));
            run.check(batch, &loaded, checker, self)?;
        }
        run.conclude(self)?;
        Ok(run.tally)
    }
}

fn batches(mut files: &[File]) -> impl Iterator<Item = &[File]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |file: &&File| {
            let has_room = bytes < BATCH_BYTES;
            bytes += file.bytes;
            has_room
        };
        let count = files.iter().take(BATCH_FILES).take_while(fits).count();
        files.split_off(..count).filter(|batch| !batch.is_empty())
    })
}

struct Run<F> {
    tell: F,
    /// Models that reach the same file have the same to say of it.
    told: FxHashSet<Diagnostic>,
    tally: Tally,
}

impl<F: FnMut(Event) -> Result<()>> Run<F> {
    fn say<'a>(&mut self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Result<()> {
        for diagnostic in diagnostics {
            if !self.told.contains(diagnostic) {
                self.told.insert(diagnostic.clone());
                self.tally.note(diagnostic);
                (self.tell)(Event::Diagnostic(diagnostic))?;
            }
        }
        Ok(())
    }

    fn introduce(&mut self, project: &Project) -> Result<()> {
        self.say(project.diagnostics().iter().chain(&project.rules.diagnostics))?;
        self.say(&project.has_metamodel().then(|| project.summary()))
    }

    fn checker(&mut self, project: &Project) -> Checker {
        let checker = Checker::new(&project.environment, &project.rules.rules).until(project.deadline);
        self.tally.expect(&checker, &project.rules);
        checker
    }

    fn check(&mut self, files: &[File], loaded: &[Result<Loaded>], checker: &Checker, project: &Project) -> Result<()> {
        let models: Vec<_> = loaded.iter().flatten().map(|loaded| &loaded.model).collect();
        let start = Instant::now();
        let mut findings: Vec<_> = models.par_iter().map(|model| checker.invariants(model)).collect();
        self.tally.stats.evaluate_seconds += start.elapsed().as_secs_f64();
        findings.par_iter_mut().zip(models).for_each(|(findings, model)| findings.add(checker.structure(model)));

        let (mut findings, blind_spots) = (findings.iter(), blind_spots(&project.rules));
        for (file, loaded) in files.iter().zip(loaded) {
            match loaded {
                Ok(Loaded { model, warnings }) => {
                    let findings = findings.next().expect("each model was checked");
                    self.say(warnings.iter().chain(&findings.errors))?;
                    let applies = |class: &Option<_>| class.is_none_or(|class| model.instances(class).next().is_some());
                    let is_complete = findings.errors.is_empty() && !blind_spots.iter().any(applies);
                    let verdict = Verdict { file, model, findings, is_complete, checker };
                    self.tally.add(&verdict);
                    (self.tell)(Event::Checked(&verdict))?;
                }
                Err(error) => {
                    self.say([error])?;
                    self.tally.unreadable += 1;
                    (self.tell)(Event::Unreadable(file, error))?;
                }
            }
        }
        Ok(())
    }

    fn conclude(&mut self, project: &mut Project) -> Result<()> {
        let complaint = match project.require_metamodel() {
            Err(error) => Some(error),
            Ok(()) if project.files().is_empty() => Some(super::no_models()),
            Ok(()) if project.rules.rules.is_empty() && project.rules.broken.is_empty() => Some(no_invariants()),
            Ok(()) => None,
        };
        self.introduce(project)?;
        self.say(&complaint)
    }
}

fn no_invariants() -> Diagnostic {
    Diagnostic::warning("there are no invariants, so only the structure of the models was checked")
        .with_help("name a Complete OCL file with --rules FILE, or get some with `wellform learn`")
}

/// For each error in the rules, the class whose instances it leaves undecided. `None` stands for every class.
fn blind_spots(rules: &RuleSet) -> Vec<Option<ClassId>> {
    let errors = rules.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let elsewhere = errors.filter(|&error| rules.broken.iter().all(|rule| rule.reason != *error));
    rules.broken.iter().map(|rule| rule.context).chain(elsewhere.map(|_| None)).collect()
}
