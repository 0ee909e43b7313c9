//! The wording of each test.

use super::claim::{Bounds, Test, owned, same_feature};
use super::clause::{Clause, Predicate};
use super::nouns::{Noun, feature_words};
use super::pattern;
use super::speaker::{OTHER_OBJECT, Speaker};
use super::words::{is_adjective, list, number, quoted, split};
use crate::ecore::{ClassId, FeatureId, Metamodel, Primitive};
use crate::ocl::{BinaryOp, Expr, ExprKind, Op, Type, Value};

const MOMENTS: [&str; 11] =
    ["arrival", "begin", "birth", "date", "deadline", "departure", "due", "end", "finish", "start", "stop"];

impl Speaker<'_> {
    pub fn test(&mut self, subject: &Expr, test: &Test, holds: bool) -> Option<Clause> {
        let be = |rest: &str| Predicate::new("be", holds, rest);
        let predicate = match test {
            Test::Flag(feature) => flag(self.metamodel, *feature, holds),
            Test::Defined => match owned(subject) {
                Some((owner, feature)) => return Some(Clause::new(self.term(owner)?, false, self.has(feature, holds))),
                None => be("defined"),
            },
            Test::Kind { classes, exact } => {
                let kinds: Vec<_> = classes.iter().map(|&class| self.kind(class, *exact)).collect();
                alternatives(&kinds, holds)
            }
            Test::Equals(values) => match self.likeness(subject, values, holds) {
                Some(clause) => return Some(clause),
                None => self.equality(subject, values, holds)?,
            },
            Test::Total(features, bounds) => {
                let nouns = features.iter().map(|&feature| Noun::of_feature(self.metamodel, feature).counted(*bounds));
                let aside = if [Bounds::NONE, Bounds::SOME].contains(bounds) { "" } else { " in all" };
                Predicate::new(
                    "have",
                    holds,
                    format!("{} {}{aside}", amount(*bounds), list(&nouns.collect::<Vec<_>>(), "or")),
                )
            }
            Test::Precedes(other) => Predicate::new("come before", holds, self.term(other)?),
            Test::Order(op, other) => self.order(subject, *op, other)?,
            Test::Among(collection) => be(&format!("among {}", self.own_or_term(subject, collection)?)),
            Test::Call(op, argument) => self.library_test(*op, argument, holds)?,
            Test::Length(Bounds::NONE) => be("empty"),
            Test::Length(Bounds::SOME) => Predicate::new("be", !holds, "empty"),
            Test::Length(bounds) => {
                be(&format!("{} character{} long", amount(*bounds), if bounds.is_singular() { "" } else { "s" }))
            }
            Test::Unchanged(Op::ToUpperCase) => be("all in upper case"),
            Test::Unchanged(Op::ToLowerCase) => be("all in lower case"),
            Test::Unchanged(_) => be("free of leading and trailing blanks"),
            Test::Cycle(steps) => be(&self.cycle(steps)),
        };
        Some(Clause::new(self.term(subject)?, subject.ty().is_collection(), predicate))
    }

    fn has(&self, feature: FeatureId, holds: bool) -> Predicate {
        let noun = Noun::of_feature(self.metamodel, feature);
        let words = if holds { noun.indefinite() } else { format!("no {}", noun.one) };
        let is_object = holds && self.metamodel[feature].is_reference();
        Predicate::new("have", true, words + &if is_object { OTHER_OBJECT.to_string() } else { String::new() })
    }

    fn kind(&self, class: ClassId, exact: bool) -> String {
        match exact {
            true => format!("a direct instance of {}", quoted(&self.metamodel[class].name)),
            false => Noun::of_class(self.metamodel, class).indefinite(),
        }
    }

    /// "its own host" if `other` is a feature of `subject`.
    fn own_or_term(&mut self, subject: &Expr, other: &Expr) -> Option<String> {
        let Some((_, feature)) = owned(other).filter(|(owner, _)| *owner == subject) else { return self.term(other) };
        let noun = Noun::of_feature(self.metamodel, feature);
        Some(format!("its own {}", if other.ty().is_collection() { noun.many } else { noun.one }))
    }

    /// "A has the same type as B".
    fn likeness(&mut self, subject: &Expr, values: &[Expr], holds: bool) -> Option<Clause> {
        let (a, b, feature) =
            same_feature(self.metamodel, subject, values).filter(|_| !subject.ty().is_collection())?;
        let (noun, other) = (Noun::of_feature(self.metamodel, feature).one, self.term(b)?);
        let rest =
            if holds { format!("the same {noun} as {other}") } else { format!("a different {noun} from {other}") };
        Some(Clause::new(self.term(a)?, false, Predicate::new("have", true, rest)))
    }

    fn equality(&mut self, subject: &Expr, values: &[Expr], holds: bool) -> Option<Predicate> {
        let other = match values {
            [other] if other.as_literal().is_none() => other,
            _ => return Some(alternatives(&self.terms(values)?, holds)),
        };
        let words = self.own_or_term(subject, other)?;
        Some(match (subject.ty(), holds) {
            _ if self.referent(subject).is_some() && subject.ty().is_object() => Predicate::new("be", holds, words),
            _ if *other.kind() == ExprKind::This => Predicate::new("be", holds, words + " itself"),
            _ if self.referent(other).is_some() && other.ty().is_object() => Predicate::new("be", holds, words),
            (_, false) => Predicate::new("differ from", true, words),
            (Type::Integer | Type::Real, true) => Predicate::new("equal", true, words),
            (_, true) => Predicate::new("be", true, format!("the same as {words}")),
        })
    }

    fn order(&mut self, subject: &Expr, op: BinaryOp, other: &Expr) -> Option<Predicate> {
        let words = self.term(other)?;
        let (is_strict, is_below) =
            (matches!(op, BinaryOp::Less | BinaryOp::Greater), op.accepts(std::cmp::Ordering::Less));
        let side = if is_strict == is_below { "before" } else { "after" };
        Some(match subject.ty() {
            _ if is_moment(self.metamodel, subject) && is_moment(self.metamodel, other) => {
                let relation = if is_strict {
                    side
                } else if is_below {
                    "no later than"
                } else {
                    "no earlier than"
                };
                Predicate::new("be", true, format!("{relation} {words}"))
            }
            Type::String => Predicate::new("sort", is_strict, format!("{side} {words}")),
            _ => {
                let relation = [["at least", "at most"], ["greater than", "less than"]][usize::from(is_strict)]
                    [usize::from(is_below)];
                Predicate::new("be", true, format!("{relation} {words}"))
            }
        })
    }

    fn library_test(&mut self, op: Op, argument: &Expr, holds: bool) -> Option<Predicate> {
        if let (Op::Matches, Some(Value::String(text))) = (op, argument.as_literal())
            && let Some((verb, rest)) = pattern::describe(text)
        {
            return Some(Predicate::new(verb, holds, rest));
        }
        let words = self.term(argument)?;
        Some(match op {
            Op::Includes => Predicate::new("include", holds, words),
            Op::IncludesAll if holds => Predicate::new("include", true, format!("all of {words}")),
            Op::IncludesAll => Predicate::new("lack", true, format!("at least one of {words}")),
            Op::ExcludesAll if holds => Predicate::new("include", true, format!("none of {words}")),
            Op::ExcludesAll => Predicate::new("include", true, format!("at least one of {words}")),
            Op::StringIndexOf => Predicate::new("contain", holds, words),
            Op::StartsWith => Predicate::new("start with", holds, words),
            Op::EndsWith => Predicate::new("end with", holds, words),
            Op::Matches => Predicate::new("match", holds, format!("the pattern {words}")),
            _ => Predicate::new("equal", holds, format!("{words} when case is ignored")),
        })
    }

    fn cycle(&self, steps: &[FeatureId]) -> String {
        let nouns: Vec<_> = steps.iter().map(|&step| Noun::of_feature(self.metamodel, step)).collect();
        match steps {
            [step] if self.metamodel[*step].is_many() => format!("among its own direct or indirect {}", nouns[0].many),
            [_] => format!("its own direct or indirect {}", nouns[0].one),
            _ => {
                let steps: Vec<_> = nouns.into_iter().map(|noun| noun.many).collect();
                format!("on a cycle that is made by following {} in turn", list(&steps, "and"))
            }
        }
    }
}

