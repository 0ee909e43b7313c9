//! The values that decided a violation.
//!
//! The failed rule is walked from the top. Each part is run again by the evaluator, and only those that settled the
//! result are followed: the false side of an `and`, the element that a `forAll` fails on, the origin of an `invalid`.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Fact;
use super::name::{describe, describe_fully, quoted};
use crate::ecore::{ClassId, print_date};
use crate::model::{Model, ObjectId};
use crate::ocl::{BinaryOp, Compiled, Environment, Evaluator, Expr, ExprKind, Iteration, Name, Op, Truth, Value};
use crate::rules::Rule;

const MOST_FACTS: usize = 8;
const MOST_ITEMS: usize = 5;

/// How many more elements of collections may be looked at for one rule on one model. The evaluator has indexes where
/// this walk has none, so without a bound a million violations would take quadratic time.
pub(super) struct Budget(usize);

impl Budget {
    const AT_FIRST: usize = 2_000_000;
    const PER_VIOLATION: usize = 32;

    pub fn new(model: &Model) -> Budget {
        Budget(Budget::AT_FIRST + 4 * model.object_count())
    }
}

/// A part of a rule, compiled and printed when it is first needed.
pub(super) struct Part {
    expr: Expr,
    scope: Arc<Scope>,
    operands: Vec<Part>,
    compiled: OnceLock<Compiled>,
    text: OnceLock<String>,
}

/// What surrounds a part.
#[derive(Clone)]
struct Scope {
    environment: Environment,
    context: ClassId,
    variables: Vec<Name>,
}

impl Part {
    pub fn of_rule(environment: &Environment, rule: &Rule) -> Part {
        let scope = Scope { environment: environment.clone(), context: rule.context, variables: Vec::new() };
        Part::new(&rule.body, Arc::new(scope))
    }

    fn new(expr: &Expr, scope: Arc<Scope>) -> Part {
        if let ExprKind::Iterate { iteration: Iteration::One, source, variables, body } = expr.kind() {
            let matching = source.iterate_declaring(Iteration::Select, variables.clone(), body.clone());
            return Part::new(&matching.size().binary(BinaryOp::Equal, &Expr::integer(1)), scope);
        }
        let operands = expr.operands().map(|(operand, bound)| {
            Part::new(operand, if bound == 0 { scope.clone() } else { Arc::new(scope.inside(expr)) })
        });
        let operands = operands.collect();
        Part { expr: expr.clone(), scope, operands, compiled: OnceLock::new(), text: OnceLock::new() }
    }

    /// Why this rule gave `result` on `object`.
    pub fn explain<'m>(
        &'m self,
        model: &'m Model,
        evaluator: &Evaluator<'m>,
        object: ObjectId,
        result: Truth,
        budget: &mut Budget,
    ) -> Vec<Fact<'m>> {
        let is_affordable = budget.0 > 0;
        let mut walk = Walk { model, evaluator, object, variables: Vec::new(), facts: Vec::new(), left: &mut budget.0 };
        if is_affordable {
            *walk.left += Budget::PER_VIOLATION;
            walk.why(self, &result.into());
        }
        if walk.facts.is_empty() {
            walk.show_own_features(self);
        }
        walk.facts
    }

    fn text(&self) -> &str {
        let Scope { environment, context, variables } = &*self.scope;
        self.text.get_or_init(|| environment.print_open(*context, &self.expr, variables))
    }

    /// Whether its value can be read off the rule.
    fn is_evident(&self) -> bool {
        match self.expr.kind() {
            ExprKind::This => true,
            ExprKind::Variable(_) | ExprKind::AllInstances(_) | ExprKind::Defined(..) => false,
            ExprKind::Literal(_) => true,
            _ => !self.expr.uses_self() && self.operands.iter().all(Part::is_evident),
        }
    }
}

impl Scope {
    /// The scope of the body of `binder`.
    fn inside(&self, binder: &Expr) -> Scope {
        let declared = match binder.kind() {
            ExprKind::Iterate { variables, .. } => variables.as_slice(),
            ExprKind::Fold { variables, .. } => variables,
            ExprKind::Let { variable, .. } => std::slice::from_ref(variable),
            _ => &[],
        };
        let mut scope = self.clone();
        scope.variables.extend(self.environment.variable_names(self.context, declared, &self.variables));
        scope
    }
}

