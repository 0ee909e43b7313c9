//! Sorts files into metamodels, rules, models and the rest.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::walk::{File, Walk, has_extension, is_expected_to_load};
use super::{Request, name_some};
use crate::diagnostic::{Diagnostic, Place, Result, Severity};
use crate::ecore::Metamodel;
use crate::locate::{identity, nearest};
use crate::phrase::{counted, list};
use crate::rules::{Documents, Header};
use crate::xmi::{Kind, Loader};

/// What `--metamodel` calls the built-in Ecore.
const ECORE: &str = "ecore";
/// Files that may look like XML, but that nobody would take for a model.
const PAGES: [&str; 3] = ["html", "htm", "svg"];

#[derive(Default)]
pub(super) struct Sources {
    pub loader: Loader,
    pub is_of_ecore: bool,
    pub models: Vec<File>,
    pub diagnostics: Vec<Diagnostic>,
    /// Metamodels that are loaded only when they are needed.
    pub spare_metamodels: Vec<PathBuf>,
    /// Rule files that apply in any case.
    pub rules: Vec<PathBuf>,
    /// Rule files of the enclosing project, which apply once their metamodel is loaded.
    pub spare_rules: Vec<(PathBuf, Header)>,
}

/// A file, and what it looked like before the rule files had brought in their metamodels.
pub(super) type Unsorted = (File, Result<Kind>);

impl Sources {
    /// Loads the metamodels, lists the rule files, and gives back the other files.
    pub fn find(request: &Request) -> Result<(Sources, Vec<Unsorted>)> {
        check_flags(request)?;
        let walk = Walk::new(request)?;
        if let (None, [only]) = (walk.files().next(), &walk.errors[..]) {
            return Err(only.clone());
        }
        let (built_in, given): (Vec<_>, Vec<_>) = request.metamodels.iter().cloned().partition(|path| *path == *ECORE);
        let mut sources = Sources {
            loader: Loader::new(),
            is_of_ecore: !built_in.is_empty(),
            models: Vec::new(),
            diagnostics: walk.errors.clone(),
            spare_metamodels: Vec::new(),
            rules: request.rules.clone(),
            spare_rules: Vec::new(),
        };
        let named = walk.files().filter(|file| file.is_named && file.bytes == 0).map(|file| &file.path);
        given.iter().chain(named).for_each(|path| sources.hold_if_pipe(path));
        sources.loader.load_metamodels(&given).into_iter().collect::<Result<Vec<_>>>()?;

        let seeks_metamodels = request.metamodels.is_empty();
        let seeks_rules = seeks_metamodels && request.rules.is_empty();
        let around = if seeks_metamodels { walk.surroundings() } else { Vec::new() };
        let (rules_around, metamodels_around): (Vec<_>, _) = around.into_iter().partition(|path| is_ocl(path));
        let (rules, others): (Vec<_>, Vec<_>) = walk.files().partition(|file| is_ocl(&file.path));
        sources.add_rules(rules.into_iter().filter(|file| seeks_rules || file.is_named));
        if seeks_rules {
            let with_header = |path: PathBuf| Header::read(&path).ok().map(|header| (path, header));
            sources.spare_rules = rules_around.into_par_iter().filter_map(with_header).collect();
        }
        sources.add_spare_metamodels(metamodels_around);
        let others = sources.take_ecore_files(others, seeks_metamodels);
        let unsorted = sources.classify(others, seeks_metamodels);
        Ok((sources, unsorted))
    }

    /// A pipe, such as `<(git show main:a.xmi)`, can be read only once.
    fn hold_if_pipe(&mut self, path: &Path) {
        if let Some(Ok(bytes)) = (!path.is_file()).then(|| std::fs::read(path)) {
            self.loader.supply(path, bytes);
        }
    }

