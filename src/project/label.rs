//! Whether an example is meant to be valid, by its path.

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

const FOLDER_WORDS: [&str; 3] = ["invalid", "negative", "violating"];
const FILE_WORDS: [&str; 1] = ["invalid"];

/// The name of a folder whose models have no label yet, and so are no examples.
pub const UNLABELLED: &str = "unlabelled";

/// Whether an example should meet the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    /// It meets every rule.
    Valid,
    /// It breaks at least one.
    Invalid,
}

impl Label {
    /// What the names along `path` say. Its first folder is the topmost that counts.
    pub fn of(path: &Path) -> Label {
        let says = |name: &OsStr, words: &[&str]| words.iter().any(|word| has_word(&name.to_string_lossy(), word));
        let mut names = path.iter();
        let file_says = names.next_back().is_some_and(|name| says(name, &FILE_WORDS));
        if file_says || names.any(|name| says(name, &FOLDER_WORDS)) { Label::Invalid } else { Label::Valid }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Label::Valid { "valid" } else { "invalid" })
    }
}

/// Whether `name` has `word` or its plural, in any letter case, and not as a part of a longer word.
fn has_word(name: &str, word: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    lower.match_indices(word).any(|(start, _)| {
        let end = start + word.len();
        is_break(name, start) && (is_break(name, end) || lower[end..].starts_with('s') && is_break(name, end + 1))
    })
}

/// Whether one word ends or another starts at the byte `at`.
fn is_break(name: &str, at: usize) -> bool {
    let mut rest = name[at..].chars();
    let letter = |character: Option<char>| character.filter(|character| character.is_alphabetic());
    match (letter(name[..at].chars().next_back()), letter(rest.next())) {
        (Some(before), Some(after)) => {
            after.is_uppercase() && (!before.is_uppercase() || rest.next().is_some_and(char::is_lowercase))
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_count_in_any_case_and_style() {
        for path in [
            "invalid/a.xmi",
            "tests/Negative/deep/a.xmi",
            "violating-models/a.xmi",
            "negatives/a.xmi",
            "INVALID_MODELS/a.xmi",
            "valid/fork_invalid.xmi",
            "Rule3InvalidTest.xmi",
            "XMLInvalid2.xmi",
            "inValid.xmi",
            "größe.invalid",
        ] {
            assert_eq!(Label::of(Path::new(path)), Label::Invalid, "{path}");
        }
    }

    #[test]
    fn parts_of_longer_words_do_not() {
        for path in [
            "valid/a.xmi",
            "invalidation/a.xmi",
            "nonnegative/a.xmi",
            "negative_balance.xmi",
            "LoginValid.xmi",
            "CacheInvalidator.xmi",
            "INVALIDATE.xmi",
        ] {
            assert_eq!(Label::of(Path::new(path)), Label::Valid, "{path}");
        }
    }
}
