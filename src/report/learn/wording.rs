//! The sentences that the text, the JSON and the page share.

use super::Report;
use crate::ecore::{ClassId, FeatureId, Metamodel};
use crate::learn::{Advice, AlreadyExplained, Change, Difference, Finding, Gap, Witness};
use crate::model::{Model, ObjectId};
use crate::phrase::{counted, first_few, list};
use crate::project::Label;
use crate::report::values::values;
use crate::validate::describe;

const MOST_CHANGES: usize = 3;

/// `a, b and 7 more`, if there are more than `most`.
pub fn some_of(items: &[String], most: usize) -> String {
    list(&first_few(items.iter().cloned(), most), "and")
}

/// A chance, which is never shown as a certainty.
pub fn percent(chance: f64) -> String {
    format!("{}%", (chance * 100.0).round().clamp(1.0, 99.0))
}

impl Report<'_> {
    pub(super) fn metamodel(&self) -> &Metamodel {
        self.problem.environment.metamodel()
    }

    pub(super) fn class(&self, class: ClassId) -> &str {
        &self.metamodel()[class].name
    }

    pub(super) fn feature(&self, feature: FeatureId) -> String {
        format!("{}.{}", self.class(self.metamodel()[feature].owner), self.metamodel()[feature].name)
    }

    pub(super) fn count(&self, label: Label) -> usize {
        self.problem.labelled(label).count()
    }

    pub(super) fn headline(&self) -> String {
        let rules = match (self.outcome.rules.len(), self.problem.background.len()) {
            (0, 0) => "no rules".to_owned(),
            (0, _) => "no new rules".to_owned(),
            (count, 0) => counted(count, "rule"),
            (count, _) => counted(count, "new rule"),
        };
        let (valid, invalid) = (self.count(Label::Valid), counted(self.count(Label::Invalid), "invalid example"));
        format!("Learned {rules} from {valid} valid and {invalid}.")
    }

    /// The names of `examples`, or of the first few.
    pub(super) fn examples(&self, examples: impl ExactSizeIterator<Item = usize>, most: usize) -> String {
        list(&first_few(examples.map(|example| self.short_path(example)), most), "and")
    }

    pub(super) fn evidence(&self, finding: &Finding) -> String {
        let examples = |witnesses: &[Witness]| self.examples(witnesses.iter().map(|witness| witness.example), 3);
        let holds = format!(
            "Holds on {} in {}",
            counted(finding.holds_on, "object"),
            counted(finding.holds_in, "valid example")
        );
        let mut sentences = vec![holds];
        match &finding.explains[..] {
            [] if self.count(Label::Invalid) == 0 => {}
            [] => sentences.push("No invalid example breaks it".to_owned()),
            explained => sentences.push(format!("Explains {}", examples(explained))),
        }
        if !finding.contradicts.is_empty() {
            sentences.push(format!("Rejects {}, filed as valid", examples(&finding.contradicts)));
        }
        sentences.join(". ") + "."
    }

    /// The invalid example that shows a rule best: the nearest to a valid one, or else the smallest.
    pub(super) fn best_witness<'f>(&self, finding: &'f Finding) -> Option<&'f Witness> {
        finding.explains.iter().min_by_key(|witness| {
            let distance = witness.difference.as_ref().map_or(usize::MAX, |difference| difference.changes.len());
            (distance, self.problem.examples[witness.example].model.object_count())
        })
    }

    /// How the best witness differs from the valid example that it is a near-copy of.
    pub(super) fn nearest_difference(&self, finding: &Finding) -> Option<String> {
        let witness = self.best_witness(finding)?;
        let (example, difference) = (witness.example, witness.difference.as_ref()?);
        let mut changes = self.changes(example, difference);
        if changes.len() > MOST_CHANGES {
            let more = counted(changes.len() + 1 - MOST_CHANGES, "more change");
            changes.splice(MOST_CHANGES - 1.., [format!("and {more}")]);
        }
        Some(format!(
            "{} differs from {}: {}.",
            self.short_path(example),
            self.short_path(difference.from),
            changes.join("; ")
        ))
    }

    pub(super) fn changes(&self, example: usize, difference: &Difference) -> Vec<String> {
        let [old, new] = [difference.from, example].map(|example| &self.problem.examples[example].model);
        let words = |change: &Change| match *change {
            Change::Added { after } => format!("{} is new", describe(new, after)),
            Change::Removed { before } => format!("{} is gone", describe(old, before)),
            Change::Retyped { before, after } => {
                format!("{} has become {}", describe(old, before), describe(new, after))
            }
            Change::Changed { before, after, feature } => {
                let both = |name: fn(&Model, ObjectId) -> String| {
                    [contents(old, before, feature, name), contents(new, after, feature, name)]
                };
                let [was, is] =
                    Some(both(describe)).filter(|[was, is]| was != is).unwrap_or_else(|| both(describe_with_container));
                let change = replacement(&was, &is);
                format!("`{}` of {} {change}", self.metamodel()[feature].name, describe(new, after))
            }
        };
        difference.changes.iter().map(words).collect()
    }

    /// The existing rules and the multiplicities that an example breaks.
    pub(super) fn causes(&self, known: &AlreadyExplained) -> Vec<String> {
        let rules = known.rules.iter().map(|&rule| &self.problem.background[rule]).map(|rule| {
            rule.name.clone().unwrap_or_else(|| format!("an unnamed rule of {}", self.class(rule.context)))
        });
        rules
            .chain(known.multiplicities.iter().map(|&feature| format!("the multiplicity of {}", self.feature(feature))))
            .collect()
    }

    /// The invalid examples that need no new rule, by what explains them.
    pub(super) fn already_explained(&self) -> indexmap::IndexMap<String, Vec<usize>> {
        let mut by_cause = indexmap::IndexMap::<_, Vec<_>>::new();
        for known in &self.outcome.already_explained {
            self.causes(known).into_iter().for_each(|cause| by_cause.entry(cause).or_default().push(known.example));
        }
        by_cause
    }

    /// What no valid example shows, under a heading for each kind.
    pub(super) fn gaps(&self) -> Vec<(&'static str, Vec<String>)> {
        let headings =
            ["Classes never used", "Features never set", "Literals never used", "Lists never longer than this"];
        let mut groups = headings.map(|heading| (heading, Vec::new()));
        for gap in &self.outcome.not_covered {
            let (group, words) = match *gap {
                Gap::UnusedClass(class) => (0, self.class(class).to_owned()),
                Gap::UnusedFeature(feature) => (1, self.feature(feature)),
                Gap::UnusedLiteral(literal) => {
                    let literal = &self.metamodel()[literal];
                    (2, format!("{}::{}", self.metamodel()[literal.owner].name, literal.name))
                }
                Gap::LargestSize { feature, size } => (3, format!("{} ({size})", self.feature(feature))),
            };
            groups[group].1.push(words);
        }
        groups.into_iter().filter(|(_, gaps)| !gaps.is_empty()).collect()
    }

    pub(super) fn advice(&self, advice: &Advice) -> String {
        match advice {
            Advice::FewValidExamples { different } => format!(
                "There is little to go on: {}, with near-copies counted once. More valid examples, each unlike the \
                 others, would help most.",
                counted(*different, "valid example")
            ),
            Advice::NoInvalidExamples => "With no invalid examples, a rule cannot be told from a habit. For each rule \
                that matters, copy a valid example, break that one rule, and save it in a folder named `invalid`."
                .to_owned(),
            Advice::LabelsLookRandom => {
                "The labels look random: nothing tells the valid examples from the invalid ones \
                better than chance. Check that each example is in the right folder."
                    .to_owned()
            }
            Advice::FewInstances { class, instances } => format!(
                "The valid examples have only {} of {}. Examples with more would settle its rules.",
                counted(*instances, "object"),
                self.class(*class)
            ),
            Advice::CutShort { classes } => {
                let classes: Vec<_> = classes.iter().map(|&class| self.class(class).to_owned()).collect();
                format!(
                    "The search was cut short in {}, so more complex rules there were not tried.",
                    some_of(&classes, 6)
                )
            }
        }
    }
}

