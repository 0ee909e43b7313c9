//! Seeded edits of a model, in place, that keep its multiplicities.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::plain::Limits;
use super::pool::{Pool, integer_range, invent};
use crate::ecore::{ClassId, FeatureId, Metamodel, Primitive, Scalar};
use crate::model::{Checkpoint, Model, ObjectId};

/// How many levels of required contents a new object may bring.
const FILL_DEPTH: usize = 6;

/// A place in a model that an edit can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Site {
    /// An attribute of an object.
    Value { object: ObjectId, attribute: FeatureId },
    /// A link that exists.
    Link { object: ObjectId, reference: FeatureId, target: ObjectId },
    /// A reference of an object that has room for one more target.
    Room { object: ObjectId, reference: FeatureId },
    /// An object that has a container.
    Object(ObjectId),
}

/// A way to change a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Takes a value from the examples.
    Redraw,
    /// Takes a value from the examples, as often as they have it.
    Resample,
    /// Takes the value of another object of the same model.
    Borrow,
    /// Takes the value of another object of the same list.
    Imitate,
    /// Takes a value next to the present one, which the examples may lack: one more or less, empty, or none.
    Nudge,
    /// Takes the default value, which the examples may lack.
    Reset,
    /// Points the link at another target.
    Retarget,
    /// Gives the link, or the contained object, to another owner.
    Move,
    /// Exchanges the targets of two links.
    Swap,
    /// Moves the target to the end of its list.
    Reorder,
    /// Removes a link that is no containment.
    Unlink,
    /// Adds a link to an object that exists.
    Link,
    /// Adds a new object to a containment.
    Create,
    /// Gives the object another class.
    Retype,
    /// Deletes the object with its contents.
    Delete,
}

impl Site {
    /// The edits that may apply here.
    pub fn edits(self, metamodel: &Metamodel) -> &'static [Edit] {
        use Edit::*;
        match self {
            Site::Value { .. } => &[Redraw, Borrow, Nudge],
            Site::Link { reference, .. } if metamodel[reference].containment => &[Move, Swap, Reorder],
            Site::Link { .. } => &[Retarget, Move, Swap, Reorder, Unlink],
            Site::Room { reference, .. } if metamodel[reference].containment => &[Create],
            Site::Room { .. } => &[Link],
            Site::Object(_) => &[Retype, Delete],
        }
    }
}

/// Edits models of one metamodel with the values of a [`Pool`]. Files that a model reaches are never the site of an edit.
#[derive(Clone, Debug)]
pub struct Editor {
    metamodel: Arc<Metamodel>,
    pool: Pool,
    /// Whether the bounds that the examples break need not be kept.
    lenient: bool,
    limits: Limits,
}

impl Editor {
    /// An editor whose edits keep all multiplicities.
    pub fn new(metamodel: Arc<Metamodel>, pool: Pool) -> Editor {
        Editor { metamodel, pool, lenient: false, limits: Limits::default() }
    }

    /// Lets edits break the multiplicities that the pool's examples break.
    pub fn lenient(self) -> Editor {
        Editor { lenient: true, ..self }
    }

    /// Keeps edits within `limits` too.
    pub(super) fn within(self, limits: Limits) -> Editor {
        Editor { limits, ..self }
    }

    /// What the editor draws from.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// Whether files store `feature`, and it is the side of its pair by which links are edited.
    pub fn is_editable(&self, feature: FeatureId) -> bool {
        let stored = |feature: FeatureId| {
            let declared = &self.metamodel[feature];
            declared.changeable && !declared.derived && !declared.transient && !self.metamodel.is_container(feature)
        };
        stored(feature)
            && !self.limits.keeps_unset(feature)
            && self.metamodel[feature].opposite.is_none_or(|opposite| feature <= opposite || !stored(opposite))
    }

