//! The models of a project, as examples to learn from.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use indexmap::map::Entry;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{File, Label, Project, UNLABELLED, name_some};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::Scalar;
use crate::model::{Datum, Model};
use crate::phrase::{counted, list};
use crate::rules::Rule;
use crate::validate::Checker;

/// A labelled model.
#[derive(Clone, Debug)]
pub struct Example {
    /// Its file, as given or found.
    pub path: PathBuf,
    /// Its label.
    pub label: Label,
    /// Its objects, and those of the files that it reaches.
    pub model: Model,
}

/// Which rules count as known already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Background {
    /// The project's rules, but for those that wellform wrote and nobody has edited.
    #[default]
    Existing,
    /// None.
    Ignored,
    /// None, because nothing is learned: the command has its own use for the rules.
    NotWanted,
}

/// What there is to learn from.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    /// The usable examples, all different, in the order in which they were found.
    pub examples: Vec<Example>,
    /// The rules that are known already.
    pub background: Vec<Rule>,
    /// The files that could not be read.
    pub unusable: Vec<PathBuf>,
    /// The files that are valid only by default, and break a background rule.
    pub set_aside: Vec<PathBuf>,
    /// The files that hold the same model as an example.
    pub copies: Vec<PathBuf>,
}

impl Project {
    /// Reads every model as an example. `tell` gets all that the user should hear of the project, even on failure.
    ///
    /// It fails if there is no metamodel, if two files stand for one, or if a model has both labels. There may be no
    /// example.
    pub fn examples(&mut self, background: Background, mut tell: impl FnMut(&Diagnostic)) -> Result<Examples> {
        let is_unsorted = |file: &File| {
            let is_in_folder = file.path.parent().is_some_and(|folder| folder.ends_with(UNLABELLED));
            is_in_folder && !file.has_given_label && file.label == Label::Valid
        };
        let (unsorted, files): (Vec<_>, Vec<_>) = self.files().iter().cloned().partition(is_unsorted);
        if !unsorted.is_empty() {
            let note = Diagnostic::note(format!("skipped {} under {UNLABELLED}/", counted(unsorted.len(), "model")));
            tell(&note.with_help("move each into a folder valid/ or invalid/"));
        }
        let loaded = self.load(&files);
        let has_metamodel = self.require_metamodel();
        self.diagnostics().iter().for_each(&mut tell);
        let mut found = Examples::default();
        if background == Background::Existing {
            self.rules.diagnostics.iter().for_each(&mut tell);
            found.background = self.rules.rules.iter().filter(|rule| !rule.is_ours).cloned().collect();
        }
        let mut models = Vec::new();
        for (file, loaded) in files.into_iter().zip(loaded) {
            match loaded {
                Ok(loaded) => {
                    loaded.warnings.iter().for_each(&mut tell);
                    models.push((file, loaded.model));
                }
                Err(error) => {
                    tell(&error);
                    found.unusable.push(file.path);
                }
            }
        }
        has_metamodel?;
        let mut summary = self.summary();
        match self.rules.rules.len() - found.background.len() {
            0 => {}
            _ if background == Background::NotWanted => {}
            _ if background == Background::Ignored => summary.message += " (ignored)",
            ours => summary.message += &format!(" ({ours} learned earlier, and so not background)"),
        }
        tell(&summary);
        require_one_version(&models)?;
        let distinct = found.distinct(models)?;
        found.admit(distinct, &Checker::new(&self.environment, &found.background), tell);
        Ok(found)
    }
}

impl Examples {
    /// Keeps the first of each group of equal models.
    fn distinct(&mut self, models: Vec<(File, Model)>) -> Result<Vec<(File, Model)>> {
        let fingerprints: Vec<_> = models.par_iter().map(|(_, model)| fingerprint(model)).collect();
        let mut distinct = IndexMap::<u64, (File, Model)>::new();
        for (fingerprint, (file, model)) in fingerprints.into_iter().zip(models) {
            match distinct.entry(fingerprint) {
                Entry::Vacant(entry) => drop(entry.insert((file, model))),
                Entry::Occupied(mut entry) => {
                    let (first, _) = entry.get_mut();
                    if first.label != file.label {
                        return Err(both_labels(first, &file));
                    }
                    first.has_given_label |= file.has_given_label;
                    self.copies.push(file.path);
                }
            }
        }
        Ok(distinct.into_values().collect())
    }

    /// Takes the models as examples, but for those that a known rule shows to be under the wrong label.
    fn admit(&mut self, models: Vec<(File, Model)>, checker: &Checker, mut tell: impl FnMut(&Diagnostic)) {
        let objections: Vec<_> = models.par_iter().map(|(file, model)| objection(file, model, checker)).collect();
        for ((file, model), objection) in models.into_iter().zip(objections) {
            objection.iter().for_each(&mut tell);
            if objection.is_some() && !file.has_given_label {
                self.set_aside.push(file.path);
            } else {
                self.examples.push(Example { path: file.path, label: file.label, model });
            }
        }
    }

