//! A row of counts for each metamodel.

use std::io::{self, Write};

use super::place;
use crate::batch::{Record, Status, Verdict};
use crate::diagnostic::Severity;
use crate::report::spreadsheet::as_text;

pub(super) fn row(out: &mut dyn Write, record: &Record, is_first: bool) -> io::Result<()> {
    let (names, cells): (Vec<_>, Vec<_>) = columns(record).unzip();
    let mut writer = csv::Writer::from_writer(out);
    if is_first {
        writer.write_record(names)?;
    }
    writer.write_record(cells)?;
    writer.flush()
}

fn columns(record: &Record) -> impl Iterator<Item = (&'static str, String)> {
    let mut constraints: Vec<_> = record.constraints.iter().map(|breach| breach.constraint.as_str()).collect();
    constraints.sort_unstable();
    constraints.dedup();
    let error = record.problems.iter().find(|problem| problem.severity == Severity::Error);
    let counts = [
        ("packages", record.packages),
        ("classes", record.classes),
        ("attributes", record.attributes),
        ("references", record.references),
        ("enums", record.enums),
        ("data_types", record.data_types),
        ("operations", record.operations),
        ("rules", record.rules),
        ("broken_rules", record.broken_rules),
        ("skipped_rules", record.skipped_rules.len()),
        ("learned_rules", record.learned_rules().len()),
    ];
    let counts = counts.into_iter().chain(Verdict::ALL.map(|(verdict, word)| (word, record.count(verdict))));
    let status = if record.status == Status::Ok { "ok" } else { "error" };
    let first = [("metamodel", as_text(&record.metamodel)), ("status", status.into())];
    let last = [
        ("timed_out", record.timed_out.to_string()),
        ("namespaces", as_text(&record.namespaces.join(" "))),
        ("constraints", constraints.join(" ")),
        ("error", as_text(&error.map(|error| format!("{}: {}", place(error), error.message)).unwrap_or_default())),
    ];
    first.into_iter().chain(counts.map(|(name, count)| (name, count.to_string()))).chain(last)
}
