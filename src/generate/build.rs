//! Edits that bring new objects, together with all that those require.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::blueprint::required;
use super::finder::Finder;
use super::random_instance;
use super::shrink::deprived;
use crate::ecore::{ClassId, FeatureId};
use crate::model::{Checkpoint, Model, ObjectId};

/// From this many new objects on, the simplest class is chosen wherever there is a choice.
const MODEST: usize = 8;

/// One edit in the making. Its methods leave the model half changed when they fail, so run them in an attempt.
pub(super) struct Builder<'a> {
    finder: &'a Finder,
    model: &'a mut Model,
    rng: &'a mut ChaCha8Rng,
    /// How many objects it may bring.
    room: usize,
    /// New and retyped objects, which may still lack something.
    unfinished: Vec<ObjectId>,
}

impl<'a> Builder<'a> {
    /// Makes a change, and then supplies what the multiplicities require. If either fails, nothing is changed.
    pub fn edit<T>(
        finder: &Finder,
        model: &mut Model,
        rng: &mut ChaCha8Rng,
        room: usize,
        change: impl FnOnce(&mut Builder) -> Option<T>,
    ) -> Option<T> {
        let mut result = None;
        model.attempt(|model, checkpoint| {
            let mut builder = Builder { finder, model, rng, room, unfinished: Vec::new() };
            result = change(&mut builder).filter(|_| builder.finish(checkpoint).is_some());
            result.is_some()
        });
        result
    }

    /// Adds an object of `class` wherever there is room, and containers for it if need be. Unless it is `needed`, it
    /// brings no further root that would look out of place.
    pub fn add(&mut self, class: ClassId, needed: bool) -> Option<ObjectId> {
        let facts = self.finder.blueprint.of(class);
        facts.height?;
        let room = (0..2 * facts.holders.len().min(8)).find_map(|_| {
            let containment = *facts.holders.choose(self.rng)?;
            let owner = self.owner_with_room(containment)?;
            Some((owner, containment))
        });
        match (room, facts.home) {
            (Some((owner, containment)), _) => self.add_in(owner, containment, class),
            (None, Some((owner_class, containment))) => {
                let owner = self.owner_with_room(containment).or_else(|| self.add(owner_class, needed))?;
                self.add_in(owner, containment, class)
            }
            (None, None) if needed || facts.repeats_as_root => self.create(class),
            (None, None) => None,
        }
    }

    /// Links `object` to a new object.
    pub fn link_new(&mut self, object: ObjectId, reference: FeatureId, needed: bool) -> Option<ObjectId> {
        let class = self.draw_class(reference)?;
        if self.finder.metamodel()[reference].containment {
            return self.add_in(object, reference, class);
        }
        let target = self.add(class, needed)?;
        self.link(object, reference, target).map(|()| target)
    }

    /// Links two objects. Where an end has room for one target only, the old one gives way.
    pub fn link(&mut self, object: ObjectId, reference: FeatureId, target: ObjectId) -> Option<()> {
        let (metamodel, model) = (self.finder.metamodel(), &mut *self.model);
        if let Some(containment) = metamodel[reference].opposite.filter(|_| metamodel.is_container(reference)) {
            return self.link(target, containment, object);
        }
        let declared = &metamodel[reference];
        let is_misfit = declared.containment
            && (model.ancestry(object).any(|above| above == target)
                || !model.is_own(target)
                || !self.finder.editor.has_room(model, object, reference));
        let is_possible = !is_misfit
            && model.is_own(object)
            && (declared.opposite.is_none() || model.is_own(target))
            && !model.targets(object, reference).contains(&target);
        is_possible.then(|| model.link(object, reference, target))
    }

    /// Removes a link that is no containment. An end that requires a target gets another.
    pub fn unlink(&mut self, object: ObjectId, reference: FeatureId, target: ObjectId) -> Option<()> {
        self.model.unlink(object, reference, target);
        Some(())
    }

    /// Deletes an object that has a container. Objects that require it get another target.
    pub fn delete(&mut self, object: ObjectId) -> Option<()> {
        self.model.container(object).map(|_| self.model.delete(object))
    }

