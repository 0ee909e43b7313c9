//! Java's regular expressions.

mod escape;
mod translate;

use std::cell::RefCell;
use std::rc::Rc;

use fancy_regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use crate::ocl::limits::{Budget, Limit, MAX_BACKTRACKING, MAX_PATTERN, MAX_STRING};

/// How many compiled patterns a thread keeps.
const CACHED: usize = 512;

/// Why a pattern cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    /// Java refuses it too, so the call is `invalid`.
    Malformed,
    /// Java may run it, so we have no answer.
    Unsupported,
}

type Compiled = Result<Rc<Regex>, Fault>;

thread_local! {
    /// The patterns that search, and those that match a whole string.
    static CACHE: RefCell<[FxHashMap<Box<str>, Compiled>; 2]> = RefCell::default();
}

fn compile(pattern: &str, whole: bool) -> Compiled {
    if pattern.len() > MAX_PATTERN {
        return Err(Fault::Unsupported);
    }
    let translated = translate::translate(pattern, whole)?;
    RegexBuilder::new(&translated)
        .backtrack_limit(MAX_BACKTRACKING)
        .build()
        .map(Rc::new)
        .map_err(|_| Fault::Unsupported)
}

fn cached(budget: &Budget, pattern: &str, whole: bool) -> Option<Rc<Regex>> {
    let compiled = CACHE.with_borrow_mut(|caches| {
        let cache = &mut caches[usize::from(whole)];
        if let Some(compiled) = cache.get(pattern) {
            return compiled.clone();
        }
        if cache.len() >= CACHED {
            cache.clear();
        }
        cache.entry(pattern.into()).or_insert(compile(pattern, whole)).clone()
    });
    budget.require(compiled.as_ref().err() != Some(&Fault::Unsupported), Limit::Pattern)?;
    compiled.ok()
}

/// Whether Java accepts the pattern.
pub fn is_valid_pattern(pattern: &str) -> bool {
    translate::translate(pattern, false) != Err(Fault::Malformed)
}

/// Whether the whole of `text` matches.
pub fn matches(budget: &Budget, text: &str, pattern: &str) -> Option<bool> {
    cached(budget, pattern, true)?.is_match(text).ok().or_else(|| budget.exceed(Limit::Backtracking))
}

/// Replaces up to `most` matches. As in Java, an empty match may directly follow another match.
pub fn replace(budget: &Budget, text: &str, pattern: &str, replacement: &str, most: usize) -> Option<String> {
    let regex = cached(budget, pattern, false)?;
    let (mut result, mut copied, mut from) = (String::new(), 0, 0);
    for _ in 0..most {
        let found = regex.captures_from_pos(text, from).ok().or_else(|| budget.exceed(Limit::Backtracking))?;
        let Some(groups) = found else { break };
        let range = groups.get(0)?.range();
        result += &text[copied..range.start];
        let group =
            |number: usize| (number < groups.len()).then(|| groups.get(number).map_or("", |group| group.as_str()));
        for piece in pieces(&regex, replacement)? {
            match piece {
                Piece::Character(character) => result.push(character),
                Piece::Group(number) => result += group(number)?,
            }
            budget.require(result.len() <= MAX_STRING, Limit::String)?;
        }
        (copied, from) = (range.end, range.end);
        if range.is_empty() {
            let Some(next) = text[from..].chars().next() else { break };
            from += next.len_utf8();
        }
    }
    Some(result + &text[copied..])
}

enum Piece {
    Character(char),
    Group(usize),
}

/// Reads a replacement: `$1`, `${name}`, and `\` before a character that stands for itself.
fn pieces(regex: &Regex, replacement: &str) -> Option<Vec<Piece>> {
    let (mut pieces, mut rest) = (Vec::new(), replacement.chars().peekable());
    while let Some(character) = rest.next() {
        pieces.push(match character {
            '\\' => Piece::Character(rest.next()?),
            '$' if rest.next_if_eq(&'{').is_some() => {
                let name: String = std::iter::from_fn(|| rest.next_if(char::is_ascii_alphanumeric)).collect();
                rest.next_if_eq(&'}')?;
                Piece::Group(regex.capture_names().position(|known| known == Some(&name))?)
            }
            '$' => Piece::Group(group_number(rest.next()?, &mut rest, regex.captures_len() - 1)?),
            _ => Piece::Character(character),
        });
    }
    Some(pieces)
}

type Characters<'a> = std::iter::Peekable<std::str::Chars<'a>>;

/// The number of a group takes further digits for as long as there is such a group.
fn group_number(first: char, rest: &mut Characters<'_>, groups: usize) -> Option<usize> {
    let mut number = first.to_digit(10)? as usize;
    while let Some(longer) = rest.peek().and_then(|next| Some(number * 10 + next.to_digit(10)? as usize)) {
        if longer > groups {
            break;
        }
        number = longer;
        rest.next();
    }
    Some(number)
}
