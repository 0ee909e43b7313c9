//! The results of `check`. A report is written while the models are checked, so it holds few of them in memory.

mod json;
mod junit;
mod sarif;
mod text;

use std::io::{self, Write};

pub use json::Json;
pub use junit::Junit;
pub use sarif::Sarif;
pub use text::Text;

use crate::diagnostic::Diagnostic;
use crate::project::{File, Label, Tally, Verdict};

/// What a report says, beside the violations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether the models are tests of the rules, so that an invalid one is right to fail.
    pub expects_labels: bool,
    /// Whether to give the amount of work.
    pub has_stats: bool,
}

/// One format. `start` comes first and `finish` last.
pub trait Report {
    /// Writes what comes before the first model.
    fn start(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// Writes the result for one model.
    fn checked(&mut self, out: &mut dyn Write, verdict: &Verdict) -> io::Result<()>;

    /// Hears of a model that could not be read. Its error is in the tally too.
    fn unreadable(&mut self, _file: &File, _error: &Diagnostic) {}

    /// Writes the errors and the counts.
    fn finish(&mut self, out: &mut dyn Write, tally: &Tally) -> io::Result<()>;
}

const NOT_REJECTED: &str = "this example is labelled invalid, but breaks no rule";

impl Options {
    /// Whether it is right for this model to have violations.
    fn excuses(self, verdict: &Verdict) -> bool {
        self.expects_labels && verdict.file.label == Label::Invalid
    }

    /// Whether this model should have had a violation, and has none.
    fn misses(self, verdict: &Verdict) -> bool {
        self.excuses(verdict) && !verdict.fails()
    }
}

/// Writes the items of a JSON array, one on each line.
#[derive(Default)]
struct Items {
    has_any: bool,
}

impl Items {
    fn next(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(if std::mem::replace(&mut self.has_any, true) { b",\n" } else { b"\n" })
    }

    fn write(&mut self, out: &mut dyn Write, item: &impl serde::Serialize) -> io::Result<()> {
        self.next(out)?;
        // The serializer writes a few bytes at a time, which is slow through a trait object.
        out.write_all(&serde_json::to_vec(item)?)
    }
}
