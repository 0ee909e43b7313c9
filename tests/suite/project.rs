//! How metamodels, rules and examples are found and labelled.

use wellform::diagnostic::Result;
use wellform::project::{Background, Examples, Project, Request};

use crate::shop::{FREE, GOOD, document, model, project};
use crate::support::Scratch;

const DIAGRAM: &str = r#"<notation:Diagram xmlns:notation="http://www.eclipse.org/gmf/runtime/1.0.2/notation"/>"#;
const FOREIGN: &str = r#"<other:Thing xmlns:other="http://example.org/other"/>"#;

/// Each checked file, with its label.
fn labels(project: &Scratch, args: &str) -> Vec<String> {
    let run = project.run(&format!("check --format json --expect-labels {args}")).json();
    let models = run["models"].as_array().unwrap().iter();
    models.map(|model| format!("{} {}", model["path"].as_str().unwrap(), model["label"].as_str().unwrap())).collect()
}

fn with_models(project: Scratch, paths: &[&str]) -> Scratch {
    for path in paths {
        project.write(path, model(GOOD));
    }
    project
}

#[test]
fn a_model_is_known_by_its_root_and_copies_in_build_folders_do_not_count() {
    let paths = ["a.shop", "b", "bin/c.xmi", "deep/target/d.xmi", "out/e.xmi", ".metadata/f.xmi"];
    let project = with_models(project(), &paths);
    project.write(".gitignore", "out/\n").write("notes.txt", "not XML").write("notes.html", "<html></html>");
    assert_eq!(labels(&project, ""), ["a.shop valid", "b valid"]);
    project.run("check").exits(0).never_says("notes.");
}

#[test]
fn a_folder_that_is_named_is_searched_though_git_ignores_it() {
    let project = with_models(project(), &["out/a.xmi", "bin/b.xmi"]);
    project.write(".git/HEAD", "").write(".gitignore", "out/*\n");
    assert_eq!(labels(&project, "out bin"), ["out/a.xmi valid", "bin/b.xmi valid"]);
}

#[test]
fn other_xml_and_diagrams_are_skipped_with_a_note() {
    let project = with_models(project(), &["a.xmi"]);
    project.write("pom.xml", "<project/>").write("view.xmi", DIAGRAM).write("query.ocl", "Item.allInstances()");
    let run = project.run("check").exits(0).complains("skipped 1 XML file of no known metamodel: pom.xml");
    run.complains("skipped 1 diagram: view.xmi").complains("warning: skipped 1 .ocl file with a bare expression");
}

#[test]
fn a_file_that_ought_to_load_is_never_passed_over() {
    let conflict = format!("<<<<<<< HEAD\n{}", model(GOOD));
    for (name, content) in [("b.xmi", FOREIGN), ("b.xmi", ""), ("b.ecore", "<oops"), ("b.shop", &conflict)] {
        let project = with_models(project(), &["a.shop"]);
        project.write(name, content).run("check").exits(2).complains(name).prints("1 passed");
    }
    let project = with_models(project(), &["a.xmi"]);
    project.write("pom.xml", "<project/>").run("check . pom.xml").exits(2).prints("1 passed, 1 could not be read");
    project.run("check a.xmi gone.xmi").exits(2).complains("gone.xmi: error").prints("1 passed");
}

#[test]
fn names_label_from_the_path_down() {
    let project = with_models(project(), &["negative/set/a.xmi", "negative/set/b_invalid.xmi", "negative/c.xmi"]);
    assert_eq!(
        labels(&project, "negative/set shop.ecore"),
        ["negative/set/a.xmi valid", "negative/set/b_invalid.xmi invalid"]
    );
    assert_eq!(labels(&project, "negative shop.ecore")[1], "negative/set/a.xmi invalid");
    assert_eq!(labels(&project, "negative/c.xmi shop.ecore"), ["negative/c.xmi invalid"]);
}

#[test]
fn the_most_specific_flag_wins() {
    let project = with_models(project(), &["a_invalid.xmi", "tests/b.xmi", "tests/fine/c_invalid.xmi"]);
    let expected = ["a_invalid.xmi invalid", "tests/b.xmi invalid", "tests/fine/c_invalid.xmi valid"];
    assert_eq!(labels(&project, ". --valid ./tests/fine/ --invalid tests/../tests"), expected);
    project.run("check --valid tests --invalid tests").exits(2).complains("both --valid and --invalid");
    project.run("check . --invalid tset").exits(2).complains("tset: error").never_says("passed");
}

#[test]
fn the_enclosing_project_gives_the_metamodel_and_the_rules_that_import_it() {
    for marker in [".project", ".git/HEAD", "none"] {
        let project = Scratch::new();
        project.copy("fixtures/check", "model").copy("ecore-samples/greenhouse/model", "unrelated").write(marker, "");
        project.write("unrelated/broken.ocl", "import 'greenhouse.ecore'\ncontext Zone inv: nonsense(");
        project.write("examples/a.xmi", model(FREE));
        let run = project.run("check examples").exits(1).never_says("unrelated");
        run.complains("using model/shop.ecore and model/shop.ocl, with 2 invariants");
    }
}

