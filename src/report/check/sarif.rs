//! The results as SARIF 2.1.0, which code hosts show beside the source.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Items, NOT_REJECTED, Options, Report};
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::locate;
use crate::project::{Tally, Verdict};
use crate::validate::Title;
use crate::xmi::Fragments;

const OPENING: &str = concat!(
    r#"{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json","#,
    r#""version":"2.1.0","runs":[{"columnKind":"unicodeCodePoints","results":["#
);
const LABEL_RULE: &str = "Label";

/// A log of one run. Violations are its results, and errors and warnings its notifications.
pub struct Sarif {
    options: Options,
    results: Items,
}

impl Sarif {
    /// A report that has written nothing yet.
    pub fn new(options: Options) -> Sarif {
        Sarif { options, results: Items::new(OPENING) }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_id: Option<&'a str>,
    level: Severity,
    message: Message,
    locations: &'a [Location<'a>],
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    physical_location: Physical<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    logical_locations: Option<[Logical; 1]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Physical<'a> {
    artifact_location: Artifact<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<Region>,
}

#[derive(Serialize)]
struct Artifact<'a> {
    uri: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Logical {
    fully_qualified_name: String,
}

impl<'a> Location<'a> {
    fn new(uri: &'a str, place: &Place, fragment: Option<String>) -> Location<'a> {
        let region = place.line().map(|start_line| Region { start_line, start_column: place.position.column.max(1) });
        Location {
            physical_location: Physical { artifact_location: Artifact { uri }, region },
            logical_locations: fragment.map(|fully_qualified_name| [Logical { fully_qualified_name }]),
        }
    }
}

impl Message {
    /// In SARIF's messages, square brackets mark a link.
    fn new(text: String) -> Message {
        let text = if text.contains(['[', ']']) { text.replace('[', "\\[").replace(']', "\\]") } else { text };
        Message { text }
    }
}

impl Report for Sarif {
    fn checked(&mut self, out: &mut dyn Write, verdict: &Verdict) -> io::Result<()> {
        if self.options.misses(verdict) {
            let (uri, message) = (uri(&verdict.file.path), Message::new(NOT_REJECTED.into()));
            let locations = &[Location::new(&uri, &Place::file(&verdict.file.path), None)];
            self.results
                .write(out, &Finding { rule_id: Some(LABEL_RULE), level: Severity::Error, message, locations })?;
        }
        if self.options.excuses(verdict) || !verdict.fails() {
            return Ok(());
        }
        let (uri, fragments) = (uri(&verdict.file.path), Fragments::new(verdict.model));
        verdict.violations().try_for_each(|violation| {
            let locations = &[Location::new(&uri, &violation.place, Some(fragments.of(violation.fault.object)))];
            let (rule_id, message) = (Some(&*violation.title.id), Message::new(violation.sentence()));
            self.results.write(out, &Finding { rule_id, level: violation.severity, message, locations })
        })
    }

    fn finish(&mut self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        let mut rules: Vec<_> = tally.rules.keys().map(|title| (&title.id, rule(title))).collect();
        // Rules of one name, in two files or two packages, share an id.
        rules.sort_by_key(|&(id, _)| id);
        rules.dedup_by_key(|&mut (id, _)| id);
        let mut rules: Vec<_> = rules.into_iter().map(|(_, rule)| rule).collect();
        let label = json!({"id": LABEL_RULE, "shortDescription": {"text": "An invalid example breaks a rule."}});
        rules.extend(self.options.expects_labels.then_some(label));
        let tool = json!({"driver": {"name": "wellform", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        let mut invocation = json!({
            "executionSuccessful": tally.errors().next().is_none(),
            "toolExecutionNotifications": tally.diagnostics.iter().map(notification).collect::<Value>(),
        });
        if self.options.has_stats {
            invocation["properties"] = json!(tally.stats);
        }
        self.results.close(out)?;
        writeln!(out, ",\n\"tool\":{tool},\n\"invocations\":[{invocation}]}}]}}")
    }
}

fn rule(title: &Title) -> Value {
    let name = title.name.as_ref().unwrap_or(&title.id);
    json!({"id": title.id, "name": name, "shortDescription": {"text": name}, "fullDescription": {"text": title.text}})
}

fn notification(diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.place.as_ref().map(|place| (uri(&place.path), place));
    let locations: Vec<_> = place.iter().map(|(uri, place)| Location::new(uri, place, None)).collect();
    let text = [Some(&diagnostic.message), diagnostic.help.as_ref()].into_iter().flatten().cloned().collect::<Vec<_>>();
    let message = Message::new(text.join("; "));
    json!(Finding { rule_id: None, level: diagnostic.severity, message, locations: &locations })
}

/// Relative to the current folder, which code hosts take for the root of the checkout.
fn uri(path: &Path) -> String {
    locate::relative_uri(path, Path::new("report.sarif"))
}
