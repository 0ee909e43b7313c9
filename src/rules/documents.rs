//! Complete OCL files, and the files that they bring in.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::PackageId;
use crate::locate::identity;
use crate::ocl::{Document, Import, Linked, Name, Source};
use crate::xmi::Loader;

/// The starts of the URIs of Eclipse's standard library and of its own metamodel, which are always there.
const STANDARD: &[&str] =
    &["http://www.eclipse.org/ocl/", "platform:/plugin/org.eclipse.ocl", "platform:/resource/org.eclipse.ocl.pivot"];

/// Parsed documents whose imports are loaded.
#[derive(Clone, Debug, Default)]
pub struct Documents {
    files: Vec<File>,
    /// Positions in `files`.
    by_identity: FxHashMap<PathBuf, usize>,
    /// The errors of reading and of importing.
    pub(super) diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
struct File {
    path: PathBuf,
    document: Document,
    packages: Vec<(Option<Name>, PackageId)>,
    /// The positions of the documents that it brings in directly.
    documents: Vec<usize>,
}

/// What a file says about itself, without any metamodel.
#[derive(Clone, Debug)]
pub struct Header {
    /// The URIs that it imports.
    pub imports: Vec<String>,
    /// The outermost names of its package blocks.
    pub packages: Vec<String>,
    /// Whether it is a bare expression, such as a query, and no document.
    pub is_expression: bool,
}

impl Header {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Header> {
        let document = read_document(path)?;
        Ok(Header {
            imports: document.imports.iter().map(|import| import.uri.clone()).collect(),
            packages: document.blocks.iter().filter_map(|block| Some(block.path.first()?.text.to_string())).collect(),
            is_expression: document.is_expression(),
        })
    }
}

pub(super) fn read_document(path: &Path) -> Result<Document> {
    let bytes = std::fs::read(path).map_err(|cause| Diagnostic::io("read", path, &cause))?;
    Ok(Document::parse(Source::file(path, encoding_rs::UTF_8.decode(&bytes).0)))
}

impl Documents {
    /// Reads the files at `paths` and the documents that they bring in, and has `loader` load their metamodels.
    pub fn load(loader: &mut Loader, paths: &[impl AsRef<Path>]) -> Documents {
        let mut documents = Documents::default();
        for path in paths {
            if let Err(error) = documents.add(path.as_ref()) {
                documents.diagnostics.push(error);
            }
        }
        documents.link(loader)
    }

    /// As [`load`](Documents::load), for one document whose text is given.
    pub fn from_text(loader: &mut Loader, path: impl AsRef<Path>, text: &str) -> Documents {
        let mut documents = Documents::default();
        documents.push(path.as_ref(), Document::parse(Source::file(&path, text)));
        documents.link(loader)
    }

    /// The files, those that were brought in last.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// The packages that the document at `path` imports itself.
    pub fn packages_of(&self, path: &Path) -> Vec<PackageId> {
        self.position(path)
            .into_iter()
            .flat_map(|file| &self.files[file].packages)
            .map(|&(_, package)| package)
            .collect()
    }

    fn position(&self, path: &Path) -> Option<usize> {
        self.by_identity.get(&identity(path)).copied()
    }

    fn add(&mut self, path: &Path) -> Result<usize> {
        self.position(path).map_or_else(|| read_document(path).map(|document| self.push(path, document)), Ok)
    }

    fn push(&mut self, path: &Path, document: Document) -> usize {
        self.by_identity.insert(identity(path), self.files.len());
        self.files.push(File { path: path.into(), document, packages: Vec::new(), documents: Vec::new() });
        self.files.len() - 1
    }

    fn link(mut self, loader: &mut Loader) -> Documents {
        let mut next = 0;
        while let Some(file) = self.files.get(next) {
            for import in file.document.imports.clone() {
                if let Err(error) = self.import(loader, next, &import) {
                    let at_import = self.files[next]
                        .document
                        .source
                        .error(import.span.start, format!("cannot import `{}`", import.uri));
                    match error.place {
                        Some(_) => self.diagnostics.extend([at_import, error]),
                        None => self.diagnostics.push(Diagnostic { place: at_import.place, ..error }),
                    }
                }
            }
            next += 1;
        }
        self
    }

    fn import(&mut self, loader: &mut Loader, importer: usize, import: &Import) -> Result<()> {
        let (uri, from) = (import.uri.as_str(), self.files[importer].path.clone());
        let file = uri.split('#').next().unwrap_or(uri);
        if uri.is_empty() || STANDARD.iter().any(|start| uri.starts_with(start)) || file.ends_with(".oclstdlib") {
            return Ok(());
        }
        if file.to_lowercase().ends_with(".ocl") {
            let path =
                loader.locate(file, &from).ok_or_else(|| Diagnostic::error(format!("there is no file `{file}`")))?;
            let imported = self.add(&path)?;
            self.files[importer].documents.push(imported);
            return Ok(());
        }
        let mut packages = loader.import(uri, &from)?;
        let metamodel = loader.metamodel();
        for word in &import.path {
            let inside: Vec<_> = packages.iter().flat_map(|&package| &metamodel[package].subpackages).collect();
            if let Some(&package) = inside.into_iter().find(|&&package| word.is(&metamodel[package].name)) {
                packages = vec![package];
            }
        }
        let alias = import.alias.as_ref().map(|alias| alias.text.clone());
        self.files[importer].packages.extend(packages.into_iter().map(|package| (alias.clone(), package)));
        Ok(())
    }

    /// Each document with all that it sees, directly or through others.
    pub(super) fn linked(&self) -> Vec<Linked<'_>> {
        let link = |start: usize| {
            let (mut visible, mut next) = (indexmap::IndexSet::from([start]), 0);
            while let Some(&file) = visible.get_index(next) {
                visible.extend(&self.files[file].documents);
                next += 1;
            }
            let imports = visible.iter().flat_map(|&file| self.files[file].packages.iter().cloned()).collect();
            Linked { document: &self.files[start].document, imports, visible: visible.into_iter().collect() }
        };
        (0..self.files.len()).map(link).collect()
    }
}
