//! What follows a backslash in one of Java's patterns.

use super::translate::Translator;
use super::{Fault, group_number};

/// The characters that end a line, as members of a class.
pub(super) const LINE_ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";

/// A class with no member.
pub(super) const NOTHING: &str = r"[^\s\S]";

/// Each named class, with its members by default and under the flag `U`.
const NAMED: &[(&str, &str, &str)] = &[
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("Alpha", "a-zA-Z", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\p{Nd}"),
    ("Alnum", "a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    ("Word", "a-zA-Z0-9_", r"\w"),
    ("Punct", "[:punct:]", r"\p{P}"),
    ("Graph", "[:graph:]", r"[^\s\p{Cc}\p{Cn}]"),
    ("Print", "[:print:]", r"[^\p{Cc}\p{Cn}\p{Zl}\p{Zp}]"),
    ("Blank", r" \t", r"\t\p{Zs}"),
    ("Cntrl", "[:cntrl:]", r"\p{Cc}"),
    ("XDigit", "0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
    ("Space", r" \t-\r", r"\s"),
];

/// The classes that no flag changes, and that Unicode does not know by this name.
const FIXED: &[(&str, &str)] = &[
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaAlphabetic", r"\p{Alphabetic}"),
    ("javaLetter", r"\p{L}"),
    ("javaDigit", r"\p{Nd}"),
    ("javaLetterOrDigit", r"\p{L}\p{Nd}"),
    ("javaSpaceChar", r"\p{Z}"),
    ("javaWhitespace", r"\t-\r\x{1c}-\x{1f}[\p{Z}&&[^\x{a0}\x{2007}\x{202f}]]"),
    ("javaJavaIdentifierStart", r"\p{L}\p{Nl}\p{Sc}\p{Pc}"),
    ("javaJavaIdentifierPart", r"\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mn}\p{Mc}\p{Cf}\x{0}-\x{8}\x{e}-\x{1b}\x{7f}-\x{9f}"),
    ("InBasicLatin", r"\x{0}-\x{7f}"),
    ("InLatin-1Supplement", r"\x{80}-\x{ff}"),
    ("InCombiningDiacriticalMarks", r"\x{300}-\x{36f}"),
    ("InGreek", r"\x{370}-\x{3ff}"),
    ("InCyrillic", r"\x{400}-\x{4ff}"),
    ("InHebrew", r"\x{590}-\x{5ff}"),
    ("InArabic", r"\x{600}-\x{6ff}"),
    ("InCJKUnifiedIdeographs", r"\x{4e00}-\x{9fff}"),
];

pub(super) enum Escape {
    Character(char),
    Class(String),
    /// Something that cannot stand in a class.
    Other(String),
}

impl Translator<'_> {
    pub(super) fn escape(&mut self) -> Result<Escape, Fault> {
        let letter = self.rest.next().ok_or(Fault::Malformed)?;
        let members = match letter.to_ascii_lowercase() {
            'd' => self.named("Digit")?,
            'w' => self.named("Word")?,
            's' => self.named("Space")?,
            'h' => r"\t\p{Zs}\x{180e}".into(),
            'v' => format!(r"\x{{b}}\x{{c}}{LINE_ENDS}"),
            'p' if self.eat('{') => {
                let name = self.take_while(|&character| character != '}');
                self.expect('}')?;
                self.named(&name)?
            }
            'p' => self.rest.next().ok_or(Fault::Malformed).and_then(|name| self.named(&name.to_string()))?,
            _ => return self.other_escape(letter),
        };
        Ok(Escape::Class(format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" })))
    }

    fn other_escape(&mut self, letter: char) -> Result<Escape, Fault> {
        let backward = |group: String, folds: bool| format!(r"(?{}:\k<{group}>)", if folds { "i" } else { "" });
        Ok(Escape::Other(match letter {
            'A' | 'z' | 'b' | 'B' | 'G' => format!(r"\{letter}"),
            'Z' => self.end(),
            'R' => format!(r"(?:\r\n|[\x{{b}}\x{{c}}{LINE_ENDS}])"),
            'X' | 'N' => return Err(Fault::Unsupported),
            '1'..='9' => {
                let group = group_number(letter, &mut self.rest, self.groups).ok_or(Fault::Malformed)?;
                if group > self.groups { NOTHING.into() } else { backward(group.to_string(), self.has('i')) }
            }
            'k' => {
                self.expect('<')?;
                backward(self.group_name()?, self.has('i'))
            }
            _ => {
                let code = self.character_code(letter).ok_or(Fault::Malformed)?;
                return char::from_u32(code).map(Escape::Character).ok_or(Fault::Unsupported);
            }
        }))
    }

    fn character_code(&mut self, letter: char) -> Option<u32> {
        match letter {
            'a' => Some(7),
            't' => Some(9),
            'n' => Some(10),
            'f' => Some(12),
            'r' => Some(13),
            'e' => Some(27),
            'c' => Some(u32::from(self.rest.next()?) ^ 64),
            '0' => {
                let mut code = self.rest.next()?.to_digit(8)?;
                for _ in 0..2 {
                    let Some(digit) = self.rest.next_if(|digit| digit.is_digit(8) && code < 32) else { break };
                    code = code * 8 + digit.to_digit(8)?;
                }
                Some(code)
            }
            'x' if self.eat('{') => {
                let digits = self.take_while(char::is_ascii_hexdigit);
                self.expect('}')
                    .ok()
                    .and(u32::from_str_radix(&digits, 16).ok())
                    .filter(|&code| code <= char::MAX.into())
            }
            'x' => self.hexadecimal(2),
            'u' => match self.hexadecimal(4)? {
                high @ 0xd800..0xdc00 if self.eat('\\') && self.eat('u') => {
                    let pair = [high as u16, self.hexadecimal(4)? as u16];
                    Some(char::decode_utf16(pair).next()?.map_or(high, u32::from))
                }
                code => Some(code),
            },
            _ => (!letter.is_ascii_alphabetic()).then_some(letter.into()),
        }
    }

    fn hexadecimal(&mut self, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |code, _| Some(code * 16 + self.rest.next()?.to_digit(16)?))
    }

    /// The members of the class `\p{name}`.
    fn named(&self, name: &str) -> Result<String, Fault> {
        let bare = name.strip_prefix("Is").unwrap_or(name);
        let bare = if self.has('i') && matches!(bare, "Lower" | "Upper") { "Alpha" } else { bare };
        if let Some((_, ascii, unicode)) = NAMED.iter().find(|(known, ..)| *known == bare) {
            return Ok(if self.has('U') || name.starts_with("Is") { unicode } else { ascii }.to_string());
        }
        if let Some((_, members)) = FIXED.iter().find(|(known, _)| *known == name) {
            return Ok(members.to_string());
        }
        let is_unicode = name.starts_with("Is") || name.contains('=') || name == "ASCII" || name.len() <= 2;
        let class = format!(r"\p{{{bare}}}");
        match is_unicode && fancy_regex::Regex::new(&class).is_ok() {
            true if self.has('i') && matches!(bare, "Lu" | "Ll" | "Lt") => Ok(r"\p{Lu}\p{Ll}\p{Lt}".into()),
            true => Ok(class),
            false if name.starts_with("In") || name.starts_with("java") || name.contains('=') => {
                Err(Fault::Unsupported)
            }
            false => Err(Fault::Malformed),
        }
    }
}
