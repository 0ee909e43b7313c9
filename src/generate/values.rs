//! Values for attributes: like those of the examples, plain ones, and those near a rule's constants.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::finder::Finder;
use super::pool::{integer_range, invent};
use crate::ecore::{FeatureId, Metamodel, Primitive, Scalar};
use crate::model::{Datum, Model, ObjectId};

pub(super) const WORDS: [&str; 24] = [
    "amber",
    "birch",
    "cedar",
    "dune",
    "elm",
    "fern",
    "glen",
    "harbour",
    "iris",
    "juniper",
    "kelp",
    "larch",
    "maple",
    "nettle",
    "oak",
    "poppy",
    "quartz",
    "reed",
    "sage",
    "thistle",
    "Upton",
    "Vera",
    "Wren Lane",
    "Y2",
];
/// The longest string that is made to meet a rule's number.
const LONGEST_TEXT: usize = 5000;

impl Finder {
    /// Gives an attribute of a new object its value, or its list of values.
    pub(super) fn assign(&self, model: &mut Model, object: ObjectId, attribute: FeatureId, rng: &mut ChaCha8Rng) {
        let declared = &self.metamodel()[attribute];
        let bounds = declared.multiplicity;
        let wanted = if declared.is_many() { bounds.lower + rng.random_range(0..3) } else { 1 };
        let wanted = wanted.min(bounds.upper.unwrap_or(u32::MAX)) as usize;
        let mut values = Vec::new();
        for attempt in 0..4 * wanted + 8 {
            if values.len() == wanted {
                break;
            }
            let mut value = self.draw(attribute, rng);
            if attempt >= 4 {
                value = fresh(self.metamodel(), attribute, value, model.id_limit() + attempt);
            }
            let value = model.intern(&value);
            let is_repeat = bounds.unique && values.contains(&value) || is_taken(model, object, attribute, value);
            if !is_repeat && !(value.is_null() && (declared.is_many() || bounds.lower > 0)) {
                values.push(value);
            }
        }
        match values.first() {
            _ if declared.is_many() => model.set_list(object, attribute, values),
            Some(&value) if !value.is_null() => model.set(object, attribute, value),
            _ => {}
        }
    }

    /// A value of the examples or, where they have none, a plain one.
    pub(super) fn draw(&self, attribute: FeatureId, rng: &mut ChaCha8Rng) -> Scalar {
        let (metamodel, pool) = (self.metamodel(), self.editor.pool());
        if pool.values(attribute).iter().any(|value| !value.is_null()) {
            return pool.draw(metamodel, attribute, rng);
        }
        if let Some(safe) = self.safe_values.get(&attribute) {
            return safe.choose(rng).cloned().unwrap_or_default();
        }
        match metamodel.primitive(attribute) {
            Some(Primitive::String) => Scalar::Text(WORDS[rng.random_range(0..WORDS.len())].into()),
            _ if rng.random_ratio(1, 4) => {
                let larger = f64::from(rng.random_range(0..100));
                number(metamodel, attribute, larger).unwrap_or_else(|| invent(metamodel, attribute, rng))
            }
            _ => invent(metamodel, attribute, rng),
        }
    }
}

/// Whether `attribute` is an id, and another object has this `value` for its id.
fn is_taken(model: &Model, object: ObjectId, attribute: FeatureId, value: Datum) -> bool {
    let metamodel = model.metamodel();
    let is_id = |attribute: FeatureId| metamodel[attribute].is_id && !metamodel[attribute].is_many();
    let has_it = |other: ObjectId| {
        let attributes = &metamodel.layout(model.class_of(other)).attributes;
        attributes.iter().any(|&id| is_id(id) && model.value(other, id) == value)
    };
    is_id(attribute) && !value.is_null() && model.own_objects().any(|other| other != object && has_it(other))
}

/// A value like `value` that is unlikely to be in use.
pub(super) fn fresh(metamodel: &Metamodel, attribute: FeatureId, value: Scalar, serial: usize) -> Scalar {
    match &value {
        Scalar::Text(text) if metamodel.primitive(attribute) == Some(Primitive::String) => {
            Scalar::Text(format!("{}{serial}", text.trim_end_matches(|c: char| c.is_ascii_digit())).into())
        }
        _ => magnitude(&value).and_then(|old| number(metamodel, attribute, old + serial as f64)).unwrap_or(value),
    }
}

