//! Putting rules into Complete OCL files and annotated metamodels, without losing anything that a user wrote.
//!
//! Nothing here touches the disk but [`Output::save`], so that all outputs can be prepared before any is written.

mod annotations;
mod document;
mod generated;
mod imports;
mod layout;
mod merge;
mod placement;
mod rebase;
mod splice;
mod target;

use std::path::{Path, PathBuf};

pub use target::packages_in;

use super::mark::{Provenance, Signed};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::{ClassId, Metamodel, PackageId};
use crate::locate::identity;
use crate::ocl::Environment;

/// A rule to write.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its class.
    pub class: ClassId,
    /// Its name.
    pub name: String,
    /// Its condition, in OCL that needs no `def:`.
    pub text: String,
    /// What it means, on one line.
    pub sentence: String,
    /// Why it is written.
    pub provenance: Provenance,
}

impl Entry {
    fn mark(&self, metamodel: &Metamodel) -> String {
        let signed = Signed { class: &metamodel[self.class].name, name: &self.name, text: &self.text };
        signed.mark(self.provenance, &self.sentence)
    }

    fn note(&self, metamodel: &Metamodel) -> String {
        format!("{} {}", self.mark(metamodel), self.sentence).trim_end().to_owned()
    }
}

/// The two forms of a rule file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Complete OCL.
    Document,
    /// A metamodel with annotations.
    Embedded,
}

impl Form {
    /// The form that the extension of `path` stands for.
    pub fn of(path: &Path) -> Result<Form> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "ocl" => Ok(Form::Document),
            Some(extension) if extension == "ecore" => Ok(Form::Embedded),
            _ => Err(Diagnostic::error("a rule file's name must end in .ocl or .ecore").at(Place::file(path))),
        }
    }
}

/// Rules that are to be written.
#[derive(Clone, Copy)]
pub struct Delivery<'a> {
    /// Their metamodel.
    pub environment: &'a Environment,
    /// A package of the metamodel's main file, which a new `.ocl` imports and a new `.ecore` copies.
    pub home: PackageId,
    /// The rules.
    pub entries: &'a [Entry],
    /// Whether they take the place of the rules that were learned earlier.
    pub replaces_learned: bool,
}

/// What is to become of one file.
#[derive(Clone, Debug)]
pub struct Output {
    /// The file.
    pub path: PathBuf,
    /// Its new content, unless that is what it has.
    pub bytes: Option<Vec<u8>>,
    /// What happens to its rules.
    pub changes: Changes,
    /// What the user should know.
    pub notices: Vec<Diagnostic>,
}

/// The rules of a file, by what happens to them. A rule that changes is removed and added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Changes {
    /// New ones.
    pub added: usize,
    /// Our own earlier ones that go.
    pub removed: usize,
    /// Our own earlier ones that stay.
    pub unchanged: usize,
    /// Those that a user wrote or edited, which always stay.
    pub theirs: usize,
}

impl Delivery<'_> {
    /// Works out the new content of each of `paths`.
    pub fn prepare(&self, paths: &[PathBuf]) -> Result<Vec<Output>> {
        let distinct: indexmap::IndexMap<_, _> = paths.iter().map(|path| (identity(path), path)).collect();
        let prepare = |path: &&PathBuf| {
            let old = match std::fs::read(path) {
                Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => None,
                read => Some(read.map_err(|cause| Diagnostic::io("read", path, &cause))?),
            };
            let mut output = match Form::of(path)? {
                Form::Document => document::prepare(self, path, old.as_deref().unwrap_or_default())?,
                Form::Embedded => annotations::prepare(self, path, old.as_deref(), paths)?,
            };
            output.bytes.take_if(|new| Some(&*new) == old.as_ref());
            if output.bytes.is_some() {
                crate::atomic::check(path)?;
                output.notices.extend(generated::notices(path));
            }
            Ok(output)
        };
        distinct.values().map(prepare).collect()
    }
}

impl Output {
    /// Writes the file, if it changes.
    pub fn save(&self) -> Result<()> {
        self.bytes.iter().try_for_each(|bytes| crate::atomic::write(&self.path, bytes))
    }
}

/// The file that declares `package`; a built-in package has none.
fn file_of(metamodel: &Metamodel, package: PackageId) -> Option<&Path> {
    metamodel[package].place.as_ref().map(|place| &*place.path)
}

/// The names of `package` and of those around it, from the outermost.
fn names_of(metamodel: &Metamodel, package: PackageId) -> Vec<&str> {
    metamodel.package_path(package).into_iter().map(|package| metamodel[package].name.as_str()).collect()
}

/// How the first line of `text` ends.
fn line_end(text: &str) -> &'static str {
    match text.find(['\n', '\r']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}
