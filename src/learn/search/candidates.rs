//! From the grammar's clauses to a shortlist of candidates, which alone meet the probes.

use std::sync::atomic::{AtomicBool, Ordering};

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Sample;
use super::clauses::{self, Found};
use super::column::Table;
use super::grammar::{self, Literal, Names, Setting};
use super::knob::knobs;
use super::term::Clause;
use super::vocabulary::Vocabulary;
use crate::ecore::ClassId;
use crate::model::Model;

knobs! {
    /// How many of the most promising clauses are kept, beside some for each class and each invalid example.
    SHORTLIST = 250.0;
    FOR_EACH_CLASS = 6.0;
    FOR_EACH_EXAMPLE = 16.0;
    /// A clause is dropped if one that is cheaper by this much rejects all that it does.
    DOMINATED = 2.0;
    /// The share of a family of invalid examples beyond which a clause describes their common source.
    FAMILY_SHARE = 0.6;
}

/// The most cells that the terms of one class may hold: 320 MB.
const TABLE_LIMIT: usize = 40_000_000;
const MOST_CANDIDATES: usize = 4000;

/// A rule that may be chosen.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub clause: Clause,
    pub cost: f32,
    /// The invalid examples that it rejects, by their index in the sample, each with the number of culprits.
    pub rejects: Vec<(u32, u32)>,
    /// The valid examples that it rejects.
    pub exceptions: Vec<u32>,
    /// The scrambled models that it rejects, a bit for each.
    pub scrambles: u64,
    /// The valid objects of its class.
    pub instances: usize,
    /// The probes that it rejects, ascending.
    pub probes: Vec<u32>,
    /// A first guess of its worth, from the scrambled models.
    promise: f32,
}

/// The shortlist, cheapest first, and the classes whose search was cut short.
pub fn shortlist(
    sample: &Sample,
    vocabulary: &Vocabulary,
    scrambled: &[Model],
    has_time: &(dyn Fn() -> bool + Sync),
) -> (Vec<Candidate>, Vec<ClassId>) {
    let metamodel = vocabulary.metamodel;
    let names = Names::new(metamodel, metamodel.features().filter(|&feature| vocabulary.varies(feature)));
    let models: Vec<&Model> = sample.models.iter().copied().chain(scrambled).collect();
    let column_limit =
        100_000.max(20 * models.iter().map(|model| model.object_count()).sum::<usize>()).min(TABLE_LIMIT / 4);
    let mut contexts = vocabulary.contexts();
    contexts.sort_by_key(|&class| std::cmp::Reverse(vocabulary.population(class) * vocabulary.features(class).count()));
    let search = |&class: &ClassId| {
        let setting = Setting {
            vocabulary,
            names: &names,
            column_limit,
            table_limit: TABLE_LIMIT,
            cut_short: AtomicBool::new(!has_time()),
        };
        let found = if has_time() { of_class(sample, &models, &setting, class) } else { Vec::new() };
        (class, found, setting.cut_short.load(Ordering::Relaxed))
    };
    // Taken in turn, the largest classes start first.
    let mut results: Vec<_> = contexts.iter().par_bridge().map(search).collect();
    results.sort_by_key(|result| result.0);
    let cut_short = results.iter().filter(|result| result.2).map(|result| result.0).collect();
    let mut all: Vec<Candidate> = results.into_iter().flat_map(|result| result.1).collect();
    all.sort_by(|a, b| b.promise.total_cmp(&a.promise));
    let mut quota = Quota::new(sample);
    all.retain(|candidate| quota.admits(candidate.clause.class, &candidate.rejects));
    all.truncate(MOST_CANDIDATES);
    all.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    (all, cut_short)
}

/// Room on the shortlist, given out to the most promising first.
struct Quota {
    taken: usize,
    by_class: FxHashMap<ClassId, usize>,
    by_example: Vec<usize>,
}

impl Quota {
    fn new(sample: &Sample) -> Quota {
        Quota { taken: 0, by_class: FxHashMap::default(), by_example: vec![0; sample.models.len()] }
    }

    fn has_room(&self, class: ClassId, rejects: &[(u32, u32)]) -> bool {
        self.taken < SHORTLIST.get() as usize
            || self.by_class.get(&class).is_none_or(|&taken| taken < FOR_EACH_CLASS.get() as usize)
            || rejects.iter().any(|&(example, _)| self.by_example[example as usize] < FOR_EACH_EXAMPLE.get() as usize)
    }

    fn admits(&mut self, class: ClassId, rejects: &[(u32, u32)]) -> bool {
        let has_room = self.has_room(class, rejects);
        if has_room {
            self.taken += 1;
            *self.by_class.entry(class).or_default() += 1;
            rejects.iter().for_each(|&(example, _)| self.by_example[example as usize] += 1);
        }
        has_room
    }
}

