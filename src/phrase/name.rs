//! Claims as names.

use super::claim::{Bounds, Claim, Group, Test, owned, path, same_feature};
use super::nouns::{Noun, feature_words};
use super::polish::guarded;
use super::predicate::{amount, is_moment};
use super::reader::closure_steps;
use super::words::{is_function_word, pascal_case, split};
use crate::ecore::{ClassId, FeatureId, Metamodel};
use crate::ocl::{BinaryOp, Environment, Expr, ExprKind, Op, Value};

const LONGEST: usize = 56;

/// A name for `claim` or, if that would be too long to read, for the features that `body` is about.
pub fn name(environment: &Environment, context: ClassId, claim: Option<&Claim>, body: &Expr) -> String {
    let mut namer = Namer { environment, metamodel: environment.metamodel(), members: Vec::new() };
    let name = claim.and_then(|claim| namer.claim(claim)).map(|words| pascal_case(&words));
    name.filter(|name| name.len() <= LONGEST && name.starts_with(char::is_alphabetic)).unwrap_or_else(|| {
        let mut topics: Vec<String> = Vec::new();
        for part in body.descendants() {
            let topic = path(part).1.first().map(|&feature| namer.feature(feature));
            topics.extend(topic.filter(|topic| !topics.contains(topic)));
        }
        pascal_case(&match &topics[..] {
            [] => format!("valid {}", namer.metamodel[context].name),
            [only] => format!("valid {only}"),
            [first, second, ..] => format!("consistent {first} and {second}"),
        })
    })
}

struct Namer<'a> {
    environment: &'a Environment,
    metamodel: &'a Metamodel,
    /// The variables in scope, and what they are called; nothing where it goes without saying.
    members: Vec<(Expr, String)>,
}

