//! Whether a `closure` holds one object, without making the closure.
//!
//! A test for cycles asks this of every object, which along one long chain would take quadratic time. The strongly
//! connected components of the steps answer it for all objects in one pass.

use rustc_hash::FxHashMap;

use super::stream::{Consumer, Flow};
use super::{Item, Run, Scope};
use crate::model::ObjectId;
use crate::ocl::eval::plan::{Loop, Plan, Probe};
use crate::ocl::{CollectionKind, Value};

/// Closures are made in full until one is longer than this.
const SHORT_CLOSURE: usize = if cfg!(test) { 1 } else { 64 };

/// The components of the objects that have been reached so far. Each has a greater number than those it leads to.
#[derive(Default)]
pub(super) struct Components {
    marks: FxHashMap<ObjectId, Mark>,
    count: u32,
}

#[derive(Clone, Copy)]
enum Mark {
    /// Its place among the objects whose component is not complete.
    Open(u32),
    Component(u32),
}

enum Task {
    Enter(ObjectId),
    Leave(u32),
}

impl Components {
    /// The component of `start`, by Gabow's path-based search. If `steps` fails, they are of no more use.
    fn explore(
        &mut self,
        start: ObjectId,
        steps: impl Fn(ObjectId, &mut dyn FnMut(ObjectId)) -> Option<()>,
    ) -> Option<u32> {
        let (mut tasks, mut open, mut bounds) = (vec![Task::Enter(start)], Vec::new(), Vec::new());
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(object) => match self.marks.get(&object) {
                    Some(Mark::Component(_)) => {}
                    Some(&Mark::Open(place)) => while bounds.pop_if(|bound| *bound > place).is_some() {},
                    None => {
                        let place = open.len() as u32;
                        self.marks.insert(object, Mark::Open(place));
                        open.push(object);
                        bounds.push(place);
                        tasks.push(Task::Leave(place));
                        steps(object, &mut |next| tasks.push(Task::Enter(next)))?;
                    }
                },
                Task::Leave(place) if bounds.last() == Some(&place) => {
                    bounds.pop();
                    self.marks.extend(open.drain(place as usize..).map(|member| (member, Mark::Component(self.count))));
                    self.count += 1;
                }
                Task::Leave(_) => {}
            }
        }
        self.of(start)
    }

    fn of(&self, object: ObjectId) -> Option<u32> {
        if let Mark::Component(number) = self.marks.get(&object)? { Some(*number) } else { None }
    }
}

impl<'m> Run<'_, 'm> {
    /// The elements of a closure that are equal to the wanted item.
    #[inline(never)]
    pub(super) fn probe(
        &self,
        probe: &Probe,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
    ) -> Option<CollectionKind> {
        let Some(wanted) = self.object(&probe.wanted, scope) else { return self.each(&probe.whole, scope, consumer) };
        let (kind, is_found) =
            self.by_components(probe, wanted, scope).or_else(|| self.by_closure(probe, wanted, scope))?;
        if is_found {
            consumer(Item::Object(wanted))?;
        }
        Some(kind)
    }

    fn by_closure(&self, probe: &Probe, wanted: ObjectId, scope: &Scope<'_, 'm>) -> Option<(CollectionKind, bool)> {
        let (mut size, mut is_found) = (0, false);
        let kind = self.each(&probe.whole, scope, |item| {
            (size, is_found) = (size + 1, is_found || item.as_object() == Some(wanted));
            Some(Flow::More)
        })?;
        if size > SHORT_CLOSURE {
            self.evaluator.indexes.components.borrow_mut().entry(probe.cache).or_default();
        }
        Some((kind, is_found))
    }

    /// `None` if the components are not in use, or cannot tell.
    fn by_components(&self, probe: &Probe, wanted: ObjectId, scope: &Scope<'_, 'm>) -> Option<(CollectionKind, bool)> {
        let (all, Loop { source, body, .. }) = (&self.evaluator.indexes.components, &probe.steps);
        let (mut components, mut starts) = (all.borrow_mut().remove(&probe.cache)?, Vec::new());
        let kind = self.each(source, scope, |item| {
            let steps = |object, report: &mut dyn FnMut(_)| self.steps(body, &scope.with(Item::Object(object)), report);
            starts.push(components.explore(item.as_object()?, steps)?);
            Some(Flow::More)
        })?;
        self.budget.spend(0)?;
        let goal = components.of(wanted);
        all.borrow_mut().insert(probe.cache, components);
        let is_found = goal.is_some_and(|goal| starts.contains(&goal));
        let is_out_of_reach = goal.is_none_or(|goal| starts.iter().all(|&start| start < goal));
        (is_found || is_out_of_reach).then_some((CollectionKind::new(kind.is_ordered(), true), is_found))
    }

    /// Reports where the body of a closure leads, unless that is to something other than objects.
    fn steps(&self, body: &Plan, scope: &Scope<'_, 'm>, report: &mut dyn FnMut(ObjectId)) -> Option<()> {
        let mut pass = |item: Item<'_, 'm>| item.as_object().map(&mut *report).map(|()| Flow::More);
        if body.is_stream() {
            return self.each(body, scope, pass).map(drop);
        }
        self.budget.spend(0)?;
        match self.value(body, scope)? {
            Value::Null => Some(()),
            Value::Collection(next) => self.feed(next.iter().map(Item::of), pass).map(drop),
            next => pass(Item::of(&next)).map(drop),
        }
    }
}