/// The number in a value, if it holds one.
pub(super) fn magnitude(value: &Scalar<impl AsRef<str>>) -> Option<f64> {
    match value {
        Scalar::Int(value) | Scalar::Date(value) => Some(*value as f64),
        Scalar::Real(value) => Some(*value),
        Scalar::BigInt(digits) | Scalar::Decimal(digits) => digits.as_ref().parse().ok(),
        _ => None,
    }
}

/// The nearest value of the attribute's type, if that is a type of numbers.
pub(super) fn number(metamodel: &Metamodel, attribute: FeatureId, value: f64) -> Option<Scalar> {
    number_of(metamodel.primitive(attribute)?, value)
}

/// The nearest value of `primitive`, if that is a type of numbers.
pub(super) fn number_of(primitive: Primitive, value: f64) -> Option<Scalar> {
    // Sums of decimal fractions should stay short decimals.
    let value =
        Some(if value.abs() < 1e6 { (value * 1e9).round() / 1e9 + 0.0 } else { value }).filter(|v| v.is_finite())?;
    match primitive {
        Primitive::Byte | Primitive::Short | Primitive::Int | Primitive::Long | Primitive::BigInteger => {
            let range = integer_range(primitive);
            Some(Scalar::Int((value.round() as i64).clamp(*range.start(), *range.end())))
        }
        Primitive::Float => {
            Some(value as f32).filter(|value| value.is_finite()).map(|value| Scalar::Real(value.into()))
        }
        Primitive::Double => Some(Scalar::Real(value)),
        Primitive::BigDecimal => Some(Scalar::Decimal(value.to_string().into())),
        _ => None,
    }
}

/// A value for `attribute`, which now has `old`, at or next to `anchor`: a constant of a rule, or another attribute's
/// value. Equality and both of its neighbours are where a comparison turns.
pub(super) fn near(
    metamodel: &Metamodel,
    attribute: FeatureId,
    old: &Scalar,
    anchor: &Scalar,
    rng: &mut ChaCha8Rng,
) -> Option<Scalar> {
    let primitive = metamodel.primitive(attribute)?;
    let step = *[0.0, 0.0, 1.0, -1.0].choose(rng)?;
    match (primitive, anchor) {
        (Primitive::Enum, Scalar::Literal(literal)) => {
            (metamodel[attribute].ty.data_type() == Some(metamodel[*literal].owner)).then(|| anchor.clone())
        }
        (Primitive::Boolean, Scalar::Bool(_)) => Some(anchor.clone()),
        (Primitive::Date, Scalar::Date(time)) => Some(Scalar::Date(time.saturating_add(step as i64 * 86_400_000))),
        (Primitive::String, Scalar::Text(anchor)) => Some(near_text(text_of(old), anchor, rng)),
        (Primitive::String, Scalar::Int(length)) => {
            let length = usize::try_from(length.saturating_add(step as i64)).ok().filter(|&n| n <= LONGEST_TEXT)?;
            let text = text_of(old).chars().chain(WORDS.iter().flat_map(|word| word.chars()).cycle());
            Some(Scalar::Text(text.take(length).collect::<String>().into()))
        }
        _ => {
            let anchor = magnitude(anchor)?;
            let is_whole = !matches!(primitive, Primitive::Float | Primitive::Double | Primitive::BigDecimal);
            let value = match rng.random_range(0..4) {
                0 => (anchor * f64::from(rng.random_range(0..=40)) / 20.0 * 100.0).round() / 100.0,
                _ => anchor + if is_whole { step } else { step / 10.0 },
            };
            number(metamodel, attribute, value)
        }
    }
}

fn text_of(value: &Scalar) -> &str {
    if let Scalar::Text(text) = value { text } else { "" }
}

fn near_text(old: &str, anchor: &str, rng: &mut ChaCha8Rng) -> Scalar {
    let mut rest = anchor.chars();
    let text = match rng.random_range(0..16) {
        0 | 1 if old.len() < 60 => format!("{anchor}{old}"),
        2 | 3 if old.len() < 60 => format!("{old}{anchor}"),
        4 => old.replace(anchor, ""),
        5 => rest.next().map_or(String::new(), |first| first.to_uppercase().chain(rest).collect()),
        6 if rng.random() => anchor.to_uppercase(),
        6 => anchor.to_lowercase(),
        _ => anchor.into(),
    };
    Scalar::Text(text.into())
}
