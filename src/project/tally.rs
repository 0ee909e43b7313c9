//! The closing counts of a check.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Label, Verdict};
use crate::diagnostic::{Diagnostic, Severity};
use crate::rules::RuleSet;
use crate::validate::{Checker, Kind, Title};

/// The counts of a whole check.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Models that meet every rule.
    pub passed: usize,
    /// Models with a violation.
    pub failed: usize,
    /// Models with no violation, on which some rule could not run.
    pub undecided: usize,
    /// Files that could not be read as models.
    pub unreadable: usize,
    /// Models whose result goes against their label.
    pub surprises: usize,
    /// Invariants that could not run at all.
    pub broken_rules: usize,
    /// Every invariant that ran, and each check of structure that failed.
    pub rules: IndexMap<Title, Count, FxBuildHasher>,
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The amount of work.
    pub stats: Stats,
}

/// How often a rule was broken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    /// By how many objects.
    pub violations: usize,
    /// In how many models.
    pub models: usize,
    /// In how many of those that are labelled invalid.
    pub invalid_models: usize,
}

/// The amount of work in a check.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Stats {
    /// The objects of the checked files.
    pub objects: usize,
    /// Runs of one invariant on one object.
    pub evaluations: usize,
    /// The time for reading the models.
    pub load_seconds: f64,
    /// The time for the evaluations, with any index built for them.
    pub evaluate_seconds: f64,
}

impl Tally {
    pub(super) fn expect(&mut self, checker: &Checker, rules: &RuleSet) {
        self.broken_rules = rules.broken.len();
        for title in checker.titles() {
            self.rules.entry(title.clone()).or_default();
        }
    }

    pub(super) fn note(&mut self, diagnostic: &Diagnostic) {
        if diagnostic.severity > Severity::Note {
            self.diagnostics.push(diagnostic.clone());
        }
    }

    pub(super) fn add(&mut self, verdict: &Verdict) {
        *match (verdict.fails(), verdict.is_complete) {
            (true, _) => &mut self.failed,
            (false, true) => &mut self.passed,
            (false, false) => &mut self.undecided,
        } += 1;
        self.surprises += usize::from(verdict.is_surprise());
        self.stats.objects += verdict.model.own_objects().count();
        self.stats.evaluations += verdict.findings.evaluations;

        let mut violations = IndexMap::<&Title, usize, FxBuildHasher>::default();
        for fault in &verdict.findings.faults {
            *violations.entry(verdict.checker.title(fault)).or_default() += 1;
        }
        for (title, violations) in violations {
            let count = self.rules.entry(title.clone()).or_default();
            count.violations += violations;
            count.models += 1;
            count.invalid_models += usize::from(verdict.file.label == Label::Invalid);
        }
    }

    /// The number of models that were checked.
    pub fn checked(&self) -> usize {
        self.passed + self.failed + self.undecided
    }

    /// The number of violations.
    pub fn violations(&self) -> usize {
        self.rules.values().map(|count| count.violations).sum()
    }

    /// The invariants that ran.
    pub fn invariants(&self) -> impl Iterator<Item = &Title> {
        self.rules.keys().filter(|title| title.kind == Kind::Invariant)
    }

    /// The invariants that no model labelled invalid breaks.
    pub fn untested(&self) -> impl Iterator<Item = &Title> {
        self.invariants().filter(|&title| self.rules[title].invalid_models == 0)
    }

    /// What could not be used.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }
}
