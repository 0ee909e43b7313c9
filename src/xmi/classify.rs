//! What a file is, from its root.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::namespaces::{Namespaces, is_diagram, is_wrapper, split};
use super::registry::{Registry, Stop};
use super::xml::{self, Handler, Tag};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::vocabulary;

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Elements of Ecore, or an empty `xmi:XMI` in an `.ecore` file.
    Metamodel,
    /// An object of a metamodel that is loaded or can be found, or an empty `xmi:XMI`.
    Model,
    /// Only a diagram: GMF, Sirius or Graphiti.
    Diagram,
    /// XML of no known metamodel, with the error that loading it would give.
    Foreign(Diagnostic),
    /// Nothing that starts as XML does.
    NotXml,
}

/// The kind of a file, and for a model the file of its metamodel.
pub(super) fn classify(registry: &Registry, path: &Path) -> Result<(Kind, Option<PathBuf>)> {
    let path = &Arc::from(path);
    let mut roots = Roots { registry, path, namespaces: Namespaces::default(), depth: 0, is_xml: false, found: None };
    match xml::parse(path, registry.files.open(path)?, &mut roots) {
        Err(Seen::Known(kind, metamodel)) => Ok((kind, metamodel)),
        Err(Seen::Broken(error)) if roots.found.is_none() => {
            let unreadable = error.place.as_ref().is_some_and(|place| place.line().is_none());
            if unreadable || roots.is_xml || starts_as_xml(registry, path) {
                Err(error)
            } else {
                Ok((Kind::NotXml, None))
            }
        }
        _ if path.extension().is_some_and(|end| end == "ecore") => Ok((roots.found.unwrap_or(Kind::Metamodel), None)),
        _ => Ok((roots.found.unwrap_or(Kind::Model), None)),
    }
}

/// Whether a file that breaks before its root was meant as XML.
fn starts_as_xml(registry: &Registry, path: &Path) -> bool {
    let mut start = [0; 256];
    let length = registry.files.open(path).map_or(0, |mut input| input.read(&mut start).unwrap_or(0));
    [&b"<?xml"[..], b"xmlns:xmi"].iter().any(|sign| memchr::memmem::find(&start[..length], sign).is_some())
}

enum Seen {
    Known(Kind, Option<PathBuf>),
    Broken(Diagnostic),
}

impl From<Diagnostic> for Seen {
    fn from(error: Diagnostic) -> Seen {
        Seen::Broken(error)
    }
}

struct Roots<'r> {
    registry: &'r Registry,
    path: &'r Arc<Path>,
    namespaces: Namespaces,
    depth: usize,
    is_xml: bool,
    /// What the file is unless a later root is known.
    found: Option<Kind>,
}

impl Roots<'_> {
    fn root(&self, tag: &Tag) -> (Kind, Option<PathBuf>) {
        let namespace = self.namespaces.uri(split(tag.name).0).unwrap_or_default();
        if is_diagram(namespace) && !self.registry.by_namespace.contains_key(namespace) {
            return (Kind::Diagram, None);
        }
        let file = |place: &Place| place.path.to_path_buf();
        match self.registry.package(namespace, self.namespaces.location(namespace), self.path) {
            Ok(Some(package)) if package == vocabulary().package => (Kind::Metamodel, None),
            Ok(Some(package)) if let Some(place) = &self.registry.metamodel[package].place => {
                (Kind::Model, Some(file(place)))
            }
            Err(Stop::Needs(metamodel)) => (Kind::Model, Some(metamodel)),
            Err(Stop::Error(broken)) => (Kind::Model, broken.place.as_ref().map(file)),
            Ok(_) => {
                let place = Place { path: self.path.clone(), position: tag.position };
                (Kind::Foreign(self.registry.unknown_namespace(namespace, tag.name).at(place)), None)
            }
        }
    }
}

impl Handler for Roots<'_> {
    type Stop = Seen;

    fn start(&mut self, tag: &Tag) -> std::result::Result<(), Seen> {
        let depth = self.depth;
        (self.depth, self.is_xml) = (depth + 1, true);
        self.namespaces.enter(tag, depth);
        if depth > 1 || depth == 0 && is_wrapper(tag.name) {
            return Ok(());
        }
        match self.root(tag) {
            (kind @ (Kind::Diagram | Kind::Foreign(_)), _) if depth == 1 => {
                self.found.get_or_insert(kind);
                Ok(())
            }
            (kind, metamodel) => Err(Seen::Known(kind, metamodel)),
        }
    }

    fn end(&mut self, _: Option<Range<usize>>) -> std::result::Result<(), Seen> {
        self.depth -= 1;
        self.namespaces.leave(self.depth);
        Ok(())
    }
}
