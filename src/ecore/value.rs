//! Values of data types from text and back, as EMF's factories convert them.

use std::borrow::Cow;
use std::fmt::LowerExp;
use std::str::FromStr;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

use super::{DataType, DataTypeId, Metamodel, Primitive, Scalar, Spelling, date};

/// The longest number that is read. Converting one takes time that grows faster than its length.
const MAX_DIGITS: usize = 10_000;

type Parsed<'t> = Option<Scalar<Cow<'t, str>>>;

impl DataType {
    /// A nameless data type that behaves as the Java class `java_type`.
    pub fn of_java(java_type: &str) -> DataType {
        let primitive = match java_type.strip_prefix("java.lang.").unwrap_or(java_type) {
            "boolean" | "Boolean" => Primitive::Boolean,
            "byte" | "Byte" => Primitive::Byte,
            "short" | "Short" => Primitive::Short,
            "int" | "Integer" => Primitive::Int,
            "long" | "Long" => Primitive::Long,
            "char" | "Character" => Primitive::Char,
            "float" | "Float" => Primitive::Float,
            "double" | "Double" => Primitive::Double,
            "String" => Primitive::String,
            "java.math.BigInteger" => Primitive::BigInteger,
            "java.math.BigDecimal" => Primitive::BigDecimal,
            "java.util.Date" => Primitive::Date,
            "byte[]" => Primitive::ByteArray,
            _ => Primitive::Opaque,
        };
        DataType { primitive, java_type: java_type.to_owned(), ..DataType::default() }
    }
}

impl Metamodel {
    /// The value that `text` stands for in a file, unless it is no value of `data_type`.
    #[inline]
    pub fn parse_value<'t>(&self, data_type: DataTypeId, text: &'t str) -> Parsed<'t> {
        let is_space = |c: char| c.is_ascii_whitespace();
        let tidied = match self[data_type].spelling {
            Spelling::Schema if text.contains(is_space) => text.split_ascii_whitespace().collect::<Vec<_>>().join(" "),
            Spelling::OneLine => text.replace(is_space, " "),
            _ => return self.parse_exactly(data_type, text),
        };
        Some(self.parse_exactly(data_type, &tidied)?.map(|text| text.to_string().into()))
    }

    fn parse_exactly<'t>(&self, id: DataTypeId, text: &'t str) -> Parsed<'t> {
        let data_type = &self[id];
        let schema = data_type.spelling == Spelling::Schema;
        Some(match data_type.primitive {
            Primitive::Opaque if data_type.spelling == Spelling::Serialized => {
                Scalar::Text(hexadecimal(text).filter(|bytes| bytes.starts_with("ACED"))?.into())
            }
            Primitive::String | Primitive::Opaque => Scalar::Text(text.into()),
            Primitive::Boolean => Scalar::Bool(boolean(text, schema)?),
            Primitive::Byte => Scalar::Int(text.parse::<i8>().ok()?.into()),
            Primitive::Short => Scalar::Int(text.parse::<i16>().ok()?.into()),
            Primitive::Int => Scalar::Int(text.parse::<i32>().ok()?.into()),
            Primitive::Long => Scalar::Int(text.parse().ok()?),
            Primitive::BigInteger => match text.parse() {
                Ok(small) => Scalar::Int(small),
                Err(_) => Scalar::BigInt(big::<BigInt>(text)?.to_string().into()),
            },
            Primitive::Char => {
                Scalar::Int(text.parse::<i32>().map(|code| code as u16).ok().or(text.encode_utf16().next())?.into())
            }
            Primitive::Float => Scalar::Real(real::<f32>(text, schema)?.into()),
            Primitive::Double => Scalar::Real(real(text, schema)?),
            Primitive::BigDecimal => Scalar::Decimal(java_decimal(&big(text)?).into()),
            Primitive::Date => Scalar::Date(date::parse(text)?.0),
            Primitive::ByteArray => Scalar::Text(hexadecimal(text)?.into()),
            Primitive::Enum => Scalar::Literal(self.literal_spelt(id, text)?),
        })
    }

    /// The text of a value of `data_type` in a file; empty for null.
    pub fn print_value<'t>(&'t self, data_type: DataTypeId, value: Scalar<&'t str>) -> Cow<'t, str> {
        let data_type = &self[data_type];
        let schema = data_type.spelling == Spelling::Schema;
        match value {
            Scalar::Null => "".into(),
            Scalar::Bool(value) => if value { "true" } else { "false" }.into(),
            Scalar::Int(value) => value.to_string().into(),
            Scalar::Real(value) if schema && value.is_infinite() => if value < 0.0 { "-INF" } else { "INF" }.into(),
            Scalar::Real(value) if data_type.primitive == Primitive::Float => java_real(value as f32).into(),
            Scalar::Real(value) => java_double(value).into(),
            Scalar::Decimal(text) if schema => plain_decimal(text).map_or(text.into(), Cow::Owned),
            Scalar::BigInt(text) | Scalar::Decimal(text) | Scalar::Text(text) => text.into(),
            Scalar::Date(millis) => date::print(millis).into(),
            Scalar::Literal(literal) => self[literal].text.as_str().into(),
        }
    }

    /// The value of an attribute that was never set, given its `defaultValueLiteral`.
    pub fn default_value(&self, data_type: DataTypeId, literal: Option<&str>) -> Scalar {
        if let Some(literal) = literal {
            return self.parse_value(data_type, literal).unwrap_or_default().map(|text| Arc::from(&**text));
        }
        match self[data_type].java_type.as_str() {
            "boolean" => Scalar::Bool(false),
            "byte" | "short" | "int" | "long" | "char" => Scalar::Int(0),
            "float" | "double" => Scalar::Real(0.0),
            _ => self[data_type].literals.first().map_or(Scalar::Null, |&first| Scalar::Literal(first)),
        }
    }
}

