//! Running the jobs of one shard, and handing their records over in order.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use super::constraints::Constraints;
use super::journal::{Journal, journals};
use super::{Record, Results, Shard, Survey, job};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::locate::identity;
use crate::ocl::STACK_BYTES;

/// What is done for a metamodel, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum Stage {
    /// Load it, and take its census
    Load,
    /// Run EMF's constraints on it, read its rules, and check its models
    Check,
    /// Learn rules from its models
    Learn,
}

/// How a batch is run.
#[derive(Clone, Debug)]
pub struct Options {
    /// The folder for learned rules, and for the records that let a killed run resume.
    pub out: Option<PathBuf>,
    /// The part of the repository to work on.
    pub shard: Shard,
    /// The time for each metamodel.
    pub budget: Duration,
    /// The last thing that is done for each metamodel.
    pub last_stage: Stage,
    /// The seed for learning.
    pub seed: u64,
    /// How many examples of a metamodel may have the wrong label.
    pub tolerate: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            out: None,
            shard: Shard::default(),
            budget: Duration::from_secs(60),
            last_stage: Stage::Learn,
            seed: 1,
            tolerate: 0,
        }
    }
}

/// One shard of a repository, ready to run.
#[derive(Debug)]
pub struct Batch {
    survey: Survey,
    options: Options,
    /// The numbers of the shard's metamodels.
    numbers: Vec<usize>,
    journal: Option<Journal>,
    done: Results,
}

impl Batch {
    /// Surveys `paths`, and takes up what an earlier run with the same files and options left in the output folder.
    pub fn open(paths: &[PathBuf], options: Options) -> Result<Batch> {
        options.out.iter().try_for_each(|out| keep_apart(paths, out))?;
        let survey = Survey::of(paths, options.out.as_deref(), options.last_stage > Stage::Load)?;
        let is_ours = |path: &Path| options.shard.count == 1 || options.shard.holds(&survey.inner_name(path));
        let numbers =
            (1..).zip(survey.metamodels()).filter(|(_, path)| is_ours(path)).map(|(number, _)| number).collect();
        let (mut journal, mut done) = (None, Results::default());
        if let Some(out) = &options.out {
            let mut stamp = DefaultHasher::new();
            let Options { budget, last_stage, seed, tolerate, .. } = options;
            (survey.stamp(), budget, last_stage, seed, tolerate, env!("CARGO_PKG_VERSION")).hash(&mut stamp);
            (journal, done) =
                Journal::open(out, options.shard, stamp.finish()).map(|(journal, done)| (Some(journal), done))?;
        }
        Ok(Batch { survey, options, numbers, journal, done })
    }

    /// What was found.
    pub fn survey(&self) -> &Survey {
        &self.survey
    }

    /// How many metamodels the shard has.
    pub fn size(&self) -> usize {
        self.numbers.len()
    }

    /// How many of them an earlier run finished.
    pub fn resumed(&self) -> usize {
        self.numbers.iter().filter(|&&number| self.done.has(number)).count()
    }

    /// Runs the jobs on as many threads as the current pool has. `on_done` is called whenever one ends. `tell` gets
    /// every record of the shard, in order, until it breaks off.
    pub fn run(self, on_done: impl Fn(), mut tell: impl FnMut(&Record) -> Result<ControlFlow<()>>) -> Result<()> {
        let Batch { survey, options, numbers, mut journal, done } = self;
        let waiting: Vec<_> = numbers.iter().copied().filter(|&number| !done.has(number)).collect();
        let (constraints, next) = (LazyLock::new(Constraints::new as fn() -> _), AtomicUsize::new(0));
        // Each worker is a pool of one thread. In a shared pool, a job that waits would run other jobs on its own time.
        let pool = |_| rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build();
        let workers: std::result::Result<Vec<_>, _> =
            (0..rayon::current_num_threads().min(waiting.len())).map(pool).collect();
        let workers = workers.map_err(|cause| Diagnostic::error(format!("cannot start threads: {cause}")))?;
        std::thread::scope(|scope| {
            let (sender, finished) = mpsc::sync_channel(64);
            for (worker, sender) in workers.iter().zip(std::iter::repeat(sender)) {
                let jobs = std::iter::from_fn(|| waiting.get(next.fetch_add(1, Ordering::Relaxed)));
                let mut records = jobs.map(|&number| job::run(&survey, number, &constraints, &options));
                scope.spawn(move || worker.install(|| records.all(|record| sender.send(record).is_ok())));
            }
            let mut early = BTreeMap::new();
            for number in numbers {
                while !done.has(number) && !early.contains_key(&number) {
                    let record: Record = finished.recv().map_err(|_| Diagnostic::error("the workers ended early"))?;
                    journal.iter_mut().try_for_each(|journal| journal.add(&record))?;
                    on_done();
                    early.insert(record.number, record);
                }
                if tell(&done.get(number).transpose()?.or(early.remove(&number)).unwrap_or_default())?.is_break() {
                    break;
                }
            }
            Ok(())
        })
    }
}

/// Refuses an output folder in which inputs could be overwritten, or that would hide some.
fn keep_apart(paths: &[PathBuf], out: &Path) -> Result<()> {
    let real = identity(out);
    let has_other_files = || {
        out.read_dir().is_ok_and(|mut entries| entries.next().is_some())
            && journals(out).is_ok_and(|found| found.is_empty())
    };
    if paths
        .iter()
        .map(|path| identity(path))
        .any(|path| path.starts_with(&real) || real.starts_with(&path) && has_other_files())
    {
        let error = Diagnostic::error("the output folder holds some of the input, which is never changed");
        return Err(error.at(Place::file(out)).with_help("name a new folder"));
    }
    Ok(())
}
