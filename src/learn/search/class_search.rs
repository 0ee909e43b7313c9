//! The search in one class: its rows, the grammar on them, the clauses, and the most promising of those.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::bases::SCRAMBLED_MODELS;
use super::candidate::{Candidate, Record, Rejection};
use super::clauses::{self, Found};
use super::column::Table;
use super::evidence::Sample;
use super::flukes::Flukes;
use super::grammar::cost::CLAUSE_ALLOWANCE;
use super::grammar::{self, Literal, Setting};
use super::habit::needs_witness;
use super::quota::{ALWAYS_TRIED, Quota};
use super::term::{Clause, Test};
use crate::ecore::ClassId;
use crate::model::Model;

/// A clause is dropped if one that is cheaper by this much rejects the same examples, and all the rows that it does.
/// With one or two witnesses, weaker rivals are worth more room.
const DOMINATED: f32 = 2.0;
const DOMINATED_IN_DOUBT: f32 = 5.5;
/// The least promise of a clause that no invalid example breaks, where there are some and where there are none.
const LEAST_PROMISE: f32 = -3.0;
const LEAST_PROMISE_ALONE: f32 = -7.0;
/// The dearest clause that may have exceptions and no witness.
const DEAREST_WITH_EXCEPTIONS: f32 = 9.0;
/// The share of a family of invalid examples beyond which a clause describes their common source.
const FAMILY_SHARE: f32 = 0.45;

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

/// The candidates of `class`, and its flukes. `models` are the sample's, then scrambled ones.
pub fn search_class(sample: &Sample, models: &[&Model], setting: &Setting, class: ClassId) -> (Vec<Candidate>, Flukes) {
    let rows = Rows::new(models, class);
    let (valid, example_rows) = (&rows.sources[..rows.before(sample.valid)], rows.before(sample.models.len()));
    if example_rows == 0 {
        return Default::default();
    }
    let literals = grammar::literals(setting, &rows.table, class, valid.len(), example_rows);
    let tolerance = sample.tolerance.min(1 + sample.valid / 8);
    let found = clauses::enumerate(&literals, valid, tolerance, setting.test_limit + CLAUSE_ALLOWANCE);

    let assess = |clause| (clause, record(sample, &rows, clause, &clauses::failures(&literals, &clause.parts)));
    let least_promise = if sample.models.len() > sample.valid { LEAST_PROMISE } else { LEAST_PROMISE_ALONE };
    let has_hope = |(clause, record): &(&Found, Record)| {
        (record.is_witnessed() || clause.cost <= ALWAYS_TRIED || record.promise >= least_promise)
            && !describes_family(sample, record)
    };
    let mut assessed: Vec<(&Found, Record)> = found.iter().map(assess).filter(has_hope).collect();
    assessed.sort_by(|a, b| b.1.promise.total_cmp(&a.1.promise));

    let (mut quota, mut kept) = (Quota::default(), Vec::<(Candidate, FixedBitSet)>::new());
    for (clause, record) in assessed {
        if !quota.has_room(class, clause.cost, &record) {
            continue;
        }
        let fails = clauses::failures(&literals, &clause.parts);
        let candidate = candidate(setting, class, &literals, clause, record, valid.len());
        let is_dominated =
            kept.iter().any(|(other, others)| could_dominate(other, &candidate) && fails.is_subset(others));
        // On a class that no valid example has, anything holds; a habit's shape would only be noise there.
        let is_noise = candidate.instances == 0 && candidate.needs_witness;
        if !is_dominated
            && !is_noise
            && !wastes_tolerance(&candidate)
            && quota.admits(class, candidate.cost, &candidate.record)
        {
            kept.push((candidate, fails));
        }
    }
    (kept.into_iter().map(|(candidate, _)| candidate).collect(), Flukes::new(&literals, valid))
}

/// The tests of a clause, with its claim last.
pub fn tests(literals: &[Literal], parts: &[u32]) -> Vec<Arc<Test>> {
    parts.iter().rev().map(|&part| literals[part as usize].test.clone()).collect()
}

