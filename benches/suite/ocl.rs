//! Evaluating and compiling OCL, apart from reading.

use wellform::ocl::Evaluator;
use wellform::rules::{self, Documents};
use wellform::xmi::Loader;

use crate::harness::{Bench, Case, Row};
use crate::inputs::{RULES, write_company, write_metamodel};

pub fn run(bench: &Bench) {
    bench.case("ocl/1000-small-models", |case| evaluate(case, 1000, 40));
    bench.case("ocl/1000000-objects", |case| evaluate(case, 1, 1_000_000));
    bench.case("ocl/parse-and-compile", |case| {
        write_metamodel(case.folder(), RULES);
        let mut loader = Loader::new();
        let documents = Documents::load(&mut loader, &[case.folder().join("rules.ocl")]);
        let (environment, set) = rules::read(loader.metamodel().clone(), &documents);
        let texts: Vec<_> =
            set.rules.iter().map(|rule| (rule.context, environment.print(rule.context, &rule.body))).collect();
        let compile = |(context, text): &(_, String)| environment.compile(&environment.parse(*context, text).unwrap());
        case.library(|| texts.iter().map(compile).collect::<Vec<_>>()).per(texts.len(), "rule")
    });
}

fn evaluate(case: &Case, files: u64, objects: usize) -> Row {
    write_metamodel(case.folder(), RULES);
    let mut loader = Loader::new();
    let documents = Documents::load(&mut loader, &[case.folder().join("rules.ocl")]);
    let path = case.folder().join("model.xmi");
    let load = |seed| {
        write_company(&path, objects, seed);
        loader.load_model(&path).unwrap().model
    };
    let models: Vec<_> = (0..files).map(load).collect();
    let (environment, set) = rules::read(loader.metamodel().clone(), &documents);
    let compiled: Vec<_> = set.rules.iter().map(|rule| (rule.context, environment.compile(&rule.body))).collect();
    let check = || {
        let mut evaluations = 0;
        for evaluator in models.iter().map(Evaluator::new) {
            for (context, rule) in &compiled {
                evaluator.test_all(rule, *context, &mut evaluations, |_, _| panic!("every company is valid")).unwrap();
            }
        }
        evaluations
    };
    case.library(check).per(check(), "evaluation")
}
