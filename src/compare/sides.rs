//! Reading two rule files against one metamodel.

use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::{ClassId, Metamodel};
use crate::locate::identity;
use crate::ocl::{Environment, ocl_details};
use crate::project::Project;
use crate::rules::{self, Documents, Form, Origin, RuleSet};
use crate::xmi;

/// The rules that one file states.
#[derive(Clone, Debug)]
pub struct Side {
    /// The `.ocl` or `.ecore` file.
    pub path: PathBuf,
    /// The project's metamodel, with this file's definitions and derivations.
    pub environment: Environment,
    /// The rules of the file, and of the documents that it brings in.
    pub set: RuleSet,
}

impl Side {
    /// Reads the rules of `path` against the metamodel of `project`. An `.ecore` may be another version of that
    /// metamodel: its OCL is then taken to be about the classes with the same names.
    pub fn read(project: &mut Project, path: &Path) -> Result<Side> {
        let form = Form::of(path)?;
        let documents = if form == Form::Document { project.read_documents(&[path]) } else { Documents::default() };
        let mut metamodel = Metamodel::clone(project.metamodel());
        let file = identity(path);
        let is_in_file = |place: &Option<Place>| place.as_ref().is_some_and(|place| identity(&place.path) == file);
        let is_loaded = project.metamodel_files().into_iter().any(|loaded| identity(loaded) == file);
        for class in metamodel.classes() {
            if !is_in_file(&metamodel[class].place) {
                metamodel[class].annotations.clear();
            }
        }
        if form == Form::Embedded && !is_loaded {
            let version = xmi::load_metamodel(path)?;
            let mut own_classes = version.classes().filter(|&class| is_in_file(&version[class].place));
            own_classes.try_for_each(|class| transplant(&version, class, &mut metamodel))?;
        }
        let (environment, mut set) = rules::read(Arc::new(metamodel), &documents);
        set.rules.retain(|rule| rule.origin == Origin::Document || is_in_file(&rule.place));
        Ok(Side { path: path.into(), environment, set })
    }
}

/// Gives the namesake of `class` in `target` the annotations of `class` and of its members.
fn transplant(version: &Metamodel, class: ClassId, target: &mut Metamodel) -> Result<()> {
    let source = &version[class];
    let namesakes =
        target.classes().filter(|&other| target[other].name == source.name && target[other].place.is_some());
    let Some(namesake) =
        namesakes.min_by_key(|&other| target[target[other].package].name != version[source.package].name)
    else {
        let Some((_, rule)) = ocl_details(&source.annotations).next() else { return Ok(()) };
        let error =
            Diagnostic::error(format!("`{}` is about `{}`, which the other metamodel lacks", rule.key, source.name));
        let error =
            error.with_help("swap the two files, or name a metamodel with the classes of both with --metamodel");
        return Err(Diagnostic { place: rule.place.clone(), ..error });
    };
    let package = target[namesake].package;
    target[package].annotations.clone_from(&version[source.package].annotations);
    target[namesake].annotations.clone_from(&source.annotations);
    for feature in target[namesake].features.clone() {
        let same = version.feature_named(class, &target[feature].name);
        target[feature].annotations = same.map_or(Vec::new(), |same| version[same].annotations.clone());
    }
    for operation in target[namesake].operations.clone() {
        let own = &mut target[operation];
        let mut theirs = source.operations.iter().map(|&theirs| &version[theirs]);
        let same = theirs.find(|theirs| theirs.name == own.name && theirs.parameters.len() == own.parameters.len());
        own.annotations = same.map_or(Vec::new(), |same| same.annotations.clone());
    }
    Ok(())
}
