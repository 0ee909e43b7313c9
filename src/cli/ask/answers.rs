//! Answers as files.

use std::path::{Path, PathBuf};

use crate::cli::outputs;
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::learn::{Finding, Problem};
use crate::locate::identity;
use crate::model::Model;
use crate::phrase::{counted, list};
use crate::project::{Example, Label, Request};
use crate::{atomic, xmi};

/// Where accepted rules go when no `--out` is given.
const ACCEPTED: &str = "accepted.ocl";

/// The folder of the answers. If it holds earlier ones, `request` is made to include it.
pub fn folder(given: Option<PathBuf>, request: &mut Request) -> Result<PathBuf> {
    let home = request.paths.iter().find(|path| path.is_dir());
    let folder = given.unwrap_or_else(|| home.map_or("answers".into(), |home| home.join("answers")));
    // A later `learn` labels by the names from its PATH down, and that PATH included.
    let inside =
        request.paths.iter().find_map(|path| Some(Path::new(path.file_name()?).join(folder.strip_prefix(path).ok()?)));
    let names = inside.unwrap_or_else(|| folder.file_name().unwrap_or_default().into());
    let is_under = |paths: &[PathBuf]| paths.iter().any(|path| identity(&folder).starts_with(identity(path)));
    if Label::of(&names.join("valid/model")) != Label::Valid || is_under(&request.valid) || is_under(&request.invalid) {
        let error = Diagnostic::error("all answers in this folder would be read back with one label");
        return Err(error.at(Place::file(folder)).with_help("name another folder with --answers"));
    }
    if folder.is_dir() {
        if request.paths.is_empty() && request.valid.is_empty() && request.invalid.is_empty() {
            request.paths.push(".".into());
        }
        request.paths.push(folder.clone());
    }
    Ok(folder)
}

/// Moves the answers of earlier runs behind the other examples, and counts those.
pub fn put_last(examples: &mut [Example], folder: &Path) -> usize {
    let folder = identity(folder);
    let is_answer = |example: &Example| identity(&example.path).starts_with(&folder);
    examples.sort_by_cached_key(is_answer);
    examples.partition_point(|example| !is_answer(example))
}

/// A file that an answer changed.
struct Change {
    path: PathBuf,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
}

/// The answers of one run.
pub struct Answers {
    folder: PathBuf,
    /// That of the user's models, which their tools may insist on.
    extension: String,
    rule_files: Vec<PathBuf>,
    /// For each answer, its label and the files that it changed, the model first.
    saved: Vec<(Label, Vec<Change>)>,
    last_number: usize,
}

impl Answers {
    pub fn new(folder: PathBuf, examples: &[Example], out: &[PathBuf]) -> Answers {
        let extension = examples.iter().find_map(|example| example.path.extension()?.to_str()).unwrap_or("xmi").into();
        let rule_files = if out.is_empty() { vec![folder.join(ACCEPTED)] } else { out.to_vec() };
        Answers { folder, extension, rule_files, saved: Vec::new(), last_number: 0 }
    }

    pub fn extension(&self) -> &str {
        &self.extension
    }

    /// Saves a model under its label, with a number that no earlier answer has.
    pub fn save(&mut self, model: &Model, label: Label) -> Result<PathBuf> {
        let file = |label: Label, number: usize| {
            self.folder.join(label.to_string()).join(format!("{number:03}.{}", self.extension))
        };
        let mut number = self.last_number + 1;
        while file(Label::Valid, number).exists() || file(Label::Invalid, number).exists() {
            number += 1;
        }
        let path = file(label, number);
        let after = xmi::write_for(model, &path).into_bytes();
        atomic::write(&path, &after)?;
        self.last_number = number;
        self.saved.push((label, vec![Change { path: path.clone(), before: None, after }]));
        Ok(path)
    }

    /// Saves a rule as the user's own, and a model that breaks it as invalid.
    pub fn accept(&mut self, problem: &Problem, rule: &Finding, model: &Model) -> Result<PathBuf> {
        let outputs = rule.prepare_as_accepted(problem, &self.rule_files)?;
        let changed = outputs.iter().filter_map(|output| {
            Some(Change {
                after: output.bytes.clone()?,
                before: std::fs::read(&output.path).ok(),
                path: output.path.clone(),
            })
        });
        let changes: Vec<_> = changed.collect();
        outputs::save(&outputs)?;
        let path = self.save(model, Label::Invalid)?;
        self.saved.last_mut().expect("the model was just saved").1.extend(changes);
        Ok(path)
    }

    /// Takes back the files of the last answer, but for any that someone has changed since.
    pub fn undo(&mut self) -> Result<()> {
        for Change { path, before, after } in self.saved.pop().into_iter().flat_map(|(_, changes)| changes) {
            match before {
                _ if std::fs::read(&path).ok() != Some(after) => {
                    let warning = Diagnostic::warning("this file has changed since the answer, so it is left as it is");
                    crate::cli::terminal::complain([&warning.at(Place::file(path))]);
                }
                Some(before) => atomic::write(&path, &before)?,
                None => std::fs::remove_file(&path).map_err(|cause| Diagnostic::io("remove", &path, &cause))?,
            }
        }
        self.last_number = 0;
        Ok(())
    }

    pub fn summary(&self) -> String {
        let valid = self.saved.iter().filter(|(label, _)| *label == Label::Valid).count();
        let invalid = counted(self.saved.len() - valid, "invalid example");
        let mut summary = format!("Saved {valid} valid and {invalid} in {}", self.folder.display());
        let accepted = self.saved.iter().filter(|(_, changes)| changes.len() > 1).count();
        if accepted > 0 {
            let files: Vec<_> = self.rule_files.iter().map(|path| path.display().to_string()).collect();
            summary += &format!(", and {} in {}", counted(accepted, "accepted rule"), list(&files, "and"));
        }
        summary + "."
    }
}
