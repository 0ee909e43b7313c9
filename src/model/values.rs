//! The storage of attributes: four bytes a slot, with wide values and lists kept apart.

use super::{Forecast, StrId};
use crate::ecore::{LiteralId, Scalar};

/// An attribute's value in a model, whose text is interned there.
pub type Datum = Scalar<StrId>;

/// A tag in the lowest bits, and above it a value or its place in a table.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot(u32);

const TAG_BITS: u32 = 3;
const NULL: u32 = 0;
const BOOL: u32 = 1;
const SMALL: u32 = 2;
const TEXT: u32 = 3;
const LITERAL: u32 = 4;
const REAL: u32 = 5;
const WIDE: u32 = 6;
const LIST: u32 = 7;

/// What a slot holds is below this.
const LIMIT: usize = 1 << (u32::BITS - TAG_BITS);
const SMALL_NUMBERS: std::ops::Range<i64> = -(LIMIT as i64 / 2)..LIMIT as i64 / 2;

impl Slot {
    #[inline(always)]
    fn new(tag: u32, content: u32) -> Slot {
        Slot(content << TAG_BITS | tag)
    }

    /// Adds `value` to the table that `tag` stands for.
    fn apart<T>(tag: u32, table: &mut Vec<T>, value: T) -> Slot {
        assert!(table.len() < LIMIT, "a model holds fewer than 2^29 wide values");
        table.push(value);
        Slot::new(tag, table.len() as u32 - 1)
    }

    #[inline(always)]
    fn tag(self) -> u32 {
        self.0 & ((1 << TAG_BITS) - 1)
    }

    #[inline(always)]
    fn content(self) -> usize {
        (self.0 >> TAG_BITS) as usize
    }
}

/// A slot is replaced, never changed in place, so the old slot is all that an undo needs.
#[derive(Clone, Debug, Default)]
pub(super) struct Values {
    pub(super) slots: Vec<Slot>,
    reals: Vec<f64>,
    wide: Vec<Datum>,
    lists: Vec<Vec<Datum>>,
}

impl Values {
    #[inline(always)]
    pub(super) fn get(&self, slot: usize) -> Datum {
        let slot = self.slots[slot];
        match slot.tag() {
            BOOL => Datum::Bool(slot.content() != 0),
            SMALL => Datum::Int((slot.0 as i32 >> TAG_BITS).into()),
            TEXT => Datum::Text(StrId::new(slot.content())),
            LITERAL => Datum::Literal(LiteralId::new(slot.content())),
            REAL => Datum::Real(self.reals[slot.content()]),
            WIDE => self.wide[slot.content()],
            _ => Datum::Null,
        }
    }

    #[inline]
    pub(super) fn list(&self, slot: usize) -> &[Datum] {
        let slot = self.slots[slot];
        if slot.tag() == LIST { &self.lists[slot.content()] } else { &[] }
    }

    /// The list in a slot, for a change that will never be undone.
    pub(super) fn list_mut(&mut self, slot: usize) -> Option<&mut Vec<Datum>> {
        let slot = self.slots[slot];
        (slot.tag() == LIST).then(|| &mut self.lists[slot.content()])
    }

    #[inline]
    pub(super) fn pack(&mut self, value: Datum) -> Slot {
        match value {
            Datum::Null => Slot::new(NULL, 0),
            Datum::Bool(value) => Slot::new(BOOL, value.into()),
            Datum::Int(value) if SMALL_NUMBERS.contains(&value) => Slot::new(SMALL, value as u32),
            Datum::Text(text) if text.index() < LIMIT => Slot::new(TEXT, text.0),
            Datum::Literal(literal) if literal.index() < LIMIT => Slot::new(LITERAL, literal.0),
            Datum::Real(value) => Slot::apart(REAL, &mut self.reals, value),
            _ => Slot::apart(WIDE, &mut self.wide, value),
        }
    }

    pub(super) fn pack_list(&mut self, values: Vec<Datum>) -> Slot {
        Slot::apart(LIST, &mut self.lists, values)
    }

    /// Puts `old` back, and frees what the slot held if that was the last thing stored.
    pub(super) fn restore(&mut self, slot: usize, old: Slot) {
        let new = std::mem::replace(&mut self.slots[slot], old);
        match (new.tag(), new.content() + 1) {
            (REAL, end) if end == self.reals.len() => drop(self.reals.pop()),
            (WIDE, end) if end == self.wide.len() => drop(self.wide.pop()),
            (LIST, end) if end == self.lists.len() => drop(self.lists.pop()),
            _ => {}
        }
    }
}

impl Forecast for Values {
    fn forecast(&mut self, factor: f64) {
        self.slots.forecast(factor);
        self.reals.forecast(factor);
        self.wide.forecast(factor);
        self.lists.forecast(factor);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_on_both_sides_of_what_a_slot_holds_come_back() {
        let numbers = [SMALL_NUMBERS.start, 0, SMALL_NUMBERS.end].into_iter().flat_map(|edge| [edge - 1, edge]);
        let ids = [0, LIMIT - 1, LIMIT].map(|id| [Datum::Text(StrId::new(id)), Datum::Literal(LiteralId::new(id))]);
        let others = [Datum::Null, Datum::Bool(false), Datum::Bool(true), Datum::Real(0.1), Datum::Date(-1)];
        let all: Vec<_> = numbers.map(Datum::Int).chain(ids.into_iter().flatten()).chain(others).collect();
        let mut values = Values::default();
        values.slots = all.iter().map(|&value| values.pack(value)).collect();
        assert_eq!((0..all.len()).map(|slot| values.get(slot)).collect::<Vec<_>>(), all);
    }
}
