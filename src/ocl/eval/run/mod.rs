//! Runs a plan. `None` stands for `invalid` throughout.
//!
//! A plan can be asked for a value, an object, a condition or its elements. Each way handles the plans that it can
//! answer without making a [`Value`], and falls back on [`Run::value`] for the rest.

mod atom;
mod condition;
mod cycles;
mod index;
mod iterate;
mod stream;

use std::cell::OnceCell;

use smallvec::SmallVec;

pub(super) use index::Indexes;

use super::Evaluator;
use super::plan::{Access, CacheKey, Compiled, Function, Plan, Slots};
use crate::model::{Datum, Model, ObjectId};
use crate::ocl::limits::{Budget, Limit, MAX_ELEMENTS};
use crate::ocl::{CollectionKind, Truth, Type, Value, library};

/// In a model of up to this many objects, a loop is quicker to run again than to look up.
const SMALL_MODEL: usize = if cfg!(test) { 2 } else { 200 };

/// A value on loan. An object is always `Item::Object`.
#[derive(Clone, Copy)]
pub(super) enum Item<'s, 'm> {
    Object(ObjectId),
    Other(&'s Value<'m>),
}

impl<'s, 'm> Item<'s, 'm> {
    #[inline]
    fn of(value: &'s Value<'m>) -> Item<'s, 'm> {
        value.as_object().map_or(Item::Other(value), Item::Object)
    }

    #[inline(always)]
    fn as_object(self) -> Option<ObjectId> {
        if let Item::Object(object) = self { Some(object) } else { None }
    }

    #[inline]
    fn to_value(self) -> Value<'m> {
        match self {
            Item::Object(object) => Value::Object(object),
            Item::Other(value) => value.clone(),
        }
    }

    #[inline(always)]
    fn equals(self, other: Item<'_, 'm>) -> bool {
        match (self, other) {
            (Item::Object(a), Item::Object(b)) => a == b,
            (Item::Other(a), Item::Other(b)) => a == b,
            _ => false,
        }
    }
}

/// The variables, as a list that runs through the machine's stack from the innermost one to `self`.
pub(super) struct Scope<'s, 'm> {
    binding: Binding<'s, 'm>,
    outer: Option<&'s Scope<'s, 'm>>,
}

#[derive(Clone, Copy)]
enum Binding<'s, 'm> {
    Given(Item<'s, 'm>),
    OnDemand(&'s OnceCell<Option<Value<'m>>>, &'s Plan),
}

impl<'s, 'm> Scope<'s, 'm> {
    #[inline]
    pub fn of(this: Item<'s, 'm>) -> Scope<'s, 'm> {
        Scope { binding: Binding::Given(this), outer: None }
    }

    #[inline]
    fn with(&'s self, item: Item<'s, 'm>) -> Scope<'s, 'm> {
        Scope { binding: Binding::Given(item), outer: Some(self) }
    }
}

/// An object or `null`.
type Target = Option<ObjectId>;

pub(super) struct Run<'r, 'm> {
    model: &'m Model,
    budget: &'r Budget,
    evaluator: &'r Evaluator<'m>,
    functions: &'r [Function],
}

impl<'r, 'm> Run<'r, 'm> {
    #[inline]
    pub fn new(evaluator: &'r Evaluator<'m>, compiled: &'r Compiled) -> Run<'r, 'm> {
        Run { model: evaluator.model, budget: &evaluator.budget, evaluator, functions: &compiled.functions }
    }

    pub fn value_with(&self, plan: &Plan, scope: &Scope<'_, 'm>, variables: &[Value<'m>]) -> Option<Value<'m>> {
        static INVALID: Plan = Plan::Invalid;
        match variables {
            [] => self.value(plan, scope),
            [Value::Invalid, rest @ ..] => self.declaring(&INVALID, scope, |scope| self.value_with(plan, scope, rest)),
            [first, rest @ ..] => self.value_with(plan, &scope.with(Item::of(first)), rest),
        }
    }

    #[inline]
    fn declaring<T>(&self, value: &Plan, scope: &Scope<'_, 'm>, body: impl FnOnce(&Scope<'_, 'm>) -> T) -> T {
        let cell = OnceCell::new();
        body(&Scope { binding: Binding::OnDemand(&cell, value), outer: Some(scope) })
    }

    #[inline(always)]
    fn variable<'s>(&self, index: u32, mut scope: &'s Scope<'s, 'm>) -> Option<Item<'s, 'm>> {
        for _ in 0..index {
            scope = scope.outer?;
        }
        match scope.binding {
            Binding::Given(item) => Some(item),
            Binding::OnDemand(cell, plan) => match cell.get() {
                Some(known) => known.as_ref().map(Item::of),
                None => self.demand(cell, plan, scope.outer?).map(Item::of),
            },
        }
    }

    #[inline(never)]
    fn demand<'s>(
        &self,
        cell: &'s OnceCell<Option<Value<'m>>>,
        plan: &Plan,
        scope: &Scope<'_, 'm>,
    ) -> Option<&'s Value<'m>> {
        cell.get_or_init(|| self.value(plan, scope)).as_ref()
    }

