//! Syntax tree to typed expression.
//!
//! What Eclipse's Pivot engine refuses is an error here, and what it lets through, to fail when run, is a warning.

mod call;
mod document;
mod embedded;
mod iterate;
mod namespace;
mod navigate;
mod operator;

pub use document::{Invariant, Linked};
pub use embedded::{ECORE_SOURCE, OCL_SOURCE, ocl_details};
pub(super) use namespace::Namespace;
pub(super) use navigate::opposite_name;

use super::limits::{MAX_NESTING, with_stack};
use super::syntax::{Declaration, Source, Term, TermKind, TypeTerm, Word, parse_expression};
use super::{CollectionKind, Environment, Expr, ExprKind, Name, Type, Variable};
use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::Metamodel;

/// How many values of primitive type one value of a type may be spelt with.
const MAX_TYPE_SIZE: usize = 10_000;

impl Environment {
    /// Parses and checks an expression whose `self` has the type `context`. It sees every definition.
    pub fn parse(&self, context: impl Into<Type>, text: &str) -> Result<Expr> {
        self.check(&context.into(), &Source::at(None, text), &mut Vec::new())
    }

    /// As [`parse`](Environment::parse), with places for the error and the warnings.
    pub fn check(&self, context: &Type, source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Expr> {
        let namespace = Namespace { sees_all: true, ..Namespace::around(self.metamodel(), context) };
        Checker::new(self, &namespace, source, context, warnings).expr(&parse_expression(source)?)
    }
}

/// A variable in scope.
struct Local {
    variable: Variable,
    /// Whether a bare name may mean a member of it, as it may for an iterator that has no name.
    is_implicit: bool,
}

struct Checker<'a> {
    environment: &'a Environment,
    metamodel: &'a Metamodel,
    namespace: &'a Namespace,
    source: &'a Source,
    this: Expr,
    self_name: Option<&'a Word>,
    locals: Vec<Local>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    fn new(
        environment: &'a Environment,
        namespace: &'a Namespace,
        source: &'a Source,
        context: &Type,
        warnings: &'a mut Vec<Diagnostic>,
    ) -> Checker<'a> {
        let (metamodel, this) = (&**environment.metamodel(), Expr::this(context.clone()));
        Checker { environment, metamodel, namespace, source, this, self_name: None, locals: Vec::new(), warnings }
    }

    fn warn(&mut self, at: usize, message: String) {
        self.warnings.push(self.source.warning(at, message));
    }

    fn name_of(&self, ty: &Type) -> String {
        ty.name(self.metamodel)
    }

    fn conforms(&self, ty: &Type, wanted: &Type) -> bool {
        ty.conforms_to(wanted, self.metamodel)
    }

    /// Whether it conforms, or is converted without a word.
    fn fits(&self, ty: &Type, wanted: &Type) -> bool {
        self.conforms(ty, wanted) || (*ty == Type::Integer && *wanted == Type::UnlimitedNatural)
    }

    /// Checks with more variables in scope.
    fn within<T>(&mut self, locals: impl IntoIterator<Item = Local>, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        self.locals.extend(locals);
        let result = check(self);
        self.locals.truncate(outer);
        result
    }

    fn expr(&mut self, term: &Term) -> Result<Expr> {
        let expr = with_stack(|| self.unbounded(term))?;
        if expr.depth() as usize > 4 * MAX_NESTING || !is_small(expr.ty(), MAX_NESTING, &mut { MAX_TYPE_SIZE }) {
            return Err(self.source.error(term.at, format!("this, or its type, nests more than {MAX_NESTING} deep")));
        }
        Ok(expr)
    }

    fn unbounded(&mut self, term: &Term) -> Result<Expr> {
        match &*term.kind {
            TermKind::Literal(value) => Ok(Expr::literal(self.metamodel, value).unwrap_or_else(Expr::invalid)),
            TermKind::This => Ok(self.this.clone()),
            TermKind::Reference(reference) => self.reference(reference),
            TermKind::Step { source, is_arrow, is_safe, reference } => {
                let source = self.expr(source)?;
                if *is_safe {
                    self.safe_step(&source, *is_arrow, reference)
                } else {
                    self.step(&source, *is_arrow, reference)
                }
            }
            TermKind::Not(operand) => self.expr(operand).and_then(|operand| self.not(&operand, term.at)),
            TermKind::Negate(operand) => self.expr(operand).and_then(|operand| self.negate(&operand, term.at)),
            TermKind::Binary(op, left, right) => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                self.binary(*op, &left, &right, term.at)
            }
            TermKind::If(condition, then, otherwise) => {
                let condition = self.expecting(condition, &Type::Boolean, "the condition")?;
                Ok(condition.if_else(self.metamodel, &self.expr(then)?, &self.expr(otherwise)?))
            }
            TermKind::Let(declaration, body) => {
                let (variable, value) = self.initialised(declaration)?;
                let body = self.within([Local::named(&variable)], |checker| checker.expr(body))?;
                Ok(value.declared_in(variable, body))
            }
            TermKind::Collection(kind, element, items) => self.collection(*kind, element.as_ref(), items),
            TermKind::Tuple(parts) => self.tuple(parts),
            TermKind::Type(ty) => self.ty(ty).map(Expr::type_literal),
        }
    }

    /// Checks a term, and warns if it is not of the type that `what` should have.
    fn expecting(&mut self, term: &Term, wanted: &Type, what: &str) -> Result<Expr> {
        let expr = self.expr(term)?;
        self.warn_unless_fits(&expr, wanted, what, term.at);
        Ok(expr)
    }

    fn warn_unless_fits(&mut self, expr: &Expr, wanted: &Type, what: &str, at: usize) {
        if !self.fits(expr.ty(), wanted) {
            self.warn(
                at,
                format!(
                    "{what} should be of type {}, but is of type {}",
                    self.name_of(wanted),
                    self.name_of(expr.ty())
                ),
            );
        }
    }

    /// A variable that has a value, and that value.
    fn initialised(&mut self, declaration: &Declaration) -> Result<(Variable, Expr)> {
        let Declaration { name, ty, value } = declaration;
        let value = self.expr(
            value.as_ref().ok_or_else(|| self.source.error(name.at, format!("`{}` needs a first value", name.text)))?,
        )?;
        let ty = ty.as_ref().map_or_else(|| Ok(value.ty().clone()), |ty| self.ty(ty))?;
        let is_primitive = |ty: &Type| ty.is_number() || matches!(ty, Type::Boolean | Type::String);
        if is_primitive(&ty) && is_primitive(value.ty()) && ty.common(value.ty(), self.metamodel) == Type::Any {
            let (wanted, found) = (self.name_of(&ty), self.name_of(value.ty()));
            return Err(self
                .source
                .error(name.at, format!("`{}` is of type {wanted}, but its value is of type {found}", name.text)));
        }
        self.warn_unless_fits(&value, &ty, &format!("the value of `{}`", name.text), name.at);
        Ok((Variable { name: Some(name.text.clone()), ty }, value))
    }

    /// A variable with a declared type, or else of type `usual`.
    fn variable(&self, declaration: &Declaration, usual: &Type) -> Result<Variable> {
        let ty = declaration.ty.as_ref().map_or_else(|| Ok(usual.clone()), |ty| self.ty(ty))?;
        Ok(Variable { name: Some(declaration.name.text.clone()), ty })
    }

    fn collection(
        &mut self,
        kind: CollectionKind,
        element: Option<&TypeTerm>,
        items: &[(Term, Option<Term>)],
    ) -> Result<Expr> {
        let mut checked = Vec::new();
        for (first, last) in items {
            let mut bound = |term| self.expecting(term, &Type::Integer, "a bound of a range");
            checked.push(match last {
                Some(last) => (bound(first)?, Some(bound(last)?)),
                None => (self.expr(first)?, None),
            });
        }
        match element {
            Some(element) => {
                Ok(Expr::new(ExprKind::Collection(kind, checked), Type::collection(kind, self.ty(element)?)))
            }
            None => Ok(Expr::collection_with_ranges(self.metamodel, kind, checked)),
        }
    }

    fn tuple(&mut self, declarations: &[Declaration]) -> Result<Expr> {
        let (mut parts, mut types) = (Vec::<(Name, Expr)>::new(), Vec::new());
        for declaration in declarations {
            let (name, (variable, value)) = (&declaration.name, self.initialised(declaration)?);
            if parts.iter().any(|(other, _)| *other == name.text) {
                return Err(self.source.error(name.at, format!("this tuple has two parts named `{}`", name.text)));
            }
            parts.push((name.text.clone(), value));
            types.push((name.text.clone(), variable.ty));
        }
        Ok(Expr::new(ExprKind::Tuple(parts), Type::tuple(types)))
    }

    fn ty(&self, term: &TypeTerm) -> Result<Type> {
        match term {
            TypeTerm::Path(path) => self.namespace.ty(self.metamodel, self.source, path),
            TypeTerm::Collection(kind, None) => Ok(Type::collection(*kind, Type::Any)),
            TypeTerm::Collection(kind, Some(element)) => Ok(Type::collection(*kind, self.ty(element)?)),
            TypeTerm::Tuple(parts) => {
                let parts = parts.iter().map(|part| Ok((part.name.text.clone(), self.variable(part, &Type::Any)?.ty)));
                parts.collect::<Result<_>>().map(Type::tuple)
            }
        }
    }
}

impl Local {
    fn named(variable: &Variable) -> Local {
        Local { variable: variable.clone(), is_implicit: false }
    }
}

/// A chain of `let`s can double a type at each step, so both its depth and its size are bounded.
fn is_small(ty: &Type, depth: usize, room: &mut usize) -> bool {
    let (Some(depth), Some(left)) = (depth.checked_sub(1), room.checked_sub(1)) else { return false };
    *room = left;
    match ty {
        Type::Collection(_, inner) | Type::Meta(inner) => is_small(inner, depth, room),
        Type::Tuple(parts) => parts.iter().all(|(_, part)| is_small(part, depth, room)),
        _ => true,
    }
}
