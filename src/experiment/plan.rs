//! What an experiment runs, and each paper's protocol.

use std::ops::Range;
use std::path::PathBuf;

use crate::learn::{Engine, Parameters};

/// A paper's protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Preset {
    /// Faunes et al. 2013: `faunes` and its random baseline, 30 seeds, all the training examples
    Faunes,
    /// Batot and Sahraoui 2022: their 8 engines, 100 seeds, 10 + 10 examples to train on and 50 + 50 to test on
    Batot,
}

/// Tasks by engines by seeds.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The protocol whose questions and statistics apply, if any.
    pub preset: Option<Preset>,
    /// The engines.
    pub engines: Vec<Engine>,
    /// The seeds.
    pub seeds: Range<u64>,
    /// The examples to learn from.
    pub train: ExampleSet,
    /// The examples to score the rules on.
    pub test: ExampleSet,
    /// Changes to the papers' parameters.
    pub parameters: Parameters,
}

/// Some of a task's examples.
#[derive(Clone, Debug)]
pub struct ExampleSet {
    /// Their folder, within the task's.
    pub folder: PathBuf,
    /// How many of each label to take, in the order of their paths; all if none.
    pub limit: Option<usize>,
    /// Whether a task without the folder is an error.
    pub is_required: bool,
}

impl Plan {
    /// How many times each engine runs on each task.
    pub fn runs(&self) -> usize {
        self.seeds.end.saturating_sub(self.seeds.start) as usize
    }

    /// A paper's protocol or, with none, each paper's best engine beside `search` on 10 seeds.
    pub fn new(preset: Option<Preset>) -> Plan {
        use Engine::*;
        let (engines, seeds, train, test) = match preset {
            None => (vec![Faunes, SsdCd, Search], 10, None, None),
            Some(Preset::Faunes) => (vec![FaunesRandom, Faunes], 30, None, None),
            Some(Preset::Batot) => {
                (vec![Random, Nsga2, SgdObj, SgdCd, RgdObj, RgdCd, SsdObj, SsdCd], 100, Some(10), Some(50))
            }
        };
        Plan {
            preset,
            engines,
            seeds: 1..1 + seeds,
            train: ExampleSet { folder: "train".into(), limit: train, is_required: true },
            test: ExampleSet { folder: "test".into(), limit: test, is_required: false },
            parameters: Parameters::default(),
        }
    }
}
