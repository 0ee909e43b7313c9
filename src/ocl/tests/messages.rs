//! What is said of a faulty expression, and of one that passes a limit.

use std::time::Instant;

use super::{WORLD, class};
use crate::ocl::{Evaluator, Limit, Source, Type};

/// The error, or else the warnings.
fn said(text: &str) -> String {
    let mut warnings = Vec::new();
    match WORLD.0.check(&Type::Class(class("Person")), &Source::file("e", text), &mut warnings) {
        Ok(_) => warnings.iter().map(ToString::to_string).collect(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn an_error_has_a_place_and_says_what_to_write() {
    for (text, start, help) in [
        ("age > 1 and\n  self.nmae <> null", "e:2:8: error: `Person` has no feature `nmae`", "did you mean `name`?"),
        ("'\u{e9}' = nmae", "e:1:7: error: unknown name `nmae`", "did you mean `name`?"),
        ("oclIsKindOf(Mananger)", "e:1:13: error: unknown type `Mananger`", "did you mean `Manager`?"),
        ("oclIsKindOf(Car)", "e:1:13: error: unknown type `Car`", "did you mean `world::things::Car`?"),
        ("favourite = blue", "e:1:13: error: unknown name `blue`", "did you mean `Color::blue`?"),
        ("Color::gren", "e:1:8: error: unknown name `Color::gren`", "did you mean `green`?"),
        ("children->forall(age > 1)", "e:1:11: error: `OrderedSet(Person)` has no operation", "did you mean `forAll`?"),
        ("children->filter(c | true)", "e:1:11: error: `filter` is no iterator", "did you mean `select`?"),
        ("children->collectBy(c | 1)", "e:1:11: error: `collectBy` makes a `Map`", "`collect` tuples"),
        ("children.size()", "e:1:10: error: `Person` has no operation `size()`", "write `->size`"),
        ("name.length()", "e:1:6: error: `String` has no operation `length()`", "did you mean `size`?"),
        ("greet(1)", "e:1:1: error: `Person` has no operation `greet(Integer)`", "there is `greet(String)`"),
        ("spouse.salary", "e:1:8: error: `Person` has no feature `salary`", "write `oclAsType(Employee).salary`"),
        ("friends->first()", "e:1:10: error: `Set(Person)` has no operation", "`->asSequence()`"),
        ("not age > 18", "e:1:1: error: `not` needs a Boolean", "write `not (a = b)`"),
        ("age != 3", "e:1:5: error: `!=` is not OCL", "write `<>`"),
        ("name.matches('\\d')", "e:1:14: error: unknown escape `\\d`", "for a backslash"),
        ("children[0]", "e:1:10: error: expected a name", "`->at(1)`"),
        ("age@pre", "e:1:4: error: `@pre` belongs only in a postcondition", ""),
        ("let x : Integer = 'a' in x", "e:1:5: error: `x` is of type Integer, but its value is of type String", ""),
    ] {
        assert!(said(text).starts_with(start) && said(text).contains(help), "{text}: {}", said(text));
    }
}

#[test]
fn what_pivot_lets_through_is_a_warning() {
    for text in [
        "if age then 1 else 2 endif",
        "children->exists(age)",
        "children->sum()",
        "age > '18'",
        "favourite = 'blue'",
        "name.matches('[')",
    ] {
        assert!(said(text).contains(": warning: "), "{text}: {}", said(text));
    }
    assert_eq!(said("spouse = null or age = 1.5 or spouse <> oclContainer()"), "");
}

fn run(text: &str) -> Result<bool, Limit> {
    let (environment, model) = &*WORLD;
    let compiled = environment.compile(&environment.parse(class("World"), text).unwrap());
    Evaluator::new(model).test(&compiled, model.objects().next().unwrap()).map(|truth| truth.as_bool().unwrap())
}

#[test]
fn a_limit_is_never_a_value() {
    for (text, limit) in [
        ("Sequence{1..1000000000}", Limit::Elements),
        ("Sequence{1..5000}->product(Sequence{1..5000})", Limit::Elements),
        ("Sequence{1..99}->iterate(i; a : OclAny = 1 | Sequence{a, a})", Limit::Elements),
        ("Sequence{1..9999}->iterate(i; a : OclAny = 1 | Sequence{a})", Limit::Nesting),
        ("Sequence{1..99}->iterate(i; a : String = 'a' | a + a)", Limit::String),
        ("Sequence{1..99}->iterate(i; a : Integer = 3 | a * a)", Limit::Digits),
        ("factorial(30000)", Limit::Recursion),
        ("'a'.matches('\\\\X')", Limit::Pattern),
    ] {
        assert_eq!(run(&format!("let v : OclAny = {text} in v.oclIsInvalid() or true")), Err(limit), "{text}");
    }
}

#[test]
fn a_deadline_ends_a_long_run() {
    let (environment, model) = &*WORLD;
    let endless =
        environment.parse(class("World"), "Sequence{1..999}->forAll(a, b, c, d | a + b + c + d > 0)").unwrap();
    let evaluator = Evaluator::new(model).with_deadline(Instant::now());
    assert_eq!(evaluator.test(&environment.compile(&endless), model.objects().next().unwrap()), Err(Limit::Time));
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for (opening, closing) in
        [("(", ")"), ("not ", ""), ("", " and true"), ("Set{", "}"), ("let a = true in ", ""), ("", ".oclAsSet()")]
    {
        let text = format!("{}true{}", opening.repeat(20_000), closing.repeat(20_000));
        assert!(said(&text).contains("nests more than 500 deep"), "{opening}{closing}");
    }
    let doubling = "let a = Tuple{a = a, b = a} in ".repeat(100);
    assert!(said(&format!("let a = 1 in {doubling} a")).contains("nests more than"));
}
