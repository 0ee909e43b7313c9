//! Indexes on the long collections that are searched again and again.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::cycles::Components;
use super::stream::{Consumer, Flow};
use super::{Item, Run, Scope};
use crate::model::ObjectId;
use crate::ocl::eval::plan::{CacheKey, Narrowing, Plan};
use crate::ocl::{Collection, CollectionKind, Value};

/// Up to this length, running a loop's body on every element is quicker than an index.
const SHORT_LOOP: usize = if cfg!(test) { 2 } else { 24 };

/// Up to this length, scanning a list of objects is quicker than a table.
pub(super) const SHORT_LIST: usize = if cfg!(test) { 2 } else { 128 };

/// How many scans are made before an index is thought worth its cost.
const SCANS_BEFORE_INDEX: u32 = 2;

/// An index that is built once it has been missed often enough.
struct Deferred<T> {
    scans: u32,
    built: Option<Rc<T>>,
}

impl<T> Default for Deferred<T> {
    fn default() -> Self {
        Deferred { scans: 0, built: None }
    }
}

impl<T> Deferred<T> {
    fn is_due(&mut self) -> bool {
        self.scans = self.scans.saturating_add(1);
        self.scans > SCANS_BEFORE_INDEX
    }
}

/// A loop's index on one collection.
#[derive(Default)]
struct Entry<'m> {
    /// A computed collection is known by its address, so it is kept alive. Only the latest has an index.
    computed: Option<Arc<Collection<'m>>>,
    index: Deferred<Index<'m>>,
}

#[derive(Default)]
pub(in crate::ocl::eval) struct Indexes<'m> {
    /// By the address of a stored list, which the model's borrow keeps fixed.
    positions: RefCell<FxHashMap<usize, Deferred<FxHashMap<ObjectId, u32>>>>,
    loops: RefCell<FxHashMap<(CacheKey, usize), Entry<'m>>>,
    /// For the closures that have turned out to be long.
    pub(super) components: RefCell<FxHashMap<CacheKey, Components>>,
}

impl Indexes<'_> {
    /// Where `wanted` first occurs in a stored list.
    #[inline]
    pub(super) fn position(&self, objects: &[ObjectId], wanted: ObjectId) -> Option<usize> {
        match (objects.len() > SHORT_LIST).then(|| self.positions_in(objects)).flatten() {
            Some(positions) => positions.get(&wanted).map(|&position| position as usize),
            None => objects.iter().position(|&object| object == wanted),
        }
    }

    #[inline(never)]
    fn positions_in(&self, objects: &[ObjectId]) -> Option<Rc<FxHashMap<ObjectId, u32>>> {
        let mut all = self.positions.borrow_mut();
        let table = all.entry(objects.as_ptr().addr()).or_default();
        let build =
            || Rc::new(objects.iter().enumerate().rev().map(|(position, &object)| (object, position as u32)).collect());
        table.is_due().then(|| table.built.get_or_insert_with(build).clone())
    }
}

/// The elements of a collection by the hash of their key. The loop's body still tests each, so a collision is harmless.
struct Index<'m> {
    kind: CollectionKind,
    items: Vec<Value<'m>>,
    /// Sorted hashes, each with the position of an item.
    keyed: Vec<(u64, u32)>,
    /// Where each hash starts in `keyed`.
    starts: FxHashMap<u64, u32>,
    /// The items whose key is invalid, which every search must visit.
    unkeyed: Vec<u32>,
}

impl Index<'_> {
    /// The positions of the items that may have this key, ascending.
    fn candidates(&self, hash: u64) -> impl Iterator<Item = u32> {
        let from = self.starts.get(&hash).map_or(self.keyed.len(), |&start| start as usize);
        let mut keyed =
            self.keyed[from..].iter().take_while(move |entry| entry.0 == hash).map(|entry| entry.1).peekable();
        let mut unkeyed = self.unkeyed.iter().copied().peekable();
        std::iter::from_fn(move || {
            let next_keyed = keyed.peek().copied().unwrap_or(u32::MAX);
            unkeyed.next_if(|&position| position < next_keyed).or_else(|| keyed.next())
        })
    }
}

