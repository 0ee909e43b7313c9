//! From objects of Ecore to the arenas of a metamodel.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reflect::{Element, Elements};
use crate::diagnostic::Diagnostic;
use crate::ecore::*;
use crate::model::{Datum, FileId, Model, ObjectId};

/// The longest chain of data types that restrict each other.
const MAX_RESTRICTIONS: usize = 64;

/// Adds the packages in `files` of `source` to `meta`, and says which of them each file has.
pub(super) fn lift(
    source: &Model,
    files: Range<usize>,
    dangling: &FxHashSet<ObjectId>,
    meta: &mut Metamodel,
    elements: &mut Elements,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<(FileId, PackageId)> {
    let (first_class, first_data_type) = (meta.classes().len(), meta.data_types().len());
    let fresh = |class| {
        let extent = source.extent(class);
        extent.len() - extent.partition_point(|&object| source.file_of(object).index() < files.start)
    };
    let ecore = vocabulary();
    let (classes, features) = (fresh(ecore.e_class), fresh(ecore.e_attribute) + fresh(ecore.e_reference));
    meta.reserve(classes, features);
    let mut lifter = Lifter {
        source,
        meta,
        elements,
        warnings,
        classes: Vec::new(),
        packages: Vec::new(),
        enums: FxHashMap::default(),
    };
    for file in files.map(FileId::new) {
        lifter.declare_file(file);
    }
    for data_type in lifter.meta.data_types().skip(first_data_type) {
        lifter.restrict(data_type);
    }
    let mut features = Vec::with_capacity(features);
    for (object, class) in std::mem::take(&mut lifter.classes) {
        lifter.describe(object, class, &mut features);
        let generics = source.targets(object, ecore.generic_supertypes);
        lifter.meta[class].lacks_supertype = generics.iter().chain([&object]).any(|one| dangling.contains(one));
    }
    lifter.meta.seal();
    features.into_iter().for_each(|(object, feature)| lifter.relate(object, feature));
    let Lifter { packages, meta, .. } = lifter;
    meta.gather_map_members(meta.classes().skip(first_class));
    packages
}

struct Lifter<'l> {
    source: &'l Model,
    meta: &'l mut Metamodel,
    elements: &'l mut Elements,
    warnings: &'l mut Vec<Diagnostic>,
    packages: Vec<(FileId, PackageId)>,
    classes: Vec<(ObjectId, ClassId)>,
    /// The enumeration that a data type is a nullable form of.
    enums: FxHashMap<DataTypeId, DataTypeId>,
}

