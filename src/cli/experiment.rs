//! `wellform experiment`.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::Status;
use super::args::Seed;
use super::outputs::check_page;
use super::terminal::{self, Progress};
use crate::atomic;
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::experiment::{self, Plan, Preset, Task};
use crate::learn::{Engine, Parameters};
use crate::report::experiment as report;

/// Run engines on tasks with many seeds, and write the papers' statistics, tables and plots
///
/// A task is a folder with a metamodel and a `train` folder of valid and invalid examples. It may also have a `test`
/// folder to score the rules on, and an `oracle.ocl` with the rules that should be found. Each run is saved as it
/// ends: the same command resumes after an interruption, and with more seeds or engines it runs only those.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The tasks' folders
    #[arg(value_name = "TASK", required = true, value_hint = ValueHint::DirPath)]
    tasks: Vec<PathBuf>,
    /// The folder for the CSV files, report.html, and the record of the runs
    #[arg(long, value_name = "DIR", default_value = "experiment", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// Follow a paper's protocol, except where another flag says otherwise
    #[arg(long)]
    preset: Option<Preset>,
    /// The engines to run (repeatable, or with commas) [default: the preset's, else faunes,ssd-cd,search]
    #[arg(long, value_delimiter = ',', hide_possible_values = true)]
    engine: Vec<Engine>,
    /// Engines to run as well, such as `search`
    #[arg(long, value_name = "ENGINE", value_delimiter = ',')]
    beside: Vec<Engine>,
    /// Runs of each engine on each task, with seeds counted up from --seed [default: the preset's, else 10]
    #[arg(long, value_name = "N")]
    seeds: Option<NonZero<u16>>,
    #[command(flatten)]
    seed: Seed,
    /// The folder of each task to learn from
    #[arg(long, value_name = "NAME", default_value = "train")]
    train: PathBuf,
    /// The folder of each task to score the rules on [default: test, where there is one]
    #[arg(long, value_name = "NAME")]
    test: Option<PathBuf>,
    /// Learn from only the first N valid and N invalid examples [default: the preset's, else all]
    #[arg(long, value_name = "N")]
    train_size: Option<NonZero<usize>>,
    /// Score on only the first N valid and N invalid examples [default: the preset's, else all]
    #[arg(long, value_name = "N")]
    test_size: Option<NonZero<usize>>,
    #[command(flatten)]
    parameters: Parameters,
}

const EXAMPLES: &str = "\
Examples:
  wellform experiment tasks/* --preset batot --beside search    Batot and Sahraoui's protocol, with search too
  wellform experiment tasks/library --engine nsga2,ssd-cd --seeds 30 --population 50";

impl Args {
    fn plan(&self) -> Result<Plan> {
        let mut plan = Plan::new(self.preset);
        let engines = if self.engine.is_empty() { &plan.engines } else { &self.engine };
        plan.engines =
            engines.iter().chain(&self.beside).copied().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        let seeds = self.seeds.map_or(plan.runs() as u64, |seeds| seeds.get().into());
        let end = self.seed.seed.checked_add(seeds).ok_or_else(|| Diagnostic::error("--seed is too large"))?;
        plan.seeds = self.seed.seed..end;
        plan.train.folder = self.train.clone();
        if let Some(folder) = &self.test {
            (plan.test.folder, plan.test.is_required) = (folder.clone(), true);
        }
        plan.train.limit = self.train_size.map(NonZero::get).or(plan.train.limit);
        plan.test.limit = self.test_size.map(NonZero::get).or(plan.test.limit);
        plan.parameters = self.parameters.clone();
        Ok(plan)
    }
}

/// Runs what the output folder does not have yet, and writes the reports.
pub fn run(args: Args) -> Result<Status> {
    let plan = args.plan()?;
    plan.engines.iter().try_for_each(|&engine| plan.parameters.check(engine))?;
    let page = args.out.join("report.html");
    check_page(&page)?;
    check_folder(&args.out)?;
    let progress = Progress::new("Reading the tasks");
    let tasks = Task::load_all(&args.tasks, &plan)?;
    for task in &tasks {
        terminal::complain(&task.warnings);
        terminal::say(task.summary());
    }
    progress.stage("Running", tasks.len() * plan.engines.len() * plan.runs());
    let results = experiment::run(&tasks, &plan, &args.out, &|| progress.step())?;
    drop(progress);
    for (name, content) in report::CSV_FILES.into_iter().zip(report::csv_files(&results)) {
        atomic::write(&args.out.join(name), &content)?;
    }
    atomic::write(&page, report::page(&results).as_bytes())?;
    terminal::print(|out| report::write_text(out, &results, &terminal::palette()))?;
    if results.resumed > 0 {
        terminal::say(format_args!(
            "Took {} of the runs from an earlier experiment in {}",
            results.resumed,
            args.out.display()
        ));
    }
    terminal::say(format_args!("Wrote {} and the CSV files beside it", page.display()));
    Ok(Status::Done)
}

/// Fails if a CSV file that no experiment wrote would be replaced.
fn check_folder(folder: &Path) -> Result<()> {
    match report::CSV_FILES.map(|name| folder.join(name)).into_iter().find(|file| file.exists()) {
        Some(file) if !folder.join(experiment::JOURNAL).exists() => {
            let error = Diagnostic::error("this file is of no experiment of wellform's, so it is left alone");
            Err(error.at(Place::file(file)).with_help("give another folder with --out"))
        }
        _ => Ok(()),
    }
}
