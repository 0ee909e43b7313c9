//! `eval`, and the reading of rules from documents and annotations.

use serde_json::{Value, json};

use crate::support::{Run, Scratch, checkout};

const OCL: &str = "http://www.eclipse.org/emf/2002/Ecore/OCL";

fn world() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/ocl/world.ecore", "world.ecore").copy("fixtures/ocl/world.xmi", "world.xmi");
    scratch
}

fn document(contexts: &str) -> String {
    format!("import 'world.ecore'\npackage world\n{contexts}\nendpackage\n")
}

/// The model, the name and the object of each broken invariant.
fn violations(run: &Run) -> Vec<String> {
    let mut found = Vec::new();
    for model in run.json()["models"].as_array().unwrap() {
        let invariants = model["violations"].as_array().unwrap().iter().filter(|one| one["kind"] == "invariant");
        found.extend(
            invariants.map(|one| format!("{} {} {}", model["path"], one["rule"], one["object"]).replace('"', "")),
        );
    }
    found.sort();
    found
}

#[test]
fn documents_give_the_verdicts_of_eclipse() {
    let scratch = Scratch::new();
    for folder in std::fs::read_dir(checkout("fixtures/ocl/documents")).unwrap().map(|entry| entry.unwrap().path()) {
        let case: Value = serde_json::from_slice(&std::fs::read(folder.join("case.json")).unwrap()).unwrap();
        let list = |key: &str, flag: &str| -> String {
            case[key].as_array().unwrap().iter().map(|path| format!(" {flag} {path}")).collect()
        };
        let args = format!(
            "check --format json{}{}{}",
            list("metamodels", "--metamodel"),
            list("ocl", "--rules"),
            list("models", "")
        );
        let run = Run::of(scratch.command(&args).current_dir(&folder));
        let Some(wanted) = case["violations"].as_array() else {
            run.exits(2).complains(&format!("rules.ocl:{}:", case["line"]));
            continue;
        };
        let mut wanted: Vec<_> = wanted
            .iter()
            .map(|one| format!("{} {} {}", one["model"], one["rule"], one["object"]).replace('"', ""))
            .collect();
        wanted.sort();
        assert_eq!(violations(&run.exits(1)), wanted, "{}", folder.display());
    }
}

#[test]
fn eval_prints_a_value_as_text_or_json() {
    let world = world();
    world.run("eval 'people->select(age > 60)' world.xmi").exits(0).prints("OrderedSet{Person 'Bob' (//@people.1)}\n");
    world.run("eval -age world.xmi --self //@people.1").exits(0).prints("-67\n");
    let run =
        world.run("eval 'Tuple{a = 1 / 4, b = Set{2.abs() * 9223372036854775807}}' world.xmi --format json").exits(0);
    assert_eq!(run.json(), json!({"tuple": {"a": {"real": 0.25}, "b": {"set": [18446744073709551614_u64]}}}));
    assert_eq!(world.run("eval deputy.name world.xmi --format json").exits(0).json(), json!({"invalid": true}));
}

#[test]
fn eval_says_what_is_wrong() {
    let world = world();
    world
        .run("eval peopel world.xmi")
        .exits(2)
        .complains("<expression>:1:1: error")
        .complains("did you mean `people`?");
    world.run("eval name world.xmi --self //@people.99").exits(2).complains("no object `//@people.99`");
    world.run("eval world.xmi name").exits(2).complains("the expression comes before the model");
    world.run("eval name world.ecore").exits(2).complains("--metamodel ecore");
}

#[test]
fn each_bad_rule_has_its_own_error_and_the_others_run() {
    let world = world();
    let rules = "context Person\ninv A: age >\ninv B: nmae = 'x'\ninv C: age <> 67\ndef: d : Integer = (1\ninv D: d > 0\n\
                 context Persn\ninv E: true\ncontext Task\ninv F: self.body = 'open\ninv G: start < 15";
    let run = world.write("rules.ocl", document(rules)).run("check --format json").exits(2);
    assert_eq!(violations(&run), ["world.xmi C //@people.1", "world.xmi G //@companies.0/@projects.0/@tasks.3"]);
    let lines: Vec<_> =
        run.json()["errors"].as_array().unwrap().iter().map(|error| error["line"].as_u64().unwrap()).collect();
    assert_eq!(lines, [4, 5, 7, 8, 9, 12]);
    run.complains("`D` is not evaluable: the body of `Person::d` has an error").complains("did you mean `Person`?");
}

#[test]
fn a_definition_is_seen_only_where_it_is_brought_in() {
    let world = world();
    world.write("a.ocl", document("context World def: most : Integer = 1 inv A: most = 1"));
    world.write("b.ocl", document("context World def: most : Integer = 2 inv B: most = 2"));
    world.write("c.ocl", format!("include 'b.ocl'\n{}", document("context World inv C: most = 2")));
    world.run("check").exits(0).complains("3 invariants");
    world
        .write("d.ocl", document("context World inv D: most = 2"))
        .run("check")
        .exits(2)
        .complains("d.ocl:3:22: error: unknown name `most`");
}

#[test]
fn a_document_reads_the_same_however_it_is_saved() {
    let (world, text) = (world(), document("context World\n-- caf\u{e9}\ninv A: nmae = '\u{e9}'"));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 4] =
        [format!("\u{feff}{text}").into(), text.replace('\n', "\r\n").into(), text.replace('\n', "\r").into(), utf16];
    for bytes in variants {
        world.write("rules.ocl", bytes).run("check").exits(2).complains("rules.ocl:5:8: error: unknown name `nmae`");
    }
    let latin1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    world
        .write("rules.ocl", latin1)
        .run("check")
        .exits(2)
        .complains("rules.ocl:5:15: error: this text is not valid UTF-8");
}

