//! Making links from what a file states of each side, so that opposites agree.
//!
//! A list keeps the order in which it is written. Where the two sides contradict each other, the side that EMF reads
//! wins. What only one side states is completed afterwards, in the file's order.

use super::losses::{Loss, Losses};
use crate::diagnostic::{Diagnostic, Place, Position, Result};
use crate::ecore::FeatureId;
use crate::model::{Model, ObjectId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub(super) source: ObjectId,
    pub(super) feature: FeatureId,
    pub(super) target: ObjectId,
}

impl Link {
    fn is_local(self, model: &Model) -> bool {
        model.file_of(self.source) == model.file_of(self.target)
    }

    fn is_made(self, model: &Model) -> bool {
        model.targets(self.source, self.feature) == [self.target]
    }
}

#[derive(Default)]
pub(super) struct Linker {
    /// Single-valued ends that EMF leaves to the other side.
    deferred: Vec<Link>,
    /// The written sides of many-to-many links.
    halves: Vec<Link>,
    previous: Option<Link>,
}

impl Linker {
    pub(super) fn add(&mut self, model: &mut Model, link: Link, position: Position, losses: &mut Losses) -> Result<()> {
        let (Link { source, feature, target }, meta) = (link, model.metamodel());
        let (declared, place) = (&meta[feature], || Place { position, ..model.place(source) });
        let repeats = self.previous.replace(link).filter(|last| (last.source, last.feature) == (source, feature));
        if let Some(last) = repeats.filter(|last| !declared.is_many() && last.target != target) {
            losses.note(Loss::Repeated(feature), place);
            self.deferred.pop_if(|deferred| *deferred == last);
        }
        if declared.containment {
            return graft(model, link, position);
        }
        let Some(opposite) = declared.opposite else {
            if declared.is_many() {
                model.push_one_side(source, feature, target)
            } else {
                model.link(source, feature, target)
            }
            return Ok(());
        };
        let back = &meta[opposite];
        let is_read_by_emf =
            declared.is_many() || back.transient || !back.is_many() && target <= source && link.is_local(model);
        if declared.is_many() && back.is_many() {
            model.push_one_side(source, feature, target);
            self.halves.push(link);
        } else if back.containment || !is_read_by_emf {
            self.deferred.push(link);
        } else if if back.is_many() { !link.is_made(model) } else { model.targets(target, opposite) != [source] } {
            if !back.is_many() && !model.targets(target, opposite).is_empty() {
                losses.note(Loss::Contradicted(feature), place);
            }
            model.link(source, feature, target);
        }
        Ok(())
    }

    pub(super) fn finish(self, model: &mut Model, losses: &mut Losses) {
        let meta = model.metamodel().clone();
        let with_opposite = |link: &Link| Some((*link, meta[link.feature].opposite?));
        for (link @ Link { source, feature, target }, opposite) in self.deferred.iter().filter_map(with_opposite) {
            if link.is_made(model) {
                continue;
            }
            let (back, is_local) = (&meta[opposite], link.is_local(model));
            let is_free = model.targets(source, feature).is_empty()
                && (back.is_many() || model.targets(target, opposite).is_empty());
            if !is_free || back.containment && (is_local || !can_adopt(model, target, source)) {
                losses.note(Loss::Contradicted(feature), || model.place(source));
                continue;
            }
            if is_local {
                losses.note(Loss::OneSided(feature), || model.place(source));
            }
            model.link(source, feature, target);
        }
        let mut written = self.halves.clone();
        written.sort_unstable();
        for (link @ Link { source, feature, target }, opposite) in self.halves.iter().filter_map(with_opposite) {
            if written.binary_search(&Link { source: target, feature: opposite, target: source }).is_err() {
                if target > source && link.is_local(model) && !meta[opposite].transient {
                    losses.note(Loss::OneSidedForward(feature), || model.place(source));
                }
                model.push_one_side(target, opposite, source);
            }
        }
    }
}

fn can_adopt(model: &Model, parent: ObjectId, child: ObjectId) -> bool {
    model.container(child).is_none() && model.ancestry(parent).all(|above| above != child)
}

/// Makes a root that is written elsewhere a child, in its place among the children that are nested.
fn graft(model: &mut Model, Link { source, feature, target }: Link, position: Position) -> Result<()> {
    let declared = &model.metamodel()[feature];
    if !can_adopt(model, source, target) {
        let message =
            format!("`{}` cannot contain this object: it has a container already, or is one of its own", declared.name);
        return Err(Diagnostic::error(message).at(Place { position, ..model.place(source) }));
    }
    if !declared.is_many() {
        model.link(source, feature, target);
        return Ok(());
    }
    let (opposite, siblings) = (declared.opposite, model.targets(source, feature));
    let is_later =
        |&&sibling: &&ObjectId| model.file_of(sibling) == model.file_of(source) && model.position(sibling) > position;
    let index = siblings.len() - siblings.iter().rev().take_while(is_later).count();
    model.insert_one_side(source, feature, index, target);
    if let Some(opposite) = opposite.filter(|&back| model.metamodel().has_feature(model.class_of(target), back)) {
        model.push_one_side(target, opposite, source);
    }
    Ok(())
}
