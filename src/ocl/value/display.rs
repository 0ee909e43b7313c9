//! Values as text.

use super::Value;
use crate::ecore::{DataTypeId, Metamodel, Primitive, Scalar};
use crate::model::ObjectId;
use crate::ocl::{escape_name, quote};

impl Value<'_> {
    /// The value in OCL's notation, with each object named by `name`.
    pub fn display(&self, metamodel: &Metamodel, name: &dyn Fn(ObjectId) -> String) -> String {
        match self {
            Value::Invalid => "invalid".into(),
            Value::Null => "null".into(),
            Value::Boolean(value) => value.to_string(),
            Value::Integer(value) => value.to_string(),
            Value::BigInteger(value) => value.to_string(),
            Value::Real(value) => with_point(value.to_string()),
            Value::Decimal(value) => with_point(value.to_plain_string()),
            Value::Unlimited => "*".into(),
            Value::Date(milliseconds) => match date_type(metamodel) {
                Some(date) => metamodel.print_value(date, Scalar::Date(*milliseconds)).into(),
                None => milliseconds.to_string(),
            },
            Value::Enum(literal) => {
                format!("{}::{}", metamodel[metamodel[*literal].owner].name, metamodel[*literal].name)
            }
            Value::Object(object) => name(*object),
            Value::String(text) => quote(text),
            Value::Collection(items) => {
                let shown: Vec<_> = items.iter().map(|item| item.display(metamodel, name)).collect();
                format!("{}{{{}}}", items.kind().name(), shown.join(", "))
            }
            Value::Tuple(tuple) => {
                let parts = tuple.parts().iter();
                let shown: Vec<_> = parts
                    .map(|(key, part)| format!("{} = {}", escape_name(key), part.display(metamodel, name)))
                    .collect();
                format!("Tuple{{{}}}", shown.join(", "))
            }
            Value::Type(ty) => ty.name(metamodel),
        }
    }
}

/// `EDate`. A value does not know which type of date it has.
pub(in crate::ocl) fn date_type(metamodel: &Metamodel) -> Option<DataTypeId> {
    metamodel.data_types().find(|&data_type| metamodel[data_type].primitive == Primitive::Date)
}

fn with_point(digits: String) -> String {
    if digits.contains('.') { digits } else { digits + ".0" }
}
