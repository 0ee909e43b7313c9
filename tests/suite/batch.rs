//! `batch`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

/// A package `shop` whose class `Shop` has the attribute `attribute`, and `more` inside it.
fn ecore(attribute: &str, more: &str) -> String {
    format!(
        r#"<ecore:EPackage xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore" name="shop" nsURI="urn:shop" nsPrefix="s">
  <eClassifiers xsi:type="ecore:EClass" name="Shop">{more}
    <eStructuralFeatures xsi:type="ecore:EAttribute" name="{attribute}"
        eType="ecore:EDataType http://www.eclipse.org/emf/2002/Ecore#//EInt"/>
  </eClassifiers>
</ecore:EPackage>"#
    )
}

fn model(attributes: &str) -> String {
    format!("<s:Shop xmlns:s=\"urn:shop\" {attributes}/>")
}

/// Two versions of a metamodel that share their file name and nsURI, and a broken one.
fn repository() -> Scratch {
    let scratch = Scratch::new();
    let embedded = r#"<eAnnotations source="http://www.eclipse.org/emf/2002/Ecore/OCL">
        <details key="Stocked" value="stock > 0"/></eAnnotations>"#;
    scratch
        .write("repo/broken/shop.ecore", "<ecore:EPackage")
        .write("repo/v1/shop.ecore", ecore("size", ""))
        .write("repo/v1/rules.ocl", "import 'urn:shop' package shop context Shop inv Big: size > 9 endpackage")
        .write("repo/v1/models/big.xmi", model("size='10'"))
        .write("repo/v1/models/small.xmi", model("size='1'"))
        .write("repo/v2/shop.ecore", ecore("stock", embedded))
        .write("repo/v2/new.xmi", model("stock='1'"))
        .write("repo/v2/stale.xmi", model("size='1'"))
        .write("repo/v2/old.xmi", model("size='11' xsi:schemaLocation='urn:shop ../v1/shop.ecore'"));
    scratch
}

