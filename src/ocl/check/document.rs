//! Complete OCL documents: their definitions go into the environment, and their invariants come out.

use super::{Checker, Local, Namespace};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::ecore::{FeatureId, PackageId};
use crate::ocl::syntax::{Block, Clause, ClauseKind, Context, Declaration, Document, Source, Subject, Term, Word};
use crate::ocl::{Definition, DefinitionId, Environment, Expr, ExprKind, Name, Type, Value, Variable};

/// A document whose imports have been found.
pub struct Linked<'d> {
    /// The document.
    pub document: &'d Document,
    /// The packages that it imports, each with its alias if it has one.
    pub imports: Vec<(Option<Name>, PackageId)>,
    /// The positions of the other documents whose definitions it sees.
    pub visible: Vec<usize>,
}

/// A checked invariant, taken out of any tuple that gives it a message.
#[derive(Clone, Debug)]
pub struct Invariant {
    /// The condition.
    pub body: Expr,
    /// What to say of an object that breaks it.
    pub message: Option<Expr>,
    /// How much that matters.
    pub severity: Option<Severity>,
}

/// An `inv` clause, and what became of it.
pub struct Checked<'d> {
    /// The position of its document.
    pub document: usize,
    /// The clause.
    pub clause: &'d Clause,
    /// The type that it is about, unless that is what is wrong.
    pub context: Option<Type>,
    /// The invariant, or its first error.
    pub invariant: Result<Invariant>,
}

/// A context whose subject has been resolved.
struct Site<'d> {
    source: &'d Source,
    namespace: Namespace,
    ty: Type,
    subject: &'d Subject,
    clauses: &'d [Clause],
}

