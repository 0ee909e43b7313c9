//! `dump`, against what EMF makes of the same files.

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, checkout};

/// Each folder has a `case.json` with EMF's dump, or with the file and line of its refusal.
#[test]
fn agrees_with_emf_on_every_case() {
    for entry in fs::read_dir(checkout("fixtures/xmi/cases")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let scratch = Scratch::copy_of(&format!("fixtures/xmi/cases/{name}"));
        let case: Value = serde_json::from_str(&scratch.read("case.json")).unwrap();
        let arguments = |key: &str, flag: &str| -> String {
            case[key].as_array().unwrap().iter().map(|path| format!(" {flag} {path}")).collect()
        };
        let run = scratch.run(&format!("dump{}{}", arguments("metamodels", "--metamodel"), arguments("models", "")));
        match case["file"].as_str() {
            Some(file) => drop(run.exits(2).complains(&format!("{file}:{}:", case["line"]))),
            None => assert_eq!(run.exits(0).json(), case["expect"], "{name}"),
        }
    }
}

#[test]
fn finds_the_metamodel_beside_the_model() {
    Scratch::copy_of("fixtures/xmi/cases/defaults").run("dump model.xmi").exits(0).prints("model.xmi#/");
}
