//! `wellform check`: verdicts, reasons and formats.

use serde_json::json;

use crate::shop::{FREE, GOOD, document, model, project};
use crate::support::{Run, Scratch};

fn check(contents: &str, args: &str) -> Run {
    project().write("a.xmi", model(contents)).run(&format!("check {args}"))
}

/// One model that passes, one that fails and one that cannot be read.
fn mixed() -> Scratch {
    let project = project();
    project.write("good.xmi", model(GOOD)).write("a & [b].xmi", model(FREE)).write("typo.xmi", model("<itmes/>"));
    project
}

#[test]
fn a_valid_model_passes_and_the_run_says_what_it_used() {
    let run = check(GOOD, "").exits(0).complains("using shop.ecore and shop.ocl, with 2 invariants");
    assert_eq!(run.stdout, "Checked 1 model against 2 invariants: 1 passed.\n");
}

#[test]
fn a_violation_has_its_place_its_object_and_its_values() {
    let expected = "\
a.xmi:4:1: error: Item 'Air' breaks PositivePrice
    inv: self.price > 0
    self.price is 0

Violations by rule:
  1  Item::PositivePrice  in 1 model  (shop.ocl:9:1)

Checked 1 model against 2 invariants: 1 failed. 1 violation.
";
    assert_eq!(check(&format!("{GOOD}\n{FREE}"), "").exits(1).stdout, expected);
    check(FREE, "--quiet").exits(1).prints("1 violation.").never_says("Air");
}

#[test]
fn an_unreadable_model_outranks_a_violation_and_the_rest_are_checked() {
    let run = mixed().run("check").exits(2).complains("typo.xmi:3:").prints("'Air' breaks PositivePrice");
    run.prints("3 models against 2 invariants: 1 passed, 1 failed, 1 could not be read.");
}

#[test]
fn a_rule_that_cannot_run_is_no_pass_and_the_others_still_run() {
    let project = project();
    project.write("more.ocl", document("context Item inv Typo: self.prise > 0"));
    project.write("good.xmi", model(GOOD)).write("free.xmi", model(FREE));
    let run = project.run("check").exits(2).complains("more.ocl:3:").complains("did you mean `price`");
    run.prints("breaks PositivePrice").prints("1 failed, 1 undecided").prints("1 invariant could not run");
}

#[test]
fn no_invariants_is_a_warning_and_no_models_an_error() {
    check(FREE, "--metamodel shop.ecore").exits(0).complains("warning: there are no invariants");
    project().run("check").exits(2).complains("found no model");
    Scratch::new().write("a.xmi", model(GOOD)).run("check").exits(2).complains("found no usable metamodel");
}

/// EMF's `Diagnostician` finds the same six faults in this model.
#[test]
fn structure_is_checked_as_in_emf() {
    let contents = r#"<items name="A" code="a" price="1"/>
<items name="B" code="b" price="1"/>
<items name="C" code="c" price="1"/>
<items name="C" code="d" price="1"/>
<items name="E" code="a" price="1"/>
<bundles label="fine" discount="0" parts="b c"/>
<bundles parts="b"/>
<bundles label="full" discount="5" parts="a b c d"/>"#;
    let run = check(contents, "--metamodel shop.ecore --format json").exits(1).json();
    let violations = run["models"][0]["violations"].as_array().unwrap();
    assert!(violations.iter().all(|violation| violation["kind"] == "structure"));
    let found: Vec<_> =
        violations.iter().map(|one| format!("{} {}", one["line"], one["message"].as_str().unwrap())).collect();
    let expected = [
        "7 Item 'E' repeats the id 'a' of Item 'A' (line 3)",
        "9 Bundle in Shop 'Corner' lacks the required `label`",
        "9 Bundle in Shop 'Corner' lacks the required `discount`",
        "9 Bundle in Shop 'Corner' has 1 in `parts`, which needs at least 2",
        "10 Bundle 'full' has 4 in `parts`, which takes at most 3",
        "10 Bundle 'full' has Item 'C' (line 5) and Item 'C' (line 6) in `parts`, with the same `name`",
    ];
    assert_eq!(found, expected);
}

