//! A model in the making: its files are read, the files that they reach too, and then all references are linked.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::by_file::ByFile;
use super::find::Finder;
use super::link::{Link, Linker};
use super::losses::{Loss, Losses};
use super::pending::{Address, Form, Pending, Written, addresses};
use super::read::read;
use super::reflect::{Elements, reflect};
use super::registry::{Registry, Stop, Target};
use super::{Loaded, generics};
use crate::diagnostic::{Diagnostic, Place, Position};
use crate::ecore::{FeatureId, Metamodel, PackageId, vocabulary};
use crate::model::{FileId, Model, ObjectId};

/// What the model is for, which decides what is put up with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    /// Rules will run on it, so every link has to fit its type.
    Evaluation,
    /// It will only be shown. Like EMF, this lets an object of the wrong class into a list.
    Display,
    /// It holds metamodels. Like EMF, this goes on without what other files were to supply.
    Lifting,
}

/// A file that has been read but not linked.
struct Unlinked {
    file: FileId,
    pending: Pending,
    /// What the file parts of its references mean.
    reached: FxHashMap<String, Option<FileId>>,
    was_asked_for: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Assembly {
    pub(super) model: Model,
    pub(super) losses: Losses,
    /// Whether names are those of ExtendedMetaData.
    pub(super) xml_names: bool,
    pub(super) packages: FxHashMap<String, PackageId>,
    /// What the objects of built-in and lifted packages stand for.
    pub(super) elements: Elements,
    pub(super) finder: Finder,
    /// The objects of metamodels with a reference that leads nowhere.
    pub(super) dangling: FxHashSet<ObjectId>,
    purpose: Purpose,
    unresolved: Vec<Diagnostic>,
    files: ByFile<FileId>,
    built_in: FxHashMap<PackageId, FileId>,
}

impl Assembly {
    fn new(model: Model, purpose: Purpose, xml_names: bool) -> Assembly {
        Assembly {
            model,
            losses: Losses::default(),
            xml_names,
            packages: FxHashMap::default(),
            elements: Elements::default(),
            finder: Finder::default(),
            dangling: FxHashSet::default(),
            purpose,
            unresolved: Vec::new(),
            files: ByFile::default(),
            built_in: FxHashMap::default(),
        }
    }

    /// An assembly to which metamodel files are added one by one. It has no file of its own.
    pub(super) fn for_metamodels() -> Assembly {
        let mut assembly = Assembly::new(Model::new(Metamodel::built_in().clone(), ""), Purpose::Lifting, false);
        assembly.built_in_file(vocabulary().package);
        assembly
    }

    /// Reads `own` and `others` into one model, and gives the files that they are.
    pub(super) fn load(
        registry: &Registry,
        own: &Path,
        others: &[&Path],
        purpose: Purpose,
    ) -> Result<(Loaded, Vec<FileId>), Stop> {
        let attempt = |xml_names| {
            let mut assembly = Assembly::new(Model::new(registry.metamodel.clone(), own), purpose, xml_names);
            let (mut unlinked, mut files) = (Vec::new(), vec![FileId::OWN]);
            assembly.files.add(own, FileId::OWN);
            assembly.read(registry, FileId::OWN, &mut unlinked)?;
            for path in others {
                files.push(assembly.file(registry, path, &mut unlinked)?);
            }
            assembly.link(registry, unlinked)?;
            let warnings = assembly.take_warnings();
            Ok((Loaded { model: assembly.model, warnings }, files))
        };
        // Such a metamodel has two spellings, and a file does not say which it uses.
        match attempt(false) {
            Err(Stop::Error(_)) if registry.has_xml_names => attempt(true),
            outcome => outcome,
        }
    }

    /// Adds a file, unless it is there. After a failure, the objects that were read are out of reach.
    pub(super) fn add(&mut self, registry: &Registry, path: &Path) -> Result<FileId, Stop> {
        let (known, mut unlinked) = (self.model.files().len(), Vec::new());
        let added =
            self.file(registry, path, &mut unlinked).and_then(|file| self.link(registry, unlinked).map(|()| file));
        if added.is_err() {
            self.files.pop_while(|file| file.index() >= known);
            self.take_warnings();
        }
        self.packages.clear();
        added
    }

