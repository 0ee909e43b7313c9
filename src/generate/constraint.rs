//! A rule, made ready for the search.

use num_traits::ToPrimitive;
use smallvec::SmallVec;

use super::gap::gap;
use super::pattern::Pattern;
use crate::ecore::{ClassId, FeatureId, Scalar};
use crate::model::{Model, ObjectId};
use crate::ocl::{Compiled, Environment, Evaluator, Expr, ExprKind, Op, Truth, Value};
use crate::rules::Rule;

/// What it costs that a rule which is to be broken has no object to break it. Any object costs less.
const NO_OBJECT: f64 = 3.0;

/// A condition on the objects of a class, which the [`Finder`](super::Finder) can keep or break.
#[derive(Clone, Debug)]
pub struct Constraint {
    context: ClassId,
    body: Compiled,
    gap_to_true: Compiled,
    gap_to_false: Compiled,
    pub(super) reads: Reads,
}

/// What a rule's verdict depends on, and the values that it mentions.
#[derive(Clone, Debug, Default)]
pub(super) struct Reads {
    /// Ascending.
    pub features: Vec<FeatureId>,
    /// The classes whose `allInstances()` it takes.
    pub extents: Vec<ClassId>,
    /// Whether it asks for containers or contents in general.
    pub structure: bool,
    /// Whether it asks for an object's class.
    pub kinds: bool,
    pub constants: Vec<Scalar>,
    pub patterns: Vec<Pattern>,
}

/// How far a model is from keeping a rule, or from breaking it.
#[derive(Clone, Debug, Default)]
pub(super) struct Standing {
    /// 0 if it is there.
    pub cost: f64,
    /// The objects to work on, each with its gap.
    pub culprits: SmallVec<[(ObjectId, f64); 2]>,
}

impl Constraint {
    /// The constraint that `body` is true of each object of `context`.
    pub fn new(environment: &Environment, context: ClassId, body: &Expr) -> Constraint {
        let compile_gap = |wanted| environment.compile(&gap(environment.metamodel(), body, wanted));
        Constraint {
            context,
            body: environment.compile(body),
            gap_to_true: compile_gap(true),
            gap_to_false: compile_gap(false),
            reads: Reads::of(environment, body),
        }
    }

    /// The constraint that a rule states.
    pub fn of(environment: &Environment, rule: &Rule) -> Constraint {
        Constraint::new(environment, rule.context, &rule.body)
    }

    /// The class whose objects it is about.
    pub fn context(&self) -> ClassId {
        self.context
    }

    /// Whether it is true of every object of the model's own file.
    pub fn is_kept_by(&self, model: &Model) -> bool {
        let evaluator = Evaluator::new(model);
        self.subjects(model).all(|object| evaluator.holds(&self.body, object))
    }

    /// Whether some object breaks it. If a limit stops its evaluation, it is neither kept nor broken.
    pub fn is_broken_by(&self, model: &Model) -> bool {
        self.culprits(model).next().is_some()
    }

    /// The objects of the model's own file that break it.
    pub fn culprits(&self, model: &Model) -> impl Iterator<Item = ObjectId> {
        let evaluator = Evaluator::new(model);
        self.subjects(model).filter(move |&object| evaluator.test(&self.body, object).is_ok_and(|is| is != Truth::True))
    }

    /// How far `model` is from keeping it: 0 if it does, and more with each culprit and with the size of its fault.
    pub fn distance(&self, model: &Model) -> f64 {
        self.standing(model, true).cost
    }

    fn subjects(&self, model: &Model) -> impl Iterator<Item = ObjectId> {
        model.instances(self.context).filter(|&object| model.is_own(object))
    }

