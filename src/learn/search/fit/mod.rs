//! Fits the weights of the score to tasks whose rules are known, and writes them into `score/weights.rs`.
//! `benches/tasks/README.md` says how to run it.

mod decisions;
mod sets;
mod solve;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::score::weights::{Trait, Weights};
use crate::learn::conclude::Survey;
use crate::learn::{Options, Problem};
use decisions::{Answers, Decision};
use sets::Task;

/// How much the sets of a folder's tasks count.
#[derive(Clone, Copy)]
struct Counts {
    typed: f32,
    generated: f32,
}

#[test]
#[ignore = "rewrites the weights, from the task folders in TASKS"]
fn weights() {
    let listed =
        std::env::var("TASKS").expect("TASKS lists FOLDER=TYPED,GENERATED, with how much each kind of set counts");
    let tasks: Vec<(PathBuf, Counts)> =
        listed.split_whitespace().flat_map(|entry| tasks_of(entry).expect(entry)).collect();
    let decisions: Vec<Decision> =
        tasks.par_iter().flat_map_iter(|(folder, counts)| decisions_of(&Task::load(folder), counts)).collect();
    write(&solve::solve(&decisions));
}

fn tasks_of(entry: &str) -> Option<impl Iterator<Item = (PathBuf, Counts)> + use<>> {
    let (folder, counts) = entry.rsplit_once('=')?;
    let (typed, generated) = counts.split_once(',')?;
    let counts = Counts { typed: typed.parse().ok()?, generated: generated.parse().ok()? };
    Some(sets::files(Path::new(folder)).into_iter().filter(|path| path.is_dir()).map(move |task| (task, counts)))
}

fn decisions_of(task: &Task, counts: &Counts) -> Vec<Decision> {
    let answers = Answers::new(task);
    let of_set = |set: &sets::Set| {
        let problem =
            Problem { environment: &task.environment, examples: &set.examples, background: &[], taken_names: &[] };
        eprintln!("{} {}", task.folder.display(), set.name);
        let options = Options { seed: 1, tolerate: set.tolerate, ..Options::default() };
        super::choose(&problem, &Survey::new(&problem), &options, |vocabulary, choice, _| {
            answers.decisions(
                vocabulary,
                choice.score,
                set.weight * if set.is_typed() { counts.typed } else { counts.generated },
            )
        })
    };
    task.sets.iter().flat_map(of_set).collect()
}

fn write(weights: &Weights) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/learn/search/score/weights.rs");
    let rewrite = |line: &str| {
        let name = Trait::ALL.iter().find(|name| line.starts_with(&format!("    {name:?} = ")));
        name.map_or(format!("{line}\n"), |&name| format!("    {name:?} = {:.2},\n", weights[name]))
    };
    let text: String = std::fs::read_to_string(&path).unwrap().lines().map(rewrite).collect();
    std::fs::write(path, text).unwrap();
}
