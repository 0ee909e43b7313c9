//! Records in files: written as they are finished, and read back in the order of the report.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::{Record, Shard};
use crate::diagnostic::{Diagnostic, Place, Position, Result};

const PREFIX: &str = "results";

/// Where a record is.
#[derive(Clone, Copy, Debug)]
struct Line {
    file: usize,
    offset: u64,
    length: usize,
}

/// The records in some files, of which only the places are kept in memory.
#[derive(Debug, Default)]
pub struct Results {
    files: Vec<PathBuf>,
    by_number: BTreeMap<usize, Line>,
    /// How many metamodels the records say that there are.
    expected: usize,
}

impl Results {
    /// Reads what `--format jsonl` printed, or the folders that `--out` named.
    pub fn merge(paths: &[PathBuf]) -> Result<Results> {
        let mut results = Results::default();
        for path in paths {
            let files = if path.is_dir() { journals(path) } else { Ok(vec![path.clone()]) };
            for file in files.map_err(|cause| Diagnostic::io("read", path, &cause))? {
                results.add_file(file, false)?;
            }
        }
        if results.by_number.is_empty() {
            return Err(Diagnostic::error("found no results to merge")
                .with_help("name the output of `batch --format jsonl`, or an --out folder"));
        }
        Ok(results)
    }

    /// Gives the length of the lines that count. A last line that a kill has cut off does not, and in a file that
    /// `will_grow`, neither does one that lacks only its end.
    fn add_file(&mut self, path: PathBuf, will_grow: bool) -> Result<u64> {
        let unreadable = |cause| Diagnostic::io("read", &path, &cause);
        let mut input = BufReader::new(File::open(&path).map_err(unreadable)?);
        let (mut text, mut line) = (Vec::new(), Line { file: self.files.len(), offset: 0, length: 0 });
        self.files.push(path.clone());
        for number in 1.. {
            text.clear();
            line.offset += line.length as u64;
            line.length = input.read_until(b'\n', &mut text).map_err(unreadable)?;
            let place = || Place { position: Position { line: number, column: 1 }, ..Place::file(&path) };
            match parse(&text) {
                _ if will_grow && !text.ends_with(b"\n") => break,
                Ok(record) => self.add(&record, line).map_err(|error| error.at(place()))?,
                Err(_) if !text.ends_with(b"\n") => break,
                Err(_) if text.trim_ascii().is_empty() => {}
                Err(cause) => {
                    return Err(Diagnostic::error(format!("this is not a result of `batch`: {cause}")).at(place()));
                }
            }
        }
        Ok(line.offset)
    }

    fn add(&mut self, record: &Record, line: Line) -> Result<()> {
        let earlier = self.get(record.number).transpose()?;
        let is_foreign = self.expected != 0 && self.expected != record.of || !(1..=record.of).contains(&record.number);
        if is_foreign
            || earlier.as_ref().is_some_and(|earlier| earlier != record && !earlier.timed_out && !record.timed_out)
        {
            let error = Diagnostic::error("this result is from another run than those before it");
            return Err(error.with_help("give every shard the same paths, files and options"));
        }
        self.expected = record.of;
        if earlier.is_none_or(|earlier| earlier.timed_out) {
            self.by_number.insert(record.number, line);
        }
        Ok(())
    }

    pub(super) fn has(&self, number: usize) -> bool {
        self.by_number.contains_key(&number)
    }

    pub(super) fn get(&self, number: usize) -> Option<Result<Record>> {
        let Line { file, offset, length } = *self.by_number.get(&number)?;
        let read = || {
            let (mut input, mut text) = (File::open(&self.files[file])?, vec![0; length]);
            input.seek(SeekFrom::Start(offset))?;
            input.read_exact(&mut text)?;
            Ok(parse(&text)?)
        };
        Some(read().map_err(|cause| Diagnostic::io("read", &self.files[file], &cause)))
    }

    /// The records, in the order of the report.
    pub fn records(&self) -> impl Iterator<Item = Result<Record>> {
        self.by_number.keys().filter_map(|&number| self.get(number))
    }

    /// An error if some metamodels have no record.
    pub fn gaps(&self) -> Option<Diagnostic> {
        let (missing, all) = (self.expected - self.by_number.len(), self.expected);
        let error = Diagnostic::error(format!("the report lacks {missing} of the {all} metamodels"));
        (missing > 0).then(|| error.with_help("a shard is missing or did not finish; run it again, and merge again"))
    }
}

fn parse(line: &[u8]) -> serde_json::Result<Record> {
    serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))
}

/// The files of records in an output folder.
pub(super) fn journals(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_journal = |name: &str| name.starts_with(PREFIX) && name.ends_with(".jsonl");
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_journal));
    paths.sort();
    Ok(paths)
}

/// The file to which one shard adds each record as soon as it has it.
#[derive(Debug)]
pub(super) struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Opens the journal of `shard` in `folder`, with the records that are still good: all or none, by the `stamp`.
    pub(super) fn open(folder: &Path, shard: Shard, stamp: u64) -> Result<(Journal, Results)> {
        let part = if shard.count == 1 { String::new() } else { format!("-{}-of-{}", shard.index, shard.count) };
        let path = folder.join(format!("{PREFIX}{part}.jsonl"));
        let (stamp_path, stamp) = (path.with_extension("stamp"), format!("{stamp:016x}\n"));
        let unwritable = |cause| Diagnostic::io("write", &path, &cause);
        let old_stamp = fs::read_to_string(&stamp_path).ok();
        if old_stamp.is_none() && path.metadata().is_ok_and(|facts| facts.len() > 0) {
            let error = Diagnostic::error("this file was not written by `batch --out`, so it is left alone");
            return Err(error.at(Place::file(&path)).with_help("move it, or name another folder"));
        }
        fs::create_dir_all(folder).map_err(unwritable)?;
        let file =
            File::options().create(true).read(true).write(true).truncate(false).open(&path).map_err(unwritable)?;
        // Some network file systems have no locks, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Diagnostic::error("another run is writing this file").at(Place::file(&path)));
        }
        let mut done = Results::default();
        let kept = (old_stamp.as_ref() == Some(&stamp)).then(|| done.add_file(path.clone(), true).ok()).flatten();
        file.set_len(kept.unwrap_or(0)).and_then(|()| (&file).seek(SeekFrom::End(0))).map_err(unwritable)?;
        crate::atomic::write(&stamp_path, stamp.as_bytes())?;
        Ok((Journal { path, file }, if kept.is_some() { done } else { Results::default() }))
    }

    /// A record is one write, so a kill can cut off only the last.
    pub(super) fn add(&mut self, record: &Record) -> Result<()> {
        let line = serde_json::to_string(record).map_err(io::Error::from).map(|line| line + "\n");
        line.and_then(|line| self.file.write_all(line.as_bytes()))
            .map_err(|cause| Diagnostic::io("write", &self.path, &cause))
    }
}