/// The instances of a class in all models, model by model.
pub struct Rows<'a> {
    pub table: Table<'a>,
    /// The index of each row's model.
    pub sources: Vec<u32>,
}

impl<'a> Rows<'a> {
    pub fn new(models: &[&'a Model], class: ClassId) -> Rows<'a> {
        let rows = crate::learn::verdicts::rows(models, class);
        let (models, objects) = rows.iter().map(|row| (models[row.model as usize], row.object)).unzip();
        Rows { table: Table { models, objects }, sources: rows.iter().map(|row| row.model).collect() }
    }

    /// How many rows come from the models before this one.
    pub fn before(&self, model: usize) -> usize {
        self.sources.partition_point(|&source| (source as usize) < model)
    }
}

fn of_class(sample: &Sample, models: &[&Model], setting: &Setting, class: ClassId) -> Vec<Candidate> {
    let rows = Rows::new(models, class);
    let (valid_rows, example_rows) = (rows.before(sample.valid), rows.before(sample.models.len()));
    if example_rows == 0 {
        return Vec::new();
    }
    let literals = grammar::literals(setting, &rows.table, class, valid_rows, example_rows);
    let found = clauses::enumerate(&literals, &rows.sources[..valid_rows], sample.tolerance.min(1 + sample.valid / 8));
    let mut assessed: Vec<(Candidate, &Found)> = Vec::new();
    for clause in &found {
        let candidate = assess(sample, &rows, class, clause, &clauses::failures(&literals, &clause.parts));
        assessed.extend((!describes_family(sample, &candidate)).then_some((candidate, clause)));
    }
    assessed.sort_by(|a, b| b.0.promise.total_cmp(&a.0.promise));
    let (mut quota, mut kept) = (Quota::new(sample), Vec::<(Candidate, FixedBitSet)>::new());
    for (mut candidate, clause) in assessed {
        if !quota.has_room(class, &candidate.rejects) {
            continue;
        }
        let fails = clauses::failures(&literals, &clause.parts);
        let dominates = |(other, others): &(Candidate, FixedBitSet)| {
            other.cost + DOMINATED.get() <= candidate.cost
                && other.exceptions == candidate.exceptions
                && other.rejects == candidate.rejects
                && fails.is_subset(others)
        };
        if !kept.iter().any(dominates) && quota.admits(class, &candidate.rejects) {
            candidate.clause.tests = tests(&literals, &clause.parts);
            kept.push((candidate, fails));
        }
    }
    kept.into_iter().map(|(candidate, _)| candidate).collect()
}

/// The tests of a clause, with its claim last.
pub fn tests(literals: &[Literal], parts: &[u32]) -> Vec<std::sync::Arc<super::term::Test>> {
    parts.iter().rev().map(|&part| literals[part as usize].test.clone()).collect()
}

fn assess(sample: &Sample, rows: &Rows, class: ClassId, found: &Found, fails: &FixedBitSet) -> Candidate {
    let (mut rejects, mut exceptions, mut scrambles, mut scrambled_rows) = (Vec::<(u32, u32)>::new(), Vec::new(), 0, 0);
    for source in fails.ones().map(|row| rows.sources[row]) {
        match (source as usize, rejects.last_mut()) {
            (index, _) if index < sample.valid => exceptions.push(source),
            (index, _) if index >= sample.models.len() => {
                scrambles |= 1 << (index - sample.models.len());
                scrambled_rows += 1;
            }
            (_, Some((example, culprits))) if *example == source => *culprits += 1,
            _ => rejects.push((source, 1)),
        }
    }
    exceptions.dedup();
    let explained: f32 = rejects.iter().map(|&(_, culprits)| 1.0 / culprits.min(3) as f32).sum();
    let promise = 2.0 * explained.min(6.0) + 2.0 * (1.0 + scrambled_rows as f32).log2()
        - found.cost
        - 4.0 * (1.0 + exceptions.len() as f32).log2();
    let (clause, instances) = (Clause { class, tests: Vec::new() }, rows.before(sample.valid));
    Candidate { clause, cost: found.cost, rejects, exceptions, scrambles, instances, probes: Vec::new(), promise }
}

/// Whether the clause rejects most of a family of invalid near-copies that has no valid member. Each was cut from one
/// model for a reason of its own, so what they share is not why they are invalid.
fn describes_family(sample: &Sample, candidate: &Candidate) -> bool {
    let families = candidate.rejects.iter().map(|&(example, _)| sample.families[example as usize]);
    let mut orphans: smallvec::SmallVec<[_; 16]> =
        families.filter(|family| !family.has_valid && family.size >= 4).collect();
    orphans.sort_unstable_by_key(|family| family.id);
    orphans
        .chunk_by(|a, b| a.id == b.id)
        .any(|members| members.len() as f32 > FAMILY_SHARE.get() * members[0].size as f32)
}
