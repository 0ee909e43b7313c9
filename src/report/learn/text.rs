//! The outcome for a terminal: each rule in four or five lines, and then only the sections that have something to say.

use std::io::{self, Write};

use super::Report;
use super::wording::{percent, some_of};
use crate::learn::Finding;
use crate::phrase::counted;
use crate::project::Label;
use crate::report::Palette;

const MOST_CANDIDATES: usize = 10;
const MOST_LISTED: usize = 8;

impl Report<'_> {
    /// Writes the outcome for a person to read.
    pub fn write_text(&self, out: &mut dyn Write, palette: Palette) -> io::Result<()> {
        let Palette { strong, doubtful, faint, .. } = palette;
        writeln!(out, "{}", self.headline())?;
        self.outcome.rules.iter().try_for_each(|finding| self.write_rule(out, finding, palette))?;
        let paths = |paths: &[std::path::PathBuf]| paths.iter().map(|path| path.display().to_string()).collect();
        let examples =
            |examples: &[usize]| examples.iter().map(|&example| self.path(example).display().to_string()).collect();
        let known = self.already_explained().into_iter();
        let known = known.map(|(cause, examples)| format!("{cause}: {}", self.examples(examples.into_iter(), 3)));
        let gaps = self.gaps().into_iter().map(|(heading, gaps)| format!("{heading}: {}", some_of(&gaps, MOST_LISTED)));
        let sections: [(_, &str, Vec<String>); 8] = [
            (strong, "Candidates, too doubtful to write", self.candidate_lines(palette)),
            (strong, "Invalid examples that need no new rule", known.collect()),
            (doubtful, "Invalid examples that no rule explains", examples(&self.outcome.unexplained)),
            (doubtful, "Examples that seem to have the wrong label", self.misfiled_lines()),
            (doubtful, "Set aside, because they break an existing rule", paths(&self.found.set_aside)),
            (doubtful, "Left out, because they could not be read", paths(&self.found.unusable)),
            (strong, "Not covered by the valid examples", gaps.collect()),
            (strong, "Advice", self.outcome.advice.iter().map(|advice| self.advice(advice)).collect()),
        ];
        for (style, heading, lines) in sections.iter().filter(|section| !section.2.is_empty()) {
            writeln!(out, "\n{style}{heading}:{style:#}")?;
            lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        if self.outputs.is_empty() && !self.outcome.rules.is_empty() {
            writeln!(out, "\n{faint}To save the rules, add --out FILE.ocl or --out FILE.ecore.{faint:#}")?;
        }
        for (at, output) in self.outputs.iter().enumerate() {
            writeln!(out, "{}{}", if at == 0 { "\n" } else { "" }, crate::report::files::summary(output))?;
        }
        Ok(())
    }

    fn write_rule(&self, out: &mut dyn Write, finding: &Finding, palette: Palette) -> io::Result<()> {
        let Palette { strong, accent, faint, .. } = palette;
        let sureness = finding.confidence.map(|chance| format!(" ({} sure)", percent(chance))).unwrap_or_default();
        writeln!(out, "\n{strong}{}{strong:#}{sureness}\n  {}", finding.name(), finding.sentence)?;
        writeln!(out, "  {accent}context {} inv: {}{accent:#}", self.class(finding.rule.context), finding.ocl())?;
        let rival = finding.rivals.first().map(|rival| format!("The examples fit this too: {}", rival.sentence));
        let details = [Some(self.evidence(finding)), self.nearest_difference(finding), rival];
        details.iter().flatten().try_for_each(|line| writeln!(out, "  {faint}{line}{faint:#}"))
    }

    fn candidate_lines(&self, Palette { accent, faint, .. }: Palette) -> Vec<String> {
        let candidates = &self.outcome.candidates;
        let lines = candidates.iter().take(MOST_CANDIDATES).flat_map(|candidate| {
            let chance = candidate.confidence.map(percent).unwrap_or_default();
            let ocl = format!(
                "     {accent}context {} inv: {}{accent:#}",
                self.class(candidate.rule.context),
                candidate.ocl()
            );
            [format!("{chance:>3}  {}", candidate.sentence), ocl]
        });
        let rest = candidates.len().checked_sub(MOST_CANDIDATES).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| {
            format!("{faint}--report and --format json have {}.{faint:#}", counted(rest, "more candidate"))
        });
        lines.chain(rest).collect()
    }

    fn misfiled_lines(&self) -> Vec<String> {
        let line = |&example: &usize| format!("{} {}", self.path(example).display(), self.objection(example));
        self.outcome.misfiled.iter().map(line).collect()
    }

    /// Why the label of a misfiled example is in doubt.
    pub(super) fn objection(&self, example: usize) -> String {
        let broken = self.outcome.rules.iter().filter(|rule| rule.contradicts.iter().any(|it| it.example == example));
        let names: Vec<_> = broken.map(|rule| rule.name().to_owned()).collect();
        match self.problem.examples[example].label {
            Label::Valid => format!("is filed as valid, but breaks {}", some_of(&names, 3)),
            Label::Invalid => "is filed as invalid, but breaks no rule".to_owned(),
        }
    }
}
