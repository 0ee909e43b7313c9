//! What a repository holds, and which rules and models go with each metamodel.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::record::name;
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::locate::{absolute, identity};
use crate::phrase::counted;
use crate::project::{self, File, has_extension, is_expected_to_load};
use crate::rules::Header;
use crate::xmi::{Catalog, Kind, Loader};

/// The files of a repository, sorted by the metamodel that they belong to.
#[derive(Debug)]
pub struct Survey {
    /// Knows where every metamodel is, and has loaded none.
    pub(super) loader: Loader,
    catalog: Arc<Catalog>,
    /// The folder that holds all of the paths.
    top: PathBuf,
    models: Pairs<File>,
    rules: Pairs<PathBuf>,
    /// What belongs to no metamodel.
    pub diagnostics: Vec<Diagnostic>,
}

/// What a file is to the metamodels.
enum Role {
    Model(PathBuf),
    Rules(Vec<PathBuf>),
    Stray(Diagnostic),
    Foreign,
    None,
}

impl Survey {
    /// Looks at the files under `paths`, but for the rules under `out`. Unless it `pairs`, it only lists the metamodels.
    pub(super) fn of(paths: &[PathBuf], out: Option<&Path>, pairs: bool) -> Result<Survey> {
        let (mut files, diagnostics) = project::files_under(paths)?;
        if let Some(out) = out.map(identity) {
            files.retain(|file| !(has_extension(&file.path, "ocl") && identity(&file.path).starts_with(&out)));
        }
        let is_ecore = |file: &File| has_extension(&file.path, "ecore");
        let metamodels: Vec<_> = files.iter().filter(|file| is_ecore(file)).map(|file| file.path.clone()).collect();
        if metamodels.is_empty() {
            let help = "metamodels are sought under the given paths, but not in hidden folders, bin/, target/ or what \
                .gitignore names";
            return Err(diagnostics
                .into_iter()
                .next()
                .unwrap_or(Diagnostic::error("found no .ecore file").with_help(help)));
        }
        let (catalog, has_packages) =
            if pairs { Catalog::scanned(metamodels) } else { (Catalog::new(metamodels), Vec::new()) };
        let (mut loader, catalog, mut has_packages) = (Loader::new(), Arc::new(catalog), has_packages.into_iter());
        loader.offer_catalog(catalog.clone());
        // An .ecore without packages may hold a model.
        files.retain(|file| pairs && (!is_ecore(file) || has_packages.next() == Some(false)));
        files.shrink_to_fit();
        let top = common_folder(catalog.paths());
        let mut survey =
            Survey { loader, catalog, top, models: FxHashMap::default(), rules: FxHashMap::default(), diagnostics };
        survey.pair(files);
        Ok(survey)
    }

    fn pair(&mut self, files: Vec<File>) {
        let known: rustc_hash::FxHashSet<_> = self.catalog.paths().iter().map(PathBuf::as_path).collect();
        let roles: Vec<_> = files.par_iter().map(|file| self.role(file)).collect();
        let mut foreign = 0;
        for (file, role) in files.into_iter().zip(roles) {
            match role {
                Role::Model(metamodel) if !known.contains(metamodel.as_path()) && !self.lists(&metamodel) => {
                    let message = format!("its metamodel, {}, is not under the given paths", metamodel.display());
                    self.diagnostics.push(Diagnostic::error(message).at(Place::file(file.path)));
                }
                Role::Model(metamodel) => pair_with(&mut self.models, &metamodel, file),
                Role::Rules(metamodels) => {
                    metamodels.iter().for_each(|path| pair_with(&mut self.rules, path, file.path.clone()));
                }
                Role::Stray(problem) => self.diagnostics.push(problem),
                Role::Foreign => foreign += 1,
                Role::None => {}
            }
        }
        let skipped = format!("skipped {} of no known metamodel", counted(foreign, "XML file"));
        self.diagnostics.extend((foreign > 0).then(|| Diagnostic::note(skipped)));
    }

    /// Whether the file is one of the metamodels, under another spelling of its path.
    fn lists(&self, path: &Path) -> bool {
        let (wanted, mut listed) = (identity(path), self.catalog.paths().iter());
        listed.any(|other| other.file_name() == path.file_name() && identity(other) == wanted)
    }

