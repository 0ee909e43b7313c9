//! Tests that relate two terms.

use fixedbitset::FixedBitSet;

use super::cost::*;
use super::names::Kinship;
use super::{Costs, Grammar, Known, Literals, Sort};
use crate::ecore::FeatureId;
use crate::learn::search::column::{Cell, bits, bits_of_pairs};
use crate::learn::search::term::{Atom, Term};
use crate::ocl::BinaryOp::{self, *};

/// Whether `a op b` holds; never for a missing value.
#[inline]
pub fn compare(a: Cell, op: BinaryOp, b: Cell) -> bool {
    match op {
        Less => a < b,
        LessOrEqual => a <= b,
        Greater => a > b,
        GreaterOrEqual => a >= b,
        _ => a == b,
    }
}

impl Grammar<'_> {
    pub(super) fn test_relations(&self, literals: &mut Literals) {
        for (index, a) in self.terms.iter().enumerate() {
            for b in self.terms[..index].iter().filter(|b| self.are_comparable(a, b)) {
                let subject = if *b.term == Term::Subject { SUBJECT } else { 0.0 };
                let cost = a.cost + b.cost + subject + RELATION;
                if !literals.wants(cost - a.cost.min(b.cost).max(a.cost * f32::from(b.steps.is_empty()))) {
                    continue;
                }
                let cost = cost + self.strangeness(a, b) - self.refund(a, b);
                match (a.column.is_many(), b.column.is_many()) {
                    _ if !literals.wants(cost) => {}
                    (false, false) if *b.term == Term::Subject => self.relate_values(a, b, cost, literals),
                    (false, false) => self.relate_values(b, a, cost, literals),
                    (true, false) => self.relate_elements(a, b, cost, literals),
                    (false, true) => self.relate_elements(b, a, cost, literals),
                    (true, true) => self.relate_collections(b, a, cost, literals),
                }
            }
        }
    }

    fn are_comparable(&self, a: &Known, b: &Known) -> bool {
        let metamodel = self.vocabulary().metamodel;
        match (a.sort, b.sort) {
            // A list against a part of itself is a roundabout `forAll`.
            _ if !a.steps.is_empty() && a.steps == b.steps && is_part_of(&a.term, &b.term) => false,
            (Sort::Object(a), Sort::Object(b)) => metamodel.conforms(a, b) || metamodel.conforms(b, a),
            (Sort::Number { .. }, Sort::Number { .. }) => {
                ![a, b].iter().any(|known| matches!(*known.term, Term::Length(_)))
            }
            (Sort::Flag, Sort::Flag) => self.kinship(a, b) == Kinship::Same,
            (a, b) => a == b,
        }
    }

    pub(super) fn kinship(&self, a: &Known, b: &Known) -> Kinship {
        match (a.last(), b.last()) {
            (Some(x), Some(y)) if is_count(a) == is_count(b) => self.vocabulary().names.kinship(x, y),
            _ => Kinship::Unrelated,
        }
    }

    /// What is saved because one path starts or ends as the other does, or ends in a feature that the other suggests.
    pub(super) fn refund(&self, a: &Known, b: &Known) -> f32 {
        // `self.partner.partner = self` says that a reference is mutual.
        if let ([first, second], []) = (&a.steps[..], &b.steps[..])
            && first.0 == second.0
        {
            return second.1 - SAME_NAME;
        }
        let saved = |(x, y): (&(_, f32), &(_, f32)), cost: f32| (x.1.min(y.1) - cost).max(0.0);
        let shared = |pairs: &mut dyn Iterator<Item = (&(FeatureId, f32), &(FeatureId, f32))>| -> f32 {
            pairs.take_while(|(x, y)| x.0 == y.0).map(|pair| saved(pair, SAME_NAME)).sum()
        };
        let mut backward = a.steps.iter().rev().zip(b.steps.iter().rev());
        let end = match (backward.next(), self.kinship(a, b)) {
            (Some(pair), Kinship::Same) => saved(pair, SAME_NAME) + shared(&mut backward),
            (Some(pair), Kinship::Related) => saved(pair, RELATED_NAME) + shared(&mut backward),
            _ => 0.0,
        };
        end.max(shared(&mut a.steps.iter().zip(&b.steps)))
    }

    /// The surcharge for relating quantities that seem to measure different things.
    fn strangeness(&self, a: &Known, b: &Known) -> f32 {
        if matches!(a.sort, Sort::Object(_) | Sort::Choice(_)) {
            0.0
        } else if is_count(a) && is_count(b) && self.kinship(a, b) != Kinship::Related {
            TWO_SIZES
        } else if a.sort == Sort::Text && self.kinship(a, b) != Kinship::Unrelated {
            if a.column.is_many() || b.column.is_many() { INCLUDES_TEXT } else { EQUAL_TEXTS }
        } else if is_count(a) || is_count(b) {
            SIZE_OPERAND
        } else if self.kinship(a, b) == Kinship::Unrelated && self.rank(a) <= 0 && self.rank(b) <= 0 {
            UNRELATED_NAME
        } else {
            0.0
        }
    }

    /// Whether the term is likely the smaller (below 0) or the greater side of a comparison.
    fn rank(&self, known: &Known) -> i8 {
        match *known.term {
            Term::Step(_, feature) => 2 * self.vocabulary().names.rank(feature),
            _ => -1,
        }
    }

    /// The four orders between two numbers, with what each costs.
    fn orders(&self, a: &Known, b: &Known, cost: f32) -> [(BinaryOp, f32); 4] {
        let against = |is_against: bool| cost + ORDER + if is_against { AGAINST_NAMES } else { 0.0 };
        let (up, down) = (against(self.rank(a) > self.rank(b)), against(self.rank(a) < self.rank(b)));
        let is_limit = |known: &Known| self.rank(known).abs() == 2;
        let strict = STRICT + total([(is_limit(a) != is_limit(b), STRICT_LIMIT)]);
        [(LessOrEqual, up), (Less, up + strict), (GreaterOrEqual, down), (Greater, down + strict)]
    }

    fn relate_values(&self, a: &Known, b: &Known, cost: f32, literals: &mut Literals) {
        let (left, right) = (&a.column.cells, &b.column.cells);
        let atom = |op| Atom::Compare(a.term.clone(), op, b.term.clone());
        let (equal, as_condition) = (bits_of_pairs(left, right, |a, b| a == b), INVOLVED_CONDITION);
        if let Sort::Number { .. } = a.sort {
            let (less, greater) = (bits_of_pairs(left, right, |a, b| a < b), bits_of_pairs(left, right, |a, b| a > b));
            let (unequal, same) = (&less | &greater, cost + EQUAL_NUMBERS);
            let failures = [greater.clone(), &greater | &equal, less.clone(), &less | &equal];
            for ((op, cost), fails) in self.orders(a, b, cost).into_iter().zip(failures) {
                literals.add_one(atom(op), false, (cost, cost + as_condition), fails);
            }
            literals.add(
                atom(Equal),
                Costs { asserted: same, negated: same + UNEQUAL_NUMBER, as_condition },
                unequal,
                equal,
            );
        } else {
            // As in OCL, `null` equals only itself. That two values must differ is not meant of two that are missing.
            let mut unequal = bits_of_pairs(left, right, |a, b| a != b && !(a.is_nan() && b.is_nan()));
            unequal.intersect_with(&(&a.column.defined & &b.column.defined));
            literals.add(atom(Equal), Costs::even(cost, as_condition), unequal, equal);
        }
    }

    fn relate_elements(&self, many: &Known, one: &Known, cost: f32, literals: &mut Literals) {
        let defined = &many.column.defined & &one.column.present();
        let rows = |test: &dyn Fn(&[Cell], Cell) -> bool| {
            bits(defined.len(), |row| test(many.column.row(row), one.column.cells[row]))
        };
        let mut each = |op, cost: f32| {
            if literals.wants(cost) && !matches!(*many.term, Term::Closure(_)) {
                let holds = rows(&|cells, value| cells.iter().all(|&cell| compare(cell, op, value)));
                literals.add_within(
                    Atom::Each(many.term.clone(), op, one.term.clone()),
                    Costs::one_sided(cost),
                    &defined,
                    holds,
                );
            }
        };
        if let Sort::Number { .. } = many.sort {
            self.orders(many, one, cost + EACH).into_iter().for_each(|(op, cost)| each(op, cost));
            each(Equal, cost + EACH + EQUAL_NUMBERS);
            return;
        }
        // That a list holds only `self` is a roundabout way to call it empty.
        if *one.term != Term::Subject || many.last().is_some_and(|last| !self.vocabulary().metamodel[last].is_many()) {
            each(Equal, cost + EACH);
        }
        if literals.wants(cost + INCLUDES) && many.sort != Sort::Flag {
            let mut costs = Costs::even(cost + INCLUDES, INVOLVED_CONDITION);
            if matches!((&*many.term, &*one.term), (Term::Closure(_), Term::Subject)) {
                costs.negated = many.cost - CLOSURE + ACYCLIC;
            }
            let includes = rows(&|cells, value| cells.contains(&value));
            literals.add_within(Atom::Includes(many.term.clone(), one.term.clone()), costs, &defined, includes);
        }
    }

    fn relate_collections(&self, a: &Known, b: &Known, cost: f32, literals: &mut Literals) {
        if !literals.wants(cost + SUBSET) || matches!(a.sort, Sort::Number { .. } | Sort::Flag) {
            return;
        }
        let defined = &a.column.defined & &b.column.defined;
        let [mut a_has_all, mut b_has_all, mut disjoint] = [(); 3].map(|()| FixedBitSet::with_capacity(defined.len()));
        for row in defined.ones() {
            let (left, right) = (a.column.row(row), b.column.row(row));
            let shared = count_among(right, left);
            a_has_all.set(row, shared == right.len());
            b_has_all.set(row, left.is_empty() || shared > 0 && count_among(left, right) == left.len());
            disjoint.set(row, shared == 0);
        }
        let (subset, a, b) = (Costs::one_sided(cost + SUBSET), &a.term, &b.term);
        literals.add_within(Atom::IncludesAll(a.clone(), b.clone()), subset, &defined, a_has_all);
        literals.add_within(Atom::IncludesAll(b.clone(), a.clone()), subset, &defined, b_has_all);
        literals.add_within(
            Atom::ExcludesAll(a.clone(), b.clone()),
            Costs::one_sided(cost + DISJOINT),
            &defined,
            disjoint,
        );
    }
}

/// Whether one of the terms is the other, filtered, or both are sizes of such terms.
fn is_part_of(a: &Term, b: &Term) -> bool {
    let filters = |part: &Term, whole: &Term| matches!(part, Term::Failing(source, _) | Term::Cast(source, _) if **source == *whole);
    match (a, b) {
        (Term::Count(a), Term::Count(b)) => is_part_of(a, b),
        _ => filters(a, b) || filters(b, a),
    }
}

fn is_count(known: &Known) -> bool {
    matches!(*known.term, Term::Count(_) | Term::CountDistinct(_))
}

/// How many of `cells` are among `others`.
fn count_among(cells: &[Cell], others: &[Cell]) -> usize {
    if cells.len().min(others.len()) <= 16 {
        return cells.iter().filter(|cell| others.contains(cell)).count();
    }
    let mut sorted = others.to_vec();
    sorted.sort_unstable_by(Cell::total_cmp);
    cells.iter().filter(|cell| sorted.binary_search_by(|other| other.total_cmp(cell)).is_ok()).count()
}
