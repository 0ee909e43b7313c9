//! Tests of the elements of a collection: quantifiers, keys and order. The grammar runs again, on the elements.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::cost::*;
use super::names::Kinship;
use super::relations::compare;
use super::{Costs, Grammar, Known, Literal, Literals, Sort};
use crate::ecore::ClassId;
use crate::learn::search::column::{Cell, Column, bits};
use crate::learn::search::term::{Atom, Term};
use crate::ocl::BinaryOp::*;

/// The longest list of which a rule may compare all pairs, which takes quadratic time or worse.
const MOST_PAIRED: usize = 200;

impl Grammar<'_> {
    /// Tests the elements of every collection of objects, and adds the filtered collections that are worth a term.
    pub(super) fn test_elements(&mut self, literals: &mut Literals) {
        let mut index = 0;
        while let Some(known) = self.terms.get(index) {
            index += 1;
            let Sort::Object(class) = known.sort else { continue };
            if !known.column.is_many() || !self.affords(known.cost + FOR_ALL + 2.0) {
                continue;
            }
            for filtered in self.test_collection(known, class, literals) {
                if self.admit(filtered) {
                    self.grow_attributes(self.terms.len() - 1);
                }
            }
        }
    }

    fn test_collection(&self, collection: &Known, class: ClassId, literals: &mut Literals) -> Vec<Known> {
        let (table, column) = (self.table.of_elements(&collection.column), &collection.column);
        let cells_before = |row: usize| row.checked_sub(1).map_or(0, |last| column.range(last).end);
        let limit = (self.limit - collection.cost - FOR_ALL).min(ELEMENT_LIMIT);
        let rows = (cells_before(self.valid_rows), cells_before(self.example_rows));
        let mut elements = Grammar::new(self.setting, &table, class, rows, limit, true);
        elements.reached_by = collection.last().filter(|_| !matches!(*collection.term, Term::Closure(_)));
        let mut tests = Literals { found: Vec::new(), limit };
        elements.grow_paths();
        self.test_keys(collection, &elements, literals);
        elements.grow_measures();
        elements.test_values(&mut tests);
        elements.test_relations(&mut tests);

        let can_filter = matches!(*collection.term, Term::Extent(_)) || collection.term.own_feature().is_some();
        // What holds for all that a container holds is a rule of their own class, if no other holds any.
        let restates = collection.steps.iter().all(|step| self.vocabulary().metamodel[step.0].containment)
            && rows.1 == self.vocabulary().population(class);
        let mut filtered = Vec::new();
        for test in &tests.found {
            let failing = Arc::new(Term::Failing(collection.term.clone(), test.test.clone()));
            quantify(collection, &failing, test, self.model_size(), restates, literals);
            let cost = collection.cost + SELECT + test.condition;
            let is_cast =
                matches!(&test.test.atom, Atom::Kind(term, _) if **term == Term::Subject) && test.test.negated;
            if can_filter && !is_cast && test.condition <= FILTER_LIMIT && self.affords(cost + 2.0) {
                let column = column.filter(|_, cell| test.fails[cell]);
                filtered.push(Known {
                    term: failing,
                    column,
                    cost,
                    sort: collection.sort,
                    steps: collection.steps.clone(),
                });
            }
        }
        filtered.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        filtered
    }

    fn test_keys(&self, collection: &Known, elements: &Grammar, literals: &mut Literals) {
        let (metamodel, column) = (self.vocabulary().metamodel, &collection.column);
        let mut add = |atom: &dyn Fn() -> Atom, cost: f32, holds: &dyn Fn(std::ops::Range<usize>) -> bool| {
            if literals.wants(cost) {
                let holds = bits(column.rows(), |row| column.range(row).len() < 2 || holds(column.range(row)));
                literals.add_within(atom(), Costs::one_sided(cost), &column.defined, holds);
            }
        };
        let source = || collection.term.clone();
        let is_set = matches!(*collection.term, Term::Extent(_) | Term::Closure(_)) || collection.steps.len() <= 1;
        let has_few_pairs = is_set && (0..column.rows()).all(|row| column.range(row).len() <= MOST_PAIRED);
        let is_owner = collection.steps.iter().all(|step| metamodel[step.0].containment);
        let keys = elements.terms.iter().filter(|key| !key.column.is_many() && key.sort != Sort::Flag);
        let keys: Vec<&Known> = keys.filter(|key| key.term.own_feature().is_some()).collect();
        for (position, &key) in keys.iter().enumerate() {
            let cost = collection.cost
                + UNIQUE
                + self.key_cost(key)
                + total([(!is_owner && !matches!(key.sort, Sort::Object(_)), FOREIGN_KEY)]);
            add(&|| Atom::Unique(source(), vec![key.term.clone()]), cost, &|range| self.is_unique(&[key], range));
            for &first in keys[..position].iter().filter(|_| has_few_pairs) {
                let cost = collection.cost + UNIQUE + SECOND_KEY + first.cost + key.cost;
                add(&|| Atom::Unique(source(), vec![first.term.clone(), key.term.clone()]), cost, &|range| {
                    self.is_unique(&[first, key], range)
                });
            }
        }
        let is_number = |key: &&&Known| {
            matches!(key.sort, Sort::Number { .. })
                && key.last().is_some_and(|last| !self.vocabulary().is_nullable(last))
        };
        let numbers: Vec<&Known> = keys.iter().filter(is_number).copied().collect();
        let is_list = collection
            .term
            .own_feature()
            .is_some_and(|feature| metamodel[feature].multiplicity.ordered && metamodel[feature].multiplicity.unique);
        for (position, &key) in numbers.iter().enumerate().filter(|_| has_few_pairs) {
            for (op, surcharge) in
                [(LessOrEqual, 0.0), (Less, 0.0), (GreaterOrEqual, 2.0), (Greater, 2.0)].into_iter().filter(|_| is_list)
            {
                let is_sorted = |range: std::ops::Range<usize>| {
                    key.column.cells[range].is_sorted_by(|&a: &Cell, &b| compare(a, op, b))
                };
                add(
                    &|| Atom::Sorted(source(), op, key.term.clone()),
                    collection.cost + SORTED + key.cost + surcharge,
                    &is_sorted,
                );
            }
            for &start in numbers[..position].iter().filter(|&&start| self.kinship(start, key) == Kinship::Related) {
                for (op, surcharge) in [(LessOrEqual, 0.0), (Less, STRICT)] {
                    let atom =
                        || Atom::Apart { elements: source(), start: start.term.clone(), op, end: key.term.clone() };
                    let cost = collection.cost + APART + start.cost + surcharge;
                    add(&atom, cost, &|range| {
                        are_apart(&start.column.cells[range.clone()], op, &key.column.cells[range])
                    });
                }
            }
        }
    }

    fn key_cost(&self, key: &Known) -> f32 {
        let is_number = matches!(key.sort, Sort::Number { .. });
        match key.last() {
            Some(feature) if self.vocabulary().names.is_key(feature) => key.cost.min(1.0),
            _ => key.cost + PLAIN_KEY + if is_number { NUMBER_KEY } else { 0.0 },
        }
    }

    /// Whether the elements in `range` differ in their keys. Where valid examples leave a key unset, those without it
    /// are exempt; otherwise two of them clash, as in OCL.
    fn is_unique(&self, keys: &[&Known], range: std::ops::Range<usize>) -> bool {
        let is_exempt = |key: &Known, cell: usize| {
            key.column.cells[cell].is_nan() && key.last().is_some_and(|last| self.vocabulary().is_ever_unset(last))
        };
        let (first, last) = (&keys[0].column.cells, &keys[keys.len() - 1].column.cells);
        let compared = range.filter(|&cell| !keys.iter().any(|key| is_exempt(key, cell)));
        let mut values: SmallVec<[(u64, u64); 16]> =
            compared.map(|cell| (first[cell].to_bits(), last[cell].to_bits())).collect();
        values.sort_unstable();
        values.windows(2).all(|pair| pair[0] != pair[1])
    }
}

