//! Expressions whose values were recorded from Eclipse OCL's Pivot engine.

use serde_json::{Value as Json, json};

use super::{WORLD, fixture};
use crate::model::ObjectId;
use crate::ocl::{Compiled, Evaluator, Expr};
use crate::xmi::{self, Fragments};

pub struct Case {
    pub text: String,
    pub object: ObjectId,
    /// `None` if Eclipse refuses the expression.
    pub value: Option<Json>,
}

pub fn cases() -> Vec<Case> {
    let mut files: Vec<_> =
        std::fs::read_dir(fixture("expressions")).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let lines: String = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let case = |line: Json| Case {
        text: line["expr"].as_str().unwrap().into(),
        object: xmi::find(&WORLD.1, line["self"].as_str().unwrap()).unwrap(),
        value: line.get("value").map(canonical),
    };
    lines.lines().map(|line| case(serde_json::from_str(line).unwrap())).collect()
}

/// Sets and bags sorted, and reals rounded.
fn canonical(value: &Json) -> Json {
    match value {
        Json::Array(items) => items.iter().map(canonical).collect(),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(key, inner)| match (key.as_str(), canonical(inner)) {
                ("real", Json::Number(real)) => (key.clone(), json!(format!("{:.9e}", real.as_f64().unwrap() + 0.0))),
                ("set" | "bag", Json::Array(mut items)) => {
                    items.sort_by_key(Json::to_string);
                    (key.clone(), Json::Array(items))
                }
                (_, inner) => (key.clone(), inner),
            });
            entries.collect::<std::collections::BTreeMap<_, _>>().into_iter().collect()
        }
        _ => value.clone(),
    }
}

impl Case {
    fn parse(&self, text: &str) -> crate::diagnostic::Result<Expr> {
        WORLD.0.parse(WORLD.1.class_of(self.object), text)
    }

    fn run(&self, compiled: &Compiled) -> Json {
        let (model, fragments) = (&WORLD.1, Fragments::new(&WORLD.1));
        match Evaluator::new(model).evaluate(compiled, self.object) {
            Ok(value) => canonical(&value.to_json(model.metamodel(), &|object| fragments.of(object).to_string())),
            Err(limit) => json!(limit.to_string()),
        }
    }
}

fn assert_each(fault: impl Fn(&Case) -> Option<String>) {
    let cases = cases();
    let faults: Vec<_> = cases.iter().filter_map(|case| Some(format!("{}: {}", case.text, fault(case)?))).collect();
    assert!(cases.len() > 1000 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn both_plans_give_what_eclipse_gives() {
    assert_each(|case| match (case.parse(&case.text), &case.value) {
        (Err(_), None) => None,
        (Err(error), Some(_)) => Some(error.to_string()),
        (Ok(_), None) => Some("should be refused".into()),
        (Ok(expr), Some(wanted)) => {
            let got = [WORLD.0.compile(&expr), WORLD.0.compile_plainly(&expr)].map(|compiled| case.run(&compiled));
            got.iter().any(|got| got != wanted).then(|| format!("{} (plainly {}), not {wanted}", got[0], got[1]))
        }
    });
}

#[test]
fn what_is_printed_parses_to_an_equal_expression() {
    assert_each(|case| {
        let expr = case.parse(&case.text).ok()?;
        let printed = WORLD.0.print(WORLD.1.class_of(case.object), &expr);
        let again = case.parse(&printed);
        (again.as_ref() != Ok(&expr)).then(|| format!("{printed} gave {:?}", again.err()))
    });
}

#[test]
fn the_annotations_of_the_world_and_of_ecore_are_sound() {
    assert_eq!(WORLD.0.warnings(), []);
}
