//! Learns OCL invariants for Ecore metamodels from example models, and checks models against them.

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
