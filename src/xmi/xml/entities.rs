//! Character references, and the entities of an internal DOCTYPE. An external entity is never read.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::escape::{self, EscapeError};
use quick_xml::events::attributes::Attribute;
use rustc_hash::FxHashMap;

use super::decode::is_control;

/// How deep entities may refer to entities.
const MAX_NESTING: usize = 32;
/// The bytes that entities may expand to in any file, and for each byte of the file.
const ALLOWANCE: u64 = 10_000_000;
const ALLOWANCE_PER_BYTE: u64 = 10;
/// What the shortest reference, `&a;`, earns. Each use costs as much, so empty entities cannot multiply for free.
const LEAST_COST: u64 = 3 * ALLOWANCE_PER_BYTE;

#[derive(Default)]
pub(super) struct Entities {
    /// The replacement text; an external entity has none.
    declared: FxHashMap<String, Option<String>>,
    spent: u64,
    /// XML 1.1 allows references to control characters.
    pub(super) allows_controls: bool,
}

type Expanded<'t> = Result<Cow<'t, str>, String>;

impl Entities {
    /// Takes the declarations from the content of a `<!DOCTYPE>`.
    pub(super) fn declare(&mut self, doctype: &str) {
        let mut rest = doctype;
        while let Some((_, markup)) = rest.split_once("<!") {
            rest = markup;
            if let Some(comment) = markup.strip_prefix("--") {
                rest = comment.split_once("-->").map_or("", |(_, after)| after);
            } else if let Some(declaration) = markup.strip_prefix("ENTITY") {
                let (name, definition) = declaration.trim_start().split_once(char::is_whitespace).unwrap_or_default();
                let quoted = ['"', '\'']
                    .iter()
                    .find_map(|&quote| definition.trim_start().strip_prefix(quote)?.split_once(quote));
                self.declared.entry(name.to_owned()).or_insert(quoted.map(|(text, _)| text.to_owned()));
                rest = quoted.map_or(definition, |(_, after)| after);
            }
        }
    }

    /// The value of an attribute, `offset` bytes into its file.
    pub(super) fn attribute<'t>(&mut self, attribute: &Attribute<'t>, offset: u64) -> Expanded<'t> {
        self.expand(offset, |resolve| {
            attribute.normalized_value_with(XmlVersion::Implicit1_0, MAX_NESTING, resolve).map_err(
                |error| match error {
                    quick_xml::Error::Escape(error) => error,
                    _ => EscapeError::UnterminatedEntity(0..0),
                },
            )
        })
    }

    /// What `&name;` stands for in the text of an element.
    pub(super) fn text(&mut self, name: &str, offset: u64) -> Result<String, String> {
        let reference = format!("&{name};");
        let (is_special, no_line_ends) = (|&byte: &u8| byte == b'&', |_: &mut String, _: &str, at: usize, _| at + 1);
        let expanded = self.expand(offset, |resolve| {
            escape::normalize_attribute_value(
                &reference,
                MAX_NESTING,
                ALLOWANCE as usize,
                is_special,
                no_line_ends,
                resolve,
            )
        })?;
        Ok(expanded.into_owned())
    }

    fn expand<'e, 't>(
        &'e mut self,
        offset: u64,
        expand: impl FnOnce(&mut dyn FnMut(&str) -> Option<&'e str>) -> Result<Cow<'t, str>, EscapeError>,
    ) -> Expanded<'t> {
        let Entities { declared, spent, allows_controls } = self;
        let (declared, allowance) = (&*declared, ALLOWANCE + ALLOWANCE_PER_BYTE * offset);
        let expanded = expand(&mut |name| {
            escape::resolve_xml_entity(name).or_else(|| {
                let text = declared.get(name)?.as_deref().filter(|text| !text.contains('<'))?;
                *spent += (text.len() as u64).max(LEAST_COST);
                (*spent <= allowance).then_some(text)
            })
        });
        let too_large = || format!("entities expand to more than the limit of {} MB", ALLOWANCE / 1_000_000);
        match expanded {
            Ok(text) if *allows_controls || !text.bytes().any(is_control) => Ok(text),
            Ok(_) => Err("XML 1.0 does not allow a reference to a control character".into()),
            Err(EscapeError::UnrecognizedEntity(_, name)) => Err(match declared.get(&name) {
                None => format!("the entity `&{name};` is not declared; a plain `&` must be written `&amp;`"),
                Some(None) => format!("`&{name};` is an external entity, and those are never read"),
                Some(Some(text)) if text.contains('<') => {
                    format!("the entity `&{name};` holds markup, which is not supported")
                }
                Some(Some(_)) => too_large(),
            }),
            Err(EscapeError::TooLargeEntityExpansion) => Err(too_large()),
            Err(EscapeError::TooManyNestedEntities) => {
                Err(format!("entities nest deeper than the limit of {MAX_NESTING}"))
            }
            Err(EscapeError::UnterminatedEntity(_)) => Err("a plain `&` must be written `&amp;`".into()),
            Err(other) => Err(other.to_string()),
        }
    }
}
