//! Plans as streams of elements.
//!
//! A consumer that has seen enough gets no more elements. But a collection with one invalid element is invalid as a
//! whole, so a stream still runs to its end unless it is known that nothing can fail.

use super::{Item, Run, Scope};
use crate::ecore::ClassId;
use crate::model::ObjectId;
use crate::ocl::eval::plan::{Access, Loop, Plan};
use crate::ocl::limits::{Limit, MAX_ELEMENTS};
use crate::ocl::{Collection, CollectionKind, Value};

/// What a consumer says after an element. It says `None` to make the whole stream invalid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    More,
    Enough,
}

impl Flow {
    #[inline]
    pub fn until(is_enough: bool) -> Option<Flow> {
        Some(if is_enough { Flow::Enough } else { Flow::More })
    }
}

pub(super) type Consumer<'c, 'm> = dyn FnMut(Item<'_, 'm>) -> Option<Flow> + 'c;

/// A collection that can be read in any order.
#[derive(Clone, Copy)]
pub(super) enum Whole<'s, 'm> {
    Stored(&'m [ObjectId]),
    Computed(&'s Collection<'m>),
}

impl<'m> Run<'_, 'm> {
    /// Hands the elements to `consumer`, and gives the kind of their collection.
    #[inline(always)]
    pub(super) fn each(
        &self,
        plan: &Plan,
        scope: &Scope<'_, 'm>,
        mut consumer: impl FnMut(Item<'_, 'm>) -> Option<Flow>,
    ) -> Option<CollectionKind> {
        match plan {
            Plan::Links(access, kind) => self.feed(objects(self.links(access, scope)?), &mut consumer).map(|_| *kind),
            _ => self.each_computed(plan, scope, &mut consumer),
        }
    }

