//! The files under the paths of a request, and those of the projects around them.

use std::io;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Label, Request};
use crate::diagnostic::{Diagnostic, Place, Result};

const BUILD_FOLDERS: [&str; 2] = ["bin", "target"];
/// The current folder stands in for a project that has no marker, but it may be a whole home folder.
const DEPTH_WITHOUT_PROJECT: usize = 3;

/// A file under one of the request's paths.
#[derive(Clone, Debug)]
pub struct File {
    /// Its path, as given or found.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// Its label, if it is a model.
    pub label: Label,
    /// Whether `--valid` or `--invalid` gave the label.
    pub has_given_label: bool,
    /// Whether the request names the file itself, and not a folder above it.
    pub is_named: bool,
}

/// One of the request's paths.
struct Root<'a> {
    path: &'a Path,
    /// Absolute, so that two spellings of a path compare equal. A link to a file keeps its own name.
    real: PathBuf,
    is_folder: bool,
    bytes: u64,
    label: Option<Label>,
}

/// What lies under and around the paths of a request.
pub(super) struct Walk<'a> {
    roots: Vec<Root<'a>>,
    /// By real path, in the order of the request, and by name within a folder.
    files: IndexMap<PathBuf, File, FxBuildHasher>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Walk<'a> {
    pub fn new(request: &'a Request) -> Result<Walk<'a>> {
        let mut walk = Walk { roots: Vec::new(), files: IndexMap::default(), errors: Vec::new() };
        let mut real_folders = FxHashMap::default();
        for (path, label) in request.roots() {
            match Root::new(path, label, &mut real_folders) {
                Ok(root) => walk.add(root),
                // Going on would put examples under the wrong label.
                Err(cause) if label.is_some() => return Err(Diagnostic::io("read", path, &cause)),
                Err(cause) => walk.errors.push(Diagnostic::io("read", path, &cause)),
            }
        }
        walk.give_labels()?;
        Ok(walk)
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.files.values()
    }

    fn add(&mut self, root: Root<'a>) {
        let paths = if root.is_folder { self.list(&root) } else { vec![root.path.to_owned()] };
        // Names count from the root down; for a file, from its own folder.
        let above = root.folder().parent().unwrap_or(root.folder());
        for path in paths {
            let (real, path) = match path.strip_prefix(root.path) {
                Ok(inner) if root.is_folder => (root.real.join(inner), path.strip_prefix(".").unwrap_or(&path).into()),
                _ => (root.real.clone(), path),
            };
            let label = Label::of(real.strip_prefix(above).unwrap_or(&real));
            let bytes = if root.is_folder { path.metadata().map_or(0, |metadata| metadata.len()) } else { root.bytes };
            let file =
                self.files.entry(real).or_insert(File { path, bytes, label, has_given_label: false, is_named: false });
            file.label = file.label.max(label);
            file.is_named |= !root.is_folder;
        }
        self.roots.push(root);
    }

    fn list(&mut self, root: &Root) -> Vec<PathBuf> {
        let in_git = git_root(&root.real).is_some();
        let mut walker = walker(root.path, in_git);
        let listed = self.collect(walker.follow_links(true));
        // Whoever names a folder that git ignores still means its files.
        if listed.is_empty() { self.collect(walker.git_ignore(false)) } else { listed }
    }

    fn collect(&mut self, walker: &WalkBuilder) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for entry in walker.build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => paths.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => self.errors.extend(walk_error(&error).filter(|error| !self.errors.contains(error))),
            }
        }
        paths
    }

    /// Lets the most specific `--valid` or `--invalid` decide.
    fn give_labels(&mut self) -> Result<()> {
        let mut given = FxHashMap::default();
        for (root, label) in self.roots.iter().filter_map(|root| Some((root, root.label?))) {
            if given.insert(root.real.as_path(), label).is_some_and(|other| other != label) {
                return Err(Diagnostic::error("this is given as both --valid and --invalid").at(Place::file(root.path)));
            }
        }
        for (real, file) in self.files.iter_mut().filter(|_| !given.is_empty()) {
            if let Some(&label) = real.ancestors().find_map(|path| given.get(path)) {
                (file.label, file.has_given_label) = (label, true);
            }
        }
        Ok(())
    }

    /// The `.ecore` and `.ocl` files around the request's paths, but for those under them.
    pub fn surroundings(&self) -> Vec<PathBuf> {
        let current = std::env::current_dir().and_then(|current| current.canonicalize()).unwrap_or_default();
        let lacks_metamodel = !self.files().any(|file| has_extension(&file.path, "ecore"));
        let mut folders = FxHashSet::default();
        let mut areas = IndexMap::<_, _, FxBuildHasher>::default();
        for root in self.roots.iter().filter(|root| folders.insert(root.folder())) {
            let is_relative = root.path.is_relative();
            if let Some(project) = enclosing_project(root.folder()) {
                areas.insert((project, None), is_relative);
                continue;
            }
            areas.insert((root.folder(), Some(1)), is_relative);
            if lacks_metamodel && is_relative && root.real.starts_with(&current) {
                areas.insert((&current, Some(DEPTH_WITHOUT_PROJECT)), is_relative);
            }
        }
        let searched: FxHashSet<&Path> = self.roots.iter().map(|root| root.real.as_path()).collect();
        areas.retain(|(top, _), _| !top.ancestors().any(|above| searched.contains(above)));
        let found = areas.into_iter().flat_map(|((top, depth), is_relative)| {
            let paths =
                walker(top, git_root(top).is_some()).max_depth(depth).build().flatten().map(DirEntry::into_path);
            let paths = paths.filter(|path| has_extension(path, "ecore") || has_extension(path, "ocl"));
            paths.filter(|path| path.is_file() && !self.files.contains_key(path)).map(move |path| (path, is_relative))
        });
        let spell = |(path, is_relative): (PathBuf, bool)| {
            is_relative.then(|| pathdiff::diff_paths(&path, &current)).flatten().unwrap_or(path)
        };
        found.collect::<IndexMap<_, _, FxBuildHasher>>().into_iter().map(spell).collect()
    }
}

