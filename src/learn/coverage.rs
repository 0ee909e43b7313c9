//! What the metamodel allows and the valid examples never show.

use std::collections::{BTreeMap, BTreeSet};

use super::search::is_learnable;
use super::{Finding, Gap, Problem};
use crate::ecore::{ClassId, FeatureId, LiteralId, Scalar};
use crate::project::Label;

/// A list that was seen with more values than this is taken to be covered.
const LARGEST_NOTED_SIZE: usize = 3;

/// The gaps in the packages that the examples use, apart from the features that `rules` speak of.
pub(super) fn gaps(problem: &Problem, rules: &[Finding]) -> Vec<Gap> {
    let metamodel = problem.environment.metamodel();
    let (mut classes, mut literals) = (BTreeSet::<ClassId>::new(), BTreeSet::<LiteralId>::new());
    let mut largest = BTreeMap::<FeatureId, usize>::new();
    for (_, model) in problem.labelled(Label::Valid) {
        for class in metamodel.classes().filter(|&class| !model.extent(class).is_empty()) {
            classes.insert(class);
            for &feature in metamodel.layout(class).features.iter().filter(|&&feature| is_learnable(metamodel, feature))
            {
                let (declared, size) = (&metamodel[feature], largest.entry(feature).or_default());
                for &object in model.extent(class) {
                    if declared.is_reference() {
                        *size = model.count(object, feature).max(*size);
                        continue;
                    }
                    let (single, list) = (model.value(object, feature), model.values(object, feature));
                    let is_set = model.resolve(single) != declared.default.map(|text| &**text);
                    *size = list.len().max(is_set.into()).max(*size);
                    literals.extend(
                        list.iter()
                            .chain([&single])
                            .filter_map(|value| if let Scalar::Literal(id) = value { Some(*id) } else { None }),
                    );
                }
            }
        }
    }
    let bodies = rules.iter().map(|finding| &finding.rule).chain(problem.background).map(|rule| &rule.body);
    let spoken_of: BTreeSet<FeatureId> = bodies.flat_map(|body| problem.environment.reads(body).features).collect();
    let packages: BTreeSet<_> =
        classes.iter().map(|&class| metamodel.package_path(metamodel[class].package)[0]).collect();
    let is_unused = |&class: &ClassId| {
        !metamodel[class].is_abstract
            && !classes.contains(&class)
            && packages.contains(&metamodel.package_path(metamodel[class].package)[0])
    };
    let of_feature = |(&feature, &size): (&FeatureId, &usize)| match size {
        _ if spoken_of.contains(&feature) || metamodel.is_container(feature) => None,
        0 => Some(Gap::UnusedFeature(feature)),
        ..=LARGEST_NOTED_SIZE if metamodel[feature].multiplicity.admits(size + 1) => {
            Some(Gap::LargestSize { feature, size })
        }
        _ => None,
    };
    let enumerations: BTreeSet<_> = literals.iter().map(|&literal| metamodel[literal].owner).collect();
    let unused_literals = enumerations
        .iter()
        .flat_map(|&enumeration| &metamodel[enumeration].literals)
        .filter(|literal| !literals.contains(literal));
    let unused_classes = metamodel.classes().filter(is_unused).map(Gap::UnusedClass);
    unused_classes
        .chain(largest.iter().filter_map(of_feature))
        .chain(unused_literals.copied().map(Gap::UnusedLiteral))
        .collect()
}
