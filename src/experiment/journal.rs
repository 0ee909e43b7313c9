//! The file in which each run is kept as soon as it ends, so that an experiment can be resumed.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::Record;
use crate::diagnostic::{Diagnostic, Place, Result};

/// The file in an experiment's folder that records its runs.
pub const JOURNAL: &str = "runs.jsonl";

/// A line of JSON for each run. It is only ever added to.
pub(super) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    /// Opens or creates the journal in `folder`, and reads its runs. A line that was cut short is passed over.
    pub(super) fn open(folder: &Path) -> Result<(Journal, Vec<Record>)> {
        let path = folder.join(JOURNAL);
        let failed = |cause: io::Error| Diagnostic::io("write", &path, &cause);
        std::fs::create_dir_all(folder).map_err(failed)?;
        let mut file = File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            let error = Diagnostic::error("another experiment is writing this file").at(Place::file(&path));
            return Err(error.with_help("wait for it, or give another --out"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        if bytes.last().is_some_and(|&last| last != b'\n') {
            file.write_all(b"\n").map_err(failed)?;
        }
        let records = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
        Ok((Journal { file, path }, records))
    }

    pub(super) fn add(&mut self, record: &Record) -> Result<()> {
        let line = serde_json::to_string(record).expect("a record is plain data") + "\n";
        self.file.write_all(line.as_bytes()).map_err(|cause| Diagnostic::io("write", &self.path, &cause))
    }
}
