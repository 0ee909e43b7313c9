//! Text to tokens. What is no token becomes a faulty one, so that the parser reports it in its turn.

use std::ops::Range;

use crate::ocl::Value;
use crate::ocl::value::number::{MAX_DIGITS, parse_integer, parse_real};

/// Each comes before those that it starts with.
const SYMBOLS: &[&str] = &[
    "?->", "::", "->", "?.", "..", "<=", ">=", "<>", "^^", "(", ")", "{", "}", "[", "]", ",", ";", ":", "|", ".", "=",
    "<", ">", "+", "-", "*", "/", "@", "?", "^",
];

/// The habits of other languages, and how OCL says the same.
const FOREIGN: &[(&str, &str)] = &[
    ("==", "="),
    ("!=", "<>"),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("=>", "implies"),
    (":=", "="),
    ("//", "--"),
    ("\"", "'"),
    ("\u{2018}", "'"),
    ("\u{2019}", "'"),
    ("%", ".mod()"),
    ("#", "Enumeration::literal"),
];

#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    /// `_'name'`.
    EscapedName(String),
    String(String),
    Number(Value<'static>),
    Symbol,
    /// What is wrong, and what to do.
    Fault(String, Option<String>),
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Range<usize>,
}

/// The tokens of `text`; the last is `End`, which stands just after the one before it.
pub fn tokenize(text: &str) -> Vec<Token> {
    let (mut tokens, mut start) = (Vec::<Token>::new(), 0);
    while start < text.len() {
        let (kind, length) = next(&text[start..]);
        tokens.extend(kind.map(|kind| Token { kind, span: start..start + length }));
        start += length;
    }
    let end = tokens.last().map_or(0, |token| token.span.end);
    tokens.push(Token { kind: TokenKind::End, span: end..end });
    tokens
}

/// The token at the start of `rest`, unless that is white space or a comment, and its length.
fn next(rest: &str) -> (Option<TokenKind>, usize) {
    let run = |wanted: fn(char) -> bool| rest.find(|character| !wanted(character)).unwrap_or(rest.len());
    let first = rest.chars().next().unwrap_or_default();
    let (kind, length) = match first {
        _ if is_space(first) => return (None, run(is_space)),
        '-' if rest.starts_with("--") => return (None, run(|character| !matches!(character, '\n' | '\r'))),
        '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
            Some(end) => return (None, end + 4),
            None => (fault("this comment is never closed", None), rest.len()),
        },
        '\'' => quoted(rest, TokenKind::String),
        '_' if rest.starts_with("_'") => {
            let (kind, length) = quoted(&rest[1..], TokenKind::EscapedName);
            (kind, length + 1)
        }
        '0'..='9' => number(rest),
        _ if is_in_word(first) => (TokenKind::Word, run(is_in_word)),
        _ => symbol(rest, first),
    };
    (Some(kind), length)
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn fault(message: impl Into<String>, help: Option<&str>) -> TokenKind {
    TokenKind::Fault(message.into(), help.map(String::from))
}

fn not_utf8() -> TokenKind {
    fault("this text is not valid UTF-8", Some("save the file as UTF-8"))
}

fn symbol(rest: &str, first: char) -> (TokenKind, usize) {
    if let Some((foreign, ours)) = FOREIGN.iter().find(|(foreign, _)| rest.starts_with(foreign)) {
        return (fault(format!("`{foreign}` is not OCL"), Some(&format!("write `{ours}`"))), foreign.len());
    }
    match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
        _ if rest.starts_with("<<<<<<<") => {
            (fault("this is the marker of a merge conflict", Some("resolve the conflict")), 7)
        }
        Some(symbol) => (TokenKind::Symbol, symbol.len()),
        None if first == char::REPLACEMENT_CHARACTER => (not_utf8(), first.len_utf8()),
        None => (fault(format!("unexpected character `{}`", first.escape_debug()), None), first.len_utf8()),
    }
}

fn number(rest: &str) -> (TokenKind, usize) {
    let digits_after = |from: usize, marks: &[&str]| {
        let start = from + marks.iter().find(|mark| rest[from..].starts_with(**mark))?.len();
        let count = rest[start..].bytes().take_while(u8::is_ascii_digit).count();
        (count > 0).then_some(start + count)
    };
    let whole = digits_after(0, &[""]).unwrap_or(1);
    let fraction = digits_after(whole, &["."]).unwrap_or(whole);
    let end = digits_after(fraction, &["e+", "e-", "E+", "E-", "e", "E"]).unwrap_or(fraction);
    let value = if end == whole { parse_integer(&rest[..end]) } else { parse_real(&rest[..end]) };
    (
        value.map_or_else(|| fault(format!("this number has more than {MAX_DIGITS} digits"), None), TokenKind::Number),
        end,
    )
}

/// What stands between the quote that starts `rest` and its partner.
fn quoted(rest: &str, kind: fn(String) -> TokenKind) -> (TokenKind, usize) {
    let mut is_escaped = false;
    let closing = rest.bytes().skip(1).position(|byte| {
        let closes = byte == b'\'' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    match closing {
        Some(length) => (unescape(&rest[1..=length]).map_or_else(|fault| fault, kind), length + 2),
        None => (fault("this string is never closed", None), 1),
    }
}

fn unescape(text: &str) -> Result<String, TokenKind> {
    let (mut units, mut rest) = (Vec::new(), text.chars());
    while let Some(mut character) = rest.next() {
        if character == '\\' {
            character = match rest.next().unwrap_or_default() {
                'b' => '\x08',
                't' => '\t',
                'n' => '\n',
                'f' => '\x0c',
                'r' => '\r',
                plain @ ('"' | '\'' | '\\') => plain,
                'u' => {
                    let code = (0..4).try_fold(0, |code, _| Some(code * 16 + rest.next()?.to_digit(16)? as u16));
                    units.push(code.ok_or_else(|| fault("`\\u` needs four hexadecimal digits", None))?);
                    continue;
                }
                other => {
                    return Err(fault(format!("unknown escape `\\{other}`"), Some("write `\\\\` for a backslash")));
                }
            };
        } else if character == char::REPLACEMENT_CHARACTER {
            return Err(not_utf8());
        }
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    Ok(String::from_utf16_lossy(&units))
}
