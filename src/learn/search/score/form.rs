//! The traits of a rule's form. They correct the grammar's costs by how often such a rule turns out to be true.

use std::sync::Arc;

use super::weights::Trait::{self, *};
use super::weights::{Traits, whether};
use crate::ecore::{FeatureId, Metamodel, Primitive, Scalar};
use crate::learn::search::candidate::Candidate;
use crate::learn::search::grammar::{Kinship, TextTest};
use crate::learn::search::term::{Atom, Clause, Term, Test};
use crate::learn::search::vocabulary::{Vocabulary, is_sure_step};
use crate::ocl::BinaryOp::{self, Equal, Greater, GreaterOrEqual, Less, LessOrEqual};

pub fn traits(vocabulary: &Vocabulary, candidate: &Candidate) -> Traits {
    let (metamodel, clause) = (vocabulary.metamodel, &candidate.clause);
    let terms = clause.terms();
    let mut features: Vec<FeatureId> = terms.iter().filter_map(|term| term.features().next()).collect();
    features.sort_unstable();
    features.dedup();
    let is_inherited =
        |feature: FeatureId| vocabulary.population(metamodel[feature].owner) > vocabulary.population(clause.class);
    let mut own = features.iter().copied().filter(|&feature| metamodel.has_feature(clause.class, feature));
    let list = clause.bounded_list();
    let is_exclusive = |list: FeatureId| {
        metamodel[list].containment || metamodel[list].opposite.is_some_and(|opposite| !metamodel[opposite].is_many())
    };
    let is_upper_bound =
        clause.tests[0].bound().is_some_and(|bound| matches!(bound.1, LessOrEqual | Equal) && bound.2 <= 1.0);
    let mut traits = vec![
        (Rule, 1.0),
        (Cost, candidate.cost),
        (HabitualShape, whether(candidate.needs_witness)),
        (OnRoot, whether(vocabulary.is_root(clause.class))),
        (OnSubclass, whether(list.is_none() && !features.is_empty() && own.all(is_inherited))),
        (Narrow, whether(candidate.is_narrow)),
        (Slots, (clause.slots().max(1) as f32).log2()),
        (ExclusiveList, whether(list.is_some_and(is_exclusive))),
        (LimitsOwnList, whether(list.is_some_and(|list| !is_inherited(list)) && is_upper_bound)),
    ];
    let mut found: Vec<Trait> = terms.iter().filter_map(|term| of_term(metamodel, term)).collect();
    found.extend(features.iter().map(|&feature| of_feature(metamodel, feature)));
    found.extend(clause.tests.iter().filter_map(|test| of_key(vocabulary, clause, test)));
    found.extend(clause.tests.iter().filter_map(|test| of_quantities(vocabulary, test)));
    let is_strict =
        |test: &&Arc<Test>| test.bound().is_none() && matches!(test.atom, Atom::Compare(_, Less | Greater, _));
    found.extend(clause.tests.iter().filter(is_strict).map(|_| StrictOrder));
    match &clause.tests[..] {
        [only] => found.extend(of_claim(metamodel, only)),
        tests => {
            found.extend(tests.iter().filter_map(|test| of_guard(metamodel, test)));
        }
    }
    traits.extend(found.into_iter().map(|name| (name, 1.0)));
    traits
}

fn of_term(metamodel: &Metamodel, term: &Term) -> Option<Trait> {
    match term {
        Term::Step(source, feature) if metamodel[*feature].is_reference() => {
            (**source != Term::Subject).then_some(FarStep)
        }
        Term::Closure(_) => Some(Closure),
        Term::Failing(_, test) if !is_selector(test) => match test.atom {
            Atom::Defined(_) | Atom::Text(..) => Some(ElementPresence),
            Atom::Compare(..) => Some(ElementComparison),
            _ => None,
        },
        Term::Cast(..) => Some(Cast),
        _ => None,
    }
}

fn of_feature(metamodel: &Metamodel, feature: FeatureId) -> Trait {
    match metamodel.primitive(feature) {
        None if is_sure_step(metamodel, feature) => SureReference,
        None => OtherReference,
        Some(Primitive::String) => TextAttribute,
        Some(Primitive::Boolean | Primitive::Enum) => ChoiceAttribute,
        Some(_) => NumberAttribute,
    }
}

fn of_key(vocabulary: &Vocabulary, clause: &Clause, test: &Test) -> Option<Trait> {
    let (metamodel, Atom::Unique(elements, keys)) = (vocabulary.metamodel, &test.atom) else { return None };
    let is_text = keys[0].own_feature().is_some_and(|key| metamodel.primitive(key) == Some(Primitive::String));
    if vocabulary.is_root(clause.class) && !is_text {
        return Some(GlobalPlainKey);
    }
    let is_owned = elements.own_feature().is_some_and(|list| metamodel[list].containment);
    (is_owned || matches!(**elements, Term::Extent(_))).then_some(OwnKey)
}

