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

/// One format.
pub trait Report {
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

/// Writes a JSON array, with an item on each line. Nothing is written before the first item, so that the notes of a
/// run come before its report.
struct Items {
    opening: Option<&'static str>,
    /// The serializer writes a few bytes at a time, which is slow through a trait object.
    item: Vec<u8>,
}

impl Items {
    /// `opening` is the text up to and including the `[`.
    fn new(opening: &'static str) -> Items {
        Items { opening: Some(opening), item: Vec::new() }
    }

    fn next(&mut self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.opening.take().unwrap_or(","))
    }

    fn write(&mut self, out: &mut dyn Write, item: &impl serde::Serialize) -> io::Result<()> {
        self.next(out)?;
        self.item.clear();
        serde_json::to_writer(&mut self.item, item)?;
        out.write_all(&self.item)
    }

    fn close(&mut self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{}]", self.opening.take().unwrap_or_default())
    }
}