    pub(super) fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.unresolved.drain(..).chain(self.losses.drain(self.model.metamodel())).collect()
    }

    pub(super) fn use_package(&mut self, namespace: &str, package: PackageId, registry: &Registry) {
        self.packages.insert(namespace.to_owned(), package);
        if package.index() >= self.model.metamodel().packages().len() {
            self.model.rebind(registry.metamodel.clone());
        }
    }

    fn file(&mut self, registry: &Registry, path: &Path, unlinked: &mut Vec<Unlinked>) -> Result<FileId, Stop> {
        if let Some(&file) = self.files.get(path) {
            return Ok(file);
        }
        let file = self.model.add_file(path);
        self.files.add(path, file);
        self.read(registry, file, unlinked).map(|()| file)
    }

    fn read(&mut self, registry: &Registry, file: FileId, unlinked: &mut Vec<Unlinked>) -> Result<(), Stop> {
        let pending = read(self, registry, file)?;
        unlinked.push(Unlinked { file, pending, reached: FxHashMap::default(), was_asked_for: false });
        Ok(())
    }

    fn built_in_file(&mut self, package: PackageId) -> FileId {
        if !self.built_in.contains_key(&package) {
            let ecore = vocabulary().package;
            // Each is made of elements of those before it.
            for earlier in (ecore.index()..package.index()).map(PackageId::new) {
                self.built_in_file(earlier);
            }
            self.built_in.insert(package, reflect(&mut self.model, package, &mut self.elements));
        }
        self.built_in[&package]
    }

    fn link(&mut self, registry: &Registry, mut unlinked: Vec<Unlinked>) -> Result<(), Stop> {
        unlinked.iter_mut().for_each(|asked_for| asked_for.was_asked_for = self.purpose != Purpose::Lifting);
        let mut next = 0;
        while let Some(current) = unlinked.get_mut(next) {
            let (file, pending) = (current.file, std::mem::take(&mut current.pending));
            let reached = if pending.has_uris {
                self.reach(registry, file, &pending, &mut unlinked)?
            } else {
                FxHashMap::default()
            };
            (unlinked[next].pending, unlinked[next].reached) = (pending, reached);
            next += 1;
        }
        let mut linker = Linker::default();
        // Containments come first, because a path may lead through one.
        for containments in [true, false] {
            for file in unlinked.iter().filter(|file| !containments || file.pending.has_containments) {
                let wanted = |written: &Written| registry.metamodel[written.feature].containment == containments;
                for (written, text) in file.pending.iter().filter(|(written, _)| wanted(written)) {
                    self.link_written(file, written, text, &registry.metamodel, &mut linker)?;
                }
            }
        }
        let files: Vec<_> = unlinked.into_iter().map(|file| file.file).collect();
        linker.finish(&mut self.model, &mut self.losses);
        generics::erase(&mut self.model, &files);
        Ok(())
    }

    /// Reads the files that `file` refers to.
    fn reach(
        &mut self,
        registry: &Registry,
        file: FileId,
        pending: &Pending,
        unlinked: &mut Vec<Unlinked>,
    ) -> Result<FxHashMap<String, Option<FileId>>, Stop> {
        let (from, mut reached) = (self.model.files()[file.index()].clone(), FxHashMap::default());
        for (written, text) in pending.iter().filter(|(written, text)| written.form == Form::Href || text.contains('#'))
        {
            for address in addresses(written.form, text, &registry.metamodel) {
                if !address.file.is_empty() && !reached.contains_key(address.file) && self.matters(written) {
                    let target = match registry.target(address.file, &from) {
                        Some(Target::BuiltIn(package)) => Some(self.built_in_file(package)),
                        Some(Target::File(path)) => Some(self.file(registry, &path, unlinked)?),
                        None => None,
                    };
                    reached.insert(address.file.to_owned(), target);
                }
            }
        }
        Ok(reached)
    }

    /// What an annotation refers to has no bearing on a metamodel, and may be a model of any kind.
    fn matters(&self, written: Written) -> bool {
        let is_structure = || {
            let meta = self.model.metamodel();
            written.feature != vocabulary().references
                && meta[meta[written.feature].owner].package == vocabulary().package
        };
        self.model.exists(written.source) && (self.purpose != Purpose::Lifting || is_structure())
    }

