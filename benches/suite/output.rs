//! Rule files and the report.

use std::fs;

use crate::harness::{Bench, Case, Row};
use crate::learn::write_companies;

pub fn run(bench: &Bench) {
    for (rules, form) in [500, 5_000].into_iter().flat_map(|rules| ["ecore", "ocl"].map(|form| (rules, form))) {
        bench.case(&format!("convert/{rules}-rules/{form}"), |case| rerun(case, rules, form));
    }
    for objects in [1_000, 100_000] {
        bench.case(&format!("report/10-models-of-{objects}"), |case| {
            write_companies(case, 10, objects);
            case.command(["learn", "--report", "rules.html"]).note("learning included")
        });
    }
}

/// Each class has one rule, and most have a second supertype. All runs but the first find the rules in place.
fn rerun(case: &Case, rules: usize, form: &str) -> Row {
    let class = |n: usize| {
        let supertypes = if n < 35 { String::new() } else { format!("#//C{} #//C{}", n / 7, n / 5) };
        format!("  <eClassifiers xsi:type=\"ecore:EClass\" name=\"C{n}\" eSuperTypes=\"{supertypes}\"/>\n")
    };
    let classes: String = (0..rules).map(class).collect();
    let package = r#"<ecore:EPackage xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore" name="p" nsURI="p">"#;
    fs::write(case.folder().join("p.ecore"), format!("{package}\n{classes}</ecore:EPackage>\n")).unwrap();
    let contexts: String =
        (0..rules).map(|n| format!("context C{n} inv R{n}: C{n}.allInstances()->size() < 9\n")).collect();
    fs::write(case.folder().join("p.ocl"), format!("import 'p.ecore' package p\n{contexts}endpackage\n")).unwrap();
    case.command(["convert", "p.ocl", "--out", &format!("out/p.{form}")]).per(rules, "rule")
}
