//! A claim must hold exactly where its expression does. This turns claims back into expressions, and runs both.

use rand::prelude::*;

use super::claim::{Bounds, Claim, Group, Test};
use super::tests::{RULES, environment, rule};
use crate::ecore::Metamodel;
use crate::generate::{Finder, Goal, random_stream};
use crate::ocl::{BinaryOp, CollectionKind, Evaluator, Expr, Iteration, Op, Truth, TypeOp};

fn expression(metamodel: &Metamodel, claim: &Claim) -> Expr {
    let each = |parts: &[Claim]| parts.iter().map(|part| expression(metamodel, part)).collect::<Vec<_>>();
    let over = |group: &Group, iteration, body| iterate(&members(metamodel, group), group, iteration, body);
    match claim {
        Claim::Always(value) => Expr::boolean(*value),
        Claim::All(parts) => all(each(parts)),
        Claim::Any(parts) => any(each(parts)),
        Claim::If(conditions, then) => all(each(conditions)).implies(&expression(metamodel, then)),
        Claim::Agree { sides, agree } => is(*agree, each(&sides[..1])[0].equals(&each(&sides[1..])[0])),
        Claim::Each(group, body) => over(group, Iteration::ForAll, expression(metamodel, body)),
        Claim::Count(group, bounds) => within(&members(metamodel, group).size(), *bounds),
        Claim::Unique { group, keys, holds } => {
            let key = Expr::collection(metamodel, CollectionKind::Sequence, keys.iter().cloned());
            is(*holds, over(group, Iteration::IsUnique, key))
        }
        Claim::Test { subject, test, holds } => is(*holds, tested(metamodel, subject, test)),
    }
}

fn tested(metamodel: &Metamodel, subject: &Expr, test: &Test) -> Expr {
    let follow = |start: &Expr, steps: &[_]| steps.iter().fold(start.clone(), |at, &step| at.navigate(metamodel, step));
    match test {
        Test::Flag(feature) => subject.navigate(metamodel, *feature),
        Test::Defined => subject.differs(&Expr::null()),
        // In English, what is not there is of no kind.
        Test::Kind { classes, exact } => {
            let op = if *exact { TypeOp::IsTypeOf } else { TypeOp::IsKindOf };
            subject.differs(&Expr::null()).and(&any(classes.iter().map(|&class| subject.type_call(op, class))))
        }
        Test::Equals(values) => any(values.iter().map(|value| subject.equals(value))),
        Test::Order(op, other) => subject.binary(*op, other),
        Test::Among(collection) => collection.includes(subject),
        Test::Call(Op::StringIndexOf, part) => {
            within(&subject.call(metamodel, Op::StringIndexOf, [part.clone()]), Bounds::SOME)
        }
        Test::Call(op, argument) => subject.call(metamodel, *op, [argument.clone()]),
        Test::Length(bounds) => within(&subject.call(metamodel, Op::StringSize, []), *bounds),
        Test::Unchanged(op) => subject.equals(&subject.call(metamodel, *op, [])),
        Test::Total(features, bounds) => {
            let sizes = features.iter().map(|&feature| subject.navigate(metamodel, feature).size());
            within(&sizes.fold(Expr::integer(0), |sum, size| sum.binary(BinaryOp::Add, &size)), *bounds)
        }
        Test::Cycle(steps) => {
            follow(subject, steps).iterate(Iteration::Closure, |next| follow(&next, steps)).includes(subject)
        }
        Test::Precedes(_) => Expr::invalid(),
    }
}

fn members(metamodel: &Metamodel, group: &Group) -> Expr {
    let kind = group.kind.map(|kind| group.member.is_kind_of(kind));
    let filter = all(kind.into_iter().chain(group.filter.iter().map(|part| expression(metamodel, part))));
    iterate(
        &if group.distinct { group.source.as_set() } else { group.source.clone() },
        group,
        Iteration::Select,
        filter,
    )
}

