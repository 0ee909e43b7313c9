//! Rules into `.ocl` and `.ecore` files, again and again. `.ci/annotations` has EMF judge the same.

use wellform::diagnostic::Result;
use wellform::project::{Project, Request};
use wellform::rules::{Changes, Delivery, Entry, Output, Provenance, Rule};

use crate::support::{Scratch, checkout};

const POSITIVE: [&str; 4] = ["Priced", "PositivePrice", "self.price > 0", "The price must be greater than 0."];
const FILLED: [&str; 4] = ["Menu", "HasDish", "self.dishes->notEmpty()", "A menu must have a dish."];
const CHEAP: [&str; 4] = ["Drink", "Cheap", "self.price < 9", "A drink must be cheap."];
const BOTH_FORMS: [&str; 2] = ["rules.ocl", "kitchen.ecore"];

fn kitchen() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/rule-files/kitchen.ecore", "kitchen.ecore");
    scratch
}

/// Writes learned rules, each a class, a name, a text and a sentence, for the metamodel in the file `main`.
fn try_learn(scratch: &Scratch, main: &str, rules: &[[&str; 4]], outs: &[&str]) -> Result<Vec<Output>> {
    let request = Request { metamodels: vec![scratch.path(main)], needs_no_path: true, ..Request::default() };
    let project = Project::open(&request)?;
    let metamodel = project.metamodel();
    let entry = |[class, name, text, sentence]: &[&str; 4]| Entry {
        class: metamodel.classes().find(|&id| metamodel[id].name == *class).unwrap(),
        name: name.to_string(),
        text: text.to_string(),
        sentence: sentence.to_string(),
        provenance: Provenance::Learned,
    };
    let entries: Vec<_> = rules.iter().map(entry).collect();
    let home = metamodel
        .packages()
        .find(|&id| metamodel[id].place.as_ref().is_some_and(|it| it.path.ends_with(main)))
        .unwrap();
    let delivery = Delivery { environment: project.environment(), home, entries: &entries, replaces_learned: true };
    let outputs = delivery.prepare(&outs.iter().map(|out| scratch.path(out)).collect::<Vec<_>>())?;
    outputs.iter().try_for_each(Output::save)?;
    Ok(outputs)
}

fn learn(scratch: &Scratch, rules: &[[&str; 4]], out: &str) -> Output {
    try_learn(scratch, "kitchen.ecore", rules, &[out]).unwrap().remove(0)
}

/// The rules in one file. Reading it gives no warning, so none is one that Eclipse would skip.
fn rules_in(scratch: &Scratch, file: &str) -> Vec<Rule> {
    let mut request = Request { needs_no_path: true, ..Request::default() };
    if file.ends_with(".ocl") { &mut request.rules } else { &mut request.metamodels }.push(scratch.path(file));
    let rules = Project::open(&request).unwrap().rules().clone();
    assert_eq!(rules.diagnostics, [], "{}", String::from_utf8_lossy(&bytes(scratch, file)));
    rules.rules
}

/// The names of the rules in a file, sorted, with a star after those that are the user's.
fn names(scratch: &Scratch, file: &str) -> String {
    let name = |rule: Rule| rule.name.unwrap_or_default() + if rule.is_ours { "" } else { "*" };
    let mut names: Vec<_> = rules_in(scratch, file).into_iter().map(name).collect();
    names.sort();
    names.join(" ")
}

fn bytes(scratch: &Scratch, file: &str) -> Vec<u8> {
    std::fs::read(scratch.path(file)).unwrap()
}

#[track_caller]
fn edit(scratch: &Scratch, file: &str, old: &str, new: &str) {
    let text = scratch.read(file);
    assert!(text.contains(old), "{text}");
    scratch.write(file, text.replacen(old, new, 1));
}

