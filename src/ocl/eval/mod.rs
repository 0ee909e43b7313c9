//! From a typed expression to its value.
//!
//! [`rewrite`] brings an expression into a few basic forms, [`compile`] picks a [`plan`] for it, and [`run`] runs that.

mod compile;
mod join;
mod plan;
mod rewrite;
mod run;
mod safety;

use std::cell::{Cell, RefCell};
use std::time::Instant;

use rustc_hash::FxHashMap;

pub use plan::Compiled;

use super::limits::Budget;
use super::{Limit, Truth, Value};
use crate::ecore::ClassId;
use crate::model::{Model, ObjectId};
use plan::CacheKey;
use run::{Indexes, Item, Run, Scope};

type Results<'m> = FxHashMap<(CacheKey, Option<ObjectId>), Option<Value<'m>>>;

/// Runs compiled expressions on one model, and keeps the results that they share.
///
/// Making one allocates nothing, so after an edit of the model, make another.
pub struct Evaluator<'m> {
    model: &'m Model,
    budget: Budget,
    /// The values of what does not depend on `self`, and of costly derived features by object.
    results: RefCell<Results<'m>>,
    kept_elements: Cell<usize>,
    indexes: Indexes<'m>,
}

impl<'m> Evaluator<'m> {
    /// An evaluator that has computed nothing yet.
    #[inline]
    pub fn new(model: &'m Model) -> Evaluator<'m> {
        Evaluator {
            model,
            budget: Budget::default(),
            results: RefCell::default(),
            kept_elements: Cell::new(0),
            indexes: Indexes::default(),
        }
    }

    /// Gives up with [`Limit::Time`] after `deadline`.
    pub fn with_deadline(mut self, deadline: Instant) -> Evaluator<'m> {
        self.budget.deadline = Some(deadline);
        self
    }

    /// The model.
    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// How many elements it has visited.
    #[cfg(test)]
    pub(super) fn steps(&self) -> usize {
        self.budget.spent.get()
    }

    /// Whether a condition is `true` of `object`.
    #[inline]
    pub fn holds(&self, condition: &Compiled, object: ObjectId) -> bool {
        self.test(condition, object) == Ok(Truth::True)
    }

    /// The value of a condition on `object`.
    #[inline]
    pub fn test(&self, condition: &Compiled, object: ObjectId) -> Result<Truth, Limit> {
        debug_assert_eq!(condition.free_variables, 0, "only `evaluate_with` takes the values of variables");
        self.budget.settle(Run::new(self, condition).truth(&condition.plan, &Scope::of(Item::Object(object))))
    }

    /// Tests each instance of `class` in the model's own file, counts it in `tested`, and reports it unless the condition
    /// is `true`. It stops at the first object on which a limit is passed.
    #[inline]
    pub fn test_all(
        &self,
        condition: &Compiled,
        class: ClassId,
        tested: &mut usize,
        mut report: impl FnMut(ObjectId, Truth),
    ) -> Result<(), (ObjectId, Limit)> {
        let (model, run) = (self.model, Run::new(self, condition));
        for &class in &model.metamodel().layout(class).descendants {
            for &object in model.extent(class) {
                if model.is_own(object) {
                    *tested += 1;
                    match self.budget.settle(run.truth(&condition.plan, &Scope::of(Item::Object(object)))) {
                        Ok(Truth::True) => {}
                        Ok(truth) => report(object, truth),
                        Err(limit) => return Err((object, limit)),
                    }
                }
            }
        }
        Ok(())
    }

    /// The value of an expression on `object`.
    pub fn evaluate(&self, expression: &Compiled, object: ObjectId) -> Result<Value<'m>, Limit> {
        self.evaluate_with(expression, object, &[])
    }

    /// The value of a sub-expression, given the values of the variables around it, the outermost first.
    ///
    /// # Panics
    /// If it reads a variable that has no value.
    pub fn evaluate_with(
        &self,
        expression: &Compiled,
        object: ObjectId,
        variables: &[Value<'m>],
    ) -> Result<Value<'m>, Limit> {
        let used = &variables[variables.len() - expression.free_variables..];
        let value = Run::new(self, expression).value_with(&expression.plan, &Scope::of(Item::Object(object)), used);
        self.budget.settle(value.unwrap_or(Value::Invalid))
    }
}
