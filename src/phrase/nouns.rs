//! What to call the objects of a class and the values of a feature.

use super::claim::Bounds;
use super::words::{is_adjective, is_function_word, plural, quoted, singular, split, with_article};
use crate::ecore::{ClassId, Classifier, FeatureId, Metamodel};
use crate::ocl::Type;

/// A noun with what qualifies it, such as "incoming transition".
#[derive(Clone, Debug, PartialEq)]
pub struct Noun {
    pub one: String,
    pub many: String,
}

impl Noun {
    /// The noun whose last word, in either number, is its head.
    pub fn new(words: &[impl AsRef<str>]) -> Noun {
        let (last, front) = words.split_last().map_or(("value", words), |(last, front)| (last.as_ref(), front));
        let (one, many) = singular(last).map_or_else(|| (last.to_owned(), plural(last)), |one| (one, last.to_owned()));
        front.iter().rev().fold(Noun { one, many }, |noun, word| noun.after(word.as_ref()))
    }

    /// The same noun with `word` in front.
    pub fn after(&self, word: &str) -> Noun {
        Noun { one: format!("{word} {}", self.one), many: format!("{word} {}", self.many) }
    }

    /// The form that follows `bounds`.
    pub fn counted(self, bounds: Bounds) -> String {
        if bounds.is_singular() { self.one } else { self.many }
    }

    /// The singular with "a" or "an".
    pub fn indefinite(&self) -> String {
        with_article(&self.one)
    }

    /// A name that is no noun borrows the head of a supertype's: `Initial` is an "initial vertex".
    pub fn of_class(metamodel: &Metamodel, class: ClassId) -> Noun {
        let words = split(&metamodel[class].name);
        let last = &words[words.len() - 1];
        if is_function_word(last) {
            Noun::new(&[quoted(&words.join(" ")), head(metamodel, class)])
        } else if is_adjective(last) && head(metamodel, class) != "object" {
            Noun::new(&[words.join(" "), head(metamodel, class)])
        } else if singular(last).is_some() {
            Noun::new(&[words.join(" "), "object".to_owned()])
        } else {
            Noun::new(&words)
        }
    }

    /// The noun for a value of `ty`.
    pub fn of_type(metamodel: &Metamodel, ty: &Type) -> Noun {
        match ty {
            Type::Class(class) => Noun::of_class(metamodel, *class),
            Type::Element => Noun::new(&["object"]),
            Type::Collection(..) => Noun::new(&["collection"]),
            _ => Noun::new(&["value"]),
        }
    }

    /// A name that does not say what the values are borrows from their type: `incoming` is an "incoming transition".
    pub fn of_feature(metamodel: &Metamodel, feature: FeatureId) -> Noun {
        let declared = &metamodel[feature];
        let ty = Type::of_classifier(metamodel, declared.ty);
        let words = feature_words(metamodel, feature);
        let (last, phrase) = (&words[words.len() - 1], words.join(" "));
        let kind = declared.ty.class().map_or_else(|| "value".to_owned(), |class| head(metamodel, class));
        let is_plural = singular(last).is_some();
        if ty == Type::Boolean {
            Noun::new(&[quoted(&phrase), "flag".to_owned()])
        } else if is_function_word(last) || words[0] == "is" || is_adjective(last) && !declared.is_reference() {
            Noun::new(&[quoted(&phrase), kind])
        } else if is_plural && !declared.is_many() && ty == Type::Integer {
            Noun { one: format!("number of {phrase}"), many: format!("numbers of {phrase}") }
        } else if is_plural && !declared.is_many() {
            Noun { one: phrase.clone(), many: phrase }
        } else if *last != kind && (is_adjective(last) || declared.is_many() && !is_plural && declared.is_reference()) {
            Noun::new(&[phrase, kind])
        } else {
            Noun::new(&words)
        }
    }
}

/// The words of a feature's name, without the "has" of `hasProperty`.
pub fn feature_words(metamodel: &Metamodel, feature: FeatureId) -> Vec<String> {
    let mut words = split(&metamodel[feature].name);
    if words.len() > 1 && words[0] == "has" && matches!(metamodel[feature].ty, Classifier::Class(_)) {
        words.remove(0);
    }
    words
}

/// The last word of the name of `class` or of its nearest supertype for which that is a noun.
fn head(metamodel: &Metamodel, class: ClassId) -> String {
    let mut heads =
        metamodel.layout(class).lineage.iter().rev().filter_map(|&class| split(&metamodel[class].name).pop());
    heads.find(|word| !is_adjective(word) && !is_function_word(word)).unwrap_or_else(|| "object".to_owned())
}
