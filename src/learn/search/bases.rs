//! The models that are edited to see what a rule forbids: a spread of the examples, with large ones cut down.

use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rand::{Rng, RngExt};
use rustc_hash::FxHashMap;

use super::evidence::Sample;
use crate::ecore::{Primitive, Scalar};
use crate::generate::{Edit, Editor, Site};
use crate::model::{FileId, Model, ObjectId};

/// So many scrambled models are made, and as many garbled ones if the examples have few objects in all.
pub const SCRAMBLED_MODELS: usize = 64;
const FEW_OBJECTS: usize = 1000;
/// The share of a scrambled model's sites that are edited.
const SCRAMBLE: f32 = 0.2;

/// Half of the examples are taken, within these limits.
const LEAST_BASES: usize = 64;
const MOST_BASES: usize = 256;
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
    wanted.truncate((total / 2).clamp(LEAST_BASES, MOST_BASES));
    wanted.sort_unstable();
    let weight = total as f32 / wanted.len() as f32;
    let base = |&example: &usize| {
        let whole = sample.models[example];
        let model = if whole.object_count() <= MOST_OBJECTS { whole.clone() } else { fragment(whole, rng) };
        // The parts of one file share its author's habits.
        Base { sites: editor.sites(&model), model, example, weight: weight / (parts(example) as f32).powf(0.7) }
    };
    wanted.iter().map(base).filter(|base| !base.sites.is_empty()).collect()
}

/// Edits a site as if it were drawn again, which may leave it as it is. The number of objects stays: how large people
/// make their examples is no rule.
pub fn redraw(model: &mut Model, site: Site, editor: &Editor, rng: &mut impl Rng) -> Option<Edit> {
    use Edit::*;
    let (edits, tries): (&[(Edit, u8)], _) = match site {
        // An even draw of a flag that is nearly always off would make it seem a rule that it is.
        Site::Value { attribute, .. } if editor.pool().values(attribute).len() <= 2 => {
            (&[(Resample, 13), (Borrow, 4), (Nudge, 3)], 1)
        }
        Site::Value { .. } => (&[(Resample, 3), (Redraw, 10), (Borrow, 2), (Imitate, 2), (Nudge, 2), (Reset, 1)], 1),
        Site::Object(_) => (&[(Retype, 1)], 1),
        Site::Room { .. } => (&[(Link, 1)], 1),
        // The multiplicities rule out some of these, so there are several tries.
        Site::Link { .. } => (&[(Retarget, 6), (Move, 6), (Unlink, 3), (Swap, 2), (Reorder, 1)], 3),
    };
    (0..tries).find_map(|_| {
        let &(edit, _) = edits.choose_weighted(rng, |edit| edit.1).ok()?;
        editor.apply(model, site, edit, rng).then_some(edit)
    })
}

/// Models that break many rules. Without them, a rule that no example breaks looks like a tautology.
pub fn scrambled(sample: &Sample, bases: &[Base], editor: &Editor, rng: &mut impl Rng) -> Vec<Model> {
    let spread = (0..SCRAMBLED_MODELS).filter_map(|index| bases.get(index * bases.len() / SCRAMBLED_MODELS));
    let mut models: Vec<Model> = spread.clone().map(|base| scramble(base, editor, rng)).collect();
    if sample.objects() <= FEW_OBJECTS {
        models.extend(spread.map(|base| garble(base, editor, rng)));
    }
    models
}

/// A scrambled copy with objects and values that no example has. In few examples, many different rules look alike.
fn garble(base: &Base, editor: &Editor, rng: &mut impl Rng) -> Model {
    let mut model = base.model.clone();
    for edit in [Edit::Create, Edit::Create, Edit::Create, Edit::Delete] {
        let metamodel = model.metamodel().clone();
        let site = editor.sites(&model).into_iter().filter(|site| site.edits(&metamodel).contains(&edit)).choose(rng);
        site.map(|site| editor.apply(&mut model, site, edit, rng));
    }
    let mut sites = editor.sites(&model);
    sites.retain(|_| rng.random_bool(SCRAMBLE.into()));
    let (values, others): (Vec<Site>, Vec<Site>) =
        sites.into_iter().partition(|site| matches!(site, Site::Value { .. }) && rng.random());
    for site in values {
        let Site::Value { object, attribute } = site else { continue };
        if let Scalar::Text(text) = model.resolve(model.value(object, attribute))
            && model.metamodel().primitive(attribute) == Some(Primitive::String)
        {
            let value = model.intern(&Scalar::Text(mistype(text, rng)));
            model.set(object, attribute, value);
        } else {
            editor.apply(&mut model, site, Edit::Nudge, rng);
        }
    }
    for site in others {
        redraw(&mut model, site, editor, rng);
    }
    model
}

/// The text with one character replaced, added or dropped.
fn mistype(text: &str, rng: &mut impl Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let start = rng.random_range(0..=characters.len());
    let end = rng.random_range(start..=characters.len().min(start + 1));
    characters.splice(start..end, "aZ7 _-".chars().map(Some).chain([None]).choose(rng).flatten());
    characters.into_iter().collect()
}

/// A copy of the base after many edits.
pub fn scramble(base: &Base, editor: &Editor, rng: &mut impl Rng) -> Model {
    let mut model = base.model.clone();
    for _ in 0..(SCRAMBLE * base.sites.len() as f32) as usize + 4 {
        let site = base.sites[rng.random_range(0..base.sites.len())];
        redraw(&mut model, site, editor, rng);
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
