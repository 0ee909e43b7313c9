use std::collections::BTreeSet;

use super::*;
use crate::ecore::{ClassId, Scalar};
use crate::model::Model;
use crate::ocl::Environment;
use crate::rules::{self, Documents, Rule};
use crate::{validate, xmi};

fn fixture(name: &str) -> String {
    format!("{}/fixtures/generate/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A metamodel with tight multiplicities, and rules on patterns, sums, cycles and bounds.
pub(crate) struct Depot {
    pub environment: Environment,
    pub rules: Vec<Rule>,
    pub finder: Finder,
}

impl Depot {
    pub fn new() -> Depot {
        let mut loader = xmi::Loader::new();
        let documents = Documents::load(&mut loader, &[fixture("depot.ocl")]);
        let (environment, set) = rules::read(loader.metamodel().clone(), &documents);
        assert_eq!(set.diagnostics, []);
        Depot { finder: Finder::new(environment.metamodel().clone(), &[]), environment, rules: set.rules }
    }

    pub fn class(&self, name: &str) -> ClassId {
        let metamodel = self.environment.metamodel();
        metamodel.classes().find(|&class| metamodel[class].name == name).unwrap()
    }

    /// A rule from `Class: condition`.
    pub fn rule(&self, text: &str) -> Rule {
        let (class, body) = text.split_once(": ").unwrap();
        Rule::new(None, self.class(class), self.environment.parse(self.class(class), body).unwrap())
    }

    fn constraint(&self, text: &str) -> Constraint {
        Constraint::of(&self.environment, &self.rule(text))
    }

    pub fn samples(&self, count: usize, seed: u64) -> Samples {
        let order = Order { count, size: 16, steps: 20_000, seed, examples: &[], on_model: &|| {} };
        samples(&self.environment, &self.finder, &self.rules, order)
    }

    /// The rules that a model breaks once it is written and read again. It must meet the multiplicities.
    fn verdict(&self, model: &Model) -> Vec<usize> {
        let ecore = std::fs::read_to_string(fixture("depot.ecore")).unwrap();
        let model = xmi::from_text(&ecore, &xmi::write(model)).unwrap();
        assert_eq!(validate::structure(&model).len(), 0, "{}", xmi::write(&model));
        let is_broken = |&rule: &usize| Constraint::of(&self.environment, &self.rules[rule]).is_broken_by(&model);
        (0..self.rules.len()).filter(is_broken).collect()
    }
}

#[test]
fn labels_are_right_and_each_rule_is_broken_alone() {
    let depot = Depot::new();
    for seed in 0..3 {
        let samples = depot.samples(16, seed);
        assert_eq!((samples.valid.len(), samples.invalid.len()), (16, 16));
        assert!(samples.valid.iter().all(|model| depot.verdict(model).is_empty()));
        assert!(samples.invalid.iter().all(|miss| depot.verdict(&miss.model) == miss.broken));
        let broken: BTreeSet<_> = samples.invalid.iter().map(|miss| miss.broken.clone()).collect();
        assert_eq!(broken, (0..depot.rules.len()).map(|rule| vec![rule]).collect());
        assert_eq!(samples.coverage.missing, []);
    }
}

#[test]
fn valid_models_reach_both_ends_of_a_range() {
    let depot = Depot::new();
    let (driver, samples) = (depot.class("Driver"), depot.samples(60, 1));
    let age = depot.finder.metamodel().feature_named(driver, "age").unwrap();
    let ages: Vec<_> =
        samples.valid.iter().flat_map(|model| model.instances(driver).map(|one| model.value(one, age))).collect();
    assert!(ages.contains(&Scalar::Int(21)) && ages.contains(&Scalar::Int(67)));
    assert!(ages.iter().any(|age| matches!(age, Scalar::Int(30..60))));
}

#[test]
fn threads_change_nothing() {
    let depot = Depot::new();
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let Samples { valid, invalid, .. } = pool.install(|| depot.samples(9, 5));
        valid.iter().chain(invalid.iter().map(|miss| &miss.model)).map(xmi::write).collect::<Vec<_>>()
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn needles_are_found() {
    let depot = Depot::new();
    for needle in [
        "Driver: age + 3 <> 37035",
        "Driver: age * 3 <> 37035",
        "Driver: age / 7 <> 1763",
        "Driver: name <> 'Ada Lovelace'",
        "Driver: name = null or name.size() <> 31",
        "Driver: languages->size() < 6",
        "Route: stops->size() < 7",
        "Stop: not (name.startsWith('St ') and name.endsWith(' Road'))",
        "Depot: not routes->exists(a, b | a <> b and a.stops->includesAll(b.stops) and a.passengers = b.passengers + 500)",
        "Tram: tows->closure(tows)->size() < 4",
        "Axle: Axle.allInstances()->size() < 15",
    ] {
        let constraint = depot.constraint(needle);
        let goal = Goal { keeps: Vec::new(), breaks: vec![&constraint] };
        let found = depot.finder.find(&goal, &[], 20_000, &mut random_stream(1, 0));
        assert!(
            found.is_some_and(|model| goal.is_met_by(&model) && validate::structure(&model).is_empty()),
            "{needle}"
        );
    }
}

#[test]
fn a_contradiction_is_named() {
    let mut depot = Depot::new();
    depot.rules.push(depot.rule("Stop: routes->isEmpty()"));
    let order = Order { count: 2, size: 8, steps: 4000, seed: 1, examples: &[], on_model: &|| {} };
    let samples = samples(&depot.environment, &depot.finder, &depot.rules, order);
    assert!(samples.valid.is_empty() && samples.invalid.is_empty());
    assert_eq!(samples.conflict, [0, depot.rules.len() - 1]);
}

#[test]
fn a_witness_shrinks_to_what_the_multiplicities_require() {
    let depot = Depot::new();
    let no_bus = depot.constraint("Bus: false");
    let goal = Goal { keeps: Vec::new(), breaks: vec![&no_bus] };
    for mut model in depot.samples(8, 2).valid.into_iter().filter(|model| goal.is_met_by(model)) {
        shrink(&mut model, |model| goal.is_met_by(model));
        // The depot, the bus, its driver and two axles.
        assert_eq!((model.object_count(), validate::structure(&model).len()), (5, 0));
    }
}

#[test]
fn classes_that_cannot_have_objects_are_explained() {
    let finder = Finder::new(xmi::load_metamodel(fixture("impossible.ecore")).unwrap(), &[]);
    assert_eq!(finder.classes(), []);
    assert!(matches!(
        finder.obstacles(),
        [(_, Obstacle::Endless(_)), (_, Obstacle::NoTarget(_)), (_, Obstacle::NoTarget(_))]
    ));
}
