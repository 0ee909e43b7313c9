//! The steps of the search: edits aimed at what a rule reads, and edits at random.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;

use super::build::Builder;
use super::constraint::Constraint;
use super::finder::Finder;
use super::shrink::delete_with_dependents;
use super::values::{fresh, magnitude, near, number};
use super::{Edit, Site, random_instance};
use crate::ecore::{ClassId, FeatureId, Scalar};
use crate::model::{Model, ObjectId};

/// Makes one step. A method that answers `None` may leave the model half changed, so run it in an attempt.
pub(super) struct Mover<'a> {
    pub finder: &'a Finder,
    pub model: &'a mut Model,
    pub rng: &'a mut ChaCha8Rng,
    /// How many objects the step may add.
    pub room: usize,
}

/// The rule that a step is meant to turn, on one object.
#[derive(Clone, Copy)]
pub(super) struct Aim<'a> {
    pub constraint: &'a Constraint,
    pub object: ObjectId,
    /// How far the object is from the verdict that is wanted.
    pub gap: f64,
}

impl Mover<'_> {
    /// Changes something that the rule reads when it is run on the object.
    pub fn aimed(&mut self, aim: Aim) -> Option<()> {
        match self.rng.random_range(0..100) {
            // The easy way out, and so a rare one: else the classes with hard rules would have no objects.
            0 => self.delete(aim.object),
            1..4 => self.anywhere(),
            4..16 if !aim.constraint.reads.extents.is_empty() => {
                let class = *aim.constraint.reads.extents.choose(self.rng)?;
                match random_instance(self.model, class, self.rng) {
                    Some(object) if self.rng.random() => self.delete(object),
                    Some(_) if class == aim.constraint.context() && self.rng.random_ratio(1, 4) => {
                        self.place(class, true)
                    }
                    _ => self.add(class),
                }
            }
            _ => match self.wander(aim)? {
                (object, None) => self.build(|builder| builder.retype(object)),
                (object, Some(feature)) if self.finder.metamodel()[feature].is_reference() => {
                    self.change_links(object, feature)
                }
                (object, Some(attribute)) => self.change_value_for(aim, object, attribute),
            },
        }
    }

    /// Changes any feature of any object.
    pub fn anywhere(&mut self) -> Option<()> {
        let (object, metamodel) = (self.any_object()?, self.finder.metamodel());
        let layout = metamodel.layout(self.model.class_of(object));
        // New objects come with drawn values but only the links that they need, so links get the larger share.
        let features = if self.rng.random_ratio(2, 3) { &layout.references } else { &layout.attributes };
        match features.choose(self.rng) {
            Some(&reference) if metamodel[reference].is_reference() => self.change_links(object, reference),
            Some(&attribute) => self.change_value(object, attribute),
            None => self.rng.random_ratio(1, 8).then(|| self.build(|builder| builder.retype(object)))?,
        }
    }

    /// Adds an object of `class` or a subclass. Only the first may bring a root that looks out of place.
    pub fn add(&mut self, class: ClassId) -> Option<()> {
        let is_first = self.model.instances(class).all(|object| !self.model.is_own(object));
        self.place(class, is_first)
    }

    /// As [`Builder::add`], for `class` or a subclass.
    pub fn place(&mut self, class: ClassId, needed: bool) -> Option<()> {
        let classes = self.finder.metamodel().concrete_descendants(class);
        let class = classes.filter(|&class| self.finder.blueprint.of(class).height.is_some()).choose(self.rng)?;
        let needed = needed && !self.finder.has_one_root();
        self.build(|builder| builder.add(class, needed))
    }

    /// Deletes an object. Those that require it go too, or get another in its place.
    pub fn delete(&mut self, object: ObjectId) -> Option<()> {
        if self.model.is_own(object) && self.rng.random_ratio(1, 3) {
            return self.build(|builder| builder.delete(object));
        }
        delete_with_dependents(self.model, object).then_some(())
    }

    pub fn any_object(&mut self) -> Option<ObjectId> {
        let limit = self.model.id_limit();
        let drawn = (0..8).filter(|_| limit > 0).map(|_| ObjectId::new(self.rng.random_range(0..limit)));
        let found = drawn.into_iter().find(|&object| self.model.exists(object) && self.model.is_own(object));
        found.or_else(|| self.model.own_objects().choose(self.rng))
    }

    fn build<T>(&mut self, change: impl FnOnce(&mut Builder) -> Option<T>) -> Option<()> {
        Builder::edit(self.finder, self.model, self.rng, self.room, change).map(drop)
    }

    /// Walks from the aim along the features that the rule reads, and stops at one of them or, with `None`, at an
    /// object whose class may matter.
    fn wander(&mut self, aim: Aim) -> Option<(ObjectId, Option<FeatureId>)> {
        let (metamodel, reads, model) = (self.finder.metamodel(), &aim.constraint.reads, &*self.model);
        let mut object = match reads.extents.choose(self.rng) {
            Some(&class) if self.rng.random() => random_instance(model, class, self.rng).unwrap_or(aim.object),
            _ => aim.object,
        };
        for _ in 0..8 {
            let class = model.class_of(object);
            if reads.structure && self.rng.random_ratio(1, 3) {
                let around = model.container(object).map(|(container, _)| container).into_iter();
                object = around.chain(model.contents(object).take(1)).choose(self.rng).unwrap_or(object);
                continue;
            }
            let feature = reads.features.iter().filter(|&&read| metamodel.has_feature(class, read)).choose(self.rng);
            let Some(&feature) = feature.filter(|_| !(reads.kinds && self.rng.random_ratio(1, 8))) else {
                // The rule may come here by a derived feature or against a reference, which no step follows.
                let owner = metamodel[*reads.features.choose(self.rng)?].owner;
                match random_instance(model, owner, self.rng) {
                    Some(other) if !reads.kinds || self.rng.random_ratio(1, 4) => object = other,
                    _ => return Some((object, None)),
                }
                continue;
            };
            let targets = if metamodel[feature].is_reference() { model.targets(object, feature) } else { &[] };
            match targets.choose(self.rng) {
                Some(&target) if reads.looks_into(model, target) && self.rng.random_ratio(3, 5) => object = target,
                _ => return Some((object, Some(feature))),
            }
        }
        None
    }

    fn change_links(&mut self, object: ObjectId, reference: FeatureId) -> Option<()> {
        let (metamodel, editor) = (self.finder.metamodel(), &self.finder.editor);
        (editor.is_settable(reference) && self.model.is_own(object)).then_some(())?;
        let declared = &metamodel[reference];
        let target = self.model.targets(object, reference).choose(self.rng).copied();
        let has_room = editor.has_room(self.model, object, reference);
        let Some(target) = target.filter(|_| !has_room || self.rng.random_ratio(3, 5)) else {
            return self.add_link(object, reference);
        };
        let site = match declared.opposite.filter(|_| !editor.is_editable(reference)) {
            Some(opposite) => Site::Link { object: target, reference: opposite, target: object },
            None => Site::Link { object, reference, target },
        };
        let is_part = declared.containment;
        match self.rng.random_range(0..10) {
            _ if !self.model.is_own(target) && declared.opposite.is_some() => None,
            _ if metamodel.is_container(reference) => self.apply(site, Edit::Move),
            0..3 if is_part => self.delete(target),
            0..4 if !is_part && declared.multiplicity.lower < self.model.count(object, reference) as u32 => {
                self.build(|builder| builder.unlink(object, reference, target))
            }
            0..7 if !is_part => {
                self.model.unlink(object, reference, target);
                self.add_link(object, reference)?;
                // The old target may have required the link.
                self.build(|builder| declared.opposite.map_or(Some(()), |opposite| builder.supply(target, opposite)))
            }
            7 if self.model.is_own(target) => self.build(|builder| builder.retype(target)),
            _ => {
                let edit = *site.edits(metamodel).choose(self.rng)?;
                self.apply(site, edit)
            }
        }
    }

    fn add_link(&mut self, object: ObjectId, reference: FeatureId) -> Option<()> {
        let declared = &self.finder.metamodel()[reference];
        let new_in_ten = if declared.containment { 8 } else { 3 };
        match random_instance(self.model, declared.ty.class()?, self.rng) {
            Some(target) if !self.rng.random_ratio(new_in_ten, 10) => {
                self.build(|builder| builder.link(object, reference, target))
            }
            _ => self.build(|builder| builder.link_new(object, reference, false)),
        }
    }

    fn change_value(&mut self, object: ObjectId, attribute: FeatureId) -> Option<()> {
        let (metamodel, site) = (self.finder.metamodel(), Site::Value { object, attribute });
        (self.finder.editor.is_editable(attribute) && self.model.is_own(object)).then_some(())?;
        let is_narrow = self.finder.safe_values.contains_key(&attribute);
        match self.rng.random_range(0..12) {
            0..2 if !is_narrow => self.apply(site, Edit::Nudge),
            2..5 if !metamodel[attribute].is_many() => self.apply(site, Edit::Borrow),
            5 if !metamodel[attribute].is_many() && metamodel[attribute].default.is_null() => {
                self.put(object, attribute, &Scalar::Null)
            }
            6 if !is_narrow && self.finder.editor.pool().values(attribute).is_empty() => {
                let negative = -f64::from(self.rng.random_range(1..4));
                self.put(object, attribute, &number(metamodel, attribute, negative)?)
            }
            _ => {
                let value = self.finder.draw(attribute, self.rng);
                self.put(object, attribute, &value)
            }
        }
    }

    fn change_value_for(&mut self, aim: Aim, object: ObjectId, attribute: FeatureId) -> Option<()> {
        let (metamodel, reads) = (self.finder.metamodel(), &aim.constraint.reads);
        (self.finder.editor.is_editable(attribute) && self.model.is_own(object)).then_some(())?;
        let old = self.some_value(object, attribute);
        let value = match self.rng.random_range(0..12) {
            0..3 if !reads.patterns.is_empty() && self.rng.random_ratio(3, 4) => {
                let text = Scalar::Text(reads.patterns.choose(self.rng)?.draw(self.rng).into());
                near(metamodel, attribute, &old, &text, self.rng)
            }
            0..4 => reads.constants.choose(self.rng).and_then(|at| near(metamodel, attribute, &old, at, self.rng)),
            4..6 => self.value_in_sight(aim).and_then(|at| near(metamodel, attribute, &old, &at, self.rng)),
            6..8 if aim.gap > 0.0 => {
                let shift = if self.rng.random() { aim.gap } else { -aim.gap };
                // Where the rule multiplies or divides the value by a constant, the gap is scaled by it.
                let factor = reads.constants.choose(self.rng).and_then(magnitude).filter(|&factor| factor != 0.0);
                let shift = match (factor, self.rng.random_range(0..6)) {
                    (Some(factor), 0 | 1) => shift / factor,
                    (Some(factor), 2) => shift * factor,
                    _ => shift,
                };
                let serial = self.rng.random_range(2..100);
                let shifted = magnitude(&old).and_then(|old| number(metamodel, attribute, old + shift));
                shifted
                    .or_else(|| self.rng.random_ratio(1, 4).then(|| fresh(metamodel, attribute, old.clone(), serial)))
            }
            _ => None,
        };
        match value.filter(|value| *value != old) {
            Some(value) => self.put(object, attribute, &value),
            None => self.change_value(object, attribute),
        }
    }

    /// The value of some attribute that the rule reads.
    fn value_in_sight(&mut self, aim: Aim) -> Option<Scalar> {
        let metamodel = self.finder.metamodel();
        let (object, attribute) = (0..4).find_map(|_| match self.wander(aim)? {
            (object, Some(feature)) if !metamodel[feature].is_reference() => Some((object, feature)),
            _ => None,
        })?;
        Some(self.some_value(object, attribute))
    }

    fn some_value(&mut self, object: ObjectId, attribute: FeatureId) -> Scalar {
        let value = match self.finder.metamodel()[attribute].is_many() {
            true => self.model.values(object, attribute).choose(self.rng).copied().unwrap_or_default(),
            false => self.model.value(object, attribute),
        };
        value.map(|&text| self.model.text(text).into())
    }

    /// Sets a value, or puts it into a list.
    fn put(&mut self, object: ObjectId, attribute: FeatureId, value: &Scalar) -> Option<()> {
        let (bounds, value) = (self.finder.metamodel()[attribute].multiplicity, self.model.intern(value));
        if !bounds.is_many() {
            let is_new = value != self.model.value(object, attribute) && bounds.admits((!value.is_null()).into());
            return is_new.then(|| self.model.set(object, attribute, value));
        }
        let mut values = self.model.values(object, attribute).to_vec();
        if value.is_null() || bounds.unique && values.contains(&value) {
            return None;
        }
        let position = self.rng.random_range(0..=values.len());
        values.splice(position..values.len().min(position + 1), [value]);
        bounds.admits(values.len()).then(|| self.model.set_list(object, attribute, values))
    }

    fn apply(&mut self, site: Site, edit: Edit) -> Option<()> {
        self.finder.editor.apply(self.model, site, edit, self.rng).then_some(())
    }
}
