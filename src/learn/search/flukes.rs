//! How easily an example is rejected by chance, judged by the plain tests that nearly all valid examples meet. Any of
//! those would pass for the reason, had the odd example been filed as invalid.

use rustc_hash::FxHashMap;

use super::grammar::{Literal, TextTest};
use super::term::{Atom, Test};
use crate::ocl::BinaryOp;

/// The dearest test that counts as plain.
const PLAIN: f32 = 10.0;
/// A value is rare if at most one object in so many has it.
const RARE: usize = 12;

#[derive(Clone, Copy, Debug, Default)]
pub struct Flukes {
    /// The prior weight of the plain tests that just one valid example fails.
    pub weight: f32,
    /// How many features have a rare value that is negative, empty or missing.
    pub rare_values: usize,
}

impl Flukes {
    /// `examples` gives the example of each valid row; those rows come first.
    pub fn new(literals: &[Literal], examples: &[u32]) -> Flukes {
        let (mut costs, mut rare_values) = (FxHashMap::<&[usize], f32>::default(), 0);
        for literal in literals.iter().filter(|literal| literal.claim <= PLAIN) {
            let mut failing = literal.fails.ones().map_while(|row| examples.get(row));
            let Some(first) = failing.next() else { continue };
            if failing.all(|other| other == first) {
                let cost = costs.entry(literal.fails.as_slice()).or_insert(literal.claim);
                *cost = cost.min(literal.claim);
            }
            let is_rare = || RARE * literal.fails.count_ones(..examples.len()) <= examples.len();
            rare_values += usize::from(forbids_odd_value(&literal.test) && is_rare());
        }
        Flukes { weight: costs.values().map(|cost| (-cost).exp2()).sum(), rare_values }
    }
}

fn forbids_odd_value(test: &Test) -> bool {
    test.is_of_own_value()
        && match &test.atom {
            Atom::Defined(_) => !test.negated,
            Atom::Text(_, text) => test.negated && *text == TextTest::Equals("".into()),
            _ => matches!(test.bound(), Some((_, BinaryOp::GreaterOrEqual, 0.0))),
        }
}
