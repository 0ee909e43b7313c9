//! Learns OCL invariants for Ecore metamodels from example models, and checks models against them.
//!
//! Open a [`Project`], then [`check`](Project::check) its models or [`learn`](learn::learn) from its
//! [`examples`](Project::examples). This program is `examples/learn_and_check.rs`:
//!
//! ```
#![doc = include_str!("../examples/learn_and_check.rs")]
//! ```
//!
//! | to | use |
//! |---|---|
//! | read one model or metamodel | [`xmi::load`], [`xmi::Loader`] |
//! | parse and evaluate an expression | [`ocl::Environment`], [`ocl::Evaluator`] |
//! | check a model that is in memory | [`validate::Checker`] |
//! | name a rule, or say it in English | [`phrase`] |
//! | read and write rule files | [`rules`] |
//! | make models, or compare rules | [`generate`], [`compare`] |
//!
//! The library never prints, and never uses the network. Its one error type is [`Diagnostic`]. Parallel work runs in
//! the current `rayon` pool, and no result depends on the number of threads.

pub mod atomic;
pub mod batch;
#[doc(hidden)]
pub mod cli;
pub mod compare;
pub mod diagnostic;
pub mod ecore;
pub mod experiment;
pub mod generate;
mod id;
pub mod learn;
pub mod locate;
pub mod model;
pub mod ocl;
pub mod phrase;
pub mod project;
pub mod report;
pub mod rules;
pub mod validate;
pub mod xmi;

pub use diagnostic::{Diagnostic, Result};
pub use project::{Project, Request};
