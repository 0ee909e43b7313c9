//! A built-in package as objects of Ecore, for files that refer to its elements.

use rustc_hash::FxHashMap;

use crate::diagnostic::Position;
use crate::ecore::{
    ClassId, Classifier, DataType, FeatureId, Metamodel, Multiplicity, PackageId, Primitive, Scalar, vocabulary,
};
use crate::model::{Datum, FileId, Model, ObjectId};

/// The generic data types of Ecore. A metamodel has no place for their parameters.
const TYPE_PARAMETERS: [(&str, &str); 5] =
    [("EEList", "E"), ("EJavaClass", "T"), ("EMap", "K"), ("EMap", "V"), ("ETreeIterator", "E")];

/// What an object of Ecore stands for in the metamodel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Element {
    Package(PackageId),
    Classifier(Classifier),
    Feature(FeatureId),
}

/// What objects stand for, by their number.
#[derive(Clone, Debug, Default)]
pub(super) struct Elements(Vec<Option<Element>>);

impl Elements {
    pub(super) fn get(&self, object: ObjectId) -> Option<Element> {
        *self.0.get(object.index())?
    }

    pub(super) fn insert(&mut self, object: ObjectId, element: Element) {
        self.0.resize(self.0.len().max(object.index() + 1), None);
        self.0[object.index()] = Some(element);
    }
}

/// Adds a file, named by the nsURI, that holds `package`. The packages that it uses must be among the `elements`.
pub(super) fn reflect(model: &mut Model, package: PackageId, elements: &mut Elements) -> FileId {
    let (meta, ecore) = (&**Metamodel::built_in(), vocabulary());
    let file = model.add_file(&meta[package].ns_uri);
    let objects =
        (0..elements.0.len()).map(ObjectId::new).filter_map(|object| Some((elements.get(object)?, object))).collect();
    let mut mirror = Mirror { model, meta, file, objects };
    let root = mirror.named(ecore.e_package, &meta[package].name, None);
    mirror.objects.insert(Element::Package(package), root);
    mirror.set_text(root, ecore.ns_uri, &meta[package].ns_uri);
    mirror.set_text(root, ecore.ns_prefix, &meta[package].ns_prefix);
    meta[package].classifiers.iter().for_each(|&classifier| mirror.declare(root, classifier));
    let classes = meta[package].classifiers.iter().filter_map(|classifier| classifier.class());
    classes.for_each(|class| mirror.describe(class));
    mirror.objects.into_iter().for_each(|(element, object)| elements.insert(object, element));
    model.mark_last_file_built_in();
    file
}

struct Mirror<'m> {
    model: &'m mut Model,
    meta: &'m Metamodel,
    file: FileId,
    objects: FxHashMap<Element, ObjectId>,
}