    fn add_rules<'a>(&mut self, files: impl Iterator<Item = &'a File>) {
        let mut queries = Vec::new();
        for file in files {
            let is_query = !file.is_named && Header::read(&file.path).is_ok_and(|header| header.is_expression);
            if is_query { &mut queries } else { &mut self.rules }.push(file.path.clone());
        }
        let note = skipped(&queries, ".ocl file", " with a bare expression and no `context`");
        self.diagnostics.extend(note.map(|note| Diagnostic { severity: Severity::Warning, ..note }));
    }

    fn add_spare_metamodels(&mut self, paths: Vec<PathBuf>) {
        let kinds: Vec<_> = paths.par_iter().map(|path| self.loader.classify(path)).collect();
        for (path, kind) in paths.into_iter().zip(kinds) {
            match kind {
                // It lies outside the given paths, and may have nothing to do with them.
                Err(error) => self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..error }),
                Ok(_) => self.spare_metamodels.push(path),
            }
        }
        self.loader.offer(&self.spare_metamodels);
    }

    /// Loads the `.ecore` files among `files` that are metamodels, or too broken to tell, and gives back the rest.
    fn take_ecore_files<'a>(&mut self, files: Vec<&'a File>, seeks: bool) -> Vec<&'a File> {
        let is_metamodel = |file: &&File| {
            seeks
                && has_extension(&file.path, "ecore")
                && matches!(self.loader.classify(&file.path), Ok(Kind::Metamodel | Kind::NotXml) | Err(_))
        };
        let (metamodels, others): (Vec<_>, _) = files.into_par_iter().partition(is_metamodel);
        self.load_metamodels(&metamodels.iter().map(|file| &file.path).collect::<Vec<_>>());
        others
    }

    /// Looks at the root of each file, and loads the metamodels that are named or that a model needs.
    fn classify(&mut self, files: Vec<&File>, seeks: bool) -> Vec<Unsorted> {
        let kinds: Vec<_> = files.par_iter().map(|file| self.loader.classify_and_pair(&file.path)).collect();
        let (mut wanted, mut spare, mut unsorted) = (IndexSet::new(), Vec::new(), Vec::new());
        for (file, kind) in files.into_iter().cloned().zip(kinds) {
            match kind {
                Ok((Kind::Metamodel, _)) if self.is_of_ecore => unsorted.push((file, Ok(Kind::Model))),
                Ok((Kind::Metamodel, _)) if file.is_named => wanted.extend([file.path]),
                // Under another extension than .ecore it is often a backup.
                Ok((Kind::Metamodel, _)) => spare.extend(seeks.then_some(file.path)),
                Ok((kind, metamodel)) => {
                    wanted.extend(metamodel);
                    unsorted.push((file, Ok(kind)));
                }
                Err(error) => unsorted.push((file, Err(error))),
            }
        }
        self.loader.offer(&spare);
        self.spare_metamodels.extend(spare);
        self.load_metamodels(&Vec::from_iter(wanted));
        unsorted
    }

    fn load_metamodels(&mut self, paths: &[impl AsRef<Path>]) {
        for error in self.loader.load_metamodels(paths).into_iter().filter_map(Result::err) {
            if !self.diagnostics.contains(&error) {
                self.diagnostics.push(error);
            }
        }
    }

    pub fn load_spare_metamodels(&mut self) {
        let spare = std::mem::take(&mut self.spare_metamodels);
        self.load_metamodels(&spare);
    }

    /// Parses the rule files that apply by now, and loads the metamodels that they import.
    pub fn load_documents(&mut self) -> Documents {
        loop {
            let documents = Documents::load(&mut self.loader, &self.rules);
            let files = if self.spare_rules.is_empty() { Vec::new() } else { files_of(self.loader.metamodel()) };
            let loaded: FxHashSet<_> = files.into_iter().map(identity).collect();
            let spare = std::mem::take(&mut self.spare_rules).into_iter();
            let (more, spare): (Vec<_>, _) = spare.partition(|(path, header)| self.applies(path, header, &loaded));
            self.spare_rules = spare;
            if more.is_empty() {
                self.diagnostics.extend(self.loader.take_warnings());
                return documents;
            }
            self.rules.extend(more.into_iter().map(|(path, _)| path));
        }
    }

    /// Whether a document imports a loaded metamodel or, if it has no import, names one of its packages.
    fn applies(&self, path: &Path, header: &Header, loaded: &FxHashSet<PathBuf>) -> bool {
        let metamodel = self.loader.metamodel();
        let packages = || metamodel.packages().map(|id| &metamodel[id]).filter(|package| package.place.is_some());
        if header.imports.is_empty() {
            return packages().any(|package| header.packages.contains(&package.name));
        }
        header.imports.iter().any(|uri| {
            let file = uri.split('#').next().unwrap_or(uri);
            packages().any(|package| [file, uri].contains(&package.ns_uri.as_str()))
                || self.loader.locate(file, path).is_some_and(|file| loaded.contains(&identity(&file)))
        })
    }

    /// Keeps the models, and the files that ought to be models, so that reading them says what is wrong.
    pub fn sort_models(&mut self, mut unsorted: Vec<Unsorted>) {
        let must_load = |file: &File| file.is_named || is_expected_to_load(&file.path);
        unsorted.par_iter_mut().for_each(|(file, kind)| {
            if matches!(kind, Ok(Kind::Foreign(_))) && !must_load(file) {
                *kind = self.loader.classify(&file.path);
            }
        });
        let extension = |file: &File| file.path.extension().filter(|&found| found != "xml").map(OsString::from);
        let models = unsorted.iter().filter(|(_, kind)| matches!(kind, Ok(Kind::Model)));
        let in_use: FxHashSet<_> = models.filter_map(|(file, _)| extension(file)).collect();
        let (mut diagrams, mut foreign) = (Vec::new(), Vec::new());
        for (file, kind) in unsorted {
            match kind {
                Ok(Kind::Diagram) if !file.is_named => diagrams.push(file.path),
                Ok(Kind::Model) => self.models.push(file),
                _ if must_load(&file) => self.models.push(file),
                Ok(Kind::NotXml) | Err(_) if extension(&file).is_some_and(|found| in_use.contains(&found)) => {
                    self.models.push(file);
                }
                Ok(Kind::NotXml) => {}
                _ if PAGES.iter().any(|page| has_extension(&file.path, page)) => {}
                _ => foreign.push(file.path),
            }
        }
        self.diagnostics.extend(skipped(&diagrams, "diagram", ""));
        self.diagnostics.extend(skipped(&foreign, "XML file", " of no known metamodel"));
        self.diagnostics.extend(rival_metamodels(self.loader.metamodel(), &self.models));
    }
}

