//! What `learn` prints and writes. Which rules it finds is tested elsewhere, so the rule here is an obvious one.

use crate::support::Scratch;

const RULE: &str = "self.dishes->isUnique(d | d.name)";

fn menu(dishes: &[&str]) -> String {
    let dishes: String = dishes.iter().map(|name| format!(r#"<dishes name="{name}"/>"#)).collect();
    format!(r#"<kitchen:Menu xmlns:kitchen="http://example.org/kitchen">{dishes}</kitchen:Menu>"#)
}

/// Valid menus, and a copy of each in which two dishes have one name.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/rule-files/kitchen.ecore", "kitchen.ecore");
    let names = ["&lt;b>soup", "Pie", "tea", "Rice 2", "kale", "FIGS", "stew", "egg", "Jam", "7up", "naan", "plum"];
    for start in 0..8 {
        let mut dishes = names[start..start + 2 + start % 3].to_vec();
        scratch.write(&format!("valid/{start}.xmi"), menu(&dishes));
        dishes[1] = dishes[0];
        scratch.write(&format!("invalid/{start}.xmi"), menu(&dishes));
    }
    scratch
}

#[test]
fn prints_each_rule_with_its_evidence_and_writes_nothing_unasked() {
    let scratch = project();
    scratch.write("valid/broken.xmi", "<kitchen:Menu");
    let run = scratch.run("learn").exits(0).prints("from 8 valid and 8 invalid examples").prints("UniqueDishNames (");
    let run = run.prints("No two dishes of a menu may have the same name.").prints(RULE);
    let run = run.prints("invalid/0.xmi differs from valid/0.xmi").prints("Classes never used: Drink");
    run.complains("broken.xmi:1").prints("could not be read:\n  valid/broken.xmi");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 3);
}

#[test]
fn gives_the_same_as_json() {
    let result = project().run("learn --format json --out rules.ocl").exits(0).json();
    let rule = result["rules"].as_array().unwrap().iter().find(|rule| rule["ocl"] == RULE).unwrap();
    assert_eq!((&rule["context"], &rule["holds_in"]), (&"Menu".into(), &8.into()));
    assert_eq!(rule["explains"][0]["objects"][0], "/");
    assert_eq!(rule["explains"][0]["difference"]["from"], "valid/0.xmi");
    assert_eq!(result["unexplained"].as_array().unwrap().len(), 0);
    assert_eq!(result["files"][0]["changed"], true);
}

#[test]
fn its_own_rules_are_never_background_but_an_edited_one_is() {
    for file in ["rules.ocl", "kitchen.ecore"] {
        let scratch = project();
        scratch.run(&format!("learn --out {file}")).exits(0).prints("added");
        scratch.run("check --expect-labels").exits(0);
        scratch.run(&format!("learn --out {file}")).exits(0).prints(RULE).prints("up to date");
        scratch.write(file, scratch.read(file).replace("(d | d.name)", "(name)"));
        let run = scratch.run(&format!("learn --out {file}")).exits(0);
        run.prints("need no new rule:\n  UniqueDishNames: invalid/0.xmi").never_says(RULE);
    }
}

#[test]
fn the_report_draws_a_small_violation_and_escapes_names() {
    let scratch = project();
    scratch.run("learn --report out/rules.html").exits(0).prints("Wrote out/rules.html.");
    let page = scratch.read("out/rules.html");
    let card =
        page.split("<article").find(|card| card.starts_with(r#" class="card rule" id="UniqueDishNames""#)).unwrap();
    let count = |text: &str| card.matches(text).count();
    assert_eq!((count("object culprit"), count("object read"), count("<rect")), (1, 2, 3));
    assert!(card.contains("&lt;b&gt;soup") && !page.contains("<b>soup"));
    scratch.run("learn --report out/rules.html --threads 1").exits(0);
    assert_eq!(scratch.read("out/rules.html"), page);
}

#[test]
fn the_report_cuts_a_large_example_down() {
    let scratch = project();
    std::fs::remove_dir_all(scratch.path("invalid")).unwrap();
    let names: Vec<_> = (0..1500).map(|number| format!("dish {}", if number == 1234 { 321 } else { number })).collect();
    scratch.write("invalid/long.xmi", menu(&names.iter().map(String::as_str).collect::<Vec<_>>()));
    scratch.run("learn --report rules.html").exits(0).prints(RULE);
    assert_eq!(scratch.read("rules.html").matches("name: &quot;dish 321&quot;").count(), 2);
}

#[test]
fn refuses_an_output_that_it_must_not_touch() {
    let scratch = project();
    scratch.write("index.html", "<h1>Mine</h1>");
    scratch.run("learn --out rules.ocl --report index.html").exits(2).complains("left alone");
    scratch.run("learn --out rules.ocl --report kitchen.ecore").exits(2).complains(".html");
    scratch.run("learn --out rules.ocl --out valid/0.xmi").exits(2).complains(".ocl or .ecore");
    assert!(!scratch.path("rules.ocl").exists());
}

#[test]
fn a_copy_of_the_metamodel_inside_the_project_can_be_written_again() {
    for copy in ["annotated.ecore", "out/kitchen.ecore"] {
        let scratch = project();
        scratch.run(&format!("learn --out {copy} --out rules.ocl")).exits(0);
        let written = [copy, "rules.ocl"].map(|file| scratch.read(file));
        scratch.run(&format!("learn --out {copy} --out rules.ocl")).exits(0).never_says("will not run");
        assert!(written.iter().all(|text| text.contains(RULE)));
        assert_eq!([copy, "rules.ocl"].map(|file| scratch.read(file)), written);
    }
}
