//! Tests of the binary and the public library, built as one program to keep linking short.

mod batch;
mod check;
mod dump;
mod experiment;
mod frame;
mod genetic;
mod learn_command;
mod ocl;
mod project;
mod readme;
mod rule_files;
mod shop;
mod support;
