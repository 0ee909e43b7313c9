//! Limits on a metamodel, whose layout can take far more memory than its file.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::vocabulary;
use crate::model::{Model, ObjectId};

const MAX_CLASSES: usize = 50_000;
/// The most supertypes and features, summed over all classes.
const MAX_INHERITED: usize = 20_000_000;

/// Refuses the classes of `source` from the object `first` on, if they are too many or inherit too much.
pub(super) fn check(source: &Model, first: ObjectId) -> Result<()> {
    let ecore = vocabulary();
    let classes: Vec<_> = source.instances(ecore.e_class).filter(|&class| class >= first).collect();
    let refuse = |class, message| Err(Diagnostic::error(message).at(source.place(class)));
    if let Some(&class) = classes.get(MAX_CLASSES) {
        return refuse(class, format!("a metamodel has more classes than the limit of {MAX_CLASSES}"));
    }
    if classes.len().saturating_mul(source.id_limit()) <= MAX_INHERITED {
        return Ok(());
    }
    let (mut inherited, mut seen) = (0, FxHashSet::default());
    for class in classes {
        seen.clear();
        let mut waiting = vec![class];
        while let Some(above) = waiting.pop() {
            inherited += 1 + source.targets(above, ecore.features).len();
            waiting.extend(source.targets(above, ecore.supertypes).iter().filter(|&&supertype| seen.insert(supertype)));
        }
        if inherited > MAX_INHERITED {
            return refuse(
                class,
                format!("the classes together inherit more supertypes and features than the limit of {MAX_INHERITED}"),
            );
        }
    }
    Ok(())
}
