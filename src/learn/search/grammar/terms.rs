//! Terms: paths from the subject, cheapest first, and the numbers that can be made of them.

use std::sync::Arc;

use super::cost::*;
use super::{Grammar, Known, Sort, Steps};
use crate::ecore::{ClassId, Classifier, FeatureId, Primitive};
use crate::learn::search::column::{Cell, Column, as_decimal, text};
use crate::learn::search::term::Term;
use crate::learn::search::vocabulary::is_sure_step;
use crate::ocl::BinaryOp;

const MOST_STEPS: usize = 3;
const MOST_PATHS: usize = 300;

/// A path that has been priced but not yet evaluated.
struct Pending {
    term: Term,
    /// The index of the term that it extends.
    source: usize,
    sort: Sort,
    cost: f32,
    steps: Steps,
}

impl Grammar<'_> {
    pub(super) fn grow_paths(&mut self) {
        let (term, column) = (Arc::new(Term::Subject), self.table.subject());
        self.admit(Known { term, column, sort: Sort::Object(self.class), cost: 0.0, steps: Steps::new() });
        let mut pending = self.extensions(0);
        if !self.is_nested {
            let classes = self.vocabulary().extents(self.class);
            let cost = EXTENT + choice(classes.len());
            let extent = |class| Pending {
                term: Term::Extent(class),
                source: 0,
                sort: Sort::Object(class),
                cost,
                steps: Steps::new(),
            };
            pending.extend(classes.into_iter().map(extent));
        }
        while let Some(cheapest) = (0..pending.len()).min_by(|&a, &b| pending[a].cost.total_cmp(&pending[b].cost)) {
            let next = pending.remove(cheapest);
            if self.terms.len() >= MOST_PATHS || !self.affords(next.cost) {
                break;
            }
            if self.evaluate(next) {
                pending.extend(self.extensions(self.terms.len() - 1).into_iter().filter(|next| next.cost < self.limit));
            }
        }
    }

    /// Adds each attribute of the elements of the collection at `source`.
    pub(super) fn grow_attributes(&mut self, source: usize) {
        for next in self.extensions(source) {
            if !matches!(next.sort, Sort::Object(_)) && self.affords(next.cost + RELATION) {
                self.evaluate(next);
            }
        }
    }

    fn evaluate(&mut self, Pending { term, source, sort, cost, steps }: Pending) -> bool {
        let (table, source, limit) = (self.table, &self.terms[source].column, self.setting.column_limit);
        let column = match &term {
            Term::Step(_, feature) => table.step(source, *feature, limit),
            Term::Cast(_, class) => Some(table.cast(source, *class)),
            Term::Extent(class) => table.extent(*class, limit),
            Term::First(_) => Some(source.pick(|_, cells| cells.first().copied())),
            Term::Last(_) => Some(source.pick(|_, cells| cells.last().copied())),
            Term::Closure(path) => {
                table.closure(&path.features().collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>(), limit)
            }
            _ => unreachable!("only paths are pending"),
        };
        column.is_some_and(|column| self.admit(Known { term: Arc::new(term), column, sort, cost, steps }))
    }

    /// The paths that are one step longer than the one at `index`.
    fn extensions(&self, index: usize) -> Vec<Pending> {
        let (known, metamodel) = (&self.terms[index], self.vocabulary().metamodel);
        let Sort::Object(class) = known.sort else { return Vec::new() };
        let source = || known.term.clone();
        let extension = |term, class, cost| Pending {
            term,
            source: index,
            sort: Sort::Object(class),
            cost: known.cost + cost,
            steps: known.steps.clone(),
        };
        let mut found = Vec::new();
        if known.term.features().count() < if self.is_nested { MOST_STEPS - 1 } else { MOST_STEPS } {
            found.extend(self.steps(index, class));
        }
        if self.is_nested || !matches!(*known.term, Term::Step(..)) {
            return found;
        }
        let subclasses = self.vocabulary().subclasses(class);
        let cast = CAST + choice(subclasses.len());
        found.extend(subclasses.into_iter().map(|subclass| extension(Term::Cast(source(), subclass), subclass, cast)));
        if known
            .term
            .own_feature()
            .is_some_and(|feature| metamodel[feature].is_many() && metamodel[feature].multiplicity.ordered)
        {
            found.push(extension(Term::First(source()), class, END));
            found.push(extension(Term::Last(source()), class, END + LAST));
        }
        if self.can_repeat(known, class) {
            found.push(extension(Term::Closure(source()), class, CLOSURE));
        }
        found
    }

    fn steps(&self, index: usize, class: ClassId) -> impl Iterator<Item = Pending> {
        let (known, metamodel) = (&self.terms[index], self.vocabulary().metamodel);
        // After a cast, the features that needed no cast are left to filters.
        let inherited_from = match (&*known.term, known.last()) {
            (Term::Cast(..), Some(before)) if !known.column.is_many() => metamodel[before].ty.class(),
            _ => None,
        };
        let is_new =
            move |&feature: &FeatureId| inherited_from.is_none_or(|class| !metamodel.has_feature(class, feature));
        let features = self.vocabulary().features(class).filter(is_new);
        let (all, references) =
            (features.clone().count(), features.clone().filter(|&f| metamodel[f].is_reference()).count());
        features.filter_map(move |feature| {
            let declared = &metamodel[feature];
            let returns = known.last().or(self.reached_by).is_some_and(|last| declared.opposite == Some(last));
            let is_inherited = index == 0
                && !self.is_nested
                && self.vocabulary().population(declared.owner) > self.vocabulary().population(class);
            // Of the first or last element, people ask only what it is.
            if declared.is_reference() && matches!(*known.term, Term::First(_) | Term::Last(_)) {
                return None;
            }
            if returns && !declared.is_many() && !matches!(*known.term, Term::Closure(_)) {
                return None;
            }
            // Many attributes should not make every reference dearer.
            let chosen =
                choice(all).min(2.0 + choice(if declared.is_reference() { references } else { all - references }));
            let surcharges = [
                (known.last().is_some(), FURTHER_STEP),
                (known.column.is_many() && declared.is_reference(), FAN_OUT),
                (known.column.is_many() && declared.is_many(), LIST_OF_LISTS),
                (known.steps.len() >= 2, THIRD_STEP),
                (returns, RETURN),
                (is_sure_step(metamodel, feature), -SURE_STEP),
                (is_inherited && !declared.is_reference(), INHERITED_ATTRIBUTE),
            ];
            let (cost, mut steps) = (chosen.max(LEAST_STEP) + total(surcharges), known.steps.clone());
            steps.push((feature, cost));
            let (term, sort) = (Term::Step(known.term.clone(), feature), self.sort_of(feature));
            Some(Pending { term, source: index, sort, cost: known.cost + cost, steps })
        })
    }

    /// Whether a path of one or two plain steps leads to objects on which it can be followed again, without a guard.
    fn can_repeat(&self, known: &Known, class: ClassId) -> bool {
        let (vocabulary, metamodel) = (self.vocabulary(), self.vocabulary().metamodel);
        let Term::Step(before, last) = &*known.term else { return false };
        let first = before.own_feature();
        let is_safe = match first {
            None => **before == Term::Subject,
            Some(first) => {
                let would_hold_null = metamodel[first].is_many() && vocabulary.is_nullable(*last);
                !vocabulary.is_nullable(first) && !would_hold_null && metamodel[*last].opposite != Some(first)
            }
        };
        let is_tree = first.is_none() && (metamodel[*last].containment || metamodel.is_container(*last));
        is_safe
            && metamodel.has_feature(class, first.unwrap_or(*last))
            && metamodel.conforms(self.class, class)
            && !(is_tree && self.is_nested)
    }

    fn sort_of(&self, feature: FeatureId) -> Sort {
        let metamodel = self.vocabulary().metamodel;
        match metamodel[feature].ty {
            Classifier::Class(class) => Sort::Object(class),
            Classifier::Data(data_type) => match metamodel[data_type].primitive {
                Primitive::Boolean => Sort::Flag,
                Primitive::Enum => Sort::Choice(data_type),
                Primitive::String => Sort::Text,
                Primitive::Date => Sort::Date,
                Primitive::Float | Primitive::Double | Primitive::BigDecimal => Sort::Number { whole: false },
                _ => Sort::Number { whole: true },
            },
        }
    }

    /// Adds sizes, sums and lengths, and then arithmetic on the subject's own numbers.
    pub(super) fn grow_measures(&mut self) {
        let mut order: Vec<usize> = (0..self.terms.len()).collect();
        order.sort_by(|&a, &b| self.terms[a].cost.total_cmp(&self.terms[b].cost));
        for index in order {
            for measure in self.measures(&self.terms[index]) {
                self.admit(measure);
            }
        }
        if !self.is_nested {
            for result in self.arithmetic() {
                self.admit(result);
            }
        }
    }

    /// What counting costs more in this class.
    pub(super) fn model_size(&self) -> f32 {
        total([(!self.is_nested && self.vocabulary().is_root(self.class), MODEL_SIZE)])
    }

    fn measures(&self, known: &Known) -> Vec<Known> {
        let (column, whole) = (&known.column, Sort::Number { whole: true });
        let mut found = Vec::new();
        let mut add = |term: fn(Arc<Term>) -> Term, sort, cost: f32, measure: &dyn Fn() -> Column| {
            if self.affords(known.cost + cost + BOUND) {
                found.push(Known {
                    term: Arc::new(term(known.term.clone())),
                    column: measure(),
                    sort,
                    cost: known.cost + cost,
                    steps: known.steps.clone(),
                });
            }
        };
        let is_own = known.term.own_feature().is_some();
        if column.is_many() {
            if is_own || matches!(known.sort, Sort::Object(_)) {
                add(Term::Count, whole, COUNT + self.model_size(), &|| {
                    column.measure(|row| column.range(row).len() as Cell)
                });
            }
            if !is_own && !self.is_nested && matches!(*known.term, Term::Step(..)) {
                add(Term::CountDistinct, whole, COUNT_DISTINCT, &|| {
                    column.measure(|row| distinct(column.row(row)) as Cell)
                });
            }
            if let Sort::Number { .. } = known.sort {
                add(Term::Sum, known.sort, SUM + self.model_size(), &|| {
                    column.measure(|row| as_decimal(column.row(row).iter().sum::<Cell>() + 0.0))
                });
            }
        } else if known.sort == Sort::Text && is_own && !self.is_nested {
            let length = |row: usize, cells: &[Cell]| {
                Some(text(self.table.models[row], *cells.first()?).encode_utf16().count() as Cell)
            };
            add(Term::Length, whole, LENGTH, &|| column.pick(length));
        }
        found
    }

    fn arithmetic(&self) -> Vec<Known> {
        let own = || self.terms.iter().filter(|known| known.term.own_feature().is_some());
        let is_number = |known: &&Known| matches!(known.sort, Sort::Number { .. }) && !known.column.is_many();
        let can_be_counted = |known: &&Known| {
            let is_optional = known.last().is_some_and(|feature| self.vocabulary().is_nullable(feature));
            matches!(known.sort, Sort::Object(_)) && (known.column.is_many() || is_optional)
        };
        let count = |known: &Known| Known {
            term: Arc::new(Term::Count(known.term.clone())),
            column: known.column.measure(|row| known.column.range(row).len() as Cell),
            sort: Sort::Number { whole: true },
            cost: known.cost,
            steps: known.steps.clone(),
        };
        let is_used_when_valid = |count: &Known| count.column.cells[..self.valid_rows].iter().any(|&cell| cell > 0.0);
        let counts: Vec<Known> = own().filter(can_be_counted).map(count).filter(is_used_when_valid).collect();
        let (counts, numbers): (Vec<&Known>, Vec<&Known>) =
            (counts.iter().collect(), own().filter(is_number).collect());
        let mut found = Vec::new();
        for (operands, op, cost) in [
            (&counts, BinaryOp::Add, ADD),
            (&numbers, BinaryOp::Add, ADD),
            (&numbers, BinaryOp::Subtract, SUBTRACT),
            (&numbers, BinaryOp::Multiply, MULTIPLY),
        ] {
            for (position, &later) in operands.iter().enumerate() {
                found.extend(
                    operands[..position].iter().filter_map(|&earlier| self.calculate(earlier, op, later, cost)),
                );
            }
        }
        found.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        found
    }

    fn calculate(&self, earlier: &Known, op: BinaryOp, later: &Known, cost: f32) -> Option<Known> {
        let cost = cost + earlier.cost + later.cost - self.refund(earlier, later);
        // Of two features, the one declared later is usually the greater: `end - start`.
        let (a, b) = if op == BinaryOp::Subtract { (later, earlier) } else { (earlier, later) };
        self.affords(cost + BOUND).then(|| Known {
            term: Arc::new(Term::Arithmetic(a.term.clone(), op, b.term.clone())),
            column: a.column.combine(&b.column, |a, b| match op {
                BinaryOp::Add => a + b,
                BinaryOp::Subtract => a - b,
                _ => a * b + 0.0,
            }),
            sort: Sort::Number { whole: a.sort == Sort::Number { whole: true } && a.sort == b.sort },
            cost,
            steps: Steps::new(),
        })
    }
}

/// How many different values there are.
pub(super) fn distinct(cells: &[Cell]) -> usize {
    if cells.len() <= 16 {
        return (0..cells.len()).filter(|&i| !cells[..i].contains(&cells[i])).count();
    }
    let mut sorted = cells.to_vec();
    sorted.sort_unstable_by(Cell::total_cmp);
    sorted.dedup();
    sorted.len()
}
