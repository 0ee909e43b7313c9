//! Values for data types from XML Schema, of which EMF's validator accepts only some.

use super::pattern::Pattern;
use super::random_stream;
use super::values::{WORDS, number_of};
use crate::ecore::{DataTypeId, FeatureId, Metamodel, Primitive, Scalar, Spelling, xml_detail};

/// How many values are drawn from a pattern or a range.
const VALUES: usize = 24;

/// How deeply lists and unions are followed. They may name each other in a circle.
const DEPTH: usize = 8;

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
    values_of(metamodel, metamodel[attribute].ty.data_type()?, DEPTH)
}

/// The texts of some values of a type that is the item of a list or a member of a union.
fn texts_of(metamodel: &Metamodel, id: DataTypeId, depth: usize) -> Vec<String> {
    let data_type = &metamodel[id];
    let plain = || match data_type.primitive {
        Primitive::Boolean => vec![Scalar::Bool(true), Scalar::Bool(false)],
        Primitive::Enum => data_type.literals.iter().copied().map(Scalar::Literal).collect(),
        Primitive::String => vec![Scalar::Text(WORDS[0].into())],
        primitive => (0..VALUES).filter_map(|value| number_of(primitive, value as f64)).collect(),
    };
    let values = values_of(metamodel, id, depth).unwrap_or_else(plain);
    values.iter().map(|value| metamodel.print_value(id, value.map(|text| &**text)).into_owned()).collect()
}

fn values_of(metamodel: &Metamodel, id: DataTypeId, depth: usize) -> Option<Vec<Scalar>> {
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
    if let Some(pattern) = listed("pattern").and_then(|mut patterns| Pattern::of_schema(&patterns.next()?)) {
        let rng = &mut random_stream(0, 0);
        // EMF matches the pattern against the value as it prints it: `true` for `1`, and `7` for `007`.
        let unchanged = |text: String| {
            parse(&text).filter(|value: &Scalar| metamodel.print_value(id, value.map(|text| &**text)) == text)
        };
        return Some((0..8 * VALUES).filter_map(|_| unchanged(pattern.draw(rng))).take(VALUES).collect());
    }
    if let Some(mut parts) = listed("itemType").or_else(|| listed("memberTypes")) {
        // One item is a list, and a value of any member is one of the union.
        let texts = parts.find_map(|name| {
            let texts = texts_of(metamodel, metamodel.xml_data_type(data_type.package, &name)?, depth.checked_sub(1)?);
            (!texts.is_empty()).then_some(texts)
        });
        let (items, is_list) = (bound("minLength").or(bound("length")).unwrap_or(1.0), facet("itemType").is_some());
        let repeated =
            |text: &String| vec![text.as_str(); if is_list { items.clamp(1.0, 500.0) as usize } else { 1 }].join(" ");
        return Some(texts.iter().flatten().filter_map(|text| parse(&repeated(text))).collect());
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
        return Some(range.chain(most).filter_map(|value| number_of(data_type.primitive, value)).collect());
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
