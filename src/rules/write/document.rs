//! Rules into a Complete OCL file, in the form that both of Eclipse's engines load.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;

use super::layout::{Context, Layout};
use super::merge::{Merge, Present};
use super::{Delivery, Entry, Output, imports, line_end, names_of};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::ecore::{ClassId, Metamodel, PackageId};
use crate::ocl::{escape_name, quote};
use crate::rules::mark::{Provenance, Stanza, rest_of_line, with_remark};

const HEADER: &str = "\
-- A rule under a `wellform:` mark is replaced when the rules are learned again.
-- To keep a rule as your own, edit it or delete its mark.";
/// A longer invariant has its condition on a line of its own.
const WIDTH: usize = 100;

/// The document at `path`, whose content is `old`, with the rules in it.
pub fn prepare(delivery: &Delivery, path: &Path, old: &[u8]) -> Result<Output> {
    let metamodel = &**delivery.environment.metamodel();
    let text = std::str::from_utf8(old).map_err(|_| {
        let error = Diagnostic::error("this file is not in UTF-8, so rules cannot be added to it");
        error.at(Place::file(path)).with_help("save it as UTF-8, or name another file")
    })?;
    let (byte_order_mark, text) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let layout = Layout::read(delivery, path, text)?;
    let (present, spans) = stanzas(text, &layout);
    let mut merge = Merge::new(metamodel, Place::file(path), present, false);
    if delivery.replaces_learned {
        merge.retire(Provenance::Learned);
    }
    delivery.entries.iter().for_each(|entry| merge.add(entry.clone()));

    let mut packages: Vec<_> = delivery.entries.iter().map(|entry| metamodel[entry.class].package).collect();
    packages.push(delivery.home);
    let uris: Vec<_> = layout.imports.iter().map(|import| import.0.as_str()).collect();
    let missing = imports::missing(metamodel, delivery.home, &packages, &uris, path);
    let mut editor = Editor { metamodel, text, edits: Vec::new() };
    editor.remove(&layout, &merge, &spans);
    if !missing.is_empty() && !uris.is_empty() && is_bare(&editor.apply()) {
        // All of it was ours, and it was for another metamodel.
        let fresh = prepare(delivery, path, b"")?;
        return Ok(Output { changes: super::Changes { removed: merge.changes().removed, ..fresh.changes }, ..fresh });
    }
    if uris.len() + missing.len() > 1 && !missing.is_empty() {
        let warning = Diagnostic::warning("this file needs several imports, which Eclipse's classic engine rejects");
        merge.notices.push(warning.at(Place::file(path)));
    }
    editor.import(&layout, &missing);
    editor.add(&layout, &merge, delivery.home);
    let bytes = Some([byte_order_mark, &editor.apply()].concat().into_bytes());
    Ok(Output { path: path.to_owned(), bytes, changes: merge.changes(), notices: merge.notices })
}

/// Whether `text` has only what wellform writes around rules.
fn is_bare(text: &str) -> bool {
    let is_frame =
        |line: &str| ["import", "package", "endpackage"].contains(&line.split(' ').next().unwrap_or_default());
    let is_ours = |line: &str| HEADER.lines().any(|ours| ours == line) || is_frame(line) && !line.contains("--");
    !text.contains("context")
        && !text.contains("/*")
        && text.lines().map(str::trim).all(|line| line.is_empty() || is_ours(line))
}

/// Each invariant of the document, and where it stands.
fn stanzas(text: &str, layout: &Layout) -> (Vec<Present>, Vec<Range<usize>>) {
    let invariants = layout.contexts.iter().flat_map(|context| context.invariants.iter().map(move |it| (context, it)));
    let stanzas = invariants.map(|(context, invariant)| {
        let Stanza { span, note, standing } = Stanza::new(text, invariant.span.clone(), &context.name, &invariant.name);
        let (name, text) = (invariant.name.clone(), text[invariant.body.clone()].to_owned());
        (Present { class: context.class, name, text, note, standing }, span)
    });
    stanzas.unzip()
}

struct Editor<'a> {
    metamodel: &'a Metamodel,
    text: &'a str,
    /// Their line ends are `\n`.
    edits: Vec<(Range<usize>, String)>,
}

