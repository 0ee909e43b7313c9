//! Interned strings.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Forecast;
use crate::id::id;

id!(/** A string of one model. Within it, equal ids mean equal strings. */ StrId);

const FIRST_CAPACITY: usize = 28;

/// Distinct strings, end to end in one buffer.
#[derive(Clone, Debug, Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
    table: HashTable<StrId>,
}

impl Strings {
    /// The id of `string`, which is added if it is new.
    pub fn intern(&mut self, string: &str) -> StrId {
        if self.table.len() == self.table.capacity() {
            self.grow();
        }
        let Strings { text, ends, table } = self;
        let entry = table.entry(hash(string), |&id| slice(text, ends, id) == string, |&id| hash(slice(text, ends, id)));
        let insert = || {
            text.push_str(string);
            ends.push(text.len());
            StrId::new(ends.len() - 1)
        };
        *entry.or_insert_with(insert).get()
    }

    /// Left to itself, the table would hold both sizes at once, and read the texts in random order.
    #[cold]
    fn grow(&mut self) {
        let Strings { text, ends, table } = self;
        *table = HashTable::new();
        let hash_of = |&id: &StrId| hash(slice(text, ends, id));
        table.reserve((2 * ends.len()).max(FIRST_CAPACITY), hash_of);
        for id in (0..ends.len()).map(StrId::new) {
            table.insert_unique(hash_of(&id), id, hash_of);
        }
    }

    /// The id of `string`, if it was ever added.
    pub fn find(&self, string: &str) -> Option<StrId> {
        self.table.find(hash(string), |&id| self.get(id) == string).copied()
    }

    /// The text behind an id.
    #[inline]
    pub fn get(&self, id: StrId) -> &str {
        slice(&self.text, &self.ends, id)
    }
}

impl Forecast for Strings {
    fn forecast(&mut self, factor: f64) {
        self.text.forecast(factor);
        self.ends.forecast(factor);
    }
}

#[inline]
fn slice<'a>(text: &'a str, ends: &[usize], id: StrId) -> &'a str {
    let start = id.index().checked_sub(1).map_or(0, |previous| ends[previous]);
    &text[start..ends[id.index()]]
}

#[inline]
fn hash(string: &str) -> u64 {
    FxBuildHasher.hash_one(string)
}
