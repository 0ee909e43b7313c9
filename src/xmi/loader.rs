//! The loader: metamodels into one growing [`Metamodel`], and models against it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::assembly::{Assembly, Purpose};
use super::catalog::{Catalog, Key};
use super::classify::{Kind, classify};
use super::lift::lift;
use super::reflect::Element;
use super::registry::{Registry, Stop, Target, namespace_of};
use super::{Dump, Source, size};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::{EXTENDED_META_DATA, Metamodel, PackageId, vocabulary};
use crate::locate::nearest;
use crate::model::{FileId, Model};

/// A model, with warnings of what its file states and EMF would not keep.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The file's objects, and those of the files that it reaches.
    pub model: Model,
    /// The warnings.
    pub warnings: Vec<Diagnostic>,
}

/// Reads metamodels and models. It never uses the network.
#[derive(Clone, Debug)]
pub struct Loader {
    registry: Registry,
    /// Every metamodel file, as a model of Ecore.
    sources: Assembly,
    warnings: Vec<Diagnostic>,
}

impl Default for Loader {
    fn default() -> Loader {
        static BUILT_IN: LazyLock<Assembly> = LazyLock::new(Assembly::for_metamodels);
        Loader { registry: Registry::default(), sources: BUILT_IN.clone(), warnings: Vec::new() }
    }
}

impl Loader {
    /// A loader that knows only the built-in packages.
    pub fn new() -> Loader {
        Loader::default()
    }

    /// All packages so far.
    pub fn metamodel(&self) -> &Arc<Metamodel> {
        &self.registry.metamodel
    }

    /// The warnings about metamodels since the last call.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Makes `bytes` the content of `path`, whatever is on the disk.
    pub fn supply(&mut self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        self.registry.files.supply(path.as_ref(), bytes.as_ref());
    }

    /// Names metamodel files that are loaded only if their namespace is asked for.
    pub fn offer(&mut self, paths: &[impl AsRef<Path>]) {
        self.offer_catalog(Catalog::new(paths).into());
    }

    /// As [`offer`](Loader::offer), with a catalog that many loaders can share.
    pub fn offer_catalog(&mut self, catalog: Arc<Catalog>) {
        self.registry.catalogs.push(catalog);
    }

    /// The file of the metamodel that `uri`, a path or an nsURI, names in the file `from`. Nothing is loaded.
    pub fn metamodel_file(&self, uri: &str, from: &Path) -> Option<PathBuf> {
        let file = |uri| if let Target::File(path) = self.registry.target(uri, from)? { Some(path) } else { None };
        uri.split_once('#').and_then(|(before, _)| file(before)).or_else(|| file(uri))
    }

    /// Of the offered files that declare a package with this name, the nearest to `from`.
    pub fn package_file(&self, name: &str, from: &Path) -> Option<PathBuf> {
        nearest(self.registry.offered(Key::Name(name)), from, |path| path).map(Path::to_owned)
    }

