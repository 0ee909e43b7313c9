//! Values as JSON.

use serde_json::{Value as Json, json};

use super::Value;
use crate::ecore::Metamodel;
use crate::model::ObjectId;

impl Value<'_> {
    /// The value as JSON, with each object named by `name`. What JSON lacks is an object whose one key is the kind.
    pub fn to_json(&self, metamodel: &Metamodel, name: &dyn Fn(ObjectId) -> String) -> Json {
        let text = || self.display(metamodel, name);
        let number = || text().parse().map_or(Json::Null, Json::Number);
        match self {
            Value::Null => Json::Null,
            Value::Boolean(value) => json!(value),
            Value::Integer(_) | Value::BigInteger(_) => number(),
            Value::String(text) => json!(**text),
            Value::Invalid => json!({ "invalid": true }),
            Value::Unlimited => json!({ "unlimited": true }),
            Value::Real(_) | Value::Decimal(_) => json!({ "real": number() }),
            Value::Date(_) => json!({ "date": text() }),
            Value::Enum(_) => json!({ "enum": text() }),
            Value::Object(_) => json!({ "object": text() }),
            Value::Type(_) => json!({ "type": text() }),
            Value::Collection(items) => {
                let kind = heck::AsLowerCamelCase(items.kind().name()).to_string();
                json!({ kind: items.iter().map(|item| item.to_json(metamodel, name)).collect::<Json>() })
            }
            Value::Tuple(tuple) => {
                let parts = tuple.parts().iter().map(|(key, part)| (key.to_string(), part.to_json(metamodel, name)));
                json!({ "tuple": parts.collect::<Json>() })
            }
        }
    }
}
