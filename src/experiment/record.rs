//! What is recorded of one run, and the measures that are read from it.

use serde::{Deserialize, Serialize};

use crate::compare::Scores;
use crate::learn::{Engine, Sample};

/// One engine on one task with one seed. It holds counts, not shares, so that it reads back exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The task's name.
    pub task: String,
    /// The engine.
    pub engine: Engine,
    /// The seed.
    pub seed: u64,
    /// A digest of the task's content, the parameters and the version of wellform.
    pub setup: String,
    /// How the rules do on the examples that they were learned from.
    pub train: Tally,
    /// How they do on the test examples, if there are any.
    pub test: Option<Tally>,
    /// How they match the oracle's, if there is one.
    pub scores: Option<Scores>,
    /// The rules, each as `context Class inv: condition`.
    pub rules: Vec<String>,
    /// The nodes of their expressions: a size that every engine has.
    pub nodes: usize,
    /// Their pattern instances: the papers' size.
    pub leaves: Option<usize>,
    /// The time that learning took, on one thread.
    pub microseconds: u64,
    /// The fitness by generation; empty for `search`.
    pub history: Vec<Sample>,
}

/// How many examples were classified rightly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Tally {
    pub right: usize,
    pub of: usize,
}

impl Tally {
    fn share(self) -> f64 {
        self.right as f64 / self.of as f64
    }
}

/// A figure that a run may have.
#[derive(Debug)]
pub struct Measure {
    /// Its column in CSV.
    pub name: &'static str,
    /// Its heading.
    pub title: &'static str,
    /// The decimal places that a mean of it deserves.
    pub places: usize,
    /// Its value in a run.
    pub of: fn(&Record) -> Option<f64>,
}

impl PartialEq for Measure {
    fn eq(&self, other: &Measure) -> bool {
        self.name == other.name
    }
}

macro_rules! measures {
    ($($constant:ident $name:literal $title:literal $places:literal $of:expr;)*) => {
        impl Measure {
            $(
                #[doc = concat!($title, ".")]
                pub const $constant: &Measure = &Measure { name: $name, title: $title, places: $places, of: $of };
            )*
            /// All of them.
            pub const ALL: &[&Measure] = &[$(Measure::$constant),*];
        }
    };
}

measures! {
    TRAIN "train_accuracy" "Training accuracy" 3 |run| Some(run.train.share());
    TEST "test_accuracy" "Test accuracy" 3 |run| run.test.map(Tally::share);
    FITNESS "fitness" "Fitness" 3 |run| Some(run.history.last()?.best);
    GENERATIONS "generations" "Generations" 0 |run| Some(run.history.last()?.generation as f64);
    RULES "rules" "Rules" 1 |run| Some(run.rules.len() as f64);
    LEAVES "leaves" "Leaves" 1 |run| Some(run.leaves? as f64);
    NODES "nodes" "Nodes" 0 |run| Some(run.nodes as f64);
    SECONDS "seconds" "Seconds" 3 |run| Some(run.microseconds as f64 / 1e6);
    FOUND "fou" "FOU" 1 |run| Some(run.scores?.found as f64);
    SUBSUMED "sub" "SUB" 1 |run| Some(run.scores?.subsumed as f64);
    INCORRECT "inc" "INC" 1 |run| Some(run.scores?.incorrect as f64);
    MISSING "mis" "MIS" 1 |run| Some(run.scores?.missing as f64);
    STRICT_PRECISION "strict_precision" "Strict precision" 2 |run| Some(run.scores?.strict().precision);
    STRICT_RECALL "strict_recall" "Strict recall" 2 |run| Some(run.scores?.strict().recall);
    RELAXED_PRECISION "relaxed_precision" "Relaxed precision" 2 |run| Some(run.scores?.relaxed().precision);
    RELAXED_RECALL "relaxed_recall" "Relaxed recall" 2 |run| Some(run.scores?.relaxed().recall);
}
