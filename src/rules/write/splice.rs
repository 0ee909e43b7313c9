//! Changing the annotations in an `.ecore`, and no other byte.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;

use super::line_end;
use crate::diagnostic::Place;
use crate::ecore::{Annotation, Detail};
use crate::locate::identity;
use crate::xmi::{Element, Outline, escape};

/// The entries that the annotations of one package or class are to have, by source and key. `None` removes one.
pub type Wishes = IndexMap<String, IndexMap<String, Option<String>>>;

pub struct Splicer<'a> {
    outline: &'a Outline,
    file: &'a Path,
    line_end: &'static str,
    /// One level of indentation.
    step: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Splicer<'a> {
    pub fn new(outline: &'a Outline, file: &'a Path) -> Splicer<'a> {
        let mut splicer = Splicer { outline, file, line_end: line_end(outline.text()), step: "  ", edits: Vec::new() };
        if let [root, child, ..] = outline.elements() {
            splicer.step = splicer.indentation(child).strip_prefix(splicer.indentation(root)).unwrap_or_default();
        }
        splicer
    }

    /// The edits, for [`Outline::splice`].
    pub fn finish(self) -> Vec<(Range<usize>, String)> {
        self.edits
    }

    /// Edits the `annotations` of the element at `owner`. `None` if one of them is not in this file.
    pub fn annotate(&mut self, owner: &Option<Place>, annotations: &[Annotation], wishes: &Wishes) -> Option<()> {
        let mut fresh = Vec::new();
        for (source, entries) in wishes {
            match annotations.iter().find(|annotation| annotation.source == *source) {
                Some(annotation) => self.edit(annotation, entries)?,
                None => {
                    let details = entries.iter().filter_map(|(key, value)| Some(detail(key, value.as_ref()?)));
                    let details: Vec<_> = details.map(|detail| format!("{}{detail}", self.step)).collect();
                    if !details.is_empty() {
                        fresh.push(format!("<eAnnotations source=\"{}\">", escape(source)));
                        fresh.extend(details.into_iter().chain(["</eAnnotations>".to_owned()]));
                    }
                }
            }
        }
        let last = annotations.last().and_then(|annotation| self.element(&annotation.place));
        if !fresh.is_empty() {
            self.insert(self.element(owner)?, last, &fresh);
        }
        Some(())
    }

    fn edit(&mut self, annotation: &Annotation, entries: &IndexMap<String, Option<String>>) -> Option<()> {
        let element = self.element(&annotation.place)?;
        let (mut fresh, mut removed) = (Vec::new(), Vec::new());
        let details = Annotation::entries(std::slice::from_ref(annotation), &annotation.source);
        for (key, value) in entries {
            match (details.get(key.as_str()), value) {
                (Some(old), Some(value)) => self.set_value(old, value)?,
                (Some(old), None) => removed.push(self.with_indentation(self.element(&old.place)?)),
                (None, value) => fresh.extend(value.iter().map(|value| detail(key, value))),
            }
        }
        let inside = element.start_tag.end..element.end_tag.as_ref().map_or(element.start_tag.end, |tag| tag.start);
        let ink = |span: Range<usize>| self.outline.text()[span].split_whitespace().map(str::len).sum::<usize>();
        let is_emptied = !removed.is_empty() && ink(inside) == removed.iter().cloned().map(ink).sum::<usize>();
        if is_emptied && fresh.is_empty() && element.attributes.len() == 1 {
            removed = vec![self.with_indentation(element)];
        }
        self.edits.extend(removed.into_iter().map(|span| (span, String::new())));
        if !fresh.is_empty() {
            self.insert(element, element.children.last().map(|&child| &self.outline.elements()[child]), &fresh);
        }
        Some(())
    }

    fn set_value(&mut self, old: &Detail, value: &str) -> Option<()> {
        let element = self.element(&old.place)?;
        let attribute = element.attributes.iter().find(|attribute| attribute.name == "value");
        let mut children = element.children.iter().map(|&child| &self.outline.elements()[child]);
        let child_end = children.find(|child| child.name == "value").and_then(|child| child.end_tag.as_ref());
        let end = child_end.map(|tag| tag.start).or(attribute.map(|attribute| attribute.span.end));
        self.edits.push(match (value.strip_prefix(&old.value), end, attribute) {
            (Some(more), Some(end), _) => (end..end, escape(more).replace('\'', "&apos;")),
            (_, _, Some(attribute)) if child_end.is_none() => {
                (attribute.span.start - 1..attribute.span.end + 1, format!("\"{}\"", escape(value)))
            }
            _ => (element.start_tag.start..end_of(element), detail(&old.key, value)),
        });
        Some(())
    }

    /// Adds `lines` to `parent`, after the child `after` or else before all.
    fn insert(&mut self, parent: &Element, after: Option<&Element>, lines: &[String]) {
        let outer = self.indentation(parent);
        let sibling = after.or(parent.children.first().map(|&child| &self.outline.elements()[child]));
        let inner =
            sibling.map_or_else(|| format!("{outer}{}", self.step), |sibling| self.indentation(sibling).to_owned());
        let text: String = lines.iter().map(|line| format!("{}{inner}{line}", self.line_end)).collect();
        let at = after.map_or(parent.start_tag.end, end_of);
        self.edits.push(match parent.end_tag {
            Some(_) => (at..at, text),
            None => (at - "/>".len()..at, format!(">{text}{}{outer}</{}>", self.line_end, parent.name)),
        });
    }

    fn element(&self, place: &Option<Place>) -> Option<&'a Element> {
        self.outline.at(place
            .as_ref()
            .filter(|place| *place.path == *self.file || identity(&place.path) == identity(self.file))?
            .position)
    }

    /// The blanks at the start of the line on which `element` starts.
    fn indentation(&self, element: &Element) -> &'a str {
        let before = &self.outline.text()[..element.start_tag.start];
        let line = &before[before.rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// `element` with the line break and the blanks before it: what [`insert`](Self::insert) added.
    fn with_indentation(&self, element: &Element) -> Range<usize> {
        let before = self.outline.text()[..element.start_tag.start].trim_end_matches([' ', '\t']);
        let before = before.strip_suffix('\n').unwrap_or(before);
        before.strip_suffix('\r').unwrap_or(before).len()..end_of(element)
    }
}

fn detail(key: &str, value: &str) -> String {
    format!("<details key=\"{}\" value=\"{}\"/>", escape(key), escape(value))
}

fn end_of(element: &Element) -> usize {
    element.end_tag.as_ref().unwrap_or(&element.start_tag).end
}
