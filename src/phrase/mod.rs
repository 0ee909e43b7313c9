//! A typed expression to a rule name and an English sentence.
//!
//! The expression is first read as a claim, in the shapes in which people say things. A part that has no plain wording
//! is never approximated: the sentence then quotes the OCL.

mod claim;
mod clause;
#[cfg(test)]
mod meaning;
mod name;
mod nouns;
mod pattern;
mod polish;
mod predicate;
mod quantifier;
mod reader;
mod sentence;
mod simplify;
mod speaker;
mod term;
#[cfg(test)]
mod tests;
mod words;

use rustc_hash::FxHashSet;
pub use words::{capitalized, counted, first_few, list, quoted};

use crate::ecore::ClassId;
use crate::ocl::{Environment, Expr};
use crate::rules::unused_name;

/// What `body` demands of each object of `context`, for someone who reads no OCL.
pub fn sentence(environment: &Environment, context: ClassId, body: &Expr) -> String {
    let plain = read(environment, context, body).and_then(|claim| sentence::demand(environment, context, claim));
    plain.unwrap_or_else(|| {
        let noun = nouns::Noun::of_class(environment.metamodel(), context).indefinite();
        format!("{} must meet the condition `{}`.", capitalized(&noun), environment.print(context, body))
    })
}

/// A name that says what `body` means. Rules that are written together need [`names`].
pub fn name(environment: &Environment, context: ClassId, body: &Expr) -> String {
    name::name(environment, context, read(environment, context, body).as_ref(), body)
}

/// A name for each of `rules`, unlike the others and those that are `taken`. Names that would clash start with their
/// class, and as a last resort end in a number.
pub fn names<'a>(
    environment: &Environment,
    rules: impl IntoIterator<Item = (ClassId, &'a Expr)>,
    taken: impl IntoIterator<Item = impl AsRef<str>>,
) -> Vec<String> {
    let wishes: Vec<_> = rules.into_iter().map(|(context, body)| (context, name(environment, context, body))).collect();
    let mut taken: FxHashSet<String> = taken.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let grant = |(context, wish): &(ClassId, String)| {
        let clashes = taken.contains(wish) || wishes.iter().any(|other| other.1 == *wish && other.0 != *context);
        let class = words::pascal_case(&environment.metamodel()[*context].name);
        let is_count = matches!(words::split(wish)[0].as_str(), "no" | "at" | "exactly" | "between");
        let has = if is_count { "Has" } else { "" };
        let wish = if clashes { format!("{class}{has}{wish}") } else { wish.clone() };
        let name = unused_name(&wish, |name| taken.contains(name));
        taken.insert(name.clone());
        name
    };
    wishes.iter().map(grant).collect()
}

fn read(environment: &Environment, context: ClassId, body: &Expr) -> Option<claim::Claim> {
    let metamodel = environment.metamodel();
    let claim = reader::Reader::new(metamodel).read(&simplify::simplify(body)?, true);
    Some(polish::polish(metamodel, context, claim))
}
