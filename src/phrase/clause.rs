//! A subject and what is said of it.

use super::words::{list, plural};

/// Whether a clause demands something, or only describes it, as a condition does.
#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Must,
    Fact,
}

#[derive(Clone)]
pub struct Predicate {
    /// In the infinitive, with any preposition: "be", "start with".
    pub verb: &'static str,
    pub negated: bool,
    pub rest: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quantifier {
    /// The subject is one thing, or one collection.
    Absent,
    Each,
    /// The subject starts with "no".
    No,
}

#[derive(Clone)]
pub struct Clause {
    pub subject: String,
    pub plural: bool,
    pub quantifier: Quantifier,
    pub predicates: Vec<Predicate>,
    /// What joins the predicates.
    pub conjunction: &'static str,
    /// Whether it ends in a relative clause, to which a reader would attach a further predicate.
    pub is_open: bool,
}

impl Predicate {
    pub fn new(verb: &'static str, holds: bool, rest: impl Into<String>) -> Predicate {
        Predicate { verb, negated: !holds, rest: rest.into() }
    }

    fn finite_verb(&self, is_plural: bool) -> String {
        let (verb, particle) = self.verb.split_at(self.verb.find(' ').unwrap_or(self.verb.len()));
        let verb = match (verb, is_plural, self.negated) {
            ("be", ..) => format!("{}{}", if is_plural { "are" } else { "is" }, if self.negated { " not" } else { "" }),
            (_, true, true) => format!("do not {verb}"),
            (_, false, true) => format!("does not {verb}"),
            (_, true, false) => verb.to_owned(),
            ("have", false, false) => "has".to_owned(),
            (_, false, false) => plural(verb),
        };
        verb + particle
    }
}

impl Clause {
    pub fn new(subject: impl Into<String>, plural: bool, predicate: Predicate) -> Clause {
        let (subject, quantifier) = (subject.into(), Quantifier::Absent);
        Clause { subject, plural, quantifier, predicates: vec![predicate], conjunction: "and", is_open: false }
    }

    /// One clause for several with the same subject, unless that would change or blur the meaning.
    pub fn merge(clauses: &[Clause], conjunction: &'static str) -> Option<Clause> {
        let (last, others) = clauses.split_last()?;
        let fits = |clause: &Clause| {
            (&clause.subject, clause.plural, clause.quantifier) == (&last.subject, last.plural, Quantifier::Absent)
                && clause.predicates.len() == 1
        };
        (clauses.iter().all(fits) && !others.iter().any(|clause| clause.is_open)).then(|| {
            let predicates = clauses.iter().map(|clause| clause.predicates[0].clone()).collect();
            Clause { predicates, conjunction, ..last.clone() }
        })
    }

    pub fn text(&self, mood: Mood) -> String {
        format!("{} {}", self.subject, self.predicate_text(mood))
    }

    fn predicate_text(&self, mood: Mood) -> String {
        let modal = if self.quantifier == Quantifier::No { "may" } else { "must" };
        // A negation or a list would otherwise seem to reach into the next predicate.
        let is_involved =
            |it: &Predicate| it.negated || [" or ", " nor ", " and "].iter().any(|word| it.rest.contains(word));
        let is_spelt_out = self.predicates.iter().any(is_involved);
        let shares_verb = !is_spelt_out && self.predicates.iter().all(|other| other.verb == self.predicates[0].verb);
        let parts = self.predicates.iter().enumerate().map(|(index, predicate)| {
            let verb = match mood {
                _ if index > 0 && shares_verb => String::new(),
                Mood::Fact => predicate.finite_verb(self.plural),
                Mood::Must if index > 0 && !is_spelt_out => predicate.verb.to_owned(),
                Mood::Must => format!("{modal}{} {}", if predicate.negated { " not" } else { "" }, predicate.verb),
            };
            format!("{verb} {}", predicate.rest).trim().to_owned()
        });
        list(&parts.collect::<Vec<_>>(), self.conjunction)
    }
}
