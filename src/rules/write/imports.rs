//! Which metamodel files a Complete OCL document must import.
//!
//! Eclipse's classic engine rejects a second import, and Pivot finds every file that an imported one refers to. So a
//! document imports as few as will do.

use std::collections::BTreeSet;
use std::path::Path;

use super::file_of;
use crate::ecore::{Classifier, Metamodel, PackageId};
use crate::locate::{as_path, identity, relative_uri};

/// The URIs that the document at `path` must add to its `imports` to see the `wanted` packages. The file of `home`
/// is preferred.
pub fn missing(
    metamodel: &Metamodel,
    home: PackageId,
    wanted: &[PackageId],
    imports: &[&str],
    path: &Path,
) -> Vec<String> {
    let root = |package| metamodel.package_path(package)[0];
    let mut unseen: BTreeSet<_> = wanted.iter().copied().map(root).collect();
    for package in
        metamodel.packages().filter(|&package| imports.iter().any(|uri| names(metamodel, package, uri, path)))
    {
        unseen = &unseen - &reach(metamodel, root(package));
    }
    let roots = metamodel.packages().filter(|&package| metamodel[package].parent.is_none());
    let reaches: Vec<_> = roots.map(|package| (package, reach(metamodel, package))).collect();
    let mut uris = Vec::new();
    while !unseen.is_empty() {
        let merit = |(package, reach): &&(PackageId, BTreeSet<_>)| {
            (reach.intersection(&unseen).count(), *package == root(home), unseen.contains(package))
        };
        let Some((best, reach)) = reaches.iter().rev().max_by_key(merit) else { break };
        unseen = &unseen - reach;
        uris.push(
            file_of(metamodel, *best).map_or_else(|| metamodel[*best].ns_uri.clone(), |file| relative_uri(file, path)),
        );
    }
    uris
}

/// Whether `uri` in the document at `path` means `package`. A `platform:` URI is trusted on the file's name.
fn names(metamodel: &Metamodel, package: PackageId, uri: &str, path: &Path) -> bool {
    let file_part = uri.split('#').next().unwrap_or(uri);
    let is_its_file = |file: &Path| match as_path(file_part, path) {
        Some(named) => {
            named.is_file() && (identity(&named) == identity(file) || declares(&named, &metamodel[package].ns_uri))
        }
        None => as_path(file_part.rsplit('/').next().unwrap_or_default(), path)
            .is_some_and(|it| it.file_name() == file.file_name()),
    };
    [uri, file_part].contains(&metamodel[package].ns_uri.as_str())
        || file_of(metamodel, package).is_some_and(is_its_file)
}

fn declares(file: &Path, ns_uri: &str) -> bool {
    let declares = |outline: crate::xmi::Outline| {
        outline
            .elements()
            .iter()
            .flat_map(|element| &element.attributes)
            .any(|it| it.name == "nsURI" && it.value == ns_uri)
    };
    !ns_uri.is_empty() && crate::xmi::Outline::read(file).is_ok_and(declares)
}

/// The root packages that come with `root`: those of its file, and those that their classes refer to.
fn reach(metamodel: &Metamodel, root: PackageId) -> BTreeSet<PackageId> {
    let root_of = |package| metamodel.package_path(package)[0];
    let file = file_of(metamodel, root);
    let mut pending: Vec<_> =
        metamodel.packages().filter(|&it| it == root || file.is_some() && file_of(metamodel, it) == file).collect();
    let mut seen = BTreeSet::new();
    while let Some(package) = pending.pop() {
        if seen.insert(package) {
            let classes = metamodel[package].classifiers.iter().filter_map(|classifier| classifier.class());
            let used = classes.flat_map(|class| {
                let types = metamodel[class].features.iter().map(|&feature| metamodel[feature].ty);
                types.chain(metamodel[class].supertypes.iter().copied().map(Classifier::Class))
            });
            pending.extend(used.map(|used| match used {
                Classifier::Class(class) => root_of(metamodel[class].package),
                Classifier::Data(data_type) => root_of(metamodel[data_type].package),
            }));
            pending.extend(&metamodel[package].subpackages);
        }
    }
    seen
}
