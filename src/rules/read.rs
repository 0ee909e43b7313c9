//! The rules that apply to a metamodel, from its annotations and from documents.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::mark::Stanza;
use super::{BrokenRule, Documents, Origin, Rule, RuleSet, embedded};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::{ClassId, Metamodel};
use crate::ocl::{ClauseKind, Environment, Expr, Invariant, Op, Type};

/// An invariant as it was found, before it is known whether it can run.
pub(super) struct Found {
    pub name: Option<String>,
    pub context: Option<ClassId>,
    pub origin: Origin,
    pub place: Option<Place>,
    pub text: String,
    pub invariant: Result<Invariant>,
    pub is_ours: bool,
}

/// Reads the embedded rules of every package and the rules of `documents`, with the definitions that they use.
pub fn read(metamodel: Arc<Metamodel>, documents: &Documents) -> (Environment, RuleSet) {
    let mut environment = Environment::new(metamodel);
    let mut diagnostics = [environment.warnings(), &documents.diagnostics].concat();
    let in_documents = in_documents(&mut environment, documents, &mut diagnostics);
    let mut skipped = Vec::new();
    let embedded = embedded::find(&environment, &mut diagnostics, &mut skipped);
    diagnostics.extend_from_slice(&skipped);
    let mut set = RuleSet { diagnostics, skipped, ..RuleSet::default() };
    let mut seen = FxHashMap::default();
    for found in embedded.into_iter().chain(in_documents) {
        set.add(&environment, found, &mut seen);
    }
    // In the order of the files' lines, so that the first error comes first.
    set.diagnostics.sort_by(|a, b| a.place.cmp(&b.place));
    set.diagnostics = indexmap::IndexSet::<Diagnostic>::from_iter(set.diagnostics).into_iter().collect();
    (environment, set)
}

pub(super) fn in_documents(
    environment: &mut Environment,
    documents: &Documents,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Found> {
    let (linked, mut found) = (documents.linked(), Vec::new());
    diagnostics.extend(linked.iter().flat_map(|linked| &linked.document.errors).cloned());
    for checked in environment.admit(&linked, diagnostics) {
        let (source, clause) = (&linked[checked.document].document.source, checked.clause);
        let ClauseKind::Invariant { name, .. } = &clause.kind else { continue };
        let context = match checked.context {
            Some(Type::Class(class)) => Some(class),
            Some(Type::Any) => environment.metamodel().top(),
            Some(_) => {
                diagnostics.push(source.warning(
                    clause.span.start,
                    "this invariant is not on a class, so no object is checked against it",
                ));
                continue;
            }
            None => None,
        };
        let stanza = context.zip(name.as_ref()).map(|(class, name)| {
            Stanza::new(source.text(), clause.span.clone(), &environment.metamodel()[class].name, &name.text)
        });
        found.push(Found {
            is_ours: stanza.is_some_and(|stanza| stanza.standing.is_learned()),
            name: name.as_ref().map(|name| name.text.to_string()),
            context,
            origin: Origin::Document,
            place: source.place(clause.span.start),
            text: source.text()[clause.body_span.clone()].into(),
            invariant: checked.invariant,
        });
    }
    found
}

/// The positions of the rules so far, by class and name and then by body.
type Seen = FxHashMap<(ClassId, Option<String>), indexmap::IndexMap<Expr, Vec<usize>>>;

impl RuleSet {
    fn add(&mut self, environment: &Environment, found: Found, seen: &mut Seen) {
        let Found { name, context, origin, place, text, invariant, is_ours } = found;
        let title = name.as_ref().map_or("this invariant".into(), |name| format!("`{name}`"));
        let knowable = invariant.and_then(|invariant| match environment.reads(&invariant.body).unknown {
            Some(why) => Err(Diagnostic {
                place: place.clone(),
                ..Diagnostic::error(format!("{title} is not evaluable: {why}"))
            }),
            None => Ok(invariant),
        });
        let (context, Invariant { body, message, severity }) = match (context, knowable) {
            (Some(context), Ok(invariant)) => (context, invariant),
            (_, outcome) => {
                let reason = outcome.err().unwrap_or_else(|| Diagnostic::error(format!("{title} has no class")));
                self.diagnostics.push(reason.clone());
                return self.broken.push(BrokenRule { name, context, origin, reason });
            }
        };
        let message = message.filter(|message| environment.reads(message).unknown.is_none());
        // A tuple with an invalid part is invalid, so such a message breaks the rule, whatever its condition gives.
        let fallible = message.iter().filter(|message| !environment.is_never_invalid(message));
        let body = fallible
            .fold(body, |body, message| body.and(&message.call(environment.metamodel(), Op::OclIsInvalid, []).not()));
        let namesakes = seen.entry((context, name.clone())).or_default();
        let file = |place: &Option<Place>| place.as_ref().map(|place| place.path.clone());
        let twins = namesakes.get(&body).map_or(&[][..], Vec::as_slice);
        if twins.iter().any(|&twin| file(&self.rules[twin].place) != file(&place)) {
            // A rule that is the user's in either file is the user's.
            return twins.iter().for_each(|&twin| self.rules[twin].is_ours &= is_ours);
        }
        if name.is_some() && !namesakes.is_empty() {
            let message = format!(
                "`{}` has another invariant named {title}; both are checked",
                environment.metamodel()[context].name
            );
            self.diagnostics.push(Diagnostic { place: place.clone(), ..Diagnostic::warning(message) });
        }
        namesakes.entry(body.clone()).or_default().push(self.rules.len());
        self.rules.push(Rule {
            message,
            severity,
            origin,
            place,
            text: Some(text),
            is_ours,
            ..Rule::new(name, context, body)
        });
    }
}
