//! What is said of the members of a group: "each", "no two", "at most one".

use super::claim::{Bounds, Claim, Group, Test, path};
use super::clause::{Clause, Mood, Predicate, Quantifier};
use super::nouns::Noun;
use super::polish::is_same_group;
use super::predicate::{amount, quality};
use super::simplify::without_conversion;
use super::speaker::{OTHER_OBJECT, Possession, Speaker};
use super::words::list;
use crate::ecore::{ClassId, FeatureId, Metamodel};
use crate::ocl::{Expr, ExprKind, Op};

/// A group in words, to be put together as "each", "no two" or a count needs it.
pub struct Members {
    /// With the adjectives of the filter.
    pub noun: Noun,
    /// The rest of the filter.
    filter: Vec<Claim>,
    /// What has them, if the noun stands for one of its features.
    owner: Option<Expr>,
    /// " of a table", " among a person's parents", or nothing for all the objects of a class.
    pub place: String,
    /// Whether naming the owner is enough to say where they are.
    is_owned: bool,
}

impl Speaker<'_> {
    pub fn members(&mut self, group: &Group) -> Option<Members> {
        let source = without_conversion(&group.source);
        let feature =
            if let ExprKind::Property(owner, feature) = source.kind() { Some((owner, *feature)) } else { None };
        let mut noun = match (group.kind, feature) {
            (Some(kind), _) => Noun::of_class(self.metamodel, kind),
            (None, Some((_, feature))) => Noun::of_feature(self.metamodel, feature),
            (None, None) => Noun::of_type(self.metamodel, group.member.ty()),
        };
        let mut filter = group.filter.clone();
        filter.retain(|part| match part {
            Claim::Test { subject, test: Test::Flag(flag), holds: true } if *subject == group.member => {
                quality(self.metamodel, *flag).map(|adjective| noun = noun.after(&adjective)).is_none()
            }
            _ => true,
        });
        let is_owned = feature.is_some_and(|(owner, feature)| {
            let class = owner.ty().element().class().unwrap_or(self.metamodel[feature].owner);
            group.kind.is_none_or(|kind| is_only_home(self.metamodel, class, feature, kind))
        });
        let place = match (source.kind(), feature) {
            (ExprKind::AllInstances(_), _) => String::new(),
            (_, Some((owner, _))) if is_owned => format!(" of {}", self.operand(owner)?),
            _ => format!(" among {}", self.operand(Some(source).filter(|source| source.ty().is_collection())?)?),
        };
        Some(Members { noun, filter, owner: feature.map(|(owner, _)| owner.clone()), place, is_owned })
    }

    /// "the age of each child of a person is …", if the body is one clause whose subject is about the member.
    pub fn each(&mut self, group: &Group, body: &Claim) -> Option<Clause> {
        let members = self.members(group).filter(|members| members.filter.is_empty())?;
        self.enter(&group.member, members.noun.clone(), false).possession = Possession::Of;
        let (clause, member) = (self.clause(body), self.leave());
        let mut clause =
            clause.filter(|clause| member.is_in(&clause.subject) && clause.quantifier != Quantifier::No)?;
        let is_denial = clause.predicates.iter().any(|predicate| predicate.negated);
        // "Each is not" has two readings, so it becomes "no … is" or is said at length.
        if member.letter.is_some() || is_denial && (clause.subject.chars().count() > 1 || clause.predicates.len() > 1) {
            return None;
        }
        let introduction =
            format!("{} {}{}{OTHER_OBJECT}", if is_denial { "no" } else { "each" }, members.noun.one, members.place);
        clause.subject = member.recall(&clause.subject.replacen(member.token, &introduction, 1));
        clause.quantifier = if is_denial { Quantifier::No } else { Quantifier::Each };
        for predicate in &mut clause.predicates {
            (predicate.negated, predicate.rest) = (false, member.recall(&predicate.rest));
        }
        Some(clause)
    }

    /// "for each child of a person, …", or "for any two different children X and Y of a person, …".
    pub fn for_each(&mut self, group: &Group, body: &Claim, mood: Mood) -> Option<String> {
        let members = self.members(group)?;
        let (second, body) = match body {
            Claim::Each(inner, body) if is_same_group(group, inner) => (Some(&inner.member), &**body),
            _ => (None, body),
        };
        let (mut conditions, then) = match Claim::given(members.filter.clone(), body.clone()) {
            Claim::If(conditions, then) => (conditions, *then),
            other => (Vec::new(), other),
        };
        let differ = second.and_then(|second| conditions.iter().position(|it| says_differ(it, &group.member, second)));
        differ.map(|at| conditions.remove(at));
        let are_in_order = conditions.iter().any(|it| matches!(it, Claim::Test { test: Test::Precedes(..), .. }));
        let variables: Vec<_> = [&group.member].into_iter().chain(second).collect();
        for variable in &variables {
            self.enter(variable, members.noun.clone(), second.is_some());
        }
        let text = self.say(&Claim::given(conditions, then), mood);
        let referents: Vec<_> = variables.iter().map(|_| self.leave()).collect();
        let letters: Vec<String> = referents.iter().rev().filter_map(|it| it.letter.map(String::from)).collect();
        let (letters, place) = (list(&letters, "and"), members.place);
        let (each, noun, aside) = match (second, differ) {
            (None, _) => ("each", members.noun.one, ""),
            (Some(_), Some(_)) => ("any two different", members.noun.many, ""),
            (Some(_), None) if are_in_order => ("any two", members.noun.many, ""),
            (Some(_), None) => ("any", members.noun.many, " (which may be the same)"),
        };
        let text = referents.iter().fold(text?, |text, referent| referent.recall(&text));
        Some(format!("for {each} {}{place}{aside}{OTHER_OBJECT}, {text}", format!("{noun} {letters}").trim_end()))
    }

    pub fn count(&mut self, group: &Group, bounds: Bounds) -> Option<Clause> {
        let members = self.members(group)?;
        let is_plural = !bounds.is_singular();
        let (label, relative) = self.relative(group, &members, is_plural)?;
        let repeats_matter =
            bounds != Bounds::NONE && bounds != Bounds::SOME && may_repeat(self.metamodel, &group.source);
        let noun =
            if repeats_matter && group.distinct { members.noun.after("different") } else { members.noun.clone() };
        let aside = if repeats_matter && !group.distinct { " (counting repeats)" } else { "" };
        let noun = noun.counted(bounds);
        let owner = members.owner.filter(|owner| members.is_owned || !owner.ty().is_collection());
        let has_many_owners = owner.as_ref().is_some_and(|owner| owner.ty().is_collection());
        let place = match members.is_owned {
            true if has_many_owners && bounds != Bounds::NONE => " between them",
            true => "",
            false => &members.place,
        };
        let end = if is_plural { String::new() } else { OTHER_OBJECT.to_string() };
        let rest = format!("{} {noun}{label}{place}{aside}{relative}{end}", amount(bounds));
        let clause = match owner {
            Some(owner) => Clause::new(self.operand(&owner)?, has_many_owners, Predicate::new("have", true, rest)),
            None => Clause::new("there", is_plural, Predicate::new("be", true, rest)),
        };
        Some(Clause { is_open: !relative.is_empty(), ..clause })
    }

    /// The filter of `group` as " that is abstract" or " whose type is …", and the letter to put after the noun.
    pub fn relative(&mut self, group: &Group, members: &Members, is_plural: bool) -> Option<(String, String)> {
        let Members { noun, filter, .. } = members;
        if filter.is_empty() {
            return Some(Default::default());
        }
        self.enter(&group.member, noun.clone(), false).possession = Possession::Chained;
        let clauses: Option<Vec<_>> = match self.merged(filter, "and") {
            Some(clause) => Some(vec![clause]),
            None => filter.iter().map(|part| self.clause(part)).collect(),
        };
        let (at_length, member) = (self.conditions(filter), self.leave());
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

    pub fn unique(&mut self, group: &Group, keys: &[Expr], holds: bool) -> Option<Clause> {
        let members = self.members(group)?;
        let (label, relative) = self.relative(group, &members, true)?;
        let only = if relative.is_empty() { relative } else { format!(" (of those{label}{relative})") };
        let subject = format!("{} two {}{}{only}", if holds { "no" } else { "some" }, members.noun.many, members.place);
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
        if let ExprKind::Call(Op::ToLowerCase | Op::ToUpperCase, text, _) = key.kind() {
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

/// Whether `feature` is the containment, and the only reference, by which an object of `class` can have a `kind`.
fn is_only_home(metamodel: &Metamodel, class: ClassId, feature: FeatureId, kind: ClassId) -> bool {
    let overlaps = |ty: ClassId| metamodel.conforms(kind, ty) || metamodel.conforms(ty, kind);
    let mut others =
        metamodel.layout(class).references.iter().filter(|&&other| other != feature && !metamodel.is_container(other));
    metamodel[feature].containment && !others.any(|&other| metamodel[other].ty.class().is_some_and(overlaps))
}
