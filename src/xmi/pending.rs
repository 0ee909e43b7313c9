//! References as a file spells them, kept until every object exists.

use crate::diagnostic::Position;
use crate::ecore::{FeatureId, Metamodel};
use crate::model::ObjectId;

/// How a reference is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    /// Any number of targets, apart by white space.
    Tokens,
    /// One URI, in an `href`.
    Href,
    /// One fragment, in an `xmi:idref`.
    Id,
}

/// One attribute or element that refers to objects.
#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    pub(super) source: ObjectId,
    pub(super) feature: FeatureId,
    pub(super) position: Position,
    pub(super) form: Form,
}

/// One target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address<'t> {
    /// Empty for the same file.
    pub(super) file: &'t str,
    pub(super) fragment: &'t str,
}

/// The written references of one file, in its order.
#[derive(Debug, Default)]
pub(super) struct Pending {
    written: Vec<Written>,
    /// Their texts, each ended by a NUL, which XML cannot hold.
    texts: String,
}

impl Pending {
    pub(super) fn push(&mut self, written: Written, text: &str) {
        self.written.push(written);
        self.texts.push_str(text);
        self.texts.push('\0');
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Written, &str)> {
        let mut start = 0;
        let texts = memchr::memchr_iter(0, self.texts.as_bytes())
            .map(move |end| &self.texts[std::mem::replace(&mut start, end + 1)..end]);
        self.written.iter().copied().zip(texts)
    }
}

/// The targets that `text` names.
pub(super) fn addresses<'t>(form: Form, text: &'t str, metamodel: &Metamodel) -> impl Iterator<Item = Address<'t>> {
    let (mut whole, tokens) = if form == Form::Tokens { (None, text) } else { (Some(text.trim_ascii()), "") };
    let mut tokens = tokens.split_ascii_whitespace().peekable();
    std::iter::from_fn(move || {
        let mut token = whole.take().or_else(|| tokens.next())?;
        if tokens.peek().is_some_and(|next| is_type(token, next, metamodel)) {
            token = tokens.next()?;
        }
        Some(match (form, memchr::memchr(b'#', token.as_bytes())) {
            (Form::Id, _) | (Form::Tokens, None) => Address { file: "", fragment: token },
            (Form::Href, None) => Address { file: token, fragment: "" },
            (_, Some(hash)) => Address { file: &token[..hash], fragment: &token[hash + 1..] },
        })
    })
}

/// Whether `token` is the class of the `next` one, and not an id with a colon.
fn is_type(token: &str, next: &str, metamodel: &Metamodel) -> bool {
    if token.starts_with('/') || !token.as_bytes().contains(&b':') || token.contains('#') {
        return false;
    }
    let name = super::namespaces::split(token).1;
    match next.find('#') {
        Some(1..) => true,
        _ => next.starts_with(['#', '/']) && metamodel.classes().any(|class| metamodel[class].name == name),
    }
}