fn candidate(
    setting: &Setting,
    class: ClassId,
    literals: &[Literal],
    found: &Found,
    record: Record,
    instances: usize,
) -> Candidate {
    let (clause, cost) = (Clause { class, tests: tests(literals, &found.parts) }, found.cost);
    let failing = |parts: &[u32]| clauses::failures(literals, parts).count_ones(..instances);
    let (claim, conditions) = found.parts.split_at(1);
    let (applies, contrast) = (if conditions.is_empty() { instances } else { failing(conditions) }, failing(claim));
    let metamodel = setting.vocabulary.metamodel;
    let needs_witness = needs_witness(&clause, metamodel, &setting.vocabulary.names);
    Candidate {
        clause,
        cost,
        record,
        probes: Vec::new(),
        instances,
        applies,
        contrast,
        is_narrow: false,
        needs_witness,
        traits: Vec::new(),
    }
}

fn record(sample: &Sample, rows: &Rows, clause: &Found, fails: &FixedBitSet) -> Record {
    let (mut record, mut scrambled_rows) = (Record::default(), 0.0_f32);
    for (row, source) in fails.ones().map(|row| (row, rows.sources[row])) {
        match (source as usize, record.rejects.last_mut()) {
            (index, _) if index < sample.valid => record.exceptions.push(source),
            (index, _) if index >= sample.models.len() => {
                record.scrambles |= 1 << (index - sample.models.len());
                scrambled_rows += f32::from(index - sample.models.len() < SCRAMBLED_MODELS);
            }
            (_, Some(Rejection { example, culprits, .. })) if *example == source => *culprits += 1,
            _ => {
                let culprit = rows.table.objects[row];
                let class = rows.table.models[row].class_of(culprit);
                record.rejects.push(Rejection { example: source, culprits: 1, culprit, class });
            }
        }
    }
    record.exceptions.dedup();
    // People make about one near-copy for each rule, so to explain several promises little more than to explain one.
    let credit = |(index, rejection): (usize, &Rejection)| {
        let is_further_copy = index > 0 && sample.families[rejection.example as usize].has_copies();
        (if is_further_copy { 0.2 } else { 1.0 }) / rejection.culprits.min(3) as f32
    };
    let explained: f32 = record.rejects.iter().enumerate().map(credit).sum();
    let exceptions = 2.0 * record.exceptions.len() as f32 / sample.tolerance.max(2) as f32;
    record.promise =
        2.0 * explained.min(6.0) + 2.0 * (1.0 + scrambled_rows).log2() - 4.0 * (1.0 + exceptions).log2() - clause.cost;
    record
}

fn could_dominate(cheap: &Candidate, dear: &Candidate) -> bool {
    cheap.cost + (if matches!(dear.record.rejects.len(), 1 | 2) { DOMINATED_IN_DOUBT } else { DOMINATED }) <= dear.cost
        && cheap.record.exceptions == dear.record.exceptions
        && cheap.record.rejects == dear.record.rejects
}

/// Whether it is a likely habit with exceptions, which would use up the examples that may be misfiled.
fn wastes_tolerance(candidate: &Candidate) -> bool {
    let is_likely_habit = candidate.needs_witness || candidate.cost > DEAREST_WITH_EXCEPTIONS;
    is_likely_habit && !candidate.record.is_witnessed() && !candidate.record.exceptions.is_empty()
}

/// Whether the clause rejects much of a family of invalid near-copies that has no valid member. Each was cut from one
/// model for a reason of its own, so what they share is not why they are invalid.
fn describes_family(sample: &Sample, record: &Record) -> bool {
    let families = record.examples().map(|example| sample.families[example as usize]);
    let mut orphans: SmallVec<[_; 16]> = families.filter(|family| family.hides_source()).collect();
    orphans.sort_unstable_by_key(|family| family.id);
    orphans.chunk_by(|a, b| a.id == b.id).any(|members| members.len() as f32 > FAMILY_SHARE * members[0].size as f32)
}
