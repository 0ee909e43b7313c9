//! Reading and writing files, through the library, and on one thread unless the name says otherwise.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use wellform::xmi::{self, Loader};

use crate::emf;
use crate::harness::{Bench, Row, megabytes};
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
        load_each(bench, &format!("read/metamodels/{name}"), &metamodels(&folder));
    }
}

/// Loads each file with a loader of its own, which also reads the files that it refers to. EMF leaves those as proxies.
fn load_each(bench: &Bench, name: &str, files: &[PathBuf]) {
    let mut theirs = None;
    if bench.emf {
        bench.case(&format!("{name}/emf"), |case| {
            let row = emf::load(case, files);
            theirs = Some(row.usage);
            row
        });
    }
    let beside_emf = |row: Row| {
        let Some(theirs) = theirs else { return row };
        let (wall, cpu) = (theirs.wall.div_duration_f64(row.usage.wall), theirs.cpu.div_duration_f64(row.usage.cpu));
        row.note(format!("EMF takes {wall:.1} times the time, and {cpu:.1} times the CPU"))
    };
    let loads = |file: &&PathBuf| Loader::new().load_metamodel(file).is_ok();
    bench.case(&format!("{name}/one-thread"), |case| {
        let count = || files.iter().filter(loads).count();
        beside_emf(case.library(count).note(format!("{} of {} files load", count(), files.len())))
    });
    bench.case(&format!("{name}/all-threads"), |case| {
        beside_emf(case.library(|| files.par_iter().filter(loads).count()))
    });
}

pub fn metamodels(folder: &Path) -> Vec<PathBuf> {
    let paths =
        ignore::WalkBuilder::new(folder).standard_filters(false).build().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file() && path.extension().is_some_and(|end| end == "ecore")).collect()
}