    #[inline(always)]
    pub(super) fn feed<'s>(
        &self,
        items: impl Iterator<Item = Item<'s, 'm>>,
        mut consumer: impl FnMut(Item<'_, 'm>) -> Option<Flow>,
    ) -> Option<Flow>
    where
        'm: 's,
    {
        self.budget.spend(items.size_hint().0)?;
        for item in items {
            if consumer(item)? == Flow::Enough {
                return Some(Flow::Enough);
            }
        }
        Some(Flow::More)
    }

    #[inline(always)]
    pub(super) fn feed_whole(
        &self,
        items: Whole<'_, 'm>,
        consumer: impl FnMut(Item<'_, 'm>) -> Option<Flow>,
    ) -> Option<Flow> {
        match items {
            Whole::Stored(stored) => self.feed(objects(stored), consumer),
            Whole::Computed(items) => self.feed(items.iter().map(Item::of), consumer),
        }
    }

    fn each_computed(
        &self,
        plan: &Plan,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
    ) -> Option<CollectionKind> {
        match plan {
            Plan::Select(each, keep) => self.select(each, *keep, scope, consumer),
            Plan::Collect(each, flattens) => self.collect(each, *flattens, scope, consumer),
            Plan::Narrow(narrowing) => self.narrow(narrowing, scope, consumer),
            Plan::Follow { access, is_total } => self.follow(access, *is_total, scope, consumer),
            Plan::Reach(access) => self.reach(access, scope, consumer),
            Plan::Probe(probe) => self.probe(probe, scope, consumer),
            _ => self.each_other(plan, scope, consumer),
        }
    }

    #[inline(never)]
    fn each_other(
        &self,
        plan: &Plan,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
    ) -> Option<CollectionKind> {
        match plan {
            Plan::Extent(class) => {
                for &class in &self.model.metamodel().layout(*class).descendants {
                    if self.feed(objects(self.model.extent(class)), &mut *consumer)? == Flow::Enough {
                        break;
                    }
                }
                Some(CollectionKind::Set)
            }
            Plan::Single(source) => self.lend(source, scope, |item| {
                if !matches!(item, Item::Other(Value::Null)) {
                    consumer(item)?;
                }
                Some(CollectionKind::Set)
            }),
            Plan::SelectInstances(source, ty, exactly) => self.filter(source, scope, consumer, |item| {
                !matches!(item, Item::Other(Value::Null)) && self.is_instance(item, ty, *exactly)
            }),
            Plan::Except(sides, false) => {
                self.lend(&sides[1], scope, |other| self.filter(&sides[0], scope, consumer, |item| !item.equals(other)))
            }
            Plan::Except(sides, true) => self.whole(&sides[1], scope, |others| {
                self.filter(&sides[0], scope, consumer, |item| self.position_in(others, item).is_none())
            }),
            _ => self
                .computed(plan, scope, |items| self.feed(items.iter().map(Item::of), consumer).map(|_| items.kind())),
        }
    }

    fn filter(
        &self,
        source: &Plan,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
        keeps: impl Fn(Item<'_, 'm>) -> bool,
    ) -> Option<CollectionKind> {
        self.each(source, scope, |item| if keeps(item) { consumer(item) } else { Some(Flow::More) })
    }

    #[inline(never)]
    fn select(
        &self,
        each: &Loop,
        keep: bool,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
    ) -> Option<CollectionKind> {
        let mut flow = Flow::More;
        self.each(
            &each.source,
            scope,
            #[inline(always)]
            |item| {
                if self.test(each, item, scope).as_bool()? == keep && flow == Flow::More {
                    flow = consumer(item)?;
                }
                Flow::until(flow == Flow::Enough && each.is_total)
            },
        )
    }

    #[inline(never)]
    fn follow(
        &self,
        access: &Access,
        is_total: bool,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
    ) -> Option<CollectionKind> {
        let mut flow = Flow::More;
        let kind = self.each(&access.source, scope, |item| {
            let targets = self.targets(item.as_object()?, &access.slots)?;
            if flow == Flow::More {
                flow = self.feed(objects(targets), &mut *consumer)?;
            }
            Flow::until(flow == Flow::Enough && is_total)
        });
        kind.map(CollectionKind::collected)
    }

    #[inline(never)]
    fn collect(
        &self,
        each: &Loop,
        flattens: bool,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
    ) -> Option<CollectionKind> {
        let is_nested_stream = flattens && each.body.is_stream();
        let mut flow = Flow::More;
        let kind = self.each(&each.source, scope, |item| {
            let mut pass = |item: Item<'_, 'm>| {
                if flow == Flow::More {
                    flow = if flattens { self.flatten(item, consumer) } else { consumer(item) }?;
                }
                Some(flow)
            };
            if is_nested_stream {
                self.each(&each.body, &scope.with(item), pass)?;
            } else {
                self.lend(&each.body, &scope.with(item), &mut pass)?;
            }
            Flow::until(flow == Flow::Enough && each.is_total)
        });
        kind.map(CollectionKind::collected)
    }

    #[inline]
    fn flatten(&self, item: Item<'_, 'm>, consumer: &mut Consumer<'_, 'm>) -> Option<Flow> {
        match item {
            Item::Other(Value::Collection(items)) => {
                self.feed(items.iter().map(Item::of), |item| self.flatten(item, consumer))
            }
            _ => consumer(item),
        }
    }

    /// Makes a collection of a stream.
    pub(super) fn gather(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Option<Value<'m>> {
        let mut items = Vec::new();
        let kind = self.each(plan, scope, |item| {
            items.push(item.to_value());
            self.within_limit(items.len())
        })?;
        self.budget.admit(Value::listing(kind, items))
    }

    #[inline]
    pub(super) fn within_limit(&self, elements: usize) -> Option<Flow> {
        self.budget.require(elements <= MAX_ELEMENTS, Limit::Elements).map(|()| Flow::More)
    }

    #[inline(always)]
    fn computed<T>(
        &self,
        plan: &Plan,
        scope: &Scope<'_, 'm>,
        user: impl FnOnce(&Collection<'m>) -> Option<T>,
    ) -> Option<T> {
        self.lend(plan, scope, |item| if let Item::Other(Value::Collection(items)) = item { user(items) } else { None })
    }

    #[inline(always)]
    pub(super) fn whole<T>(
        &self,
        plan: &Plan,
        scope: &Scope<'_, 'm>,
        user: impl FnOnce(Whole<'_, 'm>) -> Option<T>,
    ) -> Option<T> {
        match plan {
            Plan::Links(access, _) => user(Whole::Stored(self.links(access, scope)?)),
            _ => self.computed(plan, scope, |items| user(Whole::Computed(items))),
        }
    }

    /// The number of elements, or at least `enough` if there are more.
    #[inline(always)]
    pub(super) fn size(&self, plan: &Plan, enough: usize, scope: &Scope<'_, 'm>) -> Option<usize> {
        match plan {
            Plan::Links(access, _) => self.links(access, scope).map(<[_]>::len),
            _ => self.computed_size(plan, enough, scope),
        }
    }

    #[inline(never)]
    fn computed_size(&self, plan: &Plan, enough: usize, scope: &Scope<'_, 'm>) -> Option<usize> {
        let mut size = 0;
        match plan {
            Plan::Extent(class) => Some(self.extent_size(*class)),
            _ if !plan.is_stream() => self.computed(plan, scope, |items| Some(items.len())),
            _ => {
                let count = &mut |_: Item<'_, 'm>| {
                    size += 1;
                    Flow::until(size >= enough)
                };
                self.each_computed(plan, scope, count).map(|_| size)
            }
        }
    }

    pub(super) fn extent_size(&self, class: ClassId) -> usize {
        self.model.metamodel().layout(class).descendants.iter().map(|&class| self.model.extent(class).len()).sum()
    }

    /// Where `wanted` first occurs, from 0.
    #[inline(always)]
    pub(super) fn position(&self, plan: &Plan, wanted: Item<'_, 'm>, scope: &Scope<'_, 'm>) -> Option<Option<usize>> {
        if matches!(plan, Plan::Links(..)) || !plan.is_stream() {
            return self.whole(plan, scope, |items| Some(self.position_in(items, wanted)));
        }
        self.position_in_stream(plan, wanted, scope)
    }

    #[inline(never)]
    fn position_in_stream(&self, plan: &Plan, wanted: Item<'_, 'm>, scope: &Scope<'_, 'm>) -> Option<Option<usize>> {
        let (mut passed, mut is_found) = (0, false);
        self.each_computed(plan, scope, &mut |item| {
            is_found = item.equals(wanted);
            passed += usize::from(!is_found);
            Flow::until(is_found)
        })?;
        Some(is_found.then_some(passed))
    }

    #[inline(always)]
    pub(super) fn position_in(&self, items: Whole<'_, 'm>, wanted: Item<'_, 'm>) -> Option<usize> {
        match (items, wanted) {
            (Whole::Stored(objects), Item::Object(object)) => self.evaluator.indexes.position(objects, object),
            (Whole::Stored(_), Item::Other(_)) => None,
            (Whole::Computed(items), Item::Object(object)) => items.position_of(object),
            (Whole::Computed(items), Item::Other(value)) => items.position(value),
        }
    }
}

#[inline]
pub(super) fn objects<'s, 'm: 's>(objects: &[ObjectId]) -> impl Iterator<Item = Item<'s, 'm>> {
    objects.iter().map(|&object| Item::Object(object))
}
