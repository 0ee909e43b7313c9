//! The model finder: generating, comparing and asking.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wellform::generate::Constraint;
use wellform::learn::ask::{Answer, Audience, Interview};
use wellform::learn::{Options, Problem};
use wellform::model::Model;
use wellform::project::{Background, Example, Label, Project, Request};
use wellform::rules::Rule;

use crate::harness::{Bench, Case, Row};
use crate::inputs::checkout;
use crate::learn::metamodel_in;

/// A run from no examples ends at this accuracy on the test set, or after so many answers.
const ACCURATE: f64 = 0.97;
const MOST_ANSWERS: usize = 200;
/// The rules are scored after each so many answers.
const STRIDE: usize = 5;

pub fn run(bench: &Bench) {
    let depot = checkout("fixtures/generate/depot.ocl");
    for (count, size) in [(60, 16), (600, 16), (6, 160)] {
        bench.case(&format!("generate/{count}-and-{count}-of-{size}"), |case| generate(case, &depot, count, size));
    }
    bench.case("compare/depot", |case| case.command([Path::new("compare"), &depot, &depot]));
    for (name, task) in
        bench.data().into_iter().filter(|(_, task)| task.join("sparse").is_dir() && task.join("test").is_dir())
    {
        bench.case(&format!("generate/data/{name}"), |case| generate(case, &task.join("oracle.ocl"), 60, 16));
        bench.case(&format!("ask/sparse/{name}"), |case| Task::open(&task).after_twenty_answers(case));
        if bench.full {
            bench.case(&format!("ask/no-examples/{name}"), |case| Task::open(&task).without_examples(case));
        }
    }
}

/// Each run needs a new folder, so this goes through the library, and writes to memory.
fn generate(case: &Case, rules: &Path, count: usize, size: usize) -> Row {
    use wellform::generate::{Finder, Order, samples};
    let job = || {
        let project =
            Project::open(&Request { rules: vec![rules.into()], needs_no_path: true, ..Request::default() }).unwrap();
        let (environment, rules) = (project.environment(), &project.rules().rules);
        let order = Order { count, size, steps: 20_000, seed: 1, examples: &[], on_model: &|| {} };
        let found = samples(environment, &Finder::for_plain_emf(environment, &[], rules), rules, order);
        found
            .valid
            .iter()
            .chain(found.invalid.iter().map(|miss| &miss.model))
            .map(wellform::xmi::write)
            .collect::<Vec<_>>()
    };
    case.library(job).per(2 * count, "model")
}

fn summary(waits: &[Duration]) -> String {
    let (mean, most) = (waits.iter().sum::<Duration>() / waits.len() as u32, waits.iter().max().unwrap());
    format!("{} ms per question, {} ms at most", mean.as_millis(), most.as_millis())
}

struct Task {
    project: Project,
    sparse: Vec<Example>,
    test: Vec<Example>,
}

impl Task {
    fn open(task: &Path) -> Task {
        let (paths, rules) = (vec![task.join("sparse"), task.join("test")], vec![task.join("oracle.ocl")]);
        let mut project =
            Project::open(&Request { paths, metamodels: vec![metamodel_in(task)], rules, ..Request::default() })
                .unwrap();
        let examples = project.examples(Background::Ignored, |_| {}).unwrap().examples;
        let (sparse, test) = examples.into_iter().partition(|example| example.path.starts_with(task.join("sparse")));
        Task { project, sparse, test }
    }

    fn after_twenty_answers(&self, case: &Case) -> Row {
        let (mut before, mut after, mut waits) = (0.0, 0.0, Vec::new());
        let row = case.once(|| {
            let mut interview = self.interview(&self.sparse);
            before = self.accuracy(&interview);
            waits.extend((0..20).map(|_| self.answer_one(&mut interview)));
            after = self.accuracy(&interview);
        });
        row.note(format!("accuracy {before:.3}, then {after:.3}")).note(summary(&waits))
    }

    fn without_examples(&self, case: &Case) -> Row {
        let (mut accuracy, mut waits) = (0.0, Vec::new());
        let row = case.once(|| {
            let mut interview = self.interview(&[]);
            while waits.len() < MOST_ANSWERS && accuracy < ACCURATE {
                waits.extend((0..STRIDE).map(|_| self.answer_one(&mut interview)));
                accuracy = self.accuracy(&interview);
            }
        });
        row.note(format!("accuracy {accuracy:.3} after {} answers", waits.len())).note(summary(&waits))
    }

    fn interview<'a>(&'a self, examples: &'a [Example]) -> Interview<'a> {
        let problem = Problem { environment: self.project.environment(), examples, background: &[], taken_names: &[] };
        Interview::new(&problem, Options { seed: 1, ..Options::default() }, Audience::Program).unwrap()
    }

    /// Gives the time that choosing the question and learning from its answer took.
    fn answer_one(&self, interview: &mut Interview) -> Duration {
        let judge = self.judge(self.project.rules().rules.iter());
        let start = Instant::now();
        if let Some(question) = interview.question() {
            let label = judge(&question.model);
            interview.answer(question, Answer::Label(label, PathBuf::new())).unwrap();
        }
        start.elapsed()
    }

    fn accuracy(&self, interview: &Interview) -> f64 {
        let outcome = interview.outcome().unwrap();
        let judge = self.judge(outcome.rules.iter().map(|finding| &finding.rule));
        self.test.iter().filter(|example| judge(&example.model) == example.label).count() as f64
            / self.test.len() as f64
    }

    fn judge<'a>(&self, rules: impl Iterator<Item = &'a Rule>) -> impl Fn(&Model) -> Label {
        let constraints: Vec<_> = rules.map(|rule| Constraint::of(self.project.environment(), rule)).collect();
        move |model| if constraints.iter().all(|rule| rule.is_kept_by(model)) { Label::Valid } else { Label::Invalid }
    }
}
