//! A line for each metamodel, with what is wrong and what was learned below it.

use std::io::{self, Write};

use super::{Palette, census, place, verdicts};
use crate::batch::{Problem, Record, Status, Totals, Verdict};
use crate::diagnostic::Severity;
use crate::phrase::counted;
use crate::validate::printable;

/// How many of the most broken constraints the totals name.
const TOP_CONSTRAINTS: usize = 5;

pub(super) fn record(out: &mut dyn Write, record: &Record, palette: Palette) -> io::Result<()> {
    let Palette { bad, doubtful, good, strong, .. } = palette;
    let summary = if record.status == Status::Ok { census(record) } else { format!("{bad}does not load{bad:#}") };
    writeln!(out, "{strong}{}{strong:#}: {summary}", printable(&record.metamodel))?;
    let mut line = |style: anstyle::Style, word: &str, text: String| {
        writeln!(out, "  {style}{word}{style:#} {}", printable(&text))
    };
    let style = |severity| if severity == Severity::Error { bad } else { doubtful };
    let told = |problem: &Problem| format!("{}: {}", place(problem), problem.message);
    for problem in &record.problems {
        line(style(problem.severity), &problem.severity.to_string(), told(problem))?;
    }
    for breach in &record.constraints {
        let first =
            breach.objects.first().map(|first| format!("line {}, {}", first.line, first.object)).unwrap_or_default();
        let more =
            if breach.objects.len() > 1 { format!(", and {} more", breach.objects.len() - 1) } else { String::new() };
        line(style(breach.severity), "breaks", format!("{}: {} ({first}{more})", breach.constraint, breach.message))?;
    }
    if record.rules + record.broken_rules > 0 {
        let files = if record.rule_files.is_empty() {
            String::new()
        } else {
            format!(", with {}", record.rule_files.join(", "))
        };
        line(strong, "rules", format!("{} can run and {} cannot{files}", record.rules, record.broken_rules))?;
    }
    record.skipped_rules.iter().try_for_each(|problem| line(doubtful, "skipped", told(problem)))?;
    if !record.models.is_empty() {
        line(strong, "models", verdicts(|verdict| record.count(verdict)))?;
    }
    for model in record.models.iter().filter(|model| model.verdict == Verdict::Failed) {
        line(bad, "failed", format!("{}: {}", model.path, model.breaks.join(", ")))?;
    }
    for rule in record.learned_rules() {
        line(good, "learned", format!("{}::{}: {}", rule.context, rule.name, rule.sentence))?;
    }
    for path in record.learned.iter().flat_map(|learned| &learned.unexplained) {
        line(doubtful, "unexplained", path.clone())?;
    }
    if record.timed_out {
        line(bad, "out of time", "so this is incomplete; give it more with --budget".into())?;
    }
    Ok(())
}

pub(super) fn totals(out: &mut dyn Write, totals: &Totals, Palette { strong, .. }: Palette) -> io::Result<()> {
    let Totals { loaded, ill_formed, rules, broken_rules, skipped_rules, timed_out, .. } = totals;
    let (all, unloaded) = (counted(totals.metamodels, "metamodel"), totals.metamodels - loaded);
    writeln!(
        out,
        "\n{strong}{all}{strong:#}: {loaded} loaded and {unloaded} not, with {}",
        counted(totals.classes, "class")
    )?;
    if *ill_formed > 0 {
        let top =
            totals.constraints().into_iter().take(TOP_CONSTRAINTS).map(|(name, count)| format!("{name} ({count})"));
        writeln!(
            out,
            "EMF's validator objects to {ill_formed}, most often for {}",
            top.collect::<Vec<_>>().join(", ")
        )?;
    }
    writeln!(out, "Rules: {rules} can run and {broken_rules} cannot; Eclipse would skip {skipped_rules}")?;
    if totals.models.iter().any(|&count| count > 0) {
        writeln!(out, "Models: {}", verdicts(|verdict| totals.models[verdict as usize]))?;
    }
    if totals.learned > 0 {
        writeln!(out, "Learned: {}", counted(totals.learned, "rule"))?;
    }
    if *timed_out > 0 {
        writeln!(out, "Out of time: {}", counted(*timed_out, "metamodel"))?;
    }
    Ok(())
}
