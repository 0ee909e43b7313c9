//! The papers' engines, each at its paper's settings, and their protocols.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use wellform::experiment::{Plan, Preset};
use wellform::learn::Engine;

use crate::harness::{Bench, Case, Row};
use crate::inputs::checkout;

pub fn run(bench: &Bench) {
    let own = ("statemachine".to_owned(), checkout("fixtures/genetic/statemachine"));
    for (name, task) in [own].into_iter().chain(bench.data()).filter(|(_, task)| task.join("train").is_dir()) {
        for &preset in Preset::value_variants() {
            let plan = Plan::new(Some(preset));
            for &engine in &plan.engines {
                bench.case(&format!("genetic/{name}/{engine}"), |case| whole_run(case, &task, engine));
            }
            if bench.full {
                let preset = preset.to_possible_value().expect("a preset has a name");
                bench.case(&format!("experiment/{name}/{}", preset.get_name()), |case| {
                    protocol(case, &task, preset.get_name())
                });
            }
        }
    }
}

fn whole_run(case: &Case, task: &Path, engine: Engine) -> Row {
    let files = task.read_dir().expect("a task is a folder").flatten().map(|entry| entry.path());
    let metamodel = files.filter(|file| file.extension().is_some_and(|it| it == "ecore")).min().expect("a metamodel");
    let flags = ["--engine", &engine.to_string(), "--no-background", "--metamodel"].map(PathBuf::from);
    case.command(["learn".into(), task.join("train")].into_iter().chain(flags).chain([metamodel]))
}

/// It takes over a second, so the harness runs it once and nothing is resumed.
fn protocol(case: &Case, task: &Path, preset: &str) -> Row {
    case.command(["experiment".as_ref(), task, "--preset".as_ref(), preset.as_ref()])
}
