//! A small model that breaks a rule, and what the rule looks at in it.

use indexmap::IndexSet;

use crate::ecore::FeatureId;
use crate::generate::{Constraint, Finder, Goal, random_stream, shrink};
use crate::learn::Problem;
use crate::model::{Model, ObjectId};
use crate::ocl::{Environment, Evaluator, Expr, ExprKind, Iteration, Op, TypeOp};
use crate::project::Label;
use crate::report::diagram::Focus;
use crate::rules::Rule;

const MOST_CULPRITS: usize = 3;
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
    let compiled = environment.compile(&rule.body);
    let culprits = |model: &Model| {
        let evaluator = Evaluator::new(model);
        let objects = model.instances(rule.context).filter(|&object| model.is_own(object));
        objects.filter(|&object| !evaluator.holds(&compiled, object)).take(MOST_CULPRITS).collect::<Vec<_>>()
    };
    let culprit = *culprits(&model).first()?;
    // The rule must go on failing for the same reason: "too many" must not become "none", nor false invalid.
    let verdict = |model: &Model| Evaluator::new(model).test(&compiled, culprit).ok();
    let is_filled = |model: &Model, feature: FeatureId| model.count(culprit, feature) > 0;
    let own_reads = reads(environment, &model, &rule.body, &[culprit]).into_iter().filter(|read| read.0 == culprit);
    let filled: Vec<_> = own_reads.map(|read| read.1).filter(|&feature| is_filled(&model, feature)).collect();
    let before = verdict(&model);
    shrink(&mut model, |model| {
        model.exists(culprit) && filled.iter().all(|&feature| is_filled(model, feature)) && verdict(model) == before
    });
    let seen = reads(environment, &model, &rule.body, &[culprit]);
    // Objects that the shrinking has made culprits would only distract.
    let mut marked = vec![culprit];
    marked.extend(culprits(&model).into_iter().filter(|&other| other != culprit && !rule.body.uses_self()));
    Some(Illustration { focus: Focus { culprits: marked, reads: seen }, model, example })
}

/// The stored features that `body` can read on `culprits`, each with its object, whatever its filters would say.
fn reads(environment: &Environment, model: &Model, body: &Expr, culprits: &[ObjectId]) -> Vec<(ObjectId, FeatureId)> {
    let mut tracer = Tracer { environment, model, variables: Vec::new(), reads: IndexSet::new() };
    tracer.trace(body, &culprits.iter().copied().collect());
    tracer.reads.into_iter().collect()
}

type Objects = IndexSet<ObjectId>;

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
