//! All that is done for one metamodel.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

use indexmap::IndexSet;

use super::constraints::Constraints;
use super::record::name;
use super::{Learned, LearnedRule, ModelVerdict, Options, Problem, Record, Stage, Status, Survey, Verdict};
use crate::diagnostic::{Diagnostic, Place, Result, Severity};
use crate::ecore::{ClassId, Metamodel, vocabulary};
use crate::learn::{self, Finding};

use crate::ocl::{Evaluator, Limit};
use crate::project::{BATCH_FILES, Background, Event, File, Project};
use crate::xmi::{Loader, Source};

/// The record of the metamodel with this number. Nothing that goes wrong here touches another.
pub(super) fn run(survey: &Survey, number: usize, constraints: &LazyLock<Constraints>, options: &Options) -> Record {
    let path = &survey.metamodels()[number - 1];
    let record = Record { metamodel: name(path), number, of: survey.metamodels().len(), ..Record::default() };
    let deadline = Instant::now().checked_add(options.budget);
    let mut job = Job { survey, options, path, deadline, record, problems: IndexSet::new() };
    let crash = |_| Err(Diagnostic::error("wellform failed on this metamodel; please report it as a bug"));
    if let Err(error) = catch_unwind(AssertUnwindSafe(|| job.work(constraints))).unwrap_or_else(crash) {
        let error = if error.place.is_some() { error } else { error.at(Place::file(path)) };
        if !job.record.timed_out {
            job.problems.insert(Problem::from(&error));
        }
    }
    Record { problems: job.problems.into_iter().collect(), ..job.record }
}

struct Job<'j> {
    survey: &'j Survey,
    options: &'j Options,
    path: &'j Path,
    deadline: Option<Instant>,
    record: Record,
    problems: IndexSet<Problem>,
}

