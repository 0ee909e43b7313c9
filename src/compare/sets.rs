//! How two sets of rules differ in meaning.

use rayon::prelude::*;

use super::comparer::Profile;
use super::{Comparer, Relation, Scores};
use crate::generate::{Constraint, Goal, random_stream};
use crate::model::{Model, ObjectId};
use crate::ocl::{Environment, Expr};
use crate::rules::Rule;

/// Two sets of rules, side by side.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// An entry for each rule of the first set.
    pub first: Vec<Entry>,
    /// An entry for each rule of the second, the expected one.
    pub second: Vec<Entry>,
    /// How the first set matches the second.
    pub scores: Scores,
}

/// How one rule stands to the other set.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The rules of the other set, by index, that it matches or else is stronger or weaker than.
    pub related: Vec<(usize, Relation)>,
    /// Whether the other set as a whole enforces it.
    pub verdict: Verdict,
}

/// Whether a set of rules enforces a rule.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// No model was found that meets the set and breaks the rule.
    Enforced,
    /// No model was found that breaks the rule at all.
    NeverBroken,
    /// The search found no model of the set with an object of the rule's class, so it could not try.
    Undecided,
    /// This small model meets the set, and these objects of it break the rule.
    Witness(Box<Model>, Vec<ObjectId>),
}

impl Comparison {
    /// Whether each set enforces every rule of the other, as far as the search can tell.
    pub fn is_same(&self) -> bool {
        let mut entries = self.first.iter().chain(&self.second);
        entries.all(|entry| matches!(entry.verdict, Verdict::Enforced | Verdict::NeverBroken))
    }
}

impl Comparer<'_> {
    /// Compares `rules` with the expected ones. Their `environment` may define other things than that of the expected
    /// rules, but its metamodel must have the same elements.
    pub fn compare(&self, environment: &Environment, rules: &[Rule]) -> Comparison {
        let profiles: Vec<_> = rules.par_iter().map(|rule| self.profile(environment, rule)).collect();
        let rows: Vec<_> =
            rules.par_iter().zip(&profiles).map(|(rule, profile)| self.relate(environment, rule, profile)).collect();
        let column = |index: usize| rows.iter().map(|row| row[index].reversed()).collect::<Vec<_>>();
        let first = profiles.par_iter().zip(&rows).map(|(profile, row)| self.entry(profile, row, &self.profiles));
        let second = self.profiles.par_iter().enumerate();
        Comparison {
            first: first.collect(),
            second: second.map(|(index, profile)| self.entry(profile, &column(index), &profiles)).collect(),
            scores: Scores::of(&rows, self.expected.len()),
        }
    }

    fn entry(&self, profile: &Profile, relations: &[Relation], others: &[Profile]) -> Entry {
        let is_matched = relations.contains(&Relation::Same);
        let is_told = |relation| if is_matched { relation == Relation::Same } else { relation != Relation::Unrelated };
        let related = relations.iter().copied().enumerate().filter(|&(_, relation)| is_told(relation)).collect();
        let others: Vec<_> = others.iter().collect();
        let verdict = if is_matched || relations.contains(&Relation::Weaker) {
            Verdict::Enforced
        } else if let Some(witness) = self.witness(&others, profile) {
            let model = self.minimised(&others, profile, witness);
            let culprits = profile.constraint.culprits(&model).collect();
            Verdict::Witness(Box::new(model), culprits)
        } else if !self.can_populate(&others, profile) {
            Verdict::Undecided
        } else if profile.was_broken() {
            Verdict::Enforced
        } else {
            Verdict::NeverBroken
        };
        Entry { related, verdict }
    }

    fn can_populate(&self, keeps: &[&Profile], profile: &Profile) -> bool {
        let no_object = Constraint::new(self.environment, profile.constraint.context(), &Expr::boolean(false));
        let goal = Goal { keeps: keeps.iter().map(|kept| &kept.constraint).collect(), breaks: vec![&no_object] };
        self.finder.find(&goal, &self.examples, self.steps, &mut random_stream(self.seed, 2)).is_some()
    }
}
