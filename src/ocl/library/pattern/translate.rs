//! From Java's syntax to that of `fancy_regex`. Flags are applied here, since theirs differ from Java's in detail.

use std::fmt::Write;

use super::escape::{Escape, LINE_ENDS, NOTHING};
use super::{Characters, Fault};

/// How deeply character classes may nest.
const MAX_CLASS_NESTING: usize = 50;

pub(super) struct Translator<'a> {
    pub rest: Characters<'a>,
    /// The letters of the flags that are on.
    flags: String,
    /// The flags outside each open group, and where the group starts in the output.
    open: Vec<(String, usize)>,
    pub groups: usize,
    output: String,
    /// Where the last thing that can be repeated starts in the output.
    atom: Option<usize>,
}

/// With `whole`, the result matches only an entire string.
pub(super) fn translate(pattern: &str, whole: bool) -> Result<String, Fault> {
    let pattern = unquote(pattern);
    let (flags, open, output) = Default::default();
    let mut translator = Translator { rest: pattern.chars().peekable(), flags, open, groups: 0, output, atom: None };
    while let Some(character) = translator.next_significant() {
        // A last `$` adds nothing to a whole match, and would need the slower engine.
        if !(whole && character == '$' && translator.rest.peek().is_none()) {
            translator.step(character)?;
        }
    }
    match translator.open.is_empty() {
        true if whole => Ok(format!(r"\A(?:{})\z", translator.output)),
        true => Ok(translator.output),
        false => Err(Fault::Malformed),
    }
}

/// Spells out what stands between `\Q` and `\E`.
fn unquote(pattern: &str) -> String {
    let (mut plain, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('\\') {
        plain += before;
        if let Some(quoted) = after.strip_prefix('Q') {
            let quotation;
            (quotation, rest) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            plain.extend(quotation.chars().map(code));
        } else {
            let escaped;
            (escaped, rest) = after.split_at(after.chars().next().map_or(0, char::len_utf8));
            plain.extend(["\\", escaped]);
        }
    }
    plain + rest
}

fn code(character: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(character))
}

