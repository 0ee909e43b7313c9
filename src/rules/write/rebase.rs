//! Keeping a metamodel's references to other files good in a copy that lies elsewhere.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::locate::{as_path, identity, relative_uri};
use crate::xmi::{Outline, escape};

/// The attributes of an `.ecore` that can name an element of another file.
const REFERENCES: [&str; 8] =
    ["eType", "eSuperTypes", "eOpposite", "eKeys", "eExceptions", "eClassifier", "references", "href"];

/// The edits after which each relative reference of `source` leads from `copy` to the same file, unless it already
/// leads to a file there, or to one of `outputs`.
pub fn references(outline: &Outline, source: &Path, copy: &Path, outputs: &[PathBuf]) -> Vec<(Range<usize>, String)> {
    let rebased = |word: &str| {
        let (file, fragment) = word.split_once('#')?;
        let (meant, reached) = (as_path(file, source)?, as_path(file, copy)?);
        let is_lost = !reached.is_file() && !outputs.iter().any(|output| identity(output) == identity(&reached));
        (meant.is_file() && is_lost).then(|| format!("{}#{fragment}", relative_uri(&meant, copy)))
    };
    let attributes = outline.elements().iter().flat_map(|element| &element.attributes);
    let edits = attributes.filter(|attribute| REFERENCES.contains(&attribute.name.as_str())).filter_map(|attribute| {
        let words: Vec<_> =
            attribute.value.split(' ').map(|word| rebased(word).unwrap_or_else(|| word.to_owned())).collect();
        let value = words.join(" ");
        (value != attribute.value).then(|| (attribute.span.clone(), escape(&value).replace('\'', "&apos;")))
    });
    edits.collect()
}
