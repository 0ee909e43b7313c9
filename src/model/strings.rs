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
    /// With each id, part of its string's hash, so that growing the table reads no text.
    table: HashTable<(u32, StrId)>,
}

impl Strings {
    /// The id of `string`, which is added if it is new.
    pub fn intern(&mut self, string: &str) -> StrId {
        let (Strings { text, ends, table }, hash) = (self, short_hash(string));
        let is_same = |&(other, id): &(u32, StrId)| other == hash && slice(text, ends, id) == string;
        let entry = table.entry(widen(hash), is_same, |&(hash, _)| widen(hash));
        let insert = || {
            text.push_str(string);
            ends.push(text.len());
            (hash, StrId::new(ends.len() - 1))
        };
        entry.or_insert_with(insert).get().1
    }

    /// The id of `string`, if it was ever added.
    pub fn find(&self, string: &str) -> Option<StrId> {
        let hash = short_hash(string);
        Some(self.table.find(widen(hash), |&(other, id)| other == hash && self.get(id) == string)?.1)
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

#[inline]
fn short_hash(string: &str) -> u32 {
    FxBuildHasher.hash_one(string) as u32
}

/// The table uses the low bits for a place and the top ones for a tag.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