#[test]
fn a_broken_metamodel_of_the_enclosing_project_is_named_as_the_cause() {
    let project = with_models(project(), &["examples/a.xmi"]);
    project.write(".project", "").write("shop.ecore", project.read("shop.ecore").replace("#//Bundle", "#//Gone"));
    project.run("check examples").exits(2).complains("shop.ecore:").complains("(so examples/a.xmi cannot be read)");
}

#[test]
fn a_model_takes_the_nearest_of_two_metamodels_with_one_uri() {
    let project = Scratch::new();
    project.copy("fixtures/check", "v1").copy("fixtures/check", "v2");
    project.write("v2/shop.ocl", document("context Item inv Cheap: self.price < 2"));
    project.write("v1/models/a.xmi", model(GOOD)).write("v2/models/a.xmi", model(GOOD));
    project
        .run("check")
        .exits(1)
        .prints("v2/models/a.xmi:3:1: error: Item 'Tea' breaks Cheap")
        .prints("1 passed, 1 failed");
}

#[test]
fn a_choice_between_equally_near_metamodels_is_not_silent() {
    let project = with_models(project(), &["models/a.xmi"]);
    project.copy("fixtures/check/shop.ecore", "copy.ecore");
    project.run("check").complains("shop.ecore: warning: copy.ecore has the same nsURI");
}

#[test]
fn flags_replace_the_search() {
    let project = project();
    project.write("a.xmi", model(FREE)).write("other.ocl", document("context Item inv Named: self.name <> null"));
    project.run("check --rules other.ocl").exits(0).complains("using shop.ecore and other.ocl, with 1 invariant");
    project.run("check --metamodel shop.ecore").exits(0).complains("using shop.ecore, with 0 invariants");
    project.run("check --rules shop.ecore").exits(2).complains("pass it with --metamodel");
    project.run("check gone").exits(2).complains("gone: error").never_says("found no");
    project.run("check --rules gone.ocl").exits(2).complains("gone.ocl").never_says("passed");
}

#[test]
fn a_metamodel_is_a_model_only_of_the_built_in_ecore() {
    assert_eq!(labels(&project(), "--metamodel ecore"), ["shop.ecore valid"]);
    project().run("check --metamodel ecore").exits(0).complains("using the built-in Ecore");
}

/// The examples, and all that the user is told.
fn examples(request: &Request, background: Background) -> (Result<Examples>, String) {
    let mut told = String::new();
    let found = Project::open(request).unwrap().examples(background, |diagnostic| told += &format!("{diagnostic}\n"));
    (found, told)
}

#[test]
fn equal_models_count_once_and_may_not_have_both_labels() {
    let project = with_models(project(), &["a.xmi", "b.xmi"]);
    let retyped = model("<!-- a copy -->\n<items price='03' name='Tea'></items>").replace('\n', "\r\n");
    project.write("c.xmi", &retyped).write("d.xmi", model("")).write("e.xmi", "");
    let request = Request::under(project.path(""));
    let found = examples(&request, Background::Existing).0.unwrap();
    assert_eq!((found.examples.len(), found.copies.len(), found.unusable), (2, 2, vec![project.path("e.xmi")]));
    project.write("invalid/f.xmi", &retyped);
    let error = examples(&request, Background::Existing).0.unwrap_err().to_string();
    assert!(error.contains("f.xmi: error: this invalid example is the same model as the valid "), "{error}");
}

#[test]
fn examples_of_two_copies_of_a_metamodel_are_refused() {
    let project = with_models(project(), &["valid/a.xmi"]);
    project.copy("fixtures/check/shop.ecore", "valid/shop.ecore").write("invalid/b.xmi", model(FREE));
    project.run("learn").exits(2).complains("valid/a.xmi: error: this example takes valid/shop.ecore");
    project.run("learn --metamodel shop.ecore").exits(0);
}

#[test]
fn an_example_that_is_valid_by_default_and_breaks_a_rule_is_set_aside() {
    let project = with_models(project(), &["a.xmi"]);
    project.write("b.xmi", model(FREE));
    let (request, suspect) = (Request::under(project.path("")), project.path("b.xmi"));
    let (found, told) = examples(&request, Background::Existing);
    assert_eq!(found.unwrap().set_aside, std::slice::from_ref(&suspect));
    assert!(
        told.contains("breaks PositivePrice") && told.contains(&format!("--invalid {}", suspect.display())),
        "{told}"
    );

    let found = examples(&request, Background::Ignored).0.unwrap();
    assert_eq!((found.examples.len(), found.background.len()), (2, 0));

    let (found, told) = examples(&Request { valid: vec![suspect], ..request }, Background::Existing);
    assert_eq!(found.unwrap().examples.len(), 2);
    assert!(told.contains("given as valid, but Item 'Air' breaks PositivePrice"), "{told}");
}
