//! The one XML parser: a stream of checked events with their places. It knows nothing of models.

mod decode;
mod entities;

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use quick_xml::errors::{Error, IllFormedError};
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use smallvec::SmallVec;

use self::decode::advance;
pub(super) use self::decode::{Charset, Decoded, is_control};
use self::entities::Entities;
use crate::diagnostic::{Diagnostic, Place, Position};

/// How deep elements may nest.
pub(super) const MAX_DEPTH: usize = 100_000;

const LESS_THAN: &str = "a quote or a `>` is missing before this `<`, or it must be written `&lt;`";

/// A start tag.
pub(super) struct Tag<'t> {
    pub(super) name: &'t str,
    pub(super) attributes: &'t [Attribute<'t>],
    pub(super) position: Position,
    /// From `<` to `>`, in the decoded text.
    pub(super) span: Range<usize>,
    /// What follows the `<`.
    content: &'t str,
}

pub(super) struct Attribute<'t> {
    pub(super) name: &'t str,
    pub(super) value: Cow<'t, str>,
    /// Where the name starts, and where the value lies, in the tag's content.
    start: usize,
    raw_value: Range<usize>,
}

impl Tag<'_> {
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &*attribute.value)
    }

    pub(super) fn position_of(&self, attribute: &Attribute) -> Position {
        within_tag(self.position, self.content, attribute.start)
    }

    /// The text between the quotes, in the decoded text.
    pub(super) fn span_of(&self, attribute: &Attribute) -> Range<usize> {
        let content = self.span.start + 1;
        content + attribute.raw_value.start..content + attribute.raw_value.end
    }
}

fn within_tag(tag: Position, content: &str, offset: usize) -> Position {
    advance(Position { column: tag.column.saturating_add(1), ..tag }, &content.as_bytes()[..offset.min(content.len())])
}

/// What is done with a document. Parsing ends at the first `Stop`.
pub(super) trait Handler {
    type Stop: From<Diagnostic>;

    fn start(&mut self, tag: &Tag) -> Result<(), Self::Stop>;

    /// The span is that of the end tag, which a self-closed element lacks.
    fn end(&mut self, span: Option<Range<usize>>) -> Result<(), Self::Stop>;

    /// A piece of an element's text.
    fn text(&mut self, _text: &str) -> Result<(), Self::Stop> {
        Ok(())
    }

    /// Whether the attributes of a tag with this name matter. If not, they are neither checked nor given.
    fn wants_tag(&self, _name: &str) -> bool {
        true
    }

    /// Whether text that is all white space matters at this point.
    fn wants_blanks(&self) -> bool {
        false
    }
}

/// Reads the document at `path` from `input`.
pub(super) fn parse<H: Handler>(path: &Arc<Path>, input: impl Read, handler: &mut H) -> Result<(), H::Stop> {
    let mut reader = quick_xml::Reader::from_reader(Decoded::new(input));
    reader.config_mut().check_comments = true;
    let mut parser = Parser { path, reader, entities: Entities::default(), start: 0, depth: 0, has_root: false };
    let mut buffer = Vec::with_capacity(1024);
    loop {
        buffer.clear();
        parser.start = parser.reader.buffer_position();
        parser.reader.get_mut().mark(parser.start);
        match parser.reader.read_event_into(&mut buffer) {
            Ok(Event::Eof) => return Ok(parser.finish()?),
            Ok(event) => parser.dispatch(event, handler)?,
            Err(error) => return Err(parser.explain(error).into()),
        }
    }
}

struct Parser<'p, R> {
    path: &'p Arc<Path>,
    reader: quick_xml::Reader<Decoded<R>>,
    entities: Entities,
    /// The offset of the current event.
    start: u64,
    depth: usize,
    has_root: bool,
}

