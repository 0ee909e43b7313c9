//! Examples to rules.
//!
//! An engine turns a [`Problem`] into a [`Proposal`] of typed expressions. [`conclude`] then prints each, parses it
//! again and runs it on every example, so what is reported is true of the text that is written.

pub mod ask;
mod background;
mod conclude;
mod coverage;
mod engine;
mod files;
mod genetic;
mod likeness;
mod outcome;
mod search;
mod verdicts;

use std::time::Instant;

pub use conclude::conclude;
pub use engine::Engine;
pub(crate) use genetic::one_line;
pub use genetic::{Evolution, Parameters, Sample, Solution};
pub use outcome::{Advice, AlreadyExplained, Change, Difference, Finding, Gap, Outcome, Rival, Witness};
pub use verdicts::{Row, Truths, Verdicts};

use crate::diagnostic::Result;
use crate::ecore::ClassId;
use crate::model::Model;
use crate::ocl::{Environment, Expr};
use crate::project::{Example, Label};
use crate::rules::Rule;

/// What to learn from.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The metamodel, with its derived features.
    pub environment: &'a Environment,
    /// The examples, all different.
    pub examples: &'a [Example],
    /// The rules that exist. Only what they lack is learned.
    pub background: &'a [Rule],
    /// Names that no new rule may take.
    pub taken_names: &'a [String],
}

/// How to learn.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The learner.
    pub engine: Engine,
    /// Changes to the parameters of the papers' engines.
    pub parameters: Option<&'a Parameters>,
    /// Fixes every random choice.
    pub seed: u64,
    /// How many examples may have the wrong label.
    pub tolerate: usize,
    /// After this, no further class is searched, and the outcome says so.
    pub deadline: Option<Instant>,
    /// Called with a few words at the start of each stage.
    pub on_stage: Option<&'a (dyn Fn(&str) + Sync)>,
}

/// A rule as an engine proposes it.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Its class.
    pub context: ClassId,
    /// Its condition.
    pub body: Expr,
    /// The chance that no valid model breaks it.
    pub confidence: Option<f64>,
    /// What could stand in its place.
    pub rivals: Vec<Draft>,
}

/// What an engine gives.
#[derive(Clone, Debug, Default)]
pub struct Proposal {
    /// The rules to write.
    pub rules: Vec<Draft>,
    /// Rules that are too doubtful to write.
    pub candidates: Vec<Draft>,
    /// If set, a rule is dropped unless its text accepts every valid example but the misfiled ones, of which there are at
    /// most this many.
    pub tolerance: Option<usize>,
    /// Reasons for doubt.
    pub advice: Vec<Advice>,
}

/// Learns invariants that the valid examples keep and the invalid ones break.
pub fn learn(problem: &Problem, options: &Options) -> Result<Outcome> {
    options.stage("comparing the examples");
    let survey = conclude::Survey::new(problem);
    let (proposal, evolution) = match options.engine {
        Engine::Search => (search::search(problem, &survey, options), None),
        _ => genetic::evolve(problem, &survey, options).map(|(proposal, evolution)| (proposal, Some(evolution)))?,
    };
    options.stage("checking the rules");
    Ok(Outcome { evolution, ..survey.conclude(problem, proposal)? })
}

impl<'a> Problem<'a> {
    /// The examples with this label, each with its index.
    pub fn labelled(&self, label: Label) -> impl Iterator<Item = (usize, &'a Model)> + Clone + use<'a> {
        self.examples
            .iter()
            .enumerate()
            .filter(move |(_, example)| example.label == label)
            .map(|(index, example)| (index, &example.model))
    }
}

impl Options<'_> {
    fn stage(&self, name: &str) {
        self.on_stage.inspect(|report| report(name));
    }
}

impl Draft {
    /// A rule with no confidence and no rivals.
    pub fn new(context: ClassId, body: Expr) -> Draft {
        Draft { context, body, confidence: None, rivals: Vec::new() }
    }
}
