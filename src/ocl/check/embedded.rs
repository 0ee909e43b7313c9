//! The OCL in a metamodel's annotations, and Ecore's own derived features.

use std::sync::{Arc, LazyLock};

use super::{Checker, Invariant, Linked, Local, Namespace};
use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::{Annotation, Classifier, Detail, Metamodel, Multiplicity, Operation};
use crate::ocl::syntax::{Document, Source, parse_expression};
use crate::ocl::{Definition, DefinitionId, Environment, Expr, Type, Variable};

/// The source of the annotations that list a class's constraints and a package's delegates.
pub const ECORE_SOURCE: &str = "http://www.eclipse.org/emf/2002/Ecore";

/// The source of OCL annotations. A suffix such as `/Pivot` may name an engine.
pub const OCL_SOURCE: &str = "http://www.eclipse.org/emf/2002/Ecore/OCL";

/// The source that EMF's early examples used, and that Eclipse now ignores.
const OLD_SOURCE: &str = "http://www.eclipse.org/ocl/examples/OCL";

/// The built-in packages with the bodies of Ecore's own members. Their ids are the same in every loaded metamodel.
static BUILT_IN: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = Environment { metamodel: Metamodel::built_in().clone(), table: Arc::default() };
    environment.read_annotations(|_| true);
    let document = Document::parse(Source::at(None, include_str!("ecore.ocl")));
    let mut diagnostics = document.errors.clone();
    environment.admit(&[Linked { document: &document, imports: Vec::new(), visible: Vec::new() }], &mut diagnostics);
    environment.table_mut().warnings = diagnostics;
    environment
});

/// Whether annotations with this source hold OCL.
fn is_ocl_source(source: &str) -> bool {
    source == OLD_SOURCE
        || source.strip_prefix(OCL_SOURCE).is_some_and(|engine| engine.is_empty() || engine.starts_with('/'))
}

/// The entries of the annotations that hold OCL, each with its annotation.
pub fn ocl_details(annotations: &[Annotation]) -> impl Iterator<Item = (&Annotation, &Detail)> + Clone {
    let holding = annotations.iter().filter(|annotation| is_ocl_source(&annotation.source));
    holding.flat_map(|annotation| annotation.details.iter().map(move |detail| (annotation, detail)))
}

/// The entry with the first of `keys` that has one.
fn body_in<'a>(annotations: &'a [Annotation], keys: &[&str]) -> Option<&'a Detail> {
    let details = ocl_details(annotations).map(|(_, detail)| detail).filter(|detail| !detail.value.trim().is_empty());
    keys.iter().find_map(|key| details.clone().find(|detail| detail.key == *key))
}

impl Environment {
    /// Reads the derivations and the operations' bodies in a metamodel's annotations.
    pub fn new(metamodel: Arc<Metamodel>) -> Environment {
        let has_built_ins = metamodel.top().is_some() && metamodel.top() == Metamodel::built_in().top();
        let table = if has_built_ins { BUILT_IN.table.clone() } else { Arc::default() };
        let first_own = if has_built_ins { Metamodel::built_in().classes().len() } else { 0 };
        let mut environment = Environment { metamodel, table };
        environment.read_annotations(|class| class >= first_own);
        environment
    }

    /// Declares all members of the chosen classes before it checks any body, since bodies use each other.
    fn read_annotations(&mut self, is_chosen: impl Fn(usize) -> bool) {
        let metamodel = self.metamodel.clone();
        let mut bodies = Vec::new();
        // The operations of `EObject` are in the standard library.
        for class in metamodel.classes().filter(|&class| is_chosen(class.index()) && Some(class) != metamodel.top()) {
            for operation in metamodel[class].operations.iter().map(|&id| &metamodel[id]) {
                let id = self.declare(declaration(&metamodel, operation), None);
                bodies.extend(body_in(&operation.annotations, &["body"]).map(|detail| (id, detail)));
            }
            for &feature in &metamodel[class].features {
                let detail = body_in(&metamodel[feature].annotations, &["derivation", "derive", "get", "initial"]);
                // EMF fills in a feature that was not set only if the package asks for that.
                let delegates = || {
                    Annotation::find(&metamodel[metamodel[class].package].annotations, ECORE_SOURCE, "settingDelegates")
                };
                if let Some(detail) = detail.filter(|_| !self.is_settable(feature) || delegates().is_some()) {
                    bodies.push((self.declare_derivation(feature, Type::Class(class)), detail));
                }
            }
        }
        let mut warnings = Vec::new();
        for (id, detail) in bodies {
            let body = self.embedded_body(id, detail, &mut warnings);
            // Only a rule that uses it cannot run.
            let unusable = |error: &Diagnostic| format!("in the body of `{}`: {}", self[id].name, error.message);
            warnings.extend(body.as_ref().err().map(|error| Diagnostic {
                place: error.place.clone(),
                help: error.help.clone(),
                ..Diagnostic::warning(unusable(error))
            }));
            self.define(id, body);
        }
        if !warnings.is_empty() {
            self.table_mut().warnings.extend(warnings);
        }
    }

    fn embedded_body(&self, id: DefinitionId, detail: &Detail, warnings: &mut Vec<Diagnostic>) -> Result<Expr> {
        let (definition, source) = (&self[id], Source::at(detail.place.clone(), &detail.value));
        let namespace = Namespace::around(&self.metamodel, &definition.context);
        let mut checker = Checker::new(self, &namespace, &source, &definition.context, warnings);
        checker.locals.extend(definition.parameters().iter().map(Local::named));
        checker.body(&parse_expression(&source)?, definition)
    }

    /// Checks an invariant in an annotation of `context`, with the entry that holds its message if it has one.
    pub fn embedded_invariant(
        &self,
        context: &Type,
        body: &Detail,
        message: Option<&Detail>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Invariant> {
        let namespace = Namespace::around(&self.metamodel, context);
        let source = Source::at(body.place.clone(), &body.value);
        let mut invariant =
            Checker::new(self, &namespace, &source, context, warnings).invariant(&parse_expression(&source)?)?;
        if let Some(message) = message {
            let source = Source::at(message.place.clone(), &message.value);
            invariant.message =
                Some(Checker::new(self, &namespace, &source, context, warnings).expr(&parse_expression(&source)?)?);
        }
        Ok(invariant)
    }
}

fn declaration(metamodel: &Metamodel, operation: &Operation) -> Definition {
    let ty = |ty: Option<Classifier>, multiplicity: Multiplicity| {
        ty.map_or(Type::Any, |ty| Type::of_classifier(metamodel, ty)).times(multiplicity)
    };
    let parameters = operation
        .parameters
        .iter()
        .map(|one| Variable { name: Some(one.name.as_str().into()), ty: ty(one.ty, one.multiplicity) });
    Definition {
        name: operation.name.as_str().into(),
        context: Type::Class(operation.owner),
        parameters: Some(parameters.collect()),
        ty: ty(operation.ty, operation.multiplicity),
        body: None,
        error: None,
        place: operation.place.clone(),
        document: None,
    }
}
