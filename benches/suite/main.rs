//! The benchmarks, built as one program to keep linking short. `cargo bench -- --help` lists the options.

mod check;
mod harness;
mod inputs;

fn main() {
    let bench = harness::Bench::from_arguments();
    check::run(&bench);
}