    fn role(&self, file: &File) -> Role {
        if has_extension(&file.path, "ocl") {
            return Header::read(&file.path).map_or_else(Role::Stray, |header| self.role_of_rules(&file.path, &header));
        }
        // An .ecore has a record of its own, which says what is wrong with it.
        let must_load = !has_extension(&file.path, "ecore") && (file.is_named || is_expected_to_load(&file.path));
        match self.loader.classify_and_pair(&file.path) {
            Ok((Kind::Model, Some(metamodel))) => Role::Model(metamodel),
            Ok((Kind::Foreign(error), _)) | Err(error) if must_load => Role::Stray(error),
            Ok((Kind::NotXml, _)) if must_load => {
                Role::Stray(Diagnostic::error("this file is not XML").at(Place::file(&file.path)))
            }
            Ok((Kind::Foreign(_), _)) if !has_extension(&file.path, "ecore") => Role::Foreign,
            _ => Role::None,
        }
    }

    /// A document applies to what it imports or, if it has no import, to the nearest packages with its names.
    fn role_of_rules(&self, path: &Path, header: &Header) -> Role {
        let imported = header.imports.iter().filter_map(|uri| self.loader.metamodel_file(uri, path));
        let named = header.packages.iter().filter(|_| header.imports.is_empty());
        let mut metamodels: Vec<_> =
            imported.chain(named.filter_map(|name| self.loader.package_file(name, path))).collect();
        metamodels.sort();
        metamodels.dedup();
        if metamodels.is_empty() {
            let what = if header.is_expression {
                "this is an expression, not a Complete OCL document"
            } else {
                "these rules are for none of the metamodels"
            };
            return Role::Stray(Diagnostic::warning(format!("skipped: {what}")).at(Place::file(path)));
        }
        Role::Rules(metamodels)
    }

    /// The `.ecore` files, in the order of the report.
    pub fn metamodels(&self) -> &[PathBuf] {
        self.catalog.paths()
    }

    pub(super) fn models_of(&self, metamodel: &Path) -> &[File] {
        paired(&self.models, metamodel)
    }

    pub(super) fn rules_of(&self, metamodel: &Path) -> &[PathBuf] {
        paired(&self.rules, metamodel)
    }

    /// The path of a metamodel from the folder that holds them all, which is the same wherever the repository lies.
    pub(super) fn inner_name(&self, metamodel: &Path) -> String {
        let path = absolute(metamodel);
        name(path.strip_prefix(&self.top).unwrap_or(&path))
    }

    /// A number that changes when a file that matters is added, removed or written to.
    pub(super) fn stamp(&self) -> u64 {
        let models = self.models.values().flat_map(FxHashMap::values).flatten().map(|file| &file.path);
        let mut paths: Vec<_> = self
            .metamodels()
            .iter()
            .chain(models)
            .chain(self.rules.values().flat_map(FxHashMap::values).flatten())
            .collect();
        paths.sort();
        let mut hasher = DefaultHasher::new();
        for path in paths {
            (path, path.metadata().ok().map(|facts| (facts.len(), facts.modified().ok()))).hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// Files by the identity of their metamodel, which is looked up only for a name that has some.
type Pairs<T> = FxHashMap<OsString, FxHashMap<PathBuf, Vec<T>>>;

fn paired<'p, T>(pairs: &'p Pairs<T>, metamodel: &Path) -> &'p [T] {
    let namesakes = metamodel.file_name().and_then(|name| pairs.get(name));
    namesakes.and_then(|namesakes| namesakes.get(&identity(metamodel))).map_or(&[], Vec::as_slice)
}

fn pair_with<T>(pairs: &mut Pairs<T>, metamodel: &Path, file: T) {
    let namesakes = pairs.entry(metamodel.file_name().unwrap_or_default().into()).or_default();
    namesakes.entry(identity(metamodel)).or_default().push(file);
}

fn common_folder(files: &[PathBuf]) -> PathBuf {
    let mut files = files.iter().map(|file| absolute(file));
    let first = files.next().unwrap_or_default();
    files.fold(first.parent().unwrap_or(&first).to_owned(), |common, file| {
        common.iter().zip(&file).take_while(|(ours, theirs)| ours == theirs).map(|(step, _)| step).collect()
    })
}
