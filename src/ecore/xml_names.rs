//! The XML names that ExtendedMetaData annotations give to the elements of a metamodel made from an XML Schema.

use super::{Annotation, ClassId, Classifier, DataTypeId, FeatureId, Metamodel, PackageId, vocabulary};

pub(crate) const EXTENDED_META_DATA: &str = "http:///org/eclipse/emf/ecore/util/ExtendedMetaData";

/// A detail of the ExtendedMetaData annotation.
pub(crate) fn xml_detail<'a>(annotations: &'a [Annotation], key: &str) -> Option<&'a str> {
    Annotation::find(annotations, EXTENDED_META_DATA, key).map(|detail| detail.value.as_str())
}

/// What an XML element or attribute means inside an object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    /// The object's feature that takes the value.
    pub(crate) stored: FeatureId,
    /// The feature that gives the value its name and type: the same one, or a global element or attribute. What only
    /// matches a wildcard has none.
    pub(crate) declared: Option<FeatureId>,
}

impl Member {
    pub(crate) fn plain(feature: FeatureId) -> Member {
        Member { stored: feature, declared: Some(feature) }
    }
}

impl Metamodel {
    /// The class or data type of `package` with this XML name.
    pub(crate) fn xml_classifier(&self, package: PackageId, name: &str) -> Option<Classifier> {
        let mut classifiers = self[package].classifiers.iter().copied();
        if package == vocabulary().xml_type_package {
            let name = name.replace([':', '_', '.'], "");
            return classifiers.find(|&classifier| self.name_of(classifier).eq_ignore_ascii_case(&name));
        }
        classifiers.find(|&id| xml_detail(self.annotations_of(id), "name").unwrap_or(self.name_of(id)) == name)
    }

    /// The data type that an annotation in `package` means by `name` or `nsURI#name`.
    pub(crate) fn xml_data_type(&self, package: PackageId, name: &str) -> Option<DataTypeId> {
        let Some((uri, name)) = name.rsplit_once('#') else { return self.xml_classifier(package, name)?.data_type() };
        let packages = self.packages().filter(|&package| self[package].ns_uri == uri);
        packages.filter_map(|package| self.xml_classifier(package, name)).last()?.data_type()
    }

    /// The class whose features are the global elements and attributes of `package`.
    pub(crate) fn document_root(&self, package: PackageId) -> Option<ClassId> {
        self.xml_classifier(package, "")?.class()
    }

    /// The namespace of the XML names in `package`; empty if they have none.
    pub(crate) fn xml_namespace(&self, package: PackageId) -> &str {
        if self.is_unqualified(package) { "" } else { &self[package].ns_uri }
    }

    /// Whether `package` was made from a schema without a target namespace.
    pub(crate) fn is_unqualified(&self, package: PackageId) -> bool {
        xml_detail(&self[package].annotations, "qualified") == Some("false")
    }

    /// The feature that takes the text of an element of `class`: a feature map if the content is mixed.
    pub(crate) fn text_feature(&self, class: ClassId) -> Option<FeatureId> {
        let lineage = self.layout(class).lineage.iter().rev();
        let content = lineage.filter_map(|&class| xml_detail(&self[class].annotations, "kind")).next()?;
        let of_kind = |kind| self.layout(class).features.iter().copied().find(|&id| self.xml_kind(id) == Some(kind));
        match content {
            "mixed" => of_kind("elementWildcard"),
            "simple" => of_kind("simple"),
            _ => None,
        }
    }

    /// What an element or attribute means in `class`. `global` is the package of its namespace, if that is known.
    pub(crate) fn xml_member(
        &self,
        class: ClassId,
        (namespace, name): (&str, &str),
        is_element: bool,
        global: Option<PackageId>,
    ) -> Option<Member> {
        if let Some(local) = self.xml_feature(class, Some(namespace), name, is_element) {
            return Some(Member::plain(local));
        }
        let root = global.and_then(|package| self.document_root(package));
        let declared = root.and_then(|root| self.xml_feature(root, Some(namespace), name, is_element));
        let heads = std::iter::successors(declared, |&element| self.substitution_head(element));
        let stored = heads.take(self.features().len()).find_map(|head| {
            let local = self.xml_feature(class, Some(self.feature_namespace(head)), self.xml_name(head), is_element)?;
            (self[local].is_reference() == self[head].is_reference()).then_some(local)
        });
        let stored = stored.or_else(|| self.wildcard(class, namespace, is_element));
        let lax = || self.xml_feature(class, None, name, is_element).map(Member::plain);
        stored.map(|stored| Member { stored, declared }).or_else(lax)
    }