#[test]
fn marks_of_version_1_are_still_read_and_written() {
    for file in BOTH_FORMS {
        let (scratch, fresh) = (Scratch::copy_of("fixtures/rule-files/version-1"), kitchen());
        if file == "rules.ocl" {
            scratch.copy("fixtures/rule-files/kitchen.ecore", "kitchen.ecore");
        }
        assert_eq!(names(&scratch, file), "NoCafe* PositivePrice");
        assert_eq!(learn(&scratch, &[POSITIVE], file).bytes, None);
        assert_eq!(learn(&scratch, &[], file).changes, Changes { removed: 1, unchanged: 1, ..Changes::default() });
        assert!(!scratch.read(file).contains("PositivePrice"));

        learn(&fresh, &[POSITIVE], file);
        let frozen = std::fs::read_to_string(checkout("fixtures/rule-files/version-1").join(file)).unwrap();
        assert!(fresh.read(file).lines().all(|line| frozen.contains(line)), "{}", fresh.read(file));
    }
}

#[test]
fn a_rerun_replaces_our_rules_and_the_same_result_changes_nothing() {
    for file in BOTH_FORMS {
        let scratch = kitchen();
        learn(&scratch, &[POSITIVE, FILLED], file);
        assert_eq!(learn(&scratch, &[FILLED, POSITIVE], file).bytes, None);
        let dearer = ["Priced", "PositivePrice", "self.price > 1", "Dearer."];
        assert_eq!(
            learn(&scratch, &[dearer, CHEAP], file).changes,
            Changes { added: 2, removed: 2, ..Changes::default() }
        );
        assert_eq!(names(&scratch, file), "Cheap PositivePrice");
        assert!(!scratch.read(file).contains("price > 0"));
    }
}

#[test]
fn a_mark_survives_other_line_ends_and_another_layout() {
    for (file, spread) in [("rules.ocl", "self.price\n\t>  0"), ("kitchen.ecore", "self.price&#xA;&#x9;&gt;  0")] {
        let scratch = kitchen();
        learn(&scratch, &[POSITIVE], file);
        scratch.write(file, scratch.read(file).replace("self.price > 0", spread).replace('\n', "\r\n\t"));
        assert_eq!(learn(&scratch, &[POSITIVE], file).bytes, None);
        learn(&scratch, &[FILLED], file);
        assert_eq!(names(&scratch, file), "HasDish");
        assert!(!scratch.read(file).replace("\r\n", "").contains('\n'));
    }
}

#[test]
fn any_edit_makes_a_rule_the_users() {
    let edits = [
        ("notEmpty()", "size() > 1"),
        ("notEmpty()", "notEmpty() -- agreed"),
        ("a dish.", "food."),
        ("wellform:1", "wellform:2"),
    ];
    for (file, (old, new)) in BOTH_FORMS.into_iter().flat_map(|file| edits.map(|edit| (file, edit))) {
        let scratch = kitchen();
        learn(&scratch, &[FILLED], file);
        edit(&scratch, file, old, new);
        assert_eq!(learn(&scratch, &[FILLED], file).bytes, None, "{file}: {new}");
        learn(&scratch, &[CHEAP], file);
        assert_eq!(names(&scratch, file), "Cheap HasDish*");
    }
}

#[test]
fn a_users_document_keeps_every_byte() {
    let theirs = "\u{feff}/* Ours. */ import 'kitchen.ecore'\npackage kitchen context Menu def: n : Integer = 3 -- few\n\
        inv HasDish: self.dishes->size() < n endpackage -- the end";
    let scratch = kitchen();
    scratch.write("rules.ocl", theirs);
    let output = learn(&scratch, &[FILLED, POSITIVE, CHEAP], "rules.ocl");
    assert_eq!(names(&scratch, "rules.ocl"), "Cheap HasDish* HasDish_2 PositivePrice");
    assert!(output.notices[0].message.contains("as `HasDish_2`"));
    assert_eq!(learn(&scratch, &[FILLED, POSITIVE, CHEAP], "rules.ocl").bytes, None);
    learn(&scratch, &[], "rules.ocl");
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(ink(&scratch.read("rules.ocl")), ink(theirs) + "packagekitchen::barendpackage");
}

#[test]
fn no_rules_make_a_document_that_loads() {
    let scratch = kitchen();
    learn(&scratch, &[], "my rules/none.ocl");
    assert!(
        scratch.read("my rules/none.ocl").ends_with("import '../kitchen.ecore'\n\npackage kitchen\n\nendpackage\n")
    );
}

