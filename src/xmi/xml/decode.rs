//! Bytes to text, a chunk at a time, and offsets in that text to lines and columns.

use std::io::{self, BufRead, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use quick_xml::events::Event;

use crate::diagnostic::Position;

pub(super) const CHUNK: usize = 64 * 1024;

/// How a file's bytes stand for characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::xmi) enum Charset {
    // `encoding_rs` takes these two for windows-1252.
    Ascii,
    Latin1,
    Other(&'static Encoding),
}

impl Charset {
    /// The charset that the byte order mark or the declaration states, and the length of the mark.
    pub(in crate::xmi) fn stated(start: &[u8]) -> io::Result<(Charset, usize)> {
        if let Some((encoding, mark)) = Encoding::for_bom(start) {
            return Ok((Charset::Other(encoding), mark));
        }
        let first = quick_xml::Reader::from_reader(start).read_event();
        let charset = match (start, &first) {
            ([b'<', 0, ..], _) => Charset::Other(UTF_16LE),
            ([0, b'<', ..], _) => Charset::Other(UTF_16BE),
            (_, Ok(Event::Decl(declaration))) if let Some(Ok(label)) = declaration.encoding() => {
                Charset::named(&label)?
            }
            _ => Charset::Other(UTF_8),
        };
        Ok((charset, 0))
    }

    fn named(label: &str) -> io::Result<Charset> {
        let label = label.to_ascii_lowercase();
        match Encoding::for_label_no_replacement(label.as_bytes()) {
            None => Err(malformed(format!("the encoding `{label}` is unknown"))),
            Some(encoding) if encoding == UTF_16LE || encoding == UTF_16BE => {
                Err(malformed("the file declares UTF-16 but is not saved in it".into()))
            }
            Some(encoding) if encoding != WINDOWS_1252 || label.contains("1252") => Ok(Charset::Other(encoding)),
            Some(_) if label.contains("ascii") || label.starts_with("ansi") => Ok(Charset::Ascii),
            Some(_) => Ok(Charset::Latin1),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Charset::Ascii => "ASCII",
            Charset::Latin1 => "ISO-8859-1",
            Charset::Other(encoding) => encoding.name(),
        }
    }

    /// `text` in this charset. A character that it lacks becomes a character reference.
    pub(in crate::xmi) fn encode(self, text: &str) -> Vec<u8> {
        let narrow = |c: char, limit: u8| match u8::try_from(c) {
            Ok(byte) if byte <= limit => vec![byte],
            _ => format!("&#x{:x};", u32::from(c)).into_bytes(),
        };
        match self {
            Charset::Ascii => text.chars().flat_map(|c| narrow(c, 0x7F)).collect(),
            Charset::Latin1 => text.chars().flat_map(|c| narrow(c, 0xFF)).collect(),
            Charset::Other(encoding) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Charset::Other(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Charset::Other(encoding) => encoding.encode(text).0.into_owned(),
        }
    }
}

/// What a file is that does not start with a tag.
fn what_else(start: &[u8]) -> &'static str {
    match start {
        [b'P', b'K', ..] => "a ZIP archive, not XML; unpack it",
        [0x89, b'e', b'm', b'f', ..] => "in EMF's binary format; save it as XMI",
        _ if start.starts_with(b"version https://git-lfs") => "a pointer of Git LFS; run `git lfs pull`",
        _ => "not XML: it does not start with a tag",
    }
}

fn malformed(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// The text of a file, as UTF-8. It holds a window from the last [`mark`](Decoded::mark) on.
pub(in crate::xmi) struct Decoded<R> {
    input: R,
    raw: Vec<u8>,
    charset: Option<Charset>,
    decoder: Option<Decoder>,
    exhausted: bool,
    /// Why the text ends before the file does.
    fault: Option<String>,
    window: String,
    /// The offset of the window in the whole text. The three indexes that follow are into the window.
    base: u64,
    next: usize,
    mark: usize,
    counted: usize,
    /// The position of `counted`.
    position: Position,
}

impl<R: Read> Decoded<R> {
    pub(in crate::xmi) fn new(input: R) -> Decoded<R> {
        Decoded {
            input,
            raw: Vec::with_capacity(CHUNK),
            charset: None,
            decoder: None,
            exhausted: false,
            fault: None,
            window: String::new(),
            base: 0,
            next: 0,
            mark: 0,
            counted: 0,
            position: Position { line: 1, column: 1 },
        }
    }

    /// Lets go of the text before `offset`.
    #[inline]
    pub(super) fn mark(&mut self, offset: u64) {
        self.mark = (offset - self.base) as usize;
    }

    /// The text from the mark on, as far as it has been decoded.
    pub(super) fn marked(&self) -> &[u8] {
        &self.window.as_bytes()[self.mark..]
    }

    #[inline]
    pub(super) fn marked_position(&mut self) -> Position {
        self.position = advance(self.position, &self.window.as_bytes()[self.counted..self.mark]);
        self.counted = self.mark;
        self.position
    }

    /// As [`marked`](Decoded::marked), as text.
    pub(super) fn marked_text(&self) -> &str {
        &self.window[self.mark..]
    }

    /// Moves the mark to `offset`, whose position is known.
    pub(super) fn mark_at(&mut self, offset: u64, position: Position) {
        self.mark(offset);
        (self.counted, self.position) = (self.mark, position);
    }

    /// The position after all that has been decoded.
    pub(super) fn end_position(&mut self) -> Position {
        advance(self.marked_position(), self.marked())
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.marked_position();
        self.window.drain(..self.mark);
        (self.base, self.next) = (self.base + self.mark as u64, self.next - self.mark);
        (self.mark, self.counted) = (0, 0);
        while self.next == self.window.len() && !self.exhausted {
            self.raw.clear();
            self.exhausted = self.input.by_ref().take(CHUNK as u64).read_to_end(&mut self.raw)? < CHUNK;
            self.decode()?;
        }
        self.fault.clone().filter(|_| self.next == self.window.len()).map_or(Ok(()), |fault| Err(malformed(fault)))
    }

    fn decode(&mut self) -> io::Result<()> {
        let (charset, mark) = self.charset.map_or_else(|| Charset::stated(&self.raw), |known| Ok((known, 0)))?;
        self.charset = Some(charset);
        let (raw, start) = (&self.raw[mark..], self.window.len());
        let valid = if let Charset::Other(encoding) = charset {
            let decoder = self.decoder.get_or_insert_with(|| encoding.new_decoder_without_bom_handling());
            self.window.reserve(decoder.max_utf8_buffer_length_without_replacement(raw.len()).unwrap_or_default());
            decoder.decode_to_string_without_replacement(raw, &mut self.window, self.exhausted).0
                == DecoderResult::InputEmpty
        } else {
            let end = if charset == Charset::Ascii { Encoding::ascii_valid_up_to(raw) } else { raw.len() };
            self.window.push_str(&encoding_rs::mem::decode_latin1(&raw[..end]));
            end == raw.len()
        };
        if !valid {
            self.stop(format!("a byte here is not valid {}, the file's stated encoding", charset.name()));
        }
        if let Some(index) = first_control(&self.window.as_bytes()[start..]) {
            let code = self.window.split_off(start + index).as_bytes()[0];
            self.stop(format!("the character U+{code:04X} is not allowed in XML"));
        }
        // Otherwise a large file of plain text would be read whole, as one event.
        if self.base == 0
            && !self.window.trim_ascii_start().starts_with('<')
            && (!self.window.trim_ascii().is_empty() || !valid)
        {
            self.window.truncate(self.window.len() - self.window.trim_ascii_start().len());
            self.stop(format!("this file is {}", what_else(&self.raw)));
        }
        Ok(())
    }

    fn stop(&mut self, fault: String) {
        (self.fault, self.exhausted) = (Some(fault), true);
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: Read> BufRead for Decoded<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.next == self.window.len() {
            self.refill()?;
        }
        Ok(&self.window.as_bytes()[self.next..])
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.next += count;
    }
}

/// Whether XML 1.0 forbids this byte, or the character with this code.
pub(in crate::xmi) fn is_control(byte: u8) -> bool {
    (byte < 0x20) & (byte != b'\t') & (byte != b'\n') & (byte != b'\r')
}

fn first_control(text: &[u8]) -> Option<usize> {
    // Without an early exit, the usual pass that finds nothing is vectorised.
    let any = text.iter().fold(false, |any, &byte| any | is_control(byte));
    any.then(|| text.iter().position(|&byte| is_control(byte)))?
}

/// The position after `text`, which starts at `position`. A line ends with LF, CRLF or CR.
#[inline]
pub(super) fn advance(mut position: Position, text: &[u8]) -> Position {
    // Most stretches are a tag on one line, or an indentation. Without early exits these passes are vectorised.
    let (has_breaks, is_ascii) =
        text.iter().fold((false, true), |(breaks, ascii), &byte| (breaks | (byte < b' '), ascii & (byte < 0x80)));
    let mut line = text;
    if has_breaks {
        for end in memchr::memchr2_iter(b'\n', b'\r', text) {
            let finishes_pair = text[end] == b'\n' && text[..end].ends_with(b"\r");
            position = Position { line: position.line.saturating_add((!finishes_pair).into()), column: 1 };
            line = &text[end + 1..];
        }
    }
    let characters = if is_ascii { line.len() } else { line.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() };
    Position { column: position.column.saturating_add(characters as u32), ..position }
}