impl<R: Read> Parser<'_, R> {
    #[inline]
    fn dispatch<H: Handler>(&mut self, event: Event, handler: &mut H) -> Result<(), H::Stop> {
        match event {
            Event::Start(tag) => {
                self.open(&tag, handler)?;
                self.depth += 1;
            }
            Event::Empty(tag) => {
                self.open(&tag, handler)?;
                handler.end(None)?;
            }
            Event::End(_) => {
                self.depth -= 1;
                handler.end(Some(self.span()))?;
            }
            Event::Text(text) if !handler.wants_blanks() && text.trim_ascii_start().is_empty() => {}
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if self.depth == 0 => self.outside_root()?,
            Event::Text(text) => handler.text(&text.xml10_content())?,
            Event::CData(text) => handler.text(&text.xml10_content())?,
            Event::GeneralRef(name) => {
                let text = self.entities.text(&name, self.start).map_err(|message| self.malformed(&message, 0))?;
                handler.text(&text)?;
            }
            Event::DocType(doctype) if !self.has_root => self.entities.declare(&doctype),
            Event::Decl(declaration) if self.start == 0 => {
                self.entities.allows_controls = declaration.version().is_ok_and(|version| version == "1.1");
            }
            Event::Decl(_) => Err(self.malformed("nothing may come before the `<?xml` declaration", 0))?,
            Event::DocType(_) => Err(self.malformed("a DOCTYPE must come before the root", 0))?,
            Event::Comment(_) | Event::PI(_) | Event::Eof => {}
        }
        Ok(())
    }

    fn open<H: Handler>(&mut self, tag: &BytesStart, handler: &mut H) -> Result<(), H::Stop> {
        let (name, content) = (tag.name().0, &**tag);
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            Err(self.malformed("a `<` in text must be written `&lt;`", 0))?;
        } else if self.depth == 0 && self.has_root {
            Err(self.malformed("a second root; several roots need an `xmi:XMI` element around them", 0))?;
        } else if self.depth == MAX_DEPTH {
            let position = self.reader.get_mut().marked_position();
            Err(self.error(format!("elements nest deeper than the limit of {MAX_DEPTH}"), position))?;
        }
        self.has_root = true;
        if !handler.wants_tag(name) {
            return handler.start(&Tag {
                name,
                attributes: &[],
                position: Position::default(),
                span: self.span(),
                content,
            });
        }
        let offset = |part: &str| part.as_ptr().addr() - content.as_ptr().addr();
        let mut attributes = SmallVec::<[Attribute; 16]>::new();
        // The parser's own check for repeats allocates, so it is kept for tags on which ours would be slow.
        let is_long = content.len() > 1024;
        for attribute in tag.attributes().with_checks(is_long) {
            let attribute = attribute.map_err(|error| self.bad_attribute(&error))?;
            let (name, start) = (attribute.key.0, offset(attribute.key.0));
            let raw_value = offset(&attribute.value)..offset(&attribute.value) + attribute.value.len();
            let is_plain =
                attribute.value.bytes().fold(true, |plain, b| plain & (b >= b' ') & (b != b'&') & (b != b'<'));
            if !content.as_bytes()[start - 1].is_ascii_whitespace() {
                Err(self.bad_attribute(&AttrError::ExpectedName(start)))?;
            } else if !is_long && attributes.iter().any(|earlier| earlier.name == name) {
                Err(self.bad_attribute(&AttrError::Duplicated(start, 0)))?;
            }
            let value = match attribute.value {
                plain if is_plain => plain,
                raw if let Some(at) = raw.find('<') => Err(self.malformed(LESS_THAN, raw_value.start + at + 1))?,
                _ => self
                    .entities
                    .attribute(&attribute, self.start)
                    .map_err(|message| self.malformed(&message, start + 1))?,
            };
            attributes.push(Attribute { name, value, start, raw_value });
        }
        let position = self.reader.get_mut().marked_position();
        handler.start(&Tag { name, attributes: &attributes, position, span: self.span(), content })
    }

    fn span(&self) -> Range<usize> {
        self.start as usize..self.reader.buffer_position() as usize
    }

    fn outside_root(&mut self) -> Result<(), Diagnostic> {
        let event = &self.reader.get_ref().marked()[..self.span().len()];
        let Some(offset) = event.iter().position(|byte| !byte.is_ascii_whitespace()) else { return Ok(()) };
        Err(self.malformed(
            if self.has_root { "text after the root element" } else { "text before the root element" },
            offset,
        ))
    }

    fn finish(&mut self) -> Result<(), Diagnostic> {
        let message = match (self.has_root, self.depth) {
            (true, 0) => return Ok(()),
            (true, _) => "the file ends before its elements are closed",
            (false, _) => "the file is empty: it has no XML element",
        };
        let end = self.reader.get_mut().end_position();
        Err(self.error(message.into(), end))
    }

    fn bad_attribute(&mut self, error: &AttrError) -> Diagnostic {
        let (message, offset) = match *error {
            AttrError::Duplicated(offset, _) => ("this attribute is given twice", offset),
            AttrError::UnquotedValue(offset) => ("a value needs quotes around it", offset),
            AttrError::ExpectedQuote(offset, _) => ("a value lacks its closing quote", offset),
            AttrError::ExpectedEq(offset) | AttrError::ExpectedValue(offset) | AttrError::ExpectedName(offset) => {
                ("expected `name=\"value\"`; a quote inside a value must be written `&quot;`", offset)
            }
        };
        self.malformed(message, offset + 1)
    }

    fn explain(&mut self, error: Error) -> Diagnostic {
        match error {
            Error::Io(cause) if cause.kind() == io::ErrorKind::InvalidData => {
                let end = self.reader.get_mut().end_position();
                self.error(cause.to_string(), end)
            }
            Error::Io(cause) => Diagnostic::io("read", self.path, &cause),
            Error::IllFormed(IllFormedError::MismatchedEndTag { expected, found }) => {
                self.malformed(&format!("`</{found}>` does not close `<{expected}>`"), 0)
            }
            Error::IllFormed(IllFormedError::UnclosedReference) => {
                self.malformed("a plain `&` must be written `&amp;`", 0)
            }
            Error::IllFormed(cause) => self.malformed(&cause.to_string(), 0),
            // A quote that is missing or too many turns the rest of the file into one tag.
            _ => match self.reader.get_ref().marked() {
                [_, b'!' | b'?', ..] => self.malformed("this comment, section or instruction is not closed", 0),
                [_, rest @ ..] if let Some(at) = memchr::memchr(b'<', rest) => self.malformed(LESS_THAN, at + 1),
                _ => self.malformed("the file ends in the middle of a tag", usize::MAX),
            },
        }
    }

    /// An error `offset` bytes into the current event, unless the event holds the marker of a merge conflict.
    #[cold]
    fn malformed(&mut self, message: &str, offset: usize) -> Diagnostic {
        let (start, length) = (self.reader.get_mut().marked_position(), self.span().len());
        let marked = self.reader.get_ref().marked();
        let event = &marked[..length.min(marked.len())];
        match memchr::memmem::find(event, b"<<<<<<<") {
            Some(marker) => self
                .error("the file has the markers of a merge conflict".into(), advance(start, &event[..marker]))
                .with_help("finish the merge"),
            None => {
                self.error(format!("malformed XML: {message}"), advance(start, &marked[..offset.min(marked.len())]))
            }
        }
    }

    fn error(&self, message: String, position: Position) -> Diagnostic {
        Diagnostic::error(message).at(Place { path: self.path.clone(), position })
    }
}
