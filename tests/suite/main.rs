//! Tests of the binary and the public library, built as one program to keep linking short.

mod dump;
mod frame;
mod support;
