//! An outcome as rule files.

use std::path::PathBuf;

use super::{Finding, Outcome, Problem};
use crate::diagnostic::Result;
use crate::ecore::PackageId;
use crate::model::FileId;
use crate::rules::{Delivery, Entry, Output, Provenance};

impl Outcome {
    /// Works out what each of `paths`, an `.ocl` or an `.ecore`, must hold for these rules to take the place of those
    /// that were learned earlier. Nothing is written until [`Output::save`].
    pub fn prepare(&self, problem: &Problem, paths: &[PathBuf]) -> Result<Vec<Output>> {
        let entries: Vec<_> = self.rules.iter().map(|finding| finding.entry(Provenance::Learned)).collect();
        Delivery { environment: problem.environment, home: problem.home(), entries: &entries, replaces_learned: true }
            .prepare(paths)
    }
}

impl Finding {
    /// Works out what each of `paths` must hold to have this rule as the user's own, which no later learning replaces.
    pub fn prepare_as_accepted(&self, problem: &Problem, paths: &[PathBuf]) -> Result<Vec<Output>> {
        let entries = &[self.entry(Provenance::Copied)];
        Delivery { environment: problem.environment, home: problem.home(), entries, replaces_learned: false }
            .prepare(paths)
    }

    fn entry(&self, provenance: Provenance) -> Entry {
        let (name, text) = (self.name().to_owned(), self.ocl().to_owned());
        Entry { class: self.rule.context, name, text, sentence: self.sentence.clone(), provenance }
    }
}

impl Problem<'_> {
    /// The package that the examples are models of: that of the first one's root.
    pub fn home(&self) -> PackageId {
        let metamodel = self.environment.metamodel();
        let models = self.examples.iter().map(|example| &example.model);
        let roots =
            models.flat_map(|model| model.roots(FileId::OWN).map(|root| metamodel[model.class_of(root)].package));
        let loaded = metamodel.packages().filter(|&package| metamodel[package].place.is_some());
        roots.chain(loaded).next().unwrap_or_default()
    }
}
