//! Any text, as a Complete OCL document and as an expression. What parses must print, parse again and keep its value.

#![no_main]

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use wellform::model::Model;
use wellform::ocl::{Document, Environment, Evaluator, Linked, Source};

static WORLD: LazyLock<(Environment, Model)> = LazyLock::new(|| {
    let (metamodel, model) =
        (include_str!("../../fixtures/ocl/world.ecore"), include_str!("../../fixtures/ocl/world.xmi"));
    let model = wellform::xmi::from_text(metamodel, model).unwrap();
    (Environment::new(model.metamodel().clone()), model)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    as_document(text);
    as_expression(text);
});

fn as_document(text: &str) {
    let document = Document::parse(Source::file("rules.ocl", text));
    let (mut environment, linked) =
        (WORLD.0.clone(), [Linked { document: &document, imports: vec![], visible: vec![] }]);
    for checked in environment.admit(&linked, &mut Vec::new()) {
        assert!(text.get(checked.clause.body_span.clone()).is_some());
        checked.invariant.iter().for_each(|invariant| drop(environment.compile(&invariant.body)));
    }
}

fn as_expression(text: &str) {
    let (environment, model) = &*WORLD;
    let person = model.objects().find(|&object| model.metamodel()[model.class_of(object)].name == "Person").unwrap();
    let context = model.class_of(person);
    let Ok(expr) = environment.parse(context, text) else { return };
    let printed = environment.print(context, &expr);
    let again = environment.parse(context, &printed).unwrap_or_else(|error| panic!("printed as {printed}: {error}"));
    let values = [expr, again].map(|expr| {
        let evaluator = Evaluator::new(model).with_deadline(Instant::now() + Duration::from_millis(100));
        evaluator.evaluate(&environment.compile(&expr), person)
    });
    if let [Ok(first), Ok(second)] = values {
        assert_eq!(first, second, "printed as {printed}");
    }
}