    /// Whether `feature` can be edited, from its own side or from the opposite one.
    pub fn is_settable(&self, feature: FeatureId) -> bool {
        self.is_editable(feature) || self.metamodel[feature].opposite.is_some_and(|opposite| self.is_editable(opposite))
    }

    /// Every site of the model's own file.
    pub fn sites(&self, model: &Model) -> Vec<Site> {
        let mut sites = Vec::new();
        model.own_objects().for_each(|object| self.add_sites_of(model, object, &mut sites));
        sites
    }

    /// Appends the sites of one object.
    pub fn add_sites_of(&self, model: &Model, object: ObjectId, sites: &mut Vec<Site>) {
        let layout = self.metamodel.layout(model.class_of(object));
        sites.extend(model.container(object).map(|_| Site::Object(object)));
        let attributes = layout.attributes.iter().filter(|&&attribute| self.is_editable(attribute));
        sites.extend(attributes.map(|&attribute| Site::Value { object, attribute }));
        for &reference in layout.references.iter().filter(|&&reference| self.is_editable(reference)) {
            let targets = model.targets(object, reference);
            sites.extend(targets.iter().map(|&target| Site::Link { object, reference, target }));
            sites.extend(self.has_room(model, object, reference).then_some(Site::Room { object, reference }));
        }
    }

    /// Tries `edit` at `site`. If that changes nothing, would break a multiplicity, or the site is gone, the model is
    /// left as it was and the answer is `false`.
    pub fn apply(&self, model: &mut Model, site: Site, edit: Edit, rng: &mut impl Rng) -> bool {
        model.attempt(|model, checkpoint| {
            is_present(model, site)
                && self.attempt(model, site, edit, rng).is_some()
                && self.keeps_bounds(model, checkpoint)
        })
    }

    fn attempt(&self, model: &mut Model, site: Site, edit: Edit, rng: &mut impl Rng) -> Option<()> {
        match (site, edit) {
            (Site::Value { object, attribute }, _) => self.change_value(model, object, attribute, edit, rng),
            (Site::Link { object, reference, target }, _) => {
                self.change_link(model, object, reference, target, edit, rng)
            }
            (Site::Room { object, reference }, Edit::Link | Edit::Create) => {
                self.extend(model, object, reference, FILL_DEPTH, rng)
            }
            (Site::Object(object), Edit::Retype) => {
                let (_, containment) = model.container(object)?;
                let class = self.draw_class(containment, rng).filter(|&class| class != model.class_of(object))?;
                let old = model.class_of(object);
                model.retype(object, class);
                self.fill(model, object, Some(old), FILL_DEPTH, rng);
                Some(())
            }
            (Site::Object(object), Edit::Delete) => {
                model.delete(object);
                Some(())
            }
            _ => None,
        }
    }

    fn change_value(
        &self,
        model: &mut Model,
        object: ObjectId,
        attribute: FeatureId,
        edit: Edit,
        rng: &mut impl Rng,
    ) -> Option<()> {
        let declared = &self.metamodel[attribute];
        if declared.is_many() {
            let mut values = model.values(object, attribute).to_vec();
            let position = rng.random_range(0..=values.len());
            let removed = (position < values.len()).then(|| values.remove(position));
            if removed.is_none() || edit != Edit::Nudge {
                let value = model.intern(&self.pool.draw(&self.metamodel, attribute, rng));
                (!value.is_null()
                    && Some(value) != removed
                    && !(declared.multiplicity.unique && values.contains(&value)))
                .then_some(())?;
                values.insert(position, value);
            }
            model.set_list(object, attribute, values);
            return Some(());
        }
        let old = model.value(object, attribute);
        let new = match edit {
            Edit::Resample => model.intern(self.pool.resample(attribute, rng)?),
            Edit::Imitate => {
                let (container, containment) = model.container(object)?;
                let sibling = model
                    .targets(container, containment)
                    .choose(rng)
                    .filter(|&&sibling| model.is_kind_of(sibling, declared.owner))?;
                model.value(*sibling, attribute)
            }
            Edit::Reset => model.intern(&declared.default),
            Edit::Borrow => model.value(random_instance(model, declared.owner, rng)?, attribute),
            Edit::Nudge => model.intern(&self.neighbour(model.resolve(old), attribute, rng)),
            _ => model.intern(&self.pool.draw(&self.metamodel, attribute, rng)),
        };
        (new != old).then(|| model.set(object, attribute, new))
    }

