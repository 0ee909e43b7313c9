//! What is wrong with an object: in brief, and in words.

use std::hash::{Hash, Hasher};

use super::name::printable;
use crate::diagnostic::{Place, Severity};
use crate::ecore::FeatureId;
use crate::model::ObjectId;
use crate::ocl::{Environment, Truth};
use crate::rules::Rule;

/// An object, and what is wrong with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The object.
    pub object: ObjectId,
    /// What is wrong.
    pub cause: Cause,
}

/// What is wrong with an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An invariant is not `true` of it.
    Invariant {
        /// The rule's position among those of the checker.
        rule: usize,
        /// What it gave.
        result: Truth,
    },
    /// A feature has too few or too many values.
    Multiplicity {
        /// The feature.
        feature: FeatureId,
        /// How many it has.
        count: usize,
    },
    /// An earlier object of the file has the same id.
    DuplicateId {
        /// The id.
        id: Box<str>,
        /// The earlier object.
        first: ObjectId,
    },
    /// Two targets of a reference agree in the attributes that are its keys, or two entries of a map in their `key`.
    DuplicateKey {
        /// The reference.
        reference: FeatureId,
        /// The two targets.
        targets: [ObjectId; 2],
    },
}

/// Where a requirement comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A rule in OCL.
    Invariant,
    /// The structure of the metamodel.
    Structure,
}

/// What a report calls a requirement.
#[derive(Clone, Debug, Eq)]
pub struct Title {
    /// Where it comes from.
    pub kind: Kind,
    /// The name with the class, as in `Zone::HasValve`.
    pub id: String,
    /// The bare name, if it has one.
    pub name: Option<String>,
    /// The class that it is stated on, if it is an invariant.
    pub context: Option<String>,
    /// What it demands, on one line: in OCL if it is an invariant.
    pub text: String,
    /// Where it is written.
    pub place: Option<Place>,
}

impl PartialEq for Title {
    fn eq(&self, other: &Title) -> bool {
        std::ptr::eq(self, other) || (&self.id, &self.text, &self.place) == (&other.id, &other.text, &other.place)
    }
}

impl Hash for Title {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Title {
    pub(super) fn of_structure(name: &str, text: &str) -> Title {
        let (id, text) = (name.to_owned(), text.to_owned());
        Title { kind: Kind::Structure, name: Some(id.clone()), id, context: None, text, place: None }
    }

    pub(super) fn of_rule(environment: &Environment, rule: &Rule) -> Title {
        let context = environment.metamodel()[rule.context].name.clone();
        // Its author knows it as it is written, but a comment would swallow the rest of the line.
        let written = rule.text.clone().filter(|text| !text.contains("--") && !text.contains("Tuple"));
        let text = written.unwrap_or_else(|| environment.print(rule.context, &rule.body));
        Title {
            kind: Kind::Invariant,
            id: rule.title(environment.metamodel()),
            name: rule.name.clone(),
            context: Some(context),
            text: printable(&text.trim().lines().map(str::trim).collect::<Vec<_>>().join(" ").replace('\t', " "))
                .into_owned(),
            place: rule.place.clone(),
        }
    }
}

/// A fault, in words.
#[derive(Clone, Debug)]
pub struct Violation<'a> {
    /// The object, and what is wrong with it.
    pub fault: &'a Fault,
    /// The requirement that it fails.
    pub title: &'a Title,
    /// Where the object starts.
    pub place: Place,
    /// What the rule's author chose, and otherwise an error.
    pub severity: Severity,
    /// Names the object and the requirement: `Zone 'North' breaks HasValve`.
    pub headline: String,
    /// What the rule's author has to say of this object.
    pub message: Option<String>,
    /// The values that decided it.
    pub facts: Vec<Fact<'a>>,
}

impl Violation<'_> {
    /// The headline, the author's message and the facts, on one line.
    pub fn sentence(&self) -> String {
        let mut text = self.headline.clone();
        text.extend(self.message.iter().flat_map(|message| [": ", message]));
        for (position, Fact { expression, value }) in self.facts.iter().enumerate() {
            text.extend([
                if position == 0 && self.message.is_none() { ": " } else { "; " },
                *expression,
                " is ",
                value,
            ]);
        }
        text
    }
}

/// A part of a rule, and the value that it had.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Fact<'a> {
    /// The part, in OCL.
    pub expression: &'a str,
    /// Its value, cut short if it is long.
    pub value: String,
}
