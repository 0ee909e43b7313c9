//! Whether rules imply each other, with a witness where they do not.
//!
//! A difference is proved by a model. That one rule implies another only means that no such model was found.

mod comparer;
mod scores;
mod sets;
mod sides;
#[cfg(test)]
mod tests;

pub use comparer::{Comparer, Relation};
pub use scores::{Rates, Scores};
pub use sets::{Comparison, Entry, Verdict};
pub use sides::Side;
