//! The outcome as data. `docs/learn.md` describes the form.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Report;
use crate::learn::{Advice, Finding, Gap, Witness};
use crate::project::Label;
use crate::report::files;
use crate::xmi::Fragments;

impl Report<'_> {
    /// Everything that the text says, with nothing left out.
    pub fn json(&self) -> Value {
        let outcome = self.outcome;
        let paths = |paths: &[PathBuf]| all(paths, |path| json!(path.to_string_lossy()));
        json!({
            "examples": { "valid": self.count(Label::Valid), "invalid": self.count(Label::Invalid) },
            "rules": all(&outcome.rules, |finding| self.finding(finding)),
            "candidates": all(&outcome.candidates, |finding| self.finding(finding)),
            "already_explained": all(&outcome.already_explained, |known| {
                json!({ "path": self.path_json(&known.example), "by": self.causes(known) })
            }),
            "unexplained": all(&outcome.unexplained, |example| self.path_json(example)),
            "misfiled": all(&outcome.misfiled, |example| self.path_json(example)),
            "set_aside": paths(&self.found.set_aside),
            "unreadable": paths(&self.found.unusable),
            "duplicates": paths(&self.found.copies),
            "not_covered": all(&outcome.not_covered, |gap| self.gap(gap)),
            "advice": all(&outcome.advice, |advice| json!({ "kind": kind(advice), "message": self.advice(advice) })),
            "cut_short": outcome.advice.iter().any(|advice| matches!(advice, Advice::CutShort { .. })),
            "evolution": outcome.evolution,
            "files": all(self.outputs, files::json),
        })
    }

    fn path_json(&self, example: &usize) -> Value {
        json!(self.path(*example).to_string_lossy())
    }

    fn finding(&self, finding: &Finding) -> Value {
        json!({
            "name": finding.name(),
            "context": self.class(finding.rule.context),
            "sentence": finding.sentence,
            "ocl": finding.ocl(),
            "confidence": finding.confidence.map(|chance| (chance * 1000.0).round() / 1000.0),
            "holds_on": finding.holds_on,
            "holds_in": finding.holds_in,
            "explains": all(&finding.explains, |witness| self.witness(witness)),
            "contradicts": all(&finding.contradicts, |witness| self.witness(witness)),
            "rivals": all(&finding.rivals, |rival| {
                let context = self.class(rival.rule.context);
                json!({ "context": context, "sentence": rival.sentence, "ocl": rival.rule.text })
            }),
        })
    }

    fn witness(&self, witness: &Witness) -> Value {
        let fragments = Fragments::new(&self.problem.examples[witness.example].model);
        let difference = witness.difference.as_ref().map(|difference| {
            json!({ "from": self.path_json(&difference.from), "changes": self.changes(witness.example, difference) })
        });
        json!({
            "path": self.path_json(&witness.example),
            "objects": all(&witness.culprits, |&culprit| json!(fragments.of(culprit))),
            "difference": difference,
        })
    }

    fn gap(&self, gap: &Gap) -> Value {
        let metamodel = self.metamodel();
        match *gap {
            Gap::UnusedClass(class) => json!({ "kind": "unused_class", "class": self.class(class) }),
            Gap::UnusedFeature(feature) => json!({ "kind": "unused_feature", "feature": self.feature(feature) }),
            Gap::UnusedLiteral(id) => {
                let literal = &metamodel[id];
                json!({ "kind": "unused_literal", "enum": metamodel[literal.owner].name, "literal": literal.name })
            }
            Gap::LargestSize { feature, size } => {
                json!({ "kind": "largest_size", "feature": self.feature(feature), "size": size })
            }
        }
    }
}

fn all<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

fn kind(advice: &Advice) -> &'static str {
    match advice {
        Advice::FewValidExamples { .. } => "few_valid_examples",
        Advice::NoInvalidExamples => "no_invalid_examples",
        Advice::LabelsLookRandom => "labels_look_random",
        Advice::FewInstances { .. } => "few_instances",
        Advice::CutShort { .. } => "cut_short",
    }
}
