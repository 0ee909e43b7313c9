//! Claims as sentences: conditions, quantifiers and counts around the tests.

use super::claim::{Bounds, Claim, Group, Test, path};
use super::clause::{Clause, Mood, Predicate, Quantifier};
use super::nouns::Noun;
use super::polish::is_same_group;
use super::predicate::amount;
use super::speaker::{OTHER_OBJECT, Speaker};
use super::words::{capitalized, list};
use crate::ecore::{ClassId, Metamodel};
use crate::ocl::{Environment, Expr, ExprKind};

/// What `claim` demands of each object of `context`, unless some part of it has no plain wording.
pub fn demand(environment: &Environment, context: ClassId, claim: Claim) -> Option<String> {
    let mut speaker = Speaker::new(environment, context);
    let parts = if speaker.clause(&claim).is_some() { vec![claim] } else { claim.parts(true) };
    let sentences = parts.iter().map(|part| {
        let mut text = speaker.say(part, Mood::Must)?;
        if !speaker.this().is_in(&text) && !holds_without(speaker.metamodel, context, part) {
            text = format!("in a model with {}, {text}", speaker.this().token);
        }
        Some(capitalized(&speaker.finish(&text)) + ".")
    });
    Some(sentences.collect::<Option<Vec<_>>>()?.join(" ")).filter(|text| !text.is_empty())
}

