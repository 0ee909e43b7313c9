//! Rules into an `.ecore`, in the form that EMF's validator runs.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::merge::{Merge, Present};
use super::splice::{Splicer, Wishes};
use super::target::{Target, packages_in};
use super::{Delivery, Entry, Output, file_of, placement, rebase};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::{Annotation, ClassId, Metamodel, PackageId};
use crate::locate::identity;
use crate::ocl::{ECORE_SOURCE, Environment, OCL_SOURCE};
use crate::rules::embedded::{MESSAGE_SUFFIX, listed};
use crate::rules::mark::{MARKS, Marks, Provenance, Standing};

const CONSTRAINTS: &str = "constraints";
const DELEGATES: &str = "validationDelegates";

/// The metamodel at `path` with the rules in it. A `path` that is not there yet starts as a copy of the main file.
pub fn prepare(delivery: &Delivery, path: &Path, old: Option<&[u8]>, all_outputs: &[PathBuf]) -> Result<Output> {
    let Target { source, outline, environment, entries } = Target::read(delivery, path, old)?;
    let metamodel = &**environment.metamodel();
    let packages = packages_in(metamodel, source);
    let others: Vec<_> = all_outputs.iter().filter(|output| identity(output) != identity(path)).collect();
    // Another output is, or is a copy of, the file of such a package.
    let is_served = |package| {
        let name = file_of(metamodel, package).and_then(Path::file_name);
        !packages.contains(&package) && others.iter().any(|output| output.file_name() == name)
    };
    let served = metamodel.packages().filter(|&package| is_served(package)).collect();
    let file = File { environment: &environment, metamodel, packages, served };

    let mut merge = Merge::new(metamodel, Place::file(path), file.present(), true);
    if delivery.replaces_learned {
        merge.retire(Provenance::Learned);
    }
    merge.retire(Provenance::Repeated);
    entries.into_iter().for_each(|entry| file.add(&mut merge, entry));
    file.add_repeats(&mut merge);

    let mut splicer = Splicer::new(&outline, source);
    let unspliceable =
        || Diagnostic::error("an annotation that must change is kept in another file").at(Place::file(source));
    file.annotate(&mut splicer, &merge).ok_or_else(unspliceable)?;
    let mut edits = splicer.finish();
    if old.is_none() {
        edits.extend(rebase::references(&outline, source, path, all_outputs));
    }
    Ok(Output {
        path: path.to_owned(),
        bytes: Some(outline.splice(&edits)),
        changes: merge.changes(),
        notices: merge.notices,
    })
}

/// The part of a metamodel that one file declares.
struct File<'a> {
    environment: &'a Environment,
    metamodel: &'a Metamodel,
    packages: Vec<PackageId>,
    /// The packages of other files, which get their rules in the same run.
    served: Vec<PackageId>,
}

