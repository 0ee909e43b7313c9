//! One file to objects and attribute values. References are only noted.

mod names;
mod values;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assembly::Assembly;
use super::losses::Loss;
use super::namespaces::{Namespaces, is_diagram, is_wrapper, split};
use super::pending::{Form, Pending, Written};
use super::registry::{Registry, Stop};
use super::xml::{self, Handler, Tag};
use crate::diagnostic::{Diagnostic, Place, Position};
use crate::ecore::{ClassId, Classifier, FeatureId, Member, Metamodel, vocabulary};
use crate::model::{EntryValue, FileId, Forecast, ObjectId};

type Result<T> = std::result::Result<T, Stop>;

/// How many bytes of a file are read before room is made for the rest.
const FIRST_FORECAST: usize = 1 << 20;

/// Adds the objects of `file` to the assembly's model, and gives its references.
pub(super) fn read(assembly: &mut Assembly, registry: &Registry, file: FileId) -> Result<Pending> {
    let path = assembly.model.files()[file.index()].clone();
    let mut reader = Reader {
        assembly,
        registry,
        meta: &registry.metamodel,
        file,
        path: &path,
        namespaces: Namespaces::default(),
        types: FxHashMap::default(),
        members: FxHashMap::default(),
        text_features: FxHashMap::default(),
        open: Vec::new(),
        roots: 0,
        // A later file is not the measure of all that the model holds.
        next_forecast: if file == FileId::OWN { FIRST_FORECAST } else { usize::MAX },
        text: String::new(),
        pending: Pending::default(),
    };
    xml::parse(&path, registry.files.open(&path)?, &mut reader)?;
    Ok(reader.pending)
}

/// An element that has not ended yet.
#[derive(Clone, Copy)]
enum Open {
    Wrapper,
    Skipped,
    /// An object, and the feature that takes its text.
    Object(ObjectId, Option<FeatureId>),
    /// An element whose text is a value of the object.
    Value(ObjectId, Member, Position),
}

/// The attributes of a tag that are no features.
#[derive(Default)]
struct Markup<'t> {
    ty: Option<&'t str>,
    id: Option<&'t str>,
    link: Option<(Form, &'t str)>,
    is_nil: bool,
    /// A bit for each of the first attributes that may be markup, so that the others are not looked at twice.
    candidates: u64,
}

struct Reader<'r> {
    assembly: &'r mut Assembly,
    registry: &'r Registry,
    meta: &'r Metamodel,
    file: FileId,
    path: &'r Arc<Path>,
    namespaces: Namespaces,
    /// What qualified names mean under the prefixes in force.
    types: FxHashMap<String, Classifier>,
    members: FxHashMap<(ClassId, bool), FxHashMap<String, Member>>,
    text_features: FxHashMap<ClassId, Option<FeatureId>>,
    open: Vec<Open>,
    roots: usize,
    next_forecast: usize,
    text: String,
    pending: Pending,
}

