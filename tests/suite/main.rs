//! Tests of the binary and the public library, built as one program to keep linking short.

mod ask;
mod batch;
mod check;
mod compare;
mod dump;
mod experiment;
mod frame;
mod generate;
mod genetic;
mod learn_command;
mod ocl;
mod project;
mod readme;
mod rule_files;
mod search;
mod shop;
mod support;
