//! A typed expression to a rule name and an English sentence.

mod words;

pub use words::{capitalized, counted, list, quoted};
