//! From an object to its URI fragment.

use std::fmt::Write;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::find::Keys;
use super::ids::IdKind;
use crate::ecore::{FeatureId, vocabulary};
use crate::model::{Datum, FileId, MapValue, Model, ObjectId, StrId};

/// What EMF escapes in a name or in the value of a key, besides control characters.
const ESCAPED_IN_NAME: &str = " \"#%&',/:<>";
/// The same for the source of an annotation.
const ESCAPED_IN_SOURCE: &str = " \"#%/<>?[\\]^`{|}";

/// The URI fragments of a model's objects. After the first, one costs time in proportion to the object's depth.
#[derive(Debug)]
pub struct Fragments<'m> {
    model: &'m Model,
    /// By file.
    roots: Vec<OnceLock<Roots>>,
    /// The elements of Ecore that have earlier siblings with their label, and how many.
    namesakes: OnceLock<FxHashMap<ObjectId, usize>>,
    /// The objects that stand in a feature map under the name of a global element: that name, and the entry's index.
    substitutes: OnceLock<FxHashMap<ObjectId, (&'m str, usize)>>,
}

/// How the steps of a path are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Emf,
    Positional,
    /// By position, but a global element of an XML Schema goes by its name alone.
    Dump,
}

/// The roots of a file with their numbers, ascending. An only root has no number.
#[derive(Clone, Debug)]
struct Roots(Vec<(ObjectId, usize)>);

impl Roots {
    fn new(all: Vec<Option<ObjectId>>) -> Roots {
        Roots(
            all.iter().zip(0..).filter_map(|(&root, number)| Some((root?, number))).filter(|_| all.len() > 1).collect(),
        )
    }
}

