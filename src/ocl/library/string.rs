//! The operations on strings. As in Java, sizes and positions count UTF-16 units.

use super::{count, pattern, span};
use crate::ocl::limits::{Budget, Limit, MAX_ELEMENTS, MAX_STRING};
use crate::ocl::value::number::{parse_integer, parse_real};
use crate::ocl::{CollectionKind, Op, Text, Value};

const WHITE_SPACE: &str = " \t\n\r\x0c";

pub fn call<'m>(budget: &Budget, op: Op, text: &Text<'m>, arguments: &[Value<'m>]) -> Option<Value<'m>> {
    use Value::{Boolean, String};
    Some(match (op, arguments) {
        (Op::StringSize, _) => count(size(text)),
        (Op::Concat, [String(other)]) => Value::string([&**text, &**other].concat()),
        (Op::Substring, [lower, upper]) => substring(text, lower, upper)?,
        (Op::StringAt, [position]) => substring(text, position, position)?,
        (Op::Characters, _) => {
            let units = text.encode_utf16().map(|unit| Value::string(std::string::String::from_utf16_lossy(&[unit])));
            budget.require(size(text) <= MAX_ELEMENTS, Limit::Elements)?;
            Value::collection(CollectionKind::Sequence, units)
        }
        (Op::StringIndexOf, [String(part)]) => count(text.find(&**part).map_or(0, |at| size(&text[..at]) + 1)),
        (Op::LastIndexOf, [String(part)]) => count(text.rfind(&**part).map_or(0, |at| size(&text[..at]) + 1)),
        (Op::StartsWith, [String(part)]) => Boolean(text.starts_with(&**part)),
        (Op::EndsWith, [String(part)]) => Boolean(text.ends_with(&**part)),
        (Op::EqualsIgnoreCase, [String(other)]) => {
            Boolean(text.chars().map(fold_case).eq(other.chars().map(fold_case)))
        }
        (Op::ToUpperCase, _) => Value::string(text.to_uppercase()),
        (Op::ToLowerCase, _) => Value::string(text.to_lowercase()),
        (Op::Trim, _) => part_of(text, trim),
        (Op::ToInteger, _) => parse_integer(trim(text)).unwrap_or(Value::Null),
        (Op::ToReal, _) => parse_real(trim(text)).unwrap_or(Value::Null),
        (Op::ToBoolean, _) => text.parse().map_or(Value::Null, Boolean),
        (Op::Matches, [String(regex)]) => Boolean(pattern::matches(budget, text, regex)?),
        (Op::ReplaceAll, [String(regex), String(new)]) => {
            Value::string(pattern::replace(budget, text, regex, new, usize::MAX)?)
        }
        (Op::ReplaceFirst, [String(regex), String(new)]) => {
            Value::string(pattern::replace(budget, text, regex, new, 1)?)
        }
        (Op::SubstituteAll, [String(old), String(new)]) => {
            budget.require(text.matches(&**old).count().saturating_mul(new.len()) <= MAX_STRING, Limit::String)?;
            Value::string(text.replace(&**old, new))
        }
        (Op::SubstituteFirst, [String(old), String(new)]) if text.contains(&**old) => {
            Value::string(text.replacen(&**old, new, 1))
        }
        (Op::Tokenize, _) => tokenize(text, WHITE_SPACE, false),
        (Op::TokenizeAt, [String(delimiters)]) => tokenize(text, delimiters, false),
        (Op::TokenizeKeeping, [String(delimiters), Boolean(keep)]) => tokenize(text, delimiters, *keep),
        _ => return None,
    })
}

fn size(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

/// A part of a model's string stays borrowed.
fn part_of<'m>(text: &Text<'m>, pick: impl Fn(&str) -> &str) -> Value<'m> {
    match text {
        Text::Borrowed(text) => Value::String(Text::Borrowed(pick(text))),
        Text::Shared(text) => Value::string(pick(text)),
    }
}

fn substring<'m>(text: &Text<'m>, lower: &Value<'_>, upper: &Value<'_>) -> Option<Value<'m>> {
    if text.is_ascii() {
        let range = span(lower, upper, text.len())?;
        return Some(part_of(text, |text| &text[range.clone()]));
    }
    let units: Vec<u16> = text.encode_utf16().collect();
    Some(Value::string(String::from_utf16_lossy(&units[span(lower, upper, units.len())?])))
}

/// Java compares one character with one, so a case that has several does not count.
fn fold_case(character: char) -> char {
    let upper = Some(character.to_uppercase()).filter(|upper| upper.len() == 1).and_then(|mut upper| upper.next());
    upper.unwrap_or(character).to_lowercase().next().unwrap_or(character)
}

/// Java's `compareTo`: the difference of the first units that differ, or else of the sizes.
pub fn difference(a: &str, b: &str) -> i64 {
    let mut differences = a.encode_utf16().zip(b.encode_utf16()).map(|(a, b)| i64::from(a) - i64::from(b));
    differences.find(|&difference| difference != 0).unwrap_or(size(a) as i64 - size(b) as i64)
}

fn tokenize<'m>(text: &str, delimiters: &str, keep_delimiters: bool) -> Value<'m> {
    let is_delimiter = |character| delimiters.contains(character);
    let tokens = text.split_inclusive(is_delimiter).flat_map(|piece| {
        let token = piece.strip_suffix(is_delimiter).unwrap_or(piece);
        [token, if keep_delimiters { &piece[token.len()..] } else { "" }]
    });
    let tokens = tokens.filter(|token| !token.is_empty()).take(MAX_ELEMENTS + 1);
    Value::collection(CollectionKind::Sequence, tokens.map(Value::string))
}