impl Translator<'_> {
    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub fn eat(&mut self, character: char) -> bool {
        self.rest.next_if_eq(&character).is_some()
    }

    pub fn take_while(&mut self, wanted: impl Fn(&char) -> bool) -> String {
        std::iter::from_fn(|| self.rest.next_if(&wanted)).collect()
    }

    pub fn expect(&mut self, character: char) -> Result<(), Fault> {
        if self.eat(character) { Ok(()) } else { Err(Fault::Malformed) }
    }

    /// The flag `x` skips white space and comments.
    fn next_significant(&mut self) -> Option<char> {
        loop {
            match self.rest.next()? {
                '#' if self.has('x') => drop(self.take_while(|&character| character != '\n')),
                ' ' | '\t'..='\r' if self.has('x') => {}
                character => return Some(character),
            }
        }
    }

    pub fn line_ends(&self) -> &'static str {
        if self.has('d') { r"\n" } else { LINE_ENDS }
    }

    /// `\Z`: the end, or just before a last line end.
    pub fn end(&self) -> String {
        if self.has('d') { r"(?=\n?\z)".into() } else { format!(r"(?=(?:\r\n|[{LINE_ENDS}])?\z)(?!(?<=\r)\n)") }
    }

    fn step(&mut self, character: char) -> Result<(), Fault> {
        let ends = self.line_ends();
        let atom = match character {
            '(' => return self.open_group(),
            '*' | '+' | '?' | '{' => return self.repeat(character),
            ')' => {
                let start;
                (self.flags, start) = self.open.pop().ok_or(Fault::Malformed)?;
                self.atom = Some(start);
                self.output.push(')');
                return Ok(());
            }
            '|' => {
                self.atom = None;
                self.output.push('|');
                return Ok(());
            }
            '.' if self.has('s') => "(?s:.)".into(),
            '.' => format!("[^{ends}]"),
            '^' if self.has('m') => format!(r"(?:(?<![^{ends}])(?!\z|(?<=\r)\n))"),
            '^' => r"\A".into(),
            '$' if self.has('m') => format!(r"(?:(?![^{ends}])(?!(?<=\r)\n))"),
            '$' => self.end(),
            '[' => self.class(0)?,
            '\\' => match self.escape()? {
                Escape::Character(character) => format!("[{}]", self.range(character, character)),
                Escape::Class(text) | Escape::Other(text) => text,
            },
            _ => format!("[{}]", self.range(character, character)),
        };
        self.atom = Some(self.output.len());
        let folds_unicode = self.has('i') && (self.has('u') || self.has('U'));
        self.output += &if folds_unicode { format!("(?i:{atom})") } else { atom };
        Ok(())
    }

    fn open_group(&mut self) -> Result<(), Fault> {
        let outside = (self.flags.clone(), self.output.len());
        self.atom = None;
        let opening = if !self.eat('?') {
            self.groups += 1;
            "(".into()
        } else if let Some(kind) = self.rest.next_if(|kind| "=!>".contains(*kind)) {
            format!("(?{kind}")
        } else if self.eat('<') {
            match self.rest.next_if(|kind| "=!".contains(*kind)) {
                Some(kind) => format!("(?<{kind}"),
                None => {
                    self.groups += 1;
                    format!("(?<{}>", self.group_name()?)
                }
            }
        } else {
            let is_flag = |flag: &char| "idmsuxU".contains(*flag);
            let on = self.take_while(is_flag);
            let off = if self.eat('-') { self.take_while(is_flag) } else { String::new() };
            self.flags = self.flags.chars().chain(on.chars()).filter(|&flag| !off.contains(flag)).collect();
            if self.eat(')') {
                return Ok(());
            }
            self.expect(':')?;
            "(?:".into()
        };
        self.open.push(outside);
        self.output += &opening;
        Ok(())
    }

    /// A name and the `>` after it.
    pub fn group_name(&mut self) -> Result<String, Fault> {
        let name = self.take_while(char::is_ascii_alphanumeric);
        self.expect('>')?;
        Some(name).filter(|name| name.starts_with(char::is_alphabetic)).ok_or(Fault::Malformed)
    }

    fn repeat(&mut self, first: char) -> Result<(), Fault> {
        let mut repetition = String::from(first);
        if first == '{' {
            let least: u32 = self.take_while(char::is_ascii_digit).parse().map_err(|_| Fault::Malformed)?;
            let most = if self.eat(',') { self.take_while(char::is_ascii_digit) } else { least.to_string() };
            self.expect('}')?;
            if !most.is_empty() && !most.parse().is_ok_and(|most: u32| least <= most) {
                return Err(Fault::Malformed);
            }
            let _ = write!(repetition, "{least},{most}}}");
        }
        repetition.extend(self.rest.next_if(|mode| matches!(mode, '?' | '+')));
        match self.atom.take() {
            Some(start) => {
                // Java repeats a look-around too. Here that must be made to look like a choice.
                let atom = self.output.split_off(start);
                let is_look = ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|look| atom.starts_with(look));
                let _ = write!(
                    self.output,
                    "(?:{atom}{}){repetition}",
                    if is_look { format!("|{NOTHING}") } else { String::new() }
                );
            }
            // Java lets braces repeat nothing.
            None if first == '{' => {}
            None => return Err(Fault::Malformed),
        }
        Ok(())
    }

    /// A character class, after its `[`.
    fn class(&mut self, depth: usize) -> Result<String, Fault> {
        if depth > MAX_CLASS_NESTING {
            return Err(Fault::Unsupported);
        }
        let opening = if self.eat('^') { "[^" } else { "[" };
        let mut operands = vec![String::new()];
        loop {
            let member = match self.next_significant().ok_or(Fault::Malformed)? {
                ']' if operands != [""] => break,
                '[' => self.class(depth + 1)?,
                '&' if self.eat('&') => {
                    operands.push(String::new());
                    continue;
                }
                character => self.member(character)?,
            };
            operands.last_mut().ok_or(Fault::Malformed)?.push_str(&member);
        }
        operands.retain(|operand| !operand.is_empty());
        Ok(format!("{opening}{}]", operands.join("&&")))
    }

    fn member(&mut self, first: char) -> Result<String, Fault> {
        let first = match self.in_class(first)? {
            Escape::Character(first) => first,
            Escape::Class(class) => return Ok(class),
            Escape::Other(_) => return Err(Fault::Malformed),
        };
        let mut ahead = self.rest.clone();
        if ahead.next() != Some('-') || matches!(ahead.peek(), Some('[' | ']')) {
            return Ok(self.range(first, first));
        }
        let last = self.rest.nth(1).ok_or(Fault::Malformed)?;
        match self.in_class(last)? {
            Escape::Character(last) if first <= last => Ok(self.range(first, last)),
            _ => Err(Fault::Malformed),
        }
    }

    fn in_class(&mut self, character: char) -> Result<Escape, Fault> {
        if character == '\\' { self.escape() } else { Ok(Escape::Character(character)) }
    }

    /// The members of a class for a range. The flag `i` alone adds the other case of ASCII letters only.
    fn range(&self, first: char, last: char) -> String {
        let mut members = format!("{}-{}", code(first), code(last));
        if self.has('i') {
            let letters = (first..=last.min('z')).filter(char::is_ascii_alphabetic);
            members.extend(letters.flat_map(|letter| [letter.to_ascii_lowercase(), letter.to_ascii_uppercase()]));
        }
        members
    }
}
