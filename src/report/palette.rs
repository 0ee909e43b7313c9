//! The colours of text reports.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::diagnostic::{Diagnostic, Severity};

/// A style for each role. `{style}text{style:#}` in a format string applies one; a plain style adds nothing.
#[derive(Clone, Copy, Debug)]
pub struct Palette {
    /// What has failed.
    pub bad: Style,
    /// What is in doubt.
    pub doubtful: Style,
    /// What has passed.
    pub good: Style,
    /// Code, notes and advice.
    pub accent: Style,
    /// Names and headings.
    pub strong: Style,
    /// Details.
    pub faint: Style,
}

impl Palette {
    /// No colours.
    pub const PLAIN: Palette = {
        let none = Style::new();
        Palette { bad: none, doubtful: none, good: none, accent: none, strong: none, faint: none }
    };

    /// The colours for a terminal.
    pub const COLOURED: Palette = Palette {
        bad: AnsiColor::Red.on_default().bold(),
        doubtful: AnsiColor::Yellow.on_default().bold(),
        good: AnsiColor::Green.on_default().bold(),
        accent: AnsiColor::Cyan.on_default(),
        strong: Style::new().bold(),
        faint: Style::new().dimmed(),
    };

    /// The style of a severity.
    pub fn severity(&self, severity: Severity) -> Style {
        match severity {
            Severity::Error => self.bad,
            Severity::Warning => self.doubtful,
            Severity::Note => self.accent,
        }
    }

    /// Writes an error, a warning or a note, and ends the line.
    pub fn write_diagnostic(&self, out: &mut dyn Write, diagnostic: &Diagnostic) -> io::Result<()> {
        let Diagnostic { severity, message, place, help } = diagnostic;
        let (strong, accent, style) = (self.strong, self.accent, self.severity(*severity));
        if let Some(place) = place {
            write!(out, "{strong}{place}:{strong:#} ")?;
        }
        writeln!(out, "{style}{severity}:{style:#} {message}")?;
        help.iter().try_for_each(|help| writeln!(out, "  {accent}help:{accent:#} {help}"))
    }
}
