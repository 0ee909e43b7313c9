//! The pieces that rules are made of. Each is about one object, its subject.
//!
//! A term is undefined where its path meets `null`. A test on an undefined term never fails; in OCL, a guard says so.

use std::sync::Arc;

use super::grammar::TextTest;
use crate::ecore::{ClassId, FeatureId, Scalar};
use crate::ocl::BinaryOp;

/// A value, or a collection of values, that follows from the subject.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Subject,
    Constant(Scalar),
    /// All instances of a class.
    Extent(ClassId),
    /// A feature of one object, or of each in a collection.
    Step(Arc<Term>, FeatureId),
    /// The object as a subclass, or those of a collection that are of it.
    Cast(Arc<Term>, ClassId),
    /// The elements on which a test fails.
    Failing(Arc<Term>, Arc<Test>),
    First(Arc<Term>),
    Last(Arc<Term>),
    /// All that is reached by following a path from the subject once or more.
    Closure(Arc<Term>),
    /// The size of a collection; 0 or 1 for a single value.
    Count(Arc<Term>),
    CountDistinct(Arc<Term>),
    Sum(Arc<Term>),
    /// The length of a string.
    Length(Arc<Term>),
    Arithmetic(Arc<Term>, BinaryOp, Arc<Term>),
}

/// A statement about terms.
#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    Flag(Arc<Term>),
    Defined(Arc<Term>),
    Kind(Arc<Term>, ClassId),
    Text(Arc<Term>, TextTest),
    Compare(Arc<Term>, BinaryOp, Arc<Term>),
    /// Every element of a collection compares so with one value.
    Each(Arc<Term>, BinaryOp, Arc<Term>),
    Includes(Arc<Term>, Arc<Term>),
    IncludesAll(Arc<Term>, Arc<Term>),
    ExcludesAll(Arc<Term>, Arc<Term>),
    /// No two elements agree in all the keys, which are terms about an element.
    Unique(Arc<Term>, Vec<Arc<Term>>),
    /// The key of each element compares so with that of every later one.
    Sorted(Arc<Term>, BinaryOp, Arc<Term>),
    /// Of any two elements, one's end compares so with the other's start.
    Apart {
        elements: Arc<Term>,
        start: Arc<Term>,
        op: BinaryOp,
        end: Arc<Term>,
    },
}

/// An atom or its negation.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub atom: Atom,
    pub negated: bool,
}

/// A rule: on no instance of the class do all the tests fail. The last test is the claim; the others, negated, are the
/// conditions under which it applies.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub class: ClassId,
    pub tests: Vec<Arc<Test>>,
}

impl Term {
    pub fn integer(value: i64) -> Arc<Term> {
        Arc::new(Term::Constant(Scalar::Int(value)))
    }

    /// The term that this one is made from, if it is made from one.
    pub fn source(&self) -> Option<&Arc<Term>> {
        match self {
            Term::Subject | Term::Constant(_) | Term::Extent(_) | Term::Arithmetic(..) => None,
            Term::Step(source, _) | Term::Cast(source, _) | Term::Failing(source, _) => Some(source),
            Term::First(source) | Term::Last(source) | Term::Closure(source) => Some(source),
            Term::Count(source) | Term::CountDistinct(source) | Term::Sum(source) | Term::Length(source) => {
                Some(source)
            }
        }
    }

    /// The features along the term's path, the last one first.
    pub fn features(&self) -> impl Iterator<Item = FeatureId> {
        let path = std::iter::successors(Some(self), |term| term.source().map(Arc::as_ref));
        path.filter_map(|term| if let Term::Step(_, feature) = term { Some(*feature) } else { None })
    }

    /// The feature, if the term is just a feature of the subject.
    pub fn own_feature(&self) -> Option<FeatureId> {
        match self {
            Term::Step(source, feature) if **source == Term::Subject => Some(*feature),
            _ => None,
        }
    }
}
