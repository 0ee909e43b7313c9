//! The grammar of expressions.

use super::lexer::TokenKind;
use super::parser::Parser;
use super::{Arguments, Declaration, Reference, Source, Term, TermKind, TypeTerm};
use crate::diagnostic::Result;
use crate::ocl::limits::MAX_NESTING;
use crate::ocl::{BinaryOp, CollectionKind, Value};

/// Parses a text that is one expression.
pub fn parse_expression(source: &Source) -> Result<Term> {
    let mut parser = Parser::new(source);
    let term = parser.expression()?;
    if parser.is_at_end(0) { Ok(term) } else { Err(parser.expected("an operator or the end")) }
}

impl Parser<'_> {
    fn term(&self, at: usize, kind: TermKind) -> Result<Term> {
        let depth = kind.depth() + 1;
        if depth > MAX_NESTING { Err(self.too_deep()) } else { Ok(Term { kind: Box::new(kind), at, depth }) }
    }

    pub(super) fn expression(&mut self) -> Result<Term> {
        self.operators(0)
    }

    /// Operands joined by the operators that bind more tightly than `precedence`.
    fn operators(&mut self, precedence: u8) -> Result<Term> {
        let mut left = self.nested(Self::operand)?;
        while let Some(op) = BinaryOp::named(self.peek(0)).find(|op| op.precedence() > precedence) {
            let at = self.offset();
            self.advance();
            let right = self.operators(op.precedence())?;
            left = self.term(at, TermKind::Binary(op, left, right))?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Term> {
        let at = self.offset();
        let kind = if self.eat("not") {
            TermKind::Not(self.nested(Self::operand)?)
        } else if self.eat("-") {
            TermKind::Negate(self.nested(Self::operand)?)
        } else if self.eat("let") {
            return self.let_rest();
        } else {
            return self.primary().and_then(|primary| self.steps(primary));
        };
        self.term(at, kind)
    }

    fn let_rest(&mut self) -> Result<Term> {
        let variable = self.initialised()?;
        let body = if self.eat(",") {
            self.nested(Self::let_rest)
        } else {
            self.expect("in").and_then(|()| self.expression())
        }?;
        self.term(variable.name.at, TermKind::Let(variable, body))
    }

    /// `name : Type = value`, in which the type and the value may be left out.
    fn declaration(&mut self) -> Result<Declaration> {
        Ok(Declaration {
            name: self.name()?,
            ty: self.after(":", Self::ty)?,
            value: self.after("=", Self::expression)?,
        })
    }

    fn initialised(&mut self) -> Result<Declaration> {
        Some(self.declaration()?).filter(|declaration| declaration.value.is_some()).ok_or_else(|| self.expected("`=`"))
    }

    fn steps(&mut self, mut source: Term) -> Result<Term> {
        loop {
            let symbol = self.peek(0);
            let is_message = self.is_in_postcondition && symbol.starts_with('^');
            if !matches!(symbol, "." | "->" | "?." | "?->") && !is_message {
                return Ok(source);
            }
            self.advance();
            let (is_arrow, is_safe, reference) = (symbol.ends_with('>'), symbol.starts_with('?'), self.reference()?);
            source = self.term(reference.name.at, TermKind::Step { source, is_arrow, is_safe, reference })?;
        }
    }

    fn primary(&mut self) -> Result<Term> {
        let at = self.offset();
        let kind = if let Some(value) = self.literal() {
            TermKind::Literal(value)
        } else if self.eat("self") {
            TermKind::This
        } else if self.eat("(") {
            return self.expression().and_then(|inner| self.expect(")").map(|()| inner));
        } else if self.eat("if") {
            return self.if_rest();
        } else if self.peek(0) == "Tuple" && self.peek(1) == "{" {
            self.next += 2;
            TermKind::Tuple(self.list("}", Self::initialised)?)
        } else if (self.collection_kind().is_some() || matches!(self.peek(0), "Tuple" | "Map"))
            && matches!(self.peek(1), "(" | "{")
        {
            self.type_or_collection()?
        } else if self.is_at_name() {
            TermKind::Reference(self.reference()?)
        } else {
            return Err(self.expected("an expression"));
        };
        self.term(at, kind)
    }

    fn literal(&mut self) -> Option<Value<'static>> {
        let value = match (self.kind(), self.peek(0)) {
            (TokenKind::Number(value), _) => value.clone(),
            (TokenKind::String(_), _) => {
                let segments: String = std::iter::from_fn(|| self.string()).collect();
                return Some(Value::string(segments));
            }
            (_, word @ ("true" | "false")) => Value::Boolean(word == "true"),
            (_, "null") => Value::Null,
            (_, "invalid") => Value::Invalid,
            (_, "*") => Value::Unlimited,
            (_, "?") if self.is_in_postcondition => Value::Null,
            _ => return None,
        };
        self.advance();
        Some(value)
    }

    pub(super) fn string(&mut self) -> Option<String> {
        let TokenKind::String(text) = self.kind().clone() else { return None };
        self.advance();
        Some(text)
    }

    fn if_rest(&mut self) -> Result<Term> {
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.expression()?;
        let otherwise = if self.eat("elseif") {
            self.nested(Self::if_rest)?
        } else {
            self.expect("else")?;
            self.expression().and_then(|otherwise| self.expect("endif").map(|()| otherwise))?
        };
        self.term(condition.at, TermKind::If(condition, then, otherwise))
    }

    fn type_or_collection(&mut self) -> Result<TermKind> {
        match self.ty()? {
            TypeTerm::Collection(kind, element) if self.eat("{") => {
                let items =
                    self.list("}", |parser| Ok((parser.expression()?, parser.after("..", Self::expression)?)))?;
                let kind = if kind == CollectionKind::Collection { CollectionKind::Bag } else { kind };
                Ok(TermKind::Collection(kind, element.map(|element| *element), items))
            }
            ty => Ok(TermKind::Type(ty)),
        }
    }

    fn reference(&mut self) -> Result<Reference> {
        let mut prefix = self.path()?;
        let name = prefix.remove(prefix.len() - 1);
        let qualifier = self.after("[", |parser| {
            let hint = "the element at a position is `->at(1)`, counted from 1";
            let name = parser.path().map_err(|error| error.with_help(hint))?.pop();
            parser.expect("]").map(|()| name)
        })?;
        self.at_pre()?;
        let arguments = self.after("(", Self::arguments)?;
        self.at_pre()?;
        Ok(Reference { prefix, name, qualifier: qualifier.flatten(), arguments })
    }

    fn at_pre(&mut self) -> Result<()> {
        if self.peek(0) == "@" && !self.is_in_postcondition {
            return Err(self.error("`@pre` belongs only in a postcondition"));
        }
        self.after("@", |parser| parser.expect("pre")).map(drop)
    }

    fn arguments(&mut self) -> Result<Arguments> {
        let mut variables = Vec::new();
        if self.has_variables() {
            while variables.is_empty() || self.eat(",") || self.eat(";") {
                variables.push(self.declaration()?);
            }
            self.expect("|")?;
            if self.peek(0) == ")" {
                return Err(self.expected("an expression"));
            }
        }
        Ok(Arguments { variables, terms: self.list(")", Self::expression)? })
    }

    /// Whether the arguments that start here have a `|` of their own.
    fn has_variables(&self) -> bool {
        let mut depth = 0;
        for ahead in (0..).take_while(|&ahead| !self.is_at_end(ahead)) {
            match self.peek(ahead) {
                "|" if depth == 0 => return true,
                ")" | "]" | "}" if depth == 0 => break,
                "inv" | "def" if !self.stop_words.is_empty() && self.peek(ahead + 2) == ":" => break,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
        }
        false
    }
}
