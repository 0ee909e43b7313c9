//! A file's elements with their spans, for changing some of its bytes and keeping all others.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use super::xml::{self, Charset, Decoded, Handler, Tag};
use crate::diagnostic::{Diagnostic, Position, Result};

/// An XML file as it is spelt. Spans are byte ranges of [`text`](Outline::text).
#[derive(Debug)]
pub struct Outline {
    bytes: Vec<u8>,
    charset: Charset,
    byte_order_mark: usize,
    text: String,
    elements: Vec<Element>,
}

/// An element of an [`Outline`].
#[derive(Clone, Debug)]
pub struct Element {
    /// The tag's name, with its prefix.
    pub name: String,
    /// Where it starts; the same as in the place of the object that was read from it.
    pub position: Position,
    /// From `<` to `>`.
    pub start_tag: Range<usize>,
    /// The same for the end tag, which a self-closed element lacks.
    pub end_tag: Option<Range<usize>>,
    /// Its attributes, in the file's order.
    pub attributes: Vec<Attribute>,
    /// Its child elements, as indexes into [`Outline::elements`].
    pub children: Vec<usize>,
    /// The text directly in it, with references expanded.
    pub text: String,
}

/// An attribute of an [`Element`].
#[derive(Clone, Debug)]
pub struct Attribute {
    /// Its name, with its prefix.
    pub name: String,
    /// Its value, with references expanded.
    pub value: String,
    /// What lies between its quotes.
    pub span: Range<usize>,
}

impl Outline {
    /// Reads the file at `path`.
    pub fn read(path: impl AsRef<Path>) -> Result<Outline> {
        let path = path.as_ref();
        Outline::new(path, std::fs::read(path).map_err(|cause| Diagnostic::io("read", path, &cause))?)
    }

    /// Reads `bytes`; `path` is only for messages.
    pub fn new(path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Result<Outline> {
        let (path, bytes, mut tree) = (path.as_ref(), bytes.into(), Tree::default());
        xml::parse(&path.into(), &bytes[..], &mut tree)?;
        let mut text = String::new();
        let stated = Decoded::new(&bytes[..]).read_to_string(&mut text).and_then(|_| Charset::stated(&bytes));
        let (charset, byte_order_mark) = stated.map_err(|cause| Diagnostic::io("read", path, &cause))?;
        Ok(Outline { bytes, charset, byte_order_mark, text, elements: tree.elements })
    }

    /// The decoded file, with its line ends as they are and without a byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Every element, in the order of the start tags.
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// The element that starts at `position`.
    pub fn at(&self, position: Position) -> Option<&Element> {
        self.elements.binary_search_by_key(&position, |element| element.position).ok().map(|at| &self.elements[at])
    }

    /// The file's bytes with each span replaced by its text, in the file's encoding. Spans must not overlap;
    /// insertions at one place keep their order.
    pub fn splice(&self, edits: &[(Range<usize>, String)]) -> Vec<u8> {
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let width = |span: Range<usize>| self.charset.encode(&self.text[span]).len();
        let (mark, mut rest) = self.bytes.split_at(self.byte_order_mark);
        let (mut spliced, mut done) = (mark.to_vec(), 0);
        for (span, replacement) in edits {
            let (kept, from_span) = rest.split_at(width(done..span.start).min(rest.len()));
            spliced.extend_from_slice(kept);
            spliced.extend(self.charset.encode(replacement));
            (rest, done) = (from_span.get(width(span.clone())..).unwrap_or_default(), span.end);
        }
        spliced.extend_from_slice(rest);
        spliced
    }
}

#[derive(Default)]
struct Tree {
    elements: Vec<Element>,
    open: Vec<usize>,
}

impl Handler for Tree {
    type Stop = Diagnostic;

    fn start(&mut self, tag: &Tag) -> Result<()> {
        let index = self.elements.len();
        if let Some(&parent) = self.open.last() {
            self.elements[parent].children.push(index);
        }
        let attribute = |found: &xml::Attribute| Attribute {
            name: found.name.into(),
            value: found.value.to_string(),
            span: found.span.clone(),
        };
        self.elements.push(Element {
            name: tag.name.into(),
            position: tag.position,
            start_tag: tag.span.clone(),
            end_tag: None,
            attributes: tag.attributes.iter().map(attribute).collect(),
            children: Vec::new(),
            text: String::new(),
        });
        self.open.push(index);
        Ok(())
    }

    fn end(&mut self, span: Option<Range<usize>>) -> Result<()> {
        if let Some(closed) = self.open.pop() {
            self.elements[closed].end_tag = span;
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<()> {
        if let Some(&current) = self.open.last() {
            self.elements[current].text.push_str(text);
        }
        Ok(())
    }

    fn wants_blanks(&self) -> bool {
        true
    }
}