    /// How far the model is from the state in which the constraint `holds`, or is broken.
    pub(super) fn standing(&self, model: &Model, holds: bool) -> Standing {
        let evaluator = Evaluator::new(model);
        let measure = |gap: &Compiled, object| {
            (object, evaluator.evaluate(gap, object).ok().as_ref().and_then(approximately).unwrap_or(1.0))
        };
        let cost = |gap: f64| 1.0 + (gap.clamp(0.0, 1e12).ln_1p() / 2.0);
        if holds {
            let failing = self.subjects(model).filter(|&object| !evaluator.holds(&self.body, object));
            let culprits: SmallVec<_> = failing.map(|object| measure(&self.gap_to_true, object)).collect();
            return Standing { cost: culprits.iter().map(|&(_, gap)| cost(gap)).sum(), culprits };
        }
        if self.is_broken_by(model) {
            return Standing::default();
        }
        let mut culprits: SmallVec<[_; 2]> = self.subjects(model).map(|o| measure(&self.gap_to_false, o)).collect();
        let nearest = culprits.iter().map(|&(_, gap)| gap).min_by(f64::total_cmp);
        // Any object may be the one, but work that has begun on one should go on.
        culprits.retain(|(_, gap)| nearest.is_some_and(|nearest| *gap <= 2.0 * nearest + 1.0));
        let cost = nearest.map_or(NO_OBJECT, |gap| NO_OBJECT - 1.0 / cost(gap).powi(2) * (NO_OBJECT - 0.5));
        Standing { cost, culprits }
    }

    /// Whether these changes, as [`Model::changes_since`] lists them, may have changed its verdict.
    pub(super) fn is_affected(&self, model: &Model, changes: &[(ObjectId, Option<FeatureId>)]) -> bool {
        let reads = &self.reads;
        reads.structure
            || changes.iter().any(|&(object, feature)| match feature {
                Some(feature) => reads.features.binary_search(&feature).is_ok(),
                None if model.exists(object) => true,
                None => !reads.extents.is_empty() || model.is_kind_of(object, self.context),
            })
    }
}

pub(crate) fn approximately(number: &Value<'_>) -> Option<f64> {
    match number {
        Value::Integer(number) => Some(*number as f64),
        Value::Real(number) => Some(*number),
        Value::BigInteger(number) => number.to_f64(),
        Value::Decimal(number) => number.to_f64(),
        _ => None,
    }
}

impl Reads {
    fn of(environment: &Environment, body: &Expr) -> Reads {
        let found = environment.reads(body);
        let mut reads = Reads {
            features: found.features.iter().copied().collect(),
            extents: found.extents.iter().copied().collect(),
            structure: found.containment,
            ..Reads::default()
        };
        found.bodies.iter().flat_map(|expr| expr.descendants()).for_each(|part| reads.note(part));
        reads
    }

    fn note(&mut self, part: &Expr) {
        let constant = match part.kind() {
            ExprKind::Literal(Value::Integer(value)) => Scalar::Int(*value),
            ExprKind::Literal(Value::String(text)) => Scalar::Text((**text).into()),
            ExprKind::Literal(Value::Enum(literal)) => Scalar::Literal(*literal),
            ExprKind::Literal(value) => approximately(value).map_or(Scalar::Null, Scalar::Real),
            ExprKind::Call(Op::Negate, operand, _) => {
                operand.as_literal().and_then(approximately).map_or(Scalar::Null, |value| Scalar::Real(-value))
            }
            ExprKind::Call(Op::Matches, _, patterns) => {
                self.patterns.extend(patterns.iter().filter_map(|text| Pattern::new(text.as_literal()?.as_str()?)));
                return;
            }
            ExprKind::TypeCall(..) | ExprKind::Call(Op::OclType, ..) => {
                self.kinds = true;
                return;
            }
            _ => return,
        };
        if !constant.is_null() && !self.constants.contains(&constant) {
            self.constants.push(constant);
        }
    }

    /// Whether the rule may read something of `object`, once it has come to it.
    pub fn looks_into(&self, model: &Model, object: ObjectId) -> bool {
        let class = model.class_of(object);
        self.kinds || self.structure || self.features.iter().any(|&read| model.metamodel().has_feature(class, read))
    }
}
