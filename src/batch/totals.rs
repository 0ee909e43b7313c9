//! The closing counts of a batch.

use std::collections::{BTreeMap, BTreeSet};

use super::{Record, Status};

/// Sums over records.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// All metamodels.
    pub metamodels: usize,
    /// Those that load.
    pub loaded: usize,
    /// Those that break a constraint of EMF's validator.
    pub ill_formed: usize,
    /// Those whose time ran out.
    pub timed_out: usize,
    /// Those with something that could not be used.
    pub with_errors: usize,
    /// Classes.
    pub classes: usize,
    /// Invariants that can run.
    pub rules: usize,
    /// Invariants that cannot.
    pub broken_rules: usize,
    /// Embedded invariants that Eclipse would skip.
    pub skipped_rules: usize,
    /// Models, in the order of [`Verdict::ALL`](super::Verdict::ALL).
    pub models: [usize; 4],
    /// Learned rules.
    pub learned: usize,
    constraints: BTreeMap<String, usize>,
}

impl Totals {
    /// Counts one more metamodel.
    pub fn add(&mut self, record: &Record) {
        self.metamodels += 1;
        self.loaded += usize::from(record.status == Status::Ok);
        self.ill_formed += usize::from(!record.constraints.is_empty());
        self.timed_out += usize::from(record.timed_out);
        self.with_errors += usize::from(record.has_errors());
        self.classes += record.classes;
        self.rules += record.rules;
        self.broken_rules += record.broken_rules;
        self.skipped_rules += record.skipped_rules.len();
        self.learned += record.learned_rules().len();
        record.models.iter().for_each(|model| self.models[model.verdict as usize] += 1);
        for constraint in record.constraints.iter().map(|breach| &breach.constraint).collect::<BTreeSet<_>>() {
            *self.constraints.entry(constraint.clone()).or_default() += 1;
        }
    }

    /// Each constraint with the number of metamodels that break it, the most broken first.
    pub fn constraints(&self) -> Vec<(&str, usize)> {
        let mut counts: Vec<_> = self.constraints.iter().map(|(name, &count)| (name.as_str(), count)).collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        counts
    }
}
