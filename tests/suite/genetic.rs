//! `learn` with the papers' engines.

use crate::support::Scratch;

const LEARN: &str = "learn train --metamodel statemachine.ecore";
const ENGINES: [&str; 10] =
    ["faunes", "faunes-random", "random", "nsga2", "ssd-obj", "ssd-cd", "sgd-obj", "sgd-cd", "rgd-obj", "rgd-cd"];

fn task() -> Scratch {
    Scratch::copy_of("fixtures/genetic/statemachine")
}

#[test]
fn each_papers_engine_separates_the_examples() {
    for engine in ["faunes", "ssd-cd"] {
        let task = task();
        task.run(&format!("{LEARN} --engine {engine} --out learned.ocl")).exits(0);
        task.run("check train --metamodel statemachine.ecore --rules learned.ocl --expect-labels").exits(0);
    }
}

#[test]
fn a_seed_fixes_the_result_on_any_number_of_threads() {
    let task = task();
    for engine in ENGINES {
        let learn =
            |flags| task.run(&format!("{LEARN} --engine {engine} --generations 20 --front {flags}")).exits(0).stdout;
        let first = learn("--threads 1");
        assert_eq!(first, learn("--threads 2"), "{engine}");
        assert_ne!(first, learn("--seed 2"), "{engine}");
    }
}

#[test]
fn no_solution_on_the_front_dominates_another() {
    let task = task();
    let learned = task.run(&format!("{LEARN} --engine ssd-obj --generations 15 --format json")).exits(0).json();
    assert_eq!(learned["evolution"]["generations"], 15);
    let front = learned["evolution"]["front"].as_array().unwrap();
    let points: Vec<_> =
        front.iter().map(|it| ["accuracy", "size", "diversity"].map(|key| it[key].as_f64().unwrap())).collect();
    assert!(points.len() > 1);
    assert!(points.iter().all(|a| points.iter().filter(|b| (0..3).all(|i| b[i] >= a[i])).count() == 1), "{points:?}");
    task.run(&format!("{LEARN} --engine ssd-obj --generations 15 --front")).prints("Pareto front").prints("diversity");
}

#[test]
fn parameters_that_cannot_work_are_refused() {
    let task = task();
    let refused = |flags, message| task.run(&format!("{LEARN} {flags}")).exits(2).complains(message);
    refused("--engine faunes --mutation 1.5", "--mutation must be from 0 to 1, not 1.5");
    refused("--engine faunes --population 5 --elite 5", "--elite must be from 0 to 4");
    refused("--engine nsga2 --initial-rules 9..3", "--initial-rules");
    refused("--engine rgd-cd --population 251", "ROUGE-L");
    refused("--population 50", "only the papers' engines");
    refused("--engine faunes --tolerate 2", "--tolerate");
    task.run("learn train/valid --metamodel statemachine.ecore --engine faunes").exits(2).complains("invalid ones");
}
