//! Tests of what `dump` cannot show. `fixtures/xmi/cases` has the forms of files, with EMF's answers.

mod limits;
mod loading;
mod mutations;
mod naming;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::diagnostic::Diagnostic;
use crate::model::ObjectId;

/// A `Net` of `nodes`, which have a reference of every sort.
const NET: &str = include_str!("../../../fixtures/xmi/cases/stray-text/p.ecore");

/// A model of [`NET`] whose `content` starts on line 2.
fn net(content: &str) -> String {
    format!("<p:Net xmlns:p=\"http://example.org/p\">\n{content}\n</p:Net>")
}

fn read(model: impl AsRef<[u8]>) -> Result<Loaded> {
    let mut loader = loader_of(NET)?;
    loader.supply("model.xmi", model);
    loader.load_model("model.xmi")
}

#[track_caller]
fn assert_says(diagnostic: &Diagnostic, text: &str) {
    assert!(diagnostic.to_string().contains(text), "expected {text:?} in: {diagnostic}");
}

/// A case that EMF loads.
struct Case {
    folder: PathBuf,
    metamodels: Vec<PathBuf>,
    models: Vec<PathBuf>,
}

fn cases() -> Vec<Case> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/xmi/cases")).unwrap();
    let mut folders: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    let case = |folder: PathBuf| {
        let case: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        let paths =
            |key: &str| case[key].as_array().unwrap().iter().map(|path| folder.join(path.as_str().unwrap())).collect();
        case.get("expect").map(|_| Case {
            metamodels: paths("metamodels"),
            models: paths("models"),
            folder: folder.clone(),
        })
    };
    folders.into_iter().filter_map(case).collect()
}

impl Case {
    fn loader(&self) -> Loader {
        let mut loader = Loader::new();
        loader.load_metamodels(&self.metamodels).into_iter().for_each(|loaded| drop(loaded.unwrap()));
        loader
    }
}
