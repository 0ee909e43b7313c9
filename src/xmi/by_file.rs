//! A table by file, in which all paths to one file are the same key.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::locate::identity;

/// Finding a file's identity takes a system call for each step of its path, so it waits until there is a second path.
#[derive(Clone, Debug)]
pub(super) struct ByFile<T> {
    by_spelling: IndexMap<OsString, T, FxBuildHasher>,
    /// Positions in `by_spelling`.
    by_identity: OnceLock<FxHashMap<PathBuf, usize>>,
}

impl<T> Default for ByFile<T> {
    fn default() -> ByFile<T> {
        ByFile { by_spelling: IndexMap::default(), by_identity: OnceLock::new() }
    }
}

impl<T> ByFile<T> {
    pub(super) fn get(&self, path: &Path) -> Option<&T> {
        self.position(path).map(|position| &self.by_spelling[position])
    }

    pub(super) fn insert(&mut self, path: &Path, value: T) {
        match self.position(path) {
            Some(position) => self.by_spelling[position] = value,
            None => self.add(path, value),
        }
    }

    /// As [`insert`](ByFile::insert), for a file that is known to be new.
    pub(super) fn add(&mut self, path: &Path, value: T) {
        if let Some(by_identity) = self.by_identity.get_mut() {
            by_identity.insert(identity(path), self.by_spelling.len());
        }
        self.by_spelling.insert(path.into(), value);
    }

    /// Forgets the files that were added last, for as long as they are `unwanted`.
    pub(super) fn pop_while(&mut self, unwanted: impl Fn(&T) -> bool) {
        while let Some((path, _)) = self.by_spelling.pop_if(|_, value| unwanted(value)) {
            self.by_identity.get_mut().map(|by_identity| by_identity.remove(&identity(path.as_ref())));
        }
    }

    fn position(&self, path: &Path) -> Option<usize> {
        let identities = || self.by_spelling.keys().map(|path| identity(path.as_ref())).zip(0..).collect();
        match self.by_spelling.get_index_of(path.as_os_str()) {
            None if !self.by_spelling.is_empty() => {
                self.by_identity.get_or_init(identities).get(&identity(path)).copied()
            }
            found => found,
        }
    }
}
