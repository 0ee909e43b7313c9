//! A text of OCL, and the places in it.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Place, Position};

/// A text, and where it comes from.
#[derive(Clone, Debug)]
pub struct Source {
    text: String,
    place: Option<Place>,
    /// Where each line starts; empty if the whole text stands at `place`.
    lines: Vec<usize>,
}

impl Source {
    /// The whole of a file.
    pub fn file(path: impl AsRef<Path>, text: impl Into<String>) -> Source {
        let text = text.into();
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\r\n"));
        let lines = std::iter::once(0).chain(ends.map(|end| end + 1)).collect();
        Source { text, place: Some(Place::file(path)), lines }
    }

    /// A text that stands at one place, such as an annotation, or at none.
    pub fn at(place: Option<Place>, text: impl Into<String>) -> Source {
        Source { text: text.into(), place, lines: Vec::new() }
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The place of the byte at `offset`.
    pub fn place(&self, offset: usize) -> Option<Place> {
        let line = self.lines.partition_point(|&start| start <= offset);
        let Some(&start) = self.lines.get(line.wrapping_sub(1)) else { return self.place.clone() };
        let position = Position { line: line as u32, column: self.text[start..offset].chars().count() as u32 + 1 };
        self.place.clone().map(|place| Place { position, ..place })
    }

    /// An error at the byte at `offset`.
    pub fn error(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic { place: self.place(offset), ..Diagnostic::error(message) }
    }

    /// A warning at the byte at `offset`.
    pub fn warning(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic { place: self.place(offset), ..Diagnostic::warning(message) }
    }
}
