//! The form of printed text, and the builders that learners use.

use super::{WORLD, class};
use crate::ocl::{BinaryOp, Evaluator, Expr, Iteration, Value};

fn reprint(context: &str, text: &str) -> String {
    WORLD.0.print(class(context), &WORLD.0.parse(class(context), text).unwrap())
}

fn feature(source: &Expr, name: &str) -> Expr {
    let metamodel = WORLD.0.metamodel();
    source.navigate(metamodel, metamodel.feature_named(source.ty().element().class().unwrap(), name).unwrap())
}

#[test]
fn says_all_that_either_engine_needs() {
    for (context, written, printed) in [
        ("Person", "children->forAll(age < 40)", "self.children->forAll(p | p.age < 40)"),
        (
            "Person",
            "children->exists(x | x.children->exists(x | x.retired))",
            "self.children->exists(x | x.children->exists(x2 | x2.retired))",
        ),
        ("Person", "let n = age in n > 1", "let n : Integer = self.age in n > 1"),
        ("Person", "spouse?.age", "let p : Person = self.spouse in if p = null then null else p.age endif"),
        ("Person", "favourite = world::Color::red", "self.favourite = Color::red"),
        ("Person", "owns->selectByKind(things::Car)", "self.owns->selectByKind(world::things::Car)"),
        (
            "Car",
            "color = Color::red and fuel = Fuel::petrol",
            "self.color = world::Color::red and self.fuel = Fuel::petrol",
        ),
        ("Task", "self.body = 'it\\'s\\n' or _'in' > 0", "self._'body' = 'it\\'s\\n' or self._'in' > 0"),
        ("Company", "revenue < 5000000001", "self.revenue < 5 * 1000000000 + 1"),
        ("Company", "revenue > -2147483648", "self.revenue > -(2147483647 + 1)"),
    ] {
        assert_eq!(reprint(context, written), printed);
    }
}

#[test]
fn keeps_only_the_parentheses_that_help() {
    for (written, printed) in [
        ("((1 + (2 * 3)) - (4 - 5)) > 0", "1 + 2 * 3 - (4 - 5) > 0"),
        ("((true and false) or (not true)) implies (true)", "true and false or not true implies true"),
        ("true implies false implies true", "(true implies false) implies true"),
        ("true or false xor true", "(true or false) xor true"),
        ("1 < 2 = true", "(1 < 2) = true"),
        ("not (1 = 2)", "not (1 = 2)"),
        ("1 - (-2)", "1 - -2"),
    ] {
        assert_eq!(reprint("World", written), printed);
    }
}

#[test]
fn builders_nest_and_equal_what_is_parsed() {
    let this = Expr::this(class("Person"));
    let is_adult = feature(&this, "age").binary(BinaryOp::GreaterOrEqual, &Expr::integer(18));
    let built = feature(&this, "children").iterate_pairs(Iteration::ForAll, |a, b| {
        feature(&a, "friends")
            .iterate(Iteration::Exists, |friend| friend.differs(&b).and(&is_adult.replace_self(&friend)))
    });
    let text = "self.children->forAll(p1, p2 | p1.friends->exists(p | p <> p2 and p.age >= 18))";
    assert_eq!(WORLD.0.print(class("Person"), &built), text);
    assert_eq!(
        WORLD.0.parse(class("Person"), "children->forAll(a, b | a.friends->exists(c | c <> b and c.age >= 18))"),
        Ok(built)
    );
}

#[test]
fn a_body_runs_and_prints_apart_from_its_loop() {
    let ((environment, model), person) = (&*WORLD, class("Person"));
    let rule = environment.parse(person, "children->forAll(a, b | a.age - b.age < self.age)").unwrap();
    let (body, _) = rule.operands().last().unwrap();
    assert_eq!(environment.print_open(person, body, &["x".into(), "y".into()]), "x.age - y.age < self.age");
    // Ada is 52, Bob 67 and Gus 3.
    let [ada, bob, gus] = [0, 1, 6].map(|number| crate::xmi::find(model, &format!("//@people.{number}")).unwrap());
    let run = |a, b| Evaluator::new(model).evaluate_with(&environment.compile(body), ada, &[a, b]).unwrap();
    assert_eq!(run(Value::Object(bob), Value::Object(gus)), Value::Boolean(false));
    assert_eq!(run(Value::Object(gus), Value::Object(bob)), Value::Boolean(true));
    assert_eq!(run(Value::Invalid, Value::Object(bob)), Value::Invalid);
}

#[test]
fn reads_go_through_derived_features_and_overriding_operations() {
    let metamodel = WORLD.0.metamodel();
    let reads =
        WORLD.0.reads(&WORLD.0.parse(class("Person"), "Unit.allInstances()->size() < income() and isAdult").unwrap());
    let features: Vec<_> = reads.features.iter().map(|&feature| metamodel[feature].name.as_str()).collect();
    assert_eq!(features, ["age", "isAdult", "salary", "bonus"]);
    assert_eq!((reads.extents, reads.containment, reads.unknown), ([class("Unit")].into(), false, None));
}
