//! Strings that match a regular expression.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

const LONGEST: usize = 1000;

/// A regular expression to draw strings from.
#[derive(Clone, Debug)]
pub(super) struct Pattern(Hir);

impl Pattern {
    /// `None` for a pattern with look-around or back references. Where Java reads a pattern differently, a string
    /// that is drawn may not match, and is then merely a poor guess.
    pub fn new(pattern: &str) -> Option<Pattern> {
        regex_syntax::parse(pattern).ok().map(Pattern)
    }

    /// A pattern in the dialect of XML Schema, which has classes for the characters of names, subtracts with `-[`, and
    /// has no anchors. Only the names of ASCII are drawn.
    pub fn of_schema(pattern: &str) -> Option<Pattern> {
        let (mut common, mut rest, mut depth) = (String::new(), pattern.chars().peekable(), 0);
        while let Some(c) = rest.next() {
            match c {
                '\\' => match rest.next()? {
                    'i' => common.push_str("[A-Za-z_]"),
                    'c' => common.push_str(r"[A-Za-z0-9_.\-]"),
                    'I' | 'C' => common.push_str("[!?]"),
                    other => common.extend([c, other]),
                },
                '-' if depth > 0 && rest.peek() == Some(&'[') => common.push_str("--"),
                '^' | '$' if depth == 0 => common.extend(['\\', c]),
                _ => common.push(c),
            }
            depth += i32::from(c == '[') - i32::from(c == ']');
        }
        Pattern::new(&common.replace(r"\p{IsBasicLatin}", r"[\x00-\x7F]"))
    }

    pub fn draw(&self, rng: &mut ChaCha8Rng) -> String {
        let mut text = String::new();
        append(&self.0, &mut text, rng);
        text
    }
}

fn append(pattern: &Hir, text: &mut String, rng: &mut ChaCha8Rng) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let ranges = class.ranges();
            let admits = |c: &char| ranges.iter().any(|range| (range.start()..=range.end()).contains(c));
            let mut admitted: Vec<_> = (' '..='~').filter(admits).collect();
            // `.` and `[^x]` stand for ordinary text.
            if admitted.len() > 80 {
                admitted.retain(char::is_ascii_lowercase);
            }
            text.extend(admitted.choose(rng).copied().or(ranges.first().map(|range| range.start())));
        }
        HirKind::Repetition(repetition) => {
            let most = repetition.max.unwrap_or(u32::MAX).min(repetition.min.saturating_add(5));
            for _ in 0..rng.random_range(repetition.min..=most) {
                let before = text.len();
                append(&repetition.sub, text, rng);
                if text.len() == before || text.len() > LONGEST {
                    break;
                }
            }
        }
        HirKind::Capture(capture) => append(&capture.sub, text, rng),
        HirKind::Concat(parts) => parts.iter().for_each(|part| append(part, text, rng)),
        HirKind::Alternation(choices) => append(&choices[rng.random_range(0..choices.len())], text, rng),
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_dialect_of_xml_schema_is_read() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for (source, meaning) in [
            (r"[\i-[:]][\c-[:]]*", r"[A-Za-z_][\w.-]*"),
            (r"[a-f-[aeb]]+", "[cdf]+"),
            (r"$[^a-y]\\c", r"\$[^a-y]\\c"),
            (r"\p{IsBasicLatin}{2}", "[ -~]{2}"),
        ] {
            let regex = fancy_regex::Regex::new(&format!("^{meaning}$")).unwrap();
            for text in (0..50).map(|_| Pattern::of_schema(source).unwrap().draw(&mut rng)) {
                assert!(regex.is_match(text.as_str()).unwrap(), "{text} is no {source}");
            }
        }
    }

    #[test]
    fn drawn_strings_match() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for source in [r"[A-Z]{2}-\d+", r"(get|set)[A-Z]\w*", r"[^@ ]+@.+\.(org|com)", "[а-я]+", ""] {
            let (pattern, regex) = (Pattern::new(source).unwrap(), fancy_regex::Regex::new(&format!("^(?:{source})$")));
            for text in (0..50).map(|_| pattern.draw(&mut rng)) {
                assert!(regex.as_ref().unwrap().is_match(text.as_str()).unwrap(), "{text} is no {source}");
            }
        }
    }
}