#[test]
fn a_document_that_was_all_ours_is_reused_for_another_metamodel() {
    let scratch = kitchen();
    scratch.copy("fixtures/rule-files/two-files", "");
    learn(&scratch, &[POSITIVE], "rules.ocl");
    try_learn(&scratch, "machine.ecore", &[["Part", "Heavy", "self.weight > 0", ""]], &["rules.ocl"]).unwrap();
    assert_eq!(scratch.read("rules.ocl").matches("import").count(), 1);
    assert_eq!(names(&scratch, "rules.ocl"), "Heavy");
}

#[test]
fn nothing_is_written_if_one_output_cannot_be() {
    let scratch = kitchen();
    scratch.write("broken.ocl", "import 'kitchen.ecore'\npackage kitchen context Menu inv: (\n");
    scratch.copy("fixtures/rule-files/two-files/parts.ecore", "other.ecore").write("folder.ocl/file", "");
    for bad in ["broken.ocl", "other.ecore", "folder.ocl", "rules.txt"] {
        let error = try_learn(&scratch, "kitchen.ecore", &[FILLED], &["good.ocl", bad]).unwrap_err();
        assert!(error.to_string().contains(bad), "{error}");
        assert!(!scratch.path("good.ocl").exists());
    }
}

#[test]
fn a_rule_is_repeated_for_a_second_supertype_and_follows_an_edit() {
    let scratch = kitchen();
    learn(&scratch, &[POSITIVE], "kitchen.ecore");
    assert_eq!(scratch.read("kitchen.ecore").matches("self.price > 0").count(), 2);
    edit(&scratch, "kitchen.ecore", "price > 0", "price > 5");
    learn(&scratch, &[], "kitchen.ecore");
    assert_eq!(scratch.read("kitchen.ecore").matches("self.price > 5").count(), 2);
    assert_eq!(names(&scratch, "kitchen.ecore"), "PositivePrice*");
}

#[test]
fn annotations_that_are_there_are_extended() {
    const ECORE: &str = "http://www.eclipse.org/emf/2002/Ecore";
    let scratch = kitchen();
    let package = format!(
        "<eAnnotations source='{ECORE}'><details key='validationDelegates' value='{ECORE}/OCL/Pivot'/></eAnnotations><!--"
    );
    let class = format!(
        "name=\"Menu\"><eAnnotations source='{ECORE}'><details key='constraints'><value>Small</value></details></eAnnotations>\
         <eAnnotations source='{ECORE}/OCL/Pivot'><details key='Small' value='dishes->size() &lt; 9'/></eAnnotations>"
    );
    edit(&scratch, "kitchen.ecore", "<!--", &package);
    edit(&scratch, "kitchen.ecore", "name=\"Menu\">", &class);
    let before = scratch.read("kitchen.ecore");
    learn(&scratch, &[FILLED], "kitchen.ecore");
    assert_eq!(names(&scratch, "kitchen.ecore"), "HasDish Small*");
    assert_eq!(scratch.read("kitchen.ecore").matches("source=").count(), before.matches("source=").count() + 1);
    learn(&scratch, &[], "kitchen.ecore");
    assert_eq!(
        scratch.read("kitchen.ecore").replace("<details key=\"constraints\" value=\"Small\"/>", ""),
        before.replace("<details key='constraints'><value>Small</value></details>", "")
    );
}

#[test]
fn a_name_is_not_reused_within_a_hierarchy() {
    let scratch = kitchen();
    learn(
        &scratch,
        &[["Named", "Fine", "self.name <> ''", ""], ["Priced", "Fine", "self.price > 0", ""]],
        "kitchen.ecore",
    );
    assert_eq!(names(&scratch, "kitchen.ecore"), "Fine Fine_2");
}

