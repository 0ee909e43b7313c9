//! The grammar of Complete OCL documents. After an error, parsing goes on at the next clause.

use std::ops::Range;

use super::parser::Parser;
use super::{Declaration, Source, Term, TypeTerm, Word, parse_expression};
use crate::diagnostic::{Diagnostic, Result};

/// The words that start a new part of a document, and are no feature's bare name there.
const STOP_WORDS: &[&str] = &["context", "def", "endpackage", "inv"];

/// The words that start a clause.
const CLAUSE_WORDS: &[&str] = &["body", "def", "derive", "init", "inv", "post", "pre", "static"];

/// A Complete OCL document. Each `span` is a range of bytes of its source, from a first token to a last.
#[derive(Clone, Debug)]
pub struct Document {
    /// Its text.
    pub source: Source,
    /// Its `import`, `include` and `library` lines.
    pub imports: Vec<Import>,
    /// Its package blocks. Contexts outside any are in a block with no path.
    pub blocks: Vec<Block>,
    /// Every error of syntax.
    pub errors: Vec<Diagnostic>,
}

/// `import alias : 'uri'::path`.
#[derive(Clone, Debug)]
pub struct Import {
    /// The name that the document uses for it.
    pub alias: Option<Word>,
    /// The URI; empty if there is only a path.
    pub uri: String,
    /// The subpackage that is meant.
    pub path: Vec<Word>,
    /// Where it is.
    pub span: Range<usize>,
}

/// `package path ... endpackage`.
#[derive(Clone, Debug)]
pub struct Block {
    /// The package.
    pub path: Vec<Word>,
    /// What it holds.
    pub contexts: Vec<Context>,
    /// Where it is.
    pub span: Range<usize>,
}

/// `context ...` and its clauses.
#[derive(Clone, Debug)]
pub struct Context {
    /// What it is about.
    pub subject: Result<Subject>,
    /// Where the subject ends.
    pub subject_end: usize,
    /// Its invariants, definitions and bodies. Other clauses play no part in checking a model.
    pub clauses: Vec<Clause>,
    /// Where it is.
    pub span: Range<usize>,
}

/// What follows `context`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Subject {
    Type {
        path: Vec<Word>,
        self_name: Option<Word>,
    },
    /// A feature or, with the names of its parameters, an operation. The last name of the path is its own.
    Member {
        path: Vec<Word>,
        parameters: Option<Vec<Declaration>>,
    },
}

/// An invariant, a definition or a body.
#[derive(Clone, Debug)]
pub struct Clause {
    /// Which of them it is.
    pub kind: ClauseKind,
    pub(in crate::ocl) body: Result<Term>,
    /// Where the expression is.
    pub body_span: Range<usize>,
    /// Where it is.
    pub span: Range<usize>,
}

/// The head of a clause.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum ClauseKind {
    Invariant {
        name: Option<Word>,
        message: Option<(Term, Range<usize>)>,
    },
    Definition {
        name: Word,
        parameters: Option<Vec<Declaration>>,
        ty: Option<TypeTerm>,
        is_static: bool,
    },
    /// `derive:` or `body:`.
    Body,
    /// `init:`, which is a derivation only for a derived feature that has no other.
    Initial,
}

impl Document {
    /// Parses as much of a document as it can.
    pub fn parse(source: Source) -> Document {
        let mut reader = Reader { parser: Parser::new(&source), errors: Vec::new() };
        reader.parser.stop_words = STOP_WORDS;
        let (imports, blocks) = (reader.imports(), reader.blocks());
        let errors = reader.errors;
        Document { source, imports, blocks, errors }
    }

    /// Whether the text is a single expression, such as a query, and no document.
    pub fn is_expression(&self) -> bool {
        self.imports.is_empty() && self.blocks.is_empty() && parse_expression(&self.source).is_ok()
    }
}

struct Reader<'s> {
    parser: Parser<'s>,
    errors: Vec<Diagnostic>,
}

