//! Runs cases, through the library or the command line, and prints a table of their time and peak memory.

mod usage;

use std::ffi::OsStr;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;

pub use usage::Usage;

/// A case is repeated until it has run for this long, or this many times.
const ENOUGH_TIME: Duration = Duration::from_secs(1);
const ENOUGH_RUNS: usize = 20;

/// Times wellform. Each row is the fastest of several runs.
#[derive(Debug, Parser)]
pub struct Bench {
    /// Run only the cases whose names have one of these words
    filters: Vec<String>,
    /// Also run the cases that take minutes or gigabytes
    #[arg(long)]
    pub full: bool,
    /// Also have EMF load the metamodels of each folder in `--data`
    #[arg(long)]
    pub emf: bool,
    /// Also time the projects or tasks that are folders of this one (repeatable)
    #[arg(long, value_name = "DIR")]
    data: Vec<PathBuf>,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Bench {
    /// Reads the process's arguments, and prints the head of the table.
    pub fn from_arguments() -> Bench {
        usage::act_as_meter_if_asked();
        let bench = Bench::parse();
        print_row(["case", "time", "CPU", "memory", "notes"]);
        print_row(["---", "---:", "---:", "---:", "---"]);
        bench
    }

    /// The folders inside those given with `--data`, each with its name.
    pub fn data(&self) -> Vec<(String, PathBuf)> {
        let entries = self.data.iter().flat_map(|data| data.read_dir().expect("--data names a folder"));
        let paths = entries.map(|entry| std::path::absolute(entry.unwrap().path()).unwrap());
        let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
        let mut folders: Vec<_> = paths.filter(|path| path.is_dir()).map(|path| (name(&path), path)).collect();
        folders.sort();
        folders
    }

    /// Runs a case, unless the filters leave it out. `run` makes its inputs, which is not timed, and then calls
    /// [`Case::library`] or [`Case::command`].
    pub fn case(&self, name: &str, run: impl FnOnce(&Case) -> Row) {
        if self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter)) {
            let Row { usage, notes, .. } = run(&Case { scratch: tempfile::tempdir().unwrap() });
            let memory = if usage.peak_bytes > 0 { megabytes(usage.peak_bytes) } else { String::new() };
            print_row([name, &time(usage.wall), &time(usage.cpu), &memory, &notes.join("; ")]);
        }
    }
}

/// One case, with a scratch folder of its own.
pub struct Case {
    scratch: tempfile::TempDir,
}

impl Case {
    /// The scratch folder, in which commands run.
    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// Times a call of the library. Its memory is the most that it adds to the heap, which a first run measures.
    pub fn library<T>(&self, mut job: impl FnMut() -> T) -> Row {
        let peak_bytes = usage::peak_heap(|| black_box(job()));
        Row::new(Usage { peak_bytes, ..fastest(|| usage::of_call(|| black_box(job()))) })
    }

    /// Times one run of a long job in the library, and not its memory.
    pub fn once(&self, job: impl FnOnce()) -> Row {
        Row::new(usage::of_call(job))
    }

    /// Times the binary, which must exit with 0 or 1. Its memory is its peak resident size, and its output is dropped.
    pub fn command(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Row {
        self.command_exiting(&[0, 1], arguments)
    }

    /// As [`command`](Case::command), for other exit statuses.
    pub fn command_exiting(&self, statuses: &[i32], arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Row {
        let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.as_ref().to_owned()).collect();
        Row::new(fastest(|| usage::of_command(self.folder(), &arguments, statuses)))
    }
}

fn fastest(mut run: impl FnMut() -> Usage) -> Usage {
    let start = Instant::now();
    let first = run();
    let more = (1..ENOUGH_RUNS).map_while(|_| (start.elapsed() < ENOUGH_TIME).then(&mut run));
    more.fold(first, |best, next| if next.wall < best.wall { next } else { best })
}

/// The result of a case.
pub struct Row {
    pub usage: Usage,
    notes: Vec<String>,
}

impl Row {
    /// A row without remarks.
    pub fn new(usage: Usage) -> Row {
        Row { usage, notes: Vec::new() }
    }

    /// Adds a remark, such as the size of the input.
    pub fn note(mut self, note: impl Into<String>) -> Row {
        self.notes.push(note.into());
        self
    }

    /// Adds the time for each of `count` things, as in `120 ns per object`.
    pub fn per(self, count: usize, thing: &str) -> Row {
        let each = self.usage.wall.div_f64(count as f64);
        self.note(format!("{} per {thing}", time(each)))
    }
}

fn print_row([name, time, cpu, memory, notes]: [&str; 5]) {
    println!("| {name:<48} | {time:>8} | {cpu:>8} | {memory:>9} | {notes} |");
}

fn time(duration: Duration) -> String {
    let seconds = duration.as_secs_f64();
    let units = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")];
    let (scale, unit) = units.into_iter().find(|(scale, _)| seconds * scale >= 1.0).unwrap_or((1e9, "ns"));
    let amount = seconds * scale;
    let decimals = usize::from(amount < 100.0) + usize::from(amount < 10.0);
    format!("{amount:.decimals$} {unit}")
}

/// A size, as in `4.1 MB`.
pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
