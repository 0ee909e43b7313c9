//! The grammar: every term and test about a class up to a cost, each with its values on a table of objects.
//!
//! Of terms with the same values, and of tests that fail on the same rows, only the cheapest is kept.

mod bounds;
pub mod cost;
mod elements;
mod gap;
mod names;
mod relations;
mod terms;
mod text;
mod values;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

pub use names::{Kinship, Names};
pub use relations::compare;
pub use text::TextTest;

use super::column::{Column, Table};
use super::term::{Atom, Term, Test};
use super::vocabulary::Vocabulary;
use crate::ecore::{ClassId, DataTypeId, FeatureId};

/// What sort of values a term has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Sort {
    Object(ClassId),
    Number {
        whole: bool,
    },
    Text,
    Flag,
    Choice(DataTypeId),
    /// Only equality means the same in both of Eclipse's engines.
    Date,
}

/// A term with its cost and its values.
struct Known {
    term: Arc<Term>,
    column: Column,
    sort: Sort,
    cost: f32,
    steps: Steps,
}

/// The features that lead to a term's values, each with what it cost.
type Steps = smallvec::SmallVec<[(FeatureId, f32); 3]>;

impl Known {
    /// The feature that the values come from.
    fn last(&self) -> Option<FeatureId> {
        self.steps.last().map(|step| step.0)
    }
}

/// A test with its costs and the rows on which it fails.
pub struct Literal {
    pub test: Arc<Test>,
    pub fails: FixedBitSet,
    /// Its cost as what a rule asserts.
    pub claim: f32,
    /// The cost of its negation as a rule's condition.
    pub condition: f32,
    /// Whether, as a rule of its own, it would leave a feature no use.
    pub idles_feature: bool,
}

/// The costs of an atom.
#[derive(Clone, Copy)]
struct Costs {
    asserted: f32,
    negated: f32,
    /// What either costs more as a condition.
    as_condition: f32,
}

impl Costs {
    /// For an atom that is as likely to be negated as not.
    fn even(cost: f32, as_condition: f32) -> Costs {
        Costs { asserted: cost, negated: cost, as_condition }
    }

    /// For an atom that people only ever assert.
    fn one_sided(cost: f32) -> Costs {
        Costs { asserted: cost, negated: cost + cost::CONTRARY, as_condition: cost::INVOLVED_CONDITION }
    }
}

/// What all parts of a search share.
pub struct Setting<'a> {
    pub vocabulary: &'a Vocabulary<'a>,

    /// Whether the invalid examples were broken on purpose.
    pub is_deliberate: bool,
    /// The dearest test.
    pub test_limit: f32,
    /// The most cells in one column. It keeps out the terms that take quadratic time.
    pub column_limit: usize,
    /// The most cells in all columns of a table.
    pub table_limit: usize,
    /// Set when the limit on a table left out a term.
    pub cut_short: AtomicBool,
}

/// The growing terms and tests about the rows of one table.
struct Grammar<'a> {
    setting: &'a Setting<'a>,
    table: &'a Table<'a>,
    class: ClassId,
    /// The rows come in three runs: from valid examples, from invalid ones, and from scrambled ones.
    valid_rows: usize,
    example_rows: usize,
    limit: f32,
    /// Whether the rows are elements of a collection, of which only plain things are said.
    is_nested: bool,
    /// The feature that holds those elements.
    reached_by: Option<FeatureId>,
    terms: Vec<Known>,
    fingerprints: FxHashSet<(Sort, u64)>,
    cells: usize,
}

/// The tests found so far, with repeats.
struct Literals {
    found: Vec<Literal>,
    limit: f32,
}

/// Every test about `class`, whose rows in `table` are valid, then invalid, then scrambled.
pub fn literals(
    setting: &Setting,
    table: &Table,
    class: ClassId,
    valid_rows: usize,
    example_rows: usize,
) -> Vec<Literal> {
    let mut grammar = Grammar::new(setting, table, class, (valid_rows, example_rows), setting.test_limit, false);
    let mut literals = Literals { found: Vec::new(), limit: grammar.limit };
    grammar.grow_paths();
    grammar.test_elements(&mut literals);
    grammar.grow_measures();
    grammar.test_values(&mut literals);
    grammar.test_relations(&mut literals);
    literals.found
}

impl<'a> Grammar<'a> {
    fn new(
        setting: &'a Setting,
        table: &'a Table,
        class: ClassId,
        rows: (usize, usize),
        limit: f32,
        is_nested: bool,
    ) -> Self {
        let (terms, fingerprints) = Default::default();
        Grammar {
            setting,
            table,
            class,
            valid_rows: rows.0,
            example_rows: rows.1,
            limit,
            is_nested,
            reached_by: None,
            terms,
            fingerprints,
            cells: 0,
        }
    }

    fn vocabulary(&self) -> &'a Vocabulary<'a> {
        self.setting.vocabulary
    }

    /// Keeps a term unless a cheaper one has its values, or it has none.
    fn admit(&mut self, known: Known) -> bool {
        let is_empty = known.column.cells.iter().all(|cell| cell.is_nan());
        let is_new = !is_empty && self.fingerprints.insert((known.sort, known.column.fingerprint()));
        if is_new {
            self.cells += known.column.cells.len();
            self.terms.push(known);
        }
        is_new
    }

    /// Whether a term of this cost may still be made.
    fn affords(&self, cost: f32) -> bool {
        let has_room = self.cells < self.setting.table_limit;
        let is_cheap = cost + 1.0 <= self.limit;
        self.setting.cut_short.fetch_or(is_cheap && !has_room, Ordering::Relaxed);
        is_cheap && has_room
    }
}

impl Literals {
    fn wants(&self, cost: f32) -> bool {
        cost <= self.limit
    }

    /// Adds an atom and its negation, given the rows on which it is false and those on which it is true.
    fn add(&mut self, atom: Atom, costs: Costs, is_false: FixedBitSet, is_true: FixedBitSet) {
        self.add_one(
            atom.clone(),
            false,
            (costs.asserted, costs.negated + costs.as_condition + cost::NEGATIVE_CONDITION),
            is_false,
        );
        self.add_one(atom, true, (costs.negated, costs.asserted + costs.as_condition), is_true);
    }

    /// Adds an atom and its negation, given the rows on which it is defined and those on which it is true.
    fn add_within(&mut self, atom: Atom, costs: Costs, defined: &FixedBitSet, mut is_true: FixedBitSet) {
        is_true.intersect_with(defined);
        self.add(atom, costs, defined ^ &is_true, is_true);
    }

    fn add_one(&mut self, atom: Atom, negated: bool, costs: (f32, f32), fails: FixedBitSet) {
        self.add_test(Test { atom, negated, leeway: None }, costs, fails);
    }

    fn add_test(&mut self, test: Test, (claim, condition): (f32, f32), fails: FixedBitSet) {
        if self.wants(claim.min(condition)) && !fails.is_clear() && !fails.is_full() {
            self.found.push(Literal { test: Arc::new(test), fails, claim, condition, idles_feature: false });
        }
    }
}
