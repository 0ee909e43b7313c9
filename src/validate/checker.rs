//! Running rules on models.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::name::{describe, describe_subject, printable};
use super::reasons::{Budget, Part};
use super::structure::{self, Derived, Titles};
use super::{Cause, Fault, Title, Violation};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ecore::Metamodel;
use crate::model::{Model, ObjectId};
use crate::ocl::{Compiled, Environment, Evaluator, Limit, Truth};
use crate::rules::Rule;

/// The rules of a model with this many objects run in parallel.
const LARGE_MODEL: usize = 10_000;

/// Rules, ready to run on any number of models and threads.
pub struct Checker {
    environment: Environment,
    invariants: Vec<Invariant>,
    derived: Derived,
    structure: Titles,
    deadline: Option<Instant>,
}

struct Invariant {
    rule: Rule,
    title: Title,
    body: Compiled,
    message: Option<Compiled>,
    parts: OnceLock<Part>,
}

/// What checking one model found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// What is wrong, by object.
    pub faults: Vec<Fault>,
    /// An error for each rule that passed a limit, and so gave no verdict.
    pub errors: Vec<Diagnostic>,
    /// The runs of one invariant on one object.
    pub evaluations: usize,
}

impl Findings {
    /// Adds faults of structure, which come first for each object.
    pub fn add(&mut self, mut structure: Vec<Fault>) {
        if !structure.is_empty() {
            structure.append(&mut self.faults);
            structure.sort_by_key(|fault| fault.object);
            self.faults = structure;
        }
    }

    fn join(mut self, mut later: Findings) -> Findings {
        self.faults.append(&mut later.faults);
        self.errors.append(&mut later.errors);
        self.evaluations += later.evaluations;
        self
    }
}

impl Checker {
    /// Compiles `rules`.
    pub fn new(environment: &Environment, rules: &[Rule]) -> Checker {
        let invariants = rules.iter().map(|rule| Invariant {
            title: Title::of_rule(environment, rule),
            body: environment.compile(&rule.body),
            message: rule.message.as_ref().map(|message| environment.compile(message)),
            parts: OnceLock::new(),
            rule: rule.clone(),
        });
        Checker {
            environment: environment.clone(),
            invariants: invariants.collect(),
            derived: Derived::new(environment),
            structure: Titles::new(),
            deadline: None,
        }
    }

    /// Makes a rule give no verdict after `deadline`.
    pub fn until(self, deadline: Option<Instant>) -> Checker {
        Checker { deadline, ..self }
    }

    /// The metamodel of the rules.
    pub fn metamodel(&self) -> &Arc<Metamodel> {
        self.environment.metamodel()
    }

    /// The title of each rule.
    pub fn titles(&self) -> impl Iterator<Item = &Title> {
        self.invariants.iter().map(|invariant| &invariant.title)
    }

    /// The title of what `fault` fails.
    pub fn title(&self, fault: &Fault) -> &Title {
        match &fault.cause {
            Cause::Invariant { rule, .. } => &self.invariants[*rule].title,
            other => self.structure.of(other),
        }
    }

    /// Checks the model's own objects against the structure of the metamodel, and against the rules.
    pub fn check(&self, model: &Model) -> Findings {
        let mut findings = self.invariants(model);
        findings.add(self.structure(model));
        findings
    }

    /// The faults of [`structure`](super::structure()), and those of features that are derived in OCL.
    pub fn structure(&self, model: &Model) -> Vec<Fault> {
        let mut faults = structure::structure(model);
        faults.extend(self.derived.faults(model));
        faults
    }

    /// Checks the model's own objects against the rules alone.
    pub fn invariants(&self, model: &Model) -> Findings {
        let rules = 0..self.invariants.len();
        let mut findings = if model.object_count() < LARGE_MODEL || rayon::current_num_threads() == 1 {
            self.run(model, rules)
        } else {
            rules.into_par_iter().map(|rule| self.run(model, rule..rule + 1)).reduce(Findings::default, Findings::join)
        };
        findings.faults.sort_by_key(|fault| fault.object);
        findings
    }

    fn run(&self, model: &Model, rules: std::ops::Range<usize>) -> Findings {
        let evaluator = self.deadline.into_iter().fold(Evaluator::new(model), Evaluator::with_deadline);
        let mut findings = Findings::default();
        for (rule, invariant) in rules.clone().zip(&self.invariants[rules]) {
            let report =
                |object, result| findings.faults.push(Fault { object, cause: Cause::Invariant { rule, result } });
            let stopped =
                evaluator.test_all(&invariant.body, invariant.rule.context, &mut findings.evaluations, report);
            if let Err((object, limit)) = stopped {
                findings.errors.push(invariant.no_verdict(model, object, limit));
            }
        }
        findings
    }

    /// Puts the faults of `model` into words, one at a time.
    pub fn explain<'a>(
        &'a self,
        model: &'a Model,
        faults: &'a [Fault],
    ) -> impl Iterator<Item = Violation<'a>> + use<'a> {
        let evaluator = Evaluator::new(model);
        let (mut budgets, mut same_for_all) = (FxHashMap::default(), FxHashMap::default());
        faults.iter().map(move |fault| {
            let mut violation = self.outline(model, fault);
            if let Cause::Invariant { rule, result } = fault.cause {
                let invariant = &self.invariants[rule];
                let parts = invariant.parts.get_or_init(|| Part::of_rule(&self.environment, &invariant.rule));
                let mut explain = || {
                    let budget = budgets.entry(rule).or_insert_with(|| Budget::new(model));
                    parts.explain(model, &evaluator, fault.object, result, budget)
                };
                violation.facts = if invariant.rule.body.uses_self() {
                    explain()
                } else {
                    same_for_all.entry(rule).or_insert_with(explain).clone()
                };
                violation.message = invariant.message(&evaluator, fault.object);
                violation.severity = invariant.rule.severity.unwrap_or(Severity::Error);
            }
            violation
        })
    }

    fn outline<'a>(&'a self, model: &Model, fault: &'a Fault) -> Violation<'a> {
        let (object, title) = (fault.object, self.title(fault));
        let predicate = match &fault.cause {
            Cause::Invariant { result, .. } => word_invariant(title, *result),
            Cause::Multiplicity { feature, count } => structure::word_multiplicity(model, *feature, *count),
            Cause::DuplicateId { id, first } => structure::word_id(model, id, *first),
            Cause::DuplicateKey { reference, targets } => structure::word_key(model, *reference, *targets),
        };
        let (headline, place) = (describe_subject(model, object) + " " + &predicate, model.place(object));
        Violation { fault, title, place, severity: Severity::Error, headline, message: None, facts: Vec::new() }
    }
}

fn word_invariant(title: &Title, result: Truth) -> String {
    let gives = match result {
        Truth::Null => ", which gives null",
        Truth::Invalid => ", which gives invalid",
        Truth::False | Truth::True => "",
    };
    ["breaks ", title.name.as_ref().unwrap_or(&title.id), gives].concat()
}

impl Invariant {
    fn message(&self, evaluator: &Evaluator, object: ObjectId) -> Option<String> {
        Some(printable(evaluator.evaluate(self.message.as_ref()?, object).ok()?.as_str()?).into_owned())
    }

    fn no_verdict(&self, model: &Model, object: ObjectId, limit: Limit) -> Diagnostic {
        let message = format!("cannot evaluate {} on {}: {limit}", self.title.id, describe(model, object));
        Diagnostic::error(message).at(model.place(object))
    }
}
