//! Metamodel files by the namespaces that they declare.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::files::Files;
use super::namespaces::split;
use super::xml::{self, Handler, Tag};
use crate::diagnostic::{Diagnostic, Result};

/// Metamodel files that can be loaded when their namespace is asked for. They are scanned on the first question.
#[derive(Debug, Default)]
pub struct Catalog {
    paths: Vec<PathBuf>,
    by_namespace: OnceLock<FxHashMap<String, Vec<usize>>>,
}

impl Catalog {
    /// A catalog of the metamodels at `paths`.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Catalog {
        Catalog { paths: paths.into_iter().map(|path| path.as_ref().into()).collect(), ..Catalog::default() }
    }

    /// Scans the files now, in parallel.
    pub fn scanned(self) -> Catalog {
        let files = Files::default();
        let declared: Vec<_> = self.paths.par_iter().map(|path| declared(&files, path)).collect();
        Catalog { by_namespace: index(declared).into(), ..self }
    }

    pub(super) fn declaring(&self, namespace: &str, files: &Files) -> impl Iterator<Item = &Path> {
        // Not in parallel: a worker that waited here could be handed a job that needs the same lock.
        let by_namespace = self.by_namespace.get_or_init(|| index(self.paths.iter().map(|path| declared(files, path))));
        by_namespace.get(namespace).into_iter().flatten().map(|&file| self.paths[file].as_path())
    }
}

fn index(declared: impl IntoIterator<Item = Vec<String>>) -> FxHashMap<String, Vec<usize>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for (file, namespaces) in declared.into_iter().enumerate() {
        for namespace in namespaces {
            index.entry(namespace).or_default().push(file);
        }
    }
    index
}

/// The namespaces of the packages in a file. A broken file declares those before its fault, so that a model of one
/// is refused for the true cause.
fn declared(files: &Files, path: &Path) -> Vec<String> {
    let mut packages = Packages(Vec::new());
    let _ = files.open(path).and_then(|input| xml::parse(&path.into(), input, &mut packages));
    packages.0.sort();
    packages.0.dedup();
    packages.0
}

struct Packages(Vec<String>);

impl Handler for Packages {
    type Stop = Diagnostic;

    fn start(&mut self, tag: &Tag) -> Result<()> {
        if matches!(split(tag.name).1, "EPackage" | "eSubpackages") {
            self.0.extend(tag.get("nsURI").filter(|uri| !uri.is_empty()).or(tag.get("name")).map(str::to_owned));
        }
        Ok(())
    }

    fn end(&mut self, _: Option<Range<usize>>) -> Result<()> {
        Ok(())
    }
}
