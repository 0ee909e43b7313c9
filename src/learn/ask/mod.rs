//! Questions whose answers settle the rules.
//!
//! Each rule that the learner puts forward, and each plain one that the metamodel allows, is a belief with a chance of
//! being true. A model is valid if it breaks no true one. The best question is one whose answer is hardest to foresee.

mod beliefs;
mod bounds;
mod choose;
mod habits;
mod interview;
mod introduce;
mod judge;
mod memory;
#[cfg(test)]
mod tests;
mod verdict;
mod worlds;

pub use interview::{Answer, Interview, Question};
pub use judge::Judge;

/// Who answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Someone who reads each model, and who can also judge a rule.
    Person,
    /// A program, to which size is nothing.
    Program,
}

impl Audience {
    /// The most objects in a model that is made to explore.
    fn size(self) -> usize {
        if self == Audience::Person { 8 } else { 36 }
    }

    /// The effort of judging a model with so many objects.
    fn effort(self, objects: usize) -> f64 {
        if self == Audience::Person { 1.0 + objects as f64 / 10.0 } else { 1.0 }
    }
}
