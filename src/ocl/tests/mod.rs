mod corpus;
mod fuzz;
mod messages;
mod print;
mod random;
mod scaling;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};

use super::Environment;
use crate::ecore::ClassId;
use crate::model::Model;
use crate::xmi;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/ocl").join(name)
}

static WORLD: LazyLock<(Environment, Model)> = LazyLock::new(|| {
    let model = xmi::load(&[fixture("world.ecore")], fixture("world.xmi")).unwrap();
    (Environment::new(model.metamodel().clone()), model)
});

fn class(name: &str) -> ClassId {
    let metamodel = WORLD.0.metamodel();
    metamodel.classes().find(|&class| metamodel[class].name == name).unwrap()
}

/// `WELLFORM_FUZZ_ROUNDS` asks for a longer run of the random tests.
fn rounds(usual: usize) -> usize {
    std::env::var("WELLFORM_FUZZ_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}
