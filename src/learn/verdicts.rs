//! The truth of expressions on every object of a set of models, by the evaluator, computed once.

use std::sync::{Arc, OnceLock, RwLock};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::ecore::ClassId;
use crate::model::{Model, ObjectId};
use crate::ocl::{Environment, Evaluator, Expr, Truth};

/// An object of one of several models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// The index of the model.
    pub model: u32,
    /// The object.
    pub object: ObjectId,
}

/// An expression's value by row. A row in neither set is `null` or `invalid`, or could not be evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Truths {
    /// The rows on which it is `true`.
    pub holds: FixedBitSet,
    /// The rows on which it is `false`.
    pub fails: FixedBitSet,
}

/// A cache of [`Truths`] that threads can share.
pub struct Verdicts<'a> {
    environment: &'a Environment,
    models: Vec<&'a Model>,
    rows: Vec<OnceLock<Vec<Row>>>,
    truths: RwLock<FxHashMap<(ClassId, Expr), Arc<Truths>>>,
}

impl<'a> Verdicts<'a> {
    /// An empty cache for `models`.
    pub fn new(environment: &'a Environment, models: &[&'a Model]) -> Verdicts<'a> {
        let rows = environment.metamodel().classes().map(|_| OnceLock::new()).collect();
        Verdicts { environment, models: models.to_vec(), rows, truths: RwLock::default() }
    }

    /// The instances of `class` in the models' own files, model by model.
    pub fn rows(&self, class: ClassId) -> &[Row] {
        self.rows[class.index()].get_or_init(|| rows(&self.models, class))
    }

    /// The value of `condition` on each of the [`rows`](Verdicts::rows) of `class`.
    pub fn truth(&self, class: ClassId, condition: &Expr) -> Arc<Truths> {
        let key = (class, condition.clone());
        let known = self.truths.read().expect("no thread panics with the lock").get(&key).cloned();
        known.unwrap_or_else(|| {
            let truths = Arc::new(self.evaluate(class, condition));
            self.truths.write().expect("no thread panics with the lock").insert(key, truths.clone());
            truths
        })
    }

    /// The objects on which `condition` does not hold, for each model that has any.
    pub fn culprits(&self, class: ClassId, condition: &Expr) -> Vec<(usize, Vec<ObjectId>)> {
        let rows = self.rows(class);
        let broken: Vec<Row> = self.truth(class, condition).holds.zeroes().map(|row| rows[row]).collect();
        let of_model = |rows: &[Row]| (rows[0].model as usize, rows.iter().map(|row| row.object).collect());
        broken.chunk_by(|a, b| a.model == b.model).map(of_model).collect()
    }

    /// As [`truth`](Verdicts::truth), for a condition that is not worth keeping.
    pub(super) fn evaluate(&self, class: ClassId, condition: &Expr) -> Truths {
        let (rows, compiled) = (self.rows(class), self.environment.compile(condition));
        let mut truths =
            Truths { holds: FixedBitSet::with_capacity(rows.len()), fails: FixedBitSet::with_capacity(rows.len()) };
        let mut position = 0..;
        for of_model in rows.chunk_by(|a, b| a.model == b.model) {
            let evaluator = Evaluator::new(self.models[of_model[0].model as usize]);
            for (row, position) in of_model.iter().zip(&mut position) {
                match evaluator.test(&compiled, row.object) {
                    Ok(Truth::True) => truths.holds.insert(position),
                    Ok(Truth::False) => truths.fails.insert(position),
                    _ => {}
                }
            }
        }
        truths
    }
}

/// The instances of `class` in the own files of `models`, model by model.
pub(super) fn rows(models: &[&Model], class: ClassId) -> Vec<Row> {
    let mut rows = Vec::new();
    for (model, index) in models.iter().zip(0..) {
        rows.extend(
            model.instances(class).filter(|&object| model.is_own(object)).map(|object| Row { model: index, object }),
        );
    }
    rows
}
