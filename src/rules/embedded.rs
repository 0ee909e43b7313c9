//! The invariants in a metamodel's annotations. All of them are checked here, even those that Eclipse would skip.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Origin;
use super::mark::{Marks, Provenance, Standing};
use super::read::Found;
use crate::diagnostic::{Diagnostic, Place};
use crate::ecore::{Annotation, ClassId, Classifier, Detail, Metamodel, Operation};
use crate::ocl::{ECORE_SOURCE, Environment, Type, ocl_details};

/// After an invariant's name, this makes the key of its message.
pub(super) const MESSAGE_SUFFIX: &str = "$message";

/// Each class with the text of each of its rules.
type Bodies<'m> = FxHashSet<(ClassId, &'m str)>;

pub(super) fn find(
    environment: &Environment,
    diagnostics: &mut Vec<Diagnostic>,
    skipped: &mut Vec<Diagnostic>,
) -> Vec<Found> {
    let (metamodel, mut found) = (environment.metamodel(), Vec::new());
    let details =
        |class: ClassId| ocl_details(&metamodel[class].annotations).map(move |(_, detail)| (class, &*detail.value));
    let bodies: Bodies = metamodel.classes().flat_map(details).collect();
    for class in metamodel.classes() {
        let (marks, mut runner) = (Marks::of(&metamodel[class]), None);
        for (name, annotation, body, message) in invariants(metamodel, class) {
            let standing = marks.standing(name, &body.value);
            // EMF needs such a repeat, but here the original runs on the same objects.
            let is_inherited = || {
                metamodel
                    .layout(class)
                    .lineage
                    .iter()
                    .any(|&above| above != class && bodies.contains(&(above, &body.value)))
            };
            if standing == Standing::Ours(Provenance::Repeated) && is_inherited() {
                continue;
            }
            let runner = runner.get_or_insert_with(|| Runner::new(metamodel, class));
            if let Some((reason, help)) = runner.why_skipped(name, annotation, body, &bodies) {
                skipped.push(warning(&body.place, format!("Eclipse skips `{name}` {reason}")).with_help(help));
            }
            found.push(Found {
                is_ours: standing.is_learned(),
                name: Some(name.into()),
                context: Some(class),
                origin: Origin::Embedded,
                place: body.place.clone(),
                text: body.value.clone(),
                invariant: environment.embedded_invariant(&Type::Class(class), body, message, diagnostics),
            });
        }
        diagnostics.extend(without_body(metamodel, class));
    }
    for (_, detail) in metamodel.data_types().flat_map(|data_type| ocl_details(&metamodel[data_type].annotations)) {
        diagnostics.push(warning(
            &detail.place,
            format!("`{}` is on a data type, so no object is checked against it", detail.key),
        ));
    }
    found
}

fn warning(place: &Option<Place>, message: String) -> Diagnostic {
    Diagnostic { place: place.clone(), ..Diagnostic::warning(message) }
}

/// Each invariant of a class: its name, its annotation, and the entries for its body and its message.
fn invariants(metamodel: &Metamodel, class: ClassId) -> Vec<(&str, &Annotation, &Detail, Option<&Detail>)> {
    let details = ocl_details(&metamodel[class].annotations);
    let bodies =
        details.clone().filter(|(_, detail)| !detail.key.ends_with(MESSAGE_SUFFIX) && !detail.value.trim().is_empty());
    let mut messages = FxHashMap::default();
    for (name, message) in details.filter_map(|(_, detail)| Some((detail.key.strip_suffix(MESSAGE_SUFFIX)?, detail))) {
        messages.entry(name).or_insert(message);
    }
    let constraints =
        bodies.map(|(annotation, body)| (&*body.key, annotation, body, messages.get(&*body.key).copied()));
    let operations = metamodel[class]
        .operations
        .iter()
        .map(|&id| &metamodel[id])
        .filter(|operation| is_invariant(metamodel, operation));
    let operations = operations.filter_map(|operation| {
        let (annotation, body) = ocl_details(&operation.annotations).find(|(_, detail)| detail.key == "body")?;
        Some((operation.name.as_str(), annotation, body, None))
    });
    constraints.chain(operations).collect()
}

/// Whether it has the signature of the operations that EMF's validator calls.
fn is_invariant(metamodel: &Metamodel, operation: &Operation) -> bool {
    let name = |ty: Option<Classifier>| ty.map(|ty| metamodel.name_of(ty));
    operation.ty.is_some_and(|ty| Type::of_classifier(metamodel, ty) == Type::Boolean)
        && operation.parameters.iter().map(|parameter| name(parameter.ty)).eq([Some("EDiagnosticChain"), Some("EMap")])
}

