//! Unbounded integers and decimal reals, kept in an `i64` or an `f64` wherever that loses nothing.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::Value;

/// Every integer below this is an `f64`.
const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The most digits that a number may have, before or after its point.
pub const MAX_DIGITS: u64 = 100_000;

pub fn from_big<'m>(value: BigInt) -> Value<'m> {
    value.to_i64().map_or_else(|| Value::BigInteger(value.into()), Value::Integer)
}

pub fn from_decimal<'m>(value: BigDecimal) -> Value<'m> {
    let value = value.normalized();
    let nearest = (value.digits() <= 17).then(|| value.to_scientific_notation().parse::<f64>().ok()).flatten();
    match nearest.map(Value::Real) {
        Some(real) if to_decimal(&real).as_ref() == Some(&value) => real,
        _ => Value::Decimal(value.into()),
    }
}

pub fn to_big(value: &Value<'_>) -> Option<BigInt> {
    match value {
        Value::Integer(value) => Some((*value).into()),
        Value::BigInteger(value) => Some((**value).clone()),
        _ => None,
    }
}

pub fn to_decimal(value: &Value<'_>) -> Option<BigDecimal> {
    match value {
        Value::Real(value) => BigDecimal::from_str(&format!("{value:e}")).ok(),
        Value::Decimal(value) => Some((**value).clone()),
        _ => to_big(value).map(BigDecimal::from),
    }
}

/// The `f64` whose shortest decimal is this very number.
#[inline]
pub fn to_float(value: &Value<'_>) -> Option<f64> {
    match *value {
        Value::Real(value) => Some(value),
        Value::Integer(value) => Some(value as f64).filter(|value| value.abs() < EXACT),
        _ => None,
    }
}

/// Digits with an optional sign.
pub fn parse_integer<'m>(text: &str) -> Option<Value<'m>> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_plain = digits.len() as u64 <= MAX_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().map(Value::Integer).or_else(|| is_plain.then(|| text.parse().ok().map(from_big))?)
}

/// A decimal with an optional sign and exponent.
pub fn parse_real<'m>(text: &str) -> Option<Value<'m>> {
    parse_decimal(text).map(from_decimal)
}

/// The same, with its scale.
pub fn parse_decimal(text: &str) -> Option<BigDecimal> {
    let is_plain = text.len() as u64 <= MAX_DIGITS && !text.contains('_');
    let value = is_plain.then(|| BigDecimal::from_str(text).ok())??;
    (value.fractional_digit_count().unsigned_abs() <= MAX_DIGITS).then_some(value)
}

pub fn is_number(value: &Value<'_>) -> bool {
    matches!(value, Value::Integer(_) | Value::Real(_) | Value::BigInteger(_) | Value::Decimal(_))
}

/// The order of two numbers, `*` included.
pub fn compare(a: &Value<'_>, b: &Value<'_>) -> Option<Ordering> {
    match (a, b, to_float(a), to_float(b)) {
        (_, _, Some(a), Some(b)) => a.partial_cmp(&b),
        (Value::Unlimited, Value::Unlimited, ..) => Some(Ordering::Equal),
        (Value::Unlimited, ..) => is_number(b).then_some(Ordering::Greater),
        (_, Value::Unlimited, ..) => is_number(a).then_some(Ordering::Less),
        _ if is_number(a) && is_number(b) => Some(to_decimal(a)?.cmp(&to_decimal(b)?)),
        _ => None,
    }
}

/// Hashes a number that is no `Value::Integer` as an equal one of any form is hashed.
pub fn hash<H: Hasher>(value: &Value<'_>, state: &mut H) {
    match *value {
        Value::Real(value) if value.fract() != 0.0 => value.to_bits().hash(state),
        Value::Real(value) if value.abs() < EXACT => (value as i64).hash(state),
        _ => {
            let decimal = to_decimal(value).unwrap_or_default().normalized();
            match decimal.is_integer().then(|| decimal.to_i64()).flatten() {
                Some(integer) => integer.hash(state),
                None => match from_decimal(decimal.clone()) {
                    Value::Real(real) => real.to_bits().hash(state),
                    _ => decimal.into_bigint_and_exponent().hash(state),
                },
            }
        }
    }
}
