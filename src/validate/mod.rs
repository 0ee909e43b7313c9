//! Rules and multiplicities against models, with the reason for each violation.

#[allow(dead_code)]
mod name;

pub use name::{describe, object_name};
