//! `wellform compare`.

use crate::support::Scratch;

fn depot() -> Scratch {
    let scratch = Scratch::copy_of("fixtures/generate");
    let rules = scratch.read("depot.ocl");
    scratch
        .write("laxer.ocl", rules.replace("age >= 21", "age >= 18").replace("inv Electric: fuel = Fuel::electric", ""));
    scratch
}

#[test]
fn each_difference_has_a_witness_that_check_confirms() {
    let scratch = depot();
    let run = scratch.run("compare laxer.ocl depot.ocl --witnesses out").exits(1);
    let run = run.prints("B's Driver::WorkingAge is stronger than A's Driver::WorkingAge");
    run.prints("B's Tram::Electric is missing from A").prints("FOU 6, SUB 1, INC 0, MIS 1").prints("◄ breaks it");
    for witness in ["out/B5-Electric.xmi", "out/B7-WorkingAge.xmi"] {
        scratch.run(&format!("check {witness} --metamodel depot.ecore --rules laxer.ocl")).exits(0);
        scratch.run(&format!("check {witness} --metamodel depot.ecore --rules depot.ocl")).exits(1);
    }
}

#[test]
fn documents_and_annotated_copies_compare_alike() {
    let scratch = depot();
    scratch.run("convert depot.ocl --out strict/depot.ecore").exits(0);
    scratch.run("convert laxer.ocl --out lax/depot.ecore").exits(0);
    scratch.run("compare depot.ocl strict/depot.ecore").exits(0).prints("FOU 8, SUB 0, INC 0, MIS 0");
    let result = scratch.run("compare lax/depot.ecore strict/depot.ecore --format json").exits(1).json();
    assert_eq!(["fou", "sub", "inc", "mis"].map(|key| result[key].as_u64().unwrap()), [6, 1, 0, 1]);
}

#[test]
fn each_side_has_its_own_definitions() {
    let scratch = depot();
    for (name, age) in [("a", 18), ("b", 21)] {
        let rules =
            format!("import 'depot.ecore'\ncontext Driver def: least : Integer = {age} inv Adult: age >= least");
        scratch.write(&format!("{name}.ocl"), rules);
    }
    scratch.run("compare a.ocl b.ocl").exits(1).prints("A's Driver::Adult is weaker than B's Driver::Adult");
}

#[test]
fn a_rule_that_cannot_run_is_an_error() {
    let scratch = depot();
    scratch.write("typo.ocl", "import 'depot.ecore'\ncontext Driver inv Adult: aeg >= 18");
    scratch.run("compare typo.ocl typo.ocl").exits(2).complains("typo.ocl:2");
    scratch.run("compare depot.ocl gone.ocl").exits(2).complains("gone.ocl");
}