impl<'m> Fragments<'m> {
    /// Prepares nothing until it is asked.
    pub fn new(model: &'m Model) -> Fragments<'m> {
        Fragments {
            model,
            roots: vec![OnceLock::new(); model.files().len()],
            namesakes: OnceLock::new(),
            substitutes: OnceLock::new(),
        }
    }

    /// The fragment that EMF gives `object`: its id if it has one, or else a path by names, keys and positions.
    pub fn of(&self, object: ObjectId) -> String {
        let id = IdKind::ALL.into_iter().find_map(|kind| kind.of(self.model, object));
        id.map_or_else(|| self.path(object, Style::Emf), String::from)
    }

    /// The path to `object` by positions alone, such as `//@books.0/@chapters.2`.
    pub fn positional(&self, object: ObjectId) -> String {
        self.path(object, Style::Positional)
    }

    pub(super) fn path(&self, object: ObjectId, style: Style) -> String {
        let model = self.model;
        let (mut root, mut steps) = (object, smallvec::SmallVec::<[_; 8]>::new());
        while let Some((container, feature)) = model.container_in_file(root) {
            steps.push((container, feature, root));
            root = container;
        }
        let mut path = String::from("/");
        if let Some(number) = self.root_number(model.file_of(root), root) {
            let _ = write!(path, "{number}");
        }
        for &(container, feature, child) in steps.iter().rev() {
            path.push('/');
            let by_names = style == Style::Emf && model.is_kind_of(container, vocabulary().e_model_element);
            match by_names.then(|| label(model, child)).flatten() {
                Some(label) => self.push_label(&mut path, child, label),
                None => self.push_feature(&mut path, container, feature, child, style),
            }
        }
        path
    }

    fn root_number(&self, file: FileId, root: ObjectId) -> Option<usize> {
        let Roots(roots) = self.roots[file.index()].get_or_init(|| Roots::new(self.model.numbered_roots(file)));
        roots.binary_search_by_key(&root, |&(root, _)| root).ok().map(|found| roots[found].1)
    }

    /// Numbers the roots of the model's own file without gaps.
    pub(super) fn renumber_own_roots(&mut self) {
        self.roots[FileId::OWN.index()] = Roots::new(self.model.roots(FileId::OWN).map(Some).collect()).into();
    }

    fn push_label(&self, path: &mut String, child: ObjectId, own: Label) {
        let (model, mark) = (self.model, if own.is_annotation { "%" } else { "" });
        path.push_str(mark);
        match own.name {
            Some(name) => push_escaped(
                path,
                model.text(name),
                if own.is_annotation { ESCAPED_IN_SOURCE } else { ESCAPED_IN_NAME },
            ),
            None => path.push('%'),
        }
        path.push_str(mark);
        if let Some(earlier) = self.namesakes().get(&child) {
            let _ = write!(path, ".{earlier}");
        }
    }

    fn namesakes(&self) -> &FxHashMap<ObjectId, usize> {
        self.namesakes.get_or_init(|| {
            let (model, mut namesakes, mut labelled) = (self.model, FxHashMap::default(), Vec::new());
            for container in model.objects().filter(|&object| model.is_kind_of(object, vocabulary().e_model_element)) {
                labelled.clear();
                labelled.extend(model.contents(container).filter_map(|child| Some((label(model, child)?, child))));
                labelled.sort_by_key(|&(label, _)| label);
                for group in labelled.chunk_by(|a, b| a.0 == b.0) {
                    namesakes.extend(group.iter().zip(0..).skip(1).map(|(&(_, child), earlier)| (child, earlier)));
                }
            }
            namesakes
        })
    }

    fn push_feature(&self, path: &mut String, container: ObjectId, feature: FeatureId, child: ObjectId, style: Style) {
        let (model, meta) = (self.model, self.model.metamodel());
        let declared = &meta[feature];
        path.push('@');
        let map = declared.map.or(declared.is_map.then_some(feature));
        match (map.and_then(|map| Some((map, self.substitutes().get(&child)?))), style) {
            (Some((_, (name, _))), Style::Dump) => return path.push_str(name),
            (Some((map, (_, index))), _) if style == Style::Emf || declared.is_map => {
                return path.push_str(&format!("{}.{index}", meta[map].name));
            }
            _ => path.push_str(&declared.name),
        }
        if declared.is_many() && style == Style::Emf && !declared.keys.is_empty() {
            self.push_keys(path, child, &declared.keys);
        } else if declared.is_many() {
            // A list that was read from a file is in ascending order.
            let siblings = model.targets(container, feature);
            let index =
                siblings.binary_search(&child).ok().or_else(|| siblings.iter().position(|&found| found == child));
            let _ = write!(path, ".{}", index.unwrap_or_default());
        }
    }

    fn substitutes(&self) -> &FxHashMap<ObjectId, (&'m str, usize)> {
        let (model, meta) = (self.model, self.model.metamodel());
        let in_map = move |object, map| {
            model.map_entries(object, map).zip(0..).filter_map(move |((name, value), index)| {
                let MapValue::Object(child) = value else { return None };
                (meta[model.container(child)?.1].name != name && model.container(child)?.0 == object)
                    .then_some((child, (name, index)))
            })
        };
        let maps = |object| meta.layout(model.class_of(object)).references.iter().filter(|&&id| meta[id].is_map);
        let in_object = |object| maps(object).flat_map(move |&map| in_map(object, map));
        self.substitutes.get_or_init(|| model.objects().flat_map(in_object).collect())
    }

    fn push_keys(&self, path: &mut String, child: ObjectId, keys: &[FeatureId]) {
        let meta = self.model.metamodel();
        let quoted = |value: &Option<String>| {
            let mut text = String::new();
            value.as_ref().map_or("null".into(), |value| {
                push_escaped(&mut text, value, ESCAPED_IN_NAME);
                format!("'{text}'")
            })
        };
        let pairs = keys.iter().zip(key_values(self.model, child, keys)).map(|(&key, values)| {
            let (name, list) = (&meta[key].name, values.iter().map(quoted).collect::<Vec<_>>().join(","));
            if meta[key].is_many() { format!("{name}=[{list}]") } else { format!("{name}={list}") }
        });
        let _ = write!(path, "[{}]", pairs.collect::<Vec<_>>().join(","));
    }
}

fn push_escaped(path: &mut String, text: &str, escaped: &str) {
    for c in text.chars() {
        if c < ' ' || escaped.contains(c) {
            let _ = write!(path, "%{:02X}", u32::from(c));
        } else {
            path.push(c);
        }
    }
}

/// What a path calls an element of Ecore by: its name, or the source of an annotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label {
    pub(super) is_annotation: bool,
    pub(super) name: Option<StrId>,
}

pub(super) fn label(model: &Model, object: ObjectId) -> Option<Label> {
    let ecore = vocabulary();
    let is_annotation = model.is_kind_of(object, ecore.e_annotation);
    let attribute = if is_annotation {
        Some(ecore.source)
    } else {
        model.is_kind_of(object, ecore.e_named_element).then_some(ecore.name)
    };
    let name = if let Datum::Text(name) = model.value(object, attribute?) { Some(name) } else { None };
    Some(Label { is_annotation, name })
}

pub(super) fn key_values(model: &Model, object: ObjectId, keys: &[FeatureId]) -> Keys {
    let meta = model.metamodel();
    let of_key = |&key: &FeatureId| {
        let print = |value: &Datum| {
            let ty = meta[key].ty.data_type().filter(|_| !value.is_null())?;
            Some(meta.print_value(ty, model.resolve(*value)).into_owned())
        };
        if meta[key].is_many() {
            model.values(object, key).iter().map(print).collect()
        } else {
            vec![print(&model.value(object, key))]
        }
    };
    keys.iter().map(of_key).collect()
}
