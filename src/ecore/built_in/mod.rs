//! The packages that need no file: Ecore, XMLType and XMLNamespace.

mod vocabulary;

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

pub use self::vocabulary::{Vocabulary, vocabulary};
use super::*;

/// The notation is described at the top of the file.
const PACKAGES: &str = include_str!("packages.txt");

/// Eclipse's names for the files of the built-in packages, in their order.
const FILES: [&str; 3] = ["Ecore.ecore", "XMLType.ecore", "XMLNamespace.ecore"];

impl Metamodel {
    /// The metamodel that holds only the built-in packages. Every loaded metamodel starts as a copy of it.
    pub fn built_in() -> &'static Arc<Metamodel> {
        static BUILT_IN: LazyLock<Arc<Metamodel>> = LazyLock::new(|| Arc::new(build()));
        &BUILT_IN
    }

    /// The built-in package that `uri` names, by its namespace or by its file in EMF's plug-in.
    pub fn built_in_package(uri: &str) -> Option<PackageId> {
        let built_in = Metamodel::built_in();
        let file = uri.rsplit_once("/org.eclipse.emf.ecore/model/").map(|(_, file)| file);
        built_in.packages().find(|&package| built_in[package].ns_uri == uri || file == Some(FILES[package.index()]))
    }
}

type Names = FxHashMap<&'static str, Classifier>;

fn build() -> Metamodel {
    let lines: Vec<(bool, Vec<&str>)> = PACKAGES
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| (line.starts_with(' '), line.split_ascii_whitespace().collect()))
        .collect();
    let (mut meta, mut names, mut package) = (Metamodel::default(), Names::default(), PackageId::default());
    for (_, words) in lines.iter().filter(|(is_member, _)| !is_member) {
        if let ["package", name, uri, prefix] = words[..] {
            let (name, ns_uri, ns_prefix) = (name.into(), uri.into(), prefix.into());
            package = meta.add_package(Package { name, ns_uri, ns_prefix, ..Package::default() });
        } else {
            names.insert(words[1], add_classifier(&mut meta, package, words));
        }
    }
    let (mut class, mut opposites) = (ClassId::default(), Vec::new());
    for (is_member, words) in &lines {
        match (is_member, &words[..]) {
            (false, ["class" | "abstract", name, rest @ ..]) => {
                class = names[name].class().expect("declared as a class");
                meta[class].supertypes.extend(rest.first().and_then(|name| names.get(name)?.class()));
            }
            (true, [signature, rest @ ..]) if signature.ends_with(')') => {
                meta.add_operation(operation(&names, class, signature, rest.first().map(|ty| names[ty])));
            }
            (true, [name, ty, flags @ ..]) => {
                let feature = meta.add_feature(feature(&meta, Feature::new(class, *name, names[ty]), flags));
                opposites.extend(flags.iter().find_map(|flag| Some((feature, flag.strip_prefix('<')?))));
            }
            _ => {}
        }
    }
    meta.set_top(names["EObject"].class().expect("declared as a class"));
    meta.seal();
    for (back, name) in opposites {
        let there = meta[back].ty.class().and_then(|class| meta.feature_named(class, name));
        (meta[back].opposite, meta[there.expect("the opposite is declared")].opposite) = (there, Some(back));
    }
    meta.gather_map_members(meta.classes());
    meta.share();
    meta
}

fn add_classifier(meta: &mut Metamodel, package: PackageId, words: &[&str]) -> Classifier {
    let name = words[1].to_owned();
    match words {
        ["data", _, java_type, spelling @ ..] => {
            let spelling = match spelling {
                ["serialized"] => Spelling::Serialized,
                ["schema"] => Spelling::Schema,
                ["one-line"] => Spelling::OneLine,
                _ => Spelling::Java,
            };
            Classifier::Data(meta.add_data_type(DataType { name, package, spelling, ..DataType::of_java(java_type) }))
        }
        ["enum", _, literals @ ..] => {
            let primitive = Primitive::Enum;
            let owner = meta.add_data_type(DataType { name, package, primitive, ..DataType::default() });
            for (value, &name) in (0..).zip(literals) {
                meta.add_literal(Literal { name: name.into(), text: name.into(), value, owner });
            }
            Classifier::Data(owner)
        }
        _ => {
            let (is_abstract, annotations) = (words[0] == "abstract", xml_annotation(words));
            Classifier::Class(meta.add_class(Class { name, package, is_abstract, annotations, ..Class::default() }))
        }
    }
}

fn feature(meta: &Metamodel, mut feature: Feature, flags: &[&str]) -> Feature {
    let has = |any: &[&str]| flags.iter().any(|flag| any.contains(flag));
    if has(&["many", "parts", "map"]) {
        feature.multiplicity = Multiplicity::MANY;
    }
    feature.multiplicity.lower = has(&["required"]).into();
    feature.containment = has(&["parts", "part", "map"]);
    feature.derived = has(&["derived", "computed", "map"]);
    feature.transient = has(&["derived", "computed", "transient", "owner"]);
    feature.changeable = !has(&["computed", "owner"]);
    (feature.unsettable, feature.is_id, feature.is_map) = (has(&["unsettable"]), has(&["id"]), has(&["map"]));
    if let Classifier::Data(ty) = feature.ty {
        feature.default = meta.default_value(ty, flags.iter().find_map(|flag| flag.strip_prefix('=')));
    }
    Feature { annotations: xml_annotation(flags), ..feature }
}

fn operation(names: &Names, owner: ClassId, signature: &str, ty: Option<Classifier>) -> Operation {
    let multiplicity = Multiplicity::OPTIONAL;
    let mut parts = signature.split(['(', ',', ')']);
    let name = parts.next().unwrap_or_default().to_owned();
    let parameter = |(name, ty): (&str, &str)| Parameter { name: name.into(), ty: Some(names[ty]), multiplicity };
    let parameters = parts.filter_map(|part| part.split_once(':')).map(parameter).collect();
    Operation { name, owner, ty, multiplicity, parameters, annotations: Vec::new(), place: None }
}

fn xml_annotation(words: &[&str]) -> Vec<Annotation> {
    let pairs = words.iter().filter_map(|word| word.split_once('=')).filter(|(key, _)| !key.is_empty());
    let details: Vec<_> =
        pairs.map(|(key, value)| Detail { key: key.into(), value: value.into(), place: None }).collect();
    if details.is_empty() {
        return Vec::new();
    }
    vec![Annotation { source: EXTENDED_META_DATA.into(), details, place: None }]
}
