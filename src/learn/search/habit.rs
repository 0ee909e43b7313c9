//! Telling a rule from a habit where no invalid example breaks it.
//!
//! Valid examples show that something is regular, not that it is required. Some shapes are nearly always habits, so they
//! need a witness. The more of those the examples keep, the more of their other regularities are habits too.

use super::candidate::Candidate;
use super::grammar::Names;
use super::term::{Atom, Clause, Term, Test};
use crate::ecore::{Metamodel, Scalar};
use crate::ocl::BinaryOp;

/// The odds, in bits, that a regularity is a rule and no habit, where the examples show no habits.
const NO_HABIT: f32 = 8.0;
/// What each doubling of the habits takes from those odds, for each bit of a rule's cost.
const HABITS: f32 = 0.6;
/// The greatest confidence in an unwitnessed rule of a shape that needs a witness.
const NEEDS_WITNESS: f32 = 0.3;

/// The greatest confidence that valid examples alone can give the rule, if they keep `habits` habits.
pub fn ceiling(candidate: &Candidate, habits: usize, variety: f32) -> f32 {
    let odds =
        NO_HABIT + (variety / 20.0).log2().max(0.0) - HABITS * (1.0 + habits as f32).log2() * (candidate.cost - 1.0);
    let chance = 1.0 / (1.0 + (-odds).exp2());
    if candidate.needs_witness { chance * NEEDS_WITNESS } else { chance }
}

/// Whether the clause has a shape that examples mostly keep by habit.
pub fn needs_witness(clause: &Clause, metamodel: &Metamodel, names: &Names) -> bool {
    let shapes = Shapes { metamodel, names };
    let pins_own_attribute = |test: &Test| match &test.atom {
        Atom::Flag(term) => term.own_feature().is_some(),
        Atom::Defined(term) => test.negated && term.own_feature().is_some() && shapes.is_attribute(term),
        Atom::Compare(term, op, value) if *op != BinaryOp::Equal => {
            shapes.is_attribute(term)
                && matches!(**value, Term::Constant(_))
                && *value != Term::integer(0)
                && !matches!(**term, Term::Count(_))
        }
        Atom::Compare(term, _, value) => term.own_feature().is_some() && matches!(**value, Term::Constant(_)),
        _ => false,
    };
    let asks_if_filled_in = |test: &Test| matches!(&test.atom, Atom::Defined(term) if shapes.is_attribute(term));
    match &clause.tests[..] {
        [only] => pins_own_attribute(only) || shapes.is_habit(only),
        [condition, claim] => {
            asks_if_filled_in(condition)
                || asks_if_filled_in(claim)
                || shapes.is_habit(condition)
                || shapes.is_habit(claim)
        }
        _ => true,
    }
}

struct Shapes<'a> {
    metamodel: &'a Metamodel,
    names: &'a Names,
}

impl Shapes<'_> {
    fn is_habit(&self, test: &Test) -> bool {
        match &test.atom {
            Atom::Text(..) | Atom::Sorted(..) | Atom::ExcludesAll(..) => true,
            Atom::Defined(term) => term.own_feature().is_none(),
            Atom::Flag(term) | Atom::Kind(term, _) => self.is_odd(term),
            // That ids differ is checked without any rule.
            Atom::Unique(elements, keys) => {
                keys.len() > 1
                    || keys[0].own_feature().is_some_and(|key| self.metamodel[key].is_id)
                    || self.is_odd(elements)
            }
            Atom::Apart { elements, .. } => self.is_odd(elements),
            Atom::Includes(a, b) | Atom::IncludesAll(a, b) => self.is_odd(a) || self.is_odd(b),
            Atom::Compare(a, op, b) | Atom::Each(a, op, b) => {
                let orders_keys = *op != BinaryOp::Equal && (self.is_key(a) || self.is_key(b));
                let is_size_seen = match (&**a, &**b) {
                    (Term::Count(_), &Term::Constant(Scalar::Int(size))) => {
                        size > 1 + i64::from(*op == BinaryOp::GreaterOrEqual)
                    }
                    _ => false,
                };
                orders_keys || is_size_seen || self.is_odd(a) || self.is_odd(b)
            }
        }
    }

    fn is_odd(&self, term: &Term) -> bool {
        match term {
            Term::First(_) | Term::Last(_) | Term::Length(_) | Term::CountDistinct(_) | Term::Arithmetic(..) => true,
            Term::Failing(source, test) => {
                matches!(test.atom, Atom::Defined(_)) || self.is_habit(test) || self.is_odd(source)
            }
            _ => term.source().is_some_and(|source| self.is_odd(source)),
        }
    }

    fn is_attribute(&self, term: &Term) -> bool {
        term.features().next().is_some_and(|feature| !self.metamodel[feature].is_reference())
    }

    fn is_key(&self, term: &Term) -> bool {
        self.is_attribute(term) && term.features().next().is_some_and(|feature| self.names.is_key(feature))
    }
}
