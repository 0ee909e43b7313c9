//! `wellform generate`.

use crate::support::{Run, Scratch};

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

/// Generates from a metamodel with these classifiers, in which `xsd#` stands for the namespace of XML Schema's types.
fn generate_from(classifiers: &str) -> (Scratch, Run) {
    let scratch = Scratch::new();
    let package = format!(
        r#"<ecore:EPackage xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore" name="p" nsURI="urn:p" nsPrefix="p">{classifiers}</ecore:EPackage>"#
    );
    scratch.write("p.ecore", package.replace("xsd#", "http://www.eclipse.org/emf/2003/XMLType#"));
    let run = scratch.run("generate --metamodel p.ecore --count 3 --out out");
    (scratch, run)
}

fn class(name: &str, features: &[(&str, &str)]) -> String {
    let feature = |(kind, rest): &(&str, &str)| format!(r#"<eStructuralFeatures xsi:type="ecore:E{kind}" {rest}/>"#);
    let features: String = features.iter().map(feature).collect();
    format!(r#"<eClassifiers xsi:type="ecore:EClass" name="{name}">{features}</eClassifiers>"#)
}

fn schema_type(name: &str, java: &str, facets: &[(&str, &str)]) -> String {
    let details: String =
        facets.iter().map(|(key, value)| format!(r#"<details key="{key}" value="{value}"/>"#)).collect();
    format!(
        r#"<eClassifiers xsi:type="ecore:EDataType" name="{name}" instanceClassName="{java}">
        <eAnnotations source="http:///org/eclipse/emf/ecore/util/ExtendedMetaData">{details}</eAnnotations></eClassifiers>"#
    )
}

/// The values of the XML attribute `name` in the models that [`generate_from`] wrote.
fn written(scratch: &Scratch, name: &str) -> Vec<String> {
    let models: String = (0..3).map(|index| scratch.read(&format!("out/unlabelled/00{index}.xmi"))).collect();
    models.split(&format!(" {name}=\"")).skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
}

#[test]
fn a_feature_whose_type_was_not_found_stays_unset() {
    let features = [
        ("Attribute", r#"name="size" eType="ecore:EDataType xsd#//Int""#),
        ("Attribute", r#"name="colour" eType="ecore:EDataType paint.ecore#//Colour""#),
        ("Reference", r#"name="house" eType="ecore:EClass houses#//House""#),
    ];
    let lease = class("Lease", &[("Reference", r#"name="flat" lowerBound="1" eType="ecore:EClass houses#//Flat""#)]);
    let (scratch, run) = generate_from(&(class("Owner", &features) + &lease));
    run.exits(0).prints("Lease requires `flat`, whose type is missing or was not found");
    assert!(!written(&scratch, "size").is_empty());
    assert!(["colour", "house", "flat"].iter().all(|name| written(&scratch, name).is_empty()));
}

#[test]
fn nothing_is_written_where_emf_would_reject_every_model() {
    let derived = r##"name="top" lowerBound="1" derived="true" transient="true" eType="#//Node""##;
    let named = class("Node", &[("Attribute", r##"name="name" lowerBound="1" eType="#//String""##)]);
    let any = r#"name="any" lowerBound="1" upperBound="-1"
        eType="ecore:EDataType http://www.eclipse.org/emf/2002/Ecore#//EFeatureMapEntry""#;
    for (classifiers, reason) in [
        (class("Node", &[("Attribute", any)]), "Node requires `any`, a feature map"),
        (r##"<eClassifiers xsi:type="ecore:EClass" name="Node" eSuperTypes="#//Node"/>"##.into(), "form a circle"),
        (class("Leaf Node", &[]), "`Leaf Node` is no name"),
        (class("Node", &[("Reference", derived)]), "Node requires `top`, which no file stores"),
        (named.clone() + r#"<eClassifiers xsi:type="ecore:EDataType" name="String"/>"#, "no full name of a Java class"),
        (
            named + r#"<eClassifiers xsi:type="ecore:EDataType" name="String" instanceClassName="String"/>"#,
            "no full name of a Java class",
        ),
        (
            r#"<eClassifiers xsi:type="ecore:EClass" name="Node" eSuperTypes="graph#//Vertex"/>"#.into(),
            "Node has a supertype that was not found",
        ),
    ] {
        let (scratch, run) = generate_from(&classifiers);
        run.exits(2).complains(reason);
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn lists_unions_and_patterns_of_xml_schema_get_values_that_emf_accepts() {
    let features = [
        ("Attribute", r##"name="sizes" lowerBound="1" eType="#//Sizes""##),
        ("Attribute", r##"name="code" lowerBound="1" eType="#//Code""##),
        ("Attribute", r##"name="bit" unsettable="true" eType="#//Bit""##),
    ];
    let classifiers = [
        class("Row", &features),
        schema_type("Size", "java.lang.Object", &[("memberTypes", "xsd#int xsd#QName")]),
        schema_type("Sizes", "java.util.List", &[("itemType", "Size"), ("minLength", "2")]),
        schema_type("Code", "int", &[("baseType", "xsd#int"), ("pattern", "[01][0-9]")]),
        schema_type("Bit", "boolean", &[("baseType", "xsd#boolean"), ("pattern", "[01]")]),
    ];
    let (scratch, run) = generate_from(&classifiers.concat());
    run.exits(0);
    let (sizes, codes) = (written(&scratch, "sizes"), written(&scratch, "code"));
    assert!(!sizes.is_empty() && sizes.iter().all(|list| list.split(' ').flat_map(str::parse::<i32>).count() == 2));
    assert!(!codes.is_empty() && codes.iter().all(|code| code.len() == 2), "{codes:?}");
    assert!(written(&scratch, "bit").is_empty());
}

#[test]
fn a_list_stays_short_where_emf_would_lose_its_parts() {
    let parts = r##"name="parts" upperBound="-1" containment="true" eType="#//Part" eOpposite="#//Part/whole""##;
    for (supertypes, is_short) in [("#//Sized #//Part", true), ("#//Part #//Sized", false)] {
        let classifiers = [
            class("Whole", &[("Reference", parts)]),
            class("Part", &[("Reference", r##"name="whole" eType="#//Whole" eOpposite="#//Whole/parts""##)]),
            class("Sized", &[("Attribute", r#"name="size" eType="ecore:EDataType xsd#//Int""#)]),
            format!(r#"<eClassifiers xsi:type="ecore:EClass" name="Bolt" eSuperTypes="{supertypes}"/>"#),
        ];
        let (scratch, run) = generate_from(&classifiers.concat());
        run.exits(0);
        let models: String = (0..3).map(|index| scratch.read(&format!("out/unlabelled/00{index}.xmi"))).collect();
        let longest = models.split("<p:Whole").map(|whole| whole.matches("<parts").count()).max().unwrap();
        assert_eq!(longest <= 4, is_short, "{models}");
    }
}
