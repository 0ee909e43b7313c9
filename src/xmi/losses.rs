//! Warnings of what a file states and EMF would not keep.

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Place};
use crate::ecore::{FeatureId, Metamodel};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Loss {
    Repeated(FeatureId),
    OneSided(FeatureId),
    OneSidedForward(FeatureId),
    Contradicted(FeatureId),
    Misfit(FeatureId),
    IdWithColon(FeatureId),
    Untyped(FeatureId),
    DateTail(FeatureId),
    StrayText,
}

/// One warning for each loss, however often it happens.
#[derive(Clone, Debug, Default)]
pub(super) struct Losses(IndexMap<Loss, (Place, usize), rustc_hash::FxBuildHasher>);

impl Losses {
    pub(super) fn note(&mut self, loss: Loss, place: impl FnOnce() -> Place) {
        self.0.entry(loss).or_insert_with(|| (place(), 0)).1 += 1;
    }

    pub(super) fn drain(&mut self, metamodel: &Metamodel) -> impl Iterator<Item = Diagnostic> {
        self.0.drain(..).map(|(loss, (place, count))| {
            let (message, help) = describe(loss, metamodel);
            let more = if count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() };
            Diagnostic::warning(message + &more).at(place).with_help(help)
        })
    }
}

fn describe(loss: Loss, metamodel: &Metamodel) -> (String, String) {
    let name = |id: FeatureId| format!("`{}.{}`", metamodel[metamodel[id].owner].name, metamodel[id].name);
    let opposite = |id: FeatureId| metamodel[id].opposite.map_or_else(|| "its container".into(), name);
    let write_both = |id| format!("write the link in {} too", opposite(id));
    match loss {
        Loss::Repeated(id) => {
            (format!("{} takes one value, so only the last counts", name(id)), "remove the others".into())
        }
        Loss::OneSided(id) => (format!("EMF drops this link, which only {} states", name(id)), write_both(id)),
        Loss::OneSidedForward(id) => {
            (format!("EMF refuses this file: only {} states this link", name(id)), write_both(id))
        }
        Loss::Contradicted(id) => (
            format!("{} and {} contradict each other, so a link is dropped", name(id), opposite(id)),
            "make both sides say the same".into(),
        ),
        Loss::Misfit(id) => {
            (format!("{} holds an object of the wrong class", name(id)), "no rule can be checked on this model".into())
        }
        Loss::IdWithColon(id) => (
            format!("EMF takes the target in {} for a type, because of its colon, and drops the link", name(id)),
            "write `#` before it".into(),
        ),
        Loss::Untyped(id) => (
            format!("EMF drops the value of {}, whose data type has no Java class", name(id)),
            "give the data type an `instanceClassName`".into(),
        ),
        Loss::DateTail(id) => (
            format!("the end of the date in {} is ignored, as it is by EMF", name(id)),
            "write a date as 2021-03-04T05:06:07.089+0100".into(),
        ),
        Loss::StrayText => {
            ("the text in this element is the value of no feature, and is ignored".into(), "remove it".into())
        }
    }
}
