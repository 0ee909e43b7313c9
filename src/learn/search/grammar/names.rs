//! What the names of features hint at. People compare like with like, and key objects by their names.

use heck::ToSnakeCase;
use rustc_hash::FxHashMap;

use crate::ecore::FeatureId;
use crate::ecore::Metamodel;

const LOW: &[&str] = &[
    "min",
    "minimum",
    "lower",
    "low",
    "lowest",
    "least",
    "start",
    "starts",
    "begin",
    "begins",
    "from",
    "first",
    "open",
    "opens",
    "opening",
    "earliest",
    "birth",
    "born",
    "created",
    "departure",
    "departs",
    "required",
    "used",
    "current",
];
const HIGH: &[&str] = &[
    "max",
    "maximum",
    "upper",
    "high",
    "highest",
    "most",
    "end",
    "ends",
    "finish",
    "stop",
    "to",
    "until",
    "last",
    "close",
    "closes",
    "closing",
    "latest",
    "death",
    "died",
    "due",
    "deadline",
    "arrival",
    "arrives",
    "limit",
    "capacity",
    "total",
    "budget",
    "quota",
    "allowance",
    "range",
    "seats",
    "beds",
    "slots",
    "places",
    "payload",
    "clearance",
    "available",
];
const KEYS: &[&str] = &["name", "id", "identifier", "key", "code", "number", "no", "label", "title", "uri", "index"];

/// How alike two names are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kinship {
    Same,
    /// They share a word, or one names a limit.
    Related,
    Unrelated,
}

/// The words of each feature's name.
#[derive(Default)]
pub struct Names(FxHashMap<FeatureId, Name>);

struct Name {
    words: Vec<String>,
    rank: i8,
    is_key: bool,
}

impl Names {
    pub fn new(metamodel: &Metamodel, features: impl Iterator<Item = FeatureId>) -> Names {
        let name = |feature: FeatureId| {
            let words: Vec<String> = metamodel[feature].name.to_snake_case().split('_').map(String::from).collect();
            let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
            let (rank, is_key) = (i8::from(has(HIGH)) - i8::from(has(LOW)), has(KEYS) || metamodel[feature].is_id);
            (feature, Name { words, rank, is_key })
        };
        Names(features.map(name).collect())
    }

    pub fn kinship(&self, a: FeatureId, b: FeatureId) -> Kinship {
        let (a, b) = (&self.0[&a], &self.0[&b]);
        if a.words == b.words {
            Kinship::Same
        } else if a.words.iter().any(|word| b.words.contains(word)) || a.rank * b.rank < 0 {
            Kinship::Related
        } else {
            Kinship::Unrelated
        }
    }

    /// -1 for a name like `start` or `minimum`, 1 for one like `end` or `capacity`, else 0.
    pub fn rank(&self, feature: FeatureId) -> i8 {
        self.0[&feature].rank
    }

    /// Whether the name suggests that it identifies an object.
    pub fn is_key(&self, feature: FeatureId) -> bool {
        self.0[&feature].is_key
    }
}
