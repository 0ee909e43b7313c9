//! Values for data types from XML Schema, of which EMF's validator accepts only some.

use super::pattern::Pattern;
use super::random_stream;
use super::values::{WORDS, number};
use crate::ecore::{FeatureId, Metamodel, Primitive, Scalar, Spelling, xml_detail};

/// How many values are drawn from a pattern or a range.
const VALUES: usize = 24;

/// A value for each of XML Schema's types whose text is only kept, by its name in lower case.
const SPECIMENS: [(&str, &str); 15] = [
    ("date", "2024-05-17"),
    ("datetime", "2024-05-17T09:30:00Z"),
    ("time", "09:30:00"),
    ("duration", "P1D"),
    ("gday", "---17"),
    ("gmonth", "--05"),
    ("gmonthday", "--05-17"),
    ("gyear", "2024"),
    ("gyearmonth", "2024-05"),
    ("qname", "amber"),
    ("notation", "amber"),
    ("anysimpletype", "amber"),
    ("entities", "amber"),
    ("idrefs", "amber"),
    ("nmtokens", "amber"),
];

/// Values that are safe for `attribute`, unless every value of its primitive is.
pub(super) fn safe_values(metamodel: &Metamodel, attribute: FeatureId) -> Option<Vec<Scalar>> {
    let id = metamodel[attribute].ty.data_type()?;
    let data_type = &metamodel[id];
    let facet = |key| xml_detail(&data_type.annotations, key);
    let bound = |key| facet(key)?.parse::<f64>().ok();
    let parse = |text: &str| Some(metamodel.parse_value(id, text)?.map(|text| text.as_ref().into()));
    // A facet lists its texts with spaces between them, and so escapes their own.
    let listed =
        |key| facet(key).map(|list| list.split_whitespace().map(|text| text.replace("%20", " ").replace("%25", "%")));

    if let Some(texts) = listed("enumeration") {
        return Some(texts.filter_map(|text| parse(&text)).collect());
    }
    let base = facet("baseType").unwrap_or(&data_type.name).to_lowercase();
    let is_of_schema = data_type.place.is_none() || facet("baseType").is_some();
    let specimen = SPECIMENS.iter().find(|(name, _)| base.rsplit('#').next() == Some(*name));
    if let Some((_, text)) = specimen.filter(|_| is_of_schema && data_type.primitive == Primitive::Opaque) {
        return Some(vec![Scalar::Text((*text).into())]);
    }
    if let Some(pattern) = listed("pattern").and_then(|mut patterns| Pattern::new(&patterns.next()?)) {
        let rng = &mut random_stream(0, 0);
        return Some((0..VALUES).filter_map(|_| parse(&pattern.draw(rng))).collect());
    }
    // The built-in types of XML Schema, and those that restrict them, have their sign in their name.
    let is_named = |words: &[&str]| is_of_schema && words.iter().any(|word| base.contains(word));
    let least = bound("minInclusive").or(bound("minExclusive").map(|bound| bound + 1.0));
    let most = bound("maxInclusive").or(bound("maxExclusive").map(|bound| bound - 1.0));
    let (least, most) = match (least, most) {
        (None, None) if is_named(&["nonnegative", "unsigned"]) => (Some(0.0), None),
        (None, None) if is_named(&["negative", "nonpositive"]) => (None, Some(-1.0)),
        (None, _) if is_named(&["positive"]) && !is_named(&["nonpositive"]) => (Some(1.0), most),
        bounds => bounds,
    };
    if let Some(first) = least.or(most.map(|most| most - (VALUES - 1) as f64)) {
        let range = (0..VALUES).map(|step| first + step as f64).filter(|&value| most.is_none_or(|most| value <= most));
        return Some(range.chain(most).filter_map(|value| number(metamodel, attribute, value)).collect());
    }
    let (shortest, longest) = (bound("minLength").or(bound("length")), bound("maxLength").or(bound("length")));
    let is_narrow =
        data_type.spelling == Spelling::Schema || shortest.or(longest).is_some() || facet("pattern").is_some();
    let length =
        |usual: usize| (usual as f64).max(shortest.unwrap_or(0.0)).min(longest.unwrap_or(1000.0)).min(5000.0) as usize;
    let texts: Vec<String> = match data_type.primitive {
        Primitive::String if is_narrow => {
            let words = WORDS.iter().filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
            words.map(|word| word.chars().cycle().take(length(word.len())).collect()).collect()
        }
        Primitive::ByteArray if is_narrow => (0..VALUES).map(|byte| format!("{byte:02X}").repeat(length(1))).collect(),
        _ => return None,
    };
    Some(texts.into_iter().map(|text| Scalar::Text(text.into())).collect())
}
