//! From a Boolean expression to the claim that it makes.

use super::claim::{Bounds, Claim, Group, Test, owned, path};
use super::polish::drop_implied_guards;
use super::simplify::without_conversion;
use crate::ecore::{ClassId, FeatureId, Metamodel};
use crate::ocl::{BinaryOp, CollectionKind, Expr, ExprKind, Iteration, Op, Type, TypeOp, Value};

pub struct Reader<'a> {
    metamodel: &'a Metamodel,
    /// The variables in scope, outermost first, each with the collection that it runs through.
    members: Vec<(Expr, Expr)>,
    /// The terms that a guard has shown not to be null.
    present: Vec<Expr>,
}

fn test(subject: &Expr, test: Test, holds: bool) -> Claim {
    Claim::Test { subject: subject.clone(), test, holds }
}

impl<'a> Reader<'a> {
    pub fn new(metamodel: &'a Metamodel) -> Reader<'a> {
        Reader { metamodel, members: Vec::new(), present: Vec::new() }
    }

    /// The claim that `expr` is true or, if not `holds`, that it is false.
    pub fn read(&mut self, expr: &Expr, holds: bool) -> Claim {
        match expr.kind() {
            ExprKind::Literal(Value::Boolean(value)) => Claim::Always(*value == holds),
            ExprKind::Not(operand) => self.read(operand, !holds),
            ExprKind::Binary(BinaryOp::And, a, b) => self.connect(holds, [(a, holds), (b, holds)]),
            ExprKind::Binary(BinaryOp::Or, a, b) => self.connect(!holds, [(a, holds), (b, holds)]),
            ExprKind::Binary(BinaryOp::Implies, a, b) if holds => self.implication((a, true), (b, true)),
            ExprKind::Binary(BinaryOp::Implies, a, b) => self.connect(true, [(a, true), (b, false)]),
            ExprKind::Binary(BinaryOp::Xor, a, b) => self.agreement(a, b, !holds),
            ExprKind::Binary(op, a, b) => self.comparison(if holds { *op } else { op.negation().unwrap_or(*op) }, a, b),
            ExprKind::If(condition, then, otherwise) => {
                let branches = [(true, then), (false, otherwise)];
                Claim::join(true, branches.map(|(case, branch)| self.implication((condition, case), (branch, holds))))
            }
            ExprKind::Property(..) => self.flag(expr, holds),
            ExprKind::TypeCall(op, source, Type::Class(class)) => self.kind_test(*op, source, *class, holds),
            ExprKind::Call(op, source, arguments) => {
                self.call(*op, source, arguments.first(), holds).unwrap_or_else(|| is_value(expr, holds))
            }
            ExprKind::Iterate { iteration, source, variables, body } if *iteration != Iteration::Any => {
                // Several variables are iterators inside each other.
                let nest = |body: Expr, count: usize| source.shifted(count as u32).iterate_over(*iteration, 1, body);
                self.quantifier(*iteration, source, &(1..variables.len()).rev().fold(body.clone(), nest), holds)
            }
            _ => is_value(expr, holds),
        }
    }

    /// Two operands joined by "and" or "or". The second is read knowing what the first leaves open.
    fn connect(&mut self, all: bool, [first, second]: [(&Expr, bool); 2]) -> Claim {
        let first = self.read(first.0, first.1);
        let second = self.assuming(&first.clone().parts(all), all, |reader| reader.read(second.0, second.1));
        Claim::join(all, [first, second])
    }

    fn implication(&mut self, condition: (&Expr, bool), then: (&Expr, bool)) -> Claim {
        let conditions = self.read(condition.0, condition.1).parts(true);
        match self.assuming(&conditions, true, |reader| reader.read(then.0, then.1)) {
            Claim::Always(true) => Claim::Always(true),
            Claim::Always(false) => self.read(condition.0, !condition.1),
            then => Claim::given(conditions, then),
        }
    }

    fn assuming<T>(&mut self, facts: &[Claim], truth: bool, job: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.present.len();
        self.present.extend(facts.iter().filter_map(|fact| match fact {
            Claim::Test { subject, test: Test::Defined, holds } if *holds == truth => Some(subject.clone()),
            _ => None,
        }));
        let result = job(self);
        self.present.truncate(known);
        result
    }

    fn may_be_null(&self, term: &Expr) -> bool {
        owned(term).is_some_and(|(_, feature)| is_optional(self.metamodel, feature)) && !self.present.contains(term)
    }

    fn agreement(&mut self, a: &Expr, b: &Expr, agree: bool) -> Claim {
        // "A or not B, but not both" is "A if and only if B".
        let mut sides = [a, b].map(|side| self.read(side, true));
        let denial = sides.iter().rposition(is_denial).filter(|_| !agree);
        if let Some(at) = denial {
            sides[at] = self.read([a, b][at], false);
        }
        Claim::Agree { sides: Box::new(sides), agree: agree || denial.is_some() }
    }

    fn flag(&self, expr: &Expr, holds: bool) -> Claim {
        match owned(expr) {
            // A flag that is null is not false either.
            Some((owner, feature)) if holds || !self.may_be_null(expr) => test(owner, Test::Flag(feature), holds),
            _ => is_value(expr, holds),
        }
    }

    fn kind_test(&self, op: TypeOp, source: &Expr, class: ClassId, holds: bool) -> Claim {
        let exact = op == TypeOp::IsTypeOf && self.metamodel.layout(class).descendants.len() > 1;
        let claim = test(source, Test::Kind { classes: vec![class], exact }, holds);
        // `null` is a kind of every class.
        let covers_null = op == TypeOp::IsKindOf && self.may_be_null(source);
        if covers_null { Claim::join(!holds, [test(source, Test::Defined, !holds), claim]) } else { claim }
    }

    /// How well a term serves as the subject: best if it is about the innermost collection, worst if it is a constant.
    fn prominence(&self, term: &Expr) -> (Option<usize>, bool, bool) {
        let mentioned = self.members.iter().rfind(|(member, _)| term.descendants().any(|part| part == member));
        let collection = mentioned.and_then(|(_, source)| self.members.iter().position(|member| member.1 == *source));
        (collection, *term.kind() == ExprKind::This, term.as_literal().is_none())
    }

    fn comparison(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Claim {
        let is_swapped = self.prominence(b) > self.prominence(a) && !is_size(a);
        let (op, a, b) = if is_swapped { (op.mirrored(), b, a) } else { (op, a, b) };
        self.precedence(op, a, b).unwrap_or_else(|| self.ordered_comparison(op, a, b))
    }

    /// `list->indexOf(a) < list->indexOf(b)`, where both run through that list.
    fn precedence(&self, op: BinaryOp, a: &Expr, b: &Expr) -> Option<Claim> {
        let position = |term: &Expr| match term.kind() {
            ExprKind::Call(Op::IndexOf, list, item) => {
                Some((item[0].clone(), list.clone())).filter(|it| self.members.contains(it))
            }
            _ => None,
        };
        let (a, b) = position(a).zip(position(b)).filter(|(a, b)| a.1 == b.1)?;
        match op {
            BinaryOp::Less => Some(test(&a.0, Test::Precedes(b.0), true)),
            BinaryOp::Greater => Some(test(&b.0, Test::Precedes(a.0), true)),
            _ => None,
        }
    }

    fn ordered_comparison(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Claim {
        let bounds = if let Some(Value::Integer(limit)) = b.as_literal() { Bounds::new(op, *limit) } else { None };
        let equal = op == BinaryOp::Equal;
        match (a.kind(), b.kind(), bounds) {
            (ExprKind::Call(Op::Size, source, _), _, Some(bounds)) => self.count(source, bounds),
            (ExprKind::Call(Op::StringSize, text, _), _, Some(bounds)) => test(text, Test::Length(bounds), true),
            (ExprKind::Call(Op::StringIndexOf, text, part), _, Some(bounds @ (Bounds::NONE | Bounds::SOME))) => {
                test(text, Test::Call(Op::StringIndexOf, part[0].clone()), bounds == Bounds::SOME)
            }
            (ExprKind::Binary(BinaryOp::Add, ..), _, Some(bounds)) if let Some((owner, features)) = added_sizes(a) => {
                test(owner, Test::Total(features, bounds), true)
            }
            _ if !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => test(a, Test::Order(op, b.clone()), true),
            (_, ExprKind::Literal(Value::Null), _) => test(a, Test::Defined, !equal),
            (_, ExprKind::Literal(Value::String(text)), _) if text.is_empty() => {
                test(a, Test::Length(Bounds::NONE), equal)
            }
            (_, ExprKind::Literal(Value::Boolean(value)), _) if *a.ty() == Type::Boolean && !self.may_be_null(a) => {
                self.read(a, *value == equal)
            }
            (_, ExprKind::Call(change @ (Op::ToUpperCase | Op::ToLowerCase | Op::Trim), same, _), _) if same == a => {
                test(a, Test::Unchanged(*change), equal)
            }
            (ExprKind::Call(change @ (Op::ToUpperCase | Op::ToLowerCase | Op::Trim), same, _), ..) if same == b => {
                test(b, Test::Unchanged(*change), equal)
            }
            _ if [a, b].iter().all(|side| *side.ty() == Type::Boolean)
                && [a, b].iter().any(|side| is_condition(side)) =>
            {
                self.agreement(a, b, equal)
            }
            _ => test(a, Test::Equals(vec![b.clone()]), equal),
        }
    }

    fn call(&mut self, op: Op, source: &Expr, argument: Option<&Expr>, holds: bool) -> Option<Claim> {
        Some(match (op, argument) {
            (Op::OclIsUndefined, _) => test(source, Test::Defined, !holds),
            (Op::IsEmpty | Op::NotEmpty, _) => {
                self.count(source, if holds == (op == Op::IsEmpty) { Bounds::NONE } else { Bounds::SOME })
            }
            (Op::Includes | Op::Excludes, Some(item)) => {
                self.membership(without_conversion(source), item, holds == (op == Op::Includes))
            }
            (
                Op::IncludesAll | Op::ExcludesAll | Op::StartsWith | Op::EndsWith | Op::Matches | Op::EqualsIgnoreCase,
                Some(other),
            ) => test(without_conversion(source), Test::Call(op, without_conversion(other).clone()), holds),
            _ => return None,
        })
    }

    fn membership(&self, collection: &Expr, item: &Expr, holds: bool) -> Claim {
        match collection.kind() {
            ExprKind::Collection(_, items) if !items.is_empty() && items.iter().all(|item| item.1.is_none()) => {
                test(item, Test::Equals(items.iter().map(|item| item.0.clone()).collect()), holds)
            }
            _ => match closure_steps(collection) {
                Some((start, steps)) if start == item => test(item, Test::Cycle(steps), holds),
                _ if self.prominence(collection) > self.prominence(item) => {
                    test(collection, Test::Call(Op::Includes, item.clone()), holds)
                }
                _ => test(item, Test::Among(collection.clone()), holds),
            },
        }
    }

    fn count(&mut self, source: &Expr, bounds: Bounds) -> Claim {
        match source.kind() {
            _ if !source.ty().is_collection() && [Bounds::NONE, Bounds::ONE, Bounds::SOME].contains(&bounds) => {
                test(source, Test::Defined, bounds != Bounds::NONE)
            }
            // Collecting a single value keeps nulls and repeats, and so the count.
            ExprKind::Property(owners, feature)
                if owners.ty().is_collection() && !self.metamodel[*feature].is_many() =>
            {
                self.count(owners, bounds)
            }
            ExprKind::Call(Op::Intersection, a, b) if bounds == Bounds::NONE || bounds == Bounds::SOME => {
                let other = without_conversion(&b[0]).clone();
                test(without_conversion(a), Test::Call(Op::ExcludesAll, other), bounds == Bounds::NONE)
            }
            _ => counted(self.group(source), bounds),
        }
    }

    /// `source`, with its `select`s and the like taken as the filter.
    pub fn group(&mut self, source: &Expr) -> Group {
        match source.kind() {
            ExprKind::Iterate { iteration: op @ (Iteration::Select | Iteration::Reject), source, body, .. } => {
                let mut group = self.group(source);
                let condition = self.inside(&group, body, *op == Iteration::Select);
                self.narrow(&mut group, condition);
                group
            }
            ExprKind::TypeCall(op @ (TypeOp::SelectByKind | TypeOp::SelectByType), source, Type::Class(class)) => {
                let mut group = self.group(source);
                let op = if *op == TypeOp::SelectByKind { TypeOp::IsKindOf } else { TypeOp::IsTypeOf };
                let condition = self.kind_test(op, &group.member, *class, true);
                self.narrow(&mut group, condition);
                group
            }
            ExprKind::Call(Op::AsSet | Op::AsOrderedSet, source, _) => Group { distinct: true, ..self.group(source) },
            _ => {
                let member = Expr::fresh(source.ty().element().clone());
                Group { source: source.clone(), member, kind: None, filter: Vec::new(), distinct: false }
            }
        }
    }

    fn narrow(&self, group: &mut Group, condition: Claim) {
        for part in condition.parts(true) {
            match &part {
                Claim::Test { subject, test: Test::Kind { classes, exact: false }, holds: true }
                    if *subject == group.member && classes.len() == 1 && group.kind.is_none() =>
                {
                    group.kind = Some(classes[0]);
                }
                _ => group.filter.push(part),
            }
        }
        drop_implied_guards(&mut group.filter);
    }

    /// Reads the body of an iterator over `group`.
    fn inside(&mut self, group: &Group, body: &Expr, holds: bool) -> Claim {
        self.members.push((group.member.clone(), group.source.clone()));
        let body = body.instantiate(std::slice::from_ref(&group.member));
        let claim = self.assuming(&group.filter, true, |reader| reader.read(&body, holds));
        self.members.pop();
        claim
    }

    fn quantifier(&mut self, iteration: Iteration, source: &Expr, body: &Expr, holds: bool) -> Claim {
        let mut group = self.group(source);
        if iteration == Iteration::IsUnique {
            let key = body.instantiate(std::slice::from_ref(&group.member));
            return Claim::Unique { keys: key_parts(&key), group, holds };
        }
        let is_universal = iteration == Iteration::ForAll;
        let condition = self.inside(&group, body, holds || !is_universal);
        if is_universal && holds {
            return Claim::Each(group, Box::new(condition));
        }
        self.narrow(&mut group, condition);
        match (iteration, holds) {
            (Iteration::One, true) => Claim::Count(group, Bounds::ONE),
            (Iteration::One, false) => Claim::Any(
                [Bounds::NONE, Bounds { least: 2, most: None }].map(|n| Claim::Count(group.clone(), n)).into(),
            ),
            (Iteration::Exists, false) => counted(group, Bounds::NONE),
            _ => counted(group, Bounds::SOME),
        }
    }
}

/// Whether a model that meets the multiplicities can have null for `feature`.
pub fn is_optional(metamodel: &Metamodel, feature: FeatureId) -> bool {
    let declared = &metamodel[feature];
    !declared.is_many() && declared.multiplicity.lower == 0 && declared.default.is_null()
}

/// For `start.a.b->closure(x | x.a.b)`, the start and the features `a` and `b`.
pub fn closure_steps(expr: &Expr) -> Option<(&Expr, Vec<FeatureId>)> {
    let ExprKind::Iterate { iteration: Iteration::Closure, source, body, .. } = expr.kind() else { return None };
    let (variable, steps) = path(without_conversion(body));
    let start = steps.iter().rev().try_fold(without_conversion(source), |reached, step| match reached.kind() {
        ExprKind::Property(owner, feature) if feature == step => Some(owner),
        _ => None,
    })?;
    (*variable.kind() == ExprKind::Variable(0) && !steps.is_empty()).then_some((start, steps))
}

/// For `x.a->size() + x.b->size()`, the object `x` and its different features `a` and `b`.
fn added_sizes(expr: &Expr) -> Option<(&Expr, Vec<FeatureId>)> {
    match expr.kind() {
        ExprKind::Call(Op::Size, values, _) => owned(values).map(|(owner, feature)| (owner, vec![feature])),
        ExprKind::Binary(BinaryOp::Add, a, b) => {
            let ((owner, features), (same, more)) = (added_sizes(a)?, added_sizes(b)?);
            (owner == same && !more.iter().any(|it| features.contains(it))).then(|| (owner, [features, more].concat()))
        }
        _ => None,
    }
}

/// A count or, if it asks whether any member equals a value, a test of membership.
fn counted(group: Group, bounds: Bounds) -> Claim {
    if let [Claim::Test { subject, test: Test::Equals(values), holds: true }] = &group.filter[..]
        && let [value] = &values[..]
        && *subject == group.member
        && group.kind.is_none()
        && [Bounds::NONE, Bounds::SOME].contains(&bounds)
        && value.as_literal().is_none()
        && !value.descendants().any(|part| part == subject)
    {
        return test(value, Test::Among(group.source.clone()), bounds == Bounds::SOME);
    }
    Claim::Count(group, bounds)
}

fn is_denial(claim: &Claim) -> bool {
    matches!(
        claim,
        Claim::Test { holds: false, .. }
            | Claim::Test { test: Test::Order(BinaryOp::LessOrEqual, _), .. }
            | Claim::Count(_, Bounds::NONE)
    )
}

fn is_value(expr: &Expr, value: bool) -> Claim {
    test(expr, Test::Equals(vec![Expr::boolean(value)]), true)
}

fn is_size(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Call(Op::Size, ..))
}

fn is_condition(expr: &Expr) -> bool {
    !matches!(expr.kind(), ExprKind::Property(..) | ExprKind::Literal(_) | ExprKind::Variable(_))
}

/// The parts of a compound key.
fn key_parts(key: &Expr) -> Vec<Expr> {
    match key.kind() {
        ExprKind::Tuple(parts) => parts.iter().map(|part| part.1.clone()).collect(),
        ExprKind::Collection(CollectionKind::Sequence, items)
            if !items.is_empty() && items.iter().all(|item| item.1.is_none()) =>
        {
            items.iter().map(|item| item.0.clone()).collect()
        }
        _ => vec![key.clone()],
    }
}
