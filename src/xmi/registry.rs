//! Which package a namespace means, and which file a URI means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::by_file::ByFile;
use super::catalog::{Catalog, Key};
use super::files::Files;
use super::namespaces::XSD;
use crate::diagnostic::Diagnostic;
use crate::ecore::{Metamodel, Package, PackageId, vocabulary};
use crate::locate::{identity, nearest};

/// Why a file was not read to its end.
#[derive(Debug)]
pub(super) enum Stop {
    Error(Diagnostic),
    /// This metamodel has to be loaded first.
    Needs(PathBuf),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Stop {
        Stop::Error(error)
    }
}

/// The file part of a reference.
pub(super) enum Target {
    BuiltIn(PackageId),
    File(PathBuf),
}

/// What is known while files are read. Readers only look at it, so they can work in parallel.
#[derive(Clone, Debug)]
pub(super) struct Registry {
    pub(super) metamodel: Arc<Metamodel>,
    pub(super) files: Files,
    pub(super) catalogs: Vec<Arc<Catalog>>,
    /// The outcome for each metamodel file that was tried: its packages, subpackages included.
    pub(super) loaded: ByFile<Result<Vec<PackageId>, Diagnostic>>,
    pub(super) by_namespace: FxHashMap<String, Vec<PackageId>>,
    /// The packages that were loaded only because a model asked for them.
    pub(super) on_demand: FxHashSet<PackageId>,
    /// Whether some package has ExtendedMetaData.
    pub(super) has_xml_names: bool,
}

impl Default for Registry {
    fn default() -> Registry {
        Registry {
            metamodel: Metamodel::built_in().clone(),
            files: Files::default(),
            catalogs: Vec::new(),
            loaded: ByFile::default(),
            by_namespace: FxHashMap::default(),
            on_demand: FxHashSet::default(),
            has_xml_names: false,
        }
    }
}

/// The namespace by which a model names `package`. Tools such as ATL use the name of one that has no nsURI.
pub(super) fn namespace_of(package: &Package) -> &str {
    if package.ns_uri.is_empty() { &package.name } else { &package.ns_uri }
}

impl Registry {
    /// The package that `namespace` means in the file `from`, whose `schemaLocation` for it is `location`.
    ///
    /// Metamodels that were given come first, then the location, then those that were offered. Among several, the
    /// location picks one, or else the nearest by folder wins.
    pub(super) fn package(
        &self,
        namespace: &str,
        location: Option<&str>,
        from: &Path,
    ) -> Result<Option<PackageId>, Stop> {
        let schema_types = (namespace == XSD).then_some(vocabulary().xml_type_package);
        if let Some(built_in) = Metamodel::built_in_package(namespace).or(schema_types) {
            return Ok(Some(built_in));
        }
        let known = self.by_namespace.get(namespace).map_or(&[][..], Vec::as_slice);
        let (on_demand, given): (Vec<_>, Vec<_>) = known.iter().partition(|package| self.on_demand.contains(package));
        if let [only] = given[..] {
            return Ok(Some(only));
        }
        let located = |uri: &str| self.files.locate(uri.split('#').next().unwrap_or(uri), from);
        let named = location.and_then(located).filter(|path| path.extension().is_none_or(|end| end != "xsd"));
        let pick = |paths: Vec<&Path>| {
            let same =
                named.as_deref().map(identity).and_then(|named| paths.iter().find(|path| identity(path) == named));
            same.copied().or_else(|| nearest(paths.iter().copied(), from, |path| path)).map(Path::to_owned)
        };
        let file = pick(self.paths_of(&given))
            .or_else(|| named.clone())
            .or_else(|| pick(self.offered(Key::Namespace(namespace)).collect()))
            .or_else(|| pick(self.paths_of(&on_demand)))
            .or_else(|| located(namespace).filter(|_| !namespace.is_empty()));
        file.map_or(Ok(None), |file| self.package_in(file, namespace))
    }

    /// A file that lacks the namespace gives its first package, as in EMF.
    fn package_in(&self, file: PathBuf, namespace: &str) -> Result<Option<PackageId>, Stop> {
        let packages = self.loaded.get(&file).ok_or(Stop::Needs(file))?.as_ref().map_err(Clone::clone)?;
        let declaring = packages.iter().find(|&&package| namespace_of(&self.metamodel[package]) == namespace);
        Ok(declaring.or(packages.first()).copied())
    }

    /// What the part of a reference before its `#` means in the file `from`.
    pub(super) fn target(&self, uri: &str, from: &Path) -> Option<Target> {
        if let Some(built_in) = Metamodel::built_in_package(uri) {
            return Some(Target::BuiltIn(built_in));
        }
        let loaded = self.paths_of(self.by_namespace.get(uri).map_or(&[], Vec::as_slice));
        let declaring = || {
            nearest(loaded.into_iter().chain(self.offered(Key::Namespace(uri))), from, |path| path).map(Path::to_owned)
        };
        let is_web_address = uri.starts_with("http:") || uri.starts_with("https:");
        let located = || self.files.locate(uri, from);
        if is_web_address { declaring().or_else(located) } else { located().or_else(declaring) }.map(Target::File)
    }

    pub(super) fn offered<'r>(&'r self, key: Key<'r>) -> impl Iterator<Item = &'r Path> {
        self.catalogs.iter().flat_map(move |catalog| catalog.declaring(key, &self.files))
    }

    fn paths_of(&self, packages: &[PackageId]) -> Vec<&Path> {
        packages.iter().filter_map(|&package| Some(&*self.metamodel[package].place.as_ref()?.path)).collect()
    }

    /// The error for a namespace that no package has.
    pub(super) fn unknown_namespace(&self, namespace: &str, element: &str) -> Diagnostic {
        if namespace.is_empty() {
            return Diagnostic::error(format!("`{element}` is in no namespace, so it is of no known metamodel"));
        }
        let mut known: Vec<_> = self.by_namespace.keys().map(String::as_str).filter(|uri| !uri.is_empty()).collect();
        known.sort_unstable();
        let help = match known[..] {
            [only] => format!("the metamodel in use has the nsURI `{only}`; name another with --metamodel"),
            _ => "name its .ecore file with --metamodel".into(),
        };
        Diagnostic::error(format!("no known metamodel has the nsURI `{namespace}`")).with_help(help)
    }
}
