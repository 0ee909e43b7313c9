//! `wellform generate`.

use crate::support::Scratch;

fn depot() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/generate/depot.ecore", "depot.ecore").copy("fixtures/generate/depot.ocl", "depot.ocl");
    scratch
}

#[test]
fn check_agrees_with_the_labels_and_the_list_of_violations() {
    let scratch = depot();
    scratch.run("generate --count 8 --out out").exits(0).prints("8 valid and 8 invalid").prints("7 of 7 classes");
    scratch.run("check --expect-labels").exits(0);
    let verdicts =
        scratch.run("check out/invalid --metamodel depot.ecore --rules depot.ocl --format json").exits(1).json();
    let row = |model: &serde_json::Value| {
        let file = model["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
        format!("{file}\t{}\n", model["violations"][0]["rule"].as_str().unwrap())
    };
    assert_eq!(
        scratch.read("out/violations.tsv"),
        verdicts["models"].as_array().unwrap().iter().map(row).collect::<String>()
    );
}

#[test]
fn nothing_is_written_over() {
    let scratch = depot();
    scratch.write("out/valid/000.xmi", "mine");
    scratch.run("generate --metamodel depot.ecore --rules depot.ocl --out out").exits(2).complains("in use");
    assert_eq!(scratch.read("out/valid/000.xmi"), "mine");
}

#[test]
fn without_rules_the_models_are_no_examples_until_they_are_sorted() {
    let scratch = depot();
    scratch.run("generate --metamodel depot.ecore --count 3 --out out").exits(0).prints("Wrote 3 models");
    scratch.run("check out --metamodel depot.ecore").exits(0);
    scratch.run("learn out --metamodel depot.ecore").exits(2).complains("skipped 3 models under unlabelled/");
}

#[test]
fn values_come_from_the_examples() {
    let scratch = Scratch::copy_of("ecore-samples/greenhouse");
    scratch.run("generate --count 4 --out out").exits(0);
    let examples =
        ["extension", "nursery", "orchids", "tomatoes"].map(|name| scratch.read(&format!("sites/{name}.xmi"))).concat();
    let models: String = (0..4).map(|index| scratch.read(&format!("out/valid/00{index}.xmi"))).collect();
    let names: Vec<_> = models.split(" name=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(2 * names.iter().filter(|name| examples.contains(&format!("\"{name}\""))).count() > names.len());
}

#[test]
fn a_rule_that_cannot_run_stops_it() {
    let scratch = depot();
    scratch.write("more.ocl", "import 'depot.ecore'\ncontext Driver inv Typo: aeg > 0");
    scratch.run("generate --count 2 --out out").exits(2).complains("more.ocl:2");
    assert!(!scratch.path("out").exists());
    scratch.run("generate --count 2 --out out --skip-broken-rules").exits(0);
}

#[test]
fn it_says_why_it_found_nothing() {
    let scratch = depot();
    scratch.write("more.ocl", "import 'depot.ecore'\ncontext Depot inv NoStops: stops->isEmpty()");
    scratch.run("generate --budget 2000 --out out").exits(2).complains("Depot::HasRoute and Depot::NoStops");
    scratch.copy("fixtures/generate/impossible.ecore", "impossible.ecore");
    scratch.run("generate --metamodel impossible.ecore --out out").exits(2).complains("Doll requires `inner`");
}