fn records(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn verdicts(record: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    record["models"]
        .as_array()
        .unwrap()
        .iter()
        .map(|model| text(&model["path"]) + " " + &text(&model["verdict"]))
        .collect()
}

#[test]
fn pairs_namesakes_with_their_own_rules_and_models() {
    let run = repository().run("batch repo --format jsonl --stop-after check").exits(2);
    let [broken, first, second] = &records(&run)[..] else { panic!("{run:?}") };
    assert_eq!((&broken["status"], &broken["problems"][0]["line"]), (&json!("error"), &json!(1)));
    assert_eq!((&first["status"], &first["classes"], &first["attributes"]), (&json!("ok"), &json!(1), &json!(1)));
    assert_eq!(first["rule_files"], json!(["repo/v1/rules.ocl"]));
    assert_eq!(
        verdicts(first),
        ["repo/v1/models/big.xmi passed", "repo/v1/models/small.xmi failed", "repo/v2/old.xmi passed"]
    );
    assert_eq!(first["models"][1]["breaks"], json!(["Shop::Big"]));
    assert_eq!(verdicts(second), ["repo/v2/new.xmi passed", "repo/v2/stale.xmi unreadable"]);
    assert!(second["skipped_rules"][0]["message"].as_str().unwrap().contains("`Stocked`"));
}

#[test]
fn a_model_of_no_metamodel_is_named() {
    let scratch = repository();
    scratch.write("repo/v1/other.xmi", "<o:Thing xmlns:o='urn:other'/>");
    scratch.run("batch repo/v1 --stop-after check").exits(2).complains("other.xmi:1:1: error: no known metamodel");
}

/// `expected.tsv` is what EMF's validator says of the file.
#[test]
fn finds_what_emfs_validator_finds() {
    let scratch = Scratch::copy_of("fixtures/batch");
    let run = scratch.run("batch ill-formed.ecore --format jsonl").exits(0);
    let mut found = BTreeSet::new();
    for breach in records(&run)[0]["constraints"].as_array().unwrap() {
        for culprit in breach["objects"].as_array().unwrap() {
            let cells = [&breach["constraint"], &breach["severity"], &culprit["object"]];
            found.insert(cells.map(|cell| cell.as_str().unwrap()).join("\t"));
        }
    }
    assert_eq!(found, scratch.read("expected.tsv").lines().map(String::from).collect());
}

#[test]
fn learned_rules_go_under_the_output_folder_and_can_be_checked() {
    let scratch = Scratch::new();
    scratch.write("repo/a/shop.ecore", ecore("size", "")).write("repo/b/shop.ecore", ecore("size", ""));
    for size in 1..=12 {
        scratch.write(&format!("repo/a/valid/{size}.xmi"), model(&format!("size='{}'", size * size - 1)));
        scratch.write(&format!("repo/a/invalid/{size}.xmi"), model(&format!("size='-{size}'")));
    }
    let run = scratch.run("batch repo --out repo/results --format jsonl").exits(0);
    assert_eq!(records(&run)[0]["learned"]["file"], "a/shop.ocl");
    scratch.run("check repo/a --rules repo/results/a/shop.ocl --expect-labels").exits(0);
    // What was written is no input of the next run.
    assert_eq!(scratch.run("batch repo --out repo/results --format jsonl").complains("2 of 2").stdout, run.stdout);
}

#[test]
fn the_output_folder_never_holds_input() {
    for out in [".", "repo", "repo/v1"] {
        repository().run(&format!("batch repo --out {out}")).exits(2).complains("holds some of the input");
    }
}

#[test]
fn a_killed_run_resumes_until_an_input_changes() {
    let (scratch, command) = (repository(), "batch repo --out out --format jsonl --stop-after check");
    let whole = scratch.run(command).stdout;
    let journal = scratch.read("out/results.jsonl");
    let ends: Vec<_> = journal.match_indices('\n').map(|(end, _)| end).collect();
    for cut in [ends[0] + 20, ends[1]] {
        scratch.write("out/results.jsonl", &journal[..cut]);
        assert_eq!(scratch.run(command).complains("Resuming: 1 of 3").stdout, whole);
        assert_eq!(scratch.run("batch --merge out --format jsonl").stdout, whole);
    }
    scratch.write("repo/v1/models/small.xmi", model("size='100'"));
    scratch.run(command).never_says("Resuming").never_says("\"failed\"");
}

#[test]
fn shards_merge_into_the_report_of_one_run() {
    let scratch = repository();
    for index in 1..=3 {
        scratch.write(
            &format!("{index}.jsonl"),
            scratch.run(&format!("batch repo --shard {index}/3 --format jsonl")).stdout,
        );
    }
    for format in ["text", "jsonl", "csv", "html"] {
        let merged = scratch.run(&format!("batch --merge 3.jsonl 1.jsonl 2.jsonl 1.jsonl --format {format}"));
        assert_eq!(merged.stdout, scratch.run(&format!("batch repo --threads 1 --format {format}")).stdout);
    }
}

#[test]
fn a_merge_says_what_is_missing_or_foreign() {
    let scratch = repository();
    let whole = scratch.run("batch repo --format jsonl --stop-after load").stdout;
    scratch.write("part.jsonl", whole.split_once('\n').unwrap().1);
    scratch.run("batch --merge part.jsonl").exits(2).complains("lacks 1 of the 3 metamodels");
    scratch.write("other.jsonl", scratch.run("batch repo/v1 --format jsonl --stop-after load").stdout);
    scratch
        .run("batch --merge part.jsonl other.jsonl")
        .exits(2)
        .complains("other.jsonl:1:1: error: this result is from another run");
}

#[test]
fn an_endless_rule_costs_only_its_own_metamodel() {
    let scratch = repository();
    let all = "Sequence{1..100000}";
    let rule = format!("{all}->forAll(a | {all}->forAll(b | {all}->forAll(c | a + b + c + size > 0)))");
    scratch.write("repo/v1/rules.ocl", format!("import 'shop.ecore' package shop context Shop inv: {rule} endpackage"));
    let run = scratch.run("batch repo --format jsonl --stop-after check --budget 2").exits(2);
    let [_, slow, _] = &records(&run)[..] else { panic!("{run:?}") };
    assert!(slow["timed_out"] == true && verdicts(slow).iter().all(|verdict| verdict.ends_with("undecided")), "{slow}");
}

#[test]
fn names_stay_text_in_csv_and_html() {
    let scratch = Scratch::new();
    scratch.write("=sum(1,2).ecore", ecore("size", "").replace("urn:shop", "&lt;script>"));
    scratch.run("batch . --format csv").prints("\"'=sum(1,2).ecore\",ok,1,1,1,0,");
    scratch.run("batch . --format html").prints("&lt;script&gt;");
}
