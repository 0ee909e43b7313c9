//! `batch`, on a repository and on thirty copies of it.

use std::fs;
use std::path::Path;

use crate::harness::Bench;
use crate::inputs::checkout;
use crate::read::metamodels;

pub fn run(bench: &Bench) {
    for (name, folder) in [("samples".to_owned(), checkout("ecore-samples"))].into_iter().chain(bench.data()) {
        for (stage, copies) in [("load", 1), ("check", 1), ("learn", 1), ("load", 30), ("check", 30), ("learn", 30)] {
            if stage == "learn" && copies > 1 && !bench.full {
                continue;
            }
            bench.case(&format!("batch/{name}/{stage}/{copies}"), |case| {
                (0..copies).for_each(|copy| copy_folder(&folder, &case.folder().join(copy.to_string())));
                let count = metamodels(case.folder()).len().max(1);
                let arguments = ["batch", ".", "--format", "jsonl", "--stop-after", stage];
                case.command_exiting(&[0, 2], arguments).per(count, "metamodel")
            });
        }
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}
