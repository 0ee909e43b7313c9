//! The operations on collections that need a whole one. The evaluator streams the others.

use super::{count, number, span};
use crate::ocl::limits::{Budget, Limit, MAX_ELEMENTS};
use crate::ocl::{BinaryOp, Collection, CollectionKind, Name, Op, Value};

pub fn call<'m>(budget: &Budget, op: Op, items: &Collection<'m>, arguments: &[Value<'m>]) -> Option<Value<'m>> {
    let kind = items.kind();
    let all = || items.iter().cloned();
    Some(match (op, arguments) {
        (Op::Size, _) => count(items.len()),
        (Op::IsEmpty | Op::NotEmpty, _) => Value::Boolean(items.is_empty() == (op == Op::IsEmpty)),
        (Op::Includes | Op::Excludes, [item]) => Value::Boolean(items.includes(item) == (op == Op::Includes)),
        (Op::Count, [item]) => count(items.iter().filter(|&other| other == item).count()),
        (Op::Sum, [zero]) => {
            items.iter().try_fold(zero.clone(), |sum, item| number::arithmetic(BinaryOp::Add, &sum, item))?
        }
        (Op::Max | Op::Min, _) => {
            let (first, rest) = items.split_first().filter(|(first, _)| !first.is_undefined())?;
            rest.iter().try_fold(first.clone(), |best, item| number::extreme(op == Op::Max, &best, item))?
        }
        (Op::AsSet, _) => convert(items, CollectionKind::Set),
        (Op::AsOrderedSet, _) => convert(items, CollectionKind::OrderedSet),
        (Op::AsBag, _) => convert(items, CollectionKind::Bag),
        (Op::AsSequence, _) => convert(items, CollectionKind::Sequence),
        (Op::Flatten, _) => Value::collection(kind, flatten(items)),
        (Op::Including, [item]) => {
            let is_new = !kind.is_unique() || !items.includes(item);
            Value::listing(kind, all().chain(is_new.then(|| item.clone())).collect())
        }
        (Op::Excluding, [item]) => Value::listing(kind, all().filter(|other| other != item).collect()),
        (Op::First, _) => items.first()?.clone(),
        (Op::Last, _) => items.last()?.clone(),
        (Op::At, [position]) => items[span(position, position, items.len())?.start].clone(),
        (Op::IndexOf, [item]) => count(items.position(item)? + 1),
        (Op::Append, [item]) => insert(items, item, Some)?,
        (Op::Prepend, [item]) => insert(items, item, |_| Some(0))?,
        (Op::InsertAt, [position, item]) => insert(items, item, |len| Some(span(position, position, len + 1)?.start))?,
        (Op::Reverse, _) => Value::listing(kind, all().rev().collect()),
        (Op::SubSequence | Op::SubOrderedSet, [lower, upper]) => {
            Value::listing(kind, items[span(lower, upper, items.len())?].to_vec())
        }
        (_, [Value::Collection(others)]) => combine(budget, op, items, others)?,
        _ => return None,
    })
}

fn combine<'m>(budget: &Budget, op: Op, items: &Collection<'m>, others: &Collection<'m>) -> Option<Value<'m>> {
    let (kind, combined) = (items.kind(), op.combine(items.kind(), others.kind()));
    let both = || items.iter().chain(others.iter()).cloned();
    Some(match op {
        Op::IncludesAll => Value::Boolean(others.iter().all(|item| items.includes(item))),
        Op::ExcludesAll => Value::Boolean(!others.iter().any(|item| items.includes(item))),
        Op::ExcludingAll => without(items, others),
        Op::IncludingAll => Value::collection(kind, both()),
        Op::AppendAll => {
            let kept = items.iter().filter(|item| !kind.is_unique() || !others.includes(item));
            Value::collection(kind, kept.chain(others.iter()).cloned())
        }
        Op::PrependAll => Value::collection(kind, others.iter().chain(items.iter()).cloned()),
        Op::Union => Value::collection(combined, both()),
        Op::Intersection if combined.is_unique() => {
            Value::collection(combined, items.iter().filter(|item| others.includes(item)).cloned())
        }
        Op::Intersection => {
            #[allow(clippy::mutable_key_type, reason = "the table inside a collection plays no part in its hash")]
            let mut left = others.counts();
            let mut take = |item| left.get_mut(item).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
            Value::listing(combined, items.iter().filter(|&item| take(item)).cloned().collect())
        }
        Op::SymmetricDifference => {
            Value::collection(CollectionKind::Set, both().filter(|item| items.includes(item) != others.includes(item)))
        }
        Op::Product => {
            budget.require(items.len().saturating_mul(others.len()) <= MAX_ELEMENTS / 2, Limit::Elements)?;
            let [first, second] = ["first", "second"].map(Name::from);
            let pair = |a: &Value<'m>, b: &Value<'m>| {
                Value::tuple(vec![(first.clone(), a.clone()), (second.clone(), b.clone())])
            };
            Value::collection(CollectionKind::Set, items.iter().flat_map(|a| others.iter().map(move |b| pair(a, b))))
        }
        _ => return None,
    })
}

pub fn without<'m>(items: &Collection<'m>, others: &Collection<'m>) -> Value<'m> {
    Value::listing(items.kind(), items.iter().filter(|item| !others.includes(item)).cloned().collect())
}

fn convert<'m>(items: &Collection<'m>, kind: CollectionKind) -> Value<'m> {
    if items.kind().is_unique() {
        Value::listing(kind, items.to_vec())
    } else {
        Value::collection(kind, items.iter().cloned())
    }
}

fn flatten<'m>(items: &[Value<'m>]) -> Vec<Value<'m>> {
    let (mut flat, mut pending) = (Vec::new(), items.iter().rev().collect::<Vec<_>>());
    while let Some(item) = pending.pop() {
        match item {
            Value::Collection(inner) => pending.extend(inner.iter().rev()),
            _ => flat.push(item.clone()),
        }
    }
    flat
}

/// In an ordered set, an item that is there already moves. `position` is given the number of the others.
fn insert<'m>(
    items: &Collection<'m>,
    item: &Value<'m>,
    position: impl Fn(usize) -> Option<usize>,
) -> Option<Value<'m>> {
    let mut result: Vec<_> =
        items.iter().filter(|&other| !items.kind().is_unique() || other != item).cloned().collect();
    result.insert(position(result.len())?, item.clone());
    Some(Value::listing(items.kind(), result))
}
