//! The one XML parser: a stream of checked events with their places. It knows nothing of models.

mod decode;
mod entities;
mod nesting;
mod plain;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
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
use self::nesting::Nesting;
use self::plain::{Plain, Scanner};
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
}

pub(super) struct Attribute<'t> {
    pub(super) name: &'t str,
    pub(super) value: Cow<'t, str>,
    pub(super) position: Position,
    /// The text between the quotes, in the decoded text.
    pub(super) span: Range<usize>,
}

type Attributes<'t> = SmallVec<[Attribute<'t>; 16]>;

impl Tag<'_> {
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &*attribute.value)
    }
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

    /// Whether the attributes of a tag with this name matter. If not, they may be neither checked nor given.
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
    parse_with(path, input, handler, true)
}

fn parse_with<H: Handler>(path: &Arc<Path>, input: impl Read, handler: &mut H, is_fast: bool) -> Result<(), H::Stop> {
    let mut reader = quick_xml::Reader::from_reader(Decoded::new(input));
    let config = reader.config_mut();
    // It does not see the plain tags, so it cannot match the others.
    (config.check_comments, config.check_end_names, config.allow_unmatched_ends) = (true, false, true);
    let (entities, nesting) = (Entities::default(), Nesting::default());
    let mut parser = Parser { path, reader, entities, start: 0, nesting, has_root: false };
    let mut buffer = Vec::with_capacity(1024);
    loop {
        buffer.clear();
        parser.start = parser.reader.buffer_position();
        parser.reader.get_mut().mark(parser.start);
        let event = parser.reader.read_event_into(&mut buffer).map_err(|error| parser.explain(error))?;
        // After text, the parser has settled what comes next.
        let is_between_events = !matches!(event, Event::Text(_));
        match event {
            Event::Eof => return Ok(parser.finish()?),
            event => parser.dispatch(event, handler)?,
        }
        if is_fast && is_between_events {
            parser.plain_tags(handler)?;
        }
    }
}

struct Parser<'p, R> {
    path: &'p Arc<Path>,
    reader: quick_xml::Reader<Decoded<R>>,
    entities: Entities,
    /// The offset of the current event.
    start: u64,
    nesting: Nesting,
    has_root: bool,
}

impl<R: Read> Parser<'_, R> {
    /// Takes the [`plain`] tags inside the root, for as long as they follow each other.
    fn plain_tags<H: Handler>(&mut self, handler: &mut H) -> Result<(), H::Stop> {
        let first = self.reader.buffer_position();
        self.reader.get_mut().mark(first);
        let mut done = (first as usize, self.reader.get_mut().marked_position());
        let mut scanner = Scanner::new(self.reader.get_ref().marked_text(), done.0, done.1);
        let mut attributes = Attributes::new();
        while (1..MAX_DEPTH).contains(&self.nesting.depth()) {
            if !handler.wants_blanks() {
                scanner.blanks();
            }
            let (start, position) = (scanner.offset(), scanner.position());
            match scanner.tag(&mut attributes) {
                Some(Plain::Start { name, is_empty }) => {
                    handler.start(&Tag { name, attributes: &attributes, position, span: start..scanner.offset() })?;
                    if is_empty { handler.end(None)? } else { self.nesting.open(name, true) }
                }
                Some(Plain::End { name }) if self.nesting.innermost() == Some((name, true)) => {
                    self.nesting.close();
                    handler.end(Some(start..scanner.offset()))?;
                }
                _ => break,
            }
            done = (scanner.offset(), scanner.position());
        }
        drop(attributes);
        self.reader.stream().consume(done.0 - first as usize);
        self.reader.get_mut().mark_at(done.0 as u64, done.1);
        Ok(())
    }

    #[inline]
    fn dispatch<H: Handler>(&mut self, event: Event, handler: &mut H) -> Result<(), H::Stop> {
        match event {
            Event::Start(tag) => {
                self.open(&tag, handler)?;
                self.nesting.open(tag.name().0, false);
            }
            Event::Empty(tag) => {
                self.open(&tag, handler)?;
                handler.end(None)?;
            }
            Event::End(tag) => {
                self.close(tag.name().0)?;
                handler.end(Some(self.span()))?;
            }
            Event::Text(text) if !handler.wants_blanks() && text.trim_ascii_start().is_empty() => {}
            Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if self.nesting.depth() == 0 => {
                self.outside_root()?
            }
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
        } else if self.nesting.depth() == 0 && self.has_root {
            Err(self.malformed("a second root; several roots need an `xmi:XMI` element around them", 0))?;
        } else if self.nesting.depth() == MAX_DEPTH {
            let position = self.reader.get_mut().marked_position();
            Err(self.error(format!("elements nest deeper than the limit of {MAX_DEPTH}"), position))?;
        }
        self.has_root = true;
        if !handler.wants_tag(name) {
            return handler.start(&Tag { name, attributes: &[], position: Position::default(), span: self.span() });
        }
        let position = self.reader.get_mut().marked_position();
        let (mut counted, mut reached) = (0, advance(position, b"<"));
        let offset = |part: &str| part.as_ptr().addr() - content.as_ptr().addr();
        let mut attributes = Attributes::new();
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
            (reached, counted) = (advance(reached, &content.as_bytes()[counted..start]), start);
            let inside = self.start as usize + 1;
            let span = inside + raw_value.start..inside + raw_value.end;
            attributes.push(Attribute { name, value, position: reached, span });
        }
        handler.start(&Tag { name, attributes: &attributes, position, span: self.span() })
    }

    fn close(&mut self, name: &str) -> Result<(), Diagnostic> {
        let message = match self.nesting.innermost() {
            Some((open, _)) if open == name => {
                self.nesting.close();
                return Ok(());
            }
            Some((open, _)) => format!("`</{name}>` does not close `<{open}>`"),
            None => format!("`</{name}>` closes nothing"),
        };
        Err(self.malformed(&message, 0))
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
        let message = match (self.has_root, self.nesting.depth()) {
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
