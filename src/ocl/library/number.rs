//! Arithmetic. Each operation tries machine numbers first, and falls back on unbounded ones.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode};
use num_traits::{Signed, Zero};

use crate::ocl::value::number::{from_big, from_decimal, is_number, to_big, to_decimal, to_float};
use crate::ocl::{BinaryOp, Op, Value};

/// The least number of decimal places of a quotient, as in Eclipse's Pivot engine.
const QUOTIENT_SCALE: i64 = 32;

/// Reals with up to six decimal places are computed as integers, in millionths.
const MILLION: i128 = 1_000_000;

/// A decimal of up to 15 digits is the shortest form of its nearest `f64`.
const SHORT_DECIMAL: f64 = 1e15;

#[inline]
pub fn arithmetic<'m>(op: BinaryOp, left: &Value<'_>, right: &Value<'_>) -> Option<Value<'m>> {
    quickly(op, left, right).or_else(|| exactly(op, left, right))
}

#[inline]
fn quickly<'m>(op: BinaryOp, left: &Value<'_>, right: &Value<'_>) -> Option<Value<'m>> {
    match (op, left, right) {
        (BinaryOp::Add, Value::Integer(a), Value::Integer(b)) => a.checked_add(*b).map(Value::Integer),
        (BinaryOp::Subtract, Value::Integer(a), Value::Integer(b)) => a.checked_sub(*b).map(Value::Integer),
        (BinaryOp::Multiply, Value::Integer(a), Value::Integer(b)) => a.checked_mul(*b).map(Value::Integer),
        _ => in_millionths(op, millionths(left)?, millionths(right)?),
    }
}

fn millionths(value: &Value<'_>) -> Option<i128> {
    let real = to_float(value)?;
    let scaled = (real * MILLION as f64).round();
    (scaled.abs() < SHORT_DECIMAL && scaled / MILLION as f64 == real).then_some(i128::from(scaled as i64))
}

fn in_millionths<'m>(op: BinaryOp, a: i128, b: i128) -> Option<Value<'m>> {
    let whole = |dividend: i128, divisor: i128| (dividend.checked_rem(divisor)? == 0).then(|| dividend / divisor);
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => whole(a * b, MILLION)?,
        _ => whole(a * MILLION, b)?,
    };
    let result = i64::try_from(result).ok()? as f64;
    (result.abs() < SHORT_DECIMAL).then(|| Value::Real(result / MILLION as f64))
}

fn exactly<'m>(op: BinaryOp, left: &Value<'_>, right: &Value<'_>) -> Option<Value<'m>> {
    let (a, b) = (to_decimal(left)?, to_decimal(right)?);
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        _ => return divide(a, b).map(from_decimal),
    };
    Some(if is_integer(left) && is_integer(right) { truncated(result) } else { from_decimal(result) })
}

/// Rounds half to even.
fn divide(dividend: BigDecimal, divisor: BigDecimal) -> Option<BigDecimal> {
    if divisor.is_zero() {
        return None;
    }
    let scale = (dividend.fractional_digit_count() - divisor.fractional_digit_count().max(0)).max(QUOTIENT_SCALE);
    let (divisor, divisor_scale) =
        divisor.with_scale(divisor.fractional_digit_count().max(0)).into_bigint_and_exponent();
    let (dividend, _) = dividend.with_scale(scale + divisor_scale).into_bigint_and_exponent();
    let (quotient, twice_the_rest) = (&dividend / &divisor, (&dividend % &divisor).abs() * 2_u8);
    let rounds_away = twice_the_rest > divisor.abs() || (twice_the_rest == divisor.abs() && quotient.bit(0));
    let step = if rounds_away { dividend.signum() * divisor.signum() } else { BigInt::zero() };
    Some(BigDecimal::new(quotient + step, scale))
}

fn is_integer(value: &Value<'_>) -> bool {
    matches!(value, Value::Integer(_) | Value::BigInteger(_))
}

fn truncated<'m>(value: BigDecimal) -> Value<'m> {
    from_big(value.with_scale(0).into_bigint_and_exponent().0)
}

