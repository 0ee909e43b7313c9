//! Reading and checking.

use std::path::PathBuf;

use wellform::validate::Checker;
use wellform::{Project, Request, xmi};

use crate::harness::{Bench, Case, Row, megabytes};
use crate::inputs::{RULES, checkout, write_chain, write_company, write_line_of_command, write_metamodel, write_names};

/// The usual ways to say that no two people share a badge.
const UNIQUENESS: [(&str, &str); 6] = [
    ("isUnique", "Person.allInstances()->isUnique(p | p.badge)"),
    ("pairs", "Person.allInstances()->forAll(a, b | a <> b implies a.badge <> b.badge)"),
    ("forAll", "Person.allInstances()->forAll(p | p <> self implies p.badge <> self.badge)"),
    ("exists", "not Person.allInstances()->exists(p | p <> self and p.badge = self.badge)"),
    ("select", "Person.allInstances()->select(p | p.badge = self.badge)->size() = 1"),
    ("one", "Person.allInstances()->one(p | p.badge = self.badge)"),
];

pub fn run(bench: &Bench) {
    bench.case("check/sample", |case| case.command(["check".into(), checkout("ecore-samples/greenhouse")]));
    for objects in [1_000, 100_000, 1_000_000].into_iter().chain(bench.full.then_some(5_200_000)) {
        bench.case(&format!("check/{objects}-objects"), |case| check(case, RULES, objects, "text"));
    }
    for objects in [1_000, 1_000_000] {
        bench.case(&format!("check/library/read/{objects}"), |case| {
            let (metamodel, model) = write_project(case, objects);
            case.library(|| xmi::load(&[&metamodel], &model).unwrap()).per(objects, "object")
        });
        bench.case(&format!("check/library/evaluate/{objects}"), |case| evaluate(case, objects));
    }
    for people in [1_000_000].into_iter().chain(bench.full.then_some(16_000_000)) {
        bench.case(&format!("check/short-elements/{people}"), |case| {
            write_metamodel(case.folder(), "context Person inv Named: self.name <> null");
            let bytes = write_names(&case.folder().join("model.xmi"), people);
            case.command(["check"]).note(megabytes(bytes)).per(people, "object")
        });
    }
    for people in [100_000, 1_000_000] {
        bench.case(&format!("check/cycles/{people}"), |case| {
            write_metamodel(case.folder(), "context Person inv NoCycle: manager->closure(manager)->excludes(self)");
            write_line_of_command(&case.folder().join("model.xmi"), people);
            case.command(["check"]).per(people, "object")
        });
    }
    bench.case("check/10000-files", many_files);
    bench.case("check/10000-deep", |case| {
        write_metamodel(case.folder(), "context Team inv Named: self.name <> null");
        write_chain(&case.folder().join("model.xmi"), 10_000);
        case.command(["check"])
    });
    for format in ["text", "json", "sarif", "junit"] {
        let rules = "context Person inv Young: self.age < 18 context Task inv Quick: self.hours < 1";
        bench.case(&format!("check/1000000-violations/{format}"), |case| check(case, rules, 1_050_000, format));
    }
    for (wording, body) in UNIQUENESS {
        for objects in [100_000, 1_000_000] {
            let rules = format!("context Person inv UniqueBadge: {body}");
            bench.case(&format!("check/unique/{wording}/{objects}"), |case| check(case, &rules, objects, "text"));
        }
    }
    // Each violation has to be explained, and the plain way to find its witness is a scan.
    for objects in [100_000, 1_000_000] {
        let rules = "context Person inv OnlyOneOfAge: Person.allInstances()->one(p | p.age = self.age)";
        bench.case(&format!("check/unique/violated/{objects}"), |case| check(case, rules, objects, "text"));
    }
    for (name, folder) in bench.data() {
        let arguments = ["check".into(), folder];
        bench.case(&format!("check/data/{name}"), |case| case.command_exiting(&[0, 1, 2], arguments));
    }
}

fn check(case: &Case, rules: &str, objects: usize, format: &str) -> Row {
    write_metamodel(case.folder(), rules);
    let bytes = write_company(&case.folder().join("model.xmi"), objects, 1);
    case.command(["check", "--format", format]).note(megabytes(bytes)).per(objects, "object")
}

fn write_project(case: &Case, objects: usize) -> (PathBuf, PathBuf) {
    write_metamodel(case.folder(), RULES);
    let model = case.folder().join("model.xmi");
    write_company(&model, objects, 1);
    (case.folder().join("firm.ecore"), model)
}

fn evaluate(case: &Case, objects: usize) -> Row {
    write_project(case, objects);
    let mut project = Project::open(&Request::under(case.folder())).unwrap();
    let files = project.files().to_vec();
    let model = project.load(&files).remove(0).unwrap().model;
    let checker = Checker::new(project.environment(), &project.rules().rules);
    let evaluations = checker.invariants(&model).evaluations;
    case.library(|| checker.invariants(&model)).per(evaluations, "evaluation")
}

fn many_files(case: &Case) -> Row {
    write_metamodel(case.folder(), RULES);
    let bytes = (0..10_000).map(|seed| write_company(&case.folder().join(format!("{seed}.xmi")), 100, seed)).sum();
    case.command(["check"]).note(megabytes(bytes)).per(10_000, "file")
}
