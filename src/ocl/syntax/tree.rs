//! The syntax tree of an expression. Each `at` is the byte offset at which to report a fault.

use crate::ocl::{BinaryOp, CollectionKind, Name, Value};

/// A name.
#[derive(Clone, Debug)]
pub struct Word {
    /// Its text, unescaped.
    pub text: Name,
    /// Where it starts.
    pub at: usize,
    /// Whether it was written with an underscore before it, which is OCL's older escape.
    pub had_underscore: bool,
}

impl Word {
    /// Whether it can mean `name`.
    pub fn is(&self, name: &str) -> bool {
        *self.text == *name || (self.had_underscore && name.strip_prefix('_') == Some(&self.text))
    }

    /// A path as it is written.
    pub fn join(path: &[Word]) -> String {
        path.iter().map(|word| &*word.text).collect::<Vec<_>>().join("::")
    }
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: Box<TermKind>,
    pub at: usize,
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub enum TermKind {
    Literal(Value<'static>),
    This,
    /// A name or a call with no source.
    Reference(Reference),
    /// `source.reference` or `source->reference`, with a `?` before it if it is safe.
    Step {
        source: Term,
        is_arrow: bool,
        is_safe: bool,
        reference: Reference,
    },
    Not(Term),
    Negate(Term),
    Binary(BinaryOp, Term, Term),
    If(Term, Term, Term),
    Let(Declaration, Term),
    Collection(CollectionKind, Option<TypeTerm>, Vec<(Term, Option<Term>)>),
    Tuple(Vec<Declaration>),
    /// A type that is more than a path.
    Type(TypeTerm),
}

/// `a::b[qualifier](arguments)`.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The names before the last.
    pub prefix: Vec<Word>,
    pub name: Word,
    pub qualifier: Option<Word>,
    pub arguments: Option<Arguments>,
}

impl Reference {
    pub fn path(&self) -> Vec<Word> {
        self.prefix.iter().chain([&self.name]).cloned().collect()
    }
}

/// `(variables | terms)`. An accumulator is a variable with a value.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub variables: Vec<Declaration>,
    pub terms: Vec<Term>,
}

/// `name : Type = value`.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Word,
    pub ty: Option<TypeTerm>,
    pub value: Option<Term>,
}

#[derive(Clone, Debug)]
pub enum TypeTerm {
    Path(Vec<Word>),
    Collection(CollectionKind, Option<Box<TypeTerm>>),
    Tuple(Vec<Declaration>),
}

impl TermKind {
    /// The depth of its deepest part.
    pub(super) fn depth(&self) -> usize {
        let values = |declarations: &[Declaration]| deepest(declarations.iter().flat_map(|one| &one.value));
        let within = |reference: &Reference| {
            reference
                .arguments
                .as_ref()
                .map_or(0, |all| values(&all.variables).max(deepest(&all.terms)) + all.variables.len())
        };
        match self {
            TermKind::Literal(_) | TermKind::This | TermKind::Type(_) => 0,
            TermKind::Reference(reference) => within(reference),
            TermKind::Step { source, reference, .. } => source.depth.max(within(reference)),
            TermKind::Not(operand) | TermKind::Negate(operand) => operand.depth,
            TermKind::Binary(_, left, right) => deepest([left, right]),
            TermKind::If(condition, then, otherwise) => deepest([condition, then, otherwise]),
            TermKind::Let(variable, body) => deepest(variable.value.iter().chain([body])),
            TermKind::Collection(_, _, items) => {
                deepest(items.iter().flat_map(|(first, last)| last.iter().chain([first])))
            }
            TermKind::Tuple(parts) => values(parts),
        }
    }
}

fn deepest<'a>(terms: impl IntoIterator<Item = &'a Term>) -> usize {
    terms.into_iter().map(|term| term.depth).max().unwrap_or(0)
}
