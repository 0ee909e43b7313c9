//! Rules in a form that can stand in another file.

use std::sync::Arc;

use super::read::{Found, in_documents};
use super::{Documents, Rule, embedded};
use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::{Metamodel, PackageId};
use crate::ocl::{Environment, Expr, Invariant};

/// The rules of one file, each with a text that needs nothing else of that file, or the reason why it has none.
pub struct Copies {
    /// The metamodel alone, in which the texts are to be read.
    pub environment: Environment,
    /// The rules, in the file's order.
    pub rules: Vec<Result<Rule>>,
    /// What else is wrong with the file.
    pub diagnostics: Vec<Diagnostic>,
}

impl Copies {
    /// The rules of Complete OCL documents.
    pub fn of_documents(metamodel: Arc<Metamodel>, documents: &Documents) -> Copies {
        let environment = Environment::new(metamodel);
        let (mut with_definitions, mut diagnostics) = (environment.clone(), documents.diagnostics.clone());
        let found = in_documents(&mut with_definitions, documents, &mut diagnostics);
        let rules = found.into_iter().map(|found| copy(&with_definitions, &environment, found)).collect();
        Copies { environment, rules, diagnostics }
    }

    /// The rules that are embedded in `packages`.
    pub fn of_packages(metamodel: Arc<Metamodel>, packages: &[PackageId]) -> Copies {
        let environment = Environment::new(metamodel.clone());
        let is_wanted = |found: &Found| found.context.is_some_and(|class| packages.contains(&metamodel[class].package));
        let found = embedded::find(&environment, &mut Vec::new(), &mut Vec::new()).into_iter().filter(is_wanted);
        let rules = found.map(|found| copy(&environment, &environment, found)).collect();
        Copies { environment, rules, diagnostics: Vec::new() }
    }
}

fn copy(source: &Environment, target: &Environment, found: Found) -> Result<Rule> {
    let Found { name, context, origin, place, text, invariant, is_ours } = found;
    let title = name.as_ref().map_or("this invariant".into(), |name| format!("`{name}`"));
    let failure =
        |why: &str| Diagnostic { place: place.clone(), ..Diagnostic::error(format!("cannot copy {title}: {why}")) };
    let Invariant { body, message, .. } = invariant?;
    let context = context.ok_or_else(|| failure("it has no class"))?;
    let standalone = |expr: &Expr| source.unfolded(expr).map_err(failure);
    let body = standalone(&body)?;
    if target.reads(&body).unknown.is_some() && source.reads(&body).unknown.is_none() {
        return Err(failure("it needs a `derive:` or a `body:` of its document"));
    }
    // The author's own spelling is kept where it can be read without the document.
    let as_written = target.parse(context, &text).is_ok();
    let has_message = as_written && text.trim_start().starts_with("Tuple");
    let mut text = if as_written { text.trim().to_owned() } else { target.print(context, &body) };
    if let Some(message) = message.filter(|_| !has_message) {
        let (message, end) =
            (target.print(context, &standalone(&message)?), if text.contains("--") { "\n" } else { "" });
        text = format!("Tuple{{message : String = {message}, status : Boolean = {text}{end}}}.status");
    }
    Ok(Rule { origin, place, text: Some(text), is_ours, ..Rule::new(name, context, body) })
}