fn contents(model: &Model, object: ObjectId, feature: FeatureId, name: fn(&Model, ObjectId) -> String) -> Vec<String> {
    match model.metamodel()[feature].is_reference() {
        true => model.targets(object, feature).iter().map(|&target| name(model, target)).collect(),
        false => values(model, object, feature),
    }
}

fn describe_with_container(model: &Model, object: ObjectId) -> String {
    model.ancestry(object).take(2).map(|object| describe(model, object)).collect::<Vec<_>>().join(" in ")
}

/// "is 3, not 2", "gains A and loses B".
fn replacement(old: &[String], new: &[String]) -> String {
    let shown = |values: &[String]| values.first().map_or("unset", String::as_str).to_owned();
    let surplus = |these: &[String], those: &[String]| {
        let mut left = these.to_vec();
        for matched in those {
            left.iter().position(|value| value == matched).map(|at| left.remove(at));
        }
        left
    };
    let moves = [("gains", surplus(new, old)), ("loses", surplus(old, new))]
        .into_iter()
        .filter(|(_, values)| !values.is_empty());
    let moves: Vec<_> = moves.map(|(verb, values)| format!("{verb} {}", some_of(&values, 3))).collect();
    match (old.len().max(new.len()), moves.is_empty()) {
        (_, true) if old == new => "has other targets".to_owned(),
        (_, true) => "is in another order".to_owned(),
        (1, false) => format!("is {}, not {}", shown(new), shown(old)),
        _ => moves.join(" and "),
    }
}
