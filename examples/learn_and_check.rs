//! Learns rules from one sample project, and checks the models of another.

use wellform::learn::{Options, Problem, learn};
use wellform::project::{Background, Event};
use wellform::{Project, Request, Result};

fn main() -> Result<()> {
    let mut project = Project::open(&Request::under("ecore-samples/conference"))?;
    let found = project.examples(Background::Existing, |diagnostic| eprintln!("{diagnostic}"))?;
    let problem = Problem {
        environment: project.environment(),
        examples: &found.examples,
        background: &found.background,
        taken_names: &project.rules().names_of_theirs(),
    };
    let outcome = learn(&problem, &Options::default())?;
    for rule in &outcome.rules {
        println!("{}: {}\n    {}", rule.name(), rule.sentence, rule.ocl());
    }
    assert!(!outcome.rules.is_empty());

    let tally = Project::open(&Request::under("ecore-samples/greenhouse"))?.check(|event| {
        match event {
            Event::Checked(verdict) => {
                verdict.violations().for_each(|violation| println!("{}: {}", violation.place, violation.sentence()));
            }
            Event::Diagnostic(diagnostic) => eprintln!("{diagnostic}"),
            Event::Unreadable(..) => {}
        }
        Ok(())
    })?;
    assert_eq!((tally.passed, tally.failed), (2, 2));
    Ok(())
}
