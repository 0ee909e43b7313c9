//! Metamodel files by the packages that they declare.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::files::Files;
use super::namespaces::split;
use super::xml::{self, Handler, Tag};
use crate::diagnostic::{Diagnostic, Result};

/// Metamodel files that can be loaded when their namespace is asked for. They are scanned on the first question.
#[derive(Debug, Default)]
pub struct Catalog {
    paths: Vec<PathBuf>,
    /// The hash of each key with the number of a file that has it, ascending. The texts would take far more memory.
    index: OnceLock<Vec<(u64, usize)>>,
}

/// What a file is looked up by.
#[derive(Clone, Copy, Hash)]
pub(super) enum Key<'k> {
    Namespace(&'k str),
    Name(&'k str),
}

impl Key<'_> {
    fn hashed(self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}

impl Catalog {
    /// A catalog of the metamodels at `paths`.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Catalog {
        Catalog { paths: paths.into_iter().map(|path| path.as_ref().into()).collect(), ..Catalog::default() }
    }

    /// A catalog whose files are scanned now, in parallel, and for each whether it declares a package.
    pub fn scanned(paths: Vec<PathBuf>) -> (Catalog, Vec<bool>) {
        let files = Files::default();
        let keys: Vec<_> = paths.par_iter().map(|path| keys(&files, path)).collect();
        let has_packages = keys.iter().map(|keys| !keys.is_empty()).collect();
        (Catalog { paths, index: index(keys).into() }, has_packages)
    }

    /// The files.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    pub(super) fn declaring(&self, key: Key, files: &Files) -> impl Iterator<Item = &Path> + use<'_> {
        // Not in parallel: a worker that waited here could be handed a job that needs the same lock.
        let (index, key) =
            (self.index.get_or_init(|| index(self.paths.iter().map(|path| keys(files, path)))), key.hashed());
        let found =
            index[index.partition_point(|entry| entry.0 < key)..].iter().take_while(move |entry| entry.0 == key);
        found.map(|&(_, file)| self.paths[file].as_path())
    }
}

fn index(keys: impl IntoIterator<Item = Vec<u64>>) -> Vec<(u64, usize)> {
    let entries = keys.into_iter().zip(0..).flat_map(|(keys, file)| keys.into_iter().map(move |key| (key, file)));
    let mut index: Vec<_> = entries.collect();
    index.sort_unstable();
    index.dedup();
    index
}

/// A broken file declares the packages before its fault, so that a model of one is refused for the true cause.
fn keys(files: &Files, path: &Path) -> Vec<u64> {
    let mut packages = Packages(Vec::new());
    let _ = files.open(path).and_then(|input| xml::parse(&path.into(), input, &mut packages));
    packages.0
}

struct Packages(Vec<u64>);

impl Handler for Packages {
    type Stop = Diagnostic;

    fn start(&mut self, tag: &Tag) -> Result<()> {
        if self.wants_tag(tag.name) {
            let name = tag.get("name").unwrap_or_default();
            let namespace = tag.get("nsURI").filter(|uri| !uri.is_empty()).unwrap_or(name);
            self.0.extend([Key::Namespace(namespace), Key::Name(name)].map(Key::hashed));
        }
        Ok(())
    }

    fn end(&mut self, _: Option<Range<usize>>) -> Result<()> {
        Ok(())
    }

    fn wants_tag(&self, name: &str) -> bool {
        matches!(split(name).1, "EPackage" | "eSubpackages")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_packages_are_indexed() {
        let catalog = Catalog::new([Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/club/club.ecore")]);
        let count = |key| catalog.declaring(key, &Files::default()).count();
        assert_eq!([Key::Name("club"), Key::Namespace("http://example.org/club")].map(count), [1, 1]);
        assert_eq!([Key::Name("Member"), Key::Namespace("grade")].map(count), [0, 0]);
    }
}
