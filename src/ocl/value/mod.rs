//! The values of OCL. `==` and `Hash` follow OCL's `=`, so `1` equals `1.0`.

mod collection;
mod display;
mod json;
pub(super) mod number;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

pub(super) use collection::Distinct;
pub use collection::{Collection, Tuple};
pub(super) use display::date_type;

use super::{CollectionKind, Name, Type};
use crate::ecore::{LiteralId, Metamodel, Scalar};
use crate::model::ObjectId;

/// A value, which may borrow strings from a model.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Value<'m> {
    Invalid,
    Null,
    Boolean(bool),
    Integer(i64),
    /// The shortest decimal that rounds to this finite `f64`.
    Real(f64),
    /// `*`.
    Unlimited,
    /// Milliseconds since 1970.
    Date(i64),
    /// An enumeration's literal.
    Enum(LiteralId),
    Object(ObjectId),
    String(Text<'m>),
    /// An integer that `Integer` cannot hold.
    BigInteger(Arc<BigInt>),
    /// A real that `Real` cannot hold, or an `EBigDecimal` with its scale.
    Decimal(Arc<BigDecimal>),
    Collection(Arc<Collection<'m>>),
    Tuple(Arc<Tuple<'m>>),
    Type(Type),
}

/// A string, in a model or apart from it.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Text<'m> {
    Borrowed(&'m str),
    Shared(Arc<str>),
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Text::Borrowed(text) => text,
            Text::Shared(text) => text,
        }
    }
}

impl<'m> Value<'m> {
    /// A copy of `text`.
    pub fn string(text: impl Into<Arc<str>>) -> Value<'m> {
        Value::String(Text::Shared(text.into()))
    }

    /// A collection of valid values. A unique kind keeps the first of equal ones.
    pub fn collection(kind: CollectionKind, items: impl IntoIterator<Item = Value<'m>>) -> Value<'m> {
        if kind.is_unique() {
            items.into_iter().collect::<Distinct>().into_value(kind)
        } else {
            Value::listing(kind, items.into_iter().collect())
        }
    }

    /// A collection of items that are known to suit its kind.
    pub(super) fn listing(kind: CollectionKind, items: Vec<Value<'m>>) -> Value<'m> {
        Value::Collection(Arc::new(Collection::new(kind, items)))
    }

    /// A tuple of valid values, from its parts in any order.
    pub fn tuple(parts: Vec<(Name, Value<'m>)>) -> Value<'m> {
        Value::Tuple(Arc::new(Tuple::new(parts)))
    }

    /// The same value with its own copy of each string, so that it outlives its model.
    pub fn to_static(&self) -> Value<'static> {
        match self {
            Value::Invalid => Value::Invalid,
            Value::Null => Value::Null,
            Value::Boolean(value) => Value::Boolean(*value),
            Value::Integer(value) => Value::Integer(*value),
            Value::Real(value) => Value::Real(*value),
            Value::Unlimited => Value::Unlimited,
            Value::Date(value) => Value::Date(*value),
            Value::Enum(literal) => Value::Enum(*literal),
            Value::Object(object) => Value::Object(*object),
            Value::String(text) => Value::string(&**text),
            Value::BigInteger(value) => Value::BigInteger(value.clone()),
            Value::Decimal(value) => Value::Decimal(value.clone()),
            Value::Collection(items) => Value::listing(items.kind(), items.iter().map(Value::to_static).collect()),
            Value::Tuple(tuple) => {
                Value::tuple(tuple.parts().iter().map(|(name, part)| (name.clone(), part.to_static())).collect())
            }
            Value::Type(ty) => Value::Type(ty.clone()),
        }
    }

    /// Its type, if OCL has a literal for it.
    pub(super) fn literal_type(&self, metamodel: &Metamodel) -> Option<Type> {
        Some(match self {
            Value::Invalid => Type::Invalid,
            Value::Null => Type::Void,
            Value::Boolean(_) => Type::Boolean,
            Value::Integer(_) | Value::BigInteger(_) => Type::Integer,
            Value::Real(_) | Value::Decimal(_) => Type::Real,
            Value::Unlimited => Type::UnlimitedNatural,
            Value::String(_) => Type::String,
            Value::Enum(literal) => Type::Enum(metamodel[*literal].owner),
            Value::Type(ty) => Type::Meta(Arc::new(ty.clone())),
            Value::Object(_) | Value::Date(_) | Value::Collection(_) | Value::Tuple(_) => return None,
        })
    }

    /// Whether this is `invalid`.
    #[inline]
    pub fn is_invalid(&self) -> bool {
        matches!(self, Value::Invalid)
    }

    /// Whether this is `null` or `invalid`.
    #[inline]
    pub fn is_undefined(&self) -> bool {
        matches!(self, Value::Null | Value::Invalid)
    }

    /// The object, if this is one.
    #[inline]
    pub fn as_object(&self) -> Option<ObjectId> {
        if let Value::Object(object) = self { Some(*object) } else { None }
    }

    /// The integer, if this is one that fits.
    #[inline]
    pub fn as_integer(&self) -> Option<i64> {
        if let Value::Integer(value) = self { Some(*value) } else { None }
    }

    /// The string, if this is one.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    /// The collection, if this is one.
    #[inline]
    pub fn as_collection(&self) -> Option<&Collection<'m>> {
        if let Value::Collection(collection) = self { Some(collection) } else { None }
    }

    /// This value as a condition: what is neither a Boolean nor `null` is invalid.
    #[inline]
    pub fn truth(&self) -> Truth {
        match self {
            Value::Boolean(value) => Truth::from(*value),
            Value::Null => Truth::Null,
            _ => Truth::Invalid,
        }
    }

    /// OCL's order of numbers, strings and dates. Other pairs have none.
    #[inline]
    pub fn compare(&self, other: &Value<'_>) -> Option<Ordering> {
        match (self, other) {
            (Value::Integer(a), Value::Integer(b)) | (Value::Date(a), Value::Date(b)) => Some(a.cmp(b)),
            (Value::String(a), Value::String(b)) => Some(a.encode_utf16().cmp(b.encode_utf16())),
            _ => number::compare(self, other),
        }
    }
}

impl<'m> From<Scalar<&'m str>> for Value<'m> {
    #[inline]
    fn from(scalar: Scalar<&'m str>) -> Value<'m> {
        match scalar {
            Scalar::Null => Value::Null,
            Scalar::Bool(value) => Value::Boolean(value),
            Scalar::Int(value) => Value::Integer(value),
            Scalar::Real(value) if value.is_finite() => Value::Real(value),
            Scalar::Real(_) => Value::Invalid,
            Scalar::BigInt(digits) => number::parse_integer(digits).unwrap_or(Value::Invalid),
            Scalar::Decimal(digits) => {
                number::parse_decimal(digits).map_or(Value::Invalid, |real| Value::Decimal(real.into()))
            }
            Scalar::Text(text) => Value::String(Text::Borrowed(text)),
            Scalar::Date(value) => Value::Date(value),
            Scalar::Literal(literal) => Value::Enum(literal),
        }
    }
}

impl From<Truth> for Value<'_> {
    #[inline]
    fn from(truth: Truth) -> Self {
        match truth {
            Truth::False => Value::Boolean(false),
            Truth::True => Value::Boolean(true),
            Truth::Null => Value::Null,
            Truth::Invalid => Value::Invalid,
        }
    }
}

impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match self {
            Value::Object(object) => other.as_object() == Some(*object),
            _ => self.equals_by_content(other),
        }
    }
}

impl Value<'_> {
    fn equals_by_content(&self, other: &Self) -> bool {
        match (self, other) {
            (Value::String(a), Value::String(b)) => **a == **b,
            (Value::Integer(a), Value::Integer(b)) | (Value::Date(a), Value::Date(b)) => a == b,
            (Value::Enum(a), Value::Enum(b)) => a == b,
            (Value::Boolean(a), Value::Boolean(b)) => a == b,
            (Value::Null, Value::Null) | (Value::Invalid, Value::Invalid) => true,
            (Value::Collection(a), Value::Collection(b)) => a == b,
            (Value::Tuple(a), Value::Tuple(b)) => a.parts() == b.parts(),
            (Value::Type(a), Value::Type(b)) => a == b,
            _ => number::compare(self, other) == Some(Ordering::Equal),
        }
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Object(object) => object.hash(state),
            Value::String(text) => (**text).hash(state),
            Value::Integer(value) | Value::Date(value) => value.hash(state),
            Value::Real(_) | Value::BigInteger(_) | Value::Decimal(_) => number::hash(self, state),
            Value::Enum(literal) => literal.hash(state),
            Value::Boolean(value) => value.hash(state),
            Value::Invalid | Value::Null | Value::Unlimited => std::mem::discriminant(self).hash(state),
            Value::Collection(collection) => collection.hash(state),
            Value::Tuple(tuple) => tuple.parts().hash(state),
            Value::Type(ty) => ty.hash(state),
        }
    }
}

/// The value of a condition. An invariant holds only if it is `True`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Truth {
    False,
    True,
    Null,
    Invalid,
}

impl Truth {
    /// OCL's `and`: `false` wins, then `invalid`, then `null`.
    #[inline]
    pub fn and(self, other: Truth) -> Truth {
        if self == Truth::False || other == Truth::False { Truth::False } else { self.max(other) }
    }

    /// OCL's `or`: `true` wins, then `invalid`, then `null`.
    #[inline]
    pub fn or(self, other: Truth) -> Truth {
        if self == Truth::True || other == Truth::True { Truth::True } else { self.max(other) }
    }

    /// OCL's `implies`.
    #[inline]
    pub fn implies(self, other: Truth) -> Truth {
        (!self).or(other)
    }

    /// OCL's `xor`.
    #[inline]
    pub fn xor(self, other: Truth) -> Truth {
        if self.max(other) > Truth::True { self.max(other) } else { Truth::from(self != other) }
    }

    /// The Boolean, if this is one.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self <= Truth::True).then_some(self == Truth::True)
    }
}

impl std::ops::Not for Truth {
    type Output = Truth;

    #[inline]
    fn not(self) -> Truth {
        self.as_bool().map_or(self, |value| Truth::from(!value))
    }
}

impl From<bool> for Truth {
    #[inline]
    fn from(value: bool) -> Truth {
        if value { Truth::True } else { Truth::False }
    }
}

/// `None` is `invalid`.
impl From<Option<bool>> for Truth {
    #[inline]
    fn from(value: Option<bool>) -> Truth {
        value.map_or(Truth::Invalid, Truth::from)
    }
}