    /// How many examples have `label`.
    pub fn count(&self, label: Label) -> usize {
        self.examples.iter().filter(|example| example.label == label).count()
    }

    /// Says how many examples there are, and which files were left out.
    pub fn summary(&self) -> String {
        let (valid, invalid) = (self.count(Label::Valid), self.count(Label::Invalid));
        let mut parts = vec![format!("{valid} valid and {}", counted(invalid, "invalid example"))];
        parts.extend(
            (!self.copies.is_empty()).then(|| format!("{} counted once", counted(self.copies.len(), "duplicate"))),
        );
        for (paths, what) in [(&self.unusable, "could not read"), (&self.set_aside, "set aside")] {
            let names = name_some(paths.iter().map(PathBuf::as_path));
            parts.extend((!names.is_empty()).then(|| format!("{what} {}", list(&names, "and"))));
        }
        parts.join("; ")
    }

    /// Fails if there is no example.
    pub fn require_some(&self) -> Result<()> {
        let error = Diagnostic::error("found no usable example");
        match (self.examples.len(), self.set_aside.len(), self.unusable.len()) {
            (0, 0, 0) => Err(super::no_models()),
            (0, 0, _) => Err(error),
            (0, ..) => Err(error.with_help("label the models with --valid and --invalid, or pass --no-background")),
            _ => Ok(()),
        }
    }
}

/// Objects of two copies of a metamodel have no class in common, so no rule could be learned from both.
fn require_one_version(models: &[(File, Model)]) -> Result<()> {
    let mut first_users = FxHashMap::default();
    for (file, model) in models {
        let (metamodel, Some(root)) = (model.metamodel(), model.own_objects().next()) else { continue };
        let package = &metamodel[metamodel[model.class_of(root)].package];
        let Some(place) = &package.place else { continue };
        let &mut (first, other) = first_users.entry((&package.ns_uri, &package.name)).or_insert((file, &place.path));
        if *other != place.path {
            let (ours, first, other) = (place.path.display(), first.path.display(), other.display());
            let message = format!("this example takes {ours}, but {first} takes {other}, which has the same nsURI");
            let help = "choose one for all examples with --metamodel FILE";
            return Err(Diagnostic::error(message).at(Place::file(&file.path)).with_help(help));
        }
    }
    Ok(())
}

fn both_labels(first: &File, second: &File) -> Diagnostic {
    let message =
        format!("this {} example is the same model as the {} {}", second.label, first.label, first.path.display());
    Diagnostic::error(message).at(Place::file(&second.path)).with_help("remove one of the two, or give both one label")
}

/// The warning for a valid example that breaks a rule.
fn objection(file: &File, model: &Model, checker: &Checker) -> Option<Diagnostic> {
    let faults = (file.label == Label::Valid).then(|| checker.invariants(model).faults)?;
    let violation = checker.explain(model, &faults).next()?;
    let warning = if file.has_given_label {
        Diagnostic::warning(format!("this example is given as valid, but {}", violation.headline))
    } else {
        let path = shell_word(&file.path);
        Diagnostic::warning(format!("set aside, as {}", violation.headline))
            .with_help(format!("label it with --invalid {path}, or with --valid {path} if the rule is wrong"))
    };
    Some(warning.at(violation.place))
}

fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).unwrap_or_else(|_| path.clone()).into_owned()
}

/// A hash of the object graph, so that layout, line ends, comments and the spelling of references play no part.
fn fingerprint(model: &Model) -> u64 {
    let mut hasher = DefaultHasher::new();
    for object in model.objects() {
        let class = model.class_of(object);
        let layout = model.metamodel().layout(class);
        (class, model.is_own(object)).hash(&mut hasher);
        layout.references.iter().for_each(|&reference| model.targets(object, reference).hash(&mut hasher));
        for &attribute in &layout.attributes {
            hasher.write_u32(model.count(object, attribute) as u32);
            hash_value(model, model.value(object, attribute), &mut hasher);
            model.values(object, attribute).iter().for_each(|&value| hash_value(model, value, &mut hasher));
        }
    }
    hasher.finish()
}

fn hash_value(model: &Model, value: Datum, hasher: &mut DefaultHasher) {
    hasher.write_u8(value.is_null().into());
    match model.resolve(value) {
        Scalar::Null => {}
        Scalar::Bool(value) => value.hash(hasher),
        Scalar::Int(value) | Scalar::Date(value) => value.hash(hasher),
        Scalar::Real(value) => value.to_bits().hash(hasher),
        Scalar::BigInt(text) | Scalar::Decimal(text) | Scalar::Text(text) => text.hash(hasher),
        Scalar::Literal(literal) => literal.hash(hasher),
    }
}
