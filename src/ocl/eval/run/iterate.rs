//! The consumers of streams that give a value.

use smallvec::SmallVec;

use super::atom::Seen;
use super::stream::{Consumer, Flow, Whole, objects};
use super::{Item, Run, Scope};
use crate::model::ObjectId;
use crate::ocl::eval::plan::{Access, Loop, Plan};
use crate::ocl::value::Distinct;
use crate::ocl::{CollectionKind, Value, library};

impl<'m> Run<'_, 'm> {
    pub(super) fn at(&self, source: &Plan, position: Option<&Plan>, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        let index = |len: usize| match position {
            Some(position) => usize::try_from(self.value(position, scope)?.as_integer()?).ok()?.checked_sub(1),
            None => len.checked_sub(1),
        };
        self.whole(source, scope, |items| match items {
            Whole::Stored(objects) => objects.get(index(objects.len())?).copied().map(Value::Object),
            Whole::Computed(items) => items.get(index(items.len())?).cloned(),
        })
    }

    pub(super) fn count(&self, [source, item]: &[Plan; 2], scope: &Scope<'_, 'm>) -> Option<usize> {
        self.lend(item, scope, |wanted| {
            let mut count = 0;
            self.each(source, scope, |item| {
                count += usize::from(item.equals(wanted));
                Some(Flow::More)
            })?;
            Some(count)
        })
    }

    pub(super) fn index_of(&self, [source, item]: &[Plan; 2], scope: &Scope<'_, 'm>) -> Option<usize> {
        self.lend(item, scope, |item| Some(self.position(source, item, scope)?? + 1))
    }

    pub(super) fn any(&self, each: &Loop, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        let mut found = None;
        self.each(&each.source, scope, |item| {
            found = self.test(each, item, scope).as_bool()?.then(|| item.to_value());
            Flow::until(found.is_some())
        })?;
        found
    }

    pub(super) fn distinct(&self, kind: CollectionKind, source: &Plan, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        let mut distinct = Distinct::default();
        self.each(source, scope, |item| {
            distinct.insert(item.to_value());
            self.within_limit(distinct.len())
        })?;
        self.budget.admit(distinct.into_value(kind))
    }

    pub(super) fn sorted_by(&self, each: &Loop, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        let mut keyed = Vec::new();
        let kind = self.each(&each.source, scope, |item| {
            keyed.push((self.value(&each.body, &scope.with(item))?, item.to_value()));
            self.within_limit(keyed.len())
        })?;
        self.budget.admit(Value::listing(CollectionKind::new(true, kind.is_unique()), library::sort_by_key(keyed)?))
    }

    /// Depth first, each element before those that it leads to.
    pub(super) fn closure(&self, each: &Loop, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        let (mut reached, mut pending) = (Distinct::default(), Vec::new());
        let kind = self.stack(&each.source, scope, &mut pending)?;
        while let Some(value) = pending.pop() {
            if !reached.insert(value.clone()) {
                continue;
            }
            self.within_limit(reached.len())?;
            let scope = scope.with(Item::of(&value));
            if each.body.is_stream() {
                self.stack(&each.body, &scope, &mut pending)?;
                continue;
            }
            self.budget.spend(0)?;
            match self.value(&each.body, &scope)? {
                Value::Null => {}
                Value::Collection(next) => pending.extend(next.iter().rev().cloned()),
                next => pending.push(next),
            }
        }
        self.budget.admit(reached.into_value(CollectionKind::new(kind.is_ordered(), true)))
    }

    /// As [`closure`](Run::closure), along one reference.
    #[inline(never)]
    pub(super) fn reach(
        &self,
        access: &Access,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
    ) -> Option<CollectionKind> {
        let (mut reached, mut pending) = (Seen::new(), SmallVec::<[ObjectId; 16]>::new());
        let kind = self.each(&access.source, scope, |item| {
            let mut next = Some(item.as_object()?);
            while let Some(object) = next {
                if reached.insert(object) {
                    for &target in self.targets(object, &access.slots)?.iter().rev() {
                        pending.push(target);
                    }
                }
                next = pending.pop();
            }
            Some(Flow::More)
        })?;
        self.feed(objects(&reached.list), consumer).map(|_| CollectionKind::new(kind.is_ordered(), true))
    }

    /// Pushes the elements so that the first is on top.
    fn stack(&self, source: &Plan, scope: &Scope<'_, 'm>, stack: &mut Vec<Value<'m>>) -> Option<CollectionKind> {
        let below = stack.len();
        let kind = self.each(source, scope, |item| {
            stack.push(item.to_value());
            self.within_limit(stack.len())
        });
        stack[below..].reverse();
        kind
    }

    pub(super) fn fold(&self, each: &Loop, initial: &Plan, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        let mut accumulator = self.value(initial, scope)?;
        self.each(&each.source, scope, |item| {
            accumulator = self.value(&each.body, &scope.with(item).with(Item::of(&accumulator)))?;
            Some(Flow::More)
        })?;
        Some(accumulator)
    }
}
