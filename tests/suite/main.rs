//! Tests of the binary and the public library, built as one program to keep linking short.

mod check;
mod dump;
mod frame;
mod project;
mod shop;
mod support;