impl Reader<'_> {
    /// Runs `rule`. If that fails, it records the error and moves on to the next part of the document.
    fn recovering<T>(&mut self, rule: impl FnOnce(&mut Parser<'_>) -> Result<T>) -> Result<T> {
        let start = self.parser.next;
        let result = rule(&mut self.parser);
        if let Err(error) = &result {
            self.errors.push(error.clone());
            if self.parser.next == start && !STOP_WORDS.contains(&self.parser.peek(0)) {
                self.parser.advance();
            }
            while !self.parser.is_at_part() {
                self.parser.advance();
            }
        }
        result
    }

    fn imports(&mut self) -> Vec<Import> {
        let mut imports = Vec::new();
        while self.parser.is_at_import() {
            imports.extend(self.recovering(|parser| parser.import()));
        }
        imports
    }

    fn blocks(&mut self) -> Vec<Block> {
        let mut blocks = Vec::new();
        while !self.parser.is_at_end(0) {
            let start = self.parser.offset();
            let (path, contexts) = match self.parser.peek(0) {
                "package" => self.package(),
                "context" => (Vec::new(), self.contexts()),
                _ => {
                    self.reject("`package` or `context`");
                    continue;
                }
            };
            blocks.push(Block { path, contexts, span: start..self.parser.end() });
        }
        blocks
    }

    /// Reports the next token, and skips the part that it starts.
    fn reject(&mut self, expected: &str) {
        let error = self.parser.expected(expected);
        self.parser.advance();
        self.errors.push(error);
        while !self.parser.is_at_part() {
            self.parser.advance();
        }
    }

    fn package(&mut self) -> (Vec<Word>, Vec<Context>) {
        self.parser.advance();
        let path = self.recovering(|parser| parser.path()).unwrap_or_default();
        let mut contexts = self.contexts();
        while !self.parser.eat("endpackage") {
            if self.parser.is_at_end(0) || self.parser.peek(0) == "package" {
                self.errors.push(self.parser.expected("`endpackage`"));
                break;
            }
            self.reject("`context` or `endpackage`");
            contexts.extend(self.contexts());
        }
        (path, contexts)
    }

    fn contexts(&mut self) -> Vec<Context> {
        let mut contexts = Vec::new();
        while self.parser.peek(0) == "context" {
            let start = self.parser.offset();
            self.parser.advance();
            let subject = self.recovering(|parser| {
                parser.subject().and_then(|subject| parser.end_of_part("`inv` or `def`", subject))
            });
            let (subject_end, mut clauses) = (self.parser.end(), Vec::new());
            while CLAUSE_WORDS.contains(&self.parser.peek(0)) {
                clauses.extend(self.clause());
            }
            contexts.push(Context { subject, subject_end, clauses, span: start..self.parser.end() });
        }
        contexts
    }

    fn clause(&mut self) -> Option<Clause> {
        let (start, keyword) = (self.parser.offset(), self.parser.peek(0));
        self.parser.advance();
        self.parser.is_in_postcondition = keyword == "post";
        let mut name = None;
        let head = self.recovering(|parser| match keyword {
            "def" | "static" => parser.definition(keyword == "static"),
            _ => {
                name = (parser.peek(0) != ":").then(|| parser.name()).transpose()?;
                parser.rest_of_head(keyword, name.clone())
            }
        });
        let body_start = self.parser.offset();
        let body = head.clone().and_then(|_| {
            self.recovering(|parser| {
                parser.expression().and_then(|body| parser.end_of_part("an operator or the next clause", body))
            })
        });
        let kind = match keyword {
            "pre" | "post" => return None,
            "inv" => head.unwrap_or(ClauseKind::Invariant { name, message: None }),
            _ => head.ok()?,
        };
        let end = self.parser.end();
        Some(Clause { kind, body, body_span: body_start.min(end)..end, span: start..end })
    }
}

