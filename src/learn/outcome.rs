//! What learning gives. An example is named by its index in the problem.

use super::Evolution;
use crate::ecore::{ClassId, FeatureId, LiteralId};
use crate::model::ObjectId;
use crate::rules::Rule;

/// The rules that were learned, and all that a user should know about them.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The rules to write. Those of `search` reject no valid example but the misfiled ones.
    pub rules: Vec<Finding>,
    /// Rules that fit the examples but are too doubtful to write, the likeliest first.
    pub candidates: Vec<Finding>,
    /// Invalid examples that an existing rule or the metamodel rejects.
    pub already_explained: Vec<AlreadyExplained>,
    /// Invalid examples that nothing rejects.
    pub unexplained: Vec<usize>,
    /// Examples that seem to have the wrong label; at most as many as were tolerated.
    pub misfiled: Vec<usize>,
    /// What the examples never show.
    pub not_covered: Vec<Gap>,
    /// Why the result may be poor, and which examples would help most.
    pub advice: Vec<Advice>,
    /// How the run went, if the engine is one of the papers'.
    pub evolution: Option<Evolution>,
}

/// A learned rule with its evidence. The figures come from running its printed text on every example.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The rule, which has a name and a text.
    pub rule: Rule,
    /// What it means, in English.
    pub sentence: String,
    /// The chance that no valid model breaks it. The papers' engines give none.
    pub confidence: Option<f64>,
    /// The objects of valid examples on which it holds.
    pub holds_on: usize,
    /// The valid examples that have such objects and that it accepts.
    pub holds_in: usize,
    /// The invalid examples that it rejects.
    pub explains: Vec<Witness>,
    /// The valid examples that it rejects.
    pub contradicts: Vec<Witness>,
    /// Other rules that the examples cannot tell from this one, the likeliest first.
    pub rivals: Vec<Rival>,
}

impl Finding {
    /// The rule's name.
    pub fn name(&self) -> &str {
        self.rule.name.as_deref().unwrap_or_default()
    }

    /// The rule's condition, in OCL.
    pub fn ocl(&self) -> &str {
        self.rule.text.as_deref().unwrap_or_default()
    }
}

/// A rule that could stand in the place of another.
#[derive(Clone, Debug)]
pub struct Rival {
    /// The rule, which has a text and no name.
    pub rule: Rule,
    /// What it means, in English.
    pub sentence: String,
}

/// An example that breaks a rule.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The example.
    pub example: usize,
    /// Its objects that break the rule.
    pub culprits: Vec<ObjectId>,
    /// How it differs from a valid example, if it is a near-copy of one.
    pub difference: Option<Difference>,
}

/// How an invalid example differs from the valid one nearest to it.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The valid example.
    pub from: usize,
    /// What was changed; never empty.
    pub changes: Vec<Change>,
}

/// One difference. `before` is an object of the valid example, and `after` one of the invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Change {
    /// The object is new.
    Added { after: ObjectId },
    /// The object is gone.
    Removed { before: ObjectId },
    /// The object has another class.
    Retyped { before: ObjectId, after: ObjectId },
    /// The object has other values or targets in `feature`.
    Changed { before: ObjectId, after: ObjectId, feature: FeatureId },
}

/// An invalid example that needs no new rule.
#[derive(Clone, Debug)]
pub struct AlreadyExplained {
    /// The example.
    pub example: usize,
    /// The existing rules that it breaks, by their index in the problem's background.
    pub rules: Vec<usize>,
    /// The features whose multiplicity it breaks, though every valid example keeps it.
    pub multiplicities: Vec<FeatureId>,
}

/// Something that the metamodel allows and no valid example shows. No rule forbids it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Gap {
    /// A concrete class with no instance.
    UnusedClass(ClassId),
    /// A feature that is always empty, or always has its default.
    UnusedFeature(FeatureId),
    /// A literal that no attribute has.
    UnusedLiteral(LiteralId),
    /// A list that never has more than `size` values.
    LargestSize { feature: FeatureId, size: usize },
}

/// A reason for doubt, or a way to get better rules.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Advice {
    /// There are only `different` valid examples, near-copies counting once. More, and more varied, would help most.
    FewValidExamples { different: usize },
    /// Without invalid examples, a rule cannot be told from a habit. A broken copy for each rule would help most.
    NoInvalidExamples,
    /// Nothing separates the valid examples from the invalid ones better than chance would, so no rule is written.
    LabelsLookRandom,
    /// Doubtful rules rest on only `instances` objects of `class`. Valid examples with more would help.
    FewInstances { class: ClassId, instances: usize },
    /// A limit on the search was reached in these classes, so their more complex rules were not tried.
    CutShort { classes: Vec<ClassId> },
}
