//! What else in a project is made from an `.ecore`, or makes it.

use std::path::Path;

use super::Form;
use crate::diagnostic::{Diagnostic, Place};
use crate::locate::{Locator, identity};

/// How far below the project's folder a generator model or an Emfatic source is sought.
const DEPTH: usize = 4;

/// Says what must be done about the files that go with the metamodel at `path`, once that has changed.
pub fn notices(path: &Path) -> Vec<Diagnostic> {
    if Form::of(path) != Ok(Form::Embedded) {
        return Vec::new();
    }
    let ecore = identity(path);
    let project = ecore.ancestors().skip(1).find(|folder| folder.join(".project").is_file());
    let Some(folder) = project.or(ecore.parent()) else { return Vec::new() };
    let mut walker = ignore::WalkBuilder::new(folder);
    walker.max_depth(Some(if project.is_some() { DEPTH } else { 1 })).sort_by_file_name(Ord::cmp);
    let notice = |file: &Path| {
        let shown = file.strip_prefix(folder).ok()?.display();
        Some(match file.extension()?.to_str()? {
            "genmodel" if generates_from(file, &ecore) => {
                Diagnostic::note(format!("code that was generated from {shown} does not have these rules"))
                    .with_help("reload the generator model and generate the model code again")
            }
            "emf" if file.file_stem() == ecore.file_stem() => Diagnostic::warning(format!(
                "generating this file from the Emfatic source {shown} would drop the rules"
            ))
            .with_help("generate the Emfatic source again from this file, or keep the rules in an .ocl file"),
            _ => return None,
        })
    };
    walker.build().flatten().filter_map(|file| Some(notice(file.path())?.at(Place::file(path)))).collect()
}

fn generates_from(genmodel: &Path, ecore: &Path) -> bool {
    let (Ok(outline), locator) = (crate::xmi::Outline::read(genmodel), Locator::default()) else { return false };
    let attributes = outline.elements().iter().flat_map(|element| &element.attributes);
    let mut packages = attributes.filter(|attribute| matches!(attribute.name.as_str(), "ecorePackage" | "href"));
    packages.any(|package| {
        let file = package.value.split_once('#').and_then(|(file, _)| locator.locate(file, genmodel));
        file.is_some_and(|file| identity(&file) == ecore)
    })
}