/// "be A or B", or "be neither A nor B".
fn alternatives(options: &[String], holds: bool) -> Predicate {
    match options {
        [_, _, ..] if !holds => Predicate::new("be", true, format!("neither {}", options.join(" nor "))),
        _ => Predicate::new("be", holds, list(options, "or")),
    }
}

fn flag(metamodel: &Metamodel, feature: FeatureId, holds: bool) -> Predicate {
    let words = split(&metamodel[feature].name);
    let rest = match (words[0].as_str(), words[1..].join(" ")) {
        ("can", rest) if !rest.is_empty() => format!("able to {rest}"),
        ("is", rest) if !rest.is_empty() => format!("marked as {}", quoted(&rest)),
        _ => format!("marked as {}", quoted(&words.join(" "))),
    };
    Predicate::new("be", holds, quality(metamodel, feature).unwrap_or(rest))
}

/// The adjective that a Boolean feature stands for, if it is named after one.
pub fn quality(metamodel: &Metamodel, flag: FeatureId) -> Option<String> {
    // After "is", more endings than usual mean an adjective.
    let fits =
        |word: &str| is_adjective(word) || word.len() > 5 && ["ic", "al", "ive"].iter().any(|end| word.ends_with(end));
    match &split(&metamodel[flag].name)[..] {
        [only] if is_adjective(only) => Some(only.clone()),
        [is, rest @ ..] if is == "is" && rest.last().is_some_and(|last| fits(last)) => Some(rest.join(" ")),
        _ => None,
    }
}

/// Whether `term` is a point in time, by its type or its name.
pub fn is_moment(metamodel: &Metamodel, term: &Expr) -> bool {
    let ExprKind::Property(_, feature) = term.kind() else { return false };
    let is_named_so = feature_words(metamodel, *feature).iter().any(|word| MOMENTS.contains(&word.as_str()));
    metamodel.primitive(*feature) == Some(Primitive::Date) || is_named_so && term.ty().is_number()
}

/// "no", "exactly one", "at most two", "between two and five".
pub fn amount(bounds: Bounds) -> String {
    match (bounds.least, bounds.most) {
        (_, Some(0)) => "no".to_owned(),
        (least, None) => format!("at least {}", number(least)),
        (0, Some(most)) => format!("at most {}", number(most)),
        (least, Some(most)) if least == most => format!("exactly {}", number(most)),
        (least, Some(most)) => format!("between {} and {}", number(least), number(most)),
    }
}
