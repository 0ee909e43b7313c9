//! Collections and tuples.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Value;
use crate::model::ObjectId;
use crate::ocl::{CollectionKind, Name};

/// Up to this length, a scan is quicker than a hash table.
const SHORT: usize = 16;

/// How many scans cost as much as building a table.
const SCANS_BEFORE_TABLE: u32 = 4;

/// How many values a value holds at all levels, and how deeply they nest.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::ocl) struct Bulk {
    pub count: usize,
    pub depth: usize,
}

impl Bulk {
    fn of<'a, 'm: 'a>(values: impl Iterator<Item = &'a Value<'m>>) -> Bulk {
        values.map(Value::bulk).fold(Bulk { count: 0, depth: 1 }, |all, one| Bulk {
            count: all.count.saturating_add(one.count.max(1)),
            depth: all.depth.max(one.depth + 1),
        })
    }
}

impl Value<'_> {
    #[inline]
    pub(in crate::ocl) fn bulk(&self) -> Bulk {
        match self {
            Value::Collection(collection) => collection.bulk,
            Value::Tuple(tuple) => tuple.bulk,
            _ => Bulk::default(),
        }
    }
}

/// A collection. It dereferences to its elements, none of which is `invalid`.
#[derive(Debug)]
pub struct Collection<'m> {
    kind: CollectionKind,
    items: Vec<Value<'m>>,
    bulk: Bulk,
    scans: AtomicU32,
    /// The first position of each distinct element.
    positions: OnceLock<HashTable<u32>>,
}

impl<'m> Collection<'m> {
    pub(super) fn new(kind: CollectionKind, items: Vec<Value<'m>>) -> Collection<'m> {
        Collection { kind, bulk: Bulk::of(items.iter()), items, scans: AtomicU32::new(0), positions: OnceLock::new() }
    }

    /// Which of the four kinds it is.
    pub fn kind(&self) -> CollectionKind {
        self.kind
    }

    /// Where `value` first occurs. A collection that is searched often builds a table.
    pub fn position(&self, value: &Value<'m>) -> Option<usize> {
        let scans =
            || self.positions.get().is_none() && self.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_TABLE;
        if self.items.len() <= SHORT || scans() {
            return scan(&self.items, value);
        }
        find(self.positions.get_or_init(|| table_of(&self.items)), &self.items, value)
    }

    /// As [`position`](Collection::position), for an object.
    #[inline]
    pub(in crate::ocl) fn position_of(&self, object: ObjectId) -> Option<usize> {
        if self.items.len() <= SHORT {
            scan_objects(&self.items, object)
        } else {
            self.position(&Value::Object(object))
        }
    }

    /// Whether `value` is an element.
    pub fn includes(&self, value: &Value<'m>) -> bool {
        self.position(value).is_some()
    }

    /// How often each element occurs.
    #[allow(clippy::mutable_key_type, reason = "the table inside a collection plays no part in its hash")]
    pub(in crate::ocl) fn counts(&self) -> FxHashMap<&Value<'m>, usize> {
        let mut counts = FxHashMap::default();
        for item in &self.items {
            *counts.entry(item).or_default() += 1;
        }
        counts
    }
}

impl<'m> Deref for Collection<'m> {
    type Target = [Value<'m>];

    #[inline]
    fn deref(&self) -> &[Value<'m>] {
        &self.items
    }
}

impl PartialEq for Collection<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.len() == other.len()
            && match self.kind {
                CollectionKind::Set => self.iter().all(|item| other.includes(item)),
                CollectionKind::Bag => self.counts() == other.counts(),
                _ => self.items == other.items,
            }
    }
}

impl Hash for Collection<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.kind.is_ordered() {
            return self.items.hash(state);
        }
        // Mixed before they are added, since the hash of an integer is linear in it.
        let mixed = self.iter().map(hash).map(|hash| hash.wrapping_mul(hash.rotate_left(32) | 1));
        mixed.fold(0, u64::wrapping_add).hash(state);
    }
}

/// A tuple. None of its parts is `invalid`.
#[derive(Debug)]
pub struct Tuple<'m> {
    parts: Vec<(Name, Value<'m>)>,
    bulk: Bulk,
}

impl<'m> Tuple<'m> {
    pub(super) fn new(mut parts: Vec<(Name, Value<'m>)>) -> Tuple<'m> {
        parts.sort_by(|a, b| a.0.cmp(&b.0));
        Tuple { bulk: Bulk::of(parts.iter().map(|part| &part.1)), parts }
    }

    /// The parts, sorted by name.
    pub fn parts(&self) -> &[(Name, Value<'m>)] {
        &self.parts
    }

    /// The part with this name.
    pub fn part(&self, name: &str) -> Option<&Value<'m>> {
        self.parts.iter().find(|part| &*part.0 == name).map(|part| &part.1)
    }
}

/// Distinct values, in the order of their first arrival.
#[derive(Default)]
pub(in crate::ocl) struct Distinct<'m> {
    items: Vec<Value<'m>>,
    /// Empty while the list is short.
    positions: HashTable<u32>,
}

impl<'m> Distinct<'m> {
    /// Adds `value`, and says whether it was new.
    pub fn insert(&mut self, value: Value<'m>) -> bool {
        let is_new = if self.items.len() <= SHORT {
            scan(&self.items, &value).is_none()
        } else {
            if self.positions.is_empty() {
                self.positions = table_of(&self.items);
            }
            enter(&mut self.positions, &self.items, &value, self.items.len())
        };
        if is_new {
            if self.items.is_empty() {
                self.items.reserve(SHORT);
            }
            self.items.push(value);
        }
        is_new
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn into_value(self, kind: CollectionKind) -> Value<'m> {
        let mut collection = Collection::new(kind, self.items);
        if !self.positions.is_empty() {
            collection.positions = self.positions.into();
        }
        Value::Collection(collection.into())
    }
}

impl<'m> FromIterator<Value<'m>> for Distinct<'m> {
    fn from_iter<I: IntoIterator<Item = Value<'m>>>(values: I) -> Self {
        let mut distinct = Distinct::default();
        for value in values {
            distinct.insert(value);
        }
        distinct
    }
}

#[inline]
fn scan<'m>(items: &[Value<'m>], value: &Value<'m>) -> Option<usize> {
    match value {
        Value::Object(object) => scan_objects(items, *object),
        _ => items.iter().position(|item| item == value),
    }
}

#[inline]
fn scan_objects(items: &[Value<'_>], object: ObjectId) -> Option<usize> {
    items.iter().position(|item| item.as_object() == Some(object))
}

#[inline]
fn hash(value: &Value<'_>) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn find<'m>(table: &HashTable<u32>, items: &[Value<'m>], value: &Value<'m>) -> Option<usize> {
    table.find(hash(value), |&at| items[at as usize] == *value).map(|&at| at as usize)
}

/// Records that `value` is at `position`, unless an equal one is recorded.
fn enter<'m>(table: &mut HashTable<u32>, items: &[Value<'m>], value: &Value<'m>, position: usize) -> bool {
    let before = table.len();
    let entry = table.entry(hash(value), |&at| items[at as usize] == *value, |&at| hash(&items[at as usize]));
    entry.or_insert(position as u32);
    table.len() > before
}

fn table_of(items: &[Value<'_>]) -> HashTable<u32> {
    let mut table = HashTable::with_capacity(items.len());
    for (position, item) in items.iter().enumerate() {
        enter(&mut table, items, item, position);
    }
    table
}