    fn neighbour(&self, value: Scalar<&str>, attribute: FeatureId, rng: &mut impl Rng) -> Scalar {
        let step = if rng.random() { 1 } else { -1 };
        let primitive = self.metamodel.primitive(attribute).unwrap_or_default();
        let range = integer_range(primitive);
        match value {
            Scalar::Int(value) => Scalar::Int(value.saturating_add(step).clamp(*range.start(), *range.end())),
            Scalar::Real(value) => Scalar::Real((value * 2.0 + step as f64).round() / 2.0),
            Scalar::Bool(value) => Scalar::Bool(!value),
            Scalar::Text(_) if step < 0 && self.metamodel[attribute].default.is_null() => Scalar::Null,
            Scalar::Text(text) if primitive == Primitive::String && !text.is_empty() => Scalar::Text("".into()),
            _ => invent(&self.metamodel, attribute, rng),
        }
    }

    fn change_link(
        &self,
        model: &mut Model,
        object: ObjectId,
        reference: FeatureId,
        target: ObjectId,
        edit: Edit,
        rng: &mut impl Rng,
    ) -> Option<()> {
        let declared = &self.metamodel[reference];
        let was_last = model.targets(object, reference).last() == Some(&target);
        let mut other_owner =
            || random_instance(model, declared.owner, rng).filter(|&other| other != object && model.is_own(other));
        let other = if matches!(edit, Edit::Move | Edit::Swap) { other_owner()? } else { object };
        model.unlink(object, reference, target);
        match edit {
            Edit::Retarget if !declared.containment => {
                let new = random_instance(model, declared.ty.class()?, rng).filter(|&new| new != target)?;
                self.connect(model, object, reference, new)
            }
            Edit::Move => self.connect(model, other, reference, target),
            Edit::Swap => {
                let theirs = *model.targets(other, reference).choose(rng).filter(|&&theirs| theirs != target)?;
                model.unlink(other, reference, theirs);
                self.connect(model, object, reference, theirs)?;
                self.connect(model, other, reference, target)
            }
            Edit::Reorder if declared.multiplicity.ordered && !was_last => {
                self.connect(model, object, reference, target)
            }
            Edit::Unlink if !declared.containment => Some(()),
            _ => None,
        }
    }

    /// Links two objects, unless that repeats a link, displaces one, or makes an object contain itself.
    pub(super) fn connect(
        &self,
        model: &mut Model,
        object: ObjectId,
        reference: FeatureId,
        target: ObjectId,
    ) -> Option<()> {
        let declared = &self.metamodel[reference];
        let fits = self.has_room(model, object, reference)
            && declared.opposite.is_none_or(|opposite| self.has_room(model, target, opposite))
            && !model.targets(object, reference).contains(&target)
            && !(declared.containment && model.ancestry(object).any(|above| above == target));
        fits.then(|| model.link(object, reference, target))
    }

    /// Gives a reference one more target: a new object if it is a containment, else one that exists.
    fn extend(
        &self,
        model: &mut Model,
        object: ObjectId,
        reference: FeatureId,
        depth: usize,
        rng: &mut impl Rng,
    ) -> Option<()> {
        let declared = &self.metamodel[reference];
        if !declared.containment {
            return self.connect(model, object, reference, random_instance(model, declared.ty.class()?, rng)?);
        }
        let (depth, class) = (depth.checked_sub(1)?, self.draw_class(reference, rng)?);
        let part = self.has_room(model, object, reference).then(|| model.create(class))?;
        model.link(object, reference, part);
        self.fill(model, part, None, depth, rng);
        Some(())
    }