#[test]
fn the_keys_of_a_map_differ_and_derived_features_keep_their_bounds() {
    let project = Scratch::copy_of("fixtures/structure");
    let run = project.run("check").exits(1).prints("has Entry 'a' (line 3) and Entry 'a' (line 5) in `entries`");
    run.prints("has 1 in `large`, which needs at least 2").prints("2 violations.");
}

#[test]
fn only_the_values_that_decided_are_shown() {
    let contents = r#"<items name="Tea" price="3" replacement="//@items.1"/>
<items name="Tea" price="5"/>
<items name="Jam" price="0"/>"#;
    let cases = [
        ("name = 'Corner' and items->isEmpty()", "self.items is {Item 'Tea', Item 'Tea', Item 'Jam'}"),
        (
            "name = 'Corner' implies items->size() < 2 - 1",
            "self.name is 'Corner'; self.items->size() is 3, of {Item 'Tea', Item 'Tea', Item 'Jam'}",
        ),
        ("items->forAll(i | i.price > 0)", "i is Item 'Jam'; i.price is 0"),
        ("not items->exists(i | i.price > 4)", "i is Item 'Tea'; i.price is 5"),
        ("items->forAll(a, b | a.price <= b.price)", "a is Item 'Tea'; b is Item 'Jam'; a.price is 3; b.price is 0"),
        ("items->isUnique(i | i.name)", "i.name is 'Tea' for both Item 'Tea' (line 3) and Item 'Tea' (line 4)"),
        ("items->one(i | i.price > 9)", "self.items->select(i | i.price > 9)->size() is 0"),
        ("let most = 7 in items.price->sum() <= most", "self.items.price->sum() is 8, of {3, 5, 0}; most is 7"),
        ("if name = 'x' then true else bundles->notEmpty() endif", "self.name is 'Corner'; self.bundles is empty"),
        (
            "items->forAll(i | i.replacement.price > 0)",
            "i is Item 'Tea'; i.replacement is null; i.replacement.price is invalid",
        ),
    ];
    let rules: Vec<_> = cases.iter().enumerate().map(|(number, (body, _))| format!("inv R{number}: {body}")).collect();
    let project = project();
    project.write("shop.ocl", document(&format!("context Shop\n{}", rules.join("\n")))).write("a.xmi", model(contents));
    let run = project.run("check --format json").exits(1).json();
    let violations = run["models"][0]["violations"].as_array().unwrap();
    let found: Vec<_> =
        violations.iter().map(|one| one["message"].as_str().unwrap().split_once(": ").unwrap().1).collect();
    assert_eq!(found, cases.map(|(_, reasons)| reasons));
}

#[test]
fn a_costly_reason_is_found_once_for_all_objects_and_otherwise_given_up() {
    let rules = "context Item
        inv Shared: Item.allInstances()->isUnique(i | i.price)
        inv Own: Item.allInstances()->one(i | i.price = self.price)";
    let project = project();
    project.write("shop.ocl", document(rules)).write("a.xmi", model(&"<items price='7'/>\n".repeat(2000)));
    let run = project.run("check").exits(1).prints("->size() is 2000, of {Item (line 3), ");
    run.prints("Shared\n    i.price is 7 for both Item (line 3) and Item (line 4)\na.xmi:2002:1:")
        .prints("Own\n    self.price is 7\n\nViolations by rule");
}

