//! Claims as sentences: what joins their clauses.

use super::claim::{Bounds, Claim, Group};
use super::clause::{Clause, Mood, Predicate};
use super::speaker::Speaker;
use super::words::capitalized;
use crate::ecore::{ClassId, Metamodel};
use crate::ocl::{Environment, ExprKind};

/// A longer sentence is no easier than the OCL.
const LONGEST: usize = 400;

/// What `claim` demands of each object of `context`, unless some part of it has no plain wording.
pub fn demand(environment: &Environment, context: ClassId, claim: Claim) -> Option<String> {
    let mut speaker = Speaker::new(environment, context);
    let mut parts = claim.clone().parts(true);
    if parts.len() <= 2 && parts.iter().all(|part| speaker.clause(part).is_some()) || speaker.clause(&claim).is_some() {
        parts = vec![claim];
    }
    let sentences = parts.iter().map(|part| {
        let mut text = speaker.say(part, Mood::Must)?;
        if !speaker.this().is_in(&text) && !holds_without(speaker.metamodel, context, part) {
            text = format!("in a model with {}, {text}", speaker.this().token);
        }
        Some(capitalized(&speaker.finish(&text)) + ".").filter(|sentence| sentence.len() <= LONGEST)
    });
    Some(sentences.collect::<Option<Vec<_>>>()?.join(" ")).filter(|text| !text.is_empty())
}

/// Whether a claim that does not mention `self` can be made with no word of `context`: either every model has such an
/// object, as its root, or the claim is about those objects and so holds where there are none.
fn holds_without(metamodel: &Metamodel, context: ClassId, claim: &Claim) -> bool {
    let ranges_over_context = |group: &Group| match group.source.kind() {
        ExprKind::AllInstances(ty) => ty.conforms_to(&context.into(), metamodel),
        _ => false,
    };
    let mut containments = metamodel.features().map(|id| &metamodel[id]).filter(|feature| feature.containment);
    match claim {
        Claim::Each(group, _)
        | Claim::Unique { group, holds: true, .. }
        | Claim::Count(group, Bounds { least: 0, .. })
            if ranges_over_context(group) =>
        {
            true
        }
        _ => !containments.any(|feature| {
            feature.ty.class().is_some_and(|class| Some(class) != metamodel.top() && metamodel.conforms(context, class))
        }),
    }
}

impl Speaker<'_> {
    pub fn say(&mut self, claim: &Claim, mood: Mood) -> Option<String> {
        if let Some(clause) = self.clause(claim) {
            return Some(clause.text(mood));
        }
        Some(match claim {
            Claim::All(parts) => self.in_turn(parts, mood)?.join(", and "),
            Claim::Any(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.part(part, mood)).collect::<Option<_>>()?;
                format!("either {}", parts.join(", or "))
            }
            Claim::If(conditions, then) => {
                let then = self.knowing(conditions, |speaker| speaker.say(then, mood))?;
                let conditions = self.conditions(conditions)?;
                format!("if {conditions}, {}{then}", if conditions.contains(',') { "then " } else { "" })
            }
            Claim::Agree { sides, agree: true } => {
                format!("{} if and only if {}", self.part(&sides[0], mood)?, self.part(&sides[1], Mood::Fact)?)
            }
            Claim::Agree { sides, agree: false } => {
                format!("{}, but not both", self.say(&Claim::Any(sides.to_vec()), mood)?)
            }
            Claim::Each(group, body) => self.for_each(group, body, mood)?,
            _ => return None,
        })
    }

    /// A claim that stands inside another, in brackets if its end could be mistaken.
    fn part(&mut self, claim: &Claim, mood: Mood) -> Option<String> {
        match self.clause(claim) {
            Some(clause) => Some(clause.text(mood)),
            None => Some(format!("({})", self.say(claim, mood)?)),
        }
    }

    /// Claims that all hold, each said in the light of those before it.
    fn in_turn(&mut self, parts: &[Claim], mood: Mood) -> Option<Vec<String>> {
        (0..parts.len()).map(|at| self.knowing(&parts[..at], |speaker| speaker.part(&parts[at], mood))).collect()
    }

    /// Conditions that all hold.
    pub fn conditions(&mut self, conditions: &[Claim]) -> Option<String> {
        if let [only @ Claim::Any(_)] = conditions {
            return self.say(only, Mood::Fact);
        }
        let is_simple = |clause: Clause| !clause.is_open && clause.predicates.len() == 1;
        let are_simple = conditions.iter().all(|condition| self.clause(condition).is_some_and(is_simple));
        match self.merged(conditions, "and") {
            Some(clause) => Some(clause.text(Mood::Fact)),
            None => Some(self.in_turn(conditions, Mood::Fact)?.join(if are_simple { " and " } else { ", and " })),
        }
    }

    pub fn merged(&mut self, parts: &[Claim], conjunction: &'static str) -> Option<Clause> {
        let clauses: Vec<_> = parts.iter().map(|part| self.clause(part)).collect::<Option<_>>()?;
        if let [only] = &clauses[..] { Some(only.clone()) } else { Clause::merge(&clauses, conjunction) }
    }

    /// The claim as one clause, if it can be one.
    pub fn clause(&mut self, claim: &Claim) -> Option<Clause> {
        match claim {
            Claim::Always(false) => Some(Clause::new(self.this().token, false, Predicate::new("exist", false, ""))),
            Claim::All(parts) => self.merged(parts, "and"),
            Claim::Any(parts) => self.merged(parts, "or"),
            Claim::Each(group, body) => self.each(group, body),
            Claim::Count(group, bounds) => self.count(group, *bounds),
            Claim::Unique { group, keys, holds } => self.unique(group, keys, *holds),
            Claim::Test { subject, test, holds } => self.test(subject, test, *holds),
            Claim::Always(true) | Claim::If(..) | Claim::Agree { .. } => None,
        }
    }
}
