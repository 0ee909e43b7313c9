//! What is found out about one metamodel. This is the stored form: a record is one line of JSON.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Severity};
use crate::project::Label;

/// The result for one `.ecore` file. It holds no times, so every run on the same files gives the same record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The file.
    pub metamodel: String,
    /// Whether it loads.
    pub status: Status,
    /// Its place among all metamodels of the repository, from 1.
    pub number: usize,
    /// How many metamodels the repository has, in all shards.
    pub of: usize,
    /// The nsURIs of its packages.
    pub namespaces: Vec<String>,
    /// The packages that the file declares, subpackages included. The counts that follow are of that file too.
    pub packages: usize,
    /// Classes.
    pub classes: usize,
    /// Attributes.
    pub attributes: usize,
    /// References.
    pub references: usize,
    /// Enumerations.
    pub enums: usize,
    /// Other data types.
    pub data_types: usize,
    /// Operations.
    pub operations: usize,
    /// The constraints of EMF's validator that it breaks.
    pub constraints: Vec<Breach>,
    /// The Complete OCL files that apply to it.
    pub rule_files: Vec<String>,
    /// How many invariants can run, embedded ones included.
    pub rules: usize,
    /// How many cannot. Their errors are among the problems.
    pub broken_rules: usize,
    /// The embedded rules that Eclipse would silently skip.
    pub skipped_rules: Vec<Problem>,
    /// Its models.
    pub models: Vec<ModelVerdict>,
    /// What was learned, if it has examples.
    pub learned: Option<Learned>,
    /// Errors and warnings.
    pub problems: Vec<Problem>,
    /// Whether its time ran out, so that the record is incomplete.
    pub timed_out: bool,
}

impl Record {
    /// Whether something could not be used, or was left undone.
    pub fn has_errors(&self) -> bool {
        self.timed_out || self.problems.iter().any(|problem| problem.severity == Severity::Error)
    }

    /// How many of its models have `verdict`.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.models.iter().filter(|model| model.verdict == verdict).count()
    }

    /// The rules that were learned.
    pub fn learned_rules(&self) -> &[LearnedRule] {
        self.learned.as_ref().map_or(&[], |learned| &learned.rules)
    }
}

/// Whether a metamodel loads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It does.
    Ok,
    /// It does not; the first problem says why.
    #[default]
    Error,
}

/// A diagnostic, as data.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    /// How much it matters.
    pub severity: Severity,
    /// The file.
    pub path: Option<String>,
    /// The line.
    pub line: Option<u32>,
    /// What happened.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl From<&Diagnostic> for Problem {
    fn from(diagnostic: &Diagnostic) -> Problem {
        let Diagnostic { severity, message, place, help } = diagnostic.clone();
        let (path, line) = place.map_or((None, None), |place| (Some(name(&place.path)), place.line()));
        Problem { severity, path, line, message, help }
    }
}

/// A constraint of EMF's validator, and the elements that break it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breach {
    /// EMF's name for the constraint.
    pub constraint: String,
    /// Whether EMF gives an error or a warning.
    pub severity: Severity,
    /// What the constraint demands.
    pub message: String,
    /// The elements, in the file's order.
    pub objects: Vec<Culprit>,
}

/// An element of a metamodel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Culprit {
    /// EMF's URI fragment.
    pub object: String,
    /// Its line.
    pub line: u32,
}

/// The result for one model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelVerdict {
    /// The file.
    pub path: String,
    /// What its name says that it is.
    pub label: Label,
    /// What checking says.
    pub verdict: Verdict,
    /// How many violations it has.
    pub violations: usize,
    /// The rules that it breaks.
    pub breaks: Vec<String>,
}

/// What checking says of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It meets every rule.
    Passed,
    /// It has a violation.
    Failed,
    /// No violation was found, but some rule did not run on it.
    Undecided,
    /// It does not load.
    Unreadable,
}

impl Verdict {
    /// Every verdict, with the word for it.
    pub const ALL: [(Verdict, &str); 4] = [
        (Verdict::Passed, "passed"),
        (Verdict::Failed, "failed"),
        (Verdict::Undecided, "undecided"),
        (Verdict::Unreadable, "unreadable"),
    ];
}

/// What was learned from the models of one metamodel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// The rules.
    pub rules: Vec<LearnedRule>,
    /// How many more fit the examples, but are too doubtful to write.
    pub candidates: usize,
    /// The invalid examples that no rule explains.
    pub unexplained: Vec<String>,
    /// The file that has the rules, from the output folder.
    pub file: Option<String>,
}

/// A learned invariant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearnedRule {
    /// Its name.
    pub name: String,
    /// Its class.
    pub context: String,
    /// Its condition.
    pub ocl: String,
    /// What it means, in English.
    pub sentence: String,
    /// The chance, in percent, that no valid model breaks it.
    pub confidence: Option<u8>,
}

/// A path as a record has it: the same on every system.
pub(super) fn name(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
