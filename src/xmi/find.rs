//! From a URI fragment to its object, through indexes that are built when they are first needed.

use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::fragment::{Label, key_values, label};
use super::ids::{IdKind, Ids};
use crate::ecore::{FeatureId, vocabulary};
use crate::model::{FileId, MapValue, Model, ObjectId};

/// The object of the model's own file that `fragment` names: an id, or a path such as `//@books.0`.
pub fn find(model: &Model, fragment: &str) -> Option<ObjectId> {
    Finder::default().find(model, FileId::OWN, fragment.strip_prefix('#').unwrap_or(fragment), None)
}

/// The values of each key of an object, as they are printed. `None` is null.
pub(super) type Keys = Vec<Vec<Option<String>>>;

/// Room for the labels of a usual metamodel, which spares the table its first doublings.
const FIRST_LABELS: usize = 200;

#[derive(Clone, Debug, Default)]
pub(super) struct Finder {
    roots: Vec<Option<Vec<Option<ObjectId>>>>,
    ids: FxHashMap<(FileId, IdKind), Ids>,
    /// The children with each label, of the containers that are `indexed`.
    labelled: FxHashMap<(ObjectId, Label), SmallVec<[ObjectId; 2]>>,
    indexed: FxHashSet<ObjectId>,
    keyed: FxHashMap<(ObjectId, FeatureId, Vec<FeatureId>), FxHashMap<Keys, ObjectId>>,
}

impl Finder {
    /// The object that `fragment` names in `file`, for a reference in the object `from`.
    pub(super) fn find(
        &mut self,
        model: &Model,
        file: FileId,
        fragment: &str,
        from: Option<ObjectId>,
    ) -> Option<ObjectId> {
        // A fragment may end in a query, `?…?`, that is only a hint.
        let fragment =
            fragment.strip_suffix('?').and_then(|rest| rest.rsplit_once('?')).map_or(fragment, |(before, _)| before);
        let Some(path) = fragment.strip_prefix('/') else { return self.by_id(model, file, fragment, from) };
        // Steps are short, so a plain scan beats the search that a `char` pattern starts.
        let mut steps = path.split(['/']);
        let root = match steps.next()? {
            "" => self.root(model, file, 0),
            step if let Some(id) = step.strip_prefix('?') => self.by_id(model, file, id, from),
            step => self.root(model, file, step.parse().ok()?),
        };
        steps.try_fold(root?, |object, step| match step.strip_prefix('@') {
            Some(step) => self.by_feature(model, object, step),
            None => self.by_label(model, object, step),
        })
    }

    fn by_id(&mut self, model: &Model, file: FileId, id: &str, from: Option<ObjectId>) -> Option<ObjectId> {
        IdKind::ALL.into_iter().find_map(|kind| {
            self.ids.entry((file, kind)).or_insert_with(|| Ids::new(model, file, kind)).find(model, id, from)
        })
    }

    fn root(&mut self, model: &Model, file: FileId, index: usize) -> Option<ObjectId> {
        self.roots.resize(self.roots.len().max(file.index() + 1), None);
        *self.roots[file.index()].get_or_insert_with(|| model.numbered_roots(file)).get(index)?
    }

    /// `single`, `many.3` or `many[key='value']`.
    fn by_feature(&mut self, model: &Model, object: ObjectId, step: &str) -> Option<ObjectId> {
        let meta = model.metamodel();
        let reference = |name| meta.feature_named(model.class_of(object), name).filter(|&id| meta[id].is_reference());
        if let Some((name, predicate)) = step.strip_suffix(']').and_then(|step| step.split_once('[')) {
            return self.by_keys(model, object, reference(name)?, predicate);
        }
        match numbered(step) {
            Some((name, index))
                if let Some(map) = reference(name).filter(|&id| meta[id].is_map && meta[id].map.is_none()) =>
            {
                if let (_, MapValue::Object(found)) = model.map_entries(object, map).nth(index)? {
                    Some(found)
                } else {
                    None
                }
            }
            Some((name, index)) => model.targets(object, reference(name)?).get(index).copied(),
            None => model.targets(object, reference(step).filter(|&id| !meta[id].is_many())?).first().copied(),
        }
    }

