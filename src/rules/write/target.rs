//! Which metamodel an `.ecore` output is made from.
//!
//! It is read afresh, since it may have been edited while the rules were learned, or be a copy that was not loaded.

use std::path::Path;

use indexmap::IndexSet;

use super::{Delivery, Entry, file_of, names_of};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::{ClassId, Metamodel, PackageId};
use crate::locate::identity;
use crate::ocl::Environment;
use crate::xmi::{Loader, Outline};

pub struct Target<'a> {
    /// The file to start from.
    pub source: &'a Path,
    pub outline: Outline,
    /// The metamodel that was read from the same bytes.
    pub environment: Environment,
    /// The rules, on the classes of that metamodel.
    pub entries: Vec<Entry>,
}

impl<'a> Target<'a> {
    /// The file at `path`, whose content is `old`. If there is none, it is the file that `path` is to be a copy of.
    pub fn read(delivery: &Delivery<'a>, path: &'a Path, old: Option<&[u8]>) -> Result<Target<'a>> {
        let ours = &**delivery.environment.metamodel();
        let files: IndexSet<&Path> = ours.packages().filter_map(|package| file_of(ours, package)).collect();
        let namesake = || files.iter().copied().find(|file| file.file_name() == path.file_name());
        let source = old.map(|_| path).or_else(namesake).or(file_of(ours, delivery.home)).ok_or_else(|| {
            let error = Diagnostic::error("the built-in Ecore cannot be annotated").at(Place::file(path));
            error.with_help("write the rules to an .ocl file")
        })?;
        let bytes = match old {
            Some(old) => old.to_vec(),
            None => std::fs::read(source).map_err(|cause| Diagnostic::io("read", source, &cause))?,
        };
        let refusal = |message: String| {
            Diagnostic::error(message)
                .at(Place::file(source))
                .with_help("name another file, or one that is not there yet")
        };

        let mut loader = Loader::new();
        loader.supply(source, &bytes);
        loader.offer(&files.iter().collect::<Vec<_>>());
        let roots = loader.load_metamodel(source)?;
        if !ours.packages().any(|package| twins(ours, package, loader.metamodel()).any(|twin| roots.contains(&twin))) {
            return Err(refusal("this file holds another metamodel than the one that the rules are for".to_owned()));
        }
        for package in ours.packages().filter(|&package| ours[package].parent.is_none()) {
            if let (None, Some(file)) =
                (twins(ours, package, &loader.metamodel().clone()).next(), file_of(ours, package))
            {
                loader.load_metamodel(file)?;
            }
        }
        let environment = Environment::new(loader.metamodel().clone());
        let moved = |entry: &Entry| {
            let fits = |&twin: &ClassId| environment.parse(twin, &entry.text).is_ok();
            let twin = twin_class(ours, entry.class, environment.metamodel()).filter(fits);
            let stale = || refusal(format!("this copy of the metamodel lacks something that `{}` needs", entry.name));
            Ok(Entry { class: twin.ok_or_else(stale)?, ..entry.clone() })
        };
        let entries = delivery.entries.iter().map(moved).collect::<Result<_>>()?;
        Ok(Target { source, outline: Outline::new(source, bytes)?, environment, entries })
    }
}

/// The packages that `file` declares.
pub fn packages_in(metamodel: &Metamodel, file: &Path) -> Vec<PackageId> {
    let file = identity(file);
    let declares = |&package: &PackageId| file_of(metamodel, package).is_some_and(|own| identity(own) == file);
    metamodel.packages().filter(declares).collect()
}

/// The packages of `theirs` with the names and the nsURI of `package`. A file is no twin of a built-in package.
fn twins(ours: &Metamodel, package: PackageId, theirs: &Metamodel) -> impl Iterator<Item = PackageId> {
    let (names, own) = (names_of(ours, package), &ours[package]);
    theirs.packages().filter(move |&twin| {
        let other = &theirs[twin];
        own.ns_uri == other.ns_uri && own.place.is_some() == other.place.is_some() && names_of(theirs, twin) == names
    })
}

fn twin_class(ours: &Metamodel, class: ClassId, theirs: &Metamodel) -> Option<ClassId> {
    twins(ours, ours[class].package, theirs).find_map(|twin| theirs.classifier_named(twin, &ours[class].name)?.class())
}
