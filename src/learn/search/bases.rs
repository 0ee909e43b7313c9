//! The models that are edited to see what a rule forbids: a spread of the examples, with large ones cut down.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};
use rustc_hash::FxHashMap;

use super::Sample;
use super::knob::knobs;
use crate::ecore::Metamodel;
use crate::generate::{Edit, Editor, Site};
use crate::model::{FileId, Model, ObjectId};

knobs! {
    /// The share of a scrambled model's sites that are edited.
    SCRAMBLE = 0.2;
    NUDGES = 0.15;
    BORROWS = 0.2;
}

const MOST_BASES: usize = 64;
/// A larger example is stood for by fragments of this many objects.
const MOST_OBJECTS: usize = 120;
/// How many targets of one list a fragment takes in one go.
const FRAGMENT_FAN_OUT: usize = 12;

/// An example or a fragment of one.
pub struct Base {
    pub model: Model,
    pub sites: Vec<Site>,
    /// The example, by its index in the sample.
    pub example: usize,
    /// How many examples it stands for.
    pub weight: f32,
}

pub fn choose(sample: &Sample, editor: &Editor, rng: &mut impl Rng) -> Vec<Base> {
    let parts = |example: usize| sample.models[example].object_count().div_ceil(4 * MOST_OBJECTS).clamp(1, 8);
    let mut wanted: Vec<usize> =
        (0..sample.models.len()).flat_map(|example| std::iter::repeat_n(example, parts(example))).collect();
    let total = wanted.len();
    wanted.shuffle(rng);
    wanted.truncate(MOST_BASES);
    wanted.sort_unstable();
    let weight = total as f32 / wanted.len() as f32;
    let base = |&example: &usize| {
        let whole = sample.models[example];
        let model = if whole.object_count() <= MOST_OBJECTS { whole.clone() } else { fragment(whole, rng) };
        Base { sites: editor.sites(&model), model, example, weight }
    };
    wanted.iter().map(base).filter(|base| !base.sites.is_empty()).collect()
}

/// One of the edits that keep the number of objects. How large people make their examples is no rule.
pub fn draw_edit(metamodel: &Metamodel, site: Site, rng: &mut impl Rng) -> Option<Edit> {
    let chance: f32 = rng.random();
    match site {
        Site::Value { .. } if chance < NUDGES.get() => Some(Edit::Nudge),
        Site::Value { .. } if chance < NUDGES.get() + BORROWS.get() => Some(Edit::Borrow),
        Site::Value { .. } => Some(Edit::Redraw),
        Site::Object(_) => Some(Edit::Retype),
        _ => site.edits(metamodel).choose(rng).copied().filter(|&edit| edit != Edit::Create),
    }
}

/// A copy of the base after many edits. Without such models, a rule that no example breaks looks like a tautology.
pub fn scramble(base: &Base, editor: &Editor, rng: &mut impl Rng) -> Model {
    let mut model = base.model.clone();
    for _ in 0..(SCRAMBLE.get() * base.sites.len() as f32) as usize + 4 {
        let site = base.sites[rng.random_range(0..base.sites.len())];
        if let Some(edit) = draw_edit(model.metamodel(), site, rng) {
            editor.apply(&mut model, site, edit, rng);
        }
    }
    model
}

/// The objects around a random one, with their containers and the links among them.
fn fragment(whole: &Model, rng: &mut impl Rng) -> Model {
    let metamodel = whole.metamodel();
    let mut part = Model::new(metamodel.clone(), whole.path());
    let context = if whole.files().len() > 1 { part.add_file(&whole.files()[1]) } else { FileId::OWN };
    let mut copies = FxHashMap::<ObjectId, ObjectId>::default();
    let mut taken: Vec<ObjectId> = Vec::new();
    let mut take = |object: ObjectId, taken: &mut Vec<ObjectId>| {
        for object in whole.ancestry(object).take(MOST_OBJECTS) {
            let file = if whole.is_own(object) { FileId::OWN } else { context };
            let std::collections::hash_map::Entry::Vacant(copy) = copies.entry(object) else { break };
            copy.insert(part.create_at(whole.class_of(object), file, Default::default()));
            taken.push(object);
        }
    };
    let mut next = 0;
    for _ in 0..8 * MOST_OBJECTS {
        if taken.len() >= MOST_OBJECTS {
            break;
        }
        let Some(&object) = taken.get(next) else {
            let seed = ObjectId::new(rng.random_range(0..whole.id_limit()));
            if whole.exists(seed) && whole.is_own(seed) {
                take(seed, &mut taken);
            }
            continue;
        };
        next += 1;
        for &reference in metamodel.layout(whole.class_of(object)).references.iter().filter(|_| whole.is_own(object)) {
            let targets = whole.targets(object, reference);
            let start = rng.random_range(0..=targets.len().saturating_sub(FRAGMENT_FAN_OUT));
            targets[start..].iter().take(FRAGMENT_FAN_OUT).for_each(|&target| take(target, &mut taken));
        }
    }
    for object in taken {
        let (layout, copy) = (metamodel.layout(whole.class_of(object)), copies[&object]);
        for &attribute in &layout.attributes {
            if metamodel[attribute].is_many() {
                let values =
                    whole.values(object, attribute).iter().map(|&value| part.intern(&whole.resolve(value))).collect();
                part.set_list(copy, attribute, values);
            } else {
                let value = part.intern(&whole.resolve(whole.value(object, attribute)));
                part.set(copy, attribute, value);
            }
        }
        for &reference in &layout.references {
            let kept = whole.targets(object, reference).iter().filter_map(|target| copies.get(target));
            kept.for_each(|&target| part.push_one_side(copy, reference, target));
        }
    }
    part
}
