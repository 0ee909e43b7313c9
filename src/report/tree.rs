//! A small model as a tree that a person can judge.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::Palette;
use super::values::values;
use crate::model::{FileId, Model, ObjectId};
use crate::phrase::quoted;
use crate::validate::object_name;

/// Writes the objects of the model's own file, one a line, each line after `margin`. `marked` objects are pointed out.
pub fn write(
    out: &mut dyn Write,
    model: &Model,
    marked: &[ObjectId],
    margin: &str,
    palette: Palette,
) -> io::Result<()> {
    let Palette { strong, faint, bad, .. } = palette;
    let tree = Tree::new(model);
    let mut pending: Vec<_> = model.roots(FileId::OWN).map(|root| (root, String::new(), ("", ""))).collect();
    pending.reverse();
    while let Some((object, rails, (branch, rail))) = pending.pop() {
        let role = model.container(object).map(|(_, role)| format!("{}: ", model.metamodel()[role].name));
        write!(out, "{margin}{faint}{rails}{branch}{}{faint:#}", role.unwrap_or_default())?;
        write!(out, "{strong}{}{strong:#}", tree.label(object))?;
        let details = tree.details(object);
        if !details.is_empty() {
            write!(out, "  {}", details.join(", "))?;
        }
        if marked.contains(&object) {
            write!(out, "  {bad}◄ breaks it{bad:#}")?;
        }
        writeln!(out)?;
        let parts: Vec<_> = model.contents(object).filter(|&part| model.is_own(part)).collect();
        let lines = std::iter::once(("└─ ", "   ")).chain(std::iter::repeat(("├─ ", "│  ")));
        pending.extend(parts.into_iter().rev().zip(lines).map(|(part, lines)| (part, format!("{rails}{rail}"), lines)));
    }
    Ok(())
}

struct Tree<'a> {
    model: &'a Model,
    /// The numbers of the objects that their class and name do not tell apart.
    numbers: FxHashMap<ObjectId, usize>,
}

impl Tree<'_> {
    fn new(model: &Model) -> Tree<'_> {
        let mut namesakes = FxHashMap::<_, Vec<_>>::default();
        for object in model.roots(FileId::OWN).flat_map(|root| model.subtree(root)) {
            namesakes.entry((model.class_of(object), object_name(model, object))).or_default().push(object);
        }
        let alike = namesakes.into_values().filter(|objects| objects.len() > 1);
        Tree { model, numbers: alike.flat_map(|objects| objects.into_iter().zip(1..)).collect() }
    }

    fn label(&self, object: ObjectId) -> String {
        let mut label = self.model.metamodel()[self.model.class_of(object)].name.clone();
        label.extend(object_name(self.model, object).map(|name| format!(" {}", quoted(&name))));
        label.extend(self.numbers.get(&object).map(|number| format!(" #{number}")));
        label
    }

    /// The values and links of an object, but for its name and what the tree itself shows.
    fn details(&self, object: ObjectId) -> Vec<String> {
        let (model, metamodel) = (self.model, self.model.metamodel());
        let layout = metamodel.layout(model.class_of(object));
        let mut name = object_name(model, object).map(|name| quoted(&name));
        let mut details = Vec::new();
        for &attribute in layout.attributes.iter().filter(|&&id| !metamodel[id].derived && !metamodel[id].transient) {
            let values = values(model, object, attribute);
            let value = match metamodel[attribute].is_many() {
                true => list(values.into_iter()),
                false => values.into_iter().next().unwrap_or_else(|| "none".into()),
            };
            if name.take_if(|name| *name == value).is_none() {
                details.push(format!("{} = {value}", metamodel[attribute].name));
            }
        }
        for &reference in
            layout.references.iter().filter(|&&id| !metamodel[id].containment && !metamodel.is_container(id))
        {
            let targets = match model.targets(object, reference) {
                [] => continue,
                &[target] => self.label(target),
                targets => list(targets.iter().map(|&target| self.label(target))),
            };
            details.push(format!("{} → {targets}", metamodel[reference].name));
        }
        details
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}
