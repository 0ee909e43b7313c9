//! Where the parts of a Complete OCL document are.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Delivery, names_of};
use crate::diagnostic::Result;
use crate::ecore::ClassId;
use crate::ocl::{ClauseKind, Document, Source, Subject, Word};

#[derive(Default)]
pub struct Layout {
    /// The URI of each import, and where it ends.
    pub imports: Vec<(String, usize)>,
    pub blocks: Vec<Block>,
    pub contexts: Vec<Context>,
    /// The last plain context of each class: one with a bare name, in the block of the class's own package. Both engines
    /// run what is added there.
    plain: FxHashMap<ClassId, usize>,
}

/// `package … endpackage`.
pub struct Block {
    pub names: Vec<String>,
    /// Where `endpackage` starts.
    pub end: usize,
}

pub struct Context {
    /// The name of its class, as it is written.
    pub name: String,
    /// Its class, unless the metamodel has none of that name.
    pub class: Option<ClassId>,
    /// `context Name`.
    pub header: Range<usize>,
    pub end: usize,
    /// How many invariants and definitions it has.
    pub members: usize,
    pub invariants: Vec<Invariant>,
}

pub struct Invariant {
    pub name: String,
    pub span: Range<usize>,
    pub body: Range<usize>,
}

impl Layout {
    /// Fails on an error of syntax, since the end of a rule is then a guess.
    pub fn read(delivery: &Delivery, path: &Path, text: &str) -> Result<Layout> {
        let document = Document::parse(Source::file(path, text));
        if let Some(error) = document.errors.first() {
            return Err(error.clone().with_help("mend this file so that rules can be added to it, or name another"));
        }
        let imports = document.imports.iter().map(|import| (import.uri.clone(), import.span.end)).collect();
        let mut layout = Layout { imports, ..Layout::default() };
        for block in &document.blocks {
            let names = texts(&block.path);
            for context in &block.contexts {
                let (path, is_plain) = match &context.subject {
                    Ok(Subject::Type { path, self_name }) => (texts(path), self_name.is_none() && path.len() == 1),
                    _ => Default::default(),
                };
                let invariants = context.clauses.iter().filter_map(|clause| {
                    let ClauseKind::Invariant { name, .. } = &clause.kind else { return None };
                    let name = name.as_ref().map(|name| name.text.to_string()).unwrap_or_default();
                    Some(Invariant { name, span: clause.span.clone(), body: clause.body_span.clone() })
                });
                let in_block = class_at(delivery, &[&names[..], &path].concat());
                layout.plain.extend(in_block.filter(|_| is_plain).map(|class| (class, layout.contexts.len())));
                layout.contexts.push(Context {
                    name: path.last().cloned().unwrap_or_default(),
                    class: in_block.or_else(|| class_at(delivery, &path)),
                    header: context.span.start..context.subject_end,
                    end: context.span.end,
                    members: context.clauses.len(),
                    invariants: invariants.collect(),
                });
            }
            if !names.is_empty() {
                layout.blocks.push(Block { names, end: block.span.end - "endpackage".len() });
            }
        }
        Ok(layout)
    }

    /// The context to which rules of `class` are added.
    pub fn context_of(&self, class: ClassId) -> Option<&Context> {
        self.plain.get(&class).map(|&at| &self.contexts[at])
    }
}

fn texts(path: &[Word]) -> Vec<String> {
    path.iter().map(|word| word.text.to_string()).collect()
}

/// The class with this name after those of its packages. Of two in copies of a metamodel, the one with rules.
fn class_at(delivery: &Delivery, path: &[String]) -> Option<ClassId> {
    let (metamodel, (name, packages)) = (delivery.environment.metamodel(), path.split_last()?);
    let named = metamodel.packages().filter(|&package| names_of(metamodel, package) == packages);
    let classes = named.filter_map(|package| metamodel.classifier_named(package, name)?.class());
    classes.reduce(|first, other| if delivery.entries.iter().any(|entry| entry.class == other) { other } else { first })
}