#[test]
fn an_invalid_message_breaks_its_rule() {
    let rules =
        "context Person inv A('Hello ' + name): true inv B: Tuple{message = 'Hello ' + name, status = true}.status";
    let run = world().write("rules.ocl", document(rules)).run("check --format json").exits(1);
    assert_eq!(violations(&run), ["world.xmi A //@people.8", "world.xmi B //@people.8"]);
}

#[test]
fn deep_recursion_runs_and_endless_recursion_gives_no_verdict() {
    let rules = "context World def: down(n : Integer) : Boolean = n = 0 or down(n - 1)\ninv Deep: down(20000)";
    let world = world();
    world.write("rules.ocl", document(rules)).run("check").exits(0);
    let endless = document(&format!("{rules} inv Endless: down(-1) or true"));
    world.write("rules.ocl", endless).run("check").exits(2).complains("Endless").complains("more than 25000 deep");
    let deepest = format!("context World inv Nested: {}true{}", "Set{1}->forAll(".repeat(240), ")".repeat(240));
    world.write("rules.ocl", document(&deepest)).run("check").exits(0);
}

fn annotation(source: &str, details: &[(&str, &str)]) -> String {
    let details: String =
        details.iter().map(|(key, value)| format!(r#"<details key="{key}" value="{value}"/>"#)).collect();
    format!(r#"<eAnnotations source="{source}">{details}</eAnnotations>"#)
}

fn attribute(name: &str, flags: &str, inside: &str) -> String {
    let ty = "ecore:EDataType http://www.eclipse.org/emf/2002/Ecore#//EInt";
    format!(
        r#"<eStructuralFeatures xsi:type="ecore:EAttribute" name="{name}" eType="{ty}" {flags}>{inside}</eStructuralFeatures>"#
    )
}

/// A project with one object of `C`, which extends `B` and then `A`.
fn annotated(delegates: &[(&str, &str)], in_a: &str, attributes: &str) -> Scratch {
    let ecore = format!(
        r##"<ecore:EPackage xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore" name="m" nsURI="urn:m">{}
<eClassifiers xsi:type="ecore:EClass" name="A">{in_a}</eClassifiers><eClassifiers xsi:type="ecore:EClass" name="B"/>
<eClassifiers xsi:type="ecore:EClass" name="C" eSuperTypes="#//B #//A"/></ecore:EPackage>"##,
        annotation("http://www.eclipse.org/emf/2002/Ecore", delegates)
    );
    let scratch = Scratch::new();
    scratch.write("m.ecore", ecore).write("m.xmi", format!(r#"<m:C xmlns:m="urn:m" {attributes}/>"#));
    scratch
}

#[test]
fn a_rule_that_eclipse_would_skip_runs_with_a_warning() {
    let (delegates, rule) = ([("validationDelegates", OCL)], annotation(OCL, &[("Never", "false")]));
    let listed = |names| annotation("http://www.eclipse.org/emf/2002/Ecore", &[("constraints", names)]);
    for (delegates, in_a, reason) in [
        (&[][..], listed("Never") + &rule, "`validationDelegates`"),
        (&delegates, listed("Other,Never") + &rule, "does not list it under `constraints`"),
        (&delegates, listed("Never") + &annotation(OCL, &[]) + &rule, "only the first annotation"),
        (&delegates, listed("Never") + &rule, "on `C`, which does not inherit `A` through first supertypes"),
    ] {
        annotated(delegates, &in_a, "")
            .run("check")
            .exits(1)
            .complains("m.ecore:2:")
            .complains("Eclipse skips `Never`")
            .complains(reason);
    }
}

#[test]
fn a_rule_that_is_embedded_and_in_a_document_counts_once() {
    let project = annotated(&[], &(annotation(OCL, &[("Big", "n > 1")]) + &attribute("n", "", "")), "");
    let run = project.write("m.ocl", "import 'm.ecore' context m::A inv Big: (self.n) > 1").run("check --format json");
    assert_eq!(violations(&run.exits(1)), ["m.xmi Big /"]);
}

#[test]
fn a_rule_on_a_value_that_cannot_be_known_is_not_evaluable() {
    let twice = attribute("twice", r#"derived="true""#, &annotation(OCL, &[("derivation", "2 * n")]));
    let in_a = annotation(OCL, &[("Small", "twice >= 0")]) + &attribute("n", r#"transient="true""#, "") + &twice;
    annotated(&[], &in_a, "").run("check").exits(2).complains("`Small` is not evaluable: `A::n` is transient");
}

#[test]
fn an_initial_value_holds_until_the_feature_is_set() {
    let in_a = attribute("n", "", &annotation(OCL, &[("initial", "7")]));
    annotated(&[("settingDelegates", OCL)], &in_a, "").run("eval n m.xmi").exits(0).prints("7\n");
    annotated(&[("settingDelegates", OCL)], &in_a, r#"n="1""#).run("eval n m.xmi").exits(0).prints("1\n");
}

#[test]
fn ecore_has_the_derived_features_of_emf() {
    let world = world();
    for line in std::fs::read_to_string(checkout("fixtures/ocl/ecore.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let run = world
            .run(&format!("eval {} world.ecore --metamodel ecore --format json --self {}", case["expr"], case["self"]));
        assert_eq!(run.exits(0).json(), case["value"], "{line}");
    }
    world.write(
        "world.ecore",
        world
            .read("world.ecore")
            .replace(r#"name="Named" abstract"#, r##"name="Named" eSuperTypes="#//Manager" abstract"##),
    );
    world.run("eval 'eAllSuperTypes->includes(self) and eAllAttributes->notEmpty()' world.ecore --metamodel ecore --self //Person").prints("true");
}