pub fn call<'m>(op: Op, source: &Value<'m>, argument: Option<&Value<'m>>) -> Option<Value<'m>> {
    let zero = Value::Integer(0);
    match (op, argument) {
        (Op::Abs | Op::Negate, _) if op == Op::Negate || source.compare(&zero)?.is_lt() => match source {
            Value::Real(real) => Some(Value::Real(0.0 - real)),
            _ => arithmetic(BinaryOp::Subtract, &zero, source),
        },
        (Op::Abs, _) => Some(source.clone()),
        (Op::Floor, _) => floor(source),
        (Op::Round, _) if is_integer(source) => Some(source.clone()),
        (Op::Round, _) => floor(&arithmetic(BinaryOp::Add, source, &Value::Real(0.5))?),
        (Op::Div | Op::Mod, Some(divisor)) => divide_whole(op, source, divisor),
        (Op::Larger | Op::Smaller, Some(other)) => extreme(op == Op::Larger, source, other),
        (Op::ToUnlimitedNatural, _) => source.compare(&zero)?.is_ge().then(|| source.clone()),
        (Op::NaturalToInteger, _) => is_integer(source).then(|| source.clone()),
        _ => None,
    }
}

fn floor<'m>(value: &Value<'_>) -> Option<Value<'m>> {
    match to_float(value) {
        Some(real) if real.abs() < SHORT_DECIMAL => Some(Value::Integer(real.floor() as i64)),
        _ => Some(truncated(to_decimal(value)?.with_scale_round(0, RoundingMode::Floor))),
    }
}

/// `div` and `mod` truncate toward zero.
fn divide_whole<'m>(op: Op, dividend: &Value<'_>, divisor: &Value<'_>) -> Option<Value<'m>> {
    if let (Value::Integer(a), Value::Integer(b @ 1..)) = (dividend, divisor) {
        return Some(Value::Integer(if op == Op::Div { a / b } else { a % b }));
    }
    let (a, b) = (to_big(dividend)?, to_big(divisor).filter(|divisor| !divisor.is_zero())?);
    Some(from_big(if op == Op::Div { a / b } else { a % b }))
}

/// The larger or the smaller of two numbers, which is a real if either is.
pub fn extreme<'m>(larger: bool, a: &Value<'m>, b: &Value<'m>) -> Option<Value<'m>> {
    let order = crate::ocl::value::number::compare(a, b)?;
    let (chosen, other) = if order.is_ge() == larger { (a, b) } else { (b, a) };
    if is_integer(chosen) && is_number(other) && !is_integer(other) {
        return arithmetic(BinaryOp::Add, chosen, &Value::Real(0.0));
    }
    Some(chosen.clone())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn number() -> impl Strategy<Value = Value<'static>> {
        prop_oneof![
            (-50..50_i64).prop_map(Value::Integer),
            any::<i64>().prop_map(Value::Integer),
            (any::<i32>(), 0..9).prop_map(|(digits, scale)| Value::Real(f64::from(digits) / 10_f64.powi(scale))),
            (-999..999, 0..4).prop_map(|(digits, scale)| Value::Real(f64::from(digits) / 10_f64.powi(scale))),
            (-1e18..1e18).prop_map(Value::Real),
        ]
    }

    proptest! {
        #![proptest_config(crate::ocl::tests::seeded(2000))]

        #[test]
        fn machine_numbers_give_what_unbounded_ones_give(a in number(), b in number()) {
            for op in [BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply, BinaryOp::Divide] {
                let (quick, exact) = (arithmetic(op, &a, &b), exactly(op, &a, &b));
                prop_assert_eq!(quick.as_ref().map(is_integer), exact.as_ref().map(is_integer));
                prop_assert_eq!(quick.as_ref().and_then(to_decimal), exact.as_ref().and_then(to_decimal));
            }
            prop_assert_eq!(a.compare(&b), to_decimal(&a).partial_cmp(&to_decimal(&b)));
        }
    }
}
