//! What a diagram shows: which objects, which of their values, and which links.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::Focus;
use crate::ecore::FeatureId;
use crate::model::{Model, ObjectId};
use crate::phrase::quoted;
use crate::report::values::values;
use crate::validate::object_name;

/// The most objects around a culprit, and in a diagram of a whole model.
const NEIGHBOURHOOD: usize = 10;
const WHOLE: usize = 40;
const LONGEST_LINE: usize = 36;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Read,
    Culprit,
}

pub struct Object {
    pub class: String,
    pub name: Option<String>,
    pub lines: Vec<String>,
    pub role: Role,
}

pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub contains: bool,
    pub is_read: bool,
}

pub struct Scene {
    pub objects: Vec<Object>,
    /// Containments come first.
    pub links: Vec<Link>,
    /// How many objects a diagram of a whole model has no room for.
    pub hidden: usize,
}

impl Scene {
    pub fn new(model: &Model, focus: &Focus) -> Scene {
        let read: IndexSet<_> = read_objects(model, focus).collect();
        let mut shown: IndexSet<_> = match focus.culprits.is_empty() {
            true => model.objects().take(WHOLE).collect(),
            false => read.iter().copied().take(NEIGHBOURHOOD).collect(),
        };
        // A container helps to find a culprit and to tell namesakes apart, unless it has no name or holds everything.
        let name = |object| object_name(model, object).map(|name| (model.class_of(object), name));
        let has_namesake = |object| {
            name(object).is_some() && shown.iter().any(|&other| other != object && name(other) == name(object))
        };
        let placed: Vec<_> =
            shown.iter().copied().filter(|&object| focus.culprits.contains(&object) || has_namesake(object)).collect();
        let containers = placed.iter().filter_map(|&object| Some(model.container(object)?.0));
        let room = NEIGHBOURHOOD.saturating_sub(shown.len());
        shown.extend(containers.filter(|&it| name(it).is_some() && model.container(it).is_some()).take(room));
        let view = View {
            model,
            is_whole: focus.culprits.is_empty(),
            reads: focus.reads.iter().copied().collect(),
            shown,
            placed,
        };
        let role = |object| match (focus.culprits.contains(object), read.contains(object)) {
            (true, _) => Role::Culprit,
            (false, true) => Role::Read,
            (false, false) => Role::Plain,
        };
        let objects = view.shown.iter().map(|object| view.object(*object, role(object))).collect();
        let mut links: Vec<_> = view.shown.iter().flat_map(|&object| view.links(object)).collect();
        links.sort_by_key(|link| !link.contains);
        let hidden = if view.is_whole { model.object_count() - view.shown.len() } else { 0 };
        Scene { objects, links, hidden }
    }
}

fn read_objects(model: &Model, focus: &Focus) -> impl Iterator<Item = ObjectId> {
    let references = focus.reads.iter().filter(|(_, feature)| model.metamodel()[*feature].is_reference());
    let targets = references.flat_map(|&(object, reference)| model.targets(object, reference));
    focus.culprits.iter().copied().chain(focus.reads.iter().map(|read| read.0)).chain(targets.copied())
}

struct View<'a> {
    model: &'a Model,
    is_whole: bool,
    reads: FxHashSet<(ObjectId, FeatureId)>,
    shown: IndexSet<ObjectId>,
    /// The objects that are shown with the link from their container.
    placed: Vec<ObjectId>,
}

impl View<'_> {
    fn object(&self, object: ObjectId, role: Role) -> Object {
        let metamodel = self.model.metamodel();
        let class = self.model.class_of(object);
        let name = object_name(self.model, object).map(|name| shortened(&name));
        let features = metamodel.layout(class).features.iter();
        let lines = features.filter_map(|&feature| {
            let value = self.line(object, feature, name.as_deref())?;
            Some(shortened(&format!("{}: {value}", metamodel[feature].name)))
        });
        let lines: Vec<_> = lines.collect();
        let name = name.filter(|name| !lines.iter().any(|line| line.ends_with(&format!(": {}", quoted(name)))));
        Object { class: shortened(&metamodel[class].name), lines, name, role }
    }

    /// What the box of `object` says of `feature`: a value, or of a reference what no link shows.
    fn line(&self, object: ObjectId, feature: FeatureId, name: Option<&str>) -> Option<String> {
        let (declared, is_read) = (&self.model.metamodel()[feature], self.reads.contains(&(object, feature)));
        if !is_read && (!self.is_whole || declared.derived || declared.transient) {
            return None;
        }
        let values: Vec<_> = if declared.is_reference() {
            let targets = self.model.targets(object, feature);
            let hidden = targets.iter().filter(|target| !self.shown.contains(*target)).count();
            if !targets.is_empty() {
                return (hidden > 0).then(|| format!("{hidden} not shown"));
            }
            Vec::new()
        } else {
            values(self.model, object, feature)
        };
        match values.as_slice() {
            [] => is_read.then(|| "none".to_owned()),
            [only] if !is_read && name.is_some_and(|name| *only == quoted(name)) => None,
            _ => Some(values.join(", ")),
        }
    }

    fn links(&self, object: ObjectId) -> Vec<Link> {
        let metamodel = self.model.metamodel();
        let references = metamodel.layout(self.model.class_of(object)).references.iter();
        let pairs = references.flat_map(|&by| self.model.targets(object, by).iter().map(move |&target| (by, target)));
        let links = pairs.filter_map(|(reference, target)| {
            let (from, to) = (self.shown.get_index_of(&object)?, self.shown.get_index_of(&target)?);
            let (declared, is_read) = (&metamodel[reference], self.reads.contains(&(object, reference)));
            let is_read_back = declared.opposite.is_some_and(|opposite| self.reads.contains(&(target, opposite)));
            let stands_for_both = match declared.opposite {
                None => true,
                Some(_) if metamodel.is_container(reference) => false,
                Some(opposite) => declared.containment || (reference, from) <= (opposite, to),
            };
            let is_context = self.is_whole || declared.containment && self.placed.contains(&target);
            let link = Link { from, to, label: shortened(&declared.name), contains: declared.containment, is_read };
            (is_read || is_context && stands_for_both && !is_read_back).then_some(link)
        });
        links.collect()
    }
}

fn shortened(text: &str) -> String {
    match text.chars().nth(LONGEST_LINE) {
        Some(_) => text.chars().take(LONGEST_LINE - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