impl Mirror<'_> {
    fn named(&mut self, class: ClassId, name: &str, home: Option<(ObjectId, FeatureId)>) -> ObjectId {
        let object = self.model.create_at(class, self.file, Position::default());
        self.set_text(object, vocabulary().name, name);
        if let Some((container, containment)) = home {
            self.model.link(container, containment, object);
        }
        object
    }

    fn set_text(&mut self, object: ObjectId, attribute: FeatureId, text: &str) {
        let text = self.model.intern_text(text);
        self.model.set(object, attribute, Datum::Text(text));
    }

    fn declare(&mut self, package: ObjectId, classifier: Classifier) {
        let (meta, ecore) = (self.meta, vocabulary());
        let kind = match classifier {
            Classifier::Class(_) => ecore.e_class,
            Classifier::Data(data_type) if meta[data_type].primitive == Primitive::Enum => ecore.e_enum,
            Classifier::Data(_) => ecore.e_data_type,
        };
        let object = self.named(kind, meta.name_of(classifier), Some((package, ecore.classifiers)));
        self.objects.insert(Element::Classifier(classifier), object);
        match classifier {
            Classifier::Class(class) => {
                self.model.set(object, ecore.is_abstract, Datum::Bool(meta[class].is_abstract));
                if class == ecore.e_detail {
                    self.set_text(object, ecore.instance_class_name, "java.util.Map$Entry");
                }
                for &feature in &meta[class].features {
                    let is_reference = meta[feature].is_reference() && !meta[feature].is_map;
                    let kind = if is_reference { ecore.e_reference } else { ecore.e_attribute };
                    let member = self.named(kind, &meta[feature].name, Some((object, ecore.features)));
                    self.objects.insert(Element::Feature(feature), member);
                }
            }
            Classifier::Data(data_type) => {
                if kind == ecore.e_data_type {
                    self.describe_java_type(object, &meta[data_type]);
                }
                for &literal in &meta[data_type].literals {
                    let member = self.named(ecore.e_enum_literal, &meta[literal].name, Some((object, ecore.literals)));
                    self.model.set(member, ecore.literal_value, Datum::Int(meta[literal].value.into()));
                }
            }
        }
    }

    fn describe_java_type(&mut self, object: ObjectId, data_type: &DataType) {
        let ecore = vocabulary();
        self.set_text(object, ecore.instance_class_name, &data_type.java_type);
        let has_no_text = data_type.package == ecore.package
            && data_type.primitive == Primitive::Opaque
            && !["EJavaClass", "EJavaObject"].contains(&data_type.name.as_str());
        self.model.set(object, ecore.serializable, Datum::Bool(!has_no_text));
        for (_, parameter) in TYPE_PARAMETERS.iter().filter(|(owner, _)| *owner == data_type.name) {
            self.named(ecore.e_type_parameter, parameter, Some((object, ecore.type_parameters)));
        }
    }

    fn describe(&mut self, class: ClassId) {
        let (meta, ecore) = (self.meta, vocabulary());
        let object = self.objects[&Element::Classifier(Classifier::Class(class))];
        for &supertype in &meta[class].supertypes {
            self.model.link(object, ecore.supertypes, self.objects[&Element::Classifier(Classifier::Class(supertype))]);
        }
        meta[class].features.iter().for_each(|&feature| self.describe_feature(feature));
        for operation in meta[class].operations.iter().map(|&operation| &meta[operation]) {
            let member = self.named(ecore.e_operation, &operation.name, Some((object, ecore.operations)));
            self.set_type(member, operation.ty, operation.multiplicity);
            for parameter in &operation.parameters {
                let part = self.named(ecore.e_parameter, &parameter.name, Some((member, ecore.parameters)));
                self.set_type(part, parameter.ty, parameter.multiplicity);
            }
        }
    }

    fn describe_feature(&mut self, id: FeatureId) {
        let (feature, ecore, object) = (&self.meta[id], vocabulary(), self.objects[&Element::Feature(id)]);
        let ty = if feature.is_map { Classifier::Data(ecore.e_feature_map_entry) } else { feature.ty };
        self.set_type(object, Some(ty), feature.multiplicity);
        let kind = if self.model.is_kind_of(object, ecore.e_reference) {
            (ecore.containment, feature.containment)
        } else {
            (ecore.is_id, feature.is_id)
        };
        let flags = [
            (ecore.changeable, feature.changeable),
            (ecore.transient, feature.transient),
            (ecore.derived, feature.derived),
            (ecore.unsettable, feature.unsettable),
            kind,
        ];
        for (attribute, value) in flags {
            self.model.set(object, attribute, Scalar::Bool(value));
        }
        if let Some(opposite) = feature.opposite {
            self.model.link(object, ecore.opposite, self.objects[&Element::Feature(opposite)]);
        }
    }

    fn set_type(&mut self, object: ObjectId, ty: Option<Classifier>, multiplicity: Multiplicity) {
        let ecore = vocabulary();
        self.model.set(object, ecore.lower_bound, Datum::Int(multiplicity.lower.into()));
        self.model.set(object, ecore.upper_bound, Datum::Int(multiplicity.upper.map_or(-1, i64::from)));
        if let Some(ty) = ty {
            self.model.link(object, ecore.ty, self.objects[&Element::Classifier(ty)]);
        }
    }
}
