//! Small projects on the metamodel of `fixtures/check`.

use crate::support::Scratch;

pub const GOOD: &str = r#"<items name="Tea" price="3"/>"#;
/// It breaks `PositivePrice`.
pub const FREE: &str = r#"<items name="Air" price="0"/>"#;

/// A scratch folder with `shop.ecore` and `shop.ocl`.
pub fn project() -> Scratch {
    Scratch::copy_of("fixtures/check")
}

/// A model whose `contents` start on line 3.
pub fn model(contents: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<shop:Shop xmi:version="2.0" xmlns:xmi="http://www.omg.org/XMI" xmlns:shop="http://example.org/shop" name="Corner">
{contents}
</shop:Shop>
"#
    )
}

/// A document beside `shop.ecore`, whose `rules` start on line 3.
pub fn document(rules: &str) -> String {
    format!("import 'shop.ecore'\npackage shop\n{rules}\nendpackage\n")
}
