//! What to call an object in a message.

use std::borrow::Cow;

use crate::ecore::{FeatureId, Metamodel, Primitive, Scalar};
use crate::model::{Model, ObjectId};

/// Longer text is cut short in a message.
const LONGEST_TEXT: usize = 80;
/// How many containers up a name is sought.
const NEAR: usize = 8;

/// The name by which its author knows `object`: the value of its `name`, else of its id, its title or the like,
/// else of a required string.
pub fn object_name(model: &Model, object: ObjectId) -> Option<Cow<'_, str>> {
    let metamodel = model.metamodel();
    let attributes = metamodel.layout(model.class_of(object)).attributes.iter();
    let names = attributes.filter_map(|&attribute| {
        let rank = rank(metamodel, attribute)?;
        match model.resolve(model.value(object, attribute)) {
            Scalar::Text(text) | Scalar::BigInt(text) if !text.trim().is_empty() => Some((rank, text.into())),
            Scalar::Int(number) => Some((rank, number.to_string().into())),
            _ => None,
        }
    });
    names.min_by_key(|&(rank, _)| rank).map(|(_, name)| name)
}

/// How well an attribute names its object; less is better.
fn rank(metamodel: &Metamodel, id: FeatureId) -> Option<usize> {
    const WORDS: [&str; 9] = ["name", "id", "title", "label", "key", "term", "identifier", "code", "tag"];
    let (attribute, name) = (&metamodel[id], &metamodel[id].name);
    let is_string = || metamodel.primitive(id) == Some(Primitive::String);
    let word = WORDS.iter().position(|word| name.eq_ignore_ascii_case(word));
    match word {
        _ if attribute.is_many() => None,
        Some(0) => Some(0),
        _ if attribute.is_id => Some(1),
        Some(position) => Some(position + 1),
        None if name.ends_with("Name") || name.ends_with("_name") => Some(WORDS.len() + 1),
        None => (attribute.multiplicity.lower > 0 && is_string()).then_some(WORDS.len() + 2),
    }
}

/// The class and the name of `object`, as in `State 'Idle'`. Where it has no name, its place stands in.
pub fn describe(model: &Model, object: ObjectId) -> String {
    let tag = object_name(model, object).map_or_else(|| whereabouts(model, object), |name| quoted(&name));
    [class_name(model, object), " ", &tag].concat()
}

/// The class, the name and the place of `object`, to tell it from another of the same name.
pub(super) fn describe_fully(model: &Model, object: ObjectId) -> String {
    let brief = describe(model, object);
    if object_name(model, object).is_some() { format!("{brief} {}", whereabouts(model, object)) } else { brief }
}

/// As [`describe`], for a message that gives the place already: `Region in State 'Idle'`.
pub(super) fn describe_subject(model: &Model, object: ObjectId) -> String {
    let class = class_name(model, object);
    match model.ancestry(object).take(NEAR).find_map(|holder| Some((holder, object_name(model, holder)?))) {
        Some((holder, name)) if holder == object => [class, " ", &quoted(&name)].concat(),
        Some((holder, name)) => [class, " in ", class_name(model, holder), " ", &quoted(&name)].concat(),
        None => class.to_owned(),
    }
}

fn class_name(model: &Model, object: ObjectId) -> &str {
    &model.metamodel()[model.class_of(object)].name
}

/// `(line 12)`, with the file if that is not the model's own.
fn whereabouts(model: &Model, object: ObjectId) -> String {
    let place = model.place(object);
    match place.line() {
        Some(line) if model.is_own(object) => format!("(line {line})"),
        Some(line) => format!("({}:{line})", place.path.display()),
        None => format!("#{}", object.index()),
    }
}

/// The start of a user's text, between quotes.
pub(super) fn quoted(text: &str) -> String {
    let end = text.char_indices().nth(LONGEST_TEXT).map_or(text.len(), |(end, _)| end);
    ["'", &printable(&text[..end]), if end < text.len() { "…'" } else { "'" }].concat()
}

/// A user's text on one line, and with nothing that a terminal would act on.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let spelt = |one: char| if one.is_control() { one.escape_default().to_string() } else { one.into() };
    if text.contains(char::is_control) { text.chars().map(spelt).collect::<String>().into() } else { text.into() }
}