impl<'m> Run<'_, 'm> {
    #[inline(never)]
    pub(super) fn narrow(
        &self,
        narrowing: &Narrowing,
        scope: &Scope<'_, 'm>,
        consumer: &mut Consumer<'_, 'm>,
    ) -> Option<CollectionKind> {
        let Some(index) = (self.model.id_limit() > SHORT_LOOP).then(|| self.index(narrowing, scope)).flatten() else {
            return self.each(&narrowing.source, scope, consumer);
        };
        if self.any_decides(&narrowing.guards, scope) {
            return Some(index.kind);
        }
        match self.hash(narrowing.keys.iter().map(|(_, wanted)| wanted), scope) {
            Some(hash) => self.feed(index.candidates(hash).map(|at| Item::of(&index.items[at as usize])), consumer),
            None => self.feed(index.items.iter().map(Item::of), consumer),
        }?;
        Some(index.kind)
    }

    fn any_decides(&self, conditions: &[(Plan, bool)], scope: &Scope<'_, 'm>) -> bool {
        conditions.iter().any(|(condition, value)| self.truth(condition, scope).as_bool() == Some(*value))
    }

    fn hash<'p>(&self, keys: impl Iterator<Item = &'p Plan>, scope: &Scope<'_, 'm>) -> Option<u64> {
        let mut hasher = FxHasher::default();
        for key in keys {
            self.value(key, scope)?.hash(&mut hasher);
        }
        Some(hasher.finish())
    }

    /// The index for the source's present value, if that is long and has been searched before.
    fn index(&self, narrowing: &Narrowing, scope: &Scope<'_, 'm>) -> Option<Rc<Index<'m>>> {
        let (len, address, computed) = match &narrowing.source {
            Plan::Links(access, _) => {
                self.links(access, scope).map(|links| (links.len(), links.as_ptr().addr(), None))?
            }
            Plan::Extent(class) => (self.extent_size(*class), 0, None),
            source if source.is_stream() => return None,
            source => match self.value(source, scope)? {
                Value::Collection(items) => (items.len(), 0, Some(items)),
                _ => return None,
            },
        };
        if len <= SHORT_LOOP {
            return None;
        }
        let (loops, key) = (&self.evaluator.indexes.loops, (narrowing.cache, address));
        {
            let mut loops = loops.borrow_mut();
            let entry = loops.entry(key).or_default();
            if entry.computed.as_ref().map(Arc::as_ptr) != computed.as_ref().map(Arc::as_ptr) {
                *entry = Entry { computed: computed.clone(), index: Deferred::default() };
            }
            if !entry.index.is_due() || entry.index.built.is_some() {
                return entry.index.built.clone();
            }
        }
        let built = self.build(narrowing, scope).filter(|_| !self.budget.is_exceeded()).map(Rc::new)?;
        let index = Deferred { scans: SCANS_BEFORE_INDEX, built: Some(built.clone()) };
        loops.borrow_mut().insert(key, Entry { computed, index });
        Some(built)
    }

    fn build(&self, narrowing: &Narrowing, scope: &Scope<'_, 'm>) -> Option<Index<'m>> {
        let (mut items, mut keyed, mut unkeyed) = (Vec::new(), Vec::new(), Vec::new());
        let kind = self.each(&narrowing.source, scope, |item| {
            let scope = scope.with(item);
            if !self.any_decides(&narrowing.filters, &scope) {
                let (position, before) = (items.len() as u32, keyed.len());
                if self.hashes(narrowing, &scope, &mut |hash| keyed.push((hash, position))).is_none() {
                    keyed.truncate(before);
                    unkeyed.push(position);
                }
                items.push(item.to_value());
            }
            Some(Flow::More)
        })?;
        keyed.sort_unstable();
        keyed.dedup();
        let starts = keyed.iter().enumerate().rev().map(|(start, entry)| (entry.0, start as u32)).collect();
        Some(Index { kind, items, keyed, starts, unkeyed })
    }

    /// Reports each hash under which the innermost variable is filed.
    fn hashes(&self, narrowing: &Narrowing, scope: &Scope<'_, 'm>, report: &mut dyn FnMut(u64)) -> Option<()> {
        if !narrowing.is_spread {
            return self.hash(narrowing.keys.iter().map(|(key, _)| key), scope).map(report);
        }
        let each_key = |key: Item<'_, 'm>| {
            report(FxBuildHasher.hash_one(key.to_value()));
            Some(Flow::More)
        };
        self.each(&narrowing.keys[0].0, scope, each_key).map(drop)
    }
}
