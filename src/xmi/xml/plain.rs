//! A fast path for the tags that nearly all of a model consists of: ASCII, in double quotes, with nothing escaped.
//!
//! It reads each byte once, in place. It reports no error: whatever it is not sure of is left to the general parser.

use super::{Attribute, Attributes};
use crate::diagnostic::Position;

/// With more attributes than this, the search for a repeated name would be slow.
const MAX_ATTRIBUTES: usize = 32;

/// Whether each byte may stand in a name.
static IS_IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':' | b'-' | b'.');
        byte += 1;
    }
    table
};

/// How many of these bytes, from the first, may stand in a value: no control, `"`, `&` or `<`, and nothing beyond ASCII.
#[inline(always)]
fn value_bytes(bytes: [u8; 8]) -> usize {
    let (word, each) = (u64::from_le_bytes(bytes), |byte| u64::from_le_bytes([byte; 8]));
    // A byte that goes below zero gets its top bit. What it borrows only spoils the bytes after it.
    let equal = |byte| (word ^ each(byte)).wrapping_sub(each(1));
    let stops = word | word.wrapping_sub(each(b' ')) | equal(b'"') | equal(b'&') | equal(b'<');
    (stops & each(0x80)).trailing_zeros() as usize / 8
}

pub(super) enum Plain<'t> {
    Start { name: &'t str, is_empty: bool },
    End { name: &'t str },
}

pub(super) struct Scanner<'t> {
    text: &'t str,
    /// Where `text` starts in the whole text.
    base: usize,
    at: usize,
    line: u32,
    /// What to add to `at` for the column.
    shift: u32,
}

impl<'t> Scanner<'t> {
    pub(super) fn new(text: &'t str, base: usize, position: Position) -> Scanner<'t> {
        Scanner { text, base, at: 0, line: position.line, shift: position.column }
    }

    /// The offset in the whole text.
    pub(super) fn offset(&self) -> usize {
        self.base + self.at
    }

    pub(super) fn position(&self) -> Position {
        Position { line: self.line, column: self.shift.wrapping_add(self.at as u32) }
    }

    /// Passes white space, and says whether there was any.
    #[inline(always)]
    pub(super) fn blanks(&mut self) -> bool {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        loop {
            match bytes.get(self.at) {
                Some(b' ' | b'\t') => {}
                Some(b'\r') if bytes.get(self.at + 1) == Some(&b'\n') => {}
                Some(b'\n') => (self.line, self.shift) = (self.line.saturating_add(1), (self.at as u32).wrapping_neg()),
                _ => return self.at > start,
            }
            self.at += 1;
        }
    }

    /// The tag that comes next, if it is plain and whole. After `None`, the scanner is of no more use.
    #[inline(always)]
    pub(super) fn tag(&mut self, attributes: &mut Attributes<'t>) -> Option<Plain<'t>> {
        self.expect(b"<")?;
        if self.expect(b"/").is_some() {
            let name = self.word();
            return self.expect(b">").map(|()| Plain::End { name });
        }
        let name = self.name()?;
        attributes.clear();
        while self.blanks() {
            let position = self.position();
            let Some(name) = self.name() else { break };
            self.expect(b"=\"")?;
            let (start, value) = (self.offset(), self.value());
            self.expect(b"\"")?;
            if attributes.len() == MAX_ATTRIBUTES || attributes.iter().any(|earlier| earlier.name == name) {
                return None;
            }
            attributes.push(Attribute { name, value: value.into(), position, span: start..start + value.len() });
        }
        let is_empty = self.expect(b"/").is_some();
        self.expect(b">").map(|()| Plain::Start { name, is_empty })
    }

    #[inline(always)]
    fn name(&mut self) -> Option<&'t str> {
        self.text.as_bytes().get(self.at)?.is_ascii_alphabetic().then(|| self.word())
    }

    #[inline(always)]
    fn expect(&mut self, wanted: &[u8]) -> Option<()> {
        self.text.as_bytes()[self.at..].starts_with(wanted).then(|| self.at += wanted.len())
    }

    #[inline(always)]
    fn word(&mut self) -> &'t str {
        let rest = &self.text[self.at..];
        let len = rest.bytes().position(|byte| !IS_IN_NAME[usize::from(byte)]).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }

    /// It stops short in the last bytes of the text.
    #[inline(always)]
    fn value(&mut self) -> &'t str {
        let start = self.at;
        while let Some(count) = self.text.as_bytes()[self.at..].first_chunk().copied().map(value_bytes) {
            self.at += count;
            if count < 8 {
                break;
            }
        }
        &self.text[start..self.at]
    }
}