    fn by_keys(&mut self, model: &Model, object: ObjectId, feature: FeatureId, predicate: &str) -> Option<ObjectId> {
        let meta = model.metamodel();
        let class = meta[feature].ty.class()?;
        let (mut keys, mut wanted, mut rest) = (Vec::new(), Keys::new(), predicate);
        while let Some((name, after)) = rest.split_once('=') {
            let key = meta.feature_named(class, name)?;
            let ty = meta[key].ty.data_type()?;
            let (texts, after) = literals(after)?;
            let printed = |text: &str| {
                let text = percent_decode_str(text).decode_utf8_lossy();
                Some(meta.print_value(ty, meta.parse_value(ty, &text)?.map(|text| &**text)).into_owned())
            };
            wanted.push(
                texts
                    .into_iter()
                    .map(|text| text.map_or(Some(None), |text| printed(text).map(Some)))
                    .collect::<Option<_>>()?,
            );
            keys.push(key);
            rest = after.strip_prefix(',').unwrap_or(after);
        }
        let index = self.keyed.entry((object, feature, keys)).or_insert_with_key(|(_, _, keys)| {
            let fitting =
                model.targets(object, feature).iter().rev().filter(|&&target| model.is_kind_of(target, class));
            fitting.map(|&target| (key_values(model, target, keys), target)).collect()
        });
        index.get(&wanted).copied()
    }

    /// Inside an element of Ecore: `Name`, `Name.1`, `%source%` or `%source%.1`.
    fn by_label(&mut self, model: &Model, object: ObjectId, step: &str) -> Option<ObjectId> {
        if !model.is_kind_of(object, vocabulary().e_model_element) {
            return None;
        }
        let (text, count) = numbered(step).unwrap_or((step, 0));
        let source = text.strip_prefix('%').and_then(|rest| rest.strip_suffix('%'));
        let name = match source.unwrap_or(text) {
            "%" => None,
            escaped if escaped.as_bytes().contains(&b'%') => {
                Some(model.strings().find(&percent_decode_str(escaped).decode_utf8_lossy())?)
            }
            plain => Some(model.strings().find(plain)?),
        };
        let key = (object, Label { is_annotation: source.is_some(), name });
        if let Some(namesakes) = self.labelled.get(&key) {
            return namesakes.get(count).copied();
        }
        if self.indexed.insert(object) {
            self.labelled.reserve(FIRST_LABELS.saturating_sub(self.labelled.len()));
            for (label, child) in model.contents(object).filter_map(|child| Some((label(model, child)?, child))) {
                self.labelled.entry((object, label)).or_default().push(child);
            }
        }
        self.labelled.get(&key)?.get(count).copied()
    }
}

/// What comes before the last dot, and the number after it.
#[inline]
fn numbered(step: &str) -> Option<(&str, usize)> {
    let digits = step.len() - step.bytes().rev().take_while(u8::is_ascii_digit).count();
    Some((step[..digits].strip_suffix('.')?, step[digits..].parse().ok()?))
}

/// `'text'`, `null`, or a list of those in brackets; and what follows.
fn literals(text: &str) -> Option<(Vec<Option<&str>>, &str)> {
    let Some(mut rest) = text.strip_prefix('[') else { return literal(text).map(|(value, rest)| (vec![value], rest)) };
    let mut values = Vec::new();
    while let Some((value, after)) = literal(rest) {
        values.push(value);
        rest = after.strip_prefix(',').unwrap_or(after);
    }
    Some((values, rest.strip_prefix(']')?))
}

fn literal(text: &str) -> Option<(Option<&str>, &str)> {
    let quoted = ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote));
    quoted.map(|(value, rest)| (Some(value), rest)).or_else(|| Some((None, text.strip_prefix("null")?)))
}
