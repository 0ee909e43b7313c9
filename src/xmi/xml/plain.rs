//! A fast path for the tags that nearly all of a model consists of: ASCII, in double quotes, with nothing escaped.
//!
//! It reads each byte once, in place. It reports no error: whatever it is not sure of is left to the general parser.

use super::{Attribute, Attributes};
use crate::diagnostic::Position;

/// With more attributes than this, the search for a repeated name would be slow.
const MAX_ATTRIBUTES: usize = 32;

const IN_NAME: u8 = 1;
const IN_VALUE: u8 = 2;

/// Where each byte may stand.
static ROLES: [u8; 256] = {
    let (mut roles, mut byte) = ([0; 256], b' ');
    while byte < 0x7F {
        roles[byte as usize] = match byte {
            b'"' | b'&' | b'<' => 0,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b':' | b'-' | b'.' => IN_NAME | IN_VALUE,
            _ => IN_VALUE,
        };
        byte += 1;
    }
    roles
};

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
            let name = self.run(IN_NAME);
            return self.expect(b">").map(|()| Plain::End { name });
        }
        let name = self.name()?;
        attributes.clear();
        while self.blanks() {
            let position = self.position();
            let Some(name) = self.name() else { break };
            self.expect(b"=\"")?;
            let (start, value) = (self.offset(), self.run(IN_VALUE));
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
        self.text.as_bytes().get(self.at)?.is_ascii_alphabetic().then(|| self.run(IN_NAME))
    }

    #[inline(always)]
    fn expect(&mut self, wanted: &[u8]) -> Option<()> {
        self.text.as_bytes()[self.at..].starts_with(wanted).then(|| self.at += wanted.len())
    }

    /// Passes the bytes that have this role.
    #[inline(always)]
    fn run(&mut self, role: u8) -> &'t str {
        let rest = &self.text[self.at..];
        let len = rest.bytes().position(|byte| ROLES[usize::from(byte)] & role == 0).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }
}