    /// Lends the value of a plan, which spares a copy of a constant or a variable.
    #[inline(always)]
    fn lend<T>(&self, plan: &Plan, scope: &Scope<'_, 'm>, user: impl FnOnce(Item<'_, 'm>) -> Option<T>) -> Option<T> {
        let item = match plan {
            Plan::Variable(index) => self.variable(*index, scope)?,
            Plan::Constant(value) => Item::Other(value),
            Plan::Link(access) => self.link(access, scope)?.map_or(Item::Other(&Value::Null), Item::Object),
            _ => return self.lend_computed(plan, scope, user),
        };
        user(item)
    }

    #[inline(never)]
    fn lend_computed<T>(
        &self,
        plan: &Plan,
        scope: &Scope<'_, 'm>,
        user: impl FnOnce(Item<'_, 'm>) -> Option<T>,
    ) -> Option<T> {
        user(Item::of(&self.value(plan, scope)?))
    }

    /// The object that a plan gives; anything else, `null` too, counts as invalid.
    #[inline(always)]
    fn object(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Option<ObjectId> {
        match plan {
            Plan::Variable(index) => self.variable(*index, scope)?.as_object(),
            _ => self.computed_object(plan, scope),
        }
    }

    #[inline(never)]
    fn computed_object(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Option<ObjectId> {
        match plan {
            Plan::Link(access) => self.link(access, scope)?,
            Plan::Cast(source, Type::Class(class)) => {
                self.object(source, scope).filter(|&object| self.model.is_kind_of(object, *class))
            }
            _ => self.value(plan, scope)?.as_object(),
        }
    }

    #[inline(always)]
    fn targets(&self, object: ObjectId, slots: &Slots) -> Option<&'m [ObjectId]> {
        Some(self.model.targets_at(object, slots.of(self.model, object)?))
    }

    #[inline(always)]
    fn links(&self, access: &Access, scope: &Scope<'_, 'm>) -> Option<&'m [ObjectId]> {
        self.targets(self.object(&access.source, scope)?, &access.slots)
    }

    #[inline(always)]
    fn link(&self, access: &Access, scope: &Scope<'_, 'm>) -> Option<Target> {
        Some(self.links(access, scope)?.first().copied())
    }

    #[inline(always)]
    fn datum(&self, access: &Access, scope: &Scope<'_, 'm>) -> Option<Datum> {
        let object = self.object(&access.source, scope)?;
        Some(self.model.value_at(object, access.slots.of(self.model, object)?))
    }

    #[inline]
    fn read(&self, datum: Datum) -> Option<Value<'m>> {
        valid(self.model.resolve(datum).into())
    }

    fn value(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        match plan {
            Plan::Constant(value) => Some(value.clone()),
            Plan::Variable(index) => self.variable(*index, scope).map(Item::to_value),
            Plan::Attribute(access) => self.read(self.datum(access, scope)?),
            Plan::Link(access) => self.link(access, scope).map(target),
            _ => self.computed_value(plan, scope),
        }
    }

    #[inline(never)]
    fn computed_value(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        match plan {
            Plan::Invalid => None,
            Plan::Constant(_) | Plan::Variable(_) | Plan::Attribute(_) | Plan::Link(_) => self.value(plan, scope),
            Plan::Attributes(access, kind, key) => self.attributes(access, *kind, *key, scope),
            Plan::Let(parts) => self.declaring(&parts[0], scope, |scope| self.value(&parts[1], scope)),
            Plan::If(parts) => self.value(self.branch(parts, scope)?, scope),
            Plan::Shared(key, plan) => self.kept(*key, None, || self.value(plan, scope)),
            Plan::SharedBy(_, parts) if self.model.id_limit() <= SMALL_MODEL => self.value(&parts[1], scope),
            Plan::SharedBy(key, parts) => {
                self.kept(*key, Some(self.object(&parts[0], scope)?), || self.value(&parts[1], scope))
            }
            Plan::Function(function, operands) => self.function(&self.functions[*function], operands, scope),
            Plan::Call(op, operands) => {
                let values = self.values(operands, scope)?;
                library::call(self.model, self.budget, *op, &values[0], &values[1..])
            }
            Plan::Arithmetic(op, sides) => self.budget.admit(library::arithmetic(
                *op,
                &self.value(&sides[0], scope)?,
                &self.value(&sides[1], scope)?,
            )?),
            Plan::Collection(kind, items) => self.collection(*kind, items, scope),
            Plan::Tuple(parts) => {
                let parts = parts.iter().map(|(name, part)| Some((name.clone(), self.value(part, scope)?)));
                self.budget.admit(Value::tuple(parts.collect::<Option<_>>()?))
            }
            Plan::Part(source, name) => match self.value(source, scope)? {
                Value::Tuple(tuple) => tuple.part(name).cloned(),
                _ => None,
            },
            Plan::Container(source, by) => {
                let container = self.model.container(self.object(source, scope)?);
                Some(target(
                    container.filter(|(_, feature)| by.is_none_or(|by| by == *feature)).map(|(object, _)| object),
                ))
            }
            Plan::Cast(source, ty) => {
                self.value(source, scope).filter(|value| library::is_instance(self.model, value, ty, false))
            }
            Plan::Size(source) => self.size(source, usize::MAX, scope).map(library::count),
            Plan::At(source, position) => self.at(source, position.as_deref(), scope),
            Plan::Count(parts) => self.count(parts, scope).map(library::count),
            Plan::IndexOf(parts) => self.index_of(parts, scope).map(library::count),
            Plan::Any(each) => self.any(each, scope),
            Plan::SortedBy(each) => self.sorted_by(each, scope),
            Plan::Closure(each) => self.closure(each, scope),
            Plan::Fold(each, initial) => self.fold(each, initial, scope),
            Plan::Distinct(kind, source) => self.distinct(*kind, source, scope),
            _ if plan.is_stream() => self.gather(plan, scope),
            _ => valid(self.truth(plan, scope).into()),
        }
    }

