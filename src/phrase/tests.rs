use std::fmt::Write;

use crate::ecore::ClassId;
use crate::ocl::{Environment, Expr};
use crate::xmi::metamodel_from_text;

pub(super) fn environment() -> Environment {
    Environment::new(metamodel_from_text(include_str!("../../fixtures/phrase/works.ecore")).unwrap())
}

/// `Class: condition`.
pub(super) fn rule(environment: &Environment, line: &str) -> (ClassId, Expr) {
    let (metamodel, (class, text)) = (environment.metamodel(), line.split_once(": ").unwrap());
    let class = metamodel.classes().find(|&id| metamodel[id].name == class).unwrap();
    (class, environment.parse(class, text).unwrap_or_else(|error| panic!("{line}: {error}")))
}

pub(super) const RULES: &str = include_str!("../../fixtures/phrase/rules.txt");

#[test]
fn names_and_sentences() {
    let (environment, mut all) = (environment(), String::new());
    for line in RULES.lines() {
        let (class, body) = rule(&environment, line);
        let (name, sentence) = (super::name(&environment, class, &body), super::sentence(&environment, class, &body));
        writeln!(all, "{line}\n  {name}\n  {sentence}").unwrap();
    }
    insta::assert_snapshot!(all);
}

#[test]
fn names_that_clash_take_their_class_and_then_a_number() {
    let environment = environment();
    let lines = ["Press: outgoing->size() = 1", "Oven: outgoing->size() = 1", "Belt: speed > 0", "Belt: 0 < speed"];
    let rules = lines.map(|line| rule(&environment, line));
    let names = super::names(&environment, rules.iter().map(|(class, body)| (*class, body)), ["PositiveSpeed"]);
    let expected =
        ["PressHasExactlyOneOutgoingBelt", "OvenHasExactlyOneOutgoingBelt", "BeltPositiveSpeed", "BeltPositiveSpeed_2"];
    assert_eq!(names, expected);
}

#[test]
fn a_users_text_is_never_taken_for_a_token() {
    let environment = environment();
    let (class, body) = rule(&environment, "Station: name <> '\u{f0000}\\n'");
    assert_eq!(super::sentence(&environment, class, &body), r#"A station's name must not be "\u{f0000}\n"."#);
}

#[test]
fn nested_lets_do_not_explode() {
    let environment = environment();
    let lets: String = (1..30).map(|n| format!("let v{n} : Integer = v{0} + v{0} in ", n - 1)).collect();
    let (class, body) = rule(&environment, &format!("Belt: let v0 : Integer = speed in {lets}v29 > 0"));
    assert!(super::sentence(&environment, class, &body).starts_with("A belt must meet the condition `let "));
}
