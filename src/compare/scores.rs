//! The four sets of Faunes et al. (2013), and their precision and recall.

use super::{Comparer, Relation};
use crate::rules::Rule;

/// How a set of rules matches the expected ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Scores {
    /// FOU: rules that mean the same as an expected one. Several that match the same one count once.
    pub found: usize,
    /// SUB: other rules that are strictly stronger or weaker than an expected one.
    pub subsumed: usize,
    /// INC: the rest.
    pub incorrect: usize,
    /// MIS: expected rules that no rule matches or subsumes.
    pub missing: usize,
}

/// Precision and recall. Each is 1 where there is nothing to count.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[allow(missing_docs)]
pub struct Rates {
    pub precision: f64,
    pub recall: f64,
}

impl Scores {
    /// Counts a table with a row for each rule, and in it a relation for each of the `expected` rules.
    pub(super) fn of(rows: &[impl AsRef<[Relation]>], expected: usize) -> Scores {
        let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
        let mut matched: Vec<_> =
            rows.iter().filter_map(|row| row.iter().position(|&is| is == Relation::Same)).collect();
        let incorrect = rows.iter().filter(|row| row.iter().all(|&is| is == Relation::Unrelated)).count();
        let subsumed = rows.len() - matched.len() - incorrect;
        // A rule that matches one expected rule does not also stand for the others that it happens to subsume.
        let stands_for = |row: &[Relation], column: usize| match row[column] {
            Relation::Same => true,
            Relation::Unrelated => false,
            Relation::Stronger | Relation::Weaker => !row.contains(&Relation::Same),
        };
        let missing = (0..expected).filter(|&column| !rows.iter().any(|row| stands_for(row, column))).count();
        matched.sort_unstable();
        matched.dedup();
        Scores { found: matched.len(), subsumed, incorrect, missing }
    }

    /// The rates when only matches count.
    pub fn strict(self) -> Rates {
        self.rates(self.found)
    }

    /// The rates when stronger and weaker rules count too.
    pub fn relaxed(self) -> Rates {
        self.rates(self.found + self.subsumed)
    }

    fn rates(self, good: usize) -> Rates {
        let share = |bad: usize| match self.found + self.subsumed + bad {
            0 => 1.0,
            all => good as f64 / all as f64,
        };
        Rates { precision: share(self.incorrect), recall: share(self.missing) }
    }
}

impl Comparer<'_> {
    /// How `rules` match the expected ones.
    pub fn scores(&self, rules: &[Rule]) -> Scores {
        Scores::of(&rules.iter().map(|rule| self.relations(rule)).collect::<Vec<_>>(), self.expected.len())
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    #[test]
    fn gives_the_papers_figures_for_feature_diagrams() {
        let scores = Scores { found: 7, subsumed: 1, incorrect: 1, missing: 3 };
        let rounded = |rates: Rates| format!("{:.2} {:.2}", rates.precision, rates.recall);
        assert_eq!((rounded(scores.strict()), rounded(scores.relaxed())), ("0.78 0.64".into(), "0.89 0.73".into()));
    }

    #[test]
    fn a_match_counts_once_and_stands_for_one_rule() {
        let rows =
            [[Same, Stronger, Unrelated], [Same, Stronger, Unrelated], [Unrelated, Unrelated, Weaker], [Unrelated; 3]];
        assert_eq!(Scores::of(&rows, 3), Scores { found: 1, subsumed: 1, incorrect: 1, missing: 1 });
    }
}
