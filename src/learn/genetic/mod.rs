//! The learners of Faunes et al. (2013) and of Batot and Sahraoui (2022). `docs/papers.md` lists the choices that were
//! made where the papers are silent.

mod breed;
mod catalogue;
mod diversity;
mod evolution;
mod faunes;
mod judge;
mod mutate;
mod nsga;
mod parameters;
mod pareto;
mod pattern;
mod pool;
mod population;
mod rouge;
#[cfg(test)]
mod tests;
mod tree;

use std::time::Instant;

use fixedbitset::FixedBitSet;

pub use evolution::{Evolution, Sample, Solution};
pub use parameters::Parameters;
pub(crate) use tree::one_line;

use self::breed::Breeder;
use self::catalogue::Catalogue;
use self::diversity::{Diversity, Measure};
use self::evolution::Log;
use self::judge::Judge;
use self::nsga::{Nsga, Role};
use self::parameters::{Paper, Settings};
use self::population::Nursery;
use super::conclude::Survey;
use super::{Engine, Options, Problem, Proposal, Verdicts};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::project::{Example, Label};

/// The most rules in a first generation whose ROUGE-L is wanted. The table of their pairs then takes under 1 GB.
const MOST_RULES_FOR_ROUGE: usize = 3750;

/// How an engine gets from one generation to the next.
#[derive(Clone, Copy)]
enum Method {
    Random,
    Roulette,
    Nsga(Option<(Measure, Role)>),
}

fn recipe(engine: Engine) -> Option<(Paper, Method)> {
    let nsga = |measure, role| (Paper::Batot, Method::Nsga(Some((measure, role))));
    Some(match engine {
        Engine::Search => return None,
        Engine::Faunes => (Paper::Faunes, Method::Roulette),
        Engine::FaunesRandom => (Paper::Faunes, Method::Random),
        Engine::Random => (Paper::Batot, Method::Random),
        Engine::Nsga2 => (Paper::Batot, Method::Nsga(None)),
        Engine::SsdObj => nsga(Measure::Semantic, Role::Objective),
        Engine::SsdCd => nsga(Measure::Semantic, Role::Crowding),
        Engine::SgdObj => nsga(Measure::Genotypic, Role::Objective),
        Engine::SgdCd => nsga(Measure::Genotypic, Role::Crowding),
        Engine::RgdObj => nsga(Measure::Rouge, Role::Objective),
        Engine::RgdCd => nsga(Measure::Rouge, Role::Crowding),
    })
}

impl Parameters {
    /// Fails if a parameter is out of range for `engine`.
    pub fn check(&self, engine: Engine) -> Result<()> {
        recipe(engine).map_or(Ok(()), |recipe| self.settle_for(recipe).map(drop))
    }

    fn settle_for(&self, (paper, method): (Paper, Method)) -> Result<Settings> {
        let settings = self.settle(paper)?;
        let rules = settings.population * settings.initial_rules.end();
        if matches!(method, Method::Nsga(Some((Measure::Rouge, _)))) && rules > MOST_RULES_FOR_ROUGE {
            let message =
                format!("ROUGE-L compares every two rules, so it takes at most {MOST_RULES_FOR_ROUGE}, not {rules}");
            return Err(Diagnostic::error(message).with_help("lower --population or --initial-rules"));
        }
        Ok(settings)
    }
}

/// The fittest rule set that the engine of `options` meets, and how its run went.
pub(super) fn evolve(problem: &Problem, survey: &Survey, options: &Options) -> Result<(Proposal, Evolution)> {
    let (paper, method) = recipe(options.engine).expect("`search` is no genetic engine");
    let settings = options.parameters.cloned().unwrap_or_default().settle_for((paper, method))?;
    let (environment, examples) = (problem.environment, open_examples(problem, survey));
    let valid = valid_examples(&examples, options)?;
    let models: Vec<&Model> = examples.iter().map(|example| &example.model).collect();
    let catalogue = Catalogue::of_examples(environment, &examples)?;
    let verdicts = Verdicts::new(environment, &models);
    let judge = Judge::new(&verdicts, &models, &catalogue);
    let mut nursery = Nursery { breeder: Breeder::new(catalogue, &settings, options.seed), judge, valid };

    options.stage("breeding rule sets");
    let mut population = nursery.random_population();
    let mut nsga = None;
    if let Method::Nsga(diversity) = method {
        let diversity = diversity.map(|(measure, role)| (Diversity::new(measure, environment), role));
        population = nsga.insert(Nsga::new(diversity)).select(&mut nursery.breeder, population);
    }
    let mut log = Log::new(&population);
    let has_time = || options.deadline.is_none_or(|deadline| Instant::now() < deadline);
    while log.best.fitness < 1.0 && log.generations < settings.generations && has_time() {
        population = match (&mut nsga, method) {
            (Some(nsga), _) => nsga.next_generation(&mut nursery, population),
            (None, Method::Roulette) => faunes::next_generation(&mut nursery, population),
            (None, _) => nursery.random_population(),
        };
        log.note(&population);
    }
    let front = population.iter().zip(nsga.as_ref().map_or(&[][..], Nsga::front));
    Ok(log.finish(front, environment, &nursery.breeder.catalogue))
}

/// The examples but for the invalid ones that need no new rule.
fn open_examples<'a>(problem: &Problem<'a>, survey: &Survey) -> Vec<&'a Example> {
    let explained: FixedBitSet = survey.already_explained.iter().map(|known| known.example).collect();
    let examples = problem.examples.iter().enumerate();
    examples.filter(|&(index, _)| !explained.contains(index)).map(|(_, example)| example).collect()
}

fn valid_examples(examples: &[&Example], Options { engine, tolerate, .. }: &Options) -> Result<FixedBitSet> {
    if *tolerate > 0 {
        return Err(Diagnostic::error(format!("`{engine}` trusts every label, so it has no use for --tolerate")));
    }
    let mut valid = FixedBitSet::with_capacity(examples.len());
    valid.extend((0..examples.len()).filter(|&index| examples[index].label == Label::Valid));
    if valid.is_clear() || valid.is_full() {
        let message = format!("`{engine}` needs valid examples, and invalid ones that no existing rule rejects");
        return Err(Diagnostic::error(message).with_help("add some, or use the default engine, `search`"));
    }
    Ok(valid)
}
