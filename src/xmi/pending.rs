//! References as a file spells them, kept until every object exists.

use crate::diagnostic::Position;
use crate::ecore::{FeatureId, Metamodel};
use crate::model::{Forecast, ObjectId};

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
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// The written references of one file, in its order. They are all held at the peak of a load, so they are packed.
#[derive(Debug, Default)]
pub(super) struct Pending {
    /// For each reference, how its [`Numbers`] differ from those of the one before, seven bits to a byte.
    packed: Vec<u8>,
    last: Numbers,
    /// The texts, end to end.
    texts: String,
    /// Whether a reference may name another file.
    pub(super) has_uris: bool,
    /// Whether one is a containment.
    pub(super) has_containments: bool,
}

/// The source, the feature, the line, the column, the form and the length of the text.
type Numbers = [i64; 6];

impl Pending {
    pub(super) fn push(&mut self, Written { source, feature, position, form }: Written, text: &str) {
        let numbers = [
            source.0.into(),
            feature.0.into(),
            position.line.into(),
            position.column.into(),
            form as i64,
            text.len() as i64,
        ];
        for (number, last) in numbers.into_iter().zip(std::mem::replace(&mut self.last, numbers)) {
            let mut step = (number - last).unsigned_abs() << 1 | u64::from(number < last);
            while step >= 0x80 {
                self.packed.push(step as u8 | 0x80);
                step >>= 7;
            }
            self.packed.push(step as u8);
        }
        self.texts.push_str(text);
        self.has_uris = self.has_uris || form == Form::Href || text.as_bytes().contains(&b'#');
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Written, &str)> {
        let (mut packed, mut texts, mut numbers) = (self.packed.iter(), self.texts.as_str(), Numbers::default());
        std::iter::from_fn(move || {
            for number in &mut numbers {
                let step = unpack(&mut packed)?;
                *number += if step & 1 == 1 { -(step >> 1) } else { step >> 1 };
            }
            let ([source, feature, line, column, form, _], text) =
                (numbers.map(|number| number as u32), &texts[..numbers[5] as usize]);
            texts = &texts[text.len()..];
            let form = [Form::Tokens, Form::Href, Form::Id][form as usize];
            Some((
                Written {
                    source: ObjectId(source),
                    feature: FeatureId(feature),
                    position: Position { line, column },
                    form,
                },
                text,
            ))
        })
    }
}

impl Forecast for Pending {
    fn forecast(&mut self, factor: f64) {
        self.packed.forecast(factor);
        self.texts.forecast(factor);
    }
}

#[inline]
fn unpack(packed: &mut std::slice::Iter<u8>) -> Option<i64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *packed.next()?;
        number |= i64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn what_is_packed_comes_back(references in prop::collection::vec((any::<[u32; 4]>(), 0..3_usize, ".{0,200}"), 0..8)) {
            let plain = references.iter().map(|&([source, feature, line, column], form, ref text)| {
                let (position, form) = (Position { line, column }, [Form::Tokens, Form::Href, Form::Id][form]);
                (Written { source: ObjectId(source), feature: FeatureId(feature), position, form }, text.as_str())
            });
            let mut pending = Pending::default();
            plain.clone().for_each(|(written, text)| pending.push(written, text));
            assert!(pending.iter().eq(plain));
        }
    }
}
