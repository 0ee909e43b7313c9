//! Calls of operations.

use std::cmp::Reverse;

use super::Checker;
use crate::diagnostic::{Diagnostic, Result};
use crate::ocl::syntax::{Arguments, Reference, Term, TermKind, Word};
use crate::ocl::{BinaryOp, Definition, Expr, ExprKind, Iteration, Op, Type, TypeOp, Value, library};

/// Other names for operations of the library. Those that start with `e` are EMF's.
const ALIASES: &[(&str, Op)] = &[
    ("toUpper", Op::ToUpperCase),
    ("toLower", Op::ToLowerCase),
    ("eContainer", Op::OclContainer),
    ("eClass", Op::OclType),
];

/// What other languages call the library's operations.
const FOREIGN: &[(&str, &str)] = &[
    ("length", "size"),
    ("filter", "select"),
    ("map", "collect"),
    ("contains", "includes"),
    ("all", "forAll"),
    ("some", "exists"),
    ("find", "any"),
    ("distinct", "asSet"),
    ("get", "at"),
    ("charAt", "at"),
    ("split", "tokenize"),
];

impl Checker<'_> {
    /// A call with no source.
    pub(super) fn bare_call(&mut self, reference: &Reference, arguments: &Arguments) -> Result<Expr> {
        let mut sources = self.implicit_sources();
        if !reference.prefix.is_empty() {
            // The named type comes first, for `Person::allInstances()` and static definitions.
            sources.insert(0, Expr::type_literal(self.namespace.ty(self.metamodel, self.source, &reference.prefix)?));
        }
        self.call_on(&sources, &reference.name, arguments)
    }

    /// `source->reference`.
    pub(super) fn arrow(&mut self, source: &Expr, reference: &Reference) -> Result<Expr> {
        let word = &reference.name;
        let Some(arguments) = &reference.arguments else {
            let error = self.source.error(word.at, format!("`->{}` needs parentheses", word.text));
            return Err(
                error.with_help(format!("write `->{0}()` for an operation, or `.{0}` for a feature", word.text))
            );
        };
        if let Some(iteration) = Iteration::named(&word.text).next() {
            return self.iteration(iteration, source, word, arguments);
        }
        if word.is("iterate") {
            return self.fold(source, word, arguments);
        }
        let is_on_collection =
            Op::named(&word.text).any(Op::is_on_collection) || TypeOp::named(&word.text).any(TypeOp::is_on_collection);
        let source = if is_on_collection || source.ty().is_collection() {
            source.clone()
        } else {
            source.call(self.metamodel, Op::OclAsSet, [])
        };
        // The body of a misspelt iterator has names that mean nothing outside one.
        let is_known =
            is_on_collection || TypeOp::named(&word.text).next().is_some() || !arguments.variables.is_empty();
        let values = self
            .arguments(word, arguments)
            .map_err(|error| if is_known { error } else { self.no_operation(&source, true, word, &[]) })?;
        self.try_call(&source, true, word, &values)?.ok_or_else(|| self.no_operation(&source, true, word, &values))
    }

    /// Calls the first of `sources` that has the operation.
    pub(super) fn call_on(&mut self, sources: &[Expr], word: &Word, arguments: &Arguments) -> Result<Expr> {
        let values = self.arguments(word, arguments)?;
        for source in sources {
            if let Some(call) = self.try_call(source, source.ty().is_collection(), word, &values)? {
                return Ok(call);
            }
        }
        Err(self.no_operation(&sources[0], false, word, &values))
    }

    fn arguments(&mut self, word: &Word, arguments: &Arguments) -> Result<Vec<Expr>> {
        if word.is("collectBy") && !arguments.variables.is_empty() {
            let error = self.source.error(word.at, "`collectBy` makes a `Map`, which is not supported");
            return Err(error.with_help("`collect` tuples"));
        }
        if !arguments.variables.is_empty() {
            let error = self.source.error(word.at, format!("`{}` is no iterator", word.text));
            return Err(suggest(error, &word.text, iterator_names().collect()));
        }
        let takes_type = TypeOp::named(&word.text).next().is_some();
        arguments.terms.iter().map(|term| if takes_type { self.type_argument(term) } else { self.expr(term) }).collect()
    }

    /// Here a name means a type, if it can.
    fn type_argument(&mut self, term: &Term) -> Result<Expr> {
        match &*term.kind {
            TermKind::Reference(reference) if reference.arguments.is_none() => {
                let ty = self.namespace.ty(self.metamodel, self.source, &reference.path());
                ty.map(Expr::type_literal).or_else(|error| self.expr(term).map_err(|_| error))
            }
            _ => self.expr(term),
        }
    }

    fn try_call(&mut self, source: &Expr, is_arrow: bool, word: &Word, arguments: &[Expr]) -> Result<Option<Expr>> {
        if let Some(call) = self.defined(source, word, Some(arguments)) {
            return Ok(Some(call));
        }
        let name = &*word.text;
        let operator = BinaryOp::named(name).next();
        let type_op = TypeOp::named(name).find(|op| is_arrow || !op.is_on_collection());
        Ok(match (operator, type_op, arguments, source.as_literal()) {
            (Some(op), _, [right], _) => Some(self.binary(op, source, right, word.at)?),
            (_, Some(op), [ty], _) => self.type_call(op, source, ty),
            (.., [], _) if name == "-" => Some(self.negate(source, word.at)?),
            (.., [] | [_], _) if name == "oclLog" => Some(source.clone()),
            (.., [], _) if name == "not" => Some(self.not(source, word.at)?),
            (.., [], _) if name == "eIsProxy" && source.ty().is_object() => Some(source.is_undefined()),
            (.., [], Some(Value::Type(ty))) if name == "allInstances" => Some(Expr::all_instances(ty.clone())),
            (.., [], _) if name == "allInstances" && source.ty().is_object() => {
                Some(Expr::all_instances(source.ty().clone()))
            }
            _ => self.library_call(source, is_arrow, word, arguments),
        })
    }

    fn type_call(&self, op: TypeOp, source: &Expr, ty: &Expr) -> Option<Expr> {
        let actual = || source.call(self.metamodel, Op::OclType, []);
        match (ty.as_literal(), ty.ty(), op) {
            (Some(Value::Type(ty)), ..) => Some(source.type_call(op, ty.clone())),
            (_, Type::Meta(_), TypeOp::IsKindOf) => Some(actual().call(self.metamodel, Op::ConformsTo, [ty.clone()])),
            (_, Type::Meta(_), TypeOp::IsTypeOf) => Some(actual().equals(ty)),
            _ => None,
        }
    }

    fn library_call(&mut self, source: &Expr, is_arrow: bool, word: &Word, arguments: &[Expr]) -> Option<Expr> {
        let op = candidates(source.ty(), is_arrow, &word.text).find(|op| op.takes(arguments.iter().map(Expr::ty)))?;
        let element = source.ty().element();
        let pattern = arguments.first().and_then(Expr::as_literal).and_then(Value::as_str);
        match op {
            Op::Sum | Op::Max | Op::Min
                if !self.conforms(element, &Type::Real) && *element != Type::UnlimitedNatural =>
            {
                self.warn(
                    word.at,
                    format!("`{}` needs numbers, but these are of type {}", word.text, self.name_of(element)),
                );
            }
            Op::Matches | Op::ReplaceAll | Op::ReplaceFirst
                if pattern.is_some_and(|pattern| !library::is_valid_pattern(pattern)) =>
            {
                self.warn(word.at, "this is no regular expression of Java's, so the call is invalid".into());
            }
            _ => {}
        }
        Some(source.call(self.metamodel, op, arguments.iter().cloned()))
    }

    pub(super) fn is_visible(&self, definition: &Definition) -> bool {
        self.namespace.sees_all || self.environment.sees(self.namespace.document, definition.document)
    }

    /// A call of the definition that fits best or, with no `arguments`, the reading of one.
    pub(super) fn defined(&self, source: &Expr, word: &Word, arguments: Option<&[Expr]>) -> Option<Expr> {
        let of_class = || self.defined_on(&Expr::type_literal(source.ty().clone()), word, arguments);
        self.defined_on(source, word, arguments).or_else(|| source.ty().is_object().then(of_class)?)
    }

    fn defined_on(&self, source: &Expr, word: &Word, arguments: Option<&[Expr]>) -> Option<Expr> {
        let environment = self.environment;
        let given = arguments.unwrap_or_default();
        let candidates = environment.named(&word.text).filter(|&id| {
            let definition = &environment[id];
            self.is_visible(definition)
                && definition.parameters.as_ref().map(Vec::len) == arguments.map(<[Expr]>::len)
                && !matches!(source.ty(), Type::Void | Type::Invalid)
                && self.conforms(source.ty(), &definition.context)
                && definition
                    .parameters()
                    .iter()
                    .zip(given)
                    .all(|(parameter, argument)| self.fits(argument.ty(), &parameter.ty))
        });
        let best = candidates.min_by_key(|&id| {
            let definition = &environment[id];
            let of_parameters: usize = definition.parameters().iter().map(|one| environment.specificity(&one.ty)).sum();
            let is_own = definition.document == self.namespace.document;
            Reverse((of_parameters, environment.specificity(&definition.context), is_own))
        })?;
        Some(Expr::new(ExprKind::Defined(best, source.clone(), given.to_vec()), environment[best].ty.clone()))
    }

    /// Whether it fits, but for the kind of a collection.
    pub(super) fn nearly_conforms(&self, ty: &Type, wanted: &Type) -> bool {
        match (ty, wanted) {
            (Type::Collection(_, element), Type::Collection(_, wanted)) => self.nearly_conforms(element, wanted),
            _ => self.fits(ty, wanted),
        }
    }

    fn no_operation(&self, source: &Expr, is_arrow: bool, word: &Word, arguments: &[Expr]) -> Diagnostic {
        let (name, ty) = (&*word.text, source.ty());
        let list = |types: Vec<&Type>| types.iter().map(|ty| self.name_of(ty)).collect::<Vec<_>>().join(", ");
        let owner = if is_arrow { Type::collection(ty.kind(), ty.element().clone()) } else { ty.clone() };
        let given = list(arguments.iter().map(Expr::ty).collect());
        let error =
            self.source.error(word.at, format!("`{}` has no operation `{name}({given})`", self.name_of(&owner)));
        let definitions = self.environment.named(name).map(|id| &self.environment[id]);
        let definitions = definitions
            .filter(|one| one.parameters.is_some() && self.is_visible(one) && self.conforms(ty, &one.context));
        let usages =
            definitions.map(|one| format!("{name}({})", list(one.parameters().iter().map(|one| &one.ty).collect())));
        let known = match is_arrow {
            true => {
                Op::ALL.iter().filter(|op| op.is_on_collection()).map(|op| op.name()).chain(iterator_names()).collect()
            }
            false => self.member_names(ty),
        };
        let is_for_arrow = Op::named(name).any(Op::is_on_collection) || Iteration::named(name).next().is_some();
        match usages.chain(candidates(ty, is_arrow, name).map(Op::usage)).next() {
            Some(usage) => error.with_help(format!("there is `{usage}`")),
            None if TypeOp::named(name).next().is_some() => {
                error.with_help(format!("`{name}` takes the name of a type"))
            }
            None if is_arrow && is_for_arrow => {
                error.with_help("convert it first, as with `->asSequence()` or `->asSet()`")
            }
            None if is_arrow && self.member_names(ty.element()).contains(&name) => {
                error.with_help(format!("write `.{name}`"))
            }
            None if known.contains(&name) => {
                error.with_help(format!("to read a feature, write `{name}` without parentheses"))
            }
            None if is_for_arrow && *ty != Type::String => error.with_help(format!("write `->{name}`")),
            None => suggest(error, name, known),
        }
    }
}

fn iterator_names() -> impl Iterator<Item = &'static str> {
    Iteration::ALL.iter().map(|iteration| iteration.name()).chain(["iterate"])
}

/// The library's operations of this name that a source has.
fn candidates(source: &Type, is_arrow: bool, name: &str) -> impl Iterator<Item = Op> {
    let aliases = ALIASES.iter().filter(move |(alias, _)| *alias == name).map(|(_, op)| *op);
    Op::named(name)
        .chain(aliases)
        .filter(move |&op| op != Op::TypeName && (is_arrow || !op.is_on_collection()) && op.applies_to(source))
}

fn suggest(error: Diagnostic, name: &str, known: Vec<&str>) -> Diagnostic {
    let ours = FOREIGN.iter().find(|(foreign, ours)| *foreign == name && known.contains(ours)).map(|(_, ours)| *ours);
    match known.contains(&name) {
        true => error.with_help(format!("write `->{name}`")),
        false => error.with_suggestion(ours.or(name.strip_prefix("get")).unwrap_or(name), known),
    }
}
