//! Repeated runs of the engines, and their statistics.

mod analysis;
mod journal;
mod plan;
mod record;
pub mod statistics;
mod task;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

pub use analysis::{Contrast, SIGNIFICANCE, Series, TaskResults};
pub use journal::JOURNAL;
pub use plan::{ExampleSet, Plan, Preset};
pub use record::{Measure, Record, Tally};
pub use task::Task;

use self::journal::Journal;
use self::task::Trial;
use crate::diagnostic::{Diagnostic, Result};
use crate::learn::Engine;

/// All the runs of a plan, by task and engine.
#[derive(Clone, Debug)]
pub struct Results {
    /// What was run.
    pub plan: Plan,
    /// The runs and tests of each task.
    pub tasks: Vec<TaskResults>,
    /// How many runs were taken from the folder.
    pub resumed: usize,
}

/// What makes two runs the same run: the task's name, the setup, the engine and the seed.
type Key = (String, String, Engine, u64);

/// Makes each run of `plan` that `folder` has no record of, and records it there. A run has one thread, and there are
/// as many at a time as there are threads. `on_run` is called once for each run, old or new.
pub fn run(tasks: &[Task], plan: &Plan, folder: &Path, on_run: &(dyn Fn() + Sync)) -> Result<Results> {
    if plan.runs() == 0 || plan.engines.is_empty() {
        return Err(Diagnostic::error("an experiment needs an engine and a seed"));
    }
    let (journal, old) = Journal::open(folder)?;
    let trials: Vec<Trial> = tasks.iter().map(|task| Trial::new(task, plan)).collect();
    let key = |trial: &Trial, engine, seed| (trial.task.name.clone(), trial.setup.clone(), engine, seed);
    let keyed = |run: Record| ((run.task.clone(), run.setup.clone(), run.engine, run.seed), run);
    let mut records: FxHashMap<Key, Record> = old.into_iter().map(keyed).collect();

    // Seed by seed, so that an interrupted experiment has a whole, smaller one in it.
    let pairs = || trials.iter().flat_map(|trial| plan.engines.iter().map(move |&engine| (trial, engine)));
    let jobs = plan.seeds.clone().flat_map(|seed| pairs().map(move |(trial, engine)| (trial, engine, seed)));
    let (done, due): (Vec<_>, Vec<_>) =
        jobs.partition(|&(trial, engine, seed)| records.contains_key(&key(trial, engine, seed)));
    done.iter().for_each(|_| on_run());

    let (queue, journal) = (Mutex::new(due.into_iter()), Mutex::new(journal));
    // Not a parallel iterator, whose threads would start one run in the middle of another and spoil its time.
    let work = |_: rayon::BroadcastContext| -> Result<Vec<Record>> {
        let runs = std::iter::from_fn(|| lock(&queue).next()).map(|(trial, engine, seed)| {
            let record = trial.run(engine, seed)?;
            lock(&journal).add(&record)?;
            on_run();
            Ok(record)
        });
        runs.collect::<Result<_>>().inspect_err(|_| *lock(&queue) = Default::default())
    };
    for runs in rayon::broadcast(work) {
        records.extend(runs?.into_iter().map(keyed));
    }

    let series = |trial: &Trial, engine| Series {
        engine,
        runs: plan.seeds.clone().map(|seed| records[&key(trial, engine, seed)].clone()).collect(),
    };
    let results = |trial: &Trial| TaskResults {
        name: trial.task.name.clone(),
        series: plan.engines.iter().map(|&engine| series(trial, engine)).collect(),
        contrasts: Vec::new(),
    };
    let mut tasks: Vec<TaskResults> = trials.iter().map(results).collect();
    analysis::add_contrasts(&mut tasks, plan);
    Ok(Results { plan: plan.clone(), tasks, resumed: done.len() })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
