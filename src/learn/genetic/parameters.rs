//! The papers' parameters, and the flags that change them.

use std::ops::RangeInclusive;

use crate::diagnostic::{Diagnostic, Result};

/// Changes to the parameters of the papers' engines. What is left out is as in the engine's paper.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, serde::Serialize)]
#[command(about = None, long_about = None, next_help_heading = "The papers' engines")]
#[serde(rename_all = "kebab-case")]
pub struct Parameters {
    /// Rule sets in a generation [Faunes: 100, Batot: 30]
    #[arg(long, value_name = "N")]
    pub population: Option<usize>,
    /// The most generations [Faunes: 1000, Batot: 3000]
    #[arg(long, value_name = "N")]
    pub generations: Option<usize>,
    /// The chance that two parents are crossed [0.9]
    #[arg(long, value_name = "P")]
    pub crossover: Option<f64>,
    /// The chance that a child is mutated [Faunes: 0.9, Batot: 0.3]
    #[arg(long, value_name = "P")]
    pub mutation: Option<f64>,
    /// Rules in a random set [Faunes: 1..15, Batot: 5..15]
    #[arg(long, value_name = "MIN..MAX", value_parser = range)]
    pub initial_rules: Option<RangeInclusive<usize>>,
    /// The most levels in a random rule [Faunes: 6, Batot: 3]
    #[arg(long, value_name = "N")]
    pub max_depth: Option<usize>,
    /// The most pattern instances in a random rule [15]
    #[arg(long, value_name = "N")]
    pub max_width: Option<usize>,
    /// The chance that a node of a random rule is an operator, not a pattern instance [Faunes: 0.1, Batot: 5/6]
    #[arg(long, value_name = "P")]
    pub complex: Option<f64>,
    /// Faunes: the fittest sets that pass unchanged to the next generation [a tenth of the population]
    #[arg(long, value_name = "N")]
    pub elite: Option<usize>,
    /// Faunes: the weight of f1 in the fitness; f2 has the rest [0.5]
    #[arg(long, value_name = "W")]
    pub f1_weight: Option<f64>,
    /// Faunes: the valid examples that a rule must accept to count in f2 [1]
    #[arg(long, value_name = "N")]
    pub alpha: Option<usize>,
    /// Faunes: the invalid examples that a rule must reject to count in f2 [1]
    #[arg(long, value_name = "N")]
    pub beta: Option<usize>,
    /// Batot: the size objective falls from 1 to 0 over this many pattern instances [10..20]
    #[arg(long, value_name = "MIN..MAX", value_parser = range)]
    pub expected_leaves: Option<RangeInclusive<usize>>,
}

fn range(text: &str) -> std::result::Result<RangeInclusive<usize>, std::num::ParseIntError> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    Ok(least.parse()?..=most.trim_start_matches('=').parse()?)
}

/// Whose rules, operators and parameters an engine has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Paper {
    Faunes,
    Batot,
}

/// [`Parameters`] with nothing left out, and nothing out of range.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub(super) paper: Paper,
    pub(super) population: usize,
    pub(super) generations: usize,
    pub(super) crossover: f64,
    pub(super) mutation: f64,
    pub(super) initial_rules: RangeInclusive<usize>,
    pub(super) max_depth: usize,
    pub(super) max_width: usize,
    pub(super) complex: f64,
    pub(super) elite: usize,
    pub(super) f1_weight: f64,
    pub(super) alpha: usize,
    pub(super) beta: usize,
    pub(super) expected_leaves: RangeInclusive<usize>,
}

impl Parameters {
    pub(super) fn settle(&self, paper: Paper) -> Result<Settings> {
        let (population, generations, mutation, initial_rules, max_depth, complex) = match paper {
            Paper::Faunes => (100, 1000, 0.9, 1..=15, 6, 0.1),
            Paper::Batot => (30, 3000, 0.3, 5..=15, 3, 5.0 / 6.0),
        };
        let population = within("population", self.population.unwrap_or(population), 2..=10_000)?;
        let chance = |flag, value| within(flag, value, 0.0..=1.0);
        Ok(Settings {
            paper,
            population,
            generations: within("generations", self.generations.unwrap_or(generations), 1..=1_000_000_000)?,
            crossover: chance("crossover", self.crossover.unwrap_or(0.9))?,
            mutation: chance("mutation", self.mutation.unwrap_or(mutation))?,
            initial_rules: ascending("initial-rules", self.initial_rules.clone().unwrap_or(initial_rules))?,
            max_depth: within("max-depth", self.max_depth.unwrap_or(max_depth), 1..=16)?,
            max_width: within("max-width", self.max_width.unwrap_or(15), 1..=1000)?,
            complex: chance("complex", self.complex.unwrap_or(complex))?,
            elite: within("elite", self.elite.unwrap_or(population / 10), 0..=population - 1)?,
            f1_weight: chance("f1-weight", self.f1_weight.unwrap_or(0.5))?,
            alpha: self.alpha.unwrap_or(1),
            beta: self.beta.unwrap_or(1),
            expected_leaves: ascending("expected-leaves", self.expected_leaves.clone().unwrap_or(10..=20))?,
        })
    }
}

fn within<T: PartialOrd + std::fmt::Display>(flag: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Diagnostic::error(format!("--{flag} must be from {} to {}, not {value}", range.start(), range.end())))
}

fn ascending(flag: &str, range: RangeInclusive<usize>) -> Result<RangeInclusive<usize>> {
    let least = within(flag, *range.start(), 1..=1000)?;
    Ok(least..=within(&format!("{flag}'s upper end"), *range.end(), least..=1000)?)
}
