//! A rule that may be chosen, and what it rejects.

use super::score::weights::Traits;
use super::term::Clause;
use crate::ecore::ClassId;
use crate::model::ObjectId;

/// Examples are named by their index in the sample.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub clause: Clause,
    pub cost: f32,
    pub record: Record,
    /// The probes that it rejects, ascending.
    pub probes: Vec<u32>,
    /// The valid objects of its class.
    pub instances: usize,
    /// Those of them that meet its conditions, and those that would break it if it had none.
    pub applies: usize,
    pub contrast: usize,
    /// Whether the valid examples meet the same tests in a superclass, where people would put them.
    pub is_narrow: bool,
    /// Whether examples mostly keep its shape by habit.
    pub needs_witness: bool,
    /// What speaks for and against it, whatever the other rules are.
    pub traits: Traits,
}

/// The models that a clause rejects.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The invalid examples, ascending.
    pub rejects: Vec<Rejection>,
    /// The valid examples, ascending.
    pub exceptions: Vec<u32>,
    /// The scrambled models, a bit for each.
    pub scrambles: u128,
    /// A first guess of its worth, from all these.
    pub promise: f32,
}

/// An invalid example that a rule rejects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub example: u32,
    pub culprits: u32,
    /// The first culprit, and its class.
    pub culprit: ObjectId,
    pub class: ClassId,
}

impl Record {
    /// The invalid examples that it rejects.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.rejects.iter().map(|rejection| rejection.example)
    }

    pub fn explains(&self, example: u32) -> bool {
        self.rejects.binary_search_by_key(&example, |rejection| rejection.example).is_ok()
    }

    pub fn is_witnessed(&self) -> bool {
        !self.rejects.is_empty()
    }
}
