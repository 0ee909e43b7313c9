//! How wellform knows its own rules again. This is a stored format: see `docs/rule-files.md` before changing it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::embedded::MESSAGE_SUFFIX;
use crate::ecore::{Annotation, Class, Detail};
use crate::ocl::escape_name;

/// The source of the annotation that holds the marks of a class's rules.
pub(super) const MARKS: &str = "urn:wellform:rules";
const VERSION: &str = "wellform:1";
/// What a mark of any version starts with.
const PREFIX: &str = "wellform:";

/// Why wellform wrote a rule, which says when it may take the rule away again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// It was learned. The next learned rules replace it.
    Learned,
    /// It is a copy of a user's rule. Only a new copy of that rule replaces it.
    Copied,
    /// It repeats an inherited rule where EMF would skip that one, and follows that rule.
    Repeated,
}

impl Provenance {
    const ALL: [Provenance; 3] = [Provenance::Learned, Provenance::Copied, Provenance::Repeated];

    fn word(self) -> &'static str {
        match self {
            Provenance::Learned => "learned",
            Provenance::Copied => "copied",
            Provenance::Repeated => "repeated",
        }
    }
}

/// What a mark vouches for.
#[derive(Clone, Copy)]
pub(super) struct Signed<'a> {
    pub class: &'a str,
    pub name: &'a str,
    pub text: &'a str,
}

/// What stands beside a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Standing {
    /// No mark, or one of a later version.
    #[default]
    Unmarked,
    /// A mark that no longer fits.
    Edited,
    Ours(Provenance),
}

impl Standing {
    /// Whether the next learning may replace the rule.
    pub fn is_learned(self) -> bool {
        self == Standing::Ours(Provenance::Learned)
    }
}

impl Signed<'_> {
    /// The mark, without the sentence that follows it.
    pub fn mark(self, provenance: Provenance, sentence: &str) -> String {
        let sentence: String = sentence.split_whitespace().collect();
        let fields = [provenance.word(), self.class, self.name, &squeezed(self.text, true), &sentence];
        // FNV-1a. It guards against accidents, not against forgery.
        let digest = fields
            .join("\0")
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |digest, byte| (digest ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
        format!("{VERSION} {} {digest:016x}", provenance.word())
    }

    /// Judges `note`, which is a mark and then a sentence.
    pub fn standing(self, note: &str) -> Standing {
        let words: Vec<_> = note.split_whitespace().collect();
        let Some((mark @ [VERSION, ..], sentence)) = words.split_at_checked(3) else { return Standing::Unmarked };
        let fits = |provenance: &Provenance| self.mark(*provenance, &sentence.concat()) == mark.join(" ");
        Provenance::ALL.into_iter().find(fits).map_or(Standing::Edited, Standing::Ours)
    }
}

/// The marks of the rules that a class embeds, by the rules' names.
pub(super) struct Marks<'a> {
    class: &'a str,
    notes: FxHashMap<&'a str, &'a Detail>,
    with_message: FxHashSet<&'a str>,
}

impl<'a> Marks<'a> {
    pub fn of(class: &'a Class) -> Marks<'a> {
        let details = class.annotations.iter().flat_map(|annotation| &annotation.details);
        let with_message = details.filter_map(|detail| detail.key.strip_suffix(MESSAGE_SUFFIX)).collect();
        Marks { class: &class.name, notes: Annotation::entries(&class.annotations, MARKS), with_message }
    }

    /// The mark and the sentence, or nothing.
    pub fn note(&self, name: &str) -> &'a str {
        self.notes.get(name).map_or("", |note| &note.value)
    }

    pub fn standing(&self, name: &str, text: &str) -> Standing {
        match (Signed { class: self.class, name, text }).standing(self.note(name)) {
            Standing::Ours(_) if self.with_message.contains(name) => Standing::Edited,
            standing => standing,
        }
    }
}