/// Adds the tests of how many elements fail `test`: none, some, at most one, or exactly one.
fn quantify(
    collection: &Known,
    failing: &Arc<Term>,
    test: &Literal,
    counting: f32,
    restates: bool,
    literals: &mut Literals,
) {
    let (some, several) = count_failures(&collection.column, &test.fails);
    let (count, defined) = (Arc::new(Term::Count(failing.clone())), &collection.column.defined);
    let atom = |op, bound| Atom::Compare(count.clone(), op, Term::integer(bound));
    let (as_condition, selected) = (INVOLVED_CONDITION, collection.cost + test.condition + counting / 2.0);
    let (for_all, exists) = (collection.cost + FOR_ALL + test.claim, selected + EXISTS);
    literals.add_one(atom(GreaterOrEqual, 1), false, (exists, for_all + 2.0 * as_condition), defined ^ &some);
    literals.add_one(atom(Equal, 1), false, (selected + EXACTLY_ONE, f32::INFINITY), &(defined ^ &some) | &several);
    literals.add_one(atom(LessOrEqual, 0), false, (for_all + total([(restates, RESTATED)]), exists), some);
    literals.add_one(
        atom(LessOrEqual, 1),
        false,
        (selected + AT_MOST_ONE, selected + AT_MOST_ONE + as_condition),
        several,
    );
}

/// The rows with at least one cell in `fails`, and those with at least two.
fn count_failures(collection: &Column, fails: &FixedBitSet) -> (FixedBitSet, FixedBitSet) {
    let [mut some, mut several] = [(); 2].map(|()| FixedBitSet::with_capacity(collection.rows()));
    let mut row = 0;
    for cell in fails.ones() {
        while collection.range(row).end <= cell {
            row += 1;
        }
        if some.put(row) {
            several.insert(row);
        }
    }
    (some, several)
}

/// Whether of any two intervals, the end of one is before (`op`) the start of the other.
fn are_apart(starts: &[Cell], op: crate::ocl::BinaryOp, ends: &[Cell]) -> bool {
    let is_before = |a: usize, b: usize| compare(ends[a], op, starts[b]);
    (0..starts.len()).all(|a| (0..a).all(|b| is_before(a, b) || is_before(b, a)))
}