    /// The metamodel that was loaded from `path`, spelt just so, as objects of Ecore.
    pub fn source(&self, path: &Path) -> Option<Source<'_>> {
        let Assembly { model, dangling, .. } = &self.sources;
        Some(Source { model, file: FileId::new(model.files().iter().rposition(|file| **file == *path)?), dangling })
    }

    /// The existing file that `uri` names in the file `from`.
    pub fn locate(&self, uri: &str, from: &Path) -> Option<PathBuf> {
        self.registry.files.locate(uri, from)
    }

    /// What the file at `path` holds. It is read only as far as its first known root.
    pub fn classify(&self, path: impl AsRef<Path>) -> Result<Kind> {
        Ok(self.classify_and_pair(path.as_ref())?.0)
    }

    /// As [`classify`](Loader::classify), and for a model also the file of the metamodel that it would be read with.
    pub fn classify_and_pair(&self, path: &Path) -> Result<(Kind, Option<PathBuf>)> {
        classify(&self.registry, path)
    }

    /// Loads a metamodel and the files that it reaches, and gives the outermost packages of that file.
    pub fn load_metamodel(&mut self, path: impl AsRef<Path>) -> Result<Vec<PackageId>> {
        self.load_metamodels(&[path]).remove(0)
    }

    /// As [`load_metamodel`](Loader::load_metamodel), for files that may name each other by nsURI.
    pub fn load_metamodels(&mut self, paths: &[impl AsRef<Path>]) -> Vec<Result<Vec<PackageId>>> {
        self.offer(paths);
        let loaded = paths.iter().map(|path| self.load_given(path.as_ref())).collect();
        self.registry.catalogs.pop();
        loaded
    }

    fn load_given(&mut self, path: &Path) -> Result<Vec<PackageId>> {
        let packages = self.add_metamodel(path)?;
        self.registry.on_demand.retain(|package| !packages.contains(package));
        let meta = self.metamodel();
        Ok(packages
            .iter()
            .copied()
            .filter(|&id| meta[id].parent.is_none_or(|parent| !packages.contains(&parent)))
            .collect())
    }

    /// The packages that an OCL `import` in the file `from` means. `uri` is a path, an nsURI or a `platform:` URI,
    /// with or without a fragment. A file with the nsURI of a metamodel that is loaded means that metamodel.
    pub fn import(&mut self, uri: &str, from: &Path) -> Result<Vec<PackageId>> {
        let (file, fragment) =
            uri.split_once('#').filter(|_| !self.registry.by_namespace.contains_key(uri)).unwrap_or((uri, ""));
        let path = match self.registry.target(file, from) {
            None => return Err(Diagnostic::error(format!("`{file}` is no file and no known nsURI"))),
            Some(Target::BuiltIn(package)) => return Ok(vec![package]),
            Some(Target::File(path)) => self.loaded_twin(&path, from).unwrap_or(path),
        };
        let outermost = self.load_given(&path)?;
        let declaring =
            self.add_metamodel(&path)?.into_iter().find(|&package| self.metamodel()[package].ns_uri == file);
        if fragment.is_empty() {
            return Ok(declaring.map_or(outermost, |package| vec![package]));
        }
        let source = self.source_of(&path)?;
        let found = self.sources.finder.find(&self.sources.model, source, fragment, None);
        match found.and_then(|object| self.sources.elements.get(object)) {
            Some(Element::Package(package)) => Ok(vec![package]),
            _ => Err(Diagnostic::error(format!("`{fragment}` is no package in `{file}`"))),
        }
    }

    /// The loaded file that declares the nsURI of the one at `path`, if that is not loaded itself.
    fn loaded_twin(&self, path: &Path, from: &Path) -> Option<PathBuf> {
        if self.registry.loaded.get(path).is_some() {
            return None;
        }
        let (catalog, meta) = (Catalog::new([path]), self.metamodel());
        let twins =
            meta.packages().filter(|package| !self.registry.on_demand.contains(package)).filter_map(|package| {
                let place = meta[package].place.as_ref()?;
                catalog
                    .declaring(Key::Namespace(&meta[package].ns_uri), &self.registry.files)
                    .next()
                    .map(|_| &*place.path)
            });
        nearest(twins, from, |path| path).map(Path::to_owned)
    }

    fn source_of(&mut self, path: &Path) -> Result<FileId> {
        loop {
            match self.sources.add(&self.registry, path) {
                Ok(file) => return Ok(file),
                Err(Stop::Error(error)) => return Err(error),
                Err(Stop::Needs(other)) => self.add_on_demand(&other),
            }
        }
    }

    /// All packages of the file, which is read and lifted unless it was tried before.
    fn add_metamodel(&mut self, path: &Path) -> Result<Vec<PackageId>> {
        if let Some(outcome) = self.registry.loaded.get(path) {
            return outcome.clone();
        }
        let circular = Diagnostic::error("this file holds an object of a class that it defines itself");
        self.registry.loaded.add(path, Err(circular.at(Place::file(path))));
        let outcome = self.source_of(path).and_then(|file| self.lift_from(file));
        self.registry.loaded.insert(path, outcome.clone());
        outcome
    }

    /// A failure is kept in the registry, and reported by whatever asked for the file.
    fn add_on_demand(&mut self, path: &Path) {
        let known = self.metamodel().packages().len();
        let _ = self.add_metamodel(path);
        self.registry.on_demand.extend(self.registry.metamodel.packages().skip(known));
    }

    /// Lifts `file` and the files that were read after it, which are those that it reaches.
    fn lift_from(&mut self, file: FileId) -> Result<Vec<PackageId>> {
        self.warnings.extend(self.sources.take_warnings());
        let (source, registry) = (&self.sources.model, &mut self.registry);
        source.objects_of(file).next().map_or(Ok(()), |first| size::check(source, first))?;
        let files = file.index()..source.files().len();
        let meta = Arc::make_mut(&mut registry.metamodel);
        let packages =
            lift(source, files.clone(), &self.sources.dangling, meta, &mut self.sources.elements, &mut self.warnings);
        let of_file = |file| packages.iter().filter(|pair| pair.0 == file).map(|pair| pair.1).collect::<Vec<_>>();
        for reached in files.skip(1).map(FileId::new).filter(|&reached| !of_file(reached).is_empty()) {
            registry.loaded.insert(&source.files()[reached.index()], Ok(of_file(reached)));
        }
        for &(_, package) in &packages {
            for namespace in
                [namespace_of(&meta[package])].into_iter().chain(meta.is_unqualified(package).then_some(""))
            {
                registry.by_namespace.entry(namespace.to_owned()).or_default().push(package);
            }
        }
        registry.has_xml_names |= source.strings().find(EXTENDED_META_DATA).is_some();
        let is_ecore = |root| source.metamodel()[source.class_of(root)].package == vocabulary().package;
        match source.roots(file).next().filter(|&root| !is_ecore(root) && of_file(file).is_empty()) {
            Some(root) => Err(Diagnostic::error("this file holds a model, not a metamodel").at(source.place(root))),
            None => Ok(self.packages_of(file)),
        }
    }

    fn packages_of(&self, file: FileId) -> Vec<PackageId> {
        let (meta, path) = (self.metamodel(), &self.sources.model.files()[file.index()]);
        meta.packages()
            .filter(|&id| meta[id].place.as_ref().is_some_and(|place| Arc::ptr_eq(&place.path, path)))
            .collect()
    }

    /// Loads a model, with the files that it reaches and any metamodels that it locates.
    pub fn load_model(&mut self, path: impl AsRef<Path>) -> Result<Loaded> {
        Ok(self.assemble(path.as_ref(), &[], Purpose::Evaluation)?.0)
    }

    /// Loads models in parallel, each on its own. All of them end up with [`metamodel`](Loader::metamodel).
    pub fn load_models(&mut self, paths: &[impl AsRef<Path> + Sync]) -> Vec<Result<Loaded>> {
        let mut outcomes: Vec<_> = paths.iter().map(|_| None).collect();
        while outcomes.iter().any(Option::is_none) {
            let attempt = |(outcome, path): (&mut Option<Result<Loaded>>, &_)| {
                match Assembly::load(&self.registry, AsRef::as_ref(path), &[], Purpose::Evaluation) {
                    Ok((loaded, _)) => *outcome = Some(Ok(loaded)),
                    Err(Stop::Error(error)) => *outcome = Some(Err(error)),
                    Err(Stop::Needs(metamodel)) => return Some(metamodel),
                }
                None
            };
            let waiting = outcomes.par_iter_mut().zip(paths).filter(|(outcome, _)| outcome.is_none());
            let needed: Vec<_> = waiting.filter_map(attempt).collect();
            needed.iter().for_each(|metamodel| self.add_on_demand(metamodel));
        }
        for loaded in outcomes.iter_mut().flatten().flatten() {
            loaded.model.rebind(self.metamodel().clone());
        }
        outcomes.into_iter().flatten().collect()
    }

    /// Loads models into one graph, to be shown.
    pub fn dump(&mut self, first: &Path, others: &[&Path]) -> Result<Dump> {
        let (loaded, files) = self.assemble(first, others, Purpose::Display)?;
        Ok(Dump::new(loaded, files))
    }

    fn assemble(&mut self, own: &Path, others: &[&Path], purpose: Purpose) -> Result<(Loaded, Vec<FileId>)> {
        loop {
            match Assembly::load(&self.registry, own, others, purpose) {
                Ok(loaded) => return Ok(loaded),
                Err(Stop::Error(error)) => return Err(error),
                Err(Stop::Needs(metamodel)) => self.add_on_demand(&metamodel),
            }
        }
    }
}
