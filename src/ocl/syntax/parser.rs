//! A cursor over tokens, and the grammar of names and types.

use super::lexer::{Token, TokenKind, tokenize};
use super::{Declaration, Source, TypeTerm, Word};
use crate::diagnostic::{Diagnostic, Result};
use crate::ocl::CollectionKind;
use crate::ocl::limits::{MAX_NESTING, with_stack};

/// The words that are never names.
const KEYWORDS: &[&str] = &[
    "and", "else", "elseif", "endif", "false", "if", "implies", "in", "invalid", "let", "not", "null", "or", "self",
    "then", "true", "xor",
];

pub(super) struct Parser<'s> {
    pub source: &'s Source,
    tokens: Vec<Token>,
    pub next: usize,
    nesting: usize,
    /// The further words that end an expression here.
    pub stop_words: &'static [&'static str],
    pub is_in_postcondition: bool,
}

impl<'s> Parser<'s> {
    pub fn new(source: &'s Source) -> Parser<'s> {
        Parser {
            source,
            tokens: tokenize(source.text()),
            next: 0,
            nesting: 0,
            stop_words: &[],
            is_in_postcondition: false,
        }
    }

    fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn kind(&self) -> &TokenKind {
        &self.token(0).kind
    }

    /// The text of a word or a symbol that lies `ahead` tokens on, and otherwise nothing.
    pub fn peek(&self, ahead: usize) -> &'s str {
        let token = self.token(ahead);
        if matches!(token.kind, TokenKind::Word | TokenKind::Symbol) {
            &self.source.text()[token.span.clone()]
        } else {
            ""
        }
    }

    pub fn is_at_end(&self, ahead: usize) -> bool {
        self.token(ahead).kind == TokenKind::End
    }

    /// Where the next token starts.
    pub fn offset(&self) -> usize {
        self.token(0).span.start
    }

    /// Where the last token ended.
    pub fn end(&self) -> usize {
        self.next.checked_sub(1).map_or(0, |last| self.tokens[last].span.end)
    }

    pub fn advance(&mut self) {
        self.next += usize::from(!self.is_at_end(0));
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Parses with `rule` if `mark` comes first.
    pub fn after<T>(&mut self, mark: &str, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(mark).then(|| rule(self)).transpose()
    }

    /// The error for a token that is not `what` was wanted.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.kind() {
            TokenKind::Fault(message, help) => return Diagnostic { help: help.clone(), ..self.error(message) },
            TokenKind::End => "the end".into(),
            TokenKind::String(_) => "a string".into(),
            TokenKind::Number(_) => "a number".into(),
            _ => format!("`{}`", &self.source.text()[self.token(0).span.clone()]),
        };
        // An expression that stops short is at fault on its own line, not on that of the next clause.
        let stops_short = self.nesting > 0 && self.stop_words.contains(&self.peek(0));
        let error = self
            .source
            .error(if stops_short { self.end() } else { self.offset() }, format!("expected {what}, but found {found}"));
        match self.peek(0) {
            name @ ("div" | "mod") => error.with_help(format!("write `a.{name}(b)`")),
            word if word != word.to_lowercase() && KEYWORDS.contains(&&*word.to_lowercase()) => {
                error.with_help(format!("did you mean `{}`?", word.to_lowercase()))
            }
            _ => error,
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.offset(), message)
    }

    pub fn too_deep(&self) -> Diagnostic {
        self.error(format!("this nests more than {MAX_NESTING} deep"))
            .with_help("split it into several rules or definitions")
    }

    /// Goes one level down.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = with_stack(|| rule(self));
        self.nesting -= 1;
        result
    }

    /// Items with commas between them, up to and including `closing`.
    pub fn list<T>(&mut self, closing: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`{closing}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn is_at_name(&self) -> bool {
        match self.kind() {
            TokenKind::Word => !KEYWORDS.contains(&self.peek(0)) && !self.stop_words.contains(&self.peek(0)),
            kind => matches!(kind, TokenKind::EscapedName(_)),
        }
    }

    /// A name where nothing else can stand, so that a word that would end an expression is one too.
    pub fn name(&mut self) -> Result<Word> {
        let (at, written) = (self.offset(), self.peek(0));
        let word = match self.kind() {
            TokenKind::EscapedName(name) => Word { text: name.as_str().into(), at, had_underscore: false },
            TokenKind::Word if KEYWORDS.contains(&written) => {
                return Err(self.expected("a name").with_help(format!("as a name, it is written `_'{written}'`")));
            }
            TokenKind::Word => {
                let bare = written.strip_prefix('_').filter(|bare| !bare.is_empty());
                Word { text: bare.unwrap_or(written).into(), at, had_underscore: bare.is_some() }
            }
            _ => return Err(self.expected("a name")),
        };
        self.advance();
        Ok(word)
    }

    pub fn path(&mut self) -> Result<Vec<Word>> {
        let mut path = vec![self.name()?];
        while self.peek(1) != "*" && self.eat("::") {
            path.push(self.name()?);
        }
        Ok(path)
    }

    /// The kind that the next word names, unless it starts a longer path.
    pub fn collection_kind(&self) -> Option<CollectionKind> {
        CollectionKind::ALL.into_iter().find(|kind| kind.name() == self.peek(0) && self.peek(1) != "::")
    }

    /// A type. Its multiplicity, if it has one, is skipped.
    pub fn ty(&mut self) -> Result<TypeTerm> {
        let ty = self.nested(Self::bare_type)?;
        if self.eat("[") {
            while matches!(self.peek(0), "*" | "+" | "?" | ".." | "|") || matches!(self.kind(), TokenKind::Number(_)) {
                self.advance();
            }
            self.expect("]")?;
        }
        Ok(ty)
    }

    fn bare_type(&mut self) -> Result<TypeTerm> {
        if let Some(kind) = self.collection_kind() {
            self.advance();
            let element =
                self.after("(", |parser| parser.ty().and_then(|element| parser.expect(")").map(|()| element)))?;
            return Ok(TypeTerm::Collection(kind, element.map(Box::new)));
        }
        match (self.peek(0), self.peek(1)) {
            ("Tuple", "(") => {
                self.next += 2;
                self.list(")", Self::parameter).map(TypeTerm::Tuple)
            }
            ("Map", "(" | "{") => Err(self.error("`Map` is not supported").with_help("use a set of tuples")),
            _ => self.path().map(TypeTerm::Path),
        }
    }

    /// `name : Type`.
    pub fn parameter(&mut self) -> Result<Declaration> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Declaration { name, ty: Some(self.ty()?), value: None })
    }
}
