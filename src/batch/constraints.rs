//! EMF's constraints on a metamodel, run on its file as a model of Ecore.

use super::{Breach, Culprit};
use crate::diagnostic::Severity;
use crate::ecore::ClassId;
use crate::model::ObjectId;
use crate::ocl::{Compiled, Evaluator, Limit, Truth};
use crate::rules::{self, Documents};
use crate::xmi::{Fragments, Loader, Source};

const RULES: &str = include_str!("ecore.ocl");

/// The rules of `ecore.ocl`, compiled once for all jobs.
pub(super) struct Constraints(Vec<Constraint>);

struct Constraint {
    name: String,
    severity: Severity,
    context: ClassId,
    body: Compiled,
    message: Option<Compiled>,
}

impl Constraints {
    pub(super) fn new() -> Constraints {
        let mut loader = Loader::new();
        let documents = Documents::from_text(&mut loader, "ecore.ocl", RULES);
        let (environment, set) = rules::read(loader.metamodel().clone(), &documents);
        debug_assert!(set.diagnostics.is_empty(), "{:#?}", set.diagnostics);
        let compile = |rule: rules::Rule| Constraint {
            name: rule.name.unwrap_or_default().split('_').next().unwrap_or_default().into(),
            severity: rule.severity.unwrap_or(Severity::Error),
            context: rule.context,
            body: environment.compile(&rule.body),
            message: rule.message.map(|message| environment.compile(&message)),
        };
        Constraints(set.rules.into_iter().map(compile).collect())
    }

    /// What the file breaks. An element with a reference that leads nowhere has a warning already, and is left out.
    pub(super) fn breaches(&self, source: &Source, evaluator: &Evaluator) -> Result<Vec<Breach>, Limit> {
        let (model, fragments, mut breaches) = (source.model, Fragments::new(source.model), Vec::new());
        for constraint in &self.0 {
            let mut culprits = Vec::new();
            for object in source.instances(constraint.context) {
                if evaluator.test(&constraint.body, object)? != Truth::True && !source.dangling.contains(&object) {
                    culprits.push(object);
                }
            }
            culprits.sort_unstable();
            let Some(&first) = culprits.first() else { continue };
            let message = constraint.message.as_ref().map(|message| evaluator.evaluate(message, first)).transpose()?;
            let culprit =
                |object: ObjectId| Culprit { object: fragments.of(object), line: model.position(object).line };
            breaches.push(Breach {
                constraint: constraint.name.clone(),
                severity: constraint.severity,
                message: message.as_ref().and_then(|message| message.as_str()).unwrap_or_default().into(),
                objects: culprits.into_iter().map(culprit).collect(),
            });
        }
        Ok(breaches)
    }
}