impl Namer<'_> {
    fn claim(&mut self, claim: &Claim) -> Option<String> {
        Some(match claim {
            Claim::Always(holds) => if *holds { "always valid" } else { "never used" }.to_owned(),
            Claim::All(parts) => match range_subject(parts) {
                Some(subject) => format!("{} in range", self.term(subject)?),
                None => self.join(parts.iter().filter(|part| !is_guard(part, parts)), " and ")?,
            },
            Claim::Any(parts) => self.join(parts, " or ")?,
            Claim::If(conditions, then) => {
                let telling = conditions.iter().filter(|it| guarded(it, then).is_none() && !is_guard(it, conditions));
                match (self.join(telling, " and ")?, self.claim(then)?) {
                    (condition, then) if condition.is_empty() => then,
                    (condition, then) => format!("{then} if {condition}"),
                }
            }
            Claim::Agree { sides, agree } => {
                self.join(sides.iter(), if *agree { " exactly if " } else { " or else " })?
            }
            Claim::Each(group, body) => self.each(group, body)?,
            Claim::Count(group, bounds) => {
                let (owner, noun) = (self.owner(group)?, self.noun(group)?);
                let noun = if group.distinct { noun.after("different") } else { noun };
                count(&owner, *bounds, &noun.counted(*bounds))
            }
            Claim::Unique { group, keys, holds } => {
                let (word, noun) = (if *holds { "unique" } else { "repeated" }, self.noun(group)?);
                let keys =
                    self.within(group, "", |namer| keys.iter().map(|key| namer.term(key)).collect::<Option<Vec<_>>>())?;
                match keys.join(" and ").trim() {
                    "" => format!("{word} {}", noun.many),
                    keys if is_function_word(keys.rsplit(' ').next()?) => format!("{word} {} {keys}", noun.one),
                    keys => format!("{word} {} {}", noun.one, Noun::new(&keys.split(' ').collect::<Vec<_>>()).many),
                }
            }
            Claim::Test { subject, test, holds } => self.test(subject, test, *holds)?,
        })
    }

    fn join<'c>(&mut self, parts: impl IntoIterator<Item = &'c Claim>, word: &str) -> Option<String> {
        Some(parts.into_iter().map(|part| self.claim(part)).collect::<Option<Vec<_>>>()?.join(word))
    }

    fn within<T>(&mut self, group: &Group, called: &str, job: impl FnOnce(&mut Self) -> T) -> T {
        self.members.push((group.member.clone(), called.to_owned()));
        let result = job(self);
        self.members.pop();
        result
    }

    fn each(&mut self, group: &Group, body: &Claim) -> Option<String> {
        let noun = self.noun(group)?;
        match body {
            Claim::Test { subject, test: Test::Kind { classes, .. }, holds } if *subject == group.member => {
                let kinds = self.kinds(classes, |noun| noun.many);
                Some(format!("{} are {} {kinds}", noun.many, if *holds { "" } else { "not" }))
            }
            Claim::Test { subject, test: test @ Test::Flag(_), holds } if *subject == group.member => Some(format!(
                "{} are {}",
                noun.many,
                self.within(group, "", |namer| namer.test(subject, test, *holds))?
            )),
            Claim::Each(_, pair) if let Some(name) = self.arrangement(&noun, pair) => Some(name),
            _ => self.within(group, &noun.one, |namer| namer.claim(body)),
        }
    }

    /// The name of a claim about any two members, if it says that they are sorted or do not overlap.
    fn arrangement(&self, noun: &Noun, pair: &Claim) -> Option<String> {
        let Claim::If(conditions, then) = pair else { return None };
        let is_order = |claim: &Claim| matches!(claim, Claim::Test { test: Test::Order(..), .. });
        match (&conditions[..], &**then) {
            (
                [Claim::Test { test: Test::Precedes(_), .. }],
                Claim::Test { subject, test: Test::Order(_, other), .. },
            ) => {
                let (_, _, key) = same_feature(self.metamodel, subject, std::slice::from_ref(other))?;
                Some(format!("{} ordered by {}", noun.many, self.feature(key)))
            }
            ([_], Claim::Any(options)) if options.len() == 2 && options.iter().all(is_order) => {
                let features = |option: &Claim| option.terms().into_iter().map(|term| path(term).1).collect::<Vec<_>>();
                let (first, second) = (features(&options[0]), features(&options[1]));
                (first == second && first[0] != first[1]).then(|| format!("no overlapping {}", noun.many))
            }
            _ => None,
        }
    }

    fn owner(&self, group: &Group) -> Option<String> {
        owned(&group.source).map_or(Some(String::new()), |(owner, _)| self.term(owner))
    }

    /// "entry", "abstract method", "service with type important".
    fn noun(&mut self, group: &Group) -> Option<Noun> {
        let mut noun = match (group.kind, group.source.kind()) {
            (Some(kind), _) => self.class(kind),
            (None, ExprKind::Property(_, feature)) => Noun::of_feature(self.metamodel, *feature),
            (None, _) => Noun::of_type(self.metamodel, group.member.ty()),
        };
        for part in group.filter.iter().filter(|part| !is_guard(part, &group.filter)) {
            let words = self.within(group, "", |namer| namer.claim(part))?;
            noun = match part {
                Claim::Test { test: Test::Flag(_), .. } if words.ends_with(&noun.one) => Noun::new(&[words]),
                Claim::Test { test: Test::Flag(_), .. } => noun.after(&words),
                Claim::Test { test: Test::Equals(values), holds: true, .. } if is_one_enum_literal(values) => {
                    noun.after(&self.term(&values[0])?)
                }
                _ => Noun { one: format!("{} where {words}", noun.one), many: format!("{} where {words}", noun.many) },
            };
        }
        Some(noun)
    }

    fn class(&self, class: ClassId) -> Noun {
        Noun::new(&split(&self.metamodel[class].name))
    }

    fn kinds(&self, classes: &[ClassId], form: fn(Noun) -> String) -> String {
        classes.iter().map(|&class| form(self.class(class))).collect::<Vec<_>>().join(" or ")
    }

    fn feature(&self, feature: FeatureId) -> String {
        let words = feature_words(self.metamodel, feature);
        words[usize::from(words.len() > 1 && words[0] == "is")..].join(" ")
    }

    fn test(&self, subject: &Expr, test: &Test, holds: bool) -> Option<String> {
        let (it, not) = (self.term(subject)?, if holds { "" } else { "not" });
        let is = if it.trim().is_empty() { "" } else { "is" };
        Some(match test {
            Test::Flag(feature) => format!("{it} {is} {not} {}", self.feature(*feature)),
            Test::Defined => match owned(subject) {
                Some((owner, feature)) => {
                    count(&self.term(owner)?, if holds { Bounds::SOME } else { Bounds::NONE }, &self.feature(feature))
                }
                None => format!("{it} {not} defined"),
            },
            Test::Kind { classes, exact } => {
                format!(
                    "{it} {is} {not} {} {}",
                    if *exact { "plain" } else { "" },
                    self.kinds(classes, |noun| noun.one)
                )
            }
            Test::Total(features, bounds) => {
                let nouns = features.iter().map(|&feature| Noun::of_feature(self.metamodel, feature).counted(*bounds));
                count(&it, *bounds, &nouns.collect::<Vec<_>>().join(" or "))
            }
            Test::Precedes(other) => format!("{it} {not} before {}", self.term(other)?),
            Test::Equals(values) => self.equality(subject, values, holds)?,
            Test::Order(op, other) => self.order(subject, *op, other)?,
            Test::Among(collection) => format!("{it} {not} among {}", self.other(subject, collection)?),
            Test::Call(Op::Matches, _) => format!("{it} format"),
            Test::Call(op, argument) => {
                let verb = match op {
                    Op::Includes | Op::IncludesAll => "include",
                    Op::ExcludesAll => "exclude",
                    Op::StringIndexOf => "contains",
                    Op::StartsWith => "starts with",
                    Op::EndsWith => "ends with",
                    _ => "like",
                };
                let other = Some(self.other(subject, argument)?).filter(|other| other.contains(char::is_alphanumeric));
                other.map_or_else(
                    || format!("{it} format"),
                    |other| format!("{it} {} {verb} {other}", if holds { "" } else { "never" }),
                )
            }
            Test::Length(bounds @ (Bounds::NONE | Bounds::SOME)) => {
                format!("{it} {} empty", if holds == (*bounds == Bounds::NONE) { "is" } else { "not" })
            }
            Test::Length(bounds) => format!("{it} length {}", amount(*bounds)),
            Test::Unchanged(Op::ToUpperCase) => format!("{it} {not} in upper case"),
            Test::Unchanged(Op::ToLowerCase) => format!("{it} {not} in lower case"),
            Test::Unchanged(_) => format!("{it} {not} trimmed"),
            Test::Cycle(steps) => format!(
                "{} cycle of {}",
                if holds { "on" } else { "no" },
                Noun::of_feature(self.metamodel, steps[0]).many
            ),
        })
    }

    fn equality(&self, subject: &Expr, values: &[Expr], holds: bool) -> Option<String> {
        let (it, not) = (self.term(subject)?, if holds { "" } else { "not" });
        if let Some((a, b, feature)) = same_feature(self.metamodel, subject, values) {
            let (a, b, feature) = (self.term(a)?, self.term(b)?, self.feature(feature));
            return Some(match (a.is_empty() || b.is_empty(), holds) {
                (true, true) => format!("same {feature} as {a} {b}"),
                (true, false) => format!("other {feature} than {a} {b}"),
                (false, true) => format!("{a} and {b} have same {feature}"),
                (false, false) => format!("{a} and {b} differ in {feature}"),
            });
        }
        if let [other] = values
            && *subject.kind() == ExprKind::This
            && owned(other).is_none_or(|(owner, _)| owner != subject)
        {
            return Some(format!("{} is {not} self", self.term(other)?));
        }
        let values: Vec<_> = values.iter().map(|value| self.other(subject, value)).collect::<Option<_>>()?;
        Some(format!("{it} {} {not} {}", if it.is_empty() && !holds { "" } else { "is" }, values.join(" or ")))
    }

    fn order(&self, subject: &Expr, op: BinaryOp, other: &Expr) -> Option<String> {
        let it = self.term(subject)?;
        let (sign, in_time, relation) = match op {
            BinaryOp::Less => ("negative", "before", "below"),
            BinaryOp::LessOrEqual => ("non positive", "not after", "at most"),
            BinaryOp::Greater => ("positive", "after", "above"),
            _ => ("non negative", "not before", "at least"),
        };
        Some(match other.as_literal() {
            Some(Value::Integer(0)) if owned(subject).is_some() => format!("{sign} {it}"),
            _ if is_moment(self.metamodel, subject) && is_moment(self.metamodel, other) => {
                format!("{it} {in_time} {}", self.other(subject, other)?)
            }
            _ => format!("{it} {relation} {}", self.other(subject, other)?),
        })
    }

    /// The second term of a test: "own host" where "host" would leave it unclear whose.
    fn other(&self, subject: &Expr, other: &Expr) -> Option<String> {
        let is_own = owned(other).is_some_and(|(owner, feature)| {
            owner == subject || *owner.kind() == ExprKind::This && path(subject).1.last() == Some(&feature)
        });
        Some(match other.kind() {
            ExprKind::This => "self".to_owned(),
            _ => format!("{} {}", if is_own { "own" } else { "" }, self.term(other)?),
        })
    }

    /// A term in the singular, as it stands before another noun.
    fn modifier(&self, expr: &Expr) -> Option<String> {
        let words = self.term(expr)?;
        Some(if expr.ty().is_collection() { Noun::new(&words.split(' ').collect::<Vec<_>>()).one } else { words })
    }

    /// A few words for a term. `self` goes without saying.
    fn term(&self, expr: &Expr) -> Option<String> {
        if let Some((_, called)) = self.members.iter().find(|member| member.0 == *expr) {
            return Some(called.clone());
        }
        let words = match expr.kind() {
            ExprKind::This => String::new(),
            ExprKind::Literal(value) => {
                let text = super::term::literal(self.metamodel, value)?;
                let text =
                    if expr.ty().is_number() { text.replace('-', "minus ").replace('.', " point ") } else { text };
                split(&text).join(" ").to_lowercase()
            }
            ExprKind::Property(owner, feature) => format!("{} {}", self.modifier(owner)?, self.feature(*feature)),
            ExprKind::Call(Op::ToLowerCase | Op::ToUpperCase | Op::Trim | Op::AsSet, source, _) => self.term(source)?,
            ExprKind::AllInstances(ty) => Noun::of_type(self.metamodel, ty).many,
            ExprKind::Defined(definition, source, _) => {
                format!("{} {}", self.term(source)?, self.environment[*definition].name)
            }
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), a, b) => {
                format!("{} {} {}", self.term(a)?, if *op == BinaryOp::Add { "plus" } else { "minus" }, self.term(b)?)
            }
            ExprKind::Call(Op::Size, source, _) => format!("number of {}", self.term(source)?),
            ExprKind::Call(Op::StringSize, source, _) => format!("{} length", self.term(source)?),
            ExprKind::Call(Op::Sum, source, _) => format!("total {}", self.term(source)?),
            ExprKind::Call(op @ (Op::Max | Op::Min | Op::First | Op::Last), source, _) => {
                format!("{} {}", op.name(), self.modifier(source)?)
            }
            _ => format!("all {}", self.feature(*closure_steps(expr)?.1.last()?)),
        };
        Some(words.trim().to_owned())
    }
}

/// "has entry", "at most one entry", "owner has no parts".
fn count(owner: &str, bounds: Bounds, noun: &str) -> String {
    match bounds {
        Bounds::SOME => format!("{owner} has {noun}"),
        _ => format!("{owner} {} {} {noun}", if owner.is_empty() { "" } else { "has" }, amount(bounds)),
    }
}

fn is_one_enum_literal(values: &[Expr]) -> bool {
    values.len() == 1 && matches!(values[0].as_literal(), Some(Value::Enum(_)))
}

/// Whether `claim` only keeps another of `all` from reading a null.
fn is_guard(claim: &Claim, all: &[Claim]) -> bool {
    all.iter().any(|other| !std::ptr::eq(claim, other) && guarded(claim, other).is_some())
}

/// The term that two claims bound from below and from above.
fn range_subject(parts: &[Claim]) -> Option<&Expr> {
    let is_upper = |op: &BinaryOp| op.accepts(std::cmp::Ordering::Less);
    match parts {
        [
            Claim::Test { subject, test: Test::Order(a, _), .. },
            Claim::Test { subject: same, test: Test::Order(b, _), .. },
        ] if subject == same && is_upper(a) != is_upper(b) => Some(subject),
        _ => None,
    }
}
