//! Which parts of a metamodel a set of models shows.

use std::collections::BTreeSet;

use super::{Constraint, Finder};
use crate::ecore::{ClassId, FeatureId, LiteralId, Metamodel, Scalar};
use crate::model::{Model, ObjectId};
use crate::ocl::{Environment, Expr, TypeOp};

/// A part of a metamodel that a model can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// An object of just this class.
    Class(ClassId),
    /// A target, or a value other than the default.
    Feature(FeatureId),
    /// This literal as the value of this attribute.
    Literal(FeatureId, LiteralId),
}

impl Part {
    /// Its name, as `Book`, `Book.format` or `Book.format = audio`.
    pub fn name(self, metamodel: &Metamodel) -> String {
        match self {
            Part::Class(class) => metamodel[class].name.clone(),
            Part::Feature(id) => format!("{}.{}", metamodel[metamodel[id].owner].name, metamodel[id].name),
            Part::Literal(id, literal) => {
                format!("{} = {}", Part::Feature(id).name(metamodel), metamodel[literal].name)
            }
        }
    }

    /// The constraint that a model breaks by showing this part.
    pub(crate) fn absence(self, environment: &Environment) -> Constraint {
        let metamodel = environment.metamodel();
        let value = |feature: FeatureId| Expr::this(metamodel[feature].owner).navigate(metamodel, feature);
        let (context, body) = match self {
            Part::Class(class) => (class, Expr::this(class).type_call(TypeOp::IsTypeOf, class).not()),
            Part::Feature(feature) => {
                let default = Expr::literal(metamodel, &metamodel[feature].default.map(|text| &**text).into());
                let default = default.filter(|_| !metamodel[feature].is_many());
                (
                    metamodel[feature].owner,
                    default.map_or_else(|| value(feature).is_empty(), |d| value(feature).equals(&d)),
                )
            }
            Part::Literal(feature, literal) => {
                (metamodel[feature].owner, value(feature).excludes(&Expr::enum_literal(metamodel, literal)))
            }
        };
        Constraint::new(environment, context, &body)
    }
}

/// What some models show, of all that the finder could put into one.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// The parts that a model shows.
    pub shown: Vec<Part>,
    /// The parts that none shows.
    pub missing: Vec<Part>,
}

impl Coverage {
    /// The coverage of `models`.
    pub fn of<'a>(finder: &Finder, models: impl IntoIterator<Item = &'a Model>) -> Coverage {
        let mut seen = BTreeSet::new();
        for model in models {
            model.own_objects().for_each(|object| note(model, object, &mut seen));
        }
        let (shown, missing) = possible(finder).into_iter().partition(|part| seen.contains(part));
        Coverage { shown, missing }
    }
}

fn possible(finder: &Finder) -> BTreeSet<Part> {
    let metamodel = finder.metamodel();
    let mut parts: BTreeSet<_> = finder.classes().iter().map(|&class| Part::Class(class)).collect();
    let features = finder.classes().iter().flat_map(|&class| &metamodel.layout(class).features);
    for &feature in features.filter(|&&feature| finder.editor.is_editable(feature)) {
        parts.insert(Part::Feature(feature));
        let literals = metamodel[feature].ty.data_type().map_or(&[][..], |id| &metamodel[id].literals);
        parts.extend(literals.iter().map(|&literal| Part::Literal(feature, literal)));
    }
    parts
}

fn note(model: &Model, object: ObjectId, seen: &mut BTreeSet<Part>) {
    let metamodel = model.metamodel();
    let layout = metamodel.layout(model.class_of(object));
    seen.insert(Part::Class(model.class_of(object)));
    let linked = layout.references.iter().filter(|&&reference| !model.targets(object, reference).is_empty());
    seen.extend(linked.map(|&reference| Part::Feature(reference)));
    for &attribute in &layout.attributes {
        let declared = &metamodel[attribute];
        let single = (!declared.is_many()).then(|| model.value(object, attribute));
        for &value in single.iter().chain(model.values(object, attribute)) {
            if declared.is_many() || model.resolve(value) != declared.default.map(|text| &**text) {
                seen.insert(Part::Feature(attribute));
            }
            if let Scalar::Literal(literal) = value {
                seen.insert(Part::Literal(attribute, literal));
            }
        }
    }
}
