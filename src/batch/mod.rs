//! Loading, checking and learning over a whole repository of metamodels.
//!
//! A [`Survey`] pairs each metamodel with its rules and models. Each is then a job of its own, whose result is one
//! [`Record`]. Records are all that is kept: a report, a resumed run and a merge of shards are made from them.

mod constraints;
mod job;
mod journal;
mod record;
mod run;
mod shard;
mod survey;
mod totals;

pub use journal::Results;
pub use record::{Breach, Culprit, Learned, LearnedRule, ModelVerdict, Problem, Record, Status, Verdict};
pub use run::{Batch, Options, Stage};
pub use shard::Shard;
pub use survey::Survey;
pub use totals::Totals;