    /// Finds the derived features of `classes` whose values EMF keeps in a feature map, and makes them stored ones.
    pub(crate) fn gather_map_members(&mut self, classes: impl Iterator<Item = ClassId>) {
        let features: Vec<_> = classes.flat_map(|class| self[class].features.iter().copied()).collect();
        for feature in features {
            let maps = std::iter::successors(self.enclosing_map(feature), |&map| self.enclosing_map(map));
            if let Some(outermost) = maps.take(self.layout(self[feature].owner).features.len()).last() {
                let member = &mut self[feature];
                member.map = Some(outermost);
                if !member.is_map {
                    (member.derived, member.transient) = (false, false);
                }
            }
        }
    }

    fn enclosing_map(&self, feature: FeatureId) -> Option<FeatureId> {
        let declared = &self[feature];
        if !declared.derived || declared.annotations.is_empty() || declared.is_map && !declared.transient {
            return None;
        }
        let maps = self.layout(declared.owner).features.iter().copied().filter(|&map| self[map].is_map);
        let group = xml_detail(&declared.annotations, "group").and_then(|group| group.rsplit('#').next());
        let group = group.and_then(|name| maps.clone().find(|&map| self.xml_name(map) == name));
        group.or_else(|| self.text_feature(declared.owner)).filter(|&map| map != feature && self[map].is_map)
    }

    fn xml_kind(&self, feature: FeatureId) -> Option<&str> {
        xml_detail(&self[feature].annotations, "kind")
    }

    fn xml_name(&self, feature: FeatureId) -> &str {
        xml_detail(&self[feature].annotations, "name").unwrap_or(&self[feature].name)
    }

    fn target_namespace(&self, feature: FeatureId) -> &str {
        self.xml_namespace(self[self[feature].owner].package)
    }

    fn feature_namespace(&self, feature: FeatureId) -> &str {
        match xml_detail(&self[feature].annotations, "namespace") {
            Some("##targetNamespace") => self.target_namespace(feature),
            other => other.unwrap_or_default(),
        }
    }

    /// With no `namespace`, any will do, and so will either kind.
    fn xml_feature(&self, class: ClassId, namespace: Option<&str>, name: &str, is_element: bool) -> Option<FeatureId> {
        let kind = if is_element { "element" } else { "attribute" };
        self.layout(class).features.iter().copied().find(|&id| {
            let fits = |uri| self.feature_namespace(id) == uri && self.xml_kind(id).is_none_or(|found| found == kind);
            self.xml_name(id) == name && !self[id].is_map && namespace.is_none_or(fits)
        })
    }

    /// The global element for which `element` may stand.
    fn substitution_head(&self, element: FeatureId) -> Option<FeatureId> {
        let head = xml_detail(&self[element].annotations, "affiliation")?;
        let (namespace, name) = head.rsplit_once('#').unwrap_or((self.target_namespace(element), head));
        let packages = self.packages().filter(|&package| self.xml_namespace(package) == namespace);
        let mut roots = packages.filter_map(|package| self.document_root(package));
        roots.find_map(|root| self.xml_feature(root, Some(namespace), name, true))
    }

    fn wildcard(&self, class: ClassId, namespace: &str, is_element: bool) -> Option<FeatureId> {
        let kind = if is_element { "elementWildcard" } else { "attributeWildcard" };
        self.layout(class).features.iter().copied().find(|&id| {
            let admits = |wildcard| match wildcard {
                "##any" => true,
                "##other" => namespace != self.target_namespace(id),
                "##local" => namespace.is_empty(),
                "##targetNamespace" => namespace == self.target_namespace(id),
                uri => uri.strip_prefix("!##").map_or(uri == namespace, |excluded| excluded != namespace),
            };
            let wildcards = xml_detail(&self[id].annotations, "wildcards").unwrap_or_default();
            self[id].is_map && self.xml_kind(id) == Some(kind) && wildcards.split_ascii_whitespace().any(admits)
        })
    }
}
