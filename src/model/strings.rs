//! Interned strings.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::id::id;

id!(/** A string of one model. Within it, equal ids mean equal strings. */ StrId);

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
        let Strings { text, ends, table } = self;
        let hash = |string: &str| FxBuildHasher.hash_one(string);
        let entry = table.entry(hash(string), |&id| slice(text, ends, id) == string, |&id| hash(slice(text, ends, id)));
        let insert = || {
            text.push_str(string);
            ends.push(text.len());
            StrId::new(ends.len() - 1)
        };
        *entry.or_insert_with(insert).get()
    }

    /// The id of `string`, if it was ever added.
    pub fn find(&self, string: &str) -> Option<StrId> {
        self.table.find(FxBuildHasher.hash_one(string), |&id| self.get(id) == string).copied()
    }

    /// The text behind an id.
    #[inline]
    pub fn get(&self, id: StrId) -> &str {
        slice(&self.text, &self.ends, id)
    }
}

#[inline]
fn slice<'a>(text: &'a str, ends: &[usize], id: StrId) -> &'a str {
    let start = id.index().checked_sub(1).map_or(0, |previous| ends[previous]);
    &text[start..ends[id.index()]]
}
