//! Matching two models object by object, down their containment trees, and listing what differs.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::signature::Signature;
use crate::ecore::{FeatureId, Metamodel};
use crate::learn::Change;
use crate::model::{FileId, Model, ObjectId};

type Side<'a> = (&'a Model, &'a Signature);

struct Alignment<'a> {
    before: Side<'a>,
    after: Side<'a>,
    /// By object of `before`, its match in `after`; and the other way round.
    forward: Vec<Option<ObjectId>>,
    backward: Vec<Option<ObjectId>>,
    /// Matches whose contents are yet to be matched.
    pending: Vec<(ObjectId, ObjectId)>,
}

/// The changes from one model to the other and how much they amount to, unless that is too much for a near-copy.
pub fn near_copy(before: Side, after: Side) -> Option<(usize, Vec<Change>)> {
    let most = 3 + before.1.facts.min(after.1.facts) / 10;
    (before.0.object_count().abs_diff(after.0.object_count()) <= 2 * most).then_some(())?;
    let (forward, backward) = (vec![None; before.0.id_limit()], vec![None; after.0.id_limit()]);
    let mut alignment = Alignment { before, after, forward, backward, pending: Vec::new() };
    alignment.match_lists(before.0.roots(FileId::OWN).collect(), after.0.roots(FileId::OWN).collect());
    alignment.descend();
    // What is left over on both sides and looks the same was moved, or is in a file that both reach.
    let (mut lost, mut gained) = (unmatched(before.0, &alignment.forward), unmatched(after.0, &alignment.backward));
    alignment.match_equal(&mut lost, &mut gained, |side, object| side.1.own[object.index()]);
    let changes = alignment.changes();
    let strays = lost.iter().filter(|&&object| before.0.is_own(object)).count()
        + gained.iter().filter(|&&object| after.0.is_own(object)).count();
    let wholesale =
        changes.iter().filter(|change| matches!(change, Change::Added { .. } | Change::Removed { .. })).count();
    let distance = changes.len() + (strays - wholesale).div_ceil(2);
    (distance <= most).then_some((distance, changes))
}

/// Whether `feature` is a reference other than a containment, and the first side of its pair.
pub fn is_cross_reference(metamodel: &Metamodel, feature: FeatureId) -> bool {
    let declared = &metamodel[feature];
    let rank = |feature: FeatureId| (metamodel[feature].is_many(), feature);
    !declared.containment
        && !metamodel.is_container(feature)
        && declared.opposite.is_none_or(|opposite| rank(feature) <= rank(opposite))
}

fn unmatched(model: &Model, matches: &[Option<ObjectId>]) -> VecDeque<ObjectId> {
    model.objects().filter(|object| matches[object.index()].is_none()).collect()
}

