//! Places in source files, and the one type for errors and warnings.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A result whose error is ready to be shown to the user.
pub type Result<T> = std::result::Result<T, Diagnostic>;

/// A line and a column, both counted from 1. The default, line 0, means "nowhere in particular".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column, in characters.
    pub column: u32,
}

/// A file, or a position in one. It prints as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The path as the user gave it, or as it was found.
    pub path: Arc<Path>,
    /// Where in the file.
    pub position: Position,
}

impl Place {
    /// A file as a whole.
    pub fn file(path: impl AsRef<Path>) -> Place {
        Place { path: path.as_ref().into(), position: Position::default() }
    }

    /// The line, unless the place is a whole file.
    pub fn line(&self) -> Option<u32> {
        Some(self.position.line).filter(|&line| line > 0)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        match self.line() {
            Some(line) => write!(f, ":{line}:{}", self.position.column),
            None => Ok(()),
        }
    }
}

/// How much a diagnostic or a violation matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Probably a mistake, but the work can go on.
    Warning,
    /// Something could not be used.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

/// An error, a warning or a note: what happened, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What happened, in lower case and without a full stop.
    pub message: String,
    /// Where it happened.
    pub place: Option<Place>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, message: message.into(), place: None, help: None }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    /// A note with no place yet.
    pub fn note(message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Note, ..Diagnostic::error(message) }
    }

    /// A failure to `action` ("read", "write") the file at `path`.
    pub fn io(action: &str, path: &Path, cause: &std::io::Error) -> Diagnostic {
        Diagnostic::error(format!("cannot {action} this file: {cause}")).at(Place::file(path))
    }

    /// Sets the place.
    pub fn at(self, place: Place) -> Diagnostic {
        Diagnostic { place: Some(place), ..self }
    }

    /// Says what to do.
    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// Adds "did you mean" if one of `known` is close to the `unknown` name.
    pub fn with_suggestion<'a>(self, unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        let wanted = unknown.to_lowercase();
        let nearest =
            known.into_iter().map(|name| (strsim::damerau_levenshtein(&wanted, &name.to_lowercase()), name)).min();
        match nearest {
            Some((distance, name)) if distance <= wanted.chars().count().div_ceil(3) => {
                self.with_help(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }

    /// Whether this is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        write!(f, "{}: {}", self.severity, self.message)?;
        match &self.help {
            Some(help) => write!(f, "\n  help: {help}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_place_severity_message_and_help() {
        let place = Place { position: Position { line: 6, column: 3 }, ..Place::file("a.xmi") };
        let error = Diagnostic::error("no feature `nmae`").at(place).with_suggestion("nmae", ["age", "name"]);
        assert_eq!(error.to_string(), "a.xmi:6:3: error: no feature `nmae`\n  help: did you mean `name`?");
    }

    #[test]
    fn suggests_nothing_that_is_far_off() {
        assert_eq!(Diagnostic::error("").with_suggestion("salary", ["age", "name"]).help, None);
    }
}