#[test]
fn an_encoding_is_kept() {
    let text = kitchen().read("kitchen.ecore").replace("on offer", "à la carte").replace('\n', "\r\n");
    let latin: Vec<u8> = text.replace("UTF-8", "ISO-8859-1").chars().map(|letter| letter as u8).collect();
    let wide =
        format!("\u{feff}{}", text.replace("UTF-8", "UTF-16")).encode_utf16().flat_map(u16::to_be_bytes).collect();
    for original in [latin, wide] {
        let scratch = Scratch::new();
        scratch.write("kitchen.ecore", &original);
        learn(&scratch, &[["Named", "NoEuro", "self.name <> '€ & \"<'", "No €."]], "kitchen.ecore");
        assert_eq!(rules_in(&scratch, "kitchen.ecore")[0].text.as_deref(), Some("self.name <> '€ & \"<'"));
        let mut written = bytes(&scratch, "kitchen.ecore").into_iter();
        assert!(original.iter().all(|old| written.any(|new| new == *old)));
        assert_eq!(names(&scratch, "kitchen.ecore"), "NoEuro");
    }
}

#[test]
fn each_root_package_gets_its_delegate() {
    let scratch = Scratch::new();
    let package = |name: &str| {
        format!(
            r#"<ecore:EPackage name="{name}"><eClassifiers xsi:type="ecore:EClass" name="{name}Class"/></ecore:EPackage>"#
        )
    };
    let namespaces = r#"xmlns:xmi="http://www.omg.org/XMI" xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore""#;
    scratch.write("kitchen.ecore", format!("<xmi:XMI {namespaces}>{}{}</xmi:XMI>", package("a"), package("b")));
    for file in BOTH_FORMS {
        learn(&scratch, &[["aClass", "A", "true", ""], ["bClass", "B", "true", ""]], file);
        assert_eq!(names(&scratch, file), "A B");
    }
}

#[test]
fn a_class_of_another_file_is_reached_through_its_heirs_and_containers() {
    let scratch = Scratch::copy_of("fixtures/rule-files/two-files");
    let rules = [["Named", "HasName", "self.name <> null", ""], ["Bolt", "Heavy", "self.weight > 0", ""]];
    let before = scratch.read("parts.ecore");
    let output = try_learn(&scratch, "machine.ecore", &rules, &["machine.ecore"]).unwrap().remove(0);
    assert_eq!(names(&scratch, "machine.ecore"), "HasName_Machine HasName_parts Heavy_parts");
    assert!(scratch.read("machine.ecore").contains("self.parts->selectByKind(parts::Bolt)->forAll(b | b.weight > 0)"));
    assert!(output.notices[0].help.as_ref().unwrap().contains("parts.ecore"));
    assert_eq!(scratch.read("parts.ecore"), before);

    let outputs = try_learn(&scratch, "machine.ecore", &rules, &["machine.ecore", "parts.ecore"]).unwrap();
    assert_eq!(names(&scratch, "machine.ecore"), "HasName Heavy");
    assert!(outputs.iter().all(|output| output.notices.is_empty()));
}