struct Walk<'a, 'm> {
    model: &'m Model,
    evaluator: &'a Evaluator<'m>,
    object: ObjectId,
    variables: Vec<Value<'m>>,
    facts: Vec<Fact<'m>>,
    left: &'a mut usize,
}

impl<'m> Walk<'_, 'm> {
    fn value(&mut self, part: &'m Part) -> Value<'m> {
        let compiled = part.compiled.get_or_init(|| part.scope.environment.compile(&part.expr));
        let value = self.evaluator.evaluate_with(compiled, self.object, &self.variables).unwrap_or(Value::Invalid);
        *self.left = self.left.saturating_sub(1 + value.as_collection().map_or(0, |items| items.len()));
        value
    }

    /// Records what made `part` give `value`.
    fn why(&mut self, part: &'m Part, value: &Value<'m>) {
        match (part.expr.kind(), part.operands.as_slice()) {
            _ if self.facts.len() >= MOST_FACTS => {}
            (ExprKind::Not(_), [operand]) => self.follow(operand),
            (ExprKind::Binary(op, ..), [left, right]) if op.is_logical() => self.why_logic(*op, left, right, value),
            (ExprKind::If(..), [condition, then, otherwise]) => {
                let chosen = self.value(condition);
                self.why(condition, &chosen);
                if let Value::Boolean(chosen) = chosen {
                    self.why(if chosen { then } else { otherwise }, value);
                }
            }
            (ExprKind::Let { .. }, [initial, body]) => {
                let bound = self.value(initial);
                if bound.is_invalid() {
                    self.why(initial, &bound);
                }
                self.variables.push(bound);
                self.why(body, value);
                self.variables.pop();
            }
            (ExprKind::Iterate { iteration, .. }, [source, body]) => {
                self.why_iteration(*iteration, source, body, value)
            }
            (_, operands) if value.is_invalid() => self.why_invalid(part, operands),
            (ExprKind::Binary(..) | ExprKind::Call(..) | ExprKind::TypeCall(..), operands) => {
                operands.iter().for_each(|operand| self.show(operand));
            }
            (ExprKind::Defined(..), operands) => std::iter::once(part).chain(operands).for_each(|part| self.show(part)),
            _ => self.show(part),
        }
    }

    fn follow(&mut self, part: &'m Part) {
        let value = self.value(part);
        self.why(part, &value);
    }

    fn why_logic(&mut self, op: BinaryOp, left: &'m Part, right: &'m Part, value: &Value<'m>) {
        // What each side has to be to settle the result alone.
        let settling = match (op, value.truth()) {
            (BinaryOp::Implies, Truth::True) => Some([Truth::False, Truth::True]),
            (BinaryOp::And, truth @ Truth::False)
            | (BinaryOp::Or, truth @ Truth::True)
            | (_, truth @ (Truth::Null | Truth::Invalid)) => Some([truth; 2]),
            _ => None,
        };
        match settling {
            Some([wanted, _]) if self.value(left).truth() == wanted => self.why(left, &wanted.into()),
            Some([_, wanted]) => self.why(right, &wanted.into()),
            None => [left, right].into_iter().for_each(|side| self.follow(side)),
        }
    }

    fn why_invalid(&mut self, part: &'m Part, operands: &'m [Part]) {
        let outer = operands.iter().filter(|operand| Arc::ptr_eq(&operand.scope, &part.scope));
        if let Some(cause) = outer.clone().find(|operand| self.value(operand).is_invalid()) {
            return self.why(cause, &Value::Invalid);
        }
        outer.for_each(|operand| self.show(operand));
        self.show(part);
    }

    fn why_iteration(&mut self, iteration: Iteration, source: &'m Part, body: &'m Part, value: &Value<'m>) {
        let collection = self.value(source);
        let items = match &collection {
            Value::Invalid => return self.why(source, &collection),
            Value::Collection(items) => items,
            Value::Null => &[][..],
            single => std::slice::from_ref(single),
        };
        let found = match (iteration, value.truth()) {
            (Iteration::IsUnique, Truth::False) => self.find_repeat(items, body),
            (Iteration::ForAll, Truth::True) | (Iteration::Exists, Truth::False) => false,
            (Iteration::ForAll | Iteration::Exists, _) => self.find_witness(items, body, &|found| found == value),
            _ if iteration.takes_condition() => self.find_witness(items, body, &Value::is_undefined),
            _ => self.find_witness(items, body, &Value::is_invalid),
        };
        if !found {
            self.show(source);
        }
    }

    /// Seeks values for the variables of `body` that make it give what is `wanted`, and says why they do.
    fn find_witness(&mut self, items: &[Value<'m>], body: &'m Part, wanted: &dyn Fn(&Value<'m>) -> bool) -> bool {
        let Some(name) = body.scope.variables.get(self.variables.len()) else {
            let value = self.value(body);
            return wanted(&value).then(|| self.why(body, &value)).is_some();
        };
        let position = self.facts.len();
        for item in items {
            if *self.left == 0 {
                break;
            }
            self.variables.push(item.clone());
            let found = self.find_witness(items, body, wanted);
            self.variables.pop();
            if found {
                let fact = Fact { expression: name, value: self.word(item) };
                self.facts.retain(|other| *other != fact);
                self.facts.insert(position.min(self.facts.len()), fact);
                return true;
            }
        }
        false
    }

    // A collection changes only its look-up index, which plays no part in its hash.
    #[allow(clippy::mutable_key_type)]
    fn find_repeat(&mut self, items: &[Value<'m>], body: &'m Part) -> bool {
        let mut seen = FxHashMap::default();
        for item in items {
            self.variables.push(item.clone());
            let key = self.value(body);
            self.variables.pop();
            if let Some(first) = seen.insert(key.clone(), item) {
                let both = [first, item].map(|item| match item {
                    Value::Object(object) => describe_fully(self.model, *object),
                    _ => self.word(item),
                });
                self.record(body, format!("{} for both {} and {}", self.word(&key), both[0], both[1]));
                return true;
            }
        }
        false
    }

    /// Records the value of `part`, and those that it is computed from.
    fn show(&mut self, part: &'m Part) {
        if self.facts.len() >= MOST_FACTS || part.is_evident() {
            return;
        }
        let value = self.value(part);
        let mut words = self.word(&value);
        if let (ExprKind::Call(Op::Size | Op::Sum | Op::Max | Op::Min, ..), [source]) =
            (part.expr.kind(), &*part.operands)
        {
            let items = self.value(source);
            if items.as_collection().is_some_and(|items| !items.is_empty()) {
                words = format!("{words}, of {}", self.word(&items));
            }
        }
        self.record(part, words);
        if matches!(
            part.expr.kind(),
            ExprKind::Binary(..) | ExprKind::Call(Op::StringSize | Op::Abs | Op::Div | Op::Mod, ..)
        ) {
            part.operands.iter().for_each(|operand| self.show(operand));
        }
    }

    /// Records the single stored values of `self` that `part` reads, which costs next to nothing.
    fn show_own_features(&mut self, part: &'m Part) {
        match part.expr.kind() {
            ExprKind::Property(source, feature) if *source.kind() == ExprKind::This => {
                if !self.model.metamodel()[*feature].is_many() && part.scope.environment.is_stored(*feature) {
                    self.variables.resize(part.scope.variables.len(), Value::Null);
                    self.show(part);
                }
            }
            _ => part.operands.iter().for_each(|operand| self.show_own_features(operand)),
        }
    }

    fn record(&mut self, part: &'m Part, value: String) {
        let fact = Fact { expression: part.text(), value };
        if !self.facts.contains(&fact) {
            self.facts.push(fact);
        }
    }

    fn word(&self, value: &Value) -> String {
        match value {
            Value::Collection(items) if items.is_empty() => "empty".into(),
            Value::Collection(items) => {
                let shown = if items.len() > MOST_ITEMS { MOST_ITEMS - 1 } else { items.len() };
                let mut words: Vec<_> = items[..shown].iter().map(|item| self.word(item)).collect();
                words.extend((shown < items.len()).then(|| format!("and {} more", items.len() - shown)));
                format!("{{{}}}", words.join(", "))
            }
            Value::String(text) => quoted(text),
            Value::Date(milliseconds) => print_date(*milliseconds),
            _ => value.display(self.model.metamodel(), &|object| describe(self.model, object)),
        }
    }
}
