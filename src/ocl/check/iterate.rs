//! Iterators.

use super::{Checker, Local};
use crate::diagnostic::Result;
use crate::ocl::syntax::{Arguments, Declaration, Term, Word};
use crate::ocl::{Expr, ExprKind, Iteration, Type, Variable};

impl Checker<'_> {
    pub(super) fn iteration(
        &mut self,
        iteration: Iteration,
        source: &Expr,
        word: &Word,
        arguments: &Arguments,
    ) -> Result<Expr> {
        let term = self.only_term(word, arguments)?;
        let most = if matches!(iteration, Iteration::ForAll | Iteration::Exists) { usize::MAX } else { 1 };
        let locals = self.iterators(source, word, &arguments.variables, most)?;
        let variables = locals.iter().map(|local| local.variable.clone()).collect();
        let body = self.within(locals, |checker| checker.expr(term))?;
        let what = format!("the body of `{}`", word.text);
        match iteration {
            _ if iteration.takes_condition() => self.warn_unless_fits(&body, &Type::Boolean, &what, word.at),
            Iteration::SortedBy if !body.ty().is_comparable() && *body.ty() != Type::Boolean => {
                self.warn(word.at, format!("{what} is of type {}, which has no order", self.name_of(body.ty())));
            }
            _ => {}
        }
        Ok(source.iterate_declaring(iteration, variables, body))
    }

    /// `source->iterate(element; accumulator = initial | body)`.
    pub(super) fn fold(&mut self, source: &Expr, word: &Word, arguments: &Arguments) -> Result<Expr> {
        let term = self.only_term(word, arguments)?;
        let usage = || {
            self.source
                .error(word.at, "`iterate` needs an accumulator")
                .with_help("write `iterate(x; sum : Integer = 0 | sum + x)`")
        };
        let (accumulator, elements) = arguments.variables.split_last().ok_or_else(usage)?;
        let (accumulator, initial) = self.initialised(accumulator)?;
        let element = self.iterators(source, word, elements, 1)?.remove(0);
        let variables = [element.variable.clone(), accumulator.clone()];
        let body = self.within([element, Local::named(&accumulator)], |checker| checker.expr(term))?;
        // An accumulator that starts as `null` or `Set{}` learns its type from the body.
        let ty = if *accumulator.ty.innermost() == Type::Void { body.ty().clone() } else { accumulator.ty };
        if !self.nearly_conforms(body.ty(), &ty) {
            self.warn_unless_fits(&body, &ty, "the body of `iterate`", word.at);
        }
        Ok(Expr::new(ExprKind::Fold { source: source.clone(), variables, initial, body }, ty))
    }

    fn only_term<'t>(&self, word: &Word, arguments: &'t Arguments) -> Result<&'t Term> {
        match &arguments.terms[..] {
            [term] => Ok(term),
            _ => Err(self.source.error(word.at, format!("`{}` takes one expression", word.text))),
        }
    }

    /// The declared iterators or, if there are none, an implicit one.
    fn iterators(
        &mut self,
        source: &Expr,
        word: &Word,
        declarations: &[Declaration],
        most: usize,
    ) -> Result<Vec<Local>> {
        let element = source.ty().element();
        if declarations.is_empty() {
            return Ok(vec![Local { variable: Variable { name: None, ty: element.clone() }, is_implicit: true }]);
        }
        let mut locals = Vec::new();
        for declaration in declarations {
            let name = &declaration.name;
            if locals.len() == most || declaration.value.is_some() {
                return Err(self.source.error(name.at, format!("`{}` takes one variable, with no value", word.text)));
            }
            let variable = self.variable(declaration, element)?;
            if !self.conforms(element, &variable.ty) {
                let (declared, actual) = (self.name_of(&variable.ty), self.name_of(element));
                self.warn(
                    name.at,
                    format!("`{}` is declared as {declared}, but takes each {actual}, whatever its type", name.text),
                );
            }
            locals.push(Local::named(&variable));
        }
        Ok(locals)
    }
}
