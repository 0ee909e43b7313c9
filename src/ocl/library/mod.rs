//! What the operations of the standard library compute. `None` stands for `invalid`, and no operand is invalid.

mod collection;
mod number;
mod pattern;
mod string;

use std::cmp::Ordering;

use super::limits::Budget;
use super::value::date_type;
use super::{BinaryOp, CollectionKind, Op, Type, Value};
use crate::ecore::Primitive;
use crate::model::{Model, ObjectId};
pub(super) use pattern::is_valid_pattern;

/// `left op right` for a comparison.
#[inline]
pub(super) fn compare<'m>(op: BinaryOp, left: &Value<'m>, right: &Value<'m>) -> Option<bool> {
    match op {
        BinaryOp::Equal => Some(left == right),
        BinaryOp::NotEqual => Some(left != right),
        _ => Some(op.accepts(left.compare(right)?)),
    }
}

/// `left op right` for `+`, `-`, `*` and `/`.
pub(super) fn arithmetic<'m>(op: BinaryOp, left: &Value<'m>, right: &Value<'m>) -> Option<Value<'m>> {
    match (op, left, right) {
        (BinaryOp::Add, Value::String(a), Value::String(b)) => Some(Value::string([&**a, &**b].concat())),
        (BinaryOp::Subtract, Value::Collection(a), Value::Collection(b)) => Some(collection::without(a, b)),
        _ => number::arithmetic(op, left, right),
    }
}

/// `source.op(arguments)`.
pub(super) fn call<'m>(
    model: &'m Model,
    budget: &Budget,
    op: Op,
    source: &Value<'m>,
    arguments: &[Value<'m>],
) -> Option<Value<'m>> {
    let metamodel = model.metamodel();
    let result = match (op, source, arguments) {
        (Op::OclAsSet, Value::Null, _) => Value::listing(CollectionKind::Set, Vec::new()),
        (Op::OclAsSet, ..) => Value::listing(CollectionKind::Set, vec![source.clone()]),
        (Op::OclType, ..) => Value::Type(type_of(model, source)),
        (Op::ToString, Value::String(_), _) => source.clone(),
        (Op::ToString, Value::Decimal(real), _) => Value::string(real.to_plain_string()),
        (Op::ToString, ..) => {
            Value::string(source.display(metamodel, &|object| metamodel[model.class_of(object)].name.clone()))
        }
        (Op::CompareTo, Value::String(a), [Value::String(b)]) => Value::Integer(string::difference(a, b)),
        (Op::CompareTo, _, [other]) => Value::Integer(source.compare(other)? as i64),
        (Op::TypeName, Value::Type(ty), _) => Value::string(ty.name(metamodel)),
        (Op::ConformsTo, Value::Type(ty), [Value::Type(other)]) => Value::Boolean(ty.conforms_to(other, metamodel)),
        (Op::Instances, Value::Type(ty), _) => instances(model, ty)?,
        (_, Value::Collection(items), _) => collection::call(budget, op, items, arguments)?,
        (_, Value::String(text), _) => string::call(budget, op, text, arguments)?,
        (_, Value::Object(object), _) => reflect(model, op, *object)?,
        _ => number::call(op, source, arguments.first())?,
    };
    budget.admit(result)
}

/// The most specific type of a value.
fn type_of(model: &Model, value: &Value<'_>) -> Type {
    let metamodel = model.metamodel();
    match value {
        Value::Date(_) => date_type(metamodel).map_or(Type::Any, Type::Data),
        Value::Object(object) => Type::Class(model.class_of(*object)),
        Value::Collection(items) => {
            let element = items.iter().fold(Type::Void, |all, item| all.common(&type_of(model, item), metamodel));
            Type::collection(items.kind(), element)
        }
        Value::Tuple(tuple) => {
            Type::tuple(tuple.parts().iter().map(|(name, part)| (name.clone(), type_of(model, part))).collect())
        }
        _ => value.literal_type(metamodel).unwrap_or(Type::Any),
    }
}