    /// Gives an object another class that fits its container.
    pub fn retype(&mut self, object: ObjectId) -> Option<()> {
        let (_, containment) = self.model.container(object)?;
        let old = self.model.class_of(object);
        let class = self.draw_class(containment).filter(|&class| class != old)?;
        self.model.retype(object, class);
        self.draw_values(object, Some(old));
        Some(())
    }

    /// Adds an object with no container.
    pub fn create(&mut self, class: ClassId) -> Option<ObjectId> {
        let object = (self.unfinished.len() < self.room).then(|| self.model.create(class))?;
        self.draw_values(object, None);
        Some(object)
    }

    fn add_in(&mut self, owner: ObjectId, containment: FeatureId, class: ClassId) -> Option<ObjectId> {
        let part = self.create(class)?;
        self.link(owner, containment, part).map(|()| part)
    }

    fn owner_with_room(&mut self, containment: FeatureId) -> Option<ObjectId> {
        let owner = random_instance(self.model, self.finder.metamodel()[containment].owner, self.rng)?;
        (self.model.is_own(owner) && self.finder.editor.has_room(self.model, owner, containment)).then_some(owner)
    }

    fn draw_class(&mut self, reference: FeatureId) -> Option<ClassId> {
        let blueprint = &self.finder.blueprint;
        let classes = blueprint.fillers(reference);
        if self.unfinished.len() < MODEST {
            return self.finder.draw_class(classes, self.rng);
        }
        let demands = |class| (blueprint.of(class).height, required(self.finder.metamodel(), class).count());
        let start = self.rng.random_range(0..classes.len().max(1));
        classes[start..].iter().chain(&classes[..start]).copied().min_by_key(|&class| demands(class))
    }

    /// Draws the attributes of `object` that it did not have as an `old`.
    fn draw_values(&mut self, object: ObjectId, old: Option<ClassId>) {
        let metamodel = self.finder.metamodel();
        for &attribute in &metamodel.layout(self.model.class_of(object)).attributes {
            if self.finder.editor.is_editable(attribute) && old.is_none_or(|old| !metamodel.has_feature(old, attribute))
            {
                self.finder.assign(self.model, object, attribute, self.rng);
            }
        }
        self.unfinished.push(object);
    }

    fn finish(&mut self, checkpoint: &Checkpoint) -> Option<()> {
        let metamodel = self.finder.metamodel();
        // Contents come first, because the links can then go to them.
        let (mut contained, mut linked) = (0, 0);
        let mut left_short = deprived(self.model, checkpoint);
        while linked < self.unfinished.len() || !left_short.is_empty() {
            let is_containment = contained < self.unfinished.len();
            let next = if is_containment { &mut contained } else { &mut linked };
            let Some(&object) = self.unfinished.get(*next) else {
                let (object, reference) = left_short.pop()?;
                self.supply(object, reference)?;
                continue;
            };
            *next += 1;
            for feature in required(metamodel, self.model.class_of(object)) {
                if metamodel[feature].is_reference() && metamodel[feature].containment == is_containment {
                    self.supply(object, feature)?;
                }
            }
        }
        self.finder.editor.keeps_bounds(self.model, checkpoint).then_some(())
    }

    /// Gives a reference the targets that it lacks: objects that exist if it can, else new ones.
    pub fn supply(&mut self, object: ObjectId, reference: FeatureId) -> Option<()> {
        let metamodel = self.finder.metamodel();
        let declared = &metamodel[reference];
        while self.model.count(object, reference) < declared.multiplicity.lower as usize {
            (self.model.is_own(object) && !metamodel.is_container(reference)).then_some(())?;
            if declared.containment || self.link_existing(object, reference).is_none() {
                self.link_new(object, reference, true)?;
            }
        }
        Some(())
    }

    fn link_existing(&mut self, object: ObjectId, reference: FeatureId) -> Option<()> {
        let Builder { finder, model, rng, .. } = self;
        let ty = finder.metamodel()[reference].ty.class()?;
        let drawn = random_instance(model, ty, rng)?;
        finder.editor.connect(model, object, reference, drawn).or_else(|| {
            let all: Vec<_> = model.instances(ty).collect();
            let (before, after) = all.split_at(rng.random_range(0..all.len()));
            after.iter().chain(before).find_map(|&target| finder.editor.connect(model, object, reference, target))
        })
    }
}