impl Environment {
    /// Adds the definitions and bodies of documents, and checks their invariants, which it gives in order.
    /// The errors of the invariants, and those of syntax, are not added to `diagnostics`.
    pub fn admit<'d>(&mut self, documents: &[Linked<'d>], diagnostics: &mut Vec<Diagnostic>) -> Vec<Checked<'d>> {
        let first = self.table.visible.len();
        let mut sites = Vec::new();
        for (position, linked) in documents.iter().enumerate() {
            self.table_mut()
                .visible
                .push(linked.visible.iter().chain([&position]).map(|other| first + other).collect());
            let namespace =
                Namespace { imports: linked.imports.clone(), document: Some(first + position), ..Namespace::default() };
            for block in &linked.document.blocks {
                let site =
                    |context| (position, context, self.site(&linked.document.source, &namespace, block, context));
                sites.extend(block.contexts.iter().map(site));
            }
        }
        diagnostics.extend(sites.iter().filter_map(|(.., site)| site.as_ref().err().cloned()));
        self.add_bodies(sites.iter().flat_map(|(.., site)| site), diagnostics);
        let mut checked = Vec::new();
        for (document, context, site) in &sites {
            for clause in &context.clauses {
                let ClauseKind::Invariant { message, .. } = &clause.kind else { continue };
                let site = site.as_ref().map_err(Diagnostic::clone);
                let context = site.as_ref().ok().map(|site| site.ty.clone());
                let invariant = site
                    .and_then(|site| self.invariant(site, clause, message.as_ref().map(|(term, _)| term), diagnostics));
                checked.push(Checked { document: *document, clause, context, invariant });
            }
        }
        checked
    }

    fn site<'d>(
        &self,
        source: &'d Source,
        namespace: &Namespace,
        block: &Block,
        context: &'d Context,
    ) -> Result<Site<'d>> {
        let metamodel = &self.metamodel;
        let package = match &block.path[..] {
            [] => None,
            [only] if only.is("ocl") => namespace.package(metamodel, source, &block.path).ok(),
            path => Some(namespace.package(metamodel, source, path)?),
        };
        let namespace = Namespace { package, ..namespace.clone() };
        let subject = context.subject.as_ref().map_err(Diagnostic::clone)?;
        let path = match subject {
            Subject::Type { path, .. } => &path[..],
            Subject::Member { path, .. } if path.len() > 1 => &path[..path.len() - 1],
            Subject::Member { path, .. } => {
                return Err(source.error(path[0].at, "a feature or an operation needs its class, as in `Person::age`"));
            }
        };
        let ty = match namespace.ty(metamodel, source, path)? {
            Type::Element => metamodel.top().map_or(Type::Element, Type::Class),
            ty => ty,
        };
        Ok(Site { source, namespace: namespace.inside(metamodel, &ty), ty, subject, clauses: &context.clauses })
    }

    fn checker<'a>(&'a self, site: &'a Site<'_>, context: &Type, warnings: &'a mut Vec<Diagnostic>) -> Checker<'a> {
        let self_name = if let Subject::Type { self_name, .. } = site.subject { self_name.as_ref() } else { None };
        Checker { self_name, ..Checker::new(self, &site.namespace, site.source, context, warnings) }
    }

    /// Declares all definitions before it checks any body, since bodies use each other.
    fn add_bodies<'a>(&mut self, sites: impl Iterator<Item = &'a Site<'a>>, diagnostics: &mut Vec<Diagnostic>) {
        let mut bodies = Vec::new();
        for (site, clause) in sites.flat_map(|site| site.clauses.iter().map(move |clause| (site, clause))) {
            match self.declare_clause(site, clause, diagnostics) {
                Ok(declared) => bodies.extend(declared.map(|(id, parameters)| (site, clause, id, parameters))),
                Err(error) => diagnostics.push(error),
            }
        }
        for (site, clause, id, parameters) in bodies {
            let mut checker = self.checker(site, &self[id].context, diagnostics);
            checker.locals.extend(parameters.iter().map(Local::named));
            let body = clause.body.as_ref().map_err(Diagnostic::clone).and_then(|term| checker.body(term, &self[id]));
            diagnostics.extend(body.as_ref().err().cloned());
            if let (Ok(body), ClauseKind::Definition { ty: None, .. }) = (&body, &clause.kind) {
                self.table_mut().definitions[id.index()].ty = body.ty().clone();
            }
            self.define(id, body);
        }
    }

    /// The definition to which a clause gives a body, if it does, and the parameters as that body names them.
    fn declare_clause(
        &mut self,
        site: &Site<'_>,
        clause: &Clause,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<(DefinitionId, Vec<Variable>)>> {
        let checker = self.checker(site, &site.ty, warnings);
        let variables = |all: &Vec<Declaration>| {
            all.iter().map(|one| checker.variable(one, &Type::Any)).collect::<Result<Vec<_>>>()
        };
        match (&clause.kind, site.subject) {
            (ClauseKind::Invariant { .. }, _) => Ok(None),
            (ClauseKind::Definition { name, parameters, ty, is_static }, _) => {
                let definition = Definition {
                    name: name.text.clone(),
                    context: if *is_static { Type::Meta(site.ty.clone().into()) } else { site.ty.clone() },
                    parameters: parameters.as_ref().map(variables).transpose()?,
                    ty: ty.as_ref().map_or(Ok(Type::Any), |ty| checker.ty(ty))?,
                    body: None,
                    error: None,
                    place: site.source.place(name.at),
                    document: site.namespace.document,
                };
                let parameters = definition.parameters().to_vec();
                Ok(Some((self.declare_new(site, name, definition)?, parameters)))
            }
            (_, Subject::Type { .. }) => {
                Err(site.source.error(clause.span.start, "this clause needs a feature or an operation as its context"))
            }
            (_, Subject::Member { path, parameters: Some(parameters) }) => {
                let parameters = variables(parameters)?;
                self.operation_in(site, &path[path.len() - 1], &parameters).map(|id| Some((id, parameters)))
            }
            (kind, Subject::Member { path, .. }) => {
                let feature = self.feature_in(site, &path[path.len() - 1])?;
                let is_initial = matches!(kind, ClauseKind::Initial);
                let is_wanted = if is_initial {
                    self.metamodel[feature].derived && !self.table.derivations.contains_key(&feature)
                } else {
                    !self.is_settable(feature)
                };
                Ok(is_wanted.then(|| (self.declare_derivation(feature, site.ty.clone()), Vec::new())))
            }
        }
    }

    fn declare_new(&mut self, site: &Site<'_>, name: &Word, definition: Definition) -> Result<DefinitionId> {
        let is_same =
            |other: &Definition| other.context == definition.context && other.parameters == definition.parameters;
        let twin = self
            .named(&name.text)
            .find(|&other| is_same(&self[other]) && [None, definition.document].contains(&self[other].document));
        match twin {
            // A `def:` may give its body to an operation that the metamodel only declares.
            Some(twin) if self[twin].document.is_none() && self[twin].body.is_none() => Ok(twin),
            Some(twin) if self[twin].document.is_some() => {
                Err(site.source.error(name.at, format!("`{}` is defined twice", name.text)))
            }
            _ => {
                let feature = site
                    .ty
                    .class()
                    .filter(|_| definition.parameters.is_none())
                    .and_then(|class| self.metamodel.feature_named(class, &name.text));
                Ok(match feature.filter(|&feature| !self.is_settable(feature)) {
                    Some(feature) => self.declare_derivation(feature, site.ty.clone()),
                    None => self.declare(definition, None),
                })
            }
        }
    }

    fn feature_in(&self, site: &Site<'_>, name: &Word) -> Result<FeatureId> {
        let features = site.ty.class().map_or(&[][..], |class| &self.metamodel.layout(class).features);
        features.iter().copied().find(|&id| name.is(&self.metamodel[id].name)).ok_or_else(|| {
            let error = site
                .source
                .error(name.at, format!("`{}` has no feature `{}`", site.ty.name(&self.metamodel), name.text));
            error.with_suggestion(&name.text, features.iter().map(|&id| &*self.metamodel[id].name))
        })
    }

    /// The operation that a context names. For one that the class inherits, it is a new one that overrides that.
    fn operation_in(&mut self, site: &Site<'_>, name: &Word, parameters: &[Variable]) -> Result<DefinitionId> {
        let fits = |one: &Definition| {
            site.ty.conforms_to(&one.context, &self.metamodel)
                && one.parameters.as_ref().map(Vec::len) == Some(parameters.len())
        };
        let candidates = self
            .named(&name.text)
            .filter(|&id| fits(&self[id]) && self.sees(site.namespace.document, self[id].document));
        let best =
            candidates.max_by_key(|&id| (self[id].parameters() == parameters, self.specificity(&self[id].context)));
        match best {
            Some(id) if self[id].context == site.ty => Ok(id),
            Some(id) => Ok(self
                .declare(Definition { context: site.ty.clone(), body: None, error: None, ..self[id].clone() }, None)),
            None => {
                let message = format!(
                    "`{}` has no operation `{}` with these parameters",
                    site.ty.name(&self.metamodel),
                    name.text
                );
                Err(site.source.error(name.at, message).with_help("declare it in the metamodel, or with `def:`"))
            }
        }
    }

    /// The definition that computes `feature` for objects of `context`.
    pub(super) fn declare_derivation(&mut self, id: FeatureId, context: Type) -> DefinitionId {
        let feature = &self.metamodel[id];
        let known = self
            .table
            .derivations
            .get(&id)
            .into_iter()
            .flatten()
            .copied()
            .find(|&other| self[other].context == context);
        let (name, ty, place) =
            (feature.name.as_str().into(), Type::of_feature(&self.metamodel, id), feature.place.clone());
        let definition =
            Definition { name, context, parameters: None, ty, body: None, error: None, place, document: None };
        known.unwrap_or_else(|| self.declare(definition, Some(id)))
    }

    fn invariant(
        &self,
        site: &Site<'_>,
        clause: &Clause,
        message: Option<&Term>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Invariant> {
        let mut checker = self.checker(site, &site.ty, warnings);
        let message = message.map(|message| checker.expr(message)).transpose()?;
        let invariant = checker.invariant(clause.body.as_ref().map_err(Diagnostic::clone)?)?;
        Ok(Invariant { message: message.or(invariant.message), ..invariant })
    }
}

impl Checker<'_> {
    /// The body of a definition.
    pub(super) fn body(&mut self, term: &Term, definition: &Definition) -> Result<Expr> {
        let mut body = self.expr(term)?;
        if definition.ty == Type::Boolean {
            body = part(&body, "status").unwrap_or(body);
        }
        if !self.nearly_conforms(body.ty(), &definition.ty) {
            self.warn_unless_fits(&body, &definition.ty, &format!("the body of `{}`", definition.name), term.at);
        }
        Ok(body)
    }

    pub(super) fn invariant(&mut self, term: &Term) -> Result<Invariant> {
        let whole = self.expr(term)?;
        let body = part(&whole, "status").unwrap_or_else(|| whole.clone());
        self.warn_unless_fits(&body, &Type::Boolean, "an invariant", term.at);
        let number = part(&whole, "severity").and_then(|severity| severity.as_literal().and_then(Value::as_integer));
        let severity =
            number.map(|number| [Severity::Error, Severity::Note, Severity::Warning][(number.signum() + 1) as usize]);
        Ok(Invariant { body, message: part(&whole, "message"), severity })
    }
}

/// One part of the tuple that has an invariant's `status`, whether or not that is then read.
fn part(expr: &Expr, name: &str) -> Option<Expr> {
    match expr.kind() {
        ExprKind::Part(tuple, read) if &**read == "status" => part(tuple, name),
        ExprKind::Let { variable, value, body } => {
            let part = part(body, name)?;
            Some(if part.uses_variable(0) {
                value.declared_in(variable.clone(), part)
            } else {
                part.instantiate(&[Expr::null()])
            })
        }
        _ if expr.ty().part("status").is_none() => None,
        ExprKind::Tuple(parts) => parts.iter().find(|part| &*part.0 == name).map(|part| part.1.clone()),
        _ => expr.ty().part(name).map(|ty| Expr::new(ExprKind::Part(expr.clone(), name.into()), ty.clone())),
    }
}
