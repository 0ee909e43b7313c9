//! Where bytes come from: the disk, or memory.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::locate::{self, Locator};

#[derive(Clone, Debug, Default)]
pub(super) struct Files {
    supplied: FxHashMap<PathBuf, Arc<[u8]>>,
    locator: Arc<Locator>,
}

impl Files {
    pub(super) fn supply(&mut self, path: &Path, bytes: &[u8]) {
        self.supplied.insert(locate::normalize(path), bytes.into());
    }

    fn supplied(&self, path: &Path) -> Option<&[u8]> {
        (!self.supplied.is_empty()).then(|| self.supplied.get(&locate::normalize(path)))?.map(|bytes| &**bytes)
    }

    pub(super) fn open(&self, path: &Path) -> Result<Box<dyn Read + '_>> {
        match self.supplied(path) {
            Some(bytes) => Ok(Box::new(bytes)),
            None => Ok(Box::new(File::open(path).map_err(|cause| Diagnostic::io("read", path, &cause))?)),
        }
    }

    /// In bytes; 0 if that is not known.
    pub(super) fn size(&self, path: &Path) -> u64 {
        self.supplied(path).map_or_else(|| path.metadata().map_or(0, |facts| facts.len()), |bytes| bytes.len() as u64)
    }

    pub(super) fn locate(&self, uri: &str, from: &Path) -> Option<PathBuf> {
        let supplied = locate::as_path(uri, from).filter(|path| self.supplied(path).is_some());
        supplied.or_else(|| self.locator.locate(uri, from))
    }
}
