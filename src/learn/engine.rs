//! The learners, by name.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// A way to learn rules from examples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    /// Systematic search over a grammar of rules
    #[default]
    Search,
    /// Genetic programming, as in Faunes et al. 2013
    Faunes,
    /// The best of as many of Faunes's random rule sets
    FaunesRandom,
    /// The best of as many of Batot's random rule sets
    Random,
    /// NSGA-II on accuracy and size, as in Batot and Sahraoui 2022
    Nsga2,
    /// NSGA-II with social semantic diversity as a third objective
    SsdObj,
    /// NSGA-II with social semantic diversity as the crowding distance
    SsdCd,
    /// NSGA-II with social genotypic diversity as a third objective
    SgdObj,
    /// NSGA-II with social genotypic diversity as the crowding distance
    SgdCd,
    /// NSGA-II with ROUGE-L diversity as a third objective
    RgdObj,
    /// NSGA-II with ROUGE-L diversity as the crowding distance
    RgdCd,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().expect("every engine has a name").get_name())
    }
}