fn iterate(source: &Expr, group: &Group, iteration: Iteration, body: Expr) -> Expr {
    source.iterate(iteration, |element| {
        body.substitute(&|index, ty| {
            Some(Expr::variable(index, ty.clone())).filter(|it| *it != group.member).unwrap_or(element.clone())
        })
    })
}

fn within(count: &Expr, bounds: Bounds) -> Expr {
    let most = bounds.most.map(|most| count.binary(BinaryOp::LessOrEqual, &Expr::integer(most)));
    all(most.into_iter().chain([count.binary(BinaryOp::GreaterOrEqual, &Expr::integer(bounds.least))]))
}

fn all(parts: impl IntoIterator<Item = Expr>) -> Expr {
    parts.into_iter().fold(Expr::boolean(true), |all, part| all.and(&part))
}

fn any(parts: impl IntoIterator<Item = Expr>) -> Expr {
    parts.into_iter().fold(Expr::boolean(false), |any, part| any.or(&part))
}

fn is(holds: bool, condition: Expr) -> Expr {
    if holds { condition } else { condition.not() }
}

fn combination(metamodel: &Metamodel, atoms: &[Expr], depth: u32, rng: &mut impl Rng) -> Expr {
    if depth == 0 {
        return atoms.choose(rng).unwrap().clone();
    }
    let [a, b] = [depth - 1, rng.random_range(0..depth)].map(|depth| combination(metamodel, atoms, depth, rng));
    let this = Expr::this(metamodel.classes().find(|&class| metamodel[class].name == "Station").unwrap());
    let parts = this.navigate(metamodel, metamodel.feature_named(this.ty().class().unwrap(), "parts").unwrap());
    match rng.random_range(0..8) {
        0 => a.not(),
        1 => a.if_else(metamodel, &b, &Expr::boolean(rng.random())),
        2 => parts.iterate(*[Iteration::ForAll, Iteration::Exists, Iteration::One].choose(rng).unwrap(), |part| {
            a.replace_self(&part)
        }),
        _ => a.binary(*[BinaryOp::And, BinaryOp::Or, BinaryOp::Implies, BinaryOp::Xor].choose(rng).unwrap(), &b),
    }
}

#[test]
fn a_claim_means_what_its_expression_does() {
    let (environment, mut rng) = (environment(), random_stream(1, 0));
    let metamodel = environment.metamodel();
    let finder = Finder::new(metamodel.clone(), &[]);
    let model = |_| {
        let mut model = finder.find(&Goal::default(), &[], 100, &mut rng).unwrap();
        finder.vary(&Goal::default(), &mut model, 25, &mut rng);
        model
    };
    let models: Vec<_> = (0..12).map(model).collect();
    // A claim cannot be run without its cast, and a key stated from `self` means the same only for a whole model.
    let is_comparable = |line: &&str| !line.contains("oclAsType") && !line.contains("w <> self");
    let mut rules: Vec<_> = RULES.lines().filter(is_comparable).map(|line| rule(&environment, line)).collect();
    let station = rule(&environment, "Station: true").0;
    let atoms: Vec<_> = rules.iter().filter(|rule| rule.0 == station).map(|rule| rule.1.clone()).collect();
    rules.extend((0..600).map(|round| (station, combination(metamodel, &atoms, 1 + round % 3, &mut rng))));

    let mut verdicts = [0; 2];
    for (context, body) in rules {
        let sentence = super::sentence(&environment, context, &body);
        assert!(sentence.is_ascii() && sentence.ends_with('.'), "{sentence}");
        let Some(claim) = super::read(&environment, context, &body) else { continue };
        let both = [&body, &expression(metamodel, &claim)].map(|expr| environment.compile(expr));
        for (model, object) in
            models.iter().flat_map(|model| model.instances(context).map(move |object| (model, object)))
        {
            let [wanted, said] = both.each_ref().map(|compiled| Evaluator::new(model).test(compiled, object).unwrap());
            if [wanted, said].iter().all(|truth| matches!(truth, Truth::True | Truth::False)) {
                assert_eq!(wanted, said, "{}\n{sentence}", environment.print(context, &body));
                verdicts[usize::from(said == Truth::True)] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 2000), "{verdicts:?}");
}
