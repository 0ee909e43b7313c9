//! A rule, and a set of them.

use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::ecore::{ClassId, Metamodel};
use crate::ocl::Expr;

/// An invariant that can be evaluated.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its bare name, if it has one.
    pub name: Option<String>,
    /// The class whose instances must meet it.
    pub context: ClassId,
    /// The condition, which holds only if it gives `true`.
    pub body: Expr,
    /// What its author wants said of an object that breaks it: a string, in the same context as the body.
    pub message: Option<Expr>,
    /// How much its author says that it matters.
    pub severity: Option<Severity>,
    /// Where it comes from.
    pub origin: Origin,
    /// Where it is written.
    pub place: Option<Place>,
    /// The expression as it is written, with any tuple around the condition.
    pub text: Option<String>,
    /// Whether wellform learned it, and nobody has edited it since.
    pub is_ours: bool,
}

/// Where a rule comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A Complete OCL document.
    Document,
    /// An annotation of the metamodel.
    Embedded,
    /// No file.
    Built,
}

impl Rule {
    /// A rule that is in no file.
    pub fn new(name: Option<String>, context: ClassId, body: Expr) -> Rule {
        let origin = Origin::Built;
        Rule { name, context, body, message: None, severity: None, origin, place: None, text: None, is_ours: false }
    }

    /// Its class and its name, as in `Book::HasTitle`. Where it has no name, its line stands in.
    pub fn title(&self, metamodel: &Metamodel) -> String {
        let line = self.place.as_ref().and_then(Place::line);
        let unnamed = || line.map_or("(unnamed)".into(), |line| format!("(line {line})"));
        format!("{}::{}", metamodel[self.context].name, self.name.clone().unwrap_or_else(unnamed))
    }
}

/// An invariant that cannot run: it has an error, or reads a value that cannot be known.
#[derive(Clone, Debug)]
pub struct BrokenRule {
    /// Its bare name, if it has one.
    pub name: Option<String>,
    /// Its class, unless that is what is wrong.
    pub context: Option<ClassId>,
    /// Where it comes from.
    pub origin: Origin,
    /// Its first error.
    pub reason: Diagnostic,
}

/// The invariants that apply to a metamodel.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    /// Those that can run, in the order in which they were read.
    pub rules: Vec<Rule>,
    /// Those that cannot. None of them may count as passed.
    pub broken: Vec<BrokenRule>,
    /// Every error and warning from reading, the reasons of the broken rules among them.
    pub diagnostics: Vec<Diagnostic>,
    /// Those of the diagnostics that say that Eclipse would silently skip an embedded rule.
    pub skipped: Vec<Diagnostic>,
}

impl RuleSet {
    /// The names of the rules that a user wrote or edited, which no learned rule may take.
    pub fn names_of_theirs(&self) -> Vec<String> {
        self.rules.iter().filter(|rule| !rule.is_ours).filter_map(|rule| rule.name.clone()).collect()
    }
}

/// `wish`, with the least number after it that makes it a name not yet taken.
pub fn unused_name(wish: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wish}_{number}"));
    std::iter::once(wish.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
