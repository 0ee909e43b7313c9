//! From the names in a file to classes and features.

use super::{Reader, Result};
use crate::diagnostic::{Diagnostic, Position};
use crate::ecore::{ClassId, Classifier, Member, PackageId};
use crate::xmi::namespaces::{XSI, split};
use crate::xmi::xml::Tag;

impl Reader<'_> {
    /// Drops what was worked out under other prefixes.
    pub(super) fn forget_names(&mut self) {
        self.types.clear();
        self.members.clear();
    }

    /// The prefix and the local name of an attribute. With XML names, the prefix of `xsi` is free.
    #[inline(always)]
    pub(super) fn usual_name<'n>(&self, attribute: &'n str) -> (&'n str, &'n str) {
        // It is on most tags of a metamodel.
        if attribute == "xsi:type" {
            return ("xsi", "type");
        }
        let (prefix, name) = split(attribute);
        let renamed = self.assembly.xml_names && !prefix.is_empty() && self.namespaces.uri(prefix) == Some(XSI);
        (if renamed { "xsi" } else { prefix }, name)
    }

    /// The package of a namespace, which is the same in all files of a model.
    fn known_package(&mut self, namespace: &str) -> Result<Option<PackageId>> {
        if let Some(&package) = self.assembly.packages.get(namespace) {
            return Ok(Some(package));
        }
        let package = self.registry.package(namespace, self.namespaces.location(namespace), self.path)?;
        if let Some(package) = package {
            self.assembly.use_package(namespace, package, self.registry);
        }
        Ok(package)
    }

    fn package(&mut self, qualified: &str, position: Position) -> Result<PackageId> {
        let prefix = split(qualified).0;
        let Some(namespace) = self.namespaces.uri(prefix).map(str::to_owned) else {
            let error = Diagnostic::error(format!("the prefix of `{qualified}` is not declared"));
            return Err(self.stop(error.with_help(format!("add `xmlns:{prefix}=\"…\"` to the root")), position));
        };
        let package = self.known_package(&namespace)?;
        package.ok_or_else(|| self.stop(self.registry.unknown_namespace(&namespace, qualified), position))
    }

    /// The class or data type that a root's tag or an `xsi:type` names.
    pub(super) fn classifier(&mut self, qualified: &str, position: Position) -> Result<Classifier> {
        if let Some(&known) = self.types.get(qualified) {
            return Ok(known);
        }
        let (meta, package, name) =
            (self.meta, self.package(qualified.trim_ascii(), position)?, split(qualified).1.trim_ascii());
        let by_xml_name = self.assembly.xml_names.then(|| meta.xml_classifier(package, name)).flatten();
        let Some(found) = by_xml_name.or_else(|| meta.classifier_named(package, name)) else {
            let error = Diagnostic::error(format!("the package `{}` has no class `{name}`", meta[package].name));
            let classes = meta[package].classifiers.iter().filter_map(|classifier| classifier.class());
            return Err(
                self.stop(error.with_suggestion(name, classes.map(|class| meta[class].name.as_str())), position)
            );
        };
        self.types.insert(qualified.to_owned(), found);
        Ok(found)
    }

    pub(super) fn concrete(&self, classifier: Classifier, tag: &Tag) -> Result<ClassId> {
        let name = self.meta.name_of(classifier);
        let error = match classifier {
            Classifier::Class(class) if !self.meta[class].is_abstract => return Ok(class),
            Classifier::Data(_) => Diagnostic::error(format!("`{name}` is a data type, not a class")),
            Classifier::Class(class) => {
                let options: Vec<_> =
                    self.meta.concrete_descendants(class).take(6).map(|id| &*self.meta[id].name).collect();
                let help = format!("give `{}` an `xsi:type` with a subclass: {}", tag.name, options.join(", "));
                let error = Diagnostic::error(format!("the class `{name}` is abstract"));
                if options.is_empty() { error } else { error.with_help(help) }
            }
        };
        Err(self.stop(error, tag.position))
    }

    /// The class of the unwritten object that holds a root which is a global element of an XML Schema.
    pub(super) fn document_root(&mut self, tag: &Tag) -> Result<Option<ClassId>> {
        if !self.assembly.xml_names {
            return Ok(None);
        }
        let package = self.package(tag.name, tag.position)?;
        Ok(self.meta.document_root(package).filter(|&root| self.member(root, tag.name, true).is_ok()))
    }

    /// Whether `href` is an ordinary attribute of the member's type, as it may be in an XML Schema.
    pub(super) fn has_own_href(&self, member: Member) -> bool {
        let class = member.declared.and_then(|declared| self.meta[declared].ty.class());
        self.assembly.xml_names && class.is_some_and(|class| self.meta.feature_named(class, "href").is_some())
    }

    /// What an element or an attribute means in an object of `class`.
    #[inline(always)]
    pub(super) fn member(
        &mut self,
        class: ClassId,
        qualified: &str,
        is_element: bool,
    ) -> crate::diagnostic::Result<Member> {
        if self.assembly.xml_names
            && let Some(member) = self.xml_member(class, qualified, is_element)
        {
            return Ok(member);
        }
        let named = |name| self.meta.feature_named(class, name).filter(|&feature| !self.meta[feature].is_map);
        let feature = named(qualified).or_else(|| named(split(qualified).1));
        feature.map(Member::plain).ok_or_else(|| self.unknown_feature(class, qualified))
    }

    fn xml_member(&mut self, class: ClassId, qualified: &str, is_element: bool) -> Option<Member> {
        if let Some(&known) = self.members.get(&(class, is_element)).and_then(|names| names.get(qualified)) {
            return Some(known);
        }
        let (prefix, name) = split(qualified);
        let namespace = if is_element || !prefix.is_empty() { self.namespaces.uri(prefix)? } else { "" }.to_owned();
        let global = self.known_package(&namespace).ok().flatten();
        let member = self.meta.xml_member(class, (&namespace, name), is_element, global)?;
        self.members.entry((class, is_element)).or_default().insert(qualified.to_owned(), member);
        Some(member)
    }

    #[cold]
    fn unknown_feature(&self, class: ClassId, name: &str) -> Diagnostic {
        let meta = self.meta;
        let error = Diagnostic::error(format!("the class `{}` has no feature `{name}`", meta[class].name));
        match meta
            .concrete_descendants(class)
            .find(|&subclass| meta.feature_named(subclass, name).is_some_and(|id| !meta[id].is_map))
        {
            Some(subclass) => {
                error.with_help(format!("its subclass `{}` has; is an `xsi:type` missing?", meta[subclass].name))
            }
            None => error.with_suggestion(name, meta.layout(class).features.iter().map(|&id| meta[id].name.as_str())),
        }
    }
}
