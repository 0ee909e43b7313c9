//! Tests of a string: a few that people often write, and those that the valid examples' strings suggest.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Costs, Grammar, Known, Literals};
use crate::learn::search::column::{bits, text};
use crate::learn::search::term::Atom;

const NOT_EMPTY: f32 = 1.5;
const LETTER_CASE: f32 = 5.0;
const CHARACTER_SET: f32 = 6.0;
const FORBIDDEN_MARK: f32 = 5.5;
const AFFIX: f32 = 4.3;
const SHAPE: f32 = 5.5;
const LITERAL: f32 = 6.0;

/// How many strings of the valid examples are read for suggestions.
const STRINGS_READ: usize = 2000;
/// The most different strings that an attribute may have for each to be tried as a literal.
const MOST_LITERALS: usize = 6;
const MOST_AFFIXES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum TextTest {
    Equals(Arc<str>),
    StartsWith(Arc<str>),
    EndsWith(Arc<str>),
    Contains(char),
    IsLowerCase,
    IsUpperCase,
    Matches(Pattern),
}

/// A regular expression that needs no backtracking: runs of characters, each as long as it can be.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern(Vec<(Characters, Repeat)>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Characters {
    Upper,
    Lower,
    Digit,
    Letter,
    LetterOrDigit,
    WordStart,
    UpperWord,
    Word,
    /// Anything but a line break.
    Any,
    Just(char),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Repeat {
    Exactly(usize),
    Some,
    Any,
}

impl TextTest {
    pub fn holds(&self, text: &str) -> bool {
        match self {
            TextTest::Equals(other) => text == &**other,
            TextTest::StartsWith(prefix) => text.starts_with(&**prefix),
            TextTest::EndsWith(suffix) => text.ends_with(&**suffix),
            TextTest::Contains(character) => text.contains(*character),
            TextTest::IsLowerCase => text.chars().all(|c| c.to_lowercase().eq([c])),
            TextTest::IsUpperCase => text.chars().all(|c| c.to_uppercase().eq([c])),
            TextTest::Matches(pattern) => pattern.matches(text),
        }
    }
}

impl Characters {
    fn of(character: char) -> Characters {
        let classes = [Characters::Upper, Characters::Lower, Characters::Digit];
        classes.into_iter().find(|class| class.contains(character)).unwrap_or(Characters::Just(character))
    }

    fn contains(self, c: char) -> bool {
        match self {
            Characters::Upper => c.is_ascii_uppercase(),
            Characters::Lower => c.is_ascii_lowercase(),
            Characters::Digit => c.is_ascii_digit(),
            Characters::Letter => c.is_ascii_alphabetic(),
            Characters::LetterOrDigit => c.is_ascii_alphanumeric(),
            Characters::WordStart => c.is_ascii_alphabetic() || c == '_',
            Characters::UpperWord => c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_',
            Characters::Word => c.is_ascii_alphanumeric() || c == '_',
            Characters::Any => !matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}'),
            Characters::Just(only) => c == only,
        }
    }
}

impl Pattern {
    fn matches(&self, text: &str) -> bool {
        let mut rest = text.chars().peekable();
        let runs_match = self.0.iter().all(|&(characters, repeat)| {
            let (least, most) = match repeat {
                Repeat::Exactly(count) => (count, count),
                Repeat::Some => (1, usize::MAX),
                Repeat::Any => (0, usize::MAX),
            };
            std::iter::from_fn(|| rest.next_if(|&c| characters.contains(c))).take(most).count() >= least
        });
        runs_match && rest.next().is_none()
    }

    /// The narrowest pattern of runs that all `texts` share, if they have the same runs: `AB-1234` and `XY-77` give
    /// `[A-Z]{2}-[0-9]+`.
    fn shared_by(texts: &[&str]) -> Option<Pattern> {
        let runs = |text: &str| {
            let classes: Vec<_> = text.chars().map(Characters::of).collect();
            classes.chunk_by(|a, b| a == b).map(|run| (run[0], Repeat::Exactly(run.len()))).collect::<Vec<_>>()
        };
        let mut shared = runs(texts.first()?);
        for other in texts.iter().map(|text| runs(text)) {
            shared.iter().map(|run| run.0).eq(other.iter().map(|run| run.0)).then_some(())?;
            shared
                .iter_mut()
                .zip(other)
                .filter(|(run, other)| run.1 != other.1)
                .for_each(|(run, _)| run.1 = Repeat::Some);
        }
        // Lower-case letters are how people write words, not codes.
        let is_code =
            shared.iter().any(|run| matches!(run, (Characters::Digit, _) | (Characters::Upper, Repeat::Exactly(2..))));
        is_code.then_some(Pattern(shared))
    }

