//! Simple regular expressions in words.

use super::nouns::Noun;
use super::words::{list, number, quoted, with_article};

/// Sets of characters as a pattern writes them, longest first, with what they are called.
const CLASSES: &[(&str, &[&str])] = &[
    ("A-Za-z", &["letter"]),
    ("a-zA-Z", &["letter"]),
    ("A-Z", &["capital letter"]),
    ("a-z", &["small letter"]),
    ("0-9", &["digit"]),
    ("\\d", &["digit"]),
    ("\\w", &["letter", "digit", "underscore"]),
    ("\\S", &["non-blank character"]),
    ("_", &["underscore"]),
    (".", &["full stop"]),
    (" ", &["space"]),
];

enum Piece {
    /// `.*`
    Anything,
    Text(String),
    Described(String),
}

/// A verb and its object that say what `pattern` matches, unless it is too involved.
pub fn describe(pattern: &str) -> Option<(&'static str, String)> {
    if pattern == "\\S*" {
        return Some(("be", "free of white space".to_owned()));
    }
    let (mut rest, mut pieces) = (pattern.strip_prefix('^').unwrap_or(pattern), Vec::new());
    while !rest.is_empty() && rest != "$" {
        match (piece(&mut rest)?, pieces.last_mut()) {
            (Piece::Text(more), Some(Piece::Text(text))) => text.push_str(&more),
            (piece, _) => pieces.push(piece),
        }
    }
    let (verb, pieces) = match pieces.as_slice() {
        [Piece::Anything, middle @ .., Piece::Anything] => ("contain", middle),
        [start @ .., Piece::Anything] => ("start with", start),
        [Piece::Anything, end @ ..] => ("end with", end),
        whole => ("consist of", whole),
    };
    let words = pieces.iter().map(|piece| match piece {
        Piece::Anything => "any text".to_owned(),
        Piece::Text(text) => quoted(text),
        Piece::Described(words) => words.clone(),
    });
    (1..=5).contains(&pieces.len()).then(|| (verb, words.collect::<Vec<_>>().join(" followed by ")))
}

/// Takes a character or a set of them, and its repetition, from the front of `rest`.
fn piece(rest: &mut &str) -> Option<Piece> {
    if let Some(after) = rest.strip_prefix(".*") {
        *rest = after;
        return Some(Piece::Anything);
    }
    let mut letters = rest.chars();
    let (names, after) = match (letters.next()?, letters.clone().next()) {
        ('[', _) => letters.as_str().split_once(']').and_then(|(inside, after)| Some((class(inside)?, after)))?,
        ('.', _) => (vec!["character"], letters.as_str()),
        ('\\', Some(letter)) if letter.is_ascii_alphanumeric() => (class(&rest[..2])?, &rest[2..]),
        (first, _) => {
            let letter =
                if first == '\\' { letters.next()? } else { Some(first).filter(|c| !"()|*+?{^$".contains(*c))? };
            *rest = letters.as_str();
            return Some(Piece::Text(letter.to_string()));
        }
    };
    let (amount, is_many, after) = repetition(after)?;
    *rest = after;
    let nouns = names.iter().map(|name| Noun::new(&[name])).map(|noun| if is_many { noun.many } else { noun.one });
    let nouns = list(&nouns.collect::<Vec<_>>(), "or");
    Some(Piece::Described(if amount.is_empty() { with_article(&nouns) } else { format!("{amount} {nouns}") }))
}

fn class(mut inside: &str) -> Option<Vec<&'static str>> {
    let mut names = Vec::new();
    while !inside.is_empty() && inside != "-" {
        let (spelling, called) = CLASSES.iter().find(|(spelling, _)| inside.starts_with(spelling))?;
        names.extend(*called);
        inside = &inside[spelling.len()..];
    }
    names.extend((inside == "-").then_some("hyphen"));
    (!names.is_empty()).then_some(names)
}

/// The amount at the front of `text` in words, whether it takes a plural, and what follows it.
fn repetition(text: &str) -> Option<(String, bool, &str)> {
    Some(match text.chars().next() {
        Some('+') => ("one or more".to_owned(), true, &text[1..]),
        Some('*') => ("any number of".to_owned(), true, &text[1..]),
        Some('?') => ("an optional".to_owned(), false, &text[1..]),
        Some('{') => {
            let (inside, after) = text[1..].split_once('}')?;
            let count = |digits: &str| digits.parse().ok().map(number);
            let amount = match inside.split_once(',') {
                None => count(inside)?,
                Some((least, "")) => format!("{} or more", count(least)?),
                Some((least, most)) => format!("{} to {}", count(least)?, count(most)?),
            };
            (amount, inside != "1", after)
        }
        _ => (String::new(), false, text),
    })
}

#[cfg(test)]
mod tests {
    use super::describe;

    #[test]
    fn describes_simple_patterns() {
        for (pattern, words) in [
            ("[A-Z].*", "start with a capital letter"),
            (".*\\.xml", "end with \".xml\""),
            (".*@.*", "contain \"@\""),
            ("^[A-Z]{2}-\\d+$", "consist of two capital letters followed by \"-\" followed by one or more digits"),
            ("[a-z0-9_-]*", "consist of any number of small letters, digits, underscores or hyphens"),
        ] {
            assert_eq!(describe(pattern).map(|(verb, rest)| format!("{verb} {rest}")).as_deref(), Some(words));
        }
    }

    #[test]
    fn gives_up_on_what_it_would_get_wrong() {
        for pattern in
            ["a|b", "ab+", "(ab)", "[^a-z]", "[ -_]", "\\d++", "\\bx", ".*", "", "[a-z]{x}", "[", "\\", "a$b"]
        {
            assert_eq!(describe(pattern), None, "{pattern}");
        }
    }
}
