//! `experiment`.

use std::collections::HashMap;

use crate::support::Scratch;

const QUICK: &str = "experiment task --generations 40 --engine nsga2,ssd-obj";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/genetic/statemachine", "task");
    scratch
}

/// The rows of a CSV file, without the times.
fn rows(scratch: &Scratch, file: &str) -> Vec<HashMap<String, String>> {
    let mut rows: Vec<HashMap<_, _>> =
        csv::Reader::from_path(scratch.path(file)).unwrap().deserialize().map(Result::unwrap).collect();
    rows.iter_mut().for_each(|row| drop(row.remove("seconds")));
    rows
}

#[test]
fn batots_protocol_asks_its_questions() {
    let scratch = scratch();
    scratch.run("experiment task --preset batot --seeds 2 --generations 5 --test-size 4").exits(0).complains("4 + 4");
    assert_eq!(rows(&scratch, "experiment/runs.csv").len(), 16);
    let tests = rows(&scratch, "experiment/tests.csv");
    assert!(tests.iter().all(|test| test["test"] == "Mann-Whitney"));
    let mut questions: Vec<_> = tests.iter().map(|test| &test["question"]).collect();
    questions.dedup();
    assert_eq!(questions, ["RQ0", "RQ1", "RQ2", "RQ3"]);
    let page = scratch.read("experiment/report.html");
    assert_eq!(page.matches("<svg").count(), 2 + 8);
    assert!(page.contains("changed by <code>--generations 5</code>"));
}

#[test]
fn a_run_is_what_learn_gives_and_check_confirms() {
    let scratch = scratch();
    scratch.run("experiment task --engine faunes --generations 30 --seeds 1 --seed 7").exits(0);
    let run = &rows(&scratch, "experiment/runs.csv")[0];
    let metamodel = "--metamodel task/statemachine.ecore";
    scratch
        .run(&format!("learn task/train {metamodel} --engine faunes --generations 30 --seed 7 --out learned.ocl"))
        .exits(0);
    for set in ["train", "test"] {
        let checked = scratch.run(&format!("check task/{set} {metamodel} --rules learned.ocl --format json")).json();
        let is_right = |model: &&serde_json::Value| {
            model["violations"].as_array().unwrap().is_empty() != model["path"].as_str().unwrap().contains("invalid")
        };
        let right = checked["models"].as_array().unwrap().iter().filter(is_right).count();
        assert_eq!(run[&format!("{set}_accuracy")].parse(), Ok(right as f64 / 20.0));
    }
    let count = |column: &str| run[column].parse::<usize>().unwrap();
    assert!(count("fou") + count("mis") <= 8 && count("fou") + count("sub") + count("inc") <= count("rules"));
}

#[test]
fn a_killed_experiment_resumes_to_the_same_result() {
    let scratch = scratch();
    scratch.run(&format!("{QUICK} --seeds 3 --out whole --threads 2")).exits(0);
    scratch.run(&format!("{QUICK} --seeds 2 --out parts --threads 1")).exits(0);
    let journal = scratch.read("parts/runs.jsonl");
    scratch.write("parts/runs.jsonl", &journal[..journal.len() - 30]);
    scratch.run(&format!("{QUICK} --seeds 3 --out parts")).exits(0).complains("Took 3 of the runs");
    for file in ["runs.csv", "rules.csv", "fitness.csv", "tests.csv"] {
        assert_eq!(rows(&scratch, &format!("whole/{file}")), rows(&scratch, &format!("parts/{file}")));
    }
    scratch.run(&format!("{QUICK} --seeds 3 --out parts")).exits(0).complains("Took 6 of the runs");
}

#[test]
fn runs_with_other_parameters_or_examples_are_not_reused() {
    let scratch = scratch();
    scratch.run(&format!("{QUICK} --seeds 1")).exits(0);
    scratch.run(&format!("{QUICK} --seeds 1 --mutation 0.4")).exits(0).never_says("Took");
    scratch.write("task/train/valid/000.xmi", scratch.read("task/test/valid/000.xmi"));
    scratch.run(&format!("{QUICK} --seeds 1")).exits(0).never_says("Took");
}

#[test]
fn a_task_needs_no_test_set_and_no_oracle() {
    let scratch = Scratch::new();
    scratch.copy("fixtures/genetic/statemachine/statemachine.ecore", "=<b>/model/statemachine.ecore");
    scratch.copy("fixtures/genetic/statemachine/train", "=<b>/train");
    scratch
        .run("experiment '=<b>' --seeds 2 --generations 5 --train-size 1")
        .exits(0)
        .prints("search")
        .never_says("to score on");
    let run = &rows(&scratch, "experiment/runs.csv")[0];
    assert_eq!([&run["task"], &run["test_accuracy"], &run["fou"]], ["'=<b>", "", ""]);
    assert!(scratch.read("experiment/report.html").contains("=&lt;b&gt;"));
}

#[test]
fn an_unusable_task_is_refused_before_any_run() {
    let scratch = scratch();
    scratch.write("mine/runs.csv", "mine").run("experiment task --out mine").exits(2).complains("left alone");
    scratch.run("experiment nowhere").exits(2).complains("nowhere").never_says(".ecore");
    scratch.run("experiment mine").exits(2).complains("no .ecore file");
    scratch.run("experiment task --test tset").exits(2).complains("found no valid example");
    scratch.write("task/oracle.ocl", scratch.read("task/oracle.ocl").replace("incoming", "incomming"));
    scratch.run("experiment task").exits(2).complains("oracle.ocl:6");
    assert!(!scratch.path("experiment").exists());
}