/// `value.oclIsTypeOf(ty)` if `exactly`, and otherwise `value.oclIsKindOf(ty)`.
pub(super) fn is_instance(model: &Model, value: &Value<'_>, ty: &Type, exactly: bool) -> bool {
    match (value, ty) {
        (Value::Object(object), Type::Class(class)) if !exactly => model.is_kind_of(*object, *class),
        // A model keeps the values of these types as dates or as text, without their data type.
        (Value::Date(_) | Value::String(_), Type::Data(data_type)) => {
            matches!(value, Value::Date(_)) == (model.metamodel()[*data_type].primitive == Primitive::Date)
        }
        _ if exactly => type_of(model, value) == *ty,
        _ => type_of(model, value).conforms_to(ty, model.metamodel()),
    }
}

/// `ty.allInstances()`, for the types that have finitely many.
pub(super) fn instances<'m>(model: &Model, ty: &Type) -> Option<Value<'m>> {
    let items = match ty {
        Type::Class(class) => model.instances(*class).map(Value::Object).collect(),
        Type::Element => {
            model.metamodel().classes().flat_map(|class| model.extent(class)).copied().map(Value::Object).collect()
        }
        Type::Enum(data_type) => model.metamodel()[*data_type].literals.iter().copied().map(Value::Enum).collect(),
        Type::Boolean => vec![Value::Boolean(false), Value::Boolean(true)],
        Type::Void => vec![Value::Null],
        _ => return None,
    };
    Some(Value::listing(CollectionKind::Set, items))
}

/// The operations that every object has, whatever its class.
fn reflect<'m>(model: &Model, op: Op, object: ObjectId) -> Option<Value<'m>> {
    let metamodel = model.metamodel();
    let (kind, objects): (_, Vec<_>) = match op {
        Op::OclContents => (CollectionKind::Set, model.contents(object).collect()),
        Op::EContents => (CollectionKind::OrderedSet, model.contents(object).collect()),
        Op::EAllContents => (CollectionKind::OrderedSet, all_contents(model, object)),
        Op::ECrossReferences => {
            let references = metamodel.layout(model.class_of(object)).references.iter();
            let across =
                references.filter(|&&feature| !metamodel[feature].containment && !metamodel.is_container(feature));
            (CollectionKind::Sequence, across.flat_map(|&feature| model.targets(object, feature)).copied().collect())
        }
        _ => return None,
    };
    Some(Value::listing(kind, objects.into_iter().map(Value::Object).collect()))
}

/// Depth first, as EMF lists them.
fn all_contents(model: &Model, root: ObjectId) -> Vec<ObjectId> {
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(object) = pending.pop() {
        found.extend((object != root).then_some(object));
        let first = pending.len();
        pending.extend(model.contents(object));
        pending[first..].reverse();
    }
    found
}

/// Sorts items by their keys, which must all be numbers, strings, dates or Booleans. Ties keep their order.
pub(super) fn sort_by_key<'m>(mut keyed: Vec<(Value<'m>, Value<'m>)>) -> Option<Vec<Value<'m>>> {
    let order = |a: &Value<'m>, b: &Value<'m>| match (a, b) {
        (Value::Boolean(a), Value::Boolean(b)) => Some(a.cmp(b)),
        _ => a.compare(b),
    };
    keyed.iter().try_for_each(|(key, _)| order(key, &keyed[0].0).map(drop))?;
    keyed.sort_by(|a, b| order(&a.0, &b.0).unwrap_or(Ordering::Equal));
    Some(keyed.into_iter().map(|(_, item)| item).collect())
}

/// The positions from 0 that OCL's `lower..upper`, from 1 and inclusive, picks out of `len`.
fn span(lower: &Value<'_>, upper: &Value<'_>, len: usize) -> Option<std::ops::Range<usize>> {
    let [lower, upper] = [lower, upper].map(|bound| usize::try_from(bound.as_integer()?).ok());
    let (lower, upper) = (lower?, upper?);
    (1 <= lower && lower <= upper && upper <= len).then(|| lower - 1..upper)
}

pub(super) fn count<'m>(count: usize) -> Value<'m> {
    Value::Integer(count as i64)
}