/// The words of an entry that EMF reads as a list.
pub(super) fn listed<'a>(annotations: &'a [Annotation], key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    Annotation::find(annotations, ECORE_SOURCE, key).into_iter().flat_map(|detail| detail.value.split_whitespace())
}

/// What decides which invariants of a class Eclipse runs.
struct Runner<'m> {
    metamodel: &'m Metamodel,
    class: ClassId,
    constraints: FxHashSet<&'m str>,
    /// The entries that it reads, by source.
    entries: FxHashMap<&'m str, FxHashMap<&'m str, &'m Detail>>,
    /// The concrete heirs that do not inherit the class through first supertypes.
    sidelong: Vec<ClassId>,
}

impl<'m> Runner<'m> {
    fn new(metamodel: &'m Metamodel, class: ClassId) -> Runner<'m> {
        let annotations = &metamodel[class].annotations;
        let entries = annotations.iter().map(|it| (it.source.as_str(), Annotation::entries(annotations, &it.source)));
        let is_sidelong = |&heir: &ClassId| first_supertypes(metamodel, heir).all(|above| above != class);
        let sidelong = metamodel.concrete_descendants(class).filter(is_sidelong).collect();
        let constraints = listed(annotations, "constraints").collect();
        Runner { metamodel, class, constraints, entries: entries.collect(), sidelong }
    }

    /// When Eclipse would not run an invariant, and what to do about it.
    fn why_skipped(
        &self,
        name: &str,
        annotation: &Annotation,
        body: &Detail,
        bodies: &Bodies,
    ) -> Option<(String, String)> {
        let (metamodel, class, source) = (self.metamodel, &self.metamodel[self.class], &annotation.source);
        let package = &metamodel[class.package];
        let is_operation = !class.annotations.iter().any(|own| std::ptr::eq(own, annotation));
        Some(if !source.starts_with(ECORE_SOURCE) {
            (format!("because it no longer knows the source `{source}`"), format!("use `{ECORE_SOURCE}/OCL`"))
        } else if !listed(&package.annotations, "validationDelegates").any(|delegate| delegate == source) {
            let reason =
                format!("because the package `{}` does not name its source under `validationDelegates`", package.name);
            (reason, format!("give the package an annotation `{ECORE_SOURCE}` with `validationDelegates` = `{source}`"))
        } else if !is_operation && !self.constraints.contains(name) {
            let help = format!(
                "add it to `constraints` in the first annotation `{ECORE_SOURCE}` of the class; spaces separate the names"
            );
            (format!("because `{}` does not list it under `constraints`", class.name), help)
        } else if !is_operation
            && !self.entries[source.as_str()].get(name).is_some_and(|&first| std::ptr::eq(first, body))
        {
            ("because it reads only the first annotation with a source".into(), "merge the annotations".into())
        } else {
            let repeats = |above| bodies.contains(&(above, &body.value));
            let &missed = self.sidelong.iter().find(|&&heir| !first_supertypes(metamodel, heir).any(repeats))?;
            let (missed, owner) = (&metamodel[missed].name, &class.name);
            (
                format!("on `{missed}`, which does not inherit `{owner}` through first supertypes"),
                format!("repeat it on `{missed}` under another name, or move it to a .ocl file"),
            )
        })
    }
}

/// The classes whose constraints EMF checks on an object of a class that has no generated code.
pub(super) fn first_supertypes(metamodel: &Metamodel, class: ClassId) -> impl Iterator<Item = ClassId> {
    let chain = std::iter::successors(Some(class), |&class| metamodel[class].supertypes.first().copied());
    chain.take(metamodel.layout(class).lineage.len())
}

/// A warning for the names under `constraints` that have no OCL, which generated Java code may implement.
fn without_body(metamodel: &Metamodel, id: ClassId) -> Option<Diagnostic> {
    let class = &metamodel[id];
    let bodies = ocl_details(&class.annotations).filter(|(_, detail)| !detail.value.trim().is_empty());
    let with_body: FxHashSet<_> = bodies.map(|(_, detail)| detail.key.as_str()).collect();
    let names = listed(&class.annotations, "constraints")
        .flat_map(|names| names.split(','))
        .filter(|name| !name.is_empty() && !with_body.contains(name));
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    (!names.is_empty()).then(|| {
        warning(
            &class.place,
            format!("not checked, for want of a body in OCL: {} of `{}`", names.join(", "), class.name),
        )
    })
}
