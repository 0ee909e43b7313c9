//! The traits of a rule that come from the examples: how the valid ones keep it, and how the invalid ones break it.

use std::collections::BTreeSet;

use super::weights::Trait::*;
use super::weights::{Traits, doublings, whether};
use crate::ecore::{ClassId, FeatureId, Scalar};
use crate::learn::search::candidate::{Candidate, Rejection};
use crate::learn::search::evidence::{Evidence, Sample};
use crate::learn::search::grammar::compare;
use crate::learn::search::term::Term;
use crate::learn::search::vocabulary::Vocabulary;
use crate::model::{Model, ObjectId};
use crate::ocl::BinaryOp;

/// How many objects of one example, and of all, are read for a trait.
const READ_IN_ONE: usize = 200;
const READ_IN_ALL: usize = 2000;

pub fn traits(vocabulary: &Vocabulary, sample: &Sample, evidence: &Evidence, candidate: &Candidate) -> Traits {
    let mut traits = Traits::new();
    if candidate.clause.tests.len() > 1 {
        let (applies, contrast) = (candidate.applies as f32, candidate.contrast as f32);
        let expected = applies * contrast / candidate.instances.max(1) as f32;
        traits.extend(
            [(Applies, applies), (Contrast, contrast), (ExpectedFailures, expected)]
                .map(|(name, count)| (name, doublings(count))),
        );
    }
    for bound in candidate.clause.tests.iter().filter_map(|test| test.bound()) {
        if let (&Term::Step(_, attribute), BinaryOp::LessOrEqual | BinaryOp::GreaterOrEqual, value) = bound
            && value != 0.0
        {
            traits.push((BoundShown, doublings(families_with(vocabulary, sample, attribute, value) as f32)));
        }
    }
    traits.extend(of_sizes(vocabulary, sample, evidence, candidate).into_iter().flatten());
    traits.extend(if candidate.record.is_witnessed() {
        witnessed(evidence, candidate)
    } else {
        unwitnessed(evidence, candidate)
    });
    traits
}

/// Valid objects of `class`, each with the index of its example.
fn valid_objects<'a>(sample: &'a Sample, class: ClassId) -> impl Iterator<Item = (usize, &'a Model, ObjectId)> {
    let objects = move |(example, &model): (usize, &&'a Model)| {
        model.instances(class).take(READ_IN_ONE).map(move |object| (example, model, object))
    };
    sample.models[..sample.valid].iter().enumerate().flat_map(objects).take(READ_IN_ALL)
}

fn number(model: &Model, object: ObjectId, attribute: FeatureId) -> Option<f64> {
    match model.value(object, attribute) {
        Scalar::Int(number) => Some(number as f64),
        Scalar::Real(number) => Some(number).filter(|number| number.is_finite()),
        _ => None,
    }
}

fn families_with(vocabulary: &Vocabulary, sample: &Sample, attribute: FeatureId, value: f64) -> usize {
    let objects = valid_objects(sample, vocabulary.metamodel[attribute].owner);
    let holders = objects.filter(|&(_, model, object)| number(model, object, attribute) == Some(value));
    holders.map(|(example, ..)| sample.families[example].id).collect::<BTreeSet<_>>().len()
}

fn of_sizes(vocabulary: &Vocabulary, sample: &Sample, evidence: &Evidence, candidate: &Candidate) -> Option<Traits> {
    let (class, list) = (candidate.clause.class, candidate.clause.bounded_list()?);
    let ((_, op, bound), owner) = (candidate.clause.tests[0].bound()?, vocabulary.metamodel[list].owner);
    let sizes: BTreeSet<usize> =
        valid_objects(sample, class).map(|(_, model, object)| model.count(object, list)).collect();
    let others = valid_objects(sample, owner).filter(|&(_, model, object)| !model.is_kind_of(object, class));
    let refused =
        candidate.record.rejects.iter().map(|one| sample.models[one.example as usize].count(one.culprit, list) as f64);
    let share = vocabulary.population(class) as f32 / vocabulary.population(owner) as f32;
    // That matters where copies are the rule, and not among tiny models that are alike by chance.
    let copies = copies(evidence, candidate).count().min(2) as f32 * evidence.share_of_copies();
    Some(vec![
        (SizeNeverVaries, whether(sizes.len() <= 1 && bound != 0.0)),
        (Sizes, (sizes.len().max(1) as f32).log2()),
        (
            OthersDiffer,
            share_of(others.map(|(_, model, object)| !compare(model.count(object, list) as f64, op, bound))),
        ),
        (ShownBothWays, whether(refused.clone().any(|size| size < bound) && refused.clone().any(|size| size > bound))),
        (FarFromSize, share_of(refused.map(|size| (size - bound).abs() > 1.0))),
        (SubclassSize, copies * whether(share < 1.0)),
        (SubclassShare, copies * share.log2()),
    ])
}

fn share_of(answers: impl Iterator<Item = bool>) -> f32 {
    let (yes, all) = answers.fold((0.0, 0.0), |(yes, all), answer| (yes + whether(answer), all + 1.0));
    yes / f32::max(all, 1.0)
}

fn copies<'a>(evidence: &'a Evidence, candidate: &'a Candidate) -> impl Iterator<Item = &'a Rejection> {
    candidate.record.rejects.iter().filter(|rejection| evidence.is_copy(rejection.example))
}

fn tests_own_value(candidate: &Candidate) -> f32 {
    whether(matches!(&candidate.clause.tests[..], [only] if only.is_of_own_value()))
}

fn unwitnessed(evidence: &Evidence, candidate: &Candidate) -> Traits {
    vec![
        (if evidence.invalid().is_empty() { Alone } else { Unwitnessed }, 1.0),
        (UnwitnessedBesideCopies, evidence.share_of_copies()),
        (UnwitnessedHabit, whether(candidate.needs_witness)),
        (UnwitnessedValue, tests_own_value(candidate)),
        (UnwitnessedValueAmongOthers, tests_own_value(candidate) * evidence.rare_values),
        (UnwitnessedInstances, doublings(candidate.instances as f32)),
    ]
}

fn witnessed(evidence: &Evidence, candidate: &Candidate) -> Traits {
    let (clause, rejects) = (&candidate.clause, &candidate.record.rejects);
    let edits: f32 = candidate.probes.iter().map(|&probe| evidence.probes[probe as usize].weight).sum();
    let bite = (0.4 + edits / evidence.bases.len().max(1) as f32).log2();
    let is_rival = |other: &&Candidate| {
        other.cost <= candidate.cost + 4.0
            && other.record.rejects.len() == rejects.len()
            && other.record.examples().eq(candidate.record.examples())
    };
    let several = rejects.iter().filter(|rejection| rejection.culprits > 1 && !clause.fails_in_groups());
    let classes_shown: BTreeSet<ClassId> = copies(evidence, candidate).map(|rejection| rejection.class).collect();
    let copies = copies(evidence, candidate).count();
    vec![
        (WitnessedByCopies, evidence.share_of_copies()),
        (Bite, bite * evidence.share_of_copies()),
        (RareValue, tests_own_value(candidate)),
        (Rivals, (evidence.candidates.iter().filter(is_rival).count() as f32).log2()),
        (SeveralCulprits, several.count() as f32),
        (FurtherCopy, (copies - classes_shown.len()) as f32),
        (WitnessMayBeMisfiled, whether(evidence.tolerance > 0 && rejects.len() == 1)),
        (WitnessedAmongFlukes, evidence.flukes * whether(copies == 0)),
    ]
}