impl Editor<'_> {
    fn apply(&self) -> String {
        let mut edits: Vec<_> = self.edits.iter().collect();
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut edited, mut done, line_end) = (String::new(), 0, line_end(self.text));
        for (span, replacement) in edits {
            edited += &self.text[done.min(span.start)..span.start];
            edited += &replacement.replace("\r\n", "\n").replace('\n', line_end);
            done = span.end;
        }
        edited + &self.text[done..]
    }

    /// Replaces `span`, and the white space before it, with lines of their own.
    fn replace(&mut self, span: Range<usize>, lines: &str) {
        let start = self.text[..span.start].trim_end().len();
        let is_followed = !rest_of_line(self.text, span.end).trim().is_empty();
        self.edits.push((start..span.end, format!("{lines}{}", if is_followed { "\n" } else { "" })));
    }

    fn insert_after(&mut self, offset: usize, lines: &str) {
        let at = with_remark(self.text, offset);
        self.replace(at..at, lines);
    }

    /// Removes the rules that go, and each context that would be left with nothing, which is an error.
    fn remove(&mut self, layout: &Layout, merge: &Merge, spans: &[Range<usize>]) {
        let mut fates = spans.iter().zip(&merge.doomed);
        for context in &layout.contexts {
            let doomed = fates.by_ref().take(context.invariants.len()).filter(|(_, doomed)| **doomed);
            let doomed: Vec<_> = doomed.map(|(span, _)| span.clone()).collect();
            let is_chosen = |class| layout.context_of(class).is_some_and(|chosen| std::ptr::eq(chosen, context));
            let receives = |class| !merge.added_to(class).is_empty() && is_chosen(class);
            if !doomed.is_empty() && doomed.len() == context.members && !context.class.is_some_and(receives) {
                self.replace(context.header.clone(), "");
            }
            doomed.into_iter().for_each(|span| self.replace(span, ""));
        }
    }

    fn import(&mut self, layout: &Layout, uris: &[String]) {
        let lines: String = uris.iter().map(|uri| format!("\nimport {}", quote(uri))).collect();
        match layout.imports.last() {
            _ if uris.is_empty() => {}
            Some((_, end)) => self.insert_after(*end, &lines),
            None if self.text.trim().is_empty() => self.edits.push((0..0, format!("{HEADER}\n{lines}"))),
            None => self.edits.push((0..0, format!("{}\n\n", lines.trim_start()))),
        }
    }

    fn add(&mut self, layout: &Layout, merge: &Merge, home: PackageId) {
        let mut by_class = IndexMap::<ClassId, String>::new();
        for entry in merge.added() {
            *by_class.entry(entry.class).or_default() += &self.stanza(entry);
        }

        let mut by_package = IndexMap::<PackageId, String>::new();
        for (class, stanzas) in by_class {
            match layout.context_of(class) {
                Some(Context { end, .. }) => self.insert_after(*end, &stanzas),
                None => {
                    let class = &self.metamodel[class];
                    *by_package.entry(class.package).or_default() +=
                        &format!("\n\ncontext {}{stanzas}", escape_name(&class.name));
                }
            }
        }
        // An import with no block after it is an error in the classic engine.
        if layout.blocks.is_empty() && layout.contexts.is_empty() && by_package.is_empty() {
            by_package.insert(home, String::new());
        }
        let (end, mut blocks) = (self.text.trim_end().len(), String::new());
        for (package, contexts) in by_package {
            let names = names_of(self.metamodel, package);
            match layout.blocks.iter().rfind(|block| block.names == names) {
                Some(block) => self.insert_after(self.text[..block.end].trim_end().len(), &contexts),
                None => {
                    let names: Vec<_> = names.into_iter().map(escape_name).collect();
                    blocks += &format!("\n\npackage {}{contexts}\n\nendpackage", names.join("::"));
                }
            }
        }
        if !blocks.is_empty() {
            let has_line_end = self.text[end..].contains(['\n', '\r']);
            self.edits.push((end..end, blocks + if has_line_end { "" } else { "\n" }));
        }
    }

    fn stanza(&self, entry: &Entry) -> String {
        let (name, text) = (escape_name(&entry.name), entry.text.trim());
        let gap = if "inv : ".len() + name.len() + text.len() > WIDTH || text.contains('\n') { "\n  " } else { " " };
        let sentence = if entry.sentence.is_empty() { String::new() } else { format!("\n-- {}", entry.sentence) };
        format!("\n\n-- {}{sentence}\ninv {name}:{gap}{text}", entry.mark(self.metamodel))
    }
}
