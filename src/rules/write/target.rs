//! Which metamodel an `.ecore` output is made from.

use std::path::Path;

use indexmap::IndexSet;

use super::{Delivery, Entry, file_of, names_of};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::{ClassId, Metamodel, PackageId};
use crate::locate::identity;
use crate::ocl::Environment;
use crate::xmi::Loader;

pub struct Target<'a> {
    /// The file to start from.
    pub source: &'a Path,
    /// The metamodel that has it.
    pub environment: Environment,
    /// The rules, on the classes of that metamodel.
    pub entries: Vec<Entry>,
}

impl<'a> Target<'a> {
    pub fn new(delivery: &Delivery<'a>, path: &'a Path, exists: bool) -> Result<Target<'a>> {
        let metamodel = delivery.environment.metamodel();
        let files: IndexSet<&Path> = metamodel.packages().filter_map(|package| file_of(metamodel, package)).collect();
        let own = packages_in(metamodel, path);
        // A copy that lies in the project is loaded beside its original, and the rules may be on either's classes.
        let has_twin = |&package: &PackageId| {
            metamodel
                .packages()
                .any(|other| !own.contains(&other) && are_twins((metamodel, package), (metamodel, other)))
        };
        if exists && (own.is_empty() || own.iter().any(has_twin)) {
            return Target::earlier_copy(delivery, path, &files.into_iter().collect::<Vec<_>>());
        }
        let namesake = || files.iter().copied().find(|file| file.file_name() == path.file_name());
        let source =
            exists.then_some(path).or_else(namesake).or(file_of(metamodel, delivery.home)).ok_or_else(|| {
                let error = Diagnostic::error("the built-in Ecore cannot be annotated").at(Place::file(path));
                error.with_help("write the rules to an .ocl file")
            })?;
        Ok(Target { source, environment: delivery.environment.clone(), entries: delivery.entries.to_vec() })
    }

    /// Loads `path` apart from the metamodel's `files`, and moves the rules to its classes.
    fn earlier_copy(delivery: &Delivery, path: &'a Path, files: &[&Path]) -> Result<Target<'a>> {
        let refusal = |message: String| {
            Diagnostic::error(message)
                .at(Place::file(path))
                .with_help("delete it to get a fresh copy, or name another file")
        };
        let mut loader = Loader::new();
        loader.offer(files);
        let roots = loader.load_metamodel(path)?;
        let environment = Environment::new(loader.metamodel().clone());
        let (ours, theirs) = (&**delivery.environment.metamodel(), &**environment.metamodel());
        if !roots.iter().any(|&root| ours.packages().any(|package| are_twins((ours, package), (theirs, root)))) {
            return Err(refusal("this file holds another metamodel than the one that the rules are for".to_owned()));
        }
        let moved = |entry: &Entry| {
            let class = &ours[entry.class];
            let mut packages = theirs.packages().filter(|&package| are_twins((ours, class.package), (theirs, package)));
            let twin = packages.find_map(|package| theirs.classifier_named(package, &class.name)?.class());
            let fits = |&twin: &ClassId| environment.parse(twin, &entry.text).is_ok();
            let stale =
                || refusal(format!("this copy of the metamodel lacks something that the rule `{}` needs", entry.name));
            Ok(Entry { class: twin.filter(fits).ok_or_else(stale)?, ..entry.clone() })
        };
        let entries = delivery.entries.iter().map(moved).collect::<Result<_>>()?;
        Ok(Target { source: path, environment, entries })
    }
}

/// The packages that `file` declares.
pub fn packages_in(metamodel: &Metamodel, file: &Path) -> Vec<PackageId> {
    let file = identity(file);
    metamodel
        .packages()
        .filter(|&package| file_of(metamodel, package).is_some_and(|own| identity(own) == file))
        .collect()
}

fn are_twins((ours, a): (&Metamodel, PackageId), (theirs, b): (&Metamodel, PackageId)) -> bool {
    ours[a].ns_uri == theirs[b].ns_uri && names_of(ours, a) == names_of(theirs, b)
}
