//! The results as JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::{Items, Options, Report};
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::ocl::Truth;
use crate::project::{Tally, Verdict};
use crate::validate::{Cause, Fact, Kind, object_name};
use crate::xmi::Fragments;

/// One JSON object, with a line for each model and each violation.
pub struct Json {
    options: Options,
    models: Items,
}

#[derive(Serialize)]
struct Entry<'a> {
    kind: Kind,
    rule: Option<&'a str>,
    context: &'a str,
    object: &'a str,
    name: Option<&'a str>,
    line: u32,
    column: u32,
    severity: Severity,
    message: &'a str,
    result: Option<&'static str>,
    values: &'a [Fact<'a>],
}

impl Json {
    /// A report that has written nothing yet.
    pub fn new(options: Options) -> Json {
        Json { options, models: Items::new(r#"{"models":["#) }
    }
}

impl Report for Json {
    fn checked(&mut self, out: &mut dyn Write, verdict: &Verdict) -> io::Result<()> {
        let (model, file) = (verdict.model, verdict.file);
        self.models.next(out)?;
        write!(out, r#"{{"path":{},"complete":{},"#, json!(file.path.to_string_lossy()), verdict.is_complete)?;
        if self.options.expects_labels {
            write!(out, r#""label":"{}","as_labelled":{},"#, file.label, !verdict.is_surprise())?;
        }
        let (mut fragments, mut items) = (None, Items::new(r#""violations":["#));
        for violation in verdict.violations() {
            let (object, title) = (violation.fault.object, violation.title);
            let name = object_name(model, object);
            let entry = Entry {
                kind: title.kind,
                rule: title.name.as_deref(),
                context: title.context.as_ref().unwrap_or(&model.metamodel()[model.class_of(object)].name),
                object: &fragments.get_or_insert_with(|| Fragments::new(model)).of(object),
                name: name.as_deref(),
                line: violation.place.position.line,
                column: violation.place.position.column,
                severity: violation.severity,
                message: &violation.message.clone().unwrap_or_else(|| violation.sentence()),
                result: result(&violation.fault.cause),
                values: &violation.facts,
            };
            items.write(out, &entry)?;
        }
        items.close(out)?;
        write!(out, "}}")
    }

    fn finish(&mut self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        let of = |severity| tally.diagnostics.iter().filter(move |diagnostic| diagnostic.severity == severity);
        let mut fields = vec![
            ("errors", of(Severity::Error).map(diagnostic).collect()),
            ("warnings", of(Severity::Warning).map(diagnostic).collect()),
            ("counts", counts(tally)),
        ];
        let untested = tally.untested().map(|title| json!({"rule": title.name, "context": title.context}));
        fields.extend(self.options.expects_labels.then(|| ("untested", untested.collect())));
        fields.extend(self.options.has_stats.then(|| ("stats", json!(tally.stats))));
        self.models.close(out)?;
        fields.iter().try_for_each(|(key, value)| write!(out, ",\n\"{key}\":{value}"))?;
        writeln!(out, "}}")
    }
}

fn result(cause: &Cause) -> Option<&'static str> {
    match cause {
        Cause::Invariant { result: Truth::Null, .. } => Some("null"),
        Cause::Invariant { result: Truth::Invalid, .. } => Some("invalid"),
        Cause::Invariant { .. } => Some("false"),
        _ => None,
    }
}

fn diagnostic(diagnostic: &Diagnostic) -> serde_json::Value {
    let place = diagnostic.place.as_ref();
    json!({
        "path": place.map(|place| place.path.to_string_lossy()),
        "line": place.and_then(Place::line),
        "column": place.and_then(|place| place.line().and(Some(place.position.column))),
        "message": diagnostic.message,
        "help": diagnostic.help,
    })
}

fn counts(tally: &Tally) -> serde_json::Value {
    json!({
        "passed": tally.passed,
        "failed": tally.failed,
        "undecided": tally.undecided,
        "unreadable": tally.unreadable,
        "violations": tally.violations(),
        "invariants": tally.invariants().count(),
        "broken_invariants": tally.broken_rules,
    })
}