    /// The same runs, of any length.
    fn loosened(&self) -> Pattern {
        let loosen = |&(class, repeat)| (class, if let Characters::Just(_) = class { repeat } else { Repeat::Some });
        Pattern(self.0.iter().map(loosen).collect())
    }

    /// The pattern in Java's syntax.
    pub fn to_java(&self) -> String {
        let run = |&(characters, repeat): &(Characters, Repeat)| {
            let class = match characters {
                Characters::Upper => "[A-Z]".into(),
                Characters::Lower => "[a-z]".into(),
                Characters::Digit => "[0-9]".into(),
                Characters::Letter => "[A-Za-z]".into(),
                Characters::LetterOrDigit => "[A-Za-z0-9]".into(),
                Characters::WordStart => "[A-Za-z_]".into(),
                Characters::Word => "[A-Za-z0-9_]".into(),
                Characters::UpperWord => "[A-Z0-9_]".into(),
                Characters::Any => ".".into(),
                Characters::Just(c) if r"\^$.|?*+()[]{}".contains(c) => format!("\\{c}"),
                Characters::Just(c) => c.to_string(),
            };
            match repeat {
                Repeat::Exactly(1) => class,
                Repeat::Exactly(count) => format!("{class}{{{count}}}"),
                Repeat::Some => class + "+",
                Repeat::Any => class + "*",
            }
        };
        self.0.iter().map(run).collect()
    }
}

/// A test, whether it is usually negated, and its cost.
type Suggestion = (TextTest, bool, f32);

fn conventions() -> Vec<Suggestion> {
    use Characters::*;
    let pattern = |first, rest| TextTest::Matches(Pattern(vec![(first, Repeat::Exactly(1)), (rest, Repeat::Any)]));
    let only = |characters| TextTest::Matches(Pattern(vec![(characters, Repeat::Some)]));
    vec![
        (pattern(Upper, Any), false, LETTER_CASE),
        (pattern(Lower, Any), false, LETTER_CASE + 0.5),
        (TextTest::IsLowerCase, false, LETTER_CASE),
        (TextTest::IsUpperCase, false, LETTER_CASE),
        (TextTest::Contains(' '), true, LETTER_CASE),
        (pattern(WordStart, Word), false, CHARACTER_SET),
        (pattern(Upper, UpperWord), false, LETTER_CASE - 0.2),
        (only(Digit), false, CHARACTER_SET),
        (only(Letter), false, CHARACTER_SET + 1.0),
        (only(LetterOrDigit), false, CHARACTER_SET + 1.0),
    ]
}

/// What the different strings of the valid examples suggest. `repeated` says that most of them occur several times.
fn suggestions(texts: &[&str], repeated: bool) -> Vec<Suggestion> {
    let mut found = Vec::new();
    if repeated && texts.len() <= MOST_LITERALS {
        found.extend(texts.iter().map(|&text| (TextTest::Equals(text.into()), false, LITERAL)));
    }
    if texts.len() < 2 {
        return found;
    }
    if let Some(shape) = Pattern::shared_by(texts) {
        let runs = 0.3 * shape.0.len() as f32;
        found.extend([shape.loosened(), shape].map(|pattern| (TextTest::Matches(pattern), false, SHAPE + runs)));
    }
    let shared = |c: &char| c.is_ascii_punctuation() && texts.iter().all(|text| text.contains(*c));
    found.extend(texts[0].chars().filter(shared).take(2).map(|c| (TextTest::Contains(c), false, AFFIX + 0.5)));
    // The texts are sorted, so what the first and the last share, all do.
    let shared = texts[0].chars().zip(texts[texts.len() - 1].chars()).take_while(|(a, b)| a == b).map(|pair| pair.0);
    let prefix: String = shared.take_while(|c| !c.is_ascii_digit()).collect();
    found.extend(
        (!prefix.is_empty() && texts.len() >= 4).then(|| (TextTest::StartsWith(prefix.into()), false, AFFIX + 0.1)),
    );
    for (affix, is_universal) in common_affixes(texts, first_token) {
        found.push((TextTest::StartsWith(affix.into()), false, AFFIX + if is_universal { 0.0 } else { 2.0 }));
    }
    for (affix, is_universal) in common_affixes(texts, last_token) {
        found.push((TextTest::EndsWith(affix.into()), false, AFFIX + if is_universal { 0.5 } else { 2.5 }));
    }
    found
}

/// The punctuation that only strings of invalid examples have.
fn forbidden_marks<'a>(valid: &[&str], invalid: impl Iterator<Item = &'a str>) -> impl Iterator<Item = Suggestion> {
    let marks: BTreeSet<char> = invalid.flat_map(str::chars).filter(char::is_ascii_punctuation).collect();
    let is_new = |&mark: &char| !valid.iter().any(|text| text.contains(mark));
    marks.into_iter().filter(is_new).map(|mark| (TextTest::Contains(mark), true, FORBIDDEN_MARK))
}