#[test]
fn the_authors_message_and_severity_are_shown_as_text() {
    let rule = "context Item inv Paid: Tuple{status = price > 0, severity = 1, message = name + ' is free'}.status";
    let project = project();
    project.write("shop.ocl", document(rule)).write("a.xmi", model(r#"<items name="a&#10;b"/>"#));
    project.run("check").exits(1).prints(r"a.xmi:3:1: warning: Item 'a\nb' breaks Paid: a\nb is free");
}

#[test]
fn json_has_every_model_and_every_error() {
    let run = mixed().run("check --format json --stats").exits(2).json();
    let violation = json!({
        "kind": "invariant", "rule": "PositivePrice", "context": "Item", "object": "//@items.0", "name": "Air",
        "line": 3, "column": 1, "severity": "error", "message": "Item 'Air' breaks PositivePrice: self.price is 0",
        "result": "false", "values": [{"expression": "self.price", "value": "0"}],
    });
    let models = json!([
        {"path": "a & [b].xmi", "complete": true, "violations": [violation]},
        {"path": "good.xmi", "complete": true, "violations": []},
    ]);
    assert_eq!(run["models"], models);
    assert_eq!((&run["errors"][0]["path"], &run["errors"][0]["line"]), (&json!("typo.xmi"), &json!(3)));
    assert_eq!((&run["stats"]["objects"], &run["stats"]["evaluations"]), (&json!(4), &json!(4)));
    assert_eq!(check(GOOD, "--format json --metamodel gone.ecore").exits(2).json()["errors"][0]["path"], "gone.ecore");
}

#[test]
fn sarif_has_results_rules_and_notifications() {
    let log = mixed().run("check --format sarif").exits(2).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let location =
        json!({"artifactLocation": {"uri": "a%20&%20%5Bb%5D.xmi"}, "region": {"startLine": 3, "startColumn": 1}});
    assert_eq!(result["locations"][0]["physicalLocation"], location);
    assert_eq!(result["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["level"], "error");
}

#[test]
fn junit_has_a_case_for_each_model() {
    let xml = mixed().run("check --format junit").exits(2).stdout;
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let cases = xml.descendants().filter(|node| node.has_tag_name("testcase"));
    let outcome = |case: roxmltree::Node| case.first_element_child().map(|child| child.tag_name().name().to_owned());
    let cases: Vec<_> = cases.map(|case| (case.attribute("name").unwrap(), outcome(case))).collect();
    assert_eq!(
        cases,
        [("a & [b].xmi", Some("failure".into())), ("good.xmi", None), ("typo.xmi", Some("error".into()))]
    );
}

#[test]
fn expect_labels_tests_the_rules() {
    let project = project();
    project.write("valid/a.xmi", model(GOOD)).write("invalid/b.xmi", model(FREE));
    project.run("check").exits(1);
    let run = project.run("check --expect-labels").exits(0).never_says("PositivePrice").prints("2 as labelled");
    run.prints("No invalid example breaks:\n  Shop::UniqueNames");
    project.write("invalid/c.xmi", model("")).write("valid/d.xmi", model(FREE));
    let run = project.run("check --expect-labels").exits(1).prints("2 as labelled, 2 not as labelled");
    run.prints("invalid/c.xmi: error: this example is labelled invalid, but breaks no rule").prints("valid/d.xmi:3:1");
    for format in ["sarif", "junit"] {
        project.run(&format!("check --expect-labels --format {format}")).exits(1).prints("breaks no rule");
    }
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let project = project();
    project.write("a.xmi", model(GOOD)).write("z.xmi", model(FREE));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Run::of(project.command("check").stdout(writer)).exits(1).never_says("error");
}

#[cfg(unix)]
#[test]
fn a_model_can_come_through_a_pipe() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, model(FREE).as_bytes()).unwrap();
    drop(writer);
    let project = project();
    Run::of(project.command("check /dev/stdin shop.ecore shop.ocl").stdin(reader)).exits(1).prints("PositivePrice");
}

#[test]
fn a_missing_rule_file_leaves_every_model_undecided() {
    let project = project();
    project.write("more.ocl", document("context Bundle inv Typo: self.prats->isEmpty()")).write("a.xmi", model(GOOD));
    project.run("check --rules more.ocl").exits(2).prints("1 passed");
    project.run("check --rules more.ocl --rules gone.ocl").exits(2).prints("1 undecided");
}

#[test]
fn threads_and_batches_do_not_change_the_result() {
    let project = project();
    let items = |count| (0..count).map(|n| format!("<items name=\"{}\" price=\"{}\"/>\n", n % 9000, n % 5000));
    project.write("large.xmi", model(&items(12_000).collect::<String>()));
    for number in 0..600 {
        project.write(&format!("small/{number}.xmi"), model(if number % 2 == 0 { GOOD } else { FREE }));
    }
    let one = project.run("check --threads 1").exits(1).prints("300 passed, 301 failed. 304 violations.");
    assert_eq!(one.stdout, project.run("check --threads 3").stdout);
}
