//! The prefixes and schema locations that are in force at a point of a file.

use super::xml::Tag;

const XML: &str = "http://www.w3.org/XML/1998/namespace";
pub(super) const XMI: &str = "http://www.omg.org/XMI";
pub(super) const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";
pub(super) const XSD: &str = "http://www.w3.org/2001/XMLSchema";

/// The starts of the namespaces of GMF, Sirius, Graphiti and Papyrus diagrams.
const DIAGRAMS: [&str; 6] = [
    "http://www.eclipse.org/gmf/runtime/",
    "http://www.eclipse.org/sirius/",
    "http://www.obeo.fr/dsl/viewpoint",
    "http://eclipse.org/graphiti/mm",
    "http://www.eclipse.org/papyrus/0.7.0/sashdi",
    "http://www.eclipse.org/papyrus/infra/gmfdiag/",
];

pub(super) fn is_diagram(namespace: &str) -> bool {
    DIAGRAMS.iter().any(|start| namespace.starts_with(start))
}

/// The prefix, which may be empty, and the local name.
#[inline]
pub(super) fn split(name: &str) -> (&str, &str) {
    name.bytes().position(|byte| byte == b':').map_or(("", name), |colon| (&name[..colon], &name[colon + 1..]))
}

/// Whether an element with this name, at the top of a file, only wraps the roots.
pub(super) fn is_wrapper(name: &str) -> bool {
    split(name).1 == "XMI"
}

#[derive(Default)]
pub(super) struct Namespaces {
    /// The depth of the declaring element, the prefix and the URI.
    bindings: Vec<(usize, String, String)>,
    /// By namespace; the empty one stands for none.
    locations: Vec<(String, String)>,
}

impl Namespaces {
    /// Takes the declarations of a tag at `depth`, and says whether it binds a prefix.
    #[inline]
    pub(super) fn enter(&mut self, tag: &Tag, depth: usize) -> bool {
        let before = self.bindings.len();
        for attribute in tag.attributes.iter().filter(|attribute| attribute.name.starts_with('x')) {
            let value = &*attribute.value;
            match attribute.name {
                "xsi:schemaLocation" => {
                    let mut words = value.split_ascii_whitespace().map(str::to_owned);
                    self.locations.extend(std::iter::from_fn(|| words.next().zip(words.next())));
                }
                "xsi:noNamespaceSchemaLocation" => self.locations.push((String::new(), value.into())),
                "xmlns" => self.bindings.push((depth, String::new(), value.into())),
                name => {
                    self.bindings.extend(name.strip_prefix("xmlns:").map(|prefix| (depth, prefix.into(), value.into())))
                }
            }
        }
        self.bindings.len() > before
    }

    /// Ends the element at `depth`, and says whether it bound a prefix.
    #[inline]
    pub(super) fn leave(&mut self, depth: usize) -> bool {
        let before = self.bindings.len();
        while self.bindings.pop_if(|binding| binding.0 == depth).is_some() {}
        self.bindings.len() < before
    }

    /// The URI that `prefix` is bound to. Without a default namespace, no prefix means the empty URI.
    pub(super) fn uri(&self, prefix: &str) -> Option<&str> {
        let bound = self.bindings.iter().rfind(|binding| binding.1 == prefix).map(|binding| binding.2.as_str());
        bound.or(prefix.is_empty().then_some("")).or((prefix == "xml").then_some(XML))
    }

    /// Whether `prefix` stands for XMI, of any version.
    pub(super) fn is_xmi(&self, prefix: &str) -> bool {
        prefix == "xmi" || self.uri(prefix).is_some_and(|uri| uri.contains("omg.org/") && uri.contains("/XMI"))
    }

    /// Where the file says that the metamodel of `namespace` is.
    pub(super) fn location(&self, namespace: &str) -> Option<&str> {
        self.locations.iter().rfind(|(uri, _)| uri == namespace).map(|(_, location)| location.as_str())
    }
}
