//! The results as JUnit XML, which most CI servers show.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use rustc_hash::FxHashSet;

use super::{NOT_REJECTED, Options, Report};
use crate::diagnostic::Diagnostic;
use crate::phrase::counted;
use crate::project::{File, Tally, Verdict};

/// CI servers choke on larger cases.
const MOST_VIOLATIONS: usize = 1000;

/// A test case for each model, and one for each other error.
pub struct Junit {
    options: Options,
    suite: TestSuite,
    told: FxHashSet<Diagnostic>,
}

impl Junit {
    /// A report that has written nothing yet.
    pub fn new(options: Options) -> Junit {
        Junit { options, suite: TestSuite::new("wellform check"), told: FxHashSet::default() }
    }

    fn add(&mut self, class: &str, name: impl ToString, status: TestCaseStatus) {
        let mut case = TestCase::new(name.to_string(), status);
        case.set_classname(class);
        self.suite.add_test_case(case);
    }
}

impl Report for Junit {
    fn checked(&mut self, _: &mut dyn Write, verdict: &Verdict) -> io::Result<()> {
        let status = if verdict.fails() && !self.options.excuses(verdict) {
            failure(verdict)
        } else if !verdict.fails() && !verdict.is_complete {
            status(NonSuccessKind::Error, "some rules could not run", String::new())
        } else if self.options.misses(verdict) {
            status(NonSuccessKind::Failure, NOT_REJECTED, String::new())
        } else {
            TestCaseStatus::success()
        };
        self.add("models", verdict.file.path.display(), status);
        Ok(())
    }

    fn unreadable(&mut self, file: &File, error: &Diagnostic) {
        self.told.insert(error.clone());
        self.add("models", file.path.display(), status(NonSuccessKind::Error, &error.message, error.to_string()));
    }

    fn finish(&mut self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        for error in tally.errors() {
            if !self.told.contains(error) {
                let name = error.place.as_ref().map_or("project".into(), ToString::to_string);
                self.add("inputs", name, status(NonSuccessKind::Error, &error.message, error.to_string()));
            }
        }
        let untested = tally.untested().filter(|_| self.options.expects_labels);
        for title in untested.collect::<Vec<_>>() {
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message("no invalid example breaks it");
            self.add("rules", &title.id, skipped);
        }
        let mut report = quick_junit::Report::new("wellform");
        report.add_test_suite(std::mem::replace(&mut self.suite, TestSuite::new("")));
        out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
    }
}

fn failure(verdict: &Verdict) -> TestCaseStatus {
    let count = verdict.findings.faults.len();
    let shown = verdict.violations().take(MOST_VIOLATIONS);
    let mut lines: Vec<_> = shown.map(|violation| format!("{}: {}", violation.place, violation.sentence())).collect();
    lines.extend((count > MOST_VIOLATIONS).then(|| format!("and {} more", count - MOST_VIOLATIONS)));
    status(NonSuccessKind::Failure, &counted(count, "violation"), lines.join("\n"))
}

fn status(kind: NonSuccessKind, message: &str, description: String) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(message).set_description(description);
    status
}
