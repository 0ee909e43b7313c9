//! Names and strings, written so that both of Eclipse's engines read them back.

use std::borrow::Cow;
use std::fmt::Write;

/// The words that either engine reserves.
const RESERVED: &str = "and and2 body context def derive else elseif endif endpackage false if implies implies2 import \
    in include init inv invalid let library not not2 null or or2 package post pre self static then true with xor xor2 \
    Bag Boolean Collection Integer Lambda Map OclAny OclInvalid OclMessage OclState OclVoid OrderedSet Real Sequence \
    Set String Tuple UnlimitedNatural";

/// A name as it stands, or as `_'name'` where it is reserved or has unusual characters.
pub fn escape_name(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !RESERVED.split(' ').any(|word| word == name);
    if is_plain { name.into() } else { format!("_{}", quote(name)).into() }
}

/// A string literal. It has no control characters, so it stays on one line and is safe in XML.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('\'');
    for character in text.chars() {
        match character {
            '\'' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if character.is_control()
                || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffd}'..='\u{ffff}') =>
            {
                let _ = write!(quoted, "\\u{:04x}", u32::from(character));
            }
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}
