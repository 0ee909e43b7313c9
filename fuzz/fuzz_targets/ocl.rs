//! Any text, as a Complete OCL document and as an expression. What parses must print, parse again and keep its value.

#![no_main]

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use wellform::model::Model;
use wellform::ocl::{Environment, Evaluator};
use wellform::rules::{self, Documents};
use wellform::validate::Checker;
use wellform::xmi::Loader;

static WORLD: LazyLock<(Loader, Environment, Model)> = LazyLock::new(|| {
    let mut loader = Loader::new();
    loader.supply("/world.ecore", include_str!("../../fixtures/ocl/world.ecore"));
    loader.supply("/world.xmi", include_str!("../../fixtures/ocl/world.xmi"));
    loader.load_metamodel("/world.ecore").unwrap();
    let model = loader.load_model("/world.xmi").unwrap().model;
    (loader, Environment::new(model.metamodel().clone()), model)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    as_document(text);
    as_expression(text);
});

fn as_document(text: &str) {
    let mut loader = WORLD.0.clone();
    let documents = Documents::from_text(&mut loader, "/rules.ocl", text);
    let (environment, set) = rules::read(loader.metamodel().clone(), &documents);
    Checker::new(&environment, &set.rules).until(Some(soon())).invariants(&WORLD.2);
}

fn soon() -> Instant {
    Instant::now() + Duration::from_millis(100)
}

fn as_expression(text: &str) {
    let (_, environment, model) = &*WORLD;
    let person = model.objects().find(|&object| model.metamodel()[model.class_of(object)].name == "Person").unwrap();
    let context = model.class_of(person);
    let Ok(expr) = environment.parse(context, text) else { return };
    let printed = environment.print(context, &expr);
    let again = environment.parse(context, &printed).unwrap_or_else(|error| panic!("printed as {printed}: {error}"));
    let values = [expr, again].map(|expr| {
        let evaluator = Evaluator::new(model).with_deadline(soon());
        evaluator.evaluate(&environment.compile(&expr), person)
    });
    if let [Ok(first), Ok(second)] = values {
        assert_eq!(first, second, "printed as {printed}");
    }
}