/// Whether a claim that does not mention `self` can be made with no word of `context`: either every model has such an
/// object, as its root, or the claim is about those objects and so holds where there are none.
fn holds_without(metamodel: &Metamodel, context: ClassId, claim: &Claim) -> bool {
    let ranges_over_context = |group: &Group| matches!(group.source.kind(), ExprKind::AllInstances(ty) if ty.class().is_some_and(|class| metamodel.conforms(class, context)));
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
    fn say(&mut self, claim: &Claim, mood: Mood) -> Option<String> {
        if let Some(clause) = self.clause(claim) {
            return Some(clause.text(mood));
        }
        Some(match claim {
            Claim::All(parts) => self.parts(parts, mood)?.join(", and "),
            Claim::Any(parts) => format!("either {}", self.parts(parts, mood)?.join(", or ")),
            Claim::If(conditions, then) => {
                let then = self.say(then, mood)?;
                let conditions = self.conditions(conditions)?;
                format!("if {conditions}, {}{then}", if conditions.contains(',') { "then " } else { "" })
            }
            Claim::Agree { sides, agree } => {
                let [a, b] = [self.part(&sides[0], mood)?, self.part(&sides[1], Mood::Fact)?];
                match agree {
                    true => format!("{a} if and only if {b}"),
                    false => format!("{a} unless {b}, and never both"),
                }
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

    fn parts(&mut self, parts: &[Claim], mood: Mood) -> Option<Vec<String>> {
        parts.iter().map(|part| self.part(part, mood)).collect()
    }

    /// Conditions that all hold.
    fn conditions(&mut self, conditions: &[Claim]) -> Option<String> {
        if let [only @ Claim::Any(_)] = conditions {
            return self.say(only, Mood::Fact);
        }
        let is_simple = |clause: Clause| !clause.is_open && clause.predicates.len() == 1;
        let are_simple = conditions.iter().all(|condition| self.clause(condition).is_some_and(is_simple));
        match self.merged(conditions, "and") {
            Some(clause) => Some(clause.text(Mood::Fact)),
            None => Some(self.parts(conditions, Mood::Fact)?.join(if are_simple { " and " } else { ", and " })),
        }
    }

    fn merged(&mut self, parts: &[Claim], conjunction: &'static str) -> Option<Clause> {
        let clauses: Vec<_> = parts.iter().map(|part| self.clause(part)).collect::<Option<_>>()?;
        if let [only] = &clauses[..] { Some(only.clone()) } else { Clause::merge(&clauses, conjunction) }
    }

    /// The claim as one clause, if it can be one.
    fn clause(&mut self, claim: &Claim) -> Option<Clause> {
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

    /// "the age of each child of a person is …", if the body is one clause whose subject is about the member.
    fn each(&mut self, group: &Group, body: &Claim) -> Option<Clause> {
        let members = self.members(group).filter(|_| group.filter.is_empty())?;
        self.enter(&group.member, members.noun.clone(), false).takes_of = true;
        let (clause, member) = (self.clause(body), self.leave());
        let mut clause =
            clause.filter(|clause| member.is_in(&clause.subject) && clause.quantifier != Quantifier::No)?;
        let is_denial = clause.predicates.iter().any(|predicate| predicate.negated);
        // "Each is not" has two readings, so it becomes "no … is" or is said at length.
        if member.letter.is_some() || is_denial && (clause.subject.chars().count() > 1 || clause.predicates.len() > 1) {
            return None;
        }
        let introduction =
            format!("{} {}{}{OTHER_OBJECT}", if is_denial { "no" } else { "each" }, members.noun.one, members.place());
        clause.subject = member.recall(&clause.subject.replacen(member.token, &introduction, 1));
        clause.quantifier = if is_denial { Quantifier::No } else { Quantifier::Each };
        for predicate in &mut clause.predicates {
            (predicate.negated, predicate.rest) = (false, member.recall(&predicate.rest));
        }
        Some(clause)
    }

    /// "for each child of a person, …", or "for any two different children X and Y of a person, …".
    fn for_each(&mut self, group: &Group, body: &Claim, mood: Mood) -> Option<String> {
        let members = self.members(group)?;
        let (second, body) = match body {
            Claim::Each(inner, body) if is_same_group(group, inner) => (Some(&inner.member), &**body),
            _ => (None, body),
        };
        let (mut conditions, then) = match Claim::given(group.filter.clone(), body.clone()) {
            Claim::If(conditions, then) => (conditions, *then),
            other => (Vec::new(), other),
        };
        let differ = second.and_then(|second| conditions.iter().position(|it| says_differ(it, &group.member, second)));
        differ.map(|at| conditions.remove(at));
        let variables: Vec<_> = [&group.member].into_iter().chain(second).collect();
        for variable in &variables {
            self.enter(variable, members.noun.clone(), second.is_some());
        }
        let text = self.say(&Claim::given(conditions, then), mood);
        let referents: Vec<_> = variables.iter().map(|_| self.leave()).collect();
        let letters: Vec<String> = referents.iter().rev().filter_map(|it| it.letter.map(String::from)).collect();
        let (letters, place) = (list(&letters, "and"), members.place());
        let (each, noun, aside) = match (second, differ) {
            (None, _) => ("each", members.noun.one, ""),
            (Some(_), Some(_)) => ("any two different", members.noun.many, ""),
            (Some(_), None) => ("any", members.noun.many, " (which may be the same)"),
        };
        let text = referents.iter().fold(text?, |text, referent| referent.recall(&text));
        Some(format!("for {each} {}{place}{aside}{OTHER_OBJECT}, {text}", format!("{noun} {letters}").trim_end()))
    }

    fn count(&mut self, group: &Group, bounds: Bounds) -> Option<Clause> {
        let members = self.members(group)?;
        let is_plural = !bounds.is_singular();
        let (label, relative) = self.relative(group, &members.noun, is_plural)?;
        let repeats_matter =
            bounds != Bounds::NONE && bounds != Bounds::SOME && may_repeat(self.metamodel, &group.source);
        let noun =
            if repeats_matter && group.distinct { members.noun.after("different") } else { members.noun.clone() };
        let aside = if repeats_matter && !group.distinct { " (counting repeats)" } else { "" };
        let noun = if is_plural { noun.many } else { noun.one };
        let rest = format!("{} {noun}{label}{}{aside}{relative}", amount(bounds), members.among);
        let clause = match members.owner {
            Some(owner) => Clause::new(owner, false, Predicate::new("have", true, rest)),
            None => Clause::new("there", is_plural, Predicate::new("be", true, rest)),
        };
        Some(Clause { is_open: !relative.is_empty(), ..clause })
    }

    /// The filter of `group` as " that is abstract" or " whose type is …", and the letter to put after `noun`.
    pub(super) fn relative(&mut self, group: &Group, noun: &Noun, is_plural: bool) -> Option<(String, String)> {
        if group.filter.is_empty() {
            return Some(Default::default());
        }
        self.enter(&group.member, noun.clone(), false);
        let clauses: Option<Vec<_>> = match self.merged(&group.filter, "and") {
            Some(clause) => Some(vec![clause]),
            None => group.filter.iter().map(|part| self.clause(part)).collect(),
        };
        let (at_length, member) = (self.conditions(&group.filter), self.leave());
        let attach = |clause: Clause| match clause.subject.strip_prefix(member.possessive) {
            _ if clause.is_open || clause.quantifier != Quantifier::Absent => None,
            Some(rest) => Some(Clause { subject: format!("whose{rest}"), ..clause }.text(Mood::Fact)),
            None => (clause.subject == member.token.to_string())
                .then(|| Clause { subject: "that".to_owned(), plural: is_plural, ..clause }.text(Mood::Fact)),
        };
        let text = match clauses.and_then(|clauses| clauses.into_iter().map(attach).collect::<Option<Vec<_>>>()) {
            Some(relatives) => format!(" {}", relatives.join(" and ")),
            None => format!(" for which {}", at_length?),
        };
        Some((member.label_for(&text), format!("{OTHER_OBJECT}{}", member.recall(&text))))
    }

    fn unique(&mut self, group: &Group, keys: &[Expr], holds: bool) -> Option<Clause> {
        let members = self.members(group)?;
        let (label, relative) = self.relative(group, &members.noun, true)?;
        let only = if relative.is_empty() { relative } else { format!(" (of those{label}{relative})") };
        let subject =
            format!("{} two {}{}{only}", if holds { "no" } else { "some" }, members.noun.many, members.place());
        let predicate = match keys {
            [key] if *key == group.member => Predicate::new("be", true, "the same"),
            _ => {
                let keys: Vec<_> = keys.iter().map(|key| self.key(group, key)).collect::<Option<_>>()?;
                Predicate::new("have", true, list(&keys, "and"))
            }
        };
        let quantifier = if holds { Quantifier::No } else { Quantifier::Each };
        Some(Clause { quantifier, ..Clause::new(subject, true, predicate) })
    }

    /// "the same name", "the same book title", "the same name when case is ignored".
    fn key(&self, group: &Group, key: &Expr) -> Option<String> {
        use crate::ocl::Op::{ToLowerCase, ToUpperCase};
        if let ExprKind::Call(ToLowerCase | ToUpperCase, text, _) = key.kind() {
            return Some(self.key(group, text)? + " when case is ignored");
        }
        let (start, steps) = path(key);
        let nouns = steps.iter().map(|&step| {
            let noun = Noun::of_feature(self.metamodel, step);
            if self.metamodel[step].is_many() { noun.many } else { noun.one }
        });
        (*start == group.member && !steps.is_empty())
            .then(|| format!("the same {}", nouns.collect::<Vec<_>>().join(" ")))
    }
}

fn says_differ(claim: &Claim, a: &Expr, b: &Expr) -> bool {
    let Claim::Test { subject, test: Test::Equals(values), holds: false } = claim else { return false };
    matches!(&values[..], [value] if (subject, value) == (a, b) || (subject, value) == (b, a))
}

/// Whether the collection can hold an element twice. Different objects never share what they contain.
fn may_repeat(metamodel: &Metamodel, source: &Expr) -> bool {
    match source.kind() {
        _ if source.ty().kind().is_unique() => false,
        ExprKind::Property(owners, feature) if metamodel[*feature].containment => may_repeat(metamodel, owners),
        _ => true,
    }
}
