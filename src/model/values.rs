//! The storage of attributes: eight bytes a slot, with wide values and lists kept apart.

use super::StrId;
use crate::ecore::{LiteralId, Scalar};

/// An attribute's value in a model, whose text is interned there.
pub type Datum = Scalar<StrId>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Null,
    Bool(bool),
    Small(i32),
    Text(StrId),
    Literal(LiteralId),
    Wide(u32),
    List(u32),
}

/// A slot is replaced, never changed in place, so the old slot is all that an undo needs.
#[derive(Clone, Debug, Default)]
pub(super) struct Values {
    pub(super) slots: Vec<Slot>,
    wide: Vec<Datum>,
    lists: Vec<Vec<Datum>>,
}

impl Values {
    #[inline(always)]
    pub(super) fn get(&self, slot: usize) -> Datum {
        match self.slots[slot] {
            Slot::Null | Slot::List(_) => Datum::Null,
            Slot::Bool(value) => Datum::Bool(value),
            Slot::Small(value) => Datum::Int(value.into()),
            Slot::Text(text) => Datum::Text(text),
            Slot::Literal(literal) => Datum::Literal(literal),
            Slot::Wide(index) => self.wide[index as usize],
        }
    }

    #[inline]
    pub(super) fn list(&self, slot: usize) -> &[Datum] {
        match self.slots[slot] {
            Slot::List(index) => &self.lists[index as usize],
            _ => &[],
        }
    }

    /// The list in a slot, for a change that will never be undone.
    pub(super) fn list_mut(&mut self, slot: usize) -> Option<&mut Vec<Datum>> {
        match self.slots[slot] {
            Slot::List(index) => Some(&mut self.lists[index as usize]),
            _ => None,
        }
    }

    pub(super) fn pack(&mut self, value: Datum) -> Slot {
        match value {
            Datum::Null => Slot::Null,
            Datum::Bool(value) => Slot::Bool(value),
            Datum::Int(value) if i32::try_from(value).is_ok() => Slot::Small(value as i32),
            Datum::Text(text) => Slot::Text(text),
            Datum::Literal(literal) => Slot::Literal(literal),
            _ => {
                self.wide.push(value);
                Slot::Wide(self.wide.len() as u32 - 1)
            }
        }
    }

    pub(super) fn pack_list(&mut self, values: Vec<Datum>) -> Slot {
        self.lists.push(values);
        Slot::List(self.lists.len() as u32 - 1)
    }

    /// Puts `old` back, and frees what the slot held if that was the last thing stored.
    pub(super) fn restore(&mut self, slot: usize, old: Slot) {
        match std::mem::replace(&mut self.slots[slot], old) {
            Slot::Wide(index) if index as usize + 1 == self.wide.len() => drop(self.wide.pop()),
            Slot::List(index) if index as usize + 1 == self.lists.len() => drop(self.lists.pop()),
            _ => {}
        }
    }
}
