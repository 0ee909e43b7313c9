//! A model's own file as XMI that EMF loads.

use std::fmt::Write;
use std::path::Path;

use indexmap::IndexMap;

use super::Fragments;
use super::dump::is_stored;
use super::namespaces::{XMI, XSI};
use super::registry::namespace_of;
use super::xml::is_control;
use crate::ecore::{ClassId, DataTypeId, FeatureId, Metamodel, PackageId};
use crate::locate::relative_uri;
use crate::model::{Datum, FileId, Model, ObjectId};

/// Deeper elements are indented no further, so that a file grows in proportion to its model.
const MAX_INDENT: usize = 40;

/// The text of the model's own file, to be saved as UTF-8. References are by position.
pub fn write(model: &Model) -> String {
    Writer::new(model, model.path()).document(false)
}

/// As [`write`], for a file at `path`: other files are named from there, and a `schemaLocation` lets Eclipse open it
/// without a registered metamodel.
pub fn write_for(model: &Model, path: impl AsRef<Path>) -> String {
    Writer::new(model, path.as_ref()).document(true)
}

/// `text` for a value in double quotes or for an element, in ASCII alone, with line breaks as references.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    push_escaped(&mut escaped, text, |c| !c.is_ascii());
    escaped
}

fn push_escaped(out: &mut String, text: &str, by_number: impl Fn(char) -> bool) {
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '"' => out.push_str("&quot;"),
            '>' if out.ends_with("]]") => out.push_str("&gt;"),
            _ if c.is_control() => drop(write!(out, "&#x{:X};", u32::from(c))),
            _ if by_number(c) => drop(write!(out, "&#x{:x};", u32::from(c))),
            _ => out.push(c),
        }
    }
}

enum Step {
    /// An object, and the feature that contains it.
    Open(ObjectId, Option<FeatureId>, usize),
    Close(String, usize),
    Href(FeatureId, ObjectId, usize),
}

struct Writer<'m> {
    model: &'m Model,
    meta: &'m Metamodel,
    path: &'m Path,
    fragments: Fragments<'m>,
    prefixes: IndexMap<PackageId, String>,
    out: String,
    /// Only XML 1.1 can hold control characters.
    has_controls: bool,
}