impl Parser<'_> {
    fn is_at_import(&self) -> bool {
        matches!(self.peek(0), "import" | "include" | "library")
    }

    /// Whether a new part starts here. Most of these words may also name a feature, so what follows them counts.
    fn is_at_part(&self) -> bool {
        let follows_step = self.source.text()[..self.end()].ends_with(['.', '>']) && self.end() == self.offset();
        let is_head =
            self.peek(1) == ":" || matches!(self.peek(2), ":" | "(") && self.peek(1).starts_with(char::is_alphabetic);
        self.is_at_end(0)
            || !follows_step
                && match self.peek(0) {
                    "package" => !self.peek(1).starts_with(|first: char| first.is_ascii_punctuation()),
                    "static" => self.peek(1) == "def",
                    _ if self.is_at_import() => self.peek(1).is_empty(),
                    word => STOP_WORDS.contains(&word) || CLAUSE_WORDS.contains(&word) && is_head,
                }
    }

    fn end_of_part<T>(&self, expected: &str, part: T) -> Result<T> {
        if self.is_at_part() || CLAUSE_WORDS.contains(&self.peek(0)) { Ok(part) } else { Err(self.expected(expected)) }
    }

    fn import(&mut self) -> Result<Import> {
        let start = self.offset();
        self.advance();
        let alias = (self.peek(1) == ":")
            .then(|| self.name().and_then(|alias| self.expect(":").map(|()| alias)))
            .transpose()?;
        let (uri, path) = match self.string() {
            Some(uri) if self.peek(1) == "*" => (uri, None),
            Some(uri) => (uri, self.after("::", Self::path)?),
            None if self.is_at_name() && self.peek(0) != "package" => (String::new(), Some(self.path()?)),
            None => return Err(self.expected("a URI in single quotes")),
        };
        self.after("::", |parser| parser.expect("*"))?;
        Ok(Import { alias, uri, path: path.unwrap_or_default(), span: start..self.end() })
    }

    fn subject(&mut self) -> Result<Subject> {
        let mut path = self.path()?;
        let is_named = path.len() == 1
            && (self.eat(":") || self.is_at_name() && !CLAUSE_WORDS.contains(&self.peek(0)) && self.peek(1) != ":");
        if is_named {
            return Ok(Subject::Type { self_name: path.pop(), path: self.path()? });
        }
        if !matches!(self.peek(0), "(" | ":") {
            return Ok(Subject::Type { path, self_name: None });
        }
        let parameters = self.after("(", |parser| parser.list(")", Self::context_parameter))?;
        if self.eat(":") && !self.is_at_part() {
            self.ty()?;
        }
        Ok(Subject::Member { path, parameters })
    }

    /// In a context, a parameter needs no name.
    fn context_parameter(&mut self) -> Result<Declaration> {
        if self.peek(1) == ":" {
            return self.parameter();
        }
        let name = Word { text: "".into(), at: self.offset(), had_underscore: false };
        Ok(Declaration { name, ty: Some(self.ty()?), value: None })
    }

    fn rest_of_head(&mut self, keyword: &str, name: Option<Word>) -> Result<ClauseKind> {
        let message = self.after("(", |parser| {
            let (start, message) = (parser.offset(), parser.expression()?);
            let span = start..parser.end();
            parser.expect(")").map(|()| (message, span))
        })?;
        self.expect(":")?;
        Ok(match keyword {
            "derive" | "body" => ClauseKind::Body,
            "init" => ClauseKind::Initial,
            _ => ClauseKind::Invariant { name, message },
        })
    }

    fn definition(&mut self, is_static: bool) -> Result<ClauseKind> {
        if is_static {
            self.expect("def")?;
        }
        if self.peek(0) != ":" {
            self.name()?;
        }
        self.expect(":")?;
        let name = self.name()?;
        let parameters = self.after("(", |parser| parser.list(")", Self::parameter))?;
        self.expect(":")?;
        let ty = (self.peek(0) != "=").then(|| self.ty()).transpose()?;
        self.expect("=")?;
        Ok(ClauseKind::Definition { name, parameters, ty, is_static })
    }
}