/// An invariant of a document, with the comments that belong to it.
pub(super) struct Stanza {
    pub span: Range<usize>,
    /// Its mark and its sentence, if it has them.
    pub note: String,
    pub standing: Standing,
}

impl Stanza {
    /// `invariant` runs from `inv` to the end of the condition.
    pub fn new(document: &str, invariant: Range<usize>, class: &str, name: &str) -> Stanza {
        let end = with_remark(document, invariant.end);
        let (start, note) = note_above(document, invariant.start).unwrap_or((invariant.start, String::new()));
        let whole = squeezed(&document[invariant.start..end], true);
        let text = whole.strip_prefix(&format!("inv{}:", escape_name(name))).unwrap_or(&whole);
        Stanza { span: start..end, standing: Signed { class, name, text }.standing(&note), note }
    }
}

/// `offset`, or the end of its line if a `--` comment follows it there.
pub(super) fn with_remark(document: &str, offset: usize) -> usize {
    let rest = rest_of_line(document, offset);
    offset + if rest.trim_start().starts_with("--") { rest.len() } else { 0 }
}

pub(super) fn rest_of_line(document: &str, offset: usize) -> &str {
    document[offset..].split(['\n', '\r']).next().unwrap_or_default()
}

/// The note in the `--` comments just before `offset`, and where its first line starts.
fn note_above(document: &str, offset: usize) -> Option<(usize, String)> {
    let (mut before, mut comments) = (document[..offset].trim_end(), Vec::new());
    loop {
        let start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let comment = before[start..].trim_start().strip_prefix("--")?.trim_start();
        comments.push(comment);
        if comment.starts_with(PREFIX) {
            comments.reverse();
            return Some((start, comments.join(" ")));
        }
        before = before[..start].trim_end();
    }
}

/// OCL without the white space outside its strings, and with or without its comments.
pub(super) fn squeezed(text: &str, keeps_comments: bool) -> String {
    let (mut rest, mut kept) = (text, String::new());
    while let Some(first) = rest.chars().next() {
        let (length, is_kept) = match first {
            '\'' => (string_length(rest), true),
            '-' if rest.starts_with("--") => (rest.find(['\n', '\r']).unwrap_or(rest.len()), keeps_comments),
            '/' if rest.starts_with("/*") => (rest.find("*/").map_or(rest.len(), |end| end + 2), keeps_comments),
            _ => (first.len_utf8(), true),
        };
        kept.extend(rest[..length].chars().filter(|letter| is_kept && (first == '\'' || !letter.is_whitespace())));
        rest = &rest[length..];
    }
    kept
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    let is_end = |&(_, letter): &(usize, char)| {
        let ends = letter == '\'' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        ends
    };
    text.char_indices().skip(1).find(is_end).map_or(text.len(), |(at, _)| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: Signed = Signed { class: "Book", name: "Titled", text: "self.title <> 'a \\' b'" };

    #[test]
    fn layout_is_no_edit() {
        let note = RULE.mark(Provenance::Learned, "It has a title.") + " It has\r\n  a title.";
        let moved = Signed { text: "\r\n\tself.title\r\n\t<>'a \\' b'\r\n", ..RULE };
        assert_eq!(moved.standing(&note), Standing::Ours(Provenance::Learned));
    }

    #[test]
    fn all_else_is_an_edit() {
        let note = RULE.mark(Provenance::Learned, "Titled.") + " Titled.";
        for edited in [
            Signed { text: "self.title <> 'a \\'b'", ..RULE },
            Signed { text: "self.title <> 'a \\' b' -- agreed", ..RULE },
            Signed { name: "Named", ..RULE },
            Signed { class: "Film", ..RULE },
        ] {
            assert_eq!(edited.standing(&note), Standing::Edited);
        }
        assert_eq!(RULE.standing(&(note.clone() + " Really.")), Standing::Edited);
        assert_eq!(RULE.standing(&note.replace("learned", "copied")), Standing::Edited);
        assert_eq!(RULE.standing(&note.replace(":1", ":2")), Standing::Unmarked);
    }
}