impl File<'_> {
    fn has(&self, class: ClassId) -> bool {
        self.packages.contains(&self.metamodel[class].package)
    }

    /// The rules of all classes, since a name must not clash with one that is inherited from another file. A name in
    /// `constraints` that has no body, and a rule of another file, have an empty text.
    fn present(&self) -> Vec<Present> {
        let mut present = Vec::new();
        for (id, class) in self.metamodel.classes().map(|id| (id, &self.metamodel[id])) {
            let mut texts: IndexMap<&str, &str> = IndexMap::new();
            for detail in class.annotations.iter().filter(|it| is_ocl(&it.source)).flat_map(|it| &it.details) {
                if !detail.key.ends_with(MESSAGE_SUFFIX) {
                    texts.entry(&detail.key).or_insert(&detail.value);
                }
            }
            for name in listed(&class.annotations, CONSTRAINTS) {
                texts.entry(name).or_default();
            }
            let (marks, is_local) = (Marks::of(class), self.has(id));
            present.extend(texts.into_iter().map(|(name, text)| {
                let standing = if is_local { marks.standing(name, text) } else { Standing::Unmarked };
                let note = marks.note(name).to_owned();
                let (name, text) = (name.to_owned(), if is_local { text } else { "" }.to_owned());
                Present { class: Some(id), name, text, note, standing }
            }));
        }
        present
    }

    fn add(&self, merge: &mut Merge, mut entry: Entry) {
        // `constraints` is a list of words.
        entry.name = entry.name.replace(char::is_whitespace, "_");
        if self.has(entry.class) {
            return merge.add(entry);
        }
        let is_served = |class: ClassId| self.served.contains(&self.metamodel[class].package);
        let holders: FxHashSet<_> =
            self.metamodel.layout(entry.class).descendants.iter().copied().filter(|&it| is_served(it)).collect();
        let cover = placement::cover(self.metamodel, entry.class, &holders, |class| self.has(class));
        let repeats = cover.repeats.iter().map(|&heir| placement::repeat(self.metamodel, &entry, heir));
        let views = placement::from_containers(self.environment, &entry, &cover.missed, |class| self.has(class));
        let outcome =
            if views.is_empty() { "will not run on" } else { "runs only through a container in this file on" };
        repeats.chain(views).for_each(|local| merge.add(local));
        merge.notices.extend(self.shortfall(&entry, &cover.missed, outcome, &merge.place));
    }

    /// Repeats each rule that has a mark, edited or not, on the classes that inherit it through a later supertype.
    fn add_repeats(&self, merge: &mut Merge) {
        let is_original = |rule: &&Present| rule.standing != Standing::Unmarked && !rule.text.is_empty();
        let kept = merge.survivors().filter(is_original).filter_map(|rule| {
            let (name, text) = (rule.name.clone(), rule.text.clone());
            Some(Entry { class: rule.class?, name, text, sentence: String::new(), provenance: Provenance::Repeated })
        });
        let originals: Vec<_> = kept.chain(merge.added().cloned()).collect();
        let mut by_text = FxHashMap::<&str, FxHashSet<ClassId>>::default();
        originals.iter().for_each(|entry| by_text.entry(&entry.text).or_default().extend([entry.class]));
        for entry in &originals {
            let mut cover =
                placement::cover(self.metamodel, entry.class, &by_text[&*entry.text], |class| self.has(class));
            for heir in cover.repeats {
                let repeat = placement::repeat(self.metamodel, entry, heir);
                merge.add(Entry { sentence: String::new(), provenance: Provenance::Repeated, ..repeat });
            }
            cover.missed.retain(|&class| !self.served.contains(&self.metamodel[class].package));
            merge.notices.extend(self.shortfall(entry, &cover.missed, "will not run on", &merge.place));
        }
    }

    fn shortfall(&self, entry: &Entry, missed: &[ClassId], outcome: &str, place: &Place) -> Option<Diagnostic> {
        let class = &self.metamodel[*missed.first()?];
        let (file, help) = match file_of(self.metamodel, class.package) {
            Some(file) => (file.display().to_string(), format!("add --out {}, or write an .ocl file", file.display())),
            None => ("a built-in metamodel".to_owned(), "write an .ocl file".to_owned()),
        };
        let message = format!("`{}` {outcome} objects of {}, a class of {file}", entry.name, class.name);
        Some(Diagnostic::warning(message).at(place.clone()).with_help(help))
    }

    fn annotate(&self, splicer: &mut Splicer, merge: &Merge) -> Option<()> {
        let mut delegates: IndexMap<PackageId, Vec<&str>> = IndexMap::new();
        for (id, class) in self.metamodel.classes().filter(|&id| self.has(id)).map(|id| (id, &self.metamodel[id])) {
            let wishes = self.wishes(id, merge);
            if !merge.added_to(id).is_empty() {
                delegates.entry(class.package).or_default().push(self.delegate(id));
            }
            splicer.annotate(&class.place, &class.annotations, &wishes)?;
        }
        for (package, needed) in delegates {
            let package = &self.metamodel[package];
            let entry = (DELEGATES.to_owned(), edited_list(&package.annotations, DELEGATES, &[], &needed));
            splicer.annotate(
                &package.place,
                &package.annotations,
                &Wishes::from([(ECORE_SOURCE.to_owned(), [entry].into())]),
            )?;
        }
        Some(())
    }

    fn wishes(&self, id: ClassId, merge: &Merge) -> Wishes {
        let annotations = &self.metamodel[id].annotations;
        let added = merge.added_to(id);
        let names: Vec<_> = added.iter().map(|entry| entry.name.as_str()).collect();
        let gone: Vec<_> = merge.doomed_in(id).map(|rule| rule.name.as_str()).collect();
        let mut wishes = Wishes::new();
        let mut wish =
            |source: &str, key: &str, value| wishes.entry(source.to_owned()).or_default().insert(key.to_owned(), value);
        if !names.is_empty() || !gone.is_empty() {
            wish(ECORE_SOURCE, CONSTRAINTS, edited_list(annotations, CONSTRAINTS, &gone, &names));
        }
        let holders = annotations.iter().rev().filter(|it| is_ocl(&it.source));
        let sources: FxHashMap<_, _> =
            holders.flat_map(|it| it.details.iter().map(|detail| (&*detail.key, &*it.source))).collect();
        for name in gone {
            wish(sources.get(name).unwrap_or(&OCL_SOURCE), name, None);
            wish(MARKS, name, None);
        }
        for entry in added {
            wish(self.delegate(id), &entry.name, Some(entry.text.clone()));
            wish(MARKS, &entry.name, Some(entry.note(self.metamodel)));
        }
        wishes
    }

    /// The source for the bodies of a class's rules. Pivot fails where a class has two, so one in use is preferred.
    fn delegate(&self, class: ClassId) -> &str {
        let class = &self.metamodel[class];
        let of_package =
            |&package: &PackageId| listed(&self.metamodel[package].annotations, DELEGATES).filter(|uri| is_ocl(uri));
        let active: Vec<_> = of_package(&class.package).collect();
        let own = class.annotations.iter().map(|annotation| annotation.source.as_str()).filter(|source| is_ocl(source));
        let choices = own.clone().filter(|source| active.contains(source)).chain(own).chain(active.iter().copied());
        choices.chain(self.packages.iter().flat_map(of_package)).next().unwrap_or(OCL_SOURCE)
    }
}

/// Whether `source` names a delegate of today's Eclipse OCL. The bare one runs on either engine.
fn is_ocl(source: &str) -> bool {
    source.strip_prefix(OCL_SOURCE).is_some_and(|engine| matches!(engine, "" | "/Pivot" | "/LPG" | "/Debug"))
}

/// The list under `key` without the words that are `gone` and with those that are `wanted`, unless that leaves none.
fn edited_list(annotations: &[Annotation], key: &str, gone: &[&str], wanted: &[&str]) -> Option<String> {
    let old = Annotation::find(annotations, ECORE_SOURCE, key).map_or("", |list| &list.value);
    let gone = &FxHashSet::from_iter(gone) - &FxHashSet::from_iter(wanted);
    let kept: Vec<_> = old.split_whitespace().filter(|word| !gone.contains(word)).collect();
    let mut list = if kept.len() < old.split_whitespace().count() { kept.join(" ") } else { old.to_owned() };
    let mut listed = FxHashSet::from_iter(kept);
    for word in wanted.iter().filter(|&&word| listed.insert(word)) {
        list += if list.is_empty() { "" } else { " " };
        list += word;
    }
    Some(list).filter(|list| !list.is_empty())
}
