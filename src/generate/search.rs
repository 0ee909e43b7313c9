//! Simulated annealing towards a goal, on one model that is edited in place.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;
use smallvec::SmallVec;

use super::constraint::{Constraint, Standing};
use super::finder::{Finder, Goal};
use super::moves::{Aim, Mover};
use super::random_instance;
use crate::ecore::ClassId;
use crate::model::Model;
use crate::validate;

/// A step that breaks one more rule, at a cost of about 1.3, is taken one time in twenty-five.
const TEMPERATURE: f64 = 0.4;
/// What a step pays for each object that it adds, so that a search which is stuck does not fill the model.
const GROWTH_COST: f64 = 0.08;

/// A model on its way to a goal.
pub(super) struct Search<'a> {
    finder: &'a Finder,
    pub model: &'a mut Model,
    pub rng: &'a mut ChaCha8Rng,
    /// Each rule of the goal, with whether it is to hold.
    demands: Vec<(&'a Constraint, bool)>,
    standings: Vec<Standing>,
    /// Steps that lead to more objects than this are not taken.
    pub most_objects: usize,
}

impl<'a> Search<'a> {
    pub fn new(finder: &'a Finder, goal: &Goal<'a>, model: &'a mut Model, rng: &'a mut ChaCha8Rng) -> Search<'a> {
        let to_break = goal.breaks.iter().map(|&constraint| (constraint, false));
        let demands: Vec<_> = to_break.chain(goal.keeps.iter().map(|&constraint| (constraint, true))).collect();
        let standings = demands.iter().map(|&(constraint, holds)| constraint.standing(model, holds)).collect();
        let most_objects = model.object_count() + 100;
        Search { finder, model, rng, demands, standings, most_objects }
    }

    /// Takes up to `steps` steps, and says whether the goal is met.
    pub fn settle(&mut self, steps: usize) -> bool {
        self.run(steps, |rng| -TEMPERATURE * rng.random::<f64>().ln())
    }

    /// As `settle`, but takes only steps that lead closer, so that the model changes as little as it can.
    pub fn approach(&mut self, steps: usize) -> bool {
        self.run(steps, |_| -1e-9)
    }

    fn run(&mut self, steps: usize, allowance: impl Fn(&mut ChaCha8Rng) -> f64) -> bool {
        for _ in 0..steps {
            let unmet = self.standings.iter().zip(&self.demands).filter(|(standing, _)| standing.cost > 0.0);
            let Some((standing, &(constraint, holds))) = unmet.choose(self.rng) else { return true };
            let culprit = standing.culprits.choose(self.rng).copied();
            let allowance = allowance(self.rng);
            self.step(allowance, |mover| match culprit {
                Some((object, gap)) if holds || mover.rng.random_ratio(19, 20) => {
                    mover.aimed(Aim { constraint, object, gap })
                }
                _ => mover.add(constraint.context()),
            });
        }
        self.standings.iter().all(|standing| standing.cost == 0.0)
    }

    /// Makes a change to a model that meets the goal, and mends it within `steps` steps, or else takes it back.
    pub fn disturb(&mut self, steps: usize, change: impl FnOnce(&mut Mover) -> Option<()>) -> bool {
        let checkpoint = self.model.checkpoint();
        let is_met = self.step(f64::INFINITY, change) && self.settle(steps);
        if is_met {
            self.model.commit(checkpoint);
        } else {
            self.model.rollback(checkpoint);
            self.standings.fill(Standing::default());
        }
        is_met
    }

    /// Takes a model that meets the goal on a random walk among such models, towards about `size` objects.
    pub fn vary(&mut self, size: usize, steps: usize) {
        let classes = self.favourite_classes();
        for _ in 0..steps {
            let count = self.model.object_count();
            self.most_objects = count.max(size) + 12;
            let constraint = self.demands.choose(self.rng).map(|&(constraint, _)| constraint);
            match (self.rng.random_range(0..12), constraint) {
                (0..3, _) if count < size => self.disturb(100, |mover| {
                    let &(class, _) = classes.choose_weighted(mover.rng, |&(_, weight)| weight).ok()?;
                    mover.place(class, false)
                }),
                (0..3, _) if count > size => self.disturb(4, |mover| mover.any_object().and_then(|o| mover.delete(o))),
                // A rule's boundaries are found by pushing against them.
                (3..6, Some(constraint)) => self.disturb(6, |mover| {
                    let object = random_instance(mover.model, constraint.context(), mover.rng)?;
                    mover.aimed(Aim { constraint, object, gap: 0.0 })
                }),
                _ => self.disturb(12, |mover| mover.anywhere()),
            };
        }
    }

    /// Removes objects, with the repairs that this needs, for as long as that leaves fewer.
    pub fn tighten(&mut self, rounds: usize) {
        for _ in 0..rounds {
            self.most_objects = self.model.object_count().saturating_sub(1);
            self.disturb(12, |mover| mover.any_object().and_then(|object| mover.delete(object)));
        }
    }

    /// Removes half of the objects or, where they cannot go, changes some.
    pub fn wear_down(&mut self) {
        let count = self.model.object_count();
        for _ in 0..3 * count {
            if 2 * self.model.object_count() > count {
                self.tighten(1);
            }
        }
        self.most_objects = self.model.object_count();
        if 4 * self.most_objects > 3 * count || count < 6 {
            for _ in 0..count {
                self.disturb(12, |mover| mover.anywhere());
            }
        }
    }

    /// Each model has a mix of classes of its own, so that none is always rare, or always there.
    fn favourite_classes(&mut self) -> Vec<(ClassId, f64)> {
        let weigh = |&class: &ClassId| (class, self.finder.weight(class) * self.rng.random::<f64>().powi(2));
        self.finder.blueprint.classes.iter().map(weigh).collect()
    }

    /// Makes a change, and keeps it if the cost rises by no more than `allowance`.
    fn step(&mut self, mut allowance: f64, change: impl FnOnce(&mut Mover) -> Option<()>) -> bool {
        let Search { finder, model, rng, demands, standings, most_objects } = self;
        let before = model.object_count();
        let room = most_objects.saturating_sub(before) + 1;
        model.attempt(|model, checkpoint| {
            let is_changed = change(&mut Mover { finder, model, rng, room }).is_some();
            if !is_changed || model.object_count() > *most_objects {
                return false;
            }
            allowance -= GROWTH_COST * model.object_count().saturating_sub(before) as f64;
            let changes: SmallVec<[_; 16]> = model.changes_since(checkpoint).collect();
            let touched = (0..demands.len()).filter(|&index| demands[index].0.is_affected(model, &changes));
            let touched: SmallVec<[_; 16]> = touched.collect();
            allowance += touched.iter().map(|&index| standings[index].cost).sum::<f64>();
            let mut updates = SmallVec::<[_; 8]>::new();
            for index in touched {
                let standing = demands[index].0.standing(model, demands[index].1);
                allowance -= standing.cost;
                if allowance < 0.0 {
                    return false;
                }
                if standing.cost > 0.0 || standings[index].cost > 0.0 {
                    updates.push((index, standing));
                }
            }
            let has_new_key =
                changes.iter().any(|(_, feature)| feature.is_some_and(|id| finder.keyed.contains(id.index())));
            let is_taken = allowance >= 0.0 && (!has_new_key || validate::structure(model).is_empty());
            updates.into_iter().filter(|_| is_taken).for_each(|(index, standing)| standings[index] = standing);
            is_taken
        })
    }
}