impl Job<'_> {
    fn work(&mut self, constraints: &LazyLock<Constraints>) -> Result<()> {
        let models = self.survey.models_of(self.path);
        let undecided = |file: &File| ModelVerdict {
            path: name(&file.path),
            label: file.label,
            verdict: Verdict::Undecided,
            violations: 0,
            breaks: Vec::new(),
        };
        self.record.models = models.iter().map(undecided).collect();
        let mut loader = self.survey.loader.clone();
        loader.load_metamodel(self.path)?;
        self.record.status = Status::Ok;
        let source = loader.source(self.path).expect("it has just been loaded");
        self.take_census(source, loader.metamodel());
        if self.options.last_stage == Stage::Load {
            loader.take_warnings().iter().for_each(|warning| self.note(warning));
            return Ok(());
        }
        self.run_constraints(source, constraints);
        let mut project = self.check(loader, models)?;
        if self.options.last_stage == Stage::Learn && self.record.count(Verdict::Unreadable) < models.len() {
            self.learn(&mut project)?;
        }
        Ok(())
    }

    /// Ends the job if its time is up.
    fn watch_time(&mut self) -> Result<()> {
        self.record.timed_out |= self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if self.record.timed_out { Err(Diagnostic::error("out of time")) } else { Ok(()) }
    }

    fn note(&mut self, diagnostic: &Diagnostic) {
        if diagnostic.severity > Severity::Note {
            self.problems.insert(diagnostic.into());
        }
    }

    fn take_census(&mut self, source: Source, meta: &Metamodel) {
        let (ecore, record, count) = (vocabulary(), &mut self.record, |class| source.instances(class).count());
        (record.packages, record.classes) = (count(ecore.e_package), count(ecore.e_class));
        (record.attributes, record.references) = (count(ecore.e_attribute), count(ecore.e_reference));
        (record.enums, record.operations) = (count(ecore.e_enum), count(ecore.e_operation));
        record.data_types = count(ecore.e_data_type) - record.enums;
        let packages = meta.packages().map(|id| &meta[id]).filter(|package| is_in(&package.place, self.path));
        record.namespaces = packages.map(|package| package.ns_uri.clone()).filter(|uri| !uri.is_empty()).collect();
    }

    fn run_constraints(&mut self, source: Source, constraints: &Constraints) {
        let evaluator = self.deadline.into_iter().fold(Evaluator::new(source.model), Evaluator::with_deadline);
        match constraints.breaches(&source, &evaluator) {
            Ok(breaches) => self.record.constraints = breaches,
            Err(Limit::Time) => self.record.timed_out = true,
            Err(limit) => self.note(
                &Diagnostic::error(format!("cannot check EMF's constraints: {limit}")).at(Place::file(self.path)),
            ),
        }
    }

    /// The rule files of every metamodel that is loaded.
    fn rule_files(&self, metamodel: &Metamodel) -> Vec<PathBuf> {
        let files =
            metamodel.packages().filter_map(|package| metamodel[package].place.as_ref()).map(|place| &*place.path);
        let rules = files.collect::<IndexSet<_>>().into_iter().flat_map(|file| self.survey.rules_of(file)).cloned();
        rules.collect::<IndexSet<_>>().into_iter().collect()
    }

    fn check(&mut self, loader: Loader, models: &[File]) -> Result<Project> {
        let mut rules = self.rule_files(loader.metamodel());
        let mut project = Project::of(loader, rules.clone(), models.to_vec(), self.deadline);
        loop {
            self.count_rules(&project);
            self.watch_time()?;
            if !models.is_empty() {
                self.check_models(&mut project)?;
            }
            // A model may have brought in a metamodel that has rules of its own.
            let all_rules = self.rule_files(project.metamodel());
            if all_rules == rules {
                return Ok(project);
            }
            rules = all_rules;
            project = Project::of(project.into_loader(), rules.clone(), models.to_vec(), self.deadline);
        }
    }

    /// Counts the rules on this file's classes, so that no rule counts in two records.
    fn count_rules(&mut self, project: &Project) {
        let (meta, set, record) = (project.metamodel(), project.rules(), &mut self.record);
        let is_ours = |class: ClassId| meta[class].place.is_none() || is_in(&meta[class].place, self.path);
        record.rule_files = project.rule_files().into_iter().map(name).collect();
        record.rules = set.rules.iter().filter(|rule| is_ours(rule.context)).count();
        record.broken_rules = set.broken.iter().filter(|rule| rule.context.is_none_or(is_ours)).count();
        record.skipped_rules =
            set.skipped.iter().filter(|warning| is_in(&warning.place, self.path)).map(Problem::from).collect();
        let others = set.diagnostics.iter().filter(|diagnostic| !set.skipped.contains(diagnostic));
        project.diagnostics().iter().chain(others).for_each(|diagnostic| self.note(diagnostic));
    }

    fn check_models(&mut self, project: &mut Project) -> Result<()> {
        let (mut next, mut said) = (0, Vec::new());
        let checked = project.check(|event| {
            let (verdict, violations, breaks) = match event {
                Event::Diagnostic(diagnostic) => {
                    said.push(diagnostic.clone());
                    return Ok(());
                }
                Event::Unreadable(..) => (Verdict::Unreadable, 0, Vec::new()),
                Event::Checked(found) => {
                    let verdict = if found.is_complete { Verdict::Passed } else { Verdict::Undecided };
                    let breaks = found.broken_rules().map(|title| title.id.clone()).collect();
                    (if found.fails() { Verdict::Failed } else { verdict }, found.findings.faults.len(), breaks)
                }
            };
            let model = &mut self.record.models[next];
            (model.verdict, model.violations, model.breaks, next) = (verdict, violations, breaks, next + 1);
            // What was read with this model has been checked already, so only the end of a round is worth a look.
            if verdict == Verdict::Undecided || next % BATCH_FILES == 0 { self.watch_time() } else { Ok(()) }
        });
        let set = project.rules();
        // A complaint without a place is advice on the command line of `check`.
        let told = said.iter().filter(|diagnostic| diagnostic.place.is_some() && !set.skipped.contains(diagnostic));
        told.for_each(|diagnostic| self.note(diagnostic));
        checked.map(drop)
    }

    fn learn(&mut self, project: &mut Project) -> Result<()> {
        self.watch_time()?;
        let found = project.examples(Background::Existing, |_| {})?;
        if found.examples.is_empty() {
            return Ok(());
        }
        let (environment, taken_names) = (project.environment(), project.rules().names_of_theirs());
        let problem = learn::Problem {
            environment,
            examples: &found.examples,
            background: &found.background,
            taken_names: &taken_names,
        };
        let Options { seed, tolerate, .. } = *self.options;
        let outcome = learn::learn(
            &problem,
            &learn::Options { seed, tolerate, deadline: self.deadline, ..learn::Options::default() },
        )?;
        // What a search that was cut short has found is still checked against every example, so it is kept.
        let _ = self.watch_time();
        let rule = |finding: &Finding| LearnedRule {
            name: finding.name().into(),
            context: environment.metamodel()[finding.rule.context].name.clone(),
            ocl: finding.ocl().into(),
            sentence: finding.sentence.clone(),
            confidence: finding.confidence.map(|chance| (chance * 100.0) as u8),
        };
        self.record.learned = Some(Learned {
            rules: outcome.rules.iter().map(rule).collect(),
            candidates: outcome.candidates.len(),
            unexplained: outcome.unexplained.iter().map(|&example| name(&found.examples[example].path)).collect(),
            file: None,
        });
        self.save(&problem, &outcome)
    }

    /// Writes the learned rules under the output folder, where the metamodel lies under the repository.
    fn save(&mut self, problem: &learn::Problem, outcome: &learn::Outcome) -> Result<()> {
        let Some(out) = &self.options.out else { return Ok(()) };
        let inner = Path::new(&self.survey.inner_name(self.path)).with_extension("ocl");
        let path = out.join(&inner);
        if outcome.rules.is_empty() && !path.exists() {
            return Ok(());
        }
        outcome.prepare(problem, &[path])?.iter().try_for_each(|output| output.save())?;
        self.record.learned.iter_mut().for_each(|learned| learned.file = Some(name(&inner)));
        Ok(())
    }
}

fn is_in(place: &Option<Place>, file: &Path) -> bool {
    place.as_ref().is_some_and(|place| *place.path == *file)
}