    /// Draws the attributes of `object` that it did not have as an `old`, and adds the links that it requires.
    fn fill(&self, model: &mut Model, object: ObjectId, old: Option<ClassId>, depth: usize, rng: &mut impl Rng) {
        let features = &self.metamodel.layout(model.class_of(object)).features;
        for &feature in
            features.iter().filter(|&&feature| old.is_none_or(|old| !self.metamodel.has_feature(old, feature)))
        {
            let declared = &self.metamodel[feature];
            let linkable = declared
                .opposite
                .is_some_and(|opposite| self.is_editable(opposite) && !self.metamodel[opposite].containment);
            if !self.is_editable(feature) && !linkable {
                continue;
            }
            if !declared.is_reference() && !declared.is_many() {
                let value = model.intern(&self.pool.draw(&self.metamodel, feature, rng));
                model.set(object, feature, value);
                continue;
            }
            let required = declared.multiplicity.lower.min(64) as usize;
            for _ in 0..3 * required {
                if model.count(object, feature) >= required {
                    break;
                } else if declared.is_reference() {
                    self.extend(model, object, feature, depth, rng);
                } else {
                    self.change_value(model, object, feature, Edit::Redraw, rng);
                }
            }
        }
    }

    fn draw_class(&self, containment: FeatureId, rng: &mut impl Rng) -> Option<ClassId> {
        let classes: Vec<_> = self.metamodel.concrete_descendants(self.metamodel[containment].ty.class()?).collect();
        self.pool.draw_class(&classes, rng)
    }

    pub(super) fn has_room(&self, model: &Model, object: ObjectId, reference: FeatureId) -> bool {
        let count = model.targets(object, reference).len();
        self.metamodel[reference].multiplicity.upper.is_none_or(|upper| count < upper as usize)
            && self.limits.admits(reference, count + 1)
    }

    pub(super) fn keeps_bounds(&self, model: &Model, checkpoint: &Checkpoint) -> bool {
        let within = |object: ObjectId, feature: FeatureId| {
            let declared = &self.metamodel[feature];
            !self.metamodel.has_feature(model.class_of(object), feature)
                || declared.multiplicity.admits(model.count(object, feature))
                || declared.derived
                || declared.transient
                || self.lenient && self.pool.is_out_of_bounds(feature)
        };
        model.changes_since(checkpoint).filter(|&(object, _)| model.exists(object)).all(|(object, feature)| {
            match feature {
                Some(feature) => within(object, feature),
                None => self
                    .metamodel
                    .layout(model.class_of(object))
                    .features
                    .iter()
                    .all(|&feature| within(object, feature)),
            }
        })
    }
}

/// Whether earlier edits have left `site` in the model.
fn is_present(model: &Model, site: Site) -> bool {
    let has = |object, feature| model.exists(object) && model.metamodel().has_feature(model.class_of(object), feature);
    match site {
        Site::Value { object, attribute: feature } | Site::Room { object, reference: feature } => has(object, feature),
        Site::Link { object, reference, target } => {
            has(object, reference) && model.targets(object, reference).contains(&target)
        }
        Site::Object(object) => model.exists(object),
    }
}

/// An instance of `class` or a subclass, drawn evenly.
pub fn random_instance(model: &Model, class: ClassId, rng: &mut impl Rng) -> Option<ObjectId> {
    let mut extents = model.metamodel().layout(class).descendants.iter().map(|&class| model.extent(class));
    let total: usize = extents.clone().map(<[_]>::len).sum();
    let mut index = (total > 0).then(|| rng.random_range(0..total))?;
    extents.find_map(|extent| {
        let found = extent.get(index).copied();
        index = index.saturating_sub(extent.len());
        found
    })
}
