//! Where a rule must stand for EMF to run it on every object that it is about.
//!
//! EMF's validator follows only a class's first supertype, and a file can annotate only its own classes.

use rustc_hash::FxHashSet;

use super::Entry;
use crate::ecore::{ClassId, FeatureId, Metamodel};
use crate::ocl::{Environment, Expr, Iteration, TypeOp};
use crate::rules::embedded::first_supertypes;

/// The classes on which a rule must be repeated.
pub struct Cover {
    pub repeats: Vec<ClassId>,
    /// The concrete classes that it misses even then.
    pub missed: Vec<ClassId>,
}

/// Covers the instances of `context` with as few classes as will do. `holders` have the rule already.
pub fn cover(
    metamodel: &Metamodel,
    context: ClassId,
    holders: &FxHashSet<ClassId>,
    is_local: impl Fn(ClassId) -> bool,
) -> Cover {
    let mut heirs = metamodel.layout(context).descendants.clone();
    heirs.sort_by_key(|&heir| metamodel.layout(heir).lineage.len());
    let (mut cover, mut repeated) = (Cover { repeats: Vec::new(), missed: Vec::new() }, FxHashSet::default());
    for heir in heirs.into_iter().filter(|&heir| metamodel.concrete_descendants(heir).next().is_some()) {
        if first_supertypes(metamodel, heir).any(|class| holders.contains(&class) || repeated.contains(&class)) {
            continue;
        }
        if is_local(heir) {
            cover.repeats.push(heir);
            repeated.insert(heir);
        } else if !metamodel[heir].is_abstract {
            cover.missed.push(heir);
        }
    }
    cover
}

/// The same rule for an heir of its class, under a name of its own.
pub fn repeat(metamodel: &Metamodel, entry: &Entry, heir: ClassId) -> Entry {
    Entry { class: heir, name: format!("{}_{}", entry.name, metamodel[heir].name), ..entry.clone() }
}

/// The rule as seen from each local class that contains objects of a class in `missed`.
pub fn from_containers(
    environment: &Environment,
    entry: &Entry,
    missed: &[ClassId],
    is_local: impl Fn(ClassId) -> bool,
) -> Vec<Entry> {
    let metamodel = environment.metamodel();
    let Ok(body) = environment.parse(entry.class, &entry.text) else { return Vec::new() };
    let holds_missed = |feature: &FeatureId| {
        let declared = &metamodel[*feature];
        let can_hold = |ty| missed.iter().any(|&class| metamodel.conforms(class, ty));
        declared.containment && is_local(declared.owner) && declared.ty.class().is_some_and(can_hold)
    };
    let view = |feature: FeatureId| {
        let class = metamodel[feature].owner;
        let mut contents = Expr::this(class).navigate(metamodel, feature);
        if !contents.ty().element().conforms_to(&entry.class.into(), metamodel) {
            contents = contents.type_call(TypeOp::SelectByKind, entry.class);
        }
        let text = environment.print(class, &contents.iterate(Iteration::ForAll, |object| body.replace_self(&object)));
        Entry { class, name: format!("{}_{}", entry.name, metamodel[feature].name), text, ..entry.clone() }
    };
    metamodel.features().filter(holds_missed).map(view).collect()
}