/// The commonest affixes that two strings or more have, each with whether all have it.
fn common_affixes<'a>(texts: &[&'a str], affix: fn(&str) -> Option<&str>) -> Vec<(&'a str, bool)> {
    let mut counts = BTreeMap::<&str, usize>::new();
    texts.iter().filter_map(|text| affix(text)).for_each(|affix| *counts.entry(affix).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= 2.max(texts.len() / 8)).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.into_iter().take(MOST_AFFIXES).map(|(affix, count)| (affix, count == texts.len())).collect()
}

/// The offsets at which a word starts after another, or after punctuation: `get|Name`, `REQ-|12`, `/|api/|v|1`.
fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let starts_word = |before: char, c: char| {
        c.is_alphanumeric() && (!before.is_alphanumeric() || before.is_numeric() != c.is_numeric() || c.is_uppercase())
    };
    let is_acronym = |before: char, offset: usize| {
        before.is_uppercase() && text[offset..].chars().take(2).all(|c| !c.is_lowercase())
    };
    let pairs = text.chars().zip(text.char_indices().skip(1));
    pairs
        .filter(move |&(before, (offset, c))| starts_word(before, c) && (c.is_numeric() || !is_acronym(before, offset)))
        .map(|(_, (offset, _))| offset)
}

fn first_token(text: &str) -> Option<&str> {
    word_starts(text).next().map(|end| &text[..end])
}

/// The last word, with the mark before it: `Test`, `.xml`, `_id`. A closing mark stands alone: `?`.
fn last_token(text: &str) -> Option<&str> {
    let is_mark = |c: char| c.is_ascii_punctuation();
    if text.ends_with(is_mark) {
        return Some(&text[text.len() - 1..]);
    }
    word_starts(text).last().map(|start| &text[start - usize::from(text[..start].ends_with(is_mark))..])
}

impl Grammar<'_> {
    pub(super) fn test_text(&self, known: &Known, literals: &mut Literals) {
        let column = &known.column;
        let text_in = |row: usize| column.row(row).first().map(|&cell| text(self.table.models[row], cell));
        let mut tests = vec![(TextTest::Equals("".into()), true, NOT_EMPTY)];
        if known.term.own_feature().is_some() && literals.wants(known.cost + LETTER_CASE.min(AFFIX)) {
            let spread = (0..self.valid_rows).step_by(self.valid_rows.div_ceil(STRINGS_READ).max(1));
            let mut texts: Vec<&str> = spread.filter_map(text_in).filter(|text| !text.is_empty()).collect();
            let uses = texts.len();
            texts.sort_unstable();
            texts.dedup();
            tests.extend(conventions());
            tests.extend(suggestions(&texts, uses >= 2 * texts.len()));
            let invalid = (self.valid_rows..self.example_rows).take(STRINGS_READ).filter_map(text_in);
            tests.extend(forbidden_marks(&texts, invalid));
        }
        let (texts, present): (Vec<_>, _) = ((0..column.rows()).map(text_in).collect(), column.present());
        for (test, usually_negated, cost) in tests {
            if !literals.wants(known.cost + cost) {
                continue;
            }
            let holds = bits(texts.len(), |row| texts[row].is_some_and(|text| test.holds(text)));
            let mut costs = Costs::one_sided(known.cost + cost);
            if usually_negated {
                std::mem::swap(&mut costs.asserted, &mut costs.negated);
            }
            if matches!(&test, TextTest::Equals(_)) {
                costs.as_condition = 0.0;
            }
            literals.add_within(Atom::Text(known.term.clone(), test), costs, &present, holds);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_suggest_their_shape_and_words_do_not() {
        let shape = |texts: &[&str]| Pattern::shared_by(texts).map(|pattern| pattern.to_java());
        assert_eq!(shape(&["AB-1234", "XY-77"]).as_deref(), Some("[A-Z]{2}-[0-9]+"));
        assert_eq!(shape(&["1.20", "3.45"]).as_deref(), Some(r"[0-9]\.[0-9]{2}"));
        assert_eq!(shape(&["Alice", "Bob"]), None);
        assert_eq!(shape(&["A1", "1A"]), None);
    }

    #[test]
    fn affixes_end_where_words_do() {
        let firsts = ["getName", "REQ-12", "/api/v1", "IShape", "https://x", "word"].map(first_token);
        assert_eq!(firsts, [Some("get"), Some("REQ-"), Some("/"), Some("I"), Some("https://"), None]);
        assert_eq!(
            ["ParserTest", "a.xml", "Why?", "word"].map(last_token),
            [Some("Test"), Some(".xml"), Some("?"), None]
        );
    }
}