impl<'l> Lifter<'l> {
    fn text(&self, object: ObjectId, attribute: FeatureId) -> Option<&'l str> {
        if let Datum::Text(text) = self.source.value(object, attribute) { Some(self.source.text(text)) } else { None }
    }

    fn string(&self, object: ObjectId, attribute: FeatureId) -> String {
        self.text(object, attribute).unwrap_or_default().to_owned()
    }

    #[inline(always)]
    fn flag(&self, object: ObjectId, attribute: FeatureId) -> bool {
        self.source.value(object, attribute) == Datum::Bool(true)
    }

    fn number(&self, object: ObjectId, attribute: FeatureId) -> i64 {
        if let Datum::Int(number) = self.source.value(object, attribute) { number } else { 0 }
    }

    fn classifier(&self, object: &ObjectId) -> Option<Classifier> {
        if let Element::Classifier(classifier) = self.elements.get(*object)? { Some(classifier) } else { None }
    }

    fn feature(&self, object: &ObjectId) -> Option<FeatureId> {
        if let Element::Feature(feature) = self.elements.get(*object)? { Some(feature) } else { None }
    }

    fn type_of(&self, object: ObjectId) -> Option<Classifier> {
        self.classifier(self.source.targets(object, vocabulary().ty).first()?)
    }

    fn annotations(&self, object: ObjectId) -> Vec<Annotation> {
        let (source, ecore) = (self.source, vocabulary());
        let detail = |&entry: &ObjectId| Detail {
            key: self.string(entry, ecore.key),
            value: self.string(entry, ecore.value),
            place: Some(source.place(entry)),
        };
        let annotation = |&annotation: &ObjectId| Annotation {
            source: self.string(annotation, ecore.source),
            details: source.targets(annotation, ecore.details).iter().map(detail).collect(),
            place: Some(source.place(annotation)),
        };
        source.targets(object, ecore.annotations).iter().map(annotation).collect()
    }

    /// An upper bound of -2, "unspecified", makes no list.
    fn multiplicity(&self, object: ObjectId) -> Multiplicity {
        let ecore = vocabulary();
        let upper = self.number(object, ecore.upper_bound);
        Multiplicity {
            lower: self.number(object, ecore.lower_bound).try_into().unwrap_or(0),
            upper: (upper != -1).then(|| upper.try_into().unwrap_or(1).max(1)),
            ordered: self.flag(object, ecore.ordered),
            unique: self.flag(object, ecore.unique),
        }
    }

    fn declare_file(&mut self, file: FileId) {
        let (source, ecore) = (self.source, vocabulary());
        let mut loose = None;
        for root in source.roots(file) {
            let is_adopted =
                source.container(root).is_some_and(|(container, _)| self.elements.get(container).is_none());
            if self.elements.get(root).is_some() || is_adopted {
                continue;
            }
            if source.is_kind_of(root, ecore.e_package) {
                self.declare_tree(root);
            } else if source.is_kind_of(root, ecore.e_classifier) {
                let nameless = || Package { place: Some(source.place(root)), ..Package::default() };
                let package = *loose.get_or_insert_with(|| self.meta.add_package(nameless()));
                self.declare_classifier(root, package);
            }
        }
        self.packages.extend(loose.map(|package| (file, package)));
    }

    fn declare_tree(&mut self, root: ObjectId) {
        let (source, ecore) = (self.source, vocabulary());
        let mut waiting = vec![(root, None)];
        while let Some((object, parent)) = waiting.pop() {
            if self.elements.get(object).is_some() {
                continue;
            }
            let package = self.meta.add_package(Package {
                name: self.string(object, ecore.name),
                ns_uri: self.string(object, ecore.ns_uri),
                ns_prefix: self.string(object, ecore.ns_prefix),
                parent,
                annotations: self.annotations(object),
                place: Some(source.place(object)),
                ..Package::default()
            });
            self.elements.insert(object, Element::Package(package));
            self.packages.push((source.file_of(object), package));
            for &classifier in source.targets(object, ecore.classifiers) {
                self.declare_classifier(classifier, package);
            }
            waiting.extend(source.targets(object, ecore.subpackages).iter().rev().map(|&child| (child, Some(package))));
        }
    }

    fn declare_classifier(&mut self, object: ObjectId, package: PackageId) {
        let (source, ecore) = (self.source, vocabulary());
        let (name, annotations, place) =
            (self.string(object, ecore.name), self.annotations(object), Some(source.place(object)));
        let classifier = if source.is_kind_of(object, ecore.e_class) {
            let is_abstract = self.flag(object, ecore.is_abstract) || self.flag(object, ecore.interface);
            let is_map_entry = self.text(object, ecore.instance_class_name) == Some("java.util.Map$Entry");
            let class = Class { name, package, is_abstract, is_map_entry, annotations, place, ..Class::default() };
            let class = self.meta.add_class(class);
            self.classes.push((object, class));
            Classifier::Class(class)
        } else if source.is_kind_of(object, ecore.e_enum) {
            let primitive = Primitive::Enum;
            let owner = self.meta.add_data_type(DataType {
                name,
                package,
                primitive,
                annotations,
                place,
                ..DataType::default()
            });
            for &literal in source.targets(object, ecore.literals) {
                let name = self.string(literal, ecore.name);
                let text = self.text(literal, ecore.literal).unwrap_or(&name).to_owned();
                self.meta.add_literal(Literal {
                    name,
                    text,
                    value: self.number(literal, ecore.literal_value) as i32,
                    owner,
                });
            }
            Classifier::Data(owner)
        } else {
            let erased = || self.text(object, ecore.instance_type_name)?.split('<').next();
            let java =
                DataType::of_java(self.text(object, ecore.instance_class_name).or_else(erased).unwrap_or_default());
            Classifier::Data(self.meta.add_data_type(DataType { name, package, annotations, place, ..java }))
        };
        self.elements.insert(object, Element::Classifier(classifier));
    }

    /// Makes a data type that restricts another behave as that one.
    fn restrict(&mut self, data_type: DataTypeId) {
        let meta = &*self.meta;
        let base = |&derived: &DataTypeId| {
            meta.xml_data_type(meta[derived].package, xml_detail(&meta[derived].annotations, "baseType")?)
        };
        let Some(root) = std::iter::successors(base(&data_type), base).take(MAX_RESTRICTIONS).last() else { return };
        let (primitive, spelling) = (meta[root].primitive, meta[root].spelling);
        if primitive == Primitive::Enum {
            self.enums.insert(data_type, root);
        } else if meta[data_type].primitive != Primitive::Enum {
            let collapses = xml_detail(&meta[data_type].annotations, "whiteSpace") == Some("collapse");
            self.meta[data_type].primitive = primitive;
            self.meta[data_type].spelling = if collapses { Spelling::Schema } else { spelling };
        }
    }

    fn describe(&mut self, object: ObjectId, owner: ClassId, features: &mut Vec<(ObjectId, FeatureId)>) {
        let (source, ecore) = (self.source, vocabulary());
        self.meta[owner].features.reserve_exact(source.targets(object, ecore.features).len());
        let supertypes = source.targets(object, ecore.supertypes).iter();
        self.meta[owner].supertypes = supertypes.filter_map(|supertype| self.classifier(supertype)?.class()).collect();
        for &operation in source.targets(object, ecore.operations) {
            let parameter = |&part: &ObjectId| Parameter {
                name: self.string(part, ecore.name),
                ty: self.type_of(part),
                multiplicity: self.multiplicity(part),
            };
            let Parameter { name, ty, multiplicity } = parameter(&operation);
            let parameters = source.targets(operation, ecore.parameters).iter().map(parameter).collect();
            let (annotations, place) = (self.annotations(operation), Some(source.place(operation)));
            self.meta.add_operation(Operation { name, owner, ty, multiplicity, parameters, annotations, place });
        }
        let declare = |&member: &ObjectId| {
            let feature = self.meta.add_feature(self.structural_feature(member, owner));
            self.elements.insert(member, Element::Feature(feature));
            (member, feature)
        };
        features.extend(source.targets(object, ecore.features).iter().map(declare));
    }

    /// Where the type is missing, a reference takes any object and an attribute any text.
    fn structural_feature(&self, object: ObjectId, owner: ClassId) -> Feature {
        let (ecore, stated) = (vocabulary(), self.type_of(object));
        let any_object = Classifier::Class(ecore.e_object);
        let is_reference = self.source.is_kind_of(object, ecore.e_reference);
        let generic = self.source.targets(object, ecore.generic_type).first();
        let is_parameter = generic.is_some_and(|&ty| !self.source.targets(ty, ecore.type_parameter).is_empty());
        let feature = Feature {
            is_untyped: stated.map_or(!is_parameter, |ty| ty.class().is_some() != is_reference),
            multiplicity: self.multiplicity(object),
            derived: self.flag(object, ecore.derived),
            transient: self.flag(object, ecore.transient),
            changeable: self.flag(object, ecore.changeable),
            unsettable: self.flag(object, ecore.unsettable),
            annotations: self.annotations(object),
            place: Some(self.source.place(object)),
            ..Feature::new(owner, self.string(object, ecore.name), any_object)
        };
        if is_reference {
            let ty = stated.filter(|ty| ty.class().is_some()).unwrap_or(any_object);
            return Feature { ty, containment: self.flag(object, ecore.containment), ..feature };
        }
        let stated = stated.and_then(Classifier::data_type).unwrap_or(if generic.is_some() {
            ecore.e_java_object
        } else {
            ecore.e_string
        });
        if self.meta[stated].java_type == self.meta[ecore.e_feature_map_entry].java_type {
            let (multiplicity, transient) = (Multiplicity::MANY, feature.derived || feature.transient);
            let needs_entry = feature.is_many() && feature.multiplicity.lower > 0;
            return Feature {
                is_map: true,
                needs_entry,
                containment: true,
                derived: true,
                transient,
                multiplicity,
                ..feature
            };
        }
        let (ty, literal) =
            (self.enums.get(&stated).copied().unwrap_or(stated), self.text(object, ecore.default_value_literal));
        let has_default = !feature.is_many() && (literal.is_some() || ty == stated);
        let default = if has_default { self.meta.default_value(ty, literal) } else { Scalar::Null };
        Feature { ty: Classifier::Data(ty), default, is_id: self.flag(object, ecore.is_id), ..feature }
    }

    fn relate(&mut self, object: ObjectId, feature: FeatureId) {
        let (source, ecore, meta) = (self.source, vocabulary(), &*self.meta);
        let Some(class) = meta[feature].ty.class().filter(|_| !meta[feature].is_map) else { return };
        let keys = source.targets(object, ecore.keys).iter().filter_map(|key| self.feature(key));
        let keys = keys.filter(|&key| meta.has_feature(class, key) && !meta[key].is_reference()).collect();
        let stated = source.targets(object, ecore.opposite).first();
        let is_mutual = stated.is_some_and(|&other| source.targets(other, ecore.opposite) == [object]);
        let can_lead_back = |there: FeatureId, back: FeatureId| {
            meta[there].ty.class().is_some_and(|class| meta.has_feature(class, back))
                && !(meta[there].containment && (meta[back].containment || meta[back].is_many()))
        };
        let opposite = stated.and_then(|other| self.feature(other));
        let sound = opposite.filter(|&back| is_mutual && can_lead_back(feature, back) && can_lead_back(back, feature));
        if let (Some(back), None) = (opposite, sound) {
            let (there, back) = (&meta[feature].name, &meta[back].name);
            let warning =
                Diagnostic::warning(format!("`{there}` and `{back}` cannot be opposites, so each is read on its own"));
            let help =
                "opposites name each other, each is a feature of the other's type, and a container is single-valued";
            self.warnings.push(warning.at(source.place(object)).with_help(help));
        }
        (self.meta[feature].keys, self.meta[feature].opposite) = (keys, sound);
    }
}