    fn attributes(
        &self,
        access: &Access,
        kind: CollectionKind,
        key: CacheKey,
        scope: &Scope<'_, 'm>,
    ) -> Option<Value<'m>> {
        let object = self.object(&access.source, scope)?;
        let stored = self.model.values_at(object, access.slots.of(self.model, object)?);
        let values = || stored.iter().map(|&datum| self.read(datum)).collect::<Option<Vec<_>>>();
        let collect = || Some(Value::collection(kind, values()?));
        if stored.len() > index::SHORT_LIST { self.kept(key, Some(object), collect) } else { collect() }
    }

    fn values(&self, plans: &[Plan], scope: &Scope<'_, 'm>) -> Option<SmallVec<[Value<'m>; 3]>> {
        let mut values = SmallVec::new();
        for plan in plans {
            values.push(self.value(plan, scope)?);
        }
        Some(values)
    }

    fn branch<'p>(&self, [condition, then, otherwise]: &'p [Plan; 3], scope: &Scope<'_, 'm>) -> Option<&'p Plan> {
        self.truth(condition, scope).as_bool().map(|holds| if holds { then } else { otherwise })
    }

    fn kept(&self, key: CacheKey, object: Target, compute: impl FnOnce() -> Option<Value<'m>>) -> Option<Value<'m>> {
        if let Some(known) = self.evaluator.results.borrow().get(&(key, object)) {
            return known.clone();
        }
        let value = compute();
        // The results for all objects together may be as large as one collection.
        let elements = self.evaluator.kept_elements.get() + value.as_ref().map_or(0, |value| value.bulk().count);
        if !self.budget.is_exceeded() && (object.is_none() || elements <= MAX_ELEMENTS) {
            self.evaluator.kept_elements.set(elements);
            self.evaluator.results.borrow_mut().insert((key, object), value.clone());
        }
        value
    }

    fn function(&self, function: &Function, operands: &[Plan], scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        let values = self.values(operands, scope)?;
        let (source, arguments) = values.split_first().filter(|(source, _)| !source.is_undefined())?;
        let (_, body) =
            function.bodies.iter().find(|(context, _)| library::is_instance(self.model, source, context, false))?;
        let call =
            || self.budget.call(function.weight, || self.value_with(body, &Scope::of(Item::of(source)), arguments));
        match (function.cache, source) {
            (Some(key), Value::Object(object)) => self.kept(key, Some(*object), call),
            _ => call(),
        }
    }

    fn collection(
        &self,
        kind: CollectionKind,
        items: &[(Plan, Option<Plan>)],
        scope: &Scope<'_, 'm>,
    ) -> Option<Value<'m>> {
        let mut values = Vec::new();
        for (first, last) in items {
            let first = self.value(first, scope)?;
            let Some(last) = last else {
                values.push(first);
                continue;
            };
            let (first, last) = (first.as_integer()?, self.value(last, scope)?.as_integer()?);
            self.budget
                .require(last.saturating_sub(first) < MAX_ELEMENTS as i64 - values.len() as i64, Limit::Elements)?;
            values.extend((first..=last).map(Value::Integer));
        }
        self.budget.admit(Value::collection(kind, values))
    }
}

#[inline]
fn valid(value: Value<'_>) -> Option<Value<'_>> {
    (!value.is_invalid()).then_some(value)
}

#[inline]
fn target<'m>(target: Target) -> Value<'m> {
    target.map_or(Value::Null, Value::Object)
}

/// The truth of a value that may be invalid.
#[inline]
fn truth_of(value: Option<Value<'_>>) -> Truth {
    value.map_or(Truth::Invalid, |value| value.truth())
}
