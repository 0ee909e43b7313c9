//! The flags of `learn` that choose an engine and set it up.

use super::terminal;
use crate::diagnostic::{Diagnostic, Result};
use crate::learn::{Engine, Outcome, Parameters};
use crate::report;

/// `--engine`, `--front` and the papers' parameters.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Engines {
    /// The learner
    #[arg(long, value_enum, default_value_t)]
    pub(super) engine: Engine,
    #[command(flatten)]
    pub(super) parameters: Parameters,
    /// Print the Pareto front of the last generation too
    #[arg(long)]
    front: bool,
}

impl Engines {
    /// Fails if the flags do not fit the engine. Call it before long work.
    pub(super) fn check(&self) -> Result<()> {
        if self.engine == Engine::Search && (self.front || self.parameters != Parameters::default()) {
            let error = Diagnostic::error("only the papers' engines have a population, its parameters and a front");
            return Err(error.with_help("choose one, as in --engine faunes or --engine ssd-cd"));
        }
        self.parameters.check(self.engine)
    }

    /// Tells how a run of one of the papers' engines went.
    pub(super) fn report(&self, outcome: &Outcome, is_text: bool) -> Result<()> {
        let Some(evolution) = &outcome.evolution else { return Ok(()) };
        let wrong: Vec<_> =
            outcome.rules.iter().filter(|rule| !rule.contradicts.is_empty()).map(|it| it.name()).collect();
        if !wrong.is_empty() {
            let warning = Diagnostic::warning(format!("valid examples break {}", wrong.join(", ")));
            let help =
                format!("`{}` gives its fittest set, right or not; try another --seed, or `search`", self.engine);
            terminal::complain([&warning.with_help(help)]);
        }
        if !is_text {
            return Ok(());
        }
        terminal::print(|out| report::evolution::write(out, evolution, self.front, terminal::palette()))
    }
}
