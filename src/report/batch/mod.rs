//! The report of a batch, written record by record.

mod csv;
mod html;
mod text;

use std::io::{self, Write};

use super::Palette;
use crate::batch::{Problem, Record, Totals, Verdict};
use crate::phrase::{counted, list};

/// The forms of the report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For reading
    #[default]
    Text,
    /// A line of JSON for each metamodel, with everything
    Jsonl,
    /// A row of counts for each metamodel
    Csv,
    /// One page that needs no network
    Html,
}

/// A report in the making. Its memory does not grow with the number of records.
pub struct Report {
    format: Format,
    palette: Palette,
    totals: Totals,
    /// The page starts with the totals, so its rows have to wait.
    rows: tempfile::SpooledTempFile,
}

impl Report {
    /// An empty report.
    pub fn new(format: Format, palette: Palette) -> Report {
        Report { format, palette, totals: Totals::default(), rows: tempfile::spooled_tempfile(4 << 20) }
    }

    /// The sums so far.
    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// Writes one more record.
    pub fn add(&mut self, out: &mut dyn Write, record: &Record) -> io::Result<()> {
        self.totals.add(record);
        match self.format {
            Format::Text => text::record(out, record, self.palette),
            Format::Jsonl => {
                serde_json::to_writer(&mut *out, record).map_err(io::Error::from).and_then(|()| writeln!(out))
            }
            Format::Csv => csv::row(out, record, self.totals.metamodels == 1),
            Format::Html => self.rows.write_all(html::row(record).0.as_bytes()),
        }
    }

    /// Writes what follows the last record.
    pub fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        match self.format {
            Format::Text => text::totals(out, &self.totals, self.palette),
            Format::Jsonl | Format::Csv => Ok(()),
            Format::Html => html::page(out, &self.totals, &mut self.rows),
        }
    }
}

/// `path:line`.
fn place(problem: &Problem) -> String {
    let line = problem.line.map(|line| format!(":{line}"));
    problem.path.clone().unwrap_or_default() + &line.unwrap_or_default()
}

fn census(record: &Record) -> String {
    let counts = [
        (record.classes, "class"),
        (record.attributes, "attribute"),
        (record.references, "reference"),
        (record.enums, "enum"),
    ];
    counts.map(|(count, noun)| counted(count, noun)).join(", ")
}

/// Such as `3 passed and 1 failed`.
fn verdicts(count: impl Fn(Verdict) -> usize) -> String {
    let counts = Verdict::ALL.into_iter().filter(|&(verdict, _)| count(verdict) > 0);
    list(&counts.map(|(verdict, word)| format!("{} {word}", count(verdict))).collect::<Vec<_>>(), "and")
}
