//! The candidates of all classes that are worth probing.

use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::candidate::Candidate;
use super::class_search::search_class;
use super::evidence::Sample;
use super::flukes::Flukes;
use super::grammar::Setting;
use super::quota::Quota;
use super::term::Clause;
use super::vocabulary::Vocabulary;
use crate::ecore::{ClassId, Metamodel};
use crate::model::Model;

/// The most cells that the terms of one class may hold: 320 MB.
const TABLE_LIMIT: usize = 40_000_000;
/// The most cells in one column, for each object of the examples, and the least that this limit is.
const CELLS_AN_OBJECT: usize = 20;
const LEAST_COLUMN_LIMIT: usize = 100_000;
const MOST_CANDIDATES: usize = 4000;

#[derive(Default)]
pub struct Shortlist {
    /// Cheapest first.
    pub candidates: Vec<Candidate>,
    pub flukes: Flukes,
    /// The classes whose search met a limit.
    pub cut_short: Vec<ClassId>,
}

/// Searches every class for rules whose tests cost at most `test_limit`, until `deadline` has passed.
pub fn shortlist(
    sample: &Sample,
    vocabulary: &Vocabulary,
    scrambled: &[Model],
    test_limit: f32,
    deadline: Option<Instant>,
) -> Shortlist {
    let metamodel = vocabulary.metamodel;

    let models: Vec<&Model> = sample.models.iter().copied().chain(scrambled).collect();
    let objects: usize = models.iter().map(|model| model.object_count()).sum();
    let column_limit = (CELLS_AN_OBJECT * objects).clamp(LEAST_COLUMN_LIMIT, TABLE_LIMIT / 4);
    let search = |class: ClassId| {
        let is_late = deadline.is_some_and(|deadline| Instant::now() > deadline);
        let setting = Setting {
            vocabulary,
            is_deliberate: sample.is_deliberate(),
            test_limit,
            column_limit,
            table_limit: TABLE_LIMIT,
            cut_short: is_late.into(),
        };
        let found = if is_late { Default::default() } else { search_class(sample, &models, &setting, class) };
        (class, found, setting.cut_short.into_inner())
    };
    // They are taken in turn, so the largest start first.
    let mut contexts = vocabulary.contexts();
    contexts.sort_by_key(|&class| std::cmp::Reverse(vocabulary.population(class) * vocabulary.features(class).count()));
    let mut results: Vec<_> = contexts.into_iter().par_bridge().map(search).collect();
    results.sort_by_key(|result| result.0);

    let mut all = Shortlist::default();
    for (class, (candidates, flukes), is_cut_short) in results {
        all.candidates.extend(candidates);
        all.flukes.weight += flukes.weight;
        all.flukes.rare_values += flukes.rare_values;
        all.cut_short.extend(is_cut_short.then_some(class));
    }
    mark_narrow(&mut all.candidates, metamodel);
    all.candidates.sort_by(|a, b| b.record.promise.total_cmp(&a.record.promise));
    let mut quota = Quota::default();
    all.candidates.retain(|candidate| quota.admits(candidate.clause.class, candidate.cost, &candidate.record));
    all.candidates.truncate(MOST_CANDIDATES);
    all.candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    all
}

/// Marks the candidates that a wider one repeats. Size bounds are exempt: subclasses often exist to narrow those.
fn mark_narrow(candidates: &mut [Candidate], metamodel: &Metamodel) {
    let mut alike = FxHashMap::<Vec<_>, Vec<usize>>::default();
    for index in (0..candidates.len()).filter(|&index| candidates[index].clause.bounded_list().is_none()) {
        alike.entry(candidates[index].clause.features()).or_default().push(index);
    }
    for group in alike.values() {
        for &index in group {
            let clause = &candidates[index].clause;
            let is_wider = |other: &Clause| {
                other.class != clause.class
                    && metamodel.conforms(clause.class, other.class)
                    && other.tests == clause.tests
            };
            candidates[index].is_narrow = group.iter().any(|&other| is_wider(&candidates[other].clause));
        }
    }
}
