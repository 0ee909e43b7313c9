//! Telling a rule from a habit where no invalid example breaks it.
//!
//! Valid examples show that something is regular, not that it is required. Some shapes are nearly always habits, so they
//! need a witness. The more of those the examples keep, the more of their other regularities are habits too.

use super::candidate::Candidate;
use super::choice::Choice;
use super::evidence::Evidence;
use super::grammar::Names;
use super::term::{Atom, Clause, Term, Test};
use crate::ecore::{Metamodel, Scalar};
use crate::ocl::BinaryOp;

/// The odds, in bits, that a regularity is a rule and no habit, where the examples show no habits.
const NO_HABIT: f32 = 8.0;
/// What each doubling of the habits takes from those odds, for each bit of a rule's cost.
const HABITS: f32 = 0.5;
/// What a rule costs more for that if it says that a list is empty. People with habits leave much unused.
const DISUSE: f32 = 5.0;
/// With no invalid examples, so many objects leave a list empty by chance as often as not.
const UNUSED_BY_CHANCE: f32 = 3.0;
/// A habit counts if its probes are worth this share of its cost.
const NOTICED: f32 = 0.85;
/// The greatest confidence in an unwitnessed rule of a shape that needs a witness.
const NEEDS_WITNESS: f32 = 0.3;

/// How many habits the valid examples keep, beyond what the chosen rules that could be more than habits account for.
pub fn count(choice: &Choice) -> usize {
    let score = choice.score;
    let is_habit = |candidate: &Candidate| candidate.needs_witness && !candidate.record.is_witnessed();
    let mut known = Choice::empty(score, 0.0);
    choice.rules.iter().filter(|&&rule| !is_habit(&score.candidates[rule])).for_each(|&rule| known.add(rule));
    let rules = known.rules.len();
    for (rule, candidate) in score.candidates.iter().enumerate().filter(|(_, candidate)| is_habit(candidate)) {
        if candidate.record.exceptions.is_empty() && known.probe_gain(rule) > NOTICED * candidate.cost {
            known.add(rule);
        }
    }
    known.rules.len() - rules
}

/// The greatest confidence that valid examples alone can give the rule, if they keep `habits` habits.
pub fn ceiling(evidence: &Evidence, candidate: &Candidate, habits: usize) -> f32 {
    let is_disuse =
        candidate.clause.bounded_list().is_some() && matches!(candidate.clause.tests[0].bound(), Some((.., 0.0)));
    let cost = candidate.cost - 1.0 + if is_disuse { DISUSE } else { 0.0 };
    let odds = NO_HABIT + (evidence.variety / 20.0).log2().max(0.0) - HABITS * (1.0 + habits as f32).log2() * cost;
    let chance = 1.0 / (1.0 + (-odds).exp2());
    let instances = candidate.instances as f32;
    match () {
        () if candidate.needs_witness => chance * NEEDS_WITNESS,
        () if is_disuse && evidence.invalid().is_empty() => chance * instances / (instances + UNUSED_BY_CHANCE),
        () => chance,
    }
}

/// Whether the clause has a shape that examples mostly keep by habit.
pub fn needs_witness(clause: &Clause, metamodel: &Metamodel, names: &Names) -> bool {
    let shapes = Shapes { metamodel, names };
    let pins_own_attribute = |test: &Test| match &test.atom {
        Atom::Flag(term) => term.own_feature().is_some(),
        Atom::Defined(term) => test.negated && term.own_feature().is_some() && term.is_attribute(metamodel),
        Atom::Compare(term, op, value) if *op != BinaryOp::Equal => {
            term.is_attribute(metamodel)
                && matches!(**value, Term::Constant(_))
                && (*value != Term::integer(0) || matches!(op, BinaryOp::Less | BinaryOp::LessOrEqual))
                && !matches!(**term, Term::Count(_))
        }
        Atom::Compare(term, _, value) => term.own_feature().is_some() && matches!(**value, Term::Constant(_)),
        _ => false,
    };
    let asks_if_filled_in = |test: &Test| matches!(&test.atom, Atom::Defined(term) if term.is_attribute(metamodel));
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
                    (Term::Count(_), Term::Count(_)) => *op != BinaryOp::Equal,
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

    fn is_key(&self, term: &Term) -> bool {
        term.is_attribute(self.metamodel) && term.features().next().is_some_and(|feature| self.names.is_key(feature))
    }
}
