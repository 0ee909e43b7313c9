//! From the examples and the answers so far to the beliefs.

use fixedbitset::FixedBitSet;

use super::{Answer, Interview, Question};
use crate::diagnostic::Result;
use crate::generate::{Constraint, Coverage, Part};
use crate::learn::ask::beliefs::{Beliefs, key};
use crate::learn::ask::choose::Purpose;
use crate::learn::ask::introduce::Stranger;
use crate::learn::background::already_explained;
use crate::learn::{self, Problem, Verdicts};
use crate::model::Model;
use crate::project::Label;

/// The learner is shown about so many objects of valid examples, and of invalid ones, once there are answers.
const VALID_OBJECTS: usize = 300;
const INVALID_OBJECTS: usize = 200;
/// A reason with a lower prior than this is more often a fluke.
const FAR_FETCHED: f64 = 0.004;
/// After so many invalid models that were made to show a feature or a literal, a rule may well forbid it.
const TRIES_FOR_A_FEATURE: usize = 6;

impl Interview<'_> {
    /// Has the learner see the given examples whole.
    pub(super) fn learn_from_given(&mut self) -> Result<()> {
        let problem = Problem { examples: &self.examples[..self.given], ..self.problem() };
        if problem.labelled(Label::Valid).next().is_some() {
            self.outcome = learn::learn(&problem, &self.options)?;
            self.memory.hear(&self.outcome, self.given, self.given);
            self.misfiled.clone_from(&self.outcome.misfiled);
        }
        Ok(())
    }

    /// Weighs the beliefs anew, if `is_due` with new ones from the learner.
    pub(super) fn update(&mut self, is_due: bool) -> Result<()> {
        self.open = self.open_examples();
        self.strangers = self.find_strangers();
        if (is_due || self.options.tolerate > 0) && self.has_answers() && self.valid().next().is_some() {
            self.consult_learner()?;
        }
        self.weigh();
        if self.memory.reconsider(&self.beliefs, &self.finder) {
            self.weigh();
        }
        Ok(())
    }

    fn consult_learner(&mut self) -> Result<()> {
        // To say which examples are misfiled, it has to see all.
        let shown = if self.options.tolerate > 0 {
            (0..self.examples.len()).collect()
        } else {
            self.weigh();
            self.most_telling()
        };
        let examples: Vec<_> = shown.iter().map(|&example| self.examples[example].clone()).collect();
        let outcome = learn::learn(&Problem { examples: &examples, ..self.problem() }, &self.options)?;
        self.memory.hear(&outcome, shown.len(), shown.partition_point(|&example| example < self.given));
        self.misfiled = outcome.misfiled.iter().map(|&at| shown[at]).collect();
        Ok(())
    }

    /// The latest valid examples, and the invalid ones whose reason is most in doubt, in their order.
    fn most_telling(&self) -> Vec<usize> {
        let first = |examples: Vec<usize>, mut room: usize| {
            examples.into_iter().take_while(move |&example| {
                let has_room = room > 0;
                room = room.saturating_sub(self.examples[example].model.object_count());
                has_room
            })
        };
        let valid = (0..self.examples.len()).rev().filter(|&example| self.examples[example].label == Label::Valid);
        let mut invalid: Vec<_> = self.open.ones().rev().collect();
        invalid.sort_by_cached_key(|&example| {
            let reason = self.beliefs.iter().find(|belief| belief.rejects.contains(example));
            reason.map_or(0, |reason| (reason.chance * 4.0) as u8 + u8::from(reason.prior > FAR_FETCHED))
        });
        let mut shown: Vec<_> = first(valid.collect(), VALID_OBJECTS).chain(first(invalid, INVALID_OBJECTS)).collect();
        shown.sort_unstable();
        shown
    }

    fn weigh(&mut self) {
        let mut beliefs = self.memory.unrefuted(&self.examples, &self.misfiled, &self.open);
        // A rule that was put and then taken off its question was rejected.
        let decided = self
            .history
            .iter()
            .filter(|(question, answer)| question.rule.is_none() || matches!(answer, Answer::Accept(_)));
        let decided = decided.filter_map(|(question, _)| question.subject.clone());
        let settled: Vec<_> = decided.chain(self.background.iter().map(key)).collect();
        beliefs.retain(|belief| !settled.contains(&belief.key));
        for belief in &mut beliefs {
            belief.challenges = self.asked(|purpose| matches!(purpose, Purpose::Challenge(key) if *key == belief.key));
        }
        let known = self.background.iter().map(|rule| Constraint::of(self.environment, rule)).collect();
        self.beliefs = Beliefs::weigh(known, beliefs, self.examples.len(), self.options.seed);
    }

    /// How many questions of some purpose got a label.
    fn asked(&self, is_meant: impl Fn(&Purpose) -> bool) -> usize {
        self.labels().filter(|(Question { purpose, .. }, _)| is_meant(purpose)).count()
    }

    fn open_examples(&self) -> FixedBitSet {
        let mut open = FixedBitSet::with_capacity(self.examples.len());
        open.extend(self.problem().labelled(Label::Invalid).map(|(example, _)| example));
        let models: Vec<_> = self.examples.iter().map(|example| &example.model).collect();
        for known in already_explained(&self.problem(), &Verdicts::new(self.environment, &models)) {
            open.remove(known.example);
        }
        open
    }

    /// The classes that no valid example has, and the features and literals of the others that only invalid answers do.
    fn find_strangers(&self) -> Vec<Stranger> {
        let missing = Coverage::of(&self.finder, self.valid()).missing;
        let has_new_class = |model: &Model| {
            missing.iter().any(|part| matches!(part, Part::Class(class) if !model.extent(*class).is_empty()))
        };
        let answers = self.open.ones().filter(|&example| example >= self.given).map(|at| &self.examples[at].model);
        let tried = Coverage::of(&self.finder, answers.filter(|model| !has_new_class(model))).shown;
        let stranger = |&part: &Part| {
            let tries = self.asked(|purpose| *purpose == Purpose::Introduce(part));
            let worth = match part {
                Part::Class(_) => 1.05,
                _ if tries < TRIES_FOR_A_FEATURE && tried.contains(&part) => 0.85,
                _ => return None,
            };
            let patience = worth / (1.0 + 0.07 * tries as f64);
            Some(Stranger { part, absence: part.absence(self.environment), patience })
        };
        missing.iter().filter_map(stranger).collect()
    }
}