impl Handler for Reader<'_> {
    type Stop = Stop;

    fn start(&mut self, tag: &Tag) -> Result<()> {
        if tag.span.start >= self.next_forecast {
            self.forecast(tag.span.start);
        }
        if self.namespaces.enter(tag, self.open.len()) {
            self.forget_names();
        }
        let opened = match self.open.last().copied() {
            None if is_wrapper(tag.name) => Open::Wrapper,
            None | Some(Open::Wrapper) => self.root(tag)?,
            Some(Open::Skipped) => Open::Skipped,
            Some(Open::Object(parent, text)) => {
                self.flush_mixed_text(parent, text);
                self.child(parent, tag)?
            }
            Some(Open::Value(_, member, _)) => {
                let message = format!("`{}` takes text, not the element `{}`", self.meta[member.stored].name, tag.name);
                return Err(self.stop(Diagnostic::error(message), tag.position));
            }
        };
        self.open.push(opened);
        Ok(())
    }

    fn end(&mut self, _: Option<Range<usize>>) -> Result<()> {
        match self.open.pop() {
            Some(Open::Value(object, member, position)) => self.take_text(object, member, position)?,
            Some(Open::Object(object, Some(simple))) if !self.meta[simple].is_map => {
                self.take_text(object, Member::plain(simple), self.assembly.model.position(object))?;
            }
            Some(Open::Object(object, mixed)) => self.flush_mixed_text(object, mixed),
            _ => {}
        }
        if self.namespaces.leave(self.open.len()) {
            self.forget_names();
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<()> {
        match self.open.last().copied() {
            Some(Open::Value(..) | Open::Object(_, Some(_))) => self.text.push_str(text),
            Some(Open::Object(object, None)) if !text.trim_ascii().is_empty() => {
                let position = self.assembly.model.position(object);
                if !self.assembly.xml_names && self.meta.text_feature(self.assembly.model.class_of(object)).is_some() {
                    // The loader then tries again with XML names.
                    return Err(self.stop(Diagnostic::error("this element has text"), position));
                }
                self.note(Loss::StrayText, position);
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn wants_blanks(&self) -> bool {
        matches!(self.open.last(), Some(Open::Value(..) | Open::Object(_, Some(_))))
    }
}

impl Reader<'_> {
    /// Makes room for the whole file, going by its first `read` bytes.
    #[cold]
    fn forecast(&mut self, read: usize) {
        let factor = self.registry.files.size(self.path) as f64 / read as f64;
        self.assembly.model.forecast(factor);
        self.pending.forecast(factor);
        self.next_forecast = read.saturating_mul(2);
    }

    fn root(&mut self, tag: &Tag) -> Result<Open> {
        let (prefix, name) = split(tag.name);
        self.roots += 1;
        if self.namespaces.is_xmi(prefix) && matches!(name, "Documentation" | "Extension") {
            let error = Diagnostic::error(format!("`{}` is no object, and EMF refuses it among the roots", tag.name));
            return Err(self.stop(error.with_help("remove the element"), tag.position));
        }
        let namespace = self.namespaces.uri(prefix).unwrap_or_default();
        if !self.open.is_empty() && is_diagram(namespace) && !self.registry.by_namespace.contains_key(namespace) {
            self.assembly.model.skip_root(self.file, self.roots - 1);
            return Ok(Open::Skipped);
        }
        if let Some(class) = self.document_root(tag)? {
            let root = self.assembly.model.create_at(class, self.file, tag.position);
            return self.child(root, tag);
        }
        let class = self.classifier(tag.name, tag.position)?;
        let class = self.concrete(class, tag)?;
        let object = self.assembly.model.create_at(class, self.file, tag.position);
        self.fill(object, tag, &self.markup(tag))
    }

    fn child(&mut self, parent: ObjectId, tag: &Tag) -> Result<Open> {
        let class = self.assembly.model.class_of(parent);
        let (prefix, name) = split(tag.name);
        if name == "Extension" && !prefix.is_empty() && self.namespaces.is_xmi(prefix) {
            return Ok(Open::Skipped);
        }
        let member = self.member(class, tag.name, true).map_err(|error| self.stop(error, tag.position))?;
        let markup = self.markup(tag);
        let declared = member.declared.map(|declared| &self.meta[declared]);
        let contains = declared.is_none_or(|declared| declared.containment);
        if markup.is_nil {
            self.set_null(parent, member);
            return Ok(Open::Skipped);
        }
        let link = markup.link.filter(|_| declared.is_some_and(|declared| declared.is_reference()));
        match link.filter(|_| !(contains && self.has_own_href(member))) {
            Some((form, text)) => {
                self.refer(parent, member, form, text, tag.position)?;
                Ok(Open::Skipped)
            }
            None if contains => self.contained(parent, member, tag, &markup),
            None => Ok(Open::Value(parent, member, tag.position)),
        }
    }

    fn contained(&mut self, parent: ObjectId, member: Member, tag: &Tag, markup: &Markup) -> Result<Open> {
        let stored = &self.meta[member.stored];
        let class = match (markup.ty, member.declared.map(|declared| self.meta[declared].ty)) {
            (Some(stated), _) => self.classifier(stated, tag.position)?,
            (None, Some(ty)) if !(self.assembly.xml_names && ty.class() == self.meta.top()) => ty,
            (None, _) => Classifier::Class(vocabulary().any_type),
        };
        let data_type = class.data_type().filter(|_| self.assembly.xml_names);
        let class = if data_type.is_some() { vocabulary().simple_any_type } else { self.concrete(class, tag)? };
        let child = self.assembly.model.create_at(class, self.file, tag.position);
        if let Some(data_type) = data_type.map(|data_type| &self.meta[data_type]) {
            let uri = format!("{}#//{}", self.meta[data_type.package].ns_uri, data_type.name);
            self.refer(child, Member::plain(vocabulary().instance_type), Form::Href, &uri, tag.position)?;
        }
        self.assembly.check_fit(member.stored, child, tag.position)?;
        self.check_changeable(member.stored, tag.position)?;
        if let (false, Some(&earlier)) = (stored.is_many(), self.assembly.model.targets(parent, member.stored).first())
        {
            self.assembly.model.discard(earlier);
            self.note(Loss::Repeated(member.stored), tag.position);
        }
        let model = &mut self.assembly.model;
        model.push_one_side(parent, member.stored, child);
        if let Some(back) = stored.opposite.filter(|&back| self.meta.has_feature(class, back)) {
            model.push_one_side(child, back, parent);
        }
        self.add_entry(parent, member, split(tag.name).1, EntryValue::Target(member.stored));
        self.fill(child, tag, markup)
    }

    /// Gives a new object the attributes of its tag.
    fn fill(&mut self, object: ObjectId, tag: &Tag, markup: &Markup) -> Result<Open> {
        let class = self.assembly.model.class_of(object);
        if let Some(id) = markup.id {
            self.assembly.model.set_xmi_id(object, id);
        }
        for (index, attribute) in tag.attributes.iter().enumerate() {
            if (index >= 64 || markup.candidates >> index & 1 == 1) && self.is_markup(attribute.name) {
                continue;
            }
            let member =
                self.member(class, attribute.name, false).map_err(|error| self.stop(error, attribute.position))?;
            self.set_from_attribute(object, member, attribute)?;
        }
        let meta = self.meta;
        let text = self
            .assembly
            .xml_names
            .then(|| *self.text_features.entry(class).or_insert_with(|| meta.text_feature(class)));
        Ok(Open::Object(object, text.flatten()))
    }

    fn markup<'t>(&self, tag: &'t Tag) -> Markup<'t> {
        let mut markup = Markup::default();
        for (index, attribute) in tag.attributes.iter().enumerate() {
            if !self.assembly.xml_names && !attribute.name.starts_with(['x', 'h']) {
                continue;
            }
            let value = &*attribute.value;
            markup.candidates |= 1 << index.min(63);
            match self.usual_name(attribute.name) {
                ("xsi", "type") => markup.ty = Some(value),
                ("xmi", "type") => markup.ty = markup.ty.or(Some(value)),
                ("xmi", "id") => markup.id = Some(value),
                ("xmi", "idref") => markup.link = Some((Form::Id, value)),
                ("", "href") => markup.link = Some((Form::Href, value)),
                ("xsi", "nil") => markup.is_nil = matches!(value.trim_ascii(), "true" | "1"),
                _ => {}
            }
        }
        markup
    }

    #[inline]
    fn is_markup(&self, attribute: &str) -> bool {
        matches!(
            self.usual_name(attribute),
            ("xmlns", _)
                | ("", "xmlns")
                | ("xmi", "id" | "type" | "version" | "uuid")
                | ("xsi", "type" | "nil" | "schemaLocation" | "noNamespaceSchemaLocation")
        )
    }

    fn refer(&mut self, source: ObjectId, member: Member, form: Form, text: &str, position: Position) -> Result<()> {
        self.check_changeable(member.stored, position)?;
        self.pending.has_containments |= self.meta[member.stored].containment;
        self.pending.push(Written { source, feature: member.stored, position, form }, text);
        if self.meta[member.stored].map.is_some() {
            for _ in super::pending::addresses(form, text, self.meta) {
                self.add_entry(source, member, "", EntryValue::Target(member.stored));
            }
        }
        Ok(())
    }

    fn check_changeable(&self, feature: FeatureId, position: Position) -> Result<()> {
        let feature = &self.meta[feature];
        if feature.changeable || feature.is_many() {
            return Ok(());
        }
        Err(self.stop(
            Diagnostic::error(format!("`{}` is not changeable, so a file cannot set it", feature.name)),
            position,
        ))
    }

    fn note(&mut self, loss: Loss, position: Position) {
        self.assembly.losses.note(loss, || Place { path: self.path.clone(), position });
    }

    #[cold]
    fn stop(&self, error: Diagnostic, position: Position) -> Stop {
        error.at(Place { path: self.path.clone(), position }).into()
    }
}