#[test]
fn a_copy_elsewhere_still_finds_the_other_files() {
    let scratch = Scratch::copy_of("fixtures/rule-files/two-files");
    let rules = [["Machine", "HasPart", "self.parts->notEmpty()", ""]];
    try_learn(&scratch, "machine.ecore", &rules, &["out/copy.ecore"]).unwrap();
    assert_eq!(names(&scratch, "out/copy.ecore"), "HasPart");
    assert_eq!(try_learn(&scratch, "machine.ecore", &rules, &["out/copy.ecore"]).unwrap()[0].bytes, None);

    edit(&scratch, "machine.ecore", r#"name="parts""#, r#"name="pieces""#);
    let stale =
        try_learn(&scratch, "machine.ecore", &[["Machine", "A", "self.pieces->notEmpty()", ""]], &["out/copy.ecore"]);
    assert!(stale.unwrap_err().message.contains("lacks something"));
}

#[test]
fn a_metamodel_that_was_edited_during_the_run_is_read_again() {
    let scratch = kitchen();
    let project = Project::open(&Request::under(scratch.path(""))).unwrap();
    let metamodel = project.metamodel();
    let class = metamodel.classes().find(|&id| metamodel[id].name == "Menu").unwrap();
    let [_, name, text, sentence] = FILLED.map(String::from);
    let entries = [Entry { class, name, text, sentence, provenance: Provenance::Learned }];
    learn(&scratch, &[POSITIVE], "kitchen.ecore");
    let delivery = Delivery {
        environment: project.environment(),
        home: metamodel[class].package,
        entries: &entries,
        replaces_learned: true,
    };
    delivery.prepare(&[scratch.path("kitchen.ecore")]).unwrap()[0].save().unwrap();
    assert_eq!(names(&scratch, "kitchen.ecore"), "HasDish");
}

#[test]
fn a_file_with_the_names_of_a_built_in_package_is_annotated_itself() {
    let scratch = kitchen();
    edit(
        &scratch,
        "kitchen.ecore",
        r#"name="kitchen" nsURI="http://example.org/kitchen""#,
        r#"name="ecore" nsURI="http://www.eclipse.org/emf/2002/Ecore""#,
    );
    edit(&scratch, "kitchen.ecore", r#"name="Menu""#, r#"name="EClass""#);
    scratch.write("mine.ocl", "import 'kitchen.ecore' package ecore context EClass inv Fine: true endpackage");
    scratch.run("convert mine.ocl --metamodel kitchen.ecore --out kitchen.ecore").exits(0).prints("1 rule added");
}

#[test]
fn generated_code_and_an_emfatic_source_are_mentioned() {
    let scratch = kitchen();
    scratch.write("kitchen.genmodel", r#"<GenModel><genPackages ecorePackage="kitchen.ecore#/"/></GenModel>"#);
    scratch.write("other.genmodel", r#"<GenModel><genPackages ecorePackage="other.ecore#/"/></GenModel>"#);
    scratch.write("kitchen.emf", "package kitchen;");
    let notices = learn(&scratch, &[FILLED], "kitchen.ecore").notices;
    assert!(
        matches!(&notices[..], [a, b] if a.message.contains("kitchen.emf") && b.message.contains("kitchen.genmodel"))
    );
    assert_eq!(learn(&scratch, &[FILLED], "kitchen.ecore").notices, []);
}

#[test]
fn convert_goes_both_ways_with_definitions_and_messages() {
    let scratch = kitchen();
    scratch.write(
        "mine.ocl",
        "import 'kitchen.ecore' package kitchen context Priced def: over(n : Integer) : Boolean = price > n \
         inv Dear('too cheap'): over(2) context Menu inv: dishes->notEmpty() -- why not\n endpackage",
    );
    scratch.run("convert mine.ocl --out kitchen.ecore").exits(0).prints("2 rules added");
    assert_eq!(names(&scratch, "kitchen.ecore"), "Dear* HasDish*");
    scratch.run("convert mine.ocl --out kitchen.ecore").exits(0).prints("up to date");
    scratch.run("convert kitchen.ecore --out back.ocl").exits(0).prints("2 rules added");
    assert!(
        scratch
            .read("back.ocl")
            .contains("Tuple{message : String = 'too cheap', status : Boolean = self.price > 2}.status")
    );

    learn(&scratch, &[CHEAP], "kitchen.ecore");
    edit(&scratch, "mine.ocl", "over(2)", "over(3)");
    scratch.run("convert mine.ocl --out kitchen.ecore").exits(0).prints("1 rule added, 1 removed and 2 unchanged");
    assert_eq!(names(&scratch, "kitchen.ecore"), "Cheap Dear* HasDish*");

    edit(&scratch, "kitchen.ecore", "dishes->notEmpty()", "dishes->size() > 1");
    scratch.run("convert mine.ocl --out kitchen.ecore").exits(0).complains("kept your version of `HasDish`");
}

#[test]
fn convert_writes_nothing_if_a_rule_cannot_be_copied() {
    let scratch = kitchen();
    let before = scratch.read("kitchen.ecore");
    for (rule, complaint) in [("inv: prize > 0", "mine.ocl:2:"), ("def: f : Boolean = f inv: f", "recursive")] {
        scratch.write(
            "mine.ocl",
            format!("import 'kitchen.ecore' package kitchen context Priced inv: true\n{rule} endpackage"),
        );
        scratch.run("convert mine.ocl --out kitchen.ecore").exits(2).complains(complaint);
    }
    scratch.run("convert missing.ocl --out kitchen.ecore").exits(2).complains("missing.ocl");
    assert_eq!(scratch.read("kitchen.ecore"), before);
}