impl Alignment<'_> {
    fn pair(&mut self, before: ObjectId, after: ObjectId) {
        (self.forward[before.index()], self.backward[after.index()]) = (Some(after), Some(before));
        self.pending.push((before, after));
    }

    fn shared_features(&self, before: ObjectId, after: ObjectId) -> Vec<FeatureId> {
        let (metamodel, class) = (self.before.0.metamodel(), self.after.0.class_of(after));
        metamodel
            .layout(self.before.0.class_of(before))
            .features
            .iter()
            .copied()
            .filter(|&feature| metamodel.has_feature(class, feature))
            .collect()
    }

    fn descend(&mut self) {
        while let Some((before, after)) = self.pending.pop() {
            for feature in self
                .shared_features(before, after)
                .into_iter()
                .filter(|&feature| self.before.0.metamodel()[feature].containment)
            {
                let contents = |model: &Model, object| model.targets(object, feature).iter().copied().collect();
                self.match_lists(contents(self.before.0, before), contents(self.after.0, after));
            }
        }
    }

    /// Matches by ever looser likeness, and by position among objects that are equally alike.
    fn match_lists(&mut self, mut before: VecDeque<ObjectId>, mut after: VecDeque<ObjectId>) {
        let keys: [fn(Side, ObjectId) -> u64; 4] = [
            |side, object| side.1.wide[object.index()],
            |side, object| side.1.own[object.index()],
            |side, object| side.0.class_of(object).index() as u64,
            |_, _| 0,
        ];
        for (looseness, key) in keys.into_iter().enumerate() {
            if looseness == 3 && before.len() != after.len() {
                break;
            }
            while let Some((&a, &b)) =
                before.front().zip(after.front()).filter(|&(&a, &b)| key(self.before, a) == key(self.after, b))
            {
                self.pair(a, b);
                before.pop_front();
                after.pop_front();
            }
            while let Some((&a, &b)) =
                before.back().zip(after.back()).filter(|&(&a, &b)| key(self.before, a) == key(self.after, b))
            {
                self.pair(a, b);
                before.pop_back();
                after.pop_back();
            }
            if looseness == 1 {
                self.match_equal(&mut before, &mut after, key);
            }
        }
    }

    fn match_equal(
        &mut self,
        before: &mut VecDeque<ObjectId>,
        after: &mut VecDeque<ObjectId>,
        key: fn(Side, ObjectId) -> u64,
    ) {
        if before.is_empty() || after.is_empty() {
            return;
        }
        let mut waiting = FxHashMap::<u64, Vec<ObjectId>>::default();
        before.iter().rev().for_each(|&object| waiting.entry(key(self.before, object)).or_default().push(object));
        for &object in &*after {
            if let Some(twin) = waiting.get_mut(&key(self.after, object)).and_then(Vec::pop) {
                self.pair(twin, object);
            }
        }
        before.retain(|object| self.forward[object.index()].is_none());
        after.retain(|object| self.backward[object.index()].is_none());
    }

    fn changes(&self) -> Vec<Change> {
        let (old, new) = (self.before.0, self.after.0);
        let is_topmost = |model: &Model, matches: &[Option<ObjectId>], object| {
            model.container(object).is_none_or(|(container, _)| matches[container.index()].is_some())
        };
        let mut changes = Vec::new();
        for after in new.own_objects() {
            let Some(before) = self.backward[after.index()] else {
                changes.extend(is_topmost(new, &self.backward, after).then_some(Change::Added { after }));
                continue;
            };
            changes.extend((old.class_of(before) != new.class_of(after)).then_some(Change::Retyped { before, after }));
            let changed =
                self.shared_features(before, after).into_iter().filter(|&feature| self.differs(before, after, feature));
            changes.extend(changed.map(|feature| Change::Changed { before, after, feature }));
        }
        let removed = old
            .own_objects()
            .filter(|&before| self.forward[before.index()].is_none() && is_topmost(old, &self.forward, before));
        changes.extend(removed.map(|before| Change::Removed { before }));
        changes
    }

    /// Whether a feature differs, apart from links to objects that were added or removed.
    fn differs(&self, before: ObjectId, after: ObjectId, feature: FeatureId) -> bool {
        let (old, new, metamodel) = (self.before.0, self.after.0, self.before.0.metamodel());
        let declared = &metamodel[feature];
        if !declared.is_reference() {
            let (was, is) = (old.values(before, feature).iter(), new.values(after, feature).iter());
            return old.resolve(old.value(before, feature)) != new.resolve(new.value(after, feature))
                || !was.map(|&value| old.resolve(value)).eq(is.map(|&value| new.resolve(value)));
        }
        let was = old.targets(before, feature).iter().filter_map(|target| self.forward[target.index()]);
        let is = new.targets(after, feature).iter().copied().filter(|target| self.backward[target.index()].is_some());
        if declared.containment {
            // An object that moved is a change of the list that gained it.
            return !was.filter(|&part| new.container(part) == Some((after, feature))).eq(is);
        }
        let sorted = |targets: &mut dyn Iterator<Item = ObjectId>| targets.collect::<std::collections::BTreeSet<_>>();
        is_cross_reference(metamodel, feature)
            && !was.clone().eq(is.clone())
            && (declared.opposite.is_none() || sorted(&mut { was }) != sorted(&mut { is }))
    }
}