    fn link_written(
        &mut self,
        from: &Unlinked,
        written: Written,
        text: &str,
        meta: &Metamodel,
        linker: &mut Linker,
    ) -> Result<(), Stop> {
        let Written { source, feature, position, form } = written;
        for address in addresses(form, text, meta) {
            let is_local = address.file.is_empty();
            if !self.model.exists(source) || !is_local && !self.matters(written) {
                continue;
            }
            let file = if is_local { Some(from.file) } else { from.reached.get(address.file).copied().flatten() };
            let Some(target) =
                file.and_then(|file| self.finder.find(&self.model, file, address.fragment, Some(source)))
            else {
                self.dangling(from, written, address, file)?;
                continue;
            };
            if is_local && form == Form::Tokens && has_bare_colon(text, address.fragment) {
                self.losses.note(Loss::IdWithColon(feature), || Place { position, ..self.model.place(source) });
            }
            let link = Link { source, feature, target };
            if self.check_link(link, position)? || meta[feature].containment {
                linker.add(&mut self.model, link, position, &mut self.losses)?;
            } else {
                self.model.push_one_side(source, feature, target);
            }
        }
        Ok(())
    }

    #[cold]
    fn dangling(
        &mut self,
        from: &Unlinked,
        written: Written,
        address: Address,
        file: Option<FileId>,
    ) -> Result<(), Stop> {
        let (meta, Address { file: uri, fragment }) = (self.model.metamodel(), address);
        let name = &meta[written.feature].name;
        let problem = match file {
            None => Diagnostic::error(format!("`{name}` refers to `{uri}`, which is no file and no known nsURI")),
            Some(_) if uri.is_empty() => {
                Diagnostic::error(format!("`{name}` refers to `{fragment}`, which is not in this file"))
            }
            Some(_) => Diagnostic::error(format!("`{name}` refers to `{fragment}`, which is not in `{uri}`")),
        };
        let help = if file.is_some() {
            "correct the reference, or remove it"
        } else {
            "restore that file, or correct the reference"
        };
        let problem =
            problem.with_help(help).at(Place { position: written.position, ..self.model.place(written.source) });
        let is_proxy = !uri.is_empty() || written.form == Form::Href;
        let in_metamodel = self.purpose == Purpose::Lifting
            || !from.was_asked_for && meta[self.model.class_of(written.source)].package == vocabulary().package;
        if !(is_proxy && in_metamodel) {
            return Err(problem.into());
        }
        self.dangling.insert(written.source);
        if self.unresolved.last().is_none_or(|last| last.message != problem.message) {
            self.unresolved.push(Diagnostic { severity: crate::diagnostic::Severity::Warning, ..problem });
        }
        Ok(())
    }

    /// Refuses a contained object of the wrong class.
    #[inline]
    pub(super) fn check_fit(&mut self, feature: FeatureId, child: ObjectId, position: Position) -> Result<(), Stop> {
        self.check_link(Link { source: child, feature, target: child }, position).map(drop)
    }

    /// Whether the target has the class that the feature asks for; an error if it has not and that is not put up with.
    #[inline]
    fn check_link(&mut self, Link { source, feature, target }: Link, position: Position) -> Result<bool, Stop> {
        let (meta, found) = (self.model.metamodel(), self.model.class_of(target));
        let declared = &meta[feature];
        if declared.ty.class().is_some_and(|wanted| meta.conforms(found, wanted)) {
            return Ok(true);
        }
        let place = Place { position, ..self.model.place(source) };
        if declared.is_many() && self.purpose == Purpose::Display {
            self.losses.note(Loss::Misfit(feature), || place);
            return Ok(false);
        }
        let (name, wanted, found) = (&declared.name, meta.name_of(declared.ty), &meta[found].name);
        Err(Diagnostic::error(format!("`{name}` takes an object of class `{wanted}`, not one of class `{found}`"))
            .at(place)
            .into())
    }
}

/// Whether `id`, a slice of `text`, has a colon and no `#` before it.
fn has_bare_colon(text: &str, id: &str) -> bool {
    id.as_bytes().contains(&b':') && !text[..id.as_ptr().addr() - text.as_ptr().addr()].ends_with('#')
}
