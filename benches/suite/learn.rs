//! Learning with `search`.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::harness::{Bench, Case, Row};
use crate::inputs::{checkout, write_company, write_metamodel};

/// Edits of a company's text that each break one rule.
const FAULTS: [(&str, &str); 3] = [
    (r#"name="Person 1""#, r#"name="Person 2""#),
    (r#"assignee="//@teams.0/"#, r#"assignee="//@teams.1/"#),
    (r#"badge="0" "#, r#"badge="0" manager="//@teams.0/@members.1" "#),
];

pub fn run(bench: &Bench) {
    bench.case("learn/sample", |case| case.command(["learn".into(), checkout("ecore-samples/conference")]));
    for (models, objects) in [(10, 1_000), (100, 1_000), (10, 10_000), (1_000, 1_000), (10, 100_000)] {
        bench.case(&format!("learn/{models}-models-of-{objects}"), |case| companies(case, models, objects));
    }
    for classes in [25, 250] {
        bench.case(&format!("learn/{classes}-classes"), |case| many_classes(case, classes));
    }
    for (name, task) in bench.data().into_iter().filter(|(_, task)| task.join("train").is_dir()) {
        let arguments = ["learn".into(), task.join("train"), "--metamodel".into(), metamodel_in(&task)];
        bench.case(&format!("learn/data/{name}"), |case| case.command(arguments));
    }
}

pub fn metamodel_in(folder: &Path) -> std::path::PathBuf {
    let mut files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.find(|file| file.extension().is_some_and(|extension| extension == "ecore")).unwrap()
}

fn companies(case: &Case, models: usize, objects: usize) -> Row {
    write_companies(case, models, objects);
    case.command(["learn"]).per(models * objects, "object")
}

/// Every second company has one fault.
pub fn write_companies(case: &Case, models: usize, objects: usize) {
    write_metamodel(case.folder(), "");
    for number in 0..models {
        let path = case.folder().join(format!("{number}-{}.xmi", ["valid", "invalid"][number % 2]));
        write_company(&path, objects, number as u64);
        if number % 2 == 1 {
            let (good, bad) = FAULTS[number / 2 % FAULTS.len()];
            fs::write(&path, fs::read_to_string(&path).unwrap().replacen(good, bad, 1)).unwrap();
        }
    }
}

/// Each class has a name, a range, a flag and links to two other classes. Each model has two objects of every class,
/// and each invalid one has a range the wrong way round.
fn many_classes(case: &Case, classes: usize) -> Row {
    let attribute = |name: &str, ty: &str| {
        let ty = format!("ecore:EDataType http://www.eclipse.org/emf/2002/Ecore#//{ty}");
        format!(r#"<eStructuralFeatures xsi:type="ecore:EAttribute" name="{name}" eType="{ty}"/>"#)
    };
    let reference = |name: &str, class: usize, more: &str| {
        format!(r##"<eStructuralFeatures xsi:type="ecore:EReference" name="{name}" eType="#//C{class}" {more}/>"##)
    };
    let class = |name: &str, features: &str| {
        format!("<eClassifiers xsi:type=\"ecore:EClass\" name=\"{name}\">{features}</eClassifiers>\n")
    };
    let linked = |class: usize| [(class + 1) % classes, (class * 7 + 3) % classes];
    let parts: String =
        (0..classes).map(|n| reference(&format!("c{n}"), n, r#"upperBound="-1" containment="true""#)).collect();
    let mut ecore = class("Root", &parts);
    for number in 0..classes {
        let values = [("name", "EString"), ("low", "EInt"), ("high", "EInt"), ("active", "EBoolean")]
            .map(|(name, ty)| attribute(name, ty));
        let links =
            reference("next", linked(number)[0], "") + &reference("uses", linked(number)[1], r#"upperBound="-1""#);
        ecore += &class(&format!("C{number}"), &(values.concat() + &links));
    }
    let package = r#"xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore" name="wide" nsURI="wide" nsPrefix="wide""#;
    fs::write(case.folder().join("wide.ecore"), format!("<ecore:EPackage {package}>\n{ecore}</ecore:EPackage>"))
        .unwrap();

    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for model in 0..60 {
        let mut text = String::from("<wide:Root xmlns:wide=\"wide\">\n");
        for (class, copy) in (0..classes).flat_map(|class| [(class, 0), (class, 1)]) {
            let low = rng.random_range(0..50);
            let high = if model % 2 == 1 && (class, copy) == (model / 2 % 10, 0) {
                low / 2 - 1
            } else {
                rng.random_range(0..50) + if class < 10 { low } else { 0 }
            };
            let [next, uses] = linked(class).map(|target| format!("//@c{target}.{}", rng.random_range(0..2)));
            let (name, active) = (rng.random_range(0..20), rng.random::<bool>());
            writeln!(
                text,
                r#"<c{class} name="n{name}" low="{low}" high="{high}" active="{active}" next="{next}" uses="{uses}"/>"#
            )
            .unwrap();
        }
        fs::write(
            case.folder().join(format!("{model}-{}.xmi", ["valid", "invalid"][model % 2])),
            text + "</wide:Root>",
        )
        .unwrap();
    }
    case.command(["learn"]).per(classes, "class")
}
