//! A small model that breaks a rule, and what the rule looks at in it.

use indexmap::IndexSet;

use super::excerpt::excerpt;
use crate::ecore::FeatureId;
use crate::generate::{Constraint, Finder, Goal, random_stream, shrink};
use crate::learn::Problem;
use crate::model::{Model, ObjectId};
use crate::ocl::{Environment, Evaluator, Expr, ExprKind, Iteration, Op, TypeOp};
use crate::project::Label;
use crate::report::diagram::Focus;
use crate::rules::Rule;

const MOST_CULPRITS: usize = 3;
/// The most objects in a model that is shrunk one deletion at a time.
const SHRINKABLE: usize = 400;
/// No more objects of one collection are followed.
const WIDEST: usize = 32;
/// How long a model that breaks a rule is sought, where no example does.
const STEPS: usize = 2000;

pub struct Illustration {
    pub model: Model,
    pub focus: Focus,
    /// The example that it was cut from, unless it was made up.
    pub example: Option<usize>,
}

/// Cuts down `example`, which breaks `rule`, or else a model that `finder` makes to break it.
pub fn illustrate(
    problem: &Problem,
    rule: &Rule,
    example: Option<usize>,
    finder: Option<&Finder>,
) -> Option<Illustration> {
    let environment = problem.environment;
    let mut model = match example {
        Some(example) => problem.examples[example].model.clone(),
        None => {
            let constraint = Constraint::new(environment, rule.context, &rule.body);
            let goal = Goal { keeps: Vec::new(), breaks: vec![&constraint] };
            let starts: Vec<_> = problem.labelled(Label::Valid).map(|(_, model)| model).collect();
            finder?.find(&goal, &starts, STEPS, &mut random_stream(0, 0))?
        }
    };
    let tests: Vec<_> =
        [rule.body.clone()].into_iter().chain(presences(&rule.body)).map(|test| environment.compile(&test)).collect();
    let mut culprit = {
        let evaluator = Evaluator::new(&model);
        model.instances(rule.context).find(|&object| model.is_own(object) && !evaluator.holds(&tests[0], object))?
    };
    // The rule must go on failing for the same reason: "too many" must not become "none", nor false invalid.
    let verdicts = |model: &Model, culprit| {
        let evaluator = Evaluator::new(model);
        tests.iter().map(|test| evaluator.test(test, culprit).ok()).collect::<Vec<_>>()
    };
    let before = verdicts(&model, culprit);
    if model.object_count() > SHRINKABLE {
        let first = ObjectId::new(0);
        (model, culprit) = (excerpt(&model, culprit, SHRINKABLE / 2, |model| verdicts(model, first) == before), first);
    }
    if model.object_count() <= SHRINKABLE {
        shrink(&mut model, |model| model.exists(culprit) && verdicts(model, culprit) == before);
    }
    // A rule that does not read `self` blames all objects alike. Elsewhere, further culprits would only distract.
    let others = model.instances(rule.context).filter(|&other| other != culprit && !rule.body.uses_self());
    let culprits = [culprit].into_iter().chain(others).take(MOST_CULPRITS).collect();
    let mut tracer = Tracer { environment, model: &model, variables: Vec::new(), reads: IndexSet::new() };
    tracer.trace(&rule.body, &[culprit].into());
    Some(Illustration { focus: Focus { culprits, reads: tracer.reads.into_iter().collect() }, model, example })
}

/// For each collection that `body` counts or runs through, the test whether it has anything.
fn presences(body: &Expr) -> impl Iterator<Item = Expr> {
    body.descendants().filter(|part| part.free_variables() == 0).filter_map(|part| match part.kind() {
        ExprKind::Iterate { iteration: Iteration::One, source, variables, body } => {
            Some(source.iterate_declaring(Iteration::Exists, variables.clone(), body.clone()))
        }
        _ => (part.ty().is_collection() || part.ty().is_object()).then(|| part.not_empty()),
    })
}

type Objects = IndexSet<ObjectId>;

/// Finds the stored features that an expression can read, each with its object, whatever its filters would say.
struct Tracer<'a> {
    environment: &'a Environment,
    model: &'a Model,
    /// The objects that each variable in scope can stand for.
    variables: Vec<Objects>,
    reads: IndexSet<(ObjectId, FeatureId)>,
}

impl Tracer<'_> {
    /// The objects that `expr` can give, or hold.
    fn trace(&mut self, expr: &Expr, this: &Objects) -> Objects {
        let model = self.model;
        match expr.kind() {
            ExprKind::This => this.clone(),
            ExprKind::Variable(index) => self.variables.iter().rev().nth(*index as usize).cloned().unwrap_or_default(),
            ExprKind::AllInstances(ty) => {
                ty.class().into_iter().flat_map(|class| model.instances(class)).take(WIDEST).collect()
            }
            ExprKind::Property(source, feature) => {
                let mut owners = self.trace(source, this);
                owners.retain(|&owner| model.metamodel().has_feature(model.class_of(owner), *feature));
                if !self.environment.is_stored(*feature) {
                    return Objects::new();
                }
                self.reads.extend(owners.iter().map(|&owner| (owner, *feature)));
                owners.retain(|_| model.metamodel()[*feature].is_reference());
                owners.iter().flat_map(|&owner| model.targets(owner, *feature)).copied().take(WIDEST).collect()
            }
            ExprKind::Call(Op::OclContainer, source, _) => {
                self.trace(source, this).iter().filter_map(|&object| Some(model.container(object)?.0)).collect()
            }
            ExprKind::TypeCall(TypeOp::SelectByKind | TypeOp::SelectByType, source, ty) => {
                let fits = |object: &ObjectId| ty.class().is_some_and(|class| model.is_kind_of(*object, class));
                self.trace(source, this).into_iter().filter(fits).collect()
            }
            ExprKind::Iterate { iteration, source, variables, body } => {
                let mut members = self.trace(source, this);
                loop {
                    let (count, results) = (members.len(), self.inside(&members, variables.len(), body, this));
                    match iteration {
                        Iteration::Collect | Iteration::CollectNested => return results,
                        Iteration::Closure => members.extend(results),
                        _ => {}
                    }
                    if members.len() == count || members.len() > WIDEST {
                        return members;
                    }
                }
            }
            ExprKind::Let { value, body, .. } => {
                let value = self.trace(value, this);
                self.inside(&value, 1, body, this)
            }
            _ => {
                let operands =
                    expr.operands().map(|(operand, bound)| self.inside(&Objects::new(), bound as usize, operand, this));
                operands.flatten().collect()
            }
        }
    }

    /// Traces `body` with `count` more variables, which all stand for `objects`.
    fn inside(&mut self, objects: &Objects, count: usize, body: &Expr, this: &Objects) -> Objects {
        let depth = self.variables.len();
        self.variables.resize(depth + count, objects.clone());
        let results = self.trace(body, this);
        self.variables.truncate(depth);
        results
    }
}
