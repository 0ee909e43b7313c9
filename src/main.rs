//! The `wellform` binary.

fn main() {}
