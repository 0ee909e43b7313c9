//! What the examples hold, for edits to draw from: the values of each attribute and the classes in use.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ecore::{ClassId, FeatureId, Metamodel, Primitive, Scalar};
use crate::model::Model;
use crate::validate;

/// The objects of one class that are read from one example. More would add little.
const OBJECTS_READ: usize = 200;

const WORDS: [&str; 8] = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"];
const DAY_MILLISECONDS: i64 = 86_400_000;

#[derive(Clone, Debug, Default)]
struct Seen {
    all: Vec<Scalar>,
    distinct: Vec<Scalar>,
}

/// The values and classes of a set of examples.
#[derive(Clone, Debug, Default)]
pub struct Pool {
    values: FxHashMap<FeatureId, Seen>,
    instances: FxHashMap<ClassId, usize>,
    /// Features whose bounds the examples break.
    out_of_bounds: FxHashSet<FeatureId>,
}

impl Pool {
    /// Collects from the own files of `examples`, of which there may be none.
    pub fn new<'a>(examples: impl IntoIterator<Item = &'a Model>) -> Pool {
        let mut pool = Pool::default();
        examples.into_iter().for_each(|model| pool.read(model));
        for seen in pool.values.values_mut() {
            let mut met = FxHashSet::default();
            seen.distinct = seen.all.iter().filter(|value| met.insert(value.identity())).cloned().collect();
        }
        pool
    }

    fn read(&mut self, model: &Model) {
        let metamodel = model.metamodel();
        self.out_of_bounds.extend(validate::broken_bounds(model));
        for class in metamodel.classes().filter(|&class| !model.extent(class).is_empty()) {
            let extent = model.extent(class);
            let spread = extent.iter().step_by(extent.len().div_ceil(OBJECTS_READ));
            for &object in spread.filter(|&&object| model.is_own(object)) {
                *self.instances.entry(class).or_default() += 1;
                for &feature in &metamodel.layout(class).features {
                    let declared = &metamodel[feature];
                    let owned = |value: &crate::model::Datum| value.map(|&text| Arc::from(model.text(text)));
                    match (declared.is_reference(), declared.is_many()) {
                        (true, _) => {}
                        (false, true) => self.seen(feature).extend(model.values(object, feature).iter().map(owned)),
                        (false, false) => self.seen(feature).push(owned(&model.value(object, feature))),
                    }
                }
            }
        }
    }

    fn seen(&mut self, attribute: FeatureId) -> &mut Vec<Scalar> {
        &mut self.values.entry(attribute).or_default().all
    }

    /// The different values that the examples give `attribute`.
    pub fn values(&self, attribute: FeatureId) -> &[Scalar] {
        self.values.get(&attribute).map_or(&[], |seen| &seen.distinct)
    }

    /// About how many direct instances of `class` the examples have.
    pub fn instances(&self, class: ClassId) -> usize {
        self.instances.get(&class).copied().unwrap_or(0)
    }

    /// Whether some example has too few or too many values of `feature`.
    pub fn is_out_of_bounds(&self, feature: FeatureId) -> bool {
        self.out_of_bounds.contains(&feature)
    }

    /// A value of the examples, half the time by its frequency and half the time evenly. Where they have none, a
    /// plain value of the attribute's type.
    pub fn draw(&self, metamodel: &Metamodel, attribute: FeatureId, rng: &mut impl Rng) -> Scalar {
        let seen = self.values.get(&attribute).map(|seen| if rng.random() { &seen.all } else { &seen.distinct });
        seen.and_then(|values| values.choose(rng)).cloned().unwrap_or_else(|| invent(metamodel, attribute, rng))
    }

    /// A value of the examples, by its frequency.
    pub fn resample(&self, attribute: FeatureId, rng: &mut impl Rng) -> Option<&Scalar> {
        self.values.get(&attribute)?.all.choose(rng)
    }

    /// One of `classes`, by its frequency in the examples, or evenly if they use none of them.
    pub fn draw_class(&self, classes: &[ClassId], rng: &mut impl Rng) -> Option<ClassId> {
        classes.choose_weighted(rng, |&class| self.instances(class)).ok().or_else(|| classes.choose(rng)).copied()
    }
}

/// A plain value of the attribute's type.
pub(super) fn invent(metamodel: &Metamodel, attribute: FeatureId, rng: &mut impl Rng) -> Scalar {
    let Some(data_type) = metamodel[attribute].ty.data_type().map(|id| &metamodel[id]) else { return Scalar::Null };
    let small = rng.random_range(0..10);
    match data_type.primitive {
        Primitive::Boolean => Scalar::Bool(rng.random()),
        Primitive::Byte | Primitive::Short | Primitive::Int | Primitive::Long | Primitive::BigInteger => {
            Scalar::Int(small)
        }
        Primitive::Char => Scalar::Int(i64::from(b'a') + small),
        Primitive::Float | Primitive::Double => Scalar::Real(small as f64 / 2.0),
        Primitive::BigDecimal => Scalar::Decimal(small.to_string().into()),
        Primitive::String => Scalar::Text(WORDS[small as usize % WORDS.len()].into()),
        Primitive::Date => Scalar::Date((20_000 + small) * DAY_MILLISECONDS),
        Primitive::ByteArray => Scalar::Text(format!("{small:02X}").into()),
        Primitive::Enum => data_type.literals.choose(rng).map_or(Scalar::Null, |&literal| Scalar::Literal(literal)),
        Primitive::Opaque => Scalar::Null,
    }
}

/// The values that an integer type holds; for a character, the printable ones of ASCII.
pub(super) fn integer_range(primitive: Primitive) -> std::ops::RangeInclusive<i64> {
    match primitive {
        Primitive::Byte => i8::MIN.into()..=i8::MAX.into(),
        Primitive::Short => i16::MIN.into()..=i16::MAX.into(),
        Primitive::Char => i64::from(b' ')..=i64::from(b'~'),
        Primitive::Int => i32::MIN.into()..=i32::MAX.into(),
        _ => i64::MIN..=i64::MAX,
    }
}
