//! A task's sets of examples: those in its folder, and others cut from them that are as incomplete as users' are.

use std::path::{Path, PathBuf};

use crate::learn::Verdicts;
use crate::ocl::Environment;
use crate::project::{Example, Label, Project, Request};
use crate::rules::Rule;

/// The folders of a task, and how much each counts. Generated sets are more alike than typed ones.
const FOLDERS: [(&str, f32); 7] = [
    ("twins", 1.0),
    ("pairs", 1.0),
    ("sparse", 0.7),
    ("train", 0.6),
    ("small-1", 0.6),
    ("small-2", 0.6),
    ("small-3", 0.6),
];

impl Set {
    pub fn is_typed(&self) -> bool {
        ["twins", "pairs", "sparse", "typed"].iter().any(|word| self.name.contains(word))
    }
}

pub struct Task {
    pub folder: PathBuf,
    pub environment: Environment,
    pub oracle: Vec<Rule>,
    pub test: Vec<Example>,
    pub sets: Vec<Set>,
}

pub struct Set {
    pub name: &'static str,
    pub examples: Vec<Example>,
    pub tolerate: usize,
    pub weight: f32,
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

impl Task {
    pub fn load(folder: &Path) -> Task {
        let request = Request { rules: vec![folder.join("oracle.ocl")], ..Request::under(folder) };
        let mut project = Project::open(&request).unwrap();
        let mut files = project.files().to_vec();
        files.sort_by(|a, b| (a.label != Label::Valid, &a.path).cmp(&(b.label != Label::Valid, &b.path)));
        let mut read = |name: &str| -> Vec<Example> {
            let files: Vec<_> = files.iter().filter(|file| file.path.starts_with(folder.join(name))).cloned().collect();
            let models = project.load(&files).into_iter().map(|loaded| loaded.unwrap().model);
            files
                .iter()
                .zip(models)
                .map(|(file, model)| Example { path: file.path.clone(), label: file.label, model })
                .collect()
        };
        let (test, given) =
            (read("test"), FOLDERS.map(|(name, weight)| Set { name, examples: read(name), tolerate: 0, weight }));
        let (environment, oracle) = (project.environment().clone(), project.rules().rules.clone());
        let mut task = Task { folder: folder.to_owned(), environment, oracle, test, sets: Vec::new() };
        let (twins, train) = (&given[0].examples, &given[3].examples);
        let cut = |name, examples, weight| Set { name, examples, tolerate: 0, weight };
        task.sets = vec![
            cut("valid", task.thinned(train, &[0]), 1.5),
            cut("typed valid", task.thinned(twins, &[0]), 0.2),
            cut("few", first_valid(task.thinned(train, &[1, 2, 1, 1]), 10), 0.5),
            cut("uneven", task.thinned(train, &[5, 1, 0, 5, 2, 0, 1, 4]), 0.4),
            cut("some twins", task.thinned(twins, &[2, 0, 2]), 0.2),
            Set { tolerate: 2, ..cut("noisy", misfiled(train), 0.3) },
        ];
        task.sets.extend(given);
        task.sets.retain(|set| !set.examples.is_empty());
        task
    }

    /// The valid examples and, for each rule in turn, at most so many of those that break it.
    fn thinned(&self, examples: &[Example], most: &[usize]) -> Vec<Example> {
        let verdicts =
            Verdicts::new(&self.environment, &examples.iter().map(|example| &example.model).collect::<Vec<_>>());
        let surplus =
            |(rule, &most): (&Rule, &usize)| verdicts.culprits(rule.context, &rule.body).into_iter().skip(most);
        let dropped: Vec<usize> =
            self.oracle.iter().zip(most.iter().cycle()).flat_map(surplus).map(|broken| broken.0).collect();
        examples
            .iter()
            .enumerate()
            .filter(|(index, _)| !dropped.contains(index))
            .map(|(_, example)| example.clone())
            .collect()
    }
}

/// The examples, with only so many valid ones.
fn first_valid(mut examples: Vec<Example>, count: usize) -> Vec<Example> {
    let mut valid = 0..;
    examples.retain(|example| example.label != Label::Valid || valid.next() < Some(count));
    examples
}

/// The examples, with the first and the last under each other's label.
fn misfiled(examples: &[Example]) -> Vec<Example> {
    let mut examples = examples.to_vec();
    if let [first, .., last] = &mut examples[..] {
        std::mem::swap(&mut first.label, &mut last.label);
    }
    examples
}
