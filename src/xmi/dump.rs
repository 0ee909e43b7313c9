//! The object graph as plain data, in the form that `wellform dump` prints.

use std::borrow::Cow;
use std::path::Path;

use serde::{Serialize, Serializer};

use super::fragment::Style;
use super::generics::is_redundant;
use super::{Fragments, Loaded};
use crate::diagnostic::Diagnostic;
use crate::ecore::{FeatureId, Metamodel, Scalar, vocabulary};
use crate::locate::normalize;
use crate::model::{Datum, FileId, MapValue, Model, ObjectId};

/// Models that were loaded to be shown.
#[derive(Debug)]
pub struct Dump {
    model: Model,
    /// The files that were asked for, then by path the models that they reach.
    shown: Vec<FileId>,
    /// By file.
    names: Vec<String>,
    /// Warnings of what EMF would not keep.
    pub warnings: Vec<Diagnostic>,
}

/// One object of a [`Dump`].
#[derive(Debug, Serialize)]
pub struct DumpedObject<'d> {
    /// The file's path from the current folder, `#`, and the positional fragment.
    pub uri: String,
    /// `package::Class`.
    pub class: String,
    /// The stored features that have values. An object is given by its `uri`, and a literal by its name.
    #[serde(serialize_with = "as_map")]
    pub features: Vec<(&'d str, Values<'d>)>,
}

/// `None` is a null in a list.
type Values<'d> = Vec<Option<Cow<'d, str>>>;

fn as_map<S: Serializer>(features: &[(&str, Values)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(features.iter().map(|(name, values)| (name, values)))
}

impl Dump {
    pub(super) fn new(Loaded { model, warnings }: Loaded, asked_for: Vec<FileId>) -> Dump {
        let names: Vec<_> = model.files().iter().map(|path| name(path)).collect();
        let is_model = |&file: &FileId| model.roots(file).any(|root| !model.is_kind_of(root, vocabulary().e_package));
        let mut reached: Vec<_> = (0..names.len()).map(FileId::new).filter(is_model).collect();
        reached.sort_by_key(|file| &names[file.index()]);
        let shown: indexmap::IndexSet<_> = asked_for.into_iter().chain(reached).collect();
        Dump { model, shown: shown.into_iter().collect(), names, warnings }
    }

    /// The objects, file by file, in the order of their start tags.
    pub fn objects(&self) -> impl Iterator<Item = DumpedObject<'_>> {
        let (model, meta, fragments) = (&self.model, self.model.metamodel(), Fragments::new(&self.model));
        self.shown.iter().flat_map(|&file| model.objects_of(file)).map(move |object| {
            let class = model.class_of(object);
            let stored = meta.layout(class).features.iter().filter(|&&feature| is_shown(model, object, feature));
            let features = stored.map(|&id| (meta[id].name.as_str(), self.values(&fragments, object, id)));
            DumpedObject {
                uri: self.uri(&fragments, object),
                class: format!("{}::{}", meta[meta[class].package].name, meta[class].name),
                features: features.filter(|(_, values)| !values.is_empty()).collect(),
            }
        })
    }

    fn uri(&self, fragments: &Fragments, object: ObjectId) -> String {
        let name = &self.names[self.model.file_of(object).index()];
        let fragment = fragments.path(object, if self.model.is_built_in(object) { Style::Emf } else { Style::Dump });
        format!("{name}#{fragment}")
    }

    fn values(&self, fragments: &Fragments, object: ObjectId, feature: FeatureId) -> Values<'_> {
        let (model, meta) = (&self.model, self.model.metamodel());
        let declared = &meta[feature];
        if declared.is_map {
            let entry = |(name, value)| match value {
                MapValue::Text(text) => format!("{name}={text}"),
                MapValue::Object(target) => format!("{name}={}", self.uri(fragments, target)),
            };
            return model.map_entries(object, feature).map(|found| Some(entry(found).into())).collect();
        }
        let Some(ty) = declared.ty.data_type() else {
            return model
                .targets(object, feature)
                .iter()
                .map(|&target| Some(self.uri(fragments, target).into()))
                .collect();
        };
        let print = |value: Datum| match model.resolve(value) {
            Scalar::Null => None,
            Scalar::Literal(literal) => Some(meta[literal].name.as_str().into()),
            value => Some(meta.print_value(ty, value)),
        };
        if declared.is_many() {
            model.values(object, feature).iter().copied().map(print).collect()
        } else {
            print(model.value(object, feature)).into_iter().map(Some).collect()
        }
    }
}

/// A feature map is shown in place of its members.
fn is_shown(model: &Model, object: ObjectId, feature: FeatureId) -> bool {
    let declared = &model.metamodel()[feature];
    declared.map.is_none() && if declared.is_map { !declared.transient } else { is_stored(model, object, feature) }
}

/// Whether a file states this feature of `object`.
pub(super) fn is_stored(model: &Model, object: ObjectId, feature: FeatureId) -> bool {
    let meta = model.metamodel();
    !(meta[feature].derived
        || meta[feature].transient
        || meta.is_container(feature)
        || is_redundant(model, object, feature))
}

fn name(path: &Path) -> String {
    if Metamodel::built_in_package(&path.to_string_lossy()).is_some() {
        return path.to_string_lossy().into_owned();
    }
    let relative =
        std::env::current_dir().ok().and_then(|here| pathdiff::diff_paths(normalize(&here.join(path)), here));
    relative.as_deref().unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
