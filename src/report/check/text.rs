//! The results for a person to read.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::{NOT_REJECTED, Options, Report};
use crate::diagnostic::{Diagnostic, Place};
use crate::phrase::counted;
use crate::project::{Stats, Tally, Verdict};
use crate::report::Palette;
use crate::validate::{Fact, Kind, Title, Violation};

/// Each violation with its reasons, then the counts.
pub struct Text {
    options: Options,
    palette: Palette,
    is_quiet: bool,
}

impl Text {
    /// A report that has written nothing yet. A quiet one has only the counts.
    pub fn new(options: Options, palette: Palette, is_quiet: bool) -> Text {
        Text { options, palette, is_quiet }
    }

    fn violation(&self, out: &mut dyn Write, violation: &Violation, shows_rule: bool) -> io::Result<()> {
        let Violation { place, severity, headline, message, facts, title, .. } = violation;
        let Palette { strong, accent, faint, .. } = self.palette;
        let style = self.palette.severity(*severity);
        write!(out, "{strong}{place}:{strong:#} {style}{severity}:{style:#} {headline}")?;
        match message {
            Some(message) => writeln!(out, ": {message}")?,
            None => writeln!(out)?,
        }
        if shows_rule {
            writeln!(out, "    {faint}inv: {}{faint:#}", title.text)?;
        }
        facts
            .iter()
            .try_for_each(|Fact { expression, value }| writeln!(out, "    {accent}{expression}{accent:#} is {value}"))
    }

    fn broken_rules(&self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        let mut rows: Vec<_> = tally.rules.iter().filter(|(_, count)| count.violations > 0).collect();
        rows.sort_by_key(|(_, count)| std::cmp::Reverse(count.violations));
        let Some((_, most)) = rows.first() else { return Ok(()) };
        let digits = most.violations.to_string().len();
        let width = rows.iter().map(|(title, _)| title.id.chars().count()).max().unwrap_or(0);
        writeln!(out, "Violations by rule:")?;
        for (title, count) in rows {
            let (violations, models) = (count.violations, counted(count.models, "model"));
            writeln!(out, "  {violations:digits$}  {:width$}  in {models}{}", title.id, self.source(title))?;
        }
        writeln!(out)
    }

    fn untested_rules(&self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        if tally.untested().next().is_none() {
            return Ok(());
        }
        writeln!(out, "No invalid example breaks:")?;
        tally.untested().try_for_each(|title| writeln!(out, "  {}{}", title.id, self.source(title)))?;
        writeln!(out)
    }

    fn source(&self, title: &Title) -> String {
        let faint = self.palette.faint;
        title.place.as_ref().map_or(String::new(), |place| format!("  {faint}({place}){faint:#}"))
    }

    fn counts(&self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        let Palette { good, bad, .. } = self.palette;
        let mut outcomes = if self.options.expects_labels {
            vec![(tally.checked() - tally.surprises, "as labelled", good), (tally.surprises, "not as labelled", bad)]
        } else {
            vec![(tally.passed, "passed", good), (tally.failed, "failed", bad), (tally.undecided, "undecided", bad)]
        };
        outcomes.push((tally.unreadable, "could not be read", bad));
        let outcomes = outcomes.into_iter().filter(|&(count, ..)| count > 0);
        let outcomes: Vec<_> = outcomes.map(|(count, what, style)| format!("{style}{count} {what}{style:#}")).collect();
        let models = counted(tally.checked() + tally.unreadable, "model");
        write!(out, "Checked {models} against {}", counted(tally.invariants().count(), "invariant"))?;
        write!(out, "{}{}.", if outcomes.is_empty() { "" } else { ": " }, outcomes.join(", "))?;
        let totals = [
            (if self.options.expects_labels { 0 } else { tally.violations() }, "violation", ""),
            (tally.broken_rules, "invariant", " could not run"),
            (tally.errors().count(), "error", " in the input"),
        ];
        for (count, noun, what) in totals.into_iter().filter(|&(count, ..)| count > 0) {
            write!(out, " {}{what}.", counted(count, noun))?;
        }
        writeln!(out)
    }
}

impl Report for Text {
    fn checked(&mut self, out: &mut dyn Write, verdict: &Verdict) -> io::Result<()> {
        if self.options.misses(verdict) && !self.is_quiet {
            self.palette.write_diagnostic(out, &Diagnostic::error(NOT_REJECTED).at(Place::file(&verdict.file.path)))?;
            return writeln!(out);
        }
        if self.is_quiet || self.options.excuses(verdict) || !verdict.fails() {
            return Ok(());
        }
        let mut shown = FxHashSet::default();
        for violation in verdict.violations() {
            self.violation(out, &violation, violation.title.kind == Kind::Invariant && shown.insert(violation.title))?;
        }
        writeln!(out)
    }

    fn finish(&mut self, out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
        if self.options.expects_labels {
            self.untested_rules(out, tally)?
        } else {
            self.broken_rules(out, tally)?
        }
        // With no model, the error has said it all.
        if tally.checked() + tally.unreadable > 0 {
            self.counts(out, tally)?;
        }
        if self.options.has_stats {
            let Stats { objects, evaluations, load_seconds, evaluate_seconds } = tally.stats;
            let (objects, evaluations) = (counted(objects, "object"), counted(evaluations, "evaluation"));
            writeln!(out, "Read {objects} in {load_seconds:.3} s; {evaluations} took {evaluate_seconds:.3} s.")?;
        }
        Ok(())
    }
}