/// Refuses a file that is given with the flag for the other kind.
fn check_flags(request: &Request) -> Result<()> {
    let swaps = [
        (&request.metamodels, "ocl", "a rule file", "--rules"),
        (&request.rules, "ecore", "a metamodel", "--metamodel"),
    ];
    swaps.into_iter().try_for_each(|(paths, extension, kind, flag)| {
        let Some(path) = paths.iter().find(|path| has_extension(path, extension)) else { return Ok(()) };
        Err(Diagnostic::error(format!("this is {kind}"))
            .at(Place::file(path))
            .with_help(format!("pass it with {flag}")))
    })
}

/// A warning for each nsURI whose files are equally near to some model, so that its choice among them is arbitrary.
fn rival_metamodels(metamodel: &Metamodel, models: &[File]) -> Vec<Diagnostic> {
    let mut by_uri = IndexMap::<&str, IndexSet<&Path>>::new();
    for package in metamodel.packages().map(|id| &metamodel[id]).filter(|package| package.parent.is_none()) {
        by_uri.entry(&package.ns_uri).or_default().extend(package.place.as_ref().map(|place| &*place.path));
    }
    let warn = |(uri, files): (&str, IndexSet<&Path>)| {
        let folders: IndexMap<_, _> = models.iter().map(|model| (model.path.parent(), &model.path)).collect();
        let (taken, rival) = folders.into_values().find_map(|model| {
            let first = nearest(files.iter().copied(), model, |path| path)?;
            nearest(files.iter().copied().rev(), model, |path| path)
                .filter(|&last| last != first)
                .map(|last| (first, last))
        })?;
        let message = format!(
            "{} has the same nsURI, `{uri}`, and is as near to the models; it is taken for those with no schemaLocation, \
             and the rules of this file are not",
            taken.display()
        );
        Some(Diagnostic::warning(message).at(Place::file(rival)).with_help("choose one with --metamodel FILE"))
    };
    by_uri.into_iter().filter(|(uri, files)| !uri.is_empty() && files.len() > 1).filter_map(warn).collect()
}

fn is_ocl(path: &Path) -> bool {
    has_extension(path, "ocl")
}

fn skipped(paths: &[PathBuf], noun: &str, reason: &str) -> Option<Diagnostic> {
    let names = list(&name_some(paths.iter().map(PathBuf::as_path)), "and");
    (!paths.is_empty()).then(|| Diagnostic::note(format!("skipped {}{reason}: {names}", counted(paths.len(), noun))))
}

/// The files that `metamodel` was read from.
pub(super) fn files_of(metamodel: &Metamodel) -> Vec<&Path> {
    let places = metamodel.packages().filter_map(|package| metamodel[package].place.as_ref());
    places.map(|place| &*place.path).collect::<IndexSet<_>>().into_iter().collect()
}
