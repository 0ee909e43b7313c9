//! Attribute values as a reader expects to see them.

use crate::ecore::{FeatureId, Scalar};
use crate::model::{Datum, Model, ObjectId};
use crate::phrase::quoted;

/// Each value that `object` has for `attribute`: text between quotation marks, and a literal by its name.
pub fn values(model: &Model, object: ObjectId, attribute: FeatureId) -> Vec<String> {
    let metamodel = model.metamodel();
    let show = |value: Datum| match (model.resolve(value), metamodel[attribute].ty.data_type()) {
        (Scalar::Text(text), _) => quoted(text),
        (Scalar::Literal(literal), _) => metamodel[literal].name.clone(),
        (Scalar::Null, _) | (_, None) => "none".to_owned(),
        (value, Some(data_type)) => metamodel.print_value(data_type, value).into_owned(),
    };
    match metamodel[attribute].is_many() {
        true => model.values(object, attribute).iter().copied().map(show).collect(),
        false => Some(model.value(object, attribute)).filter(|value| !value.is_null()).map(show).into_iter().collect(),
    }
}