impl<'a> Root<'a> {
    /// The folder itself, or that of the file.
    fn folder(&self) -> &Path {
        self.real.parent().filter(|_| !self.is_folder).unwrap_or(&self.real)
    }

    fn new(
        path: &'a Path,
        label: Option<Label>,
        real_folders: &mut FxHashMap<&'a Path, PathBuf>,
    ) -> io::Result<Root<'a>> {
        let metadata = path.metadata()?;
        let is_folder = metadata.is_dir();
        let (folder, name) = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !is_folder => (parent, Some(name)),
            _ => (path, None),
        };
        if !real_folders.contains_key(folder) {
            real_folders.insert(folder, Path::new(".").join(folder).canonicalize()?);
        }
        let mut real = real_folders[folder].clone();
        real.extend(name);
        Ok(Root { path, real, is_folder, bytes: metadata.len(), label })
    }
}

/// The files under `paths`, with their labels, and the errors of what could not be listed.
pub fn files_under(paths: &[PathBuf]) -> Result<(Vec<File>, Vec<Diagnostic>)> {
    let request = Request { paths: paths.to_vec(), ..Request::default() };
    let Walk { files, errors, .. } = Walk::new(&request)?;
    Ok((files.into_values().collect(), errors))
}

/// The `.ecore` files of the projects around the files at `paths`.
pub fn metamodels_around(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let request = Request { paths: paths.to_vec(), ..Request::default() };
    Ok(Walk::new(&request)?.surroundings().into_iter().filter(|path| has_extension(path, "ecore")).collect())
}

/// Walks `folder` by name, past hidden files, build folders and what the project's own `.gitignore` files name.
fn walker(folder: &Path, in_git: bool) -> WalkBuilder {
    let is_build_folder = |entry: &DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && BUILD_FOLDERS.iter().any(|name| entry.file_name() == *name)
    };
    let mut walker = WalkBuilder::new(folder);
    walker.standard_filters(false).hidden(true).git_ignore(true).parents(in_git).require_git(in_git);
    walker.sort_by_file_name(Ord::cmp).filter_entry(move |entry| !is_build_folder(entry));
    walker
}

/// A folder that cannot be listed may hide models. A loop of links or an odd `.gitignore` hides none.
fn walk_error(error: &ignore::Error) -> Option<Diagnostic> {
    match error {
        ignore::Error::WithDepth { err, .. } => walk_error(err),
        ignore::Error::WithPath { path, err } if err.is_io() => {
            let cause = path.read_dir().err()?;
            let is_stray_link = cause.kind() == io::ErrorKind::NotFound && !is_expected_to_load(path);
            (!is_stray_link).then(|| Diagnostic::io("read", path.strip_prefix(".").unwrap_or(path), &cause))
        }
        _ => None,
    }
}

/// The nearest folder with a `.project`, else the git root.
fn enclosing_project(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".project").is_file()).or_else(|| git_root(folder))
}

fn git_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Whether the extension says that the file is meant for EMF.
pub(crate) fn is_expected_to_load(path: &Path) -> bool {
    has_extension(path, "xmi") || has_extension(path, "ecore")
}
