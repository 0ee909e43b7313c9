//! Reading and writing files, through the library and on one thread.

use std::path::{Path, PathBuf};

use wellform::xmi::{self, Loader};

use crate::harness::{Bench, megabytes};
use crate::inputs::{write_company, write_metamodel};

pub fn run(bench: &Bench) {
    for objects in [100, 1_000_000] {
        bench.case(&format!("read/{objects}-objects"), |case| {
            write_metamodel(case.folder(), "");
            let (metamodel, model) = (case.folder().join("firm.ecore"), case.folder().join("model.xmi"));
            let bytes = write_company(&model, objects, 1);
            case.library(|| xmi::load(&[&metamodel], &model).unwrap()).note(megabytes(bytes)).per(objects, "object")
        });
    }
    bench.case("write/1000000-objects", |case| {
        write_metamodel(case.folder(), "");
        write_company(&case.folder().join("model.xmi"), 1_000_000, 1);
        let model = xmi::load(&[case.folder().join("firm.ecore")], case.folder().join("model.xmi")).unwrap();
        case.library(|| xmi::write(&model)).per(1_000_000, "object")
    });
    for (name, folder) in bench.data() {
        bench.case(&format!("read/metamodels/{name}"), |case| {
            let files = metamodels(&folder);
            let load_each = || files.iter().filter(|file| Loader::new().load_metamodel(file).is_ok()).count();
            case.library(load_each).note(format!("{} of {} files load", load_each(), files.len()))
        });
    }
}

pub fn metamodels(folder: &Path) -> Vec<PathBuf> {
    let paths =
        ignore::WalkBuilder::new(folder).standard_filters(false).build().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file() && path.extension().is_some_and(|end| end == "ecore")).collect()
}
