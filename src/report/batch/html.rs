//! One page: the totals, the most broken constraints, and a row for each metamodel that opens to its details.

use std::io::{self, Read, Seek, Write};

use maud::{Markup, PreEscaped, html};

use super::{census, place, verdicts};
use crate::batch::{Problem, Record, Status, Totals, Verdict};
use crate::diagnostic::Severity;
use crate::phrase::counted;
use crate::report::html::{self as shared, with_code};

/// Stands for the rows while the rest of the page is built.
const ROWS: &str = "<!-- rows -->";
/// How many of the elements that break one constraint are listed.
const MOST_OBJECTS: usize = 10;

pub(super) fn page(out: &mut dyn Write, totals: &Totals, rows: &mut (impl Read + Seek)) -> io::Result<()> {
    let out_of = |part: usize, whole: usize| format!("{part} of {whole}");
    let tiles = [
        (out_of(totals.loaded, totals.metamodels), "metamodels load"),
        (totals.ill_formed.to_string(), "ill-formed for EMF"),
        (out_of(totals.rules, totals.rules + totals.broken_rules), "rules can run"),
        (out_of(totals.models[Verdict::Passed as usize], totals.models.iter().sum()), "models pass"),
        (totals.learned.to_string(), "rules learned"),
    ];
    let body = html! {
        style { (PreEscaped(include_str!("rows.css"))) }
        (shared::tiles(&tiles))
        @if totals.timed_out > 0 {
            p.card.notice { "Time ran out for " (counted(totals.timed_out, "metamodel")) ", so this report is incomplete." }
        }
        @if totals.ill_formed > 0 {
            details.card {
                summary { "The constraints of EMF's validator that are broken" }
                table {
                    thead { tr { th { "Constraint" } th.number { "Metamodels" } } }
                    tbody { @for (name, count) in totals.constraints() { tr { td { code { (name) } } td.number { (count) } } } }
                }
            }
        }
        h2 { "Metamodels" }
        form #filter {
            input #text type="search" placeholder="Filter by path or constraint" aria-label="Filter";
            select #kind aria-label="Show" {
                @for (class, text) in KINDS { option value=(class) { (text) } }
            }
        }
        div #rows { (PreEscaped(ROWS)) }
        script { (PreEscaped(include_str!("filter.js"))) }
    };
    let page = shared::page("Metamodel repository", body);
    let (before, after) = page.split_once(ROWS).unwrap_or((&page, ""));
    out.write_all(before.as_bytes())?;
    rows.rewind()?;
    io::copy(rows, out)?;
    out.write_all(after.as_bytes())
}

/// The choices of the filter: a class of rows, and what it is called.
const KINDS: [(&str, &str); 6] = [
    ("row", "All"),
    ("errors", "With errors"),
    ("breaks", "Breaking EMF's constraints"),
    ("skipped", "With rules that Eclipse skips"),
    ("failed", "With models that fail"),
    ("learned", "With learned rules"),
];

pub(super) fn row(record: &Record) -> Markup {
    let (failed, learned) = (record.count(Verdict::Failed), record.learned_rules().len());
    let (breaches, skipped) = (record.constraints.len(), record.skipped_rules.len());
    html! {
        details.row.errors[record.has_errors()].breaks[breaches > 0].skipped[skipped > 0].failed[failed > 0].learned[learned > 0] {
            summary {
                span.path { (record.metamodel) }
                @if record.status == Status::Error { span.badge.bad { "does not load" } }
                @else if record.has_errors() { span.badge.bad { @if record.timed_out { "out of time" } @else { "errors" } } }
                @if breaches > 0 { span.badge.warn { (counted(breaches, "constraint")) } }
                @if skipped > 0 { span.badge.warn { (skipped) " skipped" } }
                @if failed > 0 { span.badge.bad { (failed) " failed" } }
                @if learned > 0 { span.badge.good { (learned) " learned" } }
            }
            @if record.status == Status::Ok {
                p.muted { (census(record)) ", " (counted(record.rules, "rule")) @for uri in &record.namespaces { br; code { (uri) } } }
            }
            (problems("Problems", &record.problems))
            (constraints(record))
            (problems("Rules that Eclipse would skip", &record.skipped_rules))
            (models(record))
            (learned_rules(record))
        }
    }
}

fn severity(severity: Severity) -> Markup {
    html! { span.bad[severity == Severity::Error].warn[severity != Severity::Error] { (severity) } " " }
}

fn problems(heading: &str, problems: &[Problem]) -> Markup {
    html! {
        @if !problems.is_empty() {
            h4 { (heading) }
            ul {
                @for problem in problems {
                    li {
                        (severity(problem.severity)) code { (place(problem)) } " " (with_code(&problem.message))
                        @if let Some(help) = &problem.help { br; span.muted { (with_code(help)) } }
                    }
                }
            }
        }
    }
}

fn constraints(record: &Record) -> Markup {
    html! {
        @if !record.constraints.is_empty() {
            h4 { "Constraints of EMF's validator" }
            ul {
                @for breach in &record.constraints {
                    li {
                        (severity(breach.severity)) b { (breach.constraint) } ": " (breach.message) br;
                        span.muted {
                            @for culprit in breach.objects.iter().take(MOST_OBJECTS) { code { (culprit.object) } " (line " (culprit.line) ") " }
                            @if breach.objects.len() > MOST_OBJECTS { "and " (breach.objects.len() - MOST_OBJECTS) " more" }
                        }
                    }
                }
            }
        }
    }
}

fn models(record: &Record) -> Markup {
    html! {
        @if !record.models.is_empty() {
            h4 { "Models: " (verdicts(|verdict| record.count(verdict))) }
            ul {
                @for model in record.models.iter().filter(|model| model.verdict == Verdict::Failed) {
                    li { code { (model.path) } " breaks " (model.breaks.join(", ")) }
                }
            }
        }
    }
}

fn learned_rules(record: &Record) -> Markup {
    html! {
        @if let Some(learned) = &record.learned {
            h4 { (counted(learned.rules.len(), "rule")) " learned" @if let Some(file) = &learned.file { ", in " code { (file) } } }
            @for rule in &learned.rules {
                p { (rule.sentence) @if let Some(percent) = rule.confidence { " " span.muted { (percent) "% sure" } } }
                pre { "context " (rule.context) "\ninv " (rule.name) ": " (rule.ocl) }
            }
            @if !learned.unexplained.is_empty() { p.warn { "No rule explains " (learned.unexplained.join(", ")) "." } }
        }
    }
}
