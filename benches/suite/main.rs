//! The benchmarks, built as one program to keep linking short. `cargo bench -- --help` lists the options.

mod batch;
mod check;
mod emf;
mod generate;
mod genetic;
mod harness;
mod inputs;
mod learn;
mod ocl;
mod output;
mod read;

fn main() {
    let bench = harness::Bench::from_arguments();
    read::run(&bench);
    batch::run(&bench);
    ocl::run(&bench);
    check::run(&bench);
    genetic::run(&bench);
    learn::run(&bench);
    output::run(&bench);
    generate::run(&bench);
}
