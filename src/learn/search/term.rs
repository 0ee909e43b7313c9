//! The pieces that rules are made of. Each is about one object, its subject.
//!
//! A term is undefined where its path meets `null`. A test on an undefined term never fails; in OCL, a guard says so.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::grammar::TextTest;
use crate::ecore::{ClassId, FeatureId, Metamodel, Scalar};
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
    /// If it is a bound that the examples do not pin down.
    pub leeway: Option<Box<Leeway>>,
}

/// Where else a bound could lie.
#[derive(Clone, Debug, PartialEq)]
pub struct Leeway {
    /// The chance that the true bound is no weaker than the chosen one.
    pub chance: f32,
    /// The tightest and the weakest bound that fit the examples, apart from the chosen one.
    pub ends: Vec<Atom>,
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

    /// Whether its values come from an attribute.
    pub fn is_attribute(&self, metamodel: &Metamodel) -> bool {
        self.features().next().is_some_and(|feature| !metamodel[feature].is_reference())
    }

    /// About how many slots of a model one of its values depends on.
    fn slots(&self) -> usize {
        let own = match self {
            Term::Step(..) | Term::Cast(..) => 1,
            Term::Closure(path) => path.slots(),
            Term::Failing(_, test) => test.slots(),
            Term::Sum(source) | Term::CountDistinct(source) => source.slots(),
            Term::Arithmetic(a, _, b) => a.slots() + b.slots(),
            _ => 0,
        };
        own + self.source().map_or(0, |source| source.slots())
    }
}

impl Atom {
    pub fn first_term(&self) -> &Term {
        self.operands()[0]
    }

    fn operands(&self) -> SmallVec<[&Term; 3]> {
        match self {
            Atom::Flag(term) | Atom::Defined(term) | Atom::Kind(term, _) | Atom::Text(term, _) => smallvec![&**term],
            Atom::Compare(a, _, b) | Atom::Each(a, _, b) | Atom::Sorted(a, _, b) => smallvec![&**a, &**b],
            Atom::Includes(a, b) | Atom::IncludesAll(a, b) | Atom::ExcludesAll(a, b) => smallvec![&**a, &**b],
            Atom::Unique(elements, keys) => [elements].into_iter().chain(keys).map(|term| &**term).collect(),
            Atom::Apart { elements, start, end, .. } => smallvec![&**elements, &**start, &**end],
        }
    }
}

impl Test {
    /// Whether it only holds one feature of the subject against a constant.
    pub fn is_of_own_value(&self) -> bool {
        self.atom.first_term().own_feature().is_some()
            && (self.bound().is_some() || matches!(self.atom, Atom::Defined(_) | Atom::Text(..)))
    }

    /// Its parts, if it holds a term against a number.
    pub fn bound(&self) -> Option<(&Term, BinaryOp, f64)> {
        let Atom::Compare(term, op, value) = &self.atom else { return None };
        match **value {
            Term::Constant(Scalar::Int(value)) => Some((term, *op, value as f64)),
            Term::Constant(Scalar::Real(value)) => Some((term, *op, value)),
            _ => None,
        }
    }

    /// About how many slots of a model take part in one failure.
    pub fn slots(&self) -> usize {
        match &self.atom {
            Atom::Flag(term) | Atom::Defined(term) | Atom::Text(term, _) => term.slots(),
            Atom::Kind(term, _) => term.slots() + 1,
            Atom::Compare(a, _, b) | Atom::Each(a, _, b) => a.slots() + b.slots(),
            Atom::Includes(a, b) | Atom::IncludesAll(a, b) | Atom::ExcludesAll(a, b) => a.slots() + b.slots(),
            Atom::Unique(elements, keys) => 2 * (elements.slots() + keys.len()),
            Atom::Sorted(elements, ..) => 2 * (elements.slots() + 1),
            Atom::Apart { elements, .. } => 2 * (elements.slots() + 2),
        }
    }
}

impl Clause {
    /// Every term in it, at any depth.
    pub fn terms(&self) -> Vec<&Term> {
        let mut terms: Vec<&Term> = self.tests.iter().flat_map(|test| test.atom.operands()).collect();
        let mut next = 0;
        while let Some(&term) = terms.get(next) {
            terms.extend(term.source().map(Arc::as_ref));
            match term {
                Term::Failing(_, test) => terms.extend(test.atom.operands()),
                Term::Arithmetic(a, _, b) => terms.extend([&**a, b]),
                _ => {}
            }
            next += 1;
        }
        terms
    }

    pub fn slots(&self) -> usize {
        self.tests.iter().map(|test| test.slots()).sum()
    }

    /// The features on the path of the first term of each test.
    pub fn features(&self) -> Vec<FeatureId> {
        self.tests.iter().flat_map(|test| test.atom.first_term().features()).collect()
    }

    /// Whether a single fault breaks it on several objects at once, as a cycle does.
    pub fn fails_in_groups(&self) -> bool {
        self.tests.iter().any(|test| matches!(test.atom.first_term(), Term::Closure(_)))
    }

    /// The list, if the clause only bounds the size of one of the class's own.
    pub fn bounded_list(&self) -> Option<FeatureId> {
        let [test] = &self.tests[..] else { return None };
        if let (Term::Count(list), ..) = test.bound()? { list.own_feature() } else { None }
    }
}
