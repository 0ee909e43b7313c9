//! What has become of a rule file.

use serde_json::{Value, json};

use crate::phrase::{counted, list};
use crate::rules::{Changes, Output};

/// One line, such as "Wrote rules.ocl: 2 rules added and 1 of yours kept."
pub fn summary(output: &Output) -> String {
    let Changes { added, removed, unchanged, theirs } = output.changes;
    let counts = [(added, "added"), (removed, "removed"), (unchanged, "unchanged"), (theirs, "of yours kept")];
    let parts = counts.iter().filter(|(count, _)| *count > 0).enumerate().map(|(at, (count, what))| match at {
        0 => format!("{} {what}", counted(*count, "rule")),
        _ => format!("{count} {what}"),
    });
    let parts = Some(list(&parts.collect::<Vec<_>>(), "and")).filter(|parts| !parts.is_empty());
    match output.bytes {
        Some(_) => format!("Wrote {}: {}.", output.path.display(), parts.as_deref().unwrap_or("no rules")),
        None => format!("{} is up to date.", output.path.display()),
    }
}

/// The same as data.
pub fn json(output: &Output) -> Value {
    let Changes { added, removed, unchanged, theirs } = output.changes;
    json!({
        "path": output.path.to_string_lossy(),
        "changed": output.bytes.is_some(),
        "added": added,
        "removed": removed,
        "unchanged": unchanged,
        "kept": theirs,
    })
}
