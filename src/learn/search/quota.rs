//! Room on the shortlist, given out to the most promising clauses first.

use rustc_hash::FxHashMap;

use super::candidate::Record;
use crate::ecore::ClassId;

/// A clause as cheap as this always has room.
pub const ALWAYS_TRIED: f32 = 7.0;
/// The room for clauses that reject no invalid example, and that for each class beyond it.
const UNWITNESSED: usize = 80;
const FOR_EACH_CLASS: usize = 6;
const FOR_EACH_EXAMPLE: usize = 25;
/// The room for clauses that reject just the same three examples or more, which mostly reword each other.
const FOR_SAME_EXAMPLES: usize = 6;
/// A clause that promises this much less than another for the same example is no rival to it.
const OUTCLASSED: f32 = 12.0;

#[derive(Default)]
pub struct Quota {
    unwitnessed: usize,
    by_class: FxHashMap<ClassId, usize>,
    /// For each example, how many reject it, and the promise of the first.
    by_example: FxHashMap<u32, (usize, f32)>,
    by_examples: FxHashMap<Vec<u32>, usize>,
}

impl Quota {
    pub fn has_room(&self, class: ClassId, cost: f32, record: &Record) -> bool {
        if cost <= ALWAYS_TRIED {
            return true;
        }
        if !record.is_witnessed() {
            return self.unwitnessed < UNWITNESSED
                || self.by_class.get(&class).is_none_or(|&taken| taken < FOR_EACH_CLASS);
        }
        let is_rival = |&(taken, best): &(usize, f32)| taken < FOR_EACH_EXAMPLE && record.promise > best - OUTCLASSED;
        let is_crowded = || {
            self.by_examples
                .get(&record.examples().collect::<Vec<_>>())
                .is_some_and(|&taken| taken >= FOR_SAME_EXAMPLES)
        };
        record.examples().any(|example| self.by_example.get(&example).is_none_or(is_rival)) && !is_crowded()
    }

    /// Takes room for the clause, if there is any.
    pub fn admits(&mut self, class: ClassId, cost: f32, record: &Record) -> bool {
        if !self.has_room(class, cost, record) {
            return false;
        }
        if !record.is_witnessed() {
            self.unwitnessed += 1;
            *self.by_class.entry(class).or_default() += 1;
        }
        if record.rejects.len() >= 3 {
            *self.by_examples.entry(record.examples().collect()).or_default() += 1;
        }
        record.examples().for_each(|example| self.by_example.entry(example).or_insert((0, record.promise)).0 += 1);
        true
    }
}