impl<'m> Writer<'m> {
    fn new(model: &'m Model, path: &'m Path) -> Writer<'m> {
        let (meta, fragments) = (model.metamodel(), Fragments::new(model));
        Writer { model, meta, path, fragments, prefixes: IndexMap::new(), out: String::new(), has_controls: false }
    }

    fn document(mut self, with_locations: bool) -> String {
        // Roots that were passed over on reading are not written, so the others have to be numbered afresh.
        self.fragments.renumber_own_roots();
        let roots: Vec<_> = self.model.roots(FileId::OWN).collect();
        let mut steps = Vec::new();
        if roots.len() != 1 {
            self.out.push_str("<xmi:XMI>\n");
            steps.push(Step::Close("xmi:XMI".into(), 0));
        }
        steps.extend(roots.iter().rev().map(|&root| Step::Open(root, None, usize::from(roots.len() != 1))));
        while let Some(step) = steps.pop() {
            match step {
                Step::Open(object, feature, depth) => self.open(object, feature, depth, &mut steps),
                Step::Href(feature, target, depth) => self.href(feature, target, depth),
                Step::Close(tag, depth) => {
                    self.indent(depth);
                    let _ = writeln!(self.out, "</{tag}>");
                }
            }
        }
        let body = std::mem::take(&mut self.out);
        let (root_name, rest) = body.split_at(body.find([' ', '/', '>']).unwrap_or_default());
        let version = if self.has_controls { "1.1" } else { "1.0" };
        self.out = format!("<?xml version=\"{version}\" encoding=\"UTF-8\"?>\n{root_name}");
        self.declarations(with_locations);
        self.out + rest
    }

    fn declarations(&mut self, with_locations: bool) {
        let (meta, mut locations) = (self.meta, Vec::new());
        for (name, value) in [("xmi:version", "2.0"), ("xmlns:xmi", XMI), ("xmlns:xsi", XSI)] {
            self.attribute(name, value);
        }
        for (package, prefix) in std::mem::take(&mut self.prefixes) {
            let namespace = namespace_of(&meta[package]);
            self.attribute(&format!("xmlns:{prefix}"), namespace);
            let Some(place) = meta[package].place.as_ref().filter(|_| with_locations && !namespace.contains(' '))
            else {
                continue;
            };
            locations.push(format!(
                "{namespace} {}{}",
                relative_uri(&place.path, self.path),
                package_fragment(meta, package)
            ));
        }
        if !locations.is_empty() {
            self.attribute("xsi:schemaLocation", &locations.join(" "));
        }
    }

    fn open(&mut self, object: ObjectId, containment: Option<FeatureId>, depth: usize, steps: &mut Vec<Step>) {
        let (model, meta, class) = (self.model, self.meta, self.model.class_of(object));
        let tag = containment.map_or_else(|| self.qualified(class), |feature| meta[feature].name.clone());
        self.start_tag(&tag, containment, class, depth);
        if let Some(id) = model.xmi_id(object) {
            self.attribute("xmi:id", id);
        }
        let is_written =
            |&&id: &&FeatureId| is_stored(model, object, id) && (meta[id].changeable || meta[id].is_many());
        let features = meta.layout(class).features.iter().filter(is_written);
        let nested: Vec<_> = features.copied().filter(|&feature| !self.write_as_attribute(object, feature)).collect();
        if nested.is_empty() {
            return self.out.push_str("/>\n");
        }
        self.out.push_str(">\n");
        steps.push(Step::Close(tag, depth));
        for &feature in nested.iter().rev().filter(|&&feature| meta[feature].is_reference()) {
            steps.extend(model.targets(object, feature).iter().rev().map(|&target| {
                if meta[feature].containment && model.is_own(target) {
                    Step::Open(target, Some(feature), depth + 1)
                } else {
                    Step::Href(feature, target, depth + 1)
                }
            }));
        }
        for (feature, ty) in nested.into_iter().filter_map(|feature| Some((feature, meta[feature].ty.data_type()?))) {
            let single = [model.value(object, feature)];
            for &value in if meta[feature].is_many() { model.values(object, feature) } else { &single } {
                self.value_element(feature, ty, value, depth + 1);
            }
        }
    }

    /// Says whether the feature is done with; if not, it needs elements.
    fn write_as_attribute(&mut self, object: ObjectId, feature: FeatureId) -> bool {
        let (model, declared) = (self.model, &self.meta[feature]);
        let is_reserved = declared.name == "href" || declared.name.starts_with("xmlns");
        let text = match declared.ty.data_type() {
            Some(_) if declared.is_many() => return model.values(object, feature).is_empty(),
            Some(_) if !model.is_set(object, feature) => return true,
            Some(_) if is_reserved || model.value(object, feature).is_null() => return false,
            Some(ty) => self.meta.print_value(ty, model.resolve(model.value(object, feature))),
            None => match model.targets(object, feature) {
                [] => return true,
                targets if is_reserved || declared.containment || !targets.iter().all(|&id| model.is_own(id)) => {
                    return false;
                }
                targets => targets.iter().map(|&id| self.fragments.positional(id)).collect::<Vec<_>>().join(" ").into(),
            },
        };
        self.attribute(&declared.name, &text);
        true
    }

    fn value_element(&mut self, feature: FeatureId, ty: DataTypeId, value: Datum, depth: usize) {
        let name = &self.meta[feature].name;
        self.indent(depth);
        if value.is_null() {
            let _ = writeln!(self.out, "<{name} xsi:nil=\"true\"/>");
        } else {
            let _ = write!(self.out, "<{name}>");
            self.text(&self.meta.print_value(ty, self.model.resolve(value)));
            let _ = writeln!(self.out, "</{name}>");
        }
    }

    fn href(&mut self, feature: FeatureId, target: ObjectId, depth: usize) {
        let model = self.model;
        self.start_tag(&self.meta[feature].name, Some(feature), model.class_of(target), depth);
        let path = &model.files()[model.file_of(target).index()];
        let uri = if model.is_built_in(target) {
            format!("{}#{}", path.display(), self.fragments.of(target))
        } else {
            let file = if model.is_own(target) { String::new() } else { relative_uri(path, self.path) };
            format!("{file}#{}", self.fragments.positional(target))
        };
        self.attribute("href", &uri);
        self.out.push_str("/>\n");
    }

    fn start_tag(&mut self, tag: &str, feature: Option<FeatureId>, class: ClassId, depth: usize) {
        self.indent(depth);
        self.out.extend(["<", tag]);
        if feature.is_some_and(|feature| self.meta[feature].ty.class() != Some(class)) {
            let name = self.qualified(class);
            self.attribute("xsi:type", &name);
        }
    }

    fn qualified(&mut self, class: ClassId) -> String {
        let (meta, package) = (self.meta, self.meta[class].package);
        if !self.prefixes.contains_key(&package) {
            let is_usable = |name: &&String| {
                name.starts_with(char::is_alphabetic)
                    && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
                    && !["xmi", "xsi"].contains(&name.as_str())
                    && !name.to_lowercase().starts_with("xml")
            };
            let stem =
                [&meta[package].ns_prefix, &meta[package].name].into_iter().find(is_usable).map_or("p", String::as_str);
            let mut variants = std::iter::once(stem.to_owned()).chain((1..).map(|number| format!("{stem}_{number}")));
            let prefix = variants.find(|prefix| self.prefixes.values().all(|taken| taken != prefix));
            self.prefixes.insert(package, prefix.unwrap_or_default());
        }
        format!("{}:{}", self.prefixes[&package], meta[class].name)
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.out.extend([" ", name, "=\""]);
        self.text(value);
        self.out.push('"');
    }

    fn text(&mut self, text: &str) {
        self.has_controls |= text.bytes().any(is_control);
        // XML 1.1 takes this one for a line end.
        push_escaped(&mut self.out, text, |c| c == '\u{2028}');
    }

    fn indent(&mut self, depth: usize) {
        self.out.extend(std::iter::repeat_n("  ", depth.min(MAX_INDENT)));
    }
}

/// `#` and the path to `package` in its file; nothing for the file's first package.
fn package_fragment(meta: &Metamodel, package: PackageId) -> String {
    let path = meta.package_path(package);
    let file = |id: PackageId| meta[id].place.as_ref().map(|place| &place.path);
    let roots = meta.packages().filter(|&id| meta[id].parent.is_none() && file(id) == file(path[0]));
    let root = roots.take_while(|&root| root != path[0]).count();
    let index =
        |pair: &[PackageId]| meta[pair[0]].subpackages.iter().position(|&child| child == pair[1]).unwrap_or_default();
    let steps: String = path.windows(2).map(|pair| format!("/@eSubpackages.{}", index(pair))).collect();
    if root == 0 && steps.is_empty() { steps } else { format!("#/{root}{steps}") }
}