fn boolean(text: &str, schema: bool) -> Option<bool> {
    let spells = |word: &str, digit: &str| text.eq_ignore_ascii_case(word) || schema && text == digit;
    spells("true", "1").then_some(true).or_else(|| spells("false", "0").then_some(false))
}

/// Whether `text` has only what a decimal number may have. Rust's parsers also take `inf`, `nan` and `_`.
fn is_numeral(text: &str) -> bool {
    text.len() <= MAX_DIGITS && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'))
}

fn real<T: FromStr>(text: &str, schema: bool) -> Option<T> {
    let text = text.trim_ascii();
    let word = text.trim_start_matches(['+', '-']);
    if matches!(word, "NaN" | "Infinity") || schema && word == "INF" {
        return text.parse().ok();
    }
    Some(text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text)).filter(|text| is_numeral(text))?.parse().ok()
}

fn big<T: FromStr>(text: &str) -> Option<T> {
    let exponent = text.split_once(['e', 'E']).map_or(Some(0), |(_, exponent)| exponent.parse::<i32>().ok())?;
    (is_numeral(text) && exponent.unsigned_abs() as usize <= MAX_DIGITS).then(|| text.parse().ok())?
}

/// In upper case. EMF reads a lone last digit as a byte of its own.
fn hexadecimal(text: &str) -> Option<String> {
    let mut digits = text.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| text.to_ascii_uppercase())?;
    if digits.len() % 2 == 1 {
        digits.insert(digits.len() - 1, '0');
    }
    Some(digits)
}

/// A `double` as Java prints it: `3.0`, `0.001`, `1.0E7`, `Infinity`.
pub fn java_double(value: f64) -> String {
    java_real(value)
}

fn java_real<T: Copy + Into<f64> + LowerExp + ToString>(value: T) -> String {
    let with_point = |digits: &str| if digits.contains('.') { digits.to_owned() } else { format!("{digits}.0") };
    let scientific = format!("{value:e}");
    match scientific.split_once('e') {
        None => scientific.replace("inf", "Infinity"),
        Some((_, "-3" | "-2" | "-1" | "0" | "1" | "2" | "3" | "4" | "5" | "6")) => with_point(&value.to_string()),
        Some((digits, exponent)) => format!("{}E{exponent}", with_point(digits)),
    }
}

/// As `java.math.BigDecimal` prints: plain, unless the scale is negative or the number is below a millionth.
fn java_decimal(value: &BigDecimal) -> String {
    let (unscaled, scale) = value.as_bigint_and_exponent();
    let signed = unscaled.to_string();
    let (sign, digits) = signed.split_at(signed.starts_with('-').into());
    let exponent = digits.len() as i64 - 1 - scale;
    if scale >= 0 && exponent >= -6 {
        let padded = format!("{digits:0>width$}", width = scale as usize + 1);
        let (whole, fraction) = padded.split_at(padded.len() - scale as usize);
        return format!("{sign}{whole}{}{fraction}", if scale == 0 { "" } else { "." });
    }
    let (first, others) = digits.split_at(1);
    format!("{sign}{first}{}{others}E{exponent:+}", if others.is_empty() { "" } else { "." })
}

fn plain_decimal(text: &str) -> Option<String> {
    text.contains('E').then(|| Some(text.parse::<BigDecimal>().ok()?.to_plain_string()))?
}
