//! What a path such as `shop::Color::red` means.

use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::{LiteralId, Metamodel, PackageId};
use crate::ocl::syntax::{Source, Word};
use crate::ocl::{Name, Type};

/// The packages and definitions that a text can name.
#[derive(Clone, Debug, Default)]
pub(in crate::ocl) struct Namespace {
    /// The package in which the text stands.
    pub package: Option<PackageId>,
    /// Imported packages, each with its alias if it has one.
    pub imports: Vec<(Option<Name>, PackageId)>,
    /// The number of the document in which the text stands.
    pub document: Option<usize>,
    /// Whether it sees the definitions of all documents.
    pub sees_all: bool,
}

/// What a path can name.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::ocl) enum Named {
    Package(PackageId),
    Type(Type),
    Literal(LiteralId),
}

impl Namespace {
    /// The namespace of a text that is about `context`.
    pub fn around(metamodel: &Metamodel, context: &Type) -> Namespace {
        Namespace::default().inside(metamodel, context)
    }

    /// The same imports, seen from the package of `context`.
    pub fn inside(&self, metamodel: &Metamodel, context: &Type) -> Namespace {
        let package = match context {
            Type::Class(class) => Some(metamodel[*class].package),
            Type::Enum(data_type) | Type::Data(data_type) => Some(metamodel[*data_type].package),
            _ => None,
        };
        let imports = self.package.map(|block| (None, block)).into_iter().chain(self.imports.iter().cloned()).collect();
        Namespace { package: package.or(self.package), imports, ..*self }
    }

    /// All that a path can start with, the nearest first. What does not fit the `wanted` word may be left out.
    fn roots<'m>(
        &'m self,
        metamodel: &'m Metamodel,
        wanted: Option<&'m Word>,
    ) -> impl Iterator<Item = (&'m str, Named)> {
        let package = move |package: PackageId| (metamodel[package].name.as_str(), Named::Package(package));
        let enclosing =
            move |from: Option<PackageId>| std::iter::successors(from, |&package| metamodel[package].parent);
        let built_in = Type::BUILT_IN.into_iter().map(|(name, ty)| (name, Named::Type(ty)));
        let aliases = self.imports.iter().filter_map(|(alias, id)| Some((alias.as_deref()?, Named::Package(*id))));
        let imported = || self.imports.iter().flat_map(move |&(_, import)| enclosing(Some(import)));
        let outermost = metamodel.packages().filter(|&package| metamodel[package].parent.is_none());
        built_in
            .chain(
                enclosing(self.package).flat_map(move |package| members(metamodel, &Named::Package(package), wanted)),
            )
            .chain(aliases)
            .chain(enclosing(self.package).chain(imported()).map(package))
            .chain(imported().flat_map(move |package| members(metamodel, &Named::Package(package), wanted)))
            .chain(outermost.map(package))
    }

    /// Everything that `path` can mean, the nearest first.
    pub fn meanings<'m>(&'m self, metamodel: &'m Metamodel, path: &'m [Word]) -> impl Iterator<Item = Named> {
        let starts = self.roots(metamodel, Some(&path[0])).filter(|(name, _)| path[0].is(name));
        starts.flat_map(|(_, start)| {
            path[1..].iter().fold(vec![start], |found, word| {
                let inside = found.iter().flat_map(|named| members(metamodel, named, Some(word)));
                inside.filter(|(name, _)| word.is(name)).map(|(_, named)| named).collect()
            })
        })
    }

    pub fn find_type(&self, metamodel: &Metamodel, path: &[Word]) -> Option<Type> {
        // The library's own package holds the types that need no qualification.
        let is_library =
            path.len() == 2 && path[0].is("ocl") && Type::BUILT_IN.iter().any(|(name, _)| path[1].is(name));
        self.meanings(metamodel, &path[usize::from(is_library)..]).find_map(|named| match named {
            Named::Type(ty) => Some(ty),
            _ => None,
        })
    }

    pub fn ty(&self, metamodel: &Metamodel, source: &Source, path: &[Word]) -> Result<Type> {
        self.find_type(metamodel, path).ok_or_else(|| self.unknown(metamodel, source, path, "type"))
    }

    pub fn package(&self, metamodel: &Metamodel, source: &Source, path: &[Word]) -> Result<PackageId> {
        let found = self.meanings(metamodel, path).find_map(|named| match named {
            Named::Package(package) => Some(package),
            _ => None,
        });
        found.ok_or_else(|| self.unknown(metamodel, source, path, "package"))
    }

    /// The names that need no qualification.
    pub fn names<'m>(&'m self, metamodel: &'m Metamodel) -> impl Iterator<Item = &'m str> {
        self.roots(metamodel, None).map(|(name, _)| name)
    }

    /// The error for a path that names no `what`, at its first name that leads nowhere.
    pub fn unknown(&self, metamodel: &Metamodel, source: &Source, path: &[Word], what: &str) -> Diagnostic {
        let known =
            (1..path.len()).take_while(|&length| self.meanings(metamodel, &path[..length]).next().is_some()).count();
        let word = &path[known];
        let error = source.error(word.at, format!("unknown {what} `{}`", Word::join(path)));
        if known > 0 {
            let outer: Vec<_> =
                self.meanings(metamodel, &path[..known]).flat_map(|named| members(metamodel, &named, None)).collect();
            return error.with_suggestion(&word.text, outer.iter().map(|(name, _)| *name));
        }
        match full_name(metamodel, &word.text) {
            Some(name) => error.with_help(format!("did you mean `{name}`?")),
            None => error.with_suggestion(&word.text, self.names(metamodel)),
        }
    }
}

/// The qualified name of some type or literal that is called `name`.
pub(super) fn full_name(metamodel: &Metamodel, name: &str) -> Option<String> {
    let package = metamodel.packages().find(|&package| metamodel.classifier_named(package, name).is_some());
    let outer = package.map(|package| {
        metamodel.package_path(package).iter().map(|&id| &*metamodel[id].name).collect::<Vec<_>>().join("::")
    });
    let enumeration = || {
        metamodel.literals().find(|&literal| metamodel[literal].name == name).map(|literal| metamodel[literal].owner)
    };
    outer.or_else(|| Some(metamodel[enumeration()?].name.clone())).map(|outer| format!("{outer}::{name}"))
}

/// What does not fit the `wanted` word may be left out.
fn members<'m>(metamodel: &'m Metamodel, outer: &Named, wanted: Option<&Word>) -> Vec<(&'m str, Named)> {
    match *outer {
        Named::Package(package) => {
            let exact = wanted.filter(|word| !word.had_underscore);
            let found = exact.map(|word| metamodel.classifier_named(package, &word.text));
            let types = found.as_ref().map_or(&metamodel[package].classifiers[..], Option::as_slice).iter();
            let types = types.map(|&one| (metamodel.name_of(one), Named::Type(Type::of_classifier(metamodel, one))));
            types
                .chain(metamodel[package].subpackages.iter().map(|&id| (&*metamodel[id].name, Named::Package(id))))
                .collect()
        }
        Named::Type(Type::Enum(enumeration)) => {
            metamodel[enumeration].literals.iter().map(|&id| (&*metamodel[id].name, Named::Literal(id))).collect()
        }
        _ => Vec::new(),
    }
}