/// For a comparison of two attributes, sizes or sums, what their names say of it.
fn of_quantities(vocabulary: &Vocabulary, test: &Test) -> Option<Trait> {
    let (Atom::Compare(a, op, b) | Atom::Each(a, op, b)) = &test.atom else { return None };
    let (low, high) = if matches!(op, Greater | GreaterOrEqual) { (b, a) } else { (a, b) };
    let (names, features) = (&vocabulary.names, (low.features().next()?, high.features().next()?));
    let is_total = |term: &Term| matches!(term, Term::Sum(_) | Term::Count(_));
    let is_quantity = |term: &Term| is_total(term) || term.is_attribute(vocabulary.metamodel);
    let is_limited = *op != Equal && names.rank(features.0) < names.rank(features.1);
    (is_quantity(low) && is_quantity(high)).then(|| match names.kinship(features.0, features.1) {
        _ if is_limited && is_total(low) => TotalWithinLimit,
        _ if is_limited => ValueWithinLimit,
        Kinship::Same | Kinship::Related => LikeQuantities,
        Kinship::Unrelated => UnlikeQuantities,
    })
}

fn of_claim(metamodel: &Metamodel, test: &Test) -> Option<Trait> {
    let shape = match (&test.atom, test.negated) {
        (Atom::Includes(list, one), true) if matches!((&**list, &**one), (Term::Closure(_), Term::Subject)) => Acyclic,
        (Atom::Includes(list, _), false)
            if list
                .source()
                .is_some_and(|source| source.own_feature().is_some_and(|first| metamodel[first].is_many())) =>
        {
            return None;
        }
        (Atom::Includes(..), false) => Includes,
        (Atom::ExcludesAll(..), _) => Disjoint,
        (Atom::Sorted(..), _) => Sorted,
        (Atom::Each(..), _) => EachCompares,
        (Atom::Kind(..), _) => KindOfTarget,
        (Atom::Defined(term), false) if term.is_attribute(metamodel) => AttributeSet,
        (Atom::Text(_, TextTest::Equals(text)), true) if text.is_empty() => TextNotEmpty,
        (Atom::Compare(_, Equal, other), false) if !matches!(**other, Term::Constant(_)) => EqualValues,
        _ => return test.bound().and_then(|(term, op, value)| of_bound(term, op, value)),
    };
    Some(shape)
}

fn of_bound(term: &Term, op: BinaryOp, value: f64) -> Option<Trait> {
    match term {
        Term::Step(..) if value == 0.0 && matches!(op, Greater | GreaterOrEqual) => Some(Sign),
        Term::Step(..) => Some(ValueBound),
        Term::Count(counted) => match (&**counted, op, value as i64) {
            // The elements that fail a test are those of which its opposite is said.
            (Term::Failing(_, test), _, _) if is_selector(test) => {
                let (is_for_all, is_kind) = ((op, value) == (LessOrEqual, 0.0), matches!(test.atom, Atom::Kind(..)));
                let is_positive = test.negated != is_for_all;
                if is_positive { is_kind.then_some(ElementKind) } else { (!is_for_all).then_some(SomeElementIsNot) }
            }
            (Term::Cast(..), ..) => Some(ElementKind),
            (Term::Failing(..) | Term::Extent(_), ..) => None,
            (list, ..) if list.own_feature().is_none() => Some(DistantSize),
            (_, GreaterOrEqual, 1) => Some(ListNotEmpty),
            (_, LessOrEqual, 1) => Some(ListOfAtMostOne),
            (_, Equal, _) => Some(ExactSize),
            _ => None,
        },
        _ => None,
    }
}

fn of_guard(metamodel: &Metamodel, test: &Test) -> Option<Trait> {
    match (&test.atom, test.bound()) {
        (Atom::Flag(_), _) => Some(GuardFlag),
        (Atom::Compare(..), _) if is_selector(test) => test.negated.then_some(GuardLiteral),
        (Atom::Defined(term), _) if !test.negated && term.is_attribute(metamodel) => Some(GuardAttributeSet),
        (_, Some((Term::Count(_), Equal, _))) => Some(GuardExactSize),
        (_, Some((Term::Step(..), _, 1.0 | 2.0))) => Some(GuardSmallValue),
        _ => None,
    }
}

/// Whether it tests a flag, a literal or a class: what sort of thing an object is.
fn is_selector(test: &Test) -> bool {
    match &test.atom {
        Atom::Compare(_, _, value) => matches!(**value, Term::Constant(Scalar::Literal(_))),
        atom => matches!(atom, Atom::Flag(_) | Atom::Kind(..)),
    }
}
