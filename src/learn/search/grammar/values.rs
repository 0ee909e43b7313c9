//! Tests of one term.

use std::sync::Arc;

use super::cost::*;
use super::{Costs, Grammar, Known, Literals, Sort};
use crate::ecore::{ClassId, DataTypeId, Scalar};
use crate::learn::search::column::{Cell, bits, object};
use crate::learn::search::term::{Atom, Term};
use crate::ocl::BinaryOp;

impl Grammar<'_> {
    pub(super) fn test_values(&self, literals: &mut Literals) {
        for known in &self.terms {
            let before = literals.found.len();
            if known.column.is_many() {
                self.test_list_of_values(known, literals);
                continue;
            }
            self.test_presence(known, literals);
            match known.sort {
                Sort::Object(class) => self.test_kind(known, class, literals),
                Sort::Number { whole } => self.test_bounds(known, whole, literals),
                Sort::Text => self.test_text(known, literals),
                Sort::Choice(enumeration) => self.test_choice(known, enumeration, literals),
                Sort::Flag => {
                    let [is_false, is_true] = [0.0, 1.0].map(|value| known.column.matching(|cell| cell == value));
                    literals.add(
                        Atom::Flag(known.term.clone()),
                        Costs::even(known.cost + FLAG, 0.0),
                        is_false,
                        is_true,
                    );
                }
                Sort::Date => {}
            }
            for literal in &mut literals.found[before..] {
                literal.idles_feature = self.idles_feature(known, &literal.test.atom, literal.test.negated);
            }
        }
    }

    /// Whether the test, if it always held, would leave a feature no use, or a literal: it pins the feature down in
    /// all objects that have it.
    fn idles_feature(&self, known: &Known, atom: &Atom, negated: bool) -> bool {
        let vocabulary = self.vocabulary();
        let (term, pins) = match (&*known.term, atom) {
            (Term::Count(term), Atom::Compare(_, op, bound)) => {
                (term, *op == BinaryOp::LessOrEqual && *bound == Term::integer(0))
            }
            (_, Atom::Defined(term)) => (term, negated),
            (_, Atom::Flag(term)) => (term, true),
            (_, Atom::Compare(term, BinaryOp::Less | BinaryOp::LessOrEqual, bound)) => {
                (term, *bound == Term::integer(0))
            }
            (_, Atom::Compare(term, op, _)) => {
                (term, *op == BinaryOp::Equal && (!negated || matches!(known.sort, Sort::Choice(_))))
            }
            _ => return false,
        };
        let is_everywhere = |feature: crate::ecore::FeatureId| {
            vocabulary.population(vocabulary.metamodel[feature].owner) == vocabulary.population(self.class)
        };
        pins && term.own_feature().is_some_and(is_everywhere)
    }

    fn test_presence(&self, known: &Known, literals: &mut Literals) {
        let cost = known.cost + DEFINED;
        if matches!(*known.term, Term::Step(_, feature) if self.vocabulary().is_nullable(feature))
            && literals.wants(cost)
        {
            let negated = cost + total([(!matches!(known.sort, Sort::Object(_)), UNSET_ATTRIBUTE)]);
            let costs = Costs { negated, ..Costs::even(cost, 0.0) };
            literals.add_within(
                Atom::Defined(known.term.clone()),
                costs,
                &known.column.defined,
                known.column.present(),
            );
        }
    }

    fn test_kind(&self, known: &Known, class: ClassId, literals: &mut Literals) {
        let (subclasses, column) = (self.vocabulary().subclasses(class), &known.column);
        let cost = known.cost + KIND + choice(subclasses.len());
        if !literals.wants(cost) || subclasses.is_empty() || matches!(*known.term, Term::Cast(..)) {
            return;
        }
        let class_in = |row: usize| Some(self.table.models[row].class_of(object(*column.row(row).first()?)));
        let (classes, present): (Vec<_>, _) = ((0..column.rows()).map(class_in).collect(), column.present());
        for subclass in subclasses {
            let is_kind = bits(classes.len(), |row| {
                classes[row].is_some_and(|class| self.vocabulary().metamodel.conforms(class, subclass))
            });
            let atom = Atom::Kind(known.term.clone(), subclass);
            if *known.term == Term::Subject && !self.is_nested {
                // "If self is of a subclass" is a rule of that subclass, which leaves "unless it is".
                literals.add_one(atom, false, (f32::INFINITY, cost + OWN_KIND), &present ^ &is_kind);
            } else {
                let is_end = matches!(*known.term, Term::First(_) | Term::Last(_));
                // Where two tests fail on the same rows, what an object is reads better than what it is not.
                let costs = Costs { negated: cost + if is_end { NEGATIVE_END } else { 0.3 }, ..Costs::even(cost, 0.0) };
                literals.add_within(atom, costs, &present, is_kind);
            }
        }
    }

    fn test_choice(&self, known: &Known, enumeration: DataTypeId, literals: &mut Literals) {
        let options = &self.vocabulary().metamodel[enumeration].literals;
        let cost = known.cost + CHOICE + choice(options.len());
        if !literals.wants(cost) {
            return;
        }
        // Where two tests fail on the same rows, `=` reads better than `<>`.
        let (costs, present) = (Costs { negated: cost + 0.1, ..Costs::even(cost, 0.0) }, known.column.present());
        for &option in options {
            let atom =
                Atom::Compare(known.term.clone(), BinaryOp::Equal, Arc::new(Term::Constant(Scalar::Literal(option))));
            literals.add_within(atom, costs, &present, known.column.matching(|cell| cell == Cell::from(option.0)));
        }
    }

    /// Tests of a many-valued attribute. Those of other collections are tests of their elements.
    fn test_list_of_values(&self, known: &Known, literals: &mut Literals) {
        let (metamodel, column) = (self.vocabulary().metamodel, &known.column);
        let Some(feature) = known.term.own_feature().filter(|&feature| !metamodel[feature].is_reference()) else {
            return;
        };
        let rows = |test: &dyn Fn(&[Cell]) -> bool| bits(column.rows(), |row| test(column.row(row)));
        let mut add = |atom, costs, is_true| literals.add_within(atom, costs, &column.defined, is_true);
        if !metamodel[feature].multiplicity.unique {
            let atom = Atom::Unique(known.term.clone(), vec![Arc::new(Term::Subject)]);
            add(
                atom,
                Costs::one_sided(known.cost + UNIQUE + PLAIN_KEY),
                rows(&|cells| super::terms::distinct(cells) == cells.len()),
            );
        }
        match known.sort {
            Sort::Number { .. } => {
                for op in [BinaryOp::Greater, BinaryOp::GreaterOrEqual] {
                    let costs = Costs::one_sided(known.cost + EACH + BOUND + constant(0.0));
                    let holds = |&cell: &Cell| super::relations::compare(cell, op, 0.0);
                    add(
                        Atom::Each(known.term.clone(), op, Term::integer(0)),
                        costs,
                        rows(&|cells| cells.iter().all(holds)),
                    );
                }
            }
            Sort::Choice(enumeration) => {
                let options = &metamodel[enumeration].literals;
                for &option in options {
                    let atom = Atom::Includes(known.term.clone(), Arc::new(Term::Constant(Scalar::Literal(option))));
                    let costs = Costs::even(known.cost + INCLUDES + CHOICE + choice(options.len()), 0.0);
                    add(atom, costs, rows(&|cells| cells.contains(&option.0.into())));
                }
            }
            _ => {}
        }
    }
}
